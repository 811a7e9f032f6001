//! One line as columns and text.

use super::Line;
use super::weights::Weight;
use super::words::{names_register, push_hex, split_field, starts_with_mnemonic};
use crate::text::{is_decimal, is_hex, strip_prefix_folded};

/// A line, split where the numbers and arrows that a tool put in front of its text end.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub line: Line<'a>,
    pub columns: &'a str,
    pub text: Line<'a>,
    /// Whether the text starts with a mnemonic.
    pub is_statement: bool,
    pub has_weights: bool,
}

/// One thing in the columns.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    /// An address, an offset, a line number or machine code: only the other rows can tell.
    Number(Number<'a>),
    Weight(Weight),
    /// `<mix+16>`, without the brackets.
    Place(&'a str),
    /// An arrow, a rule or a source position.
    Decoration,
}

/// A word of hex digits.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    /// The word without `0x`, a section's name or a final colon.
    pub digits: &'a str,
    pub shape: Shape,
    /// IDA's `.text`.
    pub section: &'a str,
}

/// How sure it is that a number is an address, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    Bare,
    /// `11a0:`, which may also be a label.
    Colon,
    /// With `0x`, a backtick or a section's name.
    Marked,
}

impl<'a> Row<'a> {
    pub fn new(line: Line<'a>) -> Self {
        let mut cells = Cells::new(line.text);
        let has_weights = cells.by_ref().filter(|cell| matches!(cell, Cell::Weight(_))).count() > 0;
        let end = line.text.len() - cells.rest.len();
        let text = line.skip(end);
        Self { line, columns: &line.text[..end], text, is_statement: starts_with_mnemonic(text.text), has_weights }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        Cells { text_bytes: self.text.text.len(), ..Cells::new(self.line.text) }
    }

    /// What is in the first `<>` among the columns.
    pub fn place(&self) -> Option<&'a str> {
        let place = |cell| if let Cell::Place(place) = cell { Some(place) } else { None };
        self.columns.contains('<').then(|| self.cells().find_map(place))?
    }

    pub fn numbers(&self) -> impl Iterator<Item = Number<'a>> + use<'a> {
        self.cells().filter_map(|cell| if let Cell::Number(number) = cell { Some(number) } else { None })
    }
}

/// Walks the columns of a line, and stops at its text.
struct Cells<'a> {
    rest: &'a str,
    /// How much at the end of the line is known to be text.
    text_bytes: usize,
    numbers: usize,
    /// Whether more than one space came before `rest`.
    after_gap: bool,
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        let (length, cell) = match self.rest.as_bytes() {
            rest if rest.len() <= self.text_bytes => return None,
            // Most cells of a large listing are single bytes.
            [b'0'..=b'9' | b'a'..=b'c' | b'e' | b'f', low, b' ', ..]
                if low.is_ascii_hexdigit() && self.numbers > 0 && !self.after_gap =>
            {
                (2, Cell::Number(Number { digits: &self.rest[..2], shape: Shape::Bare, section: "" }))
            }
            _ => self.peek()?,
        };
        let after = &self.rest[length..];
        self.rest = after.trim_ascii_start();
        self.after_gap = after.len() - self.rest.len() > 1 || after.starts_with('\t');
        self.numbers += usize::from(matches!(cell, Cell::Number(_)));
        Some(cell)
    }
}

impl<'a> Cells<'a> {
    fn new(line: &'a str) -> Self {
        Self { rest: line, text_bytes: 0, numbers: 0, after_gap: false }
    }

    fn peek(&self) -> Option<(usize, Cell<'a>)> {
        let text = self.rest;
        let (mut word, mut after) = split_field(text);
        // perf draws its arrows right up to an offset.
        if !word.is_ascii()
            && let Some(at) =
                word.find(|c: char| !c.is_ascii() && is_arrow(c)).filter(|&at| at > 0 && word[..at].ends_with(':'))
        {
            (word, after) = text.split_at(at);
        }
        let arrows = word.len() - word.trim_start_matches(is_arrow).len();
        // radare2 ends an arrow with `<`.
        let arrows = if arrows > 0 && &word[arrows..] == "<" { word.len() } else { arrows };
        if word.is_empty() || word.starts_with("//") || word.starts_with("/*") {
            return None;
        }
        if arrows > 0 && (arrows == word.len() || !word[..arrows].is_ascii() || word.starts_with(['|', '='])) {
            return Some((arrows, Cell::Decoration));
        }
        match word.as_bytes()[0] {
            b'<' if (1..=3).contains(&self.numbers) => return place(text),
            // Go's `(file.go:3)`, whose path may hold spaces.
            b'(' if self.numbers == 2 => {
                let end = text.find(')')?;
                return (text[..end].contains(':') || text.starts_with("(<")).then_some((end + 1, Cell::Decoration));
            }
            _ => {}
        }
        if let Some(number) = Number::parse(word) {
            if number.shape == Shape::Bare && self.numbers == 0 && split_field(after).0 == ":" && is_decimal(word) {
                return Some((word.len(), Cell::Weight(Weight::parse(word)?)));
            }
            return (!self.is_mnemonic(word, after)).then_some((word.len(), Cell::Number(number)));
        }
        if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        if let Some(weight) = Weight::parse(word) {
            return Some((word.len(), Cell::Weight(weight)));
        }
        // NASM's listing shortens a run of bytes to `90<rep 4h>`.
        if let Some((digits, _)) = word.split_once('<').filter(|(digits, _)| self.numbers > 0 && is_hex(digits)) {
            return Some((digits.len(), Cell::Number(Number { digits, shape: Shape::Bare, section: "" })));
        }
        let file = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_position = file.len() < word.len() && file.ends_with(':') && file.contains(['.', '<']);
        // pprof's empty cell, and the instruction numbers of .NET's dumps.
        let is_filler = word == "." || word.strip_suffix(':').and_then(|w| w.strip_prefix("IN")).is_some_and(is_hex);
        ((is_position || is_filler) && !after.is_empty()).then_some((word.len(), Cell::Decoration))
    }

