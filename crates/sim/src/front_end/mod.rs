//! Fetching and decoding: when each slot enters the uop queue.

mod plan;
mod predecoder;

pub use plan::{Delivery, Source, Uncached, deliveries};

use crate::history::History;
use crate::{Branch, Cycle, Mode, Pipeline, Program};
use predecoder::Predecoder;

/// How the front end supplies one slot; the same in every iteration.
#[derive(Clone, Copy)]
pub(crate) struct Supply {
    pub source: Source,
    pub instruction: u32,
    /// Whether this is the first slot of its instruction.
    first: bool,
    /// The entries that it takes of a cycle's width.
    entries: u8,
    /// Cycles lost before it.
    stall: u8,
    /// Whether it must be the first of its cycle.
    starts_cycle: bool,
    /// Whether nothing can follow it in its cycle.
    ends_cycle: bool,
    /// Whether it is a taken branch that the uop cache can read past, once in a cycle.
    passable: bool,
    way: u32,
    decoding: Decoding,
}

/// What the legacy decoders need to know of an instruction, with the branch that is fused to it.
#[derive(Clone, Copy, Default)]
struct Decoding {
    /// Whether the instruction before it comes from elsewhere.
    takes_over: bool,
    /// How many of the decoders can take it, counted from the first.
    decoders: u8,
    /// How many instructions can follow it in its cycle.
    followers: u8,
}

impl Decoding {
    fn new(program: &Program, pipeline: &Pipeline, plan: &[Delivery], index: usize) -> Self {
        let head = &program.instructions[index];
        let tail = &program.instructions[index + usize::from(head.fused_with_next)];
        let is_complex = head.complex.is_some() || program.slots_of(head).last().is_some_and(|slot| slot.microcoded);
        let shuns_last = head.fusible && !pipeline.decoders.last_takes_fusible;
        Self {
            takes_over: plan[index.checked_sub(1).unwrap_or(plan.len() - 1)].source != Source::Decoders,
            decoders: if is_complex { 1 } else { pipeline.decoders.width as u8 - u8::from(shuns_last) },
            followers: if tail.branch == Branch::None { head.complex.unwrap_or(u8::MAX) } else { 0 },
        }
    }
}

#[derive(Default)]
pub(crate) struct FrontEnd {
    plan: Vec<Delivery>,
    predecoder: Predecoder,
    /// When each slot left the uop queue.
    pub renamed: History<256>,
    /// When the current instruction was fetched.
    pub fetched: Cycle,
    cycle: Cycle,
    source: Source,
    /// Entries, or decoders, still free in this cycle.
    width_left: u32,
    /// Decoders that have taken an instruction in this cycle.
    decoders_used: u8,
    ways_left: u32,
    /// Whether this cycle has gone on past a taken branch.
    passed_branch: bool,
    way: u32,
    /// How far each iteration moves the code.
    stride: u64,
    /// After how many iterations the loop buffer starts over; 0 if it is not in use.
    pub loop_buffer_copies: u32,
}

impl FrontEnd {
    /// Prepares to deliver the first slot in the cycle after `start`.
    pub fn reset(&mut self, program: &Program, pipeline: &Pipeline, start: Cycle, supplies: &mut Vec<Supply>) {
        plan::make(&mut self.plan, program, pipeline);
        self.plan_supplies(program, pipeline, supplies);
        self.renamed.reset(pipeline.rename.queue);
        self.predecoder.reset(&pipeline.predecoder, start);
        (self.fetched, self.cycle, self.width_left, self.source) = (start, start, 0, Source::Decoders);

        let source = self.plan.first().map(|delivery| delivery.source);
        let moves = program.mode != Mode::Loop && source == Some(Source::Decoders);
        self.stride = if moves { program.instructions.iter().map(|i| u64::from(i.length)).sum() } else { 0 };
        self.loop_buffer_copies = 0;
        if source == Some(Source::LoopBuffer) {
            self.cycle += 1;
            let mut unrollings = pipeline.loop_buffer.unrollings.iter();
            let fitting = unrollings.find(|unrolling| program.slots.len() <= unrolling.up_to as usize);
            self.loop_buffer_copies = fitting.map_or(1, |unrolling| unrolling.copies);
        }
    }

