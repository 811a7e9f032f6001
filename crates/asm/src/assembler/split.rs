//! Splits lines into labels, statements and comments.

use super::{Assembler, Site, width};
use crate::encoder::Class;
use crate::parser::{
    Dialect, Symbols, is_mnemonic, is_name_byte, is_near_common_mnemonic, keyword, prefix, quote, quoted_length,
    readings, register, size_keyword, skip_quoted, split_word,
};
use crate::text::{enclosed, starts_with_any};
use crate::{SourceLine, Span, Syntax};

/// What ends a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Break {
    /// The end of the line, or a comment that runs to it.
    Line,
    /// A comment in most dialects, but a separator in GNU as.
    Semicolon,
    BlockComment,
}

/// The first statement of `text`, what ends it, and the text after that mark.
pub fn first_statement(text: &str) -> (&str, Break, &str) {
    let bytes = text.as_bytes();
    let (mut index, mut depth) = (0, 0_u32);
    while index < bytes.len() {
        let at = |end, length| (&text[..index], end, &text[index + length..]);
        match bytes[index] {
            // Demangled names hold `{lambda()#1}` and `[u8; 4]`.
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' | b'\'' => index += skip_quoted(&bytes[index..]) - 1,
            b';' if depth == 0 => return at(Break::Semicolon, 1),
            b'#' if depth == 0 => return at(Break::Line, 1),
            b'/' if bytes.get(index + 1) == Some(&b'/') => return at(Break::Line, 2),
            b'/' if bytes.get(index + 1) == Some(&b'*') => return at(Break::BlockComment, 2),
            _ => {}
        }
        index += 1;
    }
    (text, Break::Line, "")
}

/// The statements of a line in which macros were replaced. A `;` that prose may follow stays within the last.
pub fn statements(line: &str) -> impl Iterator<Item = &str> {
    let (mut rest, is_att) = (Some(line), line.contains('%'));
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let (statement, end, after) = first_statement(text);
        let is_lenient = is_att || !statement.ends_with([' ', '\t']);
        let next = first_statement(after).0.trim_ascii();
        let is_code = || {
            next.is_empty()
                || statement.trim_ascii().is_empty()
                || is_spelled_as_macro(next)
                || looks_like_statement(after, is_lenient, &|_| false)
        };
        rest = (end == Break::Semicolon && is_code()).then_some(after);
        Some(if rest.is_some() { statement } else { text }.trim_ascii())
    })
}

/// Whether `statement` is written as the use of a macro: `ROUND(a, b)`, `NEXT_BLOCK` or `ROUND a, b`.
pub fn is_spelled_as_macro(statement: &str) -> bool {
    let (name, rest) = split_word(statement);
    let is_capitals = name.len() > 1 && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let is_call =
        rest.starts_with('(') && rest.ends_with(')') && (is_capitals || statement[name.len()..].starts_with('('));
    let is_list = rest.contains(',') && !is_prose(rest);
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !name.contains('.')
        && (is_call
            || is_list && (is_capitals || name.contains('_'))
            || rest.is_empty() && is_capitals && name.contains('_'))
}

/// The marker of a region that `comment` is, from its first letter on.
pub fn marker(comment: &str) -> Option<&str> {
    let text = comment.trim_start_matches([';', '#', '/', '*', ' ', '\t']);
    starts_with_any(text, &["llvm-mca-", "osaca-"]).then(|| text.trim_ascii_end())
}

