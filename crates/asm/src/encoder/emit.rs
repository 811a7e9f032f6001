//! The bytes of one form with its operands.

use super::form::{Class, Field, Form, OperandSpec, flag, scheme};
use super::request::{Memory, Operand, Register, Request, Rounding, Style, Value};
use crate::Bytes;
use arrayvec::ArrayVec;

/// Room for an instruction with every prefix that a request can hold, before its length is checked.
type Buffer = ArrayVec<u8, 48>;

/// Some bytes of an instruction, counted from its end so that prefixes can still be added.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub from_end: u8,
    pub size: u8,
}

/// Machine code, with zeros where a value needs an address.
pub struct Encoded {
    pub bytes: Bytes,
    pub displacement: Place,
    /// The first immediate, or the offset of a branch.
    pub immediate: Place,
    pub(super) form: Form,
}

/// The operands, sorted by where they go. Register numbers have five bits.
#[derive(Default)]
struct Fields<'a> {
    reg: u8,
    rm: Option<u8>,
    vvvv: u8,
    in_opcode: u8,
    is4: Option<u8>,
    memory: Option<&'a Memory>,
    offset: Option<Value>,
    immediates: ArrayVec<(Value, u8), 2>,
    segment: Option<u8>,
    short_address: bool,
    needs_sib: bool,
    needs_rex: bool,
    forbids_rex: bool,
}

impl<'a> Fields<'a> {
    fn of(form: &Form, slots: &[OperandSpec], request: &'a Request) -> Self {
        let mut fields = Self { short_address: form.has(flag::ADDRESS32), ..Self::default() };
        for (slot, operand) in slots.iter().zip(&request.operands) {
            match (*slot, operand) {
                (OperandSpec::Register(_, field), Operand::Register(register)) => fields.place(*register, field),
                (OperandSpec::RegisterOrMemory(_), Operand::Register(register)) => fields.place(*register, Field::Rm),
                (_, Operand::Memory(memory)) => fields.address(*slot, memory),
                (OperandSpec::Immediate(size, _), Operand::Immediate(value)) => fields.immediates.push((*value, size)),
                (OperandSpec::Nibble, Operand::Immediate(value)) => {
                    fields.is4 = fields.is4.map(|byte| byte | value.constant as u8);
                }
                (OperandSpec::Branch(size), _) => fields.immediates.push((Value::default(), size)),
                _ => {}
            }
        }
        fields
    }

    fn place(&mut self, register: Register, field: Field) {
        if register.class == Class::Byte {
            self.needs_rex |= (4..8).contains(&register.number);
            self.forbids_rex |= register.number >= Register::HIGH_BYTE;
        }
        let number = register.number & 31;
        match field {
            Field::Reg => self.reg = number,
            Field::Rm => self.rm = Some(number),
            Field::RegAndRm => (self.reg, self.rm) = (number, Some(number)),
            Field::Vvvv => self.vvvv = number,
            Field::Opcode => self.in_opcode = number,
            Field::Is4 => self.is4 = Some(number << 4),
        }
    }

    fn address(&mut self, slot: OperandSpec, memory: &'a Memory) {
        self.short_address |= [memory.base, memory.index].iter().flatten().any(|part| part.class == Class::Dword);
        let default_segment = match slot {
            OperandSpec::ImpliedMemory(7) if memory.segment.is_some_and(|segment| segment.number == 0) => 0,
            _ if memory.base.is_some_and(Register::is_stack) => 2,
            _ => 3,
        };
        let segment = memory.segment.filter(|segment| segment.number != default_segment);
        self.segment = segment.map(Register::segment_prefix).or(self.segment);
        self.needs_sib |= slot == OperandSpec::SibMemory;
        match slot {
            OperandSpec::ImpliedMemory(_) => {}
            OperandSpec::Offset => self.offset = Some(memory.displacement),
            _ => self.memory = Some(memory),
        }
    }

    fn index(&self) -> u8 {
        self.memory.and_then(|memory| memory.index).map_or(0, |index| index.number & 31)
    }

