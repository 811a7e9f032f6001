//! Splits a listing into functions, blocks and loops, and finds the path that execution takes through one of them.
//!
//! [`Outline::new`] lists the [`Region`]s of a listing, [`Outline::select`] picks one, and [`Outline::path`] turns it
//! into the instructions to simulate. [`Outline::likely_paths`] gives the other ways through it too. Time and memory
//! are linear in the listing.

mod conditions;
mod flips;
pub(crate) mod flow;
mod likely;
mod loops;
mod markers;
mod odds;
mod path;
mod select;
mod shared_entry;
mod walk;

use cyclescope_asm::{Diagnostic, Instruction, Listing};
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

pub use flips::Directed;
pub use likely::LikelyPaths;
pub use odds::Odds;
pub(crate) use path::start_at_top;
pub use path::{Choices, Path, Step};

/// The most instructions on one path.
pub const MAX_INSTRUCTIONS: usize = 20_000;

/// The structure of a listing.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Marked regions first, then each function followed by its loops, outer before inner.
    pub regions: Vec<Region>,
    /// Every basic block, in order. Together they hold every instruction once.
    pub blocks: Vec<Block>,
    /// Markers that do not pair up.
    pub diagnostics: Vec<Diagnostic>,
}

/// A piece of code that can be analysed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Unique in the listing, and unchanged by edits elsewhere: `mix`, `mix/loop2`, `mix/loop2.1`, `lines 3-9`.
    pub name: String,
    /// The name that it had before its function's was demangled, if that was.
    pub mangled: Option<String>,
    /// How it was found.
    pub kind: Kind,
    /// The label on its first instruction.
    pub label: Option<String>,
    /// From its first instruction to its last. A loop need not own all that lie between.
    pub instructions: Range<usize>,
    /// The instruction where execution enters.
    pub entry: usize,
    /// How many instructions it owns, on any path, with those of its loops.
    pub size: usize,
    /// For a loop, the index in [`Outline::regions`] of the loop or function around it.
    pub parent: Option<usize>,
    /// For a loop, how deeply it is nested, from 1; else 0.
    pub depth: usize,
    /// How many loops it holds, at any depth. They follow it in [`Outline::regions`].
    pub inner_loops: usize,
    /// Its share of the profile in percent, with its loops.
    pub weight: Option<f32>,
    /// Its share of the profile in percent, without its loops. Loops are ranked by this.
    pub own_weight: Option<f32>,
    /// How a loop changes the registers.
    writes: conditions::Writes,
}

/// How a region was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A whole function, or code that has no name.
    #[default]
    Function,
    /// A cycle in the flow of control.
    Loop,
    /// What lies between two of llvm-mca's, IACA's or OSACA's markers.
    Marked,
    /// Lines that the user chose.
    Lines,
}

/// Instructions that always run together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// Their indices in the listing.
    pub instructions: Range<usize>,
    /// The index in [`Outline::regions`] of the innermost loop that holds the block, else of its function.
    pub region: usize,
    /// Its share of the profile in percent.
    pub weight: Option<f32>,
    /// The block of its function that it falls into and the one that it jumps to, as indices in [`Outline::blocks`].
    pub successors: [Option<usize>; 2],
    /// How many blocks lead to it.
    pub predecessors: usize,
}

/// Why there is no path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The input holds no instructions.
    Empty,
    /// The chosen lines hold no instructions.
    EmptyLines(RangeInclusive<u32>),
    /// No region has this name, or several answer to it.
    Unknown {
        /// What was asked for.
        name: String,
        /// A few names that do exist, the likeliest first.
        candidates: Vec<String>,
    },
    /// The region that was picked is no longer where it was.
    Gone {
        /// What it was called.
        name: String,
        /// The line on which it ended.
        line: u32,
    },
    /// The source line that was asked for became no instruction, for the reason given.
    NoCode(String),
    /// The path is longer than [`MAX_INSTRUCTIONS`].
    TooLong,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty => f.write_str("the input holds no instructions"),
            Self::EmptyLines(lines) => write!(f, "lines {} to {} hold no instructions", lines.start(), lines.end()),
            Self::Unknown { name, candidates } => {
                write!(f, "`{name}` does not name one region; try `{}`", candidates.join("`, `"))
            }
            Self::Gone { name, .. } if select::is_loop_name(name) => {
                write!(f, "the chosen loop, `{name}`, no longer closes here; mend its branch or choose another region")
            }
            Self::Gone { name, .. } => write!(f, "the chosen region, `{name}`, is gone; choose another"),
            Self::NoCode(reason) => f.write_str(reason),
            Self::TooLong => {
                write!(f, "the region has more than {MAX_INSTRUCTIONS} instructions; choose a loop or fewer lines")
            }
        }
    }
}

impl std::error::Error for Error {}

impl Outline {
    /// Finds the functions, blocks, loops and marked regions of `listing`.
    pub fn new(listing: &Listing) -> Self {
        Self::build(listing, true)
    }

