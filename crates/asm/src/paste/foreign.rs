//! Recognises code for other processors, so that it gets one clear message instead of an error on every line.

use super::words::{names, register_bits, without_comment};
use super::{Line, Transcript};
use crate::text::{contains_folded, is_decimal, is_hex, is_one_of, starts_with_any};
use crate::{Diagnostic, Listing};

/// How many lines with operands are looked at.
const SAMPLE: usize = 400;

const X86_32: &str = "32-bit x86";

/// Code that is not x86-64.
#[derive(Clone, Copy)]
pub(super) struct Foreign {
    pub name: &'static str,
    /// The first line that shows it.
    pub line: u32,
}

impl Foreign {
    pub fn refusal(self) -> Listing {
        super::refusal(self.line, self.name, crate::file::unsupported_architecture(self.name))
    }
}

/// Refuses code for another processor. Code that may be 32-bit but is valid as 64-bit gets a warning.
pub(super) fn check(lines: &[Line]) -> Result<Option<Diagnostic>, Foreign> {
    let (mut native, mut wide, mut sampled) = (0, false, 0);
    let mut others: Vec<(Foreign, usize)> = Vec::new();
    let (mut narrow_stack, mut narrow_address) = (None, None);
    for line in lines.iter().take(SAMPLE * 10) {
        let code = without_comment(line.text);
        if contains_folded(code, "elf32-i386")
            || code.eq_ignore_ascii_case(".code32")
            || code.eq_ignore_ascii_case("bits 32")
        {
            return Err(Foreign { name: X86_32, line: line.number });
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
                        match others.iter_mut().find(|(other, _)| other.name == name) {
                            Some((_, count)) => *count += 1,
                            None => others.push((Foreign { name, line: line.number }, 1)),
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
    if let Some(&(other, _)) = others.iter().max_by_key(|(_, count)| count).filter(|(_, count)| *count > native) {
        return Err(other);
    }
    match (narrow_stack, narrow_address) {
        _ if wide => Ok(None),
        (Some(line), _) if lines.len() > 1 => Err(Foreign { name: X86_32, line }),
        (_, Some(line)) if lines.len() > 1 => {
            let message = "this looks like 32-bit code; it is read as 64-bit code with address-size prefixes";
            Ok(Some(Diagnostic::warning(line.span(), message)))
        }
        _ => Ok(None),
    }
}

/// Refuses a dump that holds ARM64's `ret` or `nop`.
pub(super) fn check_bytes(transcript: &Transcript) -> Result<(), Foreign> {
    let is_arm =
        transcript.bytes.windows(4).any(|word| matches!(word, [0xc0, 0x03, 0x5f, 0xd6] | [0x1f, 0x20, 0x03, 0xd5]));
    let line = transcript.entries.first().map_or(1, |entry| entry.line.number);
    if is_arm && !transcript.is_valid_code() { Err(Foreign { name: "ARM64", line }) } else { Ok(()) }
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
