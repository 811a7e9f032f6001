//! Words that stand for text: `%define` and equates of registers.

use super::directive_of;
use super::template::parameters;
use crate::assembler::{Assembler, Site};
use crate::parser::{
    Dialect, Fault, Result, evaluate, group, is_name_byte, quote, skip_quoted, split_operands, split_word,
};

/// What NASM defines when it assembles for Linux.
const PREDEFINED: &str =
    "__OUTPUT_FORMAT__ elf64,__?OUTPUT_FORMAT?__ elf64,__BITS__ 64,__NASM_MAJOR__ 2,__NASM_MINOR__ 16";

impl Assembler {
    /// Acts on the directive `name`, given without its `%`.
    pub(super) fn nasm_preprocessor(&mut self, name: &str, operands: &str, site: Site) -> Result<bool> {
        let (first, rest) = split_word(operands);
        if matches!(name, "idefine" | "iassign") {
            self.macros.caseless.insert(first.to_ascii_lowercase(), first.to_owned());
        }
        let mut expanded = || self.expand_defines(rest, site).unwrap_or_else(|| rest.to_owned());
        match name {
            "xdefine" if !operands[first.len()..].starts_with('(') => {
                let text = expanded();
                self.macros.define(first, Vec::new(), &text);
            }
            "define" | "idefine" | "xdefine" => self.define(operands),
            "assign" | "iassign" => {
                let value = evaluate(&expanded(), &mut self.context)?.known();
                let value =
                    value.ok_or_else(|| Fault::new(rest, "this must be a constant, defined before it is used"))?;
                self.macros.define(first, Vec::new(), &value.to_string());
            }
            "undef" => self.macros.undefine(first),
            "use" => self.smart_align |= first.eq_ignore_ascii_case("smartalign"),
            "include" => self.missing_file(operands, site)?,
            "error" | "fatal" => {
                return Err(Fault::new(operands, format!("the text asks for an error here: {}", quote(operands))));
            }
            "rotate" => {
                let steps = evaluate(operands, &mut self.context)?.known();
                let arguments = self.macros.calls.last_mut().map(|call| &mut call.arguments);
                let (steps, arguments) =
                    steps.zip(arguments).ok_or_else(|| Fault::new(operands, "nothing can be rotated so"))?;
                let count = arguments.len().max(1);
                arguments.rotate_left(steps.rem_euclid(count as i64) as usize);
                self.spend(0, count, site);
            }
            "line" | "pragma" | "warning" | "push" | "pop" => {}
            _ => {
                let message = format!("the directive {} is not supported", quote(&format!("%{name}")));
                return Err(Fault::new(operands, message));
            }
        }
        Ok(true)
    }

    /// Reads `name text` or `name(parameters) text`.
    fn define(&mut self, operands: &str) {
        let (name, rest) = split_word(operands);
        let (list, text) =
            operands[name.len()..].strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
        self.macros.define(name, parameters(list), text.trim_ascii());
    }

    /// The statement with the arguments of NASM's macro and the defined words replaced, if it has any.
    pub(in crate::assembler) fn substitute(&mut self, text: &str, site: Site) -> Option<String> {
        if text.starts_with('%') && !std::mem::replace(&mut self.macros.has_predefined, true) {
            PREDEFINED.split(',').for_each(|definition| self.define(definition));
        }
        if self.macros.defines.is_empty() {
            return None;
        }
        let mut filled = None;
        if let Some(call) = self.macros.calls.last().filter(|_| text.contains('%')) {
            filled = call.fill(text, self.growth.bytes);
            self.spend(0, filled.as_ref().map_or(usize::MAX, String::len), site);
        }
        // `%[name]` is replaced even where a word is being defined.
        while let Some((before, rest)) = filled.as_deref().unwrap_or(text).rsplit_once("%[")
            && let Some((inside, after)) = rest.split_once(']')
            && self.spend(0, before.len() + rest.len(), site)
        {
            filled = Some([before, self.expand_defines(inside, site).as_deref().unwrap_or(inside), after].concat());
        }
        self.substitute_defines(filled.as_deref().unwrap_or(text), site).or(filled)
    }

    fn substitute_defines(&mut self, text: &str, site: Site) -> Option<String> {
        let (name, operands) = directive_of(text);
        let defines = name.ends_with("def")
            || name.starts_with('%') && (name.ends_with("define") || name.ends_with("assign"))
            || matches!(&*name, ".set" | ".equ" | ".macro" | "%macro" | "%imacro")
            || self.habits.dialect != Dialect::Nasm && self.macros.is_macro(split_word(text).0)
            || operands.starts_with('=');
        if defines { None } else { self.expand_defines(text, site) }
    }

    pub(in crate::assembler) fn expand_defines(&mut self, text: &str, site: Site) -> Option<String> {
        let (mut out, mut copied, mut index) = (String::new(), 0, 0);
        while index < text.len() {
            if !is_name_byte(text.as_bytes()[index]) || text.as_bytes()[index] == b'$' {
                let is_quote = matches!(text.as_bytes()[index], b'"' | b'\'');
                index += if is_quote { skip_quoted(&text.as_bytes()[index..]) } else { 1 };
                continue;
            }
            let (start, word) = (index, split_word(&text[index..]).0);
            index += word.len();
            let word = &*self.macros.key_of(word);
            let Some(template) = self.macros.defines.get(word).cloned() else { continue };
            let mut list = "";
            if !template.parameters.is_empty() {
                let rest = text[index..].trim_ascii_start();
                if !rest.starts_with('(') {
                    continue;
                }
                // After a bracket that is never closed, there is nothing to replace.
                let length @ 1.. = group(rest.as_bytes()) else { break };
                (list, index) = (&rest[1..length - 1], text.len() - rest.len() + length);
            }
            self.macros.depth += 1;

            let expanded = self.spend(0, list.len(), site).then(|| self.expand_defines(list, site)).flatten();
            let arguments: Vec<_> = split_operands(expanded.as_deref().unwrap_or(list)).collect();
            let filled = template.fill(&template.body[0].0, &arguments, 0);
            // A definition is out of force within its own text.
            let entry = self.macros.defines.remove_entry(word);
            if self.spend(0, filled.as_ref().map_or(usize::MAX, |filled| filled.len() + 8), site) {
                let filled = filled.unwrap_or_default();
                out.extend([&text[copied..start], self.expand_defines(&filled, site).as_ref().unwrap_or(&filled)]);
                copied = index;
            }
            self.macros.depth -= 1;
            self.macros.defines.extend(entry);
            if self.stopped {
                return None;
            }
        }
        let out = (copied > 0).then(|| out + &text[copied..]);
        // `%+` makes one word of two, which may be defined too.
        if self.habits.dialect != Dialect::Nasm || !out.as_deref().unwrap_or(text).contains("%+") {
            return out;
        }
        let joined: String = out.as_deref().unwrap_or(text).split("%+").map(str::trim_ascii).collect();
        self.macros.depth += 1;
        let expanded = self.spend(0, joined.len(), site).then(|| self.expand_defines(&joined, site)).flatten();
        self.macros.depth -= 1;
        expanded.or(Some(joined))
    }
}
