//! The dependency graph: instructions in program order, each placed at the cycle in which its inputs are there.

use crate::svg::{Key, MONO_ADVANCE, Svg, describe, tick_step};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::text::{count, list};
use cyclescope_report::{Analysis, Dependencies, Edge};
use std::ops::Range;

const TOP: f64 = 22.0;
const ROW: f64 = 22.0;

/// The room for one chain, and how many chains get room of their own.
const LANE: f64 = 11.0;
const LANES: u32 = 4;

struct Layout<'a> {
    graph: &'a Dependencies,
    /// The instructions that are drawn.
    rows: Range<u32>,
    /// Where the text ends, and where cycle 0 is.
    labels: f64,
    left: f64,
    unit: f64,
}

impl Layout<'_> {
    fn span(&self, instruction: u32) -> [f64; 2] {
        let span = self.graph.spans.get(instruction as usize).copied().unwrap_or_default();
        span.map(|cycle| self.left + f64::from(cycle) * self.unit)
    }

    /// The edges within one pass that touch or cross the rows.
    fn edges(&self) -> impl Iterator<Item = &Edge> {
        let Range { start, end } = self.rows;
        self.graph.edges.iter().filter(move |edge| edge.distance == 0 && edge.from < end && edge.to >= start)
    }

    /// An operand that is needed only after a load joins its instruction part of the way along.
    fn arrival(&self, edge: &Edge) -> f64 {
        let [start, end] = self.span(edge.to);
        self.span(edge.from)[1].max(start).min(end)
    }
}

fn middle(instruction: u32) -> f64 {
    TOP + ROW * (f64::from(instruction) + 0.5)
}

/// How far down the first `rows` instructions reach, in pixels.
pub(crate) fn height_of_rows(rows: usize) -> f64 {
    TOP + ROW * rows as f64
}

/// The dependency graph at its full size, but without the rows that lie wholly outside two heights, in pixels.
pub fn dependencies_between(analysis: &Analysis, canvas: &Canvas, [above, below]: [f64; 2]) -> Option<Element> {
    let graph = analysis.dependencies.as_ref()?;
    let mut svg = Svg::new(canvas);
    let longest = analysis.instructions.iter().map(|instruction| instruction.text.len()).max().unwrap_or(0);
    let labels = (MONO_ADVANCE * (longest + 6) as f64).min(0.42 * svg.width).min(300.0);
    let left = labels + 18.0 + LANE * f64::from(LANES.min(graph.chains.len() as u32));
    let cycles = graph.spans.iter().map(|span| span[1]).max().unwrap_or(0).max(1);
    let rows = ((above - TOP) / ROW) as u32..((below - TOP) / ROW).ceil() as u32;
    let layout = Layout { graph, rows, labels, left, unit: ((svg.width - left - 10.0) / f64::from(cycles)).min(56.0) };
    let bottom = height_of_rows(analysis.instructions.len());

    svg.remark(left - 14.0, 8.0).right().content("cycle");
    for cycle in (0..=cycles).step_by(tick_step(layout.unit, 30.0) as usize) {
        let x = left + f64::from(cycle) * layout.unit;
        svg.vertical(x, TOP - 4.0, bottom, Ink::GRID).with("stroke-opacity", "0.6").end();
        svg.remark(x, 8.0).mono().centred().content(&cycle.to_string());
    }
    // The critical path goes on top.
    for critical in [false, true] {
        for edge in layout.edges().filter(|edge| edge.critical == critical) {
            draw_edge(&mut svg, &layout, edge);
        }
    }
    draw_chains(&mut svg, &layout);
    draw_instructions(&mut svg, &layout, analysis);
    // A dot tells an edge that ends at an instruction from one that passes behind it.
    svg.element("g").with("pointer-events", "none").open();
    for edge in layout.edges().filter(|edge| layout.rows.contains(&edge.to)) {
        let frame = [layout.arrival(edge) - 2.0, middle(edge.to) - 2.0, 4.0, 4.0];
        svg.rect(frame, Ink::TEXT).rounded(2.0).end();
    }
    svg.end_group();

    let keys = [
        Key { label: "critical path", ink: Ink::HOT, thickness: 10.0 },
        Key { label: "off the path", ink: Ink::NEUTRAL, thickness: 10.0 },
        Key { label: "loop-carried chain", ink: Ink::ACCENT_SOFT, thickness: 9.0 },
    ];
    let bottom = svg.legend(bottom + 6.0, &keys[..if graph.chains.is_empty() { 2 } else { 3 }]);
    let path = graph.critical_path.iter().filter_map(|&index| analysis.instructions.get(index as usize));
    let lines: Vec<_> = path.map(|instruction| instruction.line).collect();
    let summary = format!("Critical path: {}, lines {}.", count(analysis.dependency_latency, "cycle"), list(&lines));
    Some(svg.finish(bottom, "Dependencies", analysis, &summary))
}

