//! The cost of the user's job: per element, over the likely paths, and per call.

use super::headline::figure;
use super::text::bar;
use super::{Content, Figure, Kind, Medium, Rows, Section, Style, Text, Tone, span};
use crate::{Chart, Curves, Point};
use cyclescope_report::text::{count, decimal, list, number, significant};
use cyclescope_report::{Analysis, Basis, Branch, CallCost, CallPart, WeightedPath, Work, WorkBasis};

/// The figures that stand beside throughput and latency, as far as the analysis has them.
pub(super) fn figures(analysis: &Analysis) -> impl Iterator<Item = Figure> {
    let weighted = analysis.paths.as_ref().map(|paths| {
        let range = Style::Tag.of(span([paths.cheapest, paths.dearest].map(|cycles| decimal(cycles, 2))));
        let meaning = format!("Per iteration, over {} likely paths.", paths.paths.len());
        let range = range.hint("The cheapest and the dearest path");
        figure("Weighted", Some(decimal(paths.throughput, 2)), "cycle", range, &meaning)
    });
    // A loop that merely counts has nothing to add.
    let work = analysis.work.filter(|work| work.bytes > 0 || work.elements != 1.0).map(|work| {
        let meaning = format!("{} an iteration{}.", count(work.elements, "element"), rates(&work));
        figure("Per element", Some(significant(work.cycles_per_element)), "cycle", Text::default(), &meaning)
    });
    let call = analysis.call.as_ref().and_then(|call| {
        let each = call.cycles_per_element.map(|cycles| Style::Tag.of(format!("{} per element", significant(cycles))));
        let given = call.arguments.iter().filter_map(|it| Some(format!("{} = {}", it.name, it.value.as_ref()?)));
        let given: Vec<_> = given.collect();
        let with = if given.is_empty() { String::new() } else { format!(" with {}", list(&given)) };
        let meaning = format!("Of {}{with}, back to back.", call.function);
        Some(figure("Per call", Some(significant(call.cycles?)), "cycle", each.unwrap_or_default(), &meaning))
    });
    [weighted, work, call].into_iter().flatten()
}

fn rates(work: &Work) -> String {
    let rates = [(work.bytes_per_cycle, "byte"), (work.operations_per_cycle, "flop")];
    let rates: Vec<_> = rates.into_iter().filter_map(|(rate, noun)| Some(count(rate?, noun))).collect();
    if rates.is_empty() { String::new() } else { format!("; {} a cycle", list(&rates)) }
}

/// What the cost of a call still needs, or what it rests on.
pub(super) fn call_note(call: &CallCost, medium: Medium) -> Option<Content> {
    let text = match &call.lacking {
        // The reader of an embed can do nothing about it.
        Some(_) if medium == Medium::Embed && call.arguments.iter().all(|it| it.value.is_none()) => return None,
        Some(lacking) => {
            let needed = call.arguments.iter().filter(|argument| argument.needed);
            let example: Vec<_> = needed.map(|argument| format!("{}=1000", argument.name)).collect();
            let shown = medium == Medium::Text && call.count.is_some() && !example.is_empty();
            Text::from(lacking).and(Style::Code.when(shown, format!("(--given {})", example.join(","))))
        }
        None if call.assumptions.is_empty() => return None,
        None => Style::Caution.of("In the call,").and(call.assumptions.join("; ") + "."),
    };
    Some(Content::Paragraph(Tone::Note, text))
}

/// Where the elements of an iteration come from, as a sentence.
pub fn work_basis(work: Option<&Work>) -> &'static str {
    match work.map(|work| work.basis) {
        Some(WorkBasis::Given) => "As you set it.",
        Some(WorkBasis::Count) => "Inferred from how many trips the function's count gives the loop.",
        Some(WorkBasis::Counter) => "Inferred from the step of the loop's counter.",
        Some(WorkBasis::Data) => "Inferred from how the loop walks its arrays.",
        None => "The code does not show it.",
    }
}

/// Why a branch has its odds, as a phrase.
pub fn odds_basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Given => "as given",
        Basis::Profile => "from the profile",
        Basis::Even | Basis::BackEdge => "assumed, as nothing is known",
        Basis::Call => "assumed, as only one side makes a call",
        Basis::Runtime => "one side calls a runtime",
        Basis::Once => "one side runs once",
        Basis::Counter => "from the counter's bits",
    }
}

