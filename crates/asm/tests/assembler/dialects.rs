//! The spellings of each tool, against known encodings.

use crate::{assemble_text, assert_none, code, hex};
use cyclescope_asm::{Listing, Options, SourceLine, assemble};

/// Checks a table of `text => hex`, in which ` ¦ ` breaks a line and spaces separate instructions.
fn check(table: &str) {
    let mut failures = Vec::new();
    for (text, expected) in table.lines().filter(|row| !row.trim().is_empty()).map(|row| row.split_once(" =>").unwrap())
    {
        let listing = assemble_text(&text.trim().replace(" ¦ ", "\n"));
        if instructions(&listing) != expected.trim() || !listing.diagnostics.is_empty() {
            failures.push(format!("{text}: {}, not{expected} {:?}", instructions(&listing), listing.diagnostics));
        }
    }
    assert_none("wrong", &failures);
}

fn instructions(listing: &Listing) -> String {
    listing.instructions.iter().map(|instruction| hex(&instruction.bytes)).collect::<Vec<_>>().join(" ")
}

/// Assembles lines that each start with an address.
fn at_addresses(text: &str, options: &Options) -> Listing {
    let lines = text.lines().zip(1..).map(|(line, number)| {
        let (address, text) = line.trim().split_once(' ').unwrap();
        SourceLine { address: u64::from_str_radix(address, 16).ok(), ..SourceLine::new(number, text) }
    });
    let listing = assemble(&lines.collect::<Vec<_>>(), options);
    assert_eq!(listing.diagnostics, []);
    listing
}

fn targets(listing: &Listing) -> Vec<(usize, usize)> {
    listing.instructions.iter().enumerate().filter_map(|(index, branch)| Some((index, branch.target?))).collect()
}

#[test]
fn gnu_intel() {
    check(
        "movsx rax, r10d => 4963c2
        movss xmm0, DWORD PTR .LC0[rip] => f30f100500000000
        mov eax, DWORD PTR 16[rdi] => 8b4710
        mov eax, DWORD PTR -4[rbp] => 8b45fc
        lea rdx, [0+rax*8] => 488d14c500000000
        lea rdx, [rcx + 4*rax] => 488d1481
        lea rdx, [rax+rsp] => 488d1404
        mov edi, OFFSET FLAT:.LC0 => bf00000000
        mov rax, QWORD PTR fs:40 => 64488b042528000000
        mov eax, DWORD PTR fs:counter@tpoff => 648b042500000000
        jmp [QWORD PTR .L4[0+rax*8]] => ff24c500000000
        call [QWORD PTR [rax+8]] => ff5008
        call qword ptr [rip + f@GOTPCREL] => ff1500000000
        call f@PLT => e800000000
        sar eax => d1f8
        rep ret => f3c3
        MOV EAX, 0X10 => b810000000
        add ah, 10h => 80c410
        vaddps zmm0{k1}{z}, zmm1, DWORD PTR [rax+4]{1to16} => 62f174d9584001
        vaddps zmm0 {k1} {z}, zmm1, zmm2, {rz-sae} => 62f174f958c2
        {vex} vpdpbusd xmm0, xmm1, xmm2 => c4e27150c2
        {evex} vpaddd xmm0, xmm1, xmm2 => 62f17508fec2
        {disp32} add eax, [rax] => 038000000000
        {load} add eax, ecx => 03c1
        sgdt fword ptr [rdi] => 0f0107
        fstsw ax => 9b dfe0",
    );
}

#[test]
fn att() {
    check(
        "movl 0xc(,%r9,8),%eax => 428b04cd0c000000
        andl $0xffffff9f,%eax => 83e09f
        movq %fs:x@TPOFF, %rax => 64488b042500000000
        leaq (8*4)(%rdi), %rax => 488d4720
        movl $(1<<4)|1, %eax => b811000000
        movb $'a', %al => b061
        movb $'#, %al => b023
        data16 data16 xchg %ax,%ax => 66666690
        data32 xchg %ax,%ax => 666690
        sgdtq (%rsi); leaq 128, %rax => 0f0106 488d042580000000
        rep bsfl %edi, %eax => f30fbcc7
        movzbl (%rdi), %eax; cltq => 0fb607 4898
        fsubp; fsub %st, %st(2); fildll (%rax) => dee1 dce2 df28
        jmp *%rax; call *8(%rax); jmp *table(,%rax,8) => ffe0 ff5008 ff24c500000000
        rep; movsb; lock; incl (%rax) => f3a4 f0ff00
        1: decl %ecx; jnz 1b; jmp 1f; nop; 1: ret => ffc9 75fc eb01 90 c3
        .byte 0x66; leaq x@tlsgd(%rip), %rdi; .value 0x6666; rex64; call f => 66488d3d00000000 666648e800000000
        addq %rax, %rbx ¦ add rbx, rax => 4801c3 4801c3",
    );
}

