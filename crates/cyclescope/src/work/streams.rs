//! The arrays that a loop walks, and how many records of each an iteration covers.

use super::operations::{Operation, memory_operand};
use crate::values::{Machine, slope};
use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, Register};

/// How many iterations are executed to see what moves evenly. The first only lets the registers settle.
const PASSES: usize = 5;

/// A longer step is a placeholder's, and so comes from a register whose value is not known.
const LONGEST_STEP: u64 = 1 << 16;

/// How many instructions after a load its first use is looked for.
const REACH: usize = 128;

/// Accesses to one array that move by the same amount in each iteration.
pub(super) struct Stream {
    /// In bytes.
    pub stride: u32,
    pub stores: bool,
    pub accesses: Vec<Access>,
}

pub(super) struct Access {
    address: u64,
    pub size: u32,
    /// The bytes of each element, if the code shows that.
    pub lane: Option<u32>,
    /// Whether it may hold several elements.
    pub is_vector: bool,
    /// The first thing that is done with a loaded value, and with what constant.
    job: (String, Option<u64>),
}

/// What moves evenly in a loop.
pub(super) struct Motion {
    pub streams: Vec<Stream>,
    /// What the last branch that tests such a value tests.
    pub counter: Option<Counter>,
}

#[derive(Clone, Copy)]
pub(super) struct Counter {
    /// How far each iteration moves it.
    pub step: u32,
    /// Whether it is compared with a bound, as an index is. One that runs down to zero often counts mere iterations.
    pub has_bound: bool,
}

impl Motion {
    pub fn of(path: &[&Instruction], operations: &[Operation]) -> Self {
        let (mut machine, mut factory) = (Machine::default(), InstructionInfoFactory::new());
        machine.invents = true;
        // For each instruction and pass, its address or the result of its comparison, and that value's width.
        let mut seen = vec![[None; PASSES]; path.len()];
        for pass in 0..PASSES {
            for (instruction, seen) in path.iter().zip(&mut seen) {
                seen[pass] = match instruction.flow_control() {
                    FlowControl::ConditionalBranch => {
                        machine.comparison(instruction).map(|it| (it.values[2], it.width))
                    }
                    _ if instruction.memory_base() == Register::None
                        && instruction.memory_index() == Register::None =>
                    {
                        None
                    }
                    _ => machine.address(instruction).map(|address| (address, 64)),
                };
                machine.execute(instruction, &mut factory);
            }
        }
        let step = |position: usize| {
            let values: Vec<_> = seen[position][1..].iter().copied().collect::<Option<_>>()?;
            let step = slope((0..).zip(values.iter().map(|value| value.0)), values[0].1)?.unsigned_abs();
            (1..LONGEST_STEP).contains(&step).then_some((values[0].0, step as u32))
        };

        let (mut accesses, mut counter) = (Vec::new(), None);
        for (position, instruction) in path.iter().enumerate() {
            let Some((address, stride)) = step(position) else { continue };
            if instruction.flow_control() == FlowControl::ConditionalBranch {
                let compare = path[..position].iter().rfind(|earlier| earlier.rflags_modified() != 0);
                counter =
                    Some(Counter { step: stride, has_bound: compare.is_some_and(|it| it.mnemonic() == Mnemonic::Cmp) });
            } else if let Some(operand) = memory_operand(instruction)
                .filter(|_| instruction.memory_base() != Register::RSP || instruction.memory_index() != Register::None)
            {
                let (loads, stores) = match factory.info(instruction).op_access(operand) {
                    OpAccess::Write | OpAccess::CondWrite => (false, true),
                    OpAccess::ReadWrite | OpAccess::ReadCondWrite => (true, true),
                    _ => (true, false),
                };
                for stores in [loads.then_some(false), stores.then_some(true)].into_iter().flatten() {
                    accesses.push((stores, stride, Access::new(path, operations, position, address, stores)));
                }
            }
        }
        accesses.sort_by_cached_key(|(stores, stride, access)| (*stores, *stride, access.address));
        let mut streams: Vec<Stream> = Vec::new();
        for (stores, stride, access) in accesses {
            let is_near = |last: &Access| access.address - last.address < u64::from(stride + last.size);
            match streams.last_mut() {
                Some(it) if (it.stores, it.stride) == (stores, stride) && it.accesses.last().is_some_and(is_near) => {
                    it.accesses.push(access);
                }
                _ => streams.push(Stream { stride, stores, accesses: vec![access] }),
            }
        }
        Self { streams, counter }
    }
}

