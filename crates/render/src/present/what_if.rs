//! What would change if an instruction, the core or the conditions were different.

use super::text::{difference, throughput_change};
use super::{Action, Content, Kind, Medium, Rows, Section, Style, Text};
use cyclescope_report::text::decimal;
use cyclescope_report::{Analysis, Anchor, Baseline, Experiment, Instruction, MemoryLevel, SlowLoad};

pub fn free(analysis: &Analysis, medium: Medium) -> Option<Section> {
    let experiments = analysis.what_if.as_ref()?;
    let lead = match experiments.partial {
        true => "Only the costliest instructions were tried. One that gains nothing is already free.",
        false => "Each row is another simulation. An instruction that gains nothing is already free.",
    };
    let change = |_: &Experiment, at| Style::Plain.when(medium == Medium::Page, "free").action(Action::Free(at));
    let table = outcomes("Free instructions", analysis, &experiments.free, &change)?;
    Some(Section::new("If an instruction were free", lead, [table]))
}

pub fn loads(analysis: &Analysis, _: Medium) -> Option<Section> {
    let change = |it: &Experiment, Anchor { line, nth }| {
        Text::from(&it.label).action(Action::Load(SlowLoad { line, nth, level: it.level.unwrap_or(MemoryLevel::L2) }))
    };
    let table = outcomes("Slow loads", analysis, &analysis.what_if.as_ref()?.loads, &change)?;
    let lead = "A stream is prefetched; any other load waits for its line.";
    Some(Section::new("If an array were further away", lead, [table]))
}

pub fn branches(analysis: &Analysis, medium: Medium) -> Option<Section> {
    let change =
        |it: &Experiment, at| Text::from(it.label.trim_start_matches("mispredicted ")).action(Action::Mispredict(at));
    let table = outcomes("Mispredictions", analysis, &analysis.what_if.as_ref()?.branches, &change)?;
    let lead = medium.lead("", "Enter a rate to try it, and to assume it in every view.");
    Some(Section::new("If a branch were mispredicted", &lead, [table]))
}

pub fn hardware(analysis: &Analysis, _: Medium) -> Option<Section> {
    let table = outcomes("Other hardware", analysis, &analysis.what_if.as_ref()?.core, &|it, _| (&it.label).into())?;
    Some(Section::new("If the hardware were different", "", [table]))
}

/// `change` says what an experiment assumes, given where its instruction is.
fn outcomes(
    name: &'static str,
    analysis: &Analysis,
    experiments: &[Experiment],
    change: &dyn Fn(&Experiment, Anchor) -> Text,
) -> Option<Content> {
    let instruction = |it: &Experiment| it.instruction.map(|index| &analysis.instructions[index as usize]);
    let anchor = |it: &Experiment| instruction(it).map_or(Anchor { line: 0, nth: 0 }, Instruction::anchor);
    let now = Baseline { throughput: analysis.throughput, latency: analysis.latency };
    let before = |it: &Experiment| it.without.unwrap_or(now);
    let assumed = |it: &Experiment| {
        Style::Caution.when(it.without.is_some(), "assumed").hint("Its change is from the figures without it")
    };
    Rows::new(name, experiments)
        .lines(anchor)
        .column(Kind::Code, "Instruction", |it| {
            Style::Code.of(instruction(it).map_or("", |found| &found.text)).and(assumed(it))
        })
        .column(Kind::Words, "Assume", |it| change(it, anchor(it)))
        .column(Kind::Number, "Throughput", |it| decimal(it.throughput, 2))
        .column(Kind::Number, "Change", |it| {
            throughput_change(100.0 * (it.throughput / before(it).throughput - 1.0), it.is_clear_change)
        })
        .column(Kind::Number, "Latency", |it| it.latency)
        .column(Kind::Number, "Change", |it| difference(f64::from(it.latency) - f64::from(before(it).latency), 0, ""))
        .finish()
}
