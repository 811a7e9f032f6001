//! Reads the weights: a CSV file, a recording of `perf record`, or what `perf annotate` prints.

use crate::input::{Content, Input};
use crate::sheet::{CsvTable, Row};
use crate::{options, perf};
use anyhow::{Context, Result, ensure};
use cyclescope::diff::Weights;
use cyclescope_asm::Binary;

const NAME_COLUMNS: [&str; 4] = ["function", "symbol", "name", "region"];
const SHARE_COLUMNS: [&str; 6] = ["share", "weight", "percent", "overhead", "samples", "self"];

/// What `perf annotate --stdio` has in the line above each function.
const PERF_HEADER: &str = "Source code & Disassembly of";

/// Rounded percentages of one whole add up to no more than this.
const ROUNDED_WHOLE: f64 = 105.0;

/// `old` is the build that was profiled.
pub fn read(input: &Input, old: &Input) -> Result<Weights> {
    if let Content::Recording(recording) = &input.content {
        let old = old.is_binary().then(|| old.binary(Binary::parse_at)).transpose()?;
        return Ok(perf::weights(recording, input.path(), old.as_ref()));
    }
    let weights = match CsvTable::parse(input.text()?, &NAME_COLUMNS)? {
        Some(table) => from_table(&table),
        None => from_listing(input.text()?),
    };
    let weights = weights.with_context(|| input.name.clone())?;
    ensure!(
        weights.whole() > 0.0,
        "{} has no shares: give `perf annotate` output, or a CSV file with the header `function,share`",
        input.name
    );
    Ok(weights)
}

/// Unless told otherwise, perf gives shares of each function's own samples, and their number in its header.
fn from_listing(text: &str) -> Result<Weights> {
    let shares = |text: &str| Weights::from_listing(&cyclescope_asm::read(text, &Default::default()));
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let bounds: Vec<_> = text.match_indices(PERF_HEADER).map(|(at, _)| line_start(at)).chain([text.len()]).collect();
    let sections = bounds.windows(2).map(|bounds| &text[bounds[0]..bounds[1]]);
    let counted: Option<Vec<_>> = sections.map(|section| Some((section, local_samples(section)?))).collect();
    let Some(counted) = counted.filter(|counted| !counted.is_empty()) else {
        let weights = shares(text);
        ensure!(
            weights.whole() <= ROUNDED_WHOLE,
            "its shares add up to {:.0}%, so each function has its own; run `perf annotate --stdio --percent-type global-period`",
            weights.whole()
        );
        return Ok(weights);
    };
    let mut weights = Weights::default();
    for (section, samples) in counted {
        let own = shares(section);
        let whole = own.whole();
        if whole > 0.0 {
            weights.0.extend(own.0.into_iter().map(|(name, share)| (name, samples * share / whole)));
        } else {
            weights.0.push(("[unreadable]".into(), samples));
        }
    }
    Ok(weights)
}

/// The number in `(3912 samples, percent: local period)`, unless the header says that its shares are global.
fn local_samples(section: &str) -> Option<f64> {
    let header = section.lines().next().filter(|header| !header.contains("percent: global"))?;
    header.rsplit_once(" samples")?.0.rsplit_once('(')?.1.parse().ok()
}

fn from_table(table: &CsvTable) -> Result<Weights> {
    let columns = table.column(&NAME_COLUMNS).zip(table.column(&SHARE_COLUMNS));
    let (name, share) = columns.context("the header needs the columns `function` and `share`")?;
    // A spreadsheet's sum would count everything twice.
    let rows: Vec<_> = table.rows.iter().filter(|row| !row.get(name).eq_ignore_ascii_case("total")).collect();
    // A decimal comma without quotes has split the number in two.
    let cell = |row: &&Row| match table.fits(row) {
        true => row.get(share).to_owned(),
        false => format!("{},{}", row.get(share), row.get(share + 1)),
    };
    let cells: Vec<_> = rows.iter().map(cell).collect();
    let numbers: Vec<String> =
        cells.iter().map(|cell| cell.trim_end_matches('%').split_whitespace().collect()).collect();
    let is_decimal = has_decimal_commas(&numbers, table.column(&["samples"]) == Some(share));
    let weight = |((row, cell), number): ((&&Row, &String), &String)| {
        let plain = match is_decimal {
            true if number.contains(',') => number.replace('.', "").replace(',', "."),
            _ => number.replace(',', ""),
        };
        let is_whole_row = table.fits(row) || row.get(share + 2).is_empty();
        let value = options::percent(&plain).ok().filter(|_| is_whole_row);
        let value = value.with_context(|| {
            format!("line {}: `{cell}` is not a share such as 12.5, or a comma is unquoted", row.line)
        })?;
        Ok((row.get(name).into(), value))
    };
    rows.iter().zip(&cells).zip(&numbers).map(weight).collect::<Result<_>>().map(Weights)
}

/// Whether the commas in a column come before decimals, and not between thousands.
fn has_decimal_commas(numbers: &[String], are_counts: bool) -> bool {
    let could_be_thousands = |number: &String| {
        let mut groups = number.split('.').next().unwrap_or_default().split(',');
        !number.contains(',')
            || groups.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'))
                && number.find('.').is_none_or(|point| Some(point) > number.rfind(','))
                && groups.all(|group| group.len() == 3)
    };
    // `41,500` could be either. It is a percentage if the column then adds up as percentages do.
    let as_decimals: Option<f64> = numbers.iter().map(|number| number.replace(',', ".").parse::<f64>().ok()).sum();
    !numbers.iter().all(could_be_thousands) || !are_counts && as_decimals.is_some_and(|sum| sum <= ROUNDED_WHOLE)
}
