//! Collects what the readers find, joins bytes that wrap into whole instructions, and hands it all to the assembler.

use super::Line;
use super::edits::{self, Spelling};
use super::weights::Weight;
use crate::assembler::assemble_within;
use crate::decode::is_exit;
use crate::limits::Growth;
use crate::text::{append_words, find_folded};
use crate::{Diagnostic, Label, Listing, Options, Severity, SourceLine, Span};
use iced_x86::{Decoder, DecoderError, DecoderOptions, Mnemonic};
use std::ops::Range;

/// How some bytes decode.
pub(super) enum Fit {
    One(iced_x86::Instruction),
    /// The start of an instruction.
    Partial,
    /// Several instructions, or none.
    Other,
}

pub(super) fn fit(bytes: &[u8]) -> Fit {
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let instruction = decoder.decode();
    match decoder.last_error() {
        DecoderError::None if instruction.len() == bytes.len() => Fit::One(instruction),
        DecoderError::NoMoreBytes => Fit::Partial,
        _ => Fit::Other,
    }
}

/// A line for the assembler.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub line: Line<'a>,
    /// What the assembler reads in place of the line's text.
    pub rewritten: Option<String>,
    pub address: Option<u64>,
    /// Whole instructions in [`Transcript::bytes`].
    pub bytes: Range<usize>,
    pub weight: Option<Weight>,
}

impl<'a> Entry<'a> {
    pub fn new(line: Line<'a>) -> Self {
        Self { line, ..Self::default() }
    }

    /// What the assembler reads.
    pub fn text(&self) -> &str {
        self.rewritten.as_deref().unwrap_or(self.line.text)
    }
}

/// What a paste says once the tool's columns are taken off: lines to assemble, with their bytes and addresses.
#[derive(Default)]
pub(super) struct Transcript<'a> {
    pub entries: Vec<Entry<'a>>,
    pub bytes: Vec<u8>,
    pub diagnostics: Vec<Diagnostic>,
    /// The lines where a tool says that a function starts, with its name.
    pub functions: Vec<(u32, String)>,
    /// The address after the last bytes, until the run ends.
    pub next_address: Option<u64>,
    ignored: Vec<Span>,
    /// The entry whose last instruction lacks bytes so far.
    unfinished: Option<usize>,
    /// Whether the last instruction that does anything passes control elsewhere, so that data may follow it.
    after_exit: bool,
    /// Where in `bytes` the last zeros that were skipped end.
    zeros_end: usize,
    has_invalid_bytes: bool,
}

impl<'a> Transcript<'a> {
    pub fn ignore(&mut self, line: Line) {
        if !line.text.is_empty() {
            self.ignored.push(line.span());
        }
    }

    /// Gives `output` what has been noted about the user's lines so far.
    pub fn hand_over(mut self, output: &mut super::preprocess::Output) {
        output.ignored.append(&mut self.ignored);
        output.diagnostics.append(&mut self.diagnostics);
    }

