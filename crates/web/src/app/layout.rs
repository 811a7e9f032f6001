//! The frame of the page, and its right half: the settings, the headline and the tabs.

use cyclescope_document::Arrival;
use cyclescope_render::present;
use cyclescope_report::text::capitalised;
use cyclescope_report::{Diagnostic, Mode, Report};
use gloo::utils::document;
use yew::html::Scope;
use yew::prelude::*;

use super::{App, Message, Overlay};
use crate::files::FunctionPicker;
use crate::gallery::gallery;
use crate::share::ShareDialog;
use crate::theme;
use crate::views::{self, Analysed, CorePicker, Explorer, Presenter, Tab, TabBar};
use crate::widgets::{Icon, Shared, Splitter, button, flag, icon_button, option, select_field};

/// More errors or warnings than this are only counted. The editor marks them all.
const MOST_PROBLEMS: usize = 5;

impl App {
    pub(super) fn layout(&self, app: &Scope<Self>) -> Html {
        let ondragover = |event: DragEvent| {
            if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
            }
        };
        let ondrop = app.batch_callback(|event: DragEvent| {
            let file = event.data_transfer()?.files()?.get(0)?;
            event.prevent_default();
            Some(Message::OpenFile(file))
        });
        html! {
            <div class="app" {ondragover} {ondrop}>
                { header(app) }
                <div class="notices">{ for self.notices.iter().map(|notice| notice.view(app)) }</div>
                if self.arrived {
                    <main>{ self.source_pane(app) }<Splitter/>{ self.result_pane(app) }</main>
                }
                // Not an `Option` child: that changes the number of children, and Yew would then rebuild the editor's box.
                if let Some(overlay) = &self.overlay { { self.dialog(overlay, app) } }
            </div>
        }
    }

    fn dialog(&self, overlay: &Overlay, app: &Scope<Self>) -> Html {
        let onclose = app.callback(|()| Message::Overlay(None));
        match overlay {
            Overlay::Functions(file) => {
                let onread = app.callback(|read: Result<_, _>| {
                    read.map_or_else(Message::Unreadable, |(text, region)| Message::OpenText(text, region))
                });
                html! { <FunctionPicker file={file.clone()} {onread} {onclose}/> }
            }
            Overlay::Gallery => {
                let onexample = app.callback(|state| Message::Arrived(Box::new(Arrival::from_state(state))));
                gallery(onexample, app.callback(Message::OpenDraft), onclose)
            }
            Overlay::Share => html! { <ShareDialog state={self.page.state.clone()} {onclose}/> },
        }
    }

    fn result_pane(&self, app: &Scope<Self>) -> Html {
        let (page, report) = (&self.page, self.answers.shown().cloned().map(Shared));
        let report = report.as_ref();
        let analysis = report.and_then(|report| report.results.first());
        let (tab, _) = Tab::of(&page.state);
        // These tabs do not show the result, or show their own errors.
        let independent = matches!(tab, Tab::REGIONS | Tab::COMPARE | Tab::EXPLORER);
        let stale = analysis.is_none() && !independent;
        html! {
            <section class="results" aria-label="Results" ref={self.results_node.clone()}>
                <div class="headline">
                    { self.settings(analysis.map(|analysis| analysis.mode)) }
                    <p class="validation hint">{ views::shown_core(page).map(|core| format!("{}. {}", core.description(), core.validation())) }</p>
                    { Presenter::new(page, report.and_then(Analysed::of)).headline() }
                    { views::arguments(page, analysis) }
                    { self.warnings(report.map(|report| &**report), app) }
                    { self.chips(app) }
                </div>
                <div class="pinned">
                    { self.errors(report.map(|report| &**report), app) }
                    <TabBar view={page.state.view.clone()} controls={page.controls.clone()}/>
                </div>
                <div
                    id="view"
                    class={if self.answers.slow { "view slow" } else { "view" }}
                    role="tabpanel"
                    aria-label={tab.title}
                    aria-disabled={flag(stale)}
                    // Toggling this restyles the whole view, which typing would do at every other key.
                    inert={stale && !self.editor_has_focus}
                >
                    { self.tab_content(tab) }
                </div>
            </section>
        }
    }

    fn settings(&self, mode: Option<Mode>) -> Html {
        let (state, controls) = (&self.page.state, &self.page.controls);
        let automatic = match mode.filter(|_| state.mode.is_none()) {
            Some(mode) => format!("Auto ({})", mode.keyword()),
            None => "Auto".into(),
        };
        let modes = Mode::ALL.iter().map(|mode| option(mode.keyword(), capitalised(mode.keyword())));
        let modes = [option("", automatic)].into_iter().chain(modes);
        let onchange = controls.pick(|state, mode| state.mode = Mode::from_keyword(mode));
        let compare_all = controls.click(|state| {
            state.compared = "all".into();
            Tab::COMPARE.open(state, "");
        });
        let chosen = views::shown_core(&self.page).map(|core| core.id.clone()).unwrap_or_default();
        html! {
            <div class="toolbar settings">
                <CorePicker cores={self.page.cores.clone()} {chosen} controls={controls.clone()}/>
                { button("plain", "Compare all", compare_all) }
                <span class="spacer"/>
                { views::working_set(&self.page) }
                { select_field("Mode", state.mode.map_or("", Mode::keyword).into(), onchange, modes.collect()) }
            </div>
        }
    }

    /// Why there is no result.
    fn errors(&self, report: Option<&Report>, app: &Scope<Self>) -> Html {
        let errors = report.iter().flat_map(|report| &report.diagnostics).filter(|found| found.is_error());
        let content = match (&self.answers.crash, &errors.collect::<Vec<_>>()[..]) {
            (Some(crash), _) => html! {
                <>
                    <p>{ format!("{crash} Your text is kept.") }</p>
                    { button("small", "Try again", app.callback(|_| Message::Retry)) }
                </>
            },
            (None, errors) if errors.is_empty() || self.is_blank() => return Html::default(),
            (None, errors) => problems(errors, app),
        };
        html! { <div class="problems errors" role="alert">{ content }</div> }
    }

    /// The warnings about the input, or what the page is waiting for.
    fn warnings(&self, report: Option<&Report>, app: &Scope<Self>) -> Html {
        match report {
            _ if self.answers.crash.is_some() => Html::default(),
            _ if self.is_blank() => {
                html! { <p class="verdict">{ "Paste or type some x86-64 code, or open an example." }</p> }
            }
            None => html! { <p class="verdict waiting">{ "Analysing…" }</p> },
            Some(report) => {
                let warnings: Vec<_> = report.diagnostics.iter().filter(|found| !found.is_error()).collect();
                html! { if !warnings.is_empty() { <div class="problems" role="note">{ problems(&warnings, app) }</div> } }
            }
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.page.state.variant().source.trim_ascii_start().is_empty()
    }

    fn tab_content(&self, tab: Tab) -> Html {
        let page = &self.page;
        let report = self.answers.detail(Tab::views(&page.state)).filter(|_| !self.is_blank()).cloned().map(Shared);
        let report = report.as_ref();
        let content = match tab {
            Tab::COMPARE => Some(views::comparison(page, self.answers.comparison.as_ref())),
            Tab::EXPLORER => Some(html! { <Explorer page={page.clone()} analysis={report.and_then(Analysed::of)}/> }),
            Tab::REGIONS => report.map(|report| views::regions(page, report)),
            _ => report.and_then(Analysed::of).map(|analysis| tab.show(page, &analysis)),
        };
        content.unwrap_or_else(|| html! { if self.answers.slow { <p class="hint">{ "Simulating…" }</p> } })
    }
}

