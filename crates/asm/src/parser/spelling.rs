//! The likely fix for a typo.

use super::registers::register;
use super::{keyword, quote};
use crate::encoder::Mnemonic;

/// Mnemonics that win a tie as the fix for a typo.
const COMMON: &str = "mov add sub cmp lea and xor test jmp jne jnz call ret push pop imul inc dec shl shr movzx nop neg \
                      bswap popcnt cdq cqo leave pause syscall lfence vzeroupper";

/// The cost of turning `typed` into `meant`: 2 for a wrong, missing or extra letter, and 1 for the commonest slips,
/// a doubled letter and two letters swapped.
fn distance(typed: &[u8], meant: &[u8]) -> usize {
    let mut rows = [[0; 26]; 3];
    for i in 0..=typed.len() {
        rows.rotate_left(1);
        for j in 0..=meant.len() {
            let [two_above, above, row] = &mut rows;
            row[j] = if i == 0 || j == 0 {
                2 * (i + j)
            } else {
                let doubled = i > 1 && typed[i - 1] == typed[i - 2];
                let swapped = i > 1 && j > 1 && typed[i - 1] == meant[j - 2] && typed[i - 2] == meant[j - 1];
                (above[j - 1] + 2 * usize::from(typed[i - 1] != meant[j - 1]))
                    .min(above[j] + 2 - usize::from(doubled))
                    .min(row[j - 1] + 2)
                    .min(if swapped { two_above[j - 2] + 1 } else { usize::MAX })
            };
        }
    }
    rows[2][meant.len()]
}

/// The candidate nearest to `typed` if any is near: one slip away, or two in a long word. The first wins a tie.
pub fn closest<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = keyword(typed);
    let limit = if typed.len() < 7 { 2 } else { 4 };
    candidates
        .filter(|candidate| (2..=24).contains(&candidate.len()) && candidate.len().abs_diff(typed.len()) <= limit / 2)
        .map(|candidate| (distance(typed.as_bytes(), keyword(candidate).as_bytes()), candidate))
        .filter(|(distance, _)| *distance <= limit && !typed.is_empty())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The mnemonic nearest to `typed` among those that `suits`.
pub fn closest_mnemonic(typed: &str, suits: &dyn Fn(Mnemonic) -> bool) -> Option<&'static str> {
    let candidates = COMMON.split(' ').filter_map(Mnemonic::find).chain(Mnemonic::all());
    closest(typed, &mut candidates.filter(|mnemonic| suits(*mnemonic)).map(Mnemonic::name))
}

/// Whether `word` is more likely a typo than a name. Unlike a search of all mnemonics, it is quick.
pub fn is_near_common_mnemonic(word: &str) -> bool {
    closest(word, &mut COMMON.split(' ')).is_some()
}

/// What is wrong with `name`, if it looks like a register but is none.
pub fn mistyped_register(name: &str) -> Option<String> {
    const USUAL: &str = "rax rcx rdx rbx rsi rdi rsp rbp rip eax ecx edx ebx esi edi esp ebp";
    if name.len() > 6 || !name.starts_with(['r', 'e', 'x', 'y', 'z', 'k', 'R', 'E', 'X', 'Y', 'Z']) {
        return None;
    }
    let lower = keyword(name);
    let (stem, digits) = lower.split_at(lower.find(|letter: char| letter.is_ascii_digit()).unwrap_or(lower.len()));
    let number = digits.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let fix = |fix: &str| Some(format!("did you mean `{fix}`?")).filter(|_| register(fix).is_some());
    let hint = match (stem, number.parse::<u8>()) {
        ("r", Ok(16..32)) => "the registers of APX are not supported".to_owned(),
        ("r", Ok(8..16)) => fix(&format!("r{number}d"))?,
        ("r", Ok(_)) => "the numbered ones are `r8` to `r15`".to_owned(),
        ("e", Ok(_)) => fix(&format!("r{number}d"))?,
        ("k", Ok(_)) => "the masks are `k0` to `k7`".to_owned(),
        ("xmm" | "ymm" | "zmm", _) => format!("there are `{stem}0` to `{stem}31`"),
        (_, Ok(_)) => fix(&format!("{}{number}", closest(stem, &mut ["xmm", "ymm", "zmm"].into_iter())?))?,
        _ => fix(closest(stem, &mut USUAL.split(' ').filter(|usual| usual[..1] == stem[..1]))?)?,
    };
    Some(format!("unknown register {}; {hint}", quote(name)))
}
