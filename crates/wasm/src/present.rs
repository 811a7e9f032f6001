//! Results in the forms that people share: SVG, Markdown and links.

use cyclescope_render::present::conditions;
use cyclescope_render::{Canvas, Chart, Theme};
use cyclescope_report::link::{self, Link};
use cyclescope_report::{Analysis, Report, Request, State, View};
use serde_wasm_bindgen::from_value;
use wasm_bindgen::prelude::*;

use crate::ANALYZER;
use crate::boundary::{Answer, refuse, write};

/// One chart of the active variant's first result, as an SVG file.
#[wasm_bindgen]
pub fn svg(
    #[wasm_bindgen(unchecked_param_type = "R.Loose<R.State>")] state: JsValue,
    chart: &str,
    theme: &str,
    width: u32,
) -> Result<String, JsValue> {
    let theme = match theme {
        "auto" => Theme::Auto,
        "light" => Theme::Light,
        "dark" => Theme::Dark,
        "page" => Theme::Page,
        _ => return Err(refuse(&format!("there is no theme `{theme}`: use auto, light, dark or page"))),
    };
    let (chart, state): (_, State) = (chart_named(chart)?, from_value(state)?);
    let report = analyze_for(chart.view(), state.request());
    let analysis = first_result(&report)?;
    // Inside a page, the chart stands among the author's own words.
    let caption =
        if theme == Theme::Page { String::new() } else { conditions(&state, state.active as usize, analysis) };
    let picture = chart.picture(analysis, &Canvas { width, theme, caption });
    picture.map(|picture| picture.to_string()).ok_or_else(|| refuse(cyclescope_render::NO_SIZES))
}

/// A state's results as Markdown: a comparison if it compares variants or cores, else a report.
#[wasm_bindgen]
pub fn markdown(
    #[wasm_bindgen(unchecked_param_type = "R.Loose<R.State>")] state: JsValue,
    link: Option<String>,
) -> Result<String, JsValue> {
    let state: State = from_value(state)?;
    let reports = (0..state.variants.len().max(1)).map(|variant| analyze_for(None, state.request_for(variant)));
    let comparison = state.compares().then(|| ANALYZER.with_borrow_mut(|analyzer| analyzer.compare(&state)));
    Ok(cyclescope_render::state_markdown(&state, &Vec::from_iter(reports), comparison.as_ref(), link.as_deref()))
}

/// The fragment of a permalink that holds the state and today's figures for it.
#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(
    #[wasm_bindgen(unchecked_param_type = "R.Loose<R.State>")] state: JsValue,
) -> Result<String, JsValue> {
    let mut state: State = from_value(state)?;
    state.split_cores();
    let report = analyze_for(None, state.request());
    link::encode(&Link::new(state, Some(&report))).map_err(|error| refuse(&error.to_string()))
}

/// What a permalink holds.
#[wasm_bindgen(js_name = decodeLink, unchecked_return_type = "R.Link")]
pub fn decode_link(address: &str) -> Answer {
    write(&link::decode(address).map_err(|error| refuse(&error.to_string()))?)
}

fn analyze_for(views: impl IntoIterator<Item = View>, mut request: Request) -> Report {
    request.views.extend(views);
    ANALYZER.with_borrow_mut(|analyzer| analyzer.analyze(&request))
}

fn chart_named(name: &str) -> Result<Chart, JsValue> {
    let known = || Chart::ALL.map(|(name, _)| name).join(", ");
    Chart::named(name).ok_or_else(|| refuse(&format!("there is no chart `{name}`: use {}", known())))
}

fn first_result(report: &Report) -> Result<&Analysis, JsValue> {
    report.results.first().ok_or_else(|| match report.diagnostics.iter().find(|it| it.is_error()) {
        Some(error) if error.line > 0 => refuse(&format!("line {}: {}", error.line, error.message)),
        Some(error) => refuse(&error.message),
        None => refuse("there is no code to analyse"),
    })
}
