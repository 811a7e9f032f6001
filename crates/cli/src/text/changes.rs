//! The words that `diff` and `history` both have for a change.

use cyclescope::report::text::{decimal, number};
use std::fmt::Display;

/// With more cores than this, a row has room only for each one's change.
pub const MOST_CORES_WITH_CYCLES: usize = 3;

/// Demangled names run to thousands of characters.
const MAX_NAME_CHARACTERS: usize = 100;

pub const UNITS: &str = "Predicted cycles per iteration or call, and their change for the same work.";

/// `4 → 6`, or `4` if it stayed.
pub fn from_to<T: Display + PartialEq>([old, new]: [T; 2]) -> String {
    if old == new { old.to_string() } else { format!("{old} → {new}") }
}

pub fn cycles_from_to(cycles: [f64; 2]) -> String {
    from_to(cycles.map(|cycles| decimal(cycles, 2)))
}

/// How much more or less a new iteration does than an old one.
pub fn other_work(work: f64) -> Option<String> {
    let share = if work > 1.0 { format!("{}×", number(work)) } else { format!("1/{} of", number(1.0 / work)) };
    (work != 1.0).then(|| format!("{share} the work per iteration"))
}

/// What was timed, for a call with these arguments.
pub fn whole_call(given: &str) -> String {
    if given.is_empty() { "a whole call".into() } else { format!("a whole call with {given}") }
}

pub fn shortened(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= MAX_NAME_CHARACTERS {
        return name.into();
    }
    // The end names the loop.
    let (head, tail) = (&characters[..MAX_NAME_CHARACTERS - 20], &characters[characters.len() - 19..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
