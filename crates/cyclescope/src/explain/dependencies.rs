//! The dependency graph between instructions.

use super::case::{Case, carrier, duration, register_name};
use super::chains;
use super::latency::{NEVER, Pass, longest_chains};
use crate::lower::Origin;
use cyclescope_report::{Chain, Dependencies, Edge, PairLatency};

/// Latencies are given to this many outputs, the slowest, since a long region can have thousands of stores.
const MOST_OUTPUTS: usize = 64;

pub(super) fn graph(case: &Case, pass: &Pass, chains: &[chains::Chain]) -> Dependencies {
    let inputs = case.program.inputs.len();
    let (mut critical, mut chain_of) = (vec![false; inputs], vec![None; inputs]);
    for (index, chain) in (0..).zip(chains) {
        chain.links.iter().for_each(|&(_, input)| chain_of[input as usize] = Some(index));
    }
    let critical_path = critical_path(case, pass, &mut critical);

    let origins = case.origins();
    let mut edges: Vec<Edge> = Vec::new();
    for (uop, &to) in case.program.uops.iter().zip(&case.owners) {
        for index in uop.inputs.clone().map(|index| index as usize) {
            let input = case.program.inputs[index];
            let (from, distance) = (case.owners[input.producer as usize], input.distance.into());
            if from == to && distance == 0 {
                continue;
            }
            let edge = Edge {
                from,
                to,
                via: carrier(origins[index]),
                distance,
                critical: critical[index],
                chain: chain_of[index],
            };
            let mut siblings = edges.iter_mut().rev().take_while(|known| known.to == to);
            match siblings.find(|known| (known.from, known.distance, &known.via) == (from, distance, &edge.via)) {
                Some(known) => {
                    (known.critical, known.chain) = (known.critical || edge.critical, known.chain.or(edge.chain))
                }
                None => edges.push(edge),
            }
        }
    }
    let chain = |chain: &chains::Chain| Chain {
        via: chain.via(case),
        instructions: chain.positions(case).into_iter().map(|position| position as u32).collect(),
        cycles: chain.cycles,
    };
    let chains = chains.iter().map(chain).collect();
    Dependencies { edges, spans: spans(case, pass), critical_path, chains, latencies: latencies(case, pass) }
}

/// The inputs of a uop that arrive last, given unlimited width and ports: the index and the producer of each.
fn latest_inputs<'a>(case: &'a Case, pass: &'a Pass, uop: usize) -> impl Iterator<Item = (usize, usize)> + 'a {
    let start = pass.ideal[uop] - duration(&case.program.uops[uop]);
    case.program.uops[uop].inputs.clone().filter_map(move |index| {
        let input = case.program.inputs[index as usize];
        let is_latest = input.distance == 0 && pass.ideal[input.producer as usize] + i32::from(input.delay) == start;
        is_latest.then_some((index as usize, input.producer as usize))
    })
}

/// Walks back from the result along the inputs that arrive last, and marks them.
fn critical_path(case: &Case, pass: &Pass, critical: &mut [bool]) -> Vec<u32> {
    let mut path = Vec::new();
    let mut next = pass.chosen.map(|output| pass.sinks[output].time(&pass.ideal).0 as usize);
    while let Some(uop) = next {
        path.push(case.owners[uop]);
        next = latest_inputs(case, pass, uop).next().map(|(input, producer)| {
            critical[input] = true;
            producer
        });
    }
    path.reverse();
    path.dedup();
    path
}

/// When each instruction starts and ends. Only the chain of its uops that ends last counts, or a store would seem to
/// start as soon as its address is known.
fn spans(case: &Case, pass: &Pass) -> Vec<[u32; 2]> {
    let mut spans = vec![[0, 0]; case.details.len()];
    let mut starts = Vec::with_capacity(pass.ideal.len());
    for (index, uop) in case.program.uops.iter().enumerate() {
        let owner = case.owners[index];
        let own = latest_inputs(case, pass, index).find(|&(_, producer)| case.owners[producer] == owner);
        starts.push(own.map_or(pass.ideal[index] - duration(uop), |(_, producer)| starts[producer]));
        let [start, end] = [starts[index], pass.ideal[index]].map(|cycle| cycle.max(0) as u32);
        if end >= spans[owner as usize][1] {
            spans[owner as usize] = [start.min(end), end];
        }
    }
    for position in case.positions() {
        spans[position] = spans[case.head(position)];
    }
    for output in &pass.outputs {
        let end = &mut spans[output.instruction as usize][1];
        *end = output.dependency_latency.max(*end);
    }
    spans
}

fn latencies(case: &Case, pass: &Pass) -> Vec<PairLatency> {
    let mut outputs: Vec<_> = (0..pass.outputs.len()).collect();
    if outputs.len() > MOST_OUTPUTS {
        outputs.sort_by_cached_key(|&output| std::cmp::Reverse(pass.outputs[output].latency));
        outputs.truncate(MOST_OUTPUTS);
    }
    let (mut seen, mut latencies) = (Vec::new(), Vec::<PairLatency>::new());
    for read in &case.dataflow.reads {
        let from_outside = read.input.is_none_or(|input| case.program.inputs[input as usize].distance > 0);
        let Origin::Place(place, register) = read.origin else { continue };
        if !from_outside || seen.contains(&place) {
            continue;
        }
        seen.push(place);
        let (input, results) = (register_name(register), longest_chains(case, Some(place)));
        for &output in &outputs {
            let (name, cycles) = (&pass.outputs[output].name, pass.sinks[output].time(&results).1);
            if cycles < NEVER / 2 {
                continue;
            }
            let pair = PairLatency { input: input.clone(), output: name.clone(), cycles: cycles.max(0) as u32 };
            // The flags are renamed in groups, but have one name.
            let mut earlier = latencies.iter_mut().filter(|_| place.is_flags());
            match earlier.find(|known| (&known.input, &known.output) == (&input, name)) {
                Some(known) => known.cycles = known.cycles.max(pair.cycles),
                None => latencies.push(pair),
            }
        }
    }
    latencies
}
