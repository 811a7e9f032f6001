//! The project's tasks, run as `cargo xtask TASK`. Each installs the tools that it needs.

mod accuracy;
mod bench;
mod fit;
mod score;
mod site;
mod test;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use xshell::Shell;

use site::Profile;

const USAGE: &str = "\
usage: cargo xtask TASK

  serve [--dev] [--port N]  serve the playground; --dev builds fast and reloads on every change
  dist                      build the whole site into dist/
  build [--page]            build the site into dist/ without optimising; --page keeps the last engine
  engine                    build only the WebAssembly modules that run in workers
  npm                       pack the npm package into target/npm/
  types                     declare the report's types for TypeScript, as `npm run types` needs
  accuracy [--record]       score the models, and fail if a figure is worse than the recorded one
  fit MODEL SET...          score a model file on timings, group its errors and sweep its keys
  bench [--quick]           time the command beside llvm-mca, and the site in Chromium
  test                      run every check and test";

fn main() -> ExitCode {
    // The failing tool has said what is wrong; a backtrace of this one would only bury that.
    run().inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let shell = workspace_shell()?;
    match arguments[..] {
        ["serve", "--dev", ref options @ ..] => site::serve(&shell, Profile::Development, options),
        ["serve", ref options @ ..] => site::serve(&shell, Profile::Release, options),
        ["dist"] => site::build(&shell, Profile::Release),
        ["build"] => site::build(&shell, Profile::Development),
        ["build", "--page"] => site::build_page_only(&shell),
        ["engine"] => site::build_engine(&shell),
        ["npm"] => site::build_engine(&shell).and_then(|()| site::pack(&shell)),
        ["types"] => site::declare_types(&shell),
        ["accuracy"] => accuracy::run(&shell, false),
        ["accuracy", "--record"] => accuracy::run(&shell, true),
        ["fit", ref arguments @ ..] => fit::run(&shell, arguments),
        ["bench"] => bench::run(&shell, false),
        ["bench", "--quick"] => bench::run(&shell, true),
        ["test"] => test::run(&shell),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown task `{}`\n\n{USAGE}", arguments.join(" ")),
    }
}

/// A shell at the top of the workspace, set up for our tools and builds.
fn workspace_shell() -> Result<Shell> {
    let shell = Shell::new()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in crates/xtask");
    shell.change_dir(root);
    tools::extend_path(&shell)?;
    site::hide_local_paths(&shell)?;
    Ok(shell)
}