    /// The R, X and B bits, placed as in REX.
    fn extension(&self) -> u8 {
        let base = self.memory.and_then(|memory| memory.base).map_or(0, |base| base.number);
        let rm = self.rm.unwrap_or(0);
        bit(self.reg, 3) << 2 | (bit(self.index(), 3) | bit(rm, 4)) << 1 | bit(base | rm | self.in_opcode, 3)
    }
}

fn bit(number: u8, position: u8) -> u8 {
    number >> position & 1
}

pub(super) fn emit(
    form: &Form,
    slots: &[OperandSpec],
    request: &Request,
    style: Style,
) -> Result<Encoded, &'static str> {
    let fields = Fields::of(form, slots, request);
    let mut out = Buffer::new();
    legacy_prefixes(&mut out, form, &fields, request);
    match form.scheme {
        scheme::LEGACY => rex_and_escape(&mut out, form, &fields, request, style)?,
        scheme::EVEX => evex(&mut out, form, &fields, request),
        _ => vex(&mut out, form, &fields, style),
    }
    out.push(form.opcode | fields.in_opcode & 7);

    let mut displacement = fields.offset.map(|offset| (offset, 8));
    if form.has(flag::MODRM) {
        let reversal = if request.att && form.has(flag::ATT_REVERSED) { 8 } else { 0 };
        let modrm = (form.modrm ^ reversal) | (fields.reg & 7) << 3;
        if let Some(memory) = fields.memory {
            let scale = if request.broadcast.is_some() { form.element_size } else { form.displacement_scale };
            displacement =
                Some(address(&mut out, modrm, memory, scale, Style { sib: style.sib || fields.needs_sib, ..style }));
        } else {
            out.push(modrm | fields.rm.map_or(0, |number| 0xc0 | number & 7));
        }
    }

    let displacement_start = out.len();
    let immediate_start = displacement_start + displacement.map_or(0, |(_, size)| usize::from(size));
    for (value, size) in displacement.iter().chain(&fields.immediates) {
        out.extend(value.known().unwrap_or(0).to_le_bytes().into_iter().take(usize::from(*size)));
    }
    out.extend(fields.is4);
    out.extend(form.has(flag::TRAILER).then_some(form.trailer));

    let place = |start: usize, part: Option<&(Value, u8)>| Place {
        from_end: (out.len() - start) as u8,
        size: part.map_or(0, |(_, size)| *size),
    };
    Ok(Encoded {
        bytes: Bytes::try_from(&out[..])
            .map_err(|_| "the instruction would be longer than the 15 bytes that x86 allows")?,
        displacement: place(displacement_start, displacement.as_ref()),
        immediate: place(immediate_start, fields.immediates.first()),
        form: *form,
    })
}

/// Emits the prefixes in the order of GNU as: segment, address size, operand size, repeat, lock.
fn legacy_prefixes(out: &mut Buffer, form: &Form, fields: &Fields, request: &Request) {
    out.extend(form.has(flag::WAIT).then_some(0x9b));
    let mut insert = |prefix: u8| {
        let rank = |prefix: u8| match prefix {
            0x67 => 1,
            0x66 => 2,
            0xf2 | 0xf3 => 3,
            0xf0 => 4,
            _ => 0,
        };
        out.insert(out.partition_point(|&other| rank(other) <= rank(prefix)), prefix);
    };
    request.prefixes.iter().copied().chain(fields.segment).for_each(&mut insert);
    if fields.short_address && !request.prefixes.contains(&0x67) {
        insert(0x67);
    }
    if form.has(flag::DATA16) {
        insert(0x66);
    }
    // The F3 of VIA's instructions may be written as `rep`.
    let is_written = form.prefix == 2 && request.prefixes.contains(&0xf3) && matches!(form.opcode, 0xa6 | 0xa7);
    if form.scheme == scheme::LEGACY && form.prefix != 0 && !is_written {
        insert([0x66, 0xf3, 0xf2][usize::from(form.prefix) - 1]);
    }
}