/// The label that `statement` starts with, and what follows it.
pub fn label(statement: &str) -> Option<(&str, &str)> {
    if let Some(length) = quoted_length(statement.as_bytes()) {
        return Some((&statement[1..length - 1], statement[length..].strip_prefix(':')?.trim_ascii_start()));
    }
    let (word, rest) = split_word(statement);
    if let Some(rest) = rest.strip_prefix(':').filter(|_| !word.is_empty()) {
        // MASM makes a label public with a second colon.
        let after_second = rest.strip_prefix(':');
        if after_second.is_none_or(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])) {
            return Some((word, after_second.unwrap_or(rest).trim_ascii_start()));
        }
    }
    // A demangled name, or a heading such as `Block 2:`.
    let name = statement.strip_suffix(':').filter(|name| !name.is_empty() && !name.starts_with('%'))?;
    let has_operands = name[word.len()..].starts_with([' ', '\t'])
        && (word.starts_with('.') || is_mnemonic(word) && !name.contains('('));
    let name = enclosed(name, '<', '>').unwrap_or(name);
    (!has_operands).then_some((name, ""))
}

/// Whether the text after a `;` starts with a statement, right or mistyped, rather than with prose.
/// If `lenient`, a mnemonic is believed whatever its operands.
pub fn looks_like_statement(text: &str, lenient: bool, is_macro: &dyn Fn(&str) -> bool) -> bool {
    let (mut word, mut rest) = split_word(first_statement(text).0.trim_ascii());
    while !word.is_empty() && (rest.starts_with(':') || prefix(word).is_some()) {
        let after = rest.trim_start_matches(':').trim_ascii_start();
        if after.is_empty() {
            return rest.is_empty() || lenient || word.starts_with('.') || Symbols::is_numbered(word);
        }
        (word, rest) = split_word(after);
    }
    let is_directive = word.len() > 2 && word.starts_with('.') && word.as_bytes()[1].is_ascii_alphabetic();
    if is_directive || is_macro(word) || word.is_empty() && rest.starts_with("{") && rest.contains("} v") {
        return true;
    }
    if !word.starts_with(|first: char| first.is_ascii_alphabetic()) || register(word).is_some() || is_prose(rest) {
        return lenient && rest.starts_with('=') && register(word).is_none() && !is_prose(&rest[1..]);
    }
    let has_register = words(rest).any(|word| register(word).is_some_and(|found| found.class != Class::Segment));
    match readings(word).first() {
        Some((mnemonic, _)) if rest.is_empty() => mnemonic.entries().any(|entry| entry.slots().is_empty()),
        // `; loop counter` is prose.
        Some((mnemonic, _)) if mnemonic.is_branch() => {
            mnemonic.name() != "loop" || lenient || rest.len() < 4 || rest.starts_with('.')
        }
        Some((mnemonic, _)) => {
            let takes_number = matches!(mnemonic.name(), "push" | "ret" | "int") && rest.as_bytes()[0].is_ascii_digit();
            lenient || has_register || takes_number || rest.contains(['[', '$'])
        }
        None => {
            let is_typo = || word.len() > 3 && is_near_common_mnemonic(word);
            has_register && !rest.starts_with([',', '(']) && (rest.contains([',', '%']) || is_typo())
        }
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| letter.is_ascii() && !is_name_byte(letter as u8))
}

/// Whether `operands` has an equals sign, or two words in a row as no operand list does.
fn is_prose(operands: &str) -> bool {
    let chunks = operands.split_ascii_whitespace();
    operands.contains('=')
        || chunks.clone().zip(chunks.skip(1)).any(|(left, right)| {
            let (left, right) = (words(left).next_back().unwrap_or_default(), split_word(right).0);
            let is_keyword = size_keyword(left).is_some()
                || matches!(&*keyword(left), "ptr" | "offset" | "short" | "near" | "far" | "rel" | "bcst");
            !(left.is_empty() || right.is_empty() || is_keyword || register(left).and(register(right)).is_some())
        })
}

impl Assembler {
    pub(super) fn line(&mut self, line: &SourceLine) {
        let is_continued = |text: &&str| first_statement(text).2.is_empty();
        let start =
            line.text.trim_ascii().strip_suffix('\\').filter(|text| self.continued.is_some() || is_continued(text));
        match (start, self.continued.take()) {
            (None, None) => self.whole_line(line),
            (Some(text), earlier) => {
                let (joined, number) = earlier.unwrap_or((String::new(), line.number));
                self.continued = Some((joined + text + " ", number));
            }
            (None, Some((joined, number))) => self.whole_line(&SourceLine::new(number, &(joined + line.text))),
        }
    }

