//! Groups a path's accesses into arrays, and counts the lines of each that an iteration moves.

use super::scatter::{self, Scatter, UNBOUNDED};
use crate::lower::addresses::Address;
use crate::lower::operands::Operands;
use crate::lower::{Fit, PathFacts};
use cyclescope_report::Pattern;
use iced_x86::{Mnemonic, Register};

pub(super) const LINE: f64 = 64.0;

/// Accesses from one base that lie further apart than this are in different arrays, or in rows that count as such.
const FARTHEST_NEIGHBOUR: i64 = 4096;

/// The longest stride that hardware prefetchers follow.
const LONGEST_PREFETCHED: f64 = 2048.0;

/// Accesses that share their cache lines.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub pattern: Pattern,
    /// What a stream advances in an iteration, if that is known.
    pub stride: Option<f64>,
    /// The bytes that an index can reach, if the code bounds it.
    pub reach: Option<f64>,
    /// In the order of their offsets.
    pub accesses: Vec<Access>,
    /// Whether hardware or software asks for its lines before they are needed.
    pub is_prefetched: bool,
    pub lines: Lines,
}

/// New lines per iteration.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lines {
    pub read: f64,
    /// By ordinary stores.
    pub written: f64,
    /// Those of `written` that are not read, and so are fetched only to be written.
    pub fetched: f64,
    /// By non-temporal stores, which fetch nothing and go to memory.
    pub bypassing: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub position: usize,
    pub kind: Kind,
    address: Address,
    size: u16,
    /// A prefetch is taken to run ahead of the access with the same base.
    base: Register,
    /// How many places it touches: more than one for a gather or a scatter.
    elements: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Load,
    /// A load that gets its value from an earlier store.
    Forwarded,
    Prefetch,
    Store,
    NonTemporalStore,
}

/// `even` tells for each position whether its load and its store move by the same amount in every iteration.
pub(crate) fn find_arrays(region: &PathFacts, even: &[[bool; 2]]) -> Vec<Array> {
    let scatters = scatter::find(region, &|position| region.addresses[position].load.stride != Default::default());
    let mut singles = Vec::new();
    for (position, operands) in region.operands.iter().enumerate() {
        let addresses = region.addresses[position];
        for (side, (memory, address)) in
            [(operands.load, addresses.load), (operands.store, addresses.store)].into_iter().enumerate()
        {
            let Some(memory) = memory else { continue };
            let elements = gathered(operands);
            let kind = if side == 0 { load_kind(region, position, memory.size) } else { store_kind(operands) };
            let access = Access { position, kind, address, size: memory.size.max(1), base: memory.base, elements };
            let scatter = scatters[position][side];
            let is_even = even[position][side] && !scatter.follows_data;
            singles.push(Array::of(access, (!is_even).then_some(scatter)));
        }
    }
    singles.sort_by_cached_key(|array| {
        let Address { start, stride } = array.accesses[0].address;
        (start.unknown, stride.unknown, stride.offset, start.offset)
    });
    let mut arrays: Vec<Array> = Vec::new();
    for single in singles {
        match arrays.last_mut().filter(|array| array.is_near(&single.accesses[0])) {
            Some(array) => {
                array.pattern = array.pattern.max(single.pattern);
                array.accesses.extend(single.accesses);
            }
            None => arrays.push(single),
        }
    }
    attach_prefetches(&mut arrays);
    arrays.iter_mut().for_each(Array::count_lines);
    arrays.sort_by_cached_key(|array| array.positions().min());
    arrays
}

fn load_kind(region: &PathFacts, position: usize, size: u16) -> Kind {
    let first = region.dependences.partition_point(|&(load, _)| load < position);
    match region.dependences.get(first) {
        _ if size == 0 => Kind::Prefetch,
        Some(&(load, store)) if load == position && !matches!(store.fit, Fit::Partial | Fit::SameWord) => {
            Kind::Forwarded
        }
        _ => Kind::Load,
    }
}

fn store_kind(operands: &Operands) -> Kind {
    use Mnemonic::{Movntdq, Movnti, Movntpd, Movntps, Movntq, Vmovntdq, Vmovntpd, Vmovntps};
    match operands.instruction.mnemonic() {
        Movnti | Movntq | Movntdq | Movntps | Movntpd | Vmovntdq | Vmovntps | Vmovntpd => Kind::NonTemporalStore,
        _ => Kind::Store,
    }
}

/// The elements of a gather or a scatter, else 1.
fn gathered(operands: &Operands) -> u32 {
    let instruction = &operands.instruction;
    let Some(is_wide) = instruction.vsib() else { return 1 };
    let data = instruction.op0_register().size().max(instruction.op1_register().size());
    (instruction.memory_index().size() / if is_wide { 8 } else { 4 }).min(data / instruction.memory_size().size())
        as u32
}

