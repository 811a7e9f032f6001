//! The uops that turn an instruction's inputs into its results.
//!
//! Models give a latency for each pair of an input and an output. The first uop makes the main result: it takes the
//! shortest of those latencies, and slower inputs reach it late. The second makes any outputs that are timed
//! differently. The other uops only take their ports.

use super::Effect;
use super::builder::Builder;
use super::dataflow::{MadeBy, NO_BYPASS, Origin, Place, Use, X87Change};
use arrayvec::ArrayVec;
use cyclescope_model::{Cost, Divider, DividerUse, Domain, Endpoint, Idiom};
use cyclescope_sim::{Ports, Role, Unit, Uop};
use iced_x86::{Mnemonic, OpKind, Register};

/// Uops of a long instruction beyond this many are taken to depend on nothing.
const DEPENDENT_UOPS: usize = 4;

/// An input of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub origin: Origin,
    pub endpoint: Endpoint,
    pub delay: i16,
}

/// Eight registers read, eight merged into, four groups of flags and a loaded value.
pub(super) type Sources = ArrayVec<Source, 21>;

impl Builder<'_> {
    /// Adds the compute uops and the instruction's writes, and leaves in `sources` what the data of its store is made
    /// of. `branch_ports` are those of a branch that is fused into the instruction.
    pub fn compute(&mut self, cost: &Cost, loaded: Option<u32>, branch_ports: Option<Ports>, sources: &mut Sources) {
        let operands = self.operands();
        self.find_sources(cost, loaded, sources);
        if let Some(base) = self.fold_constant(cost, branch_ports.is_none()) {
            self.fold(base);
        } else if operands.instruction.mnemonic() == Mnemonic::Fxch {
            let (uop, other) = (self.uop(Uop::default()), operands.instruction.op1_register().number() as u8);
            self.out.dataflow.x87_changes.push((uop, X87Change::Exchange(other)));
        } else if cost.idiom == Idiom::Zeroing || cost.compute.is_empty() {
            self.pass_on(sources, loaded, branch_ports);
        } else {
            let stored = self.execute(cost, sources, branch_ports);
            sources.clear();
            sources.extend(stored);
        }
    }

    fn find_sources(&mut self, cost: &Cost, loaded: Option<u32>, sources: &mut Sources) {
        let operands = self.operands();
        let instruction = &operands.instruction;
        let mut add = |origin, endpoint| sources.push(Source { origin, endpoint, delay: 0 });
        let repeated = match cost.idiom {
            Idiom::None => Register::None,
            _ => operands
                .reads
                .iter()
                .rfind(|read| matches!(read.endpoint, Endpoint::Operand(_)))
                .map_or(Register::None, |read| read.register),
        };
        for read in operands.reads.iter().filter(|read| {
            read.register != repeated
                || (read.endpoint == Endpoint::Operand(0) && instruction.op_mask() != Register::None)
        }) {
            add(self.source(read.register), read.endpoint);
        }
        for write in &operands.writes {
            let partial = write.register.is_gpr() && write.register.size() < 4;
            let blends = self.blended_register() == Some(write.register);
            let falsely = cost.false_dependency && write.endpoint == Endpoint::Operand(0);
            let read = operands.reads.iter().any(|read| read.register == write.register && read.register != repeated);
            if (partial || falsely || blends) && !read {
                add(self.source(write.register), write.endpoint);
                if !blends {
                    self.note(if partial { Effect::PartialWrite } else { Effect::FalseDependency });
                }
            }
        }
        Place::flags(operands.flags_read).for_each(|place| add(Origin::Place(place, Register::None), Endpoint::Flags));
        if let Some(uop) = loaded {
            add(Origin::Uop(uop), operands.load.map_or(Endpoint::Operand(0), |memory| memory.endpoint));
        }
        if let Some(merged) = self.skipped_merge() {
            sources.retain(|source| source.endpoint != merged);
        }
        match cost.idiom {
            Idiom::None => {}
            Idiom::BreaksDependency => self.note(Effect::BreaksDependency),
            Idiom::Zeroing => self.note(Effect::ZeroingIdiom),
        }
    }

    /// Gives the latest uop those of the instruction's results for which `delay` has a figure.
    fn write_results(&mut self, made_by: MadeBy, delay: &dyn Fn(Endpoint) -> Option<i16>) {
        let operands = self.operands();
        for (write, delay) in operands.writes.iter().filter_map(|write| Some((write, delay(write.endpoint)?))) {
            self.write(self.destination(write.register), write.register, delay, made_by);
        }
        if let Some(delay) = (operands.flags_written != 0).then(|| delay(Endpoint::Flags)).flatten() {
            Place::flags(operands.flags_written)
                .for_each(|place| self.write(place, Register::None, delay, MadeBy::Unit(Domain::None)));
        }
    }

    /// Makes the latest uop push or pop as the instruction does. iced-x86 does not list a pushed register as written.
    fn move_x87_stack(&mut self, made_by: MadeBy) {
        let increment = self.operands().instruction.fpu_stack_increment_info().increment();
        let (uop, change) = (self.latest_uop(), if increment < 0 { X87Change::Push } else { X87Change::Pop });
        self.out.dataflow.x87_changes.extend((0..increment.abs()).map(|_| (uop, change)));
        if increment < 0 {
            self.write(Place::of(Register::ST0), Register::ST0, 0, made_by);
        }
    }

    /// An instruction without compute uops: its results are there as soon as its inputs are.
    fn pass_on(&mut self, sources: &Sources, loaded: Option<u32>, branch_ports: Option<Ports>) {
        let operands = self.operands();
        if operands.writes.is_empty() && operands.flags_written == 0 {
            return;
        }
        if loaded.is_none() || sources.len() > 1 {
            self.uop(Uop { ports: branch_ports.unwrap_or(0), latency: 1, ..Uop::default() });
            sources.iter().for_each(|source| self.read(source.origin, 0, NO_BYPASS));
        }
        let plain = loaded.is_some() && matches!(operands.instruction.mnemonic(), Mnemonic::Mov | Mnemonic::Pop);
        self.write_results(if plain { MadeBy::Load } else { MadeBy::Unit(Domain::None) }, &|_| Some(0));
        self.move_x87_stack(MadeBy::Unit(Domain::None));
    }

    /// Adds the compute uops, and returns the source of the store's data, if there is a store.
    fn execute(&mut self, cost: &Cost, sources: &Sources, branch_ports: Option<Ports>) -> Option<Source> {
        let operands = self.operands();
        let store_endpoint = operands.store.map(|memory| memory.endpoint);
        let result = operands.writes.first().map(|write| write.endpoint).or(store_endpoint).unwrap_or(Endpoint::Flags);
        let mut outputs = operands
            .writes
            .iter()
            .map(|write| write.endpoint)
            .chain((operands.flags_written != 0).then_some(Endpoint::Flags));
        let differs = |output: Endpoint| {
            !cost.has_uniform_latency()
                && sources
                    .iter()
                    .any(|source| cost.latency(source.endpoint, output) != cost.latency(source.endpoint, result))
        };
        let uops = cost.compute.iter().flat_map(|uops| std::iter::repeat_n(uops, uops.count.into()));
        let second = outputs.find(|&output| differs(output)).filter(|_| uops.clone().nth(1).is_some());
        let of_second = |output: Endpoint| second.is_some() && differs(output) && Some(output) != store_endpoint;

        let role = self.move_role(cost);
        let made_by = match role {
            Role::Compute if self.adds_floats() => MadeBy::FloatAdder,
            Role::Compute => MadeBy::Unit(cost.result_domain),
            _ => MadeBy::Copy,
        };
        let mut stored = None;
        for (index, uops) in uops.enumerate() {
            let mut uop = Uop {
                ports: self.open_ports(uops.ports.0),
                latency: 1,
                blocks_port: uops.busy.saturating_sub(1).into(),
                ..Uop::default()
            };
            let output = match index {
                0 => Some(result),
                1 => second,
                _ => None,
            };
            let Some(output) = output else {
                self.uop(uop);
                sources
                    .iter()
                    .filter(|_| index < DEPENDENT_UOPS)
                    .for_each(|source| self.read(source.origin, 0, NO_BYPASS));
                continue;
            };
            let (latency, timed) = self.timing(cost, sources, output);
            uop.latency = latency;
            if index == 0 {
                (uop.ports, uop.role) = (branch_ports.unwrap_or(uop.ports), role);
                if let Some(DividerUse { unit, cycles }) = cost.divider {
                    uop.holds
                        .set(if unit == Divider::Integer { Unit::IntegerDivider } else { Unit::FloatDivider }, cycles);
                }
            }
            let producer = self.uop(uop);
            let taken_as = if role == Role::Compute { self.use_of_inputs(cost) } else { NO_BYPASS };
            for source in &timed {
                // The adder's shortcut leads to its addends, and not to the old value that a mask merges in.
                let merges =
                    taken_as == Use::FloatAdder && source.endpoint == result && operands.instruction.has_op_mask();
                self.read(source.origin, source.delay, if merges { Use::Unit(cost.input_domain) } else { taken_as });
            }
            let delay = |endpoint: Endpoint| {
                let delays = timed
                    .iter()
                    .map(|source| cost.latency(source.endpoint, endpoint) as i16 - source.delay - latency as i16);
                if endpoint == output || cost.has_uniform_latency() { 0 } else { delays.max().unwrap_or(0) }
            };
            self.write_results(made_by, &|endpoint| (of_second(endpoint) == (index == 1)).then(|| delay(endpoint)));
            if index == 0 {
                self.move_x87_stack(made_by);
                stored = store_endpoint.map(|endpoint| Source {
                    origin: Origin::Uop(producer),
                    endpoint,
                    delay: delay(endpoint),
                });
            }
        }
        stored
    }

    /// The latency of the uop that makes an output, and the inputs that it waits for, each with its delay.
    fn timing(&self, cost: &Cost, sources: &Sources, output: Endpoint) -> (u16, Sources) {
        if cost.has_uniform_latency() || sources.is_empty() {
            return (cost.max_latency().max(1), sources.clone());
        }
        let mut timed: Sources = sources
            .iter()
            .map(|&source| Source { delay: cost.latency(source.endpoint, output) as i16, ..source })
            .collect();
        // Flags that reach an output in no time only pass by it, as in a shift by `cl`.
        timed.retain(|source| source.delay > 0 || source.endpoint != Endpoint::Flags);
        let instruction = &self.operands().instruction;
        let wide_lea = instruction.mnemonic() == Mnemonic::Lea && instruction.op0_register().size() >= 4;
        if self.core.quirks.lea_adds_index_last && wide_lea && instruction.memory_index() != Register::None {
            // The index is the last register that is read.
            timed.last_mut().into_iter().for_each(|index| index.delay = 1);
        }
        let latency = timed.iter().map(|source| source.delay).filter(|&delay| delay > 0).min().unwrap_or(1);
        timed.iter_mut().for_each(|source| source.delay -= latency);
        (latency as u16, timed)
    }

    fn use_of_inputs(&self, cost: &Cost) -> Use {
        let operands = self.operands();
        let shifts = operands.shifts_by_cl()
            || matches!(operands.instruction.mnemonic(), Mnemonic::Shlx | Mnemonic::Shrx | Mnemonic::Sarx);
        match shifts {
            true => Use::Shift,
            false if self.adds_floats() => Use::FloatAdder,
            false => Use::Unit(cost.input_domain),
        }
    }

    /// Whether the current instruction runs on a floating-point adder that has a shortcut to itself.
    fn adds_floats(&self) -> bool {
        use Mnemonic::*;
        self.core.quirks.add_to_add_saving > 0
            && matches!(
                self.operands().instruction.mnemonic(),
                Addps
                    | Addpd
                    | Addss
                    | Addsd
                    | Subps
                    | Subpd
                    | Subss
                    | Subsd
                    | Addsubps
                    | Addsubpd
                    | Vaddps
                    | Vaddpd
                    | Vaddss
                    | Vaddsd
                    | Vsubps
                    | Vsubpd
                    | Vsubss
                    | Vsubsd
                    | Vaddsubps
                    | Vaddsubpd
            )
    }

    /// Those of a compute uop's ports that the rest of the region leaves to it.
    fn open_ports(&self, ports: Ports) -> Ports {
        let open = ports & !self.closed_ports;
        if open != ports && open != 0 && self.operands().uses_vector_unit() {
            open
        } else {
            self.branch_ports(self.position, ports)
        }
    }

    fn move_role(&mut self, cost: &Cost) -> Role {
        let instruction = &self.operands().instruction;
        if !cost.eliminable_move || self.settings.no_move_elimination {
            return Role::Compute;
        }
        let [to, from] =
            [instruction.op0_register(), instruction.op1_register()].map(|register| Place::of(register).movable());
        let (Some(from), Some(to)) = (from, to) else { return Role::Compute };
        self.note(Effect::EliminableMove);
        Role::Move { from, to }
    }

    /// The register, or `Register::None`, to which rename adds a constant in place of executing the instruction. Once the
    /// constants that it has added to a register outgrow their field, the instruction executes and clears it.
    fn fold_constant(&mut self, cost: &Cost, may_fold: bool) -> Option<Register> {
        let limit = i64::from(self.core.quirks.folded_immediate_limit);
        if limit == 0 {
            return None;
        }
        let pending = |base: Register| if base == Register::None { 0 } else { self.folded[base.number()] };
        let addition =
            self.constant_addition(cost).map(|(base, constant)| (base, pending(base).wrapping_add(constant)));
        let folded = addition.filter(|(_, sum)| may_fold && (-limit..limit).contains(sum));
        for write in self.operands().writes.iter().filter(|write| write.register.is_gpr()) {
            self.folded[write.register.full_register().number()] = folded.map_or(0, |(_, sum)| sum);
        }
        folded.map(|(base, _)| base)
    }

    /// The register and the constant that the current instruction adds, if it is of a kind that rename can do.
    fn constant_addition(&self, cost: &Cost) -> Option<(Register, i64)> {
        let instruction = &self.operands().instruction;
        if instruction.op0_kind() != OpKind::Register || !instruction.op0_register().is_gpr64() {
            return None;
        }
        let (base, constant) = match instruction.mnemonic() {
            Mnemonic::Inc | Mnemonic::Dec if cost.folded_at_rename => (instruction.op0_register(), 1),
            Mnemonic::Add | Mnemonic::Sub => (instruction.op0_register(), instruction.try_immediate(1).ok()?),
            Mnemonic::Mov if instruction.op1_kind() == OpKind::Immediate32to64 => {
                (Register::None, instruction.immediate(1))
            }
            Mnemonic::Lea
                if cost.folded_at_rename
                    && instruction.memory_base().is_gpr64()
                    && instruction.memory_index() == Register::None =>
            {
                (instruction.memory_base(), instruction.memory_displacement64())
            }
            _ => return None,
        };
        let subtracts = matches!(instruction.mnemonic(), Mnemonic::Sub | Mnemonic::Dec);
        Some((base, if subtracts { constant.wrapping_neg() } else { constant } as i64))
    }

    fn fold(&mut self, base: Register) {
        self.note(Effect::FoldedImmediate);
        self.uop(Uop::default());
        if base != Register::None {
            self.read(self.source(base), 0, NO_BYPASS);
        }
        self.write_results(MadeBy::Folding, &|endpoint| Some((endpoint == Endpoint::Flags).into()));
    }
}
