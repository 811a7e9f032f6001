//! The directives that take space: data, NOPs and alignment.

use super::program::{Alignment, Kind};
use super::{Assembler, Site};
use crate::decode::decode_each;
use crate::parser::{Fault, Result, evaluate, split_operands, split_word};
use crate::{Syntax, encoder};

/// The size of the items of a data directive.
pub fn data_size(name: &str) -> Option<usize> {
    Some(match name {
        ".byte" | "db" | "byte" => 1,
        ".word" | ".short" | ".value" | ".hword" | ".2byte" | "dw" | "word" => 2,
        ".long" | ".int" | ".4byte" | ".float" | ".single" | ".rva" | ".secrel32" | "dd" | "dword" | "real4" => 4,
        ".quad" | ".8byte" | ".double" | "dq" | "qword" | "real8" => 8,
        "dt" | ".tfloat" => 10,
        ".octa" | "do" | "ddq" | "oword" | "xmmword" => 16,
        "dy" | "ymmword" => 32,
        "dz" => 64,
        _ => return None,
    })
}

/// Whether the directive `name` takes space without giving its bytes.
pub fn reserves(name: &str) -> bool {
    matches!(name, "resb" | "resw" | "resd" | "resq" | "rest" | "reso" | "resy" | "resz" | "incbin")
}

impl Assembler {
    /// Acts on the directive `name`, in lower case, if it takes space.
    pub(super) fn emitting(&mut self, name: &str, operands: &str, site: Site) -> Result<bool> {
        if let Some(size) = data_size(name) {
            self.data(size, operands, site);
            return Ok(true);
        }
        let mut list = split_operands(operands);
        match name {
            ".ascii" => self.reserve(operands.len().saturating_sub(2) as u64, site),
            ".asciz" | ".string" => self.reserve(operands.len().saturating_sub(1) as u64, site),
            ".uleb128" | ".sleb128" | ".secidx" | ".base64" | ".incbin" | ".string16" | ".string32" => {
                self.reserve(1, site)
            }
            ".zero" | ".skip" | ".space" | ".fill" => {
                let mut number = |text| evaluate(text, &mut self.context).ok().and_then(|value| value.known());
                let count = list.next().unwrap_or(operands);
                let known = number(count).unwrap_or(0).max(0) as u64;
                let size = if name == ".fill" { list.next().and_then(&mut number).unwrap_or(1) } else { 1 };
                match list.next().and_then(number) {
                    Some(0x90) if size == 1 => {
                        let length = self.count(count)?;
                        self.nops(length, 1, site);
                    }
                    _ => self.reserve(known.wrapping_mul(size as u64), site),
                }
            }
            ".nops" | ".nop" | "npad" => {
                let length = list.next().map_or(Ok(1), |text| self.count(text))?;
                let longest = list.next().map(|text| self.count(text)).transpose()?.filter(|longest| *longest > 0);
                self.nops(length, longest.unwrap_or(if name == "npad" { 15 } else { 11 }).min(15), site);
            }
            // .NET: `align [6 bytes for IG03]`.
            "align" if operands.starts_with('[') || operands.is_empty() => {
                let length = split_word(operands.trim_start_matches('[')).0.parse().unwrap_or(0);
                self.nops(length, 15, site);
            }
            ".align" | ".balign" | ".p2align" | "align" | "alignb" => self.align(name, operands, site)?,
            "even" => self.align("align", "2", site)?,
            _ if reserves(name) => self.reserve(0, site),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The value of an expression that must be a number from zero up.
    pub(super) fn count(&mut self, text: &str) -> Result<u64> {
        match evaluate(text, &mut self.context)?.known() {
            Some(count) => count.try_into().map_err(|_| Fault::new(text, "this number cannot be negative")),
            None => Err(Fault::new(text, "this must be a constant, defined before it is used and free of labels")),
        }
    }

    fn nops(&mut self, mut length: u64, longest: u64, site: Site) {
        self.end_run(true);
        if !self.spend(length / longest, 0, site) {
            return;
        }
        while length > 0 {
            let (bytes, anchor) = (encoder::nop(length.min(longest) as usize), self.address.take());
            length -= bytes.len() as u64;
            let _ = decode_each(&bytes, 0, |nop| self.add(crate::Instruction { padding: true, ..nop }, site, anchor));
        }
    }

    fn align(&mut self, name: &str, operands: &str, site: Site) -> Result<()> {
        let mut numbers = [None; 3];
        for (number, text) in numbers.iter_mut().zip(split_operands(operands)) {
            *number = (!text.is_empty() && name.starts_with('.') || text.as_ptr() == operands.as_ptr())
                .then(|| self.count(text))
                .transpose()?;
        }
        let [amount, filler, limit] = numbers;
        let amount = amount.unwrap_or(0);
        // For Mach-O, `.align` takes an exponent too.
        let is_exponent = name == ".p2align" || name == ".align" && !amount.is_power_of_two();
        let boundary = if is_exponent { 1_u64.unbounded_shl(amount.min(64) as u32) } else { amount.max(1) };
        let Some(boundary) = u32::try_from(boundary).ok().filter(|boundary| boundary.is_power_of_two()) else {
            return Err(Fault::new(operands, "an alignment must be a power of two, up to 2^31"));
        };
        let longest_nop = match filler {
            None | Some(0x90) if self.context.syntax == Syntax::Nasm && !self.smart_align => 1,
            None | Some(0x90) => 11,
            Some(_) => 0,
        };
        let limit = limit.filter(|limit| *limit > 0).map_or(u32::MAX, |limit| limit.try_into().unwrap_or(u32::MAX));
        self.end_run(false);
        self.program.push(Kind::Align(Alignment { boundary, limit, longest_nop, line: site.span.line }), self.address);
        Ok(())
    }
}
