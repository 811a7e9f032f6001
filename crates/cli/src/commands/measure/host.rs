//! Times a region or a row on this processor, and predicts the code as it ran.

use crate::sheet::{Block, Blocks, Row};
use anyhow::Result;
use cyclescope::predict::Predictor;
use cyclescope::report::{Analysis, Diagnostic, Instruction, Mode, Pattern, Report, Request};
use cyclescope_measure::{Change, Data, Failure, MachineCode, Measurement, Reason, Timer};
use cyclescope_model::Core;
use serde::Serialize;
use std::collections::HashMap;

const UNROLLED: &str = "the mode `unrolled` cannot be timed, as nothing here keeps code out of the uop cache";

pub struct Host {
    pub timer: Timer,
    /// The model to predict with, if there is one.
    pub core: Option<&'static Core>,
}

/// What became of one region or row.
#[derive(Default, Serialize)]
pub struct Outcome {
    pub cycles: Option<f64>,
    /// For the code as it was timed.
    pub predicted: Option<f64>,
    /// The slowest layout of the data less the fastest, in percent of `cycles`.
    pub spread: Option<f64>,
    pub cpu: Option<&'static str>,
    pub region: Option<String>,
    /// Those of an iteration; among several variants, counted alike.
    pub elements: Option<f64>,
    /// The code as it was timed.
    pub hex: Option<String>,
    pub changes: Vec<String>,
    /// A stable name for the cause of there being no figure.
    pub reason: Option<&'static str>,
    pub diagnostics: Vec<Diagnostic>,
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

impl Host {
    /// The outcome for a row, and the name of its mode. `size` is the working set of a row that gives none.
    pub fn measure_row<'a>(&self, blocks: &Blocks, row: &'a Row, size: Option<f64>) -> Result<(Outcome, &'a str)> {
        use cyclescope_sim::Mode;
        let line = row.line as u32;
        let Block { bytes, mode, working_set } = match blocks.block(row) {
            Ok(block) => block,
            Err(error) => return Ok((Outcome::refused(Reason::InvalidCode.id(), line, error), blocks.mode(row))),
        };
        if mode == Some(Mode::Unrolled) {
            return Ok((Outcome::refused("unrolled", line, UNROLLED), "unrolled"));
        }
        let closes =
            || cyclescope_asm::decode(&bytes, 0).instructions.last().is_some_and(|last| last.target == Some(0));
        let is_loop = mode.map_or_else(closes, |mode| mode == Mode::Loop);
        let (mode, name) = if is_loop { (Mode::Loop, "loop") } else { (Mode::Inline, "inline") };
        let request = Request { working_set: working_set.or(size), ..Request::default() };
        let lay_out = |size| self.analyze(&bytes, &request).map_or_else(Data::default, |it| data(&it, size));
        let data = request.working_set.map(lay_out);
        let outcome = match self.timer.measure(MachineCode { bytes: &bytes, is_loop, data, ..MachineCode::default() }) {
            Ok(measurement) => {
                let mut predictor = Predictor::default();
                predictor.working_set = request.working_set;
                let predict = |core| predictor.throughput(&measurement.timed, core, Some(mode)).ok();
                Outcome::measured(&measurement, self.core.and_then(predict))
            }
            Err(failure) => refusal(&failure, line)?,
        };
        Ok((outcome, name))
    }

    pub fn measure_request(&self, request: Request) -> Result<Outcome> {
        let request = Request { what_if: Default::default(), ..request };
        let report = cyclescope::analyze(&request);
        let outcome = match report.results.first() {
            Some(analysis) => Outcome {
                region: Some(analysis.region.clone()),
                elements: analysis.work.map(|work| work.elements),
                ..self.measure_region(&request, &report, analysis)?
            },
            None => Outcome {
                reason: Some(Reason::InvalidCode.id()),
                diagnostics: report.diagnostics,
                ..Outcome::default()
            },
        };
        Ok(Outcome { cpu: self.core.map(|core| core.id), ..outcome })
    }

    /// The analysis of machine code under a request's conditions. Without a model, it is on any core that runs the code.
    fn analyze(&self, bytes: &[u8], conditions: &Request) -> Option<Analysis> {
        let Request { mode, align, working_set, caches, .. } = conditions.clone();
        let cpu = self.core.map_or("all", |core| core.id);
        let request = Request { mode, align, working_set, caches, ..Request::new("", cpu) };
        let report = cyclescope::Analyzer::default().analyze_listing(&cyclescope_asm::decode(bytes, 0), &request);
        report.results.into_iter().next()
    }

    fn measure_region(&self, request: &Request, report: &Report, analysis: &Analysis) -> Result<Outcome> {
        if analysis.mode == Mode::Unrolled {
            return Ok(Outcome::refused("unrolled", 0, UNROLLED));
        }
        let line = |index: usize| analysis.instructions.get(index).map_or(0, |instruction| instruction.line);
        let bytes =
            hex::decode(analysis.instructions.iter().map(|instruction| &*instruction.bytes).collect::<String>())?;
        let globals = &globals(&request.source, analysis);
        let (is_loop, data) = (analysis.mode == Mode::Loop, request.working_set.map(|size| data(analysis, size)));
        let code = MachineCode { bytes: &bytes, is_loop, alignment: analysis.align, globals, data };
        let measurement = match self.timer.measure(code) {
            Ok(measurement) => measurement,
            Err(failure) => return refusal(&failure, failure.instruction.map_or(0, line)),
        };
        let conditions = Request { mode: Some(analysis.mode), align: Some(analysis.align), ..request.clone() };
        let predicted = self.core.and_then(|_| self.analyze(&measurement.timed, &conditions)).map(|it| it.throughput);
        let changes = measurement.changes.iter().map(|change| match *change {
            Change::LeftOut(index) => {
                format!("`{}` on line {} is left out", analysis.instructions[index].text, line(index))
            }
            Change::CounterAdded => "a `dec; jnz` closes the loop, as its own exit cannot be given a trip count".into(),
        });
        let last_line = line(analysis.instructions.len() - 1);
        let taken = report
            .path
            .iter()
            .flat_map(|path| &path.branches)
            .filter(|branch| branch.taken && branch.line != last_line);
        let straightened =
            taken.map(|branch| format!("the branch on line {} falls through to its target", branch.line));
        Ok(Outcome { changes: changes.chain(straightened).collect(), ..Outcome::measured(&measurement, predicted) })
    }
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
fn refusal(failure: &Failure, line: u32) -> Result<Outcome> {
    match failure.reason {
        Reason::NoSandbox(_) => Err(failure.clone().into()),
        _ => Ok(Outcome::refused(failure.reason.id(), line, failure)),
    }
}
