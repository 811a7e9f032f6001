//! Every likely way through a region, and how often each is taken.

use super::path::Forked;
use super::{Choices, Error, Odds, Outline, Path, Region};
use cyclescope_asm::Listing;
use std::collections::HashMap;

/// The most paths that are listed, and the most instructions on all of them together.
const MOST_PATHS: usize = 32;
const MOST_STEPS: usize = 40_000;

/// A path that fewer iterations take than this is not likely.
const LEAST_SHARE: f64 = 0.002;

/// The ways through a region that its branches on data allow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LikelyPaths {
    /// Each path and its share of the iterations; these add up to 1. The first is that of [`Outline::path`].
    pub paths: Vec<(Path, f64)>,
    /// The branches on them that could go either way, by their index in the listing.
    pub forks: HashMap<usize, Odds>,
    /// Whether there were too many paths to list, so that these are a sample in which each branch keeps its odds.
    pub sampled: bool,
}

impl Outline {
    /// The likely ways through `region`, which must come from this outline of `listing`.
    pub fn likely_paths(&self, listing: &Listing, region: &Region, choices: &Choices) -> Result<LikelyPaths, Error> {
        let trace = |lean: &dyn Fn(usize, Odds) -> bool| self.forked_path(listing, region, choices, lean);
        let first = trace(&|_, odds| odds.is_taken())?;
        let most = (MOST_STEPS / first.path.steps.len()).clamp(2, MOST_PATHS);
        let mut likely = LikelyPaths::default();
        if !likely.list(&first, most, &trace) {
            likely = LikelyPaths { sampled: true, ..LikelyPaths::default() };
            likely.add(&first, 0.0);
            for draw in 0..most {
                let drawn = trace(&|branch, odds| (rank(branch, draw, most) as f64 + 0.5) / (most as f64) < odds.taken);
                drawn.iter().filter(|drawn| drawn.complete == first.complete).for_each(|drawn| likely.add(drawn, 1.0));
            }
        }
        let total: f64 = likely.paths.iter().map(|(_, share)| share).sum();
        if total > 0.0 {
            likely.paths.iter_mut().for_each(|(_, share)| *share /= total);
        } else {
            likely.paths[0].1 = 1.0;
        }
        likely.paths[1..].sort_by_cached_key(|path| std::cmp::Reverse(path.1.to_bits()));
        Ok(likely)
    }
}

/// Traces a path on which each fork goes the way that the given function says.
type Trace<'a> = dyn Fn(&dyn Fn(usize, Odds) -> bool) -> Result<Forked, Error> + 'a;

impl From<Path> for LikelyPaths {
    /// One path that every iteration takes.
    fn from(path: Path) -> Self {
        Self { paths: vec![(path, 1.0)], ..Self::default() }
    }
}

impl LikelyPaths {
    /// Adds every likely path, unless there are more than `most`.
    fn list(&mut self, first: &Forked, most: usize, trace: &Trace) -> bool {
        // Each path, and how many of its forks were settled before it was traced.
        let mut pending = vec![(first.clone(), 0)];
        let mut traced = 1;
        while let Some((forked, settled)) = pending.pop() {
            let mut share = 1.0;
            for (position, &(branch, taken, odds)) in forked.forks.iter().enumerate() {
                let this_way = if taken { odds.taken } else { 1.0 - odds.taken };
                if position >= settled && share * (1.0 - this_way) >= LEAST_SHARE {
                    traced += 1;
                    if traced > most {
                        return false;
                    }
                    let lean = |at, odds: Odds| match forked.forks[..=position].iter().find(|fork| fork.0 == at) {
                        Some(&(_, taken, _)) => taken != (at == branch),
                        None => odds.is_taken(),
                    };
                    let other = trace(&lean).ok().filter(|other| other.complete && other.path != forked.path);
                    pending.extend(other.map(|other| (other, position + 1)));
                }
                share *= this_way;
            }
            self.add(&forked, share);
        }
        true
    }

    fn add(&mut self, forked: &Forked, share: f64) {
        self.forks.extend(forked.forks.iter().map(|&(branch, _, odds)| (branch, odds)));
        match self.paths.iter_mut().find(|(path, _)| *path == forked.path) {
            Some((_, known)) => *known += share,
            None => self.paths.push((forked.path.clone(), share)),
        }
    }
}

/// The place of a draw in an order of all draws that is shuffled anew for each branch: a Latin hypercube.
fn rank(branch: usize, draw: usize, draws: usize) -> usize {
    let key = |draw: usize| {
        let mixed = (((branch as u64) << 8) + draw as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    (0..draws).filter(|&other| key(other) < key(draw)).count()
}
