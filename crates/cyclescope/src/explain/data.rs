//! Where a case's data is, and what it would cost at other sizes.

use super::bottleneck::TIE;
use super::case::{Case, Iteration};
use super::rounded;
use crate::lower::Lowered;
use crate::memory::Placement;
use cyclescope_model::Core;
use cyclescope_report::text::number;
use cyclescope_report::{CacheFigure, Memory, MemoryLevel, MemoryLimit, Pattern, Request, WorkingSet, bytes};
use cyclescope_sim::{Simulator, Unit};

/// Where the wait for misses comes within this factor of the bandwidth, the two would take turns to be named.
const CLOSE: f64 = 1.15;

/// Where a request puts the data of some code.
pub(super) fn placement(code: &Iteration, core: &Core, request: &Request) -> Placement {
    let working_set = request.working_set.filter(|_| code.unrolled.is_empty());
    let mut placement = Placement::new(core, &request.caches, working_set);
    for load in &request.what_if.loads {
        let applies = |&at: &usize| load.anchor().covers(code.anchor(at)) && code.unrolled.get(at) != Some(&true);
        placement.levels.extend((0..code.steps.len()).filter(applies).map(|position| (position, load.level)));
    }
    placement
}

/// Those of the settings about data that concern a case, each as a phrase.
pub(super) fn assumptions(case: &Case) -> Vec<String> {
    let size = case.placement.working_set.map(|size| match has_moving_data(case) {
        true => format!("{} of data", bytes(size)),
        false => format!("{} of data, though no address moves", bytes(size)),
    });
    let levels = case.placement.levels.iter().filter_map(|&(position, level)| {
        let details = &case.details[position];
        let verb = details.load.map(|_| "loads from").or(details.store.map(|_| "stores to"))?;
        Some(format!("{} {verb} {}", case.code.place([position]), level.name()))
    });
    let caches = case.request.caches.iter().filter(|_| case.request.places_data()).map(|it| {
        let value = if it.figure == CacheFigure::L3Size { bytes(it.value) } else { number(it.value) };
        format!("{} {value}", it.figure.keyword())
    });
    size.into_iter().chain(levels).chain(caches).collect()
}

fn has_moving_data(case: &Case) -> bool {
    case.lowerer.arrays().iter().any(|array| array.pattern != Pattern::Fixed)
}

pub(super) fn describe(case: &Case) -> Memory {
    let arrays = case.lowerer.arrays().iter().map(|array| case.placement.describe(array)).collect();
    Memory { arrays, caches: case.placement.hierarchy.settings(), working_sets: Vec::new() }
}

/// The cost at each power of two from 1 kB to 1 GB, and half-way between them.
pub(crate) fn working_sets(case: &Case, simulator: &mut Simulator) -> Vec<WorkingSet> {
    let sizes = (10..=30).flat_map(|power| [1.0, 1.5].map(|factor| factor * f64::from(1 << power))).take(41);
    let (arrays, mut buffer) = (case.lowerer.arrays(), Lowered::default());
    let mut costs: Vec<WorkingSet> = Vec::new();
    // Many sizes are served alike, and those that differ only in bandwidth need no new simulation.
    let (mut services, mut latest, mut in_l1) = (Vec::new(), 0.0, None);
    for bytes in sizes {
        let placement = Placement { working_set: Some(bytes), ..case.placement.clone() };
        let before = std::mem::replace(&mut services, arrays.iter().map(|array| placement.service(array)).collect());
        if let Some(&same) = costs.last().filter(|_| before == services) {
            costs.push(WorkingSet { bytes, ..same });
            continue;
        }
        let level = placement.busiest(arrays).0;
        let Some(sized) = case.placed(&mut buffer, placement) else { break };
        if in_l1.is_none() || sized.program.uops.iter().any(|uop| uop.holds.hundredths(Unit::MissBuffers) > 0) {
            let mut waiting = sized.clone();
            waiting.program.to_mut().slots.iter_mut().for_each(|slot| slot.transfer = 0.0);
            latest = waiting.throughput(simulator);
        }
        let (cycles, in_l1) = (rounded(sized.program.with_transfer(latest)), *in_l1.get_or_insert(latest));
        let limit = match () {
            () if cycles <= in_l1 * TIE => MemoryLimit::Core,
            () if cycles <= sized.program.transfer() * TIE && (latest <= in_l1 * TIE || latest * CLOSE < cycles) => {
                MemoryLimit::Bandwidth
            }
            () if latest > in_l1 * TIE => MemoryLimit::Latency,
            () => MemoryLimit::Core,
        };
        let level = if limit == MemoryLimit::Core { MemoryLevel::L1 } else { level };
        costs.push(WorkingSet { bytes, cycles, level, limit });
    }
    costs
}
