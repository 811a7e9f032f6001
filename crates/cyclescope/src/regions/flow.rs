//! Where control goes after an instruction, and the functions and blocks that follow from it.

use cyclescope_asm::{Instruction, Listing};
use iced_x86::{FlowControl, Mnemonic, OpKind, Register};
use std::ops::Range;

/// What an instruction does to the flow of control. Targets are indices in the listing, or `None` outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Branch(Option<usize>),
    Jump(Option<usize>),
    /// A jump through a table, whose cases follow it.
    Switch,
    Call(Option<usize>),
    Return,
    /// A trap, or a call that never returns.
    Stop,
}

/// Whole names of functions that never return.
const FATAL_NAMES: [&str; 5] = ["abort", "exit", "_exit", "longjmp", "__clang_call_terminate"];

/// Parts of such names. Go's `morestack` does return, but only to start its caller again, which is no loop.
const FATAL_PARTS: [&str; 13] = [
    "panic",
    "_chk_fail",
    "assert_fail",
    "index_len_fail",
    "index_order_fail",
    "unwrap_failed",
    "__cxa_throw",
    "__throw_",
    "_Unwind_Resume",
    "RNGCHKFAIL",
    "ThrowHelper",
    "CORINFO_HELP_OVERFLOW",
    "morestack",
];

pub(crate) fn flow(instructions: &[Instruction], index: usize) -> Flow {
    let instruction = &instructions[index];
    let target = instruction.target.filter(|&target| target < instructions.len());
    match instruction.decoded.flow_control() {
        FlowControl::ConditionalBranch => Flow::Branch(target),
        FlowControl::UnconditionalBranch => Flow::Jump(target),
        FlowControl::IndirectBranch if is_switch(&instructions[..=index]) => Flow::Switch,
        FlowControl::IndirectBranch => Flow::Jump(None),
        FlowControl::Call | FlowControl::IndirectCall if instruction.decoded.mnemonic() == Mnemonic::Call => {
            if never_returns(instruction) {
                Flow::Stop
            } else {
                // A call that the linker has yet to fill in points at the next instruction.
                Flow::Call(target.filter(|&target| target != index + 1))
            }
        }
        FlowControl::Return => Flow::Return,
        FlowControl::Exception => Flow::Stop,
        _ if matches!(instruction.decoded.mnemonic(), Mnemonic::Int3 | Mnemonic::Hlt) => Flow::Stop,
        _ => Flow::Next,
    }
}

fn never_returns(call: &Instruction) -> bool {
    let name = call.target_name.as_deref().unwrap_or(&call.source);
    FATAL_NAMES.contains(&name.split('@').next().unwrap_or(name)) || FATAL_PARTS.iter().any(|part| name.contains(part))
}

/// Whether the indirect jump that ends `code` indexes a table of addresses, or adds an offset read from one.
fn is_switch(code: &[Instruction]) -> bool {
    let mut recent = code.iter().rev().map(|instruction| &instruction.decoded);
    recent.next().is_some_and(|jump| match jump.op0_kind() {
        OpKind::Memory => jump.memory_index() != Register::None,
        _ => recent.take(2).any(|add| add.mnemonic() == Mnemonic::Add && add.op0_register() == jump.op0_register()),
    })
}

pub(super) fn is_filler(instruction: &Instruction) -> bool {
    instruction.padding || matches!(instruction.decoded.mnemonic(), Mnemonic::Nop | Mnemonic::Int3)
}

/// Each function's name and instructions. A function starts at a label that says so, or where a call arrives.
pub(super) fn functions(listing: &Listing) -> Vec<(Option<&str>, Range<usize>)> {
    let code = &listing.instructions;
    let mut starts = vec![false; code.len() + 1];
    starts[0] = true;
    for index in 0..code.len() {
        if let Flow::Call(Some(target)) = flow(code, index) {
            starts[target] = true;
        }
    }
    for label in listing.labels.iter().filter(|label| label.function) {
        starts[label.index] = true;
    }
    let mut functions: Vec<(Option<&str>, Range<usize>)> = Vec::new();
    for start in (0..code.len()).filter(|&index| starts[index]) {
        let first = listing.labels.partition_point(|label| label.index < start);
        let here = || listing.labels[first..].iter().take_while(|label| label.index == start);
        // A snippet's first label is more often its loop's than its own.
        let label = here().filter(|label| label.function).last().or_else(|| here().next().filter(|_| start > 0));
        if let Some((_, previous)) = functions.last_mut() {
            previous.end = start;
        }
        functions.push((label.map(|label| label.name.as_str()), start..code.len()));
    }
    functions
}

