//! Calls the analyser through `www/analyser.ts`.
//!
//! Each call names a channel, on which the newest call wins: earlier ones end with [`Failure::Superseded`].

use cyclescope_report::{Comparison, CoreInfo, LookupReport, Report, Request, State, link};
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "#www/analyser.ts")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn answer(channel: &str, method: &str, argument: Vec<u8>) -> Result<JsValue, JsValue>;

    /// Gives up on the channel's unfinished call, if it has one.
    pub fn cancel(channel: &str);

    fn explain(error: &JsValue) -> String;
}

/// Why a call gave no result.
#[derive(PartialEq)]
pub enum Failure {
    /// A newer call on the same channel took its place.
    Superseded,
    /// The worker crashed, refused or could not be downloaded, as this sentence says. The next call starts a new one.
    Crashed(String),
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        let error: js_sys::Error = error.unchecked_into();
        if error.name() == "superseded" { Self::Superseded } else { Self::Crashed(explain(&error)) }
    }
}

/// Predicts what the request's source costs.
pub async fn analyze(channel: &str, request: &Request) -> Result<Report, Failure> {
    call(channel, "analyze", request).await
}

/// Sets a state's variants against its compared cores.
pub async fn compare(channel: &str, state: &State) -> Result<Comparison, Failure> {
    call(channel, "compare", state).await
}

/// The state, with each source cut to its region.
pub async fn excerpt(channel: &str, state: &State) -> Result<State, Failure> {
    let content: String = call(channel, "excerpt", state).await?;
    link::from_content(&content).map(|link| link.state).map_err(|error| Failure::Crashed(error.to_string()))
}

/// What an instruction costs on every core.
pub async fn lookup(channel: &str, query: &str) -> Result<LookupReport, Failure> {
    call(channel, "lookup", &query).await
}

/// Every core.
pub async fn cores() -> Result<Vec<CoreInfo>, Failure> {
    call("cores", "cores", &()).await
}

/// Calls `answer` in `crates/wasm/src/playground.rs`, or its brief twin in `crates/wasm/playground`.
async fn call<T: DeserializeOwned>(channel: &str, method: &str, argument: &impl Serialize) -> Result<T, Failure> {
    let unreadable = |_| Failure::Crashed("The analyser's answer cannot be read.".into());
    let argument = postcard::to_allocvec(argument).map_err(unreadable)?;
    let bytes = answer(channel, method, argument).await?.unchecked_into::<Uint8Array>().to_vec();
    postcard::from_bytes(&bytes).map_err(unreadable)
}
