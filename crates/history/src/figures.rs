//! The figures of each step from one build to the next. A store has those that today's model has worked out before.

use crate::snapshot::Snapshot;
use crate::{Progress, Store, lines};
use cyclescope::diff::{self, Digest, Pair};
use cyclescope_model::Core;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// What became of each function that did not keep both its name and its code.
pub type Figures = Vec<(Pair, Digest)>;

/// The key of a step's line. Only the same model on the same cores looks for it.
fn key([old, new]: [&Snapshot; 2], cores: &[&'static Core]) -> String {
    let ids: Vec<_> = cores.iter().map(|core| core.id).collect();
    format!("{}/{}", cyclescope::MODEL_VERSION, lines::id(format!("{} {} {}", old.id, new.id, ids.join(","))))
}

/// Works out the steps that the store lacks, by their keys.
pub fn missing(store: &Store, cores: &[&'static Core], progress: Progress) -> BTreeMap<String, Figures> {
    let steps = (0..store.builds.len()).map(|position| store.step_to(position));
    let mut steps: BTreeMap<_, _> =
        steps.filter(|[old, new]| old.id != new.id).map(|it| (key(it, cores), it)).collect();
    steps.retain(|key, _| !store.figures.contains_key(key));
    let count = steps.len();
    let work = |(key, step)| (key, work_out(step, cores));
    steps.into_par_iter().map(work).inspect(|_| progress(count)).collect()
}

/// The figures of the step to each build, and the number of steps that had to be worked out.
pub fn all(store: &Store, cores: &[&'static Core], progress: Progress) -> (Vec<Figures>, usize) {
    let fresh = missing(store, cores, progress);
    let of_step = |position| {
        let (step, sizes) = (store.step_to(position), store.step_to(position).map(|it| it.functions().count()));
        let key = key(step, cores);
        let fits = |(pair, _): &(Pair, Digest)| (0..2).all(|side| pair[side].is_none_or(|index| index < sizes[side]));
        match store.figures.get(&key) {
            None => fresh.get(&key).cloned().unwrap_or_default(),
            Some(stored) => (serde_json::from_str::<Figures>(stored).ok().filter(|all| all.iter().all(fits)))
                .unwrap_or_else(|| work_out(step, cores)),
        }
    };
    ((0..store.builds.len()).into_par_iter().map(of_step).collect(), fresh.len())
}

fn work_out(step: [&Snapshot; 2], cores: &[&'static Core]) -> Figures {
    let ([old, new], entries) = (step.map(Snapshot::build), step.map(Snapshot::entries));
    let of_pair = |pair: Pair| match [0, 1].map(|side| pair[side].map(|index| entries[side][index])) {
        [Some(a), Some(b)] if a.code_id == b.code_id => (a.name != b.name).then(|| (pair, Digest::default())),
        _ => Some((pair, diff::digest([&old, &new], pair, cores))),
    };
    diff::pair([&old, &new]).into_par_iter().filter_map(of_pair).collect()
}
