//! What reading any input gives: instructions, labels and diagnostics.

use crate::{Frame, Origins, Syntax};
use std::borrow::Cow;

/// The machine code of one instruction.
pub type Bytes = arrayvec::ArrayVec<u8, 15>;

/// The instructions of an input, in order, with what is known about them.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Every instruction that could be read. Code for another section follows the function that its text interrupts.
    pub instructions: Vec<Instruction>,
    /// The labels in code, in order.
    pub labels: Vec<Label>,
    /// The comments that mark regions for llvm-mca and OSACA, in order.
    pub markers: Vec<Marker>,
    /// What kind of text this is, for people: `"AT&T assembly"`, `"objdump"`.
    pub format: &'static str,
    /// The syntax of most statements.
    pub syntax: Syntax,
    /// Text that was passed over on purpose, such as directives and data. Comments are not listed.
    pub ignored: Vec<Span>,
    /// Errors and warnings, by line.
    pub diagnostics: Vec<Diagnostic>,
    /// The source code that the instructions come from, as far as the input says.
    pub origins: Origins,
}

impl Listing {
    /// Whether something that looks like an instruction could not be read.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The source line of the instruction at `index`, then each call through which it was inlined.
    pub fn frames(&self, index: usize) -> &[Frame] {
        let stack = self.instructions[index].origin.and_then(|stack| self.origins.stacks.get(stack as usize));
        stack.map_or(&[], Vec::as_slice)
    }

    pub(crate) fn sort_diagnostics(&mut self) {
        self.diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.line);
    }

    pub(crate) fn sort_ignored(&mut self) {
        self.ignored.sort_by_cached_key(|span| (span.line, span.column));
    }

    /// Fills in [`Instruction::nth`].
    pub(crate) fn number_within_lines(&mut self) {
        let last_line = self.instructions.iter().map(|instruction| instruction.line).max().unwrap_or(0);
        let mut counts = vec![0; last_line as usize + 1];
        for instruction in &mut self.instructions {
            counts[instruction.line as usize] += 1;
            instruction.nth = counts[instruction.line as usize];
        }
        self.instructions.iter_mut().filter(|it| counts[it.line as usize] == 1).for_each(|it| it.nth = 0);
    }
}

/// One machine instruction and where it came from.
#[derive(Clone, Debug, Default)]
pub struct Instruction {
    /// Its line in the input, from 1; 0 if the input was not text.
    pub line: u32,
    /// Which of its line's instructions it is, from 1; 0 if it is the only one. Only [`read`](crate::read) counts them.
    pub nth: u32,
    /// The statement as the user wrote it, without labels, comments and runs of spaces. Empty if it came from bytes
    /// alone; [`Instruction::text`] covers both cases.
    pub source: String,
    /// Its address: as given in the input, else counted from 0.
    pub address: u64,
    /// What GNU as would emit. Symbols that only the linker could resolve count as zero.
    pub bytes: Bytes,
    /// The decoded form of `bytes`, except that each such symbol has its own 64-byte-aligned stand-in address, so that
    /// `[rip+a]` aliases another `[rip+a]` but not `[rip+b]`.
    pub decoded: iced_x86::Instruction,
    /// For a direct branch or call, the index of its target in the listing. `None` if that lies outside.
    pub target: Option<usize>,
    /// The symbol that a direct branch or call names.
    pub target_name: Option<Box<str>>,
    /// Its share of a profile, in percent.
    pub weight: Option<f32>,
    /// Whether it is a filler that an alignment directive produced.
    pub padding: bool,
    /// Where it comes from, as an index into [`Origins::stacks`].
    pub origin: Option<u32>,
}

impl Instruction {
    /// The statement as the user wrote it, else its disassembly.
    pub fn text(&self) -> Cow<'_, str> {
        if self.source.is_empty() { crate::format(&self.decoded).into() } else { self.source.as_str().into() }
    }
}

/// A name for a place in the code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The name, without quotes or colon.
    pub name: String,
    /// Its line in the input, from 1.
    pub line: u32,
    /// The index of the next instruction, which is the number of instructions if none follows.
    pub index: usize,
    /// Whether a function starts here: the label is declared a function or global, or has a function's signature, or
    /// is not spelled like a local label and nothing runs or jumps into it.
    pub function: bool,
}

/// A comment such as `LLVM-MCA-BEGIN name` or `OSACA-END`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marker {
    /// The comment from the marker's first letter on, trimmed.
    pub text: String,
    /// Its line in the input, from 1.
    pub line: u32,
    /// The index of the next instruction.
    pub index: usize,
}

/// A stretch of one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// From 1; 0 if the input was not text.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// In characters.
    pub length: u32,
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Something is missing from the listing, so figures for it would be wrong.
    Error,
    /// The listing is whole, but rests on a guess.
    Warning,
    /// Bytes that are no instruction were left out. That is harmless, unless the code before runs on into them.
    Gap,
}

/// A message about a place in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The text at fault.
    pub span: Span,
    /// How much it matters.
    pub severity: Severity,
    /// The cause and, where one is known, the fix.
    pub message: String,
    /// The other lines that it stands for. Line 0 means the whole input.
    pub also: Vec<u32>,
    /// On a line that includes a file or uses a macro, the index of the instruction that it comes before.
    pub index: Option<usize>,
}

impl Diagnostic {
    pub(crate) fn new(span: Span, severity: Severity, message: String) -> Self {
        Self { span, severity, message, also: Vec::new(), index: None }
    }

    /// Makes it a fault of the whole input, whichever region is chosen.
    pub(crate) fn everywhere(self) -> Self {
        Self { also: vec![0], ..self }
    }

    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(span, Severity::Error, message.into())
    }

    /// A gap at `span`.
    pub fn gap(span: Span, message: impl Into<String>) -> Self {
        Self::new(span, Severity::Gap, message.into())
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(span, Severity::Warning, message.into())
    }
}
