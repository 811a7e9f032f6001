//! Joins continued lines, takes comments out, and tells directives from comments that start with `#`.

use super::Language;
use super::tokens::{is_name, lex};
use crate::Span;
use crate::parser::skip_quoted;
use crate::paste::Line;

/// A line as the preprocessor sees it. Spaces stand in for comments, so that columns hold.
#[derive(Default)]
pub struct Logical {
    pub text: String,
    /// The first line that has some of the text.
    pub first: Span,
    pub is_directive: bool,
    has_code: bool,
    /// Whether it is made of several lines.
    pub is_joined: bool,
    /// A comment that marks a region, with its line.
    pub marker: Option<(u32, String)>,
    /// Where a comment starts that never ends.
    pub open_comment: Option<Span>,
}

/// Takes the next logical line off `lines`, which must not be empty.
pub fn next(lines: &mut &[Line], language: Language) -> Logical {
    let mut logical = Logical::default();
    while let Some((&line, rest)) = lines.split_first() {
        *lines = rest;
        if !logical.has_code {
            (logical.first, logical.is_joined) = (line.span(), false);
            logical.text.clear();
        }
        if language == Language::Other {
            logical.text.push_str(line.text);
            break;
        }
        let start = logical.text.len();
        logical.append(line);
        // In C the backslash counts even after `//`. In Go a comment may follow it.
        let code = logical.text[start..].trim_ascii_end();
        let is_spliced = language != Language::Go && logical.is_directive && line.text.ends_with('\\');
        let continues = code.ends_with('\\') || is_spliced;
        logical.text.truncate(start + code.strip_suffix('\\').unwrap_or(code).len());
        // Blank lines have been left out.
        let next = rest.first().filter(|next| continues && next.number == line.number + 1);
        if logical.open_comment.is_none() && next.is_none() {
            break;
        }
        match next {
            Some(_) if language == Language::Go && logical.is_directive => logical.text.push_str(" \n"),
            Some(next) if next.offset == 0 => {}
            _ => logical.text.push(' '),
        }
        logical.is_joined = true;
    }
    logical
}

impl Logical {
    fn append(&mut self, line: Line) {
        let mut rest = line.text;
        while !rest.is_empty() {
            let (length, is_comment) = match rest.as_bytes() {
                _ if self.open_comment.is_some() => {
                    let end = rest.find("*/");
                    self.open_comment.take_if(|_| end.is_some());
                    (end.map_or(rest.len(), |end| end + 2), true)
                }
                [b'/', b'*', ..] => {
                    self.open_comment = Some(Span { length: 2, ..line.span() });
                    (2, true)
                }
                [b'/', b'/', ..] => (rest.len(), true),
                [b'#', ..] if self.is_directive || !self.has_code && directive(rest).is_some() => {
                    self.is_directive = true;
                    (1, false)
                }
                [b'#', ..] => (rest.len(), true),
                bytes @ [b'"', ..] => (skip_quoted(bytes), false),
                [b'\'', b'"' | b'#' | b'/', b'\'', ..] => (3, false),
                bytes => (1 + bytes[1..].iter().take_while(|byte| !b"/#\"'".contains(byte)).count(), false),
            };
            let part;
            (part, rest) = rest.split_at(length);
            if !is_comment {
                self.text.push_str(part);
                self.has_code |= !part.trim_ascii().is_empty();
                continue;
            }
            self.text.extend(part.chars().map(|_| ' '));
            if crate::assembler::marker(part).is_some() {
                self.marker = Some((line.number, format!("# {}", part.trim_end_matches("*/"))));
            }
        }
    }
}

/// The name and the operands of the directive that `line` is, unless it is more likely a comment.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    let after = line.strip_prefix('#')?;
    let name = lex(after.trim_ascii_start()).next()?;
    let rest = after.trim_ascii_start()[name.len()..].trim_matches([' ', '\t']);
    let code = rest.split(['/', '\\']).next().unwrap_or_default();
    let mut words = code.split_ascii_whitespace();
    let is_sure = after.starts_with(name)
        || match name {
            "else" | "endif" => words.next().is_none_or(|word| !word.contains(|c: char| c.is_ascii_lowercase())),
            "ifdef" | "ifndef" | "elifdef" | "elifndef" | "undef" => words.count() == 1,
            // `# if the count is zero` has two words in a row.
            "if" | "elif" => {
                let mut tokens = lex(code).filter(|&token| token != " " && token != "defined");
                let mut previous = false;
                !tokens.any(|token| std::mem::replace(&mut previous, is_name(token)) && previous)
                    && !["%r", "%e", "%x", "$"].iter().any(|operand| code.contains(operand))
                    && (code.contains(['(', '?']) || !code.contains([',', ':']))
            }
            "define" => !crate::paste::plain::is_prose(after.trim_ascii_start()),
            _ => true,
        };
    let is_known = match name {
        "include" | "include_next" => rest.starts_with(|c: char| matches!(c, '"' | '<' | 'A'..='Z' | '_')),
        "define" | "undef" | "ifdef" | "ifndef" | "elifdef" | "elifndef" => is_name(rest),
        "if" | "elif" | "else" | "endif" | "error" | "pragma" => true,
        _ => false,
    };
    (is_known && is_sure).then_some((name, rest))
}

/// Whether some of `lines` can only be meant for the C preprocessor. Comments may hold `# if (n > 0)` and `# endif`.
pub fn has_directives(lines: &[Line]) -> bool {
    let is_macro = |name: &str| name == "defined" || !name.contains(|letter: char| letter.is_ascii_lowercase());
    let (mut has_if, mut has_end) = (false, false);
    lines.iter().any(|line| {
        let is_spaced = || line.text[1..].starts_with([' ', '\t']);
        super::wrappers::opens(line.text)
            || directive(line.text).is_some_and(|(name, rest)| match name {
                "else" | "elif" | "error" | "pragma" => false,
                "if" | "endif" => {
                    let is_plain = || lex(rest).take_while(|it| *it != "/").all(|it| !is_name(it) || is_macro(it));
                    has_if |= name == "if" && is_plain();
                    has_end |= name == "endif";
                    has_if && has_end || !is_spaced() && (has_if || has_end)
                }
                "define" => !is_spaced() || lex(rest).next().is_some_and(is_macro),
                "include" => rest.starts_with(['"', '<']),
                _ => true,
            })
    })
}
