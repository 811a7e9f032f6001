//! Times the release command beside llvm-mca, and the site in Chromium. Prints Markdown for `docs/performance.md`.

mod inputs;
mod process;
mod scaling;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::accuracy::{build_command, set_file};
use process::usage;

const LLVM_MCA: &str = "llvm-mca-22";
const LLVM_MC: &str = "llvm-mc-22";
/// Each set with its core, as we and as LLVM name it.
const SETS: [(&str, &str, &str); 6] = [
    ("measured/zen3-blocks", "zen3", "znver3"),
    ("measured/zen3-loops", "zen3", "znver3"),
    ("measured/zen5-blocks", "zen5", "znver5"),
    ("measured/zen5-loops", "zen5", "znver5"),
    ("uica/rkl", "rkl", "rocketlake"),
    ("tests/zen4-loops", "zen4", "znver4"),
];
/// Larger sets are thinned evenly, as llvm-mca would take minutes.
const MAX_ROWS: usize = 4000;
/// The size to which each sample of a pasted format is repeated.
const PASTE_BYTES: usize = 2 << 20;

/// The command under test, and a folder for its inputs.
struct Bench<'a> {
    shell: &'a Shell,
    command: PathBuf,
    folder: &'a Path,
}

/// Runs every benchmark. `--quick` builds without LTO, and leaves out the browser.
pub fn run(shell: &Shell, quick: bool) -> Result<()> {
    cmd!(shell, "{LLVM_MCA} --version").quiet().read().context("the benchmark needs LLVM 22 (Debian: llvm-22)")?;
    let command = build_command(shell, if quick { "quick" } else { "release" })?;
    if !quick {
        // In processes of their own, to keep their logs out of the tables.
        for task in ["dist", "npm"] {
            cmd!(shell, "cargo xtask {task}").ignore_stdout().run()?;
        }
    }
    let folder = shell.create_temp_dir()?;
    let bench = Bench { shell, command, folder: folder.path() };

    println!("| What | Cyclescope | llvm-mca 22 | Ratio |\n|---|--:|--:|--:|");
    for (set, core, llvm_core) in SETS {
        bench.batch(set, core, llvm_core)?;
    }
    bench.small_inputs()?;
    bench.large_inputs()?;
    println!();
    scaling::run(&bench)?;
    println!();
    bench.paste_formats()?;
    if !quick {
        println!();
        cmd!(shell, "node tests/bench/browser.js").quiet().run()?;
    }
    Ok(())
}

impl Bench<'_> {
    fn batch(&self, set: &str, core: &str, llvm_core: &str) -> Result<()> {
        let Ok(text) = self.shell.read_file(set_file(set)) else {
            println!("| `batch`, {set} | skipped: the set is absent | | |");
            return Ok(());
        };
        let (header, rows) = text.split_once('\n').context("a set has a header")?;
        let rows: Vec<_> = rows.lines().step_by(rows.lines().count().div_ceil(MAX_ROWS)).collect();
        self.write("rows.csv", &format!("{header}\n{}\n", rows.join("\n")))?;
        let ours = usage(self.ours(&format!("batch rows.csv --cpu {core}")).env("RAYON_NUM_THREADS", "1"), 5)?;

        let bytes = inputs::bytes_for_llvm(&rows);
        let disassembly = cmd!(self.shell, "{LLVM_MC} -triple=x86_64 -disassemble").stdin(bytes).quiet().read()?;
        self.write("rows.s", &inputs::regions_for_llvm(&disassembly))?;
        let options = "-iterations=100 -instruction-info=0 -resource-pressure=0 -skip-unsupported-instructions=any";
        let theirs = usage(&mut self.command(LLVM_MCA.as_ref(), &format!("-mcpu={llvm_core} {options} rows.s")), 1)?;

        let [ours, theirs] = [ours, theirs].map(|usage| 1e3 * usage.processor_ms / rows.len() as f64);
        println!("| `batch`, {set}, a row | {ours:.1} µs | {theirs:.0} µs | {:.1}× |", theirs / ours);
        Ok(())
    }

    fn small_inputs(&self) -> Result<()> {
        self.write("small.s", &inputs::one_loop(16, 1))?;
        let ours = usage(&mut self.ours("analyze small.s --cpu rkl"), 31)?.wall_ms;
        let theirs = usage(&mut self.command(LLVM_MCA.as_ref(), "-mcpu=rocketlake small.s"), 31)?.wall_ms;
        println!("| `analyze`, 16 instructions | {ours:.1} ms | {theirs:.1} ms | {:.1}× |", theirs / ours);

        self.write("fifty.s", &inputs::one_loop(50, 1))?;
        self.write("call.s", &inputs::counted_function(50))?;
        for (what, options) in [
            ("all cores", "fifty.s --cpu all"),
            ("all 64 alignments", "fifty.s --view alignments"),
            ("a call of a billion trips", "call.s --given r15=1000000000"),
            ("calls at 28 counts", "call.s --view sizes"),
            ("41 sizes of the data", "call.s --view memory"),
        ] {
            let usage = usage(&mut self.ours(&format!("analyze {options}")), 11)?;
            println!("| `analyze`, 50 instructions, {what} | {usage} | | |");
        }
        Ok(())
    }

    fn large_inputs(&self) -> Result<()> {
        self.write("large.s", &inputs::functions(100_000, 1))?;
        let ours = usage(&mut self.ours("assemble large.s"), 3)?.wall_ms;
        let theirs = usage(&mut self.command(LLVM_MC.as_ref(), "-filetype=obj -o large.o large.s"), 3)?.wall_ms;
        println!(
            "| `assemble`, 100,000 instructions, against llvm-mc | {ours:.0} ms | {theirs:.0} ms | {:.1}× |",
            theirs / ours
        );

        self.shell.copy_file(&self.command, self.folder.join("binary"))?;
        let megabytes = self.command.metadata()?.len() as f64 / 1e6;
        for (subcommand, files) in [("analyze", "binary"), ("diff", "binary binary")] {
            let usage = usage(&mut self.ours(&format!("{subcommand} {files}")), 1)?;
            println!("| `{subcommand}`, our own binary of {megabytes:.1} MB | {usage} | | |");
        }
        Ok(())
    }

    fn paste_formats(&self) -> Result<()> {
        println!("| Sample, repeated to 2 MB | `assemble` |\n|---|--:|");
        let samples = self.shell.read_dir("tests/paste")?;
        for sample in samples.iter().filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
            let text = self.shell.read_file(sample)?;
            self.write("paste.txt", &text.repeat(PASTE_BYTES / text.len()))?;
            let name = sample.file_stem().unwrap_or_default().display();
            println!("| {name} | {} |", self.cell("assemble paste.txt"));
        }
        Ok(())
    }

    /// The usage of one run. A failure costs a cell, not the whole benchmark.
    fn cell(&self, arguments: &str) -> String {
        let usage = usage(&mut self.ours(arguments), 1).inspect_err(|error| eprintln!("{error}"));
        usage.map_or_else(|_| "failed".into(), |usage| usage.to_string())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(self.shell.write_file(self.folder.join(name), text)?)
    }

    fn ours(&self, arguments: &str) -> Command {
        self.command(&self.command, arguments)
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.folder);
        command
    }
}
