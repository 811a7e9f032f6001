//! Numbers and character constants, in the spellings of every dialect.

use super::{Context, Dialect};

/// The value of `word`, wrapped to 64 signed bits, if it is a number that fits in 64 bits.
pub fn number(word: &str, context: &Context) -> Option<i64> {
    let octal_zero = matches!(context.dialect, Dialect::Plain | Dialect::Gnu) && context.address.is_none();
    match word.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] | [digits @ .., b'h' | b'H'] => in_radix(digits, 16),
        digits if context.bare_hex => in_radix(digits, 16),
        [b'0', b'b' | b'B' | b'y', digits @ ..] if !digits.is_empty() => in_radix(digits, 2),
        [digits @ .., b'b' | b'B' | b'y'] => in_radix(digits, 2),
        [b'0', b'o' | b'q', digits @ ..] | [digits @ .., b'o' | b'O' | b'q' | b'Q'] => in_radix(digits, 8),
        // WinDbg's mark for decimal.
        [b'0', b'n', digits @ ..] | [digits @ .., b'd' | b'D' | b't'] => in_radix(digits, 10),
        digits @ [b'0', ..] if octal_zero => in_radix(digits, 8),
        digits => in_radix(digits, 10),
    }
}

/// The value of an address as disassemblers print it: hexadecimal, with or without a marker.
pub fn address(word: &str) -> Option<u64> {
    let ([b'0', b'x' | b'X', digits @ ..] | [digits @ .., b'h' | b'H'] | digits) = word.as_bytes();
    in_radix(digits, 16).map(|value| value as u64)
}

fn in_radix(digits: &[u8], radix: u32) -> Option<i64> {
    digits.first()?;
    let value = digits.iter().filter(|digit| !matches!(digit, b'_' | b'`')).try_fold(0_u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    });
    value.map(|value| value as i64)
}

/// The bytes of a string or character constant, given without its quotes.
pub fn unescape(text: &str) -> impl Iterator<Item = u8> {
    let mut bytes = text.bytes();
    std::iter::from_fn(move || {
        Some(match bytes.next()? {
            b'\\' => match bytes.next().unwrap_or(b'\\') {
                b'n' => b'\n',
                b't' => b'\t',
                b'r' => b'\r',
                b'b' => 0x08,
                b'f' => 0x0c,
                b'0' => 0,
                other => other,
            },
            plain => plain,
        })
    })
}
