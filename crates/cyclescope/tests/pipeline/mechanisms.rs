//! One small program for each mechanism. Zen 3's and Zen 5's figures were timed, or follow from timed
//! ones; Intel's follow from the published widths and latencies.

use crate::throughput;
use cyclescope_sim::Mode::{self, Inline, Loop, Unrolled};

#[track_caller]
fn check(core: &str, mode: Mode, body: &str, expected: f64) {
    let source = if mode == Loop { format!("top:;{body};dec r15;jnz top") } else { body.to_owned() };
    let predicted = throughput(&source, core, mode);
    assert!((predicted - expected).abs() <= 0.03 * expected, "{body} on {core}: {predicted}, not {expected}");
}

#[test]
fn the_predecoder_reads_sixteen_bytes_a_cycle() {
    check("skl", Unrolled, "movabs rax, 0x123456789", 10.0 / 16.0);
}

#[test]
fn a_length_changing_prefix_stalls_only_the_decoders() {
    check("skl", Unrolled, "cmp cx, 0x1234;nop dword ptr [rax];nop dword ptr [rax+rax+0x100]", 4.0);
    check("skl", Inline, "cmp cx, 0x1234;nop dword ptr [rax];nop dword ptr [rax+rax+0x100]", 0.75);
}

#[test]
fn only_the_first_decoder_takes_a_complex_instruction() {
    check("skl", Unrolled, "bswap rax;bswap rbx;bswap rcx;bswap rdx", 4.0);
    check("skl", Inline, "bswap rax;bswap rbx;bswap rcx;bswap rdx", 2.0);
}

#[test]
fn a_branch_on_a_32_byte_boundary_sends_skylake_to_the_decoders() {
    let body =
        |last| format!("nop dword ptr [rax+rax+0x100];nop dword ptr [rax+rax+0x100];nop dword ptr [rax+0x100];{last}");
    check("skl", Loop, &body("nop dword ptr [rax]"), 1.25);
    check("skl", Loop, &body("nop dword ptr [rax+1]"), 2.0);
}

#[test]
fn an_indexed_address_unlaminates_a_three_operand_instruction() {
    check("skl", Inline, "vaddps ymm0, ymm1, [rsi];nop;nop;nop", 1.0);
    check("skl", Inline, "vaddps ymm0, ymm1, [rsi+rcx];nop;nop", 1.0);
}

#[test]
fn rocket_lake_eliminates_the_moves_that_ice_lake_executes() {
    let body = "mov rbx, rax;imul rbx, rbx;mov rax, rbx";
    check("rkl", Inline, body, 3.0);
    check("icl", Inline, body, 5.0);
}

#[test]
fn idioms_break_chains_and_partial_writes_do_not() {
    check("skl", Inline, "imul eax, eax;xor eax, eax", 1.0);
    check("skl", Inline, "imul eax, eax;mov al, 1", 4.0);
}

#[test]
fn the_carry_flag_is_renamed_apart() {
    check("skl", Inline, "adc rax, 0;imul rbx, rcx, 3;inc rbx", 1.0);
    check("zen3", Loop, "adc rax, r13;adc rbx, r13;adc rbp, r13;adc r8, r13", 4.0);
}

#[test]
fn popcnt_waits_for_its_destination_until_ice_lake() {
    check("skl", Inline, "popcnt rax, rbx", 3.0);
    check("icl", Inline, "popcnt rax, rbx", 1.0);
}

#[test]
fn the_stack_engine_adds_a_uop_before_an_explicit_use_of_rsp() {
    check("zen3", Loop, "push rax;add rsp, 8", 2.0);
}

#[test]
fn the_divider_takes_one_operation_at_a_time() {
    check("zen3", Inline, "vdivps ymm0, ymm14, ymm15", 3.5);
}

#[test]
fn wide_vectors_close_port_1() {
    check("skx", Inline, "vpaddd zmm0, zmm1, zmm2;vpaddd ymm3, ymm1, ymm2;vpaddd ymm4, ymm1, ymm2", 1.5);
}

