//! Compares whole calls of two versions of a function, which needs no pairing of their loops.

use super::build::Function;
use super::change::changes;
use super::timing::{Depth, Figures, Timer, Timing};
use super::trace::{Side, Trace, is_conditional};
use super::{Change, Scope, Verdict, Version, names};
use crate::call::{self, Amount, Arguments, Call, Caller, Obstacle, Place};
use crate::paths::Weigher;
use crate::regions::{Choices, Path, Region, Step, start_at_top};
use cyclescope_report::Request;
use std::collections::{BTreeSet, HashSet};

/// The value of every count: large enough for the main loop to dominate, and small enough for the data to fit in L1.
const COUNT: u64 = 1000;

/// Counts that lead into the loops for remainders and for short inputs.
const ODD_COUNTS: [u64; 4] = [1023, 63, 15, 3];

/// A call without counts that executes more than this is counting to a placeholder.
const MOST_FIXED_INSTRUCTIONS: f64 = 1e10;

/// The comparison of two calls.
pub struct Calls {
    pub change: Change,
    /// The entries of the loops of each version that the calls stand for.
    reached: [HashSet<usize>; 2],
}

impl Calls {
    /// Whether the call of the old (0) or new (1) version stands for one of its loops.
    pub fn stand_for(&self, side: usize, region: &Region) -> bool {
        self.reached[side].contains(&region.entry)
    }
}

/// One version's call.
struct Followed<'a> {
    function: &'a Function<'a>,
    call: Call,
    /// Keeps it out of its callees, so that a listing and a binary give the same figures.
    unfollowed: Vec<(usize, f64)>,
    reached: HashSet<usize>,
}

/// Compares calls with the same arguments, if counts are all that decides how often the loops run. Counts in memory
/// are given only `with_fields`.
pub fn compare(timer: &mut Timer, sides: [Side; 2], with_fields: bool) -> Option<Calls> {
    // A specialised copy takes other arguments than its original.
    if names::specialisations(sides[0].0.name).ne(names::specialisations(sides[1].0.name)) {
        return None;
    }
    let [old, new] = sides.map(|(function, whole)| function.survey(whole, |survey| counts(&survey.call)));
    let (old, new) = (old?, new?);
    // A placeholder fails checks for overlap, so that a pointer can pass for a count in one version.
    let shared: Vec<_> = old.iter().copied().filter(|place| new.contains(place)).collect();
    let mut tried = vec![shared, old, new];
    tried.dedup();
    tried.retain(|places| with_fields || places.iter().all(|place| matches!(place, Place::Register(_))));
    let (places, [old, new]) =
        tried.iter().find_map(|places| Some((places, [follow(sides[0], places)?, follow(sides[1], places)?])))?;

    let traces = [old.main_path(), new.main_path()];
    let shift = traces[0].align().wrapping_sub(traces[1].align()) % 64;
    let (before, after) = (old.time(timer, &traces[0], 0), new.time(timer, &traces[1], 0));
    let unmoved = if shift == 0 { after.clone() } else { new.time(timer, &traces[1], shift) };
    let (cores, _) = changes(timer.cores, [&before, &after, &unmoved], 1.0, false, 0.0);
    let versions = [0, 1].map(|side| Version::new(sides[side].0.name.into(), &traces[side]));
    let given: Vec<_> = places.iter().map(|place| format!("{place}={COUNT}")).collect();
    let change = Change {
        scope: Scope::Call,
        given: Some(given.join(",")),
        ..Change::new(old.function.name, versions, [old.instructions(), new.instructions()], false, cores)
    };
    // Callees are not counted, so a new one can only confirm a slowdown.
    let (before, after) = (old.callees(), new.callees());
    let is_fair = before == after || before.is_subset(&after) && change.verdict == Verdict::Slower;
    (is_fair && !change.cores.is_empty()).then_some(Calls { change, reached: [old.reached, new.reached] })
}

/// The arguments of a call without values that may be counts.
fn counts(call: &Call) -> Option<Vec<Place>> {
    match call.trace.obstacle {
        Some(Obstacle::DataDecides(_)) => None,
        Some(_) if call.missing.is_empty() => None,
        _ => Some(call.missing.clone()),
    }
}

