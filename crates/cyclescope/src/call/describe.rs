//! A call as the report shows it.

use super::cost::{Cost, Part};
use super::trace::Piece;
use super::{Call, Caller, Obstacle, Place, cycles};
use crate::explain::rounded;
use crate::input::Input;
use crate::paths::Weigher;
use crate::regions::Choices;
use cyclescope_report::text::{list, listed};
use cyclescope_report::{Argument, CallCost, CallPart, Diagnostic, Size};

/// The counts of the chart: powers of two, where no tail is left over, and the counts just below and between them.
const SIZES: [u64; 28] = [
    1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 24, 31, 32, 48, 63, 64, 96, 127, 128, 192, 255, 256, 384, 512, 1024, 2048, 4096,
];

/// The report of a call. It has a cost if it is [known](Call::is_known).
pub(crate) fn describe(input: Input, call: &Call, cost: Option<&Cost>) -> CallCost {
    let given = call.arguments.0.iter().map(|&(place, _)| place).filter(|place| !call.inputs.contains(place));
    // Of the many fields that a function may read, only those that matter are worth showing.
    let is_shown = |place: &Place| {
        matches!(place, Place::Register(_)) || call.missing.contains(place) || call.arguments.get(*place).is_some()
    };
    let argument = |place| Argument {
        name: format!("{place}"),
        value: call.arguments.get(place).map(|amount| amount.to_string()),
        needed: call.missing.contains(&place),
    };
    let (cycles, count) = (cost.map(Cost::cycles), call.elements().filter(|&count| count > 0));
    CallCost {
        function: input.outline.regions[call.function].name.clone(),
        arguments: call.inputs.iter().copied().filter(is_shown).chain(given).map(argument).collect(),
        cycles: cycles.map(rounded),
        lacking: lacking(input, call),
        count: call.count.first().map(ToString::to_string),
        cycles_per_element: cycles.zip(count).map(|(cycles, count)| crate::work::fine(cycles / count as f64)),
        parts: cost.map(|cost| parts(input, call, cost)).unwrap_or_default(),
        assumptions: if cost.is_some() { assumptions(input, call) } else { Vec::new() },
        sizes: Vec::new(),
    }
}

/// The cost of the call at each of a range of counts, as far as it is known.
pub(crate) fn sizes(call: &Call, weigher: &mut Weigher, choices: Choices, shift: u8) -> Result<Vec<Size>, Diagnostic> {
    let mut caller = Caller::new(weigher.input, &weigher.input.outline.regions[call.function], choices);
    let mut sizes = Vec::new();
    for count in SIZES.into_iter().filter(|_| !call.count.is_empty()) {
        let sized = caller.again(call, &call.count, count);
        if sized.is_known() {
            sizes.push(Size { count: count as u32, cycles: rounded(cycles(&sized, weigher, choices, shift)?) });
        }
    }
    Ok(sizes)
}

/// Why a call has no cost, and what would give it one.
fn lacking(input: Input, call: &Call) -> Option<String> {
    let line = |index: usize| input.listing.instructions[index].line;
    let name = |index| &input.outline.regions[input.outline.innermost(index)].name;
    Some(match (&call.missing[..], call.trace.obstacle) {
        ([], None) => return None,
        ([only], _) => format!("The cost of a call depends on {only}. Give it a value."),
        ([_, ..], _) => format!("The cost of a call depends on {}. Give them values.", list(&call.missing)),
        (_, Some(Obstacle::DataDecides(branch))) => format!(
            "Only the data decides when {} ends. Say how often the branch on line {} is taken.",
            name(branch),
            line(branch)
        ),
        (_, Some(Obstacle::Endless(entry))) => format!("With these values {} does not end.", name(entry)),
        (_, Some(Obstacle::Traps(trap))) => {
            format!("With these values the call does not return: it stops on line {}.", line(trap))
        }
        (_, Some(Obstacle::TooLong(at))) => {
            format!("The values in {} change too irregularly to follow that far. Give smaller ones.", name(at))
        }
    })
}

fn parts(input: Input, call: &Call, cost: &Cost) -> Vec<CallPart> {
    let tallies = call.trace.tallies();
    let part = |&(part, cycles): &(Part, f64)| {
        let plain = |name: &str| CallPart { name: name.into(), cycles: rounded(cycles), ..CallPart::default() };
        match part {
            Part::SetUp if cost.0.len() == 1 => plain("straight code"),
            Part::SetUp => plain("set-up"),
            Part::Tail => plain("tail"),
            Part::Loop(index) => {
                let (region, tally) = (&input.outline.regions[index], tallies.iter().find(|it| it.region == index));
                let lines = region.lines(input.listing);
                let (entries, trips) = (tally.map(|it| it.entries), tally.map(|it| it.trips));
                CallPart { lines: Some([*lines.start(), *lines.end()]), entries, trips, ..plain(&region.name) }
            }
        }
    };
    cost.0.iter().map(part).collect()
}

fn assumptions(input: Input, call: &Call) -> Vec<String> {
    let code = &input.listing.instructions;
    let lines = |indices: &mut dyn Iterator<Item = usize>| {
        let mut lines: Vec<_> = indices.map(|index| code[index].line).collect();
        lines.sort_unstable();
        lines.dedup();
        (!lines.is_empty()).then(|| listed("line", &lines))
    };
    let pieces = call.trace.pieces();
    let mut guesses = pieces.iter().filter(|piece| matches!(piece, Piece::Guess(_))).filter_map(|piece| piece.step());
    let repeats = |index: &usize| {
        let decoded = &code[*index].decoded;
        decoded.is_string_instruction() && (decoded.has_rep_prefix() || decoded.has_repne_prefix())
    };
    let mut strings = pieces.iter().filter_map(|piece| piece.step()).map(|step| step.index).filter(repeats);
    let phrases = [
        lines(&mut guesses.by_ref().map(|step| step.index)).map(|lines| format!("data decides the way on {lines}")),
        lines(&mut call.trace.uncounted.iter().copied())
            .map(|lines| format!("the code called on {lines} is not counted")),
        lines(&mut strings).map(|lines| format!("the string operation on {lines} counts as a short one")),
        call.trace.sampled.then(|| "iterations that differ are sampled".into()),
    ];
    phrases.into_iter().flatten().collect()
}
