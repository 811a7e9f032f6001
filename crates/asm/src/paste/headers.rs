//! The lines with which tools announce a function.

use super::row::Row;
use super::transcript::Transcript;
use super::words::split_field;
use crate::text::{contains_folded, find_folded, is_decimal, starts_with_any, strip_prefix_folded};

/// Headers that are a fixed text, then the name, then one of the given ends or the end of the line.
const INTRODUCTIONS: [(&str, &[&str]); 7] = [
    ("dump of assembler code for function ", &[]),
    ("; assembly listing for method ", &[" (", "\t("]),
    ("name = ", &[]),
    ("routine ======================== ", &[" in "]),
    ("text ", &["(sb)"]),
    ("text\t", &["(sb)"]),
    ("....[", &["]"]),
];

/// Records the function that `row` announces, and says whether it does.
pub(super) fn note(row: &Row, transcript: &mut Transcript) -> bool {
    function_name(row).map(|name| transcript.functions.push((row.line.number, name))).is_some()
}

pub(super) fn function_name(row: &Row) -> Option<String> {
    let text = row.text.text;

    // objdump's `1180 <mix>:`, and the first line of gdb's `x/i`.
    if let Some(place) = row.place() {
        let is_whole_line = text.is_empty() && row.columns.ends_with(">:");
        let has_offset =
            place.rsplit_once(['+', '-']).is_some_and(|(_, offset)| offset.starts_with(|c: char| c.is_ascii_digit()));
        return ((is_whole_line || !has_offset) && !is_local(place) && !starts_with_any(place, &["rep "]))
            .then(|| place.to_owned());
    }
    // Most comments of a JIT log start so.
    if row.is_statement || text.is_empty() || starts_with_any(text, &[";*", "; -", ";;", ";  "]) {
        return None;
    }
    if starts_with_any(row.line.text, &["--- optimized code", "--- code"]) {
        return Some("anonymous".to_owned());
    }
    let name = introduced(text).or_else(|| labelled(text)).or_else(|| compiled(text));
    name.map(str::to_owned).or_else(|| java_method(text)).filter(|name| !name.is_empty())
}

fn is_local(name: &str) -> bool {
    is_decimal(name.trim_start_matches(['L', 'l'])) || starts_with_any(name, &[".l"])
}

fn introduced(text: &str) -> Option<&str> {
    let (start, name, ends) =
        INTRODUCTIONS.iter().find_map(|&(start, ends)| Some((start, strip_prefix_folded(text, start)?, ends)))?;
    let end = ends.iter().find_map(|end| find_folded(name, end));
    let name = name[..end.unwrap_or(name.len())].trim_ascii().trim_end_matches(':');
    let is_sure = match start.as_bytes()[0] {
        b't' => end.is_some(),
        b'n' => !name.contains([';', '(']) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '"'),
        b'.' => starts_with_any(name, &["hottest region "]),
        _ => true,
    };
    is_sure.then_some(name)
}

/// Headers in the form of a label or a declaration.
fn labelled(text: &str) -> Option<&str> {
    if let Some(name) = text.strip_prefix('<').and_then(|text| text.strip_suffix(">:")) {
        return Some(name).filter(|name| !is_local(name));
    }
    let (first, rest) = split_field(text);
    // lldb's ``module`name:`` and WinDbg's `module!name:`, which adds an offset for each later block.
    if let Some(at) = first.find(['`', '!']).filter(|&at| at > 0 && !first[..at].contains([';', ':', '#', '"'])) {
        let name = text[at + 1..].strip_suffix(':')?;
        return Some(name.split(" [").next().unwrap_or(name)).filter(|name| !contains_folded(name, "+0x"));
    }
    let second = split_field(rest).0;
    let is_ghidra =
        starts_with_any(second, &["xref["]) && !starts_with_any(first, &["lab_", "dat_", "switchd", "cased", "ptr_"]);
    if is_ghidra || second.eq_ignore_ascii_case("stext") {
        return Some(first);
    }
    is_bare_signature(text).then(|| text.trim_start_matches("; "))
}

/// `Class.Method(Int32)`, as SharpLab and, behind a semicolon, BenchmarkDotNet write it.
pub(super) fn is_bare_signature(text: &str) -> bool {
    let Some((name, _)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else { return false };
    let name = name.strip_prefix("; ").unwrap_or(name);
    let is_capitalised = |part: &str| part.starts_with(|c: char| c.is_ascii_uppercase() || c == '<');
    name.contains('.') && !name.contains([' ', '\t', ':']) && name.split('.').all(is_capitalised)
}

/// The method in HotSpot's `Compiled method (c2) ... Class::name (37 bytes)` or JMH's `c2, level 4, Class::name, ...`.
fn compiled(text: &str) -> Option<&str> {
    starts_with_any(text, &["compiled method (", "c1, level", "c2, level", "jvmci, level"]).then_some(())?;
    text.split([' ', '\t', ',']).find(|word| word.contains("::"))
}

/// HotSpot's `# {method} {0x...} 'fold' '([BII)I' in 'demo/Mix'`.
fn java_method(text: &str) -> Option<String> {
    strip_prefix_folded(text.strip_prefix('#')?.trim_ascii_start(), "{method}")?;
    let mut quoted = text.split('\'').skip(1).step_by(2);
    let (method, class) = (quoted.next()?, quoted.nth(1)?);
    Some(format!("{}::{method}", class.replace('/', ".")))
}
