//! Lines of assembly to a listing.
//!
//! One pass reads statements into a [`Program`], encoding each instruction at once. Layout then sizes branches and
//! padding, and linking fills in what needed addresses.

mod apx;
mod code;
mod data;
mod detect;
mod diagnostics;
mod directives;
mod layout;
mod link;
mod macros;
mod order;
mod program;
mod sections;
mod space;
mod split;

pub(crate) use diagnostics::Diagnostics;
pub(crate) use link::stand_in;
pub(crate) use split::{Break, first_statement, is_spelled_as_macro, marker, statements};

use crate::limits::Growth;
use crate::parser::{Context, Dialect, Fault, Result, Statement, Symbols, address, prefix, split_word};
use crate::{Diagnostic, Listing, Marker, Options, SourceLine, Span, Syntax, limits};
use detect::Habits;
use program::Program;

/// Assembles `lines`.
pub fn assemble(lines: &[SourceLine], options: &Options) -> Listing {
    assemble_within(lines, options, &mut Growth::default())
}

pub(crate) fn assemble_within(lines: &[SourceLine], options: &Options, growth: &mut Growth) -> Listing {
    let habits = Habits::of(lines, options);
    let mut assembler = Assembler::run(lines, options, habits, *growth, Symbols::default());
    let hindsight = assembler.context.symbols.hindsight();
    if !hindsight.is_empty() && !assembler.stopped {
        drop(assembler);
        assembler = Assembler::run(lines, options, habits, *growth, Symbols::knowing(&hindsight));
    }
    *growth = assembler.growth;
    assembler.finish()
}

/// Where a statement is, and what its line says about it.
#[derive(Clone, Copy, Default)]
struct Site {
    span: Span,
    /// Whether the statement is the user's text, not an expansion of it, so that faults can point into it.
    verbatim: bool,
    weight: Option<f32>,
}

impl Site {
    /// The span of `fault`, which is about `statement`.
    fn locate(self, fault: &Fault, statement: &str) -> Span {
        match fault.locate(statement).filter(|_| self.verbatim) {
            Some((before, part)) => {
                Span { column: self.span.column + width(before), length: width(part).max(1), ..self.span }
            }
            None => self.span,
        }
    }

    /// The site of `rest`, which ends `statement`.
    fn of_tail(mut self, statement: &str, rest: &str) -> Self {
        if self.verbatim {
            let skipped = width(&statement[..statement.len() - rest.len()]);
            self.span.column += skipped;
            self.span.length -= skipped;
        }
        self
    }
}

fn width(text: &str) -> u32 {
    text.chars().count() as u32
}

#[derive(Default)]
struct Assembler {
    habits: Habits,
    /// The syntax that the user chose, which no directive overrides.
    chosen_syntax: Option<Syntax>,
    /// The syntax that a directive chose.
    declared_syntax: Option<Syntax>,
    context: Context,
    program: Program,
    sections: sections::Sections,
    macros: macros::Macros,
    growth: Growth,
    /// Data directives that may turn out to be code.
    run: data::Run,
    /// Prefixes that wait for their instruction.
    prefixes: Option<code::Prefixes>,
    /// The address of the line in hand, until an instruction takes it.
    address: Option<u64>,
    /// How far it is from there to the next address in the input.
    length: Option<usize>,
    /// Whether NASM is to align with long NOPs.
    smart_align: bool,
    /// The lines so far of one that a backslash continues, and the first of them.
    continued: Option<(String, u32)>,
    in_block_comment: Option<Span>,
    /// What to report for symbols that stay undefined.
    suspects: Vec<(crate::encoder::SymbolId, Diagnostic)>,
    /// What to report for words without a colon that were taken for labels, if nothing refers to them.
    bare_labels: Vec<(crate::encoder::SymbolId, Diagnostic)>,
    /// Whether a directive has switched to 16-bit or 32-bit code, whose instructions are left out.
    is_narrow: bool,
    ignored: Vec<Span>,
    diagnostics: Diagnostics,
    /// Whether a limit has ended the reading.
    stopped: bool,
}

impl Assembler {
    /// Makes one pass over `lines`.
    fn run(lines: &[SourceLine], options: &Options, habits: Habits, growth: Growth, symbols: Symbols) -> Self {
        let context = Context { symbols, dialect: habits.dialect, bare_hex: options.bare_hex, ..Context::default() };
        let mut this = Self { habits, growth, chosen_syntax: options.syntax, context, ..Self::default() };
        let (mut next, mut size) = (0, 0);
        for (index, line) in lines.iter().enumerate() {
            size += line.text.len();
            if size > limits::TEXT_BYTES {
                this.stop(whole_line(line), format!("the text is over the limit of {} MB", limits::TEXT_BYTES >> 20));
            }
            if this.stopped {
                break;
            }
            (this.address, this.length, this.context.address) = (line.address, None, line.address);
            if let Some(address) = line.address {
                next = next.max(index + 1);
                while lines.get(next).is_some_and(|later| later.address.is_none_or(|later| later == address)) {
                    next += 1;
                }
                let distance = lines.get(next).and_then(|later| later.address?.checked_sub(address));
                this.length = distance.filter(|distance| *distance <= 15).map(|distance| distance as usize);
            }
            match line.bytes {
                Some(bytes) => this.machine_code(line, bytes),
                None => this.line(line),
            }
        }
        if this.continued.is_some() {
            this.line(&SourceLine::default());
        }
        this.end_run(false);
        this
    }