    fn build(listing: &Listing, split_shared_entries: bool) -> Self {
        let mut outline = Self::default();
        let mut names = Names::default();
        for (name, range) in markers::find(listing, &mut outline.diagnostics) {
            outline.regions.push(Region::spanning(listing, names.unique(name), Kind::Marked, range));
        }
        let functions = flow::functions(listing);
        for &(name, ref range) in &functions {
            let name_of_function = match name {
                None if range.start > 0 => format!("sub_{:x}", listing.instructions[range.start].address),
                _ => names.unique(name.unwrap_or("code")),
            };
            let alone = name.is_none() && functions.len() == 1;
            let prefix = if alone { String::new() } else { format!("{name_of_function}/") };
            outline.regions.push(Region::spanning(listing, name_of_function, Kind::Function, range.clone()));
            loops::add(&mut outline, listing, &prefix, split_shared_entries);
        }
        outline
    }

    /// Gives the functions the names that `demangle` has for them, and their loops too.
    pub(crate) fn rename_functions(&mut self, demangle: &dyn Fn(&str) -> Option<String>) {
        let functions = (0..self.regions.len()).filter(|&index| self.regions[index].kind == Kind::Function);
        let symbol = |index: usize| self.regions[index].name.split('#').next();
        let renamed: Vec<_> = functions.filter_map(|index| Some((index, demangle(symbol(index)?)?))).collect();
        let mut names = Names::default();
        for (index, name) in &renamed {
            let Region { name: old, inner_loops, .. } = &self.regions[*index];
            let (name, old_length, last) = (names.unique(name), old.len(), index + inner_loops);
            for region in &mut self.regions[*index..=last] {
                let new = [&name, &region.name[old_length..]].concat();
                region.mangled = Some(std::mem::replace(&mut region.name, new));
            }
        }
    }

    /// The index in [`Self::blocks`] of the block that holds an instruction.
    pub fn block_of(&self, instruction: usize) -> usize {
        self.blocks.partition_point(|block| block.instructions.end <= instruction)
    }

    /// The index in [`Self::regions`] of the innermost loop that holds an instruction, else of its function.
    pub fn innermost(&self, instruction: usize) -> usize {
        self.blocks[self.block_of(instruction)].region
    }

    /// Whether any loop holds an instruction.
    pub fn is_in_loop(&self, instruction: usize) -> bool {
        self.regions[self.innermost(instruction)].kind == Kind::Loop
    }

    /// The index in [`Self::regions`] of one of its loops or functions.
    pub fn index_of(&self, region: &Region) -> usize {
        let mut index = self.innermost(region.entry);
        while let Some(parent) = self.regions[index].parent.filter(|_| self.regions[index].depth > region.depth) {
            index = parent;
        }
        index
    }

    /// Whether the loop or function at an index in [`Self::regions`], or a loop inside it, owns an instruction.
    pub fn holds(&self, region: usize, instruction: usize) -> bool {
        let around = &self.regions[region];
        around.instructions.contains(&instruction)
            && (region..=region + around.inner_loops).contains(&self.innermost(instruction))
    }

    /// The function that holds an instruction.
    pub fn function_of(&self, instruction: usize) -> &Region {
        let mut region = &self.regions[self.innermost(instruction)];
        while let Some(parent) = region.parent {
            region = &self.regions[parent];
        }
        region
    }

    /// The loops, hottest first where there is a profile, else in order.
    pub fn ranked_loops(&self) -> Vec<&Region> {
        let mut loops: Vec<_> = self.regions.iter().filter(|region| region.kind == Kind::Loop).collect();
        loops.sort_by_cached_key(|region| std::cmp::Reverse(region.heat().abs().to_bits()));
        loops
    }
}

impl Region {
    /// A region that owns every instruction in `range`, which is not empty.
    pub(crate) fn spanning(listing: &Listing, name: String, kind: Kind, range: Range<usize>) -> Self {
        let weight = total_weight(&listing.instructions[range.clone()]);
        Self {
            name,
            kind,
            label: label_at(listing, range.start),
            entry: range.start,
            size: range.len(),
            instructions: range,
            weight,
            own_weight: weight,
            ..Self::default()
        }
    }

    /// The lines of its first and last instruction.
    pub fn lines(&self, listing: &Listing) -> RangeInclusive<u32> {
        listing.instructions[self.instructions.start].line..=listing.instructions[self.instructions.end - 1].line
    }

    fn heat(&self) -> f32 {
        self.own_weight.unwrap_or(0.0)
    }
}

fn label_at(listing: &Listing, index: usize) -> Option<String> {
    let after = listing.labels.partition_point(|label| label.index <= index);
    listing.labels[..after].last().filter(|label| label.index == index).map(|label| label.name.clone())
}

fn total_weight(instructions: &[Instruction]) -> Option<f32> {
    instructions.iter().map(|instruction| instruction.weight).fold(None, add_weights)
}

fn add_weights(a: Option<f32>, b: Option<f32>) -> Option<f32> {
    a.zip(b).map(|(a, b)| a + b).or(a).or(b)
}

/// Tells apart regions with one name, such as several compilations of a method.
#[derive(Default)]
struct Names<'a>(HashMap<&'a str, usize>);

impl<'a> Names<'a> {
    fn unique(&mut self, name: &'a str) -> String {
        let count = self.0.entry(name).or_default();
        *count += 1;
        if *count == 1 { name.to_owned() } else { format!("{name}#{count}") }
    }
}
