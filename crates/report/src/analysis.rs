//! The figures for one region on one core.

use crate::{Alignments, CacheLines, CallCost, Dependencies, Experiments, Memory, Mode, Paths, Timeline, Work};
use crate::{Source, SourceLine};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

data! {
    /// What one region costs on one core, and why.
    pub struct Analysis {
        /// The id of the core.
        pub cpu: String,
        /// The name of the core.
        pub cpu_name: String,
        /// The name of the region.
        pub region: String,
        /// How its iterations followed each other.
        pub mode: Mode,
        /// Its offset from a 64-byte boundary.
        pub align: u8,
        /// Cycles per iteration in the steady state.
        pub throughput: f64,
        /// The lowest and highest throughput that hardware is likely to show; both are `throughput` if that is sure.
        pub range: [f64; 2],
        /// Cycles from the first dispatch until `result` is usable, in one pass through an idle pipeline.
        pub latency: u32,
        /// The longest chain to `result`, with unlimited width and ports.
        pub dependency_latency: u32,
        /// The name of the output that the latencies refer to; absent if the region produces none.
        pub result: Option<String>,
        /// What an iteration handles, and its cost per element; absent if that cannot be inferred and is not given.
        pub work: Option<Work>,
        /// The cost of every likely path, if there are several. All other figures are for the first.
        pub paths: Option<Paths>,
        /// A call of the region's function, if values were given for one, or would give it a cost.
        pub call: Option<CallCost>,
        /// Its arrays, if the request says where data is or asks for them.
        pub memory: Option<Memory>,
        /// What limits the throughput, in one sentence.
        pub bottleneck: String,
        /// Cycles per iteration that each part of the core would need on its own.
        pub limits: Vec<Limit>,
        /// Uops per iteration on every port of the core.
        pub ports: PortLoads,
        /// Uops per iteration, counted as the core's vendor does.
        pub uops: u32,
        /// Rename slots per iteration.
        pub slots: u32,
        /// Bytes of code.
        pub bytes: u32,
        /// Whether the figures of any instruction are estimated.
        pub estimated: bool,
        /// The what-if settings that these figures assume, each as a phrase.
        pub assumptions: Vec<String>,
        /// The instructions of one iteration, in the order in which they run.
        pub instructions: Vec<Instruction>,
        /// The same instructions, cut at branches and their targets.
        pub blocks: Vec<Block>,
        /// The same instructions, summed by the source line that they come from, if the input says which.
        pub source_lines: Vec<SourceLine>,
        /// The registers and stores that one pass leaves behind, in program order.
        pub outputs: Vec<Output>,
        /// On request.
        pub timeline: Option<Timeline>,
        /// On request.
        pub dependencies: Option<Dependencies>,
        /// On request.
        pub what_if: Option<Experiments>,
        /// On request.
        pub alignments: Option<Alignments>,
        /// On request.
        pub cache_lines: Option<CacheLines>,
    }

    /// One instruction on the path.
    #[derive(Default)]
    pub struct Instruction {
        /// Its line; 0 if the input was not text.
        pub line: u32,
        /// Which of its line's instructions it is, from 1; 0 if it is the only one.
        pub nth: u32,
        /// The statement as it was written, else its disassembly.
        pub text: String,
        /// Its bytes in hex, without spaces.
        pub bytes: String,
        /// Its uops, counted as the core's vendor does. Those of a fused pair count on its first instruction.
        pub uops: u32,
        /// Its rename slots.
        pub slots: u32,
        /// The most cycles from one of its inputs to one of its results.
        pub latency: u32,
        /// Uops per iteration on each port that it uses.
        pub ports: PortLoads,
        /// Cycles per iteration in which it is the oldest instruction in flight. These add up to the throughput.
        pub cycles: f64,
        /// Its share of the input's profile, in percent.
        pub share: Option<f64>,
        /// Whether its figures are borrowed from a similar form or core.
        pub estimated: bool,
        /// Whether it reads memory.
        pub loads: bool,
        /// Whether it is a branch that could be mispredicted.
        pub branches: bool,
        /// What is worth knowing about it.
        pub notes: Vec<Note>,
        /// The source line that it was compiled from.
        pub source: Option<Source>,
    }

    /// Instructions that always run together.
    #[derive(Copy)]
    pub struct Block {
        /// Its first and last instruction.
        pub instructions: [u32; 2],
        /// The sum of their [`Instruction::cycles`].
        pub cycles: f64,
        /// The sum of their [`Instruction::share`].
        pub share: Option<f64>,
    }

    /// A value that a pass leaves behind.
    pub struct Output {
        /// A register (`rax`), or a store (`store on line 7`).
        pub name: String,
        /// The instruction that produces it.
        pub instruction: u32,
        /// Cycles from the first dispatch until it is usable.
        pub latency: u32,
        /// The longest chain to it.
        pub dependency_latency: u32,
    }

    /// The rate that one part of the core allows.
    pub struct Limit {
        /// The part.
        pub kind: LimitKind,
        /// Cycles per iteration.
        pub cycles: f64,
        /// Whether the throughput is down to it.
        pub binding: bool,
        /// How the figure comes about: `17 uops, 5 a cycle`.
        pub detail: String,
        /// The instructions that cause it; empty if all do.
        pub instructions: Vec<u32>,
    }

    /// A remark on one instruction.
    pub struct Note {
        /// What it is about.
        pub kind: NoteKind,
        /// A sentence or two.
        pub text: String,
    }
}

