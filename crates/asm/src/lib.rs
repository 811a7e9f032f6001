//! Turns pasted text and binaries into decoded x86-64 instructions.
//!
//! [`read`] takes text as people paste it, [`assemble`] takes lines that hold only statements, and [`decode`] takes
//! machine code. Each gives a [`Listing`]. None of them fails: what is wrong with the input is in
//! [`Listing::diagnostics`].

mod assembler;
#[cfg(feature = "binaries")]
mod binary;
mod decode;
#[cfg(feature = "demangle")]
mod demangle;
mod encoder;
mod file;
pub mod limits;
mod listing;
mod names;
mod origins;
mod parser;
mod paste;
mod print;
mod source;
mod text;

pub use assembler::assemble;
#[cfg(feature = "binaries")]
pub use binary::{Annotations, Binary, BinaryError, Candidates, Disassembly, Function, Sources};
pub use decode::decode;
#[cfg(feature = "demangle")]
pub use demangle::demangle;
pub use file::is_binary;
#[cfg(feature = "files")]
pub use file::text_of;
pub use listing::{Bytes, Diagnostic, Instruction, Label, Listing, Marker, Severity, Span};
pub use names::{mnemonic_name, register_name};
pub use origins::{Frame, Origins, Place, SourceFile, answers_to, is_same_file, path_of};
pub use paste::{Include, attach, read, read_if_short};
pub use print::format;
pub use source::{Options, SourceLine, Syntax};
