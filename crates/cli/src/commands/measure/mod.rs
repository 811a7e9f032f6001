//! `cyclescope measure`, the only subcommand that executes the user's code.

mod wording;

use super::Status;
use crate::input::{Content, Input};
use crate::options::{self, CodeOptions, WhatIfOptions};
use crate::sheet::{Blocks, Row};
use crate::{cores, output};
use anyhow::{Result, bail};
use clap::Args;
use cyclescope::predict::Predictor;
use cyclescope::report::text::decimal;
use cyclescope::report::{Analysis, Diagnostic, Instruction, Mode, Pattern, Report, Request, State};
use cyclescope_measure::{Change, Data, Failure, MachineCode, Measurement, Reason, Timer};
use cyclescope_model::Core;
use serde::Serialize;
use std::collections::HashMap;
use std::path::PathBuf;

const EXAMPLES: &str = "\
The code runs with made-up data, in a child process that can make no system call and has a time limit.

Examples:
  cyclescope measure loop.s
  cyclescope measure libz.so --region adler32_z/loop1 --json
  cyclescope measure scalar.s vector.s --working-set 6M
  cyclescope measure blocks.csv > measured.csv         every row of a file with the columns hex and mode";

const UNROLLED: &str = "the mode `unrolled` cannot be timed, as nothing here keeps code out of the uop cache";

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

/// What became of one region or row.
#[derive(Default, Serialize)]
struct Outcome {
    cycles: Option<f64>,
    /// For the code as it was timed.
    predicted: Option<f64>,
    /// The slowest layout of the data less the fastest, in percent of `cycles`.
    spread: Option<f64>,
    cpu: Option<&'static str>,
    region: Option<String>,
    /// Those of an iteration; among several variants, counted alike.
    elements: Option<f64>,
    /// The code as it was timed.
    hex: Option<String>,
    changes: Vec<String>,
    /// A stable name for the cause of there being no figure.
    reason: Option<&'static str>,
    diagnostics: Vec<Diagnostic>,
}

impl Outcome {
    fn refused(reason: &'static str, line: u32, message: impl ToString) -> Self {
        let diagnostics = vec![Diagnostic::error(line, message.to_string())];
        Self { reason: Some(reason), diagnostics, ..Self::default() }
    }

    fn measured(measurement: &Measurement, predicted: Option<f64>) -> Self {
        let round = |value: f64| (value * 1000.0).round() / 1000.0;
        Self {
            cycles: Some(round(measurement.cycles)),
            predicted: predicted.map(round),
            spread: Some(round(100.0 * (measurement.slowest - measurement.fastest) / measurement.cycles)),
            hex: Some(hex::encode(&measurement.timed)),
            ..Self::default()
        }
    }
}

