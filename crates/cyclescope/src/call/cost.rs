//! What a call costs on one core.
//!
//! The call is simulated back to back, with each loop cut down to as many trips as fill the pipeline. That shows how
//! far its parts overlap each other and the next call. Every other trip costs what its loop does in the steady state.

use super::trace::{Pass, Piece, Visit};
use super::{Call, Place};
use crate::explain::{Iteration, Offsets, cycles_by_position};
use crate::input::Input;
use crate::paths::Weigher;
use crate::regions::{Choices, MAX_INSTRUCTIONS, Path, Step, start_at_top};
use crate::values::Machine;
use cyclescope_asm::Instruction;
use cyclescope_report::{Diagnostic, Mode};
use iced_x86::InstructionInfoFactory;

/// A loop keeps trips until they have this many instructions, which is more than any reorder buffer holds.
const WINDOW: usize = 700;

/// The least cycles of a trip while a loop starts slowly.
const SLOW_TRIP: f64 = 2.0;

/// Past this many simulated instructions, the passes of outer loops are added up from their parts.
const BUDGET: usize = 60_000;

/// What such a pass's own instructions are then taken to cost, in cycles each.
const TYPICAL_COST: f64 = 0.33;

/// A part of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// Everything before the first loop, with the call itself.
    SetUp,
    /// The loop at this index in the outline, without its inner loops.
    Loop(usize),
    /// Everything else that is in no loop.
    Tail,
}

/// The cycles in which each part holds the oldest instruction in flight, in the order of the parts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cost(pub Vec<(Part, f64)>);

impl Cost {
    pub fn cycles(&self) -> f64 {
        self.0.iter().map(|(_, cycles)| cycles).sum()
    }

    fn add(&mut self, part: Part, cycles: f64) {
        match self.0.binary_search_by_key(&part, |&(known, _)| known) {
            Ok(position) => self.0[position].1 += cycles,
            Err(position) => self.0.insert(position, (part, cycles)),
        }
    }

    fn add_times(&mut self, other: &Self, times: f64) {
        other.0.iter().for_each(|&(part, cycles)| self.add(part, cycles * times));
    }
}

/// The cycles of a [known](Call::is_known) call when such calls run back to back, under the request's what-ifs.
/// `shift` moves all of the code by that many bytes.
pub(crate) fn cycles(call: &Call, weigher: &mut Weigher, choices: Choices, shift: u8) -> Result<f64, Diagnostic> {
    Ok(find(call, weigher, choices, shift, false)?.cycles())
}

/// The same by parts, which takes about three times as long.
pub(crate) fn cost(call: &Call, weigher: &mut Weigher, choices: Choices, shift: u8) -> Result<Cost, Diagnostic> {
    find(call, weigher, choices, shift, true)
}

fn find(call: &Call, weigher: &mut Weigher, choices: Choices, shift: u8, by_parts: bool) -> Result<Cost, Diagnostic> {
    let (machine, factory) = (call.arguments.machine(), InstructionInfoFactory::new());
    let mut coster = Coster { weigher, choices, shift, by_parts, machine, factory, rates: Vec::new(), simulated: 0 };
    let mut short = Shortened::default();
    coster.shorten(&call.trace.whole, Part::SetUp, &mut short)?;
    coster.simulate(&caller(call), short)
}

/// What a caller executes: it goes round its own loop, loads the arguments, so that no call waits for the one before,
/// and calls.
fn caller(call: &Call) -> Vec<Instruction> {
    let mut bytes = vec![0xeb, 0];
    for &place in &call.inputs {
        let Place::Register(register) = place else { continue };
        let (high, low) = (register.number() as u8 >> 3, register.number() as u8 & 7);
        match call.arguments.get(place).filter(|given| given.base.is_none()) {
            Some(given) => bytes.extend([0x48 | high, 0xb8 | low].into_iter().chain(given.offset.to_le_bytes())),
            None => bytes.extend([0x48 | high << 2, 0x8b, low << 3 | 4, 0x25, 8 * register.number() as u8, 0, 0, 0]),
        }
    }
    bytes.extend([0xe8, 0, 0, 0, 0]);
    let unnumbered = |instruction| Instruction { line: 0, ..instruction };
    cyclescope_asm::decode(&bytes, 0).instructions.into_iter().map(unnumbered).collect()
}

/// A pass with its loops cut down.
#[derive(Default)]
struct Shortened {
    steps: Vec<(Step, Part)>,
    /// The positions of the branches that end long loops.
    surprises: Vec<usize>,
    /// The positions of the vector accesses whose addresses are known, and how far into a line each starts.
    offsets: Vec<(usize, u8)>,
    /// What the steps leave out.
    rest: Cost,
}

