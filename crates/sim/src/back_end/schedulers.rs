//! A group of schedulers: takes uops in order, binds each to a port and books its dispatch.

use super::calendar::{Calendar, Lane, PORTS, PortCounts};
use super::port_choice::{self, Ranking, Rotation};
use crate::pipeline::{Dispatch, Pipeline, PortChoice, Rule};
use crate::prepared::{PreparedUop, Rival};
use crate::program::widen;
use crate::{Cycle, Holds, Ports, Role, Unit, Uop, each_port};
use arrayvec::ArrayVec;

/// Port choice can look at counts that are fewer than this many cycles old.
const AGES: usize = 4;

/// What port choice remembers about one set of ports.
struct PortSet {
    ports: Ports,
    choice: PortChoice,
    /// The index of its ring, if its rule is to take ports from one.
    ring: usize,
    /// The cycles for which an iteration's uops with just these ports hold one.
    demand: u32,
    /// The port taken last.
    last: u8,
    ranking: Ranking,
}

#[derive(Default)]
pub(crate) struct Schedulers {
    calendar: Calendar,
    /// The ports and the size of each scheduler.
    ports: [Ports; 8],
    sizes: [u8; 8],
    scheduler_of: [u8; PORTS],
    /// For each scheduler, the count of uops that closes it if a cycle begins with so many.
    crowded_from: [u8; 8],
    /// Whether any may have reached that count.
    crowded: bool,
    /// The ports whose scheduler takes no more uops in this cycle.
    full: Ports,
    /// The counts as each of the latest cycles began.
    counts: [PortCounts; AGES],
    port_sets: Vec<PortSet>,
    rotations: Vec<Rotation>,
    /// For each unit, the hundredths of a cycle that it has been held for but not yet booked.
    unit_debt: [u32; Unit::ALL.len()],
}

impl Schedulers {
    pub fn reset(&mut self, pipeline: &Pipeline, release_delay: u32, entries_to_open: u32, now: Cycle) {
        self.calendar.reset(now, release_delay);
        self.ports = [0; 8];
        let Dispatch { schedulers, added_ports, rings, .. } = pipeline.dispatch;
        for (index, (scheduler, added)) in schedulers.iter().zip(added_ports).enumerate() {
            (self.ports[index], self.sizes[index]) = (scheduler.ports | added, scheduler.size as u8);
            self.crowded_from[index] = (scheduler.size + 1 - entries_to_open.max(1)) as u8;
            each_port(self.ports[index]).for_each(|port| self.scheduler_of[port] = index as u8);
        }
        (self.crowded, self.full, self.counts, self.unit_debt) = Default::default();
        self.port_sets.clear();
        self.rotations.clear();
        self.rotations.extend(rings.iter().map(Rotation::new));
    }

    /// Takes note of a uop of the program, and returns the number of its set of ports.
    pub fn enrol(&mut self, dispatch: &Dispatch, uop: &Uop) -> usize {
        let ports = uop.ports;
        let set = self.port_sets.iter().position(|set| set.ports == ports).unwrap_or_else(|| {
            let (choice, ring) = (dispatch.choice_for(ports), dispatch.ring_of(ports).unwrap_or(0));
            if choice.rule == Rule::Ring {
                self.rotations[ring].include(ports);
            }
            self.port_sets.push(PortSet { ports, choice, ring, demand: 0, last: 31, ranking: Ranking::default() });
            self.port_sets.len() - 1
        });
        if ports != 0 && !matches!(uop.role, Role::Move { .. }) {
            self.port_sets[set].demand += 1 + u32::from(uop.blocks_port);
        }
        set
    }

    /// The cycles that an iteration's uops need on the set of ports that they crowd most.
    pub fn capacity_limit(&self) -> f64 {
        let cycles = |set: &PortSet| {
            let confined = self.port_sets.iter().filter(|other| other.ports & !set.ports == 0);
            f64::from(confined.map(|other| other.demand).sum::<u32>()) / f64::from(set.ports.count_ones().max(1))
        };
        self.port_sets.iter().map(cycles).fold(0.0, f64::max)
    }

