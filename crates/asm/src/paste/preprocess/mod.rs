//! The C preprocessor, as `.S` files and Go's assembly use it, and the included files of every assembler.

mod attachments;
mod condition;
mod directives;
mod lines;
mod macros;
mod output;
mod tokens;
mod wrappers;

pub(super) use attachments::{Attachments, Files};
pub use attachments::{Include, attach};
pub(super) use output::{Origin, Output};
pub(super) use tokens::{is_name, lex};

use super::words::starts_with_mnemonic;
use super::{Line, inline, plan9};
use crate::limits::{self, Growth};
use crate::parser::{quote, split_word};
use crate::text::starts_with_any;
use crate::{Diagnostic, Span, assembler};
use directives::Condition;
use macros::{Failure, Macros};
use std::rc::Rc;

/// How many nested guards around a whole file are assumed to hold.
const MOST_ASSUMPTIONS: usize = 4;

/// What a text is written in, as far as the preprocessor cares.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Assembly,
    /// A backslash also ends a statement.
    Go,
    /// C with inline assembly.
    C,
    /// Assembly that is not for the C preprocessor, but includes files or is given definitions.
    Other,
}

impl Language {
    /// `None` if the lines need no preprocessing.
    pub fn of(lines: &[Line], has_defines: bool) -> Option<Self> {
        let is_nasm = || lines.iter().any(|line| starts_with_any(line.text, &["%if", "%def", "%macro", "%include"]));
        if inline::is_used_in(lines) {
            Some(Self::C)
        } else if has_defines && !is_nasm() || lines::has_directives(lines) {
            Some(if plan9::is_source(lines) { Self::Go } else { Self::Assembly })
        } else if plan9::has_block_comments(lines) {
            Some(Self::Go)
        } else {
            (has_defines || lines.iter().any(|line| assemblers_include(line.text).is_some())).then_some(Self::Other)
        }
    }
}

/// The operand of a line that includes a file by a directive of NASM or GNU as.
fn assemblers_include(line: &str) -> Option<&str> {
    line.strip_prefix(['%', '.'])?.strip_prefix("include").filter(|rest| rest.contains(['"', '\'']))
}

/// Preprocesses `lines`. Past a limit, the output has no lines and one error.
pub(super) fn run(
    lines: &[Line],
    language: Language,
    defines: &[Rc<str>],
    files: &mut Files,
    growth: &mut Growth,
) -> Output {
    let (mut assumed, mut warnings) = (Vec::new(), Vec::new());
    loop {
        let mut it = Preprocessor::new(language, defines, files, assumed, *growth);
        if let Err(Failure::Limit(limit)) = it.file(lines, None) {
            growth.exceeded = true;
            let span = Span { line: it.macros.line, column: 1, length: 1 };
            return Output::refusal(span, format!("macros, conditions and includes {limit}"));
        }
        for open in std::mem::take(&mut it.conditions) {
            it.report(Diagnostic::error(Span::default(), "this condition has no `#endif`"), &open.origin);
        }
        // A file often stands under a guard that its header or its build defines.
        let has_code = it.output.lines.iter().any(|(text, _)| starts_with_mnemonic(text));
        if let Some((span, name)) = it.guard.take().filter(|_| !has_code && language != Language::C) {
            let name = quote(&name);
            if it.lacks_header && it.assumed.len() < MOST_ASSUMPTIONS {
                let message = format!("this is taken to hold, as {name} may come from a header that is missing");
                warnings.push(Diagnostic::warning(span, message));
                assumed = it.assumed;
                assumed.push(span.line);
                continue;
            }
            let message = format!("this leaves out all the code, as {name} is not defined; use `#define` or -D");
            it.output.diagnostics.push(Diagnostic::error(span, message));
        }
        it.output.diagnostics.extend(warnings.into_iter().chain(it.diagnostics.list));
        return it.output;
    }
}

struct Preprocessor<'a> {
    language: Language,
    files: &'a mut Files<'a>,
    /// The lines of the conditions that are taken to hold.
    assumed: Vec<u32>,
    macros: Macros,
    conditions: Vec<Condition>,
    /// The included files that are being read, outermost first.
    files_open: Vec<Rc<str>>,
    included_once: Vec<Rc<str>>,
    inclusions: usize,
    lacks_header: bool,
    /// The first condition that leaves instructions out for want of a name, and that name.
    guard: Option<(Span, String)>,
    /// How many more statements macros and includes may add.
    statements: usize,
    diagnostics: assembler::Diagnostics,
    output: Output,
}

impl<'a> Preprocessor<'a> {
    fn new(language: Language, defines: &[Rc<str>], files: &'a mut Files, assumed: Vec<u32>, growth: Growth) -> Self {
        let (mut macros, mut output) = (Macros::new(growth.bytes), Output::default());
        let predefined = match language {
            Language::Assembly => "__ASSEMBLER__ 1\n__ASSEMBLY__ 1",
            Language::Go => "GOARCH_amd64 1\nGOOS_linux 1\nGOAMD64_v1 1",
            _ => "",
        };
        let is_c = matches!(language, Language::Assembly | Language::C);
        for text in predefined.lines().chain(include_str!("predefined.txt").lines().filter(|_| is_c)) {
            macros.define(text, false);
        }
        for text in wrappers::definitions().filter(|_| language == Language::Assembly) {
            macros.define(&text, true);
        }
        for (name, value) in defines.iter().map(|text| text.split_once('=').unwrap_or((text, "1"))) {
            if language == Language::Other {
                let origin = Origin { span: Span { line: 1, column: 1, length: 0 }, ..Origin::default() };
                output.lines.push((format!("%define {name} {value}"), origin));
            } else {
                macros.define(&format!("{name} {value}"), false);
            }
        }
        Self {
            language,
            files,
            assumed,
            macros,
            conditions: Vec::new(),
            files_open: Vec::new(),
            included_once: Vec::new(),
            inclusions: 0,
            lacks_header: false,
            guard: None,
            statements: growth.statements,
            diagnostics: Default::default(),
            output,
        }
    }

