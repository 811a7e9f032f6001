//! Puts the elements that `cyclescope-render` builds on the page, and with them its charts.

use std::cell::RefCell;
use std::rc::Rc;

use cyclescope_render::{Canvas, Chart as Kind, Curves, Element, Node, Theme};
use cyclescope_render::{dependencies_between, port_bars, port_targets};
use yew::prelude::*;
use yew::virtual_dom::{AttributeOrProperty, Attributes, VTag};

use super::Analysed;
use crate::widgets::{use_lagging, use_width};

/// The dependency graph of more instructions than this scrolls in a box, and is drawn only around what is in sight.
pub const SHORT: usize = 100;

/// The height of that box, as `www/styles/views.css` sets it. The drawing moves in steps of as many pixels.
const BOX: i32 = 520;

/// `element` as Yew's nodes, so that a redraw changes only what differs.
pub fn element(element: &Element) -> Html {
    tag(element).into()
}

pub fn node(node: &Node) -> Html {
    match node {
        Node::Element(child) => element(child),
        Node::Text(text) => AttrValue::from(text.clone()).into(),
    }
}

fn tag(element: &Element) -> VTag {
    let mut tag = VTag::new(element.name);
    let values = element.attributes.iter().map(|(_, value)| Some(AttributeOrProperty::Attribute(value.clone().into())));
    tag.set_attributes(Attributes::Dynamic { keys: attribute_names(element), values: values.collect() });
    let Some(children) = tag.children_mut() else { return tag };
    *children = match &element.children[..] {
        [] => Html::default(),
        [only @ Node::Text(_)] => node(only),
        // Without keys Yew pairs children from the end, so one more child would change them all.
        several => (several.iter().enumerate())
            .map(|(key, child)| match child {
                Node::Element(group) if group.name == "g" && group.children.len() > 3 => {
                    html! { <Group {key} element={group.clone()}/> }
                }
                Node::Element(child) => {
                    let mut child = self::tag(child);
                    child.key = Some(key.into());
                    child.into()
                }
                Node::Text(_) => node(child),
            })
            .collect(),
    };
    tag
}

/// Yew compares attributes by position if two tags share one static list of names, and else has to hash them all.
/// The drawings have a few dozen such lists.
fn attribute_names(element: &Element) -> &'static [&'static str] {
    thread_local!(static LISTS: RefCell<Vec<&'static [&'static str]>> = RefCell::default());
    let names = || element.attributes.iter().map(|(name, _)| *name);
    LISTS.with_borrow_mut(|lists| {
        let is_same = |list: &&[&str]| list.len() == element.attributes.len() && names().eq(list.iter().copied());
        lists.iter().copied().find(is_same).unwrap_or_else(|| {
            lists.push(names().collect::<Vec<_>>().leak());
            lists[lists.len() - 1]
        })
    })
}

#[derive(PartialEq, Properties)]
pub struct GroupProps {
    pub element: Rc<Element>,
}

/// A component, because Yew passes over one whose properties are equal, and most keys change few groups of elements.
#[component]
pub fn Group(props: &GroupProps) -> Html {
    element(&props.element)
}

#[derive(PartialEq, Properties)]
pub struct ChartProps {
    pub kind: Kind,
    pub analysis: Analysed,
    pub is_typing: bool,
}

/// A chart, drawn again for the room that it has, so that its text keeps its size.
#[component]
pub fn Chart(ChartProps { kind, analysis, is_typing }: &ChartProps) -> Html {
    let (frame, step) = (use_node_ref(), use_state_eq(|| 0));
    let canvas = canvas(use_width(&frame));
    let scrolls = *kind == Kind::Dependencies && analysis.instructions.len() > SHORT;
    let picture = match scrolls {
        _ if canvas.width == 0 => None,
        true => dependencies_between(analysis, &canvas, [*step - 1, *step + 3].map(|step| f64::from(step * BOX))),
        false if *kind == Kind::Ports => Some(port_bars(analysis, &canvas)),
        false => kind.picture(analysis, &canvas),
    };
    let mut picture = picture.as_ref().map(tag);
    if let Some(bars) = picture.as_mut().filter(|_| *kind == Kind::Ports) {
        bars.add_child(
            html! { <PortTargets key="targets" analysis={analysis.clone()} width={canvas.width} {is_typing}/> },
        );
    }
    let onscroll = move |event: Event| step.set(event.target_unchecked_into::<web_sys::Element>().scroll_top() / BOX);
    html! {
        <div class={scrolls.then_some("long-graph")} tabindex={scrolls.then_some("0")} {onscroll}>
            <div ref={frame} class="chart">{ picture.map(Html::from) }</div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct CurvesProps {
    pub curves: Curves,
}

/// The curves of several variants, drawn for the room that there is.
#[component]
pub fn CurvesChart(CurvesProps { curves }: &CurvesProps) -> Html {
    let frame = use_node_ref();
    let canvas = canvas(use_width(&frame));
    let picture = curves.picture(&canvas).filter(|_| canvas.width > 0);
    html! { <div ref={frame} class="chart">{ picture.as_ref().map(element) }</div> }
}

#[derive(Clone, PartialEq, Properties)]
struct PortTargetsProps {
    analysis: Analysed,
    width: u32,
    is_typing: bool,
}

/// They cannot be seen, and are most of the chart's elements, so a keystroke does not wait for them.
#[component]
fn PortTargets(props: &PortTargetsProps) -> Html {
    let shown = use_lagging(props, props.is_typing);
    let targets = use_memo(shown, |it| port_targets(&it.analysis, &canvas(it.width)));
    html! { <Group element={targets}/> }
}

pub fn canvas(width: u32) -> Canvas {
    Canvas { width, theme: Theme::Page, ..Canvas::default() }
}
