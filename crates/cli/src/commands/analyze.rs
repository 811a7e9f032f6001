//! `cyclescope analyze`.

use super::Status;
use crate::input::{Content, Input};
use crate::options::{self, CodeOptions, LinkOptions, WhatIfOptions, one_of};
use crate::text::{self, Page};
use crate::{output, perf};
use anyhow::{Context, Result, bail};
use clap::Args;
use cyclescope::Analyzer;
use cyclescope::report::{Comparison, Report, Request, State, View};
use cyclescope_render::present::{self, Medium};
use cyclescope_render::{self as render, Canvas, Chart, Curves, Theme};
use serde::Serialize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cyclescope analyze loop.s --cpu zen4,rkl
  cyclescope analyze jit.log --view regions            list the loops, each with its cost
  cyclescope analyze libz.so --region adler32_z        one function of a binary
  cyclescope analyze lib.so --region kernels.c:17      the loop that a source line became
  cyclescope analyze perf.data                         the hottest loops of a recording
  cyclescope analyze lib.so --region dot --given rcx=1000   the cost of one call
  cyclescope analyze loop.s --view timeline,what-if
  cyclescope analyze loop.s --load 4=l2 --mispredict 7=5
  cyclescope analyze old.s new.s --cpu all             a matrix of versions and cores
  cyclescope analyze loop.s --svg ports > ports.svg";

const THEMES: [(&str, Theme); 3] = [("auto", Theme::Auto), ("light", Theme::Light), ("dark", Theme::Dark)];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Analyze {
    /// Assembly, hex, a tool's output, a binary, a perf.data or a permalink; `-` reads standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
}

/// What to analyse in some files, and what to print.
#[derive(Args)]
pub struct ReportOptions {
    /// Cores by id or name, separated by commas, or `all` or `native` [default: rkl]
    #[arg(long, value_name = "ID")]
    cpu: Option<String>,
    #[command(flatten)]
    model: crate::cores::ModelOption,
    /// Add these views to the report
    #[arg(long, value_delimiter = ',', value_parser = options::keyword(View::ALL, View::keyword), ignore_case = true)]
    view: Vec<View>,
    /// Print the whole report for each of several cores, regions or files, not just a row
    #[arg(long)]
    details: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print Markdown, with a permalink if there is a --base
    #[arg(long, group = "format")]
    markdown: bool,
    /// Print a chart as SVG
    #[arg(long, value_name = "CHART", value_parser = one_of(Chart::ALL), group = "format")]
    svg: Option<Chart>,
    /// The colours of the chart
    #[arg(long, default_value = "auto", requires = "svg", value_parser = one_of(THEMES))]
    theme: Theme,
    /// The width of the chart in pixels
    #[arg(long, default_value_t = 720, requires = "svg", value_parser = clap::value_parser!(u32).range(280..=4000))]
    width: u32,
    #[command(flatten)]
    link: LinkOptions,
    #[command(flatten)]
    pub code: CodeOptions,
    #[command(flatten)]
    what_if: WhatIfOptions,
}

/// The JSON for several variants. It starts as that for one does, with the active variant's report.
#[derive(Serialize)]
struct Compared<'a> {
    #[serde(flatten)]
    active: &'a Report,
    comparison: &'a Comparison,
    variants: &'a [Report],
}

impl Analyze {
    pub fn run(self) -> Result<Status> {
        self.report.run(&self.files)
    }
}

impl ReportOptions {
    /// Refuses a mistyped core without reading anything.
    pub fn check_cores(&self) -> Result<()> {
        self.cpu.as_deref().map(crate::cores::select).transpose().map(drop)
    }

