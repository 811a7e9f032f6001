//! One region on one core, ready to simulate.

use super::{Lack, Offsets, rounded};
use crate::lower::{Dataflow, Details, Lowered, Lowerer, Origin, Settings};
use crate::memory::{self, Placement};
use crate::range::Estimate;
use cyclescope_asm::Instruction;
use cyclescope_model::{Core, CoreKind};
use cyclescope_report::text::{list, listed};
use cyclescope_report::{Anchor, Mode, Request};
use cyclescope_sim::{Pipeline, Ports, Program, Role, Simulator, Uop, each_port};
use iced_x86::{FlowControl, Register};
use std::borrow::Cow;
use std::ops::Range;

/// What one iteration runs, on any core. A position is an index into `steps`.
pub(crate) struct Iteration<'a> {
    /// The name of the region.
    pub name: &'a str,
    pub mode: Mode,
    /// Each instruction, and whether it is a branch that is taken.
    pub steps: Vec<(&'a Instruction, bool)>,
    /// For each position, a number that it shares with its neighbours in a basic block.
    pub blocks: Vec<usize>,
    /// The positions of the calls whose callee is left out.
    pub uncounted_calls: Vec<usize>,
    /// The positions of the branches that are mispredicted without any what-if, each with how often, in percent.
    pub mispredicted: Vec<(usize, f64)>,
    /// Where trips of loops are written out: whether each position is in one. Their wait for data is counted elsewhere.
    pub unrolled: Vec<bool>,
}

impl Iteration<'_> {
    pub fn bytes(&self) -> u32 {
        self.steps.iter().map(|(instruction, _)| instruction.bytes.len() as u32).sum()
    }

    pub fn line(&self, position: usize) -> u32 {
        self.steps[position].0.line
    }

    pub fn anchor(&self, position: usize) -> Anchor {
        Anchor { line: self.line(position), nth: self.steps[position].0.nth }
    }

    /// Where some positions are, for a sentence: `line 3`, `lines 3 and 5`, or `instruction 2` if lines cannot tell.
    pub fn place(&self, positions: impl IntoIterator<Item = usize>) -> String {
        let positions: Vec<_> = positions.into_iter().collect();
        if let [only] = positions[..]
            && self.anchor(only).nth > 0
        {
            return self.anchor(only).place();
        }
        let on_one_line =
            self.line(0) == self.line(self.steps.len() - 1) && (self.steps.len() > 1 || self.line(0) == 0);
        let number = |position| if on_one_line { position as u32 + 1 } else { self.line(position) };
        let mut numbers: Vec<_> = positions.into_iter().map(number).collect();
        numbers.dedup();
        let noun = if on_one_line { "instruction" } else { "line" };
        listed(noun, &numbers)
    }
}

