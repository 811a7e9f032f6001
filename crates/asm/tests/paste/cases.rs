//! One trap at a time.

use super::{check, error, listing};
use cyclescope_asm::{Options, Span, limits, read};

const SUM: &str = "top: add rax, rbx\ndec rcx\njne top";

#[test]
fn hex_in_any_punctuation() {
    for hex in [
        "48 01 d8 48 ff c9 75 f8",
        "4801d848ffc975f8",
        "4801D8\n48FFC9\n75F8",
        "48 01\nd8 48 ff\nc9 75 f8 ; comment",
        "0x4801d848ffc975f8",
        r"\x48\x01\xd8\x48\xff\xc9\x75\xf8",
        "buf = b\"\\x48\\x01\\xd8\"\nbuf += b\"\\x48\\xff\\xc9\\x75\\xf8\"",
        "char code[] = \"\\x48\\x01\\xd8\\x48\\xff\\xc9\\x75\\xf8\";",
        "{ 0x48, 0x1, 0xd8, 0x48, 0xff, 0xc9, 0x75, 0xf8 };",
        "[0x48,0x01,0xd8,0x48,0xff,0xc9,0x75,0xf8]",
        "48-01-D8-48-FF-C9-75-F8",
        "00007ff6`c2b11a40  48 01 d8 48 ff c9 75 f8  H..H..u.",
    ] {
        assert_eq!(check(hex, SUM).format.replace("WinDbg", "hex"), "hex");
    }
    check("55\n56\n57", "push rbp\npush rsi\npush rdi");
    check("31 db\ndd d8", "xor ebx, ebx\nfstp st(0)");
    check("00000000: 5051                                     PQ", "push rax\npush rcx");
    check("00000000: 6690 3030  f.00", "nop\nxor [rax], dh");
}

#[test]
fn zeros_after_a_jump_are_not_code() {
    for hex in ["eb05 0000 0000 00 48ffc9 c3", "eb05 00\n00 0000 00 48ffc9 c3", "eb05 0000 0000\n00 48ffc9 c3"] {
        check(hex, "jmp next\nnext: dec rcx\nret");
    }
}

#[test]
fn broken_hex_is_an_error() {
    assert!(error("48 01 d8\n48 ff c").1.contains("two hex digits"));
    assert!(error("4801d848ffc").1.contains("two hex digits"));
    assert!(error("48 01 d8 48 ff").1.contains("middle of an instruction"));
    assert!(error("48 01 d8 06 90").1.contains("not an x86-64 instruction"));
    assert_eq!(error("48 01 d8\n48 fg c9").0.line, 2);
    assert!(error("0000000 9090 9090\n*\n0000020 c390\n0000022").1.contains("-v"));
}

#[test]
fn words_that_look_like_hex() {
    check("add: add eax, 1\ndec ecx\njne add", "top: add eax, 1\ndec ecx\njne top");
    check("1: dec ecx\njnz 1b\n2: dec edx\njnz 2b", "a: dec ecx\njnz a\nb: dec edx\njnz b");
    check("enter 0x28, 0x28", "top: enter 40, 40");
    check("movl guard variable for C<long>::s(%rip), %edi\nret", "mov edi, [rip+s]\nret");
    assert_eq!(check("f0: add rax, rbx\nf8: dec rcx\nff: jne f0", SUM).format, "Intel assembly");
    check("db 0x48, 0x01, 0xd8", "add rax, rbx");
    check(" ada:\tadd    %rbx,%rax\n add:\tdec    %rcx\n ae0:\tjne    ada <f+0x2>", SUM);
    check(
        "0x10ada  ada  4801d8  REX.W addq rax,rbx\n0x10add  add  48ffc9  REX.W decq rcx\n0x10ae0  ae0  75f8  jnz 0x10ada",
        SUM,
    );
    check("0x1000\t55\tpush rbx\t1s\n0x1001\t56\tmov eax, 1\t1s\n0x1006\t57\tret\t1s", "push rbx\nmov eax, 1\nret");
}

