//! The functions of one build. They are listed in small groups, so that a build shares most of its list with others.

use crate::{code, lines};
use cyclescope::diff::Build;
use rayon::prelude::*;
use std::sync::Arc;

/// A group has this many functions on average.
const GROUP_SIZE: u32 = 8;

/// One character for each offset in a cache line.
const OFFSETS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// A version of a function.
pub struct Entry {
    pub name: String,
    pub code_id: String,
    /// The value of its `code` line.
    pub code: Arc<str>,
}

/// A build as a store has it.
#[derive(Default)]
pub struct Snapshot {
    /// Equal for builds with the same functions at the same offsets.
    pub id: String,
    /// Each group's functions, as far as their code is there, and their offsets.
    pub groups: Vec<(Group, String)>,
}

pub type Group = Arc<[Option<Entry>]>;

impl Snapshot {
    /// Its functions, each with its offset in a cache line.
    pub fn functions(&self) -> impl Iterator<Item = (&Entry, u8)> {
        let each = self.groups.iter().flat_map(|(entries, offsets)| entries.iter().zip(offsets.bytes()));
        let offset = |character| OFFSETS.iter().position(|&it| it == character).unwrap_or(0) as u8;
        each.filter_map(move |(entry, character)| Some((entry.as_ref()?, offset(character))))
    }

    pub fn entries(&self) -> Vec<&Entry> {
        self.functions().map(|(entry, _)| entry).collect()
    }

    pub fn build(&self) -> Build {
        let names: Vec<_> = self.functions().map(|(entry, _)| entry.name.clone()).collect();
        let codes: Vec<_> = self.functions().map(|(entry, offset)| (entry.code.clone(), offset)).collect();
        Build::from_functions(names.clone(), move |index| {
            let (text, offset) = &codes[index];
            code::unpack(&lines::decompress(text).unwrap_or_default(), &names[index], *offset)
        })
    }
}

/// A build that is ready to be stored.
#[derive(Default)]
pub struct Packed {
    /// The id and the stored form of each function's code.
    pub codes: Vec<(String, Vec<u8>)>,
    /// The id and the value of each group's line.
    pub groups: Vec<(String, String)>,
    /// What the build's line says of the groups.
    pub references: String,
    /// A warning for each function that cannot be stored.
    pub left_out: Vec<String>,
}

impl Packed {
    pub fn new(build: &Build) -> Self {
        let pack = |index| {
            let instructions = build.instructions(index)?;
            let code = code::pack(&instructions)?;
            Ok((lines::id(&code), code, instructions[0].address as usize % 64))
        };
        let outcomes: Vec<Result<_, String>> = (0..build.names().len()).into_par_iter().map(pack).collect();
        let (mut packed, mut functions) = (Self::default(), Vec::new());
        for (name, outcome) in build.names().iter().zip(outcomes) {
            match outcome {
                Ok((id, code, offset)) => {
                    functions.push((name, id.clone(), OFFSETS[offset] as char));
                    packed.codes.push((id, code));
                }
                Err(reason) => packed.left_out.push(format!("`{name}` is left out: {reason}")),
            }
        }
        // Names alone decide the order and where groups end, so a new function changes only its own group.
        functions.sort();
        let mut references = Vec::new();
        for group in functions.split_inclusive(|(name, ..)| crc32fast::hash(name.as_bytes()).is_multiple_of(GROUP_SIZE))
        {
            let value = lines::json(&group.iter().map(|(name, id, _)| (name, id)).collect::<Vec<_>>());
            let (id, offsets) = (lines::id(&value), group.iter().map(|(.., offset)| offset).collect::<String>());
            references.push(format!("{id}:{offsets}"));
            packed.groups.push((id, value));
        }
        Self { references: references.join(" "), ..packed }
    }
}
