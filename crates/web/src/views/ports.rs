//! The first tab: the port chart, the instructions and the notes on them.

use cyclescope_render::Chart as Kind;
use yew::prelude::*;

use super::instructions::{instructions, notes};
use super::{Analysed, Chart};
use crate::controls::Controls;
use crate::widgets::section;

#[derive(PartialEq, Properties)]
pub struct PortsProps {
    pub analysis: Analysed,
    pub controls: Controls,
}

/// A component, so that keys which only lead from one error to the next do not render it again.
#[component]
pub fn Ports(PortsProps { analysis, controls }: &PortsProps) -> Html {
    let chart = html! { <Chart kind={Kind::Ports} analysis={analysis.clone()}/> };
    html! {
        <>
            { section("Port pressure", "The uops that each port runs, stacked by instruction.", chart) }
            { section("Instructions", "Select one to look it up on every processor.", instructions(analysis, controls)) }
            { notes(analysis) }
        </>
    }
}
