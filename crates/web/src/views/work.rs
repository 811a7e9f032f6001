//! The fields that say what the job is: a call's arguments and an iteration's elements.

use cyclescope_render::present;
use cyclescope_report::text::number;
use cyclescope_report::{Analysis, Argument, Comparison};
use yew::prelude::*;

use super::Page;
use crate::widgets::section;

/// A field for each argument of the analysed function. Those with a value stay while an error leaves no analysis.
pub fn arguments(page: &Page, analysis: Option<&Analysis>) -> Html {
    let typed = page.state.variant().given.split(',').filter_map(|item| item.split_once('='));
    let typed =
        typed.map(|(name, value)| Argument { name: name.trim().into(), value: Some(value.into()), needed: false });
    let arguments = match analysis.and_then(|analysis| analysis.call.as_ref()) {
        Some(call) => call.arguments.clone(),
        None => typed.collect(),
    };
    let fields = arguments.iter().enumerate().map(|(index, Argument { name, value, needed })| {
        let all = arguments.clone();
        let onchange = page.controls.pick(move |state, typed| {
            // A comma would start another argument, and people put commas in large numbers.
            let typed = Some(typed.trim().replace([',', ';'], "")).filter(|typed| !typed.is_empty());
            let given = all.iter().enumerate().filter_map(|(at, argument)| {
                Some(format!("{}={}", argument.name, if at == index { &typed } else { &argument.value }.as_ref()?))
            });
            state.variant_mut().given = given.collect::<Vec<_>>().join(", ");
        });
        html! {
            <label key={name.as_str()} class={needed.then_some("needed")}>
                <code>{ name }</code>
                <input
                    aria-label={format!("Value of {name}")}
                    placeholder={if *needed { "needed" } else { "pointer" }}
                    value={value.clone().unwrap_or_default()}
                    spellcheck="false"
                    autocapitalize="off"
                    {onchange}
                />
            </label>
        }
    });
    html! { <div class="arguments" role="group" aria-label="Arguments" hidden={arguments.is_empty()}>{ for fields }</div> }
}

fn elements_field(page: &Page, variant: usize, label: String, inferred: Option<f64>) -> Html {
    let onchange = page.controls.pick(move |state, typed| {
        state.variants[variant].work = Some(js_sys::parse_float(typed)).filter(|elements| *elements > 0.0);
    });
    let value = page.state.variants[variant].work.map(number).unwrap_or_default();
    let placeholder = inferred.map_or("unknown".into(), number);
    html! { <input type="number" min="0" step="any" aria-label={label} {placeholder} {value} {onchange}/> }
}

/// The active variant's elements per iteration, and where that figure comes from.
pub fn elements(page: &Page, analysis: &Analysis) -> Html {
    let inferred = analysis.work.map(|work| work.elements);
    let field = elements_field(page, page.state.active as usize, "Elements per iteration".into(), inferred);
    let basis = present::work_basis(analysis.work.as_ref());
    let lead = match analysis.call {
        Some(_) => "Compare judges variants for equal work.",
        None => "Compare judges variants for equal work. Paste a whole function to see the cost of a call.",
    };
    let body = html! { <div class="arguments">{ field }<span class="hint">{ basis }</span></div> };
    section("Elements per iteration", lead, body)
}

/// The same for each variant of a comparison.
pub fn compared_elements(page: &Page, comparison: Option<&Comparison>) -> Html {
    let fields = (0..page.state.variants.len()).map(|index| {
        let title = page.state.title(index);
        let inferred = comparison.and_then(|comparison| comparison.variants.get(index)?.elements);
        html! { <label>{ &title }{ elements_field(page, index, format!("Elements per iteration of {title}"), inferred) }</label> }
    });
    let lead = "How much of the job an iteration of each variant does. An empty field is inferred.";
    html! {
        if page.state.variants.len() > 1 {
            { section("Elements per iteration", lead, html! { <div class="arguments">{ for fields }</div> }) }
        }
    }
}
