//! Compares two builds of some code: functions are paired by name or code, and their loops by structure.
//!
//! The hard part is to compare like with like. So every likely path counts, figures are scaled to the same work, loops
//! that were restructured give way to whole calls, and a pair that still differs in kind gets a reason, not a verdict.

mod build;
mod calls;
mod change;
mod compare;
mod digest;
mod functions;
mod judge;
mod link;
mod names;
mod pairing;
mod partners;
mod report;
mod shape;
mod timing;
mod trace;
mod versus;
mod ways;
mod weights;

pub use build::Build;
pub use digest::{Cell, Digest, Headline, Row, digest};
pub use functions::pair;
pub use link::Sketch;
pub use names::stem;
pub use pairing::Pair;
pub use report::{Cause, Change, CoreChange, Diff, Scope, Skipped, Unchanged, Unpaired, Verdict, Version};
pub use weights::{Total, Weights};

use cyclescope_model::Core;
use rayon::prelude::*;
use timing::Timer;

/// Compares two builds on some cores, in parallel. `progress` is told the number of pairs as each is done.
///
/// ```
/// use cyclescope::diff::{Build, Verdict, diff};
/// use cyclescope_model::Core;
///
/// let build = |text| Build::from_listing(cyclescope_asm::read(text, &Default::default()));
/// let old = build("top: lea rax, [rax+rax]; add rax, rbx; dec rcx; jnz top");
/// let new = build("top: imul rax, rbx; dec rcx; jnz top");
/// let diff = diff(&old, &new, &[Core::find("zen3")?], &|_| {});
/// assert_eq!(diff.changes[0].verdict, Verdict::Slower);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &Build, new: &Build, cores: &[&'static Core], progress: &(dyn Fn(usize) + Sync)) -> Diff {
    let pairs = pair([old, new]);
    let compare = |timer: &mut Timer, [in_old, in_new]: &Pair| {
        compare::functions(timer, in_old.map(|index| old.function(index)), in_new.map(|index| new.function(index)))
    };
    let parts = pairs.par_iter().map_init(|| Timer::new(cores), compare).inspect(|_| progress(pairs.len()));
    let mut diff = parts.reduce(Diff::default, Diff::merged);
    diff.cores = cores.iter().map(|core| core.id).collect();
    diff.changes.sort_by(|a, b| a.verdict.cmp(&b.verdict).then(b.magnitude().total_cmp(&a.magnitude())));
    diff
}

#[cfg(test)]
mod tests;
