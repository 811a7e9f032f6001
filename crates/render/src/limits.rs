//! The limits: a bar for each part of the core, against the simulated throughput.

use crate::svg::{Svg, TEXT_ADVANCE, clip};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::Analysis;
use cyclescope_report::text::{capitalised, count, decimal};

const TOP: f64 = 24.0;
const LEFT: f64 = 96.0;
const BAR: f64 = 14.0;

/// The chart of limits. Each is a `.cs-limit` with a `data-limit`, and the `data-lines` of the instructions behind it.
pub fn limits(analysis: &Analysis, canvas: &Canvas) -> Element {
    let mut svg = Svg::new(canvas);
    // Each limit's detail goes beside its bar if there is room, and else below it.
    let beside = svg.width >= 640.0;
    let values = if beside { (svg.width - 270.0).min(0.62 * svg.width) } else { svg.width };
    let full = analysis.limits.iter().map(|limit| limit.cycles).fold(analysis.throughput.max(0.01), f64::max);
    let right = values - 10.0 - 7.3 * decimal(full, 2).len() as f64;
    let unit = (right - LEFT) / full;
    let reached = LEFT + analysis.throughput * unit;

    let mut top = TOP;
    for limit in &analysis.limits {
        let (name, middle) = (capitalised(limit.kind.keyword()), top + BAR / 2.0);
        let idle = limit.cycles == 0.0;
        let (ink, bar) = match limit.binding {
            true => (Ink::HOT, Ink::HOT),
            false => (if idle { Ink::MUTED } else { Ink::TEXT }, Ink::NEUTRAL),
        };
        let instructions = limit.instructions.iter().filter_map(|&index| analysis.instructions.get(index as usize));
        let lines: Vec<_> = instructions.map(|instruction| instruction.line.to_string()).collect();
        let tooltip = format!("{name}: {}\n{}", count(limit.cycles, "cycle"), limit.detail);
        let group = svg.element("g").with("class", if limit.binding { "cs-limit cs-binding" } else { "cs-limit" });
        group.with("data-limit", limit.kind.keyword()).with("data-lines", &lines.join(" ")).open_with_tooltip(&tooltip);
        svg.text(0.0, middle, ink).bold_if(limit.binding).content(&name);
        svg.rect([LEFT, top, right - LEFT, BAR], Ink::TRACK).rounded(3.0).end();
        svg.rect([LEFT, top, limit.cycles * unit, BAR], bar).rounded(3.0).end();
        svg.vertical(reached - 1.0, top - 4.0, top + BAR + 4.0, Ink::TEXT).dashed("3 3").end();
        svg.text(values, middle, ink).mono().right().bold_if(limit.binding).content(&decimal(limit.cycles, 2));
        let below = !beside && !idle;
        if beside || below {
            let [x, y] = if beside { [values + 14.0, middle] } else { [0.0, middle + 17.0] };
            let detail = clip(&limit.detail, (svg.width - x) / (TEXT_ADVANCE - 0.9));
            svg.remark(x, y).content(&detail);
        }
        svg.end_group();
        top += if below { 39.0 } else { 24.0 };
    }
    let simulated = format!("simulated: {}", count(analysis.throughput, "cycle"));
    let x = reached.max(TEXT_ADVANCE * simulated.len() as f64);
    svg.remark(x, 8.0).right().content(&simulated);
    svg.finish(top - 4.0, "Limits", analysis, &analysis.bottleneck)
}
