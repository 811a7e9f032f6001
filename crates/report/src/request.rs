//! The values that a [`Request`]'s fields take.

use crate::{Anchor, MemoryLevel, Request};

data! {
    /// Changes to the core or to the conditions. The default changes nothing.
    #[derive(Default)]
    #[serde(default)]
    pub struct WhatIf {
        /// Lines whose instructions take no time and no resources.
        pub free_lines: Vec<u32>,
        /// The same for single instructions, on lines that hold several.
        pub free_instructions: Vec<Anchor>,
        /// Ports, by name, of which the core gets a second one. A name that a core lacks is passed over.
        pub extra_ports: Vec<String>,
        /// Slots per cycle added to the uop cache, rename and retirement.
        pub extra_width: u8,
        /// Keeps compares apart from their branches.
        pub no_macro_fusion: bool,
        /// Gives every uop a slot of its own.
        pub no_micro_fusion: bool,
        /// Arrays that lie in a given level, whatever the working set.
        pub loads: Vec<SlowLoad>,
        /// Branches that are sometimes mispredicted.
        pub mispredictions: Vec<Misprediction>,
    }

    /// Says where an array is, by one of the instructions that use it.
    #[derive(Copy)]
    pub struct SlowLoad {
        /// The line of the instruction.
        pub line: u32,
        /// As in [`Anchor::nth`].
        #[serde(default)]
        pub nth: u32,
        /// Where its data is.
        pub level: MemoryLevel,
    }

    /// How often a branch is taken, or whether a call is followed.
    #[derive(Copy)]
    pub struct Taken {
        /// The line of the branch or call.
        pub line: u32,
        /// As in [`Anchor::nth`].
        #[serde(default)]
        pub nth: u32,
        /// From 0 to 100. At either end the branch goes that way even if that leaves the region. A call is followed
        /// at 100, and not at 0.
        pub percent: f64,
    }

    /// A branch that is not always predicted.
    #[derive(Copy)]
    pub struct Misprediction {
        /// The line of the branch.
        pub line: u32,
        /// As in [`Anchor::nth`].
        #[serde(default)]
        pub nth: u32,
        /// How often it is mispredicted, from 0 to 100, in steps of 0.1.
        pub percent: f64,
    }
}

keywords! {
    /// How one iteration of a region follows another.
    pub enum Mode {
        /// The region branches to its start, and runs from the loop buffer, uop cache or decoders as the core would.
        Loop = "loop",
        /// Copies run back to back from a warm uop cache.
        Inline = "inline",
        /// Copies run back to back through the legacy decoders.
        Unrolled = "unrolled",
    }
}

keywords! {
    /// The spelling of assembly.
    pub enum Syntax {
        /// GNU's and MASM's Intel syntax.
        Intel = "intel",
        /// NASM's Intel syntax, in which a bare symbol is an address.
        Nasm = "nasm",
        /// AT&T syntax.
        Att = "att",
    }
}

keywords! {
    /// A part of the report that is computed only on request.
    pub enum View {
        /// [`Analysis::timeline`](crate::Analysis::timeline), in the steady state.
        Timeline = "timeline",
        /// [`Analysis::timeline`](crate::Analysis::timeline), for one pass through an idle pipeline.
        Pass = "pass",
        /// [`Analysis::dependencies`](crate::Analysis::dependencies).
        Dependencies = "dependencies",
        /// [`Analysis::what_if`](crate::Analysis::what_if).
        WhatIf = "what-if",
        /// [`Analysis::alignments`](crate::Analysis::alignments).
        Alignments = "alignments",
        /// [`Analysis::cache_lines`](crate::Analysis::cache_lines).
        CacheLines = "cache-lines",
        /// [`CallCost::sizes`](crate::CallCost::sizes).
        Sizes = "sizes",
        /// [`Analysis::memory`](crate::Analysis::memory), with the cost at each size of the data.
        Memory = "memory",
        /// [`Report::regions`](crate::Report::regions), with the cost of each loop on the first core.
        Regions = "regions",
        /// [`Report::ignored`](crate::Report::ignored).
        Ignored = "ignored",
    }
}

impl Request {
    /// Asks for the default analysis of `source` on the cores named in `cpu`.
    pub fn new(source: impl Into<String>, cpu: impl Into<String>) -> Self {
        Self { source: source.into(), cpu: cpu.into(), ..Self::default() }
    }

    /// Whether `view` is asked for.
    pub fn wants(&self, view: View) -> bool {
        self.views.contains(&view)
    }
}

impl WhatIf {
    /// Whether anything differs from the real core under ideal conditions.
    pub fn is_active(&self) -> bool {
        *self != Self::default()
    }

    /// Makes an instruction, or all those of a line, take no time and no resources.
    pub fn make_free(&mut self, instruction: Anchor) {
        match instruction.nth {
            0 => self.free_lines.push(instruction.line),
            _ => self.free_instructions.push(instruction),
        }
    }

    /// Undoes [`make_free`](Self::make_free).
    pub fn restore_cost(&mut self, instruction: Anchor) {
        self.free_lines.retain(|&line| line != instruction.line);
        self.free_instructions.retain(|other| !other.covers(instruction));
    }

    /// Whether an instruction takes no time and no resources.
    pub fn frees(&self, instruction: Anchor) -> bool {
        self.free_lines.contains(&instruction.line) || self.free_instructions.iter().any(|it| it.covers(instruction))
    }
}