/// The uops of some code on one core, with the request's what-if settings applied.
#[derive(Clone)]
pub(crate) struct Case<'a> {
    pub code: &'a Iteration<'a>,
    pub core: &'static Core,
    pub request: &'a Request,
    pub settings: Settings,
    pub placement: Placement,
    pub lowerer: &'a Lowerer,
    pub program: Cow<'a, Program>,
    pub pipeline: Pipeline,
    pub dataflow: &'a Dataflow,
    pub details: &'a [Details],
    pub port_names: Vec<String>,
    /// For each uop, the position of its instruction.
    pub owners: Vec<u32>,
    /// For each position, whether a what-if has made it free.
    pub free: Vec<bool>,
    /// The what-if settings that had something to apply to.
    pub assumptions: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(
        lowerer: &'a Lowerer,
        buffer: &'a mut Lowered,
        code: &'a Iteration,
        core: &'static Core,
        request: &'a Request,
    ) -> Result<Self, Lack> {
        let settings = Settings {
            mode: match code.mode {
                Mode::Loop => cyclescope_sim::Mode::Loop,
                Mode::Inline => cyclescope_sim::Mode::Inline,
                Mode::Unrolled => cyclescope_sim::Mode::Unrolled,
            },
            alignment: request.align,
            no_macro_fusion: request.what_if.no_macro_fusion,
            no_micro_fusion: request.what_if.no_micro_fusion,
            ..Settings::default()
        };
        Self::lower(lowerer, buffer, code, core, request, (settings, super::data::placement(code, core, request)))
    }

    /// The same code, core and what-if, lowered with other settings.
    pub fn with<'b>(&'b self, buffer: &'b mut Lowered, settings: Settings) -> Option<Case<'b>> {
        Case::lower(self.lowerer, buffer, self.code, self.core, self.request, (settings, self.placement.clone())).ok()
    }

    /// The same with its data elsewhere.
    pub fn placed<'b>(&'b self, buffer: &'b mut Lowered, placement: Placement) -> Option<Case<'b>> {
        Case::lower(self.lowerer, buffer, self.code, self.core, self.request, (self.settings, placement)).ok()
    }

    fn lower(
        lowerer: &'a Lowerer,
        buffer: &'a mut Lowered,
        code: &'a Iteration,
        core: &'static Core,
        request: &'a Request,
        (settings, placement): (Settings, Placement),
    ) -> Result<Self, Lack> {
        lowerer.lower(core, &settings, buffer)?;
        memory::serve(lowerer, &placement, buffer);
        let Lowered { program, dataflow, details } = &*buffer;
        let mut owners = Vec::with_capacity(program.uops.len());
        for (position, instruction) in (0..).zip(&program.instructions) {
            let end = program.slots_of(instruction).last().map_or(owners.len(), |slot| slot.uops.end as usize);
            owners.resize(end, position);
        }
        // Intel's ports get a `p`. Besides being customary, it keeps JavaScript from sorting them to the front of an
        // object, as it does with numeric keys.
        let port_name = |name: &&str| if name.len() == 1 { format!("p{name}") } else { (*name).into() };
        let mut case = Self {
            code,
            core,
            request,
            settings,
            placement,
            lowerer,
            program: Cow::Borrowed(program),
            pipeline: core.pipeline,
            dataflow,
            details,
            port_names: core.ports.iter().map(port_name).collect(),
            owners,
            free: vec![false; details.len()],
            assumptions: Vec::new(),
        };
        code.mispredicted.iter().for_each(|&(position, percent)| case.mispredict(position, percent));
        case.assumptions = super::data::assumptions(&case);
        case.assume(&request.what_if);
        Ok(case)
    }

    pub fn throughput(&self, simulator: &mut Simulator) -> f64 {
        rounded(simulator.steady_state(&self.program, &self.pipeline).throughput)
    }

    /// A simulated throughput with its range.
    pub fn estimate(&self, throughput: f64, simulator: &mut Simulator) -> Estimate {
        let lowered = (&*self.program, self.dataflow, self.details);
        let Estimate { cycles, range } = Estimate::new(throughput, lowered, &self.pipeline, simulator);
        Estimate { cycles, range: range.map(rounded) }
    }

    /// Moves accesses to their real place in a line. Lowering takes every pointer that it cannot follow to be aligned.
    pub fn place_accesses(&mut self, offsets: &Offsets) {
        for &(position, offset) in offsets {
            let Some(whole) = self.details[position].load.or(self.details[position].store) else { continue };
            let (uops, by) = (self.uops_of(position), i32::from(offset).wrapping_sub(whole.offset) & 63);
            for uop in &mut self.program.to_mut().uops[uops] {
                if let Role::Load(access) | Role::StoreData(access) = &mut uop.role {
                    access.offset = access.offset.wrapping_add(by);
                }
            }
        }
    }

    pub fn alignment(&self) -> u8 {
        (self.program.instructions[0].address % 64) as u8
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.details.len()
    }

    pub fn owner(&self, uop: u32) -> usize {
        self.owners[uop as usize] as usize
    }

    /// The position whose uops do the work of `position`: the first of a fused pair, else itself.
    pub fn head(&self, position: usize) -> usize {
        position - usize::from(position > 0 && self.program.instructions[position - 1].fused_with_next)
    }

    /// The indices of an instruction's uops.
    pub fn uops_of(&self, position: usize) -> Range<usize> {
        let before = |position: usize| self.owners.partition_point(|&owner| (owner as usize) < position);
        before(position)..before(position + 1)
    }

    pub fn slot_count(&self, position: usize) -> u32 {
        if self.free[position] { 0 } else { self.program.instructions[position].slots.len() as u32 }
    }

    /// Intel's P-cores count the uops that take a port, and other cores those that retire.
    pub fn uop_count(&self, position: usize) -> u32 {
        let executed = self.program.uops[self.uops_of(position)].iter().filter(|uop| executes(uop)).count();
        match self.core.kind {
            CoreKind::Performance => executed as u32,
            _ => self.slot_count(position),
        }
    }

    pub fn total_uops(&self) -> u32 {
        self.positions().map(|position| self.uop_count(position)).sum()
    }

    pub fn can_mispredict(&self, position: usize) -> bool {
        use FlowControl::{ConditionalBranch, IndirectBranch, IndirectCall, Return};
        let flow = self.code.steps[position].0.decoded.flow_control();
        matches!(flow, ConditionalBranch | IndirectBranch | IndirectCall | Return)
    }

    pub fn name_ports(&self, ports: Ports) -> String {
        list(&each_port(ports).map(|port| self.port_names[port].as_str()).collect::<Vec<_>>())
    }

    /// For each input of the program, where its value comes from.
    pub fn origins(&self) -> Vec<Origin> {
        let mut origins = vec![Origin::Uop(0); self.program.inputs.len()];
        for read in &self.dataflow.reads {
            if let Some(input) = read.input {
                origins[input as usize] = read.origin;
            }
        }
        origins
    }
}

