//! Whether a diff passes, fails, or saw too little to say.

use cyclescope::diff::{Change, Diff, Total};
use serde::Serialize;

/// A verdict needs at least this share of the changed code, or of the profile, in percent.
const LEAST_COVERAGE: f64 = 50.0;

/// A pass allows at most this share of the profile in code of the build that could not be compared.
const MOST_UNCOMPARED: f64 = 10.0;

#[derive(Serialize)]
pub struct Gate {
    pub fail_above: f64,
    /// The regions, or with weights the cores, that are over the threshold.
    pub failures: Vec<String>,
    /// The share of the changed code, or with weights of the profile, that was compared, in percent.
    pub coverage: f64,
    /// Why it neither passes nor fails.
    pub no_verdict: Option<String>,
}

impl Gate {
    pub fn new(fail_above: f64, count_alignment: bool, diff: &Diff, totals: &[Total], has_errors: bool) -> Self {
        // A core that cannot run the build has no say in how much of it was compared.
        let best = totals.iter().max_by(|a, b| a.coverage.total_cmp(&b.coverage));
        let coverage = best.map_or_else(|| diff.coverage(), |total| total.coverage);
        let is_too_little = coverage < LEAST_COVERAGE;
        let failures: Vec<String> = if best.is_none() {
            let fails = |change: &&Change| change.cores.iter().any(|core| core.gated(count_alignment) > fail_above);
            diff.changes.iter().filter(fails).map(|change| change.old.name.clone()).collect()
        } else {
            let fails = |total: &&Total| (if count_alignment { total.change } else { total.code_change }) > fail_above;
            totals.iter().filter(|_| !is_too_little).filter(fails).map(|total| total.cpu.into()).collect()
        };
        let no_verdict = match best {
            _ if !failures.is_empty() => None,
            _ if has_errors => Some("some lines could not be read".into()),
            _ if diff.compared() == 0 => Some("nothing could be compared".into()),
            None if is_too_little => Some(format!("only {}% of the changed code could be compared", coverage.floor())),
            Some(_) if is_too_little => Some(format!("only {coverage:.0}% of the profile could be compared")),
            Some(&Total { uncompared, .. }) if uncompared > MOST_UNCOMPARED => {
                Some(format!("{uncompared:.0}% of the profile is in code that changed and could not be compared"))
            }
            _ => None,
        };
        Self { fail_above, failures, coverage, no_verdict }
    }
}
