//! Constant expressions. In Intel syntax they also hold the registers of an address.

use super::cursor::{Cursor, is_name_byte, quoted_length};
use super::intel::Attributes;
use super::names::{group, name_length};
use super::number::{number, unescape};
use super::spelling::mistyped_register;
use super::{Context, Dialect, Fault, Result, Symbols, keyword, quote};
use crate::encoder::{Register, Value};
use crate::text::{is_decimal, is_hex};
use crate::{Severity, Syntax, limits};

/// A value plus up to two registers, each with the factor written beside it.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub value: Value,
    pub registers: [Option<(Register, Option<i64>)>; 2],
}

impl From<Value> for Terms {
    fn from(value: Value) -> Self {
        Self { value, registers: [None; 2] }
    }
}

impl Terms {
    fn known(self) -> Option<i64> {
        self.value.known().filter(|_| self.registers[0].is_none())
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    /// Holds for the orderings whose bits are set: less, equal, greater.
    Compare(u8),
    Both,
    Either,
}

/// The value of an expression without registers.
pub fn evaluate(text: &str, context: &mut Context) -> Result<Value> {
    let mut parser = Parser::new(text, context);
    let value = parser.value()?;
    parser.cursor.finish().map(|()| value)
}

pub struct Parser<'a, 'c> {
    pub cursor: Cursor<'a>,
    pub context: &'c mut Context,
    pub attributes: Attributes,
    depth: usize,
    /// Whether a comparison has been read, after which `<` opens no template arguments.
    compares: bool,
}

impl<'a, 'c> Parser<'a, 'c> {
    pub fn new(text: &'a str, context: &'c mut Context) -> Self {
        Self { cursor: Cursor::new(text), context, attributes: Attributes::default(), depth: 0, compares: false }
    }

    pub fn value(&mut self) -> Result<Value> {
        let text = self.cursor.rest;
        let terms = self.expression(0)?;
        if terms.registers[0].is_some() {
            return Err(Fault::new(text, "a register cannot be used here"));
        }
        Ok(terms.value)
    }

