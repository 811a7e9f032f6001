//! Starts the playground.

/// Smaller than the default allocator, which counts in the playground's download.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<cyclescope_web::App>::new().render();
}
