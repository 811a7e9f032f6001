//! What the columns of a paste mean, judged from many rows at once.

use super::row::{Cell, Number, Row, Shape};
use super::transcript::{Fit, fit};
use super::words::{first_word, is_instruction};
use crate::text::strip_prefix_folded;

/// How many rows vote on the byte column.
const SAMPLE: usize = 64;

/// The most numbers that any tool puts in front of the bytes: a line number, an address and an offset.
pub(super) const MOST_LEADING_NUMBERS: usize = 3;

/// The fewest digits in an address that nothing else marks as one.
const BARE_ADDRESS_DIGITS: usize = 4;

/// The name of the format that is only machine code.
pub(super) const HEX: &str = "hex";

#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// Whether there is machine code and no text.
    pub is_dump: bool,
    /// How many numbers come before the machine code.
    pub byte_column: Option<usize>,
    /// How addresses are written, if most instructions have one.
    pub address: Option<Shape>,
    /// Whether instructions have other columns, such as weights or arrows.
    pub decorated: bool,
}

impl Layout {
    pub fn of(rows: &[Row]) -> Self {
        let statements = || rows.iter().filter(|row| row.is_statement);
        if super::dump::is_dump(rows) {
            return Self { is_dump: true, ..Self::default() };
        }
        if statements().all(|row| row.columns.is_empty()) {
            return Self::default();
        }
        let byte_column = byte_column(rows);
        let (mut shapes, mut with_columns, mut decorated) = ([0; 3], 0, false);
        for row in statements().filter(|row| !row.columns.is_empty()).take(SAMPLE * SAMPLE) {
            if let Some(number) = likeliest_address(row.numbers().take(byte_column.unwrap_or(usize::MAX))) {
                shapes[number.shape as usize] += 1;
            }
            with_columns += 1;
            let is_label = |cell| matches!(cell, Cell::Number(Number { shape: Shape::Colon, .. }));
            decorated |= !row.cells().all(is_label) && (is_instruction(row.text.text) || byte_column.is_some());
        }
        let is_counted = |row: &&Row| !row.columns.is_empty() || is_instruction(row.text.text);
        let total = statements().filter(is_counted).take(SAMPLE * SAMPLE).count();
        // Echoed source lines can outnumber the rows with columns. Such listings have a function's header, and then
        // only rows with columns are counted.
        let has_header = rows.iter().take(SAMPLE).any(|row| row.text.text.is_empty() && row.columns.ends_with(">:"));
        // `f0:` and `a:` could be addresses, but count as labels unless the text shows other signs of a disassembler.
        let is_printed =
            |row: &Row| row.columns.starts_with(|c: char| c.is_ascii_digit()) || row.line.text.ends_with('>');
        let is_printed = has_header || decorated || statements().take(SAMPLE * SAMPLE).any(is_printed);
        let is_common =
            |count: usize| is_printed && count >= 2 && count * 4 >= 3 * if has_header { with_columns } else { total };
        let address = match shapes {
            [_, colon, marked] if marked > colon => Some(Shape::Marked),
            [_, colon, _] if is_common(colon) || (colon > 0 && byte_column.is_some()) => Some(Shape::Colon),
            [bare, ..] if bare > 0 && bare * 2 >= total => Some(Shape::Bare),
            _ => None,
        };
        Self { is_dump: false, byte_column, address, decorated }
    }

    pub fn has_columns(&self) -> bool {
        self.decorated || self.address.is_some() || self.byte_column.is_some()
    }

    /// Whether a tool printed these columns. A few rows of a source file's comments may also seem to have some.
    pub fn is_printed(&self, rows: &[Row]) -> bool {
        let statements = || rows.iter().filter(|row| row.is_statement).take(SAMPLE * SAMPLE);
        let has_column = |row: &&Row| !row.columns.is_empty() && !row.columns.starts_with('*');
        self.has_columns() && statements().filter(has_column).count() * 4 >= statements().count()
    }

    /// The number that is a row's address, out of those in front of its bytes.
    pub fn address<'a>(&self, numbers: &[Number<'a>]) -> Option<Number<'a>> {
        let is_trusted = |shape| shape == Shape::Marked || self.address == Some(shape);
        likeliest_address(numbers.iter().copied()).filter(|number| is_trusted(number.shape))
    }

    /// A name for the paste when its tool is unknown.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self { is_dump: true, .. } => Some(HEX),
            Self { byte_column: Some(_), .. } => Some("disassembly with bytes"),
            Self { address: Some(_), .. } => Some("disassembly"),
            _ => None,
        }
    }
}

fn likeliest_address<'a>(numbers: impl Iterator<Item = Number<'a>>) -> Option<Number<'a>> {
    let candidates = numbers.filter(|number| number.shape > Shape::Bare || number.digits.len() >= BARE_ADDRESS_DIGITS);

    // In a listing whose line numbers have grown as wide as its addresses, the address comes second.
    candidates.max_by_key(|number| (number.shape, number.digits.len()))
}

/// Bytes are a column where, on most rows, they decode to an instruction like the one in the text. That tells them
/// from offsets and line numbers, which are spelled the same.
fn byte_column(rows: &[Row]) -> Option<usize> {
    let mut votes = [0; MOST_LEADING_NUMBERS + 1];
    let (mut voters, mut bytes) = (0, Vec::new());
    let before = std::iter::once(None).chain(rows.iter().map(Some));
    for (row, before) in rows.iter().zip(before).filter(|(row, _)| row.is_statement && !row.columns.is_empty()) {
        let numbers: Vec<_> = row.numbers().collect();
        // MSVC wraps bytes before the text, which leaves too few on the text's row to judge.
        let Some(first) = numbers.first() else { continue };
        let is_tail =
            before.is_some_and(|row| row.text.text.is_empty()) && first.digits.len() == 2 && first.shape == Shape::Bare;
        if is_tail && votes[1] > 0 {
            continue;
        }
        for (column, vote) in votes.iter_mut().enumerate() {
            *vote += match bytes_of(&numbers, column, &mut bytes) {
                Some(Fit::One(instruction)) if resembles(&instruction, row.text.text) => 2,
                Some(Fit::Partial) if bytes.len() >= 3 && numbers.len() > 1 => 1,
                _ => 0,
            };
        }
        voters += 1;
        if voters == SAMPLE {
            break;
        }
    }
    let (column, &most) = votes.iter().enumerate().rev().max_by_key(|&(_, votes)| votes)?;
    (most > 0 && most >= voters).then_some(column)
}

/// Puts the numbers from `column` on into `bytes`, and says how they decode.
pub(super) fn bytes_of(numbers: &[Number], column: usize, bytes: &mut Vec<u8>) -> Option<Fit> {
    bytes.clear();
    numbers.get(column..)?.iter().try_for_each(|number| number.push_bytes(bytes))?;
    (!bytes.is_empty()).then(|| fit(bytes))
}

/// Whether `text` could be `instruction`. Tools differ in suffixes and synonyms, but hardly ever in the first letter.
pub(super) fn resembles(instruction: &iced_x86::Instruction, text: &str) -> bool {
    let word = first_word(text);
    let is_nop = instruction.mnemonic() == iced_x86::Mnemonic::Nop;
    is_nop || word.get(..1).is_some_and(|letter| strip_prefix_folded(&crate::format(instruction), letter).is_some())
}
