//! Recognises code for other processors, so that it gets one clear message instead of an error on every line.

use super::words::{register_bits, without_comment};
use super::{Line, Transcript};
use crate::text::{contains_folded, is_decimal, is_hex, is_one_of, names, starts_with_any};
use crate::{Diagnostic, Listing};

/// How many lines with operands are looked at.
const SAMPLE: usize = 400;

const X86_32: &str = "32-bit x86";

/// The refusal of code for the processor `name`, which `line` is the first to show.
fn refusal(name: &'static str, line: u32) -> Box<Listing> {
    Box::new(super::refusal(line, name, crate::file::unsupported_architecture(name)))
}

/// Refuses code for another processor. Code that may be 32-bit but is valid as 64-bit gets a warning.
pub(super) fn check(lines: &[Line]) -> Result<Option<Diagnostic>, Box<Listing>> {
    let (mut native, mut wide, mut sampled) = (0, false, 0);
    // Each other processor, with its first line and how many registers show it.
    let mut others: Vec<(&str, u32, usize)> = Vec::new();
    let (mut narrow_stack, mut narrow_address) = (None, None);
    for line in lines.iter().take(SAMPLE * 10) {
        let code = without_comment(line.text);
        if contains_folded(code, "elf32-i386") || is_one_of(code, &[".code32", "bits 32"]) {
            return Err(refusal(X86_32, line.number));
        }
        // Macros may give x86's registers any name.
        if starts_with_any(code, &["%define", "%include", "%macro"]) {
            return Ok(None);
        }
        let (mut previous, mut has_register, mut is_lea) = ("", false, false);
        for name in names(code) {
            let start = name.as_ptr().addr() - code.as_ptr().addr();
            let before = code[..start].trim_end_matches('%');
            match register_bits(name) {
                Some(64) => (wide, has_register) = (true, true),
                Some(32) if is_one_of(previous, &["push", "pop", "pushl", "popl"]) && !before.ends_with(['[', '(']) => {
                    narrow_stack = narrow_stack.or(Some(line.number));
                }
                Some(32) if before.ends_with(['[', '(']) && !is_lea => {
                    if is_one_of(name, &["esp", "ebp"]) {
                        narrow_stack = narrow_stack.or(Some(line.number));
                    }
                    narrow_address = narrow_address.or(Some(*line));
                }
                Some(32 | 128 | 8) => has_register = true,
                _ if code[start + name.len()..].starts_with([',', '.'])
                    && before.ends_with([' ', '\t'])
                    && is_operation(previous) =>
                {
                    if let Some(name) = architecture_of(name, code.contains('[')) {
                        match others.iter_mut().find(|(other, ..)| *other == name) {
                            Some((.., count)) => *count += 1,
                            None => others.push((name, line.number, 1)),
                        }
                    }
                }
                _ => {}
            }
            is_lea |= name.len() <= 4 && is_one_of(name, &["lea", "leal", "leaq", "nop", "nopl", "nopw"]);
            previous = name;
        }
        native += usize::from(has_register);
        sampled += usize::from(code.contains(','));
        if sampled == SAMPLE {
            break;
        }
    }
    if let Some(&(name, line, _)) = others.iter().max_by_key(|(.., count)| count).filter(|(.., count)| *count > native)
    {
        return Err(refusal(name, line));
    }
    match (narrow_stack, narrow_address) {
        _ if wide || lines.len() == 1 => Ok(None),
        (Some(line), _) => Err(refusal(X86_32, line)),
        (_, Some(line)) => {
            let message = "this looks like 32-bit code; it is read as 64-bit code with address-size prefixes";
            Ok(Some(Diagnostic::warning(line.span(), message)))
        }
        _ => Ok(None),
    }
}

/// Refuses a dump that holds ARM64's `ret` or `nop`.
pub(super) fn check_bytes(transcript: &Transcript) -> Option<Listing> {
    let is_arm =
        transcript.bytes.windows(4).any(|word| matches!(word, [0xc0, 0x03, 0x5f, 0xd6] | [0x1f, 0x20, 0x03, 0xd5]));
    let line = transcript.entries.first().map_or(1, |entry| entry.line.number);
    (is_arm && !transcript.is_valid_code()).then(|| *refusal("ARM64", line))
}

/// Whether a word could be some processor's mnemonic, and is no byte of a hex dump.
fn is_operation(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && (word.len() != 2 || !is_hex(word))
}

/// The processor that has a register of this name.
fn architecture_of(name: &str, has_brackets: bool) -> Option<&'static str> {
    let (letter, number) = name.split_at_checked(1)?;
    let number: u8 = number.parse().ok().filter(|_| is_decimal(number))?;
    match letter {
        // Go spells x86's vector registers `X0` too, but never beside brackets.
        "X" if has_brackets => Some("ARM64"),
        "x" | "w" | "W" | "v" | "V" | "q" | "d" | "z" if number < 32 => Some("ARM64"),
        "a" | "t" | "s" | "A" | "T" | "S" if number < 12 => Some("RISC-V"),
        "r" | "R" if number < 8 => Some("ARM or similar RISC"),
        _ => None,
    }
}
