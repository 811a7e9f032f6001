//! Reads one instruction, in any syntax, into a request for the encoder.

mod att;
mod conventions;
mod cursor;
mod expression;
mod instruction;
mod intel;
mod names;
mod number;
mod registers;
mod spelling;
mod symbols;
mod target;

pub use cursor::{is_name_byte, quoted_length, skip_quoted, split_operands, split_word};
pub use expression::evaluate;
pub use instruction::{Parsed, Statement, is_mnemonic, parse, prefix, readings, unknown_mnemonic};
pub use intel::size_keyword;
pub use names::group;
pub use number::address;
pub use registers::register;
pub use spelling::{closest, is_near_common_mnemonic, mistyped_register};
pub use symbols::Symbols;
pub use target::{Target, annotated_name};

use crate::encoder::SymbolId;
use crate::{Severity, Syntax};
use std::ops::Range;

/// The tool that wrote the text, as far as that changes what statements mean.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Nothing tells; read as GNU as would.
    #[default]
    Plain,
    Gnu,
    Nasm,
    Masm,
    DotNet,
}

/// What the parsers need to know beyond a statement's text.
#[derive(Default)]
pub struct Context {
    pub symbols: Symbols,
    pub dialect: Dialect,
    /// The syntax of the statement in hand.
    pub syntax: Syntax,
    pub bare_hex: bool,
    /// The address of the line in hand, if it comes from a disassembler.
    pub address: Option<u64>,
    /// Whether NASM's `default rel` is in force.
    pub default_relative: bool,
    /// Whether messages will be dropped, so that suggestions are not worth their time.
    pub terse: bool,
    /// For the statement in hand.
    pub suspects: Vec<Suspect>,
}

impl Context {
    fn suspect(&mut self, symbol: SymbolId, severity: Severity, part: &str, message: String) {
        self.suspects.push(Suspect { symbol, severity, fault: Fault::new(part, message) });
    }
}

/// A use of a symbol that is likely a mistake, unless something later defines the symbol.
pub struct Suspect {
    pub symbol: SymbolId,
    pub severity: Severity,
    pub fault: Fault,
}

/// Something wrong with a part of a statement.
pub struct Fault {
    /// Where the part is in memory, which places it in its statement without borrowing that.
    place: Range<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(part: &str, message: impl Into<String>) -> Self {
        let start = part.as_ptr().addr();
        Self { place: start..start + part.len(), message: message.into() }
    }

    /// The text of `statement` before the part, and the part, if it lies there.
    pub fn locate<'a>(&self, statement: &'a str) -> Option<(&'a str, &'a str)> {
        let start = self.place.start.checked_sub(statement.as_ptr().addr())?;
        Some((statement.get(..start)?, statement.get(start..start + self.place.len())?))
    }
}

pub type Result<T> = std::result::Result<T, Fault>;

/// `text` in backticks for a message, cut short if it is long.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// A word of up to 24 bytes in lower case, for matching against keywords. A longer word becomes empty.
pub fn keyword(word: &str) -> arrayvec::ArrayString<24> {
    let mut lower = arrayvec::ArrayString::from(word).unwrap_or_default();
    lower.make_ascii_lowercase();
    lower
}
