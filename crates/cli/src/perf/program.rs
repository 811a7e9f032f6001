//! One program or library of a recording, and the build of it that was recorded.

use crate::input::{Input, Parser};
use anyhow::{Result, anyhow};
use cyclescope_asm::{Binary, Function};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Program {
    /// A file's path, or a name such as `[kernel]`.
    pub path: String,
    /// Empty if the recording has none.
    pub build_id: Vec<u8>,
    /// By offset in the file, the share of the whole recording in percent.
    pub shares: BTreeMap<u64, f64>,
}

/// A function, with the shares of its instructions by address.
pub struct Sampled<'a> {
    pub function: &'a Function,
    pub shares: HashMap<u64, f64>,
    pub share: f64,
}

impl Program {
    pub fn share(&self) -> f64 {
        self.shares.values().sum()
    }

    /// Without its folders.
    pub fn name(&self) -> &str {
        if self.path == "//anon" { "[generated code]" } else { self.path.rsplit('/').next().unwrap_or_default() }
    }

    /// Whether its code came from a file.
    pub fn is_file(&self) -> bool {
        self.path.starts_with('/') && !self.path.starts_with("//") && !self.path.starts_with("/memfd:")
    }

    /// Whether `binary` is known to be the recorded build. Older versions of perf pad an id with zeros.
    pub fn is_build(&self, binary: &Binary) -> bool {
        let padding = self.build_id.strip_prefix(binary.build_id());
        !binary.build_id().is_empty() && padding.is_some_and(|rest| rest.iter().all(|&byte| byte == 0))
    }

    /// The recorded build: the file itself, one beside the `recording`, or the copy that perf keeps.
    pub fn open(&self, recording: Option<&Path>, parse: Parser) -> Result<Binary> {
        let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let mut failure = anyhow!("{} is gone", self.path);
        for path in self.candidates(recording).iter().filter(|path| path.is_file()) {
            let is_newer = recording.and_then(changed).is_some_and(|recorded| changed(path) > Some(recorded));
            failure = match Input::read(path).and_then(|input| input.binary(parse)) {
                Ok(binary) if self.is_build(&binary) || self.build_id.is_empty() && !is_newer => return Ok(binary),
                Ok(_) => anyhow!("{} has changed since it was recorded", self.path),
                Err(error) => error,
            };
        }
        Err(failure)
    }

    fn candidates(&self, recording: Option<&Path>) -> Vec<PathBuf> {
        let mut paths = vec![PathBuf::from(&self.path)];
        if let Some((first, rest)) = self.build_id.split_first() {
            paths.extend(recording.map(|path| path.with_file_name(self.name())));
            let cache = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
            let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".debug")));
            paths.extend(cache.map(|cache| cache.join(format!(".build-id/{first:02x}/{}/elf", hex::encode(rest)))));
        }
        paths
    }

    /// The functions of `binary` that have samples, the hottest first.
    pub fn functions<'a>(&self, binary: &'a Binary) -> Vec<Sampled<'a>> {
        let mut sampled = BTreeMap::new();
        for (&offset, &share) in &self.shares {
            let Some(address) = binary.address_of_offset(offset) else { continue };
            let Some(function) = binary.function_at(address) else { continue };
            let entry =
                sampled.entry(function.address).or_insert(Sampled { function, shares: HashMap::new(), share: 0.0 });
            entry.shares.insert(address, share);
            entry.share += share;
        }
        let mut sampled: Vec<_> = sampled.into_values().collect();
        sampled.sort_by(|a, b| b.share.total_cmp(&a.share));
        sampled
    }
}