fn follow<'a>((function, whole): Side<'a>, places: &[Place]) -> Option<Followed<'a>> {
    let input = function.input();
    let code = &input.listing.instructions;
    let calls = function.span().filter(|&index| code[index].decoded.is_call_near());
    let unfollowed: Vec<_> = calls.map(|index| (index, 0.0)).collect();
    let mut caller = Caller::new(input, whole, Choices { taken: &unfollowed, ..Choices::default() });
    let call = Some(caller.call(&Arguments::default().with(places, Amount::number(COUNT)))).filter(Call::is_known)?;

    let mut reached = HashSet::new();
    let mut note = |call: &Call| {
        call.trace.whole.each_visit(1.0, &mut |visit, _| _ = reached.insert(input.outline.regions[visit.region].entry));
    };
    note(&call);
    // Two ends of a range that have one value leave nothing to do, and then the call stands for nothing.
    if !places.is_empty() {
        let longer = caller.again(&call, places, 2 * COUNT);
        (instructions(&longer) > instructions(&call)).then_some(())?;
        ODD_COUNTS.iter().for_each(|&count| note(&caller.again(&call, places, count)));
    } else if reached.is_empty() && whole.inner_loops > 0 || instructions(&call) > MOST_FIXED_INSTRUCTIONS {
        // Without counts, that is what the placeholders for its arguments made of it.
        return None;
    }
    // Outside the innermost loops a branch on data goes only one way, which may be another in each version.
    let guesses = |steps: Vec<Step>, known: Vec<_>| {
        steps.iter().filter(|step| is_conditional(&code[step.index])).count() > known.len()
    };
    let (whole, misses_loops) = (&call.trace.whole, function.loops().iter().any(|it| !reached.contains(&it.entry)));
    let mut may_stray = misses_loops && guesses(whole.steps().collect(), whole.known_directions(code));
    whole.each_visit(1.0, &mut |visit, _| {
        may_stray |= input.outline.regions[visit.region].inner_loops > 0
            && visit.passes.iter().any(|(pass, _)| guesses(pass.steps().collect(), pass.known_directions(code)));
    });
    (!may_stray).then_some(Followed { function, call, unfollowed, reached })
}

/// How many instructions a call executes.
fn instructions(call: &Call) -> f64 {
    call.trace.whole.steps().count() as f64 + call.trace.instructions_in_loops()
}

impl Followed<'_> {
    fn instructions(&self) -> f64 {
        instructions(&self.call)
    }

    fn callees(&self) -> BTreeSet<String> {
        let code = &self.function.code.listing.instructions;
        self.call.trace.uncounted.iter().map(|&index| names::callee(&code[index])).collect()
    }

    /// The way round the loop that executes the most instructions, or else through the function.
    fn main_path(&self) -> Trace {
        let pass = self.call.trace.main_loop().map_or(&self.call.trace.whole, |(_, pass)| pass);
        let mut path = Path { steps: pass.steps().collect(), closed: pass.closed, ..Path::default() };
        if path.closed {
            start_at_top(&mut path.steps);
        } else if path.steps.is_empty() {
            path.steps.extend(self.call.trace.pieces().iter().filter_map(|piece| piece.step()));
        }
        Trace::new(&self.function.code, path)
    }

    /// The call's cycles, which are taken to be as sure as those of its main path.
    fn time(&self, timer: &mut Timer, main: &Trace, shift: u8) -> Timing {
        let (input, request) = (self.function.input(), &Request::default());
        let choices = Choices { taken: &self.unfollowed, ..Choices::default() };
        let mains = timer.time(main, shift, Depth::Ranges);
        let on_core = |(&core, main): (_, Result<Figures, String>)| {
            let Figures { estimate, uops } = main?;
            let mut weigher =
                Weigher { input, explainer: &mut timer.explainer, core, request, forks: Default::default() };
            let cycles = call::cycles(&self.call, &mut weigher, choices, shift).map_err(|error| error.message)?;
            Ok(Figures { estimate: estimate.times(cycles / estimate.cycles), uops })
        };
        timer.cores.iter().zip(mains).map(on_core).collect()
    }
}
