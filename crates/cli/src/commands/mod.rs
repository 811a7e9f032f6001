//! One module for each subcommand.

mod analyze;
mod assemble;
mod batch;
mod cargo;
mod cores;
mod diff;
mod functions;
mod history;
mod link;
mod lookup;
mod measure;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};

/// The exit status.
pub enum Status {
    Done = 0,
    GateFailed = 1,
    BadInput = 2,
}

impl Status {
    fn bad_input_if(failed: bool) -> Self {
        if failed { Self::BadInput } else { Self::Done }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Predict the cost of some code, or compare up to four versions of it
    #[command(alias = "analyse")]
    Analyze(analyze::Analyze),
    /// Build a Rust package and predict the cost of one of its functions; also `cargo cyclescope`
    Cargo(Box<cargo::Cargo>),
    /// Compare the loops and functions of two builds, and fail if they got slower
    Diff(diff::Diff),
    /// Record the builds of a project, and chart their cycles over its commits
    #[command(subcommand)]
    History(history::History),
    /// Time code on this processor, beside its prediction
    Measure(measure::Measure),
    /// Show the uops, ports and latency of one instruction
    Lookup(lookup::Lookup),
    /// Predict the throughput of every row of a CSV file
    Batch(batch::Batch),
    /// Print the machine code of each instruction in hex
    Assemble(assemble::Assemble),
    /// List or search the functions of a binary
    Functions(functions::Functions),
    /// Print a permalink that opens the code in the playground
    Link(link::Link),
    /// List the cores, and how far each has been checked
    Cores(cores::Cores),
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  cyclescope completions bash > ~/.local/share/bash-completion/completions/cyclescope"
    )]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Analyze(command) => command.run(),
            Self::Cargo(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::History(command) => command.run(),
            Self::Measure(command) => command.run(),
            Self::Lookup(command) => command.run(),
            Self::Batch(command) => command.run(),
            Self::Assemble(command) => command.run(),
            Self::Functions(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Cores(command) => command.run(),
            Self::Completions { shell } => completions(shell),
        }
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Status> {
    // `--cpu` takes far more spellings than these, so they are listed only for the shell.
    let offer_cores = |argument: clap::Arg| {
        let ids = cyclescope_model::cores().iter().map(|core| core.id).chain(["all", "native"]);
        if argument.get_id() == "cpu" { argument.value_parser(ids.collect::<Vec<_>>()) } else { argument }
    };
    let mut command = crate::Arguments::command().mut_subcommands(|subcommand| subcommand.mut_args(offer_cores));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "cyclescope", &mut script);
    crate::output::write(&script)?;
    Ok(Status::Done)
}
