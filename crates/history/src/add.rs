//! Appends a build to a store.

use crate::file::Locked;
use crate::lines::{self, BuildLine, Commit};
use crate::snapshot::Packed;
use crate::{Progress, Store, figures};
use anyhow::{Context, Result, ensure};
use cyclescope::diff::Build;
use cyclescope_model::Core;
use std::collections::HashSet;
use std::path::Path;

/// A build to add.
pub struct Addition<'a> {
    /// Its functions.
    pub build: &'a Build,
    /// One without a time is taken to follow the store's last.
    pub commit: Commit,
    /// By default, those of the build that was added last.
    pub cores: Option<Vec<&'static Core>>,
    /// Whether it may take the place of another build of its commit.
    pub replaces: bool,
}

/// What [`add`] did.
pub struct Added {
    /// Whether there was no store before.
    pub is_first: bool,
    /// Whether the store had this very build of the commit.
    pub was_there: bool,
    /// How many functions the build has.
    pub functions: usize,
    /// How many of them had code that the store lacked.
    pub new_functions: usize,
    /// What is wrong with the store or the build.
    pub warnings: Vec<String>,
}

/// Appends a build, then the figures of every step that has none from today's model.
///
/// The build is on the disk before any figure is worked out, and the file is not locked meanwhile.
pub fn add(path: &Path, addition: Addition, progress: Progress) -> Result<Added> {
    let packed = Packed::new(addition.build);
    let mut warnings = packed.left_out.clone();
    ensure!(!packed.codes.is_empty(), "no function can be stored; {}", warnings.first().map_or("", |it| it));
    let mut add = || -> Result<_> {
        let (added, cores) = append_build(Locked::for_writing(path)?, &addition, &packed)?;
        let mut store = Store::read(path)?;
        warnings.append(&mut store.warnings);
        let missing = figures::missing(&store, &cores, progress);
        let file = Locked::for_writing(path)?;
        // Another writer may have worked out the same.
        let keys: HashSet<_> = file.text.lines().filter_map(stored_key).collect();
        let fresh = missing.iter().filter(|(key, _)| !keys.contains(key.as_str()));
        let records: String =
            fresh.map(|(key, figures)| lines::record("figures", key, &lines::json(figures))).collect();
        file.append(&records)?;
        Ok(added)
    };
    let added = add().with_context(|| format!("cannot add to {}", path.display()))?;
    Ok(Added { warnings, ..added })
}

fn stored_key(line: &str) -> Option<&str> {
    match line.starts_with("figures ").then(|| lines::Line::read(line))? {
        lines::Line::Record { key, .. } => Some(key),
        _ => None,
    }
}

fn append_build(file: Locked, addition: &Addition, packed: &Packed) -> Result<(Added, Vec<&'static Core>)> {
    let store = Store::parse(&file.text)?;
    let cores = addition.cores.clone().map_or_else(|| store.cores(), Ok)?;
    let cpu = cores.iter().map(|core| core.id).collect::<Vec<_>>().join(",");
    let mut line = BuildLine { commit: addition.commit.clone(), cpu, groups: packed.references.clone() };
    let earlier = store.builds.iter().map(|build| &build.line).find(|it| it.commit.id == line.commit.id);
    let was_there = earlier.is_some_and(|earlier| earlier.groups == line.groups);
    ensure!(
        earlier.is_none() || was_there || addition.replaces,
        "it has another build of {}; give each binary a store of its own, or use --replace",
        line.commit.id
    );
    if line.commit.time.is_none() {
        let parent = store.commits().last().map(|last| last.id.clone());
        line.commit = earlier.map_or(Commit { parent, ..line.commit }, |earlier| earlier.commit.clone());
    }

    // A line comes after those that it refers to, so that a build is either whole or absent.
    let (mut records, mut new_codes) = (String::new(), HashSet::new());
    for (id, code) in packed.codes.iter().filter(|(id, _)| !store.codes.contains_key(id) && new_codes.insert(id)) {
        records += &lines::record("code", id, &lines::compress(code));
    }
    for (id, value) in packed.groups.iter().filter(|(id, _)| !store.groups.contains_key(id)) {
        records += &lines::record("group", id, value);
    }
    if !was_there || store.cpu.as_ref() != Some(&line.cpu) {
        records += &lines::record("build", &lines::id(&line.groups), &lines::json(&line));
    }
    let (functions, new_functions) = (packed.codes.len(), new_codes.len());
    let added = Added { is_first: file.is_empty(), was_there, functions, new_functions, warnings: Vec::new() };
    file.append(&records)?;
    Ok((added, cores))
}
