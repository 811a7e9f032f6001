//! One of Go's statements in Intel syntax. Registers have no size there, so the mnemonic's suffix gives it.

use super::operation::{Operation, operation};
use crate::paste::words::split_field;
use crate::text::{is_decimal, is_one_of};

const REGISTERS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

/// Bounds the recursion on prefixes.
const LONGEST_PREFIXED: usize = 200;

/// What a statement's meaning depends on.
#[derive(Default)]
pub struct Function {
    /// How many have come before. Each may use the same labels.
    pub number: usize,
    /// The bytes of its local variables.
    pub frame: u64,
    /// How many statements have come before, in all functions.
    pub position: usize,
    /// Whether the text is a source file, and no tool's listing.
    pub is_source: bool,
}

impl Function {
    /// A name for its label that no other function's has. What follows a line break is not shown.
    pub fn label(&self, name: &str) -> String {
        format!("\"{name}\n{}\"", self.number)
    }

    /// The position of the statement that `2(PC)` means.
    pub fn relative(&self, operand: &str) -> Option<usize> {
        self.position.checked_add_signed(operand.strip_suffix("(pc)")?.parse().ok()?)
    }
}

fn register(name: &str, size: u8) -> Option<String> {
    if REGISTERS.contains(&name) {
        return Some(match size {
            1 => format!("{}l", name.trim_end_matches('x')),
            2 => name.to_owned(),
            4 => format!("e{name}"),
            _ => format!("r{name}"),
        });
    }
    if let Some(whole) = name.strip_suffix('b').filter(|whole| whole.len() > 1 && !whole.ends_with('b')) {
        return register(whole, 1);
    }
    let (letter, number) = name.split_at_checked(1).filter(|(_, number)| is_decimal(number))?;
    match letter {
        "r" => Some(format!("{name}{}", ["", "b", "w", "", "d"].get(usize::from(size)).unwrap_or(&""))),
        "x" | "y" | "z" => Some(format!("{letter}mm{number}")),
        "m" => Some(format!("mm{number}")),
        _ => None,
    }
}

fn is_vector(operand: &str) -> bool {
    operand.starts_with(['x', 'y', 'z', 'k', 'm']) && is_decimal(&operand[1..])
}

/// A name that the assembler reads as one symbol.
fn symbol(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' }).collect()
}

/// The value of an expression that holds only numbers.
pub fn constant(text: &str) -> Option<i64> {
    crate::parser::evaluate(text, &mut Default::default()).ok()?.known()
}

/// `name+8(SP)`, `(2*8)(AX)(CX*4)` or `table+8(SB)` as an address in brackets.
fn memory(operand: &str, function: &Function) -> Option<String> {
    let (mut offset, mut terms) = (operand, Vec::new());
    while let Some((before, inside)) = offset.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        let (name, scale) = inside.split_once('*').map_or((inside, None), |(name, scale)| (name, Some(scale)));
        // Arguments lie above the return address, the saved `rbp` and the frame.
        let name = match name.trim_ascii() {
            "sb" | "ip" => "rip".to_owned(),
            "fp" => format!("rsp+{}", function.frame + if function.frame > 0 { 16 } else { 8 }),
            "tls" => return Some("fs:[0]".to_owned()),
            name => match register(name, 8) {
                Some(name) => name,
                None => break,
            },
        };
        terms.push(scale.map_or(name.clone(), |scale| format!("{name}*{scale}")));
        offset = before.trim_ascii_end();
    }
    terms.reverse();
    // The number is the longest end that is one. A name may hold signs and brackets too.
    let starts = [0].into_iter().chain(offset.match_indices(['+', '-']).map(|(at, _)| at)).take(16);
    let number = starts.filter_map(|at| Some((at, constant(&offset[at..])?))).next();
    let (name, number) = number.map_or((offset, 0), |(at, number)| (&offset[..at], number));
    match &**terms.first()? {
        _ if name.is_empty() => {}
        "rip" => terms.push(symbol(name)),
        // With a name, `SP` is the top of the frame.
        "rsp" if number < 0 && function.is_source => terms.push(function.frame.to_string()),
        base if base.starts_with("rsp") && !name.contains('(') => {}
        // A constant from a header that is missing.
        _ => terms.push(symbol(name)),
    }
    Some(format!("[{}{number:+}]", terms.join("+")))
}

