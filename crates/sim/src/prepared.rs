//! A program rearranged for the simulator's inner loop: whatever is the same in every iteration is worked out once.

use crate::back_end::Schedulers;
use crate::front_end::Supply;
use crate::program::widen;
use crate::{Access, Pipeline, Ports, Program, Role, Slot, Uop};
use std::ops::Range;

/// A value that a uop waits for: how many uops earlier it is made, and its delay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge {
    pub back: u32,
    pub delay: i32,
}

impl Edge {
    /// An unused edge. Its delay puts any result in the distant past.
    const NONE: Self = Self { back: 1, delay: i32::MIN };

    pub fn new(program: &Program, uop: usize, input: &crate::Input) -> Self {
        let back = uop + usize::from(input.distance) * program.uops.len() - input.producer as usize;
        Self { back: back as u32, delay: input.delay.into() }
    }
}

/// What a uop needs of the back end. The common kinds skip the work that only the rare ones need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    /// No port: its result is there as soon as its inputs are.
    Nothing,
    /// One port for one cycle.
    Port,
    /// It is a move, which needs a port only if rename has no shared register free.
    PortOrSharedRegister { from: u8, to: u8 },
    /// A port for several cycles, a unit that is not pipelined, or a cycle in which its port delivers no other result.
    Reservation,
}

/// A uop that follows another closely, and can use only some of that one's ports.
#[derive(Clone, Copy)]
pub(crate) struct Rival {
    /// How many slots later it comes.
    pub distance: u32,
    pub ports: Ports,
}

pub(crate) struct PreparedUop {
    /// Its place in the program.
    pub index: u32,
    pub needs: Needs,
    /// Whether it goes through the vector queue.
    pub queued: bool,
    /// The number of its set of ports in its schedulers.
    pub port_set: u16,
    pub ports: Ports,
    pub latency: u16,
    /// Few uops have more than two; the rest are in [`Prepared::more_edges`].
    pub edges: [Edge; 2],
    pub more_edges: Range<u32>,
    /// Its part of [`Prepared::rivals`], nearest first.
    pub rivals: Range<u32>,
}

pub(crate) struct PreparedSlot {
    /// Its place in the program.
    pub index: u32,
    pub supply: Supply,
    /// How many uops it has.
    pub uops: u32,
    /// The places that must be free in its rename cycle.
    pub places: u32,
    /// Whether no other slot can follow it in that cycle.
    pub ends_cycle: bool,
    /// What it takes of rename's limited width.
    pub limited: u32,
    pub store: Option<Access>,
    pub serializing: bool,
    pub mispredictions: u16,
    /// Whether it stores, serializes, is mispredicted, ends its cycle or frees shared registers.
    pub unusual: bool,
}

#[derive(Default)]
pub(crate) struct Prepared {
    pub slots: Vec<PreparedSlot>,
    pub uops: Vec<PreparedUop>,
    pub more_edges: Vec<Edge>,
    pub rivals: Vec<Rival>,
    /// The furthest that any edge reaches back.
    pub reach: u32,
    /// Whether moves compete for a few shared registers.
    pub limits_moves: bool,
    /// Whether each iteration starts a cycle of rename.
    pub starts_cycles: bool,
    /// The ports on which two results of this program could meet.
    pub contested_results: Ports,
    /// Iterations after which the data's alignment, and any misprediction, come round again.
    pub period: u32,
}

impl Prepared {
    /// Prepares a program, and enrols its uops with their schedulers.
    pub fn fill(
        &mut self,
        program: &Program,
        pipeline: &Pipeline,
        supplies: &[Supply],
        schedulers: &mut [Schedulers; 2],
    ) {
        self.uops.clear();
        self.more_edges.clear();
        self.rivals.clear();
        (self.reach, self.limits_moves) = (1, false);
        let slow = program.uops.iter().filter(|uop| uop.role == Role::Compute && uop.latency > 1);
        self.contested_results = slow.fold(0, |ports, uop| ports | uop.ports) & pipeline.dispatch.one_result_ports;
        let dispatch = pipeline.dispatch.for_uops(program.uops.iter().map(|uop| uop.ports));
        for (index, uop) in program.uops.iter().enumerate() {
            let queued = uop.ports & pipeline.dispatch.vector_queue.ports != 0;
            let port_set = schedulers[usize::from(queued)].enrol(&dispatch, uop) as u16;
            let (needs, first) = (self.needs(uop, pipeline), self.more_edges.len() as u32);
            let mut edges = [Edge::NONE; 2];
            for input in program.inputs_of(uop) {
                let edge = Edge::new(program, index, input);
                self.reach = self.reach.max(edge.back);
                match edges.iter_mut().find(|known| **known == edge || **known == Edge::NONE) {
                    Some(place) => *place = edge,
                    None => self.more_edges.push(edge),
                }
            }
            self.limits_moves |= matches!(needs, Needs::PortOrSharedRegister { .. });
            let (more_edges, latency) = (first..self.more_edges.len() as u32, uop.latency);
            self.uops.push(PreparedUop {
                index: index as u32,
                needs,
                queued,
                port_set,
                ports: uop.ports,
                latency,
                edges,
                more_edges,
                rivals: 0..0,
            });
        }
        self.fill_slots(program, pipeline, supplies);
        if dispatch.port_choice.narrow_first || dispatch.vector_queue.port_choice.narrow_first {
            self.find_rivals(program, pipeline);
        }
        self.period = self.period(program);
    }

