//! How long one pass takes to each of its outputs: on the core, and with unlimited width and ports.

use super::case::{Case, duration, names_output, register_name};
use crate::lower::{Origin, Place};
use cyclescope_report::Output;
use cyclescope_sim::{Event, Mode, Role, Simulator};
use iced_x86::{Mnemonic, Register};

/// Stands for the completion time of a uop that does not depend on the input being traced.
pub(super) const NEVER: i32 = i32::MIN / 2;

/// An output, as the uops that it waits for.
#[derive(Clone, Copy)]
pub(super) struct Sink {
    /// A store waits for its address and its data; a register names its one uop twice.
    uops: [u32; 2],
    /// Cycles from their results until the output is usable.
    delay: i32,
    /// `None` for a store.
    register: Option<Register>,
}

impl Sink {
    /// The uop that it waits for longest, and when it is usable.
    pub fn time(&self, results: &[i32]) -> (u32, i32) {
        let [first, second] = self.uops.map(|uop| (uop, results[uop as usize] + self.delay));
        if first.1 > second.1 { first } else { second }
    }
}

/// One pass through an idle, warm pipeline.
pub(super) struct Pass {
    pub outputs: Vec<Output>,
    /// For each output.
    pub sinks: Vec<Sink>,
    /// The index of the output that the headline figures refer to.
    pub chosen: Option<usize>,
    /// For each uop, when it has its result given unlimited width and ports.
    pub ideal: Vec<i32>,
}

impl Pass {
    pub fn new(case: &Case, simulator: &mut Simulator) -> Self {
        let mut results = Vec::with_capacity(case.program.uops.len());
        let mut first_dispatch = i32::MAX;
        observe(case, simulator, &mut |event| {
            results.push(event.completed as i32);
            if event.port.is_some() {
                first_dispatch = first_dispatch.min(event.dispatched as i32);
            }
        });
        let ideal = longest_chains(case, None);
        let sinks = sinks(case);
        let outputs: Vec<_> = (sinks.iter())
            .map(|sink| {
                let (position, dependency_latency) = (case.owner(sink.uops[1]), sink.time(&ideal).1.max(0));
                // The simulator assumes that a pass's inputs were ready long before, so it misses any delay in reading
                // them. The longest chain includes that delay, and is a lower bound.
                let latency = sink.time(&results).1.saturating_sub(first_dispatch).max(dependency_latency);
                Output {
                    name: sink
                        .register
                        .map_or_else(|| format!("store on {}", case.code.place([position])), register_name),
                    instruction: position as u32,
                    latency: latency as u32,
                    dependency_latency: dependency_latency as u32,
                }
            })
            .collect();
        let wanted = case.request.result.as_deref().map(names_output);
        let last = (0..outputs.len()).max_by_key(|&index| (outputs[index].latency, outputs[index].dependency_latency));
        let chosen = wanted.and_then(|is_wanted| outputs.iter().rposition(|output| is_wanted(&output.name))).or(last);
        Self { outputs, sinks, chosen, ideal }
    }

    pub fn result(&self) -> Option<&Output> {
        self.chosen.map(|index| &self.outputs[index])
    }

    pub fn latency(&self) -> u32 {
        self.result().map_or(0, |result| result.latency)
    }
}

/// Reports every uop of one pass. Whatever the mode, a warm pipeline has the code in its uop cache.
pub(super) fn observe(case: &Case, simulator: &mut Simulator, observer: &mut dyn FnMut(&Event)) {
    let mut program = case.program.clone();
    if program.mode != Mode::Inline {
        program.to_mut().mode = Mode::Inline;
    }
    // Whether a uop wakes up late depends on the code before the pass, which is unknown, so assume that none does.
    let mut pipeline = case.pipeline;
    pipeline.dispatch.late_wakeup = false;
    simulator.observe(&program, &pipeline, 1, observer);
}

