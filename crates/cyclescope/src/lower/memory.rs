//! The uops of an instruction's load and store, and the way from one store to a later load.

use super::builder::Builder;
use super::compute::Sources;
use super::dataflow::{NO_BYPASS, Origin, StorePart, Use};
use super::operands::{Memory, Operands};
use super::{Effect, Fit, StoreDependence};
use cyclescope_model::{Cost, RenamedLoads, Uops};
use cyclescope_sim::{Access, Mode, Role, Unit, Uop};
use iced_x86::{Mnemonic, Register};

fn uop(uops: Uops, latency: u16, role: Role) -> Uop {
    Uop { ports: uops.ports.0, latency, blocks_port: uops.busy.saturating_sub(1).into(), role, ..Uop::default() }
}

/// One of the `count` equal parts in which a core makes an access.
fn part(access: Access, index: u16, count: u16) -> Access {
    let size = (access.size / count).max(1);
    Access { offset: access.offset.wrapping_add(i32::from(size) * i32::from(index)), size, ..access }
}

impl Operands {
    fn is_atomic(&self) -> bool {
        self.instruction.has_lock_prefix() || matches!(self.instruction.mnemonic(), Mnemonic::Xchg | Mnemonic::Cmpxchg)
    }

    pub fn uses_vector_unit(&self) -> bool {
        self.reads.iter().chain(&self.writes).any(|used| !used.register.is_gpr())
    }
}

