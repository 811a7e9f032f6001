use super::*;

const SUM: &str = "add eax, [rdi]; add rdi, 4; cmp rdi, rsi";
const VECTOR_SUM: &str = "vpaddd ymm0, ymm0, [rdi]; add rdi, 32; cmp rdi, rdx";
const HASH: &str = "movzx ecx, byte ptr [r8]; xor rax, rcx; imul rax, rax, 1021; inc r8; cmp r8, r9";

/// A function that runs each body as a loop.
fn function(name: &str, bodies: &[&str]) -> String {
    let loops =
        bodies.iter().zip(0..).map(|(body, n)| format!(".L{n}_{}: {body}; jne .L{n}_{0}\n", name.replace('.', "_")));
    format!(".p2align 6\n.globl {name}\n{name}:\n{}ret\n", loops.collect::<String>())
}

fn diff_on(cpu: &str, old: &str, new: &str) -> Diff {
    let build = |text| Build::from_listing(cyclescope_asm::read(text, &Default::default()));
    diff(&build(old), &build(new), &[Core::find(cpu).unwrap()], &|_| {})
}

/// The diff of a function `f` that has these loops in each build.
fn diff_of_loops(cpu: &str, old: &[&str], new: &[&str]) -> Diff {
    diff_on(cpu, &function("f", old), &function("f", new))
}

fn pairs(diff: &Diff) -> Vec<(&str, &str)> {
    diff.changes.iter().map(|change| (&*change.old.name, &*change.new.name)).collect()
}

fn names(unpaired: &[Unpaired]) -> Vec<&str> {
    unpaired.iter().map(|it| &*it.name).collect()
}

#[test]
fn fewer_instructions_can_be_slower() {
    let diff = diff_of_loops("zen3", &["add rax, rax; add rax, rbx; dec rcx"], &["imul rax, rbx; dec rcx"]);
    let [change] = &diff.changes[..] else { panic!("{diff:?}") };
    assert_eq!((change.verdict, change.cause, change.disagrees), (Verdict::Slower, Cause::Code, true));
    assert_eq!((change.instructions_change, change.cores[0].cycles, change.cores[0].change), (-25.0, [2.0, 3.0], 50.0));
}

#[test]
fn functions_pair_by_name_in_any_order() {
    let old = function("gone", &[SUM]) + &function("f.constprop.0", &[SUM]) + &function("g", &[HASH]);
    let new = function("g", &[HASH]) + &function("f.constprop.3", &[SUM]) + &function("fresh", &[VECTOR_SUM]);
    let diff = diff_on("rkl", &old, &new);
    assert_eq!((names(&diff.removed), names(&diff.added)), (vec!["gone"], vec!["fresh"]));
    assert_eq!((diff.unchanged.len(), diff.changes.len()), (2, 0));
    let renamed = diff_on("rkl", &old, &old.replace("gone", "renamed"));
    assert_eq!((renamed.unchanged.len(), renamed.removed.len()), (3, 0));
}

#[test]
fn loops_pair_by_structure_not_by_position() {
    let slower_hash = format!("rol rax, 5; {HASH}");
    let diff = diff_of_loops("rkl", &[HASH], &[SUM, &slower_hash]);
    assert_eq!((pairs(&diff), names(&diff.added)), (vec![("f/loop1", "f/loop2")], vec!["f/loop1"]));
}

#[test]
fn a_vector_loop_is_compared_per_element_and_its_remainder_is_not() {
    let (scalar, vector) = (function("f", &[SUM]), function("f", &[VECTOR_SUM, SUM]));
    let gained = diff_on("zen3", &scalar, &vector);
    assert_eq!((pairs(&gained), names(&gained.added)), (vec![("f/loop1", "f/loop1")], vec!["f/loop2"]));
    assert_eq!((gained.changes[0].work, gained.changes[0].verdict), (8.0, Verdict::Faster));
    let lost = diff_on("zen3", &vector, &scalar);
    assert_eq!((lost.changes[0].work, lost.changes[0].verdict), (0.125, Verdict::Slower));
}

#[test]
fn a_longer_stride_alone_is_not_more_work() {
    let diff = diff_of_loops("zen3", &[SUM], &[&SUM.replace("rdi, 4", "rdi, 8")]);
    assert_eq!(diff.changes[0].work, 1.0);
}

#[test]
fn unrolling_without_memory_shows_in_the_counter() {
    let unrolled = "imul rax, rbx; imul rax, rbx; sub rcx, 2; cmp rcx, [rdi]";
    let diff = diff_of_loops("zen3", &["imul rax, rbx; dec rcx; cmp rcx, [rdi]"], &[unrolled]);
    assert_eq!((diff.changes[0].work, diff.changes[0].verdict), (2.0, Verdict::Same));
}

