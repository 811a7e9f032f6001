//! Names that tools put in the place of addresses, respelled so that the assembler can resolve them.

use super::words::split_field;
use crate::text::{is_hex, starts_with_any, strip_prefix_folded};

/// A jump to one of IDA's or Ghidra's labels, which spell their address and may not be in the paste.
pub(super) fn with_numeric_target(code: &str) -> Option<String> {
    let (jump, label) = code.starts_with(['j', 'J']).then(|| code.rsplit_once([' ', '\t']))??;
    let digits = ["loc_", "locret_", "lab_"].iter().find_map(|prefix| strip_prefix_folded(label, prefix))?;
    is_hex(digits).then(|| format!("{jump} 0x{digits}"))
}

/// perf's window gives an `offset` only to the targets of branches, which become labels of the `function`th function
/// here. It also shows a variable's name without the `(%rip)`.
pub(super) fn for_perf(code: &str, offset: Option<&str>, function: usize) -> Option<String> {
    let label = offset.map(|offset| format!(".L{function}_{offset}: "));
    let (mnemonic, operands) = split_field(code);
    let is_variable = |operand: &&str| {
        operand.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !operand.contains(['(', ' ', '%'])
    };
    let statement = if starts_with_any(mnemonic, &["j", "loop", "call"]) {
        is_hex(operands).then(|| format!("{mnemonic} .L{function}_{operands}"))
    } else {
        let variable = operands.split(',').find(is_variable).filter(|_| operands.contains(['%', '$']));
        variable.map(|name| format!("{mnemonic} {}", operands.replacen(name, &format!("{name}(%rip)"), 1)))
    };
    (label.is_some() || statement.is_some()).then(|| label.unwrap_or_default() + statement.as_deref().unwrap_or(code))
}
