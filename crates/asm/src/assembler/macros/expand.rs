//! Assembles what a repeat or a macro stands for.

use super::arguments::Call;
use super::template::Template;
use crate::assembler::{Assembler, Site, split};
use crate::parser::{Fault, Result, is_mnemonic, quote, register};
use std::rc::Rc;

impl Assembler {
    /// Assembles `count` copies of `template`. Its statements keep their lines, unless it is `invoked` by name at `site`.
    pub(super) fn expand(&mut self, template: &Template, arguments: &[&str], count: u64, site: Site, invoked: bool) {
        self.macros.depth += 1;
        self.macros.invocations += 1;
        let invocation = self.macros.invocations;
        let is_plain = !invoked && template.parameters.is_empty() || template.counts.is_some();
        let conditions = self.macros.conditions.len();
        let fits = self.spend(count.saturating_mul(template.body.len().max(1) as u64), 0, site);
        let count = if fits && self.macros.exit.is_none() { count } else { 0 };
        for (text, own_site) in (0..count).flat_map(|_| &template.body) {
            let filled = if is_plain { Some(text.clone()) } else { template.fill(text, arguments, invocation) };
            if !self.spend(0, filled.as_ref().map_or(usize::MAX, |filled| filled.len().max(text.len())), site) {
                break;
            }
            let place = if invoked { site } else { *own_site };
            let (filled, place) =
                (filled.unwrap_or_default(), Site { verbatim: place.verbatim && is_plain && !invoked, ..place });
            if is_plain || !filled.contains(';') {
                self.statement(filled.trim_ascii(), place);
            } else {
                split::statements(&filled).for_each(|statement| self.statement(statement, place));
            }
            if self.macros.exit.is_some() {
                let is_outermost = self.macros.depth == 1;
                self.macros.exit.take_if(|leaves_macro| *leaves_macro == invoked || is_outermost);
                self.macros.conditions.truncate(conditions);
                break;
            }
        }
        self.macros.depth -= 1;
    }

    /// Expands the macro `name`, if there is one.
    pub(in crate::assembler) fn invoke_macro(&mut self, name: &str, operands: &str, site: Site) -> Result<bool> {
        if !self.macros.is_macro(name) {
            return Ok(false);
        }
        let mut namesakes = self.macros.macros[&name.to_ascii_lowercase()].clone();
        namesakes.retain(|it| {
            it.exact_name.as_ref().is_none_or(|exact| exact == name)
                && !self.macros.expanding.iter().any(|open| Rc::ptr_eq(open, it))
        });
        let Some((template, arguments)) = namesakes.iter().find_map(|it| Some((it, it.arguments(operands)?))) else {
            let message = format!("the macro {} does not take this number of arguments", quote(name));
            let is_other = namesakes.is_empty() || is_mnemonic(name) || operands.starts_with('=');
            return if is_other { Ok(false) } else { Err(Fault::new(name, message)) };
        };
        let mut values = Vec::new();
        for argument in arguments {
            // With `.altmacro`, `%` asks for the value of an expression.
            let expression = argument.strip_prefix('%').filter(|it| self.macros.is_alternate && register(it).is_none());
            values
                .push(expression.map_or(Ok(argument.to_owned()), |it| self.count(it).map(|value| value.to_string()))?);
        }
        if template.counts.is_none() {
            self.expand(template, &values.iter().map(String::as_str).collect::<Vec<_>>(), 1, site, true);
        } else {
            self.macros.calls.push(Call { arguments: values, number: self.macros.invocations });
            self.macros.expanding.push(template.clone());
            self.expand(template, &[], 1, site, true);
            self.macros.expanding.pop();
            self.macros.calls.pop();
        }
        Ok(true)
    }
}
