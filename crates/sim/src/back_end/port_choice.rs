//! The rules that bind a uop to a port as it enters its scheduler. Each sees only how many uops wait for each port.
//!
//! `best_two` and `Ranking` are those found by Abel and Reineke (ICS 2022). `spread` and `Rotation` are fitted to
//! loops timed on Zen.

use super::calendar::{PORTS, PortCounts};
use crate::pipeline::{PortChoice, Ring};
use crate::{Cycle, Ports, each_port};

#[inline]
fn count(counts: &PortCounts, port: usize) -> u32 {
    counts[port % counts.len()].into()
}

/// A port and its cost in one number, so that the smallest is the cheapest port, and the highest among equals.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Offer(u32);

impl Offer {
    const NONE: Self = Self(u32::MAX);

    fn new(cost: u32, port: usize) -> Self {
        Self(cost << 8 | (255 - port as u32))
    }

    fn port(self) -> usize {
        255 - (self.0 & 255) as usize
    }

    fn cost(self) -> u32 {
        self.0 >> 8
    }
}

#[inline]
fn offers(ports: Ports, counts: &PortCounts) -> impl Iterator<Item = Offer> {
    each_port(ports).map(|port| Offer::new(count(counts, port), port))
}

#[inline]
fn best(ports: Ports, counts: &PortCounts) -> Offer {
    offers(ports, counts).fold(Offer::NONE, Offer::min)
}

#[inline]
pub(super) fn least_loaded(ports: Ports, counts: &PortCounts) -> usize {
    best(ports, counts).port()
}

/// Even places in a rename cycle take the least loaded port. Odd ones take the runner-up, unless it is far behind.
#[inline]
pub(super) fn best_two(choice: &PortChoice, ports: Ports, counts: &PortCounts, place: u32) -> usize {
    let (mut best, mut second) = (Offer::NONE, Offer::NONE);
    for offer in offers(ports, counts) {
        second = second.min(best.max(offer));
        best = best.min(offer);
    }
    if place % 2 == 1 && second.cost() < best.cost() + choice.margin { second } else { best }.port()
}

/// Uops of one cycle with the same ports take them in order of load, leaving out those that are far behind.
#[derive(Default)]
pub(super) struct Ranking {
    /// The cycle and the open ports of the latest choice.
    occasion: (Cycle, Ports),
    /// The least loaded port then, and the one whose turn it was.
    best: Offer,
    turn: Offer,
}

impl Ranking {
    /// `places_left` places of the cycle `now` come after the uop.
    #[inline(always)]
    pub fn choose(&mut self, margin: u32, ports: Ports, now: Cycle, counts: &PortCounts, places_left: u32) -> usize {
        let after = |best: Offer, turn: Offer| {
            // The nearest offer above `turn`. Those below it wrap round, and so are the furthest.
            let distance = offers(ports, counts).map(|offer| offer.0.wrapping_sub(turn.0 + 1)).fold(u32::MAX, u32::min);
            let next = Offer(distance.wrapping_add(turn.0 + 1));
            if next.cost() < best.cost() + margin { next } else { best }
        };
        // The last place of a cycle always takes the best port, so the one before it leaves that free.
        if self.occasion != (now, ports) {
            let best = best(ports, counts);
            *self = Self { occasion: (now, ports), best, turn: best };
            return if places_left == 1 { after(best, best) } else { best }.port();
        }
        if places_left == 0 {
            return self.best.port();
        }
        self.turn = after(self.best, self.turn);
        self.turn.port()
    }
}

/// The first of the cheapest ports. Most uops find one that costs nothing at once, and look no further.
#[inline(always)]
fn first_cheapest(ports: impl Iterator<Item = usize>, mut cost: impl FnMut(usize) -> u32) -> usize {
    let mut cheapest = (u32::MAX, 0);
    for port in ports {
        match cost(port) {
            0 => return port,
            cost => cheapest = if cost < cheapest.0 { (cost, port) } else { cheapest },
        }
    }
    cheapest.1
}

/// The uops of one cycle take different ports in a fixed order, but pass over a port that is far behind. `taken` tells
/// how many uops of this cycle have a port already.
#[inline(always)]
pub(super) fn spread(choice: &PortChoice, ports: Ports, counts: &PortCounts, taken: impl Fn(usize) -> u32) -> usize {
    let least = if choice.relative { best(ports, counts).cost() } else { 0 };
    let cost = |port| margins(count(counts, port) - least, choice.margin) + choice.same_cycle_weight * taken(port);
    let mut left = ports;
    let order = std::iter::from_fn(|| {
        let port = (left != 0).then(|| if choice.highest_first { left.ilog2() } else { left.trailing_zeros() })?;
        left ^= 1 << port;
        Some(port as usize)
    });
    first_cheapest(order, cost)
}

/// How many whole margins a count is. It is seldom any, and dividing is slow.
#[inline(always)]
fn margins(count: u32, margin: u32) -> u32 {
    if count < margin { 0 } else { count / margin }
}

/// How far the ports of a [`Ring`] have been handed out.
pub(super) struct Rotation {
    restarts: bool,
    margin: Option<u32>,
    /// The ports in their order. One that a what-if has added comes last.
    order: [u8; PORTS],
    members: Ports,
    length: usize,
    /// The place whose turn it is, and the cycle of the latest choice.
    pub next: usize,
    cycle: Cycle,
}

impl Rotation {
    pub fn new(ring: &Ring) -> Self {
        let Ring { restarts, margin, .. } = *ring;
        let mut rotation = Self { restarts, margin, order: [0; PORTS], members: 0, length: 0, next: 0, cycle: 0 };
        ring.ports.iter().for_each(|&ports| rotation.include(ports));
        rotation
    }

    /// Puts those of some ports that it lacks at the end.
    pub fn include(&mut self, ports: Ports) {
        for port in each_port(ports & !self.members) {
            self.order[self.length] = port as u8;
            self.length += 1;
        }
        self.members |= ports;
    }

    /// `counts` are those as the cycle `now` began, and `waiting` include its own uops.
    #[inline(always)]
    pub fn choose(&mut self, ports: Ports, now: Cycle, counts: &PortCounts, waiting: &PortCounts) -> usize {
        if std::mem::replace(&mut self.cycle, now) != now && self.restarts {
            self.next = 0;
        }
        let port_at = |place: usize| usize::from(self.order[place % PORTS]);
        let places = (self.next..self.length).chain(0..self.next).filter(|&place| ports >> port_at(place) & 1 == 1);
        let mut least = None;
        let place = first_cheapest(places, |place| {
            let Some(margin) = self.margin else { return 0 };
            let (before, by_now) = (count(counts, port_at(place)), count(waiting, port_at(place)));
            let mut least = || *least.get_or_insert_with(|| best(ports, counts).cost());
            let behind = if before < margin { 0 } else { margins(before - least(), margin) };
            2 * behind + by_now - before
        });
        self.next = place + 1;
        port_at(place)
    }
}
