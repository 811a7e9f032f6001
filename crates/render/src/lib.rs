//! Shows Cyclescope's reports. [`present`] words them, once, for the page, embeds and the command; the rest of this
//! crate draws that as HTML and Markdown, and draws the charts.
//!
//! Charts are laid out for a [`Canvas::width`] and never scaled, so their text stays legible on a phone. They use
//! presentation attributes alone, which a strict content security policy allows. Whatever belongs to an instruction
//! has its `data-line`, and a `<title>` with the details.

mod alignments;
mod courses;
mod curves;
mod dependencies;
mod element;
mod embed;
pub mod html;
mod limits;
mod markdown;
mod ports;
pub mod present;
mod svg;
mod theme;
mod timeline;

pub use courses::{Course, Courses, Turn};
pub use curves::{Curves, NO_SIZES, Point};
pub use dependencies::dependencies_between;
pub use element::{Element, Node};
pub use embed::embed;
pub use markdown::{comparison_markdown, content_markdown, escape_markdown, markdown, state_markdown};
pub use ports::{port_bars, port_targets};
pub use theme::Theme;
pub use timeline::{Window, timeline_window};

use cyclescope_report::{Analysis, View};

/// Where a chart will be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    /// In CSS pixels, from 280 to 4,000. The height follows from the content.
    pub width: u32,
    /// Its colours.
    pub theme: Theme,
    /// Words for below the chart, such as its [conditions](present::conditions).
    pub caption: String,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { width: 720, theme: Theme::Auto, caption: String::new() }
    }
}

/// One of the charts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    /// A bar for each port, stacked by instruction.
    Ports,
    /// A bar for each part of the core.
    Limits,
    /// Each uop over time, in the steady state.
    Timeline,
    /// The same, for one pass.
    Pass,
    /// The dependency graph.
    Dependencies,
    /// The throughput at each offset.
    Alignments,
    /// The cycles per element of a call, at each count.
    Sizes,
    /// The cycles per element at each size of the data.
    Memory,
}

impl Chart {
    /// Every chart, with its name in options and attributes.
    pub const ALL: [(&str, Self); 8] = [
        ("ports", Self::Ports),
        ("limits", Self::Limits),
        ("timeline", Self::Timeline),
        ("pass", Self::Pass),
        ("dependencies", Self::Dependencies),
        ("alignments", Self::Alignments),
        ("sizes", Self::Sizes),
        ("memory", Self::Memory),
    ];

    /// The chart with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, chart)| chart)
    }

    /// What a request must ask for, so that this chart can be drawn from its report.
    pub fn view(self) -> Option<View> {
        match self {
            Self::Ports | Self::Limits => None,
            Self::Timeline => Some(View::Timeline),
            Self::Pass => Some(View::Pass),
            Self::Dependencies => Some(View::Dependencies),
            Self::Alignments => Some(View::Alignments),
            Self::Sizes => Some(View::Sizes),
            Self::Memory => Some(View::Memory),
        }
    }

    /// The chart as SVG. It is empty if the analysis lacks its [`view`](Self::view).
    pub fn draw(self, analysis: &Analysis, canvas: &Canvas) -> String {
        self.picture(analysis, canvas).map(|picture| picture.to_string()).unwrap_or_default()
    }

    /// The chart as elements, unless the analysis lacks its [`view`](Self::view).
    pub fn picture(self, analysis: &Analysis, canvas: &Canvas) -> Option<Element> {
        match self {
            Self::Ports => Some(ports::ports(analysis, canvas)),
            Self::Limits => Some(limits::limits(analysis, canvas)),
            Self::Timeline | Self::Pass => timeline::timeline(analysis, canvas),
            Self::Dependencies => dependencies_between(analysis, canvas, [0.0, f64::INFINITY]),
            Self::Alignments => alignments::alignments(analysis, canvas),
            Self::Sizes => {
                let call = analysis.call.as_ref()?;
                Curves::of_calls(&analysis.cpu_name, [(&*call.function, &*call.sizes)]).picture(canvas)
            }
            Self::Memory => present::curve_of(analysis)?.picture(canvas),
        }
    }
}
