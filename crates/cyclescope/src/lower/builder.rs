//! Builds a program instruction by instruction, and packs each one's uops into slots.

use super::compute::Sources;
use super::dataflow::{MadeBy, Origin, Place, Read, Use, Write};
use super::operands::Operands;
use super::renaming::RenameState;
use super::{Details, Effect, Lowered, PathFacts, Settings};
use cyclescope_model::{Core, CoreKind, Cost, DataDependence, Unsupported};
use cyclescope_sim::{Branch, Ports, Role, Slot, Unit, Uop};
use iced_x86::{Code, ConditionCode, Mnemonic, Register};

pub(super) struct Builder<'a> {
    pub region: &'a PathFacts,
    pub core: &'a Core,
    pub settings: &'a Settings,
    pub out: &'a mut Lowered,
    /// The position in the region of the instruction being built.
    pub position: usize,
    pub state: RenameState,
    /// Ports that take no vector uops, because the region has 512-bit ones.
    pub closed_ports: Ports,
    /// The position of the latest load that had to wait for a store to commit.
    pub failed_load: Option<usize>,
    /// For each integer register, the constant that rename has added to it so far in this iteration.
    pub folded: [i64; 16],
}

impl<'a> Builder<'a> {
    pub fn new(region: &'a PathFacts, core: &'a Core, settings: &'a Settings, out: &'a mut Lowered) -> Self {
        let program = &mut out.program;
        program.mode = settings.mode;
        program.instructions.clone_from(&region.fetching);
        program.slots.clear();
        program.uops.clear();
        program.inputs.clear();
        out.dataflow.clear();
        out.dataflow.stores.resize(region.operands.len(), [0; 3]);
        out.details.clear();
        out.details.resize(region.operands.len(), Details::default());

        if let (Some(alignment), Some(first)) = (settings.alignment, region.fetching.first()) {
            let shift = u64::from(alignment).wrapping_sub(first.address) % 64;
            program
                .instructions
                .iter_mut()
                .for_each(|instruction| instruction.address = instruction.address.wrapping_add(shift));
        }
        let mut registers = region.operands.iter().flat_map(|operands| operands.reads.iter().chain(&operands.writes));
        let closes = core.quirks.closed_by_512_bit_ports != 0 && registers.any(|used| used.register.is_zmm());
        let closed_ports = if closes { core.quirks.closed_by_512_bit_ports } else { 0 };
        let state = RenameState::after(&region.operands, &core.quirks);
        Self { region, core, settings, out, position: 0, state, closed_ports, failed_load: None, folded: [0; 16] }
    }

    pub fn build(mut self) -> Result<(), (usize, Unsupported)> {
        while self.position < self.region.operands.len() {
            let cost = self.cost_at(self.position)?;
            let branch_ports = self.fused_branch(&cost)?;
            self.instruction(&cost, branch_ports);
            if self.core.quirks.fuses_moves && !self.settings.no_macro_fusion && branch_ports.is_none() {
                self.absorb_move();
            }
            self.position += 1;
            if branch_ports.is_some() {
                let end = self.out.program.slots.len() as u32;
                self.out.program.instructions[self.position].slots = end..end;
                self.note(Effect::MacroFused);
                self.position += 1;
            }
        }
        let Lowered { program, dataflow, details } = self.out;
        let mut bypassed = Vec::new();
        dataflow.link(program, &self.core.quirks, |uop| bypassed.push(uop));
        for uop in bypassed {
            let slot = program.slots.partition_point(|slot| slot.uops.end <= uop) as u32;
            details[program.instructions.partition_point(|instruction| instruction.slots.end <= slot)]
                .note(Effect::BypassDelay);
        }
        Ok(())
    }

