//! Rows of tabs.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::flag;

/// Tabs that the arrow keys, Home and End move through. `panel` is the id of the element that they control.
pub fn tabs(
    label: &'static str,
    panel: &'static str,
    titles: Vec<AttrValue>,
    selected: usize,
    choose: Callback<usize>,
) -> Html {
    let tabs = titles.into_iter().enumerate();
    let tabs = tabs.map(|(index, title)| tab(title, panel, index == selected, choose.reform(move |_| index)));
    html! { <TabList {label} {selected}>{ for tabs }</TabList> }
}

/// A tab for a [`TabList`].
pub fn tab(title: AttrValue, panel: &'static str, is_selected: bool, onclick: Callback<MouseEvent>) -> Html {
    let tabindex = if is_selected { "0" } else { "-1" };
    html! {
        <button type="button" role="tab" aria-selected={flag(is_selected)} aria-controls={panel} {tabindex} {onclick}>
            { title }
        </button>
    }
}

#[derive(PartialEq, Properties)]
pub struct TabListProps {
    /// Its accessible name.
    pub label: &'static str,
    pub selected: usize,
    /// The tabs, which may be in groups.
    pub children: Html,
}

/// Works its tabs by the keyboard, and keeps the selected one in sight.
#[component]
pub fn TabList(TabListProps { label, selected, children }: &TabListProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), *selected), |(node, selected)| {
        // Not `scrollIntoView`, which would move the page too.
        if let (Some(list), Some(tab)) = (node.cast::<HtmlElement>(), tabs_in(node).get(*selected)) {
            let before = tab.get_bounding_client_rect().left() - list.get_bounding_client_rect().left();
            list.set_scroll_left(list.scroll_left() + before as i32 - (list.client_width() - tab.offset_width()) / 2);
        }
    });
    let list = node.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let tabs = tabs_in(&list);
        // A quick key may come before the last one's choice has been rendered, but the focus has moved already.
        let Some(focused) = tabs.iter().position(|tab| Some(tab.clone().into()) == event.target()) else { return };
        let next = match event.key().as_str() {
            _ if event.alt_key() || event.meta_key() => return,
            "ArrowLeft" => (focused + tabs.len() - 1) % tabs.len(),
            "ArrowRight" => (focused + 1) % tabs.len(),
            "Home" => 0,
            "End" => tabs.len() - 1,
            _ => return,
        };
        event.prevent_default();
        let _ = tabs[next].focus();
        tabs[next].click();
    };
    html! { <div ref={node} class="tabs" role="tablist" aria-label={*label} {onkeydown}>{ children }</div> }
}

fn tabs_in(list: &NodeRef) -> Vec<HtmlElement> {
    let found = list.cast::<HtmlElement>().and_then(|list| list.query_selector_all("[role=tab]").ok());
    (0..).map_while(|index| Some(found.as_ref()?.get(index)?.unchecked_into())).collect()
}
