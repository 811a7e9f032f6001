//! Instructions, from text or from bytes.

use super::program::{Reference, Usage, is_call};
use super::{Assembler, Site, split, whole_line};
use crate::decode::{branch_target, decode_each};
use crate::encoder::{self, Encoded, Mismatch, Operand, Place, Request, Value};
use crate::parser::{
    Dialect, Fault, Parsed, Result, Statement, Suspect, Symbols, Target, annotated_name, keyword, parse, quote,
    split_word,
};
use crate::text::{append_words, is_hex};
use crate::{Diagnostic, Instruction, SourceLine, Span, Syntax};

/// Prefixes that were written as a statement of their own, or as data.
#[derive(Default)]
pub struct Prefixes {
    pub request: Request,
    pub source: String,
    pub span: Span,
    pub address: Option<u64>,
}

impl Assembler {
    pub(super) fn instruction<'a>(&mut self, text: &'a str, statement: &mut Statement<'a>, site: Site) -> Result<()> {
        self.end_run(true);
        let earlier = self.prefixes.take().unwrap_or_default();
        let extra_length = earlier.request.prefixes.len() + usize::from(earlier.request.rex != 0);
        statement.request = earlier.request;
        let parsed = parse(text, statement, &mut self.context)?;

        let (source, address) = (append_words(earlier.source, text), earlier.address.or(self.address));
        if parsed == Parsed::Prefixes {
            self.address = None;
            self.prefixes =
                Some(Prefixes { request: std::mem::take(&mut statement.request), source, span: site.span, address });
            return Ok(());
        }
        let length = self.length.map(|length| length + extra_length).filter(|length| *length <= 15);
        // A mistyped register reads as memory, and is then the real cause of a mismatch.
        let encoded = (self.encode(text, statement, length, site))
            .map_err(|fault| self.context.suspects.pop().map_or(fault, |suspect| suspect.fault))?;
        (self.address, self.length) = (None, None);
        for Suspect { symbol, severity, fault } in self.context.suspects.drain(..) {
            self.suspects.push((symbol, Diagnostic::new(site.locate(&fault, text), severity, fault.message)));
        }