impl Access {
    fn new(path: &[&Instruction], operations: &[Operation], position: usize, address: u64, stores: bool) -> Self {
        let (instruction, size) = (path[position], path[position].memory_size().size() as u32);
        let user = if stores { None } else { first_use(path, operations, position) };
        let is_vector = size > 8
            || match user {
                Some(user) => operations[user].is_packed || path[user].mnemonic() == Mnemonic::Crc32,
                None => operations[position].is_packed && size > 2,
            };
        let lane = match user {
            Some(user) if size <= 8 || operations[user].is_packed => operations[user].lane.map(|lane| lane.min(size)),
            _ => (!is_vector).then_some(size),
        };
        let constant = |user: &Instruction| (0..user.op_count()).find_map(|operand| user.try_immediate(operand).ok());
        let job = user.filter(|_| !is_vector).map(|user| (operations[user].name.clone(), constant(path[user])));
        let is_vector = is_vector && !instruction.is_broadcast();
        Self { address, size, lane, is_vector, job: job.unwrap_or_default() }
    }

    /// Whether it loads a value that nothing computes with.
    pub fn is_copy(&self) -> bool {
        !self.is_vector && self.job.0.is_empty()
    }
}

/// The position of the first instruction that computes with what the one at `load` reads.
fn first_use(path: &[&Instruction], operations: &[Operation], load: usize) -> Option<usize> {
    let mut holders = Vec::new();
    for position in (load..load + path.len().min(REACH)).map(|position| position % path.len()) {
        let (instruction, operation) = (path[position], &operations[position]);
        let register = |operand| instruction.op_register(operand).full_register();
        let overwrites = operation.name.starts_with("mov") || (instruction.op_count() > 2 && operation.arithmetic == 0);
        let mut sources = (u32::from(overwrites)..instruction.op_count()).map(register);
        let indexes = [instruction.memory_base(), instruction.memory_index()].map(Register::full_register);
        let indexes = indexes.iter().any(|register| holders.contains(register));
        if position == load || indexes || sources.any(|source| holders.contains(&source)) {
            if operation.lane.is_some() || indexes {
                return Some(position);
            }
            holders.extend(Some(register(0)).filter(|&register| register != Register::None));
        } else if overwrites {
            holders.retain(|&holder| holder != register(0));
        }
    }
    None
}

impl Stream {
    fn offset(&self, access: &Access) -> u32 {
        ((access.address - self.accesses[0].address) % u64::from(self.stride)) as u32
    }

    /// The distinct bytes that an iteration adds.
    pub fn bytes(&self) -> u32 {
        let spans = self.accesses.iter().map(|access| self.offset(access)..self.offset(access) + access.size);
        let mut touched = vec![false; self.stride as usize];
        spans.flatten().for_each(|byte| touched[(byte % self.stride) as usize] = true);
        touched.into_iter().map(u32::from).sum()
    }

    /// The widest element that the code shows.
    pub fn lane(&self) -> Option<u32> {
        self.accesses.iter().filter_map(|access| access.lane).max()
    }

    /// How often the pattern of elements, and of what is done with each, repeats within the stride. A vector whose
    /// elements the code does not show is taken to hold ones of `lane` bytes.
    pub fn records(&self, lane: u32) -> u32 {
        // For each offset, a bit for each kind of element that starts there.
        let (mut starts, mut kinds) = (vec![0u64; self.stride as usize], Vec::new());
        let vector_lane = self.lane().unwrap_or(lane);
        for access in &self.accesses {
            let lane = if access.is_vector { vector_lane } else { access.size };
            let kind = kinds.iter().position(|&kind| kind == (lane, &access.job)).unwrap_or_else(|| {
                kinds.push((lane, &access.job));
                kinds.len() - 1
            });
            for at in (0..access.size).step_by(lane as usize) {
                starts[((self.offset(access) + at) % self.stride) as usize] |= 1 << (kind % 64);
            }
        }
        let repeats =
            |&size: &usize| starts.len().is_multiple_of(size) && starts[size..] == starts[..starts.len() - size];
        (1..starts.len()).find(repeats).map_or(1, |size| self.stride / size as u32)
    }

    /// Whether the stride could be this many records, each of which is touched.
    pub fn can_hold(&self, records: u32) -> bool {
        let (size, lane) =
            (self.stride / records, self.accesses.iter().filter(|it| !it.is_vector).map(|it| it.size).max());
        self.stride.is_multiple_of(records) && size >= lane.unwrap_or(1) && self.bytes() >= records * lane.unwrap_or(1)
    }
}