#[test]
fn a_value_pays_to_cross_between_vector_domains() {
    check("zen3", Loop, "vpaddd ymm0, ymm0, ymm1;vpand ymm0, ymm0, ymm1", 2.0);
    check("zen3", Loop, "vpaddd ymm0, ymm0, ymm1;vandps ymm0, ymm0, ymm1", 4.0);
}

#[test]
fn x87_registers_keep_their_values_through_pushes_and_pops() {
    check("skl", Inline, "fld qword ptr [rsi];fmulp st(1), st", throughput("fmul st, st(1)", "skl", Inline));
}

#[test]
fn zen_renames_memory_only_for_wide_moves_and_updates() {
    check("zen3", Loop, "add [rdi], rax", 1.0);
    check("zen3", Loop, "add [rdi], al", 6.09);
    check("zen3", Loop, "mov [rdi], rax;mov rax, [rdi];imul rax, rax", 3.0);
}

#[test]
fn chains_through_memory_follow_register_arithmetic() {
    let body = |offset| format!("vmovups xmm0, [rdi];lea rsi, [rdi+{offset}];vmovups [rsi], xmm0;add rdi, 16");
    check("zen3", Loop, &body(16), 9.0);
    check("zen3", Loop, &body(48), 3.0);
    assert!(throughput(&body(-16), "zen3", Inline) < 2.0);
}

#[test]
fn a_load_waits_for_every_store_that_it_spans() {
    check("zen3", Loop, "mov [rdi], eax;mov rax, [rdi]", 18.0);
    let body = |first, second| format!("mov [rsp], {first};mov [rsp+8], {second};vmovdqu xmm0, [rsp];vmovq rax, xmm0");
    let chained = throughput(&body("rdx", "rax"), "rkl", Inline);
    assert!(chained > 20.0, "{chained}");
    check("rkl", Inline, &body("rax", "rdx"), chained);
}

#[test]
fn a_split_access_takes_two_turns() {
    check("zen3", Loop, "mov [rdi+28], rax", 2.0);
    check("zen3", Loop, "vmovups ymm0, [rsi+60];vmovups ymm0, [rsi+124]", 2.0);
}

#[test]
fn zen_stalls_on_a_partial_word_in_a_block_that_it_has_just_written() {
    check("zen3", Loop, "mov [rdi+16], rax;mov [rdi+80], rax", 2.0);
    check("zen3", Loop, "mov [rdi+1], rax;mov [rdi+65], rax", 5.0);
}

#[test]
fn zens_op_cache_gives_eight_ops_a_cycle() {
    check("zen3", Loop, &["nop"; 7].join(";"), 1.33);
    check("zen3", Loop, &["nop"; 9].join(";"), 2.0);
}

#[test]
fn zen_skips_the_merge_into_a_register_that_holds_one_element() {
    check("zen3", Loop, "cvtsi2sd xmm0, qword ptr [rdx]", 1.0);
    check("zen3", Loop, "cvtsi2sd xmm0, qword ptr [rdx];mulpd xmm0, xmm1", 6.0);
}

#[test]
fn zen_5_loses_a_cycle_to_each_further_look_up_in_the_op_cache() {
    let nops = |count, nop| vec![nop; count].join(";");
    check("zen5", Loop, &nops(11, "nop"), 1.5);
    check("zen5", Loop, &nops(12, "nop"), 3.0);
    check("zen5", Loop, &nops(24, "nop"), 5.0);
    check("zen5", Loop, &nops(29, "nop dword ptr [rax+1]"), 4.0);
    check("zen5", Loop, &nops(30, "nop dword ptr [rax+1]"), 6.0);
}

#[test]
fn zen_5_fuses_a_move_with_arithmetic_on_its_result() {
    let nops = ["nop"; 10].join(";");
    check("zen5", Loop, &format!("mov rax, rbx;sub rax, rcx;{nops}"), 1.5);
    check("zen5", Loop, &format!("mov rax, rbx;sub rdx, rcx;{nops}"), 3.0);
}

