//! Draws Cyclescope reports as SVG and Markdown. The page, the embed and the command all use this code.
//!
//! Charts are laid out for a [`Canvas::width`] and never scaled, so their text stays legible on a phone. They use
//! presentation attributes alone, which a strict content security policy allows. Whatever belongs to an instruction
//! has its `data-line`, and a `<title>` with the details.

mod alignments;
mod dependencies;
mod limits;
mod markdown;
mod ports;
mod svg;
mod theme;
mod timeline;

pub use alignments::alignments;
pub use dependencies::{dependencies, dependencies_between};
pub use limits::limits;
pub use markdown::{comparison_markdown, escape_markdown, markdown};
pub use ports::ports;
pub use theme::{Theme, instruction_colour};
pub use timeline::{Window, timeline, timeline_window};

use cyclescope_report::{Analysis, View};

/// Where a chart will be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Canvas {
    /// In CSS pixels, from 280 to 4,000. The height follows from the content.
    pub width: u32,
    /// Its colours.
    pub theme: Theme,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { width: 720, theme: Theme::Auto }
    }
}

/// One of the charts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    /// [`ports`].
    Ports,
    /// [`limits`].
    Limits,
    /// [`timeline`], in the steady state.
    Timeline,
    /// [`timeline`], for one pass.
    Pass,
    /// [`dependencies`].
    Dependencies,
    /// [`alignments`].
    Alignments,
}

impl Chart {
    /// Every chart, with its name in options and attributes.
    pub const ALL: [(&str, Self); 6] = [
        ("ports", Self::Ports),
        ("limits", Self::Limits),
        ("timeline", Self::Timeline),
        ("pass", Self::Pass),
        ("dependencies", Self::Dependencies),
        ("alignments", Self::Alignments),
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
        }
    }

    /// The chart as SVG. It is empty if the analysis lacks its [`view`](Self::view).
    pub fn draw(self, analysis: &Analysis, canvas: &Canvas) -> String {
        match self {
            Self::Ports => ports(analysis, canvas),
            Self::Limits => limits(analysis, canvas),
            Self::Timeline | Self::Pass => timeline(analysis, canvas),
            Self::Dependencies => dependencies(analysis, canvas),
            Self::Alignments => alignments(analysis, canvas),
        }
    }
}