    fn plan_supplies(&self, program: &Program, pipeline: &Pipeline, supplies: &mut Vec<Supply>) {
        supplies.clear();
        // A stall after the last instruction delays the first of the next iteration.
        let (mut stall, mut starts_cycle) = (0, false);
        for (index, (instruction, delivery)) in program.instructions.iter().zip(&self.plan).enumerate() {
            let tail = &program.instructions[index + usize::from(instruction.fused_with_next)];
            let slots = program.slots_of(instruction);
            let microcode_stall = match delivery.source {
                Source::Decoders => pipeline.microcode.stall_from_decoders,
                _ => pipeline.microcode.stall_from_cache,
            };
            // An instruction without slots passes these on to the next.
            if delivery.source == Source::UopCache {
                (stall, starts_cycle) =
                    (stall + u32::from(delivery.lookup_stall), starts_cycle | delivery.starts_cycle);
            }
            let wide = instruction.wide_constants && pipeline.uop_cache.way_constants == 0;
            let decoding = match delivery.source {
                Source::Decoders => Decoding::new(program, pipeline, &self.plan, index),
                _ => Decoding::default(),
            };
            for (position, slot) in slots.iter().enumerate() {
                let (first, last) = (position == 0, position + 1 == slots.len());
                let diverts = slot.microcoded && !pipeline.microcode.at_rename;
                // The decoders must see an instruction before the sequencer can take it over.
                let microcoded = diverts && !(first && delivery.source == Source::Decoders);
                let shares_entry = pipeline.uop_cache.holds_instructions || (slot.microcoded && !diverts);
                let (cached, taken) = (delivery.source == Source::UopCache, last && tail.branch == Branch::Taken);
                // A whole call holds several trips of a loop, each of which ends by going back.
                let next = program.instructions.get(index + 1 + usize::from(instruction.fused_with_next));
                let closes_loop = next.is_none_or(|next| next.address <= instruction.address);
                let passable = taken && cached && !microcoded && !closes_loop && pipeline.uop_cache.reads_past_a_branch;
                supplies.push(Supply {
                    source: if microcoded { Source::Microcode } else { delivery.source },
                    instruction: index as u32,
                    first,
                    entries: u8::from(!slot.inserted && (first || !shares_entry)) + u8::from(wide && first),
                    stall: std::mem::take(&mut stall) as u8,
                    starts_cycle: std::mem::take(&mut starts_cycle),
                    ends_cycle: (taken && !passable) || (last && diverts),
                    passable,
                    way: delivery.way,
                    decoding,
                });
                if last {
                    stall = u32::from(tail.redirect_stall) + if diverts { microcode_stall } else { 0 };
                }
            }
        }
        if let Some(first) = supplies.first_mut() {
            first.stall += stall as u8;
        }
    }

    /// After how many iterations the front end is in the same position again; a power of two, or the copies.
    pub fn period(&self, pipeline: &Pipeline) -> u32 {
        let window = pipeline.predecoder.window;
        (window >> self.stride.trailing_zeros().min(window.trailing_zeros())).max(self.loop_buffer_copies)
    }

    /// Starts afresh, so that the next slot is delivered after `cycle`.
    pub fn redirect(&mut self, cycle: Cycle) {
        (self.cycle, self.width_left) = (self.cycle.max(cycle), 0);
        self.predecoder.restart(self.cycle);
    }

