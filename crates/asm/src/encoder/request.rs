//! An instruction as the parsers hand it over: free of syntax, operands in Intel's order.

use super::form::{Class, MAX_OPERANDS};
use arrayvec::ArrayVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    pub class: Class,
    /// As encoded, but for the three marks below, whose low four bits are.
    pub number: u8,
}

impl Register {
    /// Added to the numbers of `ah`, `ch`, `dh` and `bh`.
    pub const HIGH_BYTE: u8 = 0x20;
    /// The number of `rip`.
    pub const IP: u8 = 0x45;
    /// The number of `riz`, objdump's name for the empty index of a SIB byte.
    pub const NO_INDEX: u8 = 0x44;
    pub const RIP: Self = Self { class: Class::Qword, number: Self::IP };

    pub fn is_vector(self) -> bool {
        matches!(self.class, Class::Xmm | Class::Ymm | Class::Zmm)
    }

    /// Whether it is `rsp` or `rbp`, or their low halves.
    pub fn is_stack(self) -> bool {
        matches!(self.number, 4 | 5)
    }

    /// The prefix that overrides a segment with this one.
    pub fn segment_prefix(self) -> u8 {
        [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65][usize::from(self.number)]
    }
}

/// An index into the symbol table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SymbolId(pub u32);

/// `constant + symbol - minus`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Value {
    pub constant: i64,
    pub symbol: Option<SymbolId>,
    pub minus: Option<SymbolId>,
}

impl Value {
    pub fn number(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn of(symbol: SymbolId) -> Self {
        Self { symbol: Some(symbol), ..Self::default() }
    }

    /// The value, if it needs no address.
    pub fn known(self) -> Option<i64> {
        (self.symbol.is_none() && self.minus.is_none()).then_some(self.constant)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Memory {
    pub segment: Option<Register>,
    pub base: Option<Register>,
    pub index: Option<Register>,
    /// The logarithm of the index's factor.
    pub shift: u8,
    pub displacement: Value,
    /// In bytes, as written; 0 if not.
    pub size: u8,
}

impl Memory {
    pub fn is_absolute(&self) -> bool {
        self.base.is_none() && self.index.is_none()
    }

    pub fn is_ip_relative(&self) -> bool {
        self.base.is_some_and(|base| base.number == Register::IP)
    }

    /// Whether the address fits a ModRM byte's 32 bits. Added to a register, they may be written unsigned.
    pub fn has_near_displacement(&self) -> bool {
        let constant = self.displacement.constant;
        i32::try_from(constant).is_ok() || !self.is_absolute() && u32::try_from(constant).is_ok()
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Memory(Memory),
    Immediate(Value),
    /// The target of a direct branch, which layout fills in.
    Target,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// `{sae}`
    SuppressExceptions,
    /// `{rn-sae}` and the like, numbered as encoded.
    Mode(u8),
}

/// Choices between encodings that mean the same.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// The size in bytes of the displacement or branch offset, if it fits; 0 for the least.
    pub displacement: u8,
    /// Three bytes of VEX, or a REX, even where not needed.
    pub long_prefix: bool,
    /// A SIB byte even where not needed.
    pub sib: bool,
}

#[derive(Clone, Default)]
pub struct Request {
    pub operands: ArrayVec<Operand, MAX_OPERANDS>,
    /// Legacy prefixes written as words.
    pub prefixes: ArrayVec<u8, 14>,
    /// A REX prefix written as a word, or 0.
    pub rex: u8,
    /// The size in bytes that the mnemonic's suffix names, or 0.
    pub suffix: u8,
    /// The size in bytes to take for memory whose size nothing else settles, or 0.
    pub implied_size: u8,
    /// The number of the mask register, or 0.
    pub mask: u8,
    pub zeroing: bool,
    /// The number of elements in a broadcast; 0 if the form is to tell.
    pub broadcast: Option<u8>,
    pub rounding: Option<Rounding>,
    /// The scheme that `{vex}` or `{evex}` asks for.
    pub scheme: Option<u8>,
    /// Whether `{store}` or `{load}` asks for the destination in ModRM's r/m field or its reg field.
    pub store_form: Option<bool>,
    pub style: Style,
    pub att: bool,
}

impl Request {
    pub fn memory(&self) -> Option<&Memory> {
        self.operands.iter().find_map(|operand| if let Operand::Memory(memory) = operand { Some(memory) } else { None })
    }

    pub fn memory_mut(&mut self) -> impl Iterator<Item = &mut Memory> {
        (self.operands.iter_mut())
            .filter_map(|operand| if let Operand::Memory(memory) = operand { Some(memory) } else { None })
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> {
        (self.operands.iter())
            .filter_map(|operand| if let Operand::Register(register) = operand { Some(*register) } else { None })
    }

    pub fn has_integer_register(&self) -> bool {
        self.registers().any(|register| register.class.integer_size().is_some())
    }
}
