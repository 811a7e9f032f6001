//! The dialog with the examples and the user's drafts.

mod drafts;
mod examples;

use cyclescope_document::drafts::DraftId;
use cyclescope_report::State;
use yew::prelude::*;

use crate::widgets::Dialog;
use drafts::DraftList;
use examples::EXAMPLES;

/// What a first visit shows.
pub fn opening() -> State {
    EXAMPLES[0].state()
}

pub fn gallery(onexample: Callback<State>, ondraft: Callback<DraftId>, onclose: Callback<()>) -> Html {
    html! {
        <Dialog title="Examples" {onclose}>
            <ul class="gallery">
                for example in EXAMPLES {
                    <li>
                        <button type="button" onclick={onexample.reform(|_| example.state())}>
                            <strong>{ example.title }</strong><span>{ example.lesson }</span>
                        </button>
                    </li>
                }
            </ul>
            <DraftList onopen={ondraft}/>
        </Dialog>
    }
}
