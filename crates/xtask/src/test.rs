//! Every check that a change has to pass, the quickest first.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::site::{self, Profile};
use crate::tools::{self, WASM_TARGET};

/// Runs the linters, the Rust tests, and the tests of the built site.
pub fn run(shell: &Shell) -> Result<()> {
    tools::for_site(shell)?;
    tools::for_tests(shell)?;

    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "npm run --silent lint").run()?;
    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo clippy --target {WASM_TARGET} -p cyclescope-wasm* -p cyclescope-web -- -D warnings").run()?;
    cmd!(shell, "cargo test --workspace").run()?;
    crate::accuracy::run(shell, false)?;

    site::build(shell, Profile::Release)?;
    site::pack(shell)?;
    cmd!(shell, "npm run --silent types").run()?;
    // Node 20 takes no patterns, and Node 22 and later take no directories.
    let mut files = [shell.read_dir("tests/package")?, shell.read_dir("tests/browser")?].concat();
    files.retain(|file| file.to_string_lossy().ends_with(".test.js"));
    Ok(cmd!(shell, "node --test --test-concurrency=1 --test-reporter=spec {files...}").run()?)
}
