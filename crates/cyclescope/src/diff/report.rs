//! What a diff finds.

use super::trace::Trace;
use serde::Serialize;

/// The smallest change in cycles that counts as one, in percent.
pub(super) const NOTICEABLE: f64 = 0.5;

/// How a new build differs from an old one.
#[derive(Debug, Default, Serialize)]
pub struct Diff {
    /// The ids of the cores.
    pub cores: Vec<&'static str>,
    /// The paired regions whose code or cost changed: by verdict, then the largest change first.
    pub changes: Vec<Change>,
    /// What only the new build has.
    pub added: Vec<Unpaired>,
    /// What only the old build has.
    pub removed: Vec<Unpaired>,
    /// What could not be analysed or compared.
    pub skipped: Vec<Skipped>,
    /// The paired regions with the same code and the same cost.
    pub unchanged: Vec<Unchanged>,
    #[serde(skip)]
    pub(super) extents: Vec<Extent>,
    /// The comparisons of whole calls that say no more than those of their loops.
    #[serde(skip)]
    pub(super) other_calls: Vec<Change>,
}

/// How much of one function of the old build was compared, in instructions of both builds together.
#[derive(Debug, Default)]
pub(super) struct Extent {
    pub function: String,
    pub unchanged: usize,
    /// Changed, and given a verdict.
    pub compared: usize,
    pub uncompared: usize,
}

/// What the cycles of a [`Change`] are those of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// An iteration of a loop, or a pass through a function without loops.
    Iteration,
    /// What a function does outside its loops.
    Outside,
    /// A whole call. The instructions, bytes and uops are those of its main loop.
    Call,
}

/// A loop, a function or a part of one, in both builds.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The function's name in the old build.
    pub function: String,
    /// The region in the old build.
    pub old: Version,
    /// The region in the new build.
    pub new: Version,
    /// What was timed.
    pub scope: Scope,
    /// For a call, its arguments, as in `rcx=1000`.
    pub given: Option<String>,
    /// How many old iterations' work a new iteration does: 4 if it was unrolled four times.
    pub work: f64,
    /// Whether the instructions are the same, but for addresses and padding.
    pub same_code: bool,
    /// The worst that happened on any core.
    pub verdict: Verdict,
    /// What the verdict is down to.
    pub cause: Cause,
    /// The change in instructions for the same work, in percent.
    pub instructions_change: f64,
    /// Whether counting instructions would have given the wrong verdict.
    pub disagrees: bool,
    /// Whether there are several ways through the region.
    pub has_other_paths: bool,
    /// Whether the cycles are weighted over those, and not the cycles of one path.
    pub is_weighted: bool,
    /// The share of a profile that falls on the region or else on its function, in percent.
    pub share: Option<f64>,
    /// One for each core that runs both versions.
    pub cores: Vec<CoreChange>,
    /// The same, weighted over all likely paths.
    #[serde(skip)]
    pub(super) overall: Vec<CoreChange>,
    /// For a call, the names of the old build's regions that it stands for.
    #[serde(skip)]
    pub(super) covers: Vec<String>,
}

/// One side of a [`Change`].
#[derive(Debug, Serialize)]
pub struct Version {
    /// The name of the region.
    pub name: String,
    /// Instructions on its path.
    pub instructions: u32,
    /// Their bytes.
    pub bytes: u32,
    /// Its offset from a 64-byte boundary.
    pub align: u8,
    #[serde(skip)]
    pub(super) trace: Trace,
}

/// A [`Change`] on one core.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CoreChange {
    /// The id of the core.
    pub cpu: &'static str,
    /// Cycles per iteration, old and new.
    pub cycles: [f64; 2],
    /// Uops per iteration, old and new.
    pub uops: [u32; 2],
    /// The change in cycles for the same work, in percent.
    pub change: f64,
    /// The same, if the new code were at the old code's alignment.
    pub code_change: f64,
    /// Whether `change` and `code_change` are each larger than the doubt about their figures.
    pub is_clear: [bool; 2],
}