#[test]
fn demangled_names() {
    check(
        r#"sum(int const*, unsigned long): ¦ jmp sum(int const*, unsigned long) => ebfe
        "f(int, int)": ¦ call "f(int, int)" => e8fbffffff
        int g<int, 3>(int) [clone .cold]: ¦ jmp int g<int, 3>(int) [clone .cold] => ebfe
        main::{lambda(int)#1}::operator()(int) const: ¦ call main::{lambda(int)#1}::operator()(int) const # tail => e8fbffffff
        <[u8; 4] as core::fmt::Debug>::fmt: ¦ jmp <[u8; 4] as core::fmt::Debug>::fmt => ebfe
        call operator new[](unsigned long)@PLT => e800000000
        call qword ptr [rip + __rustc[b797]::__rust_dealloc@GOTPCREL] => ff1500000000
        mov edi, OFFSET FLAT:typeinfo for f(int)::{lambda(int)#2} => bf00000000
        call std::ostream::operator<<(int) => e800000000
        call void std::swap<int>(int&, int&) => e800000000
        mov QWORD PTR [rdi], OFFSET FLAT:vtable for Shape+16 => 48c70700000000
        mov eax, DWORD PTR f(int, char)::count[rip] => 8b0500000000
        lea rax, [rip + (anonymous namespace)::table] => 488d0500000000
        mov rax, qword ptr [rip + std::cout@GOTPCREL] => 488b0500000000
        call qword ptr [rip + core::panicking::panic_bounds_check::h12ab@GOTPCREL] => ff1500000000
        call qword ptr [rip + <T as core::fmt::Debug>::fmt@GOTPCREL] => ff1500000000
        call qword ptr [rip + alloc::raw_vec::RawVec<T,A>::grow_one@GOTPCREL] => ff1500000000
        movl guard variable for f(int)::x(%rip), %eax => 8b0500000000
        movq $vtable for Shape<int, 2>+16, (%rdi) => 48c70700000000
        callq *std::io::stdio::_print@GOTPCREL(%rip) => ff1500000000
        .LC0: ¦ .string "a;b#c" ¦ f(): ¦ ret ¦ .LC1: ¦ .long 1 ¦ .byte 2 => c3"#,
    );
}

#[test]
fn masm() {
    check(
        "n$ = 16 ¦ f PROC ¦ mov eax, DWORD PTR n$[rsp] ¦ npad 3 ¦ ret 0 ¦ f ENDP => 8b442410 0f1f00 c3
        mov eax, DWORD PTR lower$3$[rbp-32] => 8b4500
        f PROC ¦ mulss xmm0, DWORD PTR __real@3f800000 ¦ lea rcx, OFFSET FLAT:??_C@_03KJ@abc => f30f590500000000 488d0d00000000
        jl SHORT $LN4@f => 7c00
        f PROC ¦ call QWORD PTR __imp_g ¦ rex_jmp QWORD PTR [rax] => ff1500000000 48ff20
        f PROC ¦ @@: dec ecx ¦ jnz @B ¦ mov eax, 1 SHL 4 OR 010 => ffc9 75fc b81a000000
        f PROC ¦ ret 0 ¦ $LN9@f: ¦ DD $LN4@f ¦ DB 0 ¦ f ENDP => c3
        .data ¦ count DD 0 ¦ .code ¦ inc count => ff0500000000
        twice MACRO r ¦ add r, r ¦ ENDM ¦ twice eax => 01c0",
    );
}

#[test]
fn nasm() {
    check(
        "add dword [rax], 1 ¦ mov esi, message => 830001 be00000000
        default rel ¦ mov eax, [x] ¦ mov eax, [abs x] => 8b0500000000 8b042500000000
        lea rax, [rel x] ¦ call f wrt ..plt => 488d0500000000 e800000000
        bits 64 ¦ mov [rax], dword 0FFh ¦ lea eax, [rcx*5] ¦ mov eax, 1 << 2 + 1 => c700ff000000 8d0489 b808000000
        bits 64 ¦ again dec ecx ¦ jnz again => ffc9 75fc
        bits 64 ¦ f: ¦ jz .done ¦ .done: ret ¦ g: ¦ jz .done ¦ nop ¦ .done: ret => 7400 c3 7401 90 c3
        %ifidn __OUTPUT_FORMAT__, win64 ¦ nop ¦ %else ¦ ret ¦ %endif => c3
        times 2 inc eax => ffc0 ffc0
        %assign i 0 ¦ %rep 2 ¦ add eax, [rdi+i*4] ¦ %assign i i+1 ¦ %endrep => 0307 034704
        %define at(x) [rdi+8*x] ¦ %define sum rax ¦ add sum, at(2) => 48034710
        %idefine Sum rax ¦ %iassign n 2 ¦ %ifdef SUM ¦ add SUM, N ¦ %endif => 4883c002
        %idefine n 1 ¦ %undef N ¦ %define n 2 ¦ %ifdef N ¦ nop ¦ %endif ¦ ret => c3
        %macro spin 1 ¦ %%l: dec %1 ¦ jnz %%l ¦ %endmacro ¦ spin eax ¦ spin ecx => ffc8 75fc ffc9 75fc
        bits 64 ¦ mov eax, 'ab' ¦ add eax, LATE ¦ LATE equ 4 => b861620000 83c004
        section .data ¦ s db 'hi;', 10 ¦ len equ $ - s ¦ section .text ¦ mov edx, len => ba00000000",
    );
}

#[test]
fn dotnet_and_ida() {
    check(
        "G_M000_IG01: ¦ movzx rax, al ¦ mov rcx, gword ptr [rcx+0x08] ¦ align [2 bytes for IG03] => 0fb6c0 488b4908 6690
        call [System.Span`1[int]:Slice(int,int):System.Span`1[int]:this] => ff1500000000
        tail.jmp [Demo:Next(int[],byref):int] => ff2500000000
        call Demo:Next(int[],byref):int => e800000000
        vmovups xmm0, xmmword ptr [reloc @RWD00] => c5f8100500000000
        mov rax, qword ptr [(reloc 0x7ff812345678)] => 488b0500000000
        idiv edx:eax, r14d ¦ mul rdx:rax, qword ptr [rcx+8] => 41f7fe 48f76108
        call [rax+0x18]System.Func`2[A,bool]:Invoke(X):bool:this => ff5018
        call qword ptr [rax+20H]Demo:Next() => ff5020
        cmp dword ptr [(reloc)], 0 => 833d0000000000
        mov ecx,dword ptr [n (07FF6C2B14000h)] => 8b0d00000000
        mov eax, cs:dword_14000A000 ¦ inc cs:qword_14000A008 ¦ retn => 8b0500000000 48ff0500000000 c3
        lea eax, ds:12h[rax*8] ¦ mov eax, [rsp+68h+var_18] => 8d04c512000000 8b442450
        var_8 = byte ptr -8 ¦ mov [rbp+var_8], 1 => c645f801
        mov eax, dword ptr [demo!count (00007ff6`c2b1a000)] => 8b0500000000",
    );
}

