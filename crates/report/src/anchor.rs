//! How a setting names its instruction, and follows it when the text changes.

use crate::{Branch, Call, Instruction, Misprediction, SlowLoad, Taken};
use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

data! {
    /// An instruction of the source. Links and the command write it as `7`, or as `7.2` for the second on line 7.
    #[derive(Copy, Eq)]
    pub struct Anchor {
        /// Its line.
        pub line: u32,
        /// Which of the line's instructions, from 1, where hex, a repeat or a macro gives several. 0 for all of them.
        #[serde(default)]
        pub nth: u32,
    }
}

/// These have an anchor's fields among their own, so that they are flat in JSON.
macro_rules! anchored {
    ($($name:ident),*) => {$(
        impl $name {
            /// Where its instruction is in the source.
            pub fn anchor(&self) -> Anchor {
                Anchor { line: self.line, nth: self.nth }
            }
        }
    )*};
}

anchored!(Branch, Call, Instruction, Misprediction, SlowLoad, Taken);

/// Where the lines of one text are in another. See [`Variant::move_anchors`](crate::Variant::move_anchors).
pub trait LineMap {
    /// The line that now holds an instruction, unless it is gone.
    fn instruction(&self, anchor: Anchor) -> Option<u32>;

    /// What has become of the lines from the first to the last, unless nothing of them is left.
    fn range(&self, lines: [u32; 2]) -> Option<[u32; 2]>;
}

impl Anchor {
    /// Whether a setting with this anchor applies to `instruction`.
    pub fn covers(self, instruction: Self) -> bool {
        self.line == instruction.line && (self.nth == 0 || self.nth == instruction.nth)
    }

    /// For a sentence: `line 7`, or `instruction 2 of line 7`.
    pub fn place(self) -> String {
        match self {
            Self { line, nth: 0 } => format!("line {line}"),
            Self { line, nth } => format!("instruction {nth} of line {line}"),
        }
    }

    /// The instruction in the name of an output, if that is `store on` and a [`place`](Self::place).
    pub fn of_store(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (before, line) = name.strip_prefix("store on ")?.split_once("line ")?;
        let nth = if before.is_empty() { "0" } else { before.strip_prefix("instruction ")?.strip_suffix(" of ")? };
        Some(Self { line: line.parse().ok()?, nth: nth.parse().ok()? })
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { line, nth: 0 } => write!(formatter, "{line}"),
            Self { line, nth } => write!(formatter, "{line}.{nth}"),
        }
    }
}

impl FromStr for Anchor {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (line, nth) = text.split_once('.').unwrap_or((text, "0"));
        Ok(Self { line: line.parse()?, nth: nth.parse()? })
    }
}