fn rex_and_escape(
    out: &mut Buffer,
    form: &Form,
    fields: &Fields,
    request: &Request,
    style: Style,
) -> Result<(), &'static str> {
    let rex = request.rex | u8::from(form.has(flag::W)) << 3 | fields.extension();
    if rex != 0 || fields.needs_rex || style.long_prefix {
        if fields.forbids_rex {
            return Err("`ah`, `bh`, `ch` and `dh` cannot be used with a 64-bit operand, with `sil`, `dil`, `spl` or \
                        `bpl`, or with `r8` to `r15`");
        }
        out.push(0x40 | rex);
    }
    out.extend((form.map > 0).then_some(0x0f));
    out.extend((form.map > 1).then_some(if form.map == 2 { 0x38 } else { 0x3a }));
    Ok(())
}

fn vex(out: &mut Buffer, form: &Form, fields: &Fields, style: Style) {
    let (extension, w) = (fields.extension(), form.has(flag::W));
    let last = (!fields.vvvv & 15) << 3 | form.vector_length << 2 | form.prefix;
    if form.map == 1 && extension & 3 == 0 && !w && !style.long_prefix {
        out.extend([0xc5, !extension >> 2 << 7 | last]);
    } else {
        let first = if form.scheme == scheme::XOP { 0x8f } else { 0xc4 };
        out.extend([first, !extension << 5 | form.map, u8::from(w) << 7 | last]);
    }
}

fn evex(out: &mut Buffer, form: &Form, fields: &Fields, request: &Request) {
    let length = match request.rounding {
        Some(Rounding::Mode(mode)) => mode,
        Some(Rounding::SuppressExceptions) => 0,
        None => form.vector_length,
    };
    let embedded = request.broadcast.is_some() || request.rounding.is_some();
    let high_vvvv = bit(fields.vvvv | fields.index(), 4);
    out.extend([
        0x62,
        !fields.extension() << 5 | (bit(fields.reg, 4) ^ 1) << 4 | form.map,
        u8::from(form.has(flag::W)) << 7 | (!fields.vvvv & 15) << 3 | 4 | form.prefix,
        u8::from(request.zeroing) << 7 | length << 5 | u8::from(embedded) << 4 | (high_vvvv ^ 1) << 3 | request.mask,
    ]);
}

/// Emits the ModRM and SIB bytes of `memory`, and returns the displacement to store after them with its size.
fn address(out: &mut Buffer, modrm: u8, memory: &Memory, scale: u8, style: Style) -> (Value, u8) {
    let sib = |base: u8| memory.shift << 6 | memory.index.map_or(4, |index| index.number & 7) << 3 | base;
    let Some(base) = memory.base else {
        out.extend([modrm | 4, sib(5)]);
        return (memory.displacement, 4);
    };
    if memory.is_ip_relative() {
        out.push(modrm | 5);
        return (memory.displacement, 4);
    }
    let (base, scale) = (base.number & 7, i32::from(scale));
    let (mode, stored) = match memory.displacement.known().map(|known| known as i32) {
        Some(0) if base != 5 && style.displacement == 0 => (0x00, (memory.displacement, 0)),
        Some(known) if style.displacement < 4 && known % scale == 0 && i8::try_from(known / scale).is_ok() => {
            (0x40, (Value::number(i64::from(known / scale)), 1))
        }
        None if style.displacement == 1 => (0x40, (memory.displacement, 1)),
        _ => (0x80, (memory.displacement, 4)),
    };
    if memory.index.is_some() || base == 4 || style.sib {
        out.extend([modrm | mode | 4, sib(base)]);
    } else {
        out.push(modrm | mode | base);
    }
    stored
}

/// The NOP that assemblers use to fill `length` bytes, from 1 to 15.
pub fn nop(length: usize) -> Bytes {
    let core: &[u8] = match length {
        ..=2 => &[0x90],
        3 => &[0x0f, 0x1f, 0x00],
        4 => &[0x0f, 0x1f, 0x40, 0x00],
        5 | 6 => &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        7 => &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        8 | 9 => &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        _ => &[0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    };
    std::iter::repeat_n(0x66, length - core.len()).chain(core.iter().copied()).collect()
}
