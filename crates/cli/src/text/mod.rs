//! Reports laid out for a terminal.

pub mod changes;
mod diagnostics;
mod page;
mod sections;
mod timeline;

pub use diagnostics::diagnostics;
pub use page::{Line, Page, Table, accent, bad, bold, caution, dim, good, plain};
pub use sections::{report, section};

use cyclescope::report::text::decimal;

/// A number with its sign, unless it rounds to zero.
pub fn signed(value: f64, places: u32) -> String {
    let text = decimal(value, places);
    if value > 0.0 && text != decimal(0.0, places) { format!("+{text}") } else { text }
}