#[test]
fn a_move_is_told_from_a_change_of_code() {
    let at = |offset| format!("f:\n{}.L1: add rax, rbx; dec rcx; jne .L1\nret", "nop\n".repeat(offset));
    let diff = diff_on("zen3", &at(0), &at(60));
    let [change] = &diff.changes[..] else { panic!("{diff:?}") };
    assert_eq!((change.verdict, change.cause, change.same_code), (Verdict::Slower, Cause::Alignment, true));
    assert_eq!((change.cores[0].gated(false), change.cores[0].gated(true)), (0.0, 100.0));
}

#[test]
fn swapped_arms_of_a_branch_are_no_change() {
    let branching = |jump, first, second| {
        function("f", &[&format!("test rdx, rdx; {jump} .La; {first}; jmp .Lb; .La: {second}; .Lb: dec rcx")])
    };
    let (cheap, dear) = ("imul rax, rbx", "sqrtsd xmm0, xmm0");
    let diff = diff_on("zen3", &branching("je", cheap, dear), &branching("jne", dear, cheap));
    assert!(diff.changes.iter().all(|change| change.verdict == Verdict::Same) && diff.skipped.is_empty(), "{diff:?}");
    assert_eq!(diff.changes[0].cores[0].change, 0.0);

    let state = diff.changes[0].state();
    for variant in 0..2 {
        let linked = crate::analyze(&state.request_for(variant));
        assert_eq!(linked.results[0].throughput, 3.0, "the link's variant {variant}");
    }
}

#[test]
fn what_cannot_be_compared_gets_a_reason() {
    let reason = |cpu, old: &str, new: &str| {
        let diff = diff_of_loops(cpu, &[old], &[new]);
        assert!(diff.changes.is_empty() && diff.unchanged.is_empty(), "{diff:?}");
        diff.skipped[0].reason.clone()
    };
    assert!(reason("snb", SUM, VECTOR_SUM).contains("AVX2"));
    assert!(reason("rkl", SUM, "addd eax, 1").starts_with("line 4: "));
    assert!(reason("rkl", "call hash; dec rbx", "sqrtsd xmm0, xmm0; dec rbx").contains("inlined"));
}

#[test]
fn weights_give_one_total() {
    let chain = |length| "imul rax, rbx; ".repeat(length) + "dec rcx";
    let old = function("hot", &[&chain(2)]) + &function("cold", &[&chain(1)]) + &function("same", &[HASH]);
    let new = function("hot", &[&chain(1)]) + &function("cold", &[&chain(2)]) + &function("same", &[HASH]);
    let shares = [("hot", 4.0), ("cold/loop1", 1.0), ("same", 1.0), ("elsewhere", 2.0)];
    let total =
        Weights(shares.map(|(name, share)| (name.into(), share)).into()).totals(&diff_on("zen3", &old, &new))[0];
    assert_eq!((total.change, total.coverage), (-50.0 / 2.0 + 100.0 / 8.0, 75.0));
}

#[test]
fn an_inlined_loop_pairs_with_its_original() {
    let old = function("helper", &[SUM]) + ".globl f\nf: call helper\nret\n";
    let diff = diff_on("zen3", &old, &(function("f", &[VECTOR_SUM]) + &function("other", &[HASH])));
    assert_eq!((pairs(&diff), diff.changes[0].work), (vec![("helper/loop1", "f/loop1")], 8.0));
}

/// A function that runs a body as often as rcx says, after some set-up.
fn counted(set_up: &str, body: &str) -> String {
    format!(".globl f\nf: {set_up}\nxor eax, eax\n.p2align 6\n.L1: {body}; dec rcx; jnz .L1\nret\n")
}

fn slower(diff: &Diff) -> Vec<&str> {
    diff.changes.iter().filter(|change| change.verdict == Verdict::Slower).map(|change| &*change.old.name).collect()
}

#[test]
fn a_gain_on_one_path_does_not_hide_a_loss_on_another() {
    let arms = |first, second| {
        let body =
            format!("cmp byte ptr [rdi], 0; je .La; {first}; jmp .Lb; .La: {second}; .Lb: inc rdi; cmp rdi, rdx");
        function("f", &[&body])
    };
    let old = arms("add rax, rbx; rol rax, 3", "divsd xmm0, xmm1; sqrtsd xmm0, xmm0");
    let diff = diff_on("zen3", &old, &arms("add rax, rbx; rol rax, 3; imul rax, rax", "divsd xmm0, xmm1"));
    assert_eq!((slower(&diff), diff.changes[0].cores[0].cycles[1]), (vec!["f/loop1"], 5.0));
}