fn draw_edge(svg: &mut Svg, layout: &Layout, edge: &Edge) {
    let (from, to) = (layout.span(edge.from)[1], layout.arrival(edge));
    let (top, bottom) = (middle(edge.from), middle(edge.to));
    let radius = (to - from).clamp(0.0, 8.0);
    let corner = [from, bottom, from + radius, bottom];
    let (ink, class) = if edge.critical { (Ink::HOT, "cs-edge cs-critical") } else { (Ink::NEUTRAL, "cs-edge") };
    let path = svg.path(&[('M', &[from, top]), ('V', &[bottom - radius]), ('Q', &corner), ('H', &[to])], ink);
    path.at("stroke-width", if edge.critical { 2.0 } else { 1.2 }).with("class", class).end();
}

/// Each chain is a band with a dot at each of its instructions.
fn draw_chains(svg: &mut Svg, layout: &Layout) {
    let mut ends = [None; LANES as usize];
    for chain in &layout.graph.chains {
        let (Some(&first), Some(&last)) = (chain.instructions.first(), chain.instructions.last()) else { continue };
        let clear = |taken: &Option<[u32; 2]>| taken.is_none_or(|[from, to]| last < from || first > to);
        let lane = ends.iter().position(clear).unwrap_or(ends.len() - 1);
        ends[lane] = Some(ends[lane].map_or([first, last], |[from, to]| [from.min(first), to.max(last)]));
        if last < layout.rows.start || first >= layout.rows.end {
            continue;
        }

        let x = layout.labels + 10.0 + LANE * lane as f64;
        let (top, bottom) = (middle(first) - 8.0, middle(last) + 8.0);
        let tooltip = format!("Through {}: {} an iteration", chain.via, count(chain.cycles, "cycle"));
        svg.element("g").with("class", "cs-chain").open_with_tooltip(&tooltip);
        svg.rect([x - 4.5, top, 9.0, bottom - top], Ink::ACCENT_SOFT).rounded(4.5).end();
        for &instruction in chain.instructions.iter().filter(|index| layout.rows.contains(index)) {
            svg.rect([x - 2.5, middle(instruction) - 2.5, 5.0, 5.0], Ink::ACCENT).rounded(2.5).end();
        }
        svg.end_group();
    }
}

fn draw_instructions(svg: &mut Svg, layout: &Layout, analysis: &Analysis) {
    let graph = layout.graph;
    let mut edges = graph.edges.iter().skip_while(|edge| edge.to < layout.rows.start).peekable();
    let rows = analysis.instructions.iter().zip(&graph.spans).skip(layout.rows.start as usize);
    for (index, (instruction, span)) in layout.rows.clone().zip(rows) {
        let critical = graph.critical_path.binary_search(&index).is_ok();
        let mut tooltip = format!("{}\nCycles {} to {}", describe(instruction), span[0], span[1]);
        while let Some(edge) = edges.next_if(|edge| edge.to <= index) {
            let place = analysis.instructions[edge.from as usize].anchor().place();
            let when = if edge.distance > 0 { " of an earlier iteration" } else { "" };
            tooltip += &format!("\nNeeds {} from {place}{when}", edge.via);
        }
        svg.instruction_row(instruction, &tooltip, [middle(index) - ROW / 2.0, ROW, layout.labels]);
        let [start, end] = layout.span(index);
        let (ink, class) = if critical { (Ink::HOT, "cs-node cs-critical") } else { (Ink::NEUTRAL, "cs-node") };
        // An instruction that takes no time is a dot.
        let frame = match span[1] - span[0].min(span[1]) {
            0 => [start - 3.5, middle(index) - 3.5, 7.0, 7.0],
            _ => [start - 1.0, middle(index) - 6.0, end - start + 2.0, 12.0],
        };
        svg.rect(frame, ink).rounded(3.5).with("class", class).end();
        svg.end_group();
    }
}
