//! The answer to a request, and what it says about the input as a whole.

use crate::{Analysis, Anchor, Basis, Source, Syntax, Taken};

data! {
    /// Everything that the analyser found.
    #[derive(Default)]
    pub struct Report {
        /// One per region and core, region by region. A region with an error on a core has none for that core.
        pub results: Vec<Analysis>,
        /// Errors and warnings, by line. A fault outside the analysed regions is only a warning.
        pub diagnostics: Vec<Diagnostic>,
        /// What kind of text the input is: `AT&T assembly`, `objdump`.
        pub format: String,
        /// The syntax in which most of it was read.
        pub syntax: Option<Syntax>,
        /// Names the models and the simulator that gave the figures.
        pub model_version: String,
        /// The way through the first region, also when that has errors.
        pub path: Option<Path>,
        /// The input's functions, loops and marked regions, hottest first if it has a profile. On request.
        pub regions: Vec<Region>,
        /// Text that was passed over on purpose. On request.
        pub ignored: Vec<Span>,
    }

    /// A message about the input or the request.
    pub struct Diagnostic {
        /// From 1; 0 if it concerns no line.
        pub line: u32,
        /// In characters, from 1; 0 for the whole line.
        pub column: u32,
        /// In characters.
        pub length: u32,
        /// How much it matters.
        pub severity: Severity,
        /// The cause and, where one is known, the fix.
        pub message: String,
        /// The id of the core that it concerns, if it does not concern them all.
        pub cpu: Option<String>,
    }

    /// A stretch of one line.
    #[derive(Copy)]
    pub struct Span {
        /// From 1.
        pub line: u32,
        /// In characters, from 1.
        pub column: u32,
        /// In characters.
        pub length: u32,
    }

    /// A part of the input that can be analysed.
    pub struct Region {
        /// What [`Request::region`](crate::Request::region) calls it.
        pub name: String,
        /// What kind of part it is.
        pub kind: RegionKind,
        /// The function that holds it.
        pub function: Option<String>,
        /// Its first and last line.
        pub lines: [u32; 2],
        /// The loops around it, itself included.
        pub depth: u32,
        /// How many instructions it holds.
        pub instructions: u32,
        /// Its share of the input's profile, in percent.
        pub share: Option<f64>,
        /// Cycles per iteration, for a loop or marked region. Absent after an error, or past the bound on work.
        pub throughput: Option<f64>,
        /// The source line of a loop's closing branch, or of another region's first instruction.
        pub source: Option<Source>,
    }

    /// The instructions that one iteration runs.
    #[derive(Default)]
    pub struct Path {
        /// The name of the region.
        pub region: String,
        /// The first and last line of the region.
        pub span: [u32; 2],
        /// The same, but from its label: for [`Request::region_anchor`](crate::Request::region_anchor). Absent for lines.
        pub anchor: Option<[u32; 2]>,
        /// The lines that run, in order.
        pub lines: Vec<u32>,
        /// The conditional branches among them.
        pub branches: Vec<Branch>,
        /// The calls among them.
        pub calls: Vec<Call>,
        /// The request's `taken`, with what its `flipped` means.
        pub directions: Vec<Taken>,
    }

    /// A conditional branch on the path.
    #[derive(Copy)]
    pub struct Branch {
        /// Its line.
        pub line: u32,
        /// As in [`Anchor::nth`].
        pub nth: u32,
        /// Whether it jumps.
        pub taken: bool,
        /// How often it does over all paths, from 0 to 100; absent if only one way stays in the region.
        pub percent: Option<f64>,
        /// Where `percent` comes from.
        pub basis: Option<Basis>,
    }

    /// A call on the path.
    #[derive(Copy)]
    pub struct Call {
        /// Its line.
        pub line: u32,
        /// As in [`Anchor::nth`].
        pub nth: u32,
        /// Whether the callee is in the input.
        pub followable: bool,
        /// Whether the callee is counted.
        pub followed: bool,
    }

    /// The machine code of a whole input.
    #[derive(Default)]
    pub struct Assembly {
        /// Every instruction that could be read, in order.
        pub instructions: Vec<Encoded>,
        /// Errors and warnings, by line.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// The machine code of one instruction.
    pub struct Encoded {
        /// Its line.
        pub line: u32,
        /// The statement as it was written, else its disassembly.
        pub text: String,
        /// Its bytes in hex, without spaces.
        pub bytes: String,
    }
}

keywords! {
    /// How much a diagnostic matters.
    pub enum Severity {
        /// A figure that was asked for cannot be given.
        Error = "error",
        /// The figures stand, with a caveat.
        Warning = "warning",
    }
}

keywords! {
    /// What a region is.
    pub enum RegionKind {
        /// A function, or straight code that has no name.
        Function = "function",
        /// A loop.
        Loop = "loop",
        /// Code between llvm-mca's, IACA's or OSACA's markers.
        Marked = "marked",
    }
}

impl Report {
    /// Whether a figure that was asked for is missing.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl Path {
    /// Each branch with whether it is taken, then each call with whether it is followed.
    pub fn turns(&self) -> impl Iterator<Item = (Anchor, bool)> {
        let calls = self.calls.iter().map(|call| (call.anchor(), call.followed));
        self.branches.iter().map(|branch| (branch.anchor(), branch.taken)).chain(calls)
    }
}

impl Diagnostic {
    /// An error about a whole line, or about no line if `line` is 0.
    pub fn error(line: u32, message: impl Into<String>) -> Self {
        Self { line, column: 0, length: 0, severity: Severity::Error, message: message.into(), cpu: None }
    }

    /// A warning about a whole line, or about no line if `line` is 0.
    pub fn warning(line: u32, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(line, message) }
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
