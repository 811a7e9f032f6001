//! Assembly source, perhaps with a post's prose, code fences and shell prompts around it.

use super::transcript::{Entry, Transcript};
use super::words::{is_instruction, names_register, register_bits, split_field, starts_with_mnemonic, without_comment};
use super::{Line, Row, headers};
use crate::assembler::is_spelled_as_macro;
use crate::text::{
    contains_folded, enclosed, is_decimal, is_one_of, names, starts_with_any, strip_prefix_folded, strip_suffix_folded,
};
use std::cell::OnceCell;

/// How many plain words in a row make a sentence.
const SENTENCE_WORDS: usize = 4;

/// Words that show a run of plain words to be a statement or a declaration.
const KEYWORDS: &[&str] = &[
    "ptr", "byte", "word", "dword", "qword", "short", "near", "far", "offset", "equ", "proc", "macro", "segment", "db",
    "dw", "dd", "dq", "times",
];

/// The directives of GNU as and NASM that make or fetch macros and constants.
const DEFINERS: [&str; 5] = ["macro", "include", "define", "rept", "irp"];

pub(super) fn read<'a>(lines: &[Line<'a>], is_preprocessed: bool, transcript: &mut Transcript<'a>) {
    let has_fences = lines.iter().any(is_fence);
    // A paste may start inside a fenced block, so fences cannot be paired. Each stretch between them is code if it
    // holds an instruction or a directive.
    let mut fences = lines.iter().filter(|line| is_fence(line));
    for stretch in lines.split(is_fence) {
        let holds_code = |&line: &Line| is_instruction(without_markup(line).text) || line.text.starts_with('.');
        let is_code = !has_fences || stretch.iter().any(holds_code);
        // An assembler's input holds no other language, so there a line is more likely the use of a macro.
        let defines = |line: &Line| line.text.starts_with(['.', '%']) && starts_with_any(&line.text[1..], &DEFINERS);
        let is_input = is_preprocessed || stretch.iter().any(defines);
        let has_source = OnceCell::new();
        let has_source = || *has_source.get_or_init(|| stretch.iter().any(|line| line.text.ends_with('{')));
        let is_macro = |line: Line, previous: Option<&Entry>| {
            let (text, code) = (line.text, without_comment(line.text));
            let is_capitals = !names(code).next().unwrap_or_default().contains(char::is_lowercase);
            let follows_code = previous.is_some_and(|it| it.line.number + 1 == line.number)
                && (is_capitals || code.starts_with(|first: char| first.is_ascii_lowercase()));
            is_spelled_as_macro(code) && (is_capitals || !has_source())
                || is_input && is_program_source(text) && !has_source()
                || (is_input || follows_code) && is_prose(text) && !is_sentence(code)
        };
        for &line in stretch {
            // Most of a compiler's lines are directives and local labels.
            if matches!(line.text.as_bytes(), [b'.', b'A'..=b'z', .., b'0'..=b':' | b'a'..=b'z']) {
                transcript.entries.push(Entry::new(line));
                continue;
            }
            headers::note(&Row { line, columns: "", text: line, is_statement: false, has_weights: false }, transcript);
            let line = without_markup(line);
            if is_code && (!is_aside(line.text) || is_macro(line, transcript.entries.last())) {
                transcript.entries.push(Entry { address: offset_label(line.text), ..Entry::new(line) });
            } else {
                transcript.ignore(line);
            }
        }
        fences.next().into_iter().for_each(|&fence| transcript.ignore(fence));
    }
}

/// Whether a line opens or closes a block of code. In a chat, the code may start on that line, which is then none.
fn is_fence(line: &Line) -> bool {
    let holds_code = || {
        let code = without_markup(*line).text;
        // One word names the language, even `js`.
        code.ends_with(':') || is_instruction(code) && (code.contains([' ', '\t']) || line.text.ends_with('`'))
    };
    line.text.starts_with("~~~") || line.text.starts_with("```") && !holds_code()
}