#[test]
fn a_slowdown_shows_among_more_paths_than_can_be_listed() {
    let body = |last: &str| {
        let arm =
            |n| format!("cmp byte ptr [rdi+{n}], 0; je .Ls{n}; {}; .Ls{n}: ", if n == 7 { last } else { "inc r8" });
        function("f", &[&((0..8).map(arm).collect::<String>() + "add rdi, 8; cmp rdi, rdx")])
    };
    assert_eq!(slower(&diff_on("zen3", &body("inc r8"), &body("sqrtsd xmm0, xmm0"))), ["f/loop1"]);
    assert_eq!(slower(&diff_on("zen3", &body("inc r8"), &body("inc r9"))), [""; 0]);
}

#[test]
fn what_lies_outside_the_loops_is_compared() {
    let (body, division) = ("add rax, r8", "cvtsi2sd xmm0, r8; sqrtsd xmm0, xmm0; cvttsd2si r8, xmm0");
    assert!(slower(&diff_on("zen3", &counted("inc r8", body), &counted(division, body))).contains(&"f/outside"));
    let hoisted = diff_on("zen3", &counted("inc r8", &format!("{division}; {body}")), &counted(division, body));
    assert_eq!(slower(&hoisted), [""; 0]);
}

#[test]
fn restructured_loops_are_compared_as_whole_calls() {
    let chain = "imul rax, rbx";
    let twice =
        format!(".globl f\nf: mov rdx, rcx\n.L1: {chain}; dec rcx; jnz .L1\n.L2: {chain}; dec rdx; jnz .L2\nret");
    let diff = diff_on("zen3", &counted("", chain), &twice);
    let [change] = &diff.changes[..] else { panic!("{diff:?}") };
    assert_eq!((change.scope, change.given.as_deref(), diff.coverage()), (Scope::Call, Some("rcx=1000"), 100.0));
    assert!((95.0..105.0).contains(&change.cores[0].change), "{change:?}");
    for variant in 0..2 {
        let linked = crate::analyze(&change.state().request_for(variant)).results[0].call.clone().unwrap();
        assert!((linked.cycles.unwrap() - change.cores[0].cycles[variant]).abs() < 1.0, "{linked:?}");
    }
    let total = Weights(vec![("f/loop1".into(), 1.0)]).totals(&diff)[0];
    assert_eq!((total.change, total.coverage), (change.cores[0].change, 100.0));
}

#[test]
fn more_trips_of_the_same_loop_are_slower() {
    let trips = |count| counted(&format!("mov ecx, {count}"), "imul rax, rbx");
    assert_eq!(slower(&diff_on("zen3", &trips(50), &trips(100))), ["f"]);
}

#[test]
fn a_wider_type_is_not_more_work() {
    let sum = |add, size| counted("", &format!("{add} xmm0, [rdi]; add rdi, {size}"));
    assert_eq!(slower(&diff_on("rkl", &sum("divss", 4), &sum("divsd", 8))), ["f/loop1"]);
}

#[test]
fn names_lose_what_varies_between_builds() {
    let spellings =
        ["_ZN1k4hash17h25f624e8751654edE", "k::hash::h25f624e8751654ed", "_RNvCs1234_1k4hash.llvm.42", "k::hash#2"];
    assert_eq!(spellings.map(super::names::stem), ["k::hash"; 4]);
    assert_eq!(["sub_11a0", "sub_add"].map(super::names::stem), ["", "sub_add"]);
}

#[test]
fn namesakes_and_nameless_functions_pair_by_their_code() {
    let slower_hash = format!("rol rax, 5; {HASH}");
    for [first, second] in [["f.lto_priv.0", "f.lto_priv.1"], ["sub_1000", "sub_1040"]] {
        let old = function(first, &[SUM]) + &function(second, &[HASH]);
        let diff = diff_on("rkl", &old, &(function(first, &[&slower_hash]) + &function(second, &[SUM])));
        assert_eq!(pairs(&diff), [(&*format!("{second}/loop1"), &*format!("{first}/loop1"))]);
    }
    let with = |body| function("sub_1000", &[body]) + &function("g", &[SUM]);
    let unrelated = diff_on("rkl", &with(VECTOR_SUM), &with(HASH));
    assert_eq!((pairs(&unrelated), unrelated.coverage()), (vec![], 0.0));
}

#[test]
fn a_change_in_a_jump_table_is_not_taken_for_none() {
    let switch = |case| format!(".globl f\nf: jmp [rsi+rdi*8]\n.L1: inc rax\nret\n.L2: {case}\nret\n");
    let diff = diff_on("zen3", &switch("dec rax"), &switch("div rbx"));
    assert!(diff.skipped[0].reason.contains("jump table") && diff.coverage() == 0.0, "{diff:?}");
}

