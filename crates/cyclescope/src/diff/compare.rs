//! Compares one function's two versions: loop by loop if those are like for like, and else as whole calls.

use super::build::{Function, NumberedListing};
use super::calls::{self, Calls};
use super::judge::{self, Outcome};
use super::pairing::{self, Candidate, Pair};
use super::partners::Partners;
use super::report::Extent;
use super::shape::{Shape, fingerprint, same_code};
use super::timing::Timer;
use super::trace::{Side, trace};
use super::versus::OTHER_UNIT;
use super::{Diff, Skipped, Unpaired, Verdict, names};

/// How much of a loop its pairing looks at, which keeps deep nests linear.
const MAX_SHAPE_INSTRUCTIONS: usize = 2000;

/// This many cycles before or after a loop hide behind the loop's own.
const HIDDEN_CYCLES: f64 = 3.0;

/// How often a loop is taken to run where that is not known.
pub const TYPICAL_TRIPS: f64 = 100.0;

/// What is found about one function.
#[derive(Default)]
struct Findings {
    diff: Diff,
    extent: Extent,
}

/// A loop of either version or of both, and how they compare if it is in both.
struct Loop<'a> {
    sides: [Option<Side<'a>>; 2],
    outcome: Option<Result<Outcome, String>>,
}

pub fn functions(timer: &mut Timer, old: Option<Function>, new: Option<Function>) -> Diff {
    timer.forget();
    let mut findings = Findings::default();
    let unpaired =
        |it: &Function| Unpaired { name: it.name.into(), is_loop: false, instructions: it.span().len() as u32 };
    if let (Some(old), Some(new)) = (&old, &new) {
        let [old_print, new_print] = [old, new].map(|it| fingerprint(it.instructions(), it.span()));
        let is_same = old_print == new_print;
        if let Err(reason) = both(timer, old, new, is_same, &mut findings) {
            findings.add(old.name, old.span().len() + new.span().len(), Err(reason));
        }
        // What cannot be run or decoded is no gap in the comparison, as long as it is the same in both builds.
        if is_same {
            findings.extent.uncompared = 0;
        }
    } else {
        findings.diff.removed.extend(old.as_ref().map(unpaired));
        findings.diff.added.extend(new.as_ref().map(unpaired));
    }
    let Findings { mut diff, extent } = findings;
    diff.extents.extend(old.map(|old| Extent { function: old.name.into(), ..extent }));
    diff
}

