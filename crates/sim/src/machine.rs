//! Takes each slot through the stages: deliver, rename, execute, retire.

use crate::back_end::{Schedulers, SharedRegisters, StoreBuffer};
use crate::front_end::{FrontEnd, Supply};
use crate::history::History;
use crate::prepared::{Edge, Needs, Prepared, PreparedSlot, PreparedUop};
use crate::program::widen;
use crate::{Cycle, Event, Pipeline, Program, Role, Stall};

/// The clock starts here, so that cycle 0 means "long ago" even after a delay is added to it.
const START: Cycle = 1 << 16;

/// The parts of a machine that have buffers.
#[derive(Default)]
pub(crate) struct Units {
    pub front_end: FrontEnd,
    supplies: Vec<Supply>,
    /// The schedulers that rename feeds directly, and those behind the vector queue.
    pub schedulers: [Schedulers; 2],
    shared_registers: SharedRegisters,
    store_buffer: StoreBuffer,
    /// When each of the latest uops had its result, in a ring whose length is a power of two.
    results: Vec<Cycle>,
    /// When each uop left the vector queue.
    dequeued: History<128>,
    /// When each slot retired.
    retired: History<1024>,
    /// The events of the current slot, until it has retired.
    events: Vec<Event>,
}

impl Units {
    pub fn reset(&mut self, program: &Program, pipeline: &Pipeline, prepared: &mut Prepared) {
        self.front_end.reset(program, pipeline, START - 1, &mut self.supplies);
        let dispatch = &pipeline.dispatch;
        self.schedulers[0].reset(pipeline, dispatch.release_delay, dispatch.entries_to_open, START);
        self.schedulers[1].reset(pipeline, dispatch.vector_queue.release_delay, 0, START);
        prepared.fill(program, pipeline, &self.supplies, &mut self.schedulers);
        self.shared_registers.reset();
        self.store_buffer.reset(&pipeline.store_commit);
        self.results.clear();
        self.results.resize((prepared.reach as usize).next_power_of_two(), 0);
        self.retired.reset(pipeline.retire.reorder_buffer.max(pipeline.retire.width));
        self.dequeued.reset(pipeline.dispatch.vector_queue.size);
    }
}

/// One run of a program. It is a local value that borrows its buffers, which lets the compiler keep it in registers.
/// Unless it is `OBSERVED`, it is compiled without events.
pub(crate) struct Machine<'a, const OBSERVED: bool> {
    program: &'a Program,
    pipeline: &'a Pipeline,
    prepared: &'a Prepared,
    front_end: &'a mut FrontEnd,
    schedulers: &'a mut [Schedulers; 2],
    shared_registers: &'a mut SharedRegisters,
    store_buffer: &'a mut StoreBuffer,
    results: &'a mut [Cycle],
    dequeued: &'a mut History<128>,
    retired: &'a mut History<1024>,
    events: &'a mut Vec<Event>,

    iteration: u32,
    /// How many uops there have been.
    executed: usize,
    /// The cycle that rename has reached, the slots that it has taken in it, and their share of the limited width.
    pub cycle: Cycle,
    position: u32,
    limited: u32,
    /// When the front end has recovered from the latest misprediction.
    recovered: Cycle,
    /// The cycles that the caches have spent on streams so far.
    transferred: f64,
    stall: Option<Stall>,
}

impl<'a, const OBSERVED: bool> Machine<'a, OBSERVED> {
    #[inline(always)]
    pub fn new(program: &'a Program, pipeline: &'a Pipeline, prepared: &'a Prepared, units: &'a mut Units) -> Self {
        let Units { front_end, schedulers, shared_registers, store_buffer, results, dequeued, retired, events, .. } =
            units;
        // Knowing this, the compiler checks no index into the ring.
        assert!(!results.is_empty());
        Self {
            program,
            pipeline,
            prepared,
            front_end,
            schedulers,
            shared_registers,
            store_buffer,
            results,
            dequeued,
            retired,
            events,
            iteration: 0,
            executed: 0,
            // As if a full cycle had gone before.
            cycle: START - 1,
            position: pipeline.rename.width,
            limited: 0,
            recovered: 0,
            transferred: 0.0,
            stall: None,
        }
    }

    /// When all that has been renamed is done.
    #[inline(always)]
    pub fn end(&self) -> Cycle {
        self.retired.back(1).max(self.store_buffer.cycle).max(self.cycle)
    }