impl Measure {
    pub fn run(self) -> Result<Status> {
        let timer = Timer::new()?;
        let core = match self.model.or(self.cpu.as_deref())?.map(cores::select).transpose()?.as_deref() {
            None => cores::host(),
            Some(&[core]) => Some(core),
            Some(_) => bail!("`measure` takes one core"),
        };
        let inputs = Input::read_all(&self.files)?;
        if let [Input { content: Content::Text(text), .. }] = &inputs[..]
            && let Some(blocks) = Blocks::parse(text)?
        {
            return self.measure_rows(&timer, core, &blocks);
        }

        // The path through the code is the same on every core, so a host without a model can borrow any.
        let cpu = core.map_or("all", |core| core.id);
        let state = options::state(&inputs, None, &self.code, &WhatIfOptions::default())?;
        let state = State { cpu: cpu.into(), compared: String::new(), ..state };
        if state.variants.iter().any(|variant| variant.region.as_deref() == Some("all")) {
            bail!("`measure` takes regions by name; `cyclescope analyze --view regions` lists them");
        }
        let variants = 0..state.variants.len();
        let measure = |variant| measure_request(&timer, core, state.request_for(variant));
        let mut outcomes = variants.map(measure).collect::<Result<Vec<_>>>()?;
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
    fn measure_rows(&self, timer: &Timer, core: Option<&'static Core>, blocks: &Blocks) -> Result<Status> {
        let mut writer = blocks.sheet.rewrite(&["hex", "mode", "cycles", "predicted", "spread", "reason"]);
        let progress = output::progress(blocks.sheet.rows.len(), "rows");
        for row in blocks.sheet.rows.iter().take_while(|_| output::has_reader()) {
            let (mut outcome, mode) = measure_row(timer, core, blocks, row, self.code.working_set)?;
            outcome.cpu = core.map(|core| core.id);
            let hex = outcome.hex.get_or_insert_with(|| blocks.hex(row).into()).clone();
            if self.json {
                progress.suspend(|| output::json(&outcome))?;
            } else {
                let [cycles, predicted, spread] = [(outcome.cycles, 3), (outcome.predicted, 3), (outcome.spread, 1)]
                    .map(|(value, places)| value.map_or(String::new(), |value| decimal(value, places)));
                writer.row(row, &[&hex, mode, &cycles, &predicted, &spread, outcome.reason.unwrap_or_default()]);
                progress.suspend(|| writer.flush())?;
            }
            progress.inc(1);
        }
        Ok(Status::Done)
    }
}

/// The outcome for a row, and the name of its mode.
fn measure_row<'a>(
    timer: &Timer,
    core: Option<&Core>,
    blocks: &Blocks,
    row: &'a Row,
    working_set: Option<f64>,
) -> Result<(Outcome, &'a str)> {
    use cyclescope_sim::Mode;
    let line = row.line as u32;
    let ((bytes, mode), working_set) = match blocks
        .block(row)
        .and_then(|block| Ok((block, blocks.working_set(row)?.or(working_set))))
    {
        Ok(((_, Some(Mode::Unrolled)), _)) => return Ok((Outcome::refused("unrolled", line, UNROLLED), "unrolled")),
        Ok(block) => block,
        Err(error) => return Ok((Outcome::refused(Reason::InvalidCode.id(), line, error), blocks.mode(row))),
    };
    let closes = || cyclescope_asm::decode(&bytes, 0).instructions.last().is_some_and(|last| last.target == Some(0));
    let is_loop = mode.map_or_else(closes, |mode| mode == Mode::Loop);
    let (mode, name) = if is_loop { (Mode::Loop, "loop") } else { (Mode::Inline, "inline") };
    let request = Request { working_set, ..Request::default() };
    let data =
        working_set.map(|size| analyze_bytes(&bytes, &request, core).map_or_else(Data::default, |it| data(&it, size)));
    let outcome = match timer.measure(MachineCode { bytes: &bytes, is_loop, data, ..MachineCode::default() }) {
        Ok(measurement) => {
            let mut predictor = Predictor::default();
            predictor.working_set = working_set;
            let predict = |core| predictor.throughput(&measurement.timed, core, Some(mode)).ok();
            Outcome::measured(&measurement, core.and_then(predict))
        }
        Err(failure) => refusal(failure, line)?,
    };
    Ok((outcome, name))
}

fn measure_request(timer: &Timer, core: Option<&'static Core>, request: Request) -> Result<Outcome> {
    let request = Request { what_if: Default::default(), ..request };
    let report = cyclescope::analyze(&request);
    let outcome = match report.results.first() {
        Some(analysis) => Outcome {
            region: Some(analysis.region.clone()),
            elements: analysis.work.map(|work| work.elements),
            ..measure_region(timer, core, &request, &report, analysis)?
        },
        None => {
            Outcome { reason: Some(Reason::InvalidCode.id()), diagnostics: report.diagnostics, ..Outcome::default() }
        }
    };
    Ok(Outcome { cpu: core.map(|core| core.id), ..outcome })
}

/// The analysis of machine code under a request's conditions, on the given core or else on any that runs it.
fn analyze_bytes(bytes: &[u8], conditions: &Request, core: Option<&Core>) -> Option<Analysis> {
    let Request { mode, align, working_set, caches, .. } = conditions.clone();
    let request = Request { mode, align, working_set, caches, ..Request::new("", core.map_or("all", |core| core.id)) };
    cyclescope::Analyzer::default()
        .analyze_listing(&cyclescope_asm::decode(bytes, 0), &request)
        .results
        .into_iter()
        .next()
}

