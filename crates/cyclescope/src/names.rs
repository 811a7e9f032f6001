//! Demangles the names in a listing. Only what is shown changes, so figures are the same without a demangler.

use crate::regions::Outline;
use cyclescope_asm::Listing;
use cyclescope_report::Report;

/// Whether a text may hold a symbol of C++ or Rust.
pub(crate) fn has_symbols(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_alphanumeric() && !"_?@$".contains(it)).any(|word| {
        let is_prefixed = word.starts_with('_') && word.trim_start_matches('_').starts_with(['Z', 'R']);
        is_prefixed && word.contains(|it: char| it.is_ascii_lowercase()) || word.starts_with('?') && word.contains('@')
    })
}

/// The name that `symbol` stands for, if it is mangled.
#[cfg(feature = "demangle")]
fn demangled(symbol: &str) -> Option<String> {
    // `@plt` may follow any symbol but MSVC's, which are full of that sign.
    let end = symbol.find('@').filter(|_| !symbol.starts_with('?')).unwrap_or(symbol.len());
    let (symbol, suffix) = symbol.split_at(end);
    let name = cyclescope_asm::demangle(symbol);
    (name != symbol).then(|| name + suffix)
}

#[cfg(not(feature = "demangle"))]
fn demangled(_: &str) -> Option<String> {
    None
}

/// Renames the functions of an input.
pub(crate) fn demangle_functions(listing: &mut Listing, outline: &mut Outline) {
    outline.rename_functions(&demangled);
    for frame in listing.origins.stacks.iter_mut().flatten() {
        demangled(&frame.function).into_iter().for_each(|name| frame.function = name);
    }
}

/// Demangles the callees that a report's warnings quote.
pub(crate) fn demangle_warnings(mut report: Report) -> Report {
    for warning in report.diagnostics.iter_mut().filter(|it| !it.is_error()) {
        let quoted = warning.message.strip_prefix('`').and_then(|message| message.split_once('`'));
        if let Some((name, rest)) = quoted.and_then(|(symbol, rest)| Some((demangled(symbol)?, rest))) {
            warning.message = format!("`{name}`{rest}");
        }
    }
    report
}

#[test]
fn symbols_are_told_from_other_names() {
    assert!(["call _Z4stepi@plt", "__ZN1a1bEv:", "<_RNvC1a1b+0x10>", "?f@@YAHH@Z PROC"].into_iter().all(has_symbols));
    assert!(!["add rax, MY_RATE", "jmp _RETRY", "; why? me@home", "_start: ret"].into_iter().any(has_symbols));
}
