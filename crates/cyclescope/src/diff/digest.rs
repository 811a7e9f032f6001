//! The comparison of one function, cut down to what a history keeps of it.
//!
//! A region is named by its part of the function, such as `/loop2`, so that the name outlasts the function's. The
//! function itself has the empty name, and a loop of another function keeps its whole one.

use super::build::Function;
use super::judge::{self, Outcome};
use super::timing::Timer;
use super::{Build, Change, CoreChange, Pair, Scope, Sketch, Verdict, calls, compare, names};
use cyclescope_model::Core;
use serde::{Deserialize, Serialize};

/// What became of one function from one build to another. Changes that are down to alignment are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    /// What the new version costs, if there is one and it can be timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline: Option<Headline>,
    /// The regions whose cycles changed, and the whole call if that could be compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
    /// The old and the new name of each other region whose name changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<[String; 2]>,
    /// The old regions that were compared with no new one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ended: Vec<String>,
    /// Why parts of the change were not compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

/// The one figure that says most about a function: that of a call, or else of its largest innermost loop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Headline {
    /// The region.
    pub part: String,
    /// For a call, its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
    /// On each core that can run it.
    pub cycles: Vec<Option<f64>>,
}

/// A [`Change`] in brief.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// The region in the old build and in the new.
    pub parts: [String; 2],
    /// For a call, its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
    /// How many old iterations' work a new iteration does, unless that is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<f64>,
    /// On each core that runs both versions.
    pub cells: Vec<Option<Cell>>,
    /// What to show of it, if `diff` calls it slower or faster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sketch: Option<Sketch>,
}

/// A [`Row`] on one core.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Cell {
    /// The old and the new cycles.
    pub cycles: [f64; 2],
    /// The change for the same work, in percent; 0 if it is not clear.
    pub change: f64,
    /// The same over all likely paths, whether it is clear or not.
    pub trend: f64,
}

/// Compares a pair of functions, either of which may be missing.
pub fn digest(builds: [&Build; 2], pair: Pair, cores: &[&'static Core]) -> Digest {
    let timer = &mut Timer::new(cores);
    let [old, new] = [0, 1].map(|side| pair[side].map(|index| builds[side].function(index)));
    let mut digest = Digest { headline: new.as_ref().and_then(|new| headline(timer, new)), ..Digest::default() };
    let (Some(old), Some(new)) = (old, new) else { return digest };
    let functions = [old.name, new.name];
    let diff = compare::functions(timer, Some(old), Some(new));
    let parts = |names: [&String; 2]| [0, 1].map(|side| part(functions[side], names[side]));

    let shown = diff.changes.iter().map(|change| (change, true));
    for (change, is_shown) in shown.chain(diff.other_calls.iter().map(|call| (call, false))) {
        let row = Row::new(change, parts([&change.old.name, &change.new.name]), cores, is_shown);
        if change.scope == Scope::Call || row.sketch.is_some() || row.cells.iter().flatten().any(|it| it.trend != 0.0) {
            digest.rows.push(row);
        } else {
            digest.renamed.push(row.parts);
        }
    }
    digest.renamed.extend(diff.unchanged.iter().map(|it| parts([&it.name, &it.new_name])));
    digest.renamed.retain(|[old, new]| old != new);

    let covered = diff.changes.iter().flat_map(|change| &change.covers);
    let ended = diff.skipped.iter().map(|it| &it.name).chain(diff.removed.iter().map(|it| &it.name)).chain(covered);
    digest.ended = ended.map(|name| part(functions[0], name)).collect();
    digest.gaps = diff.skipped.into_iter().map(|it| it.reason).collect();
    digest.gaps.extend((!diff.added.is_empty()).then(|| "a loop has no partner in the old build".into()));
    digest.gaps.extend((!diff.removed.is_empty()).then(|| "a loop has no partner in the new build".into()));
    digest.gaps.sort();
    digest.gaps.dedup();
    digest
}

fn part(function: &str, region: &str) -> String {
    match names::split(region) {
        _ if region == function => String::new(),
        (owner, part) if owner == function => part.into(),
        _ => region.into(),
    }
}

fn headline(timer: &mut Timer, function: &Function) -> Option<Headline> {
    let (whole, cores) = (function.whole().ok()?, timer.cores);
    let largest = function.loops().into_iter().rev().filter(|it| it.inner_loops == 0).max_by_key(|it| it.size);
    let (part, given, cycles) = match largest.and_then(|_| calls::compare(timer, [(function, whole); 2], true)) {
        Some(calls::Calls { change, .. }) => {
            (String::new(), change.given, change.cores.iter().map(|core| (core.cpu, core.cycles[0])).collect())
        }
        None => match judge::regions(timer, [(function, largest.unwrap_or(whole)); 2], 0.0).ok()? {
            Outcome::Unchanged(region) => (part(function.name, &region.name), None, region.cycles),
            Outcome::Changed(..) => return None,
        },
    };
    let on = |core: &&Core| cycles.iter().find(|(id, _)| *id == core.id).map(|&(_, cycles)| cycles);
    Some(Headline { part, given, cycles: cores.iter().map(on).collect() })
}

impl Row {
    fn new(change: &Change, parts: [String; 2], cores: &[&'static Core], is_shown: bool) -> Self {
        let cell = |core: &&Core| {
            let on = |all: &[CoreChange]| all.iter().find(|it| it.cpu == core.id).copied();
            let (shown, overall) = (on(&change.cores)?, on(&change.overall)?);
            let trend = CoreChange { is_clear: [true; 2], ..overall }.gated(false);
            Some(Cell { cycles: shown.cycles, change: shown.gated(false), trend })
        };
        let mut row = Self {
            parts,
            given: change.given.clone(),
            work: Some(change.work).filter(|&it| it != 1.0),
            cells: cores.iter().map(cell).collect(),
            sketch: None,
        };
        row.sketch = (is_shown && row.verdict() != Verdict::Same).then(|| change.sketch());
        row
    }

    /// The worst that clearly happened on any core.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.cells.iter().flatten().map(|cell| cell.change))
    }
}

impl From<[f64; 4]> for Cell {
    fn from([old, new, change, trend]: [f64; 4]) -> Self {
        Self { cycles: [old, new], change, trend }
    }
}

impl From<Cell> for [f64; 4] {
    fn from(Cell { cycles: [old, new], change, trend }: Cell) -> Self {
        [old, new, change, trend]
    }
}
