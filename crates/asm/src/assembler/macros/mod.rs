//! Repeats, macros, text definitions and conditions, within the limits on expansion.

mod arguments;
mod conditions;
mod defines;
mod expand;
mod template;
mod wrappers;

use super::{Assembler, Site, split};
use crate::parser::{Dialect, Fault, Result, is_mnemonic, is_name_byte, keyword, split_word};
use crate::{Span, limits};
use arguments::Call;
use conditions::Condition;
use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;
use template::{Template, parameters};

enum Purpose {
    Repeat(u64),
    /// One copy for each of these arguments.
    Each(Vec<String>),
    Macro(String),
}

/// A block whose end has not come yet.
struct Recording {
    purpose: Purpose,
    template: Template,
    site: Site,
    inner_blocks: usize,
}

#[derive(Default)]
pub struct Macros {
    /// By name in lower case. NASM may have several of one name.
    macros: HashMap<String, Vec<Rc<Template>>>,
    /// The uses of NASM's macros that are being expanded.
    calls: Vec<Call>,
    /// Those macros, which are out of force within themselves.
    expanding: Vec<Rc<Template>>,
    /// Whether a directive has asked to leave the innermost macro (`true`) or repeat.
    exit: Option<bool>,
    /// Whether `.altmacro` is in force.
    is_alternate: bool,
    has_predefined: bool,
    /// The first condition that has left an instruction out.
    pub guard: Option<Span>,
    /// Words to replace, each as a template of one statement.
    defines: HashMap<String, Rc<Template>>,
    /// For those of `%idefine` and `%iassign`, which answer in either case: their names, by those in lower case.
    caseless: HashMap<String, String>,
    recording: Option<Recording>,
    conditions: Vec<Condition>,
    depth: usize,
    invocations: usize,
    spent_statements: u64,
    spent_bytes: usize,
}

impl Macros {
    pub fn is_macro(&self, name: &str) -> bool {
        !self.macros.is_empty() && self.macros.contains_key(&name.to_ascii_lowercase())
    }

    pub fn define(&mut self, name: &str, parameters: Vec<(String, String)>, text: &str) {
        let body = vec![(text.to_owned(), Site::default())];
        self.defines.insert(name.to_owned(), Rc::new(Template { parameters, body, ..Template::default() }));
    }

    /// The name under which a word would be defined.
    fn key_of<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let is_exact = self.caseless.is_empty() || self.defines.contains_key(word);
        let name = if is_exact { None } else { self.caseless.get(&word.to_ascii_lowercase()) };
        name.map_or(word.into(), |name| name.clone().into())
    }

    pub fn undefine(&mut self, name: &str) {
        self.defines.remove(&*self.key_of(name));
        self.caseless.remove(&name.to_ascii_lowercase());
    }

    pub fn unfinished(&self) -> Option<(Span, &'static str)> {
        let block = self.recording.as_ref().map(|recording| recording.site.span);
        block.or(self.conditions.last().map(|condition| condition.span)).map(|span| (span, "this block has no end"))
    }
}

/// The directive that `text` starts with, in lower case with its `.` or `%`, and its operands.
fn directive_of(text: &str) -> (arrayvec::ArrayString<24>, &str) {
    let sigil = usize::from(text.starts_with('%'));
    let (word, operands) = split_word(&text[sigil..]);
    (keyword(&text[..sigil + word.len()]), operands)
}

fn ends_block(directive: &str) -> bool {
    matches!(directive, ".endr" | ".endm" | ".endmacro" | "%endrep" | "%endm" | "%endmacro" | "endm")
}

impl Assembler {
    /// Charges an expansion to the limits, and says whether it is within them.
    pub(super) fn spend(&mut self, statements: u64, bytes: usize, site: Site) -> bool {
        let (macros, growth) = (&mut self.macros, &mut self.growth);
        macros.spent_statements = macros.spent_statements.saturating_add(statements);
        macros.spent_bytes = macros.spent_bytes.saturating_add(bytes);
        let limit = if macros.depth > limits::NESTING {
            format!("nest deeper than the limit of {} levels; does one call itself?", limits::NESTING)
        } else if macros.spent_statements > growth.statements as u64 {
            format!("expand past the limit of {} statements", growth.statements)
        } else if macros.spent_bytes > growth.bytes {
            format!("expand past the limit of {} MB", growth.bytes >> 20)
        } else {
            return !self.stopped;
        };
        growth.exceeded = true;
        self.stop(site.span, format!("repeats and macros {limit}"));
        false
    }

    /// Takes a statement that is not to be assembled now: one inside a block or a false condition.
    pub(super) fn intercept(&mut self, text: &str, site: Site) -> bool {
        if self.macros.recording.is_none() && self.macros.conditions.last().is_none_or(|condition| condition.holds) {
            return false;
        }
        let unlabelled = split::label(text).map_or(text, |(_, rest)| rest);
        let (name, operands) = directive_of(unlabelled);
        let Some(mut recording) = self.macros.recording.take() else {
            let is_condition = self
                .without_sigil(&name)
                .is_some_and(|name| ["if", "el", "endif"].iter().any(|it| name.starts_with(it)));
            if !is_condition {
                self.ignored.push(site.span);
                if self.macros.guard.is_none() && is_mnemonic(&name) {
                    self.macros.guard = self.macros.conditions.iter().find(|it| !it.holds).map(|it| it.span);
                }
            }
            return !is_condition;
        };
        match &*name {
            _ if ends_block(&name) && recording.inner_blocks == 0 => {
                let label = &text[..text.len() - unlabelled.len()];
                if !label.is_empty() {
                    recording.template.body.push((label.to_owned(), site));
                }
                self.close(recording);
                return true;
            }
            _ if ends_block(&name) => recording.inner_blocks -= 1,
            ".rept" | ".rep" | ".irp" | ".irpc" | ".macro" | "%rep" | "%macro" | "%imacro" | "rept" | "repeat" => {
                recording.inner_blocks += 1
            }
            _ => recording.inner_blocks += usize::from(split_word(operands).0.eq_ignore_ascii_case("macro")),
        }
        recording.template.body.push((text.to_owned(), site));
        self.macros.recording = Some(recording);
        true
    }

