//! `cyclescope link`.

use super::Status;
use crate::input::Input;
use crate::options::{self, CodeOptions, LinkOptions, WhatIfOptions};
use crate::output;
use anyhow::Result;
use clap::Args;
use cyclescope::Analyzer;
use cyclescope::report::{State, link};
use std::path::{Path, PathBuf};

/// A longer input is cut down to its region, so that its link can still be posted.
const WHOLE_SOURCE_BYTES: usize = 16 << 10;

const EXAMPLES: &str = "\
Examples:
  cyclescope link loop.s --cpu zen4 --base https://example.org/cyclescope/
  cyclescope link old.s new.s --cpu rkl,zen4           a comparison
  cyclescope analyze \"$(cyclescope link loop.s)\"       `analyze` opens permalinks too";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Link {
    /// Up to four files; `-` reads standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Cores by id or name, separated by commas, or `all` or `native` [default: rkl]
    #[arg(long, value_name = "ID")]
    cpu: Option<String>,
    #[command(flatten)]
    link: LinkOptions,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    what_if: WhatIfOptions,
}

impl Link {
    pub fn run(self) -> Result<Status> {
        self.cpu.as_deref().map(crate::cores::select).transpose()?;
        let inputs = Input::read_all(&self.files)?;
        let state = options::state(&inputs, self.cpu.as_deref(), &self.code, &self.what_if)?;
        let mut failed = false;
        for variant in 0..state.variants.len() {
            let request = state.request_for(variant);
            let report = cyclescope::analyze(&request);
            output::diagnostics(&state.title(variant), &request.source, &report.diagnostics);
            failed |= report.has_errors();
        }
        // A link to code with errors is still a way to ask for help.
        output::document(&(self.link.address(&to_share(state))? + "\n"))?;
        Ok(Status::bad_input_if(failed))
    }
}

/// `state` with names that give away no folders.
pub fn without_paths(mut state: State) -> State {
    let several = state.variants.len() > 1;
    for variant in &mut state.variants {
        let path = Path::new(&variant.name);
        if path.exists() || variant.name == "stdin" {
            variant.name = path.file_name().filter(|_| several).unwrap_or_default().to_string_lossy().into();
        }
    }
    state
}

/// A link that records today's figures, and gives away no folder names.
pub fn to_share(state: State) -> link::Link {
    let mut state = without_paths(state);
    if state.variants.len() > 1 && state.view.is_empty() {
        state.view = "compare".into();
    }
    let mut analyzer = Analyzer::default();
    (0..state.variants.len()).for_each(|variant| pin_region(&mut state, variant, &mut analyzer));
    if state.variants.iter().any(|variant| variant.source.len() > WHOLE_SOURCE_BYTES) {
        state = analyzer.excerpt(&state);
    }
    let report = analyzer.analyze(&state.request());
    link::Link::new(state, Some(&report))
}

/// Anchors a region that the text does not spell out: a source line, whose path may hold folders, or a demangled name,
/// which an embed cannot work out.
fn pin_region(state: &mut State, variant: usize, analyzer: &mut Analyzer) {
    let request = state.request_for(variant);
    let Some(name) = request.region.as_deref().filter(|&name| name != "all" && request.region_anchor.is_none()) else {
        return;
    };
    if let Some(path) = analyzer.analyze(&request).path.filter(|_| request.lines.is_none())
        && (path.region != name || !request.source.contains(crate::binary::split_loop(name).0))
    {
        (state.variants[variant].region, state.variants[variant].region_anchor) = (Some(path.region), path.anchor);
    }
}
