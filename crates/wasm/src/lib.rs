//! Cyclescope's JavaScript API: the library's functions, on plain JavaScript objects.
//!
//! The scripts in `js/` run this module in the playground's worker, and publish it as the npm package. The types named
//! in the attributes are generated from `cyclescope-report`.

mod boundary;
mod packed;
mod panic;
mod playground;
mod present;

use std::cell::RefCell;

use cyclescope::Analyzer;
use serde_wasm_bindgen::from_value;
use wasm_bindgen::prelude::*;

use boundary::{Answer, write};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as R from "./report.js";"#;

thread_local! {
    /// Kept from call to call, so that a change of core or view does not read the text again.
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
}

/// Predicts what the request's source costs.
#[wasm_bindgen(unchecked_return_type = "R.Report")]
pub fn analyze(#[wasm_bindgen(unchecked_param_type = "R.Loose<R.Request>")] request: JsValue) -> Answer {
    let request = from_value(request)?;
    write(&ANALYZER.with_borrow_mut(|analyzer| analyzer.analyze(&request)))
}

/// Sets a state's variants against its compared cores.
#[wasm_bindgen(unchecked_return_type = "R.Comparison")]
pub fn compare(#[wasm_bindgen(unchecked_param_type = "R.Loose<R.State>")] state: JsValue) -> Answer {
    let state = from_value(state)?;
    write(&ANALYZER.with_borrow_mut(|analyzer| analyzer.compare(&state)))
}

/// The machine code of the request's whole source.
#[wasm_bindgen(unchecked_return_type = "R.Assembly")]
pub fn assemble(#[wasm_bindgen(unchecked_param_type = "R.Loose<R.Request>")] request: JsValue) -> Answer {
    write(&cyclescope::assemble(&from_value(request)?))
}

/// What one instruction costs on each of the cores named in `cpu`.
#[wasm_bindgen(unchecked_return_type = "R.LookupReport")]
pub fn lookup(query: &str, cpu: &str) -> Answer {
    write(&cyclescope::lookup(query, cpu))
}

/// Every core.
#[wasm_bindgen(unchecked_return_type = "R.CoreInfo[]")]
pub fn cores() -> Answer {
    write(&cyclescope::cores())
}
