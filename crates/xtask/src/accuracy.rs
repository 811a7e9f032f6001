//! Scores the models against every reference set, and holds them to the figures in `models/accuracy.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, value};
use xshell::{Shell, cmd};

use crate::score::Scored;

const RECORD: &str = "models/accuracy.toml";

/// Prints the table, and fails if a figure is worse than the recorded one. `--record` records them instead.
pub fn run(shell: &Shell, record: bool) -> Result<()> {
    let command = build_command(shell, "quick")?;
    let mut document: DocumentMut = shell.read_file(RECORD)?.parse()?;
    let mut worse = Vec::new();
    println!(
        "| Set | Core | Rows | Mean error | Tuning rows | Held out | Within 2% | Within 10% | In range | Held out | Width | Recorded |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for set in document["set"].as_array_of_tables_mut().context("there are no sets")?.iter_mut() {
        let text = |key| set[key].as_str().map(String::from).with_context(|| format!("a set lacks `{key}`"));
        let (name, core) = (text("name")?, text("core")?);
        let file = set_file(&name);
        if !shell.path_exists(&file) && !name.starts_with("tests/") {
            println!("| {name} | {core} | skipped: no {} | | | | | | | | | |", file.display());
            continue;
        }
        let scored = Scored::read(&cmd!(shell, "{command} batch {file} --cpu {core} --range").quiet().read()?)?;
        let rows = scored.len();
        let [mean, tuning, held_out] =
            [&scored, &scored.tuning(), &scored.held_out()].map(|rows| (100.0 * rows.mean_error()).round() / 100.0);
        let [close, near] = [2.0, 10.0].map(|limit| scored.share_within(limit));
        let recorded = set.get("error").and_then(|error| error.as_float());
        let shown = recorded.map_or("none".into(), |error| format!("{error:.2}%"));
        let errors = format!("{mean:.2}% | {tuning:.2}% | {held_out:.2}%");
        let [covered, covered_held_out, width] = [scored.covered(), scored.held_out().covered(), scored.mean_width()]
            .map(|percent| (10.0 * percent).round() / 10.0);
        let ranges = format!("{covered:.1}% | {covered_held_out:.1}% | {width:.1}%");
        println!("| {name} | {core} | {rows} | {errors} | {close:.1}% | {near:.1}% | {ranges} | {shown} |");
        let [recorded_covered, recorded_width] = ["in-range", "range-width"].map(|key| set.get(key)?.as_float());
        let has_worse_ranges = Some(covered) < recorded_covered || Some(width) > recorded_width;
        if recorded.is_none_or(|recorded| mean > recorded) || has_worse_ranges {
            worse.push(name);
        }
        set["rows"] = value(rows as i64);
        set["error"] = value(mean);
        set["held-out"] = value(held_out);
        set["in-range"] = value(covered);
        set["range-width"] = value(width);
    }
    if record {
        return Ok(shell.write_file(RECORD, document.to_string())?);
    }
    ensure!(worse.is_empty(), "worse than {RECORD} records, or not recorded: {}", worse.join(", "));
    Ok(())
}

/// Builds the command with a Cargo profile, and gives its path.
pub fn build_command(shell: &Shell, profile: &str) -> Result<PathBuf> {
    cmd!(shell, "cargo build --profile {profile} -p cyclescope-cli").run()?;
    let target = shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    Ok(target.join(profile).join("cyclescope"))
}

/// Our own sets are in the repository. Other people's are beside it, where there are any.
pub fn set_file(name: &str) -> PathBuf {
    match name.strip_prefix("tests/") {
        Some(name) => Path::new("tests/measured").join(name),
        None => Path::new("../shared/data").join(name),
    }
    .with_extension("csv")
}
