//! Reads what a listing says about its source code.
//!
//! A position holds for the instructions from its line on, until the next position or function.

use super::Line;
use super::words::split_field;
use crate::text::{is_decimal, split_digits};
use crate::{Frame, Listing, Origins, limits};
use std::collections::HashMap;

/// The positions of a listing.
#[derive(Default)]
pub(super) struct Positions<'a> {
    origins: Origins,
    marks: Vec<Mark>,
    /// The paths that `.file` has given numbers to, as indices into `paths`.
    numbers: HashMap<&'a str, usize>,
    paths: Vec<String>,
    /// The file that MSVC or gdb last named.
    path: &'a str,
    /// The function that objdump last named.
    function: &'a str,
}

struct Mark {
    /// The line of the listing that gives the position.
    line: u32,
    stack: u32,
    /// Whether the source line may be the last thing before the next instruction, as with `objdump -S`.
    precedes_source: bool,
}

impl<'a> Positions<'a> {
    /// Finds the positions in `lines`, and takes off those that are comments after an instruction.
    pub fn take(lines: &mut [Line<'a>]) -> Self {
        let mut positions = Self::default();
        for line in lines {
            match line.text.as_bytes().first() {
                Some(b'.') if positions.directive(*line).is_some() => None,
                Some(b'#' | b';') => positions.comment(line.skip(1)),
                _ => positions.after_instruction(line).or_else(|| positions.printed(*line)),
            };
        }
        positions
    }

    /// `.file 1 "folder" "name"` and `.loc 1 17 5`, and CodeView's forms of them.
    fn directive(&mut self, line: Line<'a>) -> Option<()> {
        let (name, operands) = split_field(line.text);
        let (number, rest) = split_field(if name == ".cv_loc" { split_field(operands).1 } else { operands });
        match name {
            ".file" | ".cv_file" if is_decimal(number) => {
                let mut quoted = rest.split('"').skip(1).step_by(2);
                let first = quoted.next()?;
                let path = match quoted.next().filter(|_| name == ".file") {
                    Some(file) if !file.starts_with('/') && !first.is_empty() => [first, "/", file].concat(),
                    file => file.unwrap_or(first).to_owned(),
                };
                self.numbers.insert(number, self.paths.len());
                self.paths.push(path);
            }
            ".loc" | ".cv_loc" => {
                let file = self.origins.file(&self.paths[*self.numbers.get(number)?]);
                let mut frames = vec![Frame { file, line: split_field(rest).0.parse().ok()?, function: String::new() }];
                // LLVM's comment lists the inlined calls: `# a.h:3:5 @[ b.c:7:1 ]`.
                for (path, line, _) in rest.split("@[ ").skip(1).take(limits::NESTING).filter_map(position) {
                    frames.push(self.frame(path, line, ""));
                }
                self.mark(line, frames, false);
            }
            _ => return None,
        }
        Some(())
    }

    /// The comments of `gcc -fverbose-asm`, of MSVC and of llvm-objdump.
    fn comment(&mut self, line: Line<'a>) -> Option<()> {
        let (first, rest) = split_field(line.text);
        match first {
            "File" => self.path = rest,
            "Line" => self.numbered(line, rest, "")?,
            _ if is_decimal(first) => self.numbered(line, first, rest.strip_prefix(':')?)?,
            _ => {
                match position(line.text).and_then(|(path, line, rest)| Some((path, line, rest.strip_prefix(": ")?))) {
                    Some((path, number, source)) if is_path(path) => self.quoted(line, path, number, source),
                    _ => self.printed(line)?,
                }
            }
        }
        Some(())
    }

    /// `; lib.rs:3 in mix, inlined at main.rs:9`, which is how the functions of a binary are written.
    fn after_instruction(&mut self, line: &mut Line<'a>) -> Option<()> {
        let mut semicolons = line.text.match_indices(';').map(|(at, _)| at);
        let at = semicolons.find(|&at| line.text[..at].ends_with([' ', '\t']))?;
        let mut frames = Vec::new();
        for part in line.skip(at + 1).text.split(", inlined at ").take(limits::NESTING) {
            let (path, number, rest) = position(part)?;
            let function = rest.strip_prefix(" in ").or((rest.is_empty() && is_path(path)).then_some(""))?;
            frames.push((!path.contains(' ')).then(|| self.frame(path, number, function))?);
        }
        self.mark(*line, frames, false);
        *line = line.take(at);
        Some(())
    }

    /// What objdump, gdb and Go's tools print.
    fn printed(&mut self, line: Line<'a>) -> Option<()> {
        let text = line.text;
        if let Some(name) = text.strip_suffix(':') {
            // A label such as `.L3:` or `main.loop:` must not pass for gdb's `mix.c:`.
            let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
            match name.strip_suffix("()") {
                Some(function) => self.function = function,
                None if name.ends_with(')') => self.function = name,
                None if matches!(extension, "c" | "h" | "cc" | "cpp" | "hpp" | "rs" | "go") => self.path = name,
                None => {}
            }
        } else if let Some(call) = text.strip_prefix("inlined by ") {
            let (path, number, rest) = position(call)?;
            let frame = self.frame(path, number, rest.strip_prefix(" (").and_then(|it| it.strip_suffix(')'))?);
            let mark = self.marks.pop_if(|mark| mark.line + 1 == line.number)?;
            let inner = self.origins.stacks[mark.stack as usize].iter().take(limits::NESTING).cloned();
            self.mark(line, inner.chain([frame]).collect(), true);
        } else if let Some((path, number, rest)) = position(text) {
            // Go's compiler writes `0x0004 00004 (/src/peak.go:5)`.
            let path = path.split_once(" (").filter(|_| rest.starts_with(')')).map_or(path, |(_, path)| path);
            let is_alone = rest.is_empty() || rest.starts_with(" (discriminator");
            if is_path(path) && (is_alone || path.ends_with(".go")) {
                let frame = self.frame(path, number, if is_alone { self.function } else { "" });
                self.mark(line, vec![frame], is_alone);
            }
        } else if !self.path.is_empty() {
            let (number, source) = text.split_once('\t')?;
            self.numbered(line, number, source)?;
        }
        Some(())
    }

    /// A line of the file that was last named.
    fn numbered(&mut self, line: Line, number: &str, source: &str) -> Option<()> {
        let number = number.parse().ok().filter(|_| is_path(self.path))?;
        self.quoted(line, self.path, number, source);
        Some(())
    }

    fn quoted(&mut self, line: Line, path: &str, number: u32, source: &str) {
        // gcc gives each line twice, and the whole path only with `.loc`.
        let last = self.marks.last().map(|mark| &self.origins.stacks[mark.stack as usize][0]);
        let is_known = |frame: &&Frame| crate::is_same_file(&self.origins.files[frame.file].path, path);
        let file = last.filter(is_known).map(|frame| frame.file).unwrap_or_else(|| self.origins.file(path));
        self.origins.files[file].quoted.push((number, source.trim_ascii().to_owned()));
        self.mark(line, vec![Frame { file, line: number, function: String::new() }], false);
    }

    fn frame(&mut self, path: &str, line: u32, function: &str) -> Frame {
        Frame { file: self.origins.file(path), line, function: function.to_owned() }
    }

    /// Line 0 is code that the compiler made up. As in a debugger, it counts towards the line before.
    fn mark(&mut self, line: Line, frames: Vec<Frame>, precedes_source: bool) {
        if frames[0].line > 0 {
            self.marks.push(Mark { line: line.number, stack: self.origins.stack(frames), precedes_source });
        }
    }

    /// Gives each instruction of `listing`, which was read from `lines`, its origin.
    pub fn apply(mut self, lines: &[Line], listing: &mut Listing) {
        let mut functions = listing.labels.iter().filter(|label| label.function).peekable();
        let mut function_line = 0;
        for (index, instruction) in listing.instructions.iter_mut().enumerate() {
            while let Some(label) = functions.next_if(|label| label.index <= index) {
                function_line = label.line;
            }
            let after = self.marks.partition_point(|mark| mark.line <= instruction.line);
            let Some(mark) = self.marks[..after].last_mut().filter(|mark| mark.line >= function_line) else { continue };
            instruction.origin = Some(mark.stack);
            if std::mem::take(&mut mark.precedes_source)
                && let Some(above) = lines[..lines.partition_point(|line| line.number < instruction.line)].last()
                && above.number > mark.line
            {
                let Frame { file, line, .. } = self.origins.stacks[mark.stack as usize][0];
                let source = above.text.trim_start_matches(';').trim_ascii();
                self.origins.files[file].quoted.push((line, source.to_owned()));
            }
        }
        listing.origins = self.origins;
    }
}

/// Splits `path:17` and what follows it.
fn position(text: &str) -> Option<(&str, u32, &str)> {
    let drive = if matches!(text.as_bytes(), [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    let colon = drive + text[drive..].find(':')?;
    let (line, rest) = split_digits(&text[colon + 1..]);
    Some((&text[..colon], line.parse().ok()?, rest))
}

/// Whether `text` is a file's path, and no sentence, section or segment.
fn is_path(text: &str) -> bool {
    let is_absolute = matches!(text.as_bytes(), [b'/', b'A'..=b'z', ..] | [_, b':', ..]);
    let has_extension = text.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    is_absolute || has_extension && !text.contains([' ', '\t'])
}
