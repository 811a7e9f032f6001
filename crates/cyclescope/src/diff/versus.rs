//! Decides which paths of two versions of a region the verdict goes by.

use super::change::changes;
use super::report::NOTICEABLE;
use super::shape::{Shape, fingerprint, same_code};
use super::timing::{Depth, Timer, extremes, weighted, with_ranges_of};
use super::trace::{Side, Trace};
use super::ways::Ways;
use super::{CoreChange, Verdict};
use crate::work;

/// Paths through branching code that are less alike than this probably do different jobs.
const MIN_PATH_SIMILARITY: f64 = 0.6;

const INLINED: &str = "a call was inlined or removed";
const NEW_CALL: &str = "it makes a call that it did not";
const UNLIKE: &str = "no path is alike in both builds";
const UNCLEAR_WORK: &str = "one build walks bytes and the other words, so their work cannot be matched";
pub const OTHER_UNIT: &str = "its counter has another step for the same data, so its work cannot be matched";

/// The paths through two versions of a region.
pub struct Versus {
    pub old: Ways,
    pub new: Ways,
    /// How many old iterations a new one stands for.
    pub work: f64,
    /// Whether each new path stands for the old one at its position.
    is_matched: bool,
    /// Whether those have the same instructions.
    pub is_same: bool,
    is_loop: bool,
    /// A change of up to this many cycles is not clear.
    margin: f64,
}

/// How they compare on each core that runs both.
pub struct Weighed {
    /// Over all paths.
    pub overall: Vec<CoreChange>,
    /// What the verdict goes by.
    pub cores: Vec<CoreChange>,
    /// The old and the new path that this is of, unless it is of all.
    pub shown: Option<[usize; 2]>,
    /// Whether the paths bear the verdict out, whatever their odds.
    pub is_borne_out: bool,
    /// Why the first other core does not run both.
    pub lack: Option<String>,
}

impl Versus {
    pub fn new(sides: [Side; 2], margin: f64) -> Result<Self, String> {
        let [old_print, new_print] =
            sides.map(|(function, region)| fingerprint(function.instructions(), region.instructions.clone()));
        // Code that has only moved is timed on one path, as most of a large build is such code.
        let ways = if old_print == new_print { Ways::likeliest } else { Ways::all };
        let (old, new) = (ways(sides[0])?, ways(sides[1])?);
        let work = work(sides, [&old.traces[0], &new.traces[0]])?;
        let is_straight = old.traces.len() == 1 && new.traces.len() == 1;
        let counterparts = (work == 1.0 || is_straight).then(|| old.counterparts(&new, sides)).flatten();
        let (is_matched, new) = (counterparts.is_some(), counterparts.unwrap_or(new));
        let is_loop = old.traces[0].path.closed;
        let mut versus = Self { old, new, work, is_matched, is_same: false, is_loop, margin };
        versus.is_same =
            is_matched && versus.pairs().all(|(old, new)| same_code(old.instructions(), new.instructions()));

        if !versus.is_same && work == 1.0 {
            versus.check_likeness(sides)?;
        }
        // Whatever the timings, no verdict could stand.
        versus.check_calls(Verdict::Slower).or_else(|reason| versus.check_calls(Verdict::Faster).or(Err(reason)))?;
        Ok(versus)
    }

