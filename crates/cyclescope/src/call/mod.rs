//! What one call of a function executes, and what that costs.
//!
//! A [`Caller`] follows the [`Arguments`] through a function, which gives a [`Call`] that holds on any core. It learns
//! which arguments matter by changing one at a time and looking at the trips of the loops. [`cost`] then simulates the
//! call on one core.

mod arguments;
mod cost;
mod describe;
mod follow;
mod prospects;
mod skip;
mod trace;

pub(crate) use arguments::{Amount, Arguments, Place};
pub(crate) use cost::{cost, cycles};
pub(crate) use describe::{describe, sizes};
pub(crate) use trace::{Obstacle, Tally, Trace};

use crate::input::Input;
use crate::regions::{Choices, Region};
use crate::values::{REGISTERS, ROUND};
use follow::{Field, Follower};

/// The most instructions that are executed for one trace: where the user asked for the call, and where not.
const CALL_BUDGET: usize = 300_000;
const SURVEY_BUDGET: usize = 20_000;

/// A field lies at most this far from the pointer that it is named after.
const FIELD_REACH: u64 = 1 << 16;

/// One call of a function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    /// The function's index in the outline.
    pub function: usize,
    pub arguments: Arguments,
    pub trace: Trace,
    /// The arguments that it uses.
    pub inputs: Vec<Place>,
    /// Those that decide how often its loops run, and were not given. With any, `trace` is not the real call.
    pub missing: Vec<Place>,
    /// The arguments that hold the number of elements, if the call's work grows in step with one number.
    pub count: Vec<Place>,
    /// Whether what it loads before its loops was taken for further arguments.
    reads_fields: bool,
}

/// What a function's loops do when its counts are large.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// The call without any values.
    pub call: Call,
    /// The index in the outline of the loop that executes the most instructions.
    pub main_loop: Option<usize>,
    /// The tally of each loop where every count is [`ROUND`]; empty if no argument is a count.
    pub tallies: Vec<Tally>,
}

/// The surveys of one listing's functions, by their entries. Each is made when it is first wanted.
#[derive(Default)]
pub(crate) struct Surveys(Vec<(usize, Survey)>);

impl Surveys {
    /// That of the function around a region.
    pub fn around(&mut self, input: Input, region: &Region, choices: Choices) -> &Survey {
        let function = input.outline.function_of(region.entry);
        let position = self.0.binary_search_by_key(&function.entry, |(entry, _)| *entry).unwrap_or_else(|position| {
            self.0.insert(position, (function.entry, Caller::new(input, function, choices).survey()));
            position
        });
        &self.0[position].1
    }
}

/// Follows calls of one function.
pub(crate) struct Caller<'a> {
    follower: Follower<'a>,
    function: usize,
    budget: usize,
}

impl Call {
    /// Whether its trace is that of the real call, so that it has a cost.
    pub fn is_known(&self) -> bool {
        self.missing.is_empty() && self.trace.obstacle.is_none()
    }

    /// The value that was given for its count.
    pub fn elements(&self) -> Option<u64> {
        u64::try_from(self.arguments.get(*self.count.first()?)?.offset).ok()
    }
}

impl<'a> Caller<'a> {
    /// `choices` directs the branches that depend on data.
    pub fn new(input: Input<'a>, function: &Region, choices: Choices<'a>) -> Self {
        let follower = Follower::new(input.outline, &input.listing.instructions, choices);
        Self { follower, function: input.outline.index_of(function), budget: CALL_BUDGET }
    }

