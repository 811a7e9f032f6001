//! Operands in Intel syntax, as GNU as, MASM, NASM and the disassemblers spell them.

use super::cursor::{Cursor, split_word};
use super::expression::{Parser, Terms};
use super::instruction::{Statement, checked_address};
use super::registers::register;
use super::spelling::closest;
use super::symbols::Symbol;
use super::{Context, Dialect, Fault, Result, keyword, quote};
use crate::encoder::{Class, Memory, Operand, Register, Value};
use crate::{Severity, Syntax};

/// What the keywords and brackets of an operand say, wherever in it they stand.
#[derive(Default)]
pub struct Attributes {
    size: u8,
    /// The size that a symbol's type gives.
    implied_size: u8,
    /// The size in bytes that the displacement should have.
    displacement: u8,
    segment: Option<Register>,
    bracketed: bool,
    offset: bool,
    broadcast: bool,
    far: bool,
    /// Whether it is x87 state in its 16-bit format.
    short_state: bool,
    /// Whether an address without registers is relative to `rip`, if the text says.
    relative: Option<bool>,
}

impl Attributes {
    /// Takes what the conventions of tools say about a name, whose definition is often cut off from a paste.
    pub fn note_symbol(&mut self, name: &str, symbol: &mut Symbol) {
        let (kind, digits) = name.split_once('_').unwrap_or_default();
        let number = i64::from_str_radix(digits, 16).ok().filter(|_| !symbol.declared && symbol.labels.is_empty());
        match (kind, number) {
            // IDA names stack slots after their offsets, and data after its type.
            ("var", Some(offset)) if self.bracketed => symbol.value = Some(Value::number(offset.wrapping_neg())),
            ("arg", Some(offset)) if self.bracketed => symbol.value = Some(Value::number(offset.wrapping_add(8))),
            (_, Some(_)) => symbol.size = size_keyword(kind).unwrap_or(0),
            _ => {}
        }
        self.implied_size = self.implied_size.max(symbol.size);
        // Only debuggers and .NET write such names, and they mean a place relative to `rip`.
        if name == "reloc" || name.contains('!') || name.contains(" (0") || name.contains(':') && !name.contains("::") {
            self.relative = Some(true);
        }
        // MSVC's stack slots, which are seldom far.
        if name.ends_with('$') && symbol.value.is_none() {
            self.displacement = 1;
        }
    }
}

const SIZES: [(&str, u8); 19] = [
    ("dword", 4),
    ("qword", 8),
    ("byte", 1),
    ("word", 2),
    ("xmmword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
    ("fword", 6),
    ("tbyte", 10),
    ("tword", 10),
    ("xword", 10),
    ("oword", 16),
    ("yword", 32),
    ("zword", 64),
    ("mmword", 8),
    ("gword", 8),
    ("bword", 8),
    ("real4", 4),
    ("real8", 8),
];

/// The size in bytes that `word` names.
pub fn size_keyword(word: &str) -> Option<u8> {
    SIZES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, size)| *size)
}

