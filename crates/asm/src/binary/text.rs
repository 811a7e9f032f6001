//! Functions as text that [`read`](crate::read) reads back, so that links and drafts keep all that is known of them.

use super::{Function, Sources};
use crate::text::spaced_hex;
use crate::{Frame, Listing, Origins, Place, answers_to, limits, path_of};
use std::fmt::Write;

/// Source positions start this far into a statement, or after it.
const STATEMENT_WIDTH: usize = 36;

/// A longer name is written without its parameters and generic arguments.
const LONGEST_NAME: usize = 100;

/// What a disassembly shows besides the code.
#[derive(Clone, Copy, Default)]
pub struct Annotations<'a> {
    /// A place to show although it is in the compiler's own library.
    pub place: Option<Place<'a>>,
    /// The share of a profile, in percent, that the instruction at an address has.
    pub share: Option<&'a dyn Fn(u64) -> f64>,
}

/// Some functions as objdump would show them. Comments give their source lines, so they add no lines to the text.
#[derive(Default)]
pub struct Disassembly {
    /// It names each source file without its folders.
    pub text: String,
    /// Each of those names, with the file's whole path.
    pub files: Vec<(String, String)>,
}

impl Sources<'_> {
    /// The text of `functions`, in order.
    pub fn disassemble(&self, functions: &[&Function], annotations: Annotations) -> Disassembly {
        let mut origins = Origins::default();
        let mut listings: Vec<_> = functions.iter().map(|function| self.binary.listing(function)).collect();
        let is_wanted = |path: &str, line, name: &str| annotations.place.is_some_and(|it| it.is_at(path, line, name));
        listings.iter_mut().for_each(|listing| self.locate(listing, &mut origins, &is_wanted));
        let files = origins.short_names();
        let text = |has_positions: bool| {
            let each = functions.iter().zip(&listings).map(|(function, listing)| {
                let position =
                    |stack: u32| position(&origins.stacks[stack as usize], &files, function, annotations.place);
                self.write(function, listing, annotations, has_positions.then_some(&position))
            });
            each.collect::<Vec<_>>().join("\n")
        };
        let text = Some(text(true)).filter(|text| text.len() <= limits::TEXT_BYTES).unwrap_or_else(|| text(false));
        Disassembly { text, files: origins.names_and_paths() }
    }

    fn write(
        &self,
        function: &Function,
        listing: &Listing,
        annotations: Annotations,
        position: Option<&dyn Fn(u32) -> String>,
    ) -> String {
        let mut text = format!("{:016x} <{}>:\n", function.address, function.name);
        let mut row = |address: u64, bytes: &[u8], statement: &str| {
            if let Some(share) = annotations.share {
                _ = write!(text, "{:6.2}%  ", share(address));
            }

            _ = writeln!(text, "{address:6x}:  {:<23}  {statement}", spaced_hex(bytes));
        };
        // Each block says where it comes from, so that an excerpt does too.
        let mut is_entered = vec![false; listing.instructions.len() + 1];
        for (index, instruction) in listing.instructions.iter().enumerate() {
            if let Some(target) = instruction.target {
                (is_entered[target], is_entered[index + 1]) = (true, true);
            }
        }
        let (mut end, mut last) = (function.address, None);
        for (instruction, is_entered) in listing.instructions.iter().zip(is_entered) {
            let mut statement = crate::format(&instruction.decoded);
            if let Some(name) = &instruction.target_name {
                let mark = if instruction.decoded.is_ip_rel_memory_operand() { "# " } else { "" };
                _ = write!(statement, " {mark}<{name}>");
            }
            let is_new = std::mem::replace(&mut last, instruction.origin) != instruction.origin || is_entered;
            if let Some((position, stack)) = position.zip(instruction.origin).filter(|_| is_new) {
                statement = format!("{statement:<STATEMENT_WIDTH$} ; {}", position(stack));
            }
            end = instruction.decoded.next_ip();
            row(instruction.address, &instruction.bytes, &statement);
        }
        if listing.has_errors() {
            // Reading these bytes back gives the same error.
            let rest = self.binary.code_from(end);
            row(end, &rest[..rest.len().min(15)], "invalid");
        }
        text
    }
}

/// `mix.h:3 in mix, inlined at grid.c:12`. The name of the `function` that holds the code goes without saying.
fn position(frames: &[Frame], files: &[&str], function: &Function, wanted: Option<Place>) -> String {
    let described = frames.iter().map(|frame| {
        let file = files[frame.file].replace(|c: char| c.is_whitespace() || c.is_control() || c == ':', "_");
        match &frame.function {
            name if name.is_empty() || *name == function.name && file.contains('.') => format!("{file}:{}", frame.line),
            name => format!("{file}:{} in {}", frame.line, shortened(name, wanted)),
        }
    });
    described.collect::<Vec<_>>().join(", inlined at ")
}

/// `name`, or its path if it is long and that still answers to what is `wanted`.
fn shortened(name: &str, wanted: Option<Place>) -> String {
    let path = (name.len() > LONGEST_NAME).then(|| path_of(name).join("::"));
    let is_lost =
        |path: &str| matches!(wanted, Some(Place::Function(it)) if answers_to(name, it) && !answers_to(path, it));
    path.filter(|path| !is_lost(path)).unwrap_or_else(|| name.into())
}
