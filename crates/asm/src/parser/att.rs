//! Operands in AT&T syntax.

use super::cursor::Cursor;
use super::expression::Parser;
use super::instruction::{Statement, checked_address};
use super::intel::stack_register;
use super::registers::register;
use super::spelling::mistyped_register;
use super::{Context, Fault, Result, Symbols, keyword, quote};
use crate::Severity;
use crate::encoder::{Class, Memory, Operand, Register};

pub fn operand(text: &str, statement: &Statement, context: &mut Context) -> Result<Operand> {
    let mut parser = Parser::new(text, context);
    parser.cursor.eat(b'*');
    if register(parser.cursor.rest).is_some() {
        return Err(missing_percent(parser.cursor.rest));
    }
    let mut memory = Memory::default();
    if parser.cursor.eat(b'$') {
        let value = parser.value()?;
        return parser.cursor.finish().map(|()| Operand::Immediate(value));
    }
    if let Some(register) = take_register(&mut parser.cursor)? {
        if register.class != Class::Segment || !parser.cursor.eat(b':') {
            return parser.cursor.finish().map(|()| Operand::Register(register));
        }
        memory.segment = Some(register);
    }

    let mut inside = parser.cursor;
    let only_registers =
        inside.eat(b'(') && (matches!(inside.peek(), Some(b'%' | b',')) || register(inside.word()).is_some());
    if inside.peek() == Some(b'[') {
        return Err(Fault::new(text, "AT&T syntax writes an address as `offset(%base,%index,scale)`, without `[ ]`"));
    } else if !only_registers {
        memory.displacement = parser.value()?;
    }
    let (opened, mut factor) = (parser.cursor, 1);
    if parser.cursor.eat(b'(') {
        memory.base = take_register(&mut parser.cursor)?;
        if parser.cursor.eat(b',') {
            memory.index = take_register(&mut parser.cursor)?;
            if (parser.cursor.eat(b',') || memory.index.is_none()) && parser.cursor.peek() != Some(b')') {
                factor = parser.value()?.known().unwrap_or(0);
            }
        }
        parser.cursor.close(opened, b')')?;
    }
    parser.cursor.finish()?;

    let is_bare_number = text.starts_with(|first: char| first.is_ascii_digit())
        && memory.is_absolute()
        && !keyword(statement.name).starts_with("lea");
    if is_bare_number && matches!(memory.displacement.known(), Some(1..0x10000)) && context.address.is_none() {
        let message = format!("{} is read as an address; did you mean the immediate `${text}`?", quote(text));
        context.suspect(Symbols::UNKNOWN, Severity::Warning, text, message);
    }
    let port = Register { class: Class::Word, number: 2 };
    if memory.base == Some(port) && statement.name.starts_with(['i', 'o', 'I', 'O']) {
        return Ok(Operand::Register(port));
    }
    checked_address((memory, factor)).map(Operand::Memory).map_err(|message| Fault::new(text, message))
}

fn missing_percent(name: &str) -> Fault {
    Fault::new(name, format!("in AT&T syntax a register needs a percent sign: `%{name}`"))
}

fn take_register(cursor: &mut Cursor) -> Result<Option<Register>> {
    let start = *cursor;
    if !cursor.eat(b'%') {
        let mut after = start;
        let word = after.take(start.word().len());
        let stands_alone = matches!(after.peek(), Some(b',' | b')'));
        return if stands_alone && register(word).is_some() { Err(missing_percent(word)) } else { Ok(None) };
    }
    let name = cursor.take(cursor.word().len());
    // objdump calls the debug registers `db0` and so on.
    let found = register(name).or_else(|| register(&format!("dr{}", name.strip_prefix("db")?)));
    let message = || mistyped_register(name).unwrap_or_else(|| format!("unknown register {}", quote(name)));
    stack_register(found.ok_or_else(|| Fault::new(name, message()))?, cursor).map(Some)
}
