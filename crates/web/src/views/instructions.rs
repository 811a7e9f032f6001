//! The table of instructions, and the notes on them.

use cyclescope_render::{Theme, instruction_colour};
use cyclescope_report::text::decimal;
use cyclescope_report::{Instruction, Note};
use yew::prelude::*;

use super::{Analysed, Tab, code, percent};
use crate::controls::Controls;
use crate::widgets::{Column, bar, button, section, table};

/// More notes than this are left to their tags in the table.
const MOST_NOTES: usize = 40;

/// A row for each instruction on the path. A click on one opens it in the explorer.
pub fn instructions(analysis: &Analysed, controls: &Controls) -> Html {
    let profiled = analysis.instructions.iter().any(|instruction| instruction.share.is_some());
    let used = analysis.ports.iter().filter(|&(_, load)| load > 0.0);
    let ports: Vec<String> = used.map(|(name, _)| name.into()).collect();
    let mut columns = vec![Column::line(), Column::code("Instruction")];
    columns.extend(["Uops", "Latency"].map(Column::number));
    if profiled {
        columns.extend(["Predicted", "Profile"].map(Column::number));
    }
    columns.extend(ports.iter().cloned().map(Column::port));

    let (analysis, controls) = (analysis.clone(), controls.clone());
    table("Instructions", columns, analysis.instructions.len(), move |index| {
        let instruction = &analysis.instructions[index];
        let mut cells = vec![
            instruction.line.into(),
            statement(index, instruction, &controls),
            instruction.uops.into(),
            instruction.latency.into(),
        ];
        if profiled {
            cells.extend([Some(100.0 * instruction.cycles / analysis.throughput), instruction.share].map(percent));
        }
        cells.extend(ports.iter().map(|port| match instruction.ports.get(port) {
            // Empty text, so that a change of load adds and removes no node.
            ..0.005 => "".into(),
            load => decimal(load, 2).trim_end_matches(".00").trim_start_matches('0').into(),
        }));
        (Some(instruction.line), cells)
    })
}

/// The cycles of an iteration, shared out among its instructions.
pub fn time_by_line(analysis: Analysed) -> Html {
    let columns = vec![Column::line(), Column::code("Instruction"), Column::wide("Share"), Column::number("Cycles")];
    table("Time by line", columns, analysis.instructions.len(), move |index| {
        let (line, mut cells) = code(&analysis, index as u32);
        let cycles = analysis.instructions[index].cycles;
        cells.extend([bar(cycles / analysis.throughput), decimal(cycles, 2).into()]);
        (line, cells)
    })
}

fn statement(index: usize, instruction: &Instruction, controls: &Controls) -> Html {
    let setting = instruction.bytes.clone();
    let open = controls.click(move |state| Tab::Explorer.open(state, &setting));
    let text = button("statement", instruction.text.clone(), open);
    let colour = if instruction.ports.max() > 0.0 { instruction_colour(index, Theme::Page) } else { "none".into() };
    html! {
        <>
            <svg class="swatch" aria-hidden="true"><rect width="100%" height="100%" rx="2" fill={colour}/></svg>
            { text }
            // A list of its own: when the number of an element's children changes, Yew rebuilds them.
            { instruction.notes.iter().map(tag).collect::<Html>() }
        </>
    }
}

fn tag(note: &Note) -> Html {
    let class = if note.kind.is_caution() { "tag caution" } else { "tag" };
    html! { <span {class} title={note.text.clone()}>{ note.kind.keyword() }</span> }
}

/// The explanation of each note, those that cost time first. Lines with the same note share an entry.
pub fn notes(analysis: &Analysed) -> Html {
    let mut entries: Vec<(&Note, Vec<u32>)> = Vec::new();
    for caution in [true, false] {
        for instruction in &analysis.instructions {
            for note in instruction.notes.iter().filter(|note| note.kind.is_caution() == caution) {
                match entries.iter().position(|(known, _)| known.text == note.text) {
                    Some(entry) => entries[entry].1.push(instruction.line),
                    None if entries.len() < MOST_NOTES => entries.push((note, vec![instruction.line])),
                    None => {}
                }
            }
        }
    }
    if entries.is_empty() {
        return Html::default();
    }
    let list = html! {
        <ul class="notes">
            for (note, lines) in entries {
                <li data-line={lines[0].to_string()}>
                    <span>{ tag(note) }</span>
                    <p><span class="place">{ super::lines(&lines) }</span>{ " " }{ &note.text }</p>
                </li>
            }
        </ul>
    };
    section("Notes", "", list)
}
