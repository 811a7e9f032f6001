//! Machine code with no text: hex in any punctuation, the output of xxd, hexdump and od, and HotSpot's `[MachCode]`.

use super::transcript::{Entry, Transcript};
use super::words::{is_instruction, push_hex, split_field, without_comment, without_label};
use super::{Line, Row, headers};
use crate::Diagnostic;
use crate::assembler::marker;
use crate::text::{is_hex, is_one_of, starts_with_any, strip_prefix_folded};

/// hexdump and od write offsets with seven digits when they swap each pair of bytes.
const SWAPPED_OFFSET_DIGITS: usize = 7;

/// The fewest digits in a dump's offset that has no colon.
const OFFSET_DIGITS: usize = 6;

/// The most bytes that xxd puts on a line.
const WIDEST_ROW: usize = 256;

/// Where one line's bytes are.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub address: Option<u64>,
    /// Whether the address is a bare offset, which od writes in octal.
    is_offset: bool,
}

pub(super) fn is_dump(rows: &[Row]) -> bool {
    let mut bytes = Vec::new();
    let mut holds_bytes = |row: &Row| parse(row.line.text, &mut bytes).is_some() && !bytes.is_empty();
    // `fadd` is both a mnemonic and a group of hex digits.
    let mut is_code = |row: &Row| match row.columns {
        "" => row.is_statement && !super::plain::is_prose(row.text.text) || is_instruction(row.text.text),
        _ => (row.is_statement || is_instruction(row.text.text)) && !holds_bytes(row),
    };
    let is_directive = |row: &Row| {
        let (first, rest) = split_field(row.line.text);
        let is_data = is_one_of(first, &["db", "dw", "dd", "dq"])
            && (starts_with_any(rest, &["0x"]) || rest.contains([',', 'h', 'H']));
        is_data
            || row.columns.is_empty()
                && first.starts_with(['.', '%'])
                && first != ".include"
                && first.contains(|c: char| c.is_ascii_alphabetic())
    };
    if rows.iter().any(opens_section) {
        return !rows.iter().any(|row| row.columns.contains("0x") && is_code(row));
    }
    !rows.iter().any(|row| is_code(row) || is_directive(row))
        && rows.iter().any(|row| {
            (parse(row.line.text, &mut Vec::new()).is_some() || is_broken_hex(row.line.text)) && row.line.text.len() > 1
        })
}

fn opens_section(row: &Row) -> bool {
    starts_with_any(row.line.text, &["[machcode]"])
}

pub(super) fn read<'a>(rows: &[Row<'a>], transcript: &mut Transcript<'a>) {
    // A crash log also dumps the stack and the constant pool.
    let has_sections = rows.iter().any(opens_section);
    let mut inside =
        !has_sections || rows.iter().find(|row| contains_section_mark(row)).is_some_and(|row| !opens_section(row));
    let (mut bytes, mut has_offsets) = (Vec::new(), false);
    let mut rows = rows.iter().peekable();
    while let Some(row) = rows.next() {
        let line = row.line;
        if contains_section_mark(row) {
            inside = opens_section(row);
            transcript.end_run();
        }
        let position = if inside { parse(line.text, &mut bytes) } else { None };
        let is_last_offset = has_offsets && is_hex(line.text);
        match position.filter(|_| !bytes.is_empty() && !is_last_offset) {
            Some(position) => {
                // hexdump and od end with the total length. If that is odd, the last pair of bytes was padded with a
                // zero.
                let end = rows.peek().map(|next| next.line.text).filter(|next| position.is_offset && is_hex(next));
                if end.and_then(|end| u64::from_str_radix(end, 16).ok()).is_some_and(|end| end % 2 == 1)
                    && bytes.len() % 2 == 0
                {
                    bytes.pop();
                }
                let first = transcript.bytes.is_empty().then_some(0);
                let address = position.address.filter(|_| !has_offsets).or(first);
                has_offsets |= position.is_offset;
                transcript.push_bytes(Entry { address, ..Entry::new(Line { text: "", ..line }) }, &bytes);
            }
            None if has_offsets && line.text == "*" => {
                let message = "repeated lines are left out here; dump again with `-v`";
                transcript.diagnostics.push(Diagnostic::error(line.span(), message));
            }
            None if inside && has_sections && is_broken_hex(line.text) => {
                let message = "other output interrupts the code here, so the rest of this method is left out";
                transcript.diagnostics.push(Diagnostic::warning(line.span(), message));
                transcript.abandon_run();
                inside = false;
            }
            None if inside && is_broken_hex(line.text) && !is_last_offset => {
                let message = "this is not whole bytes: each takes two hex digits";
                transcript.diagnostics.push(Diagnostic::error(line.span(), message));
            }
            None if marker(line.text).is_some() => transcript.entries.push(Entry::new(line)),
            None => {
                headers::note(row, transcript);
                transcript.ignore(line);
            }
        }
    }
}

fn contains_section_mark(row: &Row) -> bool {
    starts_with_any(row.line.text, &["[machcode]", "[/machcode]"])
}