    /// Reads operators that bind at least as tightly as `level`, and their operands.
    pub fn expression(&mut self, level: u8) -> Result<Terms> {
        let mut left = self.operand()?;
        while let Some((operator, length)) = self.operator() {
            let binding = self.binding(operator);
            if binding < level {
                break;
            }
            let token = self.cursor.take(length);
            self.compares |= matches!(operator, Operator::Compare(_));
            let right = self.expression(binding + 1)?;
            left = self.apply(operator, left, right).map_err(|message| Fault::new(token, message))?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(Operator, usize)> {
        use Operator::*;
        let att = self.context.syntax == Syntax::Att;
        Some(match self.cursor.rest.as_bytes() {
            // `8[rax]` and `[rax][rbx]` are sums.
            [b'[', ..] if !att => (Add, 0),
            [b'+', ..] => (Add, 1),
            [b'-', ..] => (Subtract, 1),
            [b'*', ..] => (Multiply, 1),
            [b'/', ..] => (Divide, 1),
            [b'%', next, ..] if !next.is_ascii_alphabetic() => (Remainder, 1),
            [b'<', b'<', ..] => (ShiftLeft, 2),
            [b'>', b'>', ..] => (ShiftRight, 2),
            [b'&', b'&', ..] => (Both, 2),
            [b'|', b'|', ..] => (Either, 2),
            [b'&', ..] => (And, 1),
            [b'|', ..] => (Or, 1),
            [b'^', ..] => (Xor, 1),
            [b'=', b'=', ..] => (Compare(0b010), 2),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Compare(0b101), 2),
            [b'<', b'=', ..] => (Compare(0b011), 2),
            [b'>', b'=', ..] => (Compare(0b110), 2),
            [b'=', ..] => (Compare(0b010), 1),
            [b'<', ..] => (Compare(0b001), 1),
            [b'>', ..] => (Compare(0b100), 1),
            [first, ..] if first.is_ascii_alphabetic() && !att => match keyword(self.cursor.word()).as_str() {
                "mod" => (Remainder, 3),
                "shl" => (ShiftLeft, 3),
                "shr" => (ShiftRight, 3),
                "and" => (And, 3),
                "or" => (Or, 2),
                "xor" => (Xor, 3),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// GNU as binds shifts and bitwise operators more tightly than sums; NASM follows C, and MASM does in part.
    fn binding(&self, operator: Operator) -> u8 {
        use Operator::*;
        let nasm = self.context.syntax == Syntax::Nasm;
        let gnu = !nasm && self.context.dialect != Dialect::Masm;
        match operator {
            Either => 1,
            Both => 2,
            Compare(_) => 3,
            And | Or | Xor if gnu => 9,
            Or => 4,
            Xor => 5,
            And => 6,
            ShiftLeft | ShiftRight if nasm => 7,
            Add | Subtract => 8,
            Multiply | Divide | Remainder | ShiftLeft | ShiftRight => 10,
        }
    }

    fn apply(&self, operator: Operator, left: Terms, right: Terms) -> std::result::Result<Terms, &'static str> {
        use Operator::*;

        let constant = match (operator, left.known(), right.known()) {
            (Add, ..) => return add(left, right),
            (Subtract, ..) if right.registers[0].is_none() => return add(left, negate(right.value).into()),
            (Multiply, _, Some(factor)) if left.registers[0].is_some() => return Ok(scale(left, factor)),
            (Multiply, Some(factor), _) if right.registers[0].is_some() => return Ok(scale(right, factor)),
            (Subtract, ..) => return Err("an address cannot subtract a register"),
            _ if left.registers[0].or(right.registers[0]).is_some() => {
                return Err("in an address, a register can only be added, or multiplied by 1, 2, 4 or 8");
            }
            (Divide | Remainder, _, Some(0)) => return Err("division by zero"),
            (Multiply, Some(a), Some(b)) => a.wrapping_mul(b),
            (Divide, Some(a), Some(b)) => a.wrapping_div(b),
            (Remainder, Some(a), Some(b)) => a.wrapping_rem(b),
            (ShiftLeft, Some(a), Some(b)) => a.unbounded_shl(b.try_into().unwrap_or(64)),
            (ShiftRight, Some(a), Some(b)) => (a as u64).unbounded_shr(b.try_into().unwrap_or(64)) as i64,
            (And, Some(a), Some(b)) => a & b,
            (Or, Some(a), Some(b)) => a | b,
            (Xor, Some(a), Some(b)) => a ^ b,
            (Both, Some(a), Some(b)) => i64::from(a != 0 && b != 0),
            (Either, Some(a), Some(b)) => i64::from(a != 0 || b != 0),
            (Compare(orderings), Some(a), Some(b)) => {
                let holds = i64::from(orderings >> (a.cmp(&b) as i8 + 1) & 1 == 1);
                if self.context.syntax == Syntax::Nasm { holds } else { -holds }
            }
            _ => return Ok(Value::of(Symbols::UNKNOWN).into()),
        };
        Ok(Value::number(constant).into())
    }

    fn operand(&mut self) -> Result<Terms> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this expression nests more than {} deep, which is the limit", limits::NESTING);
            return Err(Fault::new(self.cursor.rest, message));
        }
        let terms = self.unary();
        self.depth -= 1;
        terms
    }

    fn unary(&mut self) -> Result<Terms> {
        if self.context.syntax != Syntax::Att
            && let Some(terms) = self.intel_operand()?
        {
            return Ok(terms);
        }
        let start = self.cursor;
        match start.peek() {
            Some(sign @ (b'+' | b'-' | b'~' | b'!')) => {
                let token = self.cursor.take(1);
                let (operator, left) = match sign {
                    b'+' => (Operator::Add, 0),
                    b'-' => (Operator::Subtract, 0),
                    b'~' => (Operator::Xor, -1),
                    _ => (Operator::Compare(0b010), 0),
                };
                let right = self.operand()?;
                let mut terms = self.apply(operator, Value::number(left).into(), right);
                if let (Ok(terms), b'!') = (&mut terms, sign) {
                    terms.value.constant &= 1;
                }
                terms.map_err(|message| Fault::new(token, message))
            }
            Some(b'(') if !start.rest.starts_with("(anonymous ") => {
                self.cursor.take(1);
                let inner = self.expression(0)?;
                self.cursor.close(start, b')').map(|()| inner)
            }
            Some(b'"' | b'\'') => self.quoted().map(Terms::from),
            Some(b'0'..=b'9') => self.numeral().map(Terms::from),
            Some(byte) if is_name_byte(byte) || byte == b'(' || byte == b'<' && group(start.rest.as_bytes()) > 0 => {
                self.name().map(Terms::from)
            }
            _ => Err(start.unexpected("")),
        }
    }

    fn quoted(&mut self) -> Result<Value> {
        let rest = self.cursor.rest;
        let Some(length) = quoted_length(rest.as_bytes()) else {
            // GNU as needs no closing apostrophe.
            let &[b'\'', character @ ..0x80, ..] = rest.as_bytes() else {
                return Err(Fault::new(rest, "the closing quote is missing"));
            };
            self.cursor.take(2);
            return Ok(Value::number(character.into()));
        };
        let token = self.cursor.take(length);
        let text = &token[1..length - 1];
        if token.starts_with('"') && self.context.syntax != Syntax::Nasm {
            // A relocation may follow the quotes: `"name"@PLT`.
            self.cursor.take(if self.cursor.peek() == Some(b'@') { self.cursor.word().len() } else { 0 });
            return Ok(Value::of(self.context.symbols.intern(text)));
        }
        let mut bytes: Vec<u8> = unescape(text).take(9).collect();
        if bytes.len() > 8 {
            return Err(Fault::new(token, "a character constant holds at most 8 bytes"));
        }
        if self.context.dialect != Dialect::Masm {
            bytes.reverse();
        }
        Ok(Value::number(bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte))))
    }

