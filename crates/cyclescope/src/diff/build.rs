//! One side of a diff.

use super::names::stem;
use crate::call::{Survey, Surveys};
use crate::input::Input;
use crate::regions::flow::{Flow, flow};
use crate::regions::{Choices, Kind, Outline, Path, Region};
use crate::work::Work;
use cyclescope_asm::{Instruction, Listing, Severity};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

/// How many functions are searched for loops that were inlined into one caller.
const MAX_CALLEES: usize = 16;

/// The functions of a listing or a binary.
pub struct Build {
    names: Vec<String>,
    /// By name; nothing for a name that several functions have.
    indices: HashMap<String, Option<usize>>,
    load: Box<Loader>,
}

/// Gives a function's code, and its own and its loops' places in the outline.
type Loader = dyn Fn(usize) -> (Arc<NumberedListing>, Range<usize>) + Send + Sync;

impl Build {
    /// The marked regions of a listing or, if it has none, its functions.
    pub fn from_listing(listing: Listing) -> Self {
        let code = Arc::new(NumberedListing::new(listing, 0));
        let regions = &code.outline.regions;
        let kind = regions.first().map(|region| region.kind);
        let roots: Vec<usize> = (0..regions.len()).filter(|&index| Some(regions[index].kind) == kind).collect();
        let names = roots.iter().map(|&root| regions[root].name.clone()).collect();
        let load = move |index: usize| {
            let root = roots[index];
            (code.clone(), root..root + 1 + code.outline.regions[root].inner_loops)
        };
        Self::new(names, Box::new(load))
    }

    /// Functions that are decoded only when their turn comes.
    pub fn from_functions(names: Vec<String>, listing: impl Fn(usize) -> Listing + Send + Sync + 'static) -> Self {
        let load = move |index| {
            let code = NumberedListing::new(listing(index), index);
            let regions = &code.outline.regions;
            let first = regions.iter().take_while(|region| region.kind == Kind::Marked).count();
            let range = first..regions.len();
            (Arc::new(code), range)
        };
        Self::new(names, Box::new(load))
    }

    fn new(names: Vec<String>, load: Box<Loader>) -> Self {
        let mut indices = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            indices.entry(name.clone()).and_modify(|only| *only = None).or_insert(Some(index));
        }
        Self { indices, names, load }
    }

    /// The names of its functions.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The instructions of one function, with their targets counted from its first; or why it cannot be read.
    pub fn instructions(&self, index: usize) -> Result<Vec<Instruction>, String> {
        let function = self.function(index);
        function.whole()?;
        let span = function.span();
        let own = |it: &Instruction| {
            let target = it.target.filter(|target| span.contains(target)).map(|target| target - span.start);
            Instruction { target, ..it.clone() }
        };
        Ok(function.instructions()[span.clone()].iter().map(own).collect())
    }

    pub(super) fn function(&self, index: usize) -> Function<'_> {
        let (code, regions) = (self.load)(index);
        Function { build: self, name: &self.names[index], code, regions, surveys: RefCell::default() }
    }
}

/// A listing in which instruction `n` is on line `n + 1`, so that any one branch can be flipped.
#[derive(Debug)]
pub(super) struct NumberedListing {
    pub listing: Listing,
    pub outline: Outline,
    /// The line that each instruction was on in the input.
    lines: Vec<u32>,
    /// The index in its build of a function that it holds.
    pub function: usize,
}

impl NumberedListing {
    pub fn new(mut listing: Listing, function: usize) -> Self {
        let renumber = |(instruction, line): (&mut Instruction, u32)| std::mem::replace(&mut instruction.line, line);
        let lines = listing.instructions.iter_mut().zip(1..).map(renumber).collect();
        Self { outline: Outline::new(&listing), listing, lines, function }
    }
}

/// A function and its loops.
pub(super) struct Function<'a> {
    build: &'a Build,
    pub name: &'a str,
    pub code: Arc<NumberedListing>,
    regions: Range<usize>,
    surveys: RefCell<Surveys>,
}

