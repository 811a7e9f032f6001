//! The dialog's settings. Each form shows only those that apply to it.

use cyclescope_render::Chart;
use cyclescope_report::State;
use cyclescope_report::text::capitalised;
use yew::prelude::*;

use super::choices::{Choices, views};
use super::forms::Form;
use crate::controls::toggle_in;
use crate::widgets::{Select, option, toggle, value_of};

/// The controls for `choices`.
pub fn options(state: &State, choices: &UseStateHandle<Choices>) -> Html {
    let Choices { form, display, .. } = &**choices;
    let has_others = state.variants.len() > 1 || !state.compared.is_empty();
    let automatic = if *form == Form::Element { "As the post" } else { "As the reader's system" };
    html! {
        <>
        <div class="share-row">
            if form.holds_code() {
                { toggle("Only the region", choices.region_only, change(choices, |it, _| it.region_only ^= true)) }
            }
            if form.can_compare() && has_others {
                { toggle("Comparison", choices.compare, change(choices, |it, _| it.compare ^= true)) }
            }
            if form.is_live() {
                { toggle("Readers may edit", display.editable, change(choices, |it, _| it.display.editable ^= true)) }
            }
            if *form == Form::Image {
                <Select label="Chart" value={choices.chart.clone()} onchange={change(choices, |it, event| it.chart = value_of(&event))}>
                    for (name, _) in Chart::ALL { { option(name, title(name)) } }
                </Select>
            }
            if form.is_live() || *form == Form::Image {
                <Select label="Colours" value={display.theme.clone()} onchange={change(choices, |it, event| it.display.theme = value_of(&event))}>
                    { option("auto", automatic) }{ option("light", "Light") }{ option("dark", "Dark") }
                </Select>
            }
            if *form == Form::Element {
                <Select label="Script" value={if choices.folder { "folder" } else { "site" }} onchange={change(choices, |it, event| it.folder = value_of(&event) == "folder")}>
                    { option("site", "Script from this site") }{ option("folder", "Script from a folder beside the post") }
                </Select>
            }
        </div>
            if form.is_live() {
                <div class="share-row" role="group" aria-label="Views">
                    <span class="hint" aria-hidden="true">{ "Views" }</span>
                    for view in views() {
                        { toggle(title(view), display.views.contains(&view), change(choices, move |it, _| toggle_in(&mut it.display.views, view))) }
                    }
                </div>
            }
        </>
    }
}

/// A callback that edits the choices.
pub fn change<E: 'static>(choices: &UseStateHandle<Choices>, edit: impl Fn(&mut Choices, E) + 'static) -> Callback<E> {
    let choices = choices.clone();
    Callback::from(move |event| {
        let mut next = (*choices).clone();
        edit(&mut next, event);
        choices.set(next);
    })
}

fn title(view: &str) -> String {
    capitalised(if view == "pass" { "one pass" } else { view })
}
