//! Port pressure: a bar for each port, stacked by instruction.

use crate::svg::{MONO_ADVANCE, SMALL_MONO_ADVANCE, Svg, describe};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::Analysis;
use cyclescope_report::text::{count, decimal, list, number};

const TOP: f64 = 22.0;
const BAR: f64 = 19.0;

/// Segments narrower than this merge with their neighbours, which bounds the chart's size for any region.
const NARROWEST: f64 = 2.5;

/// Loads within 2% of the highest count as the busiest too, since port choice is never quite even.
pub(crate) fn is_busiest(load: f64, most: f64) -> bool {
    load > 0.0 && load >= 0.98 * most
}

/// The port-pressure chart. Each segment is a `.cs-segment` in a group with its instruction's `data-line`.
pub fn ports(analysis: &Analysis, canvas: &Canvas) -> Element {
    port_bars(analysis, canvas).holding([port_targets(analysis, canvas)])
}

/// Where the tracks are, and what they hold.
struct Tracks<'a> {
    analysis: &'a Analysis,
    left: f64,
    right: f64,
    /// The width of the figures at the right, and whether there is room for a word beside them.
    digits: f64,
    roomy: bool,
    /// The load that fills a track.
    full: f64,
}

/// The part of a port's load that comes from the instruction with this index, and from `merged` more after it.
struct Segment {
    index: usize,
    merged: usize,
    load: f64,
    x: f64,
    width: f64,
}

impl<'a> Tracks<'a> {
    fn new(analysis: &'a Analysis, width: f64) -> Self {
        let (most, roomy) = (analysis.ports.max(), width >= 420.0);
        let longest_name = analysis.ports.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let left = MONO_ADVANCE * longest_name as f64 + 10.0;
        let digits = decimal(most, 2).len() as f64 * MONO_ADVANCE;
        let right = width - digits - if roomy { 66.0 } else { 26.0 };
        let full = if is_to_scale(analysis) { analysis.throughput.max(most) } else { most }.max(0.01);
        Self { analysis, left, right, digits, roomy, full }
    }

    /// Each port's name and load, and the frame of its track.
    fn iter(&self) -> impl Iterator<Item = (&'a str, f64, [f64; 4])> {
        self.analysis.ports.iter().scan(TOP, |next, (name, load)| {
            let height = if load > 0.0 { BAR } else { 12.0 };
            let top = std::mem::replace(next, *next + height + 4.0);
            Some((name, load, [self.left, top, self.right - self.left, height]))
        })
    }

    fn segments(&self, port: &str) -> Vec<Segment> {
        let loads = self.analysis.instructions.iter().map(|instruction| instruction.ports.get(port));
        let mut loads = loads.enumerate().filter(|&(_, load)| load > 0.0).peekable();
        let (mut segments, mut x, unit) = (Vec::new(), self.left, (self.right - self.left) / self.full);
        while let Some((index, mut load)) = loads.next() {
            let mut merged = 0;
            while let Some((_, more)) = loads.next_if(|&(_, next)| load.max(next) * unit < NARROWEST) {
                (load, merged) = (load + more, merged + 1);
            }
            let gap = if load * unit > 2.0 * NARROWEST { 1.0 } else { 0.0 };
            segments.push(Segment { index, merged, load, x, width: load * unit - gap });
            x += load * unit;
        }
        segments
    }
}

/// A port takes one uop a cycle, so a full track is a port that is never idle. Nearly idle ports are magnified.
fn is_to_scale(analysis: &Analysis) -> bool {
    analysis.throughput <= 4.0 * analysis.ports.max() || analysis.ports.max() == 0.0
}

