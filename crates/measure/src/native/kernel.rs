//! The user's code, taken apart and made fit to run on its own.

use super::induction::Induction;
use super::memory::{CODE, CODE_SIZE, GLOBALS, GLOBALS_SIZE, PAGE};
use crate::{Change, Failure, MachineCode, Reason};
use iced_x86::{
    CpuidFeature, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, Register,
};
use std::ops::Range;

/// Three times this many instructions still fit every uop cache.
const MAX_COPIED_INSTRUCTIONS: usize = 200;
const SCALE_PER_ROUND: usize = 20;
const X87: [CpuidFeature; 3] = [CpuidFeature::FPU, CpuidFeature::FPU287, CpuidFeature::FPU387];

/// One instruction.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Its index in the user's code.
    pub index: usize,
    pub instruction: Instruction,
    pub bytes: Vec<u8>,
    /// The bytes that hold a distance from the instruction's end: a branch's, or a RIP-relative operand's.
    pub distance: Range<usize>,
}

impl Piece {
    pub fn is_conditional(&self) -> bool {
        self.instruction.flow_control() == FlowControl::ConditionalBranch
    }

    pub fn is_branch(&self) -> bool {
        self.is_conditional() || self.instruction.flow_control() == FlowControl::UnconditionalBranch
    }

    /// Where a RIP-relative operand points. Unresolved symbols point into the code or are misaligned, and get a place
    /// of their own.
    pub fn global(&self) -> Option<u64> {
        let target = self.instruction.is_ip_rel_memory_operand().then(|| self.instruction.memory_displacement64())?;
        let size = self.instruction.memory_size().size().next_power_of_two() as u64;
        let in_code = (CODE..CODE + CODE_SIZE).contains(&target);
        let out_of_reach = target.abs_diff(CODE) > i32::MAX as u64 - CODE_SIZE;
        let misaligned = size >= 16 && target % size != 0;
        Some(if in_code || out_of_reach || misaligned { GLOBALS + target % GLOBALS_SIZE / size * size } else { target })
    }
}

/// What sets the number of iterations.
#[derive(Clone, Debug)]
pub enum Closing {
    /// Straight code is copied, and a loop runs the copies this often. Its cost is the same at every length.
    Copies { rounds: usize },
    /// The loop's own closing branch, steered through its induction register.
    Own(Piece, Induction),
    /// An added `dec; jnz`, on a spare register or else in memory.
    Counter(Option<Register>),
}

/// A body whose branches all lead to the next instruction, and a way to repeat it.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub body: Vec<Piece>,
    pub closing: Closing,
    pub alignment: u64,
    /// Registers that start as small numbers, a bit each. The others start as pointers.
    pub indices: u16,
    pub changes: Vec<Change>,
}

impl Kernel {
    pub fn new(code: MachineCode<'_>) -> Result<Self, Failure> {
        let alignment = u64::from(code.alignment % 64);
        let (mut body, changes) = take_apart(code.bytes, CODE + PAGE + alignment)?;
        for &(index, address) in code.globals {
            if let Ok(position) = body.binary_search_by_key(&index, |piece| piece.index) {
                body[position].instruction.set_memory_displacement64(address);
            }
        }
        let indices = index_registers(&body);
        let kernel = |body, closing| Self { body, closing, alignment, indices, changes };
        if !code.is_loop {
            return Ok(kernel(body, Closing::Copies { rounds: 1 }));
        }
        let last = body[body.len() - 1].clone();
        if last.is_branch() && !body.iter().any(Piece::is_conditional) {
            return Err(Reason::NeverEnds.at(last.index));
        }
        let instructions: Vec<_> = body.iter().map(|piece| piece.instruction).collect();
        Ok(match Induction::find(&instructions) {
            Some(induction) => {
                body.pop();
                kernel(body, Closing::Own(last, induction))
            }
            None => kernel(body, Closing::Copies { rounds: 1 }).with_added_counter(),
        })
    }

    pub fn is_loop(&self) -> bool {
        !matches!(self.closing, Closing::Copies { .. })
    }

    pub fn uses_own_exit(&self) -> bool {
        matches!(self.closing, Closing::Own(..))
    }