#[test]
fn line_numbers() {
    for paste in [
        "1 top:\n2   add rax, rbx\n3   dec rcx\n4   jne top",
        "9: top:\n10: add rax, rbx\n11:\n12: dec rcx\n13: jne top",
        "1. top: add rax, rbx\n2. dec rcx\n3. jne top",
        " 98 │ top:\n 99 │ add rax, rbx\n100 │ dec rcx\n101 │ jne top",
        "1top:\n2    add rax, rbx\n3dec rcx\n4jne top",
        "1\ntop:\n2\nadd rax, rbx\n3\ndec rcx\n4\njne top",
        "49 top:\n50 add rax, rbx\n51 dec rcx\n52 jne top",
        "1001 top:\n1002 add rax, rbx\n1003 dec rcx\n1004 jne top",
    ] {
        check(paste, SUM);
    }
}

#[test]
fn a_diff_gives_its_new_side() {
    let diff = "--- a/f.s\n+++ b/f.s\n@@ -1,4 +1,4 @@\n top:\n-  sub rax, rbx\n+  add rax, rbx\n   dec rcx\n   jne top";
    assert_eq!(check(diff, SUM).diagnostics[0].span.line, 5);
    check("top:\n- add rax, rbx\n- dec rcx\n- jne top", SUM);
}

#[test]
fn posts() {
    let post = "Test this with the code below.\n```c\nwhile (--n)\n    sum += x;\n```\n$ gcc -S f.c\n```\ntop:\n\
        add rax, rbx\n...\ndec rcx\njne top\n```\nThanks!";
    let lines: Vec<_> = check(post, SUM).ignored.iter().map(|span| span.line).collect();
    assert_eq!(lines, [1, 2, 3, 4, 5, 6, 7, 10, 13, 14]);
    check("The loop is as follows:\nlong f(long n) {\ntop: add rax, rbx\nn = n - 1;\ndec rcx\njne top\n}", SUM);
    check("In `sum` the loop is unrolled (`add $8,%esi`).\nret", "ret");
    check("<pre><code>top: add rax, rbx\ndec rcx\njne top</code></pre>", SUM);
    check("mov eax, [rsi \u{2212} 0\u{d7}10]", "mov eax, [rsi-16]");
}

