//! The branches and calls at which the user can change the path.

use super::{Action, Kind, Rows, Section, Text};
use cyclescope_report::text::number;
use cyclescope_report::{Anchor, Basis, Path, Report};

/// One of those branches or calls.
pub struct Switch {
    /// Its instruction.
    pub anchor: Anchor,
    /// Whether the path goes to its target.
    pub on: bool,
    /// What it does now.
    pub status: &'static str,
    /// The name of the change.
    pub change: &'static str,
    /// How often a branch is taken, in percent, and why; absent if only one way stays in the region.
    pub odds: Option<(f64, Basis)>,
}

/// The switches along a path: its branches, then its calls.
pub fn switches(path: &Path) -> Vec<Switch> {
    let branches = path.branches.iter().map(|branch| {
        let (status, change) = if branch.taken { ("Taken", "Fall through") } else { ("Not taken", "Take") };
        Switch { anchor: branch.anchor(), on: branch.taken, status, change, odds: branch.percent.zip(branch.basis) }
    });
    let calls = path.calls.iter().filter(|call| call.followable).map(|call| {
        let (status, change) = if call.followed { ("Followed", "Skip") } else { ("Not counted", "Follow") };
        Switch { anchor: call.anchor(), on: call.followed, status, change, odds: None }
    });
    branches.chain(calls).collect()
}

/// A row for each switch, with its controls. Only the page shows it.
pub fn path(report: &Report) -> Option<Section> {
    let instructions = report.results.first().map_or(&[][..], |analysis| &analysis.instructions);
    // Switches come in the order of the instructions, so each search goes on from the last.
    let mut last = 0;
    let mut text_at = |anchor| {
        last = (last..instructions.len()).chain(0..last).find(|&at| instructions[at].anchor() == anchor)?;
        Some(instructions[last].text.as_str())
    };
    let odds = |it: &Switch| Some(Text::from(number(it.odds?.0)).action(Action::Odds(it.anchor)));
    let switches = switches(report.path.as_ref()?);
    let rows = Rows::new("Path", switches.iter().map(|it| (it, text_at(it.anchor).unwrap_or_default())))
        .lines(|(it, _)| it.anchor)
        .column(Kind::Code, "Instruction", |(_, text)| text)
        .column(Kind::Words, "Now", |(it, _)| it.status)
        .column(Kind::Words, "Change", |(it, _)| Text::from(it.change).action(Action::Reverse(it.anchor)))
        .column(Kind::Words, "Taken, %", |(it, _)| odds(it).unwrap_or_default());
    let lead = "Exits are not taken unless you say so. The editor's margin has the same controls.";
    Some(Section::new("Path", lead, [rows.finish()?]))
}
