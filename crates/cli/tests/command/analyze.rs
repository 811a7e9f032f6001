//! `analyze`, and the subcommands that take the same input.

use super::*;

#[test]
fn the_report_leads_with_the_figures() {
    let run = Folder::new().run("analyze new.s --cpu zen3").exits(0);
    let run =
        run.says("on Zen 3").says("Throughput 3.00").says("Latency 3").says("Port pressure").says("2 imul rax, rbx");
    assert!(!run.out.contains('\x1b'), "a pipe gets no colour");
}

#[test]
fn json_has_the_documented_fields() {
    let report = Folder::new().with("stdin", THREE_CYCLES).run("analyze - --cpu RKL,zen3 --json").exits(0).json();
    let result = &report["results"][0];
    assert_eq!((&result["cpu"], &report["results"][1]["cpu"]), (&"rkl".into(), &"zen3".into()));
    assert_eq!((&result["mode"], &result["throughput"], &result["latency"]), (&"loop".into(), &3.0.into(), &3.into()));
    let first = &result["instructions"][0];
    assert_eq!((&first["line"], &first["bytes"], &first["uops"]), (&2.into(), &"480fafc3".into(), &1.into()));
}

#[test]
fn each_view_has_a_text_form() {
    let folder = Folder::new();
    for (view, text) in [
        ("timeline", "EEE"),
        ("pass", "in one pass"),
        ("dependencies", "rax Line 2 3.00"),
        ("what-if", "2 imul rax, rbx 1.00 -66.7%"),
        ("alignments", "0-63 3.00"),
        ("cache-lines", "Code 1 line 9 bytes at this offset; 1-2 at any offset"),
        ("regions", "loop1 loop 2-4 3 3.00"),
    ] {
        folder.run(&format!("analyze new.s --view {view}")).exits(0).says(text);
    }
}

#[test]
fn what_if_options_reach_the_simulation() {
    let folder = Folder::new().with("chase.s", "top: mov rax, [rax]\ndec rcx\njnz top");
    let throughput =
        |options| folder.run(&format!("analyze {options} --json")).json()["results"][0]["throughput"].as_f64().unwrap();
    assert_eq!(throughput("new.s --free 2"), 1.0);
    assert!(throughput("chase.s --load 1=l2") > 2.0 * throughput("chase.s"));
    assert!(throughput("new.s --mispredict 4=50%") > 3.0);
    folder.run("analyze new.s --load 4").exits(2).complains("such as 4=l2");
}

#[test]
fn several_files_are_compared() {
    Folder::new().run("analyze old.s new.s --cpu zen3").exits(0).says("Zen 3 ★ 2.00 ★ 2 3 3.00 +50.0% 3 +1");
}

#[test]
fn only_a_core_that_was_named_must_have_the_instruction() {
    let folder = Folder::new().with("stdin", "pdep rax, rbx, rcx");
    folder.run("analyze - --cpu all").exits(0).says("Zen 5");
    folder.run("analyze - --cpu snb,zen5").exits(2).complains("BMI2");
}

#[test]
fn a_permalink_opens_as_it_was_made() {
    let folder = Folder::new();
    let link = folder.run("link new.s --cpu zen3 --align 7 --base https://example.org/play/").exits(0).out;
    assert!(link.starts_with("https://example.org/play/#"));
    let direct = folder.run("analyze new.s --cpu zen3 --align 7 --json").json();
    assert_eq!(folder.run(&format!("analyze {} --json", link.trim())).exits(0).json(), direct);
    folder.run(&format!("analyze {}", &link[..link.len() - 9])).exits(2).complains("cut off");
}

#[test]
fn bad_input_is_named_with_its_place() {
    let folder = Folder::new().with("typo.s", "nop\n  addd rax, 1\n");
    let run = folder.run("analyze typo.s").exits(2).complains("typo.s:2:3: error").complains("  ^^^^");
    assert_eq!(run.out, "");
    assert_eq!(folder.run("analyze typo.s --json").exits(2).json()["diagnostics"][0]["line"], 2);
    folder.run("analyze v1.s").exits(2).complains("cannot read v1.s");
}

#[test]
fn no_input_steers_the_terminal() {
    let folder = Folder::new()
        .with("good.s", "\"a\x07\u{9b}2J\u{202e}\":\nadd rax, 1\n")
        .with("bad.s", "fo\x07\u{9b}o\x08 rax\n");
    for format in ["", " --json", " --markdown", " --svg ports", " --view regions"] {
        for file in ["good.s", "bad.s", "no\x1b[2Jfile"] {
            let Run { out, err, .. } = folder.run(&format!("analyze {file}{format}"));
            assert!(
                !(out + &err).contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
                "{file:?}{format}"
            );
        }
    }
}

