//! Notices where a disassembly was edited: text that no longer matches its bytes, and lines that were cut out.
//!
//! Tools spell some instructions in ways of their own, which must not pass for edits. So the less a tool's text is plain
//! assembly, the more it has to differ from the bytes.

use super::words::{first_word, without_comment, without_label};
use crate::assembler::assemble_within;
use crate::decode::branch_target;
use crate::limits::Growth;
use crate::text::{contains_folded, names};
use crate::{Diagnostic, Instruction, Listing, Options, SourceLine, Span, parser};
use iced_x86::{Decoder, DecoderOptions, EncodingKind, FlowControl, Mnemonic, OpKind, Register};
use std::collections::HashMap;

/// Lines are checked this many at a time, which bounds the memory that a long listing takes.
const BATCH: usize = 4096;

/// After a larger gap, the code is another piece.
const LARGEST_GAP: u64 = 4096;

/// How a tool writes the text beside its bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    /// As the assembler reads it, with numbers for addresses.
    Exact,
    /// With names for numbers, with numbers in either radix, or with words of its own.
    Symbolic,
    /// Only the operation and the registers can be told from it.
    Loose,
    /// The same, from a tool that misreads AVX.
    LooseBeforeAvx,
}

/// The indices of the lines whose text is another instruction than their bytes, in order.
pub(super) fn edited(lines: &[SourceLine], options: &Options, spelling: Spelling, growth: &mut Growth) -> Vec<usize> {
    // Most lines of a long listing are repeats, which share the verdict on their first.
    let with_bytes = || (0..lines.len()).filter(|&index| lines[index].bytes.is_some() && !lines[index].text.is_empty());
    let mut firsts = HashMap::with_capacity(with_bytes().count() / 2);
    let first_like = |index: usize| *firsts.entry((lines[index].bytes, lines[index].text)).or_insert(index);
    let originals: Vec<_> = with_bytes().zip(with_bytes().map(first_like)).collect();
    let is_checked =
        |&(index, first): &(usize, usize)| (index == first && is_statement(lines[index].text)).then_some(index);
    let checked: Vec<_> = originals.iter().filter_map(is_checked).collect();
    let mut edited = Vec::new();
    for batch in checked.chunks(BATCH) {
        let mut suspects = batch.to_vec();
        let radixes =
            [options.bare_hex].into_iter().chain((spelling == Spelling::Symbolic).then_some(!options.bare_hex));
        for bare_hex in radixes {
            let texts: Vec<_> = suspects.iter().map(|&index| SourceLine { bytes: None, ..lines[index] }).collect();
            let written = assemble_within(&texts, &Options { bare_hex, ..*options }, growth);
            suspects.retain(|&index| !agrees(&lines[index], on_line(&written, lines[index].number), spelling));
        }
        edited.append(&mut suspects);
    }
    originals.into_iter().filter(|(_, first)| edited.binary_search(first).is_ok()).map(|(index, _)| index).collect()
}

/// Whether a text could stand for the bytes beside it. A directive cannot, nor can a prefix alone.
fn is_statement(text: &str) -> bool {
    let code = without_comment(without_label(text));
    let is_prefix = |word| parser::prefix(word).is_some();
    !code.starts_with(['.', '%']) && !code.split_ascii_whitespace().all(is_prefix)
}

fn on_line(listing: &Listing, line: u32) -> &[Instruction] {
    let from = &listing.instructions[listing.instructions.partition_point(|instruction| instruction.line < line)..];
    &from[..from.partition_point(|instruction| instruction.line == line)]
}

/// Whether a line's text, which assembles to `written`, is a way to spell its bytes.
fn agrees(line: &SourceLine, written: &[Instruction], spelling: Spelling) -> bool {
    let code = line.bytes.unwrap_or_default();
    let bytes = decode(code, line.address.unwrap_or(0));
    let is_misread = spelling == Spelling::LooseBeforeAvx && bytes.encoding() != EncodingKind::Legacy;
    if bytes.is_invalid() || bytes.len() != code.len() || is_misread {
        return true;
    }
    let [text] = written else {
        // What the assembler cannot read is a slip if the tool is exact, and otherwise if it names other registers.
        return spelling != Spelling::Exact && !has_other_register(line.text, &bytes);
    };
    let is_same_operation = operation(&text.decoded) == operation(&bytes);
    if let Some(target) = branch_target(&bytes) {
        let is_numeric = spelling == Spelling::Exact && line.address.is_some() && !bytes.is_call_near();
        return is_same_operation && (!is_numeric || branch_target(&text.decoded) == Some(target));
    }
    // Symbols are zero in the bytes, and have stand-in addresses in the decoded form.
    let has_symbol = decode(&text.bytes, text.address) != text.decoded;
    if text.bytes[..] == *code && !has_symbol || is_same_operation && operation(&bytes) == Mnemonic::Nop {
        return true;
    }
    let is_variable = |it: &iced_x86::Instruction| {
        it.op_kinds().any(|kind| kind == OpKind::Memory) && matches!(it.memory_base(), Register::None | Register::RIP)
    };
    let mut meant = text.decoded;
    if is_variable(&meant) && is_variable(&bytes) && (has_symbol || meant.memory_base() != bytes.memory_base()) {
        meant.set_memory_base(bytes.memory_base());
        meant.set_memory_displacement64(bytes.memory_displacement64());
        meant.set_memory_displ_size(bytes.memory_displ_size());
        meant.set_next_ip(bytes.next_ip());
    }
    let is_vague = spelling != Spelling::Exact && (spelling != Spelling::Symbolic || has_symbol);
    let is_alike = || {
        let spelled = crate::format(&bytes);
        (is_same_operation || contains_folded(line.text, first_word(&spelled)))
            && !has_other_register(line.text, &bytes)
    };
    is_same_operation && operands(meant) == operands(bytes) || is_vague && is_alike()
}

