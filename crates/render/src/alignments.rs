//! Throughput at each of the 64 alignments.

use crate::svg::{Key, MONO_ADVANCE, Svg, tick_step};
use crate::theme::Ink;
use crate::{Canvas, Element};
use cyclescope_report::Analysis;
use cyclescope_report::text::{count, number};

const TOP: f64 = 26.0;
const BOTTOM: f64 = 146.0;

/// Offsets within this factor of the best count as the best.
const TIE: f64 = 1.02;

/// The alignment chart, or nothing if the analysis has none. Each bar is a `.cs-offset` with a `data-align`.
pub fn alignments(analysis: &Analysis, canvas: &Canvas) -> Option<Element> {
    let alignments = analysis.alignments.as_ref()?;
    let mut svg = Svg::new(canvas);
    let worst = alignments.throughput.iter().copied().fold(0.01, f64::max);
    let best = alignments.throughput.iter().copied().fold(worst, f64::min);
    let step = tick_step((BOTTOM - TOP) / worst, 24.0);
    let ticks = (worst / f64::from(step)).ceil() as u32;
    let unit = (BOTTOM - TOP) / f64::from(ticks * step);
    let left = MONO_ADVANCE * (ticks * step).to_string().len() as f64 + 8.0;
    let pitch = (svg.width - left) / 64.0;

    svg.remark(0.0, 7.0).content("cycles per iteration, by offset in a 64-byte line");
    for cycles in (0..=ticks).map(|tick| tick * step) {
        svg.level([left, svg.width], BOTTOM - f64::from(cycles) * unit).mono().content(&cycles.to_string());
    }
    for (offset, &cycles) in (0..64).zip(&alignments.throughput) {
        let x = left + f64::from(offset) * pitch;
        let step = alignments.steps.iter().find(|step| offset <= step.offsets[1]);
        let cause = step.map_or("", |step| &step.cause);
        let tooltip = format!("Offset {offset}: {}\n{cause}", count(cycles, "cycle"));
        svg.element("g").with("class", "cs-offset").at("data-align", offset.into()).open_with_tooltip(&tooltip);
        let ink = if cycles <= TIE * best { Ink::ACCENT } else { Ink::NEUTRAL };
        svg.rect([x + 0.5, BOTTOM - cycles * unit, pitch * 0.86 - 0.4, cycles * unit], ink).rounded(1.5).end();
        if offset == analysis.align {
            svg.rect([x, BOTTOM + 3.0, pitch, 4.0], Ink::HOT).rounded(1.5).end();
        }
        if offset % 8 == 0 {
            svg.remark(x + pitch / 2.0, BOTTOM + 17.0).mono().centred().content(&offset.to_string());
        }
        svg.end_group();
    }
    let keys = [
        Key { label: "fastest", ink: Ink::ACCENT, thickness: 10.0 },
        Key { label: "slower", ink: Ink::NEUTRAL, thickness: 10.0 },
        Key { label: "as analysed", ink: Ink::HOT, thickness: 4.0 },
    ];
    let bottom = svg.legend(BOTTOM + 28.0, &keys);
    let summary = format!("From {} to {} an iteration.", number(best), count(worst, "cycle"));
    Some(svg.finish(bottom, "Alignment", analysis, &summary))
}