    fn whole_line(&mut self, line: &SourceLine) {
        let blanked = self.without_block_comments(line);
        let mut text = blanked.as_deref().unwrap_or(line.text);
        let mut column = line.offset + 1;
        while !self.stopped {
            let (padded, end, after) = first_statement(text);
            let statement = padded.trim_ascii();
            let indent = (padded.len() - padded.trim_ascii_start().len()) as u32;
            let span = Span { line: line.number, column: column + indent, length: width(statement) };
            if !statement.is_empty() {
                self.statement(statement, Site { span, verbatim: true, weight: line.weight });
            }
            if after.is_empty() {
                return;
            }
            let is_first = column == line.offset + 1;
            column += width(padded) + 1;
            if end != Break::Semicolon || !self.separates(padded, after, is_first, Span { column, ..span }) {
                return self.comment(after, line.number);
            }
            text = after;
        }
    }

    /// Whether the `;` between `before` and `after` separates statements.
    fn separates(&mut self, before: &str, after: &str, is_first: bool, span: Span) -> bool {
        // Only a line that was rewritten has a break within it.
        if after.starts_with('\n') {
            return true;
        }
        let dialect = self.habits.dialect;
        if self.context.address.is_some()
            || before.trim_ascii().is_empty() && (dialect != Dialect::Gnu || is_first)
            || !matches!(dialect, Dialect::Plain | Dialect::Gnu)
        {
            return false;
        }
        let gnu = dialect == Dialect::Gnu || self.habits.syntax == Syntax::Att;
        let gap = &before[before.trim_ascii_end().len()..];
        let doubted = self.habits.semicolon_comments && !gap.is_empty() && dialect != Dialect::Gnu;
        let (next, end, _) = first_statement(after);
        if next.trim_ascii().is_empty() {
            // A comment after a closing `;`.
            return end == Break::Line || dialect == Dialect::Gnu;
        }
        let is_macro = |word: &str| self.macros.is_macro(word) || gnu && is_spelled_as_macro(next.trim_ascii());
        if doubted || !looks_like_statement(after, gnu, &is_macro) {
            return false;
        }
        // A column of comments is set off by more than a space.
        let is_comment = !gnu && !matches!(gap, "" | " ");
        if is_comment {
            let message =
                format!("{} is read as a comment; to run it, give it a line of its own", quote(next.trim_ascii()));
            self.warn(Site { span: Span { length: width(next), ..span }, ..Site::default() }, message);
        }
        !is_comment
    }

    /// The line with spaces in place of its `/* */` comments, if it has any.
    fn without_block_comments(&mut self, line: &SourceLine) -> Option<String> {
        if self.in_block_comment.is_none() && !line.text.as_bytes().array_windows().any(|pair| pair == b"/*") {
            return None;
        }
        let (mut rest, mut out, mut column) = (line.text, String::new(), line.offset + 1);
        loop {
            if self.in_block_comment.is_some() {
                let Some((comment, after)) = rest.split_once("*/") else { return Some(out) };
                self.comment(comment, line.number);
                out.extend(std::iter::repeat_n(' ', width(comment) as usize + 2));
                (rest, column, self.in_block_comment) = (after, column + width(comment) + 2, None);
            }
            let (text, end, after) = first_statement(rest);
            match end {
                Break::BlockComment => {
                    self.in_block_comment = Some(Span { line: line.number, column: column + width(text), length: 2 });
                    out.extend([text, "  "]);
                    column += width(text) + 2;
                }
                Break::Semicolon
                    if after.trim_ascii_start().starts_with("/*") || looks_like_statement(after, false, &|_| false) =>
                {
                    out.extend([text, ";"]);
                    column += width(text) + 1;
                }
                _ => return Some(out + rest),
            }
            rest = after;
        }
    }
}
