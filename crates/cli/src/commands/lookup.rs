//! `cyclescope lookup`.

use super::Status;
use crate::input::Input;
use crate::text::{self, Page, plain};
use crate::{cores, output};
use anyhow::{Result, bail};
use clap::Args;
use cyclescope::report::{Lookup as Found, LookupReport};
use cyclescope_model::Core;
use cyclescope_render::present::{self, Medium};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

const EXAMPLES: &str = "\
Examples:
  cyclescope lookup 'pdep rax, rbx, rcx'               on every core
  cyclescope lookup vpermq --cpu zen4                  a mnemonic lists its forms
  cyclescope lookup 480fafc3 --cpu rkl --json
  cyclescope lookup - --cpu rkl < instructions.txt     one JSON object for each line";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lookup {
    /// An instruction as text or hex, or a mnemonic; `-` reads one from each line of standard input
    #[arg(required = true)]
    query: Vec<String>,
    /// Cores by id or name, separated by commas, or `all` or `native` [default: all, or with `-` rkl]
    #[arg(long, value_name = "ID")]
    cpu: Option<String>,
    #[command(flatten)]
    model: cores::ModelOption,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A report, with the figures at the top level too if it is for one core.
#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    only: Option<&'a Found>,
    #[serde(flatten)]
    report: &'a LookupReport,
}

impl Lookup {
    pub fn run(self) -> Result<Status> {
        let query = self.query.join(" ");
        let cpu = self.model.or(self.cpu.as_deref())?.unwrap_or(if query == "-" { Core::DEFAULT_ID } else { "all" });
        let one_core = cores::select(cpu)?.len() == 1;
        let cpu = cores::without_native(cpu)?;
        if query == "-" {
            for line in Input::read(Path::new("-"))?.text()?.lines().take_while(|_| output::has_reader()) {
                match cyclescope::lookup(line, &cpu) {
                    LookupReport { error: Some(error), .. } => output::json(&BTreeMap::from([("error", error)]))?,
                    report if one_core => output::json(&report.results[0])?,
                    report => output::json(&report)?,
                }
            }
            return Ok(Status::Done);
        }
        let report = cyclescope::lookup(&query, &cpu);
        if self.json {
            output::json(&Answer { only: report.results.first().filter(|_| one_core), report: &report })?;
            return Ok(Status::bad_input_if(report.error.is_some()));
        }
        output::print(page(&report))?;
        match report.error {
            Some(error) => bail!(error),
            None => Ok(Status::Done),
        }
    }
}

fn page(report: &LookupReport) -> Page {
    let name = |id: &str| Core::find(id).map_or(id, |core| core.name).to_string();
    let mut page = Page::default();
    present::lookup(report, Medium::Text, &name, None).inspect(|costs| text::section(&mut page, costs, None));
    if report.forms.len() > report.results.len().min(1) {
        page.heading("Forms", "look up any of these");
        report.forms.iter().for_each(|form| page.indented(plain(form)));
    }
    page
}
