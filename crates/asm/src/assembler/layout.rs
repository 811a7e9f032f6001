//! Gives each item an address, and grows short branches that do not reach, as GNU as does.

use super::program::{Alignment, Kind, Program, Reference, Usage};
use crate::Bytes;
use crate::parser::Symbols;

/// Real code settles in a few passes. After this many, every branch that could grow does, which keeps time linear.
const PASSES: usize = 64;

/// Sections follow each other, each starting on a cache line.
const SECTION_ALIGNMENT: u64 = 64;

/// Where a branch goes.
#[derive(Clone, Copy)]
pub enum Destination {
    /// An item, plus an offset.
    Item(usize, i64),
    Address(u64),
    /// Only the linker would know.
    Outside,
}

impl Destination {
    pub fn of(reference: &Reference, program: &Program, symbols: &Symbols) -> Self {
        let item = reference.value.symbol.and_then(|symbol| program.item_named(symbol, reference, symbols));
        match (item, reference.usage) {
            (Some(item), _) => Self::Item(item, reference.value.constant),
            (None, Usage::Branch { address: Some(address), .. }) => Self::Address(address),
            _ => Self::Outside,
        }
    }
}

impl Alignment {
    pub fn padding(self, address: u64) -> u64 {
        let padding = address.wrapping_neg() & u64::from(self.boundary - 1);
        if padding > self.limit.into() { 0 } else { padding }
    }
}

/// Turns a short `jmp` or `jcc` into the near one.
fn grow(bytes: &mut Bytes) {
    let Some((prefixes, &[opcode, _])) = bytes.split_last_chunk() else { return };
    let near: &[u8] = if opcode == 0xeb { &[0xe9, 0, 0, 0, 0] } else { &[0x0f, opcode + 0x10, 0, 0, 0, 0] };
    // Redundant prefixes give way, should there be no room.
    let excess = (prefixes.len() + near.len()).saturating_sub(bytes.capacity());
    *bytes = prefixes[excess..].iter().chain(near).copied().collect();
}

/// The address of each item of `program`, whose branches it grows.
pub fn lay_out(program: &mut Program, symbols: &Symbols) -> Vec<u64> {
    // A label is where the input says that its instruction is.
    for index in (1..program.items.len()).rev() {
        if matches!(program.items[index - 1].kind, Kind::Label(_) | Kind::Marker(_)) {
            program.items[index - 1].anchor = program.items[index].anchor;
        }
    }
    let mut branches = Vec::new();
    for reference in &program.references {
        if let Usage::Branch { can_grow: true, short, .. } = reference.usage {
            let section = program.items[reference.item].section;
            match Destination::of(reference, program, symbols) {
                Destination::Outside if short => {}
                Destination::Item(item, _) if program.items[item].section != section => {
                    branches.push((reference.item, Destination::Outside))
                }
                destination => branches.push((reference.item, destination)),
            }
        }
    }

    let sections = program.section_count();
    let mut layout = Layout { addresses: vec![0; program.items.len()], regions: Vec::new(), ends: vec![0; sections] };
    let mut alignments = vec![0; sections];
    layout.regions.extend(program.items.iter().map(|item| {
        alignments[item.section] += u32::from(matches!(item.kind, Kind::Align(_)));
        alignments[item.section]
    }));
    let mut outside = branches.extract_if(.., |(_, destination)| matches!(destination, Destination::Outside)).collect();
    layout.pass(program, &mut outside);
    for pass in 1.. {
        if pass == PASSES {
            branches.iter_mut().for_each(|(_, destination)| *destination = Destination::Outside);
        }
        if branches.is_empty() || !layout.pass(program, &mut branches) {
            break;
        }
    }

    if program.items.iter().all(|item| item.anchor.is_none()) {
        let mut start = 0_u64;
        for end in &mut layout.ends {
            let size = std::mem::replace(end, start);
            start = start.wrapping_add(size).wrapping_add(SECTION_ALIGNMENT - 1) & !(SECTION_ALIGNMENT - 1);
        }
        for (address, item) in layout.addresses.iter_mut().zip(&program.items) {
            *address = address.wrapping_add(layout.ends[item.section]);
        }
    }
    layout.addresses
}

struct Layout {
    addresses: Vec<u64>,
    /// How many alignments come before each item in its section.
    regions: Vec<u32>,
    /// Where each section ends.
    ends: Vec<u64>,
}

impl Layout {
    /// Places every item, growing and removing those of the short `branches` that do not reach.
    /// Says whether anything moved.
    fn pass(&mut self, program: &mut Program, branches: &mut Vec<(usize, Destination)>) -> bool {
        let mut pending = std::mem::take(branches).into_iter().peekable();
        let mut moved = false;
        self.ends.fill(0);
        for (index, item) in program.items.iter().enumerate() {
            let address = item.anchor.unwrap_or(self.ends[item.section]);
            let stretch = address.wrapping_sub(std::mem::replace(&mut self.addresses[index], address)) as i64;
            moved |= stretch != 0;
            let size = match item.kind {
                Kind::Instruction(instruction) => {
                    let bytes = &mut program.instructions[instruction].bytes;
                    if let Some(branch) = pending.next_if(|(item, _)| *item == index) {
                        if self.reaches(index, bytes.len(), branch.1, stretch) {
                            branches.push(branch);
                        } else {
                            grow(bytes);
                            moved = true;
                        }
                    }
                    bytes.len() as u64
                }
                Kind::Data(size) => size,
                Kind::Align(alignment) => alignment.padding(address),
                // Code that was edited may have grown past it.
                Kind::Origin(origin) if origin == 0 || origin > address => origin.wrapping_sub(address),
                Kind::Label(_) | Kind::Marker(_) | Kind::Origin(_) => 0,
            };
            self.ends[item.section] = address.wrapping_add(size);
        }
        moved
    }

    /// Whether a short branch reaches, having moved by `stretch` in this pass.
    fn reaches(&self, branch: usize, length: usize, destination: Destination, stretch: i64) -> bool {
        let next = self.addresses[branch].wrapping_add(length as u64);
        let target = match destination {
            Destination::Outside => return false,
            Destination::Address(address) => address,
            Destination::Item(item, offset) => {
                let target = self.addresses[item].wrapping_add_signed(offset);
                // A target after the branch has not been placed again yet. It will move as far as the branch has,
                // unless padding between them absorbs the growth.
                if item > branch && (stretch < 0 || self.regions[item] == self.regions[branch]) {
                    target.wrapping_add_signed(stretch)
                } else if item > branch && stretch > 0 && target < next {
                    return true;
                } else {
                    target
                }
            }
        };
        i8::try_from(target.wrapping_sub(next) as i64).is_ok()
    }
}
