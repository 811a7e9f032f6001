//! Makes the listing: adds padding, fills in what needed addresses, and finds where branches go.

use super::Diagnostics;
use super::layout::{Destination, lay_out};
use super::program::{Alignment, Kind, Program, Reference, Usage, falls_through, is_call, is_local};
use crate::decode::{branch_target, decode_each};
use crate::encoder::{Place, SymbolId, nop};
use crate::parser::{Symbols, closest, quote};
use crate::{Bytes, Diagnostic, Instruction, Label, Listing, limits};
use iced_x86::OpKind;

/// GNU as jumps over padding that would take more NOPs than this many of its longest.
const LONGEST_PADDING: u64 = 8 * 11 - 1;

/// An address for a symbol that has none. They are far enough apart for arrays, and differ within a page too.
pub fn stand_in(symbol: SymbolId) -> u64 {
    0x1000_0000 + u64::from(symbol.0 % 0x6000) * 0x1_0140
}

pub fn link(mut program: Program, symbols: &Symbols, listing: &mut Listing, diagnostics: &mut Diagnostics) {
    let addresses = lay_out(&mut program, symbols);
    let mut linker = Linker { program, symbols, addresses, indices: Vec::new(), contents: Vec::new(), diagnostics };
    listing.instructions = linker.place_instructions();
    linker.find_contents();

    let mut by_address = Vec::new();
    for reference in std::mem::take(&mut linker.program.references) {
        let index = linker.indices[reference.item];
        let instruction = &mut listing.instructions[index];
        if !matches!(reference.usage, Usage::Branch { .. }) {
            linker.fill_operand(&reference, instruction);
        } else if linker.fill_branch(&reference, instruction) {
            by_address.push(index);
        }
    }
    find_by_address(&mut listing.instructions, &by_address);

    listing.labels = linker.labels(&listing.instructions);
    listing.markers = linker.program.markers;
}

/// What comes next in a section.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Instruction(usize),
    Data,
    /// The end of a section that has instructions.
    End,
}

struct Linker<'a> {
    program: Program,
    symbols: &'a Symbols,
    /// For each item.
    addresses: Vec<u64>,
    /// For each item and for the end, how many instructions come before it in the listing.
    indices: Vec<usize>,
    /// For each item, what is at its address.
    contents: Vec<Content>,
    diagnostics: &'a mut Diagnostics,
}

