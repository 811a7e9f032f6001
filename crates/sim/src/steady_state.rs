//! Decides when a run has settled, and what its rate is.

use crate::Cycle;
use std::ops::Range;

/// A run that never repeats is averaged once it has had this many slots and iterations. One whose timing repeats
/// stops at half as many slots.
const ENOUGH_SLOTS: usize = 1600;
const ENOUGH_ITERATIONS: usize = 12;
/// Long regions fill the pipeline within an iteration, and need only a few.
const PLENTY_OF_SLOTS: usize = 20_000;
const PLENTY_OF_CYCLES: Cycle = 1 << 22;
const FEWEST_ITERATIONS: usize = 3;

/// A repetition must last for this many slots, so that it is no coincidence.
const CONVINCING_SLOTS: usize = 48;

/// The rate at which a program runs once the pipeline has filled.
#[derive(Clone, Debug, PartialEq)]
pub struct SteadyState {
    /// Cycles per iteration.
    pub throughput: f64,
    /// The rate that the run showed. An average over a stretch in which the queues drain can be a little faster than
    /// the widths and ports allow, and the run leaves out the caches' bandwidth, so `throughput`
    /// allows for both.
    pub observed: f64,
    /// The iterations that show it. The run ends with them.
    pub iterations: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Detector {
    /// When each iteration was renamed and when it ended, and a digest of the machine's state.
    renames: Vec<Cycle>,
    ends: Vec<Cycle>,
    states: Vec<u64>,
    /// For each value of a digest's top byte, the latest iteration that had it, counted from 1.
    latest: Vec<u16>,
    /// The distance at which states have been repeating, for how many iterations, and how many will convince.
    period: usize,
    repeats: usize,
    convincing: usize,
    /// The counts of iterations at which a run whose state does not repeat is first looked at, and is averaged.
    halfway: usize,
    budget: usize,
}

impl Detector {
    /// After `phase` iterations, addresses and the front end are in the same position again.
    pub fn reset(&mut self, slots: usize, phase: usize) {
        self.renames.clear();
        self.ends.clear();
        self.states.clear();
        self.latest.clear();
        self.latest.resize(256, 0);
        (self.period, self.repeats) = (0, 0);
        let iterations = |count: usize| count.div_ceil(slots.max(1));
        self.convincing = iterations(CONVINCING_SLOTS).max(phase).max(2);
        self.halfway = iterations(ENOUGH_SLOTS / 2).max(ENOUGH_ITERATIONS).max(4 * phase);
        let enough = iterations(ENOUGH_SLOTS).max(ENOUGH_ITERATIONS).max(2 * phase);
        self.budget = enough.min(iterations(PLENTY_OF_SLOTS).max(FEWEST_ITERATIONS));
    }

    /// Notes the end of an iteration, and answers once the rate is known.
    #[inline]
    pub fn record(&mut self, renamed: Cycle, end: Cycle, state: u64) -> Option<SteadyState> {
        let index = self.ends.len();
        self.renames.push(renamed);
        self.ends.push(end);
        self.states.push(state);
        let latest = std::mem::replace(&mut self.latest[(state >> 56) as usize], index as u16 + 1) as usize;
        if self.period > 0 && self.states[index - self.period] == state {
            self.repeats += 1;
        } else if latest > 0 && self.states[latest - 1] == state {
            (self.period, self.repeats) = (index + 1 - latest, 1);
        } else {
            (self.period, self.repeats) = (0, 0);
        }

        let count = index + 1;
        let is_spent = count >= self.budget || end >= PLENTY_OF_CYCLES && count >= FEWEST_ITERATIONS;
        let (first, throughput) = if self.repeats >= self.convincing {
            (count - self.period, f64::from(end - self.ends[index - self.period]) / self.period as f64)
        } else if is_spent || count == self.halfway {
            let from = count / 2 - 1;
            (count / 2, self.exact_rate(from).or_else(|| is_spent.then(|| slope(&self.ends[from..])))?)
        } else {
            return None;
        };
        Some(SteadyState { throughput, observed: throughput, iterations: first as u32..count as u32 })
    }

    /// The rate from an iteration on, if the timing repeats there although the state does not.
    fn exact_rate(&self, from: usize) -> Option<f64> {
        let (renames, ends) = (&self.renames[from..], &self.ends[from..]);
        // Port choice makes the ends uneven. If the back end keeps up all the same, rename shows the exact rate.
        let longest_lag = |part: Range<usize>| part.map(|index| ends[index] - renames[index]).max().unwrap_or(0);
        let keeps_up = longest_lag(ends.len() / 2..ends.len()) <= longest_lag(0..ends.len() / 2) + 1;
        periodic_rate(ends).or_else(|| periodic_rate(renames).filter(|_| keeps_up))
    }
}

/// The rate of a series whose steps repeat at least twice.
fn periodic_rate(series: &[Cycle]) -> Option<f64> {
    let step = |period: usize| series[period] - series[0];
    let repeats =
        |&period: &usize| series.iter().zip(&series[period..]).all(|(earlier, later)| later - earlier == step(period));
    (1..=series.len() / 2).find(repeats).map(|period| f64::from(step(period)) / period as f64)
}

/// The least-squares slope, which depends far less on where the series stops than its two ends do.
fn slope(series: &[Cycle]) -> f64 {
    let count = series.len() as i64;
    let moment: i64 = (0..).zip(series).map(|(index, &end)| (2 * index + 1 - count) * i64::from(end)).sum();
    6.0 * moment as f64 / (count * (count * count - 1)) as f64
}
