//! How values cross to and from JavaScript.

use serde::Serialize;
use wasm_bindgen::prelude::*;

/// A plain JavaScript value, or an `Error` to throw.
pub type Answer = Result<JsValue, JsValue>;

/// The value is the command's JSON. In browsers, one string crosses faster than a call for each field.
pub fn write(value: &impl Serialize) -> Answer {
    js_sys::JSON::parse(&serde_json::to_string(value).map_err(JsError::from)?)
}

/// The `Error` for input that cannot be used.
pub fn refuse(message: &str) -> JsValue {
    JsError::new(message).into()
}
