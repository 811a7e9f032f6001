//! GCC's inline assembly: the strings of each `asm` statement, with a register or a number for each operand.

mod operands;
mod types;

use super::Line;
use super::preprocess::{Origin, Output, is_name, lex};
use super::words::{is_instruction, starts_with_mnemonic};
use crate::limits::{self, Growth};
use crate::text::names;
use crate::{Diagnostic, Span};
use operands::Operands;

/// Where C does much of the work, its `asm` statements are read only if they hold more lines than this.
const FEWEST_AMONG_C: usize = 3;

/// A token of C, and the index of its line.
type Token<'a> = (&'a str, usize);

fn is_keyword(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__")
}

/// Whether the instructions among `lines` are mostly in strings.
pub(super) fn is_used_in(lines: &[Line]) -> bool {
    let is_string = |text: &str| {
        let text = text.strip_prefix('"').filter(|text| text.contains("\\n") || text.contains(';'));
        text.is_some_and(|text| starts_with_mnemonic(text.split(['\\', '"']).next().unwrap_or_default().trim_ascii()))
    };
    let opens = |text: &str| {
        let mut tokens = lex(text).take_while(|&it| it != "#" || text.starts_with("#d")).filter(|&it| it != " ");
        let is_string = |token: &str| token.starts_with(|first: char| !first.is_ascii_lowercase());
        !text.starts_with([';', '*', '/', '`', '~'])
            && tokens.any(is_keyword)
            && match tokens.find(|token| !token.contains("volatile") && !matches!(*token, "goto" | "inline")) {
                Some(token) => token == "(" && tokens.next().is_none_or(is_string),
                None => text.starts_with(['a', '_']) && text != "asm",
            }
    };
    let has_keyword = |text: &str| text.len() > 2 && text.as_bytes().array_windows().any(|word| word == b"asm");
    // Assembly shows itself soon, so a long file is not searched to its end.
    let (mut inside, mut outside) = (0, 0);
    for line in lines {
        if is_string(line.text) || has_keyword(line.text) && opens(line.text) {
            if line.text.ends_with("R\"(") {
                return true;
            }
            inside += 1;
        } else if is_instruction(line.text) && !line.text.contains(['"', '{']) && !line.text.ends_with([';', '\\']) {
            outside += 1;
            if outside > inside + 16 {
                break;
            }
        }
    }
    inside > outside / 2 && (outside == 0 || lines.iter().any(|line| line.text.ends_with(';')))
}

/// Replaces the lines of C in `output` with the assembly that they hold.
pub(super) fn extract(output: &mut Output, growth: &mut Growth) {
    let mut source = std::mem::take(&mut output.lines);
    let mut is_raw = false;
    source.iter_mut().for_each(|(text, _)| *text = without_raw_strings(text, &mut is_raw));
    let tokens = source.iter().enumerate().flat_map(|(line, (text, _))| lex(text).map(move |token| (token, line)));
    let tokens: Vec<Token> = tokens.filter(|token| token.0 != " ").collect();
    let mut operands = Operands::new(&tokens, growth);
    let mut emit = |text: String, line: usize| {
        output.lines.push((text, Origin { is_verbatim: false, ..source[line].1.clone() }));
    };
    let (mut index, mut depth, mut function, mut first_loop) = (0, 0_u32, None, None);
    let mut c_statements = Vec::new();
    let has_keyword = tokens.iter().any(|token| is_keyword(token.0));
    while let Some(&(token, line)) = tokens.get(index) {
        let rest = &tokens[index..];
        index += 1;
        let qualifiers = rest.iter().take(5).take_while(|token| is_name(token.0)).count();
        let statement = match token {
            // Strings may be pasted without the statement around them.
            _ if !has_keyword && token.starts_with('"') => rest,
            _ if is_keyword(token) && rest.get(qualifiers).is_some_and(|token| token.0 == "(") => {
                index += qualifiers;
                &rest[qualifiers + 1..]
            }
            _ => {
                match token {
                    "{" => depth += 1,
                    "}" => depth = depth.saturating_sub(1),
                    ";" if depth > 0 => c_statements.push(line),
                    "for" | "while" if rest.get(2).is_some_and(|it| it.0 != "0") => {
                        first_loop = first_loop.or(Some(line))
                    }
                    _ if depth == 0 && is_name(token) && rest.get(1).is_some_and(|next| next.0 == "(") => {
                        function = Some((token, line)).filter(|_| !token.starts_with("__attr")).or(function);
                    }
                    _ => {}
                }
                continue;
            }
        };
        let parts = split(statement, ":");
        index += parts.iter().map(|part| part.len() + 1).sum::<usize>() - 1;
        index += usize::from(tokens.get(index + 1).is_some_and(|next| next.0 == ";")) * 2;
        let lines = template(parts[0]);
        // `register int x asm("rbx")` and `int f(void) asm("g")` only give names.
        let is_code = |(text, _): &(String, usize)| text.contains([' ', '\t', ':']) || starts_with_mnemonic(text);
        if !lines.iter().any(is_code) {
            continue;
        }
        if let Some((name, at)) = function.take().filter(|_| depth > 0) {
            emit(format!(".type {name},@function; {name}:"), at);
            operands.forget();
        }
        let is_extended = parts.len() > 1 || !has_keyword && lines.iter().any(|(text, _)| has_operand(text));
        operands.declare(&parts[1..], &lines);
        for (text, line) in lines {
            emit(if is_extended { operands.fill(&text, line) } else { text }, line);
        }
    }
    let mut warn = |line: usize, message: &str| {
        output.diagnostics.push(source[line].1.place(Diagnostic::warning(Span::default(), message)));
    };
    operands.guesses.iter().for_each(|(line, message)| warn(*line, message));
    let is_mostly_c = c_statements.len() > output.lines.len();
    if let Some(line) = first_loop.or(c_statements.first().copied().filter(|_| is_mostly_c)) {
        let message =
            "only the `asm` statements are read; to count the C around them too, give the output of `gcc -O2 -S`";
        warn(line, message);
        output.lines.truncate(if output.lines.len() <= FEWEST_AMONG_C { 0 } else { usize::MAX });
    }
    if growth.exceeded
        && let Some((_, origin)) = output.lines.first()
    {
        let message = format!("the inline assembly is past the limit of {} statements", limits::EXPANDED_STATEMENTS);
        *output = Output::refusal(origin.span, message);
    }
}

