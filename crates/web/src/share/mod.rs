//! The Share dialog.

mod choices;
mod forms;
mod options;
mod output;

use std::rc::Rc;

use cyclescope_report::State;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::engine::Failure;
use crate::widgets::{Dialog, Shared, tabs};
use choices::Choices;
use forms::{Form, produce};
use options::{change, options};
use output::Output;

#[derive(PartialEq, Properties)]
pub struct ShareDialogProps {
    pub state: Shared<State>,
    pub onclose: Callback<()>,
}

/// Offers the state as a link, an embed, an image or text.
#[component]
pub fn ShareDialog(ShareDialogProps { state, onclose }: &ShareDialogProps) -> Html {
    let choices = use_state(|| Choices::recall(state));
    let made = use_state(|| None);
    let setter = made.setter();
    use_effect_with((state.clone(), (*choices).clone()), |inputs| {
        let (state, choices) = inputs.clone();
        choices.remember(&state);
        // Two threads take part, so an older answer can arrive after a newer one.
        let wanted = Rc::new(());
        let still_wanted = Rc::downgrade(&wanted);
        spawn_local(async move {
            match produce(&state, &choices).await {
                _ if still_wanted.strong_count() == 0 => {}
                Ok(product) => setter.set(Some((choices, Ok(Shared::new(product))))),
                Err(Failure::Crashed(message)) => setter.set(Some((choices, Err(message)))),
                Err(Failure::Superseded) => {}
            }
        });
        || drop(wanted)
    });

    // What was made for other choices is never on offer.
    let output = match made.as_ref().filter(|(made_for, _)| *made_for == *choices) {
        Some((_, Ok(product))) => html! { <Output form={choices.form} product={product.clone()} /> },
        Some((_, Err(message))) => html! { <p class="share-fault" role="alert">{ message }</p> },
        None => html! { <p class="share-waiting">{ "Preparing…" }</p> },
    };
    let selected = choices.form as usize;
    let (_, title, purpose) = Form::ALL[selected];
    let titles = Form::ALL.iter().map(|&(_, title, _)| title.into()).collect();
    html! {
        <Dialog title="Share" {onclose}>
            { tabs("Form", "share", titles, selected, change(&choices, |it, index: usize| it.form = Form::ALL[index].0)) }
            <div id="share" class="share" role="tabpanel" aria-label={title}>
                <p>{ purpose }</p>
                { options(state, &choices) }
                { output }
            </div>
        </Dialog>
    }
}
