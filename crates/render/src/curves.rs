//! Cycles per element against the count or against the size of the data, for one or several versions of some code.

use crate::present::held_up_by;
use crate::svg::{CURVES, Svg, TEXT_ADVANCE, clip};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::text::{count, number, significant};
use cyclescope_report::{Size, WorkingSet, bytes};

const LEFT: f64 = 40.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = 206.0;

/// Why there may be no chart against the count.
pub const NO_SIZES: &str = "a chart of sizes needs a whole function with one count that decides how long its loops run";

/// Costs on one core.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    /// The name of the core.
    pub cpu_name: String,
    /// Whether the sizes are bytes of data, and not counts.
    pub are_bytes: bool,
    /// What each cost is for: an element, or an iteration.
    pub unit: &'static str,
    /// Each version's name and costs, by rising size.
    pub curves: Vec<(String, Vec<Point>)>,
}

/// The cost at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// Elements or bytes.
    pub size: f64,
    /// For one [`Curves::unit`].
    pub cycles: f64,
    /// What limits it, if that is known.
    pub limit: String,
}

impl Curves {
    /// For the versions of a function that have costs at several counts.
    pub fn of_calls<'a>(cpu_name: &str, versions: impl IntoIterator<Item = (&'a str, &'a [Size])>) -> Self {
        let point = |it: &Size| {
            let size = f64::from(it.count);
            Point { size, cycles: (it.cycles / size).max(0.001), limit: String::new() }
        };
        let versions = versions.into_iter().filter(|(_, sizes)| !sizes.is_empty());
        let curves = versions.map(|(name, sizes)| (name.into(), sizes.iter().map(point).collect())).collect();
        Self { cpu_name: cpu_name.into(), are_bytes: false, unit: "element", curves }
    }

    /// For the versions of a loop that have costs at several working sets, each with the elements of its iterations.
    pub fn of_working_sets(cpu_name: &str, versions: &[(&str, Option<f64>, &[WorkingSet])]) -> Self {
        let versions = || versions.iter().filter(|(.., costs)| !costs.is_empty());
        let has_elements = versions().all(|(_, elements, _)| elements.is_some());
        let curves = versions().map(|&(name, elements, costs)| {
            let elements = elements.filter(|_| has_elements).unwrap_or(1.0);
            let point = |it: &WorkingSet| Point { size: it.bytes, cycles: it.cycles / elements, limit: held_up_by(it) };
            (name.into(), costs.iter().map(point).collect())
        });
        let unit = if has_elements { "element" } else { "iteration" };
        Self { cpu_name: cpu_name.into(), are_bytes: true, unit, curves: curves.collect() }
    }

    /// A size as the axis has it.
    fn size(&self, size: f64) -> String {
        if self.are_bytes { bytes(size) } else { number(size) }
    }

    /// The chart, unless there is nothing to draw. Both of its scales are logarithmic.
    pub fn picture(&self, canvas: &Canvas) -> Option<Element> {
        let points = || self.curves.iter().flat_map(|(_, points)| points);
        let (least, most) =
            (points().map(|it| it.size).reduce(f64::min)?, points().map(|it| it.size).fold(2.0, f64::max));
        let low = points().map(|it| it.cycles).fold(f64::MAX, f64::min) / 1.5;
        let high = points().map(|it| it.cycles).fold(0.0, f64::max) * 1.5;
        let mut svg = Svg::new(canvas);
        let right = svg.width - 16.0;
        let x = |size: f64| LEFT + (right - LEFT) * (size / least).ln() / (most / least).ln();
        let y = |cycles: f64| BOTTOM - (BOTTOM - TOP) * (cycles / low).ln() / (high / low).ln();

        let against = if self.are_bytes { "size of the data" } else { "number of elements" };
        svg.remark(0.0, 7.0).content(&format!("cycles per {}, by the {against}", self.unit));
        if let [(_, only)] = &self.curves[..] {
            name_stretches(&mut svg, only, &x);
        }
        let ticks = (-3..6).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let mut below = f64::MAX;
        for cycles in ticks.filter(|cycles| (low.max(0.01)..high).contains(cycles)) {
            if below - y(cycles) >= 14.0 {
                below = y(cycles).round() + 0.5;
                svg.level([LEFT, right], y(cycles)).mono().content(&number(cycles));
            }
        }
        let step = if self.are_bytes && svg.width < 640.0 { 5 } else { 2 };
        for tick in ((least as u64).ilog2()..=(most as u64).ilog2()).step_by(step).map(|power| f64::from(1 << power)) {
            svg.vertical(x(tick), BOTTOM - if self.are_bytes { 4.0 } else { BOTTOM - TOP }, BOTTOM, Ink::GRID).end();
            svg.remark(x(tick), BOTTOM + 12.0).mono().centred().content(&self.size(tick));
        }

        for ((name, points), (ink, dashes)) in self.curves.iter().zip(CURVES) {
            let places: Vec<_> = points.iter().map(|point| [x(point.size), y(point.cycles)]).collect();
            let commands = std::iter::once('M').chain(std::iter::repeat('L'));
            let line: Vec<_> = commands.zip(&places).map(|(command, place)| (command, &place[..])).collect();
            svg.path(&line, ink).at("stroke-width", 2.0).dashed(dashes).end();
            for (point, &place) in points.iter().zip(&places) {
                svg.dot(place, 2.6, ink, &format!("{name}, {}", self.describe(point)), None);
            }
        }
        let labels: Vec<_> = self.curves.iter().map(|(name, _)| clip(name, 30.0)).collect();
        let bottom = svg.legend_of_curves(BOTTOM + 22.0, &labels);
        let ends = self.curves.iter().filter_map(|(name, points)| {
            let [first, last] =
                [points.first()?, points.last()?].map(|it| (significant(it.cycles), self.size(it.size)));
            Some(format!("{name}: from {} at {} to {} at {}.", first.0, first.1, last.0, last.1))
        });
        let title = format!("Cycles per {} on {}", self.unit, self.cpu_name);
        Some(svg.finish_as(bottom, title, false, &ends.collect::<Vec<_>>().join(" ")))
    }

    fn describe(&self, &Point { size, cycles, ref limit }: &Point) -> String {
        match self.are_bytes {
            true => format!("{}: {} cycles per {}, limited by {limit}", bytes(size), significant(cycles), self.unit),
            false => {
                format!("{}: {}, {} each", count(size, "element"), count(size * cycles, "cycle"), significant(cycles))
            }
        }
    }
}

/// Shades every other run of points that have one limit, and writes that limit where it fits.
fn name_stretches(svg: &mut Svg, points: &[Point], x: &dyn Fn(f64) -> f64) {
    let (mut left, mut next) = (LEFT, 0);
    for (index, stretch) in points.chunk_by(|a, b| a.limit == b.limit).enumerate() {
        next += stretch.len();
        let last = x(points[next - 1].size);
        let right = points.get(next).map_or(last, |it| last.midpoint(x(it.size)));
        if index % 2 == 1 {
            svg.rect([left, TOP - 6.0, right - left, BOTTOM - TOP + 6.0], Ink::TRACK).end();
        }
        let limit = &stretch[0].limit;
        let fits = |label: &&str| TEXT_ADVANCE * label.len() as f64 <= right - left;
        // The level alone is enough where the table beside the chart says the rest.
        if let Some(label) = [limit.as_str(), limit.split(' ').next().unwrap_or("")].into_iter().find(fits) {
            svg.remark(left.midpoint(right), TOP + 2.0).centred().content(label);
        }
        left = right;
    }
}