    /// What follows the `.` or `%` of a directive. MASM's conditions have neither.
    fn without_sigil<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(['.', '%']).or((self.habits.dialect == Dialect::Masm).then_some(name))
    }

    fn close(&mut self, Recording { purpose, template, site, .. }: Recording) {
        match purpose {
            Purpose::Macro(name) => {
                let namesakes = self.macros.macros.entry(name.to_ascii_lowercase()).or_default();
                namesakes.truncate(if template.counts.is_some() { limits::NESTING } else { 0 });
                namesakes.insert(0, Rc::new(template));
            }
            // GNU as makes one copy of a block that has no values.
            Purpose::Each(values) if values.is_empty() => self.expand(&template, &[], 1, site, false),
            Purpose::Each(values) => values.iter().for_each(|value| self.expand(&template, &[value], 1, site, false)),
            Purpose::Repeat(count) => self.expand(&template, &[], count, site, false),
        }
    }

    /// Acts on `text`, if it is a directive of a preprocessor.
    pub(super) fn block_directive(&mut self, text: &str, site: Site) -> Result<bool> {
        let (name, operands) = directive_of(text);
        let (first, rest) = split_word(operands);
        let template = |sigil, list: &str| Template {
            parameters: parameters(list),
            sigil,
            is_greedy: list.ends_with("vararg"),
            ..Template::default()
        };
        let (purpose, template) = match &*name {
            ".rept" | ".rep" | "%rep" | "rept" | "repeat" => {
                // A bad count must not turn the body into code that runs once.
                let count = self.count(operands);
                self.record(Purpose::Repeat(*count.as_ref().unwrap_or(&0)), Template::default(), site);
                return count.map(|_| true);
            }
            ".irp" | ".irpc" => {
                let list = rest.trim_start_matches([',', ' ', '\t']);
                let values = match &*name {
                    ".irp" => {
                        arguments::split(list, true, usize::MAX).iter().map(|it| it.trim_matches('"').into()).collect()
                    }
                    _ => list.trim_matches('"').chars().map(String::from).collect(),
                };
                (Purpose::Each(values), template(Some('\\'), first))
            }
            ".macro" => (Purpose::Macro(first.to_owned()), template(Some('\\'), rest)),
            "%macro" | "%imacro" => {
                let exact_name = (&name == "%macro").then(|| first.to_owned());
                (Purpose::Macro(first.to_owned()), Template { exact_name, ..Template::counted(rest) })
            }
            _ if first.eq_ignore_ascii_case("macro") => {
                (Purpose::Macro(split_word(text).0.to_owned()), template(None, rest))
            }
            "times" => return self.times(operands, site).map(|()| true),
            ".exitm" | "%exitmacro" | "exitm" | "%exitrep" if self.macros.depth > 0 => {
                self.macros.exit = Some(&name != "%exitrep");
                return Ok(true);
            }
            ".purgem" | "%unmacro" => {
                self.macros.macros.remove(&first.to_ascii_lowercase());
                return Ok(true);
            }
            ".altmacro" | ".noaltmacro" => {
                self.macros.is_alternate = &name == ".altmacro";
                return Ok(true);
            }
            _ if ends_block(&name) => return Err(Fault::new(text, "no block is open here")),
            _ => {
                let is_known =
                    self.without_sigil(&name).map_or(Ok(false), |name| self.condition(name, operands, text, site))?
                        || name.starts_with('%') && self.nasm_preprocessor(&name[1..], operands, site)?;
                self.ignored.extend(is_known.then_some(site.span));
                return Ok(is_known);
            }
        };
        self.record(purpose, template, site);
        Ok(true)
    }

    fn record(&mut self, purpose: Purpose, template: Template, site: Site) {
        self.macros.recording = Some(Recording { purpose, template, site, inner_blocks: 0 });
    }

    fn times(&mut self, operands: &str, site: Site) -> Result<()> {
        // The statement starts at the first word after a space that could not go on with the count.
        let mut starts = operands.match_indices([' ', '\t']).map(|(index, _)| operands.split_at(index));
        let found = starts.find(|(count, statement)| {
            statement[1..].starts_with(|first: char| first.is_ascii_alphabetic())
                && count.trim_ascii_end().bytes().last().is_some_and(|last| is_name_byte(last) || last == b')')
        });
        let (count, statement) = found.ok_or_else(|| Fault::new(operands, "`times` takes a count and a statement"))?;
        if !self.is_in_code_section() {
            self.reserve(0, site);
            return Ok(());
        }
        let count = self.count(count.trim_ascii_end())?;
        let body = vec![(statement.to_owned(), Site { verbatim: false, ..site })];
        self.expand(&Template { body, ..Template::default() }, &[], count, site, false);
        Ok(())
    }
}