    /// Reads one statement, with its labels.
    fn statement(&mut self, text: &str, site: Site) {
        if self.stopped || self.intercept(text, site) {
            return;
        }
        match self.substitute(text, site) {
            Some(expanded) => self.labelled(expanded.trim_ascii(), Site { verbatim: false, ..site }),
            None => self.labelled(text, site),
        }
    }

    fn labelled(&mut self, mut text: &str, mut site: Site) {
        while let Some((name, rest)) = split::label(text) {
            self.label(name, site);
            (text, site) = (rest, site.of_tail(text, rest));
        }
        if text.is_empty() || self.stopped {
            return;
        }
        self.context.syntax = self.syntax_of(text);
        self.context.terse = self.diagnostics.errors > limits::ERRORS;
        self.context.suspects.clear();
        if let Err(fault) = self.unlabelled(text, site) {
            let span = site.locate(&fault, text);
            let message = if apx::is_needed_by(text) { apx::MESSAGE.to_owned() } else { fault.message };
            self.diagnostics.add(Diagnostic::error(span, message));
        }
    }

    fn unlabelled(&mut self, text: &str, site: Site) -> Result<()> {
        let (word, rest) = split_word(text);
        if self.invoke_macro(word, rest, site)? {
            return Ok(());
        }
        // A name such as `str` or `length` may be a mnemonic and still be what a directive defines.
        let statement = &mut Statement::starting_with(if word.starts_with('.') { "" } else { word });
        let is_known = !statement.readings.is_empty() || prefix(word).is_some();
        if is_known && self.is_narrow {
            self.ignored.push(site.span);
            return Ok(());
        }
        let as_instruction = is_known.then(|| self.instruction(text, statement, site));
        if matches!(as_instruction, Some(Ok(()))) || self.directive(text, site)? {
            return Ok(());
        }
        as_instruction.unwrap_or_else(|| self.instruction(text, statement, site))
    }

    fn syntax_of(&self, text: &str) -> Syntax {
        let declared = self.declared_syntax.filter(|_| self.habits.dialect == Dialect::Gnu);
        self.chosen_syntax.or(declared).unwrap_or_else(|| self.habits.syntax_of(text))
    }

    fn label(&mut self, name: &str, site: Site) {
        self.end_run_at(name);
        let repeated = self.program.label(name, site.span.line, &mut self.context.symbols);
        self.check_size(site);
        if repeated && !program::is_local(name) && !name.contains(['(', ':']) && self.context.address.is_none() {
            let message = format!("{} is defined again; a branch takes the nearest", crate::parser::quote(name));
            self.diagnostics.add(Diagnostic::warning(site.span, message));
        }
    }

    fn comment(&mut self, text: &str, line: u32) {
        if let Some(marker) = split::marker(text) {
            self.end_run(false);
            self.program.marker(Marker { text: marker.to_owned(), line, index: 0 });
        } else if self.habits.dialect == Dialect::DotNet
            && self.program.labels.last().is_some_and(|label| label.line == line)
            && let Some((_, number)) = text.split_once("offset=").or_else(|| text.split_once("offs="))
            && let Some(offset) = address(split_word(number).0)
        {
            self.program.place_label(offset);
        }
    }

    fn warn(&mut self, site: Site, message: impl Into<String>) {
        self.diagnostics.add(Diagnostic::warning(site.span, message));
    }

    fn check_size(&mut self, site: Site) {
        if self.program.instructions.len().max(self.program.labels.len()) > limits::INSTRUCTIONS {
            let message = format!("the input is over the limit of {} instructions or labels", limits::INSTRUCTIONS);
            self.stop(site.span, message);
        }
    }

    /// Refuses the rest of the input.
    fn stop(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.diagnostics.list.push(Diagnostic::error(span, message).everywhere());
        }
    }

    fn finish(mut self) -> Listing {
        let unfinished = [
            self.prefixes.as_ref().map(|prefixes| (prefixes.span, "this prefix has no instruction after it")),
            self.in_block_comment.map(|span| (span, "this comment has no closing `*/`")),
            self.macros.unfinished(),
            self.macros
                .guard
                .filter(|_| self.program.instructions.is_empty() && self.diagnostics.errors == 0)
                .map(|span| (span, "this condition leaves out all the code; define what it tests, as with -D")),
        ];
        for (span, message) in unfinished.into_iter().flatten().filter(|_| !self.stopped) {
            self.diagnostics.add(Diagnostic::error(span, message));
        }
        self.put_in_order();
        for (symbol, diagnostic) in self.bare_labels {
            let symbol = &self.context.symbols[symbol];
            if !(symbol.used_without_value || symbol.jumped_to || symbol.declared) {
                self.diagnostics.add(diagnostic);
            }
        }
        for (symbol, diagnostic) in self.suspects {
            if !self.context.symbols.is_defined(symbol) {
                self.diagnostics.add(diagnostic);
            }
        }
        let syntax = self.chosen_syntax.unwrap_or(self.habits.syntax);
        let format = match (self.habits.dialect, syntax) {
            (_, Syntax::Att) => "AT&T assembly",
            (_, Syntax::Nasm) => "NASM assembly",
            (Dialect::Masm, _) => "MASM assembly",
            (Dialect::DotNet, _) => ".NET JIT listing",
            _ => "Intel assembly",
        };
        let mut listing = Listing { format, syntax, ignored: self.ignored, ..Listing::default() };
        link::link(self.program, &self.context.symbols, &mut listing, &mut self.diagnostics);
        listing.diagnostics = self.diagnostics.list;
        listing.sort_diagnostics();
        listing
    }
}

fn whole_line(line: &SourceLine) -> Span {
    Span { line: line.number, column: line.offset + 1, length: width(line.text).max(1) }
}
