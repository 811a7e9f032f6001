//! Gives the operands of inline assembly their registers, as a compiler would.

use super::{Token, split};
use crate::assembler::assemble_within;
use crate::encoder::Class;
use crate::limits::Growth;
use crate::parser::{Context, evaluate, quote, register};
use crate::paste::preprocess::is_name;
use crate::text::{names, split_digits};
use crate::{Options, SourceLine, Syntax, register_name};
use iced_x86::Register;

/// The order in which general registers are handed out: that of arguments first.
const GENERAL: [u8; 15] = [7, 6, 2, 1, 8, 9, 0, 10, 11, 3, 12, 13, 14, 15, 5];

/// Where the vector and the mask registers start in a set of registers.
const VECTORS: u8 = 16;
const MASKS: u8 = 48;

/// The most operands that GCC allows, with room for labels.
const MOST_OPERANDS: usize = 64;

#[derive(Clone)]
enum Place {
    Register(u8),
    /// Memory that a register points to.
    Memory(u8),
    /// A number, a label or a slot on the stack, with what comes before it if it is an immediate.
    Text(&'static str, String),
}

#[derive(Clone)]
struct Operand {
    name: String,
    place: Place,
    /// The size of its type in bytes, or 0.
    size: u8,
}

pub(super) struct Operands<'a> {
    source: &'a [Token<'a>],
    growth: &'a mut Growth,
    /// Those of the statement in hand.
    list: Vec<Operand>,
    /// The registers that this statement uses, as bits.
    taken: u64,
    /// The register that each expression had in an earlier statement of the function.
    homes: Vec<(String, u8)>,
    statements: usize,
    /// Whether the statement is written for `-masm=intel`.
    is_intel: bool,
    /// Each with the index of its line.
    pub guesses: Vec<(usize, String)>,
}

/// The number of the register called `name` in a set of registers.
fn number_of(name: &str) -> Option<u8> {
    let register = register(name)?;
    Some(match register.class {
        Class::Mask => MASKS + register.number,
        _ if register.is_vector() => VECTORS + register.number,
        // The high bytes have numbers of their own.
        class => {
            class.integer_size().map(|_| if register.number < 16 { register.number } else { register.number % 4 })?
        }
    })
}

fn spell(number: u8, size: u8) -> &'static str {
    let (first, number) = match (number, size) {
        (MASKS.., _) => (Register::K0, number - MASKS),
        (VECTORS.., 64) => (Register::ZMM0, number - VECTORS),
        (VECTORS.., 32) => (Register::YMM0, number - VECTORS),
        (VECTORS.., _) => (Register::XMM0, number - VECTORS),
        (..4, 1) => (Register::AL, number),
        // The high bytes come between.
        (_, 1) => (Register::AH, number),
        (_, 2) => (Register::AX, number),
        (_, 4) => (Register::EAX, number),
        _ => (Register::RAX, number),
    };
    register_name(Register::try_from(first as usize + usize::from(number)).unwrap_or_default())
}

