//! Adds the text of each source line to a report, from the files that are at hand.
//!
//! It goes into the report alone, so no permalink carries it.

use crate::output;
use cyclescope::Report;
use cyclescope_asm::limits;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// An input can name any file, and a report may be posted, so only source code is quoted.
const EXTENSIONS: &str = "c cc cpp cxx c++ cu d f f03 f90 f95 go h hh hpp hxx inc inl ipp ispc m mm nim odin rs s asm \
                          swift tcc zig";

/// Copying a folder gives its files about the same time, in any order.
const SAME_TIME: Duration = Duration::from_secs(5);

/// The source files that an input names.
pub struct SourceFiles {
    /// The name that reports give each, and its path.
    pub files: Vec<(String, String)>,
    /// The input, which the files are older than unless they have changed since.
    pub built: Option<PathBuf>,
}

impl SourceFiles {
    pub fn quote(&self, report: &mut Report) {
        let mut texts = HashMap::new();
        let lines = report.results.iter_mut().flat_map(|analysis| &mut analysis.source_lines);
        for line in lines.filter(|line| line.text.is_none()) {
            let text = texts.entry(line.source.file.clone()).or_insert_with_key(|name| self.read(name));
            let quoted = text.as_deref().and_then(|text| text.lines().nth((line.source.line as usize).checked_sub(1)?));
            line.text = quoted.map(|text| text.trim().into());
        }
    }

    fn read(&self, name: &str) -> Option<String> {
        let mut paths = self.files.iter().filter(|(short, _)| short == name).map(|(_, path)| Path::new(path));
        let path = paths.next().filter(|&path| paths.all(|other| other == path))?;
        // A build that was moved, or whose paths were made relative, often has its source beside it.
        let folder = self.built.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let candidates = [folder.join(path), path.into(), folder.join(name)];
        let file = candidates.iter().find_map(|path| path.canonicalize().ok().filter(|path| is_source(path)))?;
        let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        if changed(&file).zip(self.built.as_deref().and_then(changed)).is_some_and(|(it, built)| it > built + SAME_TIME)
        {
            output::warn(&format!("{name} has changed since this code was compiled, so its text is not shown"));
            return None;
        }
        Some(cyclescope_asm::text_of(&std::fs::read(file).ok()?).into_owned())
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.split(' ').any(|known| it.eq_ignore_ascii_case(known)))
        && path.metadata().is_ok_and(|it| it.is_file() && it.len() <= limits::TEXT_BYTES as u64)
}
