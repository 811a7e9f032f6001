//! The timeline: a row for each uop, from fetch to retirement.

use crate::svg::{Key, MONO_ADVANCE, Svg, describe, inner_width, tick_step};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::text::{capitalised, count};
use cyclescope_report::{Analysis, Timeline, TimelineRow};
use std::ops::Range;

/// A picture of a whole timeline stops after this many uops.
const MOST_ROWS: usize = 1000;

const STAGES: [Key; 6] = [
    Key { label: "front end", ink: Ink::GRID, thickness: 5.0 },
    Key { label: "rename to scheduler", ink: Ink::GRID, thickness: 12.0 },
    Key { label: "waits for inputs", ink: Ink::ACCENT_SOFT, thickness: 12.0 },
    Key { label: "waits for its port", ink: Ink::HOT, thickness: 6.0 },
    Key { label: "executes", ink: Ink::ACCENT, thickness: 12.0 },
    Key { label: "waits to retire", ink: Ink::NEUTRAL, thickness: 2.0 },
];

/// The part of a timeline that is on screen. Drawing it takes the same time however long the timeline is.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// The indices of the rows.
    pub rows: Range<usize>,
    /// The cycle at the left edge.
    pub first_cycle: f64,
    /// Pixels per cycle.
    pub cycle_width: f64,
}

impl Window {
    /// The height of the cycle numbers above the rows.
    pub const HEADER_HEIGHT: f64 = 22.0;
    /// The height of a row.
    pub const ROW_HEIGHT: f64 = 18.0;

    /// The width of the instructions and ports at the left, which do not scroll sideways.
    pub fn label_width(canvas: &Canvas) -> f64 {
        (0.42 * inner_width(canvas)).clamp(130.0, 300.0).round()
    }

    /// Shows `rows` from their first fetch to their last retirement.
    pub fn fitting(timeline: &Timeline, rows: Range<usize>, canvas: &Canvas) -> Self {
        let shown = visible(timeline, &rows);
        let first = shown.iter().map(|row| row.fetched).min().unwrap_or(0);
        let cycles = shown.iter().map(|row| row.retired.saturating_sub(first) + 1).max().unwrap_or(1);
        let room = inner_width(canvas) - Self::label_width(canvas) - 2.0;
        Self { rows, first_cycle: first.into(), cycle_width: (room / f64::from(cycles)).min(28.0) }
    }
}

fn visible<'a>(timeline: &'a Timeline, rows: &Range<usize>) -> &'a [TimelineRow] {
    timeline.rows.get(rows.start..rows.end.min(timeline.rows.len())).unwrap_or_default()
}

/// The whole timeline, or nothing if the analysis has none.
pub fn timeline(analysis: &Analysis, canvas: &Canvas) -> Option<Element> {
    let timeline = analysis.timeline.as_ref()?;
    timeline_window(analysis, canvas, &Window::fitting(timeline, 0..MOST_ROWS, canvas))
}

/// Part of the timeline, with a legend below it.
pub fn timeline_window(analysis: &Analysis, canvas: &Canvas, window: &Window) -> Option<Element> {
    let timeline = analysis.timeline.as_ref()?;
    let mut svg = Svg::new(canvas);
    let rows = visible(timeline, &window.rows);
    let axis = Axis { left: Window::label_width(canvas), right: svg.width, window };
    let bottom = Window::HEADER_HEIGHT + Window::ROW_HEIGHT * rows.len() as f64;

    let mut top = Window::HEADER_HEIGHT;
    for iteration in rows.chunk_by(|a, b| a.iteration == b.iteration) {
        let height = Window::ROW_HEIGHT * iteration.len() as f64;
        if iteration[0].iteration % 2 == 1 {
            svg.rect([0.0, top, svg.width, height], Ink::TRACK).rounded(3.0).end();
        }
        top += height;
    }
    axis.draw(&mut svg, bottom);
    for (index, row) in rows.iter().enumerate() {
        draw_row(&mut svg, analysis, row, &axis, Window::HEADER_HEIGHT + Window::ROW_HEIGHT * index as f64);
    }

    let mut bottom = svg.legend(bottom + 6.0, &STAGES);
    if rows.len() == MOST_ROWS && timeline.rows.len() > MOST_ROWS {
        svg.text(0.0, bottom + 9.0, Ink::MUTED).content(&format!("{MOST_ROWS} of {}", timeline.extent()));
        bottom += 18.0;
    }
    let summary = format!("{} over {}.", capitalised(&timeline.extent()), count(timeline.cycles, "cycle"));
    Some(svg.finish(bottom, if timeline.steady { "Steady state" } else { "One pass" }, analysis, &summary))
}

struct Axis<'a> {
    left: f64,
    right: f64,
    window: &'a Window,
}

impl Axis<'_> {
    fn x(&self, cycle: u32) -> f64 {
        self.left + (f64::from(cycle) - self.window.first_cycle) * self.window.cycle_width
    }

    fn draw(&self, svg: &mut Svg, bottom: f64) {
        svg.remark(self.left - 8.0, 9.0).right().content("port");
        let step = tick_step(self.window.cycle_width, 38.0);
        let first = (self.window.first_cycle / f64::from(step)).ceil() as u32;
        let cycles = (first..).map_while(|tick| tick.checked_mul(step)).take(200);
        for cycle in cycles.take_while(|&cycle| self.x(cycle) < self.right) {
            let (x, label) = (self.x(cycle), cycle.to_string());
            svg.vertical(x, 3.0, bottom, Ink::GRID).with("stroke-opacity", "0.7").end();
            if x + 4.0 + MONO_ADVANCE * (label.len() as f64) < self.right {
                svg.remark(x + 4.0, 9.0).mono().content(&label);
            }
        }
    }

    fn bar(&self, svg: &mut Svg, [start, end]: [f64; 2], middle: f64, key: Key) {
        let (start, end) = (start.max(self.left), end.min(self.right));
        if end > start && start + 1.0 <= self.right {
            let frame = [start, middle - key.thickness / 2.0, (end - start).max(1.0), key.thickness];
            svg.rect(frame, key.ink).rounded(1.5).end();
        }
    }
}

fn draw_row(svg: &mut Svg, analysis: &Analysis, row: &TimelineRow, axis: &Axis, top: f64) {
    let Some(instruction) = analysis.instructions.get(row.instruction as usize) else { return };
    let port = row.port.and_then(|port| analysis.ports.0.get(usize::from(port))).map(|(name, _)| name.as_str());
    let tooltip = format!("{}\n{}", describe(instruction), row.story(analysis));
    let middle = top + Window::ROW_HEIGHT / 2.0;
    let room = axis.left - 12.0 - MONO_ADVANCE * port.map_or(2, str::len) as f64;
    svg.instruction_row(instruction, &tooltip, [top, Window::ROW_HEIGHT, room]);
    svg.remark(axis.left - 8.0, middle).mono().right().content(port.unwrap_or("–"));
    let stages = [row.fetched, row.renamed, row.scheduled, row.ready, row.dispatched, row.completed, row.retired];
    for (stage, key) in stages.windows(2).zip(STAGES) {
        axis.bar(svg, [axis.x(stage[0]), axis.x(stage[1])], middle, key);
    }
    let retired = axis.x(row.retired);
    axis.bar(svg, [retired, retired + 2.0], middle, Key { label: "retires", ink: Ink::MUTED, thickness: 10.0 });
    svg.end_group();
}
