//! What the page shows of a report.

mod chart;
mod compare;
mod core_picker;
mod dependencies;
mod explorer;
mod headline;
mod instructions;
mod layout;
mod ports;
mod regions;
mod tab;
mod timeline;
mod what_if;

use cyclescope_report::{Analysis, CoreInfo, Report, State};
use yew::prelude::*;

use crate::controls::Controls;
use crate::widgets::Shared;
pub use chart::Chart;
pub use compare::{comparison, matrix};
pub use core_picker::{CorePicker, shown_core};
pub use explorer::Explorer;
pub use headline::{figures, overrides};
pub use regions::{regions, switches};
pub use tab::Tab;

/// A report that has a result. It stands for the first one.
#[derive(Clone, PartialEq)]
pub struct Analysed(Shared<Report>);

impl Analysed {
    /// `report`, if it has a result.
    pub fn of(report: &Shared<Report>) -> Option<Self> {
        report.results.first().map(|_| Self(report.clone()))
    }

    /// The whole report.
    pub fn report(&self) -> &Report {
        &self.0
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
    /// The state.
    pub state: Shared<State>,
    /// The cores on offer.
    pub cores: Shared<[CoreInfo]>,
    /// The way to change the state.
    pub controls: Controls,
}

/// The text of an instruction, for a table.
fn code(analysis: &Analysis, instruction: u32) -> (Option<u32>, Vec<Html>) {
    let instruction = analysis.instructions.get(instruction as usize);
    let line = instruction.map(|instruction| instruction.line);
    (line, vec![line.unwrap_or(0).into(), instruction.map_or("", |instruction| &instruction.text).into()])
}

/// A run of lines or offsets, or of counts: `3` or `3–9`.
fn span([first, last]: [u32; 2]) -> String {
    if first == last { first.to_string() } else { format!("{first}–{last}") }
}

/// A change in cycles, of which fewer are better. The sign tells the direction without the colour.
fn difference(amount: f64, places: u32, unit: &str) -> Html {
    let size = cyclescope_report::text::decimal(amount.abs(), places);
    let (class, text) = match amount < 0.0 {
        _ if size.bytes().all(|byte| matches!(byte, b'0' | b'.')) => ("same", "same".into()),
        true => ("better", format!("−{size}{unit}")),
        false => ("worse", format!("+{size}{unit}")),
    };
    html! { <span class={format!("difference {class}")}>{ text }</span> }
}

/// A share of a profile, if there is one.
fn percent(share: Option<f64>) -> Html {
    share.map(|share| cyclescope_report::text::decimal(share, 1) + "%").unwrap_or_default().into()
}

/// Some source lines, at the start of a phrase: `Line 3`, `Lines 3 and 5`.
fn lines(lines: &[u32]) -> String {
    format!("Line{} {}", if lines.len() == 1 { "" } else { "s" }, cyclescope_report::text::list(lines))
}

/// A latency after the operands that it belongs to.
fn pair(operands: String, cycles: u32) -> Html {
    html! { <span class="pair"><code>{ operands }</code>{ format!(" {cycles} ") }</span> }
}