    /// A digest of how many uops wait for each port, and of whose turn it is.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        let words = self.calendar.waiting.ports.as_chunks().0;
        let turns = self.rotations.iter().fold(0, |turns, rotation| turns << 8 | rotation.next as u64);
        words.iter().fold(turns << 32, |digest: u64, word| digest.rotate_left(3) ^ u64::from_le_bytes(*word))
    }

    /// Moves on to the first cycle from `from` in which a scheduler for some ports has room, and returns it.
    #[inline(always)]
    pub fn admit(&mut self, ports: Ports, from: Cycle) -> Cycle {
        if self.calendar.now < from || ports & !self.full == 0 {
            self.advance(ports, from);
        }
        self.calendar.now
    }

    /// Inlined, its loop would have the compiler load its values for every uop, though few start a cycle.
    #[inline(never)]
    fn advance(&mut self, ports: Ports, from: Cycle) {
        loop {
            let waiting = self.calendar.tick();
            self.counts[self.calendar.now as usize % AGES] = waiting.ports;
            if self.crowded {
                let closed = |index: usize| {
                    self.ports[index] * Ports::from(waiting.schedulers[index] >= self.crowded_from[index])
                };
                self.full = (0..8).map(closed).fold(0, |full, ports| full | ports);
                self.crowded = self.full != 0;
            }
            if self.calendar.now >= from && ports & !self.full != 0 {
                return;
            }
        }
    }

    /// Binds an admitted uop to a port. It is in place `place` of a rename cycle of `width`, and could run at `ready`.
    #[inline(always)]
    pub fn choose_port(&mut self, uop: &PreparedUop, place: u32, width: u32, rivals: &[Rival], ready: Cycle) -> usize {
        let set = &mut self.port_sets[usize::from(uop.port_set)];
        let (ports, now, choice) = (uop.ports & !self.full, self.calendar.now, &set.choice);
        if ports & (ports - 1) == 0 && choice.rule != Rule::Ring {
            return ports.trailing_zeros() as usize;
        }
        let (counts, waiting) = (&self.counts[(now - choice.age) as usize % AGES], &self.calendar.waiting.ports);
        match choice.rule {
            Rule::InTurn => {
                let later = ports & (!1 << set.last);
                set.last = if later != 0 { later } else { ports }.trailing_zeros() as u8;
                set.last.into()
            }
            Rule::Ring => self.rotations[set.ring].choose(ports, now, counts, waiting),
            Rule::BestTwo => port_choice::best_two(choice, ports, counts, place),
            Rule::Ranked => set.ranking.choose(choice.margin, ports, now, counts, width - 1 - place),
            Rule::LeastLoaded => port_choice::least_loaded(ports, waiting),
            Rule::Spread => {
                let before = &self.counts[now as usize % AGES];
                let choose = |ports: Ports, reserved: Ports| {
                    let taken =
                        |port: usize| u32::from(waiting[port % 32] - before[port % 32]) + (reserved >> port & 1);
                    port_choice::spread(choice, ports, counts, taken)
                };
                let in_this_cycle =
                    rivals[widen(&uop.rivals)].iter().take_while(|rival| place + rival.distance < width);
                let open = in_this_cycle.map(|rival| rival.ports & ports).filter(|&open| open != 0);
                choose(ports, open.fold(0, |reserved, open| reserved | 1 << choose(open, reserved)))
            }
            Rule::FirstFree => {
                let free_at = |&port: &usize| self.calendar.first_free(Lane::port(port), ready);
                each_port(ports).min_by_key(free_at).unwrap_or_default()
            }
        }
    }

    /// Books a uop into its port's first free cycle from `ready`, and returns that.
    #[inline(always)]
    pub fn book(&mut self, port: usize, ready: Cycle) -> Cycle {
        let index = usize::from(self.scheduler_of[port % PORTS]) % 8;
        let cycle = self.calendar.book(Lane::port(port), ready, Some((port, index)));
        let count = self.calendar.waiting.schedulers[index];
        if count >= self.crowded_from[index] {
            self.full |= self.ports[index] * Ports::from(count >= self.sizes[index]);
            self.crowded = true;
        }
        cycle
    }

    /// Finds the first cycle from `ready` in which a uop can have its port and all else that it needs, books the rest,
    /// and returns that cycle for [`book`](Self::book). `result` is the latency of a uop whose result needs a cycle alone.
    pub fn reserve(
        &mut self,
        port: usize,
        ready: Cycle,
        blocks_port: u32,
        holds: &Holds,
        result: Option<u32>,
    ) -> Cycle {
        // Each need is a lane, the cycles from dispatch until it is wanted, and for how long.
        let mut needs = ArrayVec::<_, { Unit::ALL.len() + 2 }>::new();
        needs.extend(result.map(|latency| (Lane::result(port), latency, 1)));
        for unit in if holds.any() { &Unit::ALL[..] } else { &[] }.iter().copied() {
            let owed = self.unit_debt[unit as usize] + holds.hundredths(unit);
            self.unit_debt[unit as usize] = owed % 100;
            needs.extend((owed >= 100).then_some((Lane::unit(unit), 0, owed / 100)));
        }
        let mut cycle = ready;
        loop {
            let start = self.calendar.first_gap(Lane::port(port), cycle, 1 + blocks_port);
            let free = |&(lane, after, length)| self.calendar.first_gap(lane, start + after, length) - after;
            cycle = needs.iter().map(free).fold(start, Cycle::max);
            if cycle == start {
                break;
            }
        }
        needs.push((Lane::port(port), 1, blocks_port));
        for &(lane, after, length) in &needs {
            (cycle + after..cycle + after + length).for_each(|cycle| _ = self.calendar.book(lane, cycle, None));
        }
        cycle
    }
}
