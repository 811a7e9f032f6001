//! The C preprocessor.

use crate::{check, check_rows, error, listing};
use cyclescope_asm::{Options, Severity, read};

#[test]
fn one_branch_of_a_condition_is_read() {
    check_rows(
        "#if 0 ¦ int3 ¦ this isn't code ¦ #if 1 ¦ int3 ¦ #else ¦ int3 ¦ #endif ¦ #endif ¦ ret => ret
        #define N 3 ¦ #if N == 2 ¦ int3 ¦ #elif N * 2 > 5 && !defined(M) ¦ ret ¦ #elif 1 ¦ int3 ¦ #else ¦ hlt ¦ #endif => ret
        # ifdef __x86_64__ /* ours */ ¦ ret ¦ # else ¦ add x0, x1, x2 ¦ add x0, x1, x2 ¦ # endif // all => ret
        #define A ¦ #undef A ¦ #ifndef A ¦ ret ¦ #endif => ret
        #if (1 ? 0x10u : 0) == 020 && 1 | 2 == 2 && -1 < 0 && 'a' == 97 ¦ ret ¦ #endif => ret
        #if __has_include(<none.h>) ¦ int3 ¦ #endif ¦ ret => ret
        /* ¦ #if 0 ¦ */ ret => ret",
    );
}

#[test]
fn comments_that_start_like_directives_are_comments() {
    check_rows(
        "# if the count is zero ¦ nop ¦ # else we go on ¦ # include the carry ¦ # error path ¦ # define the next step ¦ ret => nop ¦ ret
        # if (n > 0) ¦ ret ¦ # endif => ret
        # if VERSION (2, 3) % 2 ¦ int3 ¦ # endif ¦ ret => ret
        #define STEP int3; int3 ¦ # if the count is zero ¦ # else we go on ¦ # error path ¦ ret # as STEP does => ret",
    );
}

#[test]
fn macros_expand_as_in_c() {
    check_rows(
        r"#define TWICE(r) incl r; \ ¦ incl r ¦ TWICE(%eax) => inc eax ¦ inc eax
        #define N 4 ¦ addl $N, %eax => add eax, 4
        #define r1 rdx ¦ #define R(n) %r ## n ¦ #define EACH(f) f(1); f(8) ¦ #define I(n) incq R(n) ¦ EACH(I) => inc rdx ¦ inc r8
        #define OP(name, ...) name __VA_ARGS__ ¦ OP(addl, $1, ¦ %eax); OP(ret) => add eax, 1 ¦ ret
        #define EMPTY ¦ EMPTY; ret => ret
        #define eax eax ¦ #define F G ¦ #define G(x) inc x ¦ F(eax) ; count it => inc eax
        #define L(n) a ## n: jmp a ## n ¦ #define M(n) L(n) ¦ M(__COUNTER__) ¦ M(__COUNTER__) => a: jmp a ¦ b: jmp b
        #define A /* one ¦ two */ nop; \ ¦ /* three */ ret ¦ A => nop ¦ ret",
    );
    assert!(error("#define F(a, b) nop\nF(1)").1.contains("takes 2 arguments, not 1"));
    assert!(error("#define F(a) nop\nF(1\nnop").1.contains("closing"));
}

#[test]
fn a_backslash_ends_a_statement_in_go() {
    check_rows(
        r"#define x R8 ¦ #define round(a) \ ¦ ADDQ x, a \ // sum ¦ ROLQ $3, a ¦ TEXT ·f(SB), $0 ¦ round(AX) => add rax, r8 ¦ rol rax, 3
        #define p SI ¦ TEXT ·f(SB), $16-8 ¦ MOVQ (2*8)(p), AX ¦ MOVQ a+8(FP), AX ¦ MOVQ t-8(SP), AX => mov rax, [rsi+16] ¦ mov rax, [rsp+40] ¦ mov rax, [rsp+8]
        TEXT ·f(SB), $0 ¦ done: RET ¦ TEXT ·g(SB), $0 ¦ TESTQ AX, AX; JZ done ¦ JMP -2(PC) ¦ done: RET => ret ¦ a: test rax, rax ¦ jz b ¦ jmp a ¦ b: ret",
    );
    assert!(error("TEXT ·f(SB), $0\nMixUp(AX)").1.contains("`MixUp`"));
}

