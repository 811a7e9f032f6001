//! Takes text as people paste it down to the statements, addresses, bytes and weights that the assembler needs.
//!
//! No tool has a parser of its own. Every line is a [row](row::Row): columns of numbers and arrows, then text. A
//! survey of the rows finds the paste's [layout](layout::Layout), and with it one of three ways to read them: as a
//! hex [dump], as a [disassembly] with columns, or as [plain] source. Source may need to be [preprocess]ed first.

mod characters;
mod disassembly;
mod dump;
mod edits;
mod foreign;
mod headers;
mod inline;
mod languages;
mod layout;
mod margins;
mod offsets;
mod plain;
mod plan9;
mod positions;
mod preprocess;
mod relocations;
mod row;
mod symbols;
mod tools;
mod transcript;
mod weights;
mod words;

pub use preprocess::{Include, attach};

use crate::limits::Growth;
use crate::{Diagnostic, Listing, Options, Span, limits};
use layout::Layout;
use preprocess::{Attachments, Files, Language};
use row::Row;
use std::rc::Rc;
use transcript::Transcript;

/// Reads the instructions in `text`, which may come from an assembler's input, a compiler, a disassembler, a debugger,
/// a profiler or a web page.
pub fn read(text: &str, options: &Options) -> Listing {
    read_within::<true>(text, options, &mut Growth::default())
}

/// As [`read`], but gives up early if the text, or what its repeats and macros add to it, is over `bytes` long.
///
/// It also gives up on text that needs a preprocessor, and on Go's assembly, so that a program that
/// reads in no other way is linked without those.
pub fn read_if_short(text: &str, options: &Options, bytes: usize) -> Option<Listing> {
    // Directives such as `.fill` add statements but no text, so bound those too, at about this many bytes each.
    const STATEMENT_BYTES: usize = 16;
    let mut growth = Growth { statements: bytes / STATEMENT_BYTES, bytes, exceeded: false };
    (text.len() <= bytes).then(|| read_within::<false>(text, options, &mut growth)).filter(|_| !growth.exceeded)
}

/// The outcome for text that only the `WHOLE` reader can read.
fn give_up(growth: &mut Growth) -> Listing {
    growth.exceeded = true;
    Listing::default()
}

fn read_within<const WHOLE: bool>(text: &str, options: &Options, growth: &mut Growth) -> Listing {
    let too_long = |limit: usize, unit: &str| {
        refusal(1, "text", format!("the text is over {limit} {unit} long; paste only the functions of interest"))
    };
    if text.len() > limits::TEXT_BYTES {
        return too_long(limits::TEXT_BYTES >> 20, "MB");
    }
    let count = |end| text.bytes().filter(|&byte| byte == end).count();
    if text.len() > limits::LINES && count(b'\n').max(count(b'\r')) > limits::LINES {
        return too_long(limits::LINES, "lines");
    }
    // With `-g`, clang 14 echoes each byte of an expression in a comment.
    if text.match_indices('\0').any(|(at, _)| !text[..at].ends_with("# ")) {
        let message = "this is not text: it holds zero bytes, as binaries and UTF-16 without a byte-order mark do";
        return refusal(1, "binary data", message.to_owned());
    }
    let (own, attachments) = Attachments::split(text);
    read_own::<WHOLE>(own, &attachments.defines, &mut |include| attachments.find(include), options, growth)
}

/// Reads the user's own text, given what is attached to it.
fn read_own<const WHOLE: bool>(
    text: &str,
    defines: &[Rc<str>],
    files: &mut Files,
    options: &Options,
    growth: &mut Growth,
) -> Listing {
    let cleaned = characters::Cleaned::new(text);
    let mut transcript = Transcript::default();
    let mut lines = cleaned.lines();
    margins::remove_quotes_and_signs(&mut lines, &mut transcript);
    let relocations: Vec<_> = if text.contains("X86_64_") || text.contains("AMD64_") {
        lines.iter_mut().filter_map(relocations::Relocation::take).collect()
    } else {
        Vec::new()
    };
    let positions = positions::Positions::take(&mut lines);
    let (rows, layout) = survey(&mut lines, &mut transcript);
    let is_printed = layout.is_printed(&rows);
    let mut listing = match (!is_printed).then(|| Language::of(&lines, !defines.is_empty())).flatten() {
        None => read_rows::<WHOLE>(&lines, &rows, layout, transcript, None, options, growth),
        Some(_) if !WHOLE => return give_up(growth),
        Some(language) => {
            let mut output = preprocess::run(&lines, language, defines, files, growth);
            if language == Language::C {
                inline::extract(&mut output, growth);
            }
            transcript.hand_over(&mut output);
            let lines = output.numbered();
            let rows: Vec<_> = lines.iter().map(|&line| Row::new(line)).collect();
            let layout = Layout { is_dump: language != Language::C && dump::is_dump(&rows), ..Layout::default() };
            let mut listing =
                read_rows::<WHOLE>(&lines, &rows, layout, Transcript::default(), Some(language), options, growth);
            output.restore(&mut listing);
            listing
        }
    };
    if !is_printed
        && !growth.exceeded
        && let Some(refusal) = languages::check(&lines, &listing, listing.format == layout::HEX)
    {
        return refusal;
    }
    relocations::apply(&relocations, &mut listing);
    listing.number_within_lines();
    positions.apply(&lines, &mut listing);
    let spans = listing.diagnostics.iter_mut().map(|diagnostic| &mut diagnostic.span);
    spans.chain(&mut listing.ignored).for_each(|span| cleaned.restore_columns(span));
    listing
}

