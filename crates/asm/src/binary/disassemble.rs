//! One function of a binary as a listing, and the functions that it calls.

use super::{Annotations, Binary, Function};
use crate::decode::{branch_target, is_exit};
use crate::{Instruction, Label, Listing};
use iced_x86::{Decoder, DecoderOptions, Mnemonic};

/// How many callees are shown after a function, and how many bytes each may have.
const MOST_CALLEES: usize = 8;
const LARGEST_CALLEE: u64 = 512;

impl Binary {
    /// The instructions of `function`, with a label for its name. Their lines are those of [`Self::text`].
    pub fn listing(&self, function: &Function) -> Listing {
        let code = self.code_from(function.address);
        let code = code.get(..function.size as usize).unwrap_or(code);
        let mut listing = crate::decode(code, function.address);
        if let Some(end) = end_of_code(&listing) {
            listing.instructions.truncate(end);
            listing.diagnostics.clear();
        }
        listing.format = self.format;
        listing.labels.push(Label { name: function.name.clone(), line: 1, index: 0, function: true });
        let count = listing.instructions.len();
        for (instruction, line) in listing.instructions.iter_mut().zip(2..) {
            instruction.line = line;
            instruction.target = instruction.target.filter(|&target| target < count);
            if instruction.target.is_none() || instruction.decoded.is_call_near() {
                instruction.target_name = self.destination(&instruction.decoded).map(String::into_boxed_str);
            }
        }
        listing
    }

    /// `function` as objdump would show it, which [`read`](crate::read) reads back, and then its small callees.
    pub fn text(&self, function: &Function) -> String {
        self.sources().disassemble(&self.with_small_callees(&[function]), Annotations::default()).text
    }

    /// `functions`, then the small functions without loops that they call, so that those calls can be followed.
    pub fn with_small_callees<'a>(&'a self, functions: &[&'a Function]) -> Vec<&'a Function> {
        let is_straight = |callee| {
            let listing = self.listing(callee);
            let goes_back = |(index, branch): (usize, &Instruction)| branch.target.is_some_and(|to| to <= index);
            !listing.has_errors() && !listing.instructions.iter().enumerate().any(goes_back)
        };
        let mut shown = functions.to_vec();
        for function in functions {
            let most = shown.len() + MOST_CALLEES;
            for callee in self.callees(function).into_iter().filter(|callee| callee.size <= LARGEST_CALLEE) {
                shown.extend((shown.len() < most && !shown.contains(&callee) && is_straight(callee)).then_some(callee));
            }
        }
        shown
    }

    /// The functions that `function` calls or jumps to directly, in order, once for each call.
    pub fn callees(&self, function: &Function) -> Vec<&Function> {
        let leaving = self.listing(function).instructions.into_iter().filter(|it| it.target.is_none());
        leaving.filter_map(|it| self.function_starting_at(branch_target(&it.decoded)?)).collect()
    }

    /// The name of what a branch or call goes to, directly, through a stub or through a slot.
    fn destination(&self, instruction: &iced_x86::Instruction) -> Option<String> {
        let import = |address| self.imports.get(&address).map(|symbol| crate::demangle(symbol));
        let through_slot = |jump: &iced_x86::Instruction| {
            let is_indirect = jump.is_call_near_indirect() || jump.is_jmp_near_indirect();
            (is_indirect && jump.is_ip_rel_memory_operand()).then(|| import(jump.ip_rel_memory_address()))?
        };
        let Some(target) = branch_target(instruction) else { return through_slot(instruction) };
        match self.function_at(target) {
            Some(function) if function.address == target => Some(function.name.clone()),
            Some(function) => Some(format!("{}+{:#x}", function.name, target - function.address)),
            None => import(target).or_else(|| {
                let mut stub = Decoder::with_ip(64, self.code_from(target), target, DecoderOptions::NONE);
                let jump = stub.iter().find(|instruction| instruction.mnemonic() != Mnemonic::Endbr64)?;
                Some(format!("{}@plt", through_slot(&jump)?))
            }),
        }
    }
}

/// How many instructions are code, if padding or a jump table follows them.
fn end_of_code(listing: &Listing) -> Option<usize> {
    let code = &listing.instructions;
    let end = code.iter().rposition(|instruction| is_exit(&instruction.decoded))? + 1;
    let is_filler =
        |instruction: &Instruction| matches!(instruction.decoded.mnemonic(), Mnemonic::Nop | Mnemonic::Int3);
    let after = code[end - 1].decoded.next_ip();
    let is_entered = code[..end]
        .iter()
        .filter(|branch| !branch.decoded.is_call_near() && !is_exit(&branch.decoded))
        .any(|branch| branch_target(&branch.decoded) == Some(after));
    (!is_entered && (listing.has_errors() || code[end..].iter().all(is_filler))).then_some(end)
}
