//! Chooses among the forms of a mnemonic.

use super::emit::{Encoded, emit, nop};
use super::form::{Class, Field, Form, OperandSpec, flag, scheme};
use super::request::{Memory, Operand, Register, Request, Rounding, Style, Value};
use super::table::Mnemonic;

/// The forms that take some operands. No mnemonic has more than a dozen for one list of them.
type Forms = arrayvec::ArrayVec<(Form, &'static [OperandSpec]), 16>;

/// Why a request has no encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    /// No form takes these operands.
    Operands,
    /// Forms with memory operands of different sizes do.
    AmbiguousSize,
    /// A form does, but x86 has no bits for the combination, for this reason.
    Unencodable(&'static str),
}

/// Encodes `request`: in `length` bytes if some form or style allows that, else as GNU as would.
pub fn encode(mnemonic: Mnemonic, request: &Request, length: Option<usize>) -> Result<Encoded, Mismatch> {
    let mut forms = Forms::new();
    forms.extend(matches(mnemonic, request).take(forms.capacity()));
    if let Some(size) = memory_size(&forms, request)? {
        forms.retain(|(form, _)| form.memory_size == size);
    }

    let mut best: Result<(_, Encoded), _> = Err(Mismatch::Operands);
    for (form, slots) in &forms {
        match emit(form, slots, request, request.style) {
            Ok(encoded) => {
                let rank = (reluctance(form, slots, request), encoded.bytes.len());
                if best.as_ref().map_or(true, |(best, _)| rank < *best) {
                    best = Ok((rank, encoded));
                }
            }
            Err(reason) if best.is_err() => best = Err(Mismatch::Unencodable(reason)),
            Err(_) => {}
        }
    }
    let (_, best) = best?;

    let Some(length) = length.filter(|&length| length != best.bytes.len()) else { return Ok(best) };
    // Disassemblers print NOPs of many lengths alike, and leave out their prefixes.
    let is_nop = mnemonic.name() == "nop" || *best.bytes == [0x66, 0x90];
    if is_nop && request.memory().is_none() {
        return Ok(Encoded { bytes: nop(length), ..best });
    }
    let styles = [(false, false), (true, false), (false, true)]
        .into_iter()
        .flat_map(|(long_prefix, sib)| [0, 1, 4].map(|displacement| Style { displacement, long_prefix, sib }));
    // A prefix that changes what an instruction does would have shown in its text.
    let meaning = |form: &Form| (form.width, form.has(flag::ADDRESS32));
    for style in styles {
        let mut encodings = (forms.iter())
            .filter(|(form, _)| meaning(form) == meaning(&best.form))
            .filter_map(|(form, slots)| emit(form, slots, request, style).ok());
        if let Some(encoded) = encodings.find(|encoded| encoded.bytes.len() == length) {
            return Ok(encoded);
        }
    }
    let is_plain = request.memory().is_some_and(|memory| memory.displacement.known().is_some());
    Ok(if is_nop && is_plain { Encoded { bytes: nop(length), ..best } } else { best })
}

/// The forms that take the operands of `request`.
pub(super) fn matches(mnemonic: Mnemonic, request: &Request) -> impl Iterator<Item = (Form, &'static [OperandSpec])> {
    mnemonic.entries().filter_map(|entry| {
        let slots = entry.slots();
        let fit = slots.len() == request.operands.len() && slots.iter().zip(&request.operands).all(fits);
        fit.then(|| (entry.form(), slots)).filter(|(form, _)| allows(form, slots, request))
    })
}

/// Settles the size of a memory operand that is written without one.
fn memory_size(forms: &Forms, request: &Request) -> Result<Option<u8>, Mismatch> {
    if request.memory().is_none_or(|memory| memory.size != 0 && request.broadcast.is_none()) {
        return Ok(None);
    }
    let mut sizes = forms.iter().map(|(form, _)| form.memory_size);
    if sizes.clone().min() == sizes.clone().max() {
        return Ok(None);
    }
    let default = forms.iter().rfind(|(form, _)| form.has(flag::DEFAULT_SIZE)).map(|(form, _)| form.memory_size);
    sizes.find(|size| *size == request.implied_size).or(default).map(Some).ok_or(Mismatch::AmbiguousSize)
}

/// What outweighs length in the choice of a form; less is better.
fn reluctance(form: &Form, slots: &[OperandSpec], request: &Request) -> u8 {
    let stores = matches!(slots, [OperandSpec::RegisterOrMemory(_) | OperandSpec::Register(_, Field::Rm), ..]);
    let against_wish = request.store_form.is_some_and(|wish| wish != stores)
        || request.style.displacement == 4 && slots == [OperandSpec::Branch(1)];
    4 * u8::from(against_wish) + 2 * u8::from(form.has(flag::LATE_VEX)) + u8::from(form.scheme == scheme::EVEX)
}

#[inline]
pub(super) fn fits((slot, operand): (&OperandSpec, &Operand)) -> bool {
    match (*slot, operand) {
        (OperandSpec::Register(class, _) | OperandSpec::RegisterOrMemory(class), Operand::Register(register)) => {
            register.class == class && register.number < Register::NO_INDEX
        }
        (OperandSpec::Fixed(class, number), Operand::Register(register)) => *register == Register { class, number },
        (OperandSpec::RegisterOrMemory(_) | OperandSpec::Memory | OperandSpec::SibMemory, Operand::Memory(memory)) => {
            !memory.index.is_some_and(Register::is_vector) && memory.has_near_displacement()
        }
        (OperandSpec::VectorMemory(class), Operand::Memory(memory)) => {
            memory.index.is_some_and(|index| index.class == class) && memory.has_near_displacement()
        }
        (OperandSpec::ImpliedMemory(number), Operand::Memory(memory)) => {
            memory.base.is_some_and(|base| base.number == number)
                && memory.index.is_none()
                && memory.displacement.known() == Some(0)
        }
        (OperandSpec::Offset, Operand::Memory(memory)) => memory.is_absolute(),
        (OperandSpec::Immediate(stored, extended), Operand::Immediate(value)) => {
            immediate_fits(*value, stored, extended)
        }
        (OperandSpec::One, Operand::Immediate(value)) => value.known() == Some(1),
        (OperandSpec::Nibble, Operand::Immediate(value)) => matches!(value.known(), Some(0..16)),
        (OperandSpec::Branch(_), Operand::Target) => true,
        _ => false,
    }
}

fn immediate_fits(value: Value, stored: u8, extended: u8) -> bool {
    let Some(value) = value.known() else { return stored >= extended.min(4) };
    let sign_extend = |value: i64, bytes: u8| value << (64 - 8 * bytes) >> (64 - 8 * bytes);
    let operand = sign_extend(value, extended);
    let is_signed_or_unsigned = operand == value || value >> (8 * extended) == 0;
    is_signed_or_unsigned && sign_extend(operand, stored) == operand
}

/// Whether `form` goes with everything in `request` beyond the kinds of its operands.
fn allows(form: &Form, slots: &[OperandSpec], request: &Request) -> bool {
    let memory = request.memory();
    let suffix_fits = match request.suffix {
        0 => !form.has(flag::NEEDS_SUFFIX),
        size @ 16.. => size == form.memory_size,
        size => size == form.width || size == form.memory_size && memory.is_some() && !request.has_integer_register(),
    };
    let size_fits = |memory: &Memory| {
        [0, form.memory_size].contains(&memory.size)
            || form.memory_size == 0
            || request.broadcast.is_some() && memory.size == form.element_size
    };
    let broadcast_fits = |count: u8| {
        memory.is_some() && form.element_size != 0 && (count == 0 || count == form.memory_size / form.element_size)
    };
    let rounding_fits = |rounding| {
        memory.is_none() && form.has(if rounding == Rounding::SuppressExceptions { flag::SAE } else { flag::ROUNDING })
    };
    let needs_evex = (request.registers().chain(memory.and_then(|memory| memory.index)))
        .any(|register| register.is_vector() && register.number >= 16);
    // Opcode 90 is a NOP, and would leave the high half of rax as it was.
    let exchanges_eax_with_itself = form.opcode == 0x90
        && slots.contains(&OperandSpec::Fixed(Class::Dword, 0))
        && request.registers().all(|register| register.number == 0);

    suffix_fits
        && request.operands.iter().all(|operand| !matches!(operand, Operand::Memory(memory) if !size_fits(memory)))
        && request.broadcast.is_none_or(broadcast_fits)
        && request.rounding.is_none_or(rounding_fits)
        && request.scheme.is_none_or(|scheme| scheme == form.scheme)
        && if request.mask == 0 { !form.has(flag::NEEDS_MASK) } else { form.has(flag::MASK) }
        && (!request.zeroing || form.has(flag::ZEROING))
        && (!needs_evex || form.scheme == scheme::EVEX)
        && !exchanges_eax_with_itself
}
