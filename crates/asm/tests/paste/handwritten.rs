//! What hand-written assembly does that compilers do not, and what only looks like assembly.

use crate::{check, check_rows, error, listing};
use cyclescope_asm::{Options, read};

#[test]
fn an_unknown_macro_is_not_taken_for_prose_or_a_label() {
    for (start, line) in [
        ("", "ROUND a, b, c"),
        ("", "round a, b, c"),
        ("", "mix a b c d"),
        ("", "mix(a, b);"),
        ("", "addq $1, %rax; MIX(a)"),
        ("section .text", "scramble"),
        ("section .text", "scramble add rax, 1"),
        ("", ".byte OPCODE"),
    ] {
        assert_eq!(error(&format!("{start}\ntop:\nnop\n{line}\nnop\njmp top")).0.line, 4, "{line}");
    }
    check_rows(
        "section .text ¦ sum ¦ nop ¦ top ¦ call sum ¦ jmp top => a: nop ¦ b: call a ¦ jmp b
        nop ¦ then we leave the loop ¦ ret => nop ¦ ret
        .macro mix a b c d ¦ ret ¦ .endm ¦ mix a b c d => ret
        %define x xmm1 ¦ vpor x, x, x ; join all bytes. x=0x1f... => vpor xmm1, xmm1, xmm1
        .text ¦ nop;; ret => nop ¦ ret",
    );
}

#[test]
fn code_for_another_section_comes_after_the_function() {
    check_rows(
        ".text ¦ a: nop ¦ .subsection 1 ¦ b: int3 ¦ jmp a ¦ .previous ¦ jz b ¦ ret => a: nop ¦ jz b ¦ ret ¦ b: int3 ¦ jmp a
        cld ¦ .text 1 ¦ int3 ¦ .text 0 ¦ .pushsection .a ¦ hlt ¦ .popsection ¦ ret => cld ¦ ret ¦ hlt ¦ int3
        cld ¦ .section .data ¦ .long 1 ¦ .text ¦ .byte 0xc3 => cld ¦ ret",
    );
    let near = listing("jz 1f\n.subsection 1\n1: ret\n.previous\ncld");
    assert_eq!(near.instructions[0].bytes[..], [0x74, 1]);
    assert!(near.labels.iter().any(|label| label.function && label.index == 2));
}

#[test]
fn bytes_are_code_where_a_function_or_a_loop_starts() {
    let opened = listing("ret\n.globl f\nf: .byte 0x31, 0xc0\n.L1: ret");
    assert_eq!((opened.instructions.len(), &*opened.labels[0].name, opened.labels[0].function), (3, "f", true));
    check_rows(
        "top: .long 0xc0af0f48 ¦ .L1: jnz top => a: imul rax, rax ¦ jnz a\nnop ¦ .byte 0xc3 ¦ .byte 62, 0 => nop ¦ ret",
    );
}

#[test]
fn macros_take_their_arguments_as_in_gnu_as_and_nasm() {
    check_rows(
        r#".macro m op, a:req, b=%eax ¦ \op \a, \b ¦ .endm ¦ m addl $1 ¦ m subl, b=%ecx a=$2 => add eax, 1 ¦ sub ecx, 2
        .macro m op:vararg ¦ \op ¦ .exitm ¦ int3 ¦ .endm ¦ m addl $1, %eax ¦ m "cld; ret" => add eax, 1 ¦ cld ¦ ret
        .altmacro ¦ .macro m n ¦ incq %r\n ¦ .endm ¦ m %(4*2) ¦ .purgem m ¦ .irp r a c ¦ incl %e\r\()x ¦ .endr => inc r8 ¦ inc eax ¦ inc ecx
        %macro all 1-* ¦ %rep %0 ¦ push %1 ¦ %rotate 1 ¦ %endrep ¦ %endm ¦ all rax, rcx => push rax ¦ push rcx
        %macro PUSH 1-2 rdx ¦ push %1 ¦ push %2 ¦ %endmacro ¦ PUSH rax ¦ push rcx => push rax ¦ push rdx ¦ push rcx
        %macro push 2 ¦ push %1 ¦ push %2 ¦ %endmacro ¦ push rax, rcx => push rax ¦ push rcx
        %define a r8 ¦ %define D(r) r %+ d ¦ %assign i 9 ¦ add D(a), r%[i]d => add r8d, r9d
        %rep 9 ¦ cld ¦ %if 1 ¦ %exitrep ¦ %endif ¦ %endrep ¦ %ifnum 3 ¦ ret ¦ %endif => cld ¦ ret
        section .text ¦ vpsrld ymm1, 3 ¦ vshufps ymm1, [rax], 3 => vpsrld ymm1, ymm1, 3 ¦ vshufps ymm1, ymm1, [rax], 3
        .code ¦ IF 0 ¦ int3 ¦ ELSE ¦ cld ¦ ENDIF ¦ IFDEF X ¦ int3 ¦ ENDIF => cld
        vpxor ymm1, ymm2 => vpxor ymm1, ymm1, ymm2"#,
    );
    assert!(error(".macro m a\n.endm\nm 1, 2").1.contains("number of arguments"));
}

