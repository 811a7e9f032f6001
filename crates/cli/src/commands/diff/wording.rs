//! What the terminal report and the pull-request comment both say.

use super::Findings;
use crate::text::changes::{UNITS, cycles_from_to, from_to, other_work, whole_call};
use crate::text::signed;
use cyclescope::diff::{Cause, Change, CoreChange, Scope, Total, Unpaired, Verdict};
use cyclescope::report::text::{count, decimal, number};
use cyclescope_render::present::{Kind, Rows, Section, Style, Text, throughput_change};

const SLOWER: &str = "Slower";
const FASTER: &str = "Faster";
const MOVED: &str = "Changed by alignment";
const SAME: &str = "Rewritten with no clear change";

/// One table of the report.
pub struct Group {
    pub section: Section,
    /// How many rows it would have if none were left out.
    pub rows: usize,
    /// Whether it holds changes of cost that the code has caused.
    pub matters: bool,
}

/// Shows the name of a region, given its change if it has one.
type ShowName<'a> = &'a dyn Fn(&str, Option<&Change>) -> Text;

impl Findings {
    /// The tables that have rows, each cut to its first `top`.
    pub fn groups(&self, top: usize, with_cycles: bool, show: ShowName) -> Vec<Group> {
        let changes = self.changes().map(|(title, changes)| {
            let mut rows =
                Rows::new(title, changes.iter().copied().take(top))
                    .column(Kind::Words, "Region", |change| show(&name(change), Some(change)));
            for &id in &self.diff.cores {
                let on = |change: &Change| change.cores.iter().find(|core| core.cpu == id).copied();
                let cycles = |change| on(change).filter(|_| with_cycles).map(|core| cycles_from_to(core.cycles));
                let percent = |change| on(change).map(|core| throughput_change(core.change, core.is_clear[0]));
                rows = rows.column(Kind::Number, "Cycles", |change| cycles(change).unwrap_or_default());
                rows = rows.column(Kind::Number, id, |change| percent(change).unwrap_or("–".into()));
            }
            let rows = rows
                .column(Kind::Number, "Instructions", |it| from_to([it.old.instructions, it.new.instructions]))
                .column(Kind::Number, "Uops", |it| from_to(telling_core(it).uops))
                .column(Kind::Number, "Bytes", |it| from_to([it.old.bytes, it.new.bytes]))
                .column(Kind::Words, "", |it| {
                    (if it.disagrees { Style::Caution } else { Style::Muted }).of(remarks(it))
                });
            let section = Section::new(title, UNITS, rows.finish());
            Group { section, rows: changes.len(), matters: [SLOWER, FASTER].contains(&title) }
        });
        let lists = self.lists().map(|(title, items)| {
            let rows = Rows::new(title, items.iter().take(top))
                .column(Kind::Words, "Region", |(name, _)| show(name, None))
                .column(Kind::Words, "", |(_, remark)| Style::Muted.of(remark));
            Group { section: Section::new(title, "", rows.finish()), rows: items.len(), matters: false }
        });
        changes.chain(lists).collect()
    }

    fn changes(&self) -> impl Iterator<Item = (&'static str, Vec<&Change>)> {
        let group = |title| (title, self.diff.changes.iter().filter(|it| title_of(it) == title).collect::<Vec<_>>());
        [SLOWER, FASTER, MOVED, SAME].into_iter().map(group).filter(|(_, changes)| !changes.is_empty())
    }

    /// Names under a heading, each with a remark.
    fn lists(&self) -> impl Iterator<Item = (&'static str, Vec<(&str, String)>)> {
        fn unpaired(all: &[Unpaired], loops: bool) -> Vec<(&str, String)> {
            let mut chosen: Vec<_> = all.iter().filter(|it| it.is_loop == loops).collect();
            chosen.sort_by_key(|it| std::cmp::Reverse(it.instructions));
            chosen.iter().map(|it| (&*it.name, count(it.instructions, "instruction"))).collect()
        }
        let diff = &self.diff;
        let lists = [
            ("Not compared", diff.skipped.iter().map(|it| (&*it.name, it.reason.clone())).collect()),
            ("Added functions", unpaired(&diff.added, false)),
            ("Removed functions", unpaired(&diff.removed, false)),
            ("Added loops", unpaired(&diff.added, true)),
            ("Removed loops", unpaired(&diff.removed, true)),
        ];
        lists.into_iter().filter(|(_, items)| !items.is_empty())
    }

