//! Finds the programs that the tasks call, and installs the missing ones.
//!
//! Build tools go under `target/tools`, so that the versions that the user has installed stay as they are.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// The target that browsers run.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

const TOOLS: &str = "target/tools";
const TRUNK_VERSION: &str = "0.21.14";
/// The oldest wasm-opt known to accept what rustc emits.
const BINARYEN_VERSION: u32 = 121;

/// Programs that tests run: the names that each goes by, its Debian package, and any variable that can give its path.
const TEST_PROGRAMS: &[(&[&str], &str, Option<&str>)] = &[
    (&["chromium", "chromium-browser", "google-chrome"], "chromium", Some("CHROMIUM")),
    (&["firefox-esr", "firefox"], "firefox-esr", Some("FIREFOX")),
    (&["WebKitWebDriver"], "webkit2gtk-driver", Some("WEBKIT_DRIVER")),
    (&["Xvfb"], "xvfb", None),
    (&["hugo"], "hugo", None),
    (&["pandoc"], "pandoc", None),
    (&["markdown_py"], "python3-markdown", None),
    (&["objdump"], "binutils", None),
    (&["gcc"], "gcc", None),
    (&["gdb"], "gdb", None),
    (&["nasm"], "nasm", None),
    (&["java"], "default-jdk-headless", None),
];

/// Puts the directories that this module installs into at the front of `PATH`.
pub fn extend_path(shell: &Shell) -> Result<()> {
    let tools = shell.current_dir().join(TOOLS);
    let ours = ["bin", "trunk/bin", "binaryen/bin", "node_modules/.bin"].map(|directory| tools.join(directory));
    shell.set_var("PATH", env::join_paths(ours.into_iter().chain(search_path(shell)))?);
    Ok(())
}

/// Installs what any build of the site needs.
pub fn for_site(shell: &Shell) -> Result<()> {
    wasm_target(shell)?;
    npm_packages(shell)?;
    wasm_bindgen(shell)?;
    trunk(shell)?;
    wasm_opt(shell)
}

/// Installs the linters, the browsers, the site generators and the programs whose real output the tests read.
pub fn for_tests(shell: &Shell) -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cmd!(shell, "cargo {subcommand} --version").ignore_stderr().read().is_err() {
            cmd!(shell, "rustup component add {component}").run()?;
        }
    }
    let missing: Vec<&str> = TEST_PROGRAMS
        .iter()
        .filter(|(_, _, variable)| variable.is_none_or(|variable| shell.var_os(variable).is_none()))
        .filter(|(names, _, _)| !names.iter().any(|name| has(shell, name)))
        .map(|(_, package, _)| *package)
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    apt_install(shell, &missing).with_context(|| {
        format!(
            "the tests need these programs on PATH (Debian's names): {}. \
             For a browser installed elsewhere, set CHROMIUM, FIREFOX or WEBKIT_DRIVER to its path",
            missing.join(", ")
        )
    })
}

fn apt_install(shell: &Shell, packages: &[&str]) -> Result<()> {
    ensure!(has(shell, "apt-get"), "this system has no apt-get");
    let as_root = if cmd!(shell, "id -u").read()? == "0" { "env" } else { "sudo" };
    eprintln!("The tests need programs that are missing. Installing these system packages: {}.", packages.join(", "));
    if as_root == "sudo" {
        eprintln!("This runs `sudo apt-get`. To install them yourself, press Ctrl+C.");
    }
    cmd!(shell, "{as_root} apt-get update -qq").run()?;
    cmd!(shell, "{as_root} DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends {packages...}")
        .run()?;
    Ok(())
}

fn wasm_target(shell: &Shell) -> Result<()> {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read()?;
    if !shell.path_exists(libraries) {
        cmd!(shell, "rustup target add {WASM_TARGET}").run().context("cannot add Rust's WebAssembly target")?;
    }
    Ok(())
}

fn npm_packages(shell: &Shell) -> Result<()> {
    const INSTALLED_FROM: &str = "node_modules/.installed-from.json";
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED_FROM).ok().as_ref() != Some(&lock) {
        cmd!(shell, "npm ci --ignore-scripts")
            .run()
            .context("cannot install the npm packages; is Node 20 or later installed?")?;
        shell.write_file(INSTALLED_FROM, lock)?;
    }
    Ok(())
}

/// The command has to be the very version of the library that the modules were compiled with.
fn wasm_bindgen(shell: &Shell) -> Result<()> {
    let lock = shell.read_file("Cargo.lock")?;
    let wanted = locked_version(&lock, "wasm-bindgen").context("Cargo.lock has no wasm-bindgen")?;
    if version(shell, "wasm-bindgen").as_deref() != Some(wanted) {
        cargo_install(shell, "wasm-bindgen-cli", wanted)?;
    }
    Ok(())
}

fn trunk(shell: &Shell) -> Result<()> {
    if version(shell, "trunk").as_deref() == Some(TRUNK_VERSION) || conda_install(shell, "trunk", TRUNK_VERSION) {
        return Ok(());
    }
    cargo_install(shell, "trunk", TRUNK_VERSION)
}

fn wasm_opt(shell: &Shell) -> Result<()> {
    let found = version(shell, "wasm-opt").and_then(|version| version.parse::<u32>().ok());
    let wanted = BINARYEN_VERSION.to_string();
    if found >= Some(BINARYEN_VERSION) || conda_install(shell, "binaryen", &wanted) {
        return Ok(());
    }
    Ok(cmd!(shell, "npm install --no-save --prefix {TOOLS} binaryen@{wanted}").run()?)
}

/// Takes a ready-made build from conda-forge if micromamba is at hand, which saves minutes of compiling.
fn conda_install(shell: &Shell, package: &str, version: &str) -> bool {
    let prefix = shell.current_dir().join(TOOLS).join(package);
    has(shell, "micromamba")
        && cmd!(shell, "micromamba create -qy -p {prefix} -c conda-forge {package}={version}").run().is_ok()
}

fn cargo_install(shell: &Shell, package: &str, version: &str) -> Result<()> {
    // An unoptimised build is ready in a third of the time, and is fast enough.
    Ok(cmd!(shell, "cargo install --locked --debug --root {TOOLS} {package} --version {version}").run()?)
}

/// The first word of `PROGRAM --version` that starts with a digit.
fn version(shell: &Shell, program: &str) -> Option<String> {
    let output = cmd!(shell, "{program} --version").ignore_stderr().read().ok()?;
    output.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned)
}

fn locked_version<'a>(lock: &'a str, package: &str) -> Option<&'a str> {
    let name = format!("name = \"{package}\"");
    lock.lines().skip_while(|line| *line != name).nth(1)?.split('"').nth(1)
}

fn has(shell: &Shell, program: &str) -> bool {
    search_path(shell)
        .iter()
        .any(|directory| directory.join(program).with_extension(env::consts::EXE_EXTENSION).is_file())
}

fn search_path(shell: &Shell) -> Vec<PathBuf> {
    env::split_paths(&shell.var_os("PATH").unwrap_or_default()).collect()
}

#[test]
fn a_locked_version_belongs_to_the_exact_name() {
    let lock =
        "name = \"wasm-bindgen-futures\"\nversion = \"0.4.1\"\n\nname = \"wasm-bindgen\"\r\nversion = \"0.2.9\"\r\n";
    assert_eq!(locked_version(lock, "wasm-bindgen"), Some("0.2.9"));
    assert_eq!(locked_version(lock, "wasm"), None);
}