/// The blocks of one function and the edges between them.
pub(super) struct Graph {
    pub blocks: Vec<Range<usize>>,
    /// For each block, the one that it falls into and the one that it branches to.
    pub successors: Vec<[Option<usize>; 2]>,
}

impl Graph {
    pub fn new(code: &[Instruction], function: Range<usize>) -> Self {
        let mut starts = vec![false; function.len() + 1];
        for index in function.clone() {
            let flow = flow(code, index);
            starts[index + 1 - function.start] |= !matches!(flow, Flow::Next | Flow::Call(_));
            if let Flow::Branch(Some(target)) | Flow::Jump(Some(target)) = flow
                && function.contains(&target)
            {
                starts[target - function.start] = true;
            }
        }
        starts[function.len()] = true;
        let ends = (function.start + 1..=function.end).filter(|end| starts[end - function.start]);
        let blocks: Vec<_> = ends.scan(function.start, |start, end| Some(std::mem::replace(start, end)..end)).collect();
        let block_at = |index: usize| function.contains(&index).then(|| blocks.partition_point(|b| b.end <= index));
        let successors = blocks.iter().map(|block| match flow(code, block.end - 1) {
            Flow::Next | Flow::Call(_) => [block_at(block.end), None],
            Flow::Branch(target) => [block_at(block.end), target.and_then(block_at)],
            Flow::Jump(target) => [None, target.and_then(block_at)],
            Flow::Switch => [None, block_at(first_case(code, block.end - 1))],
            Flow::Return | Flow::Stop => [None, None],
        });
        let mut graph = Self { successors: successors.collect(), blocks };
        graph.cut_trap_stubs(code);
        graph
    }

    /// Compilers put stubs that call a trap handler one after another. Such a call does not return into the next
    /// stub, which may jump back and so would close a false loop.
    fn cut_trap_stubs(&mut self, code: &[Instruction]) {
        let mut only_checks_enter = vec![true; self.blocks.len()];
        let mut fallen_into = vec![false; self.blocks.len()];
        fallen_into[0] = true;
        for (block, &[next, target]) in self.successors.iter().enumerate() {
            if let Some(target) = target {
                only_checks_enter[target] &= next.is_some() && target > block;
            }
        }
        for (block, range) in self.blocks.iter().enumerate() {
            let [Some(next), target] = self.successors[block] else { continue };
            let last = range.clone().rev().find(|&index| !is_filler(&code[index]));
            let is_stub = target.is_none() && !fallen_into[block] && only_checks_enter[block];
            if is_stub && only_checks_enter[next] && last.is_some_and(|last| flow(code, last) == Flow::Call(None)) {
                self.successors[block][0] = None;
            } else {
                fallen_into[next] = last.is_some() || fallen_into[block];
            }
        }
    }
}

/// The case that a switch is assumed to take: the code that follows it.
pub(crate) fn first_case(code: &[Instruction], switch: usize) -> usize {
    switch + 1 + code[switch + 1..].iter().take_while(|instruction| is_filler(instruction)).count()
}

/// For each of some nodes, whether one of `goals` can be reached from it. An edge is its target and its source.
pub(crate) fn reaching(nodes: Range<usize>, mut edges: Vec<(usize, usize)>, mut goals: Vec<usize>) -> Vec<bool> {
    edges.sort_unstable();
    let mut reaches = vec![false; nodes.len()];
    while let Some(node) = goals.pop() {
        if !std::mem::replace(&mut reaches[node - nodes.start], true) {
            let into = edges[edges.partition_point(|edge| edge.0 < node)..].iter();
            goals.extend(into.take_while(|edge| edge.0 == node).map(|edge| edge.1));
        }
    }
    reaches
}
