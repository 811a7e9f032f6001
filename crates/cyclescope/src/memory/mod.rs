//! Says where data comes from, and how fast. It stands between lowering and the simulator.
//!
//! `arrays` finds what a path reads and writes, on any core. A [`Placement`] says how large that data is, and
//! `hierarchy` which levels then serve it. [`serve`] writes the cost into the uops: a stream is prefetched and takes
//! only bandwidth, whereas any other load also waits for its line and holds a miss buffer meanwhile. That the loads of
//! a chase cannot overlap follows from their dependencies.

mod arrays;
mod hierarchy;
mod scatter;

pub(crate) use arrays::{Array, find_arrays};

use crate::lower::{Lowered, Lowerer};
use crate::work::fine;
use arrays::{Kind, LINE, Lines};
use cyclescope_model::Core;
use cyclescope_report::{self as report, CacheSetting, MemoryLevel, Pattern};
use cyclescope_sim::{Program, Role, Unit};
use hierarchy::{DOUBT, Hierarchy, Shares};

/// Where a path's data is.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub hierarchy: Hierarchy,
    /// The bytes of all arrays together.
    pub working_set: Option<f64>,
    /// Positions whose array is in a given level, whatever the working set. The last that applies wins.
    pub levels: Vec<(usize, MemoryLevel)>,
}

/// How the caches serve one array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Service {
    shares: Shares,
    /// The cycles that each level spends moving an iteration's lines.
    transfer: [f64; 4],
}

impl Placement {
    pub fn new(core: &Core, caches: &[CacheSetting], working_set: Option<f64>) -> Self {
        Self { hierarchy: Hierarchy::new(&core.caches, caches), working_set, levels: Vec::new() }
    }

    /// Whether all data is in L1, as it is by default.
    pub fn is_ideal(&self) -> bool {
        self.working_set.is_none() && self.levels.is_empty()
    }

    pub fn service(&self, array: &Array) -> Service {
        let given = self.levels.iter().rfind(|(position, _)| array.positions().any(|own| own == *position));
        let bytes = self.working_set.filter(|_| array.pattern != Pattern::Fixed);
        let all_in = |level: MemoryLevel| std::array::from_fn(|index| f64::from(u8::from(index == level as usize)));
        let shares = match (given, bytes) {
            (Some(&(_, level)), _) => all_in(level),
            (None, Some(bytes)) => self.hierarchy.shares(array.reach.map_or(bytes, |it| it.min(bytes)), array.pattern),
            (None, None) => all_in(MemoryLevel::L1),
        };
        let (Hierarchy { read, write, .. }, lines) = (&self.hierarchy, array.lines);
        let only_read = lines.read + lines.fetched - lines.written;
        let mut transfer: [f64; 4] =
            std::array::from_fn(|level| shares[level] * (only_read * read[level] + lines.written * write[level]));
        if given.is_some() || bytes.is_some() {
            let memory = MemoryLevel::Memory as usize;
            transfer[memory] += lines.bypassing * read[memory];
        }
        Service { shares, transfer }
    }

    /// An array as the report shows it.
    pub fn describe(&self, array: &Array) -> report::Array {
        let mut instructions: Vec<_> = array.positions().map(|position| position as u32).collect();
        instructions.sort_unstable();
        instructions.dedup();
        let service = self.service(array);
        let stays = array.pattern == Pattern::Fixed && service.shares[0] == 1.0;
        let Lines { read, written, fetched, bypassing } = if stays { Lines::default() } else { array.lines };
        report::Array {
            instructions,
            pattern: array.pattern,
            stride: array.stride.map(fine),
            reach: array.reach,
            lines_read: fine(read),
            lines_written: fine(written + bypassing),
            lines_fetched: fine(fetched),
            level: greatest(if bypassing > 0.0 { service.transfer } else { service.shares }),
        }
    }

    /// The level that spends most on moving the lines of some arrays, and the bytes of those that an iteration moves.
    pub fn busiest(&self, arrays: &[Array]) -> (MemoryLevel, f64) {
        let (mut cycles, mut bytes) = ([0.0; 4], 0.0);
        for array in arrays {
            let (Service { transfer, .. }, lines) = (self.service(array), array.lines);
            cycles.iter_mut().zip(transfer).for_each(|(sum, own)| *sum += own);
            if transfer != [0.0; 4] {
                bytes += LINE * (lines.read + lines.fetched + lines.written + lines.bypassing);
            }
        }
        (greatest(cycles), bytes)
    }
}

/// The level with the greatest figure; of equals, the nearest.
fn greatest(figures: [f64; 4]) -> MemoryLevel {
    MemoryLevel::ALL[(1..4).fold(0, |best, level| if figures[level] > figures[best] { level } else { best })]
}

fn mean(shares: Shares, figures: [f64; 4]) -> f64 {
    shares.iter().zip(figures).map(|(share, figure)| share * figure).sum()
}

/// Makes the path that `lowerer` has just lowered get its data from where `placement` says.
pub(crate) fn serve(lowerer: &Lowerer, placement: &Placement, lowered: &mut Lowered) {
    if placement.is_ideal() {
        return;
    }
    let mut streamed = 0.0;
    for array in lowerer.arrays() {
        let Service { shares, transfer } = placement.service(array);
        let Some(leader) = array.positions().min().filter(|_| transfer != [0.0; 4]) else { continue };
        for position in array.positions() {
            lowered.details[position].cache_doubt = Some(DOUBT[greatest(transfer) as usize]);
        }
        let program = &mut lowered.program;
        if let Some(slot) = program.instructions[leader].slots.clone().next() {
            program.slots[slot as usize].transfer += transfer.iter().sum::<f64>() as f32;
        }
        // A prefetcher for streams has buffers of its own.
        if array.is_prefetched && array.pattern == Pattern::Stream {
            streamed += transfer.iter().sum::<f64>();
        } else {
            miss(array, shares, &placement.hierarchy, program);
        }
    }
    let program = &mut lowered.program;
    program.unhidden = placement.hierarchy.unhidden * (streamed / program.transfer().max(f64::MIN_POSITIVE)) as f32;
}

/// Makes the loads of an array wait for their lines, and all its accesses share the miss buffers that those take.
fn miss(array: &Array, shares: Shares, hierarchy: &Hierarchy, program: &mut Program) {
    let wait = mean(shares, hierarchy.latency);
    let mut missing = Vec::new();
    for access in &array.accesses {
        let is_its_own = |&uop: &u32| match program.uops[uop as usize].role {
            Role::Load(_) => matches!(access.kind, Kind::Load | Kind::Prefetch),
            role => role == Role::StoreAddress && access.kind == Kind::Store,
        };
        let uops = program.slots_of(&program.instructions[access.position]).iter().flat_map(|slot| slot.uops.clone());
        missing.extend(uops.filter(is_its_own).map(|uop| (uop as usize, access.kind)));
    }
    let held = (array.lines.read + array.lines.fetched) * wait / hierarchy.miss_buffers / missing.len() as f64;
    for (uop, kind) in missing {
        let uop = &mut program.uops[uop];
        uop.holds.set(Unit::MissBuffers, held as f32);
        if kind == Kind::Load && !array.is_prefetched {
            uop.latency = (shares[0] * f64::from(uop.latency) + wait).round() as u16;
        }
    }
}