/// All that is visible of the chart. A keystroke moves every segment, so those of one colour are one path.
pub fn port_bars(analysis: &Analysis, canvas: &Canvas) -> Element {
    let mut svg = Svg::new(canvas);
    let (tracks, most) = (Tracks::new(analysis, svg.width), analysis.ports.max());
    let Tracks { left, right, digits, roomy, .. } = tracks;
    svg.remark(left, 8.0).content("uops per iteration");
    let end = if is_to_scale(analysis) { "always busy".into() } else { format!("{}% busy", percent(most, analysis)) };
    svg.remark(right, 8.0).right().content(&end);

    let (mut bottom, mut busiest, mut labels) = (TOP, Vec::new(), Vec::new());
    let mut outlines = Ink::SERIES.map(|_| String::new());
    for (name, load, frame @ [_, top, _, height]) in tracks.iter() {
        let is_busiest = is_busiest(load, most);
        let ink = match load {
            0.0 => Ink::MUTED,
            _ if is_busiest => Ink::HOT,
            _ => Ink::TEXT,
        };
        let middle = top + height / 2.0;
        let class = if is_busiest { "cs-port cs-busiest" } else { "cs-port" };
        svg.element("g").with("class", class).with("data-port", name).open();
        svg.text(left - 10.0, middle, ink).mono().right().bold_if(is_busiest).content(name);
        svg.rect(frame, Ink::TRACK).rounded(2.0).end();
        svg.text(right + 8.0 + digits, middle, ink).mono().right().bold_if(is_busiest).content(&decimal(load, 2));
        if is_busiest {
            svg.text(right + 14.0 + digits, middle, ink).small().content(if roomy { "busiest" } else { "◂" });
            busiest.push(name);
        }
        svg.end_group();

        let segments = tracks.segments(name);
        for &Segment { index, x, width, .. } in &segments {
            let [x, top, width, height] = [x, top, width, height].map(number);
            outlines[index % Ink::SERIES.len()].extend(["M", &x, " ", &top, "h", &width, "v", &height, "H", &x, "z"]);
        }
        let texts = segments.iter().filter_map(|it| Some((it.x + it.width / 2.0, label(analysis, it)?)));
        labels.push((middle - 0.3, texts.collect::<Vec<_>>()));
        bottom = top + height;
    }
    for (outline, ink) in outlines.iter().zip(Ink::SERIES) {
        svg.element("path").with("d", outline).fill(ink).end();
    }
    labels.iter().for_each(|(middle, texts)| svg.labels(*middle, texts, Ink::ON_SERIES));
    let summary = match busiest.len() {
        0 => "No port is used.".into(),
        _ => format!("Busiest: {}, with {} an iteration.", list(&busiest), count(most, "uop")),
    };
    svg.finish(bottom, "Port pressure", analysis, &summary)
}

/// An invisible layer for the top of [`port_bars`], with the tooltips and with the segments that a page can light.
pub fn port_targets(analysis: &Analysis, canvas: &Canvas) -> Element {
    let mut svg = Svg::new(canvas);
    let tracks = Tracks::new(analysis, svg.width);
    for (name, load, frame @ [_, top, _, height]) in tracks.iter() {
        let busy = format!("{name}: {} an iteration, {}% busy", count(load, "uop"), percent(load, analysis));
        svg.element("g").with("data-port", name).open_with_tooltip(&busy);
        svg.frame(frame).end();
        for Segment { index, merged, load, x, width } in tracks.segments(name) {
            let instruction = &analysis.instructions[index];
            let others = if merged > 0 { format!(", and {merged} more") } else { String::new() };
            let tooltip = format!("{}{others}\n{} on {name}", describe(instruction), count(load, "uop"));
            svg.group(instruction.line, &tooltip);
            svg.frame([x, top, width, height]).with("class", "cs-segment").end();
            svg.end_group();
        }
        svg.end_group();
    }
    svg.into_layer().with("fill-opacity", "0")
}

fn percent(load: f64, analysis: &Analysis) -> String {
    decimal((100.0 * load / analysis.throughput).min(100.0), 0)
}

/// What tells a segment from the others without its colour, as far as that fits.
fn label(analysis: &Analysis, segment: &Segment) -> Option<String> {
    let room = ((segment.width - 4.0) / SMALL_MONO_ADVANCE) as usize;
    let instruction = analysis.instructions.get(segment.index).filter(|_| room > 0)?;
    let mnemonic = instruction.text.split(' ').next().unwrap_or_default();
    let labels = match instruction.line {
        0 => [mnemonic.into(), String::new()],
        line => [format!("{line} {mnemonic}"), line.to_string()],
    };
    labels.into_iter().find(|label| label.len() <= room)
}