/// Whether a line that could not be read was meant as hex: most of its words are.
fn is_broken_hex(text: &str) -> bool {
    let words = || without_comment(without_label(text)).split([' ', '\t', ',', '\\']).filter(|word| !word.is_empty());
    let is_hex_word = |word: &&str| {
        let digits = word.trim_start_matches("0x").trim_start_matches('x');
        let typos = digits.bytes().filter(|byte| !byte.is_ascii_hexdigit()).count();
        !digits.is_empty() && typos * 6 <= digits.len()
    };
    words().filter(is_hex_word).count() * 2 > words().count() && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Puts the bytes of one line of a dump into `bytes`.
pub(super) fn parse(text: &str, bytes: &mut Vec<u8>) -> Option<Position> {
    bytes.clear();
    let (position, mut rest) = split_address(text);
    if position.address.is_none() {
        rest = without_declaration(rest);
    }
    let has_prefixes = strip_prefix_folded(rest, "0x").is_some();
    while !rest.is_empty() {
        if position.address.is_some() && (1..=WIDEST_ROW).contains(&bytes.len()) && shows_as_text(rest, bytes) {
            break;
        }
        if rest.starts_with([';', '#']) || rest.starts_with("//") || rest.starts_with("/*") {
            break;
        }
        let after_mark = strip_prefix_folded(rest, "0x").or_else(|| strip_prefix_folded(rest, "\\x"));
        let digits = after_mark.unwrap_or(rest);
        let (digits, after) = digits.split_at(digits.bytes().take_while(u8::is_ascii_hexdigit).count());
        match digits.len() {
            0 if after_mark.is_none() && rest.starts_with(is_separator) => {
                rest = rest[1..].trim_ascii_start();
                continue;
            }
            0 => return None,
            // `db 0x90` is a directive, and `0x4e800000` after an address is a number in the other byte order.
            _ if after_mark.is_some() && !has_prefixes && rest.starts_with('0') => return None,
            3.. if has_prefixes && position.address.is_some() => return None,
            1 if after_mark.is_some() => bytes.push(u8::from_str_radix(digits, 16).ok()?),
            _ => push_hex(digits, bytes)?,
        }
        rest = after.trim_ascii_start();
    }
    let (offset, groups) = split_field(text);
    if position.is_offset && offset.len() == SWAPPED_OFFSET_DIGITS && split_field(groups).0.len() == 4 {
        bytes.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair.reverse());
    }
    (!bytes.is_empty() || position.address.is_some()).then_some(position)
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | '|' | '-' | ':' | '"' | '\'' | '{' | '}' | '[' | ']' | '(' | ')' | '+' | '\\')
}

fn split_address(text: &str) -> (Position, &str) {
    let (word, rest) = split_field(text);
    let next = split_field(rest).0;
    let (body, colon) = word.strip_suffix(':').map_or((word, false), |body| (body, true));
    let digits = strip_prefix_folded(body, "0x").unwrap_or(body);
    let is_marked = colon
        || next.starts_with('<')
        || digits.contains('`')
        || (digits.len() < body.len() && digits.len() >= 4 && !next.is_empty());
    let is_offset =
        !is_marked && digits.len() >= OFFSET_DIGITS && digits.starts_with("00") && (2..=4).contains(&next.len());
    if !is_marked && !is_offset {
        return (Position::default(), text);
    }
    let Ok(address) = u64::from_str_radix(&digits.replace('`', ""), 16) else { return (Position::default(), text) };
    // gdb names the place: `0x1180 <mix+8>:`.
    let rest =
        rest.split_once(">:").filter(|_| next.starts_with('<')).map_or(rest, |(_, rest)| rest.trim_ascii_start());
    (Position { address: Some(address), is_offset }, rest)
}

/// The bytes of a line of C, Python or Rust: what follows `code[] = {` or `buf += b"`.
fn without_declaration(text: &str) -> &str {
    let value = text.split_once('=').map(|(_, value)| value.trim_ascii_start());
    let value = value.filter(|value| value.contains(['{', '[', '"', '\''])).unwrap_or(text);
    let value = if starts_with_any(value, &["b\"", "b'"]) { &value[1..] } else { value };
    value.trim_start_matches(|c| is_separator(c) && c != '\\' || c == ' ')
}

/// Whether `text` is the column that shows `bytes` as characters. It may well look like more hex.
fn shows_as_text(text: &str, bytes: &[u8]) -> bool {
    let shown = || {
        bytes.iter().filter(|&&b| b != b' ').map(|b| if b.is_ascii_graphic() { b.to_ascii_lowercase() } else { b'.' })
    };
    let matches =
        |text: &str| text.bytes().filter(|b| !b.is_ascii_whitespace()).map(|b| b.to_ascii_lowercase()).eq(shown());
    let framed = text.strip_prefix(['|', '>']).and_then(|text| text.strip_suffix(['|', '<']));
    matches(text) || framed.is_some_and(matches)
}
