//! Follows the regions of one function through its versions, and multiplies their changes.

use crate::region;
use cyclescope::diff::{Cell, Digest, Row};
use std::collections::HashMap;

/// The name under which a whole call is followed. No region has it.
const CALL: &str = "()";

/// A region that never got this far from its start has not moved: half a percent.
const LEAST_REACH: f64 = 0.005;

/// The course of a region whose cycles changed at some time. Its commits are positions in the report's list.
pub struct Trend {
    /// Its last name within the function, such as `/loop2`; empty for the function itself.
    pub part: String,
    /// For a call, its arguments.
    pub given: Option<String>,
    /// The commit from which it is followed.
    pub from: usize,
    /// The last commit that has it, unless it is still there.
    pub to: Option<usize>,
    /// Its changes.
    pub points: Vec<Point>,
}

/// A change in a [`Trend`].
pub struct Point {
    /// The commit that made it.
    pub commit: usize,
    /// The whole name of the region in that commit.
    pub region: String,
    /// On each core, the cycles for the same work from then on, as a multiple of those at the start.
    pub levels: Vec<f64>,
}

#[derive(Default)]
pub struct Follower {
    trends: Vec<Trend>,
    /// The trends that go on, by the name that their regions have now.
    open: HashMap<String, usize>,
    /// The commit since which every change of the function was compared.
    whole_since: usize,
}

impl Follower {
    /// The function is new in a commit, or back again.
    pub fn start(&mut self, commit: usize) {
        self.whole_since = commit;
    }

    /// The function is gone after a commit.
    pub fn end(&mut self, last: usize) {
        self.open.drain().for_each(|(_, trend)| self.trends[trend].to = Some(last));
    }

    /// The function's code changed from one commit to the next.
    pub fn step(&mut self, [before, commit]: [usize; 2], function: &str, digest: &Digest) {
        let mut next = HashMap::new();
        for row in &digest.rows {
            let [old, new] = if row.given.is_some() { [CALL; 2] } else { [&*row.parts[0], &row.parts[1]] };
            let trend = self.open.remove(old).unwrap_or_else(|| self.begin());
            self.trends[trend].add(commit, function, row);
            next.insert(new.to_string(), trend);
        }
        for [old, new] in &digest.renamed {
            if let Some(trend) = self.open.remove(old) {
                self.trends[trend].part = new.clone();
                next.insert(new.clone(), trend);
            }
        }
        let is_whole = digest.gaps.is_empty() && digest.ended.is_empty();
        for (name, trend) in self.open.drain() {
            if name == CALL || name.is_empty() && !is_whole || digest.ended.contains(&name) || next.contains_key(&name)
            {
                self.trends[trend].to = Some(before);
            } else {
                next.insert(name, trend);
            }
        }
        self.open = next;
        if !is_whole {
            self.whole_since = commit;
        }
    }

    fn begin(&mut self) -> usize {
        let trend = Trend { part: String::new(), given: None, from: self.whole_since, to: None, points: Vec::new() };
        self.trends.push(trend);
        self.trends.len() - 1
    }

    /// The trends that moved: calls first, then those that moved furthest.
    pub fn finish(mut self) -> Vec<Trend> {
        self.trends.retain(|trend| trend.reach() >= LEAST_REACH);
        self.trends.sort_by(|a, b| b.given.is_some().cmp(&a.given.is_some()).then(b.reach().total_cmp(&a.reach())));
        self.trends
    }
}

impl Trend {
    fn add(&mut self, commit: usize, function: &str, row: &Row) {
        (self.part, self.given) = (row.parts[1].clone(), row.given.clone());
        if row.cells.iter().flatten().any(|cell| cell.trend != 0.0) {
            let level = |(core, cell): (usize, &Option<Cell>)| {
                let before = self.points.last().and_then(|last| last.levels.get(core)).unwrap_or(&1.0);
                before * cell.map_or(1.0, |cell| factor(cell.trend))
            };
            let levels = row.cells.iter().enumerate().map(level).collect();
            self.points.push(Point { commit, region: region(function, &self.part), levels });
        }
    }

    /// How far it got from its start, up or down, as the logarithm of a factor.
    pub fn reach(&self) -> f64 {
        self.points.iter().flat_map(|point| &point.levels).map(|level| level.ln().abs()).fold(0.0, f64::max)
    }
}

/// A change in percent as a factor. Percentages have two decimals, so none stands for zero cycles.
pub fn factor(percent: f64) -> f64 {
    (1.0 + percent / 100.0).max(5e-5)
}