keywords! {
    /// A part of the core that can limit throughput.
    pub enum LimitKind {
        /// Finding where instructions end.
        Predecode = "predecode",
        /// The legacy decoders and the microcode sequencer.
        Decode = "decode",
        /// Delivery from the uop cache.
        UopCache = "uop cache",
        /// Delivery from the loop buffer.
        LoopBuffer = "loop buffer",
        /// The width of rename.
        Rename = "rename",
        /// The busiest set of ports.
        Ports = "ports",
        /// The busier of the dividers.
        Divider = "divider",
        /// Running loads again after store forwarding has failed. This and the next five are listed only if they occur.
        Forwarding = "forwarding",
        /// Loads that want the same bank of the cache.
        LoadBanks = "load banks",
        /// The buffers for loads that miss the first-level cache.
        CacheMisses = "cache misses",
        /// Saving and restoring the upper halves of the vector registers.
        Transitions = "transitions",
        /// How often a long instruction can start.
        RepeatRate = "repeat rate",
        /// Moving lines from and to the levels beyond the first.
        Bandwidth = "bandwidth",
        /// Writing stores to the cache.
        Stores = "stores",
        /// The slowest chain from one iteration to the next.
        Dependencies = "dependencies",
    }
}

keywords! {
    /// What a note is about.
    pub enum NoteKind {
        /// It shares a uop with its neighbour, or its uops share a slot.
        Fused = "fused",
        /// Rename completes it.
        Eliminated = "eliminated",
        /// It executes, but does not wait for its source.
        Idiom = "dependency-breaking",
        /// It needs a further uop to bring `rsp` up to date.
        StackSync = "stack sync",
        /// An input comes late from another kind of unit.
        BypassDelay = "bypass delay",
        /// Its fused uop is split again before rename.
        Unlaminated = "unlaminated",
        /// Its uops come from the microcode sequencer.
        Microcoded = "microcoded",
        /// A prefix stalls the predecoder.
        LengthChangingPrefix = "length-changing prefix",
        /// It keeps its code out of the uop cache.
        JccErratum = "JCC erratum",
        /// It waits for a value that it does not use.
        FalseDependency = "false dependency",
        /// It merges with, or needs a merge of, part of a register.
        PartialRegister = "partial register",
        /// It reads what an earlier store wrote.
        Forwarded = "forwarded",
        /// It overlaps an earlier store that cannot supply its data.
        FailedForwarding = "failed forwarding",
        /// It gets a stored value through rename.
        MemoryRenamed = "renamed through memory",
        /// It mixes SSE with AVX while upper halves of the vector registers are in use.
        MixedSseAndAvx = "mixed SSE and AVX",
        /// Its load wants the same bank of the cache as another.
        BankConflict = "bank conflict",
        /// Its access crosses a cache line.
        SplitLine = "split line",
        /// Its cost depends on the data.
        DataDependent = "data-dependent",
        /// Its figures are borrowed.
        Estimated = "estimated",
        /// It calls code that the figures leave out.
        NotCounted = "not counted",
    }
}

impl NoteKind {
    /// Whether it costs time or casts doubt, as opposed to merely explaining.
    pub fn is_caution(self) -> bool {
        !matches!(self, Self::Fused | Self::Eliminated | Self::Idiom | Self::Forwarded | Self::MemoryRenamed)
    }
}

/// Uops per iteration by port name, in the core's order of ports. In JSON it is an object.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "Record<string, number>"))]
pub struct PortLoads(pub Vec<(String, f64)>);

impl PortLoads {
    /// The load of the port with this name; 0 if it is not listed.
    pub fn get(&self, port: &str) -> f64 {
        self.iter().find(|&(name, _)| name == port).map_or(0.0, |(_, load)| load)
    }

    /// Each port's name and load.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, load)| (name.as_str(), *load))
    }

    /// The load of the busiest port.
    pub fn max(&self) -> f64 {
        self.iter().map(|(_, load)| load).fold(0.0, f64::max)
    }
}

impl Serialize for PortLoads {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for PortLoads {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;

        impl<'de> Visitor<'de> for InOrder {
            type Value = PortLoads;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("uops by port")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<PortLoads, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(PortLoads)
            }
        }

        deserializer.deserialize_map(InOrder)
    }
}
