//! The presentation: every heading, figure, table and sentence that is shown of a report, worded once.
//!
//! The page, embeds, the command and Markdown only draw what this module builds.
//!
//! | To add | Change |
//! |---|---|
//! | a figure, or anything else that must always show | [`headline`] |
//! | a column | the one `.column(...)` call in its table |
//! | a table or a chart | a function that returns its [`Section`], and a line in [`PARTS`] |

mod comparison;
mod conditions;
mod content;
mod headline;
mod instructions;
mod lookup;
mod memory;
mod names;
mod path;
mod regions;
mod source;
mod text;
mod views;
mod what_if;
mod work;

pub use comparison::{comparison, summary};
pub use conditions::conditions;
pub use content::{Column, Content, Figure, Item, Kind, Row, Rows, Section, Table, Tone};
pub use headline::{headline, place, problems};
pub use lookup::lookup;
pub use memory::{compared_curves, compared_working_sets};
pub(crate) use memory::{curve_of, held_up_by};
pub use names::short_name;
pub use path::{Switch, path, switches};
pub use regions::{ignored, regions};
pub use text::{Action, Run, Style, Text, prose, span, throughput_change};
pub use work::{odds_basis, work_basis};

use crate::Chart;
use cyclescope_report::{Analysis, View};

/// What a front end can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    /// The playground: it has charts, tooltips and controls.
    Page,
    /// An embed: it has charts and tooltips, and little room.
    Embed,
    /// A terminal or Markdown: it has tables in place of charts.
    Text,
}

impl Medium {
    /// The chart, or where there are no charts, the table that stands in for it.
    fn chart(self, chart: Chart, table: impl FnOnce() -> Option<Content>) -> Option<Content> {
        if self == Self::Text { table() } else { Some(Content::Chart(chart)) }
    }

    /// `lead`, and on the page also `prompt`, which says what the reader can do there.
    fn lead(self, lead: &str, prompt: &str) -> String {
        if self == Self::Page { format!("{lead} {prompt}").trim().into() } else { lead.into() }
    }
}

/// A section that can be shown of an analysis. The command and Markdown show all that the analysis has.
pub struct Part {
    /// Its name in an embed's `views`, which must never change. Parts may share one.
    pub name: &'static str,
    /// The title of the playground's tab that shows it.
    pub tab: &'static str,
    /// What a request must ask for, so that its analysis has this part.
    pub view: Option<View>,
    build: fn(&Analysis, Medium) -> Option<Section>,
}

impl Part {
    /// Its section, if the analysis has it.
    pub fn section(&self, analysis: &Analysis, medium: Medium) -> Option<Section> {
        (self.build)(analysis, medium)
    }
}

/// Every part, in the order in which they are shown.
pub const PARTS: &[Part] = &[
    Part { name: "call", tab: "Work", view: None, build: work::call },
    Part { name: "sizes", tab: "Work", view: Some(View::Sizes), build: work::sizes },
    Part { name: "paths", tab: "Regions", view: None, build: work::paths },
    Part { name: "limits", tab: "Bottleneck", view: None, build: views::limits },
    Part { name: "ports", tab: "Ports", view: None, build: views::ports },
    Part { name: "instructions", tab: "Ports", view: None, build: instructions::table },
    Part { name: "source", tab: "Bottleneck", view: None, build: source::lines },
    Part { name: "time", tab: "Bottleneck", view: None, build: instructions::time_by_line },
    Part { name: "blocks", tab: "Regions", view: None, build: regions::blocks },
    Part { name: "notes", tab: "Ports", view: None, build: instructions::notes },
    Part { name: "timeline", tab: "Timeline", view: Some(View::Timeline), build: views::steady_timeline },
    Part { name: "pass", tab: "Timeline", view: Some(View::Pass), build: views::one_pass },
    Part { name: "dependencies", tab: "Dependencies", view: Some(View::Dependencies), build: views::graph },
    Part { name: "chains", tab: "Dependencies", view: Some(View::Dependencies), build: views::chains },
    Part { name: "results", tab: "Dependencies", view: Some(View::Dependencies), build: views::results },
    Part { name: "what-if", tab: "What-if", view: Some(View::WhatIf), build: what_if::free },
    Part { name: "what-if", tab: "What-if", view: Some(View::WhatIf), build: what_if::loads },
    Part { name: "what-if", tab: "What-if", view: Some(View::WhatIf), build: what_if::branches },
    Part { name: "what-if", tab: "What-if", view: Some(View::WhatIf), build: what_if::hardware },
    Part { name: "memory", tab: "Memory", view: Some(View::Memory), build: memory::working_sets },
    Part { name: "arrays", tab: "Memory", view: Some(View::Memory), build: memory::arrays },
    Part { name: "alignments", tab: "Layout", view: Some(View::Alignments), build: views::alignments },
    Part { name: "cache-lines", tab: "Layout", view: Some(View::CacheLines), build: views::cache_lines },
];

/// The sections of the `wanted` parts, as far as the analysis has them.
pub fn sections(analysis: &Analysis, medium: Medium, wanted: impl Fn(&Part) -> bool) -> Vec<Section> {
    PARTS.iter().filter(|part| wanted(part)).filter_map(|part| part.section(analysis, medium)).collect()
}

/// The headline and every part, as text.
pub fn whole(analysis: &Analysis) -> Vec<Section> {
    [headline(Some(analysis), Medium::Text)].into_iter().chain(sections(analysis, Medium::Text, |_| true)).collect()
}
