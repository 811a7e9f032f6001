//! Data directives among code. Some are instructions written as bytes; the rest are constants and tables.

use super::program::{Kind, falls_through, is_call, is_local};
use super::{Assembler, Site, code};
use crate::Diagnostic;
use crate::decode::decode_each;
use crate::parser::{evaluate, quoted_length, split_operands};

const ENDBR64: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];

/// Consecutive data directives. What follows them helps to tell whether they are code.
#[derive(Default)]
pub struct Run {
    bytes: Vec<u8>,
    /// Each directive, with the length of `bytes` after it.
    sites: Vec<(usize, Site)>,
    address: Option<u64>,
    /// Whether some are wider than a byte, as code seldom is.
    wide: bool,
    /// Whether a local label comes next, as it does within a function.
    before_local: bool,
    /// The size of those that cannot be code: strings, addresses and reserved space.
    other: Option<u64>,
}

impl Run {
    /// How many of the bytes are code. OpenSSL follows a `ret` in bytes with a string in bytes.
    fn code_length(&self) -> usize {
        let mut exit = None;
        let is_valid = decode_each(&self.bytes, 0, |instruction| {
            let end = instruction.decoded.next_ip() as usize;
            let ends_directive = || self.sites.binary_search_by_key(&end, |site| site.0).is_ok();
            exit = exit.or((!falls_through(&instruction) && ends_directive()).then_some(end));
        });
        exit.filter(|_| is_valid.is_err()).unwrap_or(self.bytes.len())
    }
}

impl Assembler {
    /// Reads the values of a directive whose items have `size` bytes.
    pub(super) fn data(&mut self, size: usize, values: &str, site: Site) {
        if !self.is_in_code_section() {
            return self.reserve(0, site);
        }
        for text in split_operands(values) {
            let string = quoted_length(text.as_bytes()).filter(|length| *length == text.len() && *length > 3);
            let value = evaluate(text, &mut self.context).ok().and_then(|value| value.known());
            match value.filter(|_| string.is_none() && size <= 8) {
                Some(value) => self.run.bytes.extend(&value.to_le_bytes()[..size]),
                None => *self.run.other.get_or_insert(0) += string.map_or(size, |length| length - 2) as u64,
            }
        }
        self.run.wide |= size > 1;
        self.extend_run(site);
    }

    /// Takes `size` bytes that are not code.
    pub(super) fn reserve(&mut self, size: u64, site: Site) {
        self.run.other = Some(self.run.other.unwrap_or(0).wrapping_add(size));
        self.extend_run(site);
    }

    fn extend_run(&mut self, site: Site) {
        if self.run.sites.is_empty() {
            self.run.address = self.address.take();
        }
        self.run.sites.push((self.run.bytes.len(), site));
    }

    /// Ends the data so far at the label `name`.
    pub(super) fn end_run_at(&mut self, name: &str) {
        self.run.before_local = !self.run.sites.is_empty() && is_local(name);
        self.end_run(false);
    }

    /// Decides what the data so far is, now that something else comes.
    pub(super) fn end_run(&mut self, before_instruction: bool) {
        let Some(&(_, last_site)) = self.run.sites.last() else { return };
        let run = std::mem::take(&mut self.run);
        if !self.is_code(&run, before_instruction) {
            self.program.push(Kind::Data(run.other.unwrap_or(0).wrapping_add(run.bytes.len() as u64)), run.address);
            self.ignored.extend(run.sites.iter().map(|(_, site)| site.span));
            return;
        }
        let mut end = 0;
        let site_at = |offset| {
            run.sites.get(run.sites.partition_point(|(end, _)| *end <= offset)).map_or(last_site, |(_, site)| *site)
        };
        let code = &run.bytes[..run.code_length()];
        let result = decode_each(code, run.address.unwrap_or(0), |instruction| {
            let (site, anchor) = (site_at(end), run.address.map(|_| instruction.address));
            end += instruction.bytes.len();
            self.add_decoded(instruction, site, anchor);
        });
        if code.len() < run.bytes.len() {
            self.program.push(Kind::Data((run.bytes.len() - code.len()) as u64), None);
        }
        let Err(message) = result else { return };

        let (span, address) = (site_at(end).span, run.address.map(|start| start.wrapping_add(end as u64)));
        let mut prefixes = code::Prefixes { span, address, ..code::Prefixes::default() };
        let only_prefixes = run.bytes[end..].iter().all(|&byte| match byte {
            0x40..=0x4f => std::mem::replace(&mut prefixes.request.rex, byte) == 0,
            0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3 => {
                prefixes.request.prefixes.try_push(byte).is_ok()
            }
            _ => false,
        });
        if only_prefixes {
            self.prefixes = Some(prefixes);
        } else {
            self.diagnostics.add(Diagnostic::error(span, message));
        }
    }

    /// Bytes are code if execution can reach them.
    fn is_code(&mut self, run: &Run, before_instruction: bool) -> bool {
        let (mut labelled, mut jumped_to) = (false, false);
        let previous = self.program.recent().find(|kind| match *kind {
            Kind::Label(label) => {
                labelled = true;
                let symbol = &mut self.context.symbols[self.program.labels[label].symbol];
                symbol.labels_bytes |= !symbol.jumped_to && run.other.is_none() && (run.wide || !before_instruction);
                let opens_function = || run.before_local && !run.wide && decode_each(&run.bytes, 0, drop).is_ok();
                jumped_to |= symbol.exported && run.other.is_none() && opens_function();
                jumped_to |= symbol.jumped_to || symbol.is_function || run.bytes.starts_with(&ENDBR64);
                false
            }
            Kind::Align(_) | Kind::Marker(_) | Kind::Origin(_) => false,
            Kind::Instruction(_) | Kind::Data(_) => true,
        });
        let runs_into = match previous {
            // A call before a label may be one that never returns.
            Some(Kind::Instruction(index)) => {
                let instruction = &self.program.instructions[index];
                falls_through(instruction) && !(labelled && is_call(instruction))
            }
            Some(_) => false,
            None => !labelled,
        };
        let is_entered = runs_into || jumped_to;
        let is_followed = before_instruction || jumped_to || runs_into && previous.is_some() && !labelled;
        let is_code = run.other.is_none()
            && if run.wide { is_entered && is_followed } else { is_entered || labelled && before_instruction };
        if !is_code && before_instruction && (jumped_to || runs_into && previous.is_some()) && run.other != Some(0) {
            let message = "code runs into this data, whose bytes are not known";
            self.diagnostics.add(Diagnostic::error(run.sites[0].1.span, message));
        }
        is_code
    }
}