/// Reads lines whose layout is known. They have a `language` if they come from the preprocessor.
fn read_rows<'a, const WHOLE: bool>(
    lines: &[Line<'a>],
    rows: &[Row<'a>],
    layout: Layout,
    mut transcript: Transcript<'a>,
    language: Option<Language>,
    options: &Options,
    growth: &mut Growth,
) -> Listing {
    match foreign::check(lines) {
        Err(refusal) => return *refusal,
        Ok(doubt) => transcript.diagnostics.extend(doubt),
    }
    if layout.is_dump {
        dump::read(rows, &mut transcript);
        if let Some(refusal) = foreign::check_bytes(&transcript) {
            return refusal;
        }
    } else if layout.has_columns() {
        disassembly::read(rows, &layout, &mut transcript);
    } else {
        plain::read(lines, language.is_some(), &mut transcript);
    }
    // End the open run of bytes first: it holds the index of an entry, and translation removes entries.
    transcript.end_run();
    let is_plan9 = language == Some(Language::Go) || plan9::is_used_in(&transcript);
    if is_plan9 {
        if !WHOLE {
            return give_up(growth);
        }
        plan9::translate(&mut transcript);
    }

    let tool = tools::identify(lines, transcript.first_code_line());
    let spelling = tools::spelling(tool, &layout, lines, transcript.first_code_line(), is_plan9);
    let options = Options {
        syntax: if is_plan9 { Some(crate::Syntax::Intel) } else { options.syntax },
        bare_hex: options.bare_hex || (!is_plan9 && language.is_none() && tools::prints_bare_hex(tool, &transcript)),
    };
    offsets::place(&mut transcript, &options, growth);
    let mut listing = transcript.assemble(&options, spelling, growth);
    listing.format = match language {
        Some(Language::C) => "inline assembly",
        Some(Language::Go) => "Go assembly",
        _ => tool.or(is_plan9.then_some("Go assembly")).or(layout.name()).unwrap_or(listing.format),
    };
    listing
}

/// Splits the lines into rows and finds their layout, without the line numbers if there are any.
fn survey<'a>(lines: &mut [Line<'a>], transcript: &mut Transcript) -> (Vec<Row<'a>>, Layout) {
    let split = |lines: &[Line<'a>]| {
        let rows: Vec<_> = lines.iter().map(|&line| Row::new(line)).collect();
        let layout = Layout::of(&rows);
        (rows, layout)
    };
    let (rows, layout) = split(lines);
    // Machine code can look like a run of line numbers.
    let has_bytes = layout.is_dump || layout.byte_column.is_some();
    if !has_bytes && margins::remove_line_numbers(lines, transcript) { split(lines) } else { (rows, layout) }
}

fn refusal(line: u32, format: &'static str, message: String) -> Listing {
    let diagnostics = vec![Diagnostic::error(Span { line, column: 1, length: 1 }, message)];
    Listing { format, diagnostics, ..Listing::default() }
}

/// What is left of a line of the input, without white space around it.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    /// From 1.
    number: u32,
    /// How many characters come before `text`.
    offset: u32,
    text: &'a str,
}

impl<'a> Line<'a> {
    /// The lines among `texts` that are not blank.
    fn all(texts: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let lines =
            texts.zip(1..).map(|(text, number)| Self { number, offset: 0, text: text.trim_ascii_end() }.skip(0));
        lines.filter(|line| !line.text.is_empty()).collect()
    }

    /// The line without its first `bytes` bytes.
    fn skip(self, bytes: usize) -> Self {
        let text = self.text[bytes..].trim_ascii_start();
        let skipped = self.text[..self.text.len() - text.len()].chars().count();
        Self { offset: self.offset + skipped as u32, text, ..self }
    }

    /// The line's first `bytes` bytes.
    fn take(self, bytes: usize) -> Self {
        Self { text: self.text[..bytes].trim_ascii_end(), ..self }
    }

    fn span(self) -> Span {
        Span { line: self.number, column: self.offset + 1, length: self.text.chars().count() as u32 }
    }
}
