//! Recognises text that another tool must turn into assembly first, so that it gets one message that says how.

use super::Line;
use super::words::is_instruction;
use crate::Listing;
use crate::text::{names, starts_with_any};

/// How many lines are looked at.
const SAMPLE: usize = 4000;

struct Language {
    name: &'static str,
    /// What starts a line, or after a `*` is anywhere in one. They are separated by `¦`.
    signs: &'static str,
    remedy: &'static str,
}

/// Languages of macros around x86's instructions. One sign is enough.
const GENERATORS: [Language; 3] = [
    Language {
        name: "assembly for m4",
        signs: "dnl ¦dnl\t¦include(`¦define(`¦ifdef(`¦ifelse(¦PROLOGUE(¦divert(",
        remedy: "expand it with `m4 FILE.asm > FILE.s`, in GMP from the folder `mpn` of a configured tree",
    },
    Language {
        name: "assembly for x86inc",
        signs: "cglobal ¦INIT_XMM¦INIT_YMM¦INIT_ZMM¦INIT_MMX¦*x86inc.asm\"¦*x86util.asm\"¦mova  ¦mova m¦movu  ¦movu m",
        remedy: "build it, as with `nasm -f elf64 -I. FILE.asm`, and give the object file",
    },
    Language {
        name: "Perl that generates assembly",
        signs: "$code.=¦$code .=¦$code=<<¦*-xlate.pl",
        remedy: "run `perl FILE.pl elf FILE.s`",
    },
];

/// The first that shows a sign is named.
const SOURCES: [Language; 6] = [
    Language {
        name: "LLVM IR",
        signs: "; ModuleID¦target triple¦*= getelementptr ¦*= phi ¦*= load ¦*= icmp ¦* nsw i¦ret i¦ret void¦br label %¦\
            br i1 ¦*= add i¦*= mul i¦*= fmul ¦*= fadd ¦*= call ¦*= tail call ¦ret float¦ret double¦ret <",
        remedy: "compile it with `llc -O2 FILE.ll`",
    },
    Language {
        name: "Rust source",
        signs: "fn ¦* fn ¦let ¦use std::¦use core::¦impl ¦impl<¦pub struct ¦pub enum ",
        remedy: "compile it with `rustc -O --crate-type lib --emit asm FILE.rs`, or run `cargo cyclescope FUNCTION`",
    },
    Language { name: "Go source", signs: "func ¦* := ", remedy: "compile it with `go build -gcflags=-S`" },
    Language {
        name: "C++ source",
        signs: "*std::¦template<¦template <¦namespace ¦using namespace¦*constexpr ¦*static_cast<¦auto ¦*(auto ¦public:",
        remedy: "compile it with `g++ -O2 -S FILE.cpp`",
    },
    Language {
        name: "Java or C# source",
        signs: "*public static ¦*public class ¦import java¦using System",
        remedy: "run it with `-XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly` or `DOTNET_JitDisasm=METHOD`",
    },
    Language {
        name: "C source",
        signs: "*) {¦*){¦for (¦for(¦while (¦*return ¦*);¦*];",
        remedy: "compile it with `gcc -O2 -S FILE.c`",
    },
];

impl Language {
    fn refusal(&self, lines: &[&Line]) -> Option<Listing> {
        let shows = |text: &str| {
            self.signs
                .split('¦')
                .any(|sign| sign.strip_prefix('*').map_or(text.starts_with(sign), |it| text.contains(it)))
        };
        let line = lines.iter().find(|line| shows(&line.text[..line.text.floor_char_boundary(200)]))?;
        let message = format!("this is {}, which Cyclescope cannot read; {}", self.name, self.remedy);
        Some(super::refusal(line.number, self.name, message))
    }
}

/// The refusal of `lines`, if they are in such a language. `listing` is what was made of them, as hex if `is_dump`.
pub(super) fn check(lines: &[Line], listing: &Listing, is_dump: bool) -> Option<Listing> {
    if !(is_dump || listing.has_errors() || listing.instructions.is_empty()) {
        return None;
    }
    let mut in_comment = false;
    let is_code = |line: &&Line| {
        let was_in_comment = in_comment;
        in_comment = line.text.rfind("/*").max(in_comment.then_some(0)) > line.text.rfind("*/");
        let is_comment = starts_with_any(line.text, &["//", "/*", "#", ";"]) && !line.text.starts_with("; ModuleID");
        !(is_comment || was_in_comment)
    };
    let code: Vec<_> = lines.iter().filter(is_code).take(SAMPLE).collect();
    let is_source = if is_dump {
        // Bytes may come with a declaration, and shellcode with a program that calls it. A table is no code.
        let is_function =
            |text: &str| text.contains("){") || text.contains(") {") || text.contains("fn ") || text == "{";
        let computes = |text: &str| names(text).any(|name| matches!(name, "for" | "while" | "return" | "fn"));
        code.iter().any(|line| is_function(line.text))
            && code.iter().any(|line| computes(line.text))
            && !code.iter().any(|line| line.text.contains("\\x"))
    } else {
        let is_statement =
            |text: &str| text.ends_with([';', '{', '}']) || text.starts_with('%') && text.contains(" = ");
        let statements = code
            .iter()
            .filter(|line| is_statement(line.text) && !is_instruction(line.text.trim_end_matches(';')))
            .count();
        statements * 8 >= code.len() && statements > 2 * listing.instructions.len()
    };
    GENERATORS.iter().chain(SOURCES.iter().filter(|_| is_source)).find_map(|language| language.refusal(&code))
}