fn both(
    timer: &mut Timer,
    old: &Function,
    new: &Function,
    is_same: bool,
    findings: &mut Findings,
) -> Result<(), String> {
    let wholes = [(old, old.whole()?), (new, new.whole()?)];
    let cases = [old, new].map(Function::other_cases);
    if !is_same && !same_code(cases[0].iter().copied(), cases[1].iter().copied()) {
        let reason = "the cases of a jump table changed, and only the first is compared";
        findings.add(old.name, cases[0].len() + cases[1].len(), Err(reason.into()));
    }
    if old.loops().is_empty() && new.loops().is_empty() {
        let size = old.span().len() + new.span().len();
        findings.add(old.name, size, judge::regions(timer, wholes, 0.0));
        return Ok(());
    }
    // A function that only one version calls may be inlined in the other, and its loops with it.
    let callees = [old.callees_not_in(new), new.callees_not_in(old)];
    let mut loops = compare_loops(timer, [(old, &callees[0]), (new, &callees[1])], is_same);
    let is_like_for_like = loops.iter().all(|it| {
        let is_own = it.sides.iter().zip([old, new]).all(|(side, own)| side.is_some_and(|it| std::ptr::eq(it.0, own)));
        is_own && it.outcome.as_ref().is_some_and(is_same_work)
    });

    // A count in a struct is the library's own, and may have changed its unit.
    let has_other_unit = loops.iter().any(|it| matches!(&it.outcome, Some(Err(reason)) if reason == OTHER_UNIT));
    let calls = if is_same { None } else { calls::compare(timer, wholes, !has_other_unit) };
    let is_slower = |it: &Loop| it.change().is_some_and(|change| change.verdict == Verdict::Slower);
    let mut is_called = false;
    if let Some(mut calls) = calls {
        // An outer loop's own figure, with one trip of each inner loop, says less than the call does.
        let gives_way = |it: &Loop| it.is_in(&calls) && (!is_like_for_like || it.is_outer() && it.change().is_some());
        let replaced: Vec<_> = loops.extract_if(.., |it| gives_way(it)).collect();
        is_called = !replaced.is_empty() || calls.change.verdict == Verdict::Slower && !loops.iter().any(is_slower);
        if is_called {
            let names = replaced.iter().filter_map(|it| Some(it.sides[0]?.1.name.clone()));
            calls.change.covers = names.chain((!is_like_for_like).then(|| names::outside(old.name))).collect();
            let size = replaced.iter().map(Loop::size).sum();
            findings.add(old.name, size, Ok(Outcome::Changed(Box::new(calls.change), None)));
        } else {
            findings.diff.other_calls.push(calls.change);
        }
    }
    if is_like_for_like && !is_same {
        compare_outside(timer, wholes, &loops, is_called, findings);
    }
    for it in loops {
        let unpaired = |(_, it): Side| Unpaired { name: it.name.clone(), is_loop: true, instructions: it.size as u32 };
        let size = it.size();
        if let (Some((_, region)), Some(outcome)) = (it.sides[0], it.outcome) {
            findings.add(&region.name, size, outcome);
        } else {
            findings.diff.removed.extend(it.sides[0].map(unpaired));
            findings.diff.added.extend(it.sides[1].map(unpaired));
            findings.extent.uncompared += size;
        }
    }
    Ok(())
}

/// Adds the comparison of what a function does outside its loops, if that has changed.
fn compare_outside(timer: &mut Timer, wholes: [Side; 2], loops: &[Loop], is_called: bool, findings: &mut Findings) {
    let [old, new] = wholes.map(|(function, _)| function.outside_loops());
    if same_code(old.iter().copied(), new.iter().copied()) || old.is_empty() || new.is_empty() {
        return;
    }
    // Work that was moved out of a loop, or into one, shows there.
    let cores = loops.iter().filter_map(Loop::change).flat_map(|change| &change.overall);
    let gain = cores.map(|core| core.cycles[0] - core.cycles[1]).fold(0.0, f64::max);
    let outcome = judge::regions(timer, wholes, HIDDEN_CYCLES + TYPICAL_TRIPS * gain);
    let says_more = match &outcome {
        Ok(outcome) => outcome.change().is_some_and(|change| change.verdict != Verdict::Same),
        Err(_) => !is_called,
    };
    if says_more {
        findings.add(&names::outside(wholes[0].0.name), old.len() + new.len(), outcome);
    }
}

