//! Finds the chains that run from one iteration into the next.
//!
//! Such a chain is a cycle in the graph of uops, and its rate is its latency over the iterations that it spans. Each
//! strongly connected component has one slowest cycle, which Howard's policy iteration finds in a few linear sweeps.

use super::case::{Case, carrier, duration};
use super::rounded;
use cyclescope_report::text::list;
use cyclescope_sim::Program;

const NONE: usize = usize::MAX;
const EPSILON: f64 = 1e-6;

/// Policy iteration needs a handful of rounds in practice. If it is cut short, its cycles are still real ones.
const MOST_ROUNDS: usize = 50;

pub(super) struct Chain {
    /// Cycles per iteration.
    pub cycles: f64,
    /// Each of its uops, and the index of the input that leads to it, in program order.
    pub links: Vec<(u32, u32)>,
}

impl Chain {
    pub fn positions(&self, case: &Case) -> Vec<usize> {
        let mut positions: Vec<_> = self.links.iter().map(|&(uop, _)| case.owner(uop)).collect();
        positions.dedup();
        positions
    }

    /// What carries it from one iteration to the next, and `memory` if it passes through that.
    pub fn via(&self, case: &Case) -> String {
        let mut names = Vec::new();
        for &(uop, input) in &self.links {
            let reads = &case.dataflow.reads[case.dataflow.reads.partition_point(|read| read.uop < uop)..];
            let Some(read) = reads.iter().find(|read| read.input == Some(input)) else { continue };
            let stored = matches!(read.origin, crate::lower::Origin::Store { .. });
            if stored || case.program.inputs[input as usize].distance > 0 {
                names.extend(Some(carrier(read.origin)).filter(|name| !names.contains(name)));
            }
        }
        list(&names)
    }
}

/// The slowest chain of each component, slowest first.
pub(super) fn find(case: &Case) -> Vec<Chain> {
    let program = &*case.program;
    let components = components(program);
    let count = program.uops.len();
    let mut policy = Policy { program, inputs: vec![NONE; count], rates: vec![0.0; count], times: vec![0.0; count] };
    for uop in 0..count {
        policy.inputs[uop] = inner_inputs(program, &components, uop).next().unwrap_or(NONE);
    }
    let mut cycles = policy.evaluate();
    for _ in 0..MOST_ROUNDS {
        if !policy.improve(&components) {
            break;
        }
        cycles = policy.evaluate();
    }

    cycles.sort_by_cached_key(|&uop| std::cmp::Reverse(policy.rates[uop].to_bits()));
    let mut listed = vec![false; count];
    cycles.retain(|&uop| policy.rates[uop] > EPSILON && !std::mem::replace(&mut listed[components[uop]], true));
    let chain = |start: usize| {
        let mut links: Vec<_> = policy.cycle(start).map(|uop| (uop as u32, policy.inputs[uop] as u32)).collect();
        links.sort_by_cached_key(|&(uop, _)| uop);
        Chain { cycles: rounded(policy.rates[start]), links }
    };
    cycles.into_iter().map(chain).collect()
}

fn producer(program: &Program, input: usize) -> usize {
    program.inputs[input].producer as usize
}

/// The inputs of a uop that come from its own component.
fn inner_inputs<'a>(program: &'a Program, components: &'a [usize], uop: usize) -> impl Iterator<Item = usize> + 'a {
    let inputs = program.uops[uop].inputs.clone().map(|input| input as usize);
    inputs.filter(move |&input| components[producer(program, input)] == components[uop])
}

