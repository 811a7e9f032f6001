//! An instruction's prefixes, mnemonic and operand list, which all syntaxes share.

use super::cursor::{split_operands, split_word};
use super::spelling::closest_mnemonic;
use super::target::{Target, target};
use super::{Context, Fault, Result, att, intel, keyword, quote};
use crate::Syntax;
use crate::encoder::{Class, MAX_OPERANDS, Memory, Mnemonic, Operand, Register, Request, Rounding, Value, scheme};
use crate::text::enclosed;
use arrayvec::ArrayVec;

/// An instruction that has been read but not yet encoded.
#[derive(Default)]
pub struct Statement<'a> {
    /// The mnemonic as written.
    pub name: &'a str,
    /// What the name could mean, each with the size that its suffix then gives: `movq` is also `mov` on 8 bytes.
    pub readings: ArrayVec<(Mnemonic, u8), 3>,
    pub request: Request,
    /// The text of each operand in `request`.
    pub operand_texts: ArrayVec<&'a str, MAX_OPERANDS>,
    pub target: Option<Target>,
    /// Whether an operand is spelled as a far pointer.
    pub(super) far: bool,
}

/// What a statement turned out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parsed {
    Instruction,
    /// Only prefixes, which belong to the next instruction.
    Prefixes,
}

/// Whether `word` is a mnemonic or a prefix, in any dialect and either case.
pub fn is_mnemonic(word: &str) -> bool {
    !readings(word).is_empty() || prefix(word).is_some()
}

/// What the mnemonic `word` could mean.
pub fn readings(word: &str) -> ArrayVec<(Mnemonic, u8), 3> {
    let lower = keyword(word);
    let name = match &*lower {
        // How .NET and MSVC mark tail calls and prologues.
        "tail.jmp" | "rex.jmp" | "rex_jmp" => "jmp",
        "rex_push" => "push",
        name => name,
    };
    let mut found = ArrayVec::new();
    let exact = Mnemonic::find(name);
    found.extend(exact.map(|mnemonic| (mnemonic, 0)));
    let suffixes: &[(&str, u8)] = match name.as_bytes() {
        // Few whole names are also another name with a suffix.
        _ if exact.is_some() && !name.starts_with("mov") => &[],
        [b'f', b'i', ..] => &[("s", 2), ("l", 4), ("ll", 8), ("q", 8)],
        [b'f', ..] => &[("s", 4), ("l", 8), ("t", 10), ("w", 2)],
        [b'v', ..] => &[("l", 4), ("q", 8), ("w", 2), ("x", 16), ("y", 32), ("z", 64)],
        _ => &[("b", 1), ("w", 2), ("l", 4), ("q", 8)],
    };
    for &(suffix, size) in suffixes {
        found.extend(name.strip_suffix(suffix).and_then(Mnemonic::find).map(|mnemonic| (mnemonic, size)));
    }
    found
}

/// The byte of the prefix called `word`.
pub fn prefix(word: &str) -> Option<u8> {
    Some(match keyword(word).as_str() {
        "lock" => 0xf0,
        "rep" | "repe" | "repz" | "xrelease" => 0xf3,
        "repne" | "repnz" | "xacquire" | "bnd" => 0xf2,
        "data16" | "data32" | "o16" | "osp" => 0x66,
        "addr32" | "a32" => 0x67,
        "es" => 0x26,
        "cs" | "hnt" => 0x2e,
        "ss" => 0x36,
        "ds" | "notrack" | "ht" => 0x3e,
        "fs" => 0x64,
        "gs" => 0x65,
        "rex" => 0x40,
        "rex64" | "data64" | "o64" => 0x48,
        other => (other.strip_prefix("rex.")?.bytes())
            .try_fold(0x40, |rex, letter| Some(rex | 1 << b"bxrw".iter().position(|bit| *bit == letter)?))?,
    })
}

impl<'a> Statement<'a> {
    /// A statement that starts with `word`.
    pub fn starting_with(word: &'a str) -> Self {
        Self { name: word, readings: readings(word), ..Self::default() }
    }
}

/// Reads `text` into `statement`, which holds its first word and the prefixes of earlier statements.
pub fn parse<'a>(text: &'a str, statement: &mut Statement<'a>, context: &mut Context) -> Result<Parsed> {
    statement.request.att = context.syntax == Syntax::Att;
    let Some(operands) = head(text, statement, context)? else { return Ok(Parsed::Prefixes) };
    let operands = statement.take_mnemonic_tail(operands);

    if statement.readings[0].0.is_branch() && !operands.is_empty() {
        statement.target = target(operands, context)?;
    }
    if let Some(target) = statement.target {
        statement.request.operands.push(Operand::Target);
        statement.request.style.displacement |= if target.near { 4 } else { 0 };
        statement.operand_texts.push(operands);
    } else {
        operand_list(operands, statement, context)?;
    }
    statement.apply_conventions(context);
    Ok(Parsed::Instruction)
}

