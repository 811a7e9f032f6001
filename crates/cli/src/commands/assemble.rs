//! `cyclescope assemble`.

use super::Status;
use crate::input::Input;
use crate::options::{self, CodeOptions, WhatIfOptions};
use crate::output;
use anyhow::Result;
use clap::Args;
use cyclescope::report::Syntax;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "Examples:\n  cyclescope assemble loop.s\n  echo 'add rax, 1' | cyclescope assemble -")]
pub struct Assemble {
    /// Assembly or a tool's output; `-` reads standard input
    file: PathBuf,
    /// Read the input in this syntax [default: recognise it]
    #[arg(long, value_parser = options::keyword(Syntax::ALL, Syntax::keyword), ignore_case = true)]
    syntax: Option<Syntax>,
    /// Print JSON, with each instruction's line and text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    includes: crate::includes::IncludeOptions,
}

impl Assemble {
    pub fn run(self) -> Result<Status> {
        let inputs = [Input::read(&self.file)?];
        let mut request =
            options::state(&inputs, None, &CodeOptions::whole(self.includes), &WhatIfOptions::default())?.request();
        request.syntax = self.syntax.or(request.syntax);
        let assembly = cyclescope::assemble(&request);
        if self.json {
            output::json(&assembly)?;
        } else {
            let lines = assembly.instructions.iter().flat_map(|instruction| [&instruction.bytes, "\n"]);
            output::write(lines.collect::<String>().as_bytes())?;
            output::diagnostics(&inputs[0].name, &request.source, &assembly.diagnostics);
        }
        Ok(Status::bad_input_if(assembly.diagnostics.iter().any(|diagnostic| diagnostic.is_error())))
    }
}