/// What one pass of a loop costs.
#[derive(Clone)]
struct Rate {
    /// In the steady state.
    cost: Cost,
    /// How much more that is than its one path costs as a part of other code: the loop buffer, other paths and
    /// the wait for data.
    excess: f64,
}

struct Coster<'a, 'b> {
    weigher: &'a mut Weigher<'b>,
    choices: Choices<'a>,
    shift: u8,
    /// Without this, only the sum of a [`Cost`] is right.
    by_parts: bool,
    /// Executes the steps that are kept, to learn their addresses.
    machine: Machine,
    factory: InstructionInfoFactory,
    /// By pass and, for an innermost loop, by the offsets of its accesses.
    rates: Vec<(&'a Pass, Box<Offsets>, Rate)>,
    simulated: usize,
}

impl<'a> Coster<'a, '_> {
    fn shorten(&mut self, pass: &'a Pass, mut part: Part, short: &mut Shortened) -> Result<(), Diagnostic> {
        for piece in &pass.pieces {
            match piece {
                Piece::Step(step) | Piece::Guess(step) => self.keep(*step, part, short),
                Piece::Loop(visit) if visit.trips() == 0.0 => {
                    visit.passes.iter().try_for_each(|(pass, _)| self.shorten(pass, part, short))?;
                }
                Piece::Loop(visit) => {
                    self.shorten_loop(visit, short)?;
                    part = if part == Part::SetUp { Part::Tail } else { part };
                }
            }
        }
        if short.steps.len() > MAX_INSTRUCTIONS {
            let message = format!("the call runs more than {MAX_INSTRUCTIONS} instructions that do not repeat");
            return Err(Diagnostic::error(0, message));
        }
        Ok(())
    }

    fn keep(&mut self, step: Step, part: Part, short: &mut Shortened) {
        let code = &self.weigher.input.listing.instructions;
        let is_skipped_call = |&(last, _): &(Step, Part)| {
            code[last.index].decoded.mnemonic() == iced_x86::Mnemonic::Call && last.index + 1 == step.index
        };
        if short.steps.last().is_some_and(is_skipped_call) {
            self.machine.return_from_unknown();
        }
        let instruction = &code[step.index].decoded;
        let is_indexed = instruction.memory_base().is_gpr64() && instruction.memory_base() != iced_x86::Register::RSP;
        if is_indexed && instruction.memory_size().size() >= 16 {
            short
                .offsets
                .extend(self.machine.address(instruction).map(|address| (short.steps.len(), address as u8 % 64)));
        }
        self.machine.execute(instruction, &mut self.factory);
        short.steps.push((step, part));
    }

    fn shorten_loop(&mut self, visit: &'a Visit, short: &mut Shortened) -> Result<(), Diagnostic> {
        let (start, part) = (short.steps.len(), Part::Loop(visit.region));
        let whole_pass = visit.passes.iter().rfind(|(pass, _)| pass.closed).map(|(pass, _)| pass);
        let (mut offsets, mut trip) = (Vec::new(), SLOW_TRIP);
        for (position, (pass, times)) in visit.passes.iter().enumerate() {
            let mut kept = 0;
            // The first pass may enter the loop in the middle, and the last leaves it.
            while kept < *times && (!pass.closed || short.steps.len() - start < WINDOW) {
                let known = short.offsets.len();
                self.shorten(pass, part, short)?;
                if kept == 0 && pass.closed && pass.visits().next().is_none() {
                    offsets =
                        short.offsets[known..].iter().map(|&(at, offset)| (short.steps[at].0.index, offset)).collect();
                }
                kept += 1;
            }
            let is_partial = position == 0 && !self.starts_at_entry(visit.region, pass);
            if let Some(model) = if pass.closed { Some(pass) } else { whole_pass }.filter(|_| !is_partial)
                && (kept < *times || model.visits().next().is_none())
            {
                let rate = self.rate(visit.region, model, &offsets)?;
                trip = rate.cost.cycles();
                short.rest.add_times(&rate.cost, (times - kept) as f64);
                short.rest.add(part, rate.excess * kept as f64);
            }
        }
        if visit.trips() > self.weigher.core.quirks.predicted_trips.into() {
            short.surprises.push(short.steps.len() - 1);
            let slow_trips = visit.trips().min(self.weigher.core.quirks.slow_start_trips.into());
            short.rest.add(part, slow_trips * (SLOW_TRIP - trip).max(0.0));
        }
        Ok(())
    }

    fn starts_at_entry(&self, region: usize, pass: &Pass) -> bool {
        let entry = self.weigher.input.outline.regions[region].entry;
        pass.pieces.first().and_then(Piece::step).is_none_or(|step| step.index == entry)
    }