/// Reads the prefixes and the mnemonic, and returns what follows. `None` if there are only prefixes.
fn head<'a>(mut text: &'a str, statement: &mut Statement<'a>, context: &Context) -> Result<Option<&'a str>> {
    while !text.is_empty() {
        if let Some((inside, rest)) = text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            pseudo_prefix(inside, &mut statement.request)?;
            text = rest.trim_ascii_start();
            continue;
        }
        let (word, mut rest) = split_word(text);
        let is_known = std::ptr::eq(statement.name, word) && !statement.readings.is_empty();
        if !is_known {
            if let Some(byte) = prefix(word) {
                add_prefix(&mut statement.request, byte, word)?;
                text = rest;
                continue;
            }
            (statement.name, statement.readings) = (word, readings(word));
        }
        // objdump hyphenates VIA's instructions.
        if matches!(word, "xcrypt" | "xstore") && rest.starts_with('-') {
            (statement.readings, rest) = (readings(&text.replace('-', "")), "");
        }
        return if statement.readings.is_empty() { Err(unknown_mnemonic(text, context)) } else { Ok(Some(rest)) };
    }
    Ok(None)
}

/// The fault of a statement that starts with no mnemonic.
pub fn unknown_mnemonic(text: &str, context: &Context) -> Fault {
    let (word, rest) = split_word(text);
    if word.is_empty() {
        return super::cursor::Cursor::new(text).unexpected("; an instruction, label or directive should start here");
    }
    let count = split_operands(rest).take(MAX_OPERANDS + 1).count();
    let suits = |mnemonic: Mnemonic| mnemonic.entries().any(|entry| entry.slots().len() == count);
    let suffixed = || {
        let stem = word.strip_suffix(['b', 'w', 'l', 'q']).filter(|_| context.syntax == Syntax::Att)?;
        Some(format!("{}{}", closest_mnemonic(stem, &suits)?, &word[stem.len()..]))
    };
    let hint = match keyword(word).as_str() {
        _ if context.terse => None,
        "aaa" | "aad" | "aam" | "aas" | "daa" | "das" | "into" | "bound" | "arpl" | "lds" | "les" | "pusha"
        | "popa" | "pushad" | "popad" | "pushal" | "popal" | "pushfd" | "popfd" | "jcxz" => {
            Some("; it exists only in 16-bit and 32-bit code, and only x86-64 is supported".to_owned())
        }
        _ => (suffixed().or_else(|| closest_mnemonic(word, &suits).map(str::to_owned)))
            .map(|meant| format!("; did you mean `{meant}`?"))
            .or_else(|| rest.is_empty().then(|| "; if it is a label, put a colon after it".to_owned())),
    };
    Fault::new(word, format!("unknown instruction {}{}", quote(word), hint.unwrap_or_default()))
}

fn add_prefix(request: &mut Request, byte: u8, word: &str) -> Result<()> {
    if byte >> 4 == 4 {
        request.rex |= byte;
        return Ok(());
    }
    request.prefixes.try_push(byte).map_err(|_| Fault::new(word, "too many prefixes for the 15 bytes that x86 allows"))
}

fn pseudo_prefix(inside: &str, request: &mut Request) -> Result<()> {
    match keyword(inside).as_str() {
        "vex" | "vex2" => request.scheme = Some(scheme::VEX),
        "vex3" => (request.scheme, request.style.long_prefix) = (Some(scheme::VEX), true),
        "evex" => request.scheme = Some(scheme::EVEX),
        "rex" => request.rex |= 0x40,
        "disp8" => request.style.displacement = 1,
        "disp32" => request.style.displacement = 4,
        "load" => request.store_form = Some(false),
        "store" => request.store_form = Some(true),
        "nooptimize" => {}
        _ => {
            return Err(Fault::new(inside, format!("unknown prefix {}; did you mean `vex` or `evex`?", quote(inside))));
        }
    }
    Ok(())
}

