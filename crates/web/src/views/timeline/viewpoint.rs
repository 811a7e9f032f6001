//! Which part of a timeline is in sight, and which uop is chosen.

use cyclescope_render::{Canvas, Window};
use cyclescope_report::TimelineRow;

use crate::views::Analysed;

const ROWS_IN_SIGHT: usize = 24;
const ZOOM_STEP: f64 = 1.5;
/// Bounds on the pixels per cycle.
const NARROWEST_FIT: f64 = 4.0;
const WIDEST_FIT: f64 = 28.0;
const WIDEST: f64 = 96.0;
/// The cycles of waiting that stay in the picture before the first dispatch.
const LEAD_IN: f64 = 8.0;

/// How a timeline fits its box.
pub struct Scale {
    analysis: Analysed,
    /// The most cycles that the uops in sight ever cover.
    pub span: f64,
    /// The pixels beside the labels, and those of a cycle when `span` fits them.
    room: f64,
    fit: f64,
    opening_zoom: i32,
}

impl Scale {
    pub fn new(analysis: &Analysed, canvas: &Canvas) -> Self {
        let (rows, is_steady) = analysis.timeline.as_ref().map_or((&[][..], false), |it| (&it.rows, it.steady));
        let [span, busy_span] = [longest_span(rows, |row| row.fetched), longest_span(rows, |row| row.dispatched)];
        let room = (f64::from(canvas.width) - Window::label_width(canvas)).max(1.0);
        let fit = (room / span).min(WIDEST_FIT);
        // Behind a slow chain, uops queue for hundreds of cycles. Then the picture opens on the cycles in which they run.
        let is_queueing = fit < NARROWEST_FIT && is_steady;
        let still_fits = |&steps: &i32| is_queueing && ZOOM_STEP.powi(steps) * (busy_span + LEAD_IN) <= span;
        let opening_zoom = (1..).take_while(still_fits).last().unwrap_or(0);
        Self { analysis: analysis.clone(), span, room, fit, opening_zoom }
    }

    pub fn rows(&self) -> &[TimelineRow] {
        self.analysis.timeline.as_ref().map_or(&[], |timeline| &timeline.rows)
    }

    /// How many rows are out of sight.
    pub fn hidden(&self) -> usize {
        self.rows().len().saturating_sub(ROWS_IN_SIGHT)
    }
}

/// The most cycles that the uops in sight ever cover, from the `start` of the first to the last one's retirement.
fn longest_span(rows: &[TimelineRow], start: fn(&TimelineRow) -> u32) -> f64 {
    let spans = rows.windows(ROWS_IN_SIGHT.min(rows.len()).max(1));
    let longest = spans.map(|rows| rows[rows.len() - 1].retired.saturating_sub(start(&rows[0]))).max();
    f64::from(longest.unwrap_or(0) + 1)
}

/// What the user does in the timeline.
#[derive(Clone, Copy)]
pub enum Move {
    /// Has scrolled to here.
    Scroll([i32; 2]),
    /// Points this many pixels below the top.
    Point(f64),
    /// Goes this many rows down.
    Step(isize),
    /// Zooms in by this many steps.
    Zoom(i32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Viewpoint {
    pub scroll: [i32; 2],
    /// How often a move has set `scroll`, which the box must then follow.
    pub leaps: u32,
    /// How many of those it has followed. Until it has caught up, where it says it is is out of date.
    pub followed: u32,
    /// Whether the keyboard chose the row.
    pub is_stepping: bool,
    /// Steps of zoom beyond the scale at which the uops in sight fit, once the user has chosen.
    zoom: Option<i32>,
    row: usize,
}

impl Viewpoint {
    pub fn window(&self, scale: &Scale) -> Window {
        let first = ((f64::from(self.scroll[1]) / Window::ROW_HEIGHT).round() as usize).min(scale.hidden());
        let cycle_width = scale.fit * ZOOM_STEP.powi(self.zoom.unwrap_or(scale.opening_zoom));
        let fetched = scale.rows().get(first).map_or(0.0, |row| row.fetched.into());
        let rows = first..scale.rows().len().min(first + ROWS_IN_SIGHT);
        Window { rows, first_cycle: fetched + f64::from(self.scroll[0]) / cycle_width, cycle_width }
    }

    /// The chosen uop, which is always in sight.
    pub fn row(&self, scale: &Scale) -> usize {
        let rows = self.window(scale).rows;
        self.row.clamp(rows.start, rows.end.saturating_sub(1))
    }

    pub fn after(mut self, movement: Move, scale: &Scale) -> Self {
        let (Window { rows, first_cycle, cycle_width }, row) = (self.window(scale), self.row(scale));
        let dispatch = |row: usize| scale.rows().get(row).map_or(0.0, |row| row.dispatched.into());
        match movement {
            Move::Scroll(scroll) if scroll == self.scroll || self.followed < self.leaps => {}
            Move::Scroll(scroll) => (self.scroll, self.is_stepping) = (scroll, false),
            Move::Point(y) => {
                let row = rows.start + ((y - Window::HEADER_HEIGHT) / Window::ROW_HEIGHT) as usize;
                (self.row, self.is_stepping) = (row, false);
            }
            Move::Step(by) => {
                self.row = row.saturating_add_signed(by).min(scale.rows().len().saturating_sub(1));
                let first = rows.start.clamp(self.row.saturating_sub(ROWS_IN_SIGHT - 1), self.row);
                self.scroll[1] = (first as f64 * Window::ROW_HEIGHT) as i32;
                (self.leaps, self.is_stepping) = (self.leaps + 1, true);
                if !self.shows(dispatch(self.row), scale) {
                    self.centre_on(dispatch(self.row), scale);
                }
            }
            Move::Zoom(by) if by > 0 && cycle_width * ZOOM_STEP > WIDEST => {}
            Move::Zoom(by) => {
                let middle = first_cycle + scale.room / cycle_width / 2.0;
                let kept = if self.shows(dispatch(row), scale) { dispatch(row) } else { middle };
                (self.zoom, self.leaps) = (Some((self.zoom.unwrap_or(scale.opening_zoom) + by).max(0)), self.leaps + 1);
                self.centre_on(kept, scale);
            }
        }
        self
    }

    fn shows(&self, cycle: f64, scale: &Scale) -> bool {
        let window = self.window(scale);
        (0.0..scale.room).contains(&((cycle - window.first_cycle) * window.cycle_width))
    }

    fn centre_on(&mut self, cycle: f64, scale: &Scale) {
        let Window { first_cycle, cycle_width, .. } = self.window(scale);
        let left = f64::from(self.scroll[0]) + (cycle - first_cycle) * cycle_width - scale.room / 2.0;
        self.scroll[0] = left.min(scale.span * cycle_width - scale.room).max(0.0) as i32;
    }
}
