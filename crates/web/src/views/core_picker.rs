//! Chooses the core. It is a standard select, whose list can be searched by any name of a core or of its products.

use cyclescope_report::CoreInfo;
use gloo::events::EventListener;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, Node};
use yew::prelude::*;

use super::Page;
use crate::controls::Controls;
use crate::widgets::{Icon, Select, Shared, flag, option, value_of};

/// The core that the state names. Links may name it by an alias.
pub fn shown_core(page: &Page) -> Option<&CoreInfo> {
    match page.state.cpu.as_str() {
        "" => page.cores.iter().find(|core| core.is_default),
        name => named(&page.cores, name),
    }
}

pub(super) fn named<'a>(cores: &'a [CoreInfo], name: &str) -> Option<&'a CoreInfo> {
    cores.iter().find(|core| core.id == name).or_else(|| cores.iter().find(|core| core.is_named(name)))
}

/// The cores of each vendor.
pub(super) fn by_vendor(cores: &[CoreInfo]) -> impl Iterator<Item = &[CoreInfo]> {
    cores.chunk_by(|one, other| one.vendor == other.vendor)
}

#[derive(PartialEq, Properties)]
pub struct CorePickerProps {
    pub cores: Shared<[CoreInfo]>,
    /// The id of the chosen one.
    pub chosen: String,
    pub controls: Controls,
}

/// The select, and its list while that is open.
pub struct CorePicker {
    frame: NodeRef,
    list: Option<List>,
}

struct List {
    query: String,
    /// The index of the match that Enter takes.
    active: usize,
    /// Typing on a closed select chooses at once. Then this is the core that Escape goes back to.
    before_typing: Option<String>,
    _elsewhere: [EventListener; 2],
}

/// What the user does with the picker.
pub enum Message {
    /// Clicks the select, or presses a key that opens it.
    Toggle,
    /// Types this on the select. Quick keys get there before the search has the focus.
    Type(String),
    /// Changes the search to this.
    Search(String),
    /// Moves up or down the list.
    Move(isize),
    /// Takes the match with this index, or else the active one. On a closed select, it opens the list.
    Take(Option<usize>),
    /// Presses Escape.
    Cancel,
    /// Turns to something else.
    Leave,
}

impl Component for CorePicker {
    type Message = Message;
    type Properties = CorePickerProps;

