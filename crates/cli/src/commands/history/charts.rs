//! A card for each function whose cycles changed, with a chart for each core.

use super::wording;
use crate::text::changes::shortened;
use cyclescope::report::text::{count, decimal};
use cyclescope_history::{Function, Report, Trend};
use cyclescope_render::{Canvas, Course, Courses, Element, Theme, Turn};
use std::collections::HashMap;

/// Fits a phone. A wider screen has several charts in a row.
const CANVAS: Canvas = Canvas { width: 326, theme: Theme::Page, caption: String::new() };

/// The id of the row of a step, by its position in the report.
pub fn row_id(step: usize) -> String {
    format!("step-{step}")
}

struct Charts<'a> {
    report: &'a Report<'a>,
    /// The position of each step, by its commit, its region and whether it is a call.
    steps: HashMap<(usize, &'a str, bool), usize>,
}

/// The functions that moved furthest come first.
pub fn cards(report: &Report) -> Vec<Element> {
    let steps = report.changes.steps.iter().map(|it| (it.to, &*it.region, it.row.given.is_some())).zip(0..).collect();
    let charts = Charts { report, steps };
    let reach = |function: &Function| function.trends.iter().map(Trend::reach).fold(0.0, f64::max);
    let mut functions: Vec<_> = report.functions.iter().filter(|function| !function.trends.is_empty()).collect();
    functions.sort_by(|a, b| a.is_removed.cmp(&b.is_removed).then(reach(b).total_cmp(&reach(a))));
    functions.into_iter().map(|function| charts.card(function)).collect()
}

impl Charts<'_> {
    fn card(&self, function: &Function) -> Element {
        let name = shortened(&function.name) + if function.is_removed { " (removed)" } else { "" };
        let figures = self.report.cores.iter().enumerate().map(|(position, core)| {
            let last = function.figures.last().and_then(|(_, it)| Some((it, (*it.cycles.get(position)?)?)));
            let cost = last.map(|(figure, cycles)| format!(": {}, {}", count(cycles, "cycle"), wording::timed(figure)));
            let caption = format!("{}{}", core.id, cost.unwrap_or_default());
            let caption = Element::new("figcaption").with("title", &caption).holding([&*caption]);
            Element::new("figure").holding([caption, self.courses(function, position).picture(&CANVAS)])
        });
        (Element::new("article").with("data-name", &function.name))
            .holding([Element::new("h3").with("title", &function.name).holding([&*name])])
            .holding(figures)
    }

    /// A commit's position on the main line.
    fn place(&self, commit: usize) -> usize {
        self.report.main_line.partition_point(|&other| other < commit)
    }

    fn courses(&self, function: &Function, core: usize) -> Courses {
        let Report { commits, main_line, cores, .. } = self.report;
        let end = |commit| wording::date(commit).unwrap_or_else(|| wording::label(commit));
        let gap = |&at: &usize| (self.place(at), format!("{}\nNot compared in full", wording::describe(commits[at])));
        Courses {
            title: format!("The change in cycles of {} on {}", function.name, cores[core].name),
            commits: main_line.len(),
            ends: [end(commits[0]), end(commits[commits.len() - 1])],
            courses: function.trends.iter().map(|trend| self.course(trend, core)).collect(),
            gaps: function.gaps.iter().map(gap).collect(),
        }
    }

    fn course(&self, trend: &Trend, core: usize) -> Course {
        let (mut turns, mut before) = (Vec::new(), 1.0);
        for point in &trend.points {
            let Some(&level) = point.levels.get(core).filter(|&&level| level != before) else { continue };
            let step = self.steps.get(&(point.commit, &*point.region, trend.given.is_some()));
            let change =
                format!("{}{}%", if level > before { "+" } else { "" }, decimal(100.0 * (level / before - 1.0), 1));
            let doubt = if step.is_some() { "" } else { ", not listed as a step" };
            let description = format!("{}\n{change}{doubt}", wording::describe(self.report.commits[point.commit]));
            let target = step.copied().map(row_id);
            turns.push(Turn { commit: self.place(point.commit), level, description, target });
            before = level;
        }
        let label = match trend.part.trim_start_matches('/') {
            _ if trend.given.is_some() => "call",
            "" => "whole function",
            part => part,
        };
        let span = [trend.from, trend.to.unwrap_or(self.report.commits.len() - 1)].map(|commit| self.place(commit));
        Course { label: label.into(), span, turns }
    }
}