#[test]
fn the_wrappers_of_linux_and_glibc_are_known() {
    let glibc = "#include <sysdep.h>\nENTRY (f)\ncfi_adjust_cfa_offset (8)\nL(top): dec %RDX_LP\njnz L(top)\n\
        VZEROUPPER_RETURN\nEND (f)\nweak_alias (f,\n g)";
    let linux = "SYM_FUNC_START(f)\nFRAME_BEGIN\n1: dec %_ASM_DX\njnz 1b\n_ASM_EXTABLE_UA(1b, 2f)\n\
        ALTERNATIVE \"vzeroupper\", \"\", X\nRET\nSYM_FUNC_END(f)";
    check("S2N_BN_SYMBOL(f):\nCFI_START\nCFI_PUSH(%rbx)\nCFI_RET", "push rbx\nret");
    for text in [glibc, linux] {
        let listing = check(text, "top: dec rdx\njnz top\nvzeroupper\nret");
        assert!(listing.labels[0].function && listing.labels[0].name == "f");
    }
    check_rows(
        "#ifndef L ¦ #define L(x) ret ¦ #endif ¦ L(a) => ret\n#define N 1 ¦ incl L(%rip) => inc dword ptr [rip+L]",
    );
}

#[test]
fn everything_is_reported_on_the_users_lines() {
    let text = "#include \"a.h\"\n#define TWO \\\n nop; nop\n// LLVM-MCA-BEGIN\n/* a\n b */ top: TWO\n  addd $1, %eax\nBAD\n\
        #pragma cyclescope file a.h\n#define BAD incq %rxa\n\nbogus";
    let listing = read(text, &Options::default());
    assert_eq!(listing.instructions.iter().map(|it| (it.line, it.nth)).collect::<Vec<_>>(), [(6, 1), (6, 2)]);
    assert_eq!((listing.labels[0].line, listing.markers[0].line), (6, 4));
    assert_eq!(listing.ignored.iter().map(|span| span.line).collect::<Vec<_>>(), [1, 2, 3]);
    let spans = listing.diagnostics.iter().map(|it| (it.span.line, it.span.column, it.span.length));
    assert_eq!(spans.collect::<Vec<_>>(), [(1, 1, 14), (7, 3, 4), (8, 1, 3)]);
    assert!(listing.diagnostics[0].message.ends_with("(line 3 of `a.h`)"));
}

#[test]
fn a_missing_header_is_never_passed_over_in_silence() {
    let guarded = listing("#include \"config.h\"\n#if HAVE_ASM\nret\n#endif");
    assert_eq!(guarded.instructions.len(), 1);
    assert!(guarded.diagnostics.iter().any(|it| it.span.line == 2 && it.message.contains("taken to hold")));
    assert!(error("%ifdef HAVE_ASM\nret\n%endif").1.contains("leaves out all the code"));
    assert!(error("#ifdef HAVE_ASM\nret\n#endif").1.contains("`HAVE_ASM` is not defined"));
    for include in ["#include \"step.h\"", ".include \"step.h\"", "%include \"step.h\""] {
        assert_eq!(error(&format!("top:\n{include}\njmp top")).0.line, 2);
        assert_eq!(listing(&format!("{include}\nret")).diagnostics[0].severity, Severity::Warning);
    }
}

#[test]
fn expansion_is_bounded() {
    let doubling = |body: &str| (0..40).map(|n| format!("#define m{n} m{0}{body}m{0}\n", n + 1)).collect::<String>();
    for (text, limit) in [
        (doubling(" ") + "m0", "16 MB"),
        (doubling(";") + "#define m40 nop\nm22", "200000 statements"),
        (format!("#define f(x) x\n{}1{}", "f(".repeat(100), ")".repeat(100)), "64 levels"),
        (format!("#define c(x) x##x\n#define f(x) c(x)\n{}a{}", "f(".repeat(40), ")".repeat(40)), "16 MB"),
        ("asm(\"nop\");\n".repeat(2) + &doubling(" ") + "m0;", "16 MB"),
        ("#if 1\n".repeat(100), "64 levels"),
        (format!("#if {}1\n#endif", "(".repeat(100_000)), "cannot be read"),
    ] {
        assert!(error(&text).1.contains(limit), "{text:.60}");
    }
    assert!(cyclescope_asm::read_if_short(&(doubling(";") + "m28"), &Options::default(), 4000).is_none());
}

