//! What the page shows of a report.

mod chart;
mod compare;
mod core_picker;
mod explorer;
mod memory;
mod presenter;
mod regions;
mod tab;
mod tab_bar;
mod table;
mod timeline;
mod what_if;
mod work;

use cyclescope_report::{Analysis, CoreInfo, Report, State};

use crate::controls::Controls;
use crate::widgets::Shared;
pub use compare::comparison;
pub use core_picker::{CorePicker, shown_core};
pub use explorer::Explorer;
pub use memory::working_set;
pub use presenter::{Presenter, prose};
pub use regions::{direct, regions};
pub use tab::Tab;
pub use tab_bar::TabBar;
pub use work::arguments;

/// A report that has a result. It stands for the first one.
#[derive(Clone, PartialEq)]
pub struct Analysed(Shared<Report>);

impl Analysed {
    /// `report`, if it has a result.
    pub fn of(report: &Shared<Report>) -> Option<Self> {
        report.results.first().map(|_| Self(report.clone()))
    }
}

impl std::ops::Deref for Analysed {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.0.results[0]
    }
}

/// What every view may need besides its report.
#[derive(Clone, PartialEq)]
pub struct Page {
    pub state: Shared<State>,
    pub cores: Shared<[CoreInfo]>,
    pub controls: Controls,
    /// Whether the last change was a keystroke, whose frame should wait for as little as it can.
    pub is_typing: bool,
}