/// For each uop, the longest chain within one pass to its result: from one input register, or else from the start.
pub(super) fn longest_chains(case: &Case, from: Option<Place>) -> Vec<i32> {
    let program = &*case.program;
    let mut results = Vec::with_capacity(program.uops.len());
    let mut reads = case.dataflow.reads.iter().peekable();
    for (index, uop) in (0..).zip(&program.uops) {
        let mut start = if from.is_some() { NEVER } else { 0 };
        while let Some(read) = reads.next_if(|read| read.uop == index) {
            let input = read.input.map(|input| program.inputs[input as usize]).filter(|input| input.distance == 0);
            let delay = if case.free[case.owner(index)] { 0 } else { read.delay.into() };
            start = start.max(match (input, read.origin) {
                (Some(input), _) => results[input.producer as usize] + i32::from(input.delay),
                (None, Origin::Place(place, _)) if from.is_none_or(|from| from == place) => delay,
                (None, _) => NEVER,
            });
        }
        results.push(if start < NEVER / 2 { NEVER } else { start + duration(uop) });
    }
    results
}

/// The last value of each register, and every store. Flags count only where there is nothing else.
fn sinks(case: &Case) -> Vec<Sink> {
    let (mut sinks, mut seen, mut flags) = (Vec::new(), Vec::new(), None);
    for write in case.dataflow.writes.iter().rev() {
        let delay = if case.free[case.owner(write.uop)] { 0 } else { write.delay.into() };
        let sink = Sink { uops: [write.uop; 2], delay, register: Some(write.register) };
        if write.place.is_flags() {
            flags.get_or_insert(sink);
        } else if write.register != Register::RSP && !seen.contains(&write.register.full_register()) {
            seen.push(write.register.full_register());
            sinks.push(sink);
        }
    }
    sinks.extend(case.positions().filter_map(|position| store(case, position)));
    if sinks.is_empty() {
        sinks.extend(flags);
    }
    sinks.sort_by_cached_key(|sink| sink.uops[1]);
    sinks
}

/// An instruction's store, which counts until a load could use it. A return address is no result.
fn store(case: &Case, position: usize) -> Option<Sink> {
    let (access, decoded) = (case.details[position].store?, &case.code.steps[position].0.decoded);
    if decoded.mnemonic() == Mnemonic::Call {
        return None;
    }
    let last = |wanted: fn(Role) -> bool| case.uops_of(position).rfind(|&uop| wanted(case.program.uops[uop].role));
    let data = last(|role| matches!(role, Role::StoreData(_)))?;
    let address = last(|role| role == Role::StoreAddress).unwrap_or(data);
    let forwarding = &case.core.forwarding;
    let vector = (0..decoded.op_count()).any(|operand| decoded.op_register(operand).is_vector_register());
    let latency = match (vector, case.details[position].load) {
        (true, _) => forwarding.vector_latency + u32::from(access.size > 16),
        (false, Some(_)) => forwarding.update_latency,
        (false, None) => forwarding.integer_latency,
    };
    // Forwarding counts from the dispatch of the store's uops, which take a cycle.
    Some(Sink { uops: [address as u32, data as u32], delay: latency as i32 - 1, register: None })
}

/// For each instruction on its own, the most cycles from an input to a result.
pub(super) fn of_instructions(case: &Case) -> Vec<u32> {
    let program = &*case.program;
    let mut results = vec![0; program.uops.len()];
    let mut latencies = vec![0; case.details.len()];
    let mut reads = case.dataflow.reads.iter().peekable();
    for (index, uop) in (0..).zip(&program.uops) {
        let mut start = 0;
        while let Some(read) = reads.next_if(|read| read.uop == index) {
            start = start.max(match read.origin {
                Origin::Uop(earlier) => results[earlier as usize] + i32::from(read.delay),
                Origin::Place(..) => read.delay.into(),
                Origin::Store { .. } => 0,
            });
        }
        results[index as usize] = start + duration(uop);
        let latency = &mut latencies[case.owner(index)];
        *latency = results[index as usize].max(*latency);
    }
    for write in &case.dataflow.writes {
        let latency = &mut latencies[case.owner(write.uop)];
        *latency = (results[write.uop as usize] + i32::from(write.delay)).max(*latency);
    }
    latencies.iter().zip(&case.free).map(|(&latency, &free)| if free { 0 } else { latency as u32 }).collect()
}