#[test]
fn semicolons_separate_statements_or_start_comments() {
    check(
        "l: add rax,rbx; add rbx,rax; dec r15; jnz l => 4801d8 4801c3 49ffcf 75f5
        inc eax ; inc ecx => ffc0 ffc1
        inc eax; nop; => ffc0 90
        inc eax ; add one to the counter => ffc0
        inc eax ; loop counter => ffc0
        inc eax ; eax = eax + 1; inc ecx => ffc0
        inc eax ; clear rax => ffc0
        inc eax ; note: rax, rbx are live => ffc0
        ; inc ecx ¦ inc eax ; inc edx => ffc0
        inc eax # inc ecx; inc edx ¦ inc eax // it's one => ffc0 ffc0
        /* a ¦ inc ecx */ inc /* ; */ eax => ffc0",
    );
}

#[test]
fn gnu_directives() {
    check(
        r".rept 2; inc eax; .endr => ffc0 ffc0
        .irp r, eax, ecx ¦ inc \r ¦ .endr => ffc0 ffc1
        .macro step r, n=1 ¦ addl $\n, %\r ¦ .endm ¦ step eax; step ecx, 2 => 83c001 83c102
        .set i, 0 ¦ .rept 3 ¦ .if i == 1 ¦ nop ¦ .elseif i ¦ ret ¦ .else ¦ int3 ¦ .endif ¦ .set i, i+1 ¦ .endr => cc 90 c3
        .set n, %rdx ¦ incq n => 48ffc2
        f: ¦ jmp f@PLT => e9fbffffff
        nop ¦ .p2align 3 ¦ ret ¦ .p2align 4,,3 ¦ ret => 90 0f1f8000000000 c3 c3
        jmp b ¦ a: .byte 0xff, 0xc0 ¦ b: jnz a ¦ ret ¦ table: .byte 0xff, 0xc0 => eb02 ffc0 75fc c3
        mov ebx, 111 ¦ .byte 0x64, 0x67, 0x90 => bb6f000000 646790
        a: nop ¦ b: mov eax, b - a ¦ lea rax, [rip+a] => 90 b801000000 488d05f3ffffff
        jmp .+2 ¦ jne elsewhere => eb00 0f8500000000",
    );
}

