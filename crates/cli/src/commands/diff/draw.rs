//! Draws a diff on the terminal, or as a pull-request comment.

use super::Findings;
use super::wording::{self, Group};
use crate::options::LinkOptions;
use crate::text::changes::{MOST_CORES_WITH_CYCLES, UNITS, shortened};
use crate::text::{self, Page, bad, good};
use cyclescope::diff::{Change, Scope};
use cyclescope::report::link::Link;
use cyclescope_render::content_markdown;
use cyclescope_render::present::{Action, Text};

/// GitHub refuses comments over 65,536 characters. This leaves room for what a workflow adds.
const COMMENT_BYTES: usize = 64_000;
/// What Markdown puts round a link's text and address.
const LINK_MARKUP: usize = 8;

pub fn page(findings: &Findings, top: usize) -> Page {
    let mut page = Page::default();
    let with_cycles = findings.diff.cores.len() <= MOST_CORES_WITH_CYCLES;
    for Group { section, rows, .. } in findings.groups(top, with_cycles, &|name, _| name.into()) {
        text::section(&mut page, &section, None);
        page.more(rows, top);
    }
    page.heading("Summary", "");
    page.paragraph(&findings.summary());
    findings.totals.iter().for_each(|total| page.paragraph(&wording::total(total)));
    if let Some((passed, sentence)) = findings.verdict() {
        page.indented(if passed { good(sentence) } else { bad(sentence) });
    }
    page
}

/// Unless all rows are asked for, it fits in a comment: rows are dropped until it does, and links get the room that is
/// left, the first rows first.
pub fn comment(findings: &Findings, mut top: usize, links: &LinkOptions) -> String {
    if top == usize::MAX {
        return markdown(findings, top, links, usize::MAX);
    }
    loop {
        let room = COMMENT_BYTES.checked_sub(markdown(findings, top, links, 0).len());
        if room.is_some() || top == 1 {
            return markdown(findings, top, links, room.unwrap_or(0));
        }
        top = top * 3 / 4;
    }
}

fn markdown(findings: &Findings, top: usize, links: &LinkOptions, room_for_links: usize) -> String {
    let verdict = findings.verdict().map(|(_, sentence)| format!("**{sentence}** ")).unwrap_or_default();
    let mut text = format!("### Predicted cycles\n\n{verdict}{}\n\n", findings.summary());
    text.extend(findings.totals.iter().map(|total| wording::total(total) + "\n\n"));
    let budget = std::cell::Cell::new(room_for_links);
    let link = |change: &Change| {
        // What lies outside a function's loops is in pieces, which the playground cannot run.
        if links.base().is_none() || budget.get() == 0 || change.scope == Scope::Outside {
            return None;
        }
        let state = change.state();
        let report = cyclescope::analyze(&state.request());
        let address = links.address(&Link::new(state, Some(&report))).ok()?;
        let left = budget.get().checked_sub(address.len() + LINK_MARKUP);
        budget.set(left.unwrap_or(0));
        left.map(|_| Action::Link(address))
    };
    let name = |name: &str, change: Option<&Change>| {
        change.and_then(link).into_iter().fold(shortened(name).into(), Text::action)
    };
    for Group { section, rows, matters } in findings.groups(top, true, &name) {
        let (title, open) = (section.title, if matters { " open" } else { "" });
        let table: String = section.contents.iter().map(content_markdown).collect();
        let rest = if rows > top { format!("\nand {} more\n", rows - top) } else { String::new() };
        text += &format!("<details{open}><summary>{title} ({rows})</summary>\n\n{table}{rest}\n</details>\n\n");
    }
    text + "<sub>" + UNITS + "</sub>\n"
}