    pub fn operands(&self) -> &'a Operands {
        &self.region.operands[self.position]
    }

    pub fn note(&mut self, effect: Effect) {
        self.out.details[self.position].note(effect);
    }

    fn cost_at(&mut self, position: usize) -> Result<Cost, (usize, Unsupported)> {
        let cost = self.core.cost(&self.region.operands[position].instruction).map_err(|lack| (position, lack))?;
        let details = &mut self.out.details[position];
        (details.family, details.estimated, details.data_dependence) =
            (cost.family, cost.estimated, cost.data_dependence);
        Ok(cost)
    }

    /// The ports of the branch that follows, if it fuses with this instruction.
    fn fused_branch(&mut self, cost: &Cost) -> Result<Option<Ports>, (usize, Unsupported)> {
        let next = self.position + 1;
        let Some(branch) = self.region.operands.get(next).map(|operands| &operands.instruction) else {
            return Ok(None);
        };
        let placed = &self.out.program.instructions[next];
        let splits = if self.core.quirks.fuses_across_lines { 1 } else { u64::from(placed.length) };
        if self.settings.no_macro_fusion
            || !branch.is_jcc_short_or_near()
            || !cost.fuses_with(branch.condition_code())
            || placed.address.wrapping_add(splits - 1) % 64 < splits
        {
            return Ok(None);
        }
        let ports = self.cost_at(next)?.compute.first().map(|uops| uops.ports.0);
        Ok(ports.map(|ports| self.branch_ports(next, ports)))
    }

    /// Gives the current instruction the slot of the move before it, if it is simple arithmetic on that move's result.
    fn absorb_move(&mut self) {
        use Mnemonic::{Adc, Add, And, Dec, Inc, Neg, Not, Or, Sar, Sbb, Shl, Shr, Sub, Xor};
        let Some(before) = self.position.checked_sub(1) else { return };
        let (copy, operands) = (&self.region.operands[before].instruction, self.operands());
        let instruction = &operands.instruction;
        let program = &mut self.out.program;
        let fuses = self.out.details[before].has(Effect::EliminableMove)
            && copy.mnemonic() == Mnemonic::Mov
            && matches!(
                instruction.mnemonic(),
                Add | Adc | Sub | Sbb | And | Or | Xor | Inc | Dec | Neg | Not | Shl | Shr | Sar
            )
            && instruction.op0_register() == copy.op0_register()
            && operands.load.is_none()
            && program.instructions[before].slots.start as usize + 2 == program.slots.len();
        if let Some(own) = program.slots.pop_if(|_| fuses) {
            let shared = program.slots.len() as u32 - 1;
            program.slots[shared as usize].uops.end = own.uops.end;
            program.instructions[before].slots = shared..shared;
            program.instructions[self.position].slots = shared..shared + 1;
            self.out.details[before].note(Effect::FusedMove);
        }
    }

    /// Some cores can take a branch on only one of the ports that can test it.
    pub fn branch_ports(&self, position: usize, ports: Ports) -> Ports {
        let restricted = ports & self.core.quirks.taken_branch_ports;
        if self.region.fetching[position].branch == Branch::Taken && restricted != 0 { restricted } else { ports }
    }

    fn instruction(&mut self, cost: &Cost, branch_ports: Option<Ports>) {
        let operands = self.operands();
        let first_slot = self.out.program.slots.len();
        self.insert_repairs();
        let first_own_slot = self.out.program.slots.len();
        let (first_uop, first_write) = (self.out.program.uops.len(), self.out.dataflow.writes.len());
        let first_x87_change = self.out.dataflow.x87_changes.len();
        let loaded = self.load(cost);
        let mut stored = Sources::new();
        self.compute(cost, loaded, branch_ports, &mut stored);
        self.store(cost, &stored);
        self.state.advance(operands, &self.core.quirks);
        // All of an instruction's uops see the registers as they were before it.
        let last = (self.out.program.uops.len() as u32).saturating_sub(1);
        self.out.dataflow.writes[first_write..].iter_mut().for_each(|write| write.visible_after = last);
        self.out.dataflow.x87_changes[first_x87_change..].iter_mut().for_each(|(uop, _)| *uop = last);
        let for_mask = self.cycles_for_known_mask(cost);
        let interval = (cost.interval + f32::from(for_mask)).max(self.zero_shift_stall() as f32);
        if interval > 0.0 {
            let uops = &mut self.out.program.uops[first_uop..];
            let computing = uops.iter().position(|uop| uop.ports != 0 && uop.role == Role::Compute && for_mask > 0);
            if let Some(index) = computing.or(uops.iter().position(|uop| uop.ports != 0)) {
                uops[index].holds.set(Unit::RepeatRate, interval);
                uops[index].latency += for_mask;
            }
        }
        self.pack(cost, first_uop, first_write);

        let bars_loop_buffer = operands.stack_change != 0 || self.writes_separate_high_byte();
        let slots = &mut self.out.program.slots;
        let waits_for_transition = self.out.details[self.position].has(Effect::StateTransition);
        slots[first_own_slot].serializing = waits_for_transition || serializes(operands.instruction.mnemonic());
        if self.core.pipeline.rename.limits_vector_slots && operands.uses_vector_unit() {
            slots[first_own_slot..].iter_mut().for_each(|slot| slot.vector = true);
        }
        let described = &mut self.out.program.instructions[self.position];
        described.slots = first_slot as u32..slots.len() as u32;
        described.complex = cost.complex_decoder.then_some(cost.simple_decoders_left);
        if self.core.quirks.complex_pop_r12
            && operands.instruction.code() == Code::Pop_r64
            && operands.instruction.op0_register() == Register::R12
        {
            described.complex = Some(self.core.quirks.decoders_after_pop_r12 as u8);
        }
        described.fusible = cost.fuses_with(ConditionCode::e);
        described.fused_with_next = branch_ports.is_some();
        described.length_changing_prefix &=
            self.core.quirks.mov_has_length_stall || operands.instruction.mnemonic() != Mnemonic::Mov;
        described.bars_loop_buffer = bars_loop_buffer;
        if operands.stack_change != 0 && described.branch == Branch::Taken {
            described.redirect_stall = self.core.quirks.call_stall as u8;
        }
        if branch_ports.is_some() {
            self.note(Effect::MacroFused);
        }
    }

    /// Where microcode runs `pdep` and `pext`, it loops over the set bits of the mask. If the region loads a constant
    /// for that, returns the cycles beyond the fastest case, and takes the doubt away.
    fn cycles_for_known_mask(&mut self, cost: &Cost) -> u16 {
        let instruction = &self.operands().instruction;
        let Some(DataDependence { min, max: Some(max), .. }) = cost.data_dependence else { return 0 };
        if !matches!(instruction.mnemonic(), Mnemonic::Pdep | Mnemonic::Pext) {
            return 0;
        }
        let (before, after) = self.region.operands.split_at(self.position);
        let mask = instruction.op2_register().full_register();
        let sets_mask = |it: &&Operands| it.writes.iter().any(|write| write.register.full_register() == mask);
        let setter = after.iter().chain(before).rfind(sets_mask).map(|operands| &operands.instruction);
        let whole = setter.filter(|it| it.mnemonic() == Mnemonic::Mov && it.op0_register().size() >= 4);
        let Some(constant) = whole.and_then(|it| it.try_immediate(1).ok()) else { return 0 };
        self.out.details[self.position].data_dependence = None;
        let bits = (constant << (64 - 8 * instruction.op2_register().size())).count_ones();
        ((u32::from(max) * bits / 64) as u16).saturating_sub(min)
    }

    /// What the current instruction loses if it shifts by 0 and the next use of the flags is to read them.
    fn zero_shift_stall(&self) -> u32 {
        let (stall, region) = (self.core.quirks.zero_shift_stall, &self.region.operands);
        if stall == 0 || !self.operands().shifts_by_zero() {
            return 0;
        }
        let mut following =
            region.iter().cycle().skip(self.position + 1).take(self.core.pipeline.retire.reorder_buffer as usize);
        let next_use = following.find(|operands| operands.flags_read | operands.flags_written != 0);
        if next_use.is_some_and(|operands| operands.flags_read != 0) { stall } else { 0 }
    }

    /// Shares the instruction's uops out among its slots. Where there are fewer slots, the two uops of a store join
    /// first, then a load and its consumer, then any others.
    fn pack(&mut self, cost: &Cost, first_uop: usize, first_write: usize) {
        let uops = &self.out.program.uops[first_uop..];
        let working = uops.iter().filter(|uop| uop.ports != 0).count();
        let unfused = if self.settings.no_micro_fusion { working } else { 0 };
        let count = usize::from(cost.issue_slots).max(unfused).max(1);
        let mut joins = working.saturating_sub(count);
        let stores =
            uops.iter().filter(|uop| uop.ports != 0).skip(1).filter(|uop| matches!(uop.role, Role::StoreData(_)));
        let mut store_joins = joins.min(stores.count());
        joins -= store_joins;
        let intel = self.core.kind == CoreKind::Performance;
        if working > count && intel {
            self.note(Effect::MicroFused);
        }

        let program = &mut self.out.program;
        let first_slot = program.slots.len();
        let mut start = first_uop as u32;
        let mut occupied = false;
        for (index, uop) in (start..).zip(&program.uops[first_uop..]).filter(|(_, uop)| uop.ports != 0) {
            let spare =
                if matches!(uop.role, Role::StoreData(_)) && store_joins > 0 { &mut store_joins } else { &mut joins };
            if occupied && *spare > 0 {
                *spare -= 1;
            } else if occupied {
                program.slots.push(Slot { uops: start..index, ..Slot::default() });
                start = index;
            }
            occupied = true;
        }
        // Slots that execute nothing still get a uop, so that observers see them.
        while program.slots.len() - first_slot < count {
            if start as usize == program.uops.len() {
                program.uops.push(Uop::default());
            }
            program.slots.push(Slot { uops: start..program.uops.len() as u32, ..Slot::default() });
            start = program.uops.len() as u32;
        }

        let slots = &mut program.slots[first_slot..];
        let written = self.out.dataflow.writes[first_write..].iter().filter_map(|write| write.place.movable());
        slots[0].overwrites = written.fold(0, |set, register| set | 1 << register);
        let unlaminated = usize::from(cost.issue_slots.saturating_sub(cost.fused));
        for pair in slots.chunks_exact_mut(2).take(unlaminated) {
            (pair[0].tied_to_next, pair[1].inserted) = (intel, true);
        }
        slots.iter_mut().rev().take(cost.microcode_uops.into()).for_each(|slot| slot.microcoded = true);
        if unlaminated > 0 && intel {
            self.note(Effect::Unlaminated);
        }
        if cost.microcode_uops > 0 {
            self.note(Effect::Microcoded);
        }
    }

    /// Adds a uop, to which the reads and writes that follow belong.
    pub fn uop(&mut self, uop: Uop) -> u32 {
        self.out.program.uops.push(uop);
        self.latest_uop()
    }

    pub fn latest_uop(&self) -> u32 {
        self.out.program.uops.len() as u32 - 1
    }

    pub fn read(&mut self, origin: Origin, delay: i16, taken_as: Use) {
        let uop = self.latest_uop();
        self.out.dataflow.reads.push(Read { uop, origin, delay, input: None, taken_as });
    }

    pub fn write(&mut self, place: Place, register: Register, delay: i16, made_by: MadeBy) {
        let uop = self.latest_uop();
        self.out.dataflow.writes.push(Write { uop, place, register, delay, made_by, visible_after: uop });
    }
}

fn serializes(mnemonic: Mnemonic) -> bool {
    matches!(mnemonic, Mnemonic::Lfence | Mnemonic::Mfence | Mnemonic::Cpuid | Mnemonic::Serialize | Mnemonic::Rdtscp)
}