/// Whether a uop takes a port, given that rename eliminates every move that it can.
pub(super) fn executes(uop: &Uop) -> bool {
    uop.ports != 0 && !matches!(uop.role, Role::Move { .. })
}

/// Cycles from a uop's last input to its result.
pub(super) fn duration(uop: &Uop) -> i32 {
    if executes(uop) { uop.latency.into() } else { 0 }
}

/// Integer registers go by their 64-bit names, and others as they are written.
pub(super) fn register_name(register: Register) -> String {
    let register = if register.is_gpr() { register.full_register() } else { register };
    if register == Register::None { "flags".into() } else { cyclescope_asm::register_name(register).into() }
}

/// Whether a name that the user gave stands for an output. Any part of a register stands for the whole.
pub(crate) fn names_output(wanted: &str) -> impl Fn(&str) -> bool {
    let register = |name: &str| {
        Register::values().find(|&register| cyclescope_asm::register_name(register).eq_ignore_ascii_case(name))
    };
    let whole = register(wanted).map(Register::full_register);
    let parts = Register::values().filter(|part| Some(part.full_register()) == whole);
    let names: Vec<_> = parts.map(register_name).collect();
    // On a line with several instructions, a store also answers to the line alone and to its number alone.
    let names_store = move |store: Anchor| {
        Anchor::of_store(wanted).is_some_and(|wanted| wanted.covers(store))
            || wanted.eq_ignore_ascii_case(&format!("store on instruction {}", store.nth))
    };
    move |output| {
        output.eq_ignore_ascii_case(wanted)
            || names.iter().any(|name| name == output)
            || Anchor::of_store(output).is_some_and(names_store)
    }
}

/// What carries a value from one instruction to another.
pub(super) fn carrier(origin: Origin) -> String {
    match origin {
        Origin::Place(_, register) => register_name(register),
        Origin::Uop(_) | Origin::Store { .. } => "memory".into(),
    }
}
