//! These run code in the real sandbox, but assert nothing about how long it takes.

use super::*;
use crate::Change;

fn bytes(hex: &str) -> Vec<u8> {
    hex.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn kernel(hex: &str, is_loop: bool) -> Kernel {
    Kernel::new(MachineCode { bytes: &bytes(hex), is_loop, ..MachineCode::default() }).unwrap()
}

fn rehearsed(hex: &str, is_loop: bool) -> Result<Kernel, Failure> {
    let mut kernel = kernel(hex, is_loop);
    rehearse(&mut kernel, &mut Memory::new(Filling::Pointers), 40)?;
    Ok(kernel)
}

fn failure(hex: &str, is_loop: bool) -> Failure {
    Timer::new().unwrap().measure(MachineCode { bytes: &bytes(hex), is_loop, ..MachineCode::default() }).unwrap_err()
}

#[test]
fn system_calls_are_stopped() {
    assert_eq!(failure("b8 27 00 00 00 0f 05", false), Reason::SystemCall.at(1), "getpid");
    assert_eq!(failure("b8 e7 00 00 00 0f 05", false).reason, Reason::SystemCall, "exit_group");
    // A kernel without 32-bit support faults instead.
    assert!(matches!(failure("b8 14 00 00 00 cd 80", false).reason, Reason::SystemCall | Reason::Fault));
}

#[test]
fn faults_name_their_instruction() {
    assert_eq!(failure("31 c0 48 8b 18", false), Reason::Fault.at(1), "null pointer");
    assert_eq!(failure("90 f4", false), Reason::Fault.at(1), "hlt");
    assert_eq!(failure("cc 90", false), Reason::Fault.at(0), "int3");
    assert_eq!(failure("0f 28 40 01", false), Reason::Fault.at(0), "misaligned movaps");
    assert_eq!(failure("0f 0b", false), Reason::IllegalInstruction.at(0));
    assert_eq!(failure("31 c9 f7 f1", false), Reason::DivideError.at(1));
}

#[test]
fn code_that_cannot_be_timed_gets_a_reason() {
    assert_eq!(failure("eb fe", true), Reason::NeverEnds.at(0));
    assert_eq!(failure("48 ff c0 eb fb", true), Reason::NeverEnds.at(1));
    assert_eq!(failure("d8 c1", false), Reason::X87.at(0));
    assert_eq!(failure("90 48", false), Reason::InvalidCode.at(1));
    assert_eq!(failure("", false).reason, Reason::InvalidCode);
    assert_eq!(failure(&"90 ".repeat(Reason::MAX_BYTES + 1), false).reason, Reason::TooLong);
    assert_eq!(failure("8b 18 48 05 00 10 00 00", false).reason, Reason::LeavesCache, "a page per copy");
    assert_eq!(failure("ff c0 a8 01 75 00", false), Reason::UnsteadyBranch.at(2), "taken every other time");
}

#[test]
fn the_time_limit_ends_an_endless_child() {
    let mut program = Program::default();
    program.image = bytes("eb fe");
    program.entries = vec![memory::CODE];
    assert_eq!(run(&program, &mut Memory::new(Filling::Pointers), Job::Once).unwrap_err().reason, Reason::NeverEnds);
}

#[test]
fn counted_loops_run_unchanged() {
    for (hex, what) in [
        ("48 01 d8 49 ff cf 75 f8", "dec; jnz"),
        ("03 07 48 83 c7 04 48 39 f7 75 f5", "pointer against an end"),
        ("03 04 8f 48 ff c1 48 39 ca 77 f5", "index on the right of cmp; ja"),
        ("03 04 0f 48 83 c1 04 75 f7", "negative index up to zero"),
        ("ff c1 81 f9 e8 03 00 00 7e f6", "constant limit; jle"),
        ("83 e9 08 79 fb", "sub; jns"),
        ("48 8d 49 ff 48 85 c9 75 f7", "lea; test"),
        ("01 d8 e2 fc", "loop"),
    ] {
        let kernel = rehearsed(hex, true).unwrap_or_else(|failure| panic!("{what}: {failure}"));
        assert_eq!((program::one_iteration(&kernel), kernel.changes), (bytes(hex), vec![]), "{what}");
    }
}

#[test]
fn a_pointer_chase_gets_a_counter_and_its_branch_falls_through() {
    let kernel = rehearsed("48 8b 00 48 85 c0 75 f8", true).unwrap();
    assert_eq!(program::one_iteration(&kernel), bytes("48 8b 00 48 85 c0 74 00 49 ff cf 75 f3"));
    assert_eq!(kernel.changes, [Change::CounterAdded]);
}

#[test]
fn calls_and_returns_are_left_out() {
    let kernel = rehearsed("53 e8 00 00 00 00 5b c3", false).unwrap();
    assert_eq!(program::one_iteration(&kernel), bytes("53 5b"));
    assert_eq!(kernel.changes, [Change::LeftOut(1), Change::LeftOut(3)]);
}

#[test]
fn unresolved_symbols_get_usable_addresses() {
    let movaps_store_and_table = "0f 28 05 00 00 00 00 89 05 00 00 00 00 8b 1c 8d 00 00 00 00";
    assert_eq!(rehearsed(movaps_store_and_table, false).err(), None);
}

#[test]
fn operands_that_name_one_global_share_an_address() {
    let load_store_load = bytes("8b 05 00 00 00 00 89 05 00 00 00 00 8b 05 00 00 00 00");
    let code = MachineCode {
        bytes: &load_store_load,
        globals: &[(0, 0x4040), (1, 0x4040), (2, 0x5040)],
        ..MachineCode::default()
    };
    let addresses: Vec<_> = Kernel::new(code).unwrap().body.iter().filter_map(kernel::Piece::global).collect();
    assert_eq!(addresses, [0x4040, 0x4040, 0x5040].map(|offset| memory::GLOBALS + offset));
}

#[test]
fn a_scan_for_a_zero_byte_runs_on_uniform_data() {
    let strlen = "0f b6 07 48 ff c7 84 c0 75 f6";
    assert_eq!(rehearsed(strlen, true).unwrap_err(), Reason::UnsteadyBranch.at(3));
    assert_eq!(rehearse(&mut kernel(strlen, true), &mut Memory::new(Filling::Letters), 40), Ok(()));
}

#[test]
fn the_slope_ignores_overhead_and_interruptions() {
    let mut samples = [[150.0, 250.0, 350.0]; clock::SAMPLES];
    samples[3][2] = 9000.0;
    assert_eq!(slope(&samples), Some(100.0));
    assert_eq!(slope(&[[150.0, 250.0, 400.0]; clock::SAMPLES]), None);
}

#[test]
fn layouts_must_mostly_agree() {
    assert_eq!(consensus(&[2.0, 2.0, 2.01, 2.02, 3.0]), Ok(2.01));
    assert_eq!(consensus(&[2.0, 2.0, 2.5, 3.0, 3.0]), Err(Reason::Unsteady { fastest: 2.0, slowest: 3.0 }));
}

#[test]
fn a_chain_visits_every_line_of_its_working_set() {
    let (lines, kernel) = (1000, kernel("48 8b 00 48 ff c9 75 f8", true));
    let filling = working_set::scattering(&kernel, &kernel.body[0].instruction, 64 * lines, true);
    let mut words = vec![0; 8 * lines as usize];
    Memory::spacious(filling, 64 * lines).fill(0, &mut words);
    let walk = std::iter::successors(Some(0), |&at| Some(words[at / 8] as u32 as usize));
    let visited: std::collections::HashSet<_> = walk.take(lines as usize).collect();
    assert_eq!(visited.len() as u64, lines);
}

#[test]
fn the_vector_registers_that_vzeroall_leaves_are_zeroed() {
    if is_x86_feature_detected!("avx512bw") {
        let image = Program::timed(&kernel("90", false), &Memory::new(Filling::Pointers), &[1]).image;
        let code = iced_x86::Decoder::new(64, &image, 0).into_iter();
        let zeroed = code.filter(|it| it.mnemonic() == iced_x86::Mnemonic::Vpxord).map(|it| it.op0_register().number());
        assert!(zeroed.eq(16..32));
    }
}
