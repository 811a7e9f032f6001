//! Disassembly without addresses or bytes, whose branches go to `<f+0x10>`.
//!
//! The text does not give the length of every NOP and jump. Those lengths are chosen so that each target is the start
//! of an instruction, and the lines get the addresses that follow.

use super::transcript::Transcript;
use super::words::{split_field, without_comment, without_label};
use crate::assembler::assemble_within;
use crate::limits::Growth;
use crate::text::{is_hex, starts_with_any};
use crate::{Diagnostic, Instruction, Label, Options, Severity, SourceLine};

/// How many layouts are followed at once.
const MOST_LAYOUTS: usize = 16;

/// A branch to a function and an offset into it.
struct Branch<'a> {
    mnemonic: &'a str,
    function: &'a str,
    offset: u64,
}

/// Reads `jne <f+0x10>`, also with an address before the bracket, and gdb's `<f+16>`.
fn branch(text: &str) -> Option<Branch<'_>> {
    let (before, place) = without_comment(text).strip_suffix('>')?.split_once('<')?;
    let before = before.trim_ascii_end();
    let (start, last) = before.rsplit_once([' ', '\t']).unwrap_or_default();
    let mnemonic = if is_hex(last.trim_start_matches("0x")) { start.trim_ascii_end() } else { before };
    let (function, number) = place.rsplit_once('+').unwrap_or((place, "0"));
    let offset = number.strip_prefix("0x").map_or(number.parse(), |digits| u64::from_str_radix(digits, 16));
    let (function, offset) = offset.map_or((place, 0), |offset| (function, offset));
    let is_branch = |word: &str| starts_with_any(word, &["j", "loop", "call"]);
    (is_branch(mnemonic) || is_branch(split_field(mnemonic).1)).then_some(Branch { mnemonic, function, offset })
}

/// Gives the branches of `transcript` their targets, if it is such a disassembly.
pub(super) fn place(transcript: &mut Transcript, options: &Options, growth: &mut Growth) {
    let entries = &mut transcript.entries;
    if entries.iter().any(|entry| entry.address.is_some() || !entry.bytes.is_empty() || entry.rewritten.is_some())
        || !entries.iter().any(|entry| entry.line.text.ends_with('>') && branch(entry.line.text).is_some())
    {
        return;
    }
    for entry in entries.iter_mut() {
        entry.rewritten = branch(entry.line.text).map(|it| format!("{} \"{}\"", it.mnemonic, it.function));
    }
    let lines: Vec<_> = entries.iter().zip(1..).map(|(entry, number)| SourceLine::new(number, entry.text())).collect();
    let draft = assemble_within(&lines, options, growth);

    let mut address = 0_u64;
    let is_head = |label: &&Label| label.function || entries[label.line as usize - 1].line.text.starts_with('<');
    let heads = draft.labels.iter().filter(is_head);
    let heads: Vec<_> = [(0, "")].into_iter().chain(heads.map(|label| (label.index, &*label.name))).collect();
    for (at, &(start, name)) in heads.iter().enumerate() {
        let code = &draft.instructions[start..heads.get(at + 1).map_or(draft.instructions.len(), |next| next.0)];
        let entry_of = |instruction: &Instruction| instruction.line as usize - 1;
        let branches: Vec<_> = code.iter().map(|it| branch(entries[entry_of(it)].line.text)).collect();
        // An excerpt may start with its function.
        let is_own = |it: &&Branch| (it.function == name || name.is_empty()) && !it.mnemonic.contains("call");
        let targets: Vec<_> = branches.iter().map(|it| it.as_ref().filter(is_own).map(|it| it.offset)).collect();
        let offsets = lay_out(code, &targets)
            .filter(|it| !name.is_empty() || targets.iter().flatten().all(|to| it.binary_search(to).is_ok()));
        for (index, instruction) in code.iter().enumerate() {
            let entry = &mut entries[entry_of(instruction)];
            entry.address = offsets.as_ref().map(|offsets| address + offsets[index]);
            let (Some(Branch { mnemonic, function, .. }), Some(offset)) = (&branches[index], targets[index]) else {
                continue;
            };
            let span = entry.line.span();
            entry.rewritten = Some(if offsets.is_some() {
                format!("{mnemonic} {:#x} <{function}+{offset:#x}>", address.wrapping_add(offset))
            } else if name.is_empty() && index + 1 == code.len() && !mnemonic.starts_with("jmp") {
                let message =
                    "the function's start is missing, so this branch is taken to lead to the first instruction";
                transcript.diagnostics.push(Diagnostic::warning(span, message));
                let first = &mut entries[entry_of(&code[0])];
                first.rewritten = Some(format!(".Ltop: {}", without_label(first.text())));
                entries[entry_of(instruction)].rewritten = Some(format!("{mnemonic} .Ltop"));
                continue;
            } else {
                let message = "no instruction seems to start at this target; disassemble again with addresses";
                let severity = if name.is_empty() { Severity::Warning } else { Severity::Error };
                transcript.diagnostics.push(Diagnostic::new(span, severity, message.into()));
                format!("{mnemonic} \"{function}+{offset:#x}\"")
            });
        }
        address = (address + offsets.map_or(0, |offsets| offsets[code.len()])).next_multiple_of(16);
    }
}