/// Gives the prefetches that run ahead of another array to that array.
fn attach_prefetches(arrays: &mut Vec<Array>) {
    let only_prefetches = |array: &mut Array| array.accesses.iter().all(|access| access.kind == Kind::Prefetch);
    let ahead: Vec<_> = arrays.extract_if(.., only_prefetches).collect();
    for prefetches in ahead {
        let Access { address, base, .. } = prefetches.accesses[0];
        let is_target = |array: &&mut Array| {
            let moves_alike = |it: &Access| it.address.stride == address.stride || !array.is_prefetched;
            array.pattern == prefetches.pattern && array.accesses.iter().any(|it| it.base == base && moves_alike(it))
        };
        match arrays.iter_mut().find(is_target) {
            Some(array) => {
                let address = array.accesses[0].address;
                array.accesses.extend(prefetches.accesses.into_iter().map(|access| Access { address, ..access }));
                array.is_prefetched = true;
            }
            None => arrays.push(prefetches),
        }
    }
}

impl Array {
    /// An array of one access. It has a `scatter` unless it moves evenly.
    fn of(access: Access, scatter: Option<Scatter>) -> Self {
        let step = access.address.stride;
        let (pattern, stride, reach) = match scatter {
            None if step == Default::default() => (Pattern::Fixed, None, None),
            None => (Pattern::Stream, (step.unknown == 0).then(|| step.offset.unsigned_abs() as f64), None),
            Some(Scatter { width, growth, .. })
                if width < UNBOUNDED && growth > 0.0 && growth < 2.0 * LONGEST_PREFETCHED && access.elements == 1 =>
            {
                (Pattern::Stream, Some(growth / 2.0), None)
            }
            Some(Scatter { width, growth, follows_data, chases }) => {
                let is_bounded = width < UNBOUNDED && if width < LINE { follows_data } else { growth == 0.0 };
                (if chases { Pattern::Chase } else { Pattern::Indexed }, None, is_bounded.then_some(width))
            }
        };
        let is_prefetched = stride.is_some_and(|stride| stride <= LONGEST_PREFETCHED);
        Self { pattern, stride, reach, accesses: vec![access], is_prefetched, lines: Lines::default() }
    }

    fn is_near(&self, access: &Access) -> bool {
        let (last, next) = (self.accesses[self.accesses.len() - 1], access.address);
        (last.address.start.unknown, last.address.stride) == (next.start.unknown, next.stride)
            && next.start.offset.wrapping_sub(last.address.start.offset) <= FARTHEST_NEIGHBOUR
            && (last.elements == 1 && access.elements == 1 || last.position == access.position)
    }

    /// The positions of its instructions. One that loads and stores comes twice.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.accesses.iter().map(|access| access.position)
    }

    fn count_lines(&mut self) {
        use Kind::{Forwarded, Load, NonTemporalStore, Prefetch, Store};
        let lines =
            |kinds: &[Kind]| self.lines_of(self.accesses.iter().filter(|it| kinds.contains(&it.kind)).collect());
        let read = lines(&[Load, Prefetch]);
        let fetched = lines(&[Load, Prefetch, Forwarded, Store]) - read;
        self.lines = Lines { read, written: lines(&[Store]), fetched, bypassing: lines(&[NonTemporalStore]) };
    }

    /// The new lines that some of its accesses touch in an iteration, if its base is aligned.
    fn lines_of(&self, accesses: Vec<&Access>) -> f64 {
        let Some(first) = accesses.first() else { return 0.0 };
        let step = first.address.stride;
        if let Some(stride) = self.stride.filter(|&stride| stride <= LINE || step.unknown != 0) {
            return stride / LINE;
        }
        // A stream is back at the same place in a line after some iterations, and its lines form a ring that long.
        let stride = if self.stride.is_some() { step.offset.unsigned_abs().min(1 << 32) as i64 } else { 1 << 32 };
        let period = 64 >> stride.trailing_zeros().min(6);
        let mut lines = Vec::new();
        for (access, iteration) in accesses.iter().flat_map(|it| (0..period).map(move |iteration| (it, iteration))) {
            let start = access.address.start.offset.wrapping_add(iteration * stride);
            let ends = [start, start.wrapping_add(i64::from(access.size) - 1)];
            lines.extend(ends.map(|byte| byte.rem_euclid(period * stride) as u64 / 64));
        }
        lines.sort_unstable();
        lines.dedup();
        lines.len() as f64 / period as f64 * f64::from(first.elements)
    }
}
