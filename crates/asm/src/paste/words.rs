//! What single words and bare lines look like. Case never matters.

/// `text` without `prefix`, which is in lower case.
pub(super) fn strip_prefix_folded<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.as_bytes().get(..prefix.len())?.eq_ignore_ascii_case(prefix.as_bytes()).then(|| &text[prefix.len()..])
}

/// Whether `text` starts with one of `prefixes`, which are in lower case.
pub(super) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first().map(u8::to_ascii_lowercase);
    prefixes
        .iter()
        .any(|prefix| prefix.as_bytes().first() == first.as_ref() && strip_prefix_folded(text, prefix).is_some())
}

pub(super) fn find_folded(text: &str, needle: &str) -> Option<usize> {
    let needle = needle.as_bytes();
    let matches = |window: &[u8]| window[0].to_ascii_lowercase() == needle[0] && window.eq_ignore_ascii_case(needle);
    text.as_bytes().windows(needle.len()).position(matches)
}

pub(super) fn contains_folded(text: &str, needle: &str) -> bool {
    find_folded(text, needle).is_some()
}

pub(super) fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

pub(super) fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn is_decimal(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Appends the bytes that an even number of hex digits spell.
pub(super) fn push_hex(digits: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let (pairs, []) = digits.as_bytes().as_chunks::<2>() else { return None };
    for pair in pairs {
        let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
        bytes.push((high? << 4 | low?) as u8);
    }
    Some(())
}

/// The first word of `text`, and the rest without leading space.
pub(super) fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The runs of letters, digits and underscores in `text`.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(is_in_name)?..];
        let (name, after) = rest.split_at(rest.bytes().position(|byte| !is_in_name(byte)).unwrap_or(rest.len()));
        rest = after;
        Some(name)
    })
}

/// `text` up to its comment.
pub(super) fn without_comment(text: &str) -> &str {
    let bytes = text.as_bytes();
    let starts_comment = |at: usize| matches!(bytes[at..], [b';' | b'#', ..] | [b'/', b'/', ..]);
    text[..(0..bytes.len()).find(|&at| starts_comment(at)).unwrap_or(bytes.len())].trim_ascii_end()
}

/// `text` after its label, if it starts with one that holds no space.
pub(super) fn without_label(text: &str) -> &str {
    let (word, rest) = split_word(text);
    if word.ends_with(':') && !word.starts_with([';', '#']) { rest } else { text }
}

/// The size in bits of a general-purpose register, or 128 for a vector or mask register.
pub(super) fn register_bits(name: &str) -> Option<u32> {
    let mut lower = [0; 5];
    let lower = lower.get_mut(..name.len())?;
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    let is_legacy = |name: &[u8]| matches!(name, [b'a'..=b'd', b'x'] | [b's' | b'd', b'i'] | [b's' | b'b', b'p']);
    match &*lower {
        [b'r', name @ ..] if is_legacy(name) || name == b"ip" => Some(64),
        [b'e', name @ ..] if is_legacy(name) => Some(32),
        name if is_legacy(name) => Some(16),
        [b'a'..=b'd', b'l' | b'h'] | [b's' | b'd', b'i', b'l'] | [b's' | b'b', b'p', b'l'] => Some(8),
        [b'r', b'8' | b'9', suffix @ ..] | [b'r', b'1', b'0'..=b'5', suffix @ ..] => match suffix {
            [] => Some(64),
            [b'd'] => Some(32),
            [b'w'] => Some(16),
            [b'b' | b'l'] => Some(8),
            _ => None,
        },
        [b'x'..=b'z', b'm', b'm', b'0'..=b'9', ..] | [b'k', b'0'..=b'7'] | [b'm', b'm', b'0'..=b'7'] => Some(128),
        _ => None,
    }
}

pub(super) fn names_register(text: &str) -> bool {
    names(text).any(|name| register_bits(name).is_some())
}

/// The mnemonic or prefix that `text` starts with, after any label. V8 writes `REX.W` in front of it.
pub(super) fn first_word(text: &str) -> &str {
    let text = without_label(text);
    let text = strip_prefix_folded(text, "rex.w ").unwrap_or(text);
    &text[..text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b';').unwrap_or(text.len())]
}

/// Whether `text` starts as an instruction does.
pub(super) fn starts_with_mnemonic(text: &str) -> bool {
    let word = first_word(text);
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && (crate::assembler::is_mnemonic(word) || super::plan9::is_mnemonic(word))
}

/// Whether `text` reads as an instruction, perhaps a mistyped one, even among prose and lines of a program's source:
/// `add eax, 1` and `mvo eax, 1`, but not `add = 1;` or `Test the result`.
pub(super) fn is_instruction(text: &str) -> bool {
    let code = without_comment(without_label(text));
    let (word, operands) = split_word(code);
    if !word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        || operands.contains('=')
        || code.ends_with(['{', ','])
    {
        return false;
    }
    let (first, after_first) = split_word(operands);
    if !starts_with_mnemonic(code) {
        let first = first.trim_start_matches('%');
        let name = first.split_once(',').map(|(name, _)| name).or(Some(first).filter(|_| after_first.is_empty()));
        let register = name.and_then(register_bits).filter(|&bits| bits >= 32 || first.contains(','));
        return register.is_some() && !text.ends_with(';') && !starts_with_any(word, &["return", "let", "var"]);
    }
    let takes_symbol = starts_with_any(word, &["j", "call"]);
    let is_number = first.starts_with(|c: char| c.is_ascii_digit() || c == '$');
    match (operands.is_empty(), after_first.is_empty()) {
        _ if word.eq_ignore_ascii_case("int") => is_number,
        (true, _) => !text.ends_with(';'),
        (_, true) if takes_symbol || is_number || starts_with_mnemonic(first) => true,
        _ => {
            (names_register(operands) || operands.contains('[') || contains_folded(first, "short"))
                && !super::plain::is_prose(code)
        }
    }
}
