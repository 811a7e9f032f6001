//! Everything that the command prints passes through here, so that no input can steer the terminal.

use crate::text::{self, Page};
use anyhow::Result;
use cyclescope::report::Diagnostic;
use cyclescope::report::text::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static HAS_READER: AtomicBool = AtomicBool::new(true);

/// Prints a page, in colour if standard output is a terminal that wants it.
pub fn print(page: Page) -> Result<()> {
    let colour = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
    let text = page.render(colour);
    if colour { send(anstream::stdout(), text.as_bytes()) } else { write(text.as_bytes()) }
}

/// Prints a page on standard error. If that fails, there is nowhere left to say so.
pub fn eprint(page: Page) {
    let _ = anstream::stderr().write_all(page.render(true).as_bytes());
}

pub fn warn(message: &str) {
    eprint(Page::message(false, message));
}

/// Prints what is wrong with the `source` of the input called `name`.
pub fn diagnostics(name: &str, source: &str, diagnostics: &[Diagnostic]) {
    eprint(text::diagnostics(name, source, diagnostics));
}

/// Prints text that is in a format of its own, such as CSV, SVG or Markdown.
pub fn document(text: &str) -> Result<()> {
    // Without an early exit this is vectorised, and it spares nearly every document the work below.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return write(text.as_bytes());
    }
    let keep_layout = |character| if matches!(character, '\n' | '\t') { character } else { printable(character) };
    write(text.chars().map(keep_layout).collect::<String>().as_bytes())
}

/// Prints a value as one line of JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(value)? + "\n";
    // JSON itself escapes only the controls below a space.
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character > '~' && printable(character) != character {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    write(escaped.as_bytes())
}

pub fn write(bytes: &[u8]) -> Result<()> {
    send(std::io::stdout().lock(), bytes)
}

/// A reader such as `head` may leave once it has all that it wants. That is no error, and changes no exit status.
fn send(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => HAS_READER.store(false, Ordering::Relaxed),
        outcome => outcome?,
    }
    Ok(())
}

/// Whether there is any point in printing more.
pub fn has_reader() -> bool {
    HAS_READER.load(Ordering::Relaxed)
}

/// Runs a job that tells its bar, as each of its items is done, how many there are.
pub fn with_progress<T>(unit: &'static str, job: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T) -> T {
    let bar = progress(0, unit);
    job(&|length| {
        bar.set_length(length as u64);
        bar.inc(1);
    })
}

/// A bar on standard error, shown only on a terminal and gone when dropped.
pub fn progress(length: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}