#[test]
fn damaged_text_is_read_without_a_panic() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/faults")).unwrap();
    let mut texts: Vec<_> = folder.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok()).collect();
    texts.retain(|text| text.len() < 400);
    texts.sort();
    let rows = [include_str!("preprocessor.rs"), include_str!("handwritten.rs")].into_iter().flat_map(str::lines);
    texts.extend(rows.filter_map(|row| Some(row.split_once(" => ")?.0.trim().replace(" ¦ ", "\n"))));
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..std::env::var("MUTATIONS").map_or(1500, |count| count.parse().unwrap()) {
        let mut text: Vec<char> = rng.choice(&texts).unwrap().chars().collect();
        for _ in 0..rng.u8(1..4) {
            let other: Vec<char> = rng.choice(&texts).unwrap().chars().chain("é\n#%\\".chars()).collect();
            let (at, from) = (rng.usize(..=text.len()), rng.usize(..other.len()));
            text.splice(at..text.len().min(at + rng.usize(..4)), other[from..].iter().take(rng.usize(..20)).copied());
        }
        let text: String = text.into_iter().collect();
        let last = text.lines().count().max(1) as u32;
        assert!(read(&text, &Options::default()).instructions.iter().all(|it| (1..=last).contains(&it.line)), "{text}");
    }
}

/// Macros that name each other and themselves. Each expansion is made a string, which names the target of a jump.
#[cfg(target_os = "linux")]
#[test]
fn random_macros_expand_as_with_cc() {
    fn term(rng: &mut fastrand::Rng, atoms: &[&str], depth: u32) -> String {
        let mut inner = || term(&mut rng.fork(), atoms, depth - 1);
        let (a, b) = if depth == 0 { Default::default() } else { (inner(), inner()) };
        match rng.u8(..if depth == 0 { 1 } else { 6 }) {
            0 => rng.choice(atoms).unwrap().to_string(),
            1 => format!("{a} + {b}"),
            2 => format!("F{}({a}, {b})", rng.u8(..3)),
            3 => format!("CAT(A, {})", rng.u8(..3)),
            4 => format!("APPLY(F{}, {a}, {b})", rng.u8(..3)),
            _ => format!("CAT(, ID)({a})"),
        }
    }
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), String::new());
    text += "#define CAT(a, b) a ## b\n#define APPLY(f, ...) f(__VA_ARGS__)\n#define ID(x) x\n#define S(...) #__VA_ARGS__\n";
    text += "#define SHOW(...) S(__VA_ARGS__)\n";
    for _ in 0..200 {
        for n in 0..3 {
            let [object, function] =
                [&["1", "A0", "A1", "A2"][..], &["x", "y", "A1", "F0"]].map(|it| term(&mut rng, it, 2));
            text += &format!("#undef A{n}\n#undef F{n}\n#define A{n} {object}\n#define F{n}(x, y) {function}\n");
        }
        text += &format!("jmp SHOW({})\n", term(&mut rng, &["A0", "2", "F1"], 1));
    }
    let file = tempfile::NamedTempFile::with_suffix(".S").unwrap();
    std::fs::write(&file, &text).unwrap();
    let output = std::process::Command::new("cc").args(["-E", "-P"]).arg(file.path()).output().unwrap();
    let theirs = String::from_utf8(output.stdout).unwrap();
    let theirs: Vec<_> = theirs.lines().filter(|line| line.starts_with("jmp")).map(|it| it.replace(' ', "")).collect();
    let ours: Vec<_> = listing(&text).instructions.iter().map(|it| it.source.replace(' ', "")).collect();
    assert_eq!(theirs.len(), 200);
    assert_eq!(ours, theirs);
}
