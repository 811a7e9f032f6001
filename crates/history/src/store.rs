//! What the lines of a store add up to: builds in the order of their commits.

use crate::file::Locked;
use crate::lines::{self, BuildLine, Commit, Line};
use crate::snapshot::{Entry, Group, Snapshot};
use anyhow::{Context, Result, bail, ensure};
use cyclescope_model::Core;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The builds of a project.
#[derive(Default)]
pub struct Store {
    /// Each comes after the one that it is compared with.
    pub(crate) builds: Vec<Stored>,
    /// The values of the other lines, by their keys.
    pub(crate) codes: HashMap<String, Arc<str>>,
    pub(crate) groups: HashMap<String, String>,
    pub(crate) figures: HashMap<String, String>,
    /// The ids of the cores that the last build was added for, with commas.
    pub(crate) cpu: Option<String>,
    /// What is wrong with the file.
    pub warnings: Vec<String>,
}

pub struct Stored {
    pub line: BuildLine,
    pub snapshot: Snapshot,
    /// The position of the build that it is compared with.
    pub before: Option<usize>,
}

impl Store {
    /// Reads a file, as far as it is whole.
    pub fn read(path: &Path) -> Result<Self> {
        let store = Locked::for_reading(path).and_then(|file| Self::parse(&file.text));
        store.with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (mut store, mut builds, mut damaged) = (Self::default(), Vec::new(), Vec::new());
        for (line, number) in text.lines().zip(1..) {
            match Line::read(line) {
                Line::Header { is_newer: true } => bail!("it was written by a newer release of Cyclescope"),
                Line::Record { kind: "code", key, value } => _ = store.codes.insert(key.into(), value.into()),
                Line::Record { kind: "group", key, value } => _ = store.groups.insert(key.into(), value.into()),
                Line::Record { kind: "figures", key, value } if key.starts_with(cyclescope::MODEL_VERSION) => {
                    store.figures.insert(key.into(), value.into());
                }
                Line::Record { kind: "build", value, .. } => match serde_json::from_str::<BuildLine>(value) {
                    Ok(build) => builds.push(build),
                    Err(_) => damaged.push(number),
                },
                Line::Damaged => damaged.push(number),
                _ => {}
            }
        }
        match damaged[..] {
            [] => {}
            [only] => store.warnings.push(format!("line {only} of the store is damaged, and was passed over")),
            [first, ..] => store.warnings.push(format!(
                "{} lines of the store are damaged, and were passed over; the first is line {first}",
                damaged.len()
            )),
        }
        store.cpu = builds.last().map(|build| build.cpu.clone());
        store.resolve(in_order(builds));
        Ok(store)
    }

    /// Finds the functions of each build.
    fn resolve(&mut self, builds: Vec<(BuildLine, Option<usize>)>) {
        let (mut groups, mut incomplete) = (HashMap::<String, Option<Group>>::new(), Vec::new());
        for (line, before) in builds {
            let (mut snapshot, mut missing) = (Snapshot::default(), String::new());
            for (id, offsets) in line.groups.split(' ').filter_map(|reference| reference.split_once(':')) {
                let group = groups.entry(id.into()).or_insert_with(|| self.group(id)).clone();
                if group.as_ref().is_none_or(|group| group.iter().any(Option::is_none)) {
                    let present = group.iter().flat_map(|group| group.iter().flatten());
                    missing.extend(std::iter::once(id).chain(present.map(|entry| &*entry.code_id)));
                }
                snapshot.groups.extend(group.map(|group| (group, offsets.into())));
            }
            snapshot.id = lines::id(format!("{}{missing}", line.groups));
            incomplete.extend((!missing.is_empty()).then(|| line.commit.id.clone()));
            self.builds.push(Stored { line, snapshot, before });
        }
        if let Some(first) = incomplete.first() {
            let count = incomplete.len();
            self.warnings.push(format!("the store lacks some code of {count} of its builds; add {first} again"));
        }
    }

