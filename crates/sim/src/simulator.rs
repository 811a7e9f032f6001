//! The crate's entry points.

use crate::machine::{Machine, Units};
use crate::prepared::Prepared;
use crate::steady_state::{Detector, SteadyState};
use crate::{Event, Pipeline, Program};

/// Runs programs. It keeps its buffers between runs, so that a run allocates nothing once they have grown.
#[derive(Default)]
pub struct Simulator {
    prepared: Prepared,
    units: Box<Units>,
    detector: Detector,
}

impl Simulator {
    /// Runs a program until its state repeats, or its budget is spent.
    pub(crate) fn run_until_steady(&mut self, program: &Program, pipeline: &Pipeline) -> SteadyState {
        self.units.reset(program, pipeline, &mut self.prepared);
        let phase = self.prepared.period.max(self.units.front_end.period(pipeline));
        self.detector.reset(program.slots.len(), phase as usize);
        let mut machine = Machine::<false>::new(program, pipeline, &self.prepared, &mut self.units);
        let steady = loop {
            let before = machine.cycle;
            machine.iterate(&mut |_| {});
            let end = machine.end();
            if let Some(steady) = self.detector.record(machine.cycle, end, machine.fingerprint(before, end)) {
                break steady;
            }
        };
        let rename_limit = program.slots.len() as f64 / f64::from(pipeline.rename.width);
        let limit = self.units.schedulers.iter().map(|group| group.capacity_limit()).fold(rename_limit, f64::max);
        SteadyState { throughput: program.with_transfer(steady.throughput.max(limit)), ..steady }
    }

    /// Runs a number of iterations from an idle pipeline, and reports every uop.
    pub fn observe(
        &mut self,
        program: &Program,
        pipeline: &Pipeline,
        iterations: u32,
        observer: &mut dyn FnMut(&Event),
    ) {
        self.units.reset(program, pipeline, &mut self.prepared);
        let mut machine = Machine::<true>::new(program, pipeline, &self.prepared, &mut self.units);
        (0..iterations).for_each(|_| machine.iterate(observer));
    }
}