/// A line without the tags or backticks that mark it as code.
fn without_markup(mut line: Line) -> Line {
    while starts_with_any(line.text, &["<pre", "<code", "[code"]) {
        line = line.skip(line.text.find(['>', ']']).map_or(line.text.len(), |end| end + 1));
    }
    if line.text.starts_with("```") {
        line = line.skip(3);
    }
    // What is left of gdb's columns once the addresses are cut off.
    if line.text.starts_with("<+")
        && let Some(end) = line.text.find(">:")
    {
        line = line.skip(end + 2);
    }
    for tag in ["</pre>", "</code>", "[/code]", "```"] {
        line = strip_suffix_folded(line.text, tag).map_or(line, |code| line.take(code.len()));
    }
    enclosed(line.text, '`', '`').map_or(line, |code| line.take(1 + code.len()).skip(1))
}

/// SharpLab labels every instruction with its offset: `L001a:`.
fn offset_label(text: &str) -> Option<u64> {
    let (label, rest) = split_field(text);
    let digits = strip_prefix_folded(label, "l")?.strip_suffix(':').filter(|digits| digits.len() == 4)?;
    u64::from_str_radix(digits, 16).ok().filter(|_| starts_with_mnemonic(rest))
}

/// Whether a line is plainly not meant for an assembler.
fn is_aside(text: &str) -> bool {
    if contains_folded(text, "*/") || contains_folded(text, "/*") {
        return false;
    }
    let is_rule = text.chars().all(|c| matches!(c, '.' | '…' | '-' | '=' | '*' | '_' | '{' | '}' | ' '));
    let is_prompt =
        starts_with_any(text, &["$ ", "(gdb)", "(lldb)", "julia>", "[...]", "<source>", "compiler returned"]);
    is_rule
        || is_prompt
        || is_decimal(text)
        || is_prose(text)
        || is_program_source(text)
        || headers::is_bare_signature(text)
}

pub(super) fn is_prose(text: &str) -> bool {
    let is_plain = |word: &str| {
        let word = word.trim_end_matches([',', '.', ':', '?', '!']).trim_matches('`');
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic() || c == '\'' || !c.is_ascii())
    };
    let mut words = text.split_ascii_whitespace();
    let Some(first) = words.next().filter(|first| is_plain(first) && !first.ends_with(':')) else { return false };
    let is_operand = |word: &str| register_bits(word.trim_end_matches(',')).is_some() || is_one_of(word, KEYWORDS);
    if !(1..SENTENCE_WORDS).all(|_| words.next().is_some_and(|word| !is_operand(word) && is_plain(word))) {
        return false;
    }
    // Compiler Explorer's labels and call targets are C++ signatures.
    let is_signature = text.ends_with(':') && text.contains('(') || is_one_of(first, &["call", "callq", "jmp"]);
    let text = without_comment(text);
    let has_operands = split_field(split_field(text).1).0.ends_with(',')
        || text.contains(['%', '[', '$'])
        || text.contains(',') && names_register(text);
    let is_list = !text.ends_with('.')
        && (has_operands && starts_with_mnemonic(first)
            || split_field(text).1.split(',').all(|operand| !operand.trim_ascii().contains(' ')));
    !is_signature && !is_list && !is_one_of(first, &["global", "extern", "public", "lock", "rep"])
}

/// Whether prose has the small words or the punctuation that a macro's arguments have not.
fn is_sentence(text: &str) -> bool {
    const SMALL: &[&str] = &[
        "the", "is", "of", "to", "this", "and", "it", "for", "with", "that", "we", "you", "my", "in", "on", "here",
        "more", "so",
    ];
    text.ends_with(['.', ':', '?', '!']) || text.split(' ').skip(1).any(|word| is_one_of(word, SMALL))
}

/// Whether a line looks like C, Rust or Java.
fn is_program_source(text: &str) -> bool {
    let code = without_comment(text);
    let ends_statement =
        text.ends_with(';') && (code.ends_with(')') || code.contains('=') || starts_with_any(code, &["return"]));
    let is_loop_head = starts_with_any(code, &["for (", "while (", "for("]);
    (ends_statement || is_loop_head || text.ends_with('{') && !code.is_empty())
        && !code.starts_with(['.', '%'])
        && !is_instruction(text)
        && !names_register(code)
}
