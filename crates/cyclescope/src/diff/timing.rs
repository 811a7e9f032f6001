//! What paths cost on each core.
//!
//! Simulation takes most of a diff's time, and a range takes twice as much of it as its figure. Most of a build has
//! only moved, so ranges are worked out only on request, and no path is simulated twice.

use super::shape::path_print;
use super::trace::Trace;
use super::ways::Ways;
use crate::explain::{Explainer, Iteration};
use crate::range::Estimate;
use cyclescope_model::Core;
use cyclescope_report::{Mode, Request};
use std::collections::HashMap;

/// What some code costs on one core.
#[derive(Clone, Copy)]
pub struct Figures {
    pub estimate: Estimate,
    pub uops: u32,
}

/// The figures on each core, or why it cannot run the code.
pub type Timing = Vec<Result<Figures, String>>;

/// Whether figures have their ranges. A change that is not clear without them is not clear with them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Cycles,
    Ranges,
}

/// Keeps one thread's buffers.
pub struct Timer<'a> {
    pub cores: &'a [&'static Core],
    pub explainer: Explainer,
    known: HashMap<u64, (Depth, Timing)>,
}

impl<'a> Timer<'a> {
    pub fn new(cores: &'a [&'static Core]) -> Self {
        Self { cores, explainer: Explainer::default(), known: HashMap::new() }
    }

    /// Called for each function, so that its figures never depend on which others a thread has seen.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    pub fn time_each(&mut self, ways: &Ways, shift: u8, depth: Depth) -> Vec<Timing> {
        ways.traces.iter().map(|trace| self.time(trace, shift, depth)).collect()
    }

    /// The same figures as `analyze` gives, with the code moved by `shift` bytes.
    pub fn time(&mut self, trace: &Trace, shift: u8, depth: Depth) -> Timing {
        let key = path_print(trace.steps(), trace.path.closed, shift);
        let known = self.known.get(&key);
        if let Some((_, timing)) = known.filter(|(known, _)| *known >= depth) {
            return timing.clone();
        }
        let code = Iteration {
            name: "",
            mode: if trace.path.closed { Mode::Loop } else { Mode::Inline },
            steps: trace.steps().collect(),
            blocks: vec![0; trace.path.steps.len()],
            uncounted_calls: Vec::new(),
            mispredicted: Vec::new(),
            unrolled: Vec::new(),
        };
        self.explainer.load(&code);
        let request = Request { align: (shift != 0).then(|| (trace.align() + shift) % 64), ..Request::default() };
        let figures = |(position, &core): (usize, _)| {
            let (case, simulator) = self.explainer.case(&code, core, &request).map_err(|(_, lack)| lack.to_string())?;
            let cycles = known.and_then(|(_, timing)| Some(timing[position].as_ref().ok()?.estimate.cycles));
            let cycles = cycles.unwrap_or_else(|| case.throughput(simulator));
            let range = if depth == Depth::Ranges { case.estimate(cycles, simulator).range } else { [cycles; 2] };
            Ok(Figures { estimate: Estimate { cycles, range }, uops: case.total_uops() })
        };
        let timing: Timing = self.cores.iter().enumerate().map(figures).collect();
        self.known.insert(key, (depth, timing.clone()));
        timing
    }
}

/// The timings of paths that were moved, taken to be as sure as they are in their own places.
pub fn with_ranges_of(mut moved: Vec<Timing>, in_place: &[Timing]) -> Vec<Timing> {
    for (moved, in_place) in moved.iter_mut().flatten().zip(in_place.iter().flatten()) {
        if let (Ok(Figures { estimate, .. }), Ok(known)) = (moved, in_place) {
            estimate.range = known.estimate.times(estimate.cycles / known.estimate.cycles).range;
        }
    }
    moved
}

/// The cost of all paths by their shares. A sample that the other build does not share has an error of its own.
pub fn weighted(ways: &Ways, timings: &[Timing], is_own_sample: bool) -> Timing {
    let on_core = |core: usize| {
        let each: Vec<Figures> = timings.iter().map(|timing| timing[core].clone()).collect::<Result<_, _>>()?;
        let mean = |of: &dyn Fn(Estimate) -> f64| {
            let sum: f64 = each.iter().zip(&ways.shares).map(|(it, share)| share * of(it.estimate)).sum();
            sum / ways.shares.iter().sum::<f64>()
        };
        let cycles = mean(&|it| it.cycles);
        let error = match ways.sampled && is_own_sample {
            true => 2.0 * (mean(&|it| (it.cycles - cycles).powi(2)) / each.len() as f64).sqrt(),
            false => 0.0,
        };
        let range = [mean(&|it| it.range[0]) - error, mean(&|it| it.range[1]) + error];
        Ok(Figures { estimate: Estimate { cycles, range }, uops: each[0].uops })
    };
    (0..timings[0].len()).map(on_core).collect()
}

/// The positions of the cheapest and the dearest path, over all cores.
pub fn extremes(timings: &[Timing]) -> [usize; 2] {
    let cost = |position: &usize| timings[*position].iter().flatten().map(|it| it.estimate.cycles).sum::<f64>();
    let order = |a: &usize, b: &usize| cost(a).total_cmp(&cost(b));
    [(0..timings.len()).min_by(order), (0..timings.len()).max_by(order)].map(Option::unwrap_or_default)
}
