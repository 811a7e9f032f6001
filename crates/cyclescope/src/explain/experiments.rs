//! Tries one change at a time, and simulates again.

use super::case::Case;
use super::latency::Pass;
use super::steady::Steady;
use crate::lower::{Effect, Lowered, Settings};
use crate::range::Estimate;
use cyclescope_report::text::number;
use cyclescope_report::{Anchor, Baseline, Experiment, Experiments, MemoryLevel, Request, WhatIf};
use cyclescope_sim::Simulator;

/// Each list of experiments simulates about this many slots per iteration, which keeps the work linear.
const BUDGET: usize = 40_000;
const FEWEST_TRIES: usize = 6;

/// How often a branch is mispredicted, in percent, unless the request says.
const MISPREDICTION_RATE: f64 = 10.0;

/// Which way a change can move the throughput. A simulation that goes the other way has only shuffled the ports.
#[derive(Clone, Copy, PartialEq)]
enum Tendency {
    Helps,
    Hinders,
    Either,
}

pub(super) fn run(case: &Case, steady: &Steady, before: Estimate, simulator: &mut Simulator) -> Experiments {
    let mut experiments = Experiments::default();
    let mut costliest = |runs: usize, wanted: &dyn Fn(usize) -> bool| {
        let mut positions: Vec<_> = case.positions().filter(|&position| wanted(position)).collect();
        let tries = (BUDGET / runs / case.details.len().max(case.program.slots.len())).max(FEWEST_TRIES);
        if positions.len() > tries {
            experiments.partial = true;
            positions.sort_by_cached_key(|&at| std::cmp::Reverse(steady.cycles[case.head(at)].to_bits()));
            positions.truncate(tries);
            positions.sort_unstable();
        }
        positions
    };
    let far_levels = &MemoryLevel::ALL[1..];
    let instructions = costliest(1, &|_| true);
    let loads = costliest(far_levels.len(), &|position| case.details[position].load.is_some());
    let branches = costliest(2 * far_levels.len(), &|position| case.can_mispredict(position));

    let mut attempt = |base: &Case, position: Option<usize>, tendency, change: &dyn Fn(&mut Case) -> String| {
        let mut changed = base.clone();
        let label = change(&mut changed);
        let throughput = changed.throughput(simulator);
        let impossible = if throughput < before.cycles { Tendency::Hinders } else { Tendency::Helps };
        Experiment {
            label,
            instruction: position.map(|position| position as u32),
            level: None,
            throughput,
            is_clear_change: throughput != before.cycles
                && tendency != impossible
                && changed.estimate(throughput, simulator).differs_clearly_from(before),
            latency: Pass::new(&changed, simulator).latency(),
            without: None,
        }
    };
    let (mispredictions, mut buffer) = (&case.request.what_if.mispredictions, Lowered::default());
    for position in instructions {
        experiments.free.push(attempt(case, Some(position), Tendency::Helps, &|case| {
            case.make_free(&executions(case, position));
            "free".into()
        }));
    }
    let tendency = if case.placement.is_ideal() { Tendency::Hinders } else { Tendency::Either };
    for (position, &level) in loads.into_iter().flat_map(|load| far_levels.iter().map(move |level| (load, level))) {
        let mut placement = case.placement.clone();
        placement.levels.extend(executions(case, position).into_iter().map(|load| (load, level)));
        let Some(changed) = case.placed(&mut buffer, placement) else { continue };
        let experiment = attempt(&changed, Some(position), tendency, &|_| format!("from {}", level.name()));
        experiments.loads.push(Experiment { level: Some(level), ..experiment });
    }
    for position in branches {
        let given = mispredictions.iter().find(|branch| branch.anchor().covers(case.code.anchor(position)));
        let percent = given.map_or(MISPREDICTION_RATE, |branch| branch.percent.clamp(0.0, 100.0));
        experiments.branches.push(attempt(case, Some(position), Tendency::Either, &|case| {
            executions(case, position).into_iter().for_each(|branch| case.mispredict(branch, percent));
            format!("mispredicted {}% of the time", number(percent))
        }));
    }

    experiments.core.push(attempt(case, None, Tendency::Helps, &|case| case.widen(1)));
    for port in distinct_ports(case).into_iter().filter(|_| case.port_names.len() < cyclescope_sim::MAX_PORTS) {
        experiments.core.push(attempt(case, None, Tendency::Helps, &|case| case.add_port(port).unwrap_or_default()));
    }
    let fusions = [
        (Effect::MacroFused, "no macro-fusion", Settings { no_macro_fusion: true, ..case.settings }),
        (Effect::MicroFused, "no micro-fusion", Settings { no_micro_fusion: true, ..case.settings }),
        (Effect::EliminableMove, "no move elimination", Settings { no_move_elimination: true, ..case.settings }),
    ];
    for (effect, label, settings) in fusions {
        if case.details.iter().any(|details| details.has(effect))
            && let Some(changed) = case.with(&mut buffer, settings)
        {
            experiments.core.push(attempt(&changed, None, Tendency::Either, &|_| label.into()));
        }
    }
    measure_assumed(&mut experiments, case, before, simulator);
    experiments
}

/// Trying what the request assumes already changes nothing, so such an experiment is held against the case without it.
fn measure_assumed(all: &mut Experiments, case: &Case, with: Estimate, simulator: &mut Simulator) {
    type Undo = fn(&mut WhatIf, Anchor, Option<MemoryLevel>);
    let lists: [(_, Undo); 3] = [
        (&mut all.free, |it, at, _| it.restore_cost(at)),
        (&mut all.loads, |it, at, level| {
            it.loads.retain(|load| Some(load.level) != level || !load.anchor().covers(at))
        }),
        (&mut all.branches, |it, at, _| it.mispredictions.retain(|branch| !branch.anchor().covers(at))),
    ];
    let mut buffer = Lowered::default();
    for (experiments, undo) in lists {
        for experiment in experiments {
            let mut what_if = case.request.what_if.clone();
            undo(&mut what_if, case.code.anchor(experiment.instruction.unwrap_or(0) as usize), experiment.level);
            if what_if == case.request.what_if {
                continue;
            }
            let request = Request { what_if, ..case.request.clone() };
            let Ok(plain) = Case::new(case.lowerer, &mut buffer, case.code, case.core, &request) else { continue };
            let throughput = plain.throughput(simulator);
            experiment.is_clear_change = plain.estimate(throughput, simulator).differs_clearly_from(with);
            experiment.without = Some(Baseline { throughput, latency: Pass::new(&plain, simulator).latency() });
        }
    }
}

/// Every position of the instruction at `position`. A function may be called twice, and a setting applies to both calls.
fn executions(case: &Case, position: usize) -> Vec<usize> {
    let steps = &case.code.steps;
    case.positions().filter(|&other| std::ptr::eq(steps[other].0, steps[position].0)).collect()
}

/// The ports that the code uses, less those that take just the same uops as an earlier one.
fn distinct_ports(case: &Case) -> Vec<usize> {
    let sets = || case.program.uops.iter().map(|uop| uop.ports);
    let alike = |a: usize, b: usize| sets().all(|set| (set >> a ^ set >> b) & 1 == 0);
    let used = sets().fold(0, |all, set| all | set);
    cyclescope_sim::each_port(used).filter(|&port| !(0..port).any(|earlier| alike(earlier, port))).collect()
}
