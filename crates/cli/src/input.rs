//! Reads what a FILE argument stands for: text, a binary, a recording or a permalink.

use crate::perf::{self, Recording};
use anyhow::{Context, Result, bail};
use cyclescope::report::link::{self, Link, LinkError};
use cyclescope_asm::{Binary, BinaryError};
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

/// The most bytes of a file that are read.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Reads a binary from its bytes and path: `Binary::open` with its debug information, `Binary::parse_at` without.
pub type Parser = fn(&[u8], Option<&Path>) -> Result<Binary, BinaryError>;

/// An argument's content.
pub struct Input {
    /// What messages call it.
    pub name: String,
    pub content: Content,
}

pub enum Content {
    Text(String),
    Binary(Vec<u8>),
    Recording(Recording),
    Link(Box<Link>),
}

impl Input {
    /// Reads a file, standard input for `-`, or a permalink given in place of either.
    pub fn read(path: &Path) -> Result<Self> {
        if let Some(link) = path.to_str().filter(|_| !path.exists()).and_then(permalink) {
            return Ok(Self { name: "link".into(), content: Content::Link(link?) });
        }
        let (name, content) = match path == Path::new("-") {
            true => ("stdin".into(), content(std::io::stdin(), path)),
            false => {
                (path.display().to_string(), File::open(path).map_err(Into::into).and_then(|it| content(it, path)))
            }
        };
        Ok(Self { content: content.with_context(|| format!("cannot read {name}"))?, name })
    }

    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        paths.iter().map(|path| Self::read(path)).collect()
    }

    /// The file that it was read from, if any.
    pub fn path(&self) -> Option<&Path> {
        Some(Path::new(&self.name)).filter(|path| self.name != "stdin" && path.is_file())
    }

    /// The content, if it is plain text.
    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Text(text) => Ok(text),
            _ => bail!("{} is not a text file", self.name),
        }
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.content, Content::Binary(_))
    }

    pub fn binary(&self, parse: Parser) -> Result<Binary> {
        let Content::Binary(bytes) = &self.content else { bail!("{} is no binary", self.name) };
        parse(bytes, self.path()).with_context(|| format!("cannot read {}", self.name))
    }
}

fn content(mut reader: impl Read, path: &Path) -> Result<Content> {
    // UTF-16 takes two bytes for each character of the longest text.
    let text_limit = 2 * cyclescope_asm::limits::TEXT_BYTES as u64 + 2;
    let mut bytes = Vec::new();
    reader.by_ref().take(text_limit + 1).read_to_end(&mut bytes)?;
    let is_recording = bytes.starts_with(perf::MAGIC);
    if is_recording && path != Path::new("-") && path.is_file() {
        // With call graphs it may be many gigabytes long, so it is not held in memory.
        return Recording::read(File::open(path)?).map(Content::Recording);
    }
    if is_recording || cyclescope_asm::is_binary(&bytes) {
        reader.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            bail!("the binary is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
        }
        return Ok(if is_recording {
            Content::Recording(Recording::read(Cursor::new(bytes))?)
        } else {
            Content::Binary(bytes)
        });
    }
    if bytes.len() as u64 > text_limit {
        bail!("the text is larger than the limit of {} MB", cyclescope_asm::limits::TEXT_BYTES >> 20);
    }
    let text = cyclescope_asm::text_of(&bytes).into_owned();
    let is_address = text.trim_start().starts_with("http") && !text.trim().contains(' ');
    match is_address.then(|| permalink(&text)).flatten() {
        Some(link) => Ok(Content::Link(link?)),
        None => Ok(Content::Text(text)),
    }
}

/// Opens `text` if it is meant as a permalink. `v1.s` is not: it is a file that does not exist.
fn permalink(text: &str) -> Option<Result<Box<Link>, LinkError>> {
    match link::decode(text) {
        Err(LinkError::NotALink) if !text.contains("://") => None,
        Err(_) if !text.contains('#') && !text.contains("://") && text.len() < 40 => None,
        outcome => Some(outcome.map(Box::new)),
    }
}
