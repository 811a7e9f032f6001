//! Puts a chart from `cyclescope-render` on the page.

use cyclescope_render::{Canvas, Chart as Kind, Theme};
use wasm_bindgen::prelude::*;
use web_sys::Node;
use yew::prelude::*;

use super::Analysed;
use crate::widgets::use_width;

#[wasm_bindgen(raw_module = "#www/morph.ts")]
extern "C" {
    fn morph(parent: &Node, markup: &str);
}

/// The properties of [`Chart`].
#[derive(PartialEq, Properties)]
pub struct ChartProps {
    /// Which chart to draw.
    pub kind: Kind,
    /// What to draw it from.
    pub analysis: Analysed,
}

/// A chart, drawn again for the room that it has, so that its text keeps its size.
#[component]
pub fn Chart(ChartProps { kind, analysis }: &ChartProps) -> Html {
    use_chart((*kind, analysis.clone()), |(kind, analysis), canvas| kind.draw(analysis, canvas))
}

/// An element that shows what `svg` makes of `subject`, drawn again when that or the element's width changes.
#[hook]
pub(super) fn use_chart<T: PartialEq + 'static>(subject: T, svg: fn(&T, &Canvas) -> String) -> Html {
    let node = use_node_ref();
    let width = use_width(&node);
    use_effect_with((node.clone(), subject, width), move |(node, subject, width)| {
        if *width > 0 {
            draw(node, &svg(subject, &canvas(*width)));
        }
    });
    html! { <div ref={node} class="chart"/> }
}

pub(super) fn canvas(width: u32) -> Canvas {
    Canvas { width, theme: Theme::Page }
}

/// Shows `svg` in `node`, which Yew leaves empty. `cyclescope-render` escapes all text that comes from the user.
pub(super) fn draw(node: &NodeRef, svg: &str) {
    node.get().inspect(|node| morph(node, svg));
}
