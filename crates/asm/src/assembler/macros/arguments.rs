//! The arguments with which a macro is used.

use super::template::Template;
use crate::parser::{is_name_byte, skip_quoted, split_word};
use crate::text::{enclosed, split_digits};

/// A use of one of NASM's macros. Its arguments are filled in late, because `%rotate` moves them.
pub struct Call {
    pub arguments: Vec<String>,
    /// What makes its `%%` labels differ from those of other uses.
    pub number: usize,
}

impl Call {
    /// `text` with the arguments in place of `%1` and the like; `None` if that would be over `most` bytes long.
    pub fn fill(&self, mut text: &str, most: usize) -> Option<String> {
        let mut out = String::new();
        while let Some((before, rest)) = text.split_once('%') {
            out.push_str(before);
            // `%{1}` may have digits after it, and `%+1` is a condition.
            let (digits, after) = split_digits(rest.strip_prefix(['{', '+']).unwrap_or(rest));
            text = match digits.parse::<usize>() {
                Ok(number) => {
                    let argument = |index| self.arguments.get(index).cloned().unwrap_or_default();
                    out += &number.checked_sub(1).map_or_else(|| self.arguments.len().to_string(), argument);
                    after.strip_prefix('}').filter(|_| rest.starts_with('{')).unwrap_or(after)
                }
                Err(_) if rest.starts_with('%') && !split_word(&rest[1..]).0.is_empty() => {
                    out += &format!("..@{}.", self.number);
                    &rest[1..]
                }
                Err(_) => {
                    out.push('%');
                    rest
                }
            };
            if out.len() > most {
                return None;
            }
        }
        Some(out + text)
    }
}

/// Splits a list at its commas, and also at the spaces between values if `at_spaces`. The last of the `most` parts is
/// all the rest.
pub fn split(list: &str, at_spaces: bool, most: usize) -> Vec<&str> {
    let bytes = list.as_bytes();
    let (mut parts, mut start, mut index, mut depth) = (Vec::new(), 0, 0, 0_u32);
    while index < bytes.len() && parts.len() + 1 < most {
        match bytes[index] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' | b'\'' => index += skip_quoted(&bytes[index..]) - 1,
            byte if depth == 0 && (byte == b',' || at_spaces && is_gap(&bytes[start..index], &bytes[index..])) => {
                parts.push(list[std::mem::replace(&mut start, index + 1)..index].trim_ascii());
            }
            _ => {}
        }
        index += 1;
    }
    parts.extend((!list.is_empty()).then(|| list[start..].trim_ascii()));
    parts
}

/// Whether `rest` starts with space that parts the value `before` it from another.
fn is_gap(before: &[u8], rest: &[u8]) -> bool {
    let ([.., last], [b' ' | b'\t', after @ ..]) = (before, rest) else { return false };
    let ends_value = is_name_byte(*last) || b")]}\"".contains(last);
    ends_value
        && match after.trim_ascii_start() {
            [b'-' | b'%', next, ..] => !next.is_ascii_whitespace(),
            [next, ..] => is_name_byte(*next) || b"([\"\\".contains(next),
            [] => false,
        }
}

impl Template {
    /// The arguments in `list`, in the order of the parameters. `None` if the macro is not for so many.
    pub fn arguments<'a>(&'a self, list: &'a str) -> Option<Vec<&'a str>> {
        let unwrapped = |text, [open, close]: [char; 2]| {
            enclosed(text, open, close).filter(|it| !it.contains(open)).unwrap_or(text)
        };
        let most = if self.is_greedy { self.parameters.len() } else { usize::MAX };
        let mut given = split(list, self.sigil == Some('\\'), most);
        if let Some(counts) = &self.counts {
            counts.contains(&given.len()).then_some(())?;
            given.extend(self.parameters.iter().skip(given.len()).map(|it| &*it.1).filter(|it| !it.is_empty()));
            return Some(given.into_iter().map(|text| unwrapped(text, ['{', '}'])).collect());
        }
        let mut arguments = vec![""; self.parameters.len()];
        for (index, text) in given.into_iter().enumerate() {
            let (name, rest) = split_word(text);
            let value = rest.strip_prefix('=').filter(|value| !value.starts_with('='));
            let named = self.parameters.iter().position(|parameter| parameter.0 == name).zip(value);
            let (index, text) = named.unwrap_or((index, text));
            // MASM passes over arguments that are too many.
            match arguments.get_mut(index) {
                Some(argument) => *argument = unwrapped(unwrapped(text.trim_ascii(), ['"', '"']), ['<', '>']),
                None if self.sigil.is_some() && !text.is_empty() => return None,
                None => {}
            }
        }
        Some(arguments)
    }
}
