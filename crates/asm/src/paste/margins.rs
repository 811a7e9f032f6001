//! What mail, diffs and web pages put in front of every line.

use super::words::{is_instruction, split_field};
use super::{Line, Row, Transcript};
use crate::Diagnostic;
use crate::text::{enclosed, split_digits};

/// Takes off `> ` quotes and a diff's signs. Of a diff, the new side is kept.
pub(super) fn remove_quotes_and_signs(lines: &mut Vec<Line>, transcript: &mut Transcript) {
    let sign = |line: &Line| match line.text.as_bytes() {
        [b'-', b'>' | b'-', ..] | [b'+', b'+' | b'-', ..] => None,
        [sign @ (b'+' | b'-'), ..] => Some(*sign),
        _ => None,
    };
    remove_log_tag(lines, transcript);
    for line in lines.iter_mut().filter(|line| line.text.starts_with('>')) {
        let quotes = line.text.bytes().take_while(|byte| matches!(byte, b'>' | b' ' | b'\t')).count();
        cut(line, quotes, transcript);
    }
    let holds_code = |line: &Line| is_instruction(Row::new(line.skip(1)).text.text);
    let first_with = |wanted| lines.iter().find(|line| sign(line) == Some(wanted) && holds_code(line)).copied();
    let (added, removed) = (first_with(b'+'), first_with(b'-'));
    let has_hunks = lines.iter().any(|line| line.text.starts_with("@@ "));
    if added.is_some() || removed.is_some() {
        // Minus signs alone are the bullets of a list.
        let is_diff = added.is_some() || has_hunks;
        if let Some(removed) = removed.filter(|_| is_diff) {
            let message = "this is a diff, so the lines that it removes are left out";
            transcript.diagnostics.push(Diagnostic::warning(removed.span(), message));
        }
        for line in lines.iter_mut() {
            let is_header = ["@@", "+++ ", "--- ", "diff -", "index "].iter().any(|start| line.text.starts_with(start));
            match sign(line) {
                Some(b'-') if is_diff => cut(line, line.text.len(), transcript),
                Some(_) => cut(line, 1, transcript),
                None if is_header => cut(line, line.text.len(), transcript),
                None => {}
            }
        }
    }
    lines.retain(|line| !line.text.is_empty());
}

/// Takes off the `[info]` or `[java]` that a build tool writes before most lines.
fn remove_log_tag(lines: &mut [Line], transcript: &mut Transcript) {
    let tag = lines.get(lines.len() / 2).map_or("", |line| split_field(line.text).0);
    let is_tag = enclosed(tag, '[', ']').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
    if is_tag && lines.len() > 1 && lines.iter().filter(|line| line.text.starts_with(tag)).count() * 2 > lines.len() {
        lines.iter_mut().filter(|line| line.text.starts_with(tag)).for_each(|line| cut(line, tag.len(), transcript));
    }
}

/// Takes off line numbers, whether they lead each line or come first on lines of their own. Says if there were any.
pub(super) fn remove_line_numbers(lines: &mut [Line], transcript: &mut Transcript) -> bool {
    let numbers: Vec<_> = lines.iter().map(|line| leading_number(line.text)).collect();
    let follows = |before: usize, after: usize| match (numbers.get(before), numbers.get(after)) {
        // A blank line may have lost its number or never had one.
        (Some(&Some((first, _))), Some(&Some((second, _)))) => {
            (1..=lines[after].number - lines[before].number).contains(&second.wrapping_sub(first))
        }
        _ => false,
    };
    let in_sequence: Vec<_> =
        (0..lines.len()).map(|at| follows(at, at + 1) || follows(at.wrapping_sub(1), at)).collect();
    let counted = || (0..lines.len()).filter(|&at| in_sequence[at]);
    let steps = (1..lines.len()).filter(|&at| follows(at - 1, at)).count();
    let numbered = numbers.iter().flatten().count();
    // `1:` is also a local label or an address, so it needs stronger evidence.
    let with_colon = counted().any(|at| lines[at].take(numbers[at].map_or(0, |(_, end)| end)).text.ends_with(':'));
    let needed = if with_colon { lines.len() * 3 / 4 } else { lines.len() / 4 };
    if steps == 0 || steps < needed || steps * 3 < (numbered - 1) * 2 {
        return false;
    }
    for (line, number) in lines.iter_mut().zip(&numbers).zip(in_sequence).filter(|pair| pair.1).map(|pair| pair.0) {
        cut(line, number.map_or(0, |(_, end)| end), transcript);
    }
    true
}

/// The decimal number that starts `text`, and where it ends with its punctuation.
fn leading_number(text: &str) -> Option<(u32, usize)> {
    let (digits, rest) = split_digits(text);
    if matches!(rest.as_bytes(), [b'.' | b',', b'0'..=b'9', ..] | [b'%', b' ', ..]) {
        return None;
    }
    let (mark, _) = split_field(rest.trim_ascii_start());
    let is_mark = matches!(mark, ":" | "." | ")" | "|" | "│");
    let end = if is_mark { text.len() - rest.trim_ascii_start().len() + mark.len() } else { digits.len() };
    Some((digits.parse().ok()?, end))
}

fn cut(line: &mut Line, bytes: usize, transcript: &mut Transcript) {
    transcript.ignore(line.take(bytes));
    *line = line.skip(bytes);
}
