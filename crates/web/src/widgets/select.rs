//! A native select that follows the state.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    /// Its accessible name.
    pub label: AttrValue,
    /// The value of the selected option.
    pub value: AttrValue,
    pub onchange: Callback<Event>,
    pub children: Html,
}

/// Sets its value as a property, because browsers ignore the `selected` attribute once the user has chosen.
#[component]
pub fn Select(SelectProps { label, value, onchange, children }: &SelectProps) -> Html {
    let node = use_node_ref();
    let (select, value) = (node.clone(), value.clone());
    use_effect(move || {
        // Setting even the same value has Chromium's autofill lay the page out again.
        if let Some(select) = select.cast::<HtmlSelectElement>().filter(|select| select.value() != *value) {
            select.set_value(&value);
        }
    });
    html! { <select ref={node} aria-label={label} {onchange}>{ children }</select> }
}

/// A [`Select`] with its label in sight.
pub fn select_field(label: &'static str, value: AttrValue, onchange: Callback<Event>, options: Html) -> Html {
    html! { <div class="field"><span aria-hidden="true">{ label }</span><Select {label} {value} {onchange}>{ options }</Select></div> }
}

/// An option of a [`Select`].
pub fn option(value: impl Into<AttrValue>, text: impl Into<AttrValue>) -> Html {
    html! { <option value={value.into()}>{ text.into() }</option> }
}
