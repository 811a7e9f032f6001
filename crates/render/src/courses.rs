//! The cycles of a function's regions over the commits of a project.

use crate::svg::{CURVES, Svg, clip};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::text::decimal;

const LEFT: f64 = 56.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 112.0;

/// The scale spans at least this factor either way, so that a trifle does not look like a cliff.
const LEAST_SPAN: f64 = 1.03;

/// One function on one core. A commit is given as its position from the first.
#[derive(Clone, Debug)]
pub struct Courses {
    /// What a screen reader calls the chart.
    pub title: String,
    /// The number of commits.
    pub commits: usize,
    /// The labels of the first and the last.
    pub ends: [String; 2],
    /// The first four are drawn.
    pub courses: Vec<Course>,
    /// The commits that could not be compared in full, each with a tooltip.
    pub gaps: Vec<(usize, String)>,
}

/// One region.
#[derive(Clone, Debug)]
pub struct Course {
    /// Its name in the legend.
    pub label: String,
    /// Its first and last commit.
    pub span: [usize; 2],
    /// Its changes, in order.
    pub turns: Vec<Turn>,
}

/// A change in a [`Course`].
#[derive(Clone, Debug)]
pub struct Turn {
    /// The commit that made it.
    pub commit: usize,
    /// The cycles from then on, as a multiple of those at the start.
    pub level: f64,
    /// Its tooltip.
    pub description: String,
    /// The `data-target` of its dot, for a page to act on. Without one the dot is small.
    pub target: Option<String>,
}

fn percent(level: f64) -> String {
    let size = (level - 1.0).abs() * 100.0;
    let sign = match level {
        1.0 => "",
        ..1.0 => "−",
        _ => "+",
    };
    format!("{sign}{}%", decimal(size, u32::from(size < 10.0 && size > 0.0)))
}

impl Courses {
    /// The chart. Its scale is logarithmic.
    pub fn picture(&self, canvas: &Canvas) -> Element {
        let courses = &self.courses[..self.courses.len().min(CURVES.len())];
        let levels = || courses.iter().flat_map(|course| &course.turns).map(|turn| turn.level);
        let (least, most) = (levels().fold(1.0, f64::min), levels().fold(1.0, f64::max));
        let (low, high) = (least.min(1.0 / LEAST_SPAN), most.max(LEAST_SPAN));
        let mut svg = Svg::new(canvas);
        let right = svg.width - 8.0;
        let x = |commit: usize| LEFT + (right - LEFT) * commit as f64 / (self.commits.max(2) - 1) as f64;
        let y = |level: f64| BOTTOM - (BOTTOM - TOP) * (level / low).ln() / (high / low).ln();

        let ticks = [least, most].into_iter().filter(|&level| (y(level) - y(1.0)).abs() >= 13.0);
        for level in ticks.chain([1.0]) {
            svg.level([LEFT, right], y(level)).content(&percent(level));
        }
        for (commit, description) in &self.gaps {
            svg.element("g").open_with_tooltip(description);
            svg.rect([x(*commit) - 1.0, BOTTOM + 6.0, 2.0, 7.0], Ink::NEUTRAL).end();
            svg.end_group();
        }
        svg.remark(LEFT, BOTTOM + 22.0).content(&clip(&self.ends[0], 20.0));
        svg.remark(right, BOTTOM + 22.0).right().content(&clip(&self.ends[1], 20.0));

        for (course, (ink, dashes)) in courses.iter().zip(CURVES).rev() {
            let (start, end) = ([x(course.span[0]), y(1.0)], [x(course.span[1])]);
            let corners: Vec<_> = course.turns.iter().map(|turn| [x(turn.commit), y(turn.level)]).collect();
            let stairs = corners.iter().flat_map(|corner| [('H', &corner[..1]), ('V', &corner[1..])]);
            let line: Vec<_> = [('M', &start[..])].into_iter().chain(stairs).chain([('H', &end[..])]).collect();
            svg.path(&line, ink).at("stroke-width", 1.8).dashed(dashes).end();
            for (turn, &corner) in course.turns.iter().zip(&corners) {
                let tooltip = format!("{}\nThen at {}", turn.description, percent(turn.level));
                let radius = if turn.target.is_some() { 3.5 } else { 1.8 };
                // The chart is one image to a screen reader, so a dot is no link of its own.
                svg.dot(corner, radius, ink, &tooltip, turn.target.as_deref());
            }
        }
        let last = |course: &Course| percent(course.turns.last().map_or(1.0, |turn| turn.level));
        let labels: Vec<_> = courses.iter().map(|it| format!("{} {}", clip(&it.label, 26.0), last(it))).collect();
        let bottom = svg.legend_of_curves(BOTTOM + 32.0, &labels);
        svg.finish_as(bottom, self.title.clone(), false, &labels.join(", "))
    }
}
