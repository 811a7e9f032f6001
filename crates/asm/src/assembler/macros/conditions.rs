//! Conditional assembly.

use crate::Span;
use crate::assembler::{Assembler, Site};
use crate::parser::{Fault, Result, evaluate, is_name_byte, split_word};

/// An `if` whose end has not come yet.
pub struct Condition {
    pub holds: bool,
    /// Whether no later `else` can hold.
    settled: bool,
    pub span: Span,
}

impl Assembler {
    /// Acts on the directive `name`, given without its `.` or `%`, if it is part of a condition.
    pub(super) fn condition(&mut self, name: &str, operands: &str, text: &str, site: Site) -> Result<bool> {
        let later_test = name.strip_prefix("elseif").or(name.strip_prefix("elif"));
        let is_first = name.starts_with("if");
        if !(is_first || later_test.is_some() || matches!(name, "else" | "endif")) {
            return Ok(false);
        }
        let conditions = &mut self.macros.conditions;
        let (settled, span) = if is_first {
            (conditions.last().is_some_and(|outer| !outer.holds), site.span)
        } else {
            let open = conditions.pop().ok_or_else(|| Fault::new(text, "no `if` is open here"))?;
            (open.settled, open.span)
        };
        if name != "endif" {
            let test = if is_first { Some(&name[2..]) } else { later_test };
            let holds = if settled { Ok(false) } else { test.map_or(Ok(true), |test| self.test(test, operands)) };
            let condition =
                Condition { holds: matches!(holds, Ok(true)), settled: settled || !matches!(holds, Ok(false)), span };
            self.macros.conditions.push(condition);
            holds?;
        }
        Ok(true)
    }

    /// Whether the condition holds whose directive has `test` after its `if`.
    fn test(&mut self, test: &str, operands: &str) -> Result<bool> {
        let symbols = &self.context.symbols;
        let is_defined = self.macros.defines.contains_key(&*self.macros.key_of(operands))
            || symbols.find(operands).is_some_and(|id| symbols.is_defined(id));
        let is_same = operands.split_once(',').is_some_and(|(a, b)| {
            let [a, b] = [a, b].map(|text| text.trim_matches([' ', '\t', '"', '<', '>']));
            a == b || test.ends_with("dni") && a.eq_ignore_ascii_case(b)
        });
        let (is_macro, first) = (self.macros.is_macro(split_word(operands).0), operands.bytes().next().unwrap_or(0));
        let negated = test.strip_prefix('n').filter(|_| test != "num");
        let is_of_kind = match negated.unwrap_or(test) {
            "def" => Some(is_defined),
            "b" | "empty" => Some(operands.is_empty()),
            "c" | "idn" | "idni" => Some(is_same),
            "num" => Some(operands.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())),
            "id" => Some(is_name_byte(first) && !first.is_ascii_digit()),
            "str" => Some(matches!(first, b'"' | b'\'' | b'`')),
            "macro" => Some(is_macro),
            _ => None,
        };
        if let Some(is_of_kind) = is_of_kind {
            return Ok(is_of_kind != negated.is_some());
        }
        let message = "a condition must be a constant, defined before it is used or with -D";
        let mut value = || evaluate(operands, &mut self.context)?.known().ok_or_else(|| Fault::new(operands, message));
        Ok(match test {
            "notdef" => !is_defined,
            "eqs" => is_same,
            "nes" => !is_same,
            "" | "ne" => value()? != 0,
            "eq" | "n" => value()? == 0,
            "gt" => value()? > 0,
            "ge" => value()? >= 0,
            "lt" => value()? < 0,
            "le" => value()? <= 0,
            _ => return Err(Fault::new(operands, format!("the condition `if{test}` is not supported"))),
        })
    }
}
