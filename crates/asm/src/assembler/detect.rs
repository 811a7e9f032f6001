//! Tells syntaxes and dialects apart without asking.

use super::split::{self, Break};
use crate::parser::{Dialect, is_mnemonic, keyword, register, size_keyword, split_operands, split_word};
use crate::text::is_listed;
use crate::{Options, SourceLine, Syntax};

/// Enough lines to get past any preamble.
const SAMPLE: usize = 4000;

/// Enough statements to settle the syntax of a file whose dialect is known.
const MAJORITY: u32 = 200;

/// What a text as a whole shows about how to read its statements.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub dialect: Dialect,
    /// The syntax of most statements.
    pub syntax: Syntax,
    /// Whether some `;` plainly starts a comment.
    pub semicolon_comments: bool,
    /// Whether some operand has a size without `ptr`, or another spelling that only NASM has.
    nasm_operands: bool,
}

impl Habits {
    pub fn of(lines: &[SourceLine], options: &Options) -> Self {
        let mut habits = Self::default();
        let (mut att, mut intel) = (0_u32, 0);
        for line in lines.iter().filter(|line| !line.text.is_empty()).take(SAMPLE) {
            if att.max(intel) >= MAJORITY && (habits.dialect != Dialect::Plain || line.address.is_some()) {
                break;
            }
            let (text, end, after) = split::first_statement(line.text);
            let text = text.trim_ascii();
            if end == Break::Semicolon && !after.trim_ascii().is_empty() {
                let lenient = habits.dialect == Dialect::Gnu;
                habits.semicolon_comments |=
                    text.is_empty() || !split::looks_like_statement(after, lenient, &|_| false);
            }
            let statement = split::label(text).map_or(text, |(_, rest)| rest);
            if habits.dialect == Dialect::Plain {
                habits.dialect = dialect_of(text).or_else(|| dialect_of(statement)).unwrap_or_default();
            }
            let (word, operands) = split_word(statement);
            if is_mnemonic(word) {
                match is_att(statement).or_else(|| is_att(after).filter(|att| *att && end == Break::Semicolon)) {
                    Some(true) => att += 1,
                    Some(false) => intel += 1,
                    None => {}
                }
                habits.nasm_operands |= split_operands(operands).take(3).any(is_nasm_operand);
            }
        }
        if options.syntax == Some(Syntax::Nasm) {
            habits.dialect = Dialect::Nasm;
        }
        habits.syntax = if att > intel { Syntax::Att } else { habits.intel_syntax() };
        habits
    }

    fn intel_syntax(self) -> Syntax {
        let nasm = self.dialect == Dialect::Nasm || self.dialect == Dialect::Plain && self.nasm_operands;
        if nasm { Syntax::Nasm } else { Syntax::Intel }
    }

    /// The syntax of one statement. Snippets may mix them; a GNU file in AT&T syntax may name a function `si`.
    pub fn syntax_of(self, statement: &str) -> Syntax {
        if self.syntax == Syntax::Att && self.dialect == Dialect::Gnu || statement.starts_with('.') {
            return self.syntax;
        }
        match is_att(statement) {
            Some(true) => Syntax::Att,
            Some(false) => self.intel_syntax(),
            None => self.syntax,
        }
    }
}

/// Whether the operands of `statement` are in AT&T syntax, if they show.
fn is_att(statement: &str) -> Option<bool> {
    let operands = split_word(statement).1;
    if operands.as_bytes().windows(2).any(|pair| pair[0] == b'%' && pair[1].is_ascii_alphabetic())
        && !operands.contains("%%")
    {
        return Some(!statement.starts_with('%'));
    }
    let mut evidence = None;
    for operand in split_operands(operands).take(3) {
        match operand.as_bytes() {
            [.., b']'] if !operand.contains("::") && !operand.contains('(') => return Some(false),
            _ if register(split_word(operand).0).is_some() => return Some(false),
            [b'$', b'0'..=b'9' | b'-' | b'(' | b'\'', ..] | [b'*', ..] => evidence = Some(true),
            _ => {}
        }
    }
    evidence
}

fn is_nasm_operand(operand: &str) -> bool {
    let (word, rest) = split_word(operand);
    size_keyword(word).is_some() && rest.starts_with('[') || operand.starts_with("[rel ")
}

fn dialect_of(statement: &str) -> Option<Dialect> {
    const GNU: &str =
        ".intel_syntax .att_syntax .globl .global .p2align .text .file .type .section .rept .macro .irp .set .equ";
    const NASM_PREPROCESSOR: &str = "define xdefine idefine assign macro imacro rep include use";
    let (first, rest) = split_word(statement.trim_start_matches('['));
    let (name, is_label) = (keyword(first), rest.starts_with(':'));
    // .NET's JIT calls a reference `gword` and a pointer into an object `bword`.
    let is_dotnet_size = |text: &[u8; 9]| matches!(text, b"gword ptr" | b"bword ptr");
    let is_preprocessor =
        |text: &str| text.starts_with("if") || is_listed(&keyword(split_word(text).0), NASM_PREPROCESSOR);
    if first.starts_with('.') && (is_listed(&name, GNU) || name.starts_with(".cfi_")) && !is_label {
        Some(Dialect::Gnu)
    } else if first.starts_with("G_M") || statement.as_bytes().array_windows().any(is_dotnet_size) {
        Some(Dialect::DotNet)
    } else if matches!(&*name, "npad" | "includelib" | "extrn" | ".code" | "public")
        || matches!(&*keyword(split_word(rest).0), "proc" | "endp" | "segment") && !is_mnemonic(first)
        || statement.contains('$') && ["$LN", "$LL", "$[r"].iter().any(|mark| statement.contains(mark))
    {
        Some(Dialect::Masm)
    } else if matches!(&*name, "section" | "segment" | "global" | "extern" | "bits" | "default" | "times") && !is_label
        || first.is_empty() && rest.strip_prefix('%').is_some_and(is_preprocessor)
    {
        Some(Dialect::Nasm)
    } else {
        None
    }
}
