//! The relocations that `objdump -dr` lists. They name what an object file's bytes leave as zeros.

use super::Line;
use super::words::split_field;
use crate::Listing;
use crate::assembler::stand_in;
use crate::decode::branch_target;
use crate::encoder::SymbolId;
use crate::text::is_hex;
use iced_x86::OpKind;
use std::collections::HashMap;

/// How the types of ELF, COFF and Mach-O begin.
const FAMILIES: [&str; 3] = ["R_X86_64_", "IMAGE_REL_AMD64_", "X86_64_RELOC_"];

/// The stand-ins start after those that the assembler gives out.
const FIRST_SYMBOL: usize = 0x3000;

pub(super) struct Relocation<'a> {
    line: u32,
    address: Option<u64>,
    kind: &'a str,
    symbol: &'a str,
    addend: i64,
}

impl<'a> Relocation<'a> {
    /// Reads `23: R_X86_64_PC32 state-0x4`, which may follow its instruction on `line`, and takes it off that.
    pub fn take(line: &mut Line<'a>) -> Option<Self> {
        let text = line.text;
        let has_mark = text.as_bytes().array_windows().any(|mark| mark == b"64_");
        let start = FAMILIES.iter().filter(|_| has_mark).find_map(|family| text.find(family))?;
        let (kind, target) = split_field(&text[start..]);
        let before = text[..start].trim_ascii_end();
        let digits = before.strip_suffix(':').and_then(|it| it.rsplit([' ', '\t']).next()).filter(|it| is_hex(it));
        if digits.is_none() && !before.is_empty() && !text[..start].ends_with('\t') {
            return None;
        }
        let addend = target.rfind("0x").filter(|&at| target[..at].ends_with(['+', '-']));
        let (symbol, addend) = addend.map_or((target, 0), |at| {
            let size = u64::from_str_radix(split_field(&target[at + 2..]).0, 16).unwrap_or(0) as i64;
            (&target[..at - 1], if target[..at].ends_with('-') { size.wrapping_neg() } else { size })
        });
        let address = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        *line = line.take(before.len() - digits.map_or(0, |digits| digits.len() + 1));
        Some(Self { line: line.number, address, kind, symbol, addend })
    }
}

/// Gives each variable an address of its own, and each call its callee.
pub(super) fn apply(relocations: &[Relocation], listing: &mut Listing) {
    let mut symbols: HashMap<String, usize> = HashMap::new();
    let functions = listing.labels.iter().filter(|label| label.function && !relocations.is_empty());
    let functions: HashMap<&str, usize> = functions.map(|label| (&*label.name, label.index)).collect();
    for relocation in relocations {
        let after = listing.instructions.partition_point(|instruction| instruction.line <= relocation.line);
        let Some(instruction) = listing.instructions[..after].last_mut() else { continue };
        let (decoded, length) = (&mut instruction.decoded, instruction.bytes.len() as u64);
        let from_end = relocation.address.map_or(4, |address| decoded.next_ip().wrapping_sub(address));
        if !(4..length).contains(&from_end) {
            continue;
        }
        if branch_target(decoded).is_some() {
            instruction.target = functions.get(relocation.symbol).copied();
            instruction.target_name = Some(relocation.symbol.into());
            continue;
        }
        // A variable's entry in the GOT is another place than the variable.
        let name = [relocation.symbol, if relocation.kind.contains("GOT") { "@" } else { "" }].concat();
        let count = symbols.len();
        let number = FIRST_SYMBOL + *symbols.entry(name).or_insert(count);
        let address = stand_in(SymbolId(number as u32)).wrapping_add_signed(relocation.addend);
        let immediate = decoded.op_kinds().last().filter(|_| from_end == 4 || length - from_end <= 2);
        match immediate {
            Some(OpKind::Immediate64) => decoded.set_immediate64(address),
            Some(OpKind::Immediate32 | OpKind::Immediate32to64) if from_end == 4 => {
                decoded.set_immediate32(address as u32)
            }
            _ => {
                // ELF counts from the field. The others keep their addend in it.
                let (stored, mut bias) = (decoded.memory_displacement64(), 0_u64);
                if decoded.is_ip_rel_memory_operand() {
                    let distance = if relocation.kind.starts_with('R') { from_end } else { 0 };
                    bias = distance.wrapping_sub(decoded.next_ip());
                }
                decoded.set_memory_displacement64(address.wrapping_add(stored).wrapping_add(bias));
            }
        }
    }
}