fn decode(code: &[u8], address: u64) -> iced_x86::Instruction {
    Decoder::with_ip(64, code, address, DecoderOptions::NONE).decode()
}

fn operation(instruction: &iced_x86::Instruction) -> Mnemonic {
    match instruction.mnemonic() {
        Mnemonic::Sal => Mnemonic::Shl,
        Mnemonic::Reservednop => Mnemonic::Nop,
        Mnemonic::Xchg if instruction.op0_register() == instruction.op1_register() => Mnemonic::Nop,
        other => other,
    }
}

/// What an instruction works on, and whether atomically, whichever encoding it has.
fn operands(mut instruction: iced_x86::Instruction) -> (Vec<String>, bool) {
    let (is_locked, repeats) = (instruction.has_lock_prefix(), instruction.is_string_instruction());
    if !matches!(instruction.segment_prefix(), Register::FS | Register::GS) {
        instruction.set_segment_prefix(Register::None);
    }
    instruction.set_has_lock_prefix(false);
    if !repeats {
        instruction.set_has_rep_prefix(false);
        instruction.set_has_repne_prefix(false);
    }
    let text = crate::format(&instruction);
    // MSVC writes a plain return as `ret 0`.
    let list =
        if repeats { &text } else { text.split_once(' ').filter(|&it| it != ("ret", "0")).map_or("", |it| it.1) };
    let mut operands: Vec<_> = list.split(", ").map(String::from).collect();
    if matches!(instruction.mnemonic(), Mnemonic::Xchg | Mnemonic::Test) && !operands.is_sorted() {
        operands.reverse();
    }
    (operands, is_locked)
}

/// Whether `text` names a register that `instruction` uses in no size, or mistypes one. A tool may rename any.
fn has_other_register(text: &str, instruction: &iced_x86::Instruction) -> bool {
    let operands = (0..instruction.op_count()).map(|operand| instruction.op_register(operand));
    let used: Vec<_> = operands.chain([instruction.memory_base(), instruction.memory_index()]).collect();
    let is_used = |named: crate::encoder::Register| {
        let is_integer = named.class.integer_size().is_some();
        let is_it = |it: &Register| it.is_gpr() == is_integer && it.full_register().number() == named.number.into();
        // Numbers from 16 on are `rip` and the high bytes.
        !(is_integer && named.number < 16 || named.is_vector()) || used.iter().any(is_it)
    };
    let is_other =
        |name| parser::register(name).map_or_else(|| parser::mistyped_register(name).is_some(), |it| !is_used(it));
    // Remarks in brackets hold any names.
    let code = without_comment(without_label(text)).split(" (").next().unwrap_or_default();
    let is_implicit = operation(instruction) == Mnemonic::Nop || instruction.is_string_instruction();
    !is_implicit && names(code).skip_while(|&name| name != first_word(text)).skip(1).any(is_other)
}

/// Warns where code runs on into a gap in the addresses. Without bytes, a small gap may only be a longer encoding,
/// and after one of the `edited` lines a shorter instruction.
pub(super) fn gaps(listing: &Listing, has_bytes: bool, edited: Vec<u32>) -> impl Iterator<Item = Diagnostic> {
    let smallest = if has_bytes { 1 } else { 5 };
    listing.instructions.windows(2).enumerate().filter_map(move |(index, pair)| {
        let (before, after) = (&pair[0].decoded, &pair[1]);
        let gap = after.address.checked_sub(before.next_ip()).filter(|gap| (smallest..=LARGEST_GAP).contains(gap))?;
        let runs_on = matches!(before.flow_control(), FlowControl::Next | FlowControl::ConditionalBranch)
            && !matches!(before.mnemonic(), Mnemonic::Nop | Mnemonic::Hlt)
            && pair[0].bytes[0] != 0
            && edited.binary_search(&pair[0].line).is_err();
        let labels = &listing.labels[listing.labels.partition_point(|label| label.index <= index)..];
        let starts_function = labels.iter().take_while(|label| label.index == index + 1).any(|label| label.function);
        (runs_on && !starts_function).then(|| {
            let message = format!("{gap} bytes of code are missing before this line, and are not counted");
            Diagnostic::warning(Span { line: after.line, column: 1, length: 1 }, message)
        })
    })
}
