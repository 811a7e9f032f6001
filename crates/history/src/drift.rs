//! Compares earlier versions directly with the last, which shows what many steps add up to, each too small to be clear.

use crate::report::{Changes, Function, Report, Version};
use crate::snapshot::Snapshot;
use cyclescope::diff;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};

/// A function's position in the report, and the id of some code of it.
type Key<'a> = (usize, &'a str);

impl Report<'_> {
    /// The drift since each of some commits of the main line. A function that came later counts from its first version.
    /// Where several commits have the same version, it is compared as the first of them has it.
    pub fn drift(&self, commits: &[usize]) -> Changes {
        let mut wanted = BTreeMap::<Key, (&Version, Vec<usize>)>::new();
        for &commit in commits {
            self.outdated(commit).for_each(|(key, it)| wanted.entry(key).or_insert((it, Vec::new())).1.push(commit));
        }
        let last = self.commits.len() - 1;
        let latest = &self.store.builds[last].snapshot;
        let new = latest.build();
        let compare = |((function, _), (version, since)): (Key, (&Version, Vec<usize>))| {
            let function: &Function = &self.functions[function];
            // A function that was away at that commit counts from before it went.
            let (from, snapshot, index) = [since[0], version.commit].into_iter().find_map(|commit| {
                let snapshot = &self.store.builds[commit].snapshot;
                Some((commit, snapshot, index_of(version, snapshot)?))
            })?;
            let pair = [Some(index), Some(index_of(function.versions.last()?, latest)?)];
            Some((diff::digest([&snapshot.build(), &new], pair, self.cores), function, from, since))
        };
        let mut drift = Changes::default();
        for (digest, function, from, since) in wanted.into_par_iter().filter_map(compare).collect::<Vec<_>>() {
            drift.add(&digest, &function.name, [from, last], &since);
        }
        drift.sorted()
    }

    /// Commits of the main line whose drift takes comparing at most this many stored bytes, besides that of `first`.
    /// They are spread over the line, and most are recent.
    pub fn affordable(&self, first: usize, mut bytes: usize) -> Vec<usize> {
        let line = &self.main_line;
        // By halving, any number of them is spread evenly. Those 1, 2, 4 and so on before the last come first.
        let mut ages: Vec<usize> = (0..line.len()).collect();
        ages.sort_by_key(|&age| {
            (age + 1 < line.len(), !age.is_power_of_two(), std::cmp::Reverse(age.trailing_zeros()))
        });
        let mut known: HashSet<Key> = self.outdated(first).map(|(key, _)| key).collect();
        let mut chosen = vec![first];
        for commit in ages.into_iter().map(|age| line[line.len() - 1 - age]).filter(|&commit| commit != first) {
            let fresh: Vec<_> = self.outdated(commit).map(|(key, _)| key).filter(|key| !known.contains(key)).collect();
            if let Some(left) = bytes.checked_sub(fresh.iter().map(|(_, id)| self.store.codes[*id].len()).sum()) {
                bytes = left;
                known.extend(fresh);
                chosen.push(commit);
            }
        }
        chosen
    }

    /// The versions at a commit that differ from the last.
    fn outdated(&self, commit: usize) -> impl Iterator<Item = (Key<'_>, &Version)> {
        let present = self.functions.iter().enumerate().filter(|(_, function)| !function.is_removed);
        present.filter_map(move |(position, Function { versions, .. })| {
            let version = &versions[versions.partition_point(|it| it.commit <= commit).saturating_sub(1)];
            (version.code_id != versions.last()?.code_id).then_some(((position, &*version.code_id), version))
        })
    }
}

fn index_of(version: &Version, snapshot: &Snapshot) -> Option<usize> {
    snapshot.functions().position(|(entry, _)| entry.name == version.name && entry.code_id == version.code_id)
}