impl Builder<'_> {
    /// Adds the load uops, and returns the uop that has the loaded value.
    pub fn load(&mut self, cost: &Cost) -> Option<u32> {
        let memory = self.operands().load;
        let access = memory.map(|memory| self.region.addresses[self.position].load.access(memory.size));
        let (position, dependences) = (self.position, &self.region.dependences);
        let first = dependences.partition_point(|&(load, _)| load < position);
        let stores = dependences[first..].iter().take_while(|&&(load, _)| load == position).map(|&(_, store)| store);
        let by_words = self.core.forwarding.needs_same_start;
        let mut stores = stores.filter(|store| by_words || store.fit != Fit::SameWord);
        let dependence = stores.next();
        let details = &mut self.out.details[self.position];
        (details.load, details.depends_on) = (access, dependence);

        let complex = memory.is_some_and(|memory| memory.scale > 1 || memory.segment != Register::None);
        let latency = u16::from(cost.load_latency) + u16::from(complex && self.core.quirks.slow_scaled_index);
        let mut loaded = None;
        for index in 0..cost.loads.count {
            let role = Role::Load(part(access.unwrap_or_default(), index, cost.loads.count));
            loaded = Some(self.uop(uop(cost.loads, latency, role)));
            if let Some(memory) = memory {
                let simple = memory.index == Register::None && memory.displacement < 2048 && !complex;
                self.read_address(&memory, if simple { Use::SimpleBase } else { NO_BYPASS });
            }
        }
        if let (Some(load), Some(access)) = (loaded, access)
            && self.core.quirks.bank_conflict_reach > 0
            && self.shares_bank(access)
        {
            self.out.program.uops[load as usize].holds.set(Unit::LoadBank, 1.0);
            self.note(Effect::BankConflict);
        }
        loaded.map(|load| dependence.into_iter().chain(stores).fold(load, |_, store| self.follow_store(store, latency)))
    }

    /// Whether the load before or after the current one always uses the same bank of another line.
    fn shares_bank(&self, access: Access) -> bool {
        let (region, count) = (self.region, self.region.operands.len());
        let load_at = |position: usize| {
            Some(region.addresses[position % count].load.access(region.operands[position % count].load?.size))
        };
        let nearby = || 1..count.min(self.core.quirks.bank_conflict_reach as usize + 1);
        let neighbours = [
            nearby().find_map(|step| load_at(self.position + step)),
            nearby().find_map(|step| load_at(self.position + count - step)),
        ];
        neighbours.into_iter().flatten().any(|other| {
            let differing = other.offset ^ access.offset;
            (other.stream, other.stride, other.jumps) == (access.stream, access.stride, access.jumps)
                && differing >> 6 != 0
                && differing & 0x38 == 0
        })
    }

    fn read_address(&mut self, memory: &Memory, base_as: Use) {
        for (register, taken_as) in [(memory.base, base_as), (memory.index, NO_BYPASS)] {
            if register != Register::None && !register.is_ip() {
                self.read(self.source(register), 0, taken_as);
            }
        }
    }

    /// Makes the latest load wait for a store, and returns the uop that has its value.
    fn follow_store(&mut self, dependence: StoreDependence, load_latency: u16) -> u32 {
        let forwarding = &self.core.forwarding;
        let (operands, store) = (self.operands(), &self.region.operands[dependence.store]);
        let origin = |part| Origin::Store { instruction: dependence.store as u32, distance: dependence.distance, part };
        let load = self.latest_uop();
        if self.renames(dependence) {
            // The load still runs, to check the guess, but nothing waits for it.
            self.note(Effect::RenamedThroughMemory);
            let value = self.uop(Uop::default());
            self.read(origin(StorePart::Renamed), 0, NO_BYPASS);
            return value;
        }
        let stored_bytes = store.store.map_or(0, |memory| memory.size);
        let (to_vector, from_vector) = (operands.uses_vector_unit(), store.uses_vector_unit());
        let mut latency = match (from_vector, to_vector) {
            (true, true) => forwarding.vector_latency,
            (true, false) => forwarding.vector_to_integer_latency,
            (false, true) => forwarding.integer_to_vector_latency,
            (false, false) if store.load.is_some() => forwarding.update_latency,
            (false, false) => forwarding.integer_latency,
        };
        let fails = match dependence.fit {
            _ if forwarding.masked_stores_fail && store.instruction.has_op_mask() => true,
            Fit::SameAddress | Fit::UpperHalf => false,
            Fit::Inside => forwarding.needs_same_start,
            Fit::Partial | Fit::SameWord => true,
        };
        if fails {
            latency += if to_vector { forwarding.vector_failure_penalty } else { forwarding.failure_penalty };
            latency += if stored_bytes < 4 { forwarding.narrow_failure_penalty } else { 0 };
            if self.failed_load.is_none_or(|failed| dependence.distance == 0 && dependence.store >= failed) {
                self.failed_load = Some(self.position);
                let holds = &mut self.out.program.uops[load as usize].holds;
                holds.set(Unit::ForwardingReplay, forwarding.failure_interval as f32);
            }
        } else if stored_bytes > forwarding.widest_prompt_store {
            latency += forwarding.wide_store_delay;
        }
        self.note(if fails { Effect::ForwardingFails } else { Effect::Forwarded });
        // The latency counts from the dispatch of the store's data uop, which takes a cycle.
        self.read(origin(StorePart::Data), latency as i16 - 1 - load_latency as i16, NO_BYPASS);
        self.read(origin(StorePart::Address), 0, NO_BYPASS);
        load
    }

    /// Whether rename hands the stored register straight to the current load.
    fn renames(&self, dependence: StoreDependence) -> bool {
        let (load, store) = (self.operands(), &self.region.operands[dependence.store]);
        let wide_enough = |memory: Option<Memory>| {
            memory.is_some_and(|memory| u32::from(memory.size) >= self.core.forwarding.narrowest_renamed)
        };
        let eligible = match self.core.forwarding.renamed_loads {
            RenamedLoads::Nearby => {
                store.load.is_none() && (dependence.distance == 0 || self.settings.mode != Mode::Loop)
            }
            RenamedLoads::AllButRegisterUpdates => store.load.is_none() || store.reads.is_empty(),
            RenamedLoads::AllButIpRelative => !load.instruction.is_ip_rel_memory_operand(),
            RenamedLoads::AllButExtending => {
                let extends = matches!(load.instruction.mnemonic(), Mnemonic::Movzx | Mnemonic::Movsx);
                !extends && !load.instruction.is_ip_rel_memory_operand()
            }
            RenamedLoads::MovesAndUpdates => {
                let moves = matches!(load.instruction.mnemonic(), Mnemonic::Mov | Mnemonic::Pop);
                (moves || load.store.is_some()) && !load.instruction.is_ip_rel_memory_operand()
            }
        };
        self.core.forwarding.narrowest_renamed > 0
            && dependence.fit == Fit::SameAddress
            && eligible
            && !load.is_atomic()
            && !store.is_atomic()
            && wide_enough(load.load)
            && !load.uses_vector_unit()
            && !store.uses_vector_unit()
    }

    /// Adds the store uops, whose data comes from `sources`.
    pub fn store(&mut self, cost: &Cost, sources: &Sources) {
        let memory = self.operands().store;
        if memory.is_none() && cost.store_addresses.count == 0 {
            return;
        }
        let access = memory.map(|memory| self.region.addresses[self.position].store.access(memory.size));
        self.out.details[self.position].store = access;

        let mut parts = [self.uop(Uop::default()); 3];
        sources.iter().for_each(|source| self.read(source.origin, source.delay, NO_BYPASS));
        for index in 0..cost.store_addresses.count.max(cost.store_data.count) {
            if index < cost.store_addresses.count {
                parts[StorePart::Address as usize] = self.uop(uop(cost.store_addresses, 1, Role::StoreAddress));
                memory.iter().for_each(|memory| self.read_address(memory, NO_BYPASS));
            }
            // Where the data needs no port of its own, the store still takes its place in the store buffer.
            let count = cost.store_data.count.max(1);
            if index < count {
                let role = access.map_or(Role::Compute, |access| Role::StoreData(part(access, index, count)));
                let data = if cost.store_data.count > 0 { cost.store_data } else { Uops::default() };
                parts[StorePart::Data as usize] = self.uop(uop(data, 1, role));
                self.read(Origin::Uop(parts[StorePart::Renamed as usize]), (data.count == 0).into(), NO_BYPASS);
            }
        }
        self.out.dataflow.stores[self.position] = parts;
    }
}