    /// Paths through branching code that have little in common may do different jobs.
    fn check_likeness(&self, sides: [Side; 2]) -> Result<(), &'static str> {
        let ways = [&self.old, &self.new];
        let branches = |side: usize| ways[side].traces.len() > 1 || ways[side].traces[0].has_choices(sides[side].1);
        if !branches(0) && !branches(1) {
            return Ok(());
        }
        let shapes = ways.map(|ways| Shape::of(ways.traces.iter().flat_map(Trace::instructions)));
        // What only the other build's paths have is here too, in code that no likely path reaches.
        let skips = |side: usize| {
            let (function, region) = sides[side];
            let whole = Shape::of(function.instructions()[region.instructions.clone()].iter());
            whole.has_most_of(&shapes[1 - side], &shapes[side])
        };
        let is_in_doubt = || !self.is_matched && branches(0) && branches(1) || skips(0) || skips(1);
        if shapes[0].kinship(&shapes[1]) >= MIN_PATH_SIMILARITY || !is_in_doubt() {
            return Ok(());
        }
        Err(if self.new.callees().len() < self.old.callees().len() { INLINED } else { UNLIKE })
    }

    fn pairs(&self) -> impl Iterator<Item = (&Trace, &Trace)> {
        self.old.traces.iter().zip(&self.new.traces)
    }

    fn both_branch(&self) -> bool {
        self.old.traces.len() > 1 && self.new.traces.len() > 1
    }

    pub fn is_in_place(&self) -> bool {
        self.pairs().all(|(old, new)| old.layout().eq(new.layout()))
    }

    pub fn weigh(&self, timer: &mut Timer, depth: Depth) -> Weighed {
        let Self { old, new, work, is_matched, is_same, margin, .. } = self;
        let shift = old.traces[0].align().wrapping_sub(new.traces[0].align()) % 64;
        let [before, after] = [old, new].map(|ways| timer.time_each(ways, 0, depth));
        let unmoved = with_ranges_of(timer.time_each(new, shift, Depth::Cycles), &after);
        let means =
            [(old, &before), (new, &after), (new, &unmoved)].map(|(ways, each)| weighted(ways, each, !is_matched));
        let (overall, lack) = changes(timer.cores, means.each_ref(), *work, *is_same, *margin);
        let alone =
            |[i, j]: [usize; 2]| changes(timer.cores, [&before[i], &after[j], &unmoved[j]], *work, false, *margin).0;
        let mut weighed = Weighed { cores: overall.clone(), overall, shown: None, is_borne_out: true, lack };
        let verdict = Verdict::of(weighed.overall.iter().map(|core| core.gated(false)));

        if *is_matched && self.both_branch() {
            // A rewritten path is also judged alone: it may be the one that runs, and another's gain must not hide it.
            let is_rewritten = |(_, (old, new)): &(usize, (&Trace, &Trace))| {
                (MIN_PATH_SIMILARITY..1.0).contains(&old.shape().similarity(&new.shape()))
            };
            for (position, _) in self.pairs().enumerate().filter(is_rewritten) {
                let cores = alone([position; 2]);
                if largest(&cores, Verdict::Slower) > largest(&weighed.cores, Verdict::Slower).max(NOTICEABLE) {
                    (weighed.cores, weighed.shown) = (cores, Some([position; 2]));
                }
            }
        } else if !is_matched {
            // Other branches give a path another share, which is a guess. So the mean counts only as far as the dearest
            // path moves too. In a loop the cheapest may do as well; in a function that is an early return.
            let [cheapest, dearest] = [0, 1].map(|end| [extremes(&before)[end], extremes(&after)[end]]);
            let are_alike = |&[i, j]: &[usize; 2]| {
                let kinship = || old.traces[i].shape().kinship(&new.traces[j].shape());
                !self.both_branch() || *work != 1.0 || kinship() >= MIN_PATH_SIMILARITY
            };
            let witness = |paths| Some(paths).filter(are_alike).map(|paths| (alone(paths), paths));
            let (dearest, cheapest) =
                (witness(dearest), witness(cheapest).filter(|_| self.is_loop && self.both_branch()));
            let is_loss = |(cores, _): &(Vec<_>, _)| largest(cores, Verdict::Slower) >= NOTICEABLE;
            if let Some((cores, paths)) = dearest.clone().filter(is_loss)
                && verdict != Verdict::Slower
                && !old.sampled
            {
                (weighed.cores, weighed.shown) = (cores, Some(paths));
            } else if verdict != Verdict::Same {
                let size = |cores: &[CoreChange]| largest(cores, verdict);
                match dearest.into_iter().chain(cheapest).max_by(|a, b| size(&a.0).total_cmp(&size(&b.0))) {
                    Some((cores, _)) if size(&cores) >= size(&weighed.cores) => {}
                    Some((cores, paths)) if size(&cores) >= NOTICEABLE => {
                        (weighed.overall, weighed.cores, weighed.shown) = (cores.clone(), cores, Some(paths));
                    }
                    _ => weighed.is_borne_out = false,
                }
            }
        }
        weighed
    }

    /// Callees are not counted. If one build has more calls, their cost could reverse the verdict, unless that build is
    /// already the slower one.
    pub fn check_calls(&self, verdict: Verdict) -> Result<(), &'static str> {
        let (lost, gained) = if self.is_matched {
            let (old, new) = (self.old.calls() as f64 * self.work, self.new.calls() as f64);
            (new < old, new > old)
        } else {
            let (old, new) = (self.old.callees(), self.new.callees());
            (!old.is_subset(&new), !new.is_subset(&old))
        };
        match verdict {
            Verdict::Slower | Verdict::Same if lost => Err(INLINED),
            Verdict::Faster | Verdict::Same if gained => Err(NEW_CALL),
            _ => Ok(()),
        }
    }
}

/// The largest clear change of code in a verdict's direction, in percent and without its sign.
fn largest(cores: &[CoreChange], verdict: Verdict) -> f64 {
    cores.iter().map(|core| verdict.sign() * core.gated(false)).fold(0.0, f64::max)
}

/// How many old iterations a new one stands for.
fn work(sides: [Side; 2], traces: [&Trace; 2]) -> Result<f64, String> {
    if traces.iter().any(|trace| !trace.path.closed) || same_code(traces[0].instructions(), traces[1].instructions()) {
        return Ok(1.0);
    }
    let [Some(old), Some(new)] = [0, 1].map(|side| sides[side].0.work(sides[side].1, &traces[side].path)) else {
        return Ok(1.0);
    };
    let ratio = work::ratio(&new, &old).ok_or(UNCLEAR_WORK)?;
    // A loop that was unrolled has more instructions, and one that was widened has more bytes.
    let [shorter, longer] =
        [usize::min, usize::max].map(|pick| pick(traces[0].path.steps.len(), traces[1].path.steps.len()));
    let is_as_before = old.bytes == new.bytes && old.bytes > 0 && 4 * longer <= 5 * shorter;
    if ratio != 1.0 && is_as_before { Err(OTHER_UNIT.into()) } else { Ok(ratio) }
}
