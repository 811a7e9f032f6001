//! The names that a text defines or uses.

use crate::encoder::{SymbolId, Value};
use crate::text::is_decimal;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Symbol {
    pub name: Rc<str>,
    /// What an equate has set it to.
    pub value: Option<Value>,
    /// The size in bytes of what it names, where the dialect has types; else 0.
    pub size: u8,
    /// Its labels, as the scope of each and its index among all labels. A paste of many functions repeats names.
    pub labels: Vec<(u32, usize)>,
    /// Whether a directive names it.
    pub declared: bool,
    /// Whether a directive makes it a function or global.
    pub exported: bool,
    /// Whether a directive makes it a function.
    pub is_function: bool,
    /// Whether a jump names it.
    pub jumped_to: bool,
    /// Whether it labels bytes that were taken for data, as no jump to it had been seen.
    pub labels_bytes: bool,
    /// For the number of a local label such as `1:`, how many of those have been defined.
    count: u32,
    /// Whether an expression has named it while it had no value.
    pub used_without_value: bool,
}

pub struct Symbols {
    ids: HashMap<Rc<str>, SymbolId>,
    symbols: Vec<Symbol>,
    /// Constants that were used before they were defined.
    late: Vec<(Rc<str>, Hindsight)>,
}

/// Something about a symbol that a pass over the text learned too late, and that a second pass knows from the start.
#[derive(Clone, Copy)]
pub enum Hindsight {
    Constant(i64),
    JumpedTo,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { ids: HashMap::new(), symbols: Vec::new(), late: Vec::new() };
        symbols.intern(".");
        symbols.intern("");
        symbols
    }
}

impl Symbols {
    /// The address of the statement in hand.
    pub const HERE: SymbolId = SymbolId(0);
    /// The result of arithmetic on addresses that is more than a sum.
    pub const UNKNOWN: SymbolId = SymbolId(1);

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.ids.get(name).copied()
    }

    pub fn intern(&mut self, name: &str) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            let (id, name) = (SymbolId(self.symbols.len() as u32), Rc::<str>::from(name));
            self.ids.insert(name.clone(), id);
            self.symbols.push(Symbol { name, ..Symbol::default() });
            id
        })
    }

    /// The symbol called `name`, which is added if it is new.
    pub fn named(&mut self, name: &str) -> &mut Symbol {
        let id = self.intern(name);
        &mut self[id]
    }

    /// What `id` stands for in an expression.
    pub fn value(&mut self, id: SymbolId) -> Value {
        let symbol = &mut self[id];
        symbol.used_without_value |= symbol.value.is_none();
        symbol.value.unwrap_or(Value::of(id))
    }

    pub fn assign(&mut self, id: SymbolId, value: Value) {
        let symbol = &mut self.symbols[id.0 as usize];
        if let Some(constant) = value.known().filter(|_| std::mem::take(&mut symbol.used_without_value)) {
            self.late.push((symbol.name.clone(), Hindsight::Constant(constant)));
        }
        symbol.declared = true;
        // A difference of addresses, such as the length of a string, stays a symbol of its own.
        symbol.value = Some(value).filter(|value| value.minus.is_none() && value.symbol != Some(Self::HERE));
    }

    /// What a second pass should know. If nothing, none is needed.
    pub fn hindsight(&self) -> Vec<(Rc<str>, Hindsight)> {
        let code = self.symbols.iter().filter(|symbol| symbol.labels_bytes && symbol.jumped_to);
        code.map(|symbol| (symbol.name.clone(), Hindsight::JumpedTo)).chain(self.late.iter().cloned()).collect()
    }

    pub fn knowing(hindsight: &[(Rc<str>, Hindsight)]) -> Self {
        let mut symbols = Self::default();
        for (name, fact) in hindsight {
            let id = symbols.intern(name);
            match *fact {
                Hindsight::Constant(constant) => symbols.assign(id, Value::number(constant)),
                Hindsight::JumpedTo => symbols[id].jumped_to = true,
            }
        }
        symbols
    }

    pub fn is_defined(&self, id: SymbolId) -> bool {
        self[id].declared || !self[id].labels.is_empty()
    }

    /// The symbol of a new local label such as `1:`.
    pub fn define_numbered(&mut self, number: &str) -> SymbolId {
        let id = self.intern(number);
        self[id].count += 1;
        self.numbered(id, 0)
    }

    /// The symbol that `1b` or `1f`, or MASM's `@B` or `@F`, refers to.
    pub fn numbered_reference(&mut self, word: &str) -> Option<SymbolId> {
        let (number, forward) = match word.as_bytes() {
            [number @ .., last @ (b'b' | b'B' | b'f' | b'F')] => (&word[..number.len()], last | 0x20 == b'f'),
            _ => return None,
        };
        let number = if number == "@" { "@@" } else { number };
        if !Self::is_numbered(number) {
            return None;
        }
        let id = self.intern(number);
        (forward || self[id].count > 0).then(|| self.numbered(id, forward.into()))
    }

    pub fn is_numbered(name: &str) -> bool {
        name == "@@" || is_decimal(name)
    }

    fn numbered(&mut self, number: SymbolId, ahead: u32) -> SymbolId {
        self.intern(&format!("{}\n{}", self[number].name, self[number].count + ahead))
    }

    /// The name of `id` as the user wrote it.
    pub fn name(&self, id: SymbolId) -> &str {
        self[id].name.split('\n').next().unwrap_or_default()
    }
}

impl std::ops::Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl std::ops::IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}