    fn group(&self, id: &str) -> Option<Group> {
        let members: Vec<(String, String)> = serde_json::from_str(self.groups.get(id)?).ok()?;
        let entry =
            |(name, code_id): (String, String)| Some(Entry { name, code: self.codes.get(&code_id)?.clone(), code_id });
        Some(members.into_iter().map(entry).collect())
    }

    /// The cores that the last build was added for.
    pub fn cores(&self) -> Result<Vec<&'static Core>> {
        Ok(Core::find_all(self.cpu.as_deref().unwrap_or(Core::DEFAULT_ID))?)
    }

    /// Its commits, oldest first.
    pub fn commits(&self) -> impl ExactSizeIterator<Item = &Commit> {
        self.builds.iter().map(|build| &build.line.commit)
    }

    /// The position of the commit with this id, or of the only one whose id or hash starts so.
    pub fn find(&self, name: &str) -> Result<usize> {
        if let Some(position) = self.commits().position(|commit| commit.names().any(|it| it == name)) {
            return Ok(position);
        }
        let fits = |commit: &Commit| commit.names().any(|it| it.starts_with(name));
        let found: Vec<_> = self.commits().zip(0..).filter(|(commit, _)| fits(commit)).collect();
        ensure!(found.len() < 2, "`{name}` fits {} commits in the store", found.len());
        Ok(found.first().with_context(|| format!("the store has no commit `{name}`"))?.1)
    }

    /// The positions of a build and of those that led to it, oldest first.
    pub(crate) fn line_to(&self, last: usize) -> Vec<usize> {
        let mut line: Vec<_> = std::iter::successors(Some(last), |&at| self.builds[at].before).collect();
        line.reverse();
        line
    }

    /// The snapshots before and after a build's step. The first build follows an empty one.
    pub(crate) fn step_to(&self, position: usize) -> [&Snapshot; 2] {
        static EMPTY: Snapshot = Snapshot { id: String::new(), groups: Vec::new() };
        let build = &self.builds[position];
        [build.before.map_or(&EMPTY, |before| &self.builds[before].snapshot), &build.snapshot]
    }
}

/// The last build of each commit, by time and else by line, each with the position of the one to compare it with:
/// its parent if that is there, and else the one before it.
fn in_order(builds: Vec<BuildLine>) -> Vec<(BuildLine, Option<usize>)> {
    let (mut timed, mut places, mut time) = (Vec::<(i64, BuildLine)>::new(), HashMap::new(), i64::MIN);
    for build in builds {
        time = build.commit.time.unwrap_or(time);
        match *places.entry(build.commit.id.clone()).or_insert(timed.len()) {
            place if place < timed.len() => timed[place].1 = build,
            _ => timed.push((time, build)),
        }
    }
    timed.sort_by_key(|(time, _)| *time);
    let names = timed.iter().zip(0..).flat_map(|((_, it), at)| it.commit.names().map(move |name| (name, at)));
    let by_name: HashMap<_, usize> = names.collect();
    let parents: Vec<_> = timed.iter().map(|(_, it)| by_name.get(it.commit.parent.as_ref()?).copied()).collect();

    // Clocks may be wrong, and a parent may have been added late.
    let mut waiting: Vec<_> = timed.into_iter().map(|(_, build)| Some(build)).collect();
    let (mut ordered, mut positions) = (Vec::new(), vec![None; waiting.len()]);
    for start in 0..waiting.len() {
        let ancestors = std::iter::successors(Some(start), |&at| parents[at]);
        let chain: Vec<_> = ancestors.map_while(|at| Some((at, waiting[at].take()?))).collect();
        for (at, build) in chain.into_iter().rev() {
            let before = parents[at].and_then(|parent| positions[parent]).or(ordered.len().checked_sub(1));
            positions[at] = Some(ordered.len());
            ordered.push((build, before));
        }
    }
    ordered
}