#[test]
fn columns_of_other_tools() {
    for paste in [
        // Visual Studio, dumpbin, radare2, LuaJIT
        "00007FF6C2B11A40 48 01 D8   add  rax,rbx\n00007FF6C2B11A43 48 FF C9   dec  rcx\n00007FF6C2B11A46 75 F8   jne  f+0h (07FF6C2B11A40h)",
        "  0000000140001000: 48 01 D8  add  rax,rbx\n  0000000140001003: 48 FF C9  dec  rcx\n  0000000140001006: 75 F8  jne  0000000140001000",
        "│ ┌─> 0x00001139  4801d8  add rax, rbx\n│ ╎   0x0000113c  48ffc9  dec rcx\n│ └─< 0x0000113f  75f8  jne 0x1139",
        "->LOOP:\n0bcafaa0  add rax, rbx\n0bcafaa3  dec rcx\n0bcafaa6  jnz 0x0bcafaa0\t->LOOP",
        // .NET with bytes, SharpLab, Compiler Explorer's binary mode
        "G_M000_IG02:\n  4801D8   add  rax, rbx\n  48FFC9   dec  rcx\n  75F8   jne  SHORT G_M000_IG02",
        "C.Sum(Int64)\n    L0000: add rax, rbx\n    L0003: dec rcx\n    L0006: jne short L0000",
        "sum(long):\n 48 01 d8\n401106 add rax,rbx\n 48 ff c9\n401109 dec rcx\n 75 f8\n40110c jne 401106 <sum(long)>",
        // Zing's perfasm, perf's window, VTune's export, IDA with bytes
        " 9.1% ↗ 0x3002a0 4801d8  addq %rbx, %rax\n      │ 0x3002a3 48ffc9  decq %rcx\n 1.0% ╰ 0x3002a6 75f8  jne -8 ; 0x3002a0",
        " 9,10 │20:┌─→add  %rbx,%rax\n      │   │  n--;\n      │   │  dec  %rcx\n 1,00 │   └──jne  20",
        "\"Address\",\"Source Line\",\"Assembly\",\"CPU Time\"\n0x1000,3,\"add rax, rbx\",0.5\n0x1003,3,\"dec rcx\",\n0x1006,4,\"jnz 0x1000 <Block 1>\",1.5",
        ".text:00401000 48 01 D8  add rax, rbx\n.text:00401003 48 FF C9  dec rcx\n.text:00401006 75 F8  jnz short loc_401000\n.data:00402000 01 00  dw 1",
        "[info] 0x1000: add %rbx,%rax\n[info] 0x1003: dec %rcx\n[info] 0x1006: jne 0x1000",
        // lldb on a file, x64dbg's arrows, IDA and Ghidra with the label cut off
        "a.out[0x1140] <+0>: addq %rbx, %rax\na.out[0x1143] <+3>: decq %rcx\na.out[0x1146] <+6>: jne 0x1140 ; <+0>",
        "00401000 <f> | 48:01D8 | add rax,rbx | rax:\"a | b\"\n00401003 | 48:FFC9 | dec rcx |\n00401006 ^| 75 F8 | jne <f> |",
        ".text:00401000 008 add rax, rbx\n.text:00401003 008 dec rcx\n.text:00401006 008 jnz short loc_401000",
        "00101140 ADD RAX,RBX\n00101143 DEC RCX\n00101146 JNZ LAB_00101140",
        // Visual Studio with source, .NET's dump, perf's scroll bar, VTune with its columns in another order
        " 5: for (;;)\n00007FF6C2B11A40 add rax,rbx\n 9: s += n;\n00007FF6C2B11A43 dec rcx\n00007FF6C2B11A46 jne f+10h (07FF6C2B11A40h)",
        "G_M1_IG03: ; offs=0\nIN0001: 000000 add rax, rbx\nIN0002: 000003 dec rcx\nIN0003: 000006 jne SHORT G_M1_IG03",
        " 1.00 │10: add %rbx,%rax ◆\n 2.00 │ dec %rcx ▒\n .50% │ ↑ jne 10 ▒",
        "Assembly\tAddress\tCPU Time\nBlock 1:\t0x1000\t\nadd rax, rbx\t0x1000\t1%\ndec rcx\t0x1003\t\njnz 0x1000\t0x1006\t3%",
        // llvm-mca's table
        " -     0.50   top: addq %rbx, %rax\n0.49    -     decq %rcx\n -     1.00   jne top",
    ] {
        check(paste, SUM);
    }
}

#[test]
fn bytes_that_wrap_or_are_cut() {
    let want = "mov rax, 0x1122334455667788\nret";
    let msvc = "f PROC\n  00000\t48 b8 88 77 66\n\t55 44 33 22 11\t mov\t rax, 1234605616436508552\n  0000a\tc3\t\t ret\t 0\nf ENDP";
    assert_eq!(check(msvc, want).instructions[0].line, 3);
    check(".text:00401000 48 B8 88 77 66 55+  mov rax, 1122334455667788h\n.text:0040100A C3  retn", want);
    check(
        "a.go:1\t0x1000\tf0\tLOCK\na.go:1\t0x1001\t0fb10a\tCMPXCHGL CX, 0(DX)\na.go:1\t0x1004\tc3\tRET",
        "lock cmpxchg [rdx], ecx\nret",
    );
}