    pub fn run(self, files: &[PathBuf]) -> Result<Status> {
        let inputs = Input::read_all(files)?;
        let (state, sources) =
            options::state_with_sources(&inputs, self.model.or(self.cpu.as_deref())?, &self.code, &self.what_if)?;
        let mut analyzer = Analyzer::default();
        let mut requests: Vec<_> = (0..state.variants.len()).map(|variant| self.request(&state, variant)).collect();
        let recording = match &inputs[..] {
            [Input { content: Content::Recording(recording), .. }] if requests.len() == 1 => Some(recording),
            _ => None,
        };
        let lists_hottest = recording.is_some() && !self.view.contains(&View::Regions);
        if lists_hottest {
            requests[0].views.push(View::Regions);
        }
        let mut reports = Vec::new();
        for (request, sources) in requests.iter().zip(sources) {
            let mut report = analyzer.analyze(request);
            if let Some(mut sources) = sources {
                sources.files = if sources.files.is_empty() { analyzer.source_files(request) } else { sources.files };
                sources.quote(&mut report);
            }
            if lists_hottest {
                perf::keep_hottest(&mut report);
            }
            reports.push(report);
        }
        let active = reports.get(state.active as usize).context("the link holds no code")?;
        let comparison = (reports.len() > 1).then(|| analyzer.compare(&state));

        if let [Input { content: Content::Link(link), .. }] = &inputs[..]
            && link.state == state
            && let Some(drift) = link.drift(&analyzer.analyze(&state.request()))
        {
            output::warn(&drift);
        }
        if self.json {
            match &comparison {
                Some(comparison) => output::json(&Compared { active, comparison, variants: &reports })?,
                None => output::json(active)?,
            }
        } else {
            self.present(&state, &reports, comparison.as_ref(), recording)?;
            for (variant, report) in reports.iter().enumerate() {
                output::diagnostics(&state.title(variant), &requests[variant].source, &report.diagnostics);
            }
        }
        Ok(Status::bad_input_if(reports.iter().zip(&requests).any(|(report, request)| failed(report, request))))
    }

    fn request(&self, state: &State, variant: usize) -> Request {
        let mut request = state.request_for(variant);
        if !state.compared.is_empty() && (self.cpu.is_some() || state.variants.len() > 1) {
            request.cpu = state.compared.clone();
        }
        request.views = self.view.iter().copied().chain(self.svg.and_then(Chart::view)).collect();
        request
    }

    fn present(
        &self,
        state: &State,
        reports: &[Report],
        comparison: Option<&Comparison>,
        recording: Option<&perf::Recording>,
    ) -> Result<()> {
        let active = &reports[state.active as usize];
        let named = &super::link::without_paths(state.clone());
        let caption = active.results.first().map(|it| present::conditions(named, state.active as usize, it));
        // A chart of several variants names them in its legend.
        let caption = caption.filter(|_| reports.len() == 1).unwrap_or_default();
        let canvas = Canvas { width: self.width, theme: self.theme, caption };
        if self.svg == Some(Chart::Sizes) && !active.results.is_empty() {
            let titles: Vec<_> = (0..reports.len()).map(|variant| state.title(variant)).collect();
            let versions = titles.iter().zip(reports).filter_map(|(title, report)| {
                let call = report.results.first()?.call.as_ref()?;
                Some((if reports.len() > 1 { &title[..] } else { &call.function }, &call.sizes[..]))
            });
            let picture = Curves::of_calls(&active.results[0].cpu_name, versions).picture(&canvas);
            return output::document(&picture.context(render::NO_SIZES)?.to_string());
        } else if let (Some(Chart::Memory), Some(comparison)) = (self.svg, comparison) {
            let picture = present::compared_curves(comparison).and_then(|curves| curves.picture(&canvas));
            let needs = "a chart of several variants needs loops that walk arrays, and their elements as in --work 1,8";
            return output::document(&picture.context(needs)?.to_string());
        } else if let Some(chart) = self.svg {
            return match (&active.results[..], comparison) {
                ([], _) => Ok(()),
                ([analysis], None) => output::document(&chart.draw(analysis, &canvas)),
                _ => bail!("a chart shows one region of one file on one core"),
            };
        }
        if self.markdown {
            // The playground does not have a core that comes from a file.
            let shared =
                (self.link.base().is_some() && !self.model.is_given()).then(|| super::link::to_share(state.clone()));
            let link = shared.and_then(|it| self.link.address(&it).inspect_err(|e| output::warn(&e.to_string())).ok());
            return output::document(&render::state_markdown(named, reports, comparison, link.as_deref()));
        }
        let details = self.details || self.view.iter().any(|view| !matches!(view, View::Regions | View::Ignored));
        let mut page = Page::default();
        recording.inspect(|recording| text::section(&mut page, &perf::programs(recording), None));
        match comparison {
            None => text::report(&mut page, active, details),
            Some(comparison) => {
                text::section(&mut page, &present::comparison(comparison, Medium::Text), None);
                for (variant, report) in reports.iter().enumerate().filter(|_| details || !self.view.is_empty()) {
                    page.title(&state.title(variant));
                    text::report(&mut page, report, details);
                }
            }
        }
        output::print(page)
    }
}

/// Whether a figure that was asked for is missing. Of `all` cores, some may lack an instruction.
fn failed(report: &Report, request: &Request) -> bool {
    let any_core_will_do = request.cpu.eq_ignore_ascii_case("all") && !report.results.is_empty();
    report.diagnostics.iter().any(|diagnostic| diagnostic.is_error() && !(any_core_will_do && diagnostic.cpu.is_some()))
}
