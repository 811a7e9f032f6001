//! What the text and the page both say.

use super::View;
use crate::text::changes::{MOST_CORES_WITH_CYCLES, UNITS, cycles_from_to, other_work, shortened, whole_call};
use cyclescope::diff::{Cell, Headline, Verdict};
use cyclescope::report::text::{count, decimal, list};
use cyclescope_history::{Commit, Function, Gap, Report, Step};
use cyclescope_render::present::{Content, Kind, Rows, Section, Style, throughput_change};

const SUBJECT_CHARACTERS: usize = 50;

/// A commit's id, with a whole hash cut short.
pub fn label(commit: &Commit) -> String {
    let is_hash = commit.id.len() >= 40 && commit.id.bytes().all(|digit| digit.is_ascii_hexdigit());
    let short = commit.id.get(..8).filter(|start| is_hash && *start != "00000000");
    short.unwrap_or(&commit.id).into()
}

/// Its day, in UTC.
pub fn date(commit: &Commit) -> Option<String> {
    Some(jiff::Timestamp::from_second(commit.time?).ok()?.strftime("%Y-%m-%d").to_string())
}

/// All that is known of it, on one line.
pub fn describe(commit: &Commit) -> String {
    let parts = [Some(label(commit)), date(commit), commit.subject.as_ref().map(|_| subject(commit))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn subject(commit: &Commit) -> String {
    let subject = commit.subject.as_deref().unwrap_or_default();
    let cut = subject.chars().nth(SUBJECT_CHARACTERS).map(|_| '…');
    subject.chars().take(SUBJECT_CHARACTERS).chain(cut).collect()
}

/// A step's figures on the core at a position in the report.
fn on(step: &Step, position: usize) -> Option<Cell> {
    *step.row.cells.get(position)?
}

/// The first columns of a table of steps: the region, and its change on each core.
fn changes_table<'a>(report: &Report, name: &'static str, steps: impl Iterator<Item = &'a Step>) -> Rows<&'a Step> {
    let mut rows = Rows::new(name, steps).column(Kind::Words, "Region", |step| shortened(&step.region));
    let change = |it: Cell| match it.change == 0.0 {
        true => Style::Same.of("no clear change"),
        false => throughput_change(it.change, true),
    };
    for (position, core) in report.cores.iter().enumerate() {
        rows = rows.column(Kind::Number, core.id, |step| on(step, position).map_or("–".into(), change));
    }
    rows
}

/// Its last columns: the cycles, and what they are of.
fn with_cycles(report: &Report, mut rows: Rows<&Step>) -> Option<Content> {
    for (position, core) in report.cores.iter().enumerate().filter(|_| report.cores.len() <= MOST_CORES_WITH_CYCLES) {
        let cycles = |step| on(step, position).map(|it| cycles_from_to(it.cycles)).unwrap_or_default();
        rows = rows.column(Kind::Number, &format!("Cycles, {}", core.id), cycles);
    }
    let remark = |step: &Step| step.row.given.as_deref().map(whole_call).or_else(|| other_work(step.row.work?));
    rows.column(Kind::Wide, "", |step| Style::Muted.of(remark(step).unwrap_or_default())).finish()
}

pub fn drift<'a>(report: &Report, since: &str, steps: impl Iterator<Item = &'a Step>) -> Section {
    let lead = "The last build, compared directly with that commit or with a function's first version after it.";
    Section::new(&format!("Drift since {since}"), lead, with_cycles(report, changes_table(report, "Drift", steps)))
}

pub fn steps<'a>(report: &Report, steps: impl Iterator<Item = &'a Step>) -> Section {
    let rows = changes_table(report, "Steps", steps)
        .column(Kind::Words, "Commit", |step| Style::Code.of(label(report.commits[step.to])))
        .column(Kind::Words, "Date", |step| date(report.commits[step.to]).unwrap_or_default())
        .column(Kind::Words, "Subject", |step| subject(report.commits[step.to]));
    Section::new("Largest steps", UNITS, with_cycles(report, rows))
}

pub fn gaps<'a>(report: &Report, gaps: impl Iterator<Item = &'a Gap>) -> Section {
    let rows = Rows::new("Not compared", gaps)
        .column(Kind::Words, "Function", |gap| shortened(&gap.function))
        .column(Kind::Words, "Commit", |gap| Style::Code.of(label(report.commits[gap.commit])))
        .column(Kind::Wide, "", |gap| Style::Muted.of(gap.reasons.join("; ")));
    Section::new("Not compared in full", "These changes may hold steps that are not listed.", rows.finish())
}

/// The functions whose cycles never changed, as far as they were compared.
pub fn steady<'a>(report: &Report, functions: impl Iterator<Item = &'a Function>) -> Section {
    let mut rows = Rows::new("Steady functions", functions).column(Kind::Words, "Function", |it| shortened(&it.name));
    for (position, core) in report.cores.iter().enumerate() {
        let cycles = |it: &Function| it.figures.last().and_then(|(_, figure)| *figure.cycles.get(position)?);
        rows = rows.column(Kind::Number, core.id, |it| cycles(it).map_or("–".into(), |cycles| decimal(cycles, 2)));
    }
    let rows = rows.column(Kind::Wide, "", |function| {
        let remarks = [
            function.figures.last().map(|(_, figure)| timed(figure)),
            function.is_removed.then(|| "removed".into()),
            (!function.gaps.is_empty()).then(|| count(function.gaps.len() as u32, "change") + " not compared in full"),
        ];
        Style::Muted.of(remarks.into_iter().flatten().collect::<Vec<_>>().join("; "))
    });
    Section::new("Other functions", "No change in their cycles was found. These are their last figures.", rows.finish())
}

/// What a figure is the cost of.
pub fn timed(figure: &Headline) -> String {
    match (&figure.given, figure.part.trim_start_matches('/')) {
        (Some(given), _) => whole_call(given),
        (None, "") => "its likeliest path".into(),
        (None, part) => format!("an iteration of {part}"),
    }
}

pub fn summary(report: &Report) -> String {
    let ends = [0, report.commits.len() - 1].map(|position| label(report.commits[position]));
    let span = if report.commits.len() == 1 { ends[0].clone() } else { format!("from {} to {}", ends[0], ends[1]) };
    let functions = report.functions.iter().filter(|function| !function.is_removed).count();
    format!(
        "{}, {span}. The last has {}. All figures are for {}, by model {}.",
        count(report.commits.len() as u32, "commit"),
        count(functions as u32, "function"),
        list(&report.cores.iter().map(|core| core.name).collect::<Vec<_>>()),
        cyclescope::MODEL_VERSION,
    )
}

/// What happened since the chosen commit.
pub fn changes(view: &View) -> String {
    let tally = |steps: Vec<&Step>| {
        let slower = steps.iter().filter(|step| step.row.verdict() == Verdict::Slower).count();
        format!("{slower} slower and {} faster", steps.len() - slower)
    };
    let drifted = tally(view.drift.steps.iter().collect());
    let since = label(view.report.commits[view.since]);
    let mut text = format!("Steps since {since}: {}. Regions that drifted: {drifted}.", tally(view.steps()));
    let unsure: Vec<_> = view.drift.gaps.iter().map(|gap| shortened(&gap.function)).collect();
    if !unsure.is_empty() {
        text += &format!(" The drift of {} could not be compared in full.", list(&unsure));
    }
    text
}
