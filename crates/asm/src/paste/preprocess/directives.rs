//! What each of the C preprocessor's directives does.

use super::condition::{self, Outcome};
use super::macros::Failure;
use super::tokens::lex;
use super::{Include, Language, Line, Origin, Preprocessor, wrappers};
use crate::parser::quote;
use crate::{Diagnostic, Span, limits};

/// An `#if` whose end has not come yet.
pub struct Condition {
    pub holds: bool,
    /// Whether no later branch can hold.
    settled: bool,
    pub origin: Origin,
    /// The undefined name for which it does not hold.
    pub unknown: Option<String>,
}

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, name: &str, rest: &str, origin: &Origin) -> Result<(), Failure> {
        let word = lex(rest).next().unwrap_or_default();
        match name {
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                return self.condition(name, rest, origin);
            }
            _ if !self.is_live() => {}
            "define" => {
                let wrong = || Failure::Wrong("the parameters of this macro cannot be read".into());
                self.macros.define(rest, false).ok_or_else(wrong)?;
            }
            "undef" => self.macros.undefine(word),
            "include" | "include_next" => {
                let expanded = if rest.starts_with(['"', '<']) { None } else { self.macros.expand(rest, false)? };
                self.include(expanded.as_deref().unwrap_or(rest), name != "include", origin)?;
            }
            "pragma" if word == "once" => self.included_once.extend(self.files_open.last().cloned()),
            // With a space, it is a comment unless a condition leads to it.
            "error" if !self.conditions.is_empty() || rest.starts_with('"') => {
                let message = format!("the text asks for an error here: {}", quote(rest.trim_matches('"')));
                // A header that is missing might have avoided it.
                let error = Diagnostic::error(Span::default(), message);
                self.report(if self.lacks_header { error } else { error.everywhere() }, origin);
            }
            _ => {}
        }
        Ok(())
    }

    fn condition(&mut self, name: &str, rest: &str, origin: &Origin) -> Result<(), Failure> {
        if self.conditions.len() > limits::NESTING {
            return Err(Failure::too_deep());
        }
        let test = name.trim_start_matches("el");
        let settled = if name.starts_with("if") {
            !self.is_live()
        } else if let Some(open) = self.conditions.pop() {
            open.settled
        } else if name == "endif" {
            self.report(Diagnostic::warning(Span::default(), "no `#if` is open here"), origin);
            return Ok(());
        } else {
            return Err(Failure::Wrong("no `#if` is open here, so both of its branches would be read".into()));
        };
        let outcome = match test {
            "endif" => return Ok(()),
            _ if settled => Ok(Outcome::default()),
            _ if name == "else" || origin.file.is_none() && self.assumed.contains(&origin.span.line) => {
                Ok(Outcome { holds: true, unknown: None })
            }
            "if" => self.test(rest),
            _ => {
                let (not, name) = (if test == "ifndef" { "!" } else { "" }, lex(rest).next().unwrap_or_default());
                self.test(&format!("{not}defined {name}"))
            }
        };
        let (holds, unknown) = outcome.as_ref().map_or((false, None), |it| (it.holds, it.unknown.clone()));
        if let Some((name, true)) = unknown.as_ref().filter(|_| self.lacks_header && origin.file.is_none()) {
            let message = format!("{} counts as 0 here, but a header that is missing may define it", quote(name));
            self.report(Diagnostic::warning(Span::default(), message), origin);
        }
        let (settled, unknown) = (settled || holds || outcome.is_err(), unknown.map(|(name, _)| name));
        self.conditions.push(Condition { holds, settled, origin: origin.clone(), unknown });
        match outcome {
            // What it defines may be used anywhere.
            Err(Failure::Wrong(message)) => {
                self.report(Diagnostic::error(Span::default(), message).everywhere(), origin)
            }
            Err(failure) => return Err(failure),
            Ok(_) => {}
        }
        Ok(())
    }

    fn test(&mut self, text: &str) -> Result<Outcome, Failure> {
        let mut parts = text.split("__has_include(");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (name, rest) in parts.filter_map(|part| part.split_once(')')) {
            self.count_inclusion()?;
            let is_there = (self.files)(Include::new(name, self.files_open.last(), false)).is_some();
            text.extend([if is_there { "1" } else { "0" }, rest]);
        }
        let expanded = self.macros.expand(&text, true)?;
        let text = expanded.as_deref().unwrap_or(&text);
        let wrong = || Failure::Wrong(format!("the condition {} cannot be read", quote(text)));
        condition::evaluate(text, &self.macros).ok_or_else(wrong)
    }

    fn count_inclusion(&mut self) -> Result<(), Failure> {
        self.inclusions += 1;
        let limit = || Failure::Limit(format!("go past the limit of {} included files", limits::INCLUDED_FILES));
        (self.inclusions <= limits::INCLUDED_FILES).then_some(()).ok_or_else(limit)
    }

    pub(super) fn include(&mut self, operand: &str, next: bool, origin: &Origin) -> Result<(), Failure> {
        self.count_inclusion()?;
        if self.files_open.len() == limits::NESTING {
            return Err(Failure::too_deep());
        }
        let include = Include::new(operand, self.files_open.last(), next);
        let Some((name, text)) = (self.files)(include) else {
            let name = include.name;
            if wrappers::is_known_header(name) || self.language == Language::C {
                return Ok(());
            }
            // The assembler knows whether the file could hold code that runs.
            self.lacks_header = true;
            return self.emit(&format!(".include \"{name}\""), origin, true);
        };
        // Only the assembler can test the guards of its own files.
        if self.included_once.contains(&name) || self.language == Language::Other && self.files_open.contains(&name) {
            return Ok(());
        }
        self.macros.spend(text.len())?;

        self.files_open.push(name);
        self.file(&Line::all(text.lines()), Some(origin.span))?;
        self.files_open.pop();
        Ok(())
    }
}
