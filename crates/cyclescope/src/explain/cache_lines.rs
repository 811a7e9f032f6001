//! Counts the 64-byte lines that one pass touches.

use super::case::Case;
use cyclescope_report::CacheLines;

/// Bytes from a first to a last, in a stream of its own unknown alignment.
type Extent = (u32, i64, i64);

pub(super) fn count(case: &Case) -> CacheLines {
    let first = case.program.instructions[0].address & !63;
    let code = case.program.instructions.iter().map(|instruction| {
        let start = i64::from(instruction.address.wrapping_sub(first) as i32);
        (0, start, start + i64::from(instruction.length) - 1)
    });
    let accesses = case.details.iter().flat_map(|details| details.load.iter().chain(&details.store));
    let data = accesses.map(|access| {
        let start = i64::from(access.offset);
        (access.stream, start, start + i64::from(access.size.max(1)) - 1)
    });
    let ((code, code_range), (data, data_range)) = (lines(code.collect()), lines(data.collect()));
    CacheLines { code, code_range, data, data_range }
}

/// The lines that the extents touch as they lie, and the fewest and most over every alignment of each stream.
fn lines(mut extents: Vec<Extent>) -> (u32, [u32; 2]) {
    extents.sort_unstable();
    let (mut aligned, mut range) = (0, [0, 0]);
    for stream in extents.chunk_by(|a, b| a.0 == b.0) {
        let shifted = |shift: i64| {
            let (mut lines, mut uncounted) = (0, i64::MIN);
            for &(_, first, last) in stream {
                let (first, end) = (((first + shift) >> 6).max(uncounted), ((last + shift) >> 6) + 1);
                lines += (end - first).max(0) as u32;
                uncounted = uncounted.max(end);
            }
            lines
        };
        let (fewest, most) =
            (0..64).map(shifted).fold((u32::MAX, 0), |(fewest, most), lines| (lines.min(fewest), lines.max(most)));
        aligned += shifted(0);
        range = [range[0] + fewest, range[1] + most];
    }
    (aligned, range)
}
