//! The history of a project's predicted cycles.
//!
//! [`add`] appends a build to a store, a text file that `docs/history.md` describes. A [`Store`] keeps code, and a
//! [`Report`] compares each build with the one before it, as `diff` does. Figures are stored too, but only to save time:
//! they are used only by the model that made them.

mod add;
mod code;
mod drift;
mod figures;
mod file;
mod lines;
mod report;
mod snapshot;
mod store;
mod trends;

pub use add::{Added, Addition, add};
pub use lines::Commit;
pub use report::{Changes, Function, Gap, Report, Step, region};
pub use store::Store;
pub use trends::{Point, Trend};

/// Is told how many things there are to do, each time that one is done.
pub type Progress<'a> = &'a (dyn Fn(usize) + Sync);
