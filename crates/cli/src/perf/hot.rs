//! The hot code of a recording: as a listing with a profile, and as the weights of `diff`.

use super::Recording;
use super::program::{Program, Sampled};
use crate::input::Parser;
use crate::output;
use anyhow::{Result, ensure};
use cyclescope::Report;
use cyclescope::diff::Weights;
use cyclescope::report::RegionKind;
use cyclescope::report::text::{count, decimal};
use cyclescope_asm::{Annotations, Binary, Disassembly};
use cyclescope_render::present::{Kind, Rows, Section};
use std::collections::HashMap;
use std::path::Path;

/// In percent. A program or function with less is not opened.
const LEAST_SHARE: f64 = 0.1;

/// In percent. A program or region with less is not listed.
const LISTED_SHARE: f64 = 1.0;
const MOST_LISTED: usize = 10;

/// The most functions of the listing, and the most bytes of code in all but the hottest.
const MOST_FUNCTIONS: usize = 64;
const MOST_CODE: u64 = 256 << 10;

/// The hottest functions of all programs, with each instruction's share. `path` is the recording's.
pub fn disassemble(recording: &Recording, path: Option<&Path>) -> Result<Disassembly> {
    let opened = open(recording, path, Binary::open);
    let mut hottest: Vec<(usize, Sampled)> = Vec::new();
    for (index, (program, binary)) in opened.iter().enumerate() {
        hottest.extend(program.functions(binary).into_iter().map(|sampled| (index, sampled)));
    }
    let busiest = &recording.programs[0];
    ensure!(
        !hottest.is_empty(),
        "no samples are in code that can be read; {}% are in {}",
        decimal(busiest.share(), 0),
        busiest.name()
    );
    hottest.sort_by(|a, b| b.1.share.total_cmp(&a.1.share));
    let mut code = 0;
    let fitting = hottest[1..].iter().take(MOST_FUNCTIONS - 1).take_while(|(_, it)| {
        code += it.function.size;
        it.share >= LEAST_SHARE && code <= MOST_CODE
    });
    let shown = &hottest[..1 + fitting.count()];

    let mut whole = Disassembly::default();
    for (index, (_, binary)) in opened.iter().enumerate() {
        let functions: Vec<_> = shown.iter().filter(|it| it.0 == index).map(|it| it.1.function).collect();
        let shares: HashMap<_, _> = hottest.iter().filter(|it| it.0 == index).flat_map(|it| &it.1.shares).collect();
        let share = |address| shares.get(&address).map_or(0.0, |share| **share);
        let annotations = Annotations { share: Some(&share), ..Annotations::default() };
        let part = binary.sources().disassemble(&binary.with_small_callees(&functions), annotations);
        whole.text += &(part.text + "\n");
        whole.files.extend(part.files);
    }
    Ok(whole)
}

/// The builds that were recorded, as far as they are at hand.
fn open<'a>(recording: &'a Recording, path: Option<&Path>, parse: Parser) -> Vec<(&'a Program, Binary)> {
    let programs = recording.programs.iter().filter(|program| program.is_file() && program.share() >= LEAST_SHARE);
    let opened = programs.filter_map(|program| {
        let share = decimal(program.share(), 1);
        let warn = |error: &_| output::warn(&format!("{share}% of the samples are left out: {error:#}"));
        Some((program, program.open(path, parse).inspect_err(warn).ok()?))
    });
    opened.collect()
}

/// Leaves the hottest loops in a report's list of regions, and the hottest functions that have none.
pub fn keep_hottest(report: &mut Report) {
    let with_loops: Vec<_> = report.regions.iter().filter_map(|region| region.function.clone()).collect();
    report.regions.retain(|region| {
        region.share >= Some(LISTED_SHARE)
            && (region.kind != RegionKind::Function || !with_loops.contains(&region.name))
    });
    report.regions.truncate(MOST_LISTED);
}

/// Where the samples fell, also those in code that cannot be analysed.
pub fn programs(recording: &Recording) -> Section {
    let listed = recording.programs.iter().filter(|program| program.share() >= LISTED_SHARE).take(MOST_LISTED);
    let share = |program: &Program| decimal(program.share(), 1) + "%";
    let rows = Rows::new("Programs", listed).column(Kind::Words, "Program", Program::name);
    let lead = format!("{} of {}.", count(recording.samples as f64, "sample"), recording.event);
    Section::new("Recording", &lead, rows.column(Kind::Number, "Profile", share).finish())
}

/// The shares of the functions of `old`, and of its loops too if it is the build that was recorded.
pub fn weights(recording: &Recording, path: Option<&Path>, old: Option<&Binary>) -> Weights {
    let mut weights = Weights::default();
    match old.and_then(|old| Some((recording.programs.iter().find(|program| program.is_build(old))?, old))) {
        Some((program, old)) => {
            for Sampled { function, shares, .. } in program.functions(old) {
                let mut listing = old.listing(function);
                for instruction in &mut listing.instructions {
                    instruction.weight = shares.get(&instruction.address).map(|&share| share as f32);
                }
                weights.0.extend(Weights::from_listing(&listing).0);
            }
        }
        None => {
            for (program, binary) in open(recording, path, Binary::parse_at) {
                let named = program.functions(&binary).into_iter().filter(|it| !it.function.symbols.is_empty());
                weights.0.extend(named.map(|it| (it.function.name.clone(), it.share)));
            }
        }
    }
    weights.0.push(("[elsewhere]".into(), (100.0 - weights.whole()).max(0.0)));
    weights
}
