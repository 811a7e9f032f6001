//! The likely paths through two versions of a region, and which of them are the same path.

use super::names;
use super::pairing::best_first;
use super::trace::{Side, Trace, is_conditional, trace};
use crate::regions::{Choices, Kind, Path};
use std::collections::BTreeSet;

/// The likely paths through one version.
pub struct Ways {
    /// The likeliest comes first. There is at least one.
    pub traces: Vec<Trace>,
    /// The share of the iterations that takes each.
    pub shares: Vec<f64>,
    /// Whether there were too many to list.
    pub sampled: bool,
}

impl Ways {
    /// The likeliest path alone.
    pub fn likeliest((function, region): Side) -> Result<Self, String> {
        Ok(Self { traces: vec![trace(&function.code, region, &[])?], shares: vec![1.0], sampled: false })
    }

    /// Every likely path. Those through a function leave out its loops.
    pub fn all((function, region): Side) -> Result<Self, String> {
        let (code, choices) = (&function.code, Choices { follow_calls: Some(false), ..Choices::default() });
        let likely = code.outline.likely_paths(&code.listing, region, &choices).map_err(|error| error.to_string())?;
        let mut ways = Self { traces: Vec::new(), shares: Vec::new(), sampled: likely.sampled };
        likely.paths.into_iter().for_each(|(path, share)| ways.add((function, region), path, share));
        if ways.traces.is_empty() { Err("it has no instructions".into()) } else { Ok(ways) }
    }

    fn add(&mut self, (function, region): Side, path: Path, share: f64) {
        let trace = Trace::new(&function.code, own_part((function, region), path));
        match self.traces.iter().position(|known| known.path == trace.path) {
            Some(known) => self.shares[known] += share,
            None if trace.path.steps.is_empty() => {}
            None => {
                self.traces.push(trace);
                self.shares.push(share);
            }
        }
    }

    /// The calls on all paths together.
    pub fn calls(&self) -> usize {
        self.traces.iter().flat_map(Trace::calls).count()
    }

    /// The stems of the functions that the paths call.
    pub fn callees(&self) -> BTreeSet<String> {
        self.traces.iter().flat_map(Trace::calls).map(names::callee).collect()
    }

    /// The paths of the new version that stand for each of these, if both versions branch alike.
    pub fn counterparts(&self, new: &Self, sides: [Side; 2]) -> Option<Self> {
        let traces = match [self.sampled, new.sampled] {
            [false, false] if self.traces.len() == 1 && new.traces.len() == 1 => new.traces.clone(),
            [false, false] if self.traces.len() == new.traces.len() => {
                self.mirrored(sides).unwrap_or_else(|| self.most_alike(new))
            }
            [true, true] => self.mirrored(sides)?,
            _ => return None,
        };
        Some(Self { traces, shares: self.shares.clone(), sampled: self.sampled })
    }

    fn most_alike(&self, new: &Self) -> Vec<Trace> {
        let [old_shapes, new_shapes] = [self, new].map(|it| it.traces.iter().map(Trace::shape).collect::<Vec<_>>());
        let positions = (0..old_shapes.len()).flat_map(|i| (0..new_shapes.len()).map(move |j| [i, j]));
        // Between paths that are equally alike, the order decides.
        let score = |[i, j]: [usize; 2]| old_shapes[i].similarity(&new_shapes[j]) + if i == j { 1e-6 } else { 0.0 };
        let mut pairs = best_first(positions.map(|pair| (score(pair), pair)).collect());
        pairs.sort_unstable();
        pairs.into_iter().map(|[_, j]| new.traces[j].clone()).collect()
    }

    /// The new version sent the same ways as the old, if it has the same branches. That holds even where two samples
    /// have different paths, or where every field has moved so that no two paths are alike.
    fn mirrored(&self, sides: [Side; 2]) -> Option<Vec<Trace>> {
        let branches = sides.map(|(function, region)| {
            region
                .instructions
                .clone()
                .filter(|&index| is_conditional(&function.instructions()[index]))
                .collect::<Vec<_>>()
        });
        let skeleton = |side: usize| {
            let (code, branches) = (sides[side].0.instructions(), &branches[side]);
            let rank = move |target| branches.partition_point(|&branch| branch < target);
            branches.iter().map(move |&index| (code[index].decoded.mnemonic(), code[index].target.map(rank)))
        };
        let mirror = |old: &Trace| {
            let steps = old.path.steps.iter().rev();
            let taken =
                steps.filter_map(|it| Some((branches[1][branches[0].binary_search(&it.index).ok()?], it.taken)));
            let taken: Vec<_> = taken.map(|(index, taken)| (index, f64::from(taken))).collect();
            let path = own_part(sides[1], trace(&sides[1].0.code, sides[1].1, &taken).ok()?.path);
            (path.closed == old.path.closed && !path.steps.is_empty()).then(|| Trace::new(&sides[1].0.code, path))
        };
        skeleton(0).eq(skeleton(1)).then(|| self.traces.iter().map(mirror).collect())?
    }
}

/// A path through a function without what lies in its loops. Any other path stays whole.
fn own_part((function, region): Side, mut path: Path) -> Path {
    if region.kind == Kind::Function {
        let is_outside = |index| !function.code.outline.is_in_loop(index);
        path.steps.retain(|step| is_outside(step.index));
        path.uncounted_calls.retain(|&index| is_outside(index));
    }
    path
}
