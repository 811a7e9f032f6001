//! Turns simulations of one region on one core into an [`Analysis`].
//!
//! A [`Case`] is the region as the core sees it. Each other file answers one question about a case, by observing the
//! simulator or by simulating a changed copy.

mod alignments;
mod bottleneck;
mod cache_lines;
mod case;
mod chains;
mod data;
mod dependencies;
mod experiments;
mod latency;
mod limits;
mod notes;
mod steady;
mod timeline;
mod what_if;

use crate::lower::{Lowered, Lowerer};
pub(crate) use case::{Case, Iteration, names_output};
use cyclescope_model::{Core, Unsupported};
use cyclescope_report::{Analysis, Block, Cell, Instruction, PortLoads, Request, View};
use cyclescope_sim::{Branch, Simulator};
pub(crate) use data::working_sets;
use latency::Pass;
use steady::Steady;

/// The position in a path of an instruction that a core lacks, and what it lacks.
pub(crate) type Lack = (usize, Unsupported);

/// Positions in a path, each with how far into a cache line its access is known to start in the first iteration.
pub(crate) type Offsets = [(usize, u8)];

/// Analyses one path at a time, on any number of cores. It keeps its buffers.
#[derive(Default)]
pub(crate) struct Explainer {
    lowerer: Lowerer,
    lowered: Lowered,
    simulator: Simulator,
}

impl Explainer {
    /// One for requests that leave all data in L1.
    pub fn without_memory() -> Self {
        Self { lowerer: Lowerer::without_arrays(), lowered: Lowered::default(), simulator: Simulator::default() }
    }

    /// Prepares for `code`, which the calls that follow must be given again.
    pub fn load(&mut self, code: &Iteration) {
        self.lowerer.load(&mut code.steps.iter().copied());
    }

    /// The loaded code on a core, and a simulator to run it.
    pub fn case<'a>(
        &'a mut self,
        code: &'a Iteration,
        core: &'static Core,
        request: &'a Request,
    ) -> Result<(Case<'a>, &'a mut Simulator), Lack> {
        Ok((Case::new(&self.lowerer, &mut self.lowered, code, core, request)?, &mut self.simulator))
    }

    /// The headline figures alone.
    pub fn figures(&mut self, code: &Iteration, core: &'static Core, request: &Request) -> Result<Cell, Lack> {
        let (case, simulator) = self.case(code, core, request)?;
        let throughput = case.throughput(simulator);
        Ok(Cell {
            throughput,
            range: case.estimate(throughput, simulator).range,
            latency: Pass::new(&case, simulator).latency(),
            uops: case.total_uops(),
            estimated: case.details.iter().any(|details| details.estimated),
            ..Cell::default()
        })
    }

    /// The figures, their causes, and the views that the request asks for. `WHOLE` is as for a [job](crate::job::Job).
    pub fn analysis<const WHOLE: bool>(
        &mut self,
        code: &Iteration,
        core: &'static Core,
        request: &Request,
    ) -> Result<Analysis, Lack> {
        let (case, simulator) = self.case(code, core, request)?;
        let steady = Steady::new(&case, simulator);
        let estimate = case.estimate(steady.throughput, simulator);
        let pass = Pass::new(&case, simulator);
        let chains = chains::find(&case);
        let bounds = limits::find(&case, &steady, &chains, simulator);
        let (bottleneck, limits) = bottleneck::explain(&case, &steady, chains.first(), bounds);
        let instructions = instructions(&case, &steady);
        let mut analysis = Analysis {
            cpu: core.id.into(),
            cpu_name: core.name.into(),
            region: code.name.into(),
            mode: code.mode,
            align: case.alignment(),
            throughput: steady.throughput,
            range: estimate.range,
            latency: pass.latency(),
            dependency_latency: pass.result().map_or(0, |result| result.dependency_latency),
            result: pass.result().map(|result| result.name.clone()),
            work: None,
            paths: None,
            call: None,
            memory: (WHOLE && (request.places_data() || request.wants(View::Memory))).then(|| data::describe(&case)),
            bottleneck,
            limits,
            ports: port_loads(&case, |port| Some(steady.port_load(port))),
            uops: case.total_uops(),
            slots: instructions.iter().map(|instruction| instruction.slots).sum(),
            bytes: code.bytes(),
            estimated: instructions.iter().any(|instruction| instruction.estimated),
            assumptions: case.assumptions.clone(),
            blocks: blocks(code, &instructions),
            source_lines: Vec::new(),
            timeline: None,
            dependencies: None,
            what_if: None,
            alignments: None,
            cache_lines: None,
            instructions,
            outputs: pass.outputs.clone(),
        };
        if WHOLE {
            let wants = |view| request.wants(view);
            analysis.timeline = match wants(View::Pass) {
                true => Some(timeline::one_pass(&case, simulator)),
                false => wants(View::Timeline).then(|| timeline::steady(&case, &steady, simulator)),
            };
            analysis.dependencies = wants(View::Dependencies).then(|| dependencies::graph(&case, &pass, &chains));
            analysis.what_if = wants(View::WhatIf).then(|| experiments::run(&case, &steady, estimate, simulator));
            analysis.alignments = wants(View::Alignments).then(|| alignments::sweep(&case, simulator));
            analysis.cache_lines = wants(View::CacheLines).then(|| cache_lines::count(&case));
        }
        Ok(analysis)
    }
}

/// For each position, the cycles per iteration in which it is the oldest instruction in flight.
pub(crate) fn cycles_by_position(case: &Case, simulator: &mut Simulator) -> Vec<f64> {
    Steady::new(case, simulator).cycles
}

/// Figures in reports have three decimals, which is finer than any model is right.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// Bytes as hex, without spaces.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn port_loads(case: &Case, load: impl Fn(usize) -> Option<f64>) -> PortLoads {
    let loads = case.port_names.iter().enumerate();
    PortLoads(loads.filter_map(|(port, name)| load(port).map(|load| (name.clone(), rounded(load)))).collect())
}

fn instructions(case: &Case, steady: &Steady) -> Vec<Instruction> {
    let latencies = latency::of_instructions(case);
    let notes = notes::on_instructions(case, steady);
    let described = case.code.steps.iter().zip(notes).enumerate().map(|(position, ((instruction, _), notes))| {
        let (details, fetched) = (&case.details[position], &case.program.instructions[position]);
        Instruction {
            line: instruction.line,
            nth: instruction.nth,
            text: instruction.text().into(),
            bytes: hex(&instruction.bytes),
            uops: case.uop_count(position),
            slots: case.slot_count(position),
            latency: latencies[position],
            ports: port_loads(case, |port| Some(steady.load(position, port)).filter(|&load| load > 0.0)),
            cycles: rounded(steady.cycles[position]),
            share: instruction.weight.map(|weight| rounded(weight.into())),
            estimated: details.estimated,
            loads: details.load.is_some(),
            branches: fetched.branch != Branch::None && case.can_mispredict(position),
            notes,
            source: None,
        }
    });
    described.collect()
}

fn blocks(code: &Iteration, instructions: &[Instruction]) -> Vec<Block> {
    let mut first = 0;
    let runs = code.blocks.chunk_by(|a, b| a == b).map(|run| {
        let members = &instructions[first..first + run.len()];
        let span = [first as u32, (first + run.len() - 1) as u32];
        first += run.len();
        Block {
            instructions: span,
            cycles: rounded(members.iter().map(|instruction| instruction.cycles).sum()),
            share: members.iter().filter_map(|instruction| instruction.share).reduce(|a, b| a + b).map(rounded),
        }
    });
    runs.collect()
}