#[test]
fn text_may_be_utf_16() {
    let bytes: Vec<u8> =
        format!("\u{feff}{}", THREE_CYCLES.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Folder::new().with("stdin", bytes).run("assemble -").exits(0).out, "480fafc3\n48ffc9\n75f7\n");
}

#[test]
fn lookup_answers_each_line() {
    let out = Folder::new().with("stdin", "480fafc3\n\nadd rax, [rbx]\n").run("lookup - --cpu skl").exits(0).out;
    let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0]["ports"], serde_json::json!({"1": 1.0}));
    assert!(lines[1]["error"].is_string());
    assert_eq!(lines[2]["ports"], serde_json::json!({"0156": 1.0, "23": 1.0}));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_function_of_a_binary_is_found_by_name() {
    let folder = Folder::new().with("binary", std::fs::read(COMMAND).unwrap());
    folder.run("functions binary cyclescope::main").exits(0).says("cyclescope::main");
    folder.run("analyze binary --region cyclescope::main --cpu zen4").exits(0).says("cyclescope::main on Zen 4");
    folder.run("analyze binary --region no_such_function").exits(2).complains("cyclescope functions");
}

#[test]
fn regions_of_one_file_are_compared_per_element_and_per_call() {
    let function = |name, source: &str| {
        source.replace("sum:", &format!(".globl {name}\n{name}:")).replace(".done", &format!(".{name}"))
    };
    let scalar = function("scalar", include_str!("../../../../www/examples/sum-scalar.s"));
    let vector = function("vector", include_str!("../../../../www/examples/sum-vector.s"));
    let folder = Folder::new().with("sums.s", scalar + &vector);
    let run =
        |options: &str| folder.run(&format!("analyze sums.s --cpu zen3 --region scalar --region vector{options}"));
    run("").exits(0).says("1 element in scalar and 32 elements in vector").says("★ 0.0938");
    run(" --work 32,1").exits(0).says("32 elements in scalar");
    run(" --given rsi=2").exits(0).says("one call").says("vector beats scalar from 32 elements on");
    run(" --work 1,2,3").exits(2);
    folder.run("analyze sums.s --region vector").exits(0).says("--given rsi=1000");
    let report = folder.run("analyze sums.s --region vector --given rsi=1003 --json").exits(0).json();
    assert_eq!(report["results"][0]["call"]["parts"][1]["trips"], 31.0);
}

#[test]
fn a_flip_reverses_today_s_default_and_is_stored_as_a_direction() {
    let folder = Folder::new().with("check.s", include_str!("../../../../tests/faults/stack-check.txt"));
    let link = folder.run("link check.s --flip 5").exits(0).out;
    let path = &folder.run(&format!("analyze {} --json", link.trim())).exits(0).json()["path"];
    assert_eq!(path["lines"].as_array().unwrap().len(), 10);
    assert_eq!(path["directions"], serde_json::json!([{"line": 5, "nth": 0, "percent": 0.0}]));
    folder.run("analyze check.s --taken 5=75").exits(0).says("75.0%").says("over 2 likely paths");
}

#[test]
fn a_working_set_is_an_option_a_column_and_a_chart() {
    let folder = Folder::new().with("a.s", walk("add eax, [rdi]", 4)).with("b.s", walk("vpaddd ymm0, ymm0, [rdi]", 32));
    let report =
        folder.run("analyze b.s --cpu zen3 --working-set 1G --cache memory-bandwidth=4 --json").exits(0).json();
    assert_eq!(report["results"][0]["throughput"], 8.0);
    folder.run("analyze b.s --working-set lots").exits(2).complains("such as 384K");
    folder.run("analyze b.s --cache l3-latency=1").exits(2).complains("l3-latency is from 10 to 2000");
    folder.run("analyze b.s --view memory").exits(0).says("more unrolling or wider vectors cannot help");
    folder.run("analyze a.s b.s --svg memory").exits(0).says("b.s, 1 GB");

    let rows = "hex,working_set\n488b00,\n488b00,256K\n488b00,262144\n488b00,big\n";
    let run = folder.with("stdin", rows).run("batch - --cpu zen3").exits(0).complains("the working set `big`");
    assert_eq!(
        run.out.lines().filter_map(|row| row.rsplit(',').next()).collect::<Vec<_>>(),
        ["predicted", "4.000", "12.000", "12.000", ""]
    );
}