    fn rate(&mut self, region: usize, pass: &'a Pass, offsets: &[(usize, u8)]) -> Result<Rate, Diagnostic> {
        if let Some((.., rate)) = self.rates.iter().rfind(|known| known.0 == pass && *known.1 == *offsets) {
            return Ok(rate.clone());
        }
        let mut rate = Rate { cost: Cost::default(), excess: 0.0 };
        if pass.visits().next().is_none() {
            let [weighted, inline] = self.innermost(region, pass, offsets)?;
            rate.cost.add(Part::Loop(region), weighted);
            rate.excess = weighted - inline;
        } else if self.simulated < BUDGET {
            let (mut short, before) = (Shortened::default(), self.machine.clone());
            self.shorten(pass, Part::Loop(region), &mut short)?;
            self.machine = before;
            rate.cost = self.simulate(&[], short)?;
        } else {
            rate.cost.add(Part::Loop(region), TYPICAL_COST * pass.steps().count() as f64);
            for visit in pass.visits() {
                for (inner, times) in &visit.passes {
                    rate.cost.add_times(&self.rate(visit.region, inner, &[])?.cost, *times as f64);
                }
            }
        }
        self.rates.push((pass, offsets.into(), rate.clone()));
        Ok(rate)
    }

    /// The cycles of a pass without inner loops: as a loop over all its likely paths, and inline on its own path.
    fn innermost(&mut self, region: usize, pass: &Pass, offsets: &[(usize, u8)]) -> Result<[f64; 2], Diagnostic> {
        let Input { listing, outline } = self.weigher.input;
        let mut path = Path { steps: pass.steps().collect(), closed: pass.closed, ..Path::default() };
        if pass.closed && path.steps.iter().all(|step| outline.holds(region, step.index)) {
            start_at_top(&mut path.steps);
        }
        let mut paths = vec![(path.clone(), 1.0)];
        let mut taken = self.choices.taken.to_vec();
        taken.extend(pass.known_directions(&listing.instructions));
        let choices = Choices { taken: &taken, follow_calls: Some(true), ..self.choices };
        if pass.closed
            && pass.pieces.iter().any(|piece| matches!(piece, Piece::Guess(_)))
            && let Ok(likely) = outline.likely_paths(listing, &outline.regions[region], &choices)
            && likely.paths[0].0.closed
        {
            paths = likely.paths;
            self.weigher.forks.extend(likely.forks);
        }
        let mut weighted = 0.0;
        for (path, share) in &paths {
            weighted += share * self.weigher.placed_throughput(path, None, Some(self.shift), offsets)?;
        }
        // Copies of a loop would fall through into each other, which these do not.
        let inline = self.weigher.unrolled_throughput(&Path { closed: false, ..path }, self.shift, offsets)?;
        Ok([weighted, inline])
    }

    /// The cost of some steps in the steady state, each time after `caller`.
    fn simulate(&mut self, caller: &[Instruction], short: Shortened) -> Result<Cost, Diagnostic> {
        let Shortened { steps, surprises, offsets, rest: mut cost } = short;
        self.simulated += steps.len();
        let path = Path { steps: steps.iter().map(|&(step, _)| step).collect(), ..Path::default() };
        let own = self.weigher.iteration(&path, Some(Mode::Inline));
        let calling = caller
            .iter()
            .map(|instruction| (instruction, instruction.decoded.is_call_near() || instruction.decoded.is_jmp_short()));
        let mispredicted = own.mispredicted.into_iter().chain(surprises.into_iter().map(|position| (position, 100.0)));
        let parts = std::iter::repeat_n(Part::SetUp, caller.len()).chain(steps.iter().map(|&(_, part)| part));
        let code = Iteration {
            steps: calling.chain(own.steps).collect(),
            mispredicted: mispredicted.map(|(position, percent)| (caller.len() + position, percent)).collect(),
            unrolled: parts.clone().map(|part| matches!(part, Part::Loop(_))).collect(),
            ..self.weigher.iteration(&Path::default(), Some(Mode::Inline))
        };
        let offsets: Vec<_> = offsets.into_iter().map(|(position, offset)| (caller.len() + position, offset)).collect();
        if self.by_parts {
            let cycles = self.weigher.with_case(&code, None, &offsets, cycles_by_position)?;
            parts.zip(cycles).for_each(|(part, cycles)| cost.add(part, cycles));
        } else {
            cost.add(
                Part::SetUp,
                self.weigher.with_case(&code, None, &offsets, |case, simulator| case.throughput(simulator))?,
            );
        }
        Ok(cost)
    }
}