    pub fn summary(&self) -> String {
        let diff = &self.diff;
        let mut parts: Vec<_> =
            self.changes().map(|(title, all)| format!("{} {}", all.len(), title.to_lowercase())).collect();
        parts.push(format!("{} unchanged", diff.unchanged.len()));
        let compared = count(diff.compared() as u32, "region");
        let mut summary = format!("Compared {compared} on {}: {}.", diff.cores.join(", "), parts.join(", "));
        match diff.changes.iter().filter(|change| change.disagrees).count() {
            0 => {}
            misjudged => summary += &format!(" Counting instructions would have misjudged {misjudged}."),
        }
        summary
    }

    /// Whether the gate passed, and a sentence about it.
    pub fn verdict(&self) -> Option<(bool, String)> {
        let gate = self.gate.as_ref()?;
        if let Some(reason) = &gate.no_verdict {
            return Some((false, format!("No verdict: {reason}.")));
        }
        let threshold = number(gate.fail_above);
        let sentence = match (gate.failures.len(), self.totals.is_empty()) {
            (0, true) if gate.coverage < 100.0 => format!(
                "Passed: in the {}% of the changed code that was compared, no change costs more than {threshold}%.",
                gate.coverage.floor()
            ),
            (0, true) => format!("Passed: no change of code costs more than {threshold}%."),
            (0, false) => format!("Passed: the weighted total is not more than {threshold}% slower."),
            (failures, true) => {
                format!("Failed: {} got more than {threshold}% slower.", count(failures as u32, "region"))
            }
            (_, false) => {
                format!("Failed: the weighted total is more than {threshold}% slower on {}.", gate.failures.join(", "))
            }
        };
        Some((gate.failures.is_empty(), sentence))
    }
}

fn title_of(change: &Change) -> &'static str {
    match change.verdict {
        _ if change.cause == Cause::Alignment => MOVED,
        Verdict::Slower => SLOWER,
        Verdict::Faster => FASTER,
        Verdict::Same => SAME,
    }
}

pub fn total(total: &Total) -> String {
    format!(
        "Weighted total on {}: {}%, or {}% without alignment. The compared functions hold {}% of the profile.",
        total.cpu,
        signed(total.change, 1),
        signed(total.code_change, 1),
        decimal(total.coverage, 0)
    )
}

/// The core with the largest change in the verdict's direction, whose uops are shown.
fn telling_core(change: &Change) -> &CoreChange {
    let sign = change.verdict.sign();
    let largest = change.cores.iter().rev().max_by(|a, b| (sign * a.change).total_cmp(&(sign * b.change)));
    largest.expect("a change has a core")
}

fn remarks(change: &Change) -> String {
    let Change { old, new, work, .. } = change;
    let mut remarks = Vec::new();
    remarks.extend(change.share.map(|share| format!("{}% of the profile", decimal(share, 1))));
    remarks.extend(change.given.as_deref().map(whole_call));
    remarks.extend(other_work(*work));
    if change.disagrees {
        let (instructions, cycles) = match (change.verdict, change.instructions_change < 0.0) {
            (Verdict::Slower, true) => ("fewer", "more"),
            (Verdict::Slower, false) => ("as many", "more"),
            _ => ("more", "fewer"),
        };
        let scaled = if *work == 1.0 && change.scope != Scope::Call { "" } else { " for it" };
        remarks.push(format!("{instructions} instructions{scaled}, {cycles} cycles"));
    }
    if change.cause == Cause::Alignment && old.align == new.align {
        remarks.push("padding moved".into());
    } else if change.cause == Cause::Alignment {
        remarks.push(format!("offset {} → {}", old.align, new.align));
    } else if (telling_core(change).change - telling_core(change).code_change).abs() >= 1.0 {
        remarks.push(format!("{}% at the old offset", signed(telling_core(change).code_change, 1)));
    }
    if change.is_weighted {
        remarks.push("weighted over its paths".into());
    } else if change.has_other_paths {
        remarks.push("one of several paths".into());
    }
    remarks.join("; ")
}

/// A region's name, with its name in the new build if that differs.
fn name(change: &Change) -> String {
    let (old, new) = (&change.old.name, &change.new.name);
    let within_function = new.strip_prefix(&change.function).and_then(|rest| rest.strip_prefix('/'));
    if old == new || change.scope == Scope::Outside {
        old.clone()
    } else {
        format!("{old} → {}", within_function.unwrap_or(new))
    }
}