/// The offset of each instruction and of the end, such that no instruction lies across one of the `targets`.
fn lay_out(code: &[Instruction], targets: &[Option<u64>]) -> Option<Vec<u64>> {
    let mut starts: Vec<_> = targets.iter().flatten().copied().collect();
    starts.sort_unstable();
    // For each instruction, the offsets that it may have, the likeliest first, each with its place in the list before.
    let mut layouts = vec![vec![(0_u64, 0)]];
    for (instruction, target) in code.iter().zip(targets) {
        let mut next = Vec::new();
        for (index, &(offset, _)) in layouts[layouts.len() - 1].iter().enumerate() {
            let limit = starts.get(starts.partition_point(|&start| start <= offset)).copied().unwrap_or(u64::MAX);
            for end in lengths(instruction, offset, *target).map(|length| offset + length) {
                if end <= limit && next.len() < MOST_LAYOUTS && next.iter().all(|&(known, _)| known != end) {
                    next.push((end, index));
                }
            }
        }
        layouts.push(next);
    }
    let (mut offsets, mut index) = (vec![0; layouts.len()], 0);
    for (offset, layout) in offsets.iter_mut().zip(&layouts).rev() {
        (*offset, index) = *layout.get(index)?;
    }
    Some(offsets)
}

/// The lengths that `instruction` may have at `offset`, the likelier first.
fn lengths(instruction: &Instruction, offset: u64, target: Option<u64>) -> [u64; 2] {
    let (decoded, length) = (&instruction.decoded, instruction.bytes.len() as u64);
    let short = length.saturating_sub(if decoded.is_jcc_near() { 4 } else { 3 });
    if decoded.is_jcc_near() || decoded.is_jmp_near() {
        let is_short = target.is_some_and(|target| i8::try_from(target.wrapping_sub(offset + short) as i64).is_ok());
        return if is_short { [short, length] } else { [length, if target.is_some() { length } else { short }] };
    } else if decoded.is_jcc_short() || decoded.is_jmp_short() {
        let near = length + if decoded.is_jcc_short() { 4 } else { 3 };
        let is_far = target.is_some_and(|target| offset + length > target.saturating_add(128));
        return [if is_far { near } else { length }, near];
    }
    // A displacement of zero that is printed has one byte or four.
    let prints_zero = ["0x0(%r", "0x0(%e", "+0x0]"].iter().any(|zero| instruction.source.contains(zero));
    let size = u64::from(decoded.memory_displ_size());
    if !prints_zero || size > 1 || decoded.memory_displacement64() != 0 {
        return [length; 2];
    }
    let [short, long] = [1, 4].map(|wanted| length - size + wanted);
    let is_long = long > 9 || decoded.mnemonic() == iced_x86::Mnemonic::Nop && (offset + long).is_multiple_of(8);
    if is_long { [long, short] } else { [short, long] }
}
