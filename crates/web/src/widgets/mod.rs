//! Parts of the page that know nothing of cycles.

mod dialog;
mod icon;
mod select;
mod splitter;
mod tabs;

use std::ops::Deref;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

pub use dialog::Dialog;
pub use icon::Icon;
pub use select::{Select, option, select_field};
pub use splitter::Splitter;
pub use tabs::{TabList, tab, tabs};

/// A value that components compare by identity: a report is replaced, never changed, and can be large.
pub struct Shared<T: ?Sized>(pub Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The value of the input or select that an event comes from.
pub fn value_of(event: &Event) -> String {
    let value = event.target().and_then(|target| js_sys::Reflect::get(&target, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

/// The width of `node` in pixels, which is 0 until it is laid out.
#[hook]
pub fn use_width(node: &NodeRef) -> u32 {
    let width = use_state_eq(|| 0);
    let setter = width.setter();
    use_effect_with(node.clone(), move |node| {
        let element: Element = node.cast().expect_throw("the node is rendered");
        let observed = element.clone();
        let measure = move || setter.set(element.client_width().unsigned_abs());
        measure();
        let measure = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).unwrap_throw();
        observer.observe(&observed);
        move || {
            observer.disconnect();
            drop(measure);
        }
    });
    *width
}

/// `value`; but if it `lags`, only once the frame in which it changed has been painted.
#[hook]
pub fn use_lagging<T: Clone + PartialEq + 'static>(value: &T, lags: bool) -> T {
    const FRAME_MS: u32 = 20;
    let (shown, redraw) = (use_mut_ref(|| value.clone()), use_force_update());
    if !lags {
        shown.replace(value.clone());
    }
    let next = shown.clone();
    use_effect_with(value.clone(), move |value| {
        let value = value.clone();
        let timer = (*next.borrow() != value).then(|| {
            let next = next.clone();
            Timeout::new(FRAME_MS, move || {
                next.replace(value);
                redraw.force_update();
            })
        });
        || drop(timer)
    });
    shown.borrow().clone()
}

pub fn button(class: &'static str, text: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ text.into() }</button> }
}

/// A button that is on or off.
pub fn toggle(text: impl Into<AttrValue>, on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="toggle" aria-pressed={flag(on)} {onclick}>{ text.into() }</button> }
}

/// A button that shows an icon and is named by `label`.
pub fn icon_button(icon: Icon, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html! { <button type="button" class="icon-button" aria-label={&label} title={label} {onclick}>{ icon.draw() }</button> }
}

/// A button that fills a row of a list: some code, and a remark on it.
pub fn entry(code: String, remark: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {onclick}><code>{ code }</code><span class="hint">{ remark }</span></button> }
}

/// A titled part of a view. `lead` says how to read it.
pub fn section(title: impl Into<AttrValue>, lead: impl Into<AttrValue>, body: Html) -> Html {
    html! { <section class="part"><header><h3>{ title.into() }</h3><p class="hint">{ lead.into() }</p></header>{ body }</section> }
}

/// The value of an ARIA state.
pub fn flag(on: bool) -> &'static str {
    if on { "true" } else { "false" }
}
