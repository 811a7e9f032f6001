//! `cyclescope diff`.

mod draw;
mod gate;
mod profile;
mod wording;

use super::Status;
use crate::includes::IncludeOptions;
use crate::input::Input;
use crate::options::{self, LinkOptions};
use crate::{cores, output};
use anyhow::{Result, bail, ensure};
use clap::Args;
use cyclescope::diff::{self, Build, Total};
use cyclescope_asm::Binary;
use cyclescope_model::Core;
use gate::Gate;
use serde::Serialize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cyclescope diff old.so new.so --cpu zen4,spr
  cyclescope diff old.s new.s --fail-above 2           exit status 1 if any loop got over 2% slower
  cyclescope diff old.so new.so --weights profile.csv --fail-above 1
  cyclescope diff old.so new.so --markdown > comment.md";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// The old build: a listing or a binary
    old: PathBuf,
    /// The new build
    new: PathBuf,
    /// Cores by id or name, separated by commas, or `all` or `native`
    #[arg(long, value_name = "ID", default_value = Core::DEFAULT_ID)]
    cpu: String,
    /// Fail if a region got slower by more than this or, with --weights, if the total did
    #[arg(long, value_name = "PERCENT", value_parser = options::percent)]
    fail_above: Option<f64>,
    /// Let changes that are down to alignment fail the gate too
    #[arg(long)]
    count_alignment: bool,
    /// A profile of the old build: a perf.data, `perf annotate` output, or a CSV file with the columns function and share
    #[arg(long, alias = "profile", value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The most rows in each list; 0 for all, which may be too long for a comment
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = options::most_rows)]
    top: usize,
    /// Print JSON, with every row
    #[arg(long, group = "format")]
    json: bool,
    /// Print a pull-request comment, with a permalink to each comparison if there is a --base
    #[arg(long, group = "format")]
    markdown: bool,
    #[command(flatten)]
    link: LinkOptions,
    #[command(flatten)]
    includes: IncludeOptions,
}

/// Everything that the command prints.
#[derive(Serialize)]
struct Findings {
    #[serde(flatten)]
    diff: diff::Diff,
    /// One for each core, if there are weights.
    totals: Vec<Total>,
    gate: Option<Gate>,
}

impl Diff {
    pub fn run(self) -> Result<Status> {
        let cores = cores::select(&self.cpu)?;
        let inputs = [Input::read(&self.old)?, Input::read(&self.new)?];
        let weights = self.weights.as_deref().map(|file| profile::read(&Input::read(file)?, &inputs[0])).transpose()?;
        let (old, new) = rayon::join(|| build(&inputs[0], &self.includes), || build(&inputs[1], &self.includes));
        let ((old, old_errors), (new, new_errors)) = (old?, new?);

        let mut diff = output::with_progress("functions", |progress| diff::diff(&old, &new, &cores, progress));
        let totals = weights.as_ref().map(|weights| weights.totals(&diff)).unwrap_or_default();
        if let Some(weights) = &weights {
            let hottest = weights.0.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(name, _)| name);
            let covered = totals.iter().any(|total| total.coverage > 0.0);
            ensure!(covered, "no function of the profile, such as `{hottest}`, could be compared in these builds");
            weights.rank(&mut diff);
        }
        let has_errors = old_errors || new_errors;
        let gate = self.fail_above.map(|limit| Gate::new(limit, self.count_alignment, &diff, &totals, has_errors));
        let findings = Findings { diff, totals, gate };

        match (self.json, self.markdown) {
            (true, _) => output::json(&findings)?,
            (_, true) => output::document(&draw::comment(&findings, self.top, &self.link))?,
            _ => output::print(draw::page(&findings, self.top))?,
        }
        if findings.gate.as_ref().is_some_and(|gate| !gate.failures.is_empty()) {
            return Ok(Status::GateFailed);
        }
        // A gate must not pass just because it saw nothing.
        ensure!(findings.diff.compared() > 0, "the two builds have no function or loop that could be compared");
        if let Some(reason) = findings.gate.and_then(|gate| gate.no_verdict) {
            bail!("no verdict: {reason}");
        }
        Ok(Status::bad_input_if(has_errors))
    }
}

/// An input's functions, and whether some of its lines could not be read.
pub(super) fn build(input: &Input, includes: &IncludeOptions) -> Result<(Build, bool)> {
    let (build, has_errors) = if input.is_binary() {
        let binary = input.binary(Binary::parse_at)?;
        let names = binary.functions().iter().map(|function| function.name.to_string()).collect();
        (Build::from_functions(names, move |index| binary.listing(&binary.functions()[index])), false)
    } else {
        let source = &includes.attach(input, input.text()?)?;
        let listing = cyclescope_asm::read(source, &Default::default());
        let has_errors = listing.has_errors();
        if has_errors {
            let assembly = cyclescope::assemble(&cyclescope::Request::new(source, ""));
            output::diagnostics(&input.name, source, &assembly.diagnostics);
        }
        (Build::from_listing(listing), has_errors)
    };
    ensure!(!build.names().is_empty(), "{} holds no instructions", input.name);
    Ok((build, has_errors))
}
