//! `cyclescope measure`, the only subcommand that executes the user's code.

mod host;
mod wording;

use super::Status;
use crate::input::{Content, Input};
use crate::options::{self, CodeOptions, WhatIfOptions};
use crate::sheet::Blocks;
use crate::{cores, output};
use anyhow::{Result, bail};
use clap::Args;
use cyclescope::report::State;
use cyclescope::report::text::decimal;
use cyclescope_measure::Timer;
use host::Host;
use std::path::PathBuf;

const EXAMPLES: &str = "\
The code runs with made-up data, in a child process that can make no system call and has a time limit.

Examples:
  cyclescope measure loop.s
  cyclescope measure libz.so --region adler32_z/loop1 --json
  cyclescope measure scalar.s vector.s --working-set 6M
  cyclescope measure blocks.csv > measured.csv         every row of a file with the columns hex and mode";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Measure {
    /// Anything that `analyze` reads, or a CSV file; `-` reads standard input. Several are set side by side
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The model to predict with [default: that of this processor]
    #[arg(long, value_name = "ID")]
    cpu: Option<String>,
    #[command(flatten)]
    model: cores::ModelOption,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    code: CodeOptions,
}

impl Measure {
    pub fn run(self) -> Result<Status> {
        let timer = Timer::new()?;
        let core = match self.model.or(self.cpu.as_deref())?.map(cores::select).transpose()?.as_deref() {
            None => cores::host(),
            Some(&[core]) => Some(core),
            Some(_) => bail!("`measure` takes one core"),
        };
        let host = Host { timer, core };
        let inputs = Input::read_all(&self.files)?;
        if let [Input { content: Content::Text(text), .. }] = &inputs[..]
            && let Some(blocks) = Blocks::parse(text)?
        {
            return self.measure_rows(&host, &blocks);
        }

        // The path through the code is the same on every core, so a host without a model can borrow any.
        let cpu = core.map_or("all", |core| core.id);
        let state = options::state(&inputs, None, &self.code, &WhatIfOptions::default())?;
        let state = State { cpu: cpu.into(), compared: String::new(), ..state };
        if state.variants.iter().any(|variant| variant.region.as_deref() == Some("all")) {
            bail!("`measure` takes regions by name; `cyclescope analyze --view regions` lists them");
        }
        let measure = |variant| host.measure_request(state.request_for(variant));
        let mut outcomes = (0..state.variants.len()).map(measure).collect::<Result<Vec<_>>>()?;
        if outcomes.len() > 1 {
            let compared = cyclescope::Analyzer::default().compare(&state).variants;
            outcomes.iter_mut().zip(compared).for_each(|(outcome, variant)| outcome.elements = variant.elements);
        }
        match &outcomes[..] {
            [only] if self.json => output::json(only)?,
            _ if self.json => output::json(&outcomes)?,
            [only] => output::print(wording::alone(only, &state, core))?,
            _ => output::print(wording::side_by_side(&outcomes, &state, core))?,
        }
        for (variant, outcome) in outcomes.iter().enumerate().filter(|_| !self.json) {
            output::diagnostics(&state.title(variant), &state.variants[variant].source, &outcome.diagnostics);
        }
        Ok(Status::bad_input_if(outcomes.iter().any(|outcome| outcome.cycles.is_none())))
    }

    /// Prints each row as soon as it is timed, so that an interrupted run loses nothing.
    fn measure_rows(&self, host: &Host, blocks: &Blocks) -> Result<Status> {
        let mut writer = blocks.sheet.rewrite(&["hex", "mode", "cycles", "predicted", "spread", "reason"]);
        let progress = output::progress(blocks.sheet.rows.len(), "rows");
        for row in blocks.sheet.rows.iter().take_while(|_| output::has_reader()) {
            let (mut outcome, mode) = host.measure_row(blocks, row, self.code.working_set)?;
            outcome.cpu = host.core.map(|core| core.id);
            let hex = outcome.hex.get_or_insert_with(|| blocks.hex(row).into()).clone();
            if self.json {
                progress.suspend(|| output::json(&outcome))?;
            } else {
                let [cycles, predicted, spread] = [(outcome.cycles, 3), (outcome.predicted, 3), (outcome.spread, 1)]
                    .map(|(value, places)| value.map_or(String::new(), |value| decimal(value, places)));
                writer.row(row, &[&*hex, mode, &cycles, &predicted, &spread, outcome.reason.unwrap_or_default()]);
                progress.suspend(|| writer.flush())?;
            }
            progress.inc(1);
        }
        Ok(Status::Done)
    }
}