        // `fstsw` and its kin are two instructions, the first an `fwait`.
        let mut parts = arrayvec::ArrayVec::<_, 2>::new();
        let decoded = decode_each(&encoded.bytes, 0, |part| drop(parts.try_push(part)));
        let waits = parts.len() == 2 && parts[0].decoded.mnemonic() == iced_x86::Mnemonic::Wait;
        let Some(last) = parts.pop().filter(|_| decoded.is_ok() && (waits || parts.is_empty())) else {
            return Err(Fault::new(text, invalid(&statement.request)));
        };
        if let Some(wait) = parts.pop() {
            self.add(wait, site, address);
        }
        self.add(Instruction { source, ..last }, site, address.filter(|_| !waits));
        self.refer(statement, &encoded, length, site);
        Ok(())
    }

    fn encode(&mut self, text: &str, statement: &mut Statement, length: Option<usize>, site: Site) -> Result<Encoded> {
        let (mnemonic, mismatch) = match encode_any(statement, length) {
            Ok(encoded) => return Ok(encoded),
            Err(failure) => failure,
        };
        let is_nasm = self.context.syntax == Syntax::Nasm;
        let may_be_nasm =
            self.habits.dialect == Dialect::Plain && !statement.request.att && self.context.address.is_none();
        if (is_nasm || may_be_nasm)
            && let Some(encoded) = with_first_source(statement, length)
        {
            if !is_nasm {
                self.warn(site, "an operand is missing, so the destination is also the first source, as in NASM");
            }
            return Ok(encoded);
        }
        let request = &mut statement.request;
        let name = statement.name;
        let (operand, cause) = if self.context.terse {
            (None, "these operands do not fit".to_owned())
        } else {
            encoder::explain(name, mnemonic, request, mismatch)
        };
        let fault = Fault::new(operand.and_then(|index| statement.operand_texts.get(index)).unwrap_or(&text), cause);

        let guess = if mismatch == Mismatch::AmbiguousSize && request.att {
            let size = if mnemonic.name().starts_with("fi") { 2 } else { 4 };
            request.implied_size = size;
            format!("{} has no suffix to give its size; taking {size} bytes, as GNU as does", quote(name))
        } else if !request.has_integer_register()
            && request.memory().is_some_and(|memory| memory.size != 0)
            && (request.registers().any(encoder::Register::is_vector)
                || ["prefetch", "cl"].iter().any(|start| mnemonic.name().starts_with(start)))
        {
            // Some disassemblers misprint the size of a vector or a cache line.
            request.memory_mut().for_each(|memory| memory.size = 0);
            fault.message.clone()
        } else {
            return Err(fault);
        };
        let Ok(encoded) = encode_any(statement, length) else { return Err(fault) };
        self.diagnostics.add(Diagnostic::warning(site.locate(&fault, text), guess));
        Ok(encoded)
    }

    /// Records the parts of the last instruction that depend on an address.
    fn refer(&mut self, statement: &Statement, encoded: &Encoded, length: Option<usize>, site: Site) {
        let mut immediates = 0;
        for operand in &statement.request.operands {
            match (operand, statement.target) {
                (_, Some(target)) => {
                    let is_settled = length == Some(encoded.bytes.len());
                    self.refer_to_target(target, encoded.immediate, is_settled, site);
                }
                (Operand::Memory(memory), _) if memory.displacement.known().is_none() => {
                    self.reference(memory.displacement, encoded.displacement, Usage::Displacement, site);
                }
                (Operand::Immediate(value), _) => {
                    if value.known().is_none() && immediates == 0 {
                        self.reference(*value, encoded.immediate, Usage::Immediate, site);
                    }
                    immediates += 1;
                }
                _ => {}
            }
        }
    }

    fn refer_to_target(&mut self, target: Target, place: Place, is_settled: bool, site: Site) {
        let Some(branch) = self.program.instructions.last_mut() else { return };
        let is_jump = branch.decoded.is_jmp_short() || branch.decoded.is_jcc_short();
        if let Some(symbol) = target.value.symbol.filter(|symbol| *symbol != Symbols::HERE) {
            self.context.symbols[symbol].jumped_to |= !is_call(branch);
            branch.target_name = Some(self.context.symbols.name(symbol).into());
        }
        let usage = Usage::Branch { address: target.address, can_grow: is_jump && !is_settled, short: target.short };
        self.reference(target.value, place, usage, site);
    }

    fn reference(&mut self, value: Value, place: Place, usage: Usage, site: Site) {
        let (item, scope) = (self.program.items.len() - 1, self.program.scope);
        self.program.references.push(Reference { item, value, scope, place, usage, span: site.span });
    }

    pub(super) fn add(&mut self, instruction: Instruction, site: Site, anchor: Option<u64>) {
        self.program.instruction(Instruction { line: site.span.line, weight: site.weight, ..instruction }, anchor);
        self.check_size(site);
    }

    /// Adds an instruction that came as bytes, so that a branch in it goes where they say.
    pub(super) fn add_decoded(&mut self, instruction: Instruction, site: Site, anchor: Option<u64>) {
        if self.stopped {
            return;
        }
        let offset = branch_target(&instruction.decoded).map(|target| target.wrapping_sub(instruction.decoded.ip()));
        // In an object file, a zero displacement is one that the linker has yet to fill in. Object files are told from
        // linked code by their low addresses.
        let unrelocated = instruction.bytes.ends_with(&[0; 4])
            && (is_call(&instruction) || anchor.is_none_or(|address| address < 1 << 22));
        self.add(instruction, site, anchor);
        if let Some(offset) = offset.filter(|_| !unrelocated) {
            let value = Value { constant: offset as i64, ..Value::of(Symbols::HERE) };
            let usage = Usage::Branch { address: None, can_grow: false, short: false };
            self.reference(value, Place::default(), usage, site);
        }
    }

    /// Reads a line that has bytes. Its text is only shown.
    pub(super) fn machine_code(&mut self, line: &SourceLine, bytes: &[u8]) {
        self.end_run(true);
        let mut site = Site { span: whole_line(line), verbatim: false, weight: line.weight };
        let (text, _, comment) = split::first_statement(line.text);
        let mut text = text.trim_ascii();
        if let Some((name, rest)) = split::label(text).filter(|(name, _)| !split_word(name).0.is_empty()) {
            self.label(name, site);
            text = rest;
        }
        let result = decode_each(bytes, line.address.unwrap_or(0), |mut instruction| {
            if instruction.bytes.len() == bytes.len() {
                instruction.source = append_words(String::new(), text);
                instruction.target_name = branch_target(&instruction.decoded).and(target_name(text)).map(Box::from);
            }
            let anchor = line.address.map(|_| instruction.address);
            let is_unlinked = instruction.decoded.is_ip_rel_memory_operand()
                && instruction.decoded.ip_rel_memory_address() == instruction.decoded.next_ip();
            self.add_decoded(instruction, site, anchor);
            if is_unlinked && !self.stopped {
                self.refer_to_variable(text, site);
            }
            site.weight = None;
        });
        if let Err(message) = result {
            let is_apx = message.ends_with(crate::decode::APX_BYTES) && !text.is_empty();
            let message = if is_apx { super::apx::MESSAGE.to_owned() } else { message };
            self.diagnostics.add(Diagnostic::error(site.span, message));
        }
        self.comment(comment, line.number);
    }

    /// In an assembler's listing, the bytes hold zeros for a variable that only the `text` names.
    fn refer_to_variable(&mut self, text: &str, site: Site) {
        let statement = &mut Statement::starting_with(split_word(text).0);
        self.context.syntax = self.syntax_of(text);
        if parse(text, statement, &mut self.context).is_ok()
            && let Some(memory) = statement.request.memory().filter(|memory| memory.displacement.symbol.is_some())
        {
            self.reference(memory.displacement, Place::default(), Usage::Displacement, site);
        }
    }
}