    fn numeral(&mut self) -> Result<Value> {
        let length = self.cursor.rest.bytes().take_while(|&byte| is_name_byte(byte) || byte == b'`').count();
        let word = self.cursor.take(length);
        if !self.context.bare_hex
            && let Some(label) = self.context.symbols.numbered_reference(word)
        {
            return Ok(Value::of(label));
        }
        number(word, self.context).map(Value::number).ok_or_else(|| {
            let hint = if is_decimal(word) && word.starts_with('0') {
                "; a leading zero makes it octal".to_owned()
            } else if word.len() > 18 {
                " that fits in 64 bits".to_owned()
            } else if is_hex(word) {
                format!("; did you mean `0x{word}`?")
            } else {
                String::new()
            };
            Fault::new(word, format!("{} is not a number{hint}", quote(word)))
        })
    }

    fn name(&mut self) -> Result<Value> {
        let start = self.cursor;
        let name = self.cursor.take(if self.compares { start.word().len() } else { name_length(start.rest) });
        match name.as_bytes() {
            [] => return Err(start.unexpected("")),
            b"." | b"$" => return Ok(Value::of(Symbols::HERE)),
            [b'$', b'0'..=b'9', ..] => {
                let message = "only AT&T syntax puts `$` before an immediate, and `%` before each register";
                return Err(Fault::new(name, message));
            }
            _ => {}
        }
        if let Some(constant) = number(name, self.context).filter(|_| self.context.bare_hex) {
            return Ok(Value::number(constant));
        }
        let symbols = &mut self.context.symbols;
        let id = symbols.numbered_reference(name).unwrap_or_else(|| symbols.intern(name));
        self.attributes.note_symbol(name, &mut symbols[id]);
        if !symbols.is_defined(id) {
            if self.context.syntax != Syntax::Att
                && let Some(message) = mistyped_register(name)
            {
                self.context.suspect(id, Severity::Error, name, message);
            }
            // Typographic dashes and the like would otherwise pass for letters.
            if let Some(odd) =
                name.chars().find(|letter| matches!(letter, '\u{80}'..'\u{c0}' | '×' | '\u{2000}'..'\u{3001}'))
            {
                return Err(Fault::new(name, format!("unexpected character `{odd}` (U+{:04X})", u32::from(odd))));
            }
        }
        Ok(self.context.symbols.value(id))
    }
}

fn negate(value: Value) -> Value {
    Value { constant: value.constant.wrapping_neg(), symbol: value.minus, minus: value.symbol }
}

fn add(left: Terms, right: Terms) -> std::result::Result<Terms, &'static str> {
    let mut all = left.registers.into_iter().chain(right.registers).flatten();
    let registers = [all.next(), all.next()];
    if all.next().is_some() {
        return Err("an address holds at most two registers");
    }
    let (a, b) = (left.value, right.value);
    let join = |a, b| if Option::and(a, b).is_some() { Some(Symbols::UNKNOWN) } else { a.or(b) };
    let (symbol, minus) = (join(a.symbol, b.symbol), join(a.minus, b.minus));
    let constant = a.constant.wrapping_add(b.constant);
    let cancels = symbol == minus && symbol != Some(Symbols::UNKNOWN);
    Ok(Terms { value: if cancels { Value::number(constant) } else { Value { constant, symbol, minus } }, registers })
}

fn scale(terms: Terms, factor: i64) -> Terms {
    let scaled = |(register, old): (Register, Option<i64>)| (register, Some(old.unwrap_or(1).wrapping_mul(factor)));
    Terms {
        value: Value { constant: terms.value.constant.wrapping_mul(factor), ..terms.value },
        registers: terms.registers.map(|register| register.map(scaled)),
    }
}
