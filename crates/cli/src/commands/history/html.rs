//! A history as one page. `www/history/page.js` only chooses which of its rows and cards show.

use super::{View, charts, wording};
use cyclescope_history::{Changes, Gap, Step};
use cyclescope_render::present::Section;
use cyclescope_render::{Element, Node, html};
use rayon::prelude::*;
use std::rc::Rc;

/// How much stored code is compared on one core to offer more commits for the drift, which takes a few seconds.
pub const DRIFT_BYTES: usize = 512 << 10;

const STYLES: &str = concat!(
    include_str!("../../../../../www/styles/base.css"),
    include_str!("../../../../../www/styles/presentation.css"),
    include_str!("../../../../../www/history/page.css"),
);
const SCRIPT: &str = include_str!("../../../../../www/history/page.js");

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>History of predicted cycles</title>"#;

const CHARTS: &str = "Each line multiplies the changes of one region, for the same work. A large dot is a listed step, \
                      and a grey mark below is a commit that could not be compared in full.";

/// `offered` are the commits that the view has the drift since.
pub fn page(view: &View, mut offered: Vec<usize>) -> String {
    let report = view.report;
    let Changes { steps, gaps } = &report.changes;
    offered.sort_unstable();
    let header = Element::new("header").holding([
        Element::new("h1").holding(["History of predicted cycles"]),
        paragraph("hint", &wording::summary(report)),
    ]);

    let steps = linked_section(view, &wording::steps(report, steps.iter()), steps, &|position, row| {
        let commit = steps[position].to;
        let row = row.with("id", &charts::row_id(position)).with("data-commit", &commit.to_string());
        row.with_some("hidden", (commit <= view.since).then_some(""))
    });
    let gaps: Vec<_> = gaps.iter().rev().collect();
    let gaps = section(&wording::gaps(report, gaps.iter().copied()), &|position, row| {
        row.with("data-name", &gaps[position].function).with("data-commit", &gaps[position].commit.to_string())
    });
    let steady: Vec<_> = report.functions.iter().filter(|function| function.trends.is_empty()).collect();
    let steady = section(&wording::steady(report, steady.iter().copied()), &|position, row| {
        row.with("data-name", &steady[position].name)
    });
    let cards = Element::new("div").with("class", "cards").holding(charts::cards(report));
    let charts = headed("Functions whose cycles changed", CHARTS).holding([cards]);

    let parts = [controls(view, &offered), drift(view, &offered), steps, charts, gaps, steady];
    let main = Element::new("main").holding(parts);
    format!("{HEAD}\n<style>{STYLES}</style>\n{header}\n{main}\n<script type=\"module\">{SCRIPT}</script>\n</html>\n")
}

fn paragraph(class: &str, text: &str) -> Element {
    Element::new("p").with("class", class).holding([text])
}

fn controls(view: &View, offered: &[usize]) -> Element {
    let field = |label, control: Element| {
        Element::new("label").with("class", "field").holding([Element::new("span").holding([label]), control])
    };
    let input = |id, kind, hint| Element::new("input").with("id", id).with("type", kind).with("placeholder", hint);
    let options = offered.iter().rev().map(|&commit| {
        (Element::new("option").with("value", &commit.to_string()))
            .with("data-label", &wording::label(view.report.commits[commit]))
            .with_some("selected", (commit == view.since).then_some(""))
            .holding([&*wording::describe(view.report.commits[commit])])
    });
    let playground = || field("Playground", input("playground", "url", "Its address, to open steps there"));
    (Element::new("search").holding([field("Search", input("search", "search", "Function or commit"))]))
        .holding([field("Since", Element::new("select").with("id", "since").holding(options))])
        .holding(view.base.is_none().then(playground))
}

/// The rows for every offered commit. Each says for which it shows.
fn drift(view: &View, offered: &[usize]) -> Element {
    let only_since = |element: Element, since: &[usize]| {
        let mut places: Vec<_> = since.iter().map(|&commit| offered.partition_point(|&it| it < commit)).collect();
        places.sort_unstable();
        let spans = places.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]]);
        let spans: Vec<_> = spans.map(|[first, last]| format!("{}-{}", offered[first], offered[last])).collect();
        element.with("data-since", &spans.join(" ")).with_some("hidden", (!since.contains(&view.since)).then_some(""))
    };
    let Changes { steps, gaps } = &view.drift;
    let table = wording::drift(view.report, &wording::label(view.report.commits[view.since]), steps.iter());
    let item = |gap: &Gap| Element::new("li").with("data-name", &gap.function).holding([&*gap.function]);
    let unsure = (Element::new("ul").with("class", "unsure hint").with("aria-label", "Not compared in full"))
        .holding(gaps.iter().map(|gap| only_since(item(gap), &gap.since)));
    let table = linked_section(view, &table, steps, &|position, row| only_since(row, &steps[position].since));
    table.with("id", "drift").holding([unsure])
}

/// A [`section`] of steps, in which each row's first cell links to its comparison.
fn linked_section(view: &View, table: &Section, steps: &[Step], change: &dyn Fn(usize, Element) -> Element) -> Element {
    let links: Vec<_> = steps.par_iter().map(|step| view.link(step)).collect();
    section(table, &|position, mut row| {
        if let (Some(link), Some(Node::Element(cell))) = (&links[position], row.children.first_mut()) {
            let cell = Rc::make_mut(cell);
            let anchor = Element::new("a").with(if view.base.is_some() { "href" } else { "data-fragment" }, link);
            cell.children = vec![anchor.holding(std::mem::take(&mut cell.children)).into()];
        }
        change(position, row.with("data-name", &steps[position].function))
    })
}

fn headed(title: &str, lead: &str) -> Element {
    let parts = [Element::new("h2").holding([title]), paragraph("hint", lead), paragraph("none", "None.")];
    Element::new("section").holding(parts)
}

/// A section whose table's rows are each changed, given their positions.
fn section(section: &Section, change: &dyn Fn(usize, Element) -> Element) -> Element {
    let mut element = headed(&section.title, &section.lead).holding(section.contents.iter().map(html::content));
    change_rows(&mut element, change);
    element
}

fn change_rows(element: &mut Element, change: &dyn Fn(usize, Element) -> Element) {
    for (position, child) in element.children.iter_mut().enumerate() {
        match child {
            Node::Element(row) if element.name == "tbody" => *row = change(position, (**row).clone()).into(),
            Node::Element(child) => change_rows(Rc::make_mut(child), change),
            Node::Text(_) => {}
        }
    }
}
