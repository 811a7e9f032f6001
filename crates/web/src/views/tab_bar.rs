//! The tabs, under their questions. Where there is no room for all, only those of one question show.

use yew::prelude::*;

use super::Tab;
use crate::controls::Controls;
use crate::widgets::{TabList, tab};

#[derive(PartialEq, Properties)]
pub struct TabBarProps {
    /// The state's view.
    pub view: String,
    pub controls: Controls,
}

/// A tab opens as it was left, and a question opens the tab that last answered it.
#[component]
pub fn TabBar(TabBarProps { view, controls }: &TabBarProps) -> Html {
    let (open, _) = Tab::named(view);
    // The last view of each tab, the latest first.
    let visited = use_mut_ref(Vec::<String>::new);
    let mut visited = visited.borrow_mut();
    visited.retain(|view| Tab::named(view).0 != open);
    visited.insert(0, view.clone());
    let reopen = |tabs: &'static [Tab]| {
        let last = visited.iter().find(|view| tabs.contains(&Tab::named(view).0)).cloned();
        controls.click(move |state| match &last {
            Some(view) => state.view.clone_from(view),
            None => tabs[0].open(state, ""),
        })
    };
    let class = |tabs: &[Tab]| tabs.contains(&open).then_some("open");
    html! {
        <div class="tab-bar">
            // Only for the pointer: the keyboard and screen readers reach every tab without them.
            for (question, tabs) in Tab::BY_QUESTION {
                <button type="button" class={class(tabs)} tabindex="-1" aria-hidden="true" onclick={reopen(tabs)}>{ question }</button>
            }
            <TabList label="Views" selected={Tab::all().position(|tab| tab == open).unwrap_or(0)}>
                for (_, tabs) in Tab::BY_QUESTION {
                    <div class={class(tabs)} role="none">
                        for one in tabs.chunks(1) { { tab(one[0].title.into(), "view", one[0] == open, reopen(one)) } }
                    </div>
                }
            </TabList>
        </div>
    }
}