    fn is_live(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.holds)
    }

    fn report(&mut self, diagnostic: Diagnostic, origin: &Origin) {
        self.diagnostics.add(origin.place(diagnostic));
    }

    /// Reads the user's text, or a file that the user's line at `includer` leads to. Fails only at a limit.
    fn file(&mut self, mut lines: &[Line], includer: Option<Span>) -> Result<(), Failure> {
        while !lines.is_empty() {
            let (before, mut line) = (lines, lines::next(&mut lines, self.language));
            let file = self.files_open.last().map(|name| (name.clone(), line.first.line));
            let is_verbatim = includer.is_none() && !line.is_joined;
            let origin = Origin { span: includer.unwrap_or(line.first), is_verbatim, file };
            self.macros.line = origin.span.line;
            let directive = line.is_directive.then(|| lines::directive(line.text.trim_ascii_start())).flatten();
            let is_dimmed = (directive.is_some() || !self.is_live()) && includer.is_none();
            let outcome = match directive {
                Some((name, rest)) => self.directive(name, rest, &origin),
                None if self.is_live() => self.code(&mut line.text, &mut lines, &origin),
                None => {
                    self.note_guard(&line.text);
                    Ok(())
                }
            };
            if is_dimmed {
                let taken = before[..before.len() - lines.len()].iter();
                self.output.ignored.extend(taken.map(|line| line.span()).filter(|span| span.line >= line.first.line));
            }
            if let Some((number, marker)) = line.marker.filter(|_| self.is_live()) {
                let span = includer.unwrap_or(Span { line: number.max(line.first.line), ..line.first });
                self.output.lines.push((marker, Origin { span, ..Origin::default() }));
            }
            let message = match outcome {
                Ok(()) if line.open_comment.is_some() => "this comment has no closing `*/`".into(),
                Ok(()) => continue,
                Err(Failure::Unclosed(name)) => format!("the arguments of {} have no closing `)`", quote(&name)),
                Err(Failure::Wrong(message)) => message,
                limit => return limit,
            };
            let origin = Origin { span: includer.or(line.open_comment).unwrap_or(origin.span), ..origin };
            self.report(Diagnostic::error(Span::default(), message), &origin);
        }
        Ok(())
    }

    fn note_guard(&mut self, skipped: &str) {
        if self.guard.is_none()
            && let Some(Condition { origin, unknown: Some(name), .. }) = self.conditions.iter().find(|it| !it.holds)
            && origin.file.is_none()
            && starts_with_mnemonic(skipped.trim_ascii())
        {
            self.guard = Some((origin.span, name.clone()));
        }
    }

    /// Reads a line that is no directive. The arguments of a macro may take more of the `lines`.
    fn code(&mut self, text: &mut String, lines: &mut &[Line], origin: &Origin) -> Result<(), Failure> {
        if let Some(name) = assemblers_include(text.trim_ascii()) {
            return self.include(name, false, origin);
        }
        match split_word(text.trim_ascii()) {
            // The text has its own macro of this name.
            (".macro", rest) if !self.macros.is_defined(split_word(rest).0) => self.macros.undefine(split_word(rest).0),
            // -D also does the job of the assembler's --defsym.
            (test @ (".ifdef" | ".ifndef"), name) if self.macros.is_defined(name) => {
                return self.emit(if test == ".ifdef" { ".if 1" } else { ".if 0" }, origin, true);
            }
            _ => {}
        }
        let (mut rest, origin) = (*lines, &mut origin.clone());
        let expanded = loop {
            let expanded = self.macros.expand(text, false);
            // A macro from a header that is missing may have its arguments on several lines too.
            let is_open = || text.ends_with(',') && text.matches('(').count() > text.matches(')').count();
            let goes_on =
                matches!(expanded, Err(Failure::Unclosed(_))) || self.language == Language::Assembly && is_open();
            if !goes_on || rest.is_empty() || lines.len() - rest.len() > limits::NESTING {
                break expanded?;
            }
            text.extend([" ", &lines::next(&mut rest, self.language).text]);
            origin.is_verbatim = false;
        };
        *lines = rest;
        let Some(expanded) = expanded else { return self.emit(text, origin, false) };
        for line in expanded.split('\n') {
            match self.language {
                Language::Assembly => assembler::statements(line).try_for_each(|it| self.emit(it, origin, true))?,
                Language::Go => line.split(';').try_for_each(|it| self.emit(it, origin, true))?,
                _ => self.emit(line, origin, true)?,
            }
        }
        Ok(())
    }

    fn emit(&mut self, text: &str, origin: &Origin, is_expanded: bool) -> Result<(), Failure> {
        if text.trim_ascii().is_empty() {
            return Ok(());
        }
        if is_expanded || origin.file.is_some() {
            let limit =
                || Failure::Limit(format!("expand past the limit of {} statements", limits::EXPANDED_STATEMENTS));
            self.statements = self.statements.checked_sub(1).ok_or_else(limit)?;
        }
        let origin = Origin { is_verbatim: origin.is_verbatim && !is_expanded, ..origin.clone() };
        self.output.lines.push((text.trim_ascii_end().to_owned(), origin));
        Ok(())
    }
}
