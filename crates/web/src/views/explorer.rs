//! One instruction on every core.

use cyclescope_render::present::{self, Medium};
use cyclescope_report::LookupReport;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::core_picker::named;
use super::{Analysed, Page, Presenter, Tab, prose, shown_core};
use crate::engine::{self, Failure};
use crate::widgets::{Shared, section, toggle};

/// How many instructions of the code are offered below an empty search.
const MOST_OFFERS: usize = 60;

/// In the tab's setting, it parts the search from the form that was picked among its matches.
const PICKED: char = '\n';

#[derive(PartialEq, Properties)]
pub struct ExplorerProps {
    pub page: Page,
    /// The analysis whose instructions are on offer.
    pub analysis: Option<Analysed>,
}

/// Looks up the tab's setting: what the user typed, or the bytes of an instruction, which any syntax spells alike.
#[component]
pub fn Explorer(ExplorerProps { page, analysis }: &ExplorerProps) -> Html {
    let in_code = analysis.iter().flat_map(|analysis| &analysis.instructions);
    let setting = Tab::of(&page.state).1;
    let (typed, picked) = setting.split_once(PICKED).unwrap_or((setting, setting));
    let query = in_code.clone().next().filter(|_| picked.is_empty()).map_or(picked, |first| &first.bytes);
    let (matches, answer) = (use_lookup("forms", typed), use_lookup("explorer", query));

    let mut offers: Vec<(&str, &str)> = matches.forms.iter().map(|form| (form.as_str(), form.as_str())).collect();
    let search = if offers.is_empty() { String::new() } else { format!("{typed}{PICKED}") };
    if offers.is_empty() {
        offers = in_code.clone().take(MOST_OFFERS).map(|it| (it.text.as_str(), it.bytes.as_str())).collect();
    }
    let offers = offers.into_iter().map(|(text, form)| {
        let on = form == query || answer.results.first().is_some_and(|found| found.text == form);
        let setting = format!("{search}{form}");
        toggle(text.to_string(), on, page.controls.click(move |state| Tab::EXPLORER.open(state, &setting)))
    });
    let value = in_code.clone().find(|it| it.bytes == typed).map_or(typed, |it| &it.text).to_string();
    let oninput = page.controls.pick(|state, query| Tab::EXPLORER.open(state, query)).reform(InputEvent::into);
    let search = html! {
        <div class="explorer">
            <input
                type="search"
                aria-label="Find an instruction"
                placeholder="Mnemonic, instruction or bytes"
                spellcheck="false"
                autocapitalize="off"
                {value}
                {oninput}
            />
            <div class="offers">{ for offers }</div>
            if let Some(error) = answer.error.as_ref().filter(|_| !query.is_empty()) {
                <p class="problems" role="status">{ prose(error) }</p>
            }
        </div>
    };
    html! { <>{ section("Instruction explorer", "One instruction, alone, on every processor.", search) }{ costs(page, &answer) }</> }
}

/// The latest answer on `channel`, which is that to `query` once it has come.
#[hook]
fn use_lookup(channel: &'static str, query: &str) -> Shared<LookupReport> {
    let answer = use_state(|| Shared::new(LookupReport::default()));
    let setter = answer.setter();
    use_effect_with(query.to_string(), move |query| {
        let query = query.clone();
        spawn_local(async move {
            match engine::lookup(channel, &query).await {
                Ok(report) => setter.set(Shared::new(report)),
                Err(Failure::Crashed(message)) => {
                    setter.set(Shared::new(LookupReport { error: Some(message), ..LookupReport::default() }));
                }
                Err(Failure::Superseded) => {}
            }
        });
    });
    (*answer).clone()
}

fn costs(page: &Page, answer: &LookupReport) -> Html {
    let name = |id: &str| named(&page.cores, id).map_or(id, |core| &core.name).to_string();
    let costs = present::lookup(answer, Medium::Page, &name, shown_core(page).map(|core| &*core.id));
    costs.map(|costs| Presenter::new(page, None).section(costs)).unwrap_or_default()
}