#[test]
fn numbers_without_a_radix() {
    check(
        "; Demo.Sum()\nM00_L00:\n add rax,20\n jne short M00_L00\n; Total bytes of code 6",
        "top: add rax, 32\njne top",
    );
    check("sub rsp,28\nimul ecx,esi,3E8", "sub rsp, 40\nimul ecx, esi, 1000");
    check("00007FF6C2B11A40 | add rcx,20 |\n00007FF6C2B11A44 | and r8d,F0 |", "add rcx, 32\nand r8d, 240");
}

#[test]
fn go_without_bytes() {
    let want = "top: movzx esi, byte ptr [rax+rcx]\nlea rsi, [rsi+rsi*4+8]\nshl edx, cl\ncmp rsi, 7\ncmovg rdx, rsi\n\
        movsx r8, r8b\nmovsd xmm1, [rip+x]\ncvtsi2sd xmm0, rax\nvpaddd ymm0, ymm1, [rdi]\nmov [rsp+16], eax\nsetb al\njbe top";
    let source = "#include \"textflag.h\"\nTEXT ·f(SB), NOSPLIT, $0-8\ntop:\n\tMOVBLZX (AX)(CX*1), SI\n\tLEAQ 8(SI)(SI*4), SI // x5\n\
        \tSHLL CX, DX\n\tCMPQ SI, $7\n\tCMOVQGT SI, DX\n\tMOVBQSX R8B, R8\n\tMOVSD $f64.3ff8(SB), X1\n\tCVTSQ2SD AX, X0\n\
        \tVPADDD (DI), Y1, Y0\n\tMOVL AX, main.n+16(SP)\n\tSETCS AL\n\tJLS top";
    assert_eq!(check(source, want).instructions[1].source, "LEAQ 8(SI)(SI*4), SI");

    let pprof = "ROUTINE ======================== main.sum\n  40ms  40ms (flat, cum)  100% of Total\n\
        30ms  30ms  4c46e0: ADDQ BX, AX   ;p.go:5\n  .  20ms  4c46e3: DECQ CX\n10ms  10ms  4c46e6: JNE 0x4c46e0";
    let weights: Vec<_> = check(pprof, SUM).instructions.iter().map(|i| i.weight.map(f32::round)).collect();
    assert_eq!(weights, [Some(75.0), None, Some(25.0)]);
    check("0x0010 00016 (f.go:3)\tADDQ\tBX, AX\n0x0013 00019 (f.go:3)\tDECQ\tCX\n0x0016 00022 (f.go:3)\tJNE\t16", SUM);
}

#[test]
fn go_compiler_output_with_data_and_prefixes() {
    let paste = "0x0000 00000 (<autogenerated>:1)\tTEXT\tf(SB), $0\n0x0000 00000 (<autogenerated>:1)\tREP\n\
0x0001 00001 (<autogenerated>:1)\tSTOSQ\n0x0003 00003 (<autogenerated>:1)\tRET\n0x0000 f3 48 ab c3    .H..\n\
go:string.\"xor\" SRODATA dupok size=3\n0x0000 78 6f 72    xor";
    check(paste, "rep stosq\nret");
}

#[test]
fn only_the_first_column_of_weights_counts() {
    let paste = "  5.00%    1.00%  0x1000: add %rbx,%rax\n           2.00%  0x1003: dec %rcx\n 10.00%           0x1006: jne 0x1000";
    let weights: Vec<_> = check(paste, SUM).instructions.iter().map(|instruction| instruction.weight).collect();
    assert_eq!(weights, [Some(5.0), None, Some(10.0)]);
}

