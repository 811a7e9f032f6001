//! The input's loops and functions, the path through the chosen one, and its blocks.

use cyclescope_render::present::{self, Medium, Section};
use cyclescope_report::{Anchor, Path, Report, Variant};
use yew::prelude::*;

use super::{Analysed, Page, Presenter, Tab};
use crate::widgets::{Shared, button, section, toggle};

/// Sends a branch or call of `path` the other way or, given what the user `typed`, says how often it is taken. Anything
/// but a number undoes that.
pub fn direct(variant: &mut Variant, path: &Path, anchor: Anchor, typed: Option<&str>) {
    let Some(typed) = typed else { return variant.reverse(path, anchor) };
    let percent = js_sys::parse_float(&typed.replace(',', ".")).clamp(0.0, 100.0);
    variant.resolve_flips(path);
    for branch in path.branches.iter().filter(|branch| anchor.covers(branch.anchor()) && branch.percent.is_some()) {
        variant.set_taken(branch.anchor(), (!percent.is_nan()).then_some(percent));
    }
}

pub fn reverse(presenter: &Presenter, label: String, anchor: Anchor) -> Html {
    let Some(path) = presenter.path.clone() else { return Html::default() };
    button("small", label, presenter.controls.click(move |state| direct(state.variant_mut(), &path, anchor, None)))
}

pub fn odds(presenter: &Presenter, value: String, anchor: Anchor) -> Html {
    let Some(path) = presenter.path.clone() else { return Html::default() };
    let onchange = presenter.controls.pick(move |state, typed| direct(state.variant_mut(), &path, anchor, Some(typed)));
    let label = format!("Percent taken on {}", anchor.place());
    html! { <input type="number" min="0" max="100" step="any" aria-label={label} {value} {onchange}/> }
}

/// The regions tab. It needs no result, so that the user can leave a region that has errors.
pub fn regions(page: &Page, report: &Shared<Report>) -> Html {
    let presenter = Presenter::new(page, Analysed::of(report));
    html! {
        <>
            { present::regions(report, Medium::Page).map(|list| presenter.section(list)).unwrap_or_default() }
            { path(page, report).unwrap_or_default() }
            { presenter.parts(Tab::REGIONS) }
        </>
    }
}

fn path(page: &Page, report: &Report) -> Option<Html> {
    let (Section { title, lead, contents }, path) = (present::path(report)?, report.path.clone()?);
    let has_forks = path.branches.iter().any(|branch| branch.percent.is_some());
    let rows = Presenter { path: Some(Shared::new(path)), ..Presenter::new(page, None) }.contents(contents);
    let onclick = page.controls.click(|state| state.variant_mut().random_data ^= true);
    let random = toggle("The data is random", page.state.variant().random_data, onclick);
    let hint = "Then a branch on data is mispredicted whenever it goes its less likely way.";
    let random = html! { if has_forks { <div class="arguments">{ random }<span class="hint">{ hint }</span></div> } };
    Some(section(title, lead, html! { <>{ rows }{ random }</> }))
}
