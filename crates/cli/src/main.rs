//! The `cyclescope` command. It reads files and presents reports; the figures all come from the library.

mod binary;
mod commands;
mod cores;
mod includes;
mod input;
mod options;
mod output;
mod perf;
mod sheet;
mod source_text;
mod text;

use clap::Parser;
use commands::{Command, Status};
use std::process::ExitCode;
use text::Page;

const EXAMPLES: &str = "\
Examples:
  cyclescope analyze loop.s --cpu zen4            throughput, latency and ports of the hot loop
  gcc -O2 -S -o - sum.c | cyclescope analyze -    compiler output needs no cleaning
  cyclescope analyze old.s new.s --cpu all        two versions on every core
  cyclescope analyze perf.data                    the hottest loops of a recording
  cargo cyclescope checksum                       build this package, and analyse a function
  cyclescope lookup 'pdep rax, rbx, rcx'          one instruction on every core
  cyclescope diff old.so new.so --fail-above 2    fail if any loop got over 2% slower
  cyclescope history report --store cycles.txt    what changed in which commit
  cyclescope measure loop.s                       time it on this processor

Exit status: 0 done, 1 the gate of `diff` failed, 2 bad input.";

/// Predicts the throughput, latency and port pressure of x86-64 code
#[derive(Parser)]
#[command(name = "cyclescope", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let status = Arguments::parse().command.run().unwrap_or_else(|error| {
        output::eprint(Page::message(true, &format!("{error:#}")));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