impl Function<'_> {
    fn regions(&self) -> &[Region] {
        &self.code.outline.regions[self.regions.clone()]
    }

    /// The function as a whole, or why part of it is missing.
    pub fn whole(&self) -> Result<&Region, String> {
        let NumberedListing { listing, lines, .. } = &*self.code;
        let span = self.span();
        // An unreadable line belongs to the functions on both sides of it.
        let from = span.start.checked_sub(1).map_or(0, |before| lines[before]);
        let to = lines.get(span.end).map_or(u32::MAX, |&after| after);
        let mut errors = listing.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        match errors.find(|error| (from..=to).contains(&error.span.line) || error.span.line == 0) {
            Some(error) if error.span.line > 0 => Err(format!("line {}: {}", error.span.line, error.message)),
            Some(error) => Err(error.message.clone()),
            None => self.regions().first().ok_or_else(|| "it has no instructions".into()),
        }
    }

    pub fn loops(&self) -> Vec<&Region> {
        self.regions().iter().filter(|region| region.kind == Kind::Loop).collect()
    }

    /// Its instructions that are in no loop.
    pub fn outside_loops(&self) -> Vec<&Instruction> {
        let outside = self.span().filter(|&index| !self.code.outline.is_in_loop(index));
        outside.map(|index| &self.instructions()[index]).collect()
    }

    /// The instructions that only a jump table leads to. No path runs through these.
    pub fn other_cases(&self) -> Vec<&Instruction> {
        let (Input { listing, outline }, span) = (self.input(), self.span());
        if !span.clone().any(|index| flow(&listing.instructions, index) == Flow::Switch) {
            return Vec::new();
        }
        let (mut pending, mut reached) = (vec![outline.block_of(span.start)], HashSet::new());
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(outline.blocks[block].successors.into_iter().flatten());
            }
        }
        let unreached = span.filter(|&index| !reached.contains(&outline.block_of(index)));
        unreached.map(|index| &listing.instructions[index]).collect()
    }

    /// The whole listing that it is in, which its regions index.
    pub fn instructions(&self) -> &[Instruction] {
        &self.code.listing.instructions
    }

    pub fn input(&self) -> Input<'_> {
        Input { listing: &self.code.listing, outline: &self.code.outline }
    }

    /// Reads the survey of the function around one of its regions.
    pub fn survey<T>(&self, region: &Region, read: impl FnOnce(&Survey) -> T) -> T {
        read(self.surveys.borrow_mut().around(self.input(), region, Choices::default()))
    }

    /// The work of a path through one of its regions.
    pub fn work(&self, region: &Region, path: &Path) -> Option<Work> {
        let work = |survey: Option<&Survey>| Work::of(self.input(), region, path, survey, None);
        if region.kind == Kind::Loop { self.survey(region, |survey| work(Some(survey))) } else { work(None) }
    }

    /// The functions that this one calls and that its other version does not.
    pub fn callees_not_in(&self, other: &Function) -> Vec<Self> {
        let (ours, theirs) = (self.callees(), other.callees());
        let theirs: BTreeSet<_> = theirs.into_iter().map(stem).collect();
        let missing = ours.into_iter().filter(|&name| name != self.name && !theirs.contains(&stem(name)));
        let indices = missing.filter_map(|name| *self.build.indices.get(name)?).take(MAX_CALLEES);
        indices.map(|index| self.build.function(index)).filter(|callee| callee.whole().is_ok()).collect()
    }

    fn callees(&self) -> BTreeSet<&str> {
        let calls = self.instructions()[self.span()].iter().filter(|it| it.decoded.is_call_near());
        calls.filter_map(|call| call.target_name.as_deref()?.split('@').next()).collect()
    }

    /// Its instructions, as indices in the listing.
    pub fn span(&self) -> Range<usize> {
        let ends = self.regions().iter().map(|region| region.instructions.end);
        self.regions().first().map_or(0, |first| first.instructions.start)..ends.max().unwrap_or(0)
    }

    /// What the reports of `analyze` call one of its regions.
    pub fn name_of(&self, region: &Region) -> String {
        if region.kind == Kind::Loop { region.name.clone() } else { self.name.into() }
    }
}
