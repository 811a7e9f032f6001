//! Several results side by side.

use super::headline::{ESTIMATED, assumptions, likely};
use super::text::{bar, difference, throughput_change};
use super::{Action, Content, Kind, Medium, Rows, Section, Style, Text, Tone, problems, work};
use crate::Curves;
use cyclescope_report::text::{count, decimal, list, significant};
use cyclescope_report::{Cell, ComparedVariant, Comparison, ComparisonRow, Diagnostic, Measure, Report, bytes};

const UNITS: &str = "Throughput is in cycles per iteration, latency in cycles for one pass.";

/// Timings of one call scatter by this factor.
const CLOSEST_CALLS: f64 = 1.02;

/// More errors of one variant than this are only counted.
const MOST_ERRORS: usize = 3;

/// Variants against cores: a row for each core, and a group of columns for each variant.
pub fn comparison(comparison: &Comparison, medium: Medium) -> Section {
    let Comparison { variants, rows, measure, working_set } = comparison;
    let cells = || rows.iter().flat_map(|row| row.cells.iter().flatten());
    let slowest = cells().map(|cell| cell.throughput).fold(0.0, f64::max);
    // The judged figure has a column of its own, unless it is the throughput over again.
    let is_throughput = |variant: &ComparedVariant| variant.paths <= 1 && variant.elements == variants[0].elements;
    let judged = match measure {
        Some(Measure::Call) => Some("Per call"),
        _ if variants.iter().all(is_throughput) && variants.iter().all(|it| it.sizes.is_empty()) => None,
        Some(Measure::Element) => Some("Per element"),
        Some(Measure::Iteration) => Some("Weighted"),
        None => None,
    };
    // What describes one iteration says little about a call, and wide headings leave no room for it.
    let has_room =
        judged.is_none() || (measure != &Some(Measure::Call) && (variants.len() < 3 || medium == Medium::Text));
    let mut matrix = Rows::new("Comparison", rows).column(Kind::Words, "Processor", |row| &row.cpu_name);
    for (index, variant) in variants.iter().enumerate() {
        let of = |show: fn(&Cell) -> Option<Text>| {
            move |row: &ComparisonRow| row.cells[index].as_ref().and_then(show).unwrap_or_default()
        };
        let throughput = of(|it| Some(decimal(it.throughput, 2).into()));
        let change = of(|it| Some(throughput_change(it.throughput_change?, it.is_clear_change)));
        let latency = of(|it| Some(figure(it.latency.to_string(), it.estimated, it.wins_latency)));
        let latency_change = of(|it| Some(difference(it.latency_change?.into(), 0, "")));
        let size = Style::Muted.when(medium != Medium::Text, size(variant));
        let cost =
            |it: &Cell| it.cost.filter(|_| judged.is_some()).map_or_else(|| decimal(it.throughput, 2), significant);
        matrix = (matrix.group(Style::Strong.of(&variant.name).then(size)))
            .column(Kind::Number, judged.unwrap_or("Throughput"), |row| {
                let figure = row.cells[index].as_ref().map(|it| figure(cost(it), it.estimated, it.wins_throughput));
                let figure = figure.unwrap_or_else(|| Style::Muted.of("no result"));
                if medium == Medium::Embed { figure.action(Action::Show(index, row.cpu.clone())) } else { figure }
            })
            .beside(medium, change)
            // A lone variant leaves room to chart the cores against each other.
            .column(Kind::Wide, "", |row| {
                let cell = row.cells[index].as_ref().filter(|_| variants.len() == 1);
                cell.map(|cell| bar(cell.throughput / slowest)).unwrap_or_default()
            });
        matrix = if judged.is_some() && measure != &Some(Measure::Iteration) {
            // The latencies of passes that do different work say nothing about each other.
            matrix.column(Kind::Number, "Per iteration", |row| if has_room { throughput(row) } else { Text::default() })
        } else {
            matrix.column(Kind::Number, "Latency", latency).beside(medium, latency_change)
        };
        // Without the uops, two variants fit an embed on a phone.
        if medium != Medium::Embed && has_room {
            matrix = matrix.column(Kind::Number, "Uops", of(|it| Some(it.uops.into())));
        }
    }

    let mut contents = Vec::from_iter(matrix.finish());
    for variant in variants.iter().filter(|_| medium == Medium::Text) {
        contents.push(Content::Paragraph(Tone::Note, format!("{}: {}.", variant.name, size(variant)).into()));
    }
    contents.extend((variants.len() > 1).then(|| equal_work(comparison, medium)));
    let size = working_set.map(|size| Style::Caution.of("What-if:").and(format!("{} of data.", bytes(size))));
    contents.extend(size.map(|text| Content::Paragraph(Tone::Note, text)));
    let cpu_name = rows.first().map_or("", |row| &row.cpu_name);
    let curves = Curves::of_calls(cpu_name, variants.iter().map(|it| (&*it.name, &*it.sizes)));
    // A rival may be as fast as the low end of its range.
    let doubts = rows.iter().take(1).flat_map(|row| row.cells.iter().flatten()).map(|it| it.throughput / it.range[0]);
    contents.extend(work::crossings(&curves, doubts.fold(CLOSEST_CALLS, f64::max)));
    contents.extend((curves.curves.len() > 1).then_some(Content::Curves(curves)));
    if medium == Medium::Page || working_set.is_some() {
        contents.extend(super::compared_working_sets(comparison));
    }
    contents.extend(cells().any(|cell| cell.estimated).then(footnote));
    for variant in variants {
        contents.extend(problems(Some(&variant.name), &once_for_each_line(&variant.errors, rows), MOST_ERRORS));
    }
    let lead = match variants.len() {
        1 => medium.lead(UNITS, "Add a variant with + above the editor to compare two versions of the code."),
        _ => {
            let units = if judged.is_some() { "Costs are in cycles." } else { UNITS };
            format!("{units} Differences are from the first variant, and a star marks the winner.")
        }
    };
    Section::new("Comparison", &lead, contents)
}

