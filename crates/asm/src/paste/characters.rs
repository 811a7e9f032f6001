//! Undoes what terminals, web pages and word processors do to characters.

use super::Line;
use crate::Span;
use crate::text::{contains_folded, strip_prefix_folded};
use std::borrow::Cow;

const ENTITIES: [(&str, char); 7] = [
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&amp;", '&'),
    ("&quot;", '"'),
    ("&apos;", '\''),
    ("&nbsp;", ' '),
    ("&minus;", '-'),
];

/// The lines of a text, each as it was given and as it is read.
pub(super) struct Cleaned<'a> {
    lines: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Cleaned<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines: Vec<(_, Cow<str>)> = Vec::new();
        for line in text.split('\n') {
            let line = line.strip_suffix('\r').unwrap_or(line);
            // One pass with no early exit, which the compiler vectorises.
            if line.bytes().fold(true, |plain, byte| plain & !matches!(byte, 0x0b..=0x1b | b'&' | 0x80..)) {
                lines.push((line, line.into()));
            } else {
                lines.extend(line.split('\r').map(|line| (line, characters(line).map(|(_, c)| c).collect())));
            }
        }
        let is_csv_header = |line: &str| contains_folded(line, "address,") && contains_folded(line, ",assembly");
        if lines.iter().take(3).any(|(_, line)| is_csv_header(&line.replace('"', ""))) {
            lines.iter_mut().for_each(|(_, line)| *line = commas_to_tabs(line).into());
        }
        let cell = |line: &str, name| line.split('\t').position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name));
        let columns = lines.iter().take(3).find_map(|(_, line)| cell(line, "address").zip(cell(line, "assembly")));
        if let Some((address, _)) = columns.filter(|(address, assembly)| address > assembly) {
            lines.iter_mut().for_each(|(_, line)| *line = with_cell_first(line, address).into());
        }
        Self { lines }
    }

    /// The lines that are not blank.
    pub fn lines(&self) -> Vec<Line<'_>> {
        Line::all(self.lines.iter().map(|(_, text)| &**text))
    }

    /// Turns a span of a cleaned line into the span of the user's line.
    pub fn restore_columns(&self, span: &mut Span) {
        let Some((given, Cow::Owned(_))) = self.lines.get((span.line as usize).wrapping_sub(1)) else { return };
        let mut columns = characters(given).map(|(column, _)| column).skip(span.column.saturating_sub(1) as usize);
        let Some(start) = columns.next() else { return };
        let end = columns.nth(span.length.saturating_sub(1) as usize).unwrap_or_else(|| given.chars().count());
        (span.column, span.length) = (start as u32 + 1, (end - start) as u32);
    }
}

/// The characters that `line` stands for, each with how many characters of `line` come before it.
fn characters(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut rest, mut column) = (line, 0);
    std::iter::from_fn(move || {
        loop {
            let (length, meaning) = next_unit(rest)?;
            let start = column;
            column += rest[..length].chars().count();
            rest = &rest[length..];
            if let Some(character) = meaning {
                return Some((start, character));
            }
        }
    })
}

/// The length in bytes of the character, entity or colour code that starts `text`, and what it stands for.
fn next_unit(text: &str) -> Option<(usize, Option<char>)> {
    let first = text.chars().next()?;
    let meaning = match first {
        // A terminal's escape character is often copied as its picture or as a replacement character.
        '\x1b' | '\u{241b}' | '\u{fffd}' if text[first.len_utf8()..].starts_with('[') => {
            let start = first.len_utf8() + 1;
            let end = start + text[start..].bytes().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
            return Some((end + usize::from(text.as_bytes().get(end).is_some_and(u8::is_ascii_alphabetic)), None));
        }
        '&' => return Some(entity(text).map_or((1, Some('&')), |(length, character)| (length, Some(character)))),
        '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\x1a' => None,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{2028}' | '\u{202f}' | '\u{3000}' | '\x0b' | '\x0c' => Some(' '),
        // The scroll bar of perf's window.
        '▒' | '◆' => Some(' '),
        '\u{2010}'..='\u{2014}' | '\u{2212}' => Some('-'),
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{201c}' | '\u{201d}' => Some('"'),
        // Blog engines turn the `x` of `0x10` into a multiplication sign.
        '\u{d7}' => Some('x'),
        other => Some(other),
    };
    Some((first.len_utf8(), meaning))
}

fn entity(text: &str) -> Option<(usize, char)> {
    if let Some(&(name, character)) = ENTITIES.iter().find(|(name, _)| strip_prefix_folded(text, name).is_some()) {
        return Some((name.len(), character));
    }
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let number = text[..end].strip_prefix("&#")?;
    let code = strip_prefix_folded(number, "x").map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
    let character = char::from_u32(code).filter(|character| !character.is_control())?;
    Some((end + 1, if character == '\u{a0}' { ' ' } else { character }))
}

/// A row of a table whose columns the user has put in another order.
fn with_cell_first(line: &str, index: usize) -> String {
    let mut cells: Vec<_> = line.split('\t').collect();
    if let Some(cells) = cells.get_mut(..=index) {
        cells.rotate_right(1);
    }
    cells.join("\t")
}

/// A profiler's CSV export as the table that its window would copy, character for character.
fn commas_to_tabs(line: &str) -> String {
    let mut quoted = false;
    let convert = |character| match character {
        '"' => {
            quoted = !quoted;
            ' '
        }
        ',' if !quoted => '\t',
        other => other,
    };
    line.chars().map(convert).collect()
}
