//! What the playground asks of its worker: whatever is too much for the module on its own thread.

use cyclescope::Request;
use cyclescope_report::link::{self, Link};
use wasm_bindgen::prelude::*;

use crate::ANALYZER;
use crate::packed::{pack, unpack};

/// Calls the library's function named `method`. `lookup` is on every core.
#[wasm_bindgen]
pub fn answer(method: &str, argument: &[u8]) -> Result<Vec<u8>, JsError> {
    ANALYZER.with_borrow_mut(|analyzer| match method {
        "analyze" => pack(&analyzer.analyze(&unpack(argument)?)),
        "compare" => pack(&analyzer.compare(&unpack(argument)?)),
        // The page can read links already, so a state goes back as a link's content.
        "excerpt" => pack(&link::content(&Link { state: analyzer.excerpt(&unpack(argument)?), ..Link::default() })),
        "lookup" => pack(&cyclescope::lookup(&unpack::<String>(argument)?, "all")),
        "cores" => pack(&cyclescope::cores()),
        _ => Err(JsError::new("unknown method")),
    })
}

/// Builds the decoder's tables, and has the browser compile the code on the way.
#[wasm_bindgen(js_name = warmUp)]
pub fn warm_up() -> Result<(), JsError> {
    answer("analyze", &pack(&Request::new("top: add rax, [rbx]\njnz top", ""))?).map(drop)
}
