//! Go's assembly language: its source files, pprof's listings, Compiler Explorer, and edits beside bytes.
//!
//! It is rewritten line by line into Intel syntax.

mod operation;
mod statement;

pub(super) use operation::is_mnemonic;

use super::transcript::Transcript;
use super::words::{first_word, split_field, without_comment, without_label};
use crate::Diagnostic;
use crate::assembler::{Break, first_statement, marker};
use crate::parser::quoted_length;
use crate::text::{is_one_of, names};
use statement::{Function, constant, to_intel};

/// How many lines are looked at for Go's registers.
const SAMPLE: usize = 50;

/// Statements that take no space.
const PSEUDO: &[&str] = &["text", "funcdata", "pcdata", "nop", "globl", "data", "no_local_pointers", "go_args"];

/// Whether a statement can only be Go's: its registers have no size and no `%`, and its mnemonic has the size.
fn is_go(text: &str) -> bool {
    let (name, operands) = split_field(without_comment(without_label(text)));
    let is_bare_register =
        |name: &str| is_one_of(name, &["ax", "bx", "cx", "dx", "si", "di", "sb", "fp", "x0", "x1", "y0", "y1"]);
    let is_go_shaped = name.ends_with(['Q', 'L'])
        && !is_one_of(name, &["shl", "sal", "rol", "rcl", "mul", "imul", "call"])
        || operands.contains('(') && operands.contains("(SB)")
        || name.starts_with("MOVOU")
        || operands.starts_with(['X', 'Y', '(']);
    is_go_shaped && !operands.contains(['%', '[']) && names(operands).any(is_bare_register)
}

/// Whether the transcript's lines are Go's.
pub(super) fn is_used_in(transcript: &Transcript) -> bool {
    transcript.entries.iter().map(|entry| entry.line.text).filter(|text| !text.is_empty()).take(SAMPLE).any(is_go)
}

/// Whether lines that have yet to be preprocessed are Go's.
pub(super) fn is_source(lines: &[super::Line]) -> bool {
    let is_text = |text: &str| opens_function(text) || text.contains("textflag.h");
    // Macros may hide every register, but not that a size follows the operation and no `%` comes before a register.
    let is_sized = |text: &str| matches!(split_field(text).0, "ADDQ" | "SUBQ" | "DECQ" | "INCQ" | "CMPQ" | "LEAQ");
    let is_att = lines.iter().any(|line| line.text.contains("%r") || line.text.contains("%xmm"));
    lines.iter().any(|line| is_text(line.text) || !is_att && (is_go(line.text) || is_sized(line.text)))
}

/// Whether lines are Go's and have `/* */` comments, which only the preprocessor takes out.
pub(super) fn has_block_comments(lines: &[super::Line]) -> bool {
    let texts = || lines.iter().map(|line| line.text);
    texts().any(|text| text.starts_with("/*") || text.ends_with("*/"))
        && (texts().any(opens_function) || texts().take(SAMPLE).any(is_go))
}

fn opens_function(text: &str) -> bool {
    text.starts_with("TEXT") && text.contains("(SB)")
}

/// The label of a line, which needs no space after it, and the rest.
fn split_label(text: &str) -> (Option<&str>, &str) {
    match split_field(text).0.rfind(':').filter(|_| !text.starts_with(['/', ';'])) {
        Some(colon) => (Some(&text[..colon]), &text[colon + 1..]),
        None => (None, text),
    }
}

/// The statements of a line, in lower case.
fn statements(mut text: &str) -> Vec<String> {
    let mut statements = Vec::new();
    while !text.is_empty() {
        let (code, end, after) = first_statement(text);
        let code = if end == Break::BlockComment { text } else { code }.trim_ascii();
        if !code.is_empty() {
            let code = with_character_as_number(code).unwrap_or_else(|| code.to_owned());
            statements.push(code.to_ascii_lowercase().replace(['·', '∕'], "."));
        }
        text = if end == Break::Semicolon { after } else { "" };
    }
    statements
}

/// The statement with `$65` for `$'A'`, which must neither be put in lower case nor be read as punctuation.
fn with_character_as_number(code: &str) -> Option<String> {
    let (before, rest) = code.split_at(code.find('\'')?);
    let (character, after) = rest.split_at(quoted_length(rest.as_bytes())?);
    Some(format!("{before}{}{after}", constant(character)?))
}

/// Rewrites the transcript's lines in Intel syntax.
pub(super) fn translate(transcript: &mut Transcript) {
    let (mut pseudo, mut guess) = (Vec::new(), None);
    let is_source = transcript.entries.iter().all(|entry| entry.address.is_none() && entry.bytes.is_empty());
    let mut function = Function { is_source, ..Function::default() };
    // Every statement gets a label if some branch counts statements, as in `JMP 2(PC)`.
    let counts = transcript.entries.iter().any(|entry| entry.line.text.contains("(PC)"));
    transcript.entries.retain_mut(|entry| {
        let text = entry.line.text;
        if text.starts_with(['#', '.']) || marker(text).is_some() {
            return true;
        }
        let (has_bytes, (label, code)) = (!entry.bytes.is_empty(), split_label(text));
        let (mut parts, mut has_pseudo) = (Vec::new(), false);
        for statement in &statements(code) {
            if !has_bytes && is_one_of(first_word(statement), PSEUDO) {
                if first_word(statement) == "text" {
                    let sizes = statement.rsplit_once('$').unwrap_or_default().1;
                    let frame = constant(sizes.rsplit_once('-').map_or(sizes, |it| it.0));
                    (function.number, function.frame) = (function.number + 1, frame.unwrap_or(0).max(0) as u64);
                }
                has_pseudo = true;
                continue;
            }
            let (intel, is_guess) = to_intel(statement, &function);
            guess = guess.or((is_guess && !has_bytes).then_some(entry.line));
            parts.push(if counts { format!(".L{}: {intel}", function.position) } else { intel });
            function.position += 1;
        }
        if has_pseudo && parts.is_empty() && label.is_none() {
            pseudo.push(entry.line);
            return false;
        }
        let label = label.map(|name| function.label(&name.to_ascii_lowercase()) + ": ");
        entry.rewritten = Some(label.unwrap_or_default() + &parts.join(";\n"));
        true
    });
    pseudo.into_iter().for_each(|line| transcript.ignore(line));
    if let Some(line) = guess {
        let message = "Go does not print this operand size, so it is a guess; `go tool objdump` has the exact bytes";
        transcript.diagnostics.push(Diagnostic::warning(line.span(), message));
    }
}