    /// Whether a word of hex digits is the start of the text: `add`, `dec`, `fadd`, `db`.
    fn is_mnemonic(&self, word: &str, after: &str) -> bool {
        if word.len() == 2 {
            let is_data = word.eq_ignore_ascii_case("db") || word.eq_ignore_ascii_case("dd");
            // `ad rax, 1` is an instruction that is being retyped.
            let has_operands = || after.contains(',') && names_register(split_field(after).0);
            return self.numbers >= 2 && self.after_gap && (is_data || has_operands());
        }
        let (next, rest) = split_field(after);
        let bytes_follow = self.numbers > 0 && is_hex(next) && next.len() % 2 == 0 && !rest.is_empty();
        let is_word = word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        // A register after it shows a mistyped mnemonic.
        is_word && !bytes_follow && (starts_with_mnemonic(word) || names_register(next))
    }
}

fn is_arrow(character: char) -> bool {
    matches!(character, '|' | '/' | '\\' | '-' | '+' | '>' | '=' | ':' | ',' | '\'' | '`' | '*' | '^' | '…')
        || matches!(character, '\u{2190}'..='\u{21ff}' | '\u{2500}'..='\u{27bf}')
}

/// `<mix+16>:`, whose name may hold spaces and brackets of its own.
fn place(text: &str) -> Option<(usize, Cell<'_>)> {
    let closers = || text.match_indices('>').map(|(at, _)| (at, &text.as_bytes()[at + 1..]));
    let with_colon = closers().find(|(_, after)| matches!(after, [b':'] | [b':', b' ' | b'\t', ..]));
    let (end, _) = with_colon.or_else(|| closers().find(|(_, after)| matches!(after, [] | [b' ' | b'\t', ..])))?;
    Some((end + 1 + usize::from(text[end + 1..].starts_with(':')), Cell::Place(&text[1..end])))
}

impl<'a> Number<'a> {
    fn parse(word: &'a str) -> Option<Self> {
        let number = |digits, shape, section| Some(Self { digits, shape, section });
        let (body, colon) = word.strip_suffix(':').map_or((word, false), |body| (body, true));
        if is_hex(body) {
            return number(body, if colon { Shape::Colon } else { Shape::Bare }, "");
        }
        if let Some(digits) = strip_prefix_folded(body, "0x") {
            return number(digits, Shape::Marked, "").filter(|_| is_hex(digits));
        }
        // lldb's `module[0x1140]`.
        if let Some((_, digits)) =
            word.strip_suffix(']').and_then(|word| word.rsplit_once("[0x").or(word.rsplit_once("[0X")))
        {
            return number(digits, Shape::Marked, "").filter(|_| is_hex(digits) && digits.len() > 2);
        }
        if body.split_once('`').is_some_and(|(high, low)| is_hex(high) && is_hex(low)) {
            return number(body, Shape::Marked, "");
        }
        // The remaining kinds of column (a section's name, wrapped bytes and relocated bytes) all contain punctuation.
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        if let Some((section, digits)) = word.rsplit_once(':')
            && digits.len() >= 8
            && is_hex(digits)
            && !is_hex(section.rsplit(':').next().unwrap_or(section))
        {
            return number(digits, Shape::Marked, section);
        }
        // Machine code with x64dbg's colons after prefixes, NASM's brackets around relocations, or a mark that it
        // goes on or was cut short.
        let code = word.trim_end_matches(['-', '+', '.', '…']);
        let digits = code.bytes().filter(u8::is_ascii_hexdigit).count();
        let is_code = code.bytes().all(|byte| byte.is_ascii_hexdigit() || b":()[]".contains(&byte));
        number(code, Shape::Bare, "").filter(|_| is_code && digits >= 2 && digits % 2 == 0 && !colon)
    }

    pub fn value(&self) -> Option<u64> {
        let mut digits = self.digits.chars().filter(|&digit| digit != '`');
        digits.try_fold(0u64, |value, digit| {
            value.checked_mul(16).map(|v| v | u64::from(digit.to_digit(16).unwrap_or(0)))
        })
    }

    /// Appends the number as machine code.
    pub fn push_bytes(&self, bytes: &mut Vec<u8>) -> Option<()> {
        if self.shape != Shape::Bare {
            return None;
        }
        if is_hex(self.digits) {
            return push_hex(self.digits, bytes);
        }
        self.digits.split([':', '(', ')', '[', ']']).try_for_each(|digits| push_hex(digits, bytes))
    }
}