#[test]
fn operands_of_inline_assembly_get_registers_of_their_own() {
    check_rows(
        r#"asm("mulq %3" : "=a"(lo), "=d"(hi) : "0"(a), "rm"(b) : "rdi"); => mul rsi
        asm("addl %1, %0; movzbq %b1, %2" : "+r"(a) : "r"(b), "r"(c)); => add edi, esi ¦ movzx rdx, sil
        asm("add %1, %0\n\t" "shl %2, %0" : "+r"(a) : "m"(*p), "i"(1 + 2)); => add rdi, [rsi] ¦ shl rdi, 3
        void f(int n, __m256 v) { ¦ asm("dec %0; vaddps %1, %1, %1" : "+r"(n), "+x"(v)); ¦ } => dec edi ¦ vaddps ymm0, ymm0, ymm0
        asm("inc %0" : "+r"(a)); ¦ asm("add %1, %0" : "+r"(b) : "r"(a)); => inc rdi ¦ add rsi, rdi
        asm("a%=: {incl %%eax|inc eax}; jmp a%=" ::); ¦ asm("incl %eax"); => a: inc eax ¦ jmp a ¦ inc eax
        #define LOAD(n) "movq " #n "(%0), %%rdi\n" ¦ asm volatile(LOAD(8) :: "r"(p)); => mov rdi, [rsi+8]
        asm volatile(R"( ¦ inc %0 ¦ dec %0 ¦ )" : "+r"(a)); => inc rdi ¦ dec rdi
        asm("add %0, [%1]; sub %0, %2; mov rdi, %3" : "+r"(a) : "r"(p), "i"(1), "m"(b)); => add rsi, [rdx] ¦ sub rsi, 1 ¦ mov rdi, [rcx]
        "1: \n" ¦ "movdqu (%0),%%xmm0 \n" ¦ "sub $16,%2 \n" ¦ "jg 1b \n" => a: movdqu xmm0, [rdi] ¦ sub rsi, 16 ¦ jg a"#,
    );
    assert!(error("asm(\"nop\\n\" STEP \"nop\");").1.contains("`STEP`"));
}

#[test]
fn targets_with_offsets_fix_the_lengths_before_them() {
    let text =
        "<f>:\nxor %eax,%eax\nnopl 0x0(%rax,%rax,1)\nje <f+0x11>\ndec %ecx\njne <f+0xa>\nret\nret\n<g>:\njmp <g>";
    let got = check(text, "xor eax, eax\nnop\na: je b\ndec ecx\njne a\nret\nb: ret\ng: jmp g");
    assert_eq!(got.instructions[1].bytes.len(), 8);
    check("<+0>: cld\n<+1>: dec %ecx\n<+3>: jne <f+1>\n<+5>: ret", "cld\na: dec ecx\njne a\nret");
    assert!(error("<f>:\nimul %rax,%rax\njne <f+0x1>").1.contains("with addresses"));
    check("imul %rax,%rax\njne 401010 <f+0x10>", "a: imul rax, rax\njne a");
}

#[test]
fn a_variable_is_named_by_a_relocation_or_by_the_text() {
    let [load, store] =
        ["0:\t8b 05 00 00 00 00\tmov 0x0(%rip),%eax", "6:\tc7 05 00 00 00 00 01 00 00 00\tmovl $0x1,0x0(%rip)"];
    for text in [
        format!("{load}\n2: R_X86_64_PC32\t.bss+0x4\n{store}\n8: R_X86_64_PC32\t.bss"),
        format!("{load}\t2: R_X86_64_PC32\tn-0x4\n{store}\t8: R_X86_64_PC32\tn-0x8"),
        format!(
            "{load}\n0000000000000002:  IMAGE_REL_AMD64_REL32\tn\n{store}\n0000000000000008:  IMAGE_REL_AMD64_REL32\tn"
        ),
        "1 0000 8B0500000000 movl n(%rip), %eax\n2 0006 890500000000 movl %eax, n(%rip)".to_owned(),
    ] {
        let addresses: Vec<_> =
            listing(&text).instructions.iter().map(|it| it.decoded.memory_displacement64()).collect();
        assert!(matches!(addresses[..], [a, b] if a == b), "{text}");
    }
    let calls = listing(
        "0 <f>:\n0:\te8 00 00 00 00\tcall 5 <f+0x5>\n1: R_X86_64_PLT32\tg-0x4\n5:\tc3\tret\n6 <g>:\n6:\tc3\tret",
    );
    assert_eq!((calls.instructions[0].target, calls.instructions[0].target_name.as_deref()), (Some(2), Some("g")));
}

