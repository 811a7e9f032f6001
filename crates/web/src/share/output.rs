//! A finished form: its text, the buttons that copy or save it, and its preview.

use gloo::events::EventListener;
use wasm_bindgen::prelude::*;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::forms::{Form, Product};
use crate::widgets::{Shared, button};

#[wasm_bindgen(raw_module = "#www/share.ts")]
extern "C" {
    #[wasm_bindgen(js_name = frameMarkup)]
    fn frame_markup(address: &str, height: u32) -> String;
    #[wasm_bindgen(js_name = reportedHeight)]
    fn reported_height(message: &Event) -> Option<u32>;
    #[wasm_bindgen(js_name = imageAddress)]
    fn image_address(svg: &str) -> String;
    /// Resolves to what to tell the user, whether or not it worked.
    async fn deliver(action: &str, file_name: &str, file_type: &str, text: &str) -> JsValue;
}

/// Links past this length are cut short by some chat and mail programs.
const LONG_LINK: usize = 4000;
/// An iframe's height until the preview has reported one.
const USUAL_HEIGHT: u32 = 600;

#[derive(PartialEq, Properties)]
pub struct OutputProps {
    pub form: Form,
    pub product: Shared<Product>,
}

#[component]
pub fn Output(OutputProps { form, product }: &OutputProps) -> Html {
    let height = use_state_eq(|| USUAL_HEIGHT);
    let status = use_state(String::new);
    let setter = height.setter();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&gloo::utils::window(), "message", move |message| {
            reported_height(message).into_iter().for_each(|height| setter.set(height));
        });
        || drop(listener)
    });

    let text =
        AttrValue::from(if *form == Form::Frame { frame_markup(&product.text, *height) } else { product.text.clone() });
    let act = |class, label: &'static str, action: &'static str, file_type: &'static str| {
        let (text, status, product) = (text.clone(), status.setter(), product.clone());
        let onclick = move |_| {
            let (text, status, name) = (text.clone(), status.clone(), product.file_name.clone());
            spawn_local(async move {
                status.set(deliver(action, &name, file_type, &text).await.as_string().unwrap_or_default())
            });
        };
        button(class, label, onclick.into())
    };
    html! {
        <>
            if *form != Form::Image {
                <textarea readonly=true aria-label="Text to share" spellcheck="false" value={&text} />
            }
            <div class="share-row">
                if *form == Form::Image {
                    { act("primary", "Save SVG", "save", "svg") }{ act("plain", "Save PNG", "save", "png") }
                    { act("plain", "Copy SVG", "copy", "svg") }{ act("plain", "Copy PNG", "copy", "png") }
                } else {
                    { act("primary", "Copy", "copy", "txt") }
                }
                if *form == Form::Json { { act("plain", "Save", "save", "json") } }
                if let Some(folder) = &product.folder {
                    <a href={folder.clone()} download="cyclescope.zip">{ "Download the folder" }</a>
                }
                <span role="status">{ &*status }</span>
                if *form == Form::Link {
                    <span class="hint">
                        { text.len() }{ " characters" }
                        if text.len() > LONG_LINK { { ": some chat and mail programs will cut it off" } }
                    </span>
                }
            </div>
            if let Some(advice) = &product.advice { <p class="share-advice" role="note">{ advice }</p> }
            if *form == Form::Image {
                <img alt="Preview" src={image_address(&text)} />
            } else if let Some(address) = &product.preview {
                <iframe title="Preview" src={address.clone()} height={height.to_string()} />
            }
        </>
    }
}
