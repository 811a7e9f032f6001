//! Builds and serves the site.
//!
//! Trunk leads: it calls `cargo xtask engine` for the workers' modules, compiles the page, and has `www/build/site.js`
//! bundle the scripts.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools::{self, WASM_TARGET};

/// Where the modules and their bindings go. Scripts import from it as `#built/`.
const BUILT: &str = "target/web";
/// Tells the `engine` task, through Trunk, to leave the last build in place.
const KEEP_ENGINE: &str = "CYCLESCOPE_KEEP_ENGINE";

/// A module besides the page's: the package, and the name of its files in [`BUILT`].
type Module = (&'static str, &'static str);
/// Those that a first result waits for, which are compiled for size.
const SMALL: [Module; 2] = [("cyclescope-wasm-embed", "embed"), ("cyclescope-wasm-playground", "playground")];
/// Those that are fetched on demand, which are compiled for speed.
const FAST: [Module; 2] = [("cyclescope-wasm", "engine"), ("cyclescope-wasm-binaries", "binaries")];

/// The reset function lets the npm package carry on after a crash.
const BINDGEN_OPTIONS: &[&str] = &["--target=web", "--omit-default-module-path", "--experimental-reset-state-function"];

/// Each makes the compressed module smaller. `-O` does not: its inlining and its packing of data leave less that repeats.
const WASM_OPT_PASSES: &[&str] = &[
    "--optimize-level=3",
    "--shrink-level=2",
    // The lowest addresses are the far end of the stack. Knowing that lets constants fold into loads and stores.
    "--low-memory-unused",
    "--duplicate-function-elimination",
    "--dae",
    "--optimize-added-constants",
    "--optimize-instructions",
    "--pick-load-signs",
    "--precompute",
    "--remove-unused-names",
    "--remove-unused-brs",
    "--merge-blocks",
    "--vacuum",
    "--merge-locals",
    "--reorder-locals",
    // Alignments are only hints, which x86-64 and AArch64 have no use for.
    "--dealign",
    "--duplicate-function-elimination",
    "--remove-unused-module-elements",
    "--reorder-functions-by-name",
    "--strip-debug",
    "--strip-producers",
];

/// How hard a build tries.
#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// Quick to build; large and slow to run.
    Development,
    /// What gets published.
    Release,
}

/// Panic messages name their source files. Those of libraries would publish the builder's home directory and registry.
pub fn hide_local_paths(shell: &Shell) -> Result<()> {
    let registries = shell.read_dir(home::cargo_home()?.join("registry/src")).unwrap_or_default();
    let flags = registries.iter().map(|registry| format!("--remap-path-prefix={}=", registry.display()));
    // Cargo splits the variable at spaces.
    let flags: Vec<String> = flags.filter(|flag| !flag.contains(' ')).collect();
    shell.set_var("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", flags.join(" "));
    Ok(())
}

/// Builds the whole site into `dist/`.
pub fn build(shell: &Shell, profile: Profile) -> Result<()> {
    tools::for_site(shell)?;
    let release = (profile == Profile::Release).then_some("--release");
    Ok(cmd!(shell, "trunk build {release...}").run()?)
}

/// A development build that does not recompile the engine.
pub fn build_page_only(shell: &Shell) -> Result<()> {
    let _keep = shell.push_env(KEEP_ENGINE, "1");
    build(shell, Profile::Development)
}

/// Builds the site and serves it on the loopback address. `options` go to `trunk serve`.
pub fn serve(shell: &Shell, profile: Profile, options: &[&str]) -> Result<()> {
    tools::for_site(shell)?;
    // Reloading takes an inline script, which a release's content security policy forbids.
    let release: &[&str] = if profile == Profile::Release { &["--release", "--no-autoreload"] } else { &[] };
    Ok(cmd!(shell, "trunk serve {release...} {options...}").run()?)
}

/// Builds the workers' modules: for release, unless Trunk says that it is making a development build.
pub fn build_engine(shell: &Shell) -> Result<()> {
    tools::for_site(shell)?;
    let is_built = |(_, name): &Module| shell.path_exists(format!("{BUILT}/{name}_bg.wasm"));
    if shell.var_os(KEEP_ENGINE).is_some() && SMALL.iter().chain(&FAST).all(is_built) {
        return Ok(());
    }
    let is_release = !shell.var("TRUNK_PROFILE").is_ok_and(|name| name == "debug");
    shell.create_dir(BUILT)?;
    let messages = build_modules(shell, SMALL, is_release.then_some("wasm"))?;
    shell.copy_file(tables(&messages)?, format!("{BUILT}/tables.bin"))?;
    build_modules(shell, FAST, is_release.then_some("release")).map(drop)
}

/// Builds some modules together, so that they get the same features and share their work. Returns Cargo's messages.
fn build_modules(shell: &Shell, modules: [Module; 2], optimised: Option<&str>) -> Result<String> {
    let (profile, directory) = (optimised.unwrap_or("dev"), optimised.unwrap_or("debug"));
    let packages = modules.iter().flat_map(|(package, _)| ["--package", package]);
    let build = cmd!(shell, "cargo build {packages...} --target {WASM_TARGET} --profile {profile} --target-dir target");
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    for (package, name) in modules {
        let compiled = format!("target/{WASM_TARGET}/{directory}/{}.wasm", package.replace('-', "_"));
        cmd!(shell, "wasm-bindgen {BINDGEN_OPTIONS...} --out-dir {BUILT} --out-name {name} {compiled}").run()?;
        if optimised.is_some() {
            let module = format!("{BUILT}/{name}_bg.wasm");
            cmd!(shell, "wasm-opt {WASM_OPT_PASSES...} {module} -o {module}").run()?;
        }
    }
    Ok(messages)
}

/// Finds, from Cargo's messages, the file of cost tables that the playground's module is built without.
fn tables(messages: &str) -> Result<PathBuf> {
    let folder = |message: serde_json::Value| {
        let is_model = message["package_id"].as_str()?.contains("cyclescope-model");
        message["out_dir"].as_str().filter(|_| is_model).map(PathBuf::from)
    };
    let folder = messages.lines().filter_map(|line| serde_json::from_str(line).ok()).find_map(folder);
    Ok(folder.context("Cargo did not say where the models' build script writes")?.join("tables"))
}

/// Writes the TypeScript declarations of the requests and reports, which scripts import as `#built/report.js`.
pub fn declare_types(shell: &Shell) -> Result<()> {
    let types =
        cmd!(shell, "cargo run --quiet -p cyclescope-report --features typescript --example typescript").read()?;
    Ok(shell.write_file(format!("{BUILT}/report.d.ts"), types)?)
}

/// Packs the npm package into `target/npm`, around the engine that was built last.
pub fn pack(shell: &Shell) -> Result<()> {
    declare_types(shell)?;
    cmd!(shell, "node crates/wasm/npm/build.js").run()?;
    Ok(cmd!(shell, "npm pack --silent ./target/npm/package --pack-destination target/npm").run()?)
}
