//! `diff` and its gate.

use super::*;

fn functions(hot: &str, cold: &str) -> String {
    function("hot", hot) + &function("cold", cold)
}

#[test]
fn the_gate_fails_on_fewer_instructions_and_more_cycles() {
    let folder = Folder::new();
    let run = folder.run("diff old.s new.s --cpu zen3 --fail-above 5").exits(1);
    run.says("2.00 → 3.00 +50.0% 4 → 3").says("fewer instructions, more cycles").says("Failed");
    folder.run("diff old.s new.s --cpu zen3 --fail-above 50%").exits(0).says("Passed");
    folder.run("diff old.s new.s --cpu zen3").exits(0);
    folder.run("diff new.s old.s --cpu zen3 --fail-above 0").exits(0).says("more instructions, fewer cycles");
}

#[test]
fn alignment_fails_the_gate_only_on_request() {
    let at = |offset| format!("{}top: add rax, rbx\ndec rcx\njnz top", "nop\n".repeat(offset));
    let folder = Folder::new().with("old.s", at(0)).with("new.s", at(60));
    folder.run("diff old.s new.s --cpu zen3 --fail-above 5").exits(0).says("offset 0 → 60");
    folder.run("diff old.s new.s --cpu zen3 --fail-above 5 --count-alignment").exits(1);
}

#[test]
fn with_weights_the_total_decides() {
    let gate = "diff old.s new.s --cpu zen3 --weights stdin --fail-above 2";
    let folder = one_slower_function().with("stdin", "function,share\nhot,98%\ncold,2%\n");
    folder.run(gate).exits(0).says("Weighted total on zen3: +1.0%");
    let folder = folder.with("stdin", "Symbol;Samples\nhot;300\ncold;100\n");
    assert_eq!(folder.run(&format!("{gate} --json")).exits(1).json()["totals"][0]["change"], 12.5);
    folder.with("stdin", "function,share\nother,1\n").run(gate).exits(2).complains("`other`");
}

#[test]
fn a_gate_that_saw_nothing_does_not_pass() {
    let folder = Folder::new().with("typo.s", THREE_CYCLES.replace("imul", "imull rax,")).with("empty.s", "");
    folder.run("diff old.s typo.s --fail-above 5").exits(2).complains("typo.s:2");
    folder.run("diff old.s empty.s --fail-above 5").exits(2).complains("no instructions");
}

#[test]
fn the_comment_links_to_each_comparison_and_keeps_names_inert() {
    let named = |body| format!("\"<b>|@all\":\nnop\n{body}");
    let folder = Folder::new().with("old.s", named(TWO_CYCLES)).with("new.s", named(THREE_CYCLES));
    let comment = folder.run("diff old.s new.s --cpu zen3 --markdown --base https://example.org/").exits(0).out;
    assert!(comment.contains(r"\<b\>\|") && !comment.contains("<b>"), "{comment}");
    let link = comment.split(['<', '>']).find(|part| part.starts_with("https://example.org/#")).unwrap();
    assert_eq!(folder.run(&format!("analyze {link}")).exits(0).says("Zen 3 ★ 2.00 ★ 2 3 3.00 +50.0%").err, "");
}

#[test]
fn a_profilers_listing_gives_the_weights() {
    let profile = include_str!("../../../../tests/paste/perf-annotate.txt");
    let run = Folder::new().with("profile", profile).run("diff profile profile --weights profile --json");
    let total = &run.exits(0).json()["totals"][0];
    assert_eq!((&total["change"], total["coverage"].as_f64().map(f64::round)), (&0.0.into(), Some(100.0)));
}

/// Runs `diff` on two builds in `tests/faults`, named as in `name-*.s`.
fn fault(builds: &str, options: &str) -> Run {
    let builds = ["old", "new"].map(|side| builds.replace('*', side));
    let mut command = Command::new(COMMAND);
    let path = |name: &str| format!("{REPOSITORY}/tests/faults/{name}");
    command.args(["diff", "--fail-above", "2"]).args(builds.map(|name| path(&name)));
    command.args(options.split_whitespace().map(|word| if word.ends_with(".csv") { path(word) } else { word.into() }));
    Folder::new().finish(&mut command)
}

#[test]
fn a_wider_struct_is_not_more_work() {
    fault("wider-struct-*.s", "").exits(1);
}

#[test]
fn a_slowdown_on_one_side_of_a_branch_fails() {
    fault("inside-an-if-*.s", "").exits(1).says("one of several paths");
}

