//! A report in the shape that `www/editor/annotations.ts` reads.

use cyclescope_render::present::{odds_basis, switches};
use cyclescope_report::text::number;
use cyclescope_report::{Diagnostic, Report};
use js_sys::Uint32Array;
use serde::Serialize;

#[derive(Serialize)]
pub struct Annotations<'a> {
    problems: &'a [Diagnostic],
    #[serde(with = "serde_wasm_bindgen::preserve")]
    path: Uint32Array,
    switches: Vec<Switch>,
}

#[derive(Serialize)]
struct Switch {
    line: u32,
    nth: u32,
    on: bool,
    title: String,
    odds: Option<Odds>,
}

#[derive(Serialize)]
struct Odds {
    percent: String,
    title: String,
}

impl<'a> Annotations<'a> {
    pub fn of(report: &'a Report) -> Self {
        let switches = report.path.iter().flat_map(switches).map(|switch| Switch {
            line: switch.anchor.line,
            nth: switch.anchor.nth,
            on: switch.on,
            title: format!("{}. Click, or press Alt+Enter, to change that.", switch.status),
            odds: switch.odds.map(|(percent, basis)| Odds {
                percent: number(percent),
                title: format!("How often it is taken, in percent: {}.", odds_basis(basis)),
            }),
        });
        Self {
            problems: &report.diagnostics,
            path: report.path.as_ref().map_or(&[][..], |path| &path.lines).into(),
            switches: switches.collect(),
        }
    }
}