#[test]
fn addresses_fix_lengths_and_targets() {
    let listing = at_addresses(
        "7f00 nopl 0x0(%rax,%rax,1)
        7f08 nopl 0x0(%rax,%rax,1)
        7f0d add $0x1,%ecx
        7f13 vpaddd %ymm0,%ymm1,%ymm2
        7f19 jne 0x7f08
        7f1f je 7f00 <f>
        7f21 ret",
        &Options::default(),
    );
    assert_eq!(instructions(&listing), "0f1f840000000000 0f1f440000 81c101000000 62f17528fed0 0f85e9ffffff 74df c3");
    assert_eq!(targets(&listing), [(4, 1), (5, 0)]);
}

#[test]
fn debuggers_write_targets_and_numbers_their_own_way() {
    let listing = at_addresses(
        "7ff6c2b11a42 add rcx,20
        7ff6c2b11a46 and r8d,F0
        7ff6c2b11a4d mov eax,dword ptr ds:[7FF6C2B1A000]
        7ff6c2b11a53 jne demo.7FF6C2B11A42
        7ff6c2b11a55 jne demo!scan+0x2 (00007ff6`c2b11a46)  Branch",
        &Options { bare_hex: true, ..Options::default() },
    );
    assert_eq!(instructions(&listing), "4883c120 4181e0f0000000 8b0500000000 75ed 75ef");
    assert_eq!(targets(&listing), [(3, 0), (4, 1)]);
}

#[test]
fn a_repeated_address_or_label_means_the_one_in_the_same_function() {
    let listing = at_addresses("0 jne 3\n2 nop\n3 ret\n0 jne 3\n2 nop\n3 ret", &Options::default());
    assert_eq!(targets(&listing), [(0, 2), (3, 5)]);
    let method = "G_M000_IG01:\nje G_M000_IG02\nG_M000_IG02:\nret\n";
    assert_eq!(targets(&assemble_text(&method.repeat(2))), [(0, 1), (2, 3)]);
}

#[test]
fn undefined_symbols_alias_only_themselves() {
    let listing =
        assemble_text("mov [rip+a], eax\nmov eax, [rip+b]\nmov ecx, [rip+a]\nmov ecx, [rip+a+4]\nmov ecx, [a+rsi]");
    let [a, b, same, next, indexed] =
        [0, 1, 2, 3, 4].map(|index| listing.instructions[index].decoded.memory_displacement64());
    assert_eq!((same, next, indexed, a % 64, b % 64), (a, a + 4, a, 0, 0));
    assert_ne!(a, b);
    assert_eq!(hex(&code(&listing)[..6]), "890500000000");
}

#[test]
fn functions_markers_and_text_are_kept() {
    let listing = assemble_text(
        ".globl f\nf:\n\tmov\teax,  1 # one\n# LLVM-MCA-BEGIN hot\ntop: dec eax\njnz top\nret\ng:\ncall f\n.data\nx: .long 1",
    );
    let labels: Vec<_> = listing.labels.iter().map(|label| (&*label.name, label.index, label.function)).collect();
    assert_eq!(labels, [("f", 0, true), ("top", 1, false), ("g", 4, true)]);
    assert_eq!((&*listing.markers[0].text, listing.markers[0].index), ("LLVM-MCA-BEGIN hot", 1));
    assert_eq!((listing.instructions[0].line, &*listing.instructions[0].text()), (3, "mov eax, 1"));
    assert_eq!(listing.instructions[4].target_name.as_deref(), Some("f"));
    assert_eq!(listing.ignored.iter().map(|span| span.line).collect::<Vec<_>>(), [1, 10, 11]);
}
