//! Decides which function of one build is which of the other.
//!
//! A name decides only where each build has one function of that name. Otherwise the code does, and never the order,
//! which is the linker's.

use super::Build;
use super::names::stem;
use super::pairing::{Pair, best_first, with_leftovers};
use super::shape::{Shape, fingerprint};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

/// How alike two functions must be if they share their name with others, and if they have none.
const MIN_NAMESAKE_SIMILARITY: f64 = 0.5;
const MIN_NAMELESS_SIMILARITY: f64 = 0.7;

/// Similarities that are closer than this do not decide between two partners.
const CLOSE: f64 = 0.02;

/// How many of the functions nearest in size each one is tried with, either way, which keeps the work linear.
const WINDOW: usize = 64;

/// What pairing knows of a function.
struct Candidate<'a> {
    index: usize,
    name: &'a str,
    fingerprint: u64,
    size: usize,
    shape: Shape,
}

/// The old and the new functions that have no partner yet.
type Waiting<'a> = [Vec<Candidate<'a>>; 2];

/// Pairs the functions of two builds. Two lone functions pair whatever their names.
pub fn pair(builds: [&Build; 2]) -> Vec<Pair> {
    let [old, new] = builds.map(|build| build.names().len());
    if [old, new] == [1, 1] {
        return vec![[Some(0); 2]];
    }
    let mut groups: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, build) in builds.iter().enumerate() {
        build.names().iter().zip(0..).for_each(|(name, index)| groups.entry(stem(name)).or_default()[side].push(index));
    }
    let paired: Vec<_> = groups.par_iter().map(|(stem, members)| pair_group(builds, stem, members)).collect();
    let (mut pairs, mut rest) = (Vec::new(), Waiting::default());
    for (found, left) in paired {
        pairs.extend(found);
        rest.iter_mut().zip(left).for_each(|(rest, left)| rest.extend(left));
    }
    // These were renamed.
    pairs.extend(take_equal(&mut rest, |it| ("", it.fingerprint)));
    let mut partners = vec![None; old];
    pairs.into_iter().for_each(|[old, new]| partners[old] = Some(new));
    with_leftovers(&partners, new)
}

/// The pairs among the functions with one stem, and those that are left.
fn pair_group<'a>(builds: [&'a Build; 2], stem: &str, members: &[Vec<usize>; 2]) -> (Vec<[usize; 2]>, Waiting<'a>) {
    let is_named = !stem.is_empty();
    if let ([old], [new], true) = (&members[0][..], &members[1][..], is_named) {
        return (vec![[*old, *new]], Waiting::default());
    }
    let mut waiting: Waiting =
        [0, 1].map(|side| members[side].par_iter().map(|&index| candidate(builds[side], index)).collect());
    let mut pairs = take_equal(&mut waiting, |it| (it.name, it.fingerprint));
    pairs.extend(take_equal(&mut waiting, |it| ("", it.fingerprint)));
    let least = match waiting.each_ref().map(Vec::len) {
        _ if !is_named => MIN_NAMELESS_SIMILARITY,
        [1, 1] if members[0].len() == members[1].len() => 0.0,
        _ => MIN_NAMESAKE_SIMILARITY,
    };
    pairs.extend(take_alike(&mut waiting, least, is_named));
    (pairs, waiting)
}

fn candidate(build: &Build, index: usize) -> Candidate<'_> {
    let function = build.function(index);
    let (code, span) = (function.instructions(), function.span());
    let (name, size, shape) = (function.name, span.len(), Shape::of(code[span.clone()].iter()));
    Candidate { index, name, fingerprint: fingerprint(code, span), size, shape }
}

/// Takes out the pairs whose keys are equal.
fn take_equal<'a>(waiting: &mut Waiting<'a>, key: impl Fn(&Candidate<'a>) -> (&'a str, u64)) -> Vec<[usize; 2]> {
    let mut by_key: HashMap<_, VecDeque<usize>> = HashMap::new();
    waiting[1].iter().zip(0..).for_each(|(new, position)| by_key.entry(key(new)).or_default().push_back(position));
    let partner = |(position, old)| Some([position, by_key.get_mut(&key(old))?.pop_front()?]);
    let positions = waiting[0].iter().enumerate().filter_map(partner).collect();
    take(waiting, positions)
}

/// Takes out the pairs that are at least this alike, the most alike first.
fn take_alike(waiting: &mut Waiting, least: f64, is_named: bool) -> Vec<[usize; 2]> {
    waiting.iter_mut().for_each(|side| side.sort_by_key(|it| (it.size, it.fingerprint)));
    let mut scored = Vec::new();
    for (i, old) in waiting[0].iter().enumerate() {
        let centre = waiting[1].partition_point(|new| new.size < old.size);
        for (j, new) in waiting[1].iter().enumerate().take(centre + WINDOW).skip(centre.saturating_sub(WINDOW)) {
            // Of the functions with one stem, the one with the very same name is likelier.
            let is_telling = is_named && old.name == new.name && !old.name.contains('#');
            let has_other_names = || waiting[1].iter().any(|it| it.name != new.name && !it.name.contains('#'));
            let score = old.shape.similarity(&new.shape) + if is_telling && has_other_names() { 0.25 } else { 0.0 };
            scored.extend((score >= least).then_some((score, [i, j])));
        }
    }
    let positions = unrivalled(waiting, scored);
    take(waiting, positions)
}

/// The best pairs, without those in which a function could as well have had another partner. The instances of a generic
/// function have one name and much the same shape.
fn unrivalled(waiting: &Waiting, scored: Vec<(f64, [usize; 2])>) -> Vec<[usize; 2]> {
    let scores: HashMap<_, _> = scored.iter().map(|&(score, pair)| (pair, score)).collect();
    let mut pairs = best_first(scored);
    let pair_of = [0, 1].map(|side| pairs.iter().map(|&pair| (pair[side], pair)).collect::<HashMap<_, _>>());
    let mut doubtful = HashSet::new();
    for ((rival, score), side) in scores.iter().flat_map(|it| [(it, 0), (it, 1)]) {
        let is_as_good = |pair: &&[usize; 2]| scores[*pair] < score + CLOSE;
        let Some(&pair) = pair_of[side].get(&rival[side]).filter(is_as_good) else { continue };
        let [partner, other] = [pair, *rival].map(|it| waiting[1 - side][it[1 - side]].fingerprint);
        if partner != other && pair_of[1 - side].get(&rival[1 - side]).is_none_or(|its| is_as_good(&its)) {
            doubtful.insert(pair);
        }
    }
    pairs.retain(|pair| !doubtful.contains(pair));
    pairs
}

/// Takes out the pairs at some positions, and gives their indices in their builds.
fn take(waiting: &mut Waiting, positions: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
    let mut slots = std::mem::take(waiting).map(|side| side.into_iter().map(Some).collect::<Vec<_>>());
    let mut indices = |[old, new]: [usize; 2]| Some([slots[0][old].take()?.index, slots[1][new].take()?.index]);
    let pairs = positions.into_iter().filter_map(&mut indices).collect();
    *waiting = slots.map(|side| side.into_iter().flatten().collect());
    pairs
}
