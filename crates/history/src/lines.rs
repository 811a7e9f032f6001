//! The lines of a store. Each stands alone and has a checksum, so any mix of the lines of two stores is a store.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const HEADER: &str = "cyclescope-history ";
const VERSION: u32 = 1;

/// Stops a damaged line from filling the memory.
const MOST_CODE_BYTES: usize = 64 << 20;

/// What git puts round the two sides of a conflict.
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// The commit that a build was made from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Commit {
    /// What the user calls it.
    #[serde(rename = "commit")]
    pub id: String,
    /// Its full hash, if that is known and differs from the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The hash or id of the commit before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// When it was committed, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<i64>,
    /// The first line of its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

impl Commit {
    /// What another commit could call it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.hash.iter().chain([&self.id])
    }
}

/// The value of a `build` line.
#[derive(Serialize, Deserialize)]
pub struct BuildLine {
    #[serde(flatten)]
    pub commit: Commit,
    /// The ids of the cores that it was added for, with commas.
    pub cpu: String,
    /// Each group's id, a colon and the offsets of its functions, with spaces between the groups.
    pub groups: String,
}

/// What a line is.
pub enum Line<'a> {
    Header {
        is_newer: bool,
    },
    Record {
        kind: &'a str,
        key: &'a str,
        value: &'a str,
    },
    /// Blank, or left by a merge.
    Filler,
    Damaged,
}

impl<'a> Line<'a> {
    pub fn read(line: &'a str) -> Self {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if let Some(version) = line.strip_prefix(HEADER).and_then(|version| version.parse::<u32>().ok()) {
            return Self::Header { is_newer: version > VERSION };
        }
        if line.is_empty() || CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            return Self::Filler;
        }
        let record = || {
            let (content, _) = line.rsplit_once(' ').filter(|(content, sum)| *sum == checksum(content))?;
            let (kind, rest) = content.split_once(' ')?;
            rest.split_once(' ').map(|(key, value)| Self::Record { kind, key, value })
        };
        record().unwrap_or(Self::Damaged)
    }
}

pub fn header() -> String {
    format!("{HEADER}{VERSION}\n")
}

pub fn record(kind: &str, key: &str, value: &str) -> String {
    let content = format!("{kind} {key} {value}");
    format!("{content} {}\n", checksum(&content))
}

fn checksum(content: &str) -> String {
    format!("{:08x}", crc32fast::hash(content.as_bytes()))
}

/// A name for some content.
pub fn id(content: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(&Sha256::digest(content)[..9])
}

/// The value of a `code` line.
pub fn compress(code: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(code, 9))
}

pub fn decompress(value: &str) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(&URL_SAFE_NO_PAD.decode(value).ok()?, MOST_CODE_BYTES).ok()
}

/// JSON on one line.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("its keys are strings")
}