impl<'a> Operands<'a> {
    pub fn new(source: &'a [Token<'a>], growth: &'a mut Growth) -> Self {
        Self {
            source,
            growth,
            list: Vec::new(),
            taken: 0,
            homes: Vec::new(),
            statements: 0,
            is_intel: false,
            guesses: Vec::new(),
        }
    }

    /// Starts another function.
    pub fn forget(&mut self) {
        self.homes.clear();
    }

    /// Reads the outputs, inputs, clobbers and labels of a statement.
    pub fn declare(&mut self, parts: &[&[Token]], template: &[(String, usize)]) {
        self.statements += 1;
        self.list.clear();
        self.taken = 0;
        let is_intel = |text: &str| {
            let mut operands = crate::parser::split_operands(crate::parser::split_word(text).1);
            !text.contains(['|', '#'])
                && operands.any(|it| register(it).is_some() || it.contains("[%") && it.ends_with(']'))
        };
        self.is_intel = template.iter().any(|(text, _)| is_intel(text));
        let clobbers = parts.get(2).into_iter().flat_map(|part| part.iter().map(|token| token.0));
        let written = template.iter().flat_map(|(text, _)| names(text));
        for number in clobbers.chain(written).filter_map(|text| number_of(names(text).next()?)) {
            self.taken |= 1 << number;
        }
        let operands = parts.iter().take(2).flat_map(|part| split(part, ",")).filter(|it| !it.is_empty());
        let operands: Vec<_> = operands.take(MOST_OPERANDS).collect();
        let constraint = |tokens: &[Token]| -> String {
            let strings = tokens.iter().take_while(|token| token.0 != "(").filter(|token| token.0.starts_with('"'));
            strings.flat_map(|token| token.0.chars()).filter(|letter| !"\"=+&%".contains(*letter)).collect()
        };
        let fixed = |constraint: &str| "acdb..SD".find(constraint).filter(|_| constraint.len() == 1).map(|at| at as u8);
        operands.iter().filter_map(|it| fixed(&constraint(it))).for_each(|number| self.taken |= 1 << number);
        for tokens in operands {
            if !self.spend(4) {
                return;
            }
            let name = if let [("[", _), (name, _), ..] = tokens { name } else { "" };
            let value = &tokens[tokens.iter().position(|token| token.0 == "(").unwrap_or(0)..];
            let constraint = constraint(tokens);
            let place = fixed(&constraint).map(Place::Register).unwrap_or_else(|| self.place(&constraint, value));
            self.list.push(Operand { name: name.to_owned(), place, size: super::types::size_of(value, self.source) });
        }
        for &(label, _) in parts.get(3).into_iter().copied().flatten().filter(|it| is_name(it.0)).take(MOST_OPERANDS) {
            self.list.push(Operand { name: label.to_owned(), place: Place::Text("", label.to_owned()), size: 0 });
        }
    }

    fn place(&mut self, constraint: &str, value: &[Token]) -> Place {
        let text: String = value.iter().map(|token| token.0).collect();
        let allows = |letters: &str| constraint.contains(|letter| letters.contains(letter));
        if let Some(tied) = self.find(constraint.trim_matches(['[', ']'])) {
            return tied.place.clone();
        }
        let constant = || {
            let digits =
                value.iter().map(|it| if is_name(it.0) { it.0 } else { it.0.trim_end_matches(['u', 'U', 'l', 'L']) });
            let mut context = Context { syntax: Syntax::Nasm, ..Context::default() };
            evaluate(&digits.collect::<String>(), &mut context).ok()?.known()
        };
        if let Some(number) = allows("ingIJKLMNeZ").then(constant).flatten() {
            return Place::Text("$", number.to_string());
        }
        let free = match () {
            _ if constraint.starts_with('@') => return Place::Text("", String::new()),
            _ if allows("k") => self.take(&text, &mut (MASKS + 1..MASKS + 8)).map(Place::Register),
            _ if allows("xvY") => self.take(&text, &mut (VECTORS..MASKS)).map(Place::Register),
            _ if allows("Q") => self.take(&text, &mut (0..4)).map(Place::Register),
            _ if allows("rqRlgabcdSDX") => self.take(&text, &mut GENERAL.into_iter()).map(Place::Register),
            _ if allows("moVp") => self.take(&format!("&{text}"), &mut GENERAL.into_iter()).map(Place::Memory),
            _ if allows("inIJKLMNeZ") => {
                self.guess(value[0].1, format!("the value of {} is not known, and is taken to be 8", quote(&text)));
                return Place::Text("$", "8".into());
            }
            // The assembler refuses this.
            _ => return Place::Text("", format!("%{constraint}")),
        };
        free.unwrap_or_else(|| Place::Text("", format!("{}(%rsp)", 64 * self.list.len())))
    }

    /// The register that `expression` had before if that is free, else one of `choices`: if it can, one that no other
    /// expression had.
    fn take(&mut self, expression: &str, choices: &mut dyn Iterator<Item = u8>) -> Option<u8> {
        let owner = |number: u8| self.homes.iter().find(|home| home.1 == number).map(|home| home.0 == expression);
        let free = choices.filter(|number| self.taken >> number & 1 == 0);
        let number = free.min_by_key(|&number| owner(number).map_or(1, |is_own| if is_own { 0 } else { 2 }))?;
        self.homes.retain(|home| home.1 != number);
        self.homes.push((expression.to_owned(), number));
        self.taken |= 1 << number;
        Some(number)
    }

    fn find(&self, name: &str) -> Option<&Operand> {
        let named = || self.list.iter().find(|operand| operand.name == name && !name.is_empty());
        name.parse().map_or_else(|_| named(), |index: usize| self.list.get(index))
    }

    /// Charges as much work as assembling some `statements`, and says whether that is within the limit.
    fn spend(&mut self, statements: usize) -> bool {
        self.growth.exceeded |= statements > self.growth.statements;
        self.growth.statements = self.growth.statements.saturating_sub(statements);
        !self.growth.exceeded
    }

    fn guess(&mut self, line: usize, message: String) {
        if self.guesses.len() < crate::limits::ERRORS && self.guesses.iter().all(|guess| guess.1 != message) {
            self.guesses.push((line, message));
        }
    }

    /// The statement with its operands filled in. Where their types are not known, they get sizes that assemble.
    pub fn fill(&mut self, text: &str, line: usize) -> String {
        let (first, unsized_operands) = self.filled(text, 0, line);
        let count = unsized_operands.min(3);
        // Two bits choose each operand's size. Equal sizes are tried first.
        let choices = [0, 0x15, 0x2a, 0x3f].into_iter().chain(1..1 << (2 * count)).filter(|_| count > 0);
        for choice in choices {
            if !self.spend(1 + text.len() / 64) {
                break;
            }
            let statement = self.filled(text, choice, line).0;
            let mut growth = Growth { statements: 0, bytes: 0, ..Growth::default() };
            if !assemble_within(&[SourceLine::new(1, &statement)], &Options::default(), &mut growth).has_errors() {
                return statement;
            }
        }
        first
    }

    /// The statement for one `choice` of sizes, and how many operands that decides.
    fn filled(&mut self, mut text: &str, choice: u32, line: usize) -> (String, u32) {
        let (mut out, mut count) = (String::new(), 0);
        // Of `{att|intel}`, the first is read.
        while let Some(at) = text.find(['%', '{', '|', '}']) {
            out.push_str(&text[..at]);
            let (mark, rest) = text[at..].split_at(1);
            text = if mark == "|" { rest.split_once('}').map_or(rest, |(_, after)| after) } else { rest };
            if mark != "%" {
                out.push_str(if mark == "|" && text.len() == rest.len() { "|" } else { "" });
                continue;
            }
            let modifier = rest.chars().next().filter(char::is_ascii_alphabetic);
            let reference = &rest[modifier.map_or(0, |_| 1)..];
            let named = reference.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let (name, after) = named.unwrap_or_else(|| split_digits(reference));
            if name.is_empty() {
                let sign = rest.chars().next().filter(|sign| "%{|}=".contains(*sign));
                text = &rest[sign.map_or(0, |_| 1)..];
                out += &if sign == Some('=') { self.statements.to_string() } else { sign.unwrap_or('%').to_string() };
                continue;
            }
            text = after;
            let Some(Operand { place, size, .. }) = self.operand(name, &out) else {
                out.extend(["%", name]);
                continue;
            };
            let is_address =
                matches!(out.bytes().rev().take(32).find(|byte| b"()[]".contains(byte)), Some(b'(' | b'['));
            let operand = match (place, modifier) {
                (_, Some('z')) => ["q", "b", "w", "", "l"].get(usize::from(size)).unwrap_or(&"q").to_string(),
                (Place::Text(sign, text), None | Some('b' | 'w' | 'k' | 'q')) => format!("{sign}{text}"),
                (Place::Text(_, text), Some('n')) => format!("-{text}"),
                (Place::Text(_, text), _) => text,
                (Place::Memory(number), Some('H')) => format!("8(%{})", spell(number, 8)),
                (Place::Memory(number), _) | (Place::Register(number), Some('a')) => format!("(%{})", spell(number, 8)),
                (Place::Register(number @ ..4), Some('h')) => format!("%{}", spell(number, 1).replace('l', "h")),
                (Place::Register(number), _) => {
                    let forced = modifier.and_then(|letter| "bwkqxtg".find(letter)).map(|power| 1 << power);
                    let size = forced.or((is_address && number < VECTORS).then_some(8)).unwrap_or_else(|| {
                        let sizes = if number < VECTORS { [8, 4, 1, 2] } else { [16, 32, 64, 16] };
                        let first = sizes.iter().position(|known| *known == size).unwrap_or(0);
                        count += 1;
                        sizes[(first + (choice >> (2 * (count - 1).min(2))) as usize) % 4]
                    });
                    if forced.is_none()
                        && (VECTORS..MASKS).contains(&number)
                        && self.find(name).is_some_and(|it| it.size == 0)
                    {
                        let message =
                            "a vector's type is not declared here, so it gets the smallest register that fits";
                        self.guess(line, message.into());
                    }
                    format!("%{}", spell(number, size))
                }
            };
            out += &match operand.strip_suffix(')').and_then(|it| it.split_once("(%")) {
                _ if !self.is_intel => operand,
                Some((offset, base)) => format!("[{base}+{}]", if offset.is_empty() { "0" } else { offset }),
                None => operand.trim_start_matches(['%', '$']).to_owned(),
            };
        }
        (out + text, count)
    }

    /// The operand that `name` refers to. If the lists of operands were not pasted, it is made up.
    fn operand(&mut self, name: &str, before: &str) -> Option<Operand> {
        let is_made_up = self.list.iter().all(|operand| operand.name.starts_with('%'));
        if !is_made_up {
            return self.find(name).cloned();
        }
        let name = format!("%{name}");
        if self.find(&name).is_none() && !before.starts_with('j') {
            let place = Place::Register(self.take(&name, &mut GENERAL.into_iter())?);
            self.list.push(Operand { name: name.clone(), place, size: 0 });
        }
        self.find(&name).cloned()
    }
}
