//! Styled text, and the phrases that many parts share.

use cyclescope_report::text::{decimal, listed};
use cyclescope_report::{Anchor, SlowLoad};
use std::fmt::Display;

/// A cell or a sentence: runs of text, one directly after the other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub Vec<Run>);

/// Text in one style.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// It may come from the user, so a front end must escape it.
    pub text: String,
    /// How it looks.
    pub style: Style,
    /// A tooltip, for front ends that have them.
    pub hint: Option<String>,
    /// What choosing it does, in front ends that can.
    pub action: Option<Action>,
}

/// What a run of text is. Each front end decides how that looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Words.
    Plain,
    /// A figure that the reader is looking for.
    Strong,
    /// A remark.
    Muted,
    /// An instruction, a register or a label.
    Code,
    /// A keyword that explains.
    Tag,
    /// A keyword for something that costs time or casts doubt.
    Caution,
    /// A gain.
    Better,
    /// A loss.
    Worse,
    /// A change that is neither.
    Same,
    /// A winner's star, or the row that is in force.
    Mark,
    /// A bar that is this full, from 0 to 1. Its text draws it in block characters.
    Bar(f64),
    /// The colour that the port chart gives the instruction with this index, if it is in the chart.
    Swatch(Option<usize>),
}

/// What the reader can choose.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Look up the instruction with these bytes.
    Explore(String),
    /// Make the latency refer to the output that the text names. It holds whether the latency does already.
    Result(bool),
    /// Analyse the region with this name. It holds whether that is the analysed one.
    Region(String, bool),
    /// Send this branch or call the other way.
    Reverse(Anchor),
    /// Set how often this branch is taken. The text says how often it is now, in percent.
    Odds(Anchor),
    /// Assume, or stop assuming, that this instruction is free.
    Free(Anchor),
    /// Assume, or stop assuming, this slow load.
    Load(SlowLoad),
    /// Set how often this branch is mispredicted.
    Mispredict(Anchor),
    /// Show the variant with this index on the core with this id.
    Show(usize, String),
    /// Open this address. Only Markdown draws it.
    Link(String),
}

impl Style {
    /// `text` in this style.
    pub fn of(self, text: impl Display) -> Text {
        self.run(text.to_string())
    }

    fn run(self, text: String) -> Text {
        let is_nothing = text.is_empty() && !matches!(self, Self::Bar(_) | Self::Swatch(_));
        Text(if is_nothing { Vec::new() } else { vec![Run { text, style: self, hint: None, action: None }] })
    }

    /// The same if it `applies`, and else nothing.
    pub fn when(self, applies: bool, text: impl Display) -> Text {
        if applies { self.of(text) } else { Text::default() }
    }
}

impl<T: Display> From<T> for Text {
    fn from(text: T) -> Self {
        Style::Plain.of(text)
    }
}

impl Text {
    /// Whether it shows nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// This text, and `next` directly after it.
    pub(super) fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// This text and `next`, with a space between them if both are there.
    pub(super) fn and(self, next: impl Into<Self>) -> Self {
        let next = next.into();
        if self.is_empty() || next.is_empty() { self.then(next) } else { self.then(" ").then(next) }
    }

    pub(super) fn hint(mut self, hint: &str) -> Self {
        self.0.iter_mut().for_each(|run| run.hint = Some(hint.into()));
        self
    }

    /// Gives all of it this action.
    pub fn action(mut self, action: Action) -> Self {
        self.0.iter_mut().for_each(|run| run.action = Some(action.clone()));
        self
    }
}

/// A message of the analyser, which quotes code between backticks.
pub fn prose(message: &str) -> Text {
    if message.matches('`').count() % 2 == 1 {
        return message.into();
    }
    let parts = message.split('`').zip([Style::Plain, Style::Code].into_iter().cycle());
    parts.fold(Text::default(), |text, (part, style)| text.then(style.of(part)))
}

/// A run of lines or offsets, or of counts: `3` or `3–9`.
pub fn span<T: Display + PartialEq>([first, last]: [T; 2]) -> String {
    if first == last { first.to_string() } else { format!("{first}–{last}") }
}

/// Some source lines, at the start of a phrase: `Line 3`, `Lines 3 and 5.2`.
pub(super) fn lines(lines: &[Anchor]) -> String {
    listed("Line", lines)
}

/// A share of a profile, if there is one.
pub(super) fn percent(share: Option<f64>) -> String {
    share.map(|share| decimal(share, 1) + "%").unwrap_or_default()
}

/// A change in cycles, of which fewer are better. The sign tells the direction without the colour.
pub(super) fn difference(amount: f64, places: u32, unit: &str) -> Text {
    match decimal(amount.abs(), places) {
        size if size == decimal(0.0, places) => Style::Same.of("same"),
        size if amount < 0.0 => Style::Better.of(format!("−{size}{unit}")),
        size => Style::Worse.of(format!("+{size}{unit}")),
    }
}

/// A change of throughput in percent. One that is within the doubt about the two figures gets no verdict.
pub fn throughput_change(percent: f64, is_clear: bool) -> Text {
    match is_clear || percent.abs() < 0.05 {
        true => difference(percent, 1, "%"),
        false => Style::Same.of("no clear change").hint("The difference is within the range of the two figures"),
    }
}

pub(super) fn bar(fraction: f64) -> Text {
    const CHARACTERS: f64 = 24.0;
    let fraction = if fraction > 0.0 { fraction.min(1.0) } else { 0.0 };
    let eighths = (fraction * CHARACTERS * 8.0).round() as usize;
    Style::Bar(fraction).of("█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8])
}

/// Latencies, each after the operands that it belongs to.
pub(super) fn latencies(pairs: impl Iterator<Item = (String, u32)>) -> Text {
    pairs.fold(Text::default(), |text, (operands, cycles)| {
        let comma = if text.is_empty() { "" } else { "," };
        text.then(comma).and(Style::Code.of(operands)).and(cycles)
    })
}