/// Tries each reading of the mnemonic. On failure, gives the reading that explains it best.
fn encode_any(
    statement: &mut Statement,
    length: Option<usize>,
) -> std::result::Result<Encoded, (encoder::Mnemonic, Mismatch)> {
    let is_vector = statement.request.registers().any(|register| register.class.integer_size().is_none());
    let mut failure = None;
    for &(mnemonic, suffix) in &statement.readings {
        statement.request.suffix = suffix;
        match encoder::encode(mnemonic, &statement.request, length) {
            Ok(encoded) => return Ok(encoded),
            Err(mismatch) if failure.is_none() || !is_vector => failure = Some((mnemonic, suffix, mismatch)),
            Err(_) => {}
        }
    }
    let (mnemonic, suffix, mismatch) = failure.unwrap_or((statement.readings[0].0, 0, Mismatch::Operands));
    statement.request.suffix = suffix;
    Err((mnemonic, mismatch))
}

/// NASM lets a vector instruction leave out its first source, which is then the destination.
fn with_first_source(statement: &mut Statement, length: Option<usize>) -> Option<Encoded> {
    let operands = &mut statement.request.operands;
    let may = statement.name.starts_with(['v', 'V']) && !keyword(statement.name).starts_with("vf");
    let &[destination @ Operand::Register(_), _, ..] = &operands[..] else { return None };
    may.then(|| operands.try_insert(0, destination).ok())??;
    let encoded = encode_any(statement, length).ok();
    if encoded.is_none() {
        statement.request.operands.remove(0);
    }
    encoded
}

/// Why the decoder refuses an encoding that fits a form.
fn invalid(request: &Request) -> &'static str {
    if request.prefixes.contains(&0xf0) {
        "`lock` needs an instruction that reads, changes and writes memory, such as `add [rax], ecx`"
    } else if !request.prefixes.is_empty() || request.rex != 0 {
        "this prefix cannot be used with this instruction"
    } else if request.zeroing && matches!(request.operands.first(), Some(Operand::Memory(_))) {
        "a store cannot zero with `{z}`"
    } else if request.memory().is_some_and(|memory| memory.index.is_some_and(encoder::Register::is_vector)) {
        "the destination, index and mask of a gather must be three different registers"
    } else {
        "the processor refuses this instruction with these registers"
    }
}

/// The name of the target in a disassembler's text for a branch.
fn target_name(text: &str) -> Option<&str> {
    let operand = split_word(text).1;
    let name = operand.split(" (").next().filter(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()));
    annotated_name(text).or(name.filter(|name| !name.contains(' ') && !is_hex(name)))
}