/// `errors` with one for all the cores that cannot run a line. The table shows which those are.
fn once_for_each_line(errors: &[Diagnostic], rows: &[ComparisonRow]) -> Vec<Diagnostic> {
    let mut merged: Vec<Diagnostic> = Vec::new();
    for error in errors {
        let is_alike = |other: &Diagnostic| error.cpu.is_some() && other.cpu.is_some() && other.line == error.line;
        if merged.iter().any(is_alike) {
            continue;
        }
        let name =
            |other: &Diagnostic| rows.iter().find(|row| Some(&row.cpu) == other.cpu.as_ref()).map(|row| &row.cpu_name);
        let others: Vec<_> = errors.iter().filter(|other| is_alike(other)).skip(1).filter_map(name).collect();
        merged.push(match others[..] {
            [] => error.clone(),
            _ => Diagnostic {
                message: format!("{}. It cannot run on {} either.", error.message, list(&others)),
                ..error.clone()
            },
        });
    }
    merged
}

/// Says for what work the variants are compared, or asks for it.
fn equal_work(Comparison { variants, measure, .. }: &Comparison, medium: Medium) -> Content {
    let each = |variant: &ComparedVariant| Some(format!("{} in {}", count(variant.elements?, "element"), variant.name));
    let each: Vec<_> = variants.iter().filter_map(each).collect();
    let judged = match measure {
        Some(Measure::Call) => "Judged for equal work: one call with the given arguments.".into(),
        Some(Measure::Element) => format!("Judged for equal work, per element. An iteration handles {}.", list(&each)),
        Some(Measure::Iteration) => "Judged for equal work: one pass through each.".into(),
        None => {
            let how = match medium {
                Medium::Page => " Enter the elements per iteration below.",
                Medium::Text => " Give the elements per iteration, as in --work 1,8.",
                Medium::Embed => "",
            };
            let asks = format!("The code does not show how the work of these iterations compares, so none wins.{how}");
            return Content::Paragraph(Tone::Warning, asks.into());
        }
    };
    let weighted =
        variants.iter().any(|variant| variant.paths > 1).then_some("Costs are weighted over the likely paths.");
    Content::Paragraph(Tone::Note, Text::from(judged).and(weighted.unwrap_or_default()))
}

/// A row for each result of a report that has several.
pub fn summary(report: &Report) -> Option<Section> {
    let [first, _, ..] = &report.results[..] else { return None };
    let one_region = report.results.iter().all(|result| result.region == first.region);
    let one_core = report.results.iter().all(|result| result.cpu == first.cpu);
    let table = Rows::new("Summary", &report.results)
        .column(Kind::Words, "Region", |it| Style::Code.when(!one_region, &it.region))
        .column(Kind::Words, "Processor", |it| Style::Plain.when(!one_core, &it.cpu_name))
        .column(Kind::Number, "Throughput", |it| figure(decimal(it.throughput, 2), it.estimated, false))
        .column(Kind::Number, "Likely", |it| Style::Muted.of(likely(it).unwrap_or_default()))
        .column(Kind::Number, "Weighted", |it| {
            it.paths.as_ref().map(|it| decimal(it.throughput, 2)).unwrap_or_default()
        })
        .column(Kind::Number, "Per element", |it| {
            let work = it.work.filter(|work| work.bytes > 0);
            work.map(|work| significant(work.cycles_per_element)).unwrap_or_default()
        })
        .column(Kind::Number, "Per call", |it| {
            it.call.as_ref().and_then(|call| call.cycles).map(significant).unwrap_or_default()
        })
        .column(Kind::Number, "Latency", |it| figure(it.latency.to_string(), it.estimated, false))
        .column(Kind::Number, "Uops", |it| it.uops)
        .column(Kind::Wide, "Bottleneck", |it| Style::Muted.of(&it.bottleneck));
    let region = if one_region { &first.region } else { "Every region" };
    let title = if one_core { format!("{region} on {}", first.cpu_name) } else { region.into() };
    let estimated = report.results.iter().any(|result| result.estimated).then(footnote);
    Some(Section::new(&title, UNITS, [table.finish(), estimated, assumptions(first)].into_iter().flatten()))
}

fn size(variant: &ComparedVariant) -> String {
    format!("{}, {}", count(variant.instructions, "instruction"), count(variant.bytes, "byte"))
}

/// A figure in a table, which [`footnote`] must follow if it is estimated.
pub(super) fn figure(value: String, estimated: bool, wins: bool) -> Text {
    let value = if estimated { format!("≈{value}") } else { value };
    Style::Mark.when(wins, "★").hint("winner").and(Style::Strong.of(value))
}

pub(super) fn footnote() -> Content {
    Content::Paragraph(Tone::Note, format!("≈ {ESTIMATED}").into())
}
