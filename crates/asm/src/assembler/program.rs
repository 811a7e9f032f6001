//! What the statements come to, before anything has an address.

use crate::decode::is_exit;
use crate::encoder::{Place, SymbolId, Value};
use crate::parser::Symbols;
use crate::text::starts_with_any;
use crate::{Instruction, Marker, Span};
use iced_x86::FlowControl;

/// Something that has a place in a section.
pub struct Item {
    pub kind: Kind,
    pub section: usize,
    /// The address that the input gives it.
    pub anchor: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// An index into [`Program::instructions`].
    Instruction(usize),
    /// An index into [`Program::labels`].
    Label(usize),
    /// An index into [`Program::markers`].
    Marker(usize),
    /// So many bytes that are not code.
    Data(u64),
    Align(Alignment),
    /// The address that a comment gives what follows.
    Origin(u64),
}

#[derive(Clone, Copy)]
pub struct Alignment {
    /// A power of two.
    pub boundary: u32,
    /// The most bytes to skip; if it takes more, none are.
    pub limit: u32,
    /// The length of the longest NOP to fill with; 0 if the filler is not code.
    pub longest_nop: u8,
    pub line: u32,
}

/// A part of an instruction that depends on an address.
pub struct Reference {
    /// An index into [`Program::items`].
    pub item: usize,
    pub value: Value,
    /// Which of the labels with one name it means.
    pub scope: u32,
    pub place: Place,
    pub usage: Usage,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Usage {
    /// A branch, which goes to `address` unless the value names a label. If it `can_grow`, it is short so far;
    /// written as `short`, it stays so when its target is not in the text.
    Branch {
        address: Option<u64>,
        can_grow: bool,
        short: bool,
    },
    Displacement,
    Immediate,
}

pub struct LabelDefinition {
    pub symbol: SymbolId,
    pub line: u32,
    /// An index into [`Program::items`].
    pub item: usize,
}

#[derive(Default)]
pub struct Program {
    pub items: Vec<Item>,
    pub instructions: Vec<Instruction>,
    pub labels: Vec<LabelDefinition>,
    pub markers: Vec<Marker>,
    pub references: Vec<Reference>,
    /// The section that items go to.
    pub section: usize,
    /// Counts the functions so far, each of which may use the same local names again.
    pub scope: u32,
}

impl Program {
    pub fn push(&mut self, kind: Kind, anchor: Option<u64>) {
        self.items.push(Item { kind, section: self.section, anchor });
    }

    pub fn instruction(&mut self, instruction: Instruction, anchor: Option<u64>) {
        self.push(Kind::Instruction(self.instructions.len()), anchor);
        self.instructions.push(instruction);
    }

    /// One more than the highest number of a section that has items.
    pub fn section_count(&self) -> usize {
        self.items.iter().map(|item| item.section + 1).max().unwrap_or(0)
    }

    /// The kinds of the last few items that are in the current section, the latest first.
    pub fn recent(&self) -> impl Iterator<Item = Kind> {
        let items = self.items.iter().rev().take(crate::limits::NESTING);
        items.filter(|item| item.section == self.section).map(|item| item.kind)
    }

    /// Whether execution can get to the end so far: it follows a label, or an instruction that runs on.
    pub fn is_reached(&self) -> bool {
        self.recent().find_map(|kind| match kind {
            Kind::Instruction(index) => Some(falls_through(&self.instructions[index])),
            Kind::Label(_) => Some(true),
            Kind::Data(_) => Some(false),
            _ => None,
        }) == Some(true)
    }

    pub fn marker(&mut self, marker: Marker) {
        self.push(Kind::Marker(self.markers.len()), None);
        self.markers.push(marker);
    }

    /// Defines a label here, and says whether its name was taken already.
    pub fn label(&mut self, name: &str, line: u32, symbols: &mut Symbols) -> bool {
        let symbol = if Symbols::is_numbered(name) { symbols.define_numbered(name) } else { symbols.intern(name) };
        let earlier = symbols[symbol].labels.last().copied();
        if !is_local(name) || earlier.is_some_and(|(scope, _)| scope == self.scope) {
            self.scope += 1;
        }
        symbols[symbol].labels.push((self.scope, self.labels.len()));
        self.add_label(symbol, line);
        earlier.is_some()
    }

    /// Puts a label here, without letting references find it.
    pub fn add_label(&mut self, symbol: SymbolId, line: u32) {
        self.labels.push(LabelDefinition { symbol, line, item: self.items.len() });
        self.push(Kind::Label(self.labels.len() - 1), None);
    }

    /// Gives the label that was just defined an address.
    pub fn place_label(&mut self, address: u64) {
        let last = self.items.len().wrapping_sub(1);
        if let Some(label) = self.labels.last_mut().filter(|label| label.item == last) {
            label.item += 1;
            self.items.insert(last, Item { kind: Kind::Origin(address), section: self.section, anchor: None });
        }
    }

    /// The item that `symbol` names in `reference`. Of several labels, that is the one defined in its scope, else the
    /// last before, else the first.
    pub fn item_named(&self, symbol: SymbolId, reference: &Reference, symbols: &Symbols) -> Option<usize> {
        if symbol == Symbols::HERE {
            return Some(reference.item);
        }
        let (labels, scope) = (&symbols[symbol].labels, reference.scope);
        let (_, label) = labels.get(labels.partition_point(|(defined, _)| *defined <= scope).saturating_sub(1))?;
        Some(self.labels[*label].item)
    }
}

/// Whether the next instruction can run straight after `instruction`.
pub fn falls_through(instruction: &Instruction) -> bool {
    !is_exit(&instruction.decoded) && instruction.decoded.code() != iced_x86::Code::Int3
}

pub fn is_call(instruction: &Instruction) -> bool {
    matches!(instruction.decoded.flow_control(), FlowControl::Call | FlowControl::IndirectCall)
}

/// Whether `name` is spelled as tools spell labels inside a function.
pub fn is_local(name: &str) -> bool {
    let after_l = name.strip_prefix('L').unwrap_or_default();
    name.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '.' | '$' | '@'))
        || starts_with_any(name, &["g_m", "loc_", "locret_", "lab_", "lbb", "ltmp", "lfunc_", "block "])
        || after_l.starts_with(|first: char| first.is_ascii_digit())
        || name.starts_with('M') && name.get(3..5) == Some("_L")
        || name.contains("+0x")
}
