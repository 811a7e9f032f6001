//! Turns the wanted part of a binary into text, so that lines, paths and permalinks work as they do for a listing.

mod locate;

pub use locate::by_whole_name;

use crate::output;
use anyhow::{Context, Result, ensure};
use cyclescope::regions::{Kind, Outline};
use cyclescope_asm::{Annotations, Binary, Disassembly, Function, Place, limits};
use locate::{Located, locate};
use rayon::prelude::*;
use std::cmp::Reverse;

/// How many functions a call brings with it.
const MOST_FUNCTIONS: usize = 32;

/// A byte of code takes more text than this.
const LEAST_TEXT_PER_BYTE: u64 = 5;

/// The disassembly that holds a region, and the region's name in it. For a `whole_call` its callees follow it.
pub fn disassemble(binary: &Binary, region: Option<&str>, whole_call: bool) -> Result<(Disassembly, Option<String>)> {
    let sources = binary.sources();
    let Some(region) = region else {
        let functions = binary.with_small_callees(&[with_largest_loop(binary)]);
        return Ok((sources.disassemble(&functions, Annotations::default()), None));
    };
    if region == "all" {
        return Ok((whole(binary)?, Some("all".into())));
    }
    let (name, loop_name) = split_loop(region);
    let located = locate(binary, &sources, name)?;
    located.remark(name).inspect(|remark| output::warn(remark));
    let Located { function, place, .. } = located;
    let functions = if whole_call { with_callees(binary, function) } else { binary.with_small_callees(&[function]) };
    let place = place.as_deref().map(Place::parse);
    let disassembly = sources.disassemble(&functions, Annotations { place, ..Annotations::default() });
    ensure!(
        place.is_none() || loop_name.is_empty(),
        "`{name}` was inlined, so its loops are those of `{}`",
        function.name
    );
    let region = match place {
        Some(Place::Line(path, line)) => {
            let file = disassembly.files.iter().find(|(_, whole)| whole == path);
            format!("{}:{line}", file.map_or(path, |(name, _)| name))
        }
        Some(Place::Function(inlined)) => inlined.into(),
        None => format!("{}{loop_name}", function.name),
    };
    Ok((disassembly, Some(region)))
}

/// What comes before a loop's number, and the rest: `/loop2`, or nothing.
pub fn split_loop(region: &str) -> (&str, &str) {
    let is_function = matches!(Place::parse(region), Place::Function(_));
    region.split_at(region.rfind("/loop").filter(|_| is_function).unwrap_or(region.len()))
}

/// A function, then those that it calls or jumps to directly, then theirs.
fn with_callees<'a>(binary: &'a Binary, function: &'a Function) -> Vec<&'a Function> {
    let mut functions = vec![function];
    for position in 0..MOST_FUNCTIONS {
        let Some(&caller) = functions.get(position) else { break };
        for callee in binary.callees(caller) {
            functions.extend((!functions.contains(&callee)).then_some(callee));
        }
    }
    functions.truncate(MOST_FUNCTIONS);
    functions
}

/// The function with the largest innermost loop or, if none has a loop, the largest.
fn with_largest_loop(binary: &Binary) -> &Function {
    let rank = |function: &&Function| {
        let regions = Outline::new(&binary.listing(function)).regions;
        let innermost = regions.iter().filter(|region| region.kind == Kind::Loop && region.inner_loops == 0);
        (innermost.map(|region| region.size).max(), function.size, Reverse(function.address))
    };
    binary.functions().par_iter().max_by_key(rank).expect("a binary has a function")
}

fn whole(binary: &Binary) -> Result<Disassembly> {
    let functions: Vec<_> = binary.functions().iter().collect();
    let least_text = functions.iter().map(|function| function.size).sum::<u64>() * LEAST_TEXT_PER_BYTE;
    (least_text <= limits::TEXT_BYTES as u64)
        .then(|| binary.sources().disassemble(&functions, Annotations::default()))
        .filter(|whole| whole.text.len() <= limits::TEXT_BYTES)
        .with_context(|| {
            format!("the whole disassembly is over {} MB; choose a function with --region", limits::TEXT_BYTES >> 20)
        })
}
