//! Why code got no figure.

use thiserror::Error;

/// Why code got no figure, and where.
#[derive(Clone, Debug, Error, PartialEq)]
#[error("{reason}")]
pub struct Failure {
    /// The cause.
    pub reason: Reason,
    /// The index of the instruction at fault, where one is.
    pub instruction: Option<usize>,
}

/// The cause of a [`Failure`].
#[derive(Clone, Debug, Error, PartialEq)]
#[expect(missing_docs, reason = "each message says what its cause is")]
pub enum Reason {
    #[error("measuring needs an x86-64 Linux host")]
    UnsupportedHost,
    #[error("the sandbox could not be set up, so nothing ran: {0}")]
    NoSandbox(String),
    #[error("the bytes are not x86-64 instructions")]
    InvalidCode,
    #[error("the code is longer than {} bytes", Self::MAX_BYTES)]
    TooLong,
    #[error("the code makes a system call, which is not allowed")]
    SystemCall,
    #[error("the code never ends, or not within the time limit")]
    NeverEnds,
    #[error("the code faults: this processor does not run the instruction")]
    IllegalInstruction,
    #[error("the code faults: a division overflows or divides by zero")]
    DivideError,
    #[error("the code faults: a bad or misaligned address, a trap or a privileged instruction")]
    Fault,
    #[error("x87 code is not timed, as made-up operands would send it through microcode assists")]
    X87,
    #[error("a branch goes both ways with the made-up data, so the path is not steady")]
    UnsteadyBranch,
    #[error("the code touches more data than the L1 cache holds; give a working set")]
    LeavesCache,
    #[error(
        "a working set is at most 1 GB, and needs a loop over streams of a known stride and at most one table or chain"
    )]
    UnsuitableData,
    #[error("the machine is too busy to time the code steadily; try again")]
    Noisy,
    #[error("the code cannot be timed steadily: its time is not linear in the iteration count")]
    NotLinear,
    /// With the lowest and the highest figure, in cycles.
    #[error(
        "the code cannot be timed steadily: it varies by {:.0}% with the layout of its data",
        100.0 * (slowest / fastest - 1.0)
    )]
    Unsteady { fastest: f64, slowest: f64 },
}

impl Reason {
    /// The most code that is timed: what every core's instruction cache holds with room to spare.
    pub const MAX_BYTES: usize = 8192;

    /// The largest working set.
    pub const MAX_DATA: u64 = 1 << 30;

    /// A short, stable name for scripts.
    pub fn id(&self) -> &'static str {
        match self {
            Self::UnsupportedHost => "unsupported-host",
            Self::NoSandbox(_) => "no-sandbox",
            Self::InvalidCode => "invalid-code",
            Self::TooLong => "too-long",
            Self::SystemCall => "system-call",
            Self::NeverEnds => "never-ends",
            Self::IllegalInstruction => "illegal-instruction",
            Self::DivideError => "divide-error",
            Self::Fault => "fault",
            Self::X87 => "x87",
            Self::UnsteadyBranch => "unsteady-branch",
            Self::LeavesCache => "leaves-l1",
            Self::UnsuitableData => "working-set",
            Self::Noisy => "noisy",
            Self::NotLinear => "not-linear",
            Self::Unsteady { .. } => "unsteady",
        }
    }

    /// Blames the instruction with this index.
    pub fn at(self, instruction: usize) -> Failure {
        Failure { reason: self, instruction: Some(instruction) }
    }
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        Self { reason, instruction: None }
    }
}