    fn needs(&self, uop: &Uop, pipeline: &Pipeline) -> Needs {
        match uop.role {
            _ if uop.ports == 0 => Needs::Nothing,
            Role::Move { .. } if pipeline.rename.shared_registers == 0 => Needs::Nothing,
            Role::Move { from, to } => Needs::PortOrSharedRegister { from, to },
            Role::Load(access) if access.may_split() => Needs::Reservation,
            Role::Compute if uop.ports & self.contested_results != 0 => Needs::Reservation,
            _ if uop.blocks_port > 0 || uop.holds.any() => Needs::Reservation,
            _ => Needs::Port,
        }
    }

    fn fill_slots(&mut self, program: &Program, pipeline: &Pipeline, supplies: &[Supply]) {
        let rename = &pipeline.rename;
        let is_limited = |uop: &&Uop| uop.ports & rename.limited_ports != 0 && !matches!(uop.role, Role::Move { .. });
        let vectors = program.slots.iter().filter(|slot| slot.vector).count() as u32;
        let is_mixed = vectors > rename.limited_width
            && program.slots.len() as u32 - vectors + rename.limited_width > rename.width;
        self.starts_cycles = rename.splits_mixed_loops && program.mode == crate::Mode::Loop && is_mixed;
        self.slots.clear();
        self.slots.extend((0..).zip(&program.slots).zip(supplies).map(|((index, slot), &supply)| {
            let store = program.uops_of(slot).iter().find_map(|uop| match uop.role {
                Role::StoreData(access) => Some(access),
                _ => None,
            });
            let Slot { alone, serializing, mispredictions, .. } = *slot;
            PreparedSlot {
                index,
                supply,
                uops: slot.uops.len() as u32,
                places: if alone { rename.width } else { 1 + u32::from(slot.tied_to_next) },
                ends_cycle: alone,
                limited: program.uops_of(slot).iter().filter(is_limited).count() as u32
                    + u32::from(slot.vector && rename.limits_vector_slots),
                store,
                serializing,
                mispredictions,
                unusual: store.is_some() || alone || serializing || mispredictions > 0 || self.limits_moves,
            }
        }));
        for instruction in program.instructions.iter().filter(|_| pipeline.microcode.at_rename) {
            let slots = self.slots[widen(&instruction.slots)].iter_mut().zip(program.slots_of(instruction));
            let mut sequenced =
                slots.filter(|(_, slot)| slot.microcoded).map(|(prepared, _)| prepared).zip(0..).peekable();
            while let Some((slot, number)) = sequenced.next() {
                slot.places = if number % pipeline.microcode.width == 0 { rename.width } else { 1 };
                (slot.ends_cycle, slot.limited, slot.unusual) = (sequenced.peek().is_none(), 0, true);
            }
        }
        // The two slots of one instruction are counted together.
        for instruction in program.instructions.iter().filter(|instruction| instruction.slots.len() == 2) {
            let first = instruction.slots.start as usize;
            self.slots[first].limited += std::mem::take(&mut self.slots[first + 1].limited);
        }
    }

    /// Lists, for each uop, the rivals that could be renamed in its cycle.
    fn find_rivals(&mut self, program: &Program, pipeline: &Pipeline) {
        let dispatch = &pipeline.dispatch;
        for (at, slot) in program.slots.iter().enumerate() {
            for index in slot.uops.clone().map(|index| index as usize) {
                let (ports, first) = (program.uops[index].ports, self.rivals.len() as u32);
                if self.uops[index].needs == Needs::Nothing || !dispatch.choice_for(ports).narrow_first {
                    continue;
                }
                for (distance, later) in (1..pipeline.rename.width).zip(&program.slots[at + 1..]) {
                    let executed = later.uops.clone().filter(|&uop| self.uops[uop as usize].needs != Needs::Nothing);
                    let sets = executed.map(|uop| program.uops[uop as usize].ports);
                    let narrower = sets.filter(|&set| set != ports && set & !ports == 0);
                    self.rivals.extend(narrower.map(|ports| Rival { distance, ports }));
                }
                self.uops[index].rivals = first..self.rivals.len() as u32;
            }
        }
    }

    fn period(&self, program: &Program) -> u32 {
        let several_stores = self.slots.iter().filter(|slot| slot.store.is_some()).count() > 1;
        let data = program.uops.iter().map(|uop| match uop.role {
            Role::StoreData(access) if several_stores || access.may_split() => access.period(),
            Role::Load(access) if access.may_split() => access.period(),
            _ => 1,
        });
        // A branch that is always mispredicted does the same in every iteration.
        let branches = program.slots.iter().filter(|slot| (1..1000).contains(&slot.mispredictions)).map(|_| 1000);
        data.chain(branches).fold(1, u32::max)
    }
}

impl Access {
    fn may_split(&self) -> bool {
        (self.offset | self.stride) as u32 & (u32::from(self.size).next_power_of_two() - 1) != 0
    }

    /// Iterations after which it has the same place in a line again.
    fn period(&self) -> u32 {
        64 >> self.stride.trailing_zeros().min(6)
    }
}