pub fn operand(text: &str, statement: &mut Statement, context: &mut Context) -> Result<Operand> {
    if let Some(register) = register(text) {
        return Ok(Operand::Register(register));
    }
    if let Some(fault) = keyword_typo(text) {
        return Err(fault);
    }
    let suspects = context.suspects.len();
    let mut parser = Parser::new(text, context);
    let terms = parser.relocated()?;
    parser.cursor.finish()?;
    let attributes = parser.attributes;
    let request = &mut statement.request;

    let symbolic = terms.value.symbol.is_some() && terms.value.minus.is_none();
    let names_data = symbolic && context.syntax != Syntax::Nasm && terms.value.symbol != Some(super::Symbols::HERE);
    if !attributes.bracketed {
        match terms.registers {
            [Some((register, None)), None] if terms.value.known() == Some(0) => return Ok(Operand::Register(register)),
            [Some(_), _] => return Err(Fault::new(text, format!("an address needs brackets: `[{text}]`"))),
            _ if attributes.offset || !(names_data || attributes.segment.is_some()) => {
                // NASM lets the immediate carry the size: `mov [rax], dword 1`.
                request.implied_size = request.implied_size.max(attributes.size);
                context.suspects.truncate(if attributes.offset { suspects } else { usize::MAX });
                return Ok(Operand::Immediate(terms.value));
            }
            _ => {}
        }
    }

    if let (Some(id), false, 0, None) = (terms.value.symbol, attributes.bracketed, attributes.size, attributes.segment)
        && context.dialect == Dialect::Plain
        && context.suspects.len() == suspects
        && !context.symbols.is_defined(id)
    {
        let name = quote(context.symbols.name(id));
        let message =
            format!("{name} is not defined, so it is read as memory; if it is a constant, define it with `=`");
        context.suspect(id, Severity::Warning, text, message);
    }

    let mut memory = address(terms).and_then(checked_address).map_err(|message| Fault::new(text, message))?;
    (memory.size, memory.segment) = (attributes.size, attributes.segment);
    let segment = attributes.segment.map(|segment| segment.number);
    if memory.is_absolute() && !matches!(segment, Some(4 | 5)) {
        // IDA writes `cs:name` for an address relative to `rip`.
        let by_default =
            symbolic && (segment == Some(1) || context.dialect == Dialect::Masm || context.default_relative);
        // Debuggers print the address that such an operand comes to.
        let resolved = !memory.has_near_displacement()
            && context.address.map_or(context.bare_hex || context.dialect == Dialect::DotNet, |address| {
                i32::try_from(terms.value.constant.wrapping_sub_unsigned(address)).is_ok()
            })
            && !statement.name.eq_ignore_ascii_case("movabs");
        if attributes.relative.unwrap_or(by_default || resolved) {
            (memory.base, memory.segment) = (Some(Register::RIP), None);
            if let Some(address) = memory.displacement.known() {
                memory.displacement = Value::of(context.symbols.intern(&format!("{address:#x}")));
            }
        }
    }
    if memory.is_ip_relative() {
        context.suspects.truncate(suspects);
    }
    request.implied_size = request.implied_size.max(attributes.implied_size);
    request.style.displacement = request.style.displacement.max(attributes.displacement);
    request.broadcast = request.broadcast.or(attributes.broadcast.then_some(0));
    statement.far |= attributes.far;
    if attributes.short_state {
        let _ = request.prefixes.try_push(0x66);
    }
    Ok(Operand::Memory(memory))
}

/// Finds a misspelled keyword before an address, which could otherwise pass for a symbol: `qwrd [rax]`.
fn keyword_typo(text: &str) -> Option<Fault> {
    let (first, rest) = split_word(text);
    let (typed, meant) = match size_keyword(first) {
        Some(_) => (split_word(rest).0, &mut ["ptr"].into_iter() as &mut dyn Iterator<Item = _>),
        None => (first, &mut SIZES.iter().map(|(name, _)| *name) as _),
    };
    let after = text.split_once(typed).filter(|_| typed.len() > 1 && !typed.eq_ignore_ascii_case("ptr"))?.1;
    if !after.starts_with(" [") && !Cursor::new(after).eat_word("ptr") {
        return None;
    }
    let meant = closest(typed, meant)?;
    Some(Fault::new(typed, format!("unknown keyword {}; did you mean `{meant}`?", quote(typed))))
}

