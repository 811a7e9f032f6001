//! Go's mnemonics in Intel's terms.

use crate::parser::is_mnemonic as is_intel_mnemonic;

/// Pairs of Go's name and Intel's.
const CONDITIONS: &str = "eq:e lt:l gt:g hi:a ls:be cs:b cc:ae mi:s pl:ns os:o oc:no ps:p pc:np";
const RENAMED: &str = "movou:movdqu movo:movdqa movoa:movdqa movnto:movntdq psllo:pslldq psrlo:psrldq \
    paddl:paddd psubl:psubd pslll:pslld psrll:psrld psral:psrad pcmpeql:pcmpeqd pcmpgtl:pcmpgtd pshufl:pshufd \
    pmululq:pmuludq pmaddwl:pmaddwd packsslw:packssdw punpcklwl:punpcklwd punpckhwl:punpckhwd punpckllq:punpckldq \
    punpckhlq:punpckhdq cvtpl2ps:cvtdq2ps cvtpl2pd:cvtdq2pd cvtps2pl:cvtps2dq cvttps2pl:cvttps2dq cvtsl2sd:cvtsi2sd \
    cvtsq2sd:cvtsi2sd cvtsl2ss:cvtsi2ss cvtsq2ss:cvtsi2ss cvttsd2sl:cvttsd2si cvttsd2sq:cvttsd2si \
    cvttss2sl:cvttss2si cvttss2sq:cvttss2si cvtsd2sl:cvtsd2si cvtsd2sq:cvtsd2si cvtss2sl:cvtss2si cvtss2sq:cvtss2si \
    cvtpd2pl:cvtpd2dq cvttpd2pl:cvttpd2dq maskmovou:maskmovdqu imul3:imul undef:ud2";

fn look_up(table: &'static str, name: &str) -> Option<&'static str> {
    table.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix(':'))
}

/// An operation in Intel's terms.
pub struct Operation {
    pub mnemonic: String,
    /// The size in bytes of the general-purpose destination and sources; 0 if the name does not say.
    pub destination: u8,
    pub source: u8,
}

fn suffix_size(suffix: char) -> Option<u8> {
    "bwlq".find(suffix).map(|index| 1 << index)
}

/// Whether `word` is one of the mnemonics that only Go has.
pub fn is_mnemonic(word: &str) -> bool {
    let word = word.trim_end_matches("_XMM");
    let could_be = word.len() <= 12 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    could_be && is_intel_mnemonic(&operation(&word.to_ascii_lowercase(), false).mnemonic)
}

pub fn operation(name: &str, has_vectors: bool) -> Operation {
    let sized = |mnemonic: &str, destination, source| Operation { mnemonic: mnemonic.to_owned(), destination, source };
    let condition = |stem: &str, code: &str| format!("{stem}{}", look_up(CONDITIONS, code).unwrap_or(code));
    let size_at = |index: usize| name.chars().nth(index).and_then(suffix_size);
    if let (Some(from), Some(to), Some(kind @ ("sx" | "zx"))) =
        (size_at(3), size_at(4), name.strip_prefix("mov").and_then(|n| n.get(2..)))
    {
        return match (from, kind) {
            (4, "zx") => sized("mov", 4, 4),
            (4, _) => sized("movsxd", to, from),
            _ => sized(&format!("mov{kind}"), to, from),
        };
    }
    if let Some(code) = name.strip_prefix("cmov") {
        let size = size_at(4).filter(|_| code.len() == 3);
        return sized(&condition("cmov", &code[usize::from(size.is_some())..]), size.unwrap_or(0), size.unwrap_or(0));
    }
    if let Some(code) = name.strip_prefix("set") {
        return sized(&condition("set", code), 1, 1);
    }
    if let Some(code) = name.strip_prefix('j') {
        return sized(&condition("j", code), 8, 8);
    }
    let last = name.chars().next_back().and_then(suffix_size);
    let renamed = look_up(RENAMED, name);
    if has_vectors || renamed.is_some() {
        let is_wide = last == Some(8) || name.contains("sq2");
        let size = if is_wide { 8 } else { 4 };
        let plain = if name.contains("cvt") && name.contains("si") || name.starts_with("vcvt") {
            name.trim_end_matches(['q', 'l', 'x', 'y'])
        } else {
            name
        };
        let plain = if is_intel_mnemonic(plain) { plain } else { name };
        return sized(renamed.unwrap_or(if name == "movl" { "movd" } else { plain }), size, size);
    }
    match last.map(|size| (&name[..name.len() - 1], size)) {
        _ if name == "movsxd" => sized(name, 8, 4),
        _ if name == "call" => sized(name, 8, 8),
        Some(("crc32", size)) => sized("crc32", size.max(4), size),
        Some(("movs" | "stos" | "lods" | "scas" | "cmps", size)) => {
            sized(&if size == 4 { name.replace("sl", "sd") } else { name.to_owned() }, 0, 0)
        }
        Some((stem, size)) if is_intel_mnemonic(look_up(RENAMED, stem).unwrap_or(stem)) => {
            sized(look_up(RENAMED, stem).unwrap_or(stem), size, size)
        }
        _ => sized(name, 0, 0),
    }
}
