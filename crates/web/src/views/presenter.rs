//! Draws a presentation on the page, with a control for each of its actions.

use std::ops::Range;
use std::rc::Rc;

use cyclescope_render::present::{self, Action, Content, Medium, Run, Section, Text};
use cyclescope_render::{Chart as Kind, html as drawing};
use cyclescope_report::{Path, WhatIf};
use yew::prelude::*;

use super::chart::{Chart, CurvesChart, Group, node};
use super::table::table;
use super::{Analysed, Page, Tab, regions, timeline, what_if};
use crate::controls::Controls;
use crate::widgets::{Shared, flag, option, section, select_field, toggle, use_lagging};

/// What controls and charts need. It holds no source, so keys that only lead from one error to the next leave it equal.
#[derive(Clone, PartialEq)]
pub struct Presenter {
    pub(super) controls: Controls,
    pub(super) what_if: WhatIf,
    pub(super) align: Option<u8>,
    pub(super) is_typing: bool,
    pub(super) analysis: Option<Analysed>,
    /// Only for the table that changes it.
    pub(super) path: Option<Shared<Path>>,
}

#[derive(PartialEq, Properties)]
struct PartsProps {
    tab: &'static str,
    presenter: Presenter,
}

/// A keystroke's frame has the tab's first section. The others follow.
#[component]
fn Parts(PartsProps { tab, presenter }: &PartsProps) -> Html {
    let lagging = use_lagging(presenter, presenter.is_typing);
    html! {
        <div aria-busy={flag(lagging != *presenter)}>
            <Sections tab={*tab} presenter={presenter.clone()} range={0..1}/>
            <Sections tab={*tab} presenter={lagging} range={1..usize::MAX}/>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct SectionsProps {
    tab: &'static str,
    presenter: Presenter,
    range: Range<usize>,
}

#[component]
fn Sections(SectionsProps { tab, presenter, range }: &SectionsProps) -> Html {
    let parts = present::PARTS.iter().filter(|part| part.tab == *tab);
    let sections = parts.filter_map(|part| part.section(presenter.analysis.as_ref()?, Medium::Page));
    sections.take(range.end).skip(range.start).map(|section| presenter.section(section)).collect()
}

impl Presenter {
    /// A presenter of `analysis`, or of sections that need none.
    pub fn new(page: &Page, analysis: Option<Analysed>) -> Self {
        let variant = page.state.variant();
        Self {
            controls: page.controls.clone(),
            what_if: variant.what_if.clone(),
            align: variant.align,
            is_typing: page.is_typing,
            analysis,
            path: None,
        }
    }

    /// The parts of the analysis that belong on `tab`.
    pub(super) fn parts(&self, tab: Tab) -> Html {
        let tab = tab.title;
        html! { <Parts key={tab} {tab} presenter={self.clone()}/> }
    }

    /// The figures and the verdict.
    pub fn headline(&self) -> Html {
        self.contents(present::headline(self.analysis.as_deref(), Medium::Page).contents)
    }

    pub(super) fn section(&self, Section { title, lead, contents }: Section) -> Html {
        section(title, lead, self.contents(contents))
    }

    pub(super) fn contents(&self, contents: Vec<Content>) -> Html {
        let contents = contents.into_iter().enumerate().map(|(key, content)| {
            let content = match (content, &self.analysis) {
                // Cells do not depend on the analysis, which every key replaces.
                (Content::Table(rows), _) if rows.groups.is_empty() => {
                    table(rows, Self { analysis: None, is_typing: false, ..self.clone() })
                }
                (Content::Chart(kind), Some(analysis)) => self.chart(kind, analysis),
                (Content::Curves(curves), _) => html! { <CurvesChart {curves}/> },
                (content, _) => html! { <Group element={Rc::new(drawing::content(&content))}/> },
            };
            html! { <key={key}>{ content }</> }
        });
        contents.collect()
    }

    /// An empty cell has empty text and runs have keys, so that a change adds and removes as few nodes as it can.
    pub(super) fn cell(&self, text: &Text) -> Html {
        match &text.0[..] {
            [] => "".into(),
            [run] => self.run(run),
            runs => runs.iter().enumerate().map(|(key, run)| html! { <key={key}>{ self.run(run) }</> }).collect(),
        }
    }

    fn run(&self, run: &Run) -> Html {
        let Some(action) = run.action.clone() else { return node(&drawing::run(run)) };
        let (label, text, controls) = (run.text.clone(), run.text.clone(), &self.controls);
        match action {
            Action::Show(..) | Action::Link(_) => node(&drawing::run(run)),
            Action::Explore(bytes) => {
                let onclick = controls.click(move |state| Tab::EXPLORER.open(state, &bytes));
                html! { <button type="button" class="statement" title={text} {onclick}>{ label }</button> }
            }
            Action::Result(on) => {
                toggle(label, on, controls.click(move |state| state.variant_mut().result = Some(text.clone())))
            }
            Action::Region(name, on) => {
                let pick = controls.click(move |state| {
                    state.variant_mut().pick_region(Some(name.clone()));
                    state.variant_mut().result = None;
                });
                html! {
                    <button type="button" class="toggle region" title={run.hint.clone()} aria-pressed={flag(on)} onclick={pick}>
                        <bdi>{ label }</bdi>
                    </button>
                }
            }
            Action::Reverse(anchor) => regions::reverse(self, label, anchor),
            Action::Odds(anchor) => regions::odds(self, label, anchor),
            Action::Free(instruction) => what_if::make_free(self, label, instruction),
            Action::Load(load) => what_if::serve_from(self, label, load),
            Action::Mispredict(branch) => what_if::mispredict(self, label, branch),
        }
    }

    fn chart(&self, kind: Kind, analysis: &Analysed) -> Html {
        // The key drops a long graph's scroll position together with its box.
        let key = u8::from(kind == Kind::Dependencies && analysis.instructions.len() > super::chart::SHORT);
        let chart = html! { <Chart {key} {kind} analysis={analysis.clone()} is_typing={self.is_typing}/> };
        match kind {
            Kind::Timeline | Kind::Pass => timeline::view(&self.controls, analysis, kind == Kind::Pass),
            Kind::Alignments => self.with_choice_of_offset(chart),
            _ => chart,
        }
    }

    fn with_choice_of_offset(&self, chart: Html) -> Html {
        let controls = self.controls.clone();
        let onclick = move |event: MouseEvent| {
            let bar = event.target_unchecked_into::<web_sys::Element>().closest("[data-align]").ok().flatten();
            if let Some(align) = bar.and_then(|bar| bar.get_attribute("data-align")?.parse().ok()) {
                controls.change(move |state| state.variant_mut().align = Some(align));
            }
        };
        let value = self.align.map(|align| align.to_string()).unwrap_or_default();
        let onchange = self.controls.pick(|state, align| state.variant_mut().align = align.parse().ok());
        let offsets = (0..64).map(|align: u32| option(align.to_string(), align.to_string()));
        let options = [option("", "As in the input")].into_iter().chain(offsets).collect();
        html! { <><div {onclick}>{ chart }</div>{ select_field("Offset", value.into(), onchange, options) }</> }
    }
}

/// A message of the analyser, with the code that it quotes set as code.
pub fn prose(message: &str) -> Html {
    present::prose(message).0.iter().map(|run| node(&drawing::run(run))).collect()
}
