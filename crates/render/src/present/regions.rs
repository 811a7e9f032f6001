//! The parts of the input: its regions, the blocks of the analysed one, and what was passed over.

use super::text::{bar, percent};
use super::{Action, Kind, Medium, Rows, Section, Style, short_name, source, span};
use cyclescope_report::text::decimal;
use cyclescope_report::{Analysis, Block, Region, RegionKind, Report, Span};

const NAME_ROOM: usize = 56;

/// The input's loops and functions, if the report lists them.
pub fn regions(report: &Report, medium: Medium) -> Option<Section> {
    // A library has hundreds of functions, and the loops must not get lost among them.
    let (loops, functions): (Vec<_>, Vec<_>) = report.regions.iter().partition(|it| it.kind != RegionKind::Function);
    let name = |Region { name, .. }: &Region| {
        // The command's user needs the whole name to choose the region.
        let shown = if medium == Medium::Text { name.clone() } else { short_name(name, NAME_ROOM) };
        let is_analysed = report.path.as_ref().is_some_and(|path| path.region == *name);
        Style::Code.of(shown).hint(name).action(Action::Region(name.clone(), is_analysed))
    };
    let rows = Rows::new("Regions", [loops, functions].concat())
        .about(|region| region.lines[0])
        .column(Kind::Wide, "Region", name)
        .column(Kind::Words, "Kind", |region| region.kind.keyword())
        .column(Kind::Number, "Lines", |region| span(region.lines))
        .column(Kind::Number, "Instructions", |region| region.instructions)
        .column(Kind::Number, "Cycles", |region| region.throughput.map(|it| decimal(it, 2)).unwrap_or_default())
        .column(Kind::Number, "Profile", |region| percent(region.share))
        .column(Kind::Words, "Source", |region| source::of_region(region, medium));
    let lead = match report.regions.iter().any(|region| region.share.is_some()) {
        true => "Each loop with its cycles per iteration, the hottest first.",
        false => "Each loop with its cycles per iteration.",
    };
    Some(Section::new("Regions", &medium.lead(lead, "Pick one, or select lines in the editor."), [rows.finish()?]))
}

pub fn blocks(analysis: &Analysis, _: Medium) -> Option<Section> {
    let lines = |block: &Block| block.instructions.map(|index| analysis.instructions[index as usize].line);
    let says_more = analysis.blocks.len() > 1 || analysis.blocks.iter().any(|block| block.share.is_some());
    let rows = Rows::new("Blocks", says_more.then_some(&analysis.blocks)?)
        .about(|block| lines(block)[0])
        .column(Kind::Words, "Lines", |block| span(lines(block)))
        .column(Kind::Wide, "Share of the cycles", |block| bar(block.cycles / analysis.throughput))
        .column(Kind::Number, "Cycles", |block| decimal(block.cycles, 2))
        .column(Kind::Number, "Profile", |block| percent(block.share));
    Some(Section::new("Blocks", "Where the cycles of an iteration go.", rows.finish()))
}

/// The text that was passed over, if the report lists any.
pub fn ignored(report: &Report) -> Option<Section> {
    let columns = |it: &Span| span([it.column, (it.column + it.length).saturating_sub(1)]);
    let rows = Rows::new("Ignored", &report.ignored).column(Kind::Line, "Line", |it| it.line).column(
        Kind::Number,
        "Columns",
        columns,
    );
    Some(Section::new("Ignored", &format!("The input was read as {}.", report.format), [rows.finish()?]))
}
