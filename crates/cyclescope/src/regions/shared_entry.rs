//! Tells apart loops that start at the same instruction.
//!
//! A block that several branches go back to heads either one loop with several paths (`if`, `continue`) or a nest of
//! loops. Some of the ways round form an inner loop if a counter decides when they end, or if they can only end by
//! going on into the rest.

use super::conditions::{Condition, Writes, condition};
use super::flow::Graph;
use super::loops::Nest;
use cyclescope_asm::Instruction;
use std::collections::HashSet;

/// A block with more ways back to it than this heads an interpreter or a state machine, which is one loop.
const MOST_LATCHES: usize = 8;

/// How often each block may be visited, on average. The bound keeps deep nests linear.
const VISITS_PER_BLOCK: usize = 64;

/// Adds to `nest` the inner loops that share their header with the loop around them.
pub(super) fn split(nest: &mut Nest, graph: &Graph, code: &[Instruction]) {
    let mut budget = VISITS_PER_BLOCK * graph.blocks.len();
    for header in 0..graph.blocks.len() {
        let latches = || nest.predecessors[header].iter().copied().filter(|&block| nest.descends(block, header));
        if !(2..=MOST_LATCHES).contains(&latches().count()) {
            continue;
        }
        let mut cycles: Vec<_> = latches().map(|latch| cycle(nest, header, latch)).collect();
        let Some(left) = budget.checked_sub(cycles.iter().map(HashSet::len).sum()) else { return };
        budget = left;
        cycles.sort_by_cached_key(HashSet::len);
        let whole: HashSet<_> = cycles.iter().flatten().copied().collect();
        let mut body = HashSet::new();
        for cycle in cycles {
            let before = body.len();
            body.extend(cycle);
            if before < body.len() && body.len() < whole.len() && is_inner_loop(graph, code, header, &body, &whole) {
                nest.add_inner_loop(header, &body);
            }
        }
    }
}

/// The blocks on any way from a header to one of the blocks that go back to it.
fn cycle(nest: &Nest, header: usize, latch: usize) -> HashSet<usize> {
    let (mut blocks, mut pending) = (HashSet::from([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if nest.descends(block, header) && blocks.insert(block) {
            pending.extend(&nest.predecessors[block]);
        }
    }
    blocks
}

fn is_inner_loop(
    graph: &Graph,
    code: &[Instruction],
    header: usize,
    body: &HashSet<usize>,
    whole: &HashSet<usize>,
) -> bool {
    let writes = body.iter().map(|&block| Writes::of(&code[graph.blocks[block].clone()]));
    let writes = writes.fold(Writes::default(), Writes::and);
    let (mut ends_at_a_latch, mut has_own_exit) = (false, false);
    for &block in body {
        let (last, successors) = (graph.blocks[block].end - 1, graph.successors[block]);
        if !code[last].decoded.is_jcc_short_or_near() && !code[last].decoded.is_loop() {
            continue;
        }
        has_own_exit |= successors.iter().any(|next| next.is_none_or(|next| !whole.contains(&next)));
        if successors.iter().flatten().any(|next| whole.contains(next) && !body.contains(next)) {
            match condition(code, last, writes) {
                Condition::Counter => return true,
                Condition::Data => ends_at_a_latch |= successors.contains(&Some(header)),
                Condition::CounterBits(_) | Condition::StackLimit { .. } => {}
            }
        }
    }
    ends_at_a_latch && !has_own_exit
}