#[test]
fn other_languages_are_named_with_the_command_that_helps() {
    for (text, command) in [
        ("int add(int a, int b) { return a + b; }", "gcc -O2 -S"),
        ("char t[] = {0x48, 0x01, 0xd8};\nint f(int n) {\n  return t[n];\n}", "gcc -O2 -S"),
        ("void f(long s) {\n  for (;;) asm volatile(\"\" : \"+r\"(s));\n}", "gcc -O2 -S"),
        ("template <class T> T twice(T x) {\n  return x + x;\n}", "g++"),
        ("fn main() {\n  unsafe { asm!(\"add {0}, {1}\", inout(reg) a, in(reg) b); }\n}", "rustc"),
        ("func f(a []int) (s int) {\n  return a[0]\n}", "go build"),
        ("top:\n  %n = add i64 %i, 1\n  br label %top", "llc"),
        ("$code.=<<___;\n  add $a,%rax\n___", "perl"),
        (".top:\n  mova m0, [srcq]\n  paddw m0, m1\n  jl .top", "nasm"),
        ("0:\td5 18 01 d8\tadd %rbx,%r16\n4:\td5 18 01 d8\tadd %rbx,%r16", "-mno-apxf"),
    ] {
        let diagnostics = read(text, &Options::default()).diagnostics;
        assert!(matches!(&diagnostics[..], [only] if only.message.contains(command)), "{text}: {diagnostics:?}");
    }
    check("#include <stdio.h>\nchar code[] = \"\\xfc\\xc3\";\nlong go() {\n  return run(code);\n}", "cld\nret");
}

#[test]
fn no_statement_or_label_of_go_is_lost_beside_another() {
    check_rows(
        "TEXT ·f(SB), $0; ADDQ AX, BX ¦ NOP; SUBQ AX, BX ¦ PCDATA $0, $1; RET => add rbx, rax ¦ sub rbx, rax ¦ ret
        TEXT ·f(SB), $0 ¦ top:ADDQ AX, BX ¦ JNE top => a: add rbx, rax ¦ jne a
        TEXT ·f(SB), $0 ¦ /* both ¦ RET */ ¦ ADDQ AX, BX /* sum */ ¦ /* end */ RET => add rbx, rax ¦ ret
        ADDQ AX, BX /* sum */ => add rbx, rax
        TEXT ·f(SB), $16-8 // non-leaf ¦ MOVQ a+0(FP), AX => mov rax, [rsp+32]
        TEXT ·f(SB), $0 ¦ CMPB AX, $'A' ¦ CMPB AX, $',' ¦ CMPB AX, $';' => cmp al, 65 ¦ cmp al, 44 ¦ cmp al, 59
        TEXT f[struct { a int; b int }](SB), $0 ¦ INCQ AX => inc rax",
    );
}

#[test]
fn blocks_and_characters_are_read_as_in_gnu_as() {
    check_rows(
        r".macro m ¦ jz done ¦ cld ¦ done: .endm ¦ m ¦ ret => jz a ¦ cld ¦ a: ret
        .rept 1 ¦ jz done ¦ done: .endr ¦ ret => jz a ¦ a: ret
        .irp x ¦ cld\x ¦ .endr ¦ .irpc x ¦ std\x ¦ .endr => cld ¦ std
        cmpb $'\b', %al ¦ cmpb $'\f', %al => cmp al, 8 ¦ cmp al, 12",
    );
}

#[test]
fn code_may_share_its_line_with_a_fence() {
    check_rows(
        "```add eax, 1``` ¦ sub eax, 2 => add eax, 1 ¦ sub eax, 2
        ```add eax, 1 ¦ sub eax, 2 ¦ ret``` => add eax, 1 ¦ sub eax, 2 ¦ ret
        ```top: ¦ dec eax ¦ jnz top ¦ ``` => a: dec eax ¦ jnz a
        ```js ¦ cld ¦ ``` ¦ ```ret``` => cld ¦ ret",
    );
}