/// For each uop, the root of its strongly connected component: Tarjan's algorithm, without recursion.
fn components(program: &Program) -> Vec<usize> {
    let count = program.uops.len();
    let (mut components, mut order, mut lowest) = (vec![NONE; count], vec![NONE; count], vec![NONE; count]);
    let (mut open, mut calls, mut visited) = (Vec::new(), Vec::new(), 0);
    for root in 0..count {
        if order[root] == NONE {
            calls.push((root, program.uops[root].inputs.clone()));
        }
        while let Some(&mut (uop, ref mut inputs)) = calls.last_mut() {
            if order[uop] == NONE {
                (order[uop], lowest[uop], visited) = (visited, visited, visited + 1);
                open.push(uop);
            }
            match inputs.next().map(|input| producer(program, input as usize)) {
                Some(next) if order[next] == NONE => calls.push((next, program.uops[next].inputs.clone())),
                Some(next) if components[next] == NONE => lowest[uop] = lowest[uop].min(order[next]),
                Some(_) => {}
                None => {
                    calls.pop();
                    if let Some(&(caller, _)) = calls.last() {
                        lowest[caller] = lowest[caller].min(lowest[uop]);
                    }
                    while lowest[uop] == order[uop] && components[uop] == NONE {
                        components[open.pop().unwrap_or(uop)] = uop;
                    }
                }
            }
        }
    }
    components
}

/// A choice of one input for each uop that lies on a cycle. Following the choices from any of them ends in a cycle.
struct Policy<'a> {
    program: &'a Program,
    inputs: Vec<usize>,
    /// The rate of the cycle that each uop leads to, and when the uop has its result if iterations follow at that rate.
    rates: Vec<f64>,
    times: Vec<f64>,
}

impl Policy<'_> {
    fn next(&self, uop: usize) -> usize {
        producer(self.program, self.inputs[uop])
    }

    fn cycle(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), move |&uop| Some(self.next(uop)).filter(|&next| next != start))
    }

    /// The latency and the iterations that an input adds on the way to a uop's result.
    fn step(&self, uop: usize, input: usize) -> (f64, f64) {
        let input = &self.program.inputs[input];
        ((duration(&self.program.uops[uop]) + i32::from(input.delay)).into(), input.distance.into())
    }

    /// The rate and time of a uop that takes `input`.
    fn through(&self, uop: usize, input: usize) -> (f64, f64) {
        let (from, (latency, distance)) = (producer(self.program, input), self.step(uop, input));
        (self.rates[from], self.times[from] + latency - self.rates[from] * distance)
    }

    /// Brings rates and times up to date with the choices, and returns one uop of each cycle.
    fn evaluate(&mut self) -> Vec<usize> {
        let (mut cycles, mut trail) = (Vec::new(), Vec::new());
        let mut reached_from = vec![NONE; self.inputs.len()];
        for start in 0..self.inputs.len() {
            let mut uop = start;
            while self.inputs[uop] != NONE && reached_from[uop] == NONE {
                reached_from[uop] = start;
                trail.push(uop);
                uop = self.next(uop);
            }
            let anchor = (reached_from[uop] == start).then_some(uop);
            if let Some(anchor) = anchor {
                let steps = self.cycle(anchor).map(|uop| self.step(uop, self.inputs[uop]));
                let (latency, distance) = steps.fold((0.0, 0.0), |sum, step| (sum.0 + step.0, sum.1 + step.1));
                self.rates[anchor] = latency / distance;
                cycles.push(anchor);
            }
            for uop in trail.drain(..).rev().filter(|&uop| Some(uop) != anchor) {
                (self.rates[uop], self.times[uop]) = self.through(uop, self.inputs[uop]);
            }
        }
        cycles
    }

    /// Moves each uop to its latest input, and says whether any moved.
    fn improve(&mut self, components: &[usize]) -> bool {
        let mut moved = false;
        for uop in 0..self.inputs.len() {
            for input in inner_inputs(self.program, components, uop) {
                let (rate, time) = self.through(uop, input);
                let gain = rate - self.rates[uop];
                if gain > EPSILON || (gain > -EPSILON && time > self.times[uop] + EPSILON) {
                    moved |= std::mem::replace(&mut self.inputs[uop], input) != input;
                    (self.rates[uop], self.times[uop]) = (rate, time);
                }
            }
        }
        moved
    }
}
