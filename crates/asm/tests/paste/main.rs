//! Pasted text gives the instructions that it shows.

mod cases;
mod handwritten;
mod preprocessor;
mod samples;

use cyclescope_asm::{Listing, Options, Severity, Span, format, read};
use iced_x86::{Mnemonic, OpKind};

/// Reads text that holds no errors.
#[track_caller]
fn listing(text: &str) -> Listing {
    let listing = read(text, &Options::default());
    assert!(!listing.has_errors(), "{:#?} in\n{text}", listing.diagnostics);
    listing
}

/// What the instructions do, without what depends on their encoding or address. A run of NOPs counts as one.
fn meaning(listing: &Listing) -> Vec<String> {
    let is_nop = |index: usize| listing.instructions[index].decoded.mnemonic() == Mnemonic::Nop;
    let kept: Vec<_> = (0..listing.instructions.len()).filter(|&i| i == 0 || !is_nop(i) || !is_nop(i - 1)).collect();
    let describe = |&index: &usize| {
        let instruction = &listing.instructions[index];
        let mut decoded = instruction.decoded;
        if decoded.is_ip_rel_memory_operand() {
            decoded.set_memory_displacement64(decoded.next_ip());
        }
        let text = format(&decoded);
        let mnemonic = text.split(' ').next().unwrap_or_default();
        match instruction.target.filter(|_| !decoded.is_call_near()) {
            _ if is_nop(index) => "nop".to_owned(),
            Some(target) => format!("{mnemonic} @{}", kept.partition_point(|&kept| kept < target)),
            None if decoded.op0_kind() == OpKind::NearBranch64 => format!("{mnemonic} outside"),
            None => text,
        }
    };
    kept.iter().map(describe).collect()
}

/// Checks that `paste` holds the same instructions as the plain Intel syntax `want`.
#[track_caller]
fn check(paste: &str, want: &str) -> Listing {
    let got = listing(paste);
    assert_eq!(meaning(&got), meaning(&listing(want)), "in\n{paste}");
    assert!(!got.instructions.is_empty());
    got
}

/// Checks rows of `text => the same in plain Intel syntax`, in which ` ¦ ` breaks a line.
fn check_rows(table: &str) {
    for (text, want) in table.lines().map(|row| row.trim().split_once(" => ").unwrap()) {
        check(&text.replace(" ¦ ", "\n"), &want.replace(" ¦ ", "\n"));
    }
}

/// The first error in `text`.
#[track_caller]
fn error(text: &str) -> (Span, String) {
    let diagnostics = read(text, &Options::default()).diagnostics;
    let error = diagnostics.into_iter().find(|diagnostic| diagnostic.severity == Severity::Error).expect("an error");
    (error.span, error.message)
}
