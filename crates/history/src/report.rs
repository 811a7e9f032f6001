//! What changed in a history, and where. A commit is given as its position in the report's list.

use crate::figures::{self, Figures};
use crate::snapshot::{Entry, Snapshot};
use crate::trends::{Follower, Trend, factor};
use crate::{Commit, Progress, Store};
use cyclescope::diff::{Cell, Digest, Headline, Row, stem};
use cyclescope::report::State;
use cyclescope_model::Core;
use std::collections::{HashMap, HashSet};

/// Every step in a store, by today's model.
pub struct Report<'a> {
    pub(crate) store: &'a Store,
    /// The cores, in the order of every list of figures.
    pub cores: &'a [&'static Core],
    /// Oldest first.
    pub commits: Vec<&'a Commit>,
    /// The commits that led to the last. Any others are on branches, and have steps but are in no trend.
    pub main_line: Vec<usize>,
    /// What each commit changed.
    pub changes: Changes,
    /// Every function that the main line has had.
    pub functions: Vec<Function>,
    /// How many steps had no figures from this model on these cores.
    pub reworked: usize,
}

/// What some comparisons show.
#[derive(Default)]
pub struct Changes {
    /// Every clear change, the largest first.
    pub steps: Vec<Step>,
    /// The changes that could not be compared in full, oldest first.
    pub gaps: Vec<Gap>,
}

/// A clear change of one region between two commits.
pub struct Step {
    /// The older commit.
    pub from: usize,
    /// The newer one.
    pub to: usize,
    /// The function, as the newer commit names it.
    pub function: String,
    /// The region, likewise.
    pub region: String,
    /// Its figures.
    pub row: Row,
    /// For drift, the commits that it was asked for and holds for.
    pub since: Vec<usize>,
}

/// A change of a function that could not be compared in full.
pub struct Gap {
    /// The newer commit.
    pub commit: usize,
    /// The function's name in it.
    pub function: String,
    /// Why.
    pub reasons: Vec<String>,
    /// As for a [`Step`].
    pub since: Vec<usize>,
}

/// A function over the main line.
#[derive(Default)]
pub struct Function {
    /// Its last name.
    pub name: String,
    /// Whether the last commit lacks it.
    pub is_removed: bool,
    /// The commit that brought each of its versions, and what that costs, as far as it can be timed.
    pub figures: Vec<(usize, Headline)>,
    /// The regions whose cycles changed.
    pub trends: Vec<Trend>,
    /// The commits whose change of it could not be compared in full.
    pub gaps: Vec<usize>,
    pub(crate) versions: Vec<Version>,
}

/// A function's name and code, from a commit until its next version.
pub(crate) struct Version {
    pub commit: usize,
    pub name: String,
    pub code_id: String,
}

impl<'a> Report<'a> {
    /// Works out whatever the store lacks for today's model on these cores. The store must have a build.
    pub fn new(store: &'a Store, cores: &'a [&'static Core], progress: Progress) -> Self {
        let (figures, reworked) = figures::all(store, cores, progress);
        let main_line = store.line_to(store.builds.len() - 1);
        let functions = follow(store, &main_line, &figures);
        let mut changes = Changes::default();
        for (to, (build, figures)) in store.builds.iter().zip(&figures).enumerate() {
            let Some(from) = build.before.filter(|_| !figures.is_empty()) else { continue };
            let entries = build.snapshot.entries();
            for (index, digest) in figures.iter().filter_map(|([_, new], digest)| Some(((*new)?, digest))) {
                changes.add(digest, &entries[index].name, [from, to], &[]);
            }
        }
        let commits = store.commits().collect();
        Self { store, cores, commits, main_line, changes: changes.sorted(), functions, reworked }
    }

    /// A step as a comparison in the playground.
    pub fn state(&self, step: &Step) -> Option<State> {
        let [old, new] = [step.from, step.to].map(|commit| self.store.builds[commit].snapshot.build());
        let cores: Vec<_> = step.cells(self.cores).map(|(core, _)| core.id).collect();
        let (shown, _) = step.cells(self.cores).rev().max_by(|a, b| size(a.1).total_cmp(&size(b.1)))?;
        step.row.sketch.as_ref()?.state([&old, &new], &cores, shown.id)
    }
}

impl Changes {
    /// Adds what a comparison of one function between two commits shows.
    pub(crate) fn add(&mut self, digest: &Digest, function: &str, [from, to]: [usize; 2], since: &[usize]) {
        for row in digest.rows.iter().filter(|row| row.sketch.is_some()) {
            let region = region(function, &row.parts[1]);
            self.steps.push(Step {
                from,
                to,
                function: function.into(),
                region,
                row: row.clone(),
                since: since.into(),
            });
        }
        let gap = || Gap { commit: to, function: function.into(), reasons: digest.gaps.clone(), since: since.into() };
        self.gaps.extend((!digest.gaps.is_empty()).then(gap));
    }