/// Which way the cycles went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// More on some core.
    Slower,
    /// Fewer on some core, and more on none.
    Faster,
    /// No clear change on any core.
    Same,
}

/// Why the cycles changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The instructions are different.
    Code,
    /// The region moved. At its old alignment it would not have this verdict.
    Alignment,
}

/// A region that has the same code and cost in both builds.
#[derive(Debug, Serialize)]
pub struct Unchanged {
    /// The function's name in the old build.
    pub function: String,
    /// The region's name in the old build.
    pub name: String,
    /// Its name in the new build.
    pub new_name: String,
    /// The id of each core that runs it, with its cycles per iteration.
    pub cycles: Vec<(&'static str, f64)>,
}

/// A function or loop that only one build has.
#[derive(Debug, Serialize)]
pub struct Unpaired {
    /// Its name.
    pub name: String,
    /// Whether it is a loop of a function that both builds have.
    pub is_loop: bool,
    /// Its instructions.
    pub instructions: u32,
}

/// A region that gets no verdict.
#[derive(Debug, Serialize)]
pub struct Skipped {
    /// Its name in the old build.
    pub name: String,
    /// Why.
    pub reason: String,
}

impl Diff {
    pub(super) fn merged(mut self, mut other: Self) -> Self {
        self.changes.append(&mut other.changes);
        self.added.append(&mut other.added);
        self.removed.append(&mut other.removed);
        self.skipped.append(&mut other.skipped);
        self.unchanged.append(&mut other.unchanged);
        self.extents.append(&mut other.extents);
        self.other_calls.append(&mut other.other_calls);
        self
    }

    /// How many regions were compared.
    pub fn compared(&self) -> usize {
        self.changes.len() + self.unchanged.len()
    }

    /// The share of the changed code that was compared, in percent of its instructions.
    ///
    /// Functions that only came or only went need no comparison. Where some came and others went, they may be the same.
    pub fn coverage(&self) -> f64 {
        let size =
            |all: &[Unpaired]| all.iter().filter(|it| !it.is_loop).map(|it| it.instructions as usize).sum::<usize>();
        let mut all = Extent { uncompared: 2 * size(&self.added).min(size(&self.removed)), ..Extent::default() };
        self.extents.iter().for_each(|extent| all.add(extent));
        if all.uncompared == 0 { 100.0 } else { 100.0 * Extent { unchanged: 0, ..all }.compared_share() }
    }
}

impl Extent {
    pub fn add(&mut self, other: &Self) {
        self.unchanged += other.unchanged;
        self.compared += other.compared;
        self.uncompared += other.uncompared;
    }

    /// From 0 to 1.
    pub fn compared_share(&self) -> f64 {
        let known = self.unchanged + self.compared;
        known as f64 / (known + self.uncompared).max(1) as f64
    }
}

impl Change {
    /// The largest change in the verdict's direction, in percent and without its sign.
    pub fn magnitude(&self) -> f64 {
        self.cores.iter().map(|core| self.verdict.sign() * core.change).fold(0.0, f64::max)
    }
}

impl CoreChange {
    /// The change that a verdict goes by: nothing if it is not clear. Unless alignment counts, it is what remains at
    /// both alignments.
    pub fn gated(&self, count_alignment: bool) -> f64 {
        let [change, code_change] =
            [0, 1].map(|it| if self.is_clear[it] { [self.change, self.code_change][it] } else { 0.0 });
        if count_alignment { change } else { change.clamp(code_change.min(0.0), code_change.max(0.0)) }
    }
}

impl Verdict {
    /// What makes a change in its direction positive.
    pub fn sign(self) -> f64 {
        if self == Self::Faster { -1.0 } else { 1.0 }
    }

    /// The verdict on a change on each core, in percent.
    pub fn of(changes: impl Iterator<Item = f64>) -> Self {
        let verdict = |change| match change {
            NOTICEABLE.. => Self::Slower,
            _ if change <= -NOTICEABLE => Self::Faster,
            _ => Self::Same,
        };
        changes.map(verdict).min().unwrap_or(Self::Same)
    }
}