    /// A digest of the state at the end of an iteration, relative to the current cycle.
    #[inline(always)]
    pub fn fingerprint(&self, previous_cycle: Cycle, end: Cycle) -> u64 {
        let timing = u64::from(self.cycle - previous_cycle.max(START)) << 40 | u64::from(end - self.cycle) << 8;
        let parts =
            [timing | u64::from(self.position), self.schedulers[0].fingerprint(), self.schedulers[1].fingerprint()];
        parts.iter().fold(0, |hash: u64, part| (hash.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    #[inline(always)]
    pub fn iterate(&mut self, observer: &mut dyn FnMut(&Event)) {
        let (pipeline, prepared) = (self.pipeline, self.prepared);
        // The loop buffer's last uop and its first never rename in one cycle.
        let copies = self.front_end.loop_buffer_copies;
        if prepared.starts_cycles || copies > 0 && self.iteration.is_multiple_of(copies) {
            self.position = pipeline.rename.width;
        }
        let mut uops = &prepared.uops[..];
        for slot in &prepared.slots {
            let delivered = self.front_end.deliver::<OBSERVED>(self.program, pipeline, &slot.supply, self.iteration);
            self.rename(slot, delivered);
            let mut completed = 0;
            let own;
            (own, uops) = uops.split_at(slot.uops as usize);
            for uop in own {
                completed = completed.max(self.execute(uop));
            }
            completed = completed.max(self.cycle);
            self.front_end.renamed.push(self.cycle);
            self.limited += slot.limited;
            self.position += 1;

            let retire = &pipeline.retire;
            let retired = (completed + retire.delay).max(self.retired.back(1)).max(self.retired.back(retire.width) + 1);
            self.retired.push(retired);
            if OBSERVED {
                self.report(slot, delivered, observer);
            }
            if slot.unusual {
                self.after_unusual(slot, completed);
            }
        }
        self.iteration += 1;
    }

    /// Moves rename on to the cycle in which it can take a slot, unless a scheduler turns out to be full.
    #[inline(always)]
    fn rename(&mut self, slot: &PreparedSlot, delivered: Cycle) {
        let pipeline = self.pipeline;
        let rename = &pipeline.rename;
        let no_room =
            (self.position + slot.places > rename.width) | (self.limited + slot.limited > rename.limited_width);
        let mut cycle = self.cycle + Cycle::from(no_room);
        if OBSERVED {
            self.stall = None;
            cycle = self.later(cycle, self.recovered, Stall::Misprediction);
            // Prefetchers run ahead, so streams only set a floor for the rate. A run that is not watched adds that last.
            let transfer = self.program.slots[slot.index as usize].transfer;
            if transfer > 0.0 && self.iteration > 0 {
                self.transferred += f64::from(transfer);
                cycle = self.later(cycle, START + self.transferred as Cycle, Stall::Bandwidth);
            }
        }
        cycle = self.later(cycle, delivered + 1, Stall::FrontEnd);
        cycle = self.later(cycle, self.retired.back(pipeline.retire.reorder_buffer) + 1, Stall::ReorderBuffer);
        if slot.unusual {
            if slot.store.is_some() {
                cycle = self.later(cycle, self.store_buffer.free_at(&pipeline.store_commit), Stall::StoreBuffer);
            }
            if slot.serializing {
                cycle = self.later(cycle, self.retired.back(1), Stall::Serialization);
            }
            if self.prepared.limits_moves {
                self.shared_registers.overwrite(self.program.slots[slot.index as usize].overwrites, cycle);
            }
        }
        self.move_to(cycle);
    }

    #[inline(always)]
    fn after_unusual(&mut self, slot: &PreparedSlot, completed: Cycle) {
        if let Some(store) = &slot.store {
            self.store_buffer.commit(&self.pipeline.store_commit, store, self.iteration, self.retired.back(1));
        }
        if slot.ends_cycle {
            self.position = self.pipeline.rename.width;
        }
        let rate = u32::from(slot.mispredictions);
        if rate > 0 && (self.iteration % 1000 + 1) * rate % 1000 < rate {
            self.recovered = completed + self.pipeline.rename.misprediction_refill;
            self.front_end.redirect(self.recovered - 2);
        }
    }

    /// The later of two cycles. If that is `until`, rename stalls for this reason.
    #[inline(always)]
    fn later(&mut self, cycle: Cycle, until: Cycle, reason: Stall) -> Cycle {
        if OBSERVED && until > cycle {
            self.stall = Some(reason);
        }
        cycle.max(until)
    }

    #[inline(always)]
    fn move_to(&mut self, cycle: Cycle) {
        (self.position, self.limited) = if cycle > self.cycle { (0, 0) } else { (self.position, self.limited) };
        self.cycle = cycle;
    }

    #[inline(always)]
    fn wait_for_scheduler(&mut self, until: Cycle) {
        let cycle = self.later(self.cycle, until, Stall::Scheduler);
        self.move_to(cycle);
    }

    /// When a value is there for the next uop; negative if that is long past.
    #[inline(always)]
    fn arrival(&self, edge: &Edge) -> i32 {
        self.results[self.executed.wrapping_sub(edge.back as usize) & (self.results.len() - 1)] as i32 + edge.delay
    }

    /// Schedules a uop, and returns the cycle of its result.
    #[inline(always)]
    fn execute(&mut self, uop: &PreparedUop) -> Cycle {
        let (pipeline, prepared) = (self.pipeline, self.prepared);
        let mut inputs = self.arrival(&uop.edges[0]).max(self.arrival(&uop.edges[1]));
        if !uop.more_edges.is_empty() {
            inputs = prepared.more_edges[widen(&uop.more_edges)]
                .iter()
                .map(|edge| self.arrival(edge))
                .fold(inputs, i32::max);
        }

        let needs_port = match uop.needs {
            Needs::PortOrSharedRegister { from, to } => {
                !self.shared_registers.share(from, to, self.cycle, pipeline.rename.shared_registers)
            }
            needs => needs != Needs::Nothing,
        };
        let mut ready = inputs.max(0) as Cycle;
        let (mut port, mut dispatched, mut result) = (None, ready, ready);
        let mut earliest = self.cycle;
        if needs_port {
            earliest = self.admit(uop) + pipeline.dispatch.delay;
            let late = (inputs as Cycle).wrapping_sub(earliest) < 2 * u32::from(pipeline.dispatch.late_wakeup);
            ready = inputs.max(earliest as i32) as Cycle + Cycle::from(late);
            let schedulers = &mut self.schedulers[usize::from(uop.queued)];
            let chosen = schedulers.choose_port(uop, self.position, pipeline.rename.width, &prepared.rivals, ready);
            let (mut from, mut latency) = (ready, Cycle::from(uop.latency));
            if uop.needs == Needs::Reservation {
                let uop = &self.program.uops[uop.index as usize];
                let splits = if let Role::Load(access) = uop.role { access.crossings(self.iteration, 64) } else { 0 };
                let contested = uop.role == Role::Compute && prepared.contested_results >> chosen & 1 == 1;
                let result = contested.then_some(uop.latency.into());
                from = schedulers.reserve(chosen, ready, u32::from(uop.blocks_port) + splits, &uop.holds, result);
                latency += splits;
            }
            (port, dispatched) = (Some(chosen as u8), schedulers.book(chosen, from));
            result = dispatched + latency;
        }
        if OBSERVED {
            let (program, index) = (self.program, uop.index as usize);
            let since_start = |cycle: Cycle| cycle.saturating_sub(START);
            let is_latest =
                |&at: &u32| self.arrival(&Edge::new(program, index, &program.inputs[at as usize])) == inputs;
            let waited_for = program.uops[index].inputs.clone().find(is_latest).filter(|_| inputs >= earliest as i32);
            self.events.push(Event {
                iteration: self.iteration,
                uop: uop.index,
                ready: since_start(ready),
                waited_for,
                port,
                dispatched: since_start(dispatched),
                completed: since_start(result),
                renamed: since_start(self.cycle),
                ..Event::default()
            });
        }
        self.results[self.executed & (self.results.len() - 1)] = result;
        self.executed += 1;
        result
    }

    /// Finds room for a uop, which may hold rename up, and returns the cycle in which it is in its scheduler.
    #[inline(always)]
    fn admit(&mut self, uop: &PreparedUop) -> Cycle {
        if uop.queued {
            let queue = &self.pipeline.dispatch.vector_queue;
            self.wait_for_scheduler(self.dequeued.back(queue.size));
            let admitted = self.schedulers[1].admit(uop.ports, self.cycle);
            self.dequeued.push(admitted);
            admitted + queue.delay
        } else {
            let admitted = self.schedulers[0].admit(uop.ports, self.cycle);
            self.wait_for_scheduler(admitted);
            admitted
        }
    }

    /// Completes the events of a slot's uops with what is known only once the slot has retired.
    fn report(&mut self, slot: &PreparedSlot, delivered: Cycle, observer: &mut dyn FnMut(&Event)) {
        for event in self.events.drain(..) {
            observer(&Event {
                instruction: slot.supply.instruction,
                slot: slot.index,
                source: slot.supply.source,
                fetched: self.front_end.fetched.saturating_sub(START),
                decoded: delivered.saturating_sub(START),
                stall: self.stall.take(),
                retired: self.retired.back(1) - START,
                ..event
            });
        }
    }
}