    /// Closes the loop with a counter of ours. A conditional closing branch stays, as one more side exit.
    pub fn with_added_counter(mut self) -> Self {
        if let Closing::Own(branch, _) = self.closing {
            self.body.push(branch);
        }
        self.body.pop_if(|last| last.is_branch() && !last.is_conditional());
        let mut factory = InstructionInfoFactory::new();
        let mut used = bit(Register::RSP);
        for piece in &self.body {
            used |= factory.info(&piece.instruction).used_registers().iter().fold(0, |all, r| all | bit(r.register()));
        }
        self.closing = Closing::Counter(gprs().rev().find(|&register| used & bit(register) == 0));
        self.changes.push(Change::CounterAdded);
        self
    }

    /// Settles on a length, and gives the iterations of the shortest timed run.
    pub fn scale_to(&mut self, scale: usize) -> usize {
        let Closing::Copies { rounds } = &mut self.closing else { return scale };
        *rounds = scale.div_ceil(SCALE_PER_ROUND);
        *rounds * scale.min(MAX_COPIED_INSTRUCTIONS).div_ceil(self.body.len())
    }

    /// Inverts each side exit that was taken, which costs the same and makes it fall through. `taken` counts per
    /// conditional branch of the body.
    pub fn turn_branches_away(&mut self, taken: &[u32], trips: usize) -> Result<(), Failure> {
        // A branch may go the other way on the first and last trips.
        let rare = 2.min(trips / 3);
        for (piece, &taken) in self.body.iter_mut().filter(|piece| piece.is_conditional()).zip(taken) {
            if taken as usize <= rare {
                continue;
            }
            if taken as usize + rare < trips || !piece.instruction.is_jcc_short_or_near() {
                return Err(Reason::UnsteadyBranch.at(piece.index));
            }
            piece.bytes[piece.distance.start - 1] ^= 1;
        }
        Ok(())
    }
}

fn take_apart(bytes: &[u8], ip: u64) -> Result<(Vec<Piece>, Vec<Change>), Failure> {
    if bytes.len() > Reason::MAX_BYTES {
        return Err(Reason::TooLong.into());
    }
    let mut decoder = Decoder::with_ip(64, bytes, ip, DecoderOptions::NONE);
    let (mut pieces, mut changes) = (Vec::new(), Vec::new());
    while decoder.can_decode() {
        let (index, start) = (pieces.len() + changes.len(), decoder.position());
        let instruction = decoder.decode();
        if instruction.is_invalid() {
            return Err(Reason::InvalidCode.at(index));
        }
        if instruction.cpuid_features().iter().any(|feature| X87.contains(feature)) {
            return Err(Reason::X87.at(index));
        }
        if instruction.is_jmp_short_or_near() && instruction.near_branch_target() == instruction.ip() {
            return Err(Reason::NeverEnds.at(index));
        }
        if instruction.mnemonic() == Mnemonic::Call
            || matches!(instruction.flow_control(), FlowControl::Return | FlowControl::IndirectBranch)
        {
            changes.push(Change::LeftOut(index));
            continue;
        }
        let offsets = decoder.get_constant_offsets(&instruction);
        let distance = if instruction.is_ip_rel_memory_operand() {
            offsets.displacement_offset()..offsets.displacement_offset() + offsets.displacement_size()
        } else {
            offsets.immediate_offset()..offsets.immediate_offset() + offsets.immediate_size()
        };
        pieces.push(Piece { index, instruction, bytes: bytes[start..decoder.position()].to_vec(), distance });
    }
    if pieces.is_empty() { Err(Reason::InvalidCode.into()) } else { Ok((pieces, changes)) }
}

/// The registers that are added to a pointer and never serve as one.
fn index_registers(body: &[Piece]) -> u16 {
    let mut factory = InstructionInfoFactory::new();
    let (mut bases, mut indices) = (bit(Register::RSP), 0);
    for Piece { instruction, .. } in body {
        for access in factory.info(instruction).used_memory() {
            bases |= bit(access.base());
            // In `[table + rax*4]` with `table` unresolved, only the index can make the address valid.
            let unanchored = access.base() == Register::None && access.displacement() < super::memory::LOWEST_ADDRESS;
            *(if unanchored { &mut bases } else { &mut indices }) |= bit(access.index());
        }
        if instruction.has_rep_prefix() && instruction.is_string_instruction() {
            indices |= bit(Register::RCX);
        }
    }
    indices & !bases
}

/// The sixteen general registers, in the order of their numbers.
pub fn gprs() -> impl DoubleEndedIterator<Item = Register> {
    (0..16u32).map(|number| Register::RAX + number)
}

/// A general register's bit in a set of them, or no bit for any other register.
pub fn bit(register: Register) -> u16 {
    if register.is_gpr() { 1 << register.full_register().number() } else { 0 }
}
