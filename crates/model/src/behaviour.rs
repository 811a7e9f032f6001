//! How a core treats instructions in each other's company, which no table of single instructions shows.

use cyclescope_sim::pipeline::Ports;
use serde::{Deserialize, Serialize};

/// Rules of fusion, renaming and bypassing. One that a model file leaves out is off.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Quirks {
    /// Whether a branch that runs over the end of a 64-byte line can fuse. One that starts a line never does.
    pub fuses_across_lines: bool,
    /// Whether a register move fuses with simple arithmetic on its destination that comes next.
    pub fuses_moves: bool,
    /// Whether `mov` with a 16-bit immediate stalls the predecoder as other such instructions do.
    pub mov_has_length_stall: bool,
    /// The ports that can take a branch, if those are fewer than can test one.
    pub taken_branch_ports: Ports,
    /// The ports that run no vector uops while 512-bit ones are in flight.
    pub closed_by_512_bit_ports: Ports,
    /// Whether `ah`, `ch`, `dh` and `bh` are renamed apart from their registers.
    pub renames_high_bytes: bool,
    /// Whether using `rsp` in an address, and not only as data, brings it up to date with the stack engine.
    pub addresses_sync_stack: bool,
    /// Whether a three-part `lea` adds its index in a second step, so that the index has a latency of one cycle.
    pub lea_adds_index_last: bool,
    /// Whether a scalar instruction skips its merge into a register whose other elements are known to be zero.
    pub tracks_zero_elements: bool,
    /// Whether `pop r12` needs the first decoder, because it shares its opcode with `pop rsp`.
    pub complex_pop_r12: bool,
    /// How many instructions can then follow it in its cycle.
    pub decoders_after_pop_r12: u32,
    /// Rename adds constants of less than this size to 64-bit registers; 0 if it adds none.
    pub folded_immediate_limit: u32,
    /// Cycles that a shift by a register loses if an input has such a constant pending.
    pub folded_shift_delay: u32,
    /// Cycles from an integer vector unit to a floating-point one.
    pub integer_to_float_delay: u32,
    /// Cycles from a floating-point unit to an integer vector one.
    pub float_to_integer_delay: u32,
    /// Whether a load with a small displacement saves a cycle when its base comes straight from a load.
    pub fast_pointer_chasing: bool,
    /// Loads at most this many instructions apart tend to run in one cycle, and conflict if they use the same 8-byte
    /// bank of different lines; 0 on a core without such conflicts.
    pub bank_conflict_reach: u32,
    /// Cycles that a floating-point addition saves when an input comes straight from another.
    pub add_to_add_saving: u32,
    /// Cycles that the front end loses after a call or a return.
    pub call_stall: u32,
    /// What SSE instructions do about upper halves that AVX has left in use.
    pub upper_halves: UpperHalves,
    /// Cycles to save or to restore those halves.
    pub transition_stall: u32,
    /// Cycles lost when flags are read that a shift by the constant 0 has only passed on.
    pub zero_shift_stall: u32,
    /// Whether a scaled index or a segment base adds a cycle to a load.
    pub slow_scaled_index: bool,
    /// The trips that the predictor's history spans, so that the exit of a longer loop is mispredicted; 128 if left out.
    #[serde(default = "usual_predicted_trips")]
    pub predicted_trips: u32,
    /// After a loop's exit was mispredicted, this many of its trips take two cycles at least when it next runs.
    pub slow_start_trips: u32,
}

fn usual_predicted_trips() -> u32 {
    128
}

/// How a core keeps the upper halves of its vector registers, which an SSE instruction must leave as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UpperHalves {
    /// They are registers of their own, so it costs nothing.
    #[default]
    Separate,
    /// Each SSE instruction waits for its destination, and a further uop blends the upper half in (Skylake).
    Blended,
    /// The first SSE instruction saves them all, and the next AVX instruction restores them (Intel's other P-cores).
    SavedUntilAvx,
    /// Likewise, but only an AVX instruction that uses them restores them (Zen).
    SavedUntilWideAvx,
}

/// The ways from a store to a load of the same bytes. Latencies run from the stored register to the loaded one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Forwarding {
    /// To an integer load.
    pub integer_latency: u32,
    /// To an integer load, from an instruction that updates memory in place.
    pub update_latency: u32,
    /// To a vector load.
    pub vector_latency: u32,
    /// To an integer load, from a vector store.
    pub vector_to_integer_latency: u32,
    /// To a vector load, from an integer store.
    pub integer_to_vector_latency: u32,
    /// The bytes of the widest store that forwards as quickly as those say.
    pub widest_prompt_store: u16,
    /// The further cycles for a wider one.
    pub wide_store_delay: u32,
    /// Whether a store under a mask never forwards.
    #[serde(default)]
    pub masked_stores_fail: bool,
    /// Whether a store forwards only to loads that start where it does, or to the upper half of a store of 8 bytes or
    /// more; a load that only shares a 4-byte word with a store then fails too (Gracemont).
    #[serde(default)]
    pub needs_same_start: bool,
    /// Further cycles if the store cannot forward to an integer load.
    pub failure_penalty: u32,
    /// The same for a vector load.
    pub vector_failure_penalty: u32,
    /// Further cycles still if the store is of one or two bytes.
    pub narrow_failure_penalty: u32,
    /// The fewest cycles from one such load to one whose store comes after it: that store must commit, so the
    /// first load must retire.
    pub failure_interval: u32,
    /// The fewest bytes of an integer load that rename can serve from the stored register; 0 if it serves none.
    pub narrowest_renamed: u32,
    /// Which instructions it serves.
    pub renamed_loads: RenamedLoads,
}

/// The loads that a core can rename through memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RenamedLoads {
    /// Any whose store is a plain one with no taken branch in between (Sunny Cove).
    Nearby,
    /// Any but those of an instruction that updates memory by a register (Golden Cove).
    AllButRegisterUpdates,
    /// Plain loads, and instructions that update memory in place, unless they are relative to `rip` (Zen 3 and 4).
    MovesAndUpdates,
    /// Any that is not relative to `rip` (Zen 2, and the E-cores).
    AllButIpRelative,
    /// Likewise, but none that extends one or two bytes (Zen 5).
    AllButExtending,
}

/// The caches and memory, as one core of a typical product sees them while the others are idle.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Caches {
    /// The sizes of L1, L2 and L3; 0 for an L3 that the product lacks.
    pub kilobytes: [u32; 3],
    /// The second-level cache.
    pub l2: Level,
    /// The last-level cache.
    pub l3: Level,
    /// Main memory.
    pub memory: Level,
    /// Misses that can be in flight at once.
    pub miss_buffers: u32,
    /// The share of the time for moving a stream's lines that computing does not hide, in percent.
    pub unhidden: u32,
}

/// How quickly one level beyond the first serves a core.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Level {
    /// Cycles from address to value.
    pub latency: u32,
    /// The bytes that a stream of loads gets in a cycle.
    pub read: u32,
    /// The bytes that a stream of stores writes in a cycle, although it must fetch each line first.
    pub write: u32,
}