#[test]
fn no_instruction_is_dropped() {
    check("  0:\t48 01 d8\tadd %rbx,%rax\ninc %rdx\n  3:\tc3\tret", "add rax, rbx\ninc rdx\nret");
    check(
        "00401000 | 31C0 | xor eax,eax |\n00401002 | 31C9 | xor ecx,ecx |\n| 44:8B41 10 | mov r8d,[rcx+10] |",
        "xor eax, eax\nxor ecx, ecx\nmov r8d, [rcx+16]",
    );
    check("inc rdx\n```\nadd rax, rbx\n```", "inc rdx\nadd rax, rbx");
    assert_eq!(error("0x1000: add %rbx,%rax\n0x1003: dce %rcx\n0x1006: ret").0, Span { line: 2, column: 9, length: 3 });
    assert_eq!(error("0x1000: add rax, rbx\nB+> 0x1003: dec rcx\n0x1006: ret").0.line, 2);
    assert_eq!(error("0x00401000: add rax, rbx\n0x00401003: ~ jne 0x401000").0.line, 2);
    assert_eq!(error("00401000 | 48:01D8 | add rax,rbx |\ntop | 48:FFC9 | dec rcx |").0.line, 2);
    assert_eq!(error("0x1000: add rax, rbx\nmvo rcx, 1\n0x1006: ret").0.line, 2);
    assert_eq!(error("  0:\t48 01 d8\tadd %rbx,%rax\n  3:\tmvo %rax,%rcx\n  6:\tc3\tret").0.line, 2);
    assert_eq!(error("```\nadd rax, rbx\n```\nmvo rcx, 1").0.line, 4);
    assert_eq!(error("1 add rax, rbx\n2 dce rcx\n3 ret").0, Span { line: 2, column: 3, length: 3 });
    assert_eq!(error(" 1.00 │ add %rbx,%rax\n 2.00 │ dce %rcx\n").0.line, 2);
}

#[test]
fn an_edit_beside_bytes_is_what_is_read() {
    let paste = |edit: &str| format!("  0:\t48 83 c0 01\t{edit}\n  4:\t48 ff c9\tdec rcx\n  7:\t75 f7\tjne 0");
    for edit in ["imul rax, rbx", "add rdx, 1", "add eax, 1", "add rax, 1000", "add rax, [rdi+8]", "nop"] {
        assert_eq!(check(&paste(edit), &format!("top: {edit}\ndec rcx\njne top")).diagnostics, []);
    }
    for slip in ["imul rax, rxx", "ad rax, 1", "add rax,", "add rax, 1x"] {
        let listing = read(&paste(slip), &Options::default());
        assert!(listing.has_errors() && listing.diagnostics[0].span.line == 1, "{slip}: {listing:?}");
    }
    check(&paste("add rax, 1").replace("jne 0", "jne 4"), "add rax, 1\ntop: dec rcx\njne top");
    let all = paste("imul rax, rax").replace("dec rcx", "sub rdx, 2").replace("jne", "ja");
    check(&all, "top: imul rax, rax\nsub rdx, 2\nja top");
}

#[test]
fn an_edit_is_told_from_a_tools_own_spelling() {
    let paste = |edit| {
        format!("FUN_1000 XREF[1]:\n00001000 48 01 d9  {edit}\n00001003 48 ff ca  DEC param_2\n00001006 c3  RET")
    };
    check(&paste("ADD param_1,RBX"), "add rcx, rbx\ndec rdx\nret");
    check(&paste("ADD RCX,RSI"), "add rcx, rsi\ndec rdx\nret");
    assert_eq!(error(&paste("ADD RCX,RXX")).0.line, 2);

    let go = |edit| {
        format!(
            "  a.go:4\t0x1000\t4801d9\t{edit}\n  a.go:4\t0x1003\t48ffca\tDECQ DX\n  a.go:5\t0x1006\tc5fe6f08\tVMOVDQU 0(AX), X1"
        )
    };
    check(&go("ADDQ BX, CX"), "add rcx, rbx\ndec rdx\nvmovdqu ymm1, [rax]");
    check(&go("IMULQ SI, CX"), "imul rcx, rsi\ndec rdx\nvmovdqu ymm1, [rax]");
}

#[test]
fn an_edit_counts_in_a_long_listing_too() {
    let row = |at: usize| format!("{:x}:\t48 01 d8\t{} %rbx,%rax\n", 3 * at, if at == 9000 { "xor" } else { "add" });
    let instructions = listing(&(0..10_000).map(row).collect::<String>()).instructions;
    assert_eq!(cyclescope_asm::format(&instructions[9000].decoded), "xor rax, rbx");
}

