//! What single words and bare lines look like. Case never matters.

use crate::encoder::Class;
use crate::parser::{is_mnemonic, register};
use crate::text::{contains_folded, names, starts_with_any, strip_prefix_folded};

/// Appends the bytes that an even number of hex digits spell.
pub(super) fn push_hex(digits: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let (pairs, []) = digits.as_bytes().as_chunks::<2>() else { return None };
    for pair in pairs {
        let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
        bytes.push((high? << 4 | low?) as u8);
    }
    Some(())
}

/// `text` up to its first space, and the rest without leading space.
pub(super) fn split_field(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// `text` up to its comment.
pub(super) fn without_comment(text: &str) -> &str {
    let bytes = text.as_bytes();
    let starts_comment = |at: usize| matches!(bytes[at..], [b';' | b'#', ..] | [b'/', b'/', ..]);
    text[..(0..bytes.len()).find(|&at| starts_comment(at)).unwrap_or(bytes.len())].trim_ascii_end()
}

/// `text` after its label, if it starts with one that holds no space.
pub(super) fn without_label(text: &str) -> &str {
    let (word, rest) = split_field(text);
    if word.ends_with(':') && !word.starts_with([';', '#']) { rest } else { text }
}

/// The size in bits of a general-purpose register, or 128 for a vector or mask register.
pub(super) fn register_bits(name: &str) -> Option<u32> {
    match register(name).map(|register| register.class) {
        Some(Class::Xmm | Class::Ymm | Class::Zmm | Class::Mmx | Class::Mask) => Some(128),
        Some(class) => class.integer_size().map(|size| 8 * u32::from(size)),
        // A line with `xmm32` is meant as an instruction too.
        None => {
            (name.len() == 5 && starts_with_any(name, &["xmm", "ymm", "zmm"]) && name.as_bytes()[3].is_ascii_digit())
                .then_some(128)
        }
    }
}

pub(super) fn names_register(text: &str) -> bool {
    names(text).any(|name| register_bits(name).is_some())
}

/// The mnemonic or prefix that `text` starts with, after any label. V8 writes `REX.W` in front of it.
pub(super) fn first_word(text: &str) -> &str {
    let text = without_label(text);
    let text = strip_prefix_folded(text, "rex.w ").unwrap_or(text);
    &text[..text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b';').unwrap_or(text.len())]
}

/// Whether `text` starts as an instruction does.
pub(super) fn starts_with_mnemonic(text: &str) -> bool {
    let word = first_word(text);
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && (is_mnemonic(word) || super::plan9::is_mnemonic(word))
}

/// Whether `text` reads as an instruction, perhaps a mistyped one, even among prose and lines of a program's source:
/// `add eax, 1` and `mvo eax, 1`, but not `add = 1;` or `Test the result`.
pub(super) fn is_instruction(text: &str) -> bool {
    let code = without_comment(without_label(text));
    let (word, operands) = split_field(code);
    if !word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        || operands.contains('=')
        || code.ends_with(['{', ','])
    {
        return false;
    }
    let (first, after_first) = split_field(operands);
    if !starts_with_mnemonic(code) {
        let first = first.trim_start_matches('%');
        let name = first.split_once(',').map(|(name, _)| name).or(Some(first).filter(|_| after_first.is_empty()));
        let register = name.and_then(register_bits).filter(|&bits| bits >= 32 || first.contains(','));
        return register.is_some() && !text.ends_with(';') && !starts_with_any(word, &["return", "let", "var"]);
    }
    let takes_symbol = starts_with_any(word, &["j", "call"]);
    let is_number = first.starts_with(|c: char| c.is_ascii_digit() || c == '$');
    match (operands.is_empty(), after_first.is_empty()) {
        _ if word.eq_ignore_ascii_case("int") => is_number,
        (true, _) => !text.ends_with(';'),
        (_, true) if takes_symbol || is_number || starts_with_mnemonic(first) => true,
        _ => {
            (names_register(operands) || operands.contains('[') || contains_folded(first, "short"))
                && !super::plain::is_prose(code)
        }
    }
}