#[test]
fn rust_functions_pair_whatever_their_hashes() {
    fault("rust-hashes-*.s", "").exits(1).says("a whole call with rsi=1000");
}

#[test]
fn link_order_changes_nothing() {
    fault("link-order-*.so", "").exits(0).says("Passed: no change");
}

#[test]
fn shares_may_have_commas() {
    fault("weights-*.s", "--weights weights-decimal-comma.csv").exits(1).says("41.5% of the profile");
    for table in [
        "function,share\nhot,87,5\ncold,12,5\n",
        "function,share\nhot,\"87,5 %\"\ncold,\"12,5 %\"\n",
        "function;share\nhot;87,500\ncold;12,500\n",
        "function;samples\nhot;1,400\ncold;200\n",
        "function;weight\nhot;1.403,5\ncold;200,5\n",
    ] {
        let folder = one_slower_function().with("stdin", table);
        folder.run("diff old.s new.s --cpu zen3 --weights stdin").exits(0).says("12.5% of the profile");
    }
}

fn one_slower_function() -> Folder {
    Folder::new().with("old.s", functions(TWO_CYCLES, TWO_CYCLES)).with("new.s", functions(TWO_CYCLES, THREE_CYCLES))
}

#[test]
fn too_little_compared_is_no_verdict() {
    let calling = TWO_CYCLES.replace("dec", "call helper\n  dec");
    let folder = (Folder::new().with("old.s", functions(TWO_CYCLES, &calling)))
        .with("new.s", functions(TWO_CYCLES, THREE_CYCLES))
        .with("fifth.csv", "function,share\nhot,80\ncold,20\n")
        .with("cold.csv", "function,share\nhot,99\ncold,1\n");
    let gate = "diff old.s new.s --cpu zen3 --fail-above 60";
    for run in [
        fault("weights-*.s", "--weights weights-unmatched.csv").complains("only 5% of the profile"),
        folder.run(&format!("{gate} --markdown")).complains("0% of the changed code"),
        folder.run(&format!("{gate} --weights fifth.csv")).complains("20% of the profile"),
    ] {
        assert!(!run.exits(2).says("No verdict").out.contains("Passed"));
    }
    folder.run(&format!("{gate} --weights cold.csv")).exits(0);
}

#[test]
fn shares_within_each_function_are_scaled_by_its_samples() {
    let section = |name: &str, at: u32, samples: &str| {
        format!(
            " Percent |\tSource code & Disassembly of demo for cycles:u {samples}\n{}\n         :\n\
             \x20        : 5    {at:016x} <{name}>:\n  100.00 :   {at:x}:   add    %rbx,%rax\n\
             \x20   0.00 :   {:x}:   dec    %rcx\n    0.00 :   {:x}:   jne    {at:x} <{name}>\n    0.00 :   {:x}:   ret\n",
            "-".repeat(80),
            at + 3,
            at + 6,
            at + 8,
        )
    };
    let counted = section("cold", 0x1100, "(900 samples, percent: local period)")
        + &section("hot", 0x1140, "(100 samples, percent: local period)");
    let uncounted = section("cold", 0x1100, "") + &section("hot", 0x1140, "");
    let folder = one_slower_function().with("counted", counted).with("uncounted", uncounted);
    folder.run("diff old.s new.s --cpu zen3 --weights counted").exits(0).says("Weighted total on zen3: +45.0%");
    folder.run("diff old.s new.s --weights uncounted").exits(2).complains("global-period");
}

#[test]
fn markdown_has_links_only_to_a_playground_that_was_named() {
    for arguments in ["diff old.s new.s --markdown", "analyze old.s --markdown", "analyze old.s new.s --markdown"] {
        assert!(!Folder::new().run(arguments).exits(0).out.contains("http"), "{arguments}");
    }
}

#[test]
fn a_comment_for_every_core_fits() {
    let build = |body| ["f0", "f1", "f2"].map(|name| function(name, body)).concat();
    let added: String = (0..700).map(|n| format!(".globl g{n:099}\ng{n:099}: ret\n")).collect();
    let folder = Folder::new().with("old.s", build(TWO_CYCLES)).with("new.s", build(THREE_CYCLES) + &added);
    let comment = folder.run("diff old.s new.s --cpu all --top 700 --markdown --base https://example.org/").exits(0);
    assert!((40_000..65_000).contains(&comment.says(" more </details>").out.len()));
}
