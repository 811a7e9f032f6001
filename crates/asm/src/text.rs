//! Tests and cuts on text that know nothing of assembly.

/// `text` without `prefix`, which is in lower case.
pub fn strip_prefix_folded<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.as_bytes().get(..prefix.len())?.eq_ignore_ascii_case(prefix.as_bytes()).then(|| &text[prefix.len()..])
}

/// `text` without `suffix`, in either case.
pub fn strip_suffix_folded<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (start, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(start)
}

/// Whether `text` starts with one of `prefixes`, which are in lower case.
pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first().map(u8::to_ascii_lowercase);
    prefixes
        .iter()
        .any(|prefix| prefix.as_bytes().first() == first.as_ref() && strip_prefix_folded(text, prefix).is_some())
}

pub fn find_folded(text: &str, needle: &str) -> Option<usize> {
    let needle = needle.as_bytes();
    let matches = |window: &[u8]| window[0].to_ascii_lowercase() == needle[0] && window.eq_ignore_ascii_case(needle);
    text.as_bytes().windows(needle.len()).position(matches)
}

pub fn contains_folded(text: &str, needle: &str) -> bool {
    find_folded(text, needle).is_some()
}

pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Whether `word`, exactly as it is, is one of the words of `list`.
pub fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_decimal(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The decimal digits that `text` starts with, and the rest.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// What lies between `open` and `close`, if `text` starts and ends with those.
pub fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Appends the words of `text` to `start`, with single spaces.
pub fn append_words(mut start: String, text: &str) -> String {
    start.reserve(text.len());
    for word in text.split_ascii_whitespace() {
        if !start.is_empty() {
            start.push(' ');
        }
        start.push_str(word);
    }
    start
}

/// `48 01 d8`
pub fn spaced_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// The runs of letters, digits and underscores in `text`.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(is_in_name)?..];
        let (name, after) = rest.split_at(rest.bytes().position(|byte| !is_in_name(byte)).unwrap_or(rest.len()));
        rest = after;
        Some(name)
    })
}