#[test]
fn lines_that_were_cut_out_are_pointed_out() {
    let diagnostics = check("0x1000: add %rbx,%rax\n...\n0x1023: dec %rcx\n0x1026: jne 0x1000", SUM).diagnostics;
    assert_eq!(diagnostics[0].span.line, 3);
    assert!(diagnostics[0].message.starts_with("32 bytes"));
}

#[test]
fn output_that_interrupts_a_jit_log_costs_only_its_method() {
    let log = "[MachCode]\n0x1000: 4801 d848 | ffc9 75f8\n0x1008: 48b8 1231234\n56 | 0000\n0x1020: 0600\n[/MachCode]";
    assert_eq!(check(log, SUM).diagnostics[0].span.line, 3);
}

#[test]
fn assembly_source_between_its_own_disassembly_counts_once() {
    let paste = "0000000000000000 <f>:\ntop: add %rbx,%rax\n  0:\t48 01 d8\tadd %rbx,%rax\n\tdec %rcx\n  3:\t48 ff c9\tdec %rcx\n\
        \tjne top\n  6:\t75 f8\tjne 0 <f>";
    check(paste, SUM);
}

#[test]
fn columns_are_those_of_the_users_text() {
    assert_eq!(error("\x1b[32m&gt; mvo\x1b[0m eax, 1").0.column, 11);
}

#[test]
fn other_processors_are_named() {
    for (paste, name) in [
        ("ldr x0, [x1, #8]\nadd w2, w2, #1\nret", "ARM64"),
        ("  4:\tf9400420 \tldr\tx0, [x1, #8]\n  8:\t4e22d420 \tfadd\tv0.4s, v1.4s, v2.4s", "ARM64"),
        ("ldr r0, [r1]\nadds r0, r0, #1\nbx lr", "ARM or"),
        ("LDR X0, [X1,#8]\nRET", "ARM64"),
        ("[MachCode]\n0x0000000110e00000: 1f20 03d5 | e953 40d1 | c003 5fd6", "ARM64"),
        ("addi a0, a0, 1\nld t1, 8(sp)\nret", "RISC-V"),
        ("push ebp\nmov ebp, esp\nmov eax, [ebp+8]", "32-bit"),
        ("movl 4(%esp), %eax\nret", "32-bit"),
    ] {
        assert!(error(paste).1.contains(name), "{paste}");
        assert_eq!(read(paste, &Options::default()).diagnostics.len(), 1);
    }
    assert!(listing("lea eax, [edi+esi]\nret").diagnostics.is_empty());
    assert!(listing("%define t0 eax\n%define t1 ecx\nadd t0, t1\nadd t1, t0\nadd t0, t0").diagnostics.is_empty());
    assert!(listing("mov eax, [esi]\nadd esi, 4").diagnostics[0].message.contains("32-bit"));
}

#[test]
fn what_is_too_long_or_no_text_is_refused() {
    assert!(error(&" ".repeat(limits::TEXT_BYTES + 1)).1.contains("16 MB"));
    assert!(error(&"\n".repeat(limits::LINES + 1)).1.contains("lines"));
    assert!(error("1 00000000 90 nop\n2 00000001 90<rep FFFFh> times 65535 nop").1.contains("1024"));
    assert_eq!(error(&format!("ADDQ AX, BX\n{}", "LOCK ".repeat(50_000))).0.line, 2);
    assert!(error("r\0e\0t\0").1.contains("UTF-16"));
}

#[test]
fn bytes_cut_short_at_the_end_of_a_go_listing_are_reported() {
    let listing = read("nop \n10:\t4801fe add\n13:\t0d Q DX", &Options::default());
    assert!(listing.diagnostics.iter().any(|diagnostic| diagnostic.span.line == 3), "{:?}", listing.diagnostics);
}
