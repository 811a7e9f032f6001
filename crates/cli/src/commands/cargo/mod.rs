//! `cargo cyclescope`, which is `cyclescope cargo`.

mod build;

use super::Status;
use super::analyze::ReportOptions;
use crate::input::Input;
use crate::{binary, output};
use anyhow::{Result, bail};
use build::{BuildOptions, Workspace};
use clap::Args;
use cyclescope::report::text::list;
use cyclescope_asm::{Binary, BinaryError, Place};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cargo cyclescope checksum                      the hot loop of a function, also if it was inlined
  cargo cyclescope src/lib.rs:17 --cpu zen4      the loop that a line became
  cargo cyclescope Hasher::update --bench hash   a generic function, as a benchmark uses it
  cargo cyclescope dot_scalar dot_simd           two functions side by side
  cyclescope cargo checksum                      the same command";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("region", |region| region.hide(true).conflicts_with("functions")))]
pub struct Cargo {
    /// A function, one of its loops such as `sum/loop2`, or a source line; several are compared
    #[arg(value_name = "FUNCTION", required = true)]
    functions: Vec<String>,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    build: BuildOptions,
}

impl Cargo {
    pub fn run(mut self) -> Result<Status> {
        self.report.check_cores()?;
        let workspace = self.build.workspace()?;
        let files = self.build.build(&workspace)?;
        let found =
            self.functions.iter().map(|name| self.find(name, &files, &workspace)).collect::<Result<Vec<_>>>()?;
        let (mut files, regions): (Vec<_>, _) = found.into_iter().unzip();
        if files.iter().all(|file| *file == files[0]) {
            files.truncate(1);
        }
        self.report.code.region = regions;
        self.report.run(&files)
    }

    /// The file that has code for `region`, and what that is called there.
    fn find(&self, region: &str, files: &[PathBuf], workspace: &Workspace) -> Result<(PathBuf, String)> {
        let cause = match search(region, files, workspace)? {
            Ok(found) => return Ok(found),
            Err(cause) => cause,
        };
        if let Some(library) = self.build.build_whole_library(workspace)
            && let Ok(found) = search(region, &library, workspace)?
        {
            output::warn(&format!("`{region}` was compiled on its own, and may differ where it is inlined"));
            return Ok(found);
        }
        let advice = match &workspace.other_targets()[..] {
            [] => "call it from a binary or an example".to_owned(),
            targets => format!("try {}", list(targets).replace(" and `", " or `")),
        };
        bail!("{cause}. Generic code is compiled only where it is used: {advice}")
    }
}

/// The first file that has code for `region` and what that is called there, or why none has. The workspace's own
/// functions go before those of its dependencies.
fn search(region: &str, files: &[PathBuf], workspace: &Workspace) -> Result<Result<(PathBuf, String), String>> {
    let (name, loop_name) = binary::split_loop(region);
    let names = match Place::parse(name) {
        Place::Line(file, line) => {
            let path = std::path::absolute(file).ok().filter(|path| path.exists());
            vec![path.map_or(name.into(), |path| format!("{}:{line}", path.display()))]
        }
        Place::Function(_) => {
            let bare = name.strip_prefix("crate::").unwrap_or(name);
            workspace.crates().iter().map(|own| format!("{own}::{bare}")).chain([bare.into()]).collect()
        }
    };
    let (mut binaries, mut failure) = (Vec::new(), None);
    for name in &names {
        for (index, file) in files.iter().enumerate() {
            if index == binaries.len() {
                binaries.push(open(file)?);
            }
            let Some(binary) = &binaries[index] else { continue };
            match binary::by_whole_name(binary, &binary.sources(), name) {
                // As it was typed, a line has no folders to give away when it titles a column.
                Ok(Some(_)) if matches!(Place::parse(name), Place::Line(..)) => {
                    return Ok(Ok((file.clone(), region.into())));
                }
                Ok(Some(_)) => return Ok(Ok((file.clone(), format!("{name}{loop_name}")))),
                Ok(None) => {}
                // Another file may have code for the line.
                Err(error) if error.is::<cyclescope::regions::Error>() => drop(failure.get_or_insert(error)),
                Err(error) => return Err(error),
            }
        }
    }
    let as_typed = |error: anyhow::Error| error.to_string().replace(&names[0], name);
    Ok(Err(failure.map_or(format!("the build has no code for `{name}`"), as_typed)))
}

/// Nothing for a library that holds no machine code.
fn open(file: &std::path::Path) -> Result<Option<Binary>> {
    let input = Input::read(file)?;
    match input.is_binary().then(|| input.binary(Binary::open)).transpose() {
        Err(error) if error.downcast_ref() == Some(&BinaryError::NoCode) => Ok(None),
        opened => opened,
    }
}
