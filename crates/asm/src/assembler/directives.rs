//! The directives of GNU as, NASM and MASM.

use super::space::{data_size, reserves};
use super::{Assembler, Site};
use crate::Syntax;
use crate::parser::{
    Dialect, Fault, Result, Symbols, closest, evaluate, is_mnemonic, is_near_common_mnemonic, keyword, quote, register,
    size_keyword, split_operands, split_word, unknown_mnemonic,
};
use crate::text::{enclosed, is_listed};

/// Directives that change no instruction.
const IGNORED: &str = "file ident size local hidden protected internal weak weakref tls_common symver \
    addrsig addrsig_sym arch end endef scl def linkonce build_version macosx_version_min subsections_via_symbols \
    private_extern weak_definition weak_reference weak_def_can_be_hidden no_dead_strip alt_entry zerofill tbss \
    data_region end_data_region indirect_symbol loc_mark_labels stabs stabn stabd cg_profile reloc version title \
    list nolist att_mnemonic intel_mnemonic allow_index_reg model xmm mmx 686p 686 386 486 586 \
    allocstack pushreg savereg savexmm128 setframe endprolog pushframe safeseh gnu_attribute print warning \
    bundle_align_mode bundle_lock bundle_unlock lto_discard pseudoprobe org";

impl Assembler {
    /// Acts on `text`, if it is a directive.
    pub(super) fn directive(&mut self, text: &str, site: Site) -> Result<bool> {
        let text = enclosed(text, '[', ']').unwrap_or(text).trim_ascii();
        let (word, rest) = split_word(text);
        let name = keyword(word);
        // Most of a compiler's output.
        if name.as_str() == ".loc" || [".cfi_", ".seh_", ".cv_"].iter().any(|family| name.starts_with(family)) {
            self.ignored.push(site.span);
            return Ok(true);
        }
        Ok(self.definition(word, rest, site)?
            || self.emitting(&name, rest, site)?
            || self.block_directive(text, site)?
            || self.declaration(word, rest, site)?
            || self.wrapper(word, rest, site)
            || self.bare_label(word, rest, text, site))
    }

    /// The directives that follow a name.
    fn definition(&mut self, name: &str, rest: &str, site: Site) -> Result<bool> {
        let (word, operands) = split_word(rest);
        let word = keyword(word);
        match &*word {
            _ if name.is_empty() => return Ok(false),
            "" if rest.starts_with('=') => self.assign(name, rest.trim_start_matches('=').trim_ascii(), site)?,
            _ if name.starts_with('.') && self.habits.dialect == Dialect::Gnu => return Ok(false),
            "equ" | "textequ" => self.assign(name, operands, site)?,
            "segment" => self.enter_section(&format!("{name} {operands}")),
            "struct" | "struc" => self.structure(site),
            "ends" => self.enter_section(".text"),
            "endp" => {}
            "proc" | "label" => {
                self.label(name, site);
                self.context.symbols.named(name).exported |= &word == "proc";
                return Ok(true);
            }
            data if (data_size(data).is_some() || reserves(data)) && !operands.is_empty() && !is_operand(operands) => {
                self.label(name, site);
                self.context.symbols.named(name).size = data_size(data).unwrap_or(0) as u8;
                return self.emitting(data, operands, site);
            }
            _ => return Ok(false),
        }
        self.ignored.push(site.span);
        Ok(true)
    }

    fn assign(&mut self, name: &str, text: &str, site: Site) -> Result<()> {
        let expanded = self.expand_defines(text, site);
        let text = expanded.as_deref().unwrap_or(text);
        if matches!(text, "." | "$") {
            self.label(name, site);
            return Ok(());
        }
        let bracketed = enclosed(text, '<', '>');
        if bracketed.is_some() || register(text.trim_start_matches('%')).is_some() || text.ends_with(']') {
            self.macros.define(name, Vec::new(), bracketed.unwrap_or(text));
            return Ok(());
        }
        self.macros.undefine(name);
        let value = evaluate(text, &mut self.context)?;
        let symbol = self.context.symbols.intern(name);
        self.context.symbols.assign(symbol, value);
        self.context.symbols[symbol].size = size_keyword(split_word(text).0).unwrap_or(0);
        Ok(())
    }

