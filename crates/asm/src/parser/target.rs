//! The targets of direct branches, as compilers and disassemblers write them.

use super::cursor::{Cursor, split_word};
use super::intel::size_keyword;
use super::number::address;
use super::registers::register;
use super::{Context, Result, Symbols, evaluate};
use crate::Syntax;
use crate::encoder::Value;
use crate::text::{is_one_of, starts_with_any};

/// Where a branch goes: to the label that `value` names if the text defines it, else to `address`.
#[derive(Clone, Copy, Default)]
pub struct Target {
    pub value: Value,
    pub address: Option<u64>,
    /// Whether the text says `short`.
    pub short: bool,
    /// Whether the text says `near`.
    pub near: bool,
}

/// Reads the operand of a branch, unless it is a register or memory.
pub fn target(text: &str, context: &mut Context) -> Result<Option<Target>> {
    let mut cursor = Cursor::new(text);
    let mut target = Target::default();
    while !split_word(cursor.rest).1.is_empty() {
        if cursor.eat_word("short") {
            target.short = true;
        } else if cursor.eat_word("near") {
            target.near = true;
            cursor.eat_word("ptr");
        } else if !cursor.eat_word("strict") {
            break;
        }
    }
    let text = cursor.rest;
    if is_indirect(text, context.syntax) {
        return Ok(None);
    }

    let (word, rest) = split_word(text);
    let annotation = annotated_name(text);
    if context.address.is_some() || context.bare_hex || annotation.is_some() {
        // `401000`, `0x401000 <f+16>`, x64dbg's `module.401000`, WinDbg's `module!f+0x10 (00000000`00401000)`.
        let in_parentheses = text.rsplit_once(" (").and_then(|(_, rest)| address(rest.split(')').next()?));
        let after_module = word.rsplit_once('.').filter(|(module, digits)| !module.is_empty() && digits.len() > 5);
        target.address = in_parentheses.or_else(|| address(after_module.map_or(word, |(_, digits)| digits)));
        if target.address.is_some() {
            let before_address = in_parentheses.and(text.split(" (").next());
            let name = annotation.or(before_address).unwrap_or(word);
            let is_number = annotation.is_none() && name.starts_with(|first: char| first.is_ascii_digit());
            target.value.symbol = (!is_number).then(|| context.symbols.intern(name));
            return Ok(Some(target));
        }
    }

    let text = if starts_with_any(rest, &["wrt "]) { word } else { text };
    // With no `1:` before it, `1b` is still a label here and not a binary number.
    if text.strip_suffix(['b', 'B']).is_some_and(Symbols::is_numbered)
        && context.symbols.numbered_reference(text).is_none()
    {
        return Ok(Some(Target { value: Value::of(context.symbols.intern(&text[..text.len() - 1])), ..target }));
    }
    // Through the PLT, a branch is long but may still reach a function in the text.
    let direct = text.strip_suffix("@PLT").or(text.strip_suffix("@plt")).filter(|name| !name.is_empty());
    target.near |= direct.is_some();
    let text = direct.unwrap_or(text);
    let suspects = context.suspects.len();
    target.value = match evaluate(text, context) {
        Ok(value) if value.symbol != Some(Symbols::UNKNOWN) && value.minus.is_none() && !text.contains('!') => value,
        // A demangled name, such as `operator new(unsigned long)`, is whatever the line holds.
        _ if text.contains(['(', '<', ':', '!']) || text.contains(['+', '-']) && !word.is_empty() => {
            Value::of(context.symbols.intern(text))
        }
        other => other?,
    };
    // A function can be called anything, however like a register.
    context.suspects.truncate(suspects);
    target.address = target.value.known().map(|address| address as u64);
    Ok(Some(target))
}

fn is_indirect(text: &str, syntax: Syntax) -> bool {
    let (word, rest) = split_word(text);
    match syntax {
        Syntax::Att => text.starts_with(['*', '%']) || text.contains("(%") || text.contains("(,"),
        _ => {
            let has_keyword = size_keyword(word).is_some() || is_one_of(word, &["far", "ptr"]);
            let indexed =
                rest.starts_with('[') && text.ends_with(']') && !rest.starts_with("[abi:") && !text.contains(':');
            text.starts_with(['[', '%'])
                || indexed
                || has_keyword && !rest.is_empty()
                || register(word).is_some() && (rest.is_empty() || rest.starts_with(':') && !rest.starts_with("::"))
        }
    }
}

/// The name in `401000 <name+0x10>`, as objdump, gdb and VTune print a target.
pub fn annotated_name(text: &str) -> Option<&str> {
    let (before, name) = text.strip_suffix('>')?.split_once(" <")?;
    address(before.rsplit([' ', '\t']).next()?).map(|_| name)
}