    /// The call with these arguments.
    pub fn call(&mut self, arguments: &Arguments) -> Call {
        let mut call = self.follow(arguments, false);
        if let Some(Obstacle::DataDecides(_)) = call.trace.obstacle {
            let with_fields = self.follow(arguments, true);
            call = if with_fields.trace.obstacle == call.trace.obstacle { call } else { with_fields };
        }
        if let Some(Obstacle::TooLong(_)) = call.trace.obstacle {
            return call;
        }
        let fields = self.follower.fields.take().unwrap_or_default();
        let mut trends = Vec::new();
        for &place in call.inputs.iter().filter(|&&place| arguments.get(place).is_none()) {
            let now = match place {
                Place::Register(register) => Some(crate::values::first_value(register)),
                Place::Memory(at) => {
                    fields.iter().find(|it| it.address == arguments.value_of(at)).and_then(|it| it.value)
                }
            };
            let moved = self.again(&call, &[place], now.unwrap_or(0) + ROUND);
            if moved.trace.tallies() != call.trace.tallies() {
                call.missing.push(place);
                trends.push(moved.trace.instructions_in_loops() > call.trace.instructions_in_loops());
            }
        }
        // The two ends of a range pull in opposite directions, and neither is a count.
        call.count = match trends[..] {
            [] => self.given_count(&call),
            _ if trends.contains(&false) => Vec::new(),
            _ => call.missing.clone(),
        };
        call
    }

    /// The same call with another value in some places. Only its trace is worked out anew.
    pub fn again(&mut self, call: &Call, places: &[Place], value: u64) -> Call {
        let again = self.follow(&call.arguments.with(places, Amount::number(value)), call.reads_fields);
        Call { count: call.count.clone(), ..again }
    }

    /// Looks at the function without being given any values, and gives up soon.
    pub fn survey(mut self) -> Survey {
        self.budget = SURVEY_BUDGET;
        let mut call = self.call(&Arguments::default());
        let (mut main_loop, mut tallies) = (call.trace.main_loop().map(|(region, _)| region), Vec::new());
        if !call.count.is_empty() {
            // A placeholder is so large a count that it fails the checks for overlap.
            let counted = self.again(&call, &call.count, ROUND).trace;
            (main_loop, tallies) = (counted.main_loop().map(|(region, _)| region), counted.tallies());
            if !is_linear(&counted, &self.again(&call, &call.count, 2 * ROUND).trace) {
                call.count.clear();
            }
        }
        Survey { call, main_loop, tallies }
    }

    fn follow(&mut self, arguments: &Arguments, reads_fields: bool) -> Call {
        self.follower.fields = reads_fields.then(Vec::new);
        let entry = self.follower.outline.regions[self.function].entry;
        let trace = self.follower.call(entry, arguments.machine(), self.budget);
        let fields = self.follower.fields.iter().flatten().filter(|field| field.value.is_some());
        let registers = self.follower.machine.inputs().map(Place::Register);
        let inputs = registers.chain(fields.map(|field| place_of(field, arguments))).collect();
        Call { function: self.function, arguments: arguments.clone(), trace, inputs, reads_fields, ..Call::default() }
    }

    /// The places that hold the one given number with which the call's work grows in step.
    fn given_count(&mut self, call: &Call) -> Vec<Place> {
        let mut counts = Vec::new();
        for (position, &(_, amount)) in call.arguments.0.iter().enumerate().filter(|(_, it)| it.1.base.is_none()) {
            // The lengths of several slices change together.
            let places: Vec<_> = call.arguments.0.iter().filter(|it| it.1 == amount).map(|it| it.0).collect();
            if places[0] == call.arguments.0[position].0 {
                let [once, twice] = [ROUND, 2 * ROUND].map(|count| self.again(call, &places, count).trace);
                if once.obstacle.is_none() && twice.instructions_in_loops() > 1.5 * once.instructions_in_loops() {
                    counts.push((places, is_linear(&once, &twice)));
                }
            }
        }
        counts.pop().filter(|(_, linear)| *linear && counts.is_empty()).map(|(places, _)| places).unwrap_or_default()
    }
}

fn is_linear(once: &Trace, twice: &Trace) -> bool {
    (twice.instructions_in_loops() / once.instructions_in_loops() - 2.0).abs() < 0.1
}

fn place_of(field: &Field, arguments: &Arguments) -> Place {
    let from = |base| {
        let offset = field.address.wrapping_sub(arguments.value_of(Amount { base: Some(base), offset: 0 }));
        (offset < FIELD_REACH).then_some(Amount { base: Some(base), offset: offset as i64 })
    };
    Place::Memory(REGISTERS.into_iter().find_map(from).unwrap_or(Amount::number(field.address)))
}
