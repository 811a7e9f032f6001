//! Marks instruction boundaries, one aligned window at a time.

use crate::history::History;
use crate::{Branch, Cycle, Instruction, pipeline};

#[derive(Default)]
pub(super) struct Predecoder {
    cycle: Cycle,
    /// The bits of an address within a window.
    shift: u32,
    /// The window being read; none after a jump.
    window: Option<u64>,
    /// Instructions marked in this cycle.
    marked: u32,
    /// Cycles beyond the first that this window has taken for its instructions alone.
    extra_cycles: u32,
    /// What the previous window's extra cycles can still hide of this window's stalls.
    hidden_stall: u32,
    /// When each instruction left the instruction queue.
    pub decoded: History<256>,
}

impl Predecoder {
    pub fn reset(&mut self, config: &pipeline::Predecoder, start: Cycle) {
        self.decoded.reset(config.queue);
        self.shift = config.window.trailing_zeros();
        self.restart(start);
    }

    /// Goes on at a new address, in the cycle after `cycle`.
    pub fn restart(&mut self, cycle: Cycle) {
        (self.cycle, self.window, self.marked, self.extra_cycles) = (cycle, None, 0, 0);
    }

    /// As `restart`, but from the uop cache, when the bytes before the new window have been fetched already.
    pub fn take_over(&mut self, cycle: Cycle) {
        self.restart(cycle);
        self.window = Some(u64::MAX);
    }

    /// The cycle in which an instruction is marked, if the code has been `moved`. `pending` marked instructions are not yet decoded.
    #[inline(always)]
    pub fn mark(
        &mut self,
        config: &pipeline::Predecoder,
        instruction: &Instruction,
        moved: u64,
        pending: u32,
    ) -> Cycle {
        let (address, shift) = (instruction.address.wrapping_add(moved), self.shift);
        let window = address.wrapping_add(u64::from(instruction.length) - 1) >> shift;
        let full = self.marked == config.width;
        if self.window != Some(window) {
            // After a full group, an opcode left in the old window costs a cycle of its own, as does a jump into one.
            let opcode_window = address.wrapping_add(instruction.opcode_offset.into()) >> shift;
            let lingers = match self.window {
                Some(old) => full && opcode_window == old,
                None => address >> shift != window,
            };
            self.hidden_stall = self.extra_cycles + u32::from(lingers);
            let splits = instruction.branch == Branch::NotTaken && address >> shift != window;
            self.cycle += u32::from(lingers).max(if splits { config.split_branch_stall } else { 0 });
            (self.window, self.extra_cycles) = (Some(window), 0);
            self.next_cycle(config, pending);
        } else if full {
            self.extra_cycles += 1;
            self.next_cycle(config, pending);
        }
        if instruction.length_changing_prefix {
            let hidden = self.hidden_stall.min(config.length_change_stall);
            self.hidden_stall -= hidden;
            self.cycle += config.length_change_stall - hidden;
        }
        self.marked += 1;
        if instruction.branch == Branch::Taken {
            self.restart(self.cycle);
        }
        self.cycle
    }

    /// A cycle starts only when the instruction queue has room for a full group.
    fn next_cycle(&mut self, config: &pipeline::Predecoder, pending: u32) {
        let room = self.decoded.back(config.queue - config.width + 1 - pending);
        self.cycle = (self.cycle + 1).max(room);
        self.marked = 0;
    }
}
