//! A modal dialog.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::{Icon, icon_button};

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    /// Its heading and accessible name.
    pub title: AttrValue,
    pub onclose: Callback<()>,
    pub children: Html,
}

/// Open for as long as it is rendered. The browser keeps the focus inside, and closes it on Escape.
#[component]
pub fn Dialog(DialogProps { title, onclose, children }: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let dialog = node.cast::<HtmlDialogElement>().filter(|dialog| dialog.show_modal().is_ok());
        // Browsers give the focus back when a dialog is closed, but not when it is merely removed.
        move || dialog.iter().for_each(HtmlDialogElement::close)
    });
    let dialog = node.clone();
    let close = Callback::from(move |_| dialog.cast().iter().for_each(HtmlDialogElement::close));
    html! {
        <dialog ref={node} aria-label={title} closedby="any" onclose={onclose.reform(|_| ())}>
            <header><h2>{ title }</h2>{ icon_button(Icon::CLOSE, "Close", close) }</header>
            <div class="dialog-body">{ children }</div>
        </dialog>
    }
}