#[test]
fn zen_5_hands_a_sum_to_another_addition_early() {
    check("zen5", Loop, "vaddps ymm0, ymm0, ymm1", 2.0);
    check("zen5", Loop, "vaddps ymm0, ymm0, ymm1;vpand ymm0, ymm0, ymm1", 5.0);
    check("zen5", Loop, "vaddps ymm0{k1}, ymm2, ymm1", 3.0);
    check("zen4", Loop, "vaddps ymm0, ymm0, ymm1", 3.0);
}

#[test]
fn zen_5_writes_two_lines_a_cycle_and_renames_bytes() {
    check("zen5", Loop, "mov [rdi], al;mov [rdi+64], al", 1.0);
    check("zen5", Loop, "add [rdi], al", 1.0);
    check("zen5", Loop, "movzx eax, byte ptr [rdi];lea edx, [rax-1];mov [rdi], dl", 8.0);
}

#[test]
fn a_quick_result_cannot_leave_a_pipe_together_with_a_slow_one() {
    let zen3 = cyclescope_model::Core::find("zen3").unwrap();
    let listing = cyclescope_asm::read(&"imul rax, rbx, 3\nshl rcx, 1\nshl rdx, 1\n".repeat(4), &Default::default());
    let program = crate::lower(&listing.instructions, zen3, Inline).program;
    let mut results = Vec::new();
    cyclescope_sim::Simulator::default().observe(&program, &zen3.pipeline, 50, &mut |event| {
        assert!(!results.contains(&(event.port, event.completed)), "{event:?}");
        results.push((event.port, event.completed));
    });
}

#[test]
fn mixing_sse_with_wide_avx_costs_a_transition_each_way() {
    let mixed = "vmulps ymm0, ymm1, ymm1;pshufd xmm2, xmm4, 3";
    check("zen3", Loop, mixed, 345.0);
    check("zen3", Loop, &format!("{mixed};vmulps xmm3, xmm1, xmm1;pshufd xmm2, xmm4, 3"), 349.0);
    check("zen3", Loop, &format!("{mixed};{mixed}"), 696.0);
    check("zen3", Loop, "vmulps ymm0, ymm1, ymm1;vzeroupper;pshufd xmm2, xmm4, 3", 1.0);
    check("zen3", Loop, "vmulps ymm0, ymm1, ymm1;movups [rsi], xmm4", 1.0);
}

#[test]
fn skylake_blends_upper_halves_into_sse_results() {
    let body = |register| format!("vmulps {register}0, {register}1, {register}1;cvtdq2ps xmm2, xmm4");
    check("skl", Inline, &body("xmm"), 1.0);
    assert!(throughput(&body("ymm"), "skl", Inline) >= 5.0);
}

#[test]
fn constants_folded_at_rename_must_fit_their_field() {
    let body = |constant| format!("imul rsi, rsi;add rsi, {constant};add rsi, {constant};add rsi, {constant}");
    check("adl-p", Inline, &body(300), 3.0);
    check("adl-p", Inline, &body(600), 4.0);
}

#[test]
fn a_low_half_that_is_loaded_with_its_high_half_waits_for_nothing() {
    check("zen3", Loop, "movlps xmm0, [rsi];mulps xmm0, xmm1", 4.0);
    assert!(throughput("movlpd xmm0, [rsi];movhpd xmm0, [rsi+8];mulpd xmm0, xmm1", "zen3", Inline) < 1.5);
}

#[test]
fn zens_microcode_splits_cycles_of_rename_but_not_of_the_op_cache() {
    for core in ["zen3", "zen5"] {
        check(core, Loop, "mov r8, [rsi];mov r9, [rsi-8];xor eax, eax;shld rax, r8, cl;sub rdx, 3", 2.0);
    }
}