fn operand_list<'a>(text: &'a str, statement: &mut Statement<'a>, context: &mut Context) -> Result<()> {
    let mut masked = None;
    for whole in split_operands(text) {
        let mask_before = statement.request.mask;
        let text = decorations(whole, &mut statement.request)?;
        if statement.request.mask != mask_before {
            masked = Some((statement.operand_texts.len(), whole));
        }
        if whole.is_empty() {
            return Err(Fault::new(whole, "an operand is missing here"));
        } else if text.is_empty() {
            continue;
        }
        // NASM's `fadd to st1` means `fadd st1, st0`.
        if let Some(destination) = text.strip_prefix("to ").filter(|_| statement.name.starts_with('f')) {
            let operands =
                [intel::operand(destination, statement, context)?, intel::operand("st0", statement, context)?];
            statement.request.operands = operands.into_iter().collect();
            return Ok(());
        }
        let operand = match context.syntax {
            Syntax::Att => att::operand(text, statement, context)?,
            _ => intel::operand(text, statement, context)
                .or_else(|fault| managed_call(text, statement, context).ok_or(fault))?,
        };
        statement.request.operands.try_push(operand).map_err(|_| Fault::new(whole, "too many operands"))?;
        statement.operand_texts.push(whole);
    }
    let reversed = statement.request.att && !matches!(&*keyword(statement.name), "enter" | "enterq" | "enterw");
    if reversed {
        statement.request.operands.reverse();
        statement.operand_texts.reverse();
    }
    let destination = if reversed { statement.operand_texts.len().saturating_sub(1) } else { 0 };
    match masked {
        Some((index, whole)) if index != destination => Err(Fault::new(whole, "the mask belongs on the destination")),
        _ if statement.request.zeroing && statement.request.mask == 0 => {
            Err(Fault::new(text, "`{z}` needs a mask, such as `{k1}`"))
        }
        _ => Ok(()),
    }
}

/// Reads the operand of an indirect call in which .NET names the method: `[Type:Method(int[]):int]`, the cell through
/// which it is called, or `[rax+8]Type:Method():int`.
fn managed_call(text: &str, statement: &mut Statement, context: &mut Context) -> Option<Operand> {
    let is_method = |name: &&str| name.contains(':') && name.contains('(');
    let (address, name) = text.split_at(text.find(']')? + 1);
    if is_method(&name) && !address.contains(':') && !address.contains('`') {
        return intel::operand(address, statement, context).ok();
    }
    let name = enclosed(text, '[', ']').filter(is_method)?;
    let displacement = Value::of(context.symbols.intern(name));
    Some(Operand::Memory(Memory { base: Some(Register::RIP), displacement, ..Memory::default() }))
}

/// Takes the likes of `{k1}{z}`, `{1to8}` and `{rn-sae}` off the end of an operand.
fn decorations<'a>(mut text: &'a str, request: &mut Request) -> Result<&'a str> {
    while let Some((before, inside)) = text.strip_suffix('}').and_then(|text| text.rsplit_once('{')) {
        // The end of a demangled name: `f()::{lambda()#1}`.
        if before.ends_with("::") {
            break;
        }
        let word = keyword(inside.trim_ascii().trim_start_matches('%'));
        match word.as_bytes() {
            [b'k', digit @ b'1'..=b'7'] => request.mask = digit - b'0',
            b"k0" => return Err(Fault::new(inside, "`k0` cannot be a mask; use `k1` to `k7`")),
            b"z" => request.zeroing = true,
            b"sae" => request.rounding = Some(Rounding::SuppressExceptions),
            b"rn-sae" | b"rne-sae" => request.rounding = Some(Rounding::Mode(0)),
            b"rd-sae" => request.rounding = Some(Rounding::Mode(1)),
            b"ru-sae" => request.rounding = Some(Rounding::Mode(2)),
            b"rz-sae" => request.rounding = Some(Rounding::Mode(3)),
            b"1to2" | b"1to4" | b"1to8" | b"1to16" | b"1to32" => request.broadcast = word[3..].parse().ok(),
            _ => {
                let known = "a mask `{k1}`, `{z}`, a broadcast `{1to8}`, `{sae}` or a rounding `{rn-sae}`";
                return Err(Fault::new(inside, format!("unknown {} in braces; they can hold {known}", quote(inside))));
            }
        }
        text = before.trim_ascii_end();
    }
    Ok(text)
}

/// Gives `memory` its index's `factor`, if x86 has such an address.
pub(super) fn checked_address((memory, factor): (Memory, i64)) -> std::result::Result<Memory, &'static str> {
    let is_pointer = |register: Register| matches!(register.class, Class::Qword | Class::Dword);
    let index = memory.index.filter(|index| !index.is_vector());
    match (memory.base, index) {
        _ if !matches!(factor, 1 | 2 | 4 | 8) => Err("an index can be multiplied only by 1, 2, 4 or 8"),
        _ if !memory.base.into_iter().chain(index).all(is_pointer) => {
            Err("an address needs 64-bit or 32-bit registers")
        }
        (Some(base), Some(index)) if base.class != index.class => Err("the registers of an address must have one size"),
        (_, Some(Register { number: 4, .. })) => Err("the stack pointer cannot be an index"),
        (Some(Register { number: Register::NO_INDEX, .. }), _) => Err("`riz` can only be an index"),
        _ if memory.index.is_some_and(|index| memory.is_ip_relative() || index.number == Register::IP) => {
            Err("an address relative to `rip` can hold no other register")
        }
        _ => Ok(Memory { shift: factor.trailing_zeros() as u8, ..memory }),
    }
}
