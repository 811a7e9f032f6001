//! The forms of each mnemonic, compiled by the build script.

use super::form::{Form, MAX_OPERANDS, NAME_LENGTH, OperandSpec};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// A name in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic(u16);

impl Mnemonic {
    /// Looks `name` up in either case.
    pub fn find(name: &str) -> Option<Self> {
        let mut padded = [0; NAME_LENGTH];
        for (lower, byte) in padded.get_mut(..name.len())?.iter_mut().zip(name.bytes()) {
            *lower = byte.to_ascii_lowercase();
        }
        // Search by the first eight bytes, which compare as one number. Few names share them, so the scan after it is
        // short.
        let head = |name: &[u8; NAME_LENGTH]| name.first_chunk().map_or(0, |head| u64::from_be_bytes(*head));
        let wanted = head(&padded);
        let first = NAMES.partition_point(|known| head(known) < wanted);
        let mut alike = NAMES[first..].iter().take_while(|known| head(known) == wanted);
        let index = first + alike.position(|known| *known == padded)?;
        (!name.ends_with('\0')).then_some(Self(index as u16))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u16).map(Self)
    }

    pub fn name(self) -> &'static str {
        let padded = &NAMES[usize::from(self.0)];
        let length = padded.iter().position(|&byte| byte == 0).unwrap_or(NAME_LENGTH);
        str::from_utf8(&padded[..length]).unwrap_or_default()
    }

    pub fn entries(self) -> impl Iterator<Item = Entry> {
        let index = usize::from(self.0);
        (FIRST_FORM[index]..FIRST_FORM[index + 1]).map(Entry)
    }

    /// Whether it can take a label as its target.
    pub fn is_branch(self) -> bool {
        matches!(NAMES[usize::from(self.0)][0], b'j' | b'c' | b'l' | b'x')
            && self.entries().take(2).any(|entry| matches!(entry.slots(), [OperandSpec::Branch(_)]))
    }
}

/// A form in the table.
#[derive(Clone, Copy)]
pub struct Entry(u16);

impl Entry {
    pub fn slots(self) -> &'static [OperandSpec] {
        let (count, slots) = &SIGNATURES[usize::from(SIGNATURE_OF[usize::from(self.0)])];
        &slots[..usize::from(*count)]
    }

    pub fn form(self) -> Form {
        form_at(usize::from(self.0))
    }
}

#[test]
fn every_name_is_found() {
    for mnemonic in Mnemonic::all() {
        assert_eq!(Mnemonic::find(mnemonic.name()), Some(mnemonic), "{}", mnemonic.name());
    }
}
