//! A profiler's figures, in front of an instruction or after it.

use super::Line;
use super::row::{Cell, Row};
use super::words::split_field;

/// How far to the right of the usual a figure may end and still be in the same column.
const SLACK: usize = 2;

/// A profiler's figure.
#[derive(Clone, Copy)]
pub(super) enum Weight {
    Percent(f32),
    /// Seconds or events, which only the total turns into a share.
    Amount(f32),
}

impl Weight {
    /// `11.20%`, `11,20%`, `0.00`, `0.212s`, `10ms`, `1,200,000`.
    pub fn parse(word: &str) -> Option<Self> {
        // A selection may start after the first digit.
        let word = if word.starts_with('.') && word.ends_with('%') { &format!("0{word}") } else { word };
        let (number, unit) = word.split_at(word.bytes().take_while(|b| matches!(b, b'0'..=b'9' | b'.' | b',')).count());
        if number.is_empty() || number.split(['.', ',']).any(str::is_empty) {
            return None;
        }
        let (whole, fraction) = number.rsplit_once(['.', ',']).unwrap_or((number, ""));
        let has_thousands = unit.is_empty() && fraction.len() == 3 && number.contains(',');
        let digits =
            number.bytes().filter(u8::is_ascii_digit).fold(0.0, |value, digit| value * 10.0 + f32::from(digit - b'0'));
        let value = if has_thousands { digits } else { fraction.bytes().fold(digits, |value, _| value / 10.0) };
        let seconds =
            [("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("usec", 1e-6), ("µs", 1e-6), ("ns", 1e-9), ("mins", 60.0)];
        match unit {
            _ if whole.is_empty() || !value.is_finite() => None,
            "%" => Some(Self::Percent(value)),
            "" if has_thousands || fraction.is_empty() => Some(Self::Amount(value)),
            "" => Some(Self::Percent(value)),
            _ => seconds.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, s)| Self::Amount(value * s)),
        }
    }
}

/// Where the first column of weights is. A row may leave it empty, and its figure in the second must not be mistaken
/// for one in the first.
pub(super) struct Column {
    /// How far into the line it reaches.
    end: usize,
}

impl Column {
    pub fn of(rows: &[Row]) -> Self {
        let is_percent = |cell: &Cell| matches!(cell, Cell::Weight(Weight::Percent(_)));
        let has_two =
            |row: &&Row| row.is_statement && row.has_weights && row.cells().take(2).filter(is_percent).count() == 2;
        Self { end: rows.iter().filter(has_two).map(first_cell_end).max().map_or(usize::MAX, |end| end + SLACK) }
    }

    pub fn weight(&self, row: &Row) -> Option<Weight> {
        // pprof writes a dot for none.
        if !row.has_weights || split_field(row.columns).0 == "." || first_cell_end(row) > self.end {
            return None;
        }
        row.cells().find_map(|cell| if let Cell::Weight(weight) = cell { Some(weight) } else { None })
    }
}

fn first_cell_end(row: &Row) -> usize {
    row.line.offset as usize + split_field(row.columns).0.len()
}

/// Takes the figures off the end of a statement, and gives the first of them. A number without a unit is an operand,
/// unless the line `is_table` and a tab parts it from an instruction that has its operands.
pub(super) fn split_off(mut line: Line, is_table: bool) -> (Line, Option<Weight>) {
    let mut weight = None;
    while let Some(gap) = line.text.bytes().rposition(|byte| byte.is_ascii_whitespace()) {
        let (before, last) = (&line.text[..gap], &line.text[gap + 1..]);
        let has_unit = !last.ends_with(|c: char| c.is_ascii_digit());
        let is_cell =
            is_table && line.text[gap..].starts_with('\t') && !before.ends_with(',') && before.contains([' ', '\t']);
        let Some(found) = Weight::parse(last).filter(|_| has_unit || is_cell) else { break };
        (line, weight) = (line.take(gap), Some(found));
    }
    (line, weight)
}