    /// The directives that only change how later statements are read, or nothing at all.
    fn declaration(&mut self, word: &str, operands: &str, site: Site) -> Result<bool> {
        let name = keyword(word);
        let (first, second) =
            operands.split_once(',').map_or((operands, ""), |(a, b)| (a.trim_ascii(), b.trim_ascii()));
        match &*name {
            ".intel_syntax" => self.declared_syntax = Some(Syntax::Intel),
            ".att_syntax" => self.declared_syntax = Some(Syntax::Att),
            ".code16" | ".code32" | ".code16gcc" | "use16" | "use32" | "bits" if operands != "64" => {
                self.is_narrow = true;
                return Err(Fault::new(word, "this is 16-bit or 32-bit code, and only x86-64 is supported"));
            }
            ".code64" | "bits" | "use64" => self.is_narrow = false,
            "default" => self.context.default_relative = operands.eq_ignore_ascii_case("rel"),
            ".set" | ".equ" | ".equiv" | ".eqv" => self.assign(first.trim_matches('"'), second, site)?,
            ".text" | ".subsection" if !operands.is_empty() => {
                let number = self.count(operands)?;
                self.enter_subsection(if &name == ".text" { 0 } else { self.program.section }, number);
            }
            ".text" | ".code" => self.enter_section(".text"),
            ".data" | ".data?" | ".bss" | ".const" | ".rodata" | ".cstring" | ".static_data" | ".literal8"
            | ".literal16" => self.enter_section(&name),
            "struc" => self.structure(site),
            ".section" | "section" | "segment" => self.enter_section(operands),
            ".pushsection" => {
                self.sections.stack.push([self.program.section, self.sections.previous]);
                self.enter_section(operands);
            }
            ".previous" | "endstruc" => self.switch_section(self.sections.previous),
            ".popsection" => {
                let [section, previous] = self.sections.stack.pop().unwrap_or_default();
                self.switch_section(section);
                self.sections.previous = previous;
            }
            ".type" if second.contains("function") || second.contains("FUNC") => {
                self.declare(first, true);
                self.context.symbols.named(first.trim_matches('"')).is_function = true;
            }
            ".globl" | ".global" | "global" | "public" => self.declare(operands, true),
            ".type" | ".comm" | ".lcomm" => self.declare(first, false),
            ".extern" | "extern" | "extrn" | "externdef" | "common" | "comm" => self.declare(operands, false),
            ".error" | ".err" | ".abort" => {
                return Err(Fault::new(word, format!("the text asks for an error here: {}", quote(operands))));
            }
            ".include" | "include" => self.missing_file(operands, site)?,
            "cpu" | "org" | "end" | "includelib" | "option" | "assume" | "title" | "alignmode" | "sectalign"
            | "istruc" | "iend" | "at" | "static" => {}
            _ => {
                let Some(bare) = name.strip_prefix('.').filter(|_| word.len() > 1) else { return Ok(false) };
                if !is_listed(bare, IGNORED) {
                    if self.habits.syntax == Syntax::Nasm {
                        return Ok(false);
                    }
                    self.unknown_directive(word, operands, site)?;
                }
            }
        }
        self.ignored.push(site.span);
        Ok(true)
    }

    fn is_among_code(&self) -> bool {
        self.is_in_code_section() && self.program.is_reached()
    }

    /// Reports an included file that is not there, which is an error where it could hold code that runs.
    pub(super) fn missing_file(&mut self, operands: &str, site: Site) -> Result<()> {
        let name = quote(operands.trim_matches(['"', '\'']));
        let message = format!("the included file {name} is not at hand; paste its text here, or give the command -I");
        self.end_run(false);
        if self.is_among_code() {
            return Err(Fault::new(operands, message));
        }
        self.warn(site, message);
        Ok(())
    }

    fn unknown_directive(&mut self, word: &str, operands: &str, site: Site) -> Result<()> {
        const USUAL: &str = ".intel_syntax .att_syntax .p2align .align .byte .long .quad .rept .endr .macro .endm .text \
                             .data .section .globl .set .equ .nops";
        let meant = closest(word, &mut USUAL.split(' '));
        if meant.is_some() || operands.is_empty() && word.starts_with(".L") || is_mnemonic(split_word(operands).0) {
            let hint = meant.map(|meant| format!("did you mean `{meant}`?"));
            let hint = hint.as_deref().unwrap_or("if it is a label, put a colon after it");
            return Err(Fault::new(word, format!("unknown directive {}; {hint}", quote(word))));
        }
        self.warn(site, format!("the directive {} is not known, and is ignored", quote(word)));
        Ok(())
    }

    /// NASM needs no colon after a label.
    fn bare_label(&mut self, name: &str, rest: &str, text: &str, site: Site) -> bool {
        let next = split_word(rest).0;
        let is_label = self.habits.syntax == Syntax::Nasm
            && !(name.is_empty() || Symbols::is_numbered(name) || is_mnemonic(name))
            && (rest.is_empty() || next.eq_ignore_ascii_case("times") || is_mnemonic(next) && register(next).is_none());
        if is_label {
            // It may as well be a mistyped instruction or, among code, a macro from a file that is missing.

            if !name.starts_with('.') && (self.is_among_code() || rest.is_empty() && is_near_common_mnemonic(name)) {
                self.context.terse |= self.bare_labels.len() > crate::limits::ERRORS;
                let fault = unknown_mnemonic(name, &self.context);
                let error = crate::Diagnostic::error(site.locate(&fault, text), fault.message);
                self.bare_labels.push((self.context.symbols.intern(name), error));
            }
            self.label(name, site);
            self.labelled(rest, site.of_tail(text, rest));
        }
        is_label
    }

    fn structure(&mut self, site: Site) {
        self.warn(site, "the offsets of fields are not worked out, so each use takes a 32-bit displacement");
        self.enter_section("structure");
    }

    fn declare(&mut self, names: &str, exported: bool) {
        for text in split_operands(names) {
            // MASM and NASM put a type after a colon.
            let (name, kind) = text.rsplit_once(':').filter(|_| !text.contains("::")).unwrap_or((text, ""));
            let symbol = self.context.symbols.named(name.trim_matches('"'));
            (symbol.declared, symbol.exported) = (true, symbol.exported || exported);
            symbol.size = size_keyword(kind).unwrap_or(symbol.size);
        }
    }
}

/// Whether the text after a size keyword makes that part of an operand, as in `moov dword [rax], 1`.
fn is_operand(text: &str) -> bool {
    text.starts_with('[')
        || matches!(&*keyword(split_word(text).0), "ptr" | "bcst")
        || text.contains('[') && !text.contains(['"', '\''])
}