fn header(app: &Scope<App>) -> Html {
    let open = |overlay: fn() -> Overlay| app.callback(move |_| Message::Overlay(Some(overlay())));
    let logo = document().query_selector("link[rel=icon]").ok().flatten().and_then(|icon| icon.get_attribute("href"));
    html! {
        <header class="masthead">
            <h1><img src={logo} alt="" width="26" height="26"/>{ "Cyclescope" }</h1>
            <p>{ "What x86-64 code costs, cycle by cycle. Nothing leaves your browser." }</p>
            <span class="spacer"/>
            { button("plain", "Examples", open(|| Overlay::Gallery)) }
            { icon_button(Icon::THEME, "Switch theme", Callback::from(|_| theme::toggle())) }
            { button("primary", "Share", open(|| Overlay::Share)) }
        </header>
    }
}

fn problems(diagnostics: &[&Diagnostic], app: &Scope<App>) -> Html {
    let items = diagnostics.iter().take(MOST_PROBLEMS).map(|diagnostic| {
        let (line, column) = (diagnostic.line, diagnostic.column);
        let go = app.callback(move |_| Message::GoTo(line, column));
        let link = present::place(diagnostic).map(|place| button("link", place, go));
        html! { <p>{ link }{ " " }{ views::prose(&diagnostic.message) }</p> }
    });
    let more = diagnostics.len().saturating_sub(MOST_PROBLEMS);
    html! { <>{ for items }if more > 0 { <p>{ format!("And {more} more, marked in the editor.") }</p> }</> }
}