/// Tells the base from the index.
fn address(terms: Terms) -> std::result::Result<(Memory, i64), &'static str> {
    let (base, index) = match terms.registers {
        [None, _] => (None, None),
        [Some((only, None)), None] if !only.is_vector() => (Some(only), None),
        [Some((only, Some(factor @ (3 | 5 | 9)))), None] => (Some(only), Some((only, Some(factor - 1)))),
        [only, None] => (None, only),
        [Some(first @ (_, Some(_))), Some((second, None))] => (Some(second), Some(first)),
        [Some(first @ (one, None)), Some((other, None))]
            if one.is_vector() || other.number == 4 && !other.is_vector() =>
        {
            (Some(other), Some(first))
        }
        [Some((first, None | Some(1))), second] => (Some(first), second),
        [first, Some((second, Some(1)))] => (Some(second), first),
        _ => return Err("only one register of an address can be multiplied"),
    };
    let factor = index.and_then(|(_, factor)| factor).unwrap_or(1);
    Ok((Memory { base, index: index.map(|(index, _)| index), displacement: terms.value, ..Memory::default() }, factor))
}

impl Parser<'_, '_> {
    /// Reads an expression and NASM's `wrt ..plt` after it.
    fn relocated(&mut self) -> Result<Terms> {
        let terms = self.expression(0)?;
        if self.cursor.eat_word("wrt") {
            self.cursor.take(self.cursor.word().len());
        }
        Ok(terms)
    }

    /// Takes the keywords before an operand of an expression, then the operand if it is one that only Intel syntax has.
    pub(super) fn intel_operand(&mut self) -> Result<Option<Terms>> {
        loop {
            let start = self.cursor;
            if self.cursor.eat(b'[') {
                self.attributes.bracketed = true;
                let inner = self.relocated()?;
                return self.cursor.close(start, b']').map(|()| Some(inner));
            }
            if !start.peek().is_some_and(|first| first.is_ascii_alphabetic() || first == b'%') {
                return Ok(None);
            }
            self.cursor.eat(b'%');
            let word = self.cursor.take(self.cursor.word().len());
            match register(word) {
                Some(segment) if segment.class == Class::Segment && self.cursor.eat(b':') => {
                    self.attributes.segment = Some(segment);
                }
                Some(register) => {
                    let register = stack_register(register, &mut self.cursor)?;
                    return Ok(Some(Terms { registers: [Some((register, None)), None], ..Terms::default() }));
                }
                None if self.keyword(word) => {}
                None => {
                    self.cursor = start;
                    return Ok(None);
                }
            }
        }
    }

    /// Acts on `word`, which has just been taken, if it is a keyword and not a symbol of the same name.
    fn keyword(&mut self, word: &str) -> bool {
        let (cursor, attributes) = (&mut self.cursor, &mut self.attributes);
        if word.eq_ignore_ascii_case("flat") {
            return cursor.eat(b':');
        }
        if matches!(cursor.peek(), None | Some(b']' | b')' | b'*' | b'+' | b':')) {
            return false;
        }
        if let Some(size) = size_keyword(word) {
            let ptr = cursor.eat_word("ptr");
            attributes.broadcast |= cursor.eat_word("bcst");
            if attributes.bracketed && !ptr {
                attributes.displacement = size.min(4)
            } else {
                attributes.size = size
            }
            return true;
        }
        match keyword(word).as_str() {
            "offset" | "imagerel" if !matches!(cursor.peek(), Some(b'[' | b'-')) => attributes.offset = true,
            "rel" | "reloc" => attributes.relative = Some(true),
            "abs" => attributes.relative = Some(false),
            "far" => attributes.far = true,
            "ptr" | "near" | "short" | "strict" | "nosplit" => {}
            "fpuenv14" | "fpustate94" => attributes.short_state = true,
            "fpuenv28" | "fpustate108" | "mem384" => {}
            _ => return false,
        }
        true
    }
}

/// Takes the `(1)` of `st(1)`.
pub fn stack_register(register: Register, cursor: &mut Cursor) -> Result<Register> {
    let start = *cursor;
    if register.class != Class::Float || !cursor.eat(b'(') {
        return Ok(register);
    }
    let Some(digit @ b'0'..=b'7') = cursor.peek() else {
        return Err(cursor.unexpected("; there are `st(0)` to `st(7)`"));
    };
    cursor.take(1);
    cursor.close(start, b')').map(|()| Register { number: digit - b'0', ..register })
}