pub fn paths(analysis: &Analysis, _: Medium) -> Option<Section> {
    let paths = analysis.paths.as_ref()?;
    let taken = |path: &WeightedPath| {
        let lines: Vec<_> = path.branches.iter().filter(|branch| branch.taken).map(Branch::anchor).collect();
        if lines.is_empty() { "none".into() } else { list(&lines) }
    };
    let remark = |path: &WeightedPath| {
        let differ = paths.cheapest < paths.dearest;
        (Style::Tag.when(std::ptr::eq(path, &paths.paths[0]), "shown"))
            .and(Style::Better.when(differ && path.throughput == paths.cheapest, "cheapest"))
            .and(Style::Worse.when(differ && path.throughput == paths.dearest, "dearest"))
    };
    let rows = Rows::new("Paths", &paths.paths)
        .column(Kind::Words, "Branches taken", taken)
        .column(Kind::Number, "Share", |path| decimal(path.share, 1) + "%")
        .column(Kind::Number, "Instructions", |path| path.instructions)
        .column(Kind::Number, "Cycles", |path| Style::Strong.of(decimal(path.throughput, 2)))
        .column(Kind::Wide, "", remark);

    let mut forks: Vec<&Branch> = paths.paths.iter().flat_map(|path| &path.branches).collect();
    forks.sort_by_cached_key(|branch| (branch.line, branch.nth));
    forks.dedup_by_key(|branch| branch.anchor());
    let odds = Rows::new("Odds", forks)
        .lines(|branch| branch.anchor())
        .column(Kind::Number, "Taken", |branch| number(branch.percent.unwrap_or(0.0)) + "%")
        .column(Kind::Wide, "Why", |branch| Style::Muted.of(branch.basis.map_or("", odds_basis)));
    let which = if paths.sampled { "A sample of the many paths" } else { "Each likely path" };
    let lead = format!("{which}, with its share of the iterations and its cycles if all of them took it.");
    Some(Section::new("Paths", &lead, [rows.finish(), odds.finish()].into_iter().flatten()))
}

pub fn call(analysis: &Analysis, _: Medium) -> Option<Section> {
    let call = analysis.call.as_ref()?;
    let total = call.cycles?;
    let whole = |amount: Option<f64>| amount.map(|amount| decimal(amount, 0)).unwrap_or_default();
    let repeated = call.parts.iter().any(|part| part.entries > Some(1.0));
    let name = |part: &CallPart| if part.lines.is_some() { Style::Code } else { Style::Plain }.of(&part.name);
    let rows = Rows::new("Call", &call.parts)
        .about(|part| part.lines.map_or(0, |lines| lines[0]))
        .column(Kind::Words, "Part", name)
        .column(Kind::Number, "Lines", |part| part.lines.map(span).unwrap_or_default())
        .column(Kind::Number, "Entries", |part| whole(part.entries.filter(|_| repeated)))
        .column(Kind::Number, "Trips", |part| whole(part.trips))
        .column(Kind::Number, "Cycles", |part| Style::Strong.of(decimal(part.cycles, 1)))
        .column(Kind::Wide, "", |part| bar(part.cycles / total));
    Some(Section::new("Call", &format!("Where the cycles of a call of {} go.", call.function), rows.finish()))
}

pub fn sizes(analysis: &Analysis, medium: Medium) -> Option<Section> {
    let call = analysis.call.as_ref().filter(|call| !call.sizes.is_empty())?;
    let table = || {
        Rows::new("Sizes", &call.sizes)
            .column(Kind::Number, "Count", |size| size.count)
            .column(Kind::Number, "Per call", |size| decimal(size.cycles, 1))
            .column(Kind::Number, "Per element", |size| significant(size.cycles / f64::from(size.count)))
            .finish()
    };
    let lead = format!("The cycles of a call for each value of {}.", call.count.as_deref()?);
    Some(Section::new("Sizes", &lead, medium.chart(Chart::Sizes, table)))
}

/// From which count on each of the other versions beats the first, or the reverse, and from which one beats them all.
/// Costs within the factor `doubt` of each other are a draw.
pub(super) fn crossings(Curves { cpu_name, curves, .. }: &Curves, doubt: f64) -> Option<Content> {
    let ((first_name, first), others) = curves.split_first()?;
    // The least count from which `ours` is the cheapest at every count.
    let wins_from = |ours: &[Point], rivals: &[&[Point]]| {
        let beats = |size: &&Point| {
            rivals.iter().flat_map(|it| it.iter()).all(|it| it.size != size.size || size.cycles * doubt < it.cycles)
        };
        ours.iter().rev().take_while(beats).last().map(|size| match size.size as u32 {
            1 => "at every count".into(),
            count => format!("from {count} elements on"),
        })
    };
    let mut sentences = Vec::new();
    for (name, sizes) in others {
        sentences.push(match (wins_from(sizes, &[first]), wins_from(first, &[sizes])) {
            (Some(from), _) => format!("{name} beats {first_name} {from}."),
            (_, Some(from)) => format!("{first_name} beats {name} {from}."),
            _ => format!("{name} and {first_name} draw at large counts."),
        });
    }
    for (index, (name, sizes)) in curves.iter().enumerate().filter(|_| curves.len() > 2) {
        let rivals = curves.iter().enumerate().filter(|(other, _)| *other != index);
        let rivals: Vec<_> = rivals.map(|(_, (_, sizes))| &sizes[..]).collect();
        sentences.extend(wins_from(sizes, &rivals).map(|from| format!("{name} beats all others {from}.")));
    }
    let text = format!("On {cpu_name}, {}", sentences.join(" "));
    (!sentences.is_empty()).then(|| Content::Paragraph(Tone::Verdict, text.into()))
}
