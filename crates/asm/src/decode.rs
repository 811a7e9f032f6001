//! Machine code to instructions.

use crate::text::spaced_hex;
use crate::{Diagnostic, Instruction, Listing, Span};
use iced_x86::{Decoder, DecoderError, DecoderOptions, FlowControl, OpKind};

pub(crate) const APX_BYTES: &str = "are APX, or else not an x86-64 instruction";

/// Decodes machine code that starts at `address`. Stops with an error at the first bytes that are no instruction.
pub fn decode(bytes: &[u8], address: u64) -> Listing {
    let mut listing = Listing { format: "machine code", ..Listing::default() };
    listing.instructions.reserve(bytes.len() / 3 + 1);
    if let Err(message) = decode_each(bytes, address, |instruction| listing.instructions.push(instruction)) {
        listing.diagnostics.push(Diagnostic::error(Span::default(), message));
    }
    let instructions = &mut listing.instructions;
    for index in 0..instructions.len() {
        instructions[index].target = branch_target(&instructions[index].decoded)
            .and_then(|target| instructions.binary_search_by_key(&target, |other| other.address).ok());
    }
    listing
}

/// Hands each instruction in `bytes` to `take`, up to the first that is invalid.
pub(crate) fn decode_each(bytes: &[u8], address: u64, mut take: impl FnMut(Instruction)) -> Result<(), String> {
    let mut decoder = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE);
    while decoder.can_decode() {
        let start = decoder.position();
        let decoded = decoder.decode();
        let code = &bytes[start..decoder.position()];
        if decoded.is_invalid() {
            // The decoder also runs out of bytes while it skips an invalid opcode.
            let completed = [code, &[0; 15]].concat();
            let is_cut = decoder.last_error() == DecoderError::NoMoreBytes
                && !Decoder::new(64, &completed, DecoderOptions::NONE).decode().is_invalid();
            let cause = match bytes[start..] {
                _ if is_cut => "stop in the middle of an instruction",
                // The prefix REX2, and EVEX with map 4.
                [0xd5, _, _, ..] => APX_BYTES,
                [0x62, map, _, _, _, ..] if map & 7 == 4 => APX_BYTES,
                _ => "are not an x86-64 instruction",
            };
            return Err(format!("the bytes `{}` at offset {start} {cause}", spaced_hex(code)));
        }
        take(Instruction {
            address: decoded.ip(),
            bytes: code.iter().copied().collect(),
            decoded,
            ..Instruction::default()
        });
    }
    Ok(())
}

/// Whether `instruction` always passes control elsewhere: it jumps, returns or faults.
pub(crate) fn is_exit(instruction: &iced_x86::Instruction) -> bool {
    use FlowControl::{Exception, IndirectBranch, Return, UnconditionalBranch};
    matches!(instruction.flow_control(), UnconditionalBranch | IndirectBranch | Return | Exception)
}

/// Where a direct branch or call goes.
pub(crate) fn branch_target(instruction: &iced_x86::Instruction) -> Option<u64> {
    (instruction.op0_kind() == OpKind::NearBranch64).then(|| instruction.near_branch64())
}