/// Pairs the loops of a function and of some callees, and compares each pair.
fn compare_loops<'a>(
    timer: &mut Timer,
    versions: [(&'a Function<'a>, &'a [Function<'a>]); 2],
    is_same: bool,
) -> Vec<Loop<'a>> {
    let own = versions.map(|(function, _)| function.loops().len());
    let loops = versions.map(|(function, callees)| {
        let functions = std::iter::once(function).chain(callees);
        functions.flat_map(|it| it.loops().into_iter().map(move |region| (it, region))).collect::<Vec<Side>>()
    });
    let candidates = (!is_same || own[0] != own[1]).then(|| [0, 1].map(|side| candidates(&loops[side], own[side])));
    let pairs: Vec<Pair> = match &candidates {
        Some([old, new]) => pairing::loops(old, new),
        None => (0..own[0]).map(|index| [Some(index); 2]).collect(),
    };
    let partners = candidates.as_ref().map(|[old, new]| Partners::new([old, new], &pairs));
    // An outer loop's path runs each inner loop once, so it is comparable only if its inner loops are. Those come
    // later in the list, so go through it backwards.
    let mut like_for_like = loops.each_ref().map(|loops| vec![false; loops.len()]);
    let mut compare = |i: usize, j: usize| {
        let (a, b) = (loops[0][i].1, loops[1][j].1);
        let inner = [&like_for_like[0][i + 1..][..a.inner_loops], &like_for_like[1][j + 1..][..b.inner_loops]];
        if a.inner_loops != b.inner_loops || inner.iter().any(|alike| alike.contains(&false)) {
            return Err("the loops inside it were restructured".into());
        } else if partners.as_ref().is_some_and(|partners| !partners.are_sure([i, j])) {
            return Err("the function's loops were restructured, and this one has no sure partner".into());
        }
        let outcome = judge::regions(timer, [loops[0][i], loops[1][j]], 0.0);
        (like_for_like[0][i], like_for_like[1][j]) = (is_same_work(&outcome), is_same_work(&outcome));
        outcome
    };
    let concerns_it = |pair: &&Pair| (0..2).any(|side| pair[side].is_some_and(|index| index < own[side]));
    let compared = pairs.iter().rev().filter(concerns_it).map(|pair| Loop {
        sides: [0, 1].map(|side| pair[side].map(|index| loops[side][index])),
        outcome: pair[0].zip(pair[1]).map(|(i, j)| compare(i, j)),
    });
    let mut compared: Vec<_> = compared.collect();
    compared.reverse();
    compared
}

fn is_same_work(outcome: &Result<Outcome, String>) -> bool {
    outcome.as_ref().is_ok_and(|outcome| outcome.change().is_none_or(|change| change.work == 1.0))
}

/// The first `own` loops are the function's, and the rest its callees'.
fn candidates(loops: &[Side], own: usize) -> Vec<Candidate> {
    let candidate = |(position, &(function, region)): (usize, &Side)| {
        let NumberedListing { listing, outline, .. } = &*function.code;
        let index = outline.index_of(region);
        let blocks = outline.block_of(region.instructions.start)..=outline.block_of(region.instructions.end - 1);
        let owned =
            outline.blocks[blocks].iter().filter(|block| (index..=index + region.inner_loops).contains(&block.region));
        let instructions = owned.flat_map(|block| &listing.instructions[block.instructions.clone()]);
        let innermost = region.inner_loops == 0;
        let trace = innermost.then(|| trace(&function.code, region, &[]).ok()).flatten();
        Candidate {
            shape: Shape::of(instructions.take(MAX_SHAPE_INSTRUCTIONS)),
            work: trace.and_then(|trace| function.work(region, &trace.path)),
            depth: region.depth,
            innermost,
            in_callee: position >= own,
        }
    };
    loops.iter().enumerate().map(candidate).collect()
}

impl Loop<'_> {
    fn change(&self) -> Option<&super::Change> {
        self.outcome.as_ref()?.as_ref().ok()?.change()
    }

    /// Its instructions in both versions.
    fn size(&self) -> usize {
        self.sides.iter().flatten().map(|(_, region)| region.size).sum()
    }

    fn is_outer(&self) -> bool {
        self.sides.iter().flatten().any(|(_, region)| region.inner_loops > 0)
    }

    fn is_in(&self, calls: &Calls) -> bool {
        (0..2).any(|side| self.sides[side].is_some_and(|(_, region)| calls.stand_for(side, region)))
    }
}

impl Findings {
    /// Records what became of a region that has `size` instructions in both versions together.
    fn add(&mut self, name: &str, size: usize, outcome: Result<Outcome, String>) {
        let skipped = |reason| Skipped { name: name.into(), reason };
        match outcome {
            Ok(Outcome::Unchanged(unchanged)) => {
                self.extent.unchanged += size;
                self.diff.unchanged.push(unchanged);
            }
            Ok(Outcome::Changed(change, lack)) => {
                *if change.same_code { &mut self.extent.unchanged } else { &mut self.extent.compared } += size;
                self.diff.changes.push(*change);
                self.diff.skipped.extend(lack.map(skipped));
            }
            Err(reason) => {
                self.extent.uncompared += size;
                self.diff.skipped.push(skipped(reason));
            }
        }
    }
}