/// The line with ordinary strings in place of C++'s `R"(...)"`. `is_raw` says whether one is open.
fn without_raw_strings(mut text: &str, is_raw: &mut bool) -> String {
    let mut out = String::from(if *is_raw { "\"" } else { "" });
    while let Some((before, after)) = text.split_once(if *is_raw { ")\"" } else { "R\"(" }) {
        out.extend([before, "\""]);
        (text, *is_raw) = (after, !*is_raw);
    }
    out + text + if *is_raw { "\\n\"" } else { "" }
}

fn has_operand(text: &str) -> bool {
    let is_number =
        |rest: &str| names(rest).next().is_some_and(|name| name.len() < 4 && name.ends_with(char::is_numeric));
    text.split('%').skip(1).any(|rest| {
        !rest.starts_with(char::is_alphabetic)
            || rest.get(1..2) == Some("[")
            || is_number(rest) && !rest.starts_with(['r', 'x', 'y', 'z', 'm', 'k'])
    })
}

/// Splits `tokens` at each `separator` outside brackets, up to the bracket that closes them.
fn split<'a, 'b>(tokens: &'b [Token<'a>], separator: &str) -> Vec<&'b [Token<'a>]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    let end = tokens.iter().enumerate().position(|(index, &(token, _))| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        if depth == 0 && token == separator {
            parts.push(&tokens[std::mem::replace(&mut start, index + 1)..index]);
        }
        depth < 0
    });
    parts.push(&tokens[start..end.unwrap_or(tokens.len())]);
    parts
}

/// The statements that adjacent strings spell, each with the line on which it starts.
fn template(tokens: &[Token]) -> Vec<(String, usize)> {
    let (mut statements, mut is_open, mut in_comment) = (Vec::<(String, usize)>::new(), false, false);
    for &(token, line) in tokens {
        let Some(text) = token.strip_prefix('"') else {
            // A macro that is not defined here stays, so that the assembler reports it.
            if is_name(token) {
                statements.push((format!("{token}()"), line));
                is_open = false;
            }
            continue;
        };
        let mut letters = text.strip_suffix('"').unwrap_or(text).chars();
        while let Some(letter) = letters.next() {
            let letter = match (letter == '\\').then(|| letters.next()).flatten() {
                Some('n' | 'r') => '\n',
                Some('t') => ' ',
                escaped => escaped.unwrap_or(letter),
            };
            match statements.last_mut().filter(|_| is_open) {
                Some(_) if letter == '\n' || letter == ';' && !in_comment => is_open = false,
                Some((text, _)) => text.push(letter),
                None if letter.is_ascii_whitespace() || letter == ';' => {}
                None => {
                    statements.push((letter.into(), line));
                    is_open = true;
                }
            }
            in_comment = is_open && (in_comment || letter == '#');
        }
    }
    statements
}
