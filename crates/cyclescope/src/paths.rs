//! What the likely paths through a region cost, each alone and weighted by how often it runs.

use crate::explain::{Case, Explainer, Iteration, Lack, Offsets, rounded, working_sets};
use crate::input::Input;
use crate::regions::{LikelyPaths, Odds, Path};
use cyclescope_model::Core;
use cyclescope_report::{Basis, Diagnostic, Mode, Paths, Request, WeightedPath, WorkingSet};
use cyclescope_sim::Simulator;
use std::collections::HashMap;

/// Simulates paths through one input on one core, under a request's settings.
pub(crate) struct Weigher<'a> {
    pub input: Input<'a>,
    pub explainer: &'a mut Explainer,
    pub core: &'static Core,
    /// Its source is not used.
    pub request: &'a Request,
    /// The branches on data, which are mispredicted if the request says that the data is random.
    pub forks: HashMap<usize, Odds>,
}

impl<'a> Weigher<'a> {
    /// What a path runs, in a mode or else in its natural one.
    pub fn iteration(&self, path: &Path, mode: Option<Mode>) -> Iteration<'a> {
        let mut code = self.input.iteration("", path, mode);
        if self.request.random_data {
            // On random data the best that a predictor can do is to always guess the likelier way.
            let rate = |odds: &Odds| 100.0 * odds.taken.min(1.0 - odds.taken);
            let on_data = |index| self.forks.get(index).filter(|odds| odds.basis != Basis::Counter);
            let rates = path.steps.iter().map(|step| on_data(&step.index).map_or(0.0, rate));
            code.mispredicted = rates.enumerate().filter(|&(_, rate)| rate > 0.0).collect();
        }
        code
    }

    /// Cycles per iteration of a path. With a `shift` it lies that many bytes from its own address, whatever the
    /// request's alignment.
    pub fn throughput(&mut self, path: &Path, mode: Option<Mode>, shift: Option<u8>) -> Result<f64, Diagnostic> {
        self.placed_throughput(path, mode, shift, &[])
    }

    /// The same, given how far into a cache line the instructions at some indices of the listing access memory.
    pub fn placed_throughput(
        &mut self,
        path: &Path,
        mode: Option<Mode>,
        shift: Option<u8>,
        offsets: &[(usize, u8)],
    ) -> Result<f64, Diagnostic> {
        self.time(path, self.iteration(path, mode), shift, offsets)
    }

    /// The same for one trip of a loop as a part of other code, without its wait for data.
    pub fn unrolled_throughput(&mut self, path: &Path, shift: u8, offsets: &[(usize, u8)]) -> Result<f64, Diagnostic> {
        let code = Iteration { unrolled: vec![true; path.steps.len()], ..self.iteration(path, Some(Mode::Inline)) };
        self.time(path, code, Some(shift), offsets)
    }

    fn time(
        &mut self,
        path: &Path,
        code: Iteration,
        shift: Option<u8>,
        offsets: &[(usize, u8)],
    ) -> Result<f64, Diagnostic> {
        let position = |index| path.steps.iter().position(|step| step.index == index);
        let offsets: Vec<_> = offsets.iter().filter_map(|&(index, offset)| Some((position(index)?, offset))).collect();
        self.with_case(&code, shift, &offsets, |case, simulator| case.throughput(simulator))
    }

    /// Answers a question about some code, with a `shift` as for [`throughput`](Self::throughput).
    pub fn with_case<T>(
        &mut self,
        code: &Iteration,
        shift: Option<u8>,
        offsets: &Offsets,
        question: impl FnOnce(&Case, &mut Simulator) -> T,
    ) -> Result<T, Diagnostic> {
        let moved = shift.map(|shift| self.moved(code, shift));
        self.explainer.load(code);
        match self.explainer.case(code, self.core, moved.as_ref().unwrap_or(self.request)) {
            Ok((mut case, simulator)) => {
                case.place_accesses(offsets);
                Ok(question(&case, simulator))
            }
            Err(lack) => Err(self.lacks(code, lack)),
        }
    }

    /// The request's conditions, for code that lies `shift` bytes from its own address.
    fn moved(&self, code: &Iteration, shift: u8) -> Request {
        let Request { what_if, working_set, caches, .. } = self.request;
        let align = Some((code.steps[0].0.address as u8).wrapping_add(shift) % 64);
        Request {
            align,
            what_if: what_if.clone(),
            working_set: *working_set,
            caches: caches.clone(),
            ..Request::default()
        }
    }

    /// The cycles per iteration at each size of the data, weighted over the paths. Its limit is that of the first.
    pub fn working_sets(&mut self, likely: &LikelyPaths, shift: u8) -> Vec<WorkingSet> {
        let (mut weighted, mut total) = (Vec::<WorkingSet>::new(), 0.0);
        for (path, share) in &likely.paths {
            let code = self.iteration(path, self.request.mode);
            let Ok(costs) = self.with_case(&code, Some(shift), &[], working_sets) else { continue };
            if weighted.is_empty() {
                weighted = costs.iter().map(|&cost| WorkingSet { cycles: 0.0, ..cost }).collect();
            }
            weighted.iter_mut().zip(costs).for_each(|(sum, cost)| sum.cycles += share * cost.cycles);
            total += share;
        }
        weighted.iter_mut().for_each(|cost| cost.cycles = rounded(cost.cycles / total));
        weighted
    }

    /// The error for an instruction that the core lacks.
    pub fn lacks(&self, code: &Iteration, (position, lack): Lack) -> Diagnostic {
        Diagnostic { cpu: Some(self.core.id.into()), ..Diagnostic::error(code.line(position), lack.to_string()) }
    }

    /// The cost of each path, if there are several. `first` is the throughput of the first, and `shift` its move.
    ///
    /// A path that the core cannot run is left out, as a check for the core's features would keep it from running.
    pub fn weigh(&mut self, likely: &LikelyPaths, first: f64, shift: u8) -> Option<Paths> {
        if likely.paths.len() < 2 {
            return None;
        }
        let mut paths = Vec::new();
        for (position, (path, share)) in likely.paths.iter().enumerate() {
            let cost = if position == 0 { Ok(first) } else { self.throughput(path, self.request.mode, Some(shift)) };
            let forks = path.steps.iter().filter(|step| likely.forks.get(&step.index).is_some_and(|it| it.is_open()));
            paths.extend(cost.ok().map(|throughput| WeightedPath {
                share: *share,
                throughput,
                instructions: path.steps.len() as u32,
                branches: forks.map(|&step| self.input.describe_branch(step, likely.forks.get(&step.index))).collect(),
            }));
        }
        let total: f64 = paths.iter().map(|path| path.share).sum();
        let weighted = paths.iter().map(|path| path.share * path.throughput).sum::<f64>() / total;
        paths.iter_mut().for_each(|path| path.share = rounded(100.0 * path.share / total));
        let costs = || paths.iter().map(|path| path.throughput);
        let (cheapest, dearest) = (costs().fold(first, f64::min), costs().fold(first, f64::max));
        (paths.len() > 1 && total > 0.0).then(|| Paths {
            throughput: rounded(weighted),
            cheapest,
            dearest,
            sampled: likely.sampled,
            paths,
        })
    }
}