    pub(crate) fn sorted(mut self) -> Self {
        let largest = |step: &Step| step.row.cells.iter().flatten().map(size).fold(0.0, f64::max);
        self.steps.sort_by(|a, b| largest(b).total_cmp(&largest(a)));
        self
    }
}

impl Step {
    /// Its figures on each of the report's cores that runs both versions.
    pub fn cells<'a>(&'a self, cores: &'a [&Core]) -> impl DoubleEndedIterator<Item = (&'a Core, &'a Cell)> {
        cores.iter().zip(&self.row.cells).filter_map(|(&core, cell)| Some((core, cell.as_ref()?)))
    }
}

/// A change as the logarithm of a factor, so that half the time ranks with twice the time.
fn size(cell: &Cell) -> f64 {
    factor(cell.change).ln().abs()
}

/// The whole name of a part of a function.
pub fn region(function: &str, part: &str) -> String {
    if part.is_empty() || part.starts_with('/') { format!("{function}{part}") } else { part.into() }
}

/// Follows each function along a line of commits.
fn follow(store: &Store, line: &[usize], figures: &[Figures]) -> Vec<Function> {
    let mut functions = Vec::<(Function, Follower)>::new();
    // The function that each entry of the build before is, and those that have gone, by the stems of their names.
    let (mut identities, mut gone) = (Vec::<usize>::new(), HashMap::new());
    for &commit in line.iter().filter(|&&commit| !figures[commit].is_empty()) {
        let ([old, new], figures) = (store.step_to(commit).map(Snapshot::entries), &figures[commit]);
        let before = store.builds[commit].before.unwrap_or(0);
        let mut next = kept(&identities, figures, new.len());
        for (pair, digest) in figures {
            let identity = match *pair {
                [Some(index), _] => identities[index],
                [None, Some(index)] => gone.remove(&stem(&new[index].name)).unwrap_or_else(|| {
                    functions.push(Default::default());
                    functions.len() - 1
                }),
                [None, None] => continue,
            };
            let (function, follower) = &mut functions[identity];
            function.is_removed = pair[1].is_none();
            let Some(index) = pair[1] else {
                follower.end(before);
                gone.extend(Some(stem(&function.name)).filter(|stem| !stem.is_empty()).map(|stem| (stem, identity)));
                continue;
            };
            next[index] = identity;
            function.add(commit, new[index], digest);
            match pair[0] {
                None => follower.start(commit),
                Some(was) if old[was].code_id != new[index].code_id => {
                    follower.step([before, commit], &function.name, digest)
                }
                Some(_) => {}
            }
        }
        identities = next;
    }
    functions.into_iter().map(|(function, follower)| Function { trends: follower.finish(), ..function }).collect()
}

/// The identities in the new build of the functions that a step does not mention. Both builds have those in one order.
fn kept(identities: &[usize], figures: &Figures, count: usize) -> Vec<usize> {
    let [old, new] = [0, 1].map(|side| figures.iter().filter_map(|(pair, _)| pair[side]).collect::<HashSet<_>>());
    let mut kept = identities.iter().enumerate().filter(|(index, _)| !old.contains(index));
    (0..count).map(|index| if new.contains(&index) { 0 } else { kept.next().map_or(0, |(_, it)| *it) }).collect()
}

impl Function {
    fn add(&mut self, commit: usize, entry: &Entry, digest: &Digest) {
        self.name = entry.name.clone();
        self.versions.push(Version { commit, name: entry.name.clone(), code_id: entry.code_id.clone() });
        self.gaps.extend((!digest.gaps.is_empty()).then_some(commit));
        self.figures.extend(digest.headline.clone().map(|headline| (commit, headline)));
    }
}