#[test]
fn a_call_that_data_may_lead_round_an_inner_loop_is_not_compared() {
    let inner = ".Lb: mov edx, 50; .L2: imul rax, rbx; dec edx; jnz .L2";
    let skips = counted("", &format!("cmp byte ptr [rdi+rcx], 0; je .La; {inner}; .La: inc r8"));
    let diff = diff_on("zen3", &skips, &skips.replace("inc r8", "inc r8; inc r9").replace("edx, 50", "edx, 60"));
    assert!(!diff.changes.is_empty() && diff.changes.iter().all(|change| change.scope != Scope::Call), "{diff:?}");
}

#[test]
fn among_restructured_loops_a_doubtful_pair_gets_no_verdict() {
    let copy = "movzx eax, byte ptr [rsi]; mov [rdi], al; inc rsi; inc rdi; cmp rsi, rdx";
    let vector = "vmovdqu ymm0, [rsi]; vmovdqu [rdi], ymm0; add rsi, 32; add rdi, 32; cmp rsi, rcx";
    // Which of the three copies had been vectorised, and which has gone?
    let diff = diff_on(
        "zen3",
        &function("f", &[vector, copy, HASH, copy]),
        &function("f", &[copy, copy, HASH, copy])
            .replace("ret", &format!(".Lz: {copy}; jne .Lz\n.Ly: {copy}; jne .Ly\nret")),
    );
    assert_eq!(slower(&diff), [""; 0]);
    assert!(diff.coverage() < 50.0, "{diff:?}");
    let sure = diff_of_loops("zen3", &[vector, copy, HASH], &[copy, HASH]);
    assert_eq!(slower(&sure), ["f/loop1"]);
}

#[test]
fn a_tail_call_is_a_call() {
    let with = |body: &str| format!(".globl f\nf: {body}\n") + &function("g", &[HASH]);
    let diff = diff_on("zen3", &with("jmp helper"), &with("imul rdi, rdi; imul rdi, rdi; mov rax, rdi; ret"));
    assert!(diff.changes.is_empty() && diff.skipped[0].reason.contains("inlined"), "{diff:?}");
}

#[test]
fn fewer_early_returns_do_not_make_a_function_slower() {
    let checked = |checks: usize, roots: usize| {
        let checks = (0..checks).map(|n| format!("cmp dword ptr [rdi+4], {n}; je .Lout; "));
        format!(".globl f\nf: {}{}ret\n.Lout: ret\n", checks.collect::<String>(), "sqrtsd xmm0, xmm0; ".repeat(roots))
    };
    assert_eq!(slower(&diff_on("zen3", &checked(3, 2), &checked(1, 2))), [""; 0]);
    let slowed = diff_on("zen3", &checked(3, 2), &checked(1, 3));
    assert_eq!((slower(&slowed), slowed.changes[0].cores[0].change), (vec!["f"], 50.0));
}

#[test]
fn instances_that_are_equally_alike_do_not_pair() {
    let instance = |n, extra: &str| function(&format!("f.lto_priv.{n}"), &[&format!("{extra}; {HASH}")]);
    let old = instance(0, "rol rax, 1") + &instance(1, "ror rax, 2");
    let diff = diff_on("zen3", &old, &(instance(2, "shl rax, 3") + &instance(3, "popcnt rax, rax")));
    assert_eq!((pairs(&diff), diff.removed.len(), diff.coverage()), (vec![], 2, 0.0));
}

#[test]
fn builds_whose_likely_paths_go_different_ways_get_no_verdict() {
    let work = "mov rax, [rdi+8]; imul rax, [rdi+16]; popcnt rax, rax; rol rax, 7; mov [rdi+8], rax";
    let with = |check: &str| function("f", &[&format!("{check} .Lskip; {work}; .Lskip: inc rsi; cmp rsi, rdx")]);
    let diff = diff_on("zen3", &with("cmp rsi, 77; jne"), &with("cmp rsi, 77; je"));
    assert!(diff.changes.is_empty() && diff.skipped[0].reason.contains("no path is alike"), "{diff:?}");
}

#[test]
fn a_loop_that_a_call_does_not_reach_does_not_water_its_change_down() {
    let with_unused_loop = |count| {
        let unused = "test rcx, rcx; jnz .Lout; .L2: sqrtsd xmm0, xmm0; inc rcx; cmp rcx, 9; jne .L2";
        counted(&format!("mov ecx, {count}"), "imul rax, rbx").replace("ret", &format!("inc rcx; {unused}; .Lout: ret"))
    };
    let diff = diff_on("zen3", &with_unused_loop(200), &with_unused_loop(400));
    let total = Weights(vec![("f".into(), 1.0)]).totals(&diff)[0];
    assert!((90.0..105.0).contains(&total.change), "{total:?}");
}
