//! The future of the ports: which cycles are booked, and how many uops still wait.

use crate::{Cycle, MAX_PORTS, Unit};

/// The length of a list with an entry for each port.
pub(super) const PORTS: usize = MAX_PORTS.next_power_of_two();
const LANES: usize = 2 * PORTS;
const _: () = assert!(2 * MAX_PORTS + Unit::ALL.len() <= LANES);

/// Something that one uop can have in a cycle.
#[derive(Clone, Copy)]
pub(super) struct Lane(usize);

impl Lane {
    pub fn port(port: usize) -> Self {
        Self(port)
    }

    /// The way out of a port for a result.
    pub fn result(port: usize) -> Self {
        Self(MAX_PORTS + port)
    }

    pub fn unit(unit: Unit) -> Self {
        Self(2 * MAX_PORTS + unit as usize)
    }
}

/// The cycles of a page.
const PAGE: Cycle = u64::BITS;
/// The past is dropped once it is this many pages long.
const STALE_PAGES: usize = 16;

/// A count of uops for each port.
pub(super) type PortCounts = [u8; PORTS];

/// A count of uops for each port and each scheduler.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub ports: PortCounts,
    pub schedulers: [u8; 8],
}

impl Counts {
    #[inline(always)]
    fn add(&mut self, port: usize, scheduler: usize) {
        self.ports[port % PORTS] += 1;
        self.schedulers[scheduler % 8] += 1;
    }

    #[inline(always)]
    fn subtract(&mut self, other: &Self) {
        // No count goes below zero, so eight can be subtracted at once even without vector instructions.
        let subtract = |(word, other): (&mut [u8; 8], &[u8; 8])| {
            *word = (u64::from_le_bytes(*word) - u64::from_le_bytes(*other)).to_le_bytes();
        };
        self.ports.as_chunks_mut().0.iter_mut().zip(other.ports.as_chunks().0).for_each(subtract);
        subtract((&mut self.schedulers, &other.schedulers));
    }
}

#[derive(Clone, Copy)]
struct Page {
    /// For each lane, a bit per booked cycle.
    booked: [u64; LANES],
    /// For each cycle, the uops that are dispatched in it.
    dispatched: [Counts; PAGE as usize],
}

impl Page {
    const EMPTY: Self =
        Self { booked: [0; LANES], dispatched: [Counts { ports: [0; PORTS], schedulers: [0; 8] }; PAGE as usize] };

    /// The cycles of a lane that are free, from the place of `from` in its page on.
    #[inline(always)]
    fn free(&self, lane: Lane, from: Cycle) -> u64 {
        !self.booked[lane.0 % LANES] & u64::MAX << (from % PAGE)
    }
}

#[derive(Default)]
pub(super) struct Calendar {
    pages: Vec<Page>,
    /// How many pages come before those.
    dropped: u32,
    /// The cycles for which a uop still counts as waiting after its dispatch.
    release_delay: u32,
    pub now: Cycle,
    /// Uops waiting now.
    pub waiting: Counts,
}

impl Calendar {
    pub fn reset(&mut self, now: Cycle, release_delay: u32) {
        self.pages.clear();
        (self.dropped, self.release_delay, self.now, self.waiting) =
            (now / PAGE, release_delay, now, Counts::default());
    }

    #[inline(always)]
    fn page_of(&self, cycle: Cycle) -> usize {
        (cycle / PAGE).wrapping_sub(self.dropped) as usize
    }

    /// Moves on by one cycle, and returns the uops that still wait as it begins.
    #[inline(always)]
    pub fn tick(&mut self) -> Counts {
        self.now += 1;
        let (released, mut waiting) = (self.now - self.release_delay, self.waiting);
        if let Some(page) = self.pages.get(self.page_of(released)) {
            waiting.subtract(&page.dispatched[(released % PAGE) as usize]);
        }
        self.waiting = waiting;
        waiting
    }

    #[cold]
    fn extend_to(&mut self, cycle: Cycle) {
        let past = ((self.now - self.release_delay) / PAGE).saturating_sub(self.dropped) as usize;
        if past >= STALE_PAGES.max(self.pages.len() / 2) {
            self.pages.drain(..past.min(self.pages.len()));
            self.dropped += past as u32;
        }
        self.pages.extend((self.pages.len()..=self.page_of(cycle)).map(|_| Page::EMPTY));
    }

    /// The first cycle from `from` in which a lane is free.
    #[inline(always)]
    pub fn first_free(&self, lane: Lane, mut from: Cycle) -> Cycle {
        while let Some(page) = self.pages.get(self.page_of(from)) {
            match page.free(lane, from) {
                0 => from = from - from % PAGE + PAGE,
                free => return from - from % PAGE + free.trailing_zeros(),
            }
        }
        from
    }

    /// The first cycle from `from` that starts `length` free cycles in a lane.
    pub fn first_gap(&self, lane: Lane, from: Cycle, length: u32) -> Cycle {
        let mut start = self.first_free(lane, from);
        while let Some(taken) = (start + 1..start + length).find(|&cycle| self.first_free(lane, cycle) != cycle) {
            start = self.first_free(lane, taken);
        }
        start
    }

    /// Books a lane's first free cycle from `from`, and returns it. A uop that is dispatched by that gives its port
    /// and scheduler, and counts as waiting until then.
    #[inline(always)]
    pub fn book(&mut self, lane: Lane, mut from: Cycle, uop: Option<(usize, usize)>) -> Cycle {
        loop {
            let index = self.page_of(from);
            let Some(page) = self.pages.get_mut(index) else {
                self.extend_to(from);
                continue;
            };
            let (start, free) = (from - from % PAGE, page.free(lane, from));
            if free != 0 {
                page.booked[lane.0 % LANES] |= free & free.wrapping_neg();
                if let Some((port, scheduler)) = uop {
                    page.dispatched[free.trailing_zeros() as usize].add(port, scheduler);
                    self.waiting.add(port, scheduler);
                }
                return start + free.trailing_zeros();
            }
            from = start + PAGE;
        }
    }
}
