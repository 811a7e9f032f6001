//! What `measure` prints for people.

use super::host::Outcome;
use crate::text::{self, Page, Table, accent, bold, dim, plain};
use cyclescope::report::text::{count, decimal, significant};
use cyclescope::report::{State, bytes};
use cyclescope_model::Core;

fn conditions(state: &State) -> String {
    format!("on this processor{}", state.working_set.map(|size| format!(", over {}", bytes(size))).unwrap_or_default())
}

pub(super) fn alone(outcome: &Outcome, state: &State, core: Option<&Core>) -> Page {
    let mut page = Page::default();
    let (Some(cycles), Some(spread), Some(region)) = (outcome.cycles, outcome.spread, &outcome.region) else {
        return page;
    };
    page.line(bold(format!("{region} {}", conditions(state))));
    page.gap();
    let mut table = Table::new(["", ">", ""]);
    let spread = format!("cycles per iteration, with a spread of {}% over layouts of the data", decimal(spread, 1));
    table.row([plain("Measured"), accent(decimal(cycles, 2)), dim(spread)]);
    table.row(match outcome.predicted.zip(core) {
        Some((predicted, core)) => {
            let error = text::signed(100.0 * (predicted / cycles - 1.0), 1);
            [plain("Predicted"), accent(decimal(predicted, 2)), dim(format!("on {}: {error}%", core.name))]
        }
        None => [plain("Predicted"), plain("-"), dim("this processor has no model; name one with --cpu")],
    });
    if let Some(elements) = outcome.elements.filter(|&elements| elements != 1.0) {
        let each = format!("cycles measured, for each of {}", count(elements, "element"));
        table.row([plain("Per element"), accent(significant(cycles / elements)), dim(each)]);
    }
    page.table(table);
    if !outcome.changes.is_empty() {
        page.heading("Both figures are for the code as it ran", "");
        outcome.changes.iter().for_each(|change| page.paragraph(change));
    }
    page
}

/// A row for each variant: per element if the work of all is known, and else per iteration, with no ranking.
pub(super) fn side_by_side(outcomes: &[Outcome], state: &State, core: Option<&Core>) -> Page {
    let by_element = outcomes.iter().all(|it| it.elements.is_some() || it.cycles.is_none());
    let scaled =
        |outcome: &Outcome, cycles: Option<f64>| Some(cycles? / outcome.elements.filter(|_| by_element).unwrap_or(1.0));
    let first = scaled(&outcomes[0], outcomes[0].cycles).filter(|_| by_element);
    let mut page = Page::default();
    page.line(bold(format!("Cycles per {} {}", if by_element { "element" } else { "iteration" }, conditions(state))));
    page.gap();
    let predicted = core.map_or(String::new(), |core| format!("Predicted on {}", core.name));
    let mut table = Table::new(["", ">Measured", ">Change", ">Spread", &format!(">{predicted}")]);
    for (index, outcome) in outcomes.iter().enumerate() {
        let [measured, predicted] = [outcome.cycles, outcome.predicted].map(|cycles| scaled(outcome, cycles));
        let change = |(own, first): (f64, f64)| text::signed(100.0 * (own / first - 1.0), 1) + "%";
        table.row([
            plain(state.title(index)),
            accent(measured.map_or("-".into(), significant)),
            plain(measured.zip(first).filter(|_| index > 0).map(change).unwrap_or_default()),
            dim(outcome.spread.map(|spread| decimal(spread, 1) + "%").unwrap_or_default()),
            plain(predicted.map(significant).unwrap_or_default()),
        ]);
    }
    page.table(table);
    if !by_element {
        page.paragraph("The code does not show how the work of these iterations compares. Give it, as in --work 1,8.");
    }
    for (index, outcome) in outcomes.iter().enumerate() {
        outcome.changes.iter().for_each(|change| page.paragraph(&format!("{}: {change}", state.title(index))));
    }
    page
}