    /// The cycle in which a slot enters the uop queue.
    #[inline(always)]
    pub fn deliver<const OBSERVED: bool>(
        &mut self,
        program: &Program,
        pipeline: &Pipeline,
        supply: &Supply,
        iteration: u32,
    ) -> Cycle {
        if supply.source == Source::LoopBuffer {
            // It keeps a cycle ahead of rename, which only an observer can tell from having delivered long ago.
            if OBSERVED {
                self.cycle = self.cycle.max(self.renamed.back(pipeline.rename.width + 1));
                self.fetched = self.cycle;
            }
            return self.cycle;
        }
        match supply.source {
            Source::UopCache => self.read_cache(pipeline, supply),
            Source::Decoders => {
                if supply.first {
                    self.decode(program, pipeline, supply, iteration);
                }
                // Instructions of several uops can make a group larger than the room that it started with.
                self.cycle = self.cycle.max(self.renamed.back(pipeline.rename.queue));
            }
            _ => {
                if self.source != Source::Microcode || self.width_left == 0 {
                    self.next_cycle(pipeline, supply, pipeline.microcode.width);
                }
                self.width_left -= 1;
                if supply.first {
                    self.fetched = self.cycle;
                }
            }
        }
        if supply.ends_cycle {
            self.width_left = 0;
        }
        self.cycle
    }

    /// A cycle starts only when the uop queue has room for all that it could deliver.
    #[inline(always)]
    fn next_cycle(&mut self, pipeline: &Pipeline, supply: &Supply, width: u32) {
        let room = self.renamed.back(pipeline.rename.queue.saturating_sub(width) + 1);
        self.cycle = (self.cycle + 1 + Cycle::from(supply.stall)).max(room);
        (self.width_left, self.source) = (width, supply.source);
    }

    #[inline(always)]
    fn read_cache(&mut self, pipeline: &Pipeline, supply: &Supply) {
        let cache = &pipeline.uop_cache;
        let new_way = supply.way != self.way;
        let fits = self.width_left > 0 || (supply.entries == 0 && !supply.first);
        if !fits || supply.starts_cycle || supply.stall > 0 || (new_way && self.ways_left == 0) {
            self.next_cycle(pipeline, supply, cache.width);
            (self.ways_left, self.passed_branch) = (cache.ways_per_cycle - 1, false);
        } else if new_way {
            self.ways_left -= 1;
        }
        if cache.holds_instructions || pipeline.microcode.at_rename {
            // This cycle started with room for its entries, but those can hold more slots.
            self.cycle = self.cycle.max(self.renamed.back(pipeline.rename.queue));
        }
        self.way = supply.way;
        self.width_left = self.width_left.saturating_sub(supply.entries.into());
        if supply.passable && std::mem::replace(&mut self.passed_branch, true) {
            self.width_left = 0;
        }
        self.fetched = self.cycle;
    }

    fn decode(&mut self, program: &Program, pipeline: &Pipeline, supply: &Supply, iteration: u32) {
        let (index, Decoding { takes_over, decoders, followers }) = (supply.instruction as usize, supply.decoding);
        let config = &pipeline.predecoder;
        if takes_over {
            self.predecoder.take_over(self.cycle.saturating_sub(config.stages - 1));
            self.width_left = 0;
        }
        let (head, moved) = (&program.instructions[index], self.stride * u64::from(iteration));
        self.fetched = self.predecoder.mark(config, head, moved, 0);
        if head.fused_with_next {
            self.fetched = self.predecoder.mark(config, &program.instructions[index + 1], moved, 1);
        }
        let available = self.fetched + config.stages;
        if self.width_left == 0 || self.decoders_used >= decoders || available > self.cycle {
            self.next_cycle(pipeline, supply, pipeline.decoders.width);
            self.cycle = self.cycle.max(available);
            self.decoders_used = 0;
        }
        self.decoders_used += 1;
        self.width_left = (self.width_left - 1).min(followers.into());
        self.predecoder.decoded.push(self.cycle);
        if head.fused_with_next {
            self.predecoder.decoded.push(self.cycle);
        }
    }
}
