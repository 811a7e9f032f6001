//! Cyclescope's playground. It only presents: every figure comes from a report, which the analyser computes.
//!
//! [`App`] owns the document and asks the [`engine`] about it. The [`views`] are functions of the state and the answers,
//! and change the state through [`controls::Controls`]. The `session` keeps the state in the address and in drafts.

mod app;
mod controls;
mod editor;
mod engine;
mod files;
mod gallery;
mod session;
mod share;
mod theme;
mod views;
mod widgets;

use app::App;

/// Smaller than the default allocator, which counts in the playground's download.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<App>::new().render();
}