/// One statement in Intel syntax, and whether its operand size is a guess.
pub fn to_intel(code: &str, function: &Function) -> (String, bool) {
    let (name, operands) = split_field(code);
    let mut operands: Vec<_> = operands.split(',').map(str::trim_ascii).filter(|operand| !operand.is_empty()).collect();
    let has_vectors = operands.iter().any(|operand| is_vector(operand)) || name.contains("cvt");
    let (name, modifier) = name.split_once('.').unwrap_or((name, ""));
    let Operation { mnemonic, destination, source } = operation(name.trim_end_matches("_xmm"), has_vectors);
    let first = operands.first().copied().unwrap_or_default().trim_start_matches('$');
    match name {
        "nopl" | "nopw" if operands.is_empty() => return ("nop".to_owned(), false),
        "pcalign" => return (format!(".balign {first}"), false),
        "byte" | "word" | "long" | "quad" => return (format!(".{name} {first}"), false),
        "lock" | "rep" | "repn" if code.len() < LONGEST_PREFIXED => {
            return (format!("{} {}", name.replace("repn", "repne"), to_intel(split_field(code).1, function).0), false);
        }
        _ if (name == "call" || name.starts_with('j')) && register(first, 8).is_none() => {
            let target = (first.strip_suffix("(sb)").map(symbol))
                .or_else(|| function.relative(first).map(|position| format!(".L{position}")))
                .or_else(|| memory(first.trim_start_matches('*'), function).map(|m| format!("qword ptr {m}")))
                .or_else(|| first.parse::<u64>().ok().map(|offset| format!("{offset:#x}")))
                .or_else(|| register(first.strip_prefix('*')?, 8));
            let is_label = !first.is_empty() && !first.starts_with(|c: char| c.is_ascii_digit());
            let label = if is_label { function.label(first) } else { first.to_owned() };
            return (format!("{mnemonic} {}", target.unwrap_or(label)), false);
        }
        // Go's assembler picks these shorter forms.
        "movq" if function.is_source && operands.len() == 2 && operands[0].starts_with('$') && !has_vectors => {
            let shorter = match (constant(first), first.strip_suffix("(sb)").and(memory(first, function))) {
                (Some(0x8000_0000..=0xffff_ffff), _) => register(operands[1], 4).map(|to| format!("mov {to}, {first}")),
                (_, Some(address)) => register(operands[1], 8).map(|to| format!("lea {to}, {address}")),
                _ => None,
            };
            if let Some(text) = shorter {
                return (text, false);
            }
        }
        _ => {}
    }
    // Go writes sources first, except in comparisons.
    if mnemonic != "cmp" {
        let predicate =
            operands.pop_if(|last| mnemonic.starts_with("cmp") && constant(last.trim_start_matches('$')).is_some());
        operands.reverse();
        operands.extend(predicate);
    }
    let is_shift = is_one_of(&mnemonic, &["shl", "shr", "sal", "sar", "rol", "ror", "rcl", "rcr"]);
    let is_extension = destination == 0 && is_one_of(&mnemonic, &["movzx", "movsx"]);
    let mut text = if is_shift && operands.len() == 3 { format!("{mnemonic}d") } else { mnemonic.clone() };
    let mut is_guess = false;
    for (index, &operand) in operands.iter().enumerate() {
        let size = match index {
            0 if is_extension => 4,
            _ if is_extension => 1,
            0 => destination,
            _ if is_shift && index + 1 == operands.len() => 1,
            _ => source,
        };
        if index == 1 && operands.len() > 2 && operand.starts_with('k') && is_vector(operand) && !name.starts_with('k')
        {
            text += &format!("{{{operand}}}{}", if modifier.ends_with('z') { "{z}" } else { "" });
            continue;
        }
        let ptr = match name.as_bytes() {
            _ if modifier.starts_with("bcst") && (name.ends_with('q') || name.ends_with("pd")) => "qword bcst ",
            _ if modifier.starts_with("bcst") => "dword bcst ",
            [b'v', b'c', b'v', b't', .., b'x'] => "xmmword ptr ",
            [b'v', b'c', b'v', b't', .., b'y'] => "ymmword ptr ",
            _ if has_vectors && !mnemonic.contains("si2") || mnemonic == "lea" => "",
            _ => ["", "byte ptr ", "word ptr ", "", "dword ptr ", "", "", "", "qword ptr "][usize::from(size)],
        };
        is_guess |= (size == 0 || is_extension) && register(operand, size).is_some();
        let operand = match operand.strip_prefix('$') {
            // A floating-point constant is kept in memory.
            Some(value) if has_vectors && value.contains('.') && !value.ends_with("(sb)") => {
                format!("[rip+f{}]", symbol(value))
            }
            Some(value) if value.starts_with("const_") => format!("offset {value}"),
            Some(value) => value.strip_suffix("(sb)").map_or(value.to_owned(), |name| match has_vectors {
                true => format!("[rip+{}]", symbol(name)),
                false => format!("offset {}", symbol(name)),
            }),
            None => register(operand, size)
                .or_else(|| Some(format!("{ptr}{}", memory(operand, function)?)))
                .unwrap_or(operand.to_owned()),
        };
        text += if index == 0 { " " } else { ", " };
        text += &operand;
    }
    (text, is_guess)
}