impl Linker<'_> {
    /// The instructions at their addresses, with the NOPs of alignments among them.
    fn place_instructions(&mut self) -> Vec<Instruction> {
        let mut instructions = std::mem::take(&mut self.program.instructions);
        let mut padding = Vec::new();
        let mut follows_code = vec![false; self.program.section_count()];
        let mut count = 0;
        for (item, &address) in self.program.items.iter().zip(&self.addresses) {
            self.indices.push(count);
            match item.kind {
                Kind::Instruction(index) => {
                    move_to(&mut instructions[index], address);
                    follows_code[item.section] = true;
                    count += 1;
                }
                Kind::Data(_) => follows_code[item.section] = false,
                Kind::Align(alignment) if follows_code[item.section] && padding.len() <= limits::INSTRUCTIONS => {
                    fill(alignment, address, &mut |filler| {
                        padding.push((count, filler));
                        count += 1;
                    });
                    if padding.len() > limits::INSTRUCTIONS {
                        let span = crate::Span { line: alignment.line, column: 1, length: 1 };
                        let message = format!("padding is over the limit of {} instructions", limits::INSTRUCTIONS);
                        self.diagnostics.list.push(Diagnostic::error(span, message));
                    }
                }
                _ => {}
            }
        }
        self.indices.push(count);

        // Merge from the back, in place.
        let mut unmoved = instructions.len();
        instructions.resize_with(count, Instruction::default);
        for index in (0..count).rev() {
            if padding.is_empty() {
                break;
            } else if let Some((_, mut filler)) = padding.pop_if(|(position, _)| *position == index) {
                filler.target =
                    Some(index + 1).filter(|next| *next < count && branch_target(&filler.decoded).is_some());
                instructions[index] = filler;
            } else {
                unmoved -= 1;
                instructions.swap(unmoved, index);
            }
        }
        instructions
    }

    fn find_contents(&mut self) {
        let items = &self.program.items;
        let mut next = vec![Content::Data; self.program.section_count()];
        for item in items.iter().filter(|item| matches!(item.kind, Kind::Instruction(_))) {
            next[item.section] = Content::End;
        }
        self.contents = vec![Content::Data; items.len()];
        for (index, item) in items.iter().enumerate().rev() {
            if matches!(item.kind, Kind::Data(_)) {
                next[item.section] = Content::Data;
            } else if self.indices[index] < self.indices[index + 1] {
                next[item.section] = Content::Instruction(self.indices[index]);
            }
            self.contents[index] = next[item.section];
        }
    }

    fn same_section(&self, a: usize, b: usize) -> bool {
        self.program.items[a].section == self.program.items[b].section
    }

    /// Fills in a branch, and says whether its target is still to be looked up by address.
    fn fill_branch(&mut self, reference: &Reference, branch: &mut Instruction) -> bool {
        let destination = Destination::of(reference, &self.program, self.symbols);
        let (address, is_known) = match destination {
            Destination::Item(item, offset) => {
                if let (Content::Instruction(index), 0) = (self.contents[item], offset) {
                    branch.target = Some(index);
                }
                (self.addresses[item].wrapping_add_signed(offset), self.same_section(item, reference.item))
            }
            Destination::Address(address) => (address, true),
            Destination::Outside => {
                self.undefined_target(reference, branch);
                (stand_in(reference.value.symbol.unwrap_or(Symbols::UNKNOWN)), false)
            }
        };
        // A branch that came as bytes has no place to fill.
        if reference.place.size > 0 {
            let is_short = is_short(&branch.decoded);
            let offset = address.wrapping_sub(branch.decoded.next_ip()) as i64;
            let size = if is_short { 1 } else { 4 };
            let fits = if is_short { i8::try_from(offset).is_ok() } else { i32::try_from(offset).is_ok() };
            if is_known && fits {
                store(&mut branch.bytes, Place { from_end: size, size }, offset);
            } else if is_known && is_short && self.program.items[reference.item].anchor.is_none() {
                let message = format!("the target is {offset} bytes away, but this branch reaches only -128 to 127");
                self.diagnostics.add(Diagnostic::error(reference.span, message));
            }
        }
        branch.decoded.set_near_branch64(address);
        is_known && !matches!(destination, Destination::Item(_, 0))
    }

    /// Warns if an undefined target differs from a label by a slip.
    fn undefined_target(&mut self, reference: &Reference, branch: &Instruction) {
        // Long inputs come from tools, which make no typos.
        let (Some(symbol), ..=64, ..2000) =
            (reference.value.symbol, self.program.labels.len(), self.program.items.len())
        else {
            return;
        };
        let name = self.symbols.name(symbol);
        if Symbols::is_numbered(name) {
            let message = format!("there is no label `{name}:` in that direction, so this branch leaves the code");
            return self.diagnostics.add(Diagnostic::warning(reference.span, message));
        }
        let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
        let mut labels = self.program.labels.iter().map(|label| self.symbols.name(label.symbol));
        let is_generated = name.len() > 3 && is_local(name) && name.contains(|letter: char| letter.is_ascii_digit());
        if !(is_call(branch) || is_generated || self.symbols[symbol].declared)
            && let Some(meant) = closest(name, &mut labels).filter(|meant| letters(meant) != letters(name))
        {
            let (name, meant) = (quote(name), quote(meant));
            let message = format!("{name} is not defined, so this branch leaves the code; did you mean {meant}?");
            self.diagnostics.add(Diagnostic::warning(reference.span, message));
        }
    }

    fn fill_operand(&self, reference: &Reference, instruction: &mut Instruction) {
        let value = reference.value;
        let item_of = |symbol| self.program.item_named(symbol, reference, self.symbols);
        let (item, minus) = (value.symbol.and_then(item_of), value.minus.and_then(item_of));
        let address = |item: usize| self.addresses[item].wrapping_add_signed(value.constant);
        let is_relative =
            matches!(reference.usage, Usage::Displacement) && instruction.decoded.is_ip_rel_memory_operand();
        let holds_code = |item: usize| self.contents[item] != Content::Data;

        // What GNU as can work out: the distance between two places in one section.
        let distance = match (item, minus) {
            (Some(item), Some(minus)) if self.same_section(item, minus) && holds_code(minus) => {
                Some(address(item).wrapping_sub(self.addresses[minus]))
            }
            (Some(item), _) if is_relative && value.minus.is_none() && self.same_section(item, reference.item) => {
                Some(address(item).wrapping_sub(instruction.decoded.next_ip()))
            }
            _ => None,
        };
        if let Some(distance) = distance {
            store(&mut instruction.bytes, reference.place, distance as i64);
            decode_again(instruction);
            if item.is_some_and(holds_code) || !is_relative {
                return;
            }
        }

        let address = stand_in(value.symbol.unwrap_or(Symbols::UNKNOWN)).wrapping_add_signed(value.constant);
        let decoded = &mut instruction.decoded;
        match (reference.usage, decoded.op_kinds().last()) {
            (Usage::Displacement, _) => decoded.set_memory_displacement64(address),
            (_, Some(OpKind::Immediate64)) => decoded.set_immediate64(address),
            (_, Some(OpKind::Immediate32 | OpKind::Immediate32to64)) => decoded.set_immediate32(address as u32),
            _ => {}
        }
    }

    /// The labels in code. Also gives the markers their places.
    fn labels(&mut self, instructions: &[Instruction]) -> Vec<Label> {
        let mut labels = Vec::new();
        let mut is_entered = vec![false; self.program.section_count()];
        for (position, item) in self.program.items.iter().enumerate() {
            let index = self.indices[position];
            match item.kind {
                // A call before a label may be one that never returns.
                Kind::Instruction(_) if !instructions[index].padding => {
                    is_entered[item.section] = falls_through(&instructions[index]) && !is_call(&instructions[index]);
                }
                Kind::Marker(marker) => self.program.markers[marker].index = index,
                Kind::Label(label) if self.contents[position] != Content::Data => {
                    let definition = &self.program.labels[label];
                    let (symbol, name) = (&self.symbols[definition.symbol], self.symbols.name(definition.symbol));
                    let stands_apart = !(is_local(name) || is_entered[item.section] || symbol.jumped_to);
                    let function = (symbol.exported || name.contains('(') || name.contains("::") || stands_apart)
                        && self.contents[position] != Content::End;
                    labels.push(Label { name: name.to_owned(), line: definition.line, index, function });
                }
                _ => {}
            }
        }
        labels
    }
}