#[test]
fn a_short_loop_across_two_lines_takes_one_cycle_on_zen_5_and_two_on_zen_3() {
    let source = "top: mov eax, [rsi+rcx*4]\nmov [rdi+rcx*4], eax\nadd rcx, 1\ncmp rcx, rdx\njne top";
    for (cpu, expected) in [("zen5", 1.0), ("zen3", 2.0)] {
        let request = cyclescope::Request { align: Some(56), ..cyclescope::Request::new(source, cpu) };
        assert_eq!(cyclescope::analyze(&request).results[0].throughput, expected, "{cpu}");
    }
}

#[test]
fn zen_5_hands_out_its_address_units_in_a_circle() {
    let [vector, other] = ["movaps xmm0, [rsi]", "mov r8, [rsi+8]"];
    check("zen5", Loop, &[vector, other, vector, other].join(";"), 1.0);
    check("zen5", Loop, &[vector, vector, other, other].join(";"), 1.5);
    check("zen5", Loop, &[vector, vector, vector, vector, other, other].join(";"), 2.5);
    check(
        "zen5",
        Loop,
        "mov rbp, [rbp];mov rbx, [rbp+16];mov rax, [r12+96];cmp [rbx+48], rax;cmp dword ptr [rbx+16], 1",
        4.0,
    );
}

#[test]
fn a_loop_of_many_vector_and_three_other_operations_takes_whole_cycles_on_zen_5() {
    let moves = "movaps xmm0, xmm14;".repeat(7);
    check("zen5", Loop, &format!("{moves}nop"), 7.0 / 6.0);
    check("zen5", Loop, &format!("{moves}nop;nop"), 2.0);
}

#[test]
fn zen_5_forwards_64_bytes_late_and_a_masked_store_not_at_all() {
    check("zen5", Loop, "vmovdqa ymm0, [rsi];vmovdqa [rsi], ymm0", 9.0);
    check("zen5", Loop, "vmovdqa64 zmm0, [rsi];vmovdqa64 [rsi], zmm0", 11.0);
    check("zen5", Loop, "vmovdqa32 [rsi]{k1}, ymm0;vmovdqa xmm1, [rsi]", 14.0);
}

#[test]
fn masks_cost_zen_5_nothing_where_code_accumulates_or_zeroes() {
    check("zen5", Loop, "vpaddd zmm2{k1}, zmm2, zmm4", 2.0);
    check("zen5", Loop, "vpaddd zmm2{k1}, zmm3, zmm4;vpaddd zmm3{k1}, zmm2, zmm4", 6.0);
    check("zen5", Loop, "kxorw k1, k2, k2;kaddw k2, k1, k1;kaddw k2, k2, k2", 1.0);
}

#[test]
fn a_broadcast_of_several_elements_takes_a_shuffle_pipe_on_zen_5() {
    let beside_shuffles = |load: &str| format!("{load} zmm0, [rsi];vpermilps zmm20, zmm30, zmm31;").repeat(6) + "nop";
    check("zen5", Loop, &beside_shuffles("vbroadcastss"), 3.0);
    check("zen5", Loop, &beside_shuffles("vbroadcastf32x4"), 6.0);
}

/// The exit of a long loop in a call is such a branch, and `diff` times thousands of calls.
#[test]
fn a_branch_that_is_always_mispredicted_settles_at_once() {
    let listing = cyclescope_asm::read("top: imul rax, rax\ntest rax, rax\njnz top", &Default::default());
    let core = cyclescope_model::Core::find("zen3").unwrap();
    let mut program = crate::lower(&listing.instructions, core, Loop).program;
    program.slots.last_mut().unwrap().mispredictions = 1000;
    let steady = cyclescope_sim::Simulator::default().steady_state(&program, &core.pipeline);
    let pipeline = &core.pipeline;
    assert_eq!(steady.throughput, f64::from(pipeline.dispatch.delay + 3 + 1 + pipeline.rename.misprediction_refill));
    assert!(steady.iterations.end < 100, "{:?}", steady.iterations);
}