    fn create(_: &Context<Self>) -> Self {
        Self { frame: NodeRef::default(), list: None }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let CorePickerProps { cores, chosen, controls } = context.props();
        let choose = |id: String| controls.change(move |state| state.cpu.clone_from(&id));
        let found = |list: &List| CoreInfo::search(cores, &list.query).get(list.active).map(|core| core.id.clone());
        let was_open = self.list.is_some();
        let stays = matches!(message, Message::Type(_) | Message::Search(_) | Message::Move(_));
        let mut list = self.list.take().unwrap_or_else(|| self.open(context));
        match message {
            Message::Leave => return true,
            Message::Toggle => {}
            Message::Search(query) => (list.query, list.active) = (query, 0),
            Message::Type(key) if key == " " && list.query.is_empty() => {}
            Message::Type(key) => {
                (list.query, list.active) = (list.query + &key, 0);
                list.before_typing = list.before_typing.or_else(|| (!was_open).then(|| chosen.clone()));
            }
            Message::Move(by) => {
                let last = CoreInfo::search(cores, &list.query).len().saturating_sub(1);
                list.active = list.active.saturating_add_signed(by).min(last);
            }
            Message::Take(_) if !was_open => {}
            Message::Take(index) => {
                list.active = index.unwrap_or(list.active);
                found(&list).into_iter().for_each(choose);
            }
            Message::Cancel => list.before_typing.take().into_iter().for_each(choose),
        }
        if let Some(before) = list.before_typing.clone().filter(|_| stays) {
            choose(found(&list).filter(|_| !list.query.is_empty()).unwrap_or(before));
        }
        if stays || !was_open {
            self.list = Some(list);
        } else {
            self.find("select").inspect(|select| drop(select.focus()));
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (CorePickerProps { cores, chosen, controls }, picker) = (context.props(), context.link());
        let onmousedown = picker.batch_callback(|event: MouseEvent| {
            event.prevent_default();
            (event.button() == 0).then_some(Message::Toggle)
        });
        let onkeydown = picker.batch_callback(|event: KeyboardEvent| {
            let message = match event.key().as_str() {
                "Enter" => Message::Take(None),
                "F4" => Message::Toggle,
                "ArrowDown" | "ArrowUp" if event.alt_key() => Message::Toggle,
                key if key.len() == 1 && !(event.ctrl_key() || event.meta_key() || event.alt_key()) => {
                    Message::Type(key.into())
                }
                _ => return None,
            };
            event.prevent_default();
            Some(message)
        });
        html! {
            <div class="core" ref={self.frame.clone()}>
                <div class="field" {onmousedown} {onkeydown}>
                    <span aria-hidden="true">{ "Core" }</span>
                    { Icon::SEARCH.draw() }
                    <Select label="Core" value={chosen.clone()} onchange={controls.pick(|state, id| state.cpu = id.into())}>
                        for cores in by_vendor(cores) {
                            <optgroup label={cores[0].vendor.clone()}>
                                { for cores.iter().map(|core| option(core.id.clone(), core.name.clone())) }
                            </optgroup>
                        }
                    </Select>
                </div>
                if let Some(list) = &self.list { { list.view(context) } }
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let Some((matches, active)) = self.find("[role=listbox]").zip(self.find(".active")) else { return };
        matches.set_scroll_top(active.offset_top() - (matches.client_height() - active.offset_height()) / 2);
        // On a touch screen the keyboard would cover the list.
        let has_mouse = window().match_media("(hover)").ok().flatten().is_some_and(|media| media.matches());
        let query = self.list.as_ref().map_or("", |list| &list.query);
        if let Some(search) = self.find("input:not(:focus)").filter(|_| has_mouse || !query.is_empty()) {
            // From here on the field has the text: a late rendering must not take a key back.
            search.unchecked_ref::<HtmlInputElement>().set_value(query);
            let _ = search.focus();
        }
    }
}

impl CorePicker {
    fn open(&self, context: &Context<Self>) -> List {
        let elsewhere = ["pointerdown", "focusin"].map(|kind| {
            let (frame, picker) = (self.frame.clone(), context.link().clone());
            EventListener::new(&document(), kind, move |event| {
                if !frame.get().is_some_and(|frame| frame.contains(event.target_dyn_into::<Node>().as_ref())) {
                    picker.send_message(Message::Leave);
                }
            })
        });
        let active = context.props().cores.iter().position(|core| core.id == context.props().chosen).unwrap_or(0);
        List { query: String::new(), active, before_typing: None, _elsewhere: elsewhere }
    }

    fn find(&self, selector: &str) -> Option<HtmlElement> {
        let found = self.frame.cast::<HtmlElement>()?.query_selector(selector).ok()?;
        found.map(JsCast::unchecked_into)
    }
}

impl List {
    fn view(&self, context: &Context<CorePicker>) -> Html {
        let (matches, picker) = (CoreInfo::search(&context.props().cores, &self.query), context.link());
        let onkeydown = picker.batch_callback(|event: KeyboardEvent| {
            let message = match event.key().as_str() {
                "ArrowDown" => Message::Move(1),
                "ArrowUp" => Message::Move(-1),
                "Enter" => Message::Take(None),
                "Escape" => Message::Cancel,
                _ => return None,
            };
            event.prevent_default();
            Some(message)
        });
        html! {
            <div class="matches">
                <input
                    role="combobox"
                    aria-label="Find a processor"
                    aria-expanded="true"
                    aria-controls="cores"
                    aria-activedescendant={matches.get(self.active).map(|core| format!("core-{}", core.id))}
                    placeholder="Sunny Cove, i7-8700K, 7950X…"
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                    oninput={picker.callback(|event: InputEvent| Message::Search(value_of(&event)))}
                    {onkeydown}
                />
                <div id="cores" role="listbox" aria-label="Processors" tabindex="-1" hidden={matches.is_empty()}>
                    for (index, core) in matches.iter().enumerate() {
                        <div
                            id={format!("core-{}", core.id)}
                            class={(index == self.active).then_some("active")}
                            role="option"
                            aria-selected={flag(core.id == context.props().chosen)}
                            onclick={picker.callback(move |_| Message::Take(Some(index)))}
                        >
                            <strong>{ &core.name }</strong>
                            <span>{ format!("{} {}", core.vendor, core.year) }</span>
                            <p>{ core.description() }</p>
                        </div>
                    }
                </div>
                if matches.is_empty() { <p role="status">{ "No processor by that name. Try its family or generation." }</p> }
            </div>
        }
    }
}
