//! `measure`. Nothing here asserts a timing.

use super::*;

#[test]
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn another_host_says_so() {
    Folder::new().run("measure old.s").exits(2).complains("x86-64 Linux");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn code_that_cannot_be_timed_gets_a_reason_and_no_figure() {
    for (source, reason, line) in [
        ("mov eax, 39\nsyscall", "system-call", 2),
        ("xor eax, eax\nmov rbx, [rax]", "fault", 2),
        ("top: inc rax\njmp top", "never-ends", 2),
    ] {
        let outcome = Folder::new().with("stdin", source).run("measure - --json").exits(2).json();
        assert_eq!((&outcome["cycles"], &outcome["reason"]), (&Value::Null, &reason.into()));
        assert_eq!(outcome["diagnostics"][0]["line"], line);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn each_row_gets_a_figure_or_a_reason() {
    let csv = "hex,mode,cycles\n0f0b,inline,1\n90,unrolled,1\n480fafc049ffcf75f7,loop,1\n";
    let out = Folder::new().with("stdin", csv).run("measure - --cpu zen3").exits(0).out;
    let lines: Vec<_> = out.lines().collect();
    let refused =
        ["hex,mode,cycles,predicted,spread,reason", "0f0b,inline,,,,illegal-instruction", "90,unrolled,,,,unrolled"];
    assert_eq!(lines[..3], refused);
    match lines[3].split(',').collect::<Vec<_>>()[2..] {
        [cycles, "3.000", _, ""] => assert!(cycles.parse::<f64>().is_ok()),
        ["", "", "", reason] => assert!(["noisy", "not-linear", "unsteady"].contains(&reason)),
        _ => panic!("{out}"),
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn several_loops_are_timed_over_a_working_set() {
    let folder = Folder::new()
        .with("scalar.s", walk("add eax, [rdi]", 4))
        .with("vector.s", walk("paddd xmm0, [rdi]", 16))
        .with("lookup.s", walk("mov eax, [rdi]\nadd rdx, [rsi+rax*8]", 4))
        .with("column.s", "top: add eax, [rdi]\nadd rdi, rsi\ndec rcx\njne top");
    let outcomes = folder.run("measure scalar.s vector.s lookup.s --cpu zen3 --working-set 128K --json").json();
    for (outcome, elements) in outcomes.as_array().unwrap().iter().zip([1.0, 4.0, 1.0]) {
        match outcome["reason"].as_str() {
            None => assert!(outcome["cycles"].is_number() && outcome["predicted"].is_number(), "{outcome}"),
            Some(reason) => assert_eq!(reason, "unsteady"),
        }
        assert_eq!(outcome["elements"], elements);
    }
    folder
        .run("measure scalar.s vector.s --working-set 128K")
        .says("Cycles per element on this processor, over 128 kB");
    for refused in ["column.s --working-set 128K", "scalar.s --working-set 2G"] {
        assert_eq!(folder.run(&format!("measure {refused} --json")).exits(2).json()["reason"], "working-set");
    }
}