/// How the timer is to lay out `size` bytes for a region. Data that it cannot lay out has no streams and no table.
fn data(analysis: &Analysis, size: f64) -> Data {
    let mut data = Data { bytes: size as u64, ..Data::default() };
    for array in analysis.memory.iter().flat_map(|memory| &memory.arrays) {
        match (array.pattern, array.stride) {
            (Pattern::Fixed, _) => {}
            (Pattern::Stream, Some(stride)) => data.streamed += stride,
            _ if array.reach.is_some() => {}
            (Pattern::Indexed | Pattern::Chase, _) if data.scattered.is_none() => {
                data.scattered = array.instructions.first().map(|&index| index as usize);
                data.chases = array.pattern == Pattern::Chase;
            }
            _ => return Data::default(),
        }
    }
    data
}

fn measure_region(
    timer: &Timer,
    core: Option<&Core>,
    request: &Request,
    report: &Report,
    analysis: &Analysis,
) -> Result<Outcome> {
    if analysis.mode == Mode::Unrolled {
        return Ok(Outcome::refused("unrolled", 0, UNROLLED));
    }
    let line = |index: usize| analysis.instructions.get(index).map_or(0, |instruction| instruction.line);
    let bytes = hex::decode(analysis.instructions.iter().map(|instruction| &*instruction.bytes).collect::<String>())?;
    let globals = &globals(&request.source, analysis);
    let (is_loop, data) = (analysis.mode == Mode::Loop, request.working_set.map(|size| data(analysis, size)));
    let code = MachineCode { bytes: &bytes, is_loop, alignment: analysis.align, globals, data };
    let measurement = match timer.measure(code) {
        Ok(measurement) => measurement,
        Err(failure) => {
            let line = failure.instruction.map_or(0, line);
            return refusal(failure, line);
        }
    };
    let conditions = Request { mode: Some(analysis.mode), align: Some(analysis.align), ..request.clone() };
    let predicted = core.and_then(|_| analyze_bytes(&measurement.timed, &conditions, core)).map(|it| it.throughput);
    let changes = measurement.changes.iter().map(|change| match *change {
        Change::LeftOut(index) => {
            format!("`{}` on line {} is left out", analysis.instructions[index].text, line(index))
        }
        Change::CounterAdded => "a `dec; jnz` closes the loop, as its own exit cannot be given a trip count".into(),
    });
    let last_line = line(analysis.instructions.len() - 1);
    let taken =
        report.path.iter().flat_map(|path| &path.branches).filter(|branch| branch.taken && branch.line != last_line);
    let straightened = taken.map(|branch| format!("the branch on line {} falls through to its target", branch.line));
    Ok(Outcome { changes: changes.chain(straightened).collect(), ..Outcome::measured(&measurement, predicted) })
}

/// Where each RIP-relative operand points. The bytes cannot say so for a symbol that only a linker could resolve.
fn globals(source: &str, analysis: &Analysis) -> Vec<(usize, u64)> {
    let listing = cyclescope_asm::read(source, &Default::default());
    let relative = listing.instructions.iter().filter(|it| it.decoded.is_ip_rel_memory_operand());
    let targets: HashMap<_, _> =
        relative.map(|it| ((it.line, it.text()), it.decoded.ip_rel_memory_address())).collect();
    let target = |it: &Instruction| targets.get(&(it.line, it.text.clone().into())).copied();
    analysis.instructions.iter().enumerate().filter_map(|(index, it)| Some((index, target(it)?))).collect()
}

/// A failure is the code's, unless the host cannot run any.
fn refusal(failure: Failure, line: u32) -> Result<Outcome> {
    match failure.reason {
        Reason::NoSandbox(_) => Err(failure.into()),
        _ => Ok(Outcome::refused(failure.reason.id(), line, &failure)),
    }
}