/// Whether a direct branch has an 8-bit offset.
fn is_short(branch: &iced_x86::Instruction) -> bool {
    branch.is_jmp_short() || branch.is_jcc_short() || branch.is_jcx_short() || branch.is_loop() || branch.is_loopcc()
}

fn store(bytes: &mut Bytes, place: Place, value: i64) {
    let Some(start) = bytes.len().checked_sub(place.from_end.into()) else { return };
    bytes[start..].iter_mut().zip(&value.to_le_bytes()[..place.size.into()]).for_each(|(byte, new)| *byte = *new);
}

fn move_to(instruction: &mut Instruction, address: u64) {
    instruction.address = address;
    let decoded = &mut instruction.decoded;
    let is_relative = decoded.is_ip_rel_memory_operand() || branch_target(decoded).is_some();
    if is_relative && (decoded.ip() != address || decoded.len() != instruction.bytes.len()) {
        decode_again(instruction);
    } else {
        decoded.set_ip(address);
    }
}

fn decode_again(instruction: &mut Instruction) {
    let _ = decode_each(&instruction.bytes, instruction.address, |fresh| instruction.decoded = fresh.decoded);
}

/// Hands `take` the instructions with which `alignment` pads at `address`.
fn fill(alignment: Alignment, mut address: u64, take: &mut dyn FnMut(Instruction)) {
    let mut length = if alignment.longest_nop == 0 { 0 } else { alignment.padding(address) };
    while length > 0 {
        let mut bytes = nop(length.min(alignment.longest_nop.into()) as usize);
        if length > LONGEST_PADDING {
            let (opcode, size) = if length - 2 < 128 { (0xeb, 1) } else { (0xe9, 4) };
            bytes =
                [opcode].into_iter().chain((length - 1 - size).to_le_bytes().into_iter().take(size as usize)).collect();
            length = 0;
        }
        let _ =
            decode_each(&bytes, address, |filler| take(Instruction { line: alignment.line, padding: true, ..filler }));
        address = address.wrapping_add(bytes.len() as u64);
        length = length.saturating_sub(bytes.len() as u64);
    }
}

/// Gives `branches` the targets at their addresses. Logs and object files use addresses again, so a branch looks first
/// in its own run of rising addresses, and elsewhere only for an address that occurs once.
fn find_by_address(instructions: &mut [Instruction], branches: &[usize]) {
    if branches.is_empty() {
        return;
    }
    let falls = (1..instructions.len()).filter(|&index| instructions[index].address <= instructions[index - 1].address);
    let starts: Vec<_> = [0].into_iter().chain(falls).chain([instructions.len()]).collect();
    let mut sorted = Vec::new();
    if starts.len() > 2 {
        sorted.extend(instructions.iter().map(|instruction| instruction.address).zip(0_usize..));
        sorted.sort_unstable();
    }
    for &branch in branches {
        let address = instructions[branch].decoded.near_branch64();
        let run = starts.partition_point(|&start| start <= branch);
        let own = instructions[starts[run - 1]..starts[run]].binary_search_by_key(&address, |other| other.address);
        let mut others = sorted[sorted.partition_point(|(other, _)| *other < address)..]
            .iter()
            .take_while(|(other, _)| *other == address);
        let only = others.next().filter(|_| others.next().is_none()).map(|(_, index)| *index);
        instructions[branch].target = own.ok().map(|index| starts[run - 1] + index).or(only);
    }
}