    pub fn is_mid_instruction(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Whether all bytes so far were instructions.
    pub fn is_valid_code(&self) -> bool {
        !self.has_invalid_bytes && self.unfinished.is_none()
    }

    pub fn first_code_line(&self) -> u32 {
        let is_code = |entry: &&Entry| !entry.bytes.is_empty() || super::words::starts_with_mnemonic(entry.line.text);
        self.entries.iter().find(is_code).map_or(0, |entry| entry.line.number)
    }

    /// Adds a line with machine code, which may begin or end inside an instruction. Each instruction goes to the line
    /// on which it starts.
    pub fn push_bytes(&mut self, mut entry: Entry<'a>, bytes: &[u8]) {
        let is_placed = entry.address.is_some();
        if is_placed && entry.address != self.next_address {
            self.end_run();
        }
        entry.address = entry.address.or(self.next_address);
        self.next_address = entry.address.map(|address| address.wrapping_add(bytes.len() as u64));
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        entry.bytes = start..start;

        if let Some(owner) = self.unfinished.take() {
            let from = self.entries[owner].bytes.end;
            match self.instruction_at(from) {
                Err(DecoderError::NoMoreBytes) => self.unfinished = Some(owner),
                Ok(end) => (self.entries[owner].bytes.end, entry.bytes) = (end, end..end),
                Err(_) => self.reject(owner, start),
            }
            if self.unfinished.is_some() || entry.bytes.end == self.bytes.len() {
                // MSVC writes the text after the last of the bytes, on a row without an address.
                if !is_placed
                    && self.entries[owner].line.text.is_empty()
                    && !entry.line.text.is_empty()
                    && from == self.entries[owner].bytes.start
                {
                    self.entries[owner].line = entry.line;
                }
                return;
            }
            entry.address = entry.address.map(|address| address.wrapping_add((entry.bytes.start - start) as u64));
            if entry.bytes.start != start {
                entry.line.text = "";
            }
        }
        let mut index = self.entries.len();
        self.entries.push(entry);
        while self.entries[index].bytes.end < self.bytes.len() {
            if let Some(after) = self.skip_zeros(&self.entries[index]) {
                self.zeros_end = after.bytes.start;
                self.entries.push(after);
                index += 1;
                continue;
            }
            match self.instruction_at(self.entries[index].bytes.end) {
                Ok(end) => self.entries[index].bytes.end = end,
                Err(DecoderError::NoMoreBytes) => return self.unfinished = Some(index),
                Err(_) => return self.reject(index, self.bytes.len()),
            }
        }
    }

    /// If zeros follow the entry's instructions where no code runs, an entry for what comes after them. An odd number
    /// of zeros would put the decoder out of step.
    fn skip_zeros(&self, entry: &Entry<'a>) -> Option<Entry<'a>> {
        let start = entry.bytes.end;
        let zeros = self.bytes[start..].iter().take_while(|&&byte| byte == 0).count();
        let is_run = zeros > 1 || zeros == 1 && (start + 1 == self.bytes.len() || self.zeros_end == start);
        (self.after_exit && is_run && entry.line.text.is_empty()).then(|| Entry {
            address: entry.address.map(|address| address.wrapping_add((entry.bytes.len() + zeros) as u64)),
            bytes: start + zeros..start + zeros,
            ..Entry::new(entry.line)
        })
    }

    /// Says that the next bytes do not follow on from the last.
    pub fn end_run(&mut self) {
        self.next_address = None;
        if let Some(owner) = self.unfinished.take() {
            // Some tools cut off bytes that do not fit their column. That is no error if the row's text can be
            // assembled.
            if !self.entries[owner].bytes.is_empty() || self.entries[owner].line.text.is_empty() {
                self.reject(owner, self.bytes.len());
            }
        }
        self.after_exit = false;
    }

    /// Ends the run and forgets the instruction that it stops in.
    pub fn abandon_run(&mut self) {
        self.unfinished = None;
        self.end_run();
    }

    /// Where the instruction that starts at `start` ends.
    fn instruction_at(&mut self, start: usize) -> Result<usize, DecoderError> {
        let mut decoder = Decoder::new(64, &self.bytes[start..], DecoderOptions::NONE);
        let instruction = decoder.decode();
        if instruction.is_invalid() {
            return Err(decoder.last_error());
        }
        let is_filler = matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3 | Mnemonic::Hlt);
        if !is_filler && self.bytes[start] != 0 {
            self.after_exit = is_exit(&instruction);
        }
        Ok(start + instruction.len())
    }

    /// Deals with the bytes up to `end` that follow an entry's whole instructions and are none themselves.
    fn reject(&mut self, entry: usize, end: usize) {
        self.has_invalid_bytes = true;
        let entry = &mut self.entries[entry];
        if self.after_exit {
            let span = Span { length: 1, ..entry.line.span() };
            self.diagnostics.push(Diagnostic::gap(span, "these bytes are no instruction, and are taken for data"));
            entry.line.text = "";
        } else {
            // The assembler names the fault.
            entry.bytes.end = end;
        }
    }

    /// Assembles the entries, whose last run has ended. Text that differs from the bytes beside it was edited, and wins.
    pub fn assemble(mut self, options: &Options, spelling: Spelling, growth: &mut Growth) -> Listing {
        let amount = |entry: &Entry| if let Some(Weight::Amount(amount)) = entry.weight { amount } else { 0.0 };
        let total: f32 = self.entries.iter().map(amount).sum();
        let lines = self.entries.iter().map(|entry| SourceLine {
            number: entry.line.number,
            offset: entry.line.offset,
            address: entry.address,
            weight: entry.weight.map(|weight| match weight {
                Weight::Percent(percent) => percent,
                Weight::Amount(amount) => 100.0 * (amount / total.max(f32::MIN_POSITIVE)),
            }),
            bytes: self.bytes.get(entry.bytes.clone()).filter(|bytes| !bytes.is_empty()),
            text: entry.text(),
        });
        let mut lines: Vec<_> = lines.collect();
        let mut edited = Vec::new();
        for index in edits::edited(&lines, options, spelling, growth) {
            let line = &mut lines[index];
            line.bytes = None;
            edited.push(line.number);
            self.ignored.push(Span { line: line.number, column: 1, length: line.offset });
        }
        for (line, entry) in lines.iter_mut().zip(&self.entries).filter(|(line, _)| line.bytes.is_some()) {
            line.text = entry.line.text;
        }
        let mut listing = assemble_within(&lines, options, growth);
        self.restore_text(&mut listing);
        name_functions(self.functions, &mut listing);
        if !listing.has_errors()
            && self.diagnostics.iter().all(|d| d.severity != Severity::Error)
            && lines.iter().any(|line| line.address.is_some())
        {
            self.diagnostics.extend(edits::gaps(&listing, !self.bytes.is_empty(), edited).take(crate::limits::ERRORS));
        }
        listing.ignored.append(&mut self.ignored);
        listing.sort_ignored();
        // Errors must not be the ones that are cut off.
        self.diagnostics.sort_by_cached_key(|diagnostic| u32::from(diagnostic.severity != Severity::Error));
        self.diagnostics.truncate(crate::limits::ERRORS);
        listing.diagnostics.append(&mut self.diagnostics);
        listing.sort_diagnostics();
        listing
    }

    /// Shows the user's own text for lines that were rewritten.
    fn restore_text(&self, listing: &mut Listing) {
        for entry in self.entries.iter().filter(|entry| entry.rewritten.is_some()) {
            let first = listing.instructions.partition_point(|instruction| instruction.line < entry.line.number);
            if let Some(instruction) = listing.instructions.get_mut(first).filter(|i| i.line == entry.line.number) {
                let code = super::words::without_comment(super::words::without_label(entry.line.text));
                instruction.source = append_words(String::new(), code);
            }
            for diagnostic in listing.diagnostics.iter_mut().filter(|d| d.span.line == entry.line.number) {
                diagnostic.span = entry.line.span();
                // Go's lines were put in lower case.
                let word = diagnostic.message.split('`').nth(1).filter(|word| !word.is_empty()).unwrap_or("`");
                if let Some(at) = find_folded(entry.line.text, word) {
                    let given = &entry.line.text[at..at + word.len()];
                    diagnostic.message = diagnostic.message.replacen(&format!("`{word}`"), &format!("`{given}`"), 1);
                }
            }
        }
    }
}

/// Adds a label for each header. Where several come before one instruction, the last is kept.
fn name_functions(functions: Vec<(u32, String)>, listing: &mut Listing) {
    if functions.is_empty() {
        return;
    }
    let mut labels: Vec<Label> = Vec::new();
    for (line, name) in functions {
        let index = listing.instructions.partition_point(|instruction| instruction.line < line);
        labels.pop_if(|last| last.index == index);
        labels.push(Label { name, line, index, function: true });
    }
    // From the tool's first header on, only its headers start functions, however a label is spelled.
    let first = labels[0].index;
    listing.labels.iter_mut().for_each(|label| label.function &= label.index < first);
    labels.append(&mut listing.labels);
    labels.sort_by_cached_key(|label| label.index);
    listing.labels = labels;
}
