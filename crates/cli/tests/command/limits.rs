//! Input past a limit is refused within a cap on processor time and memory. The caps are far above what a refusal
//! needs, and far below what going on would.

use super::*;

fn capped(folder: &Folder, arguments: &str) -> Run {
    let script = format!("ulimit -t 20 && ulimit -d 600000 && exec \"$0\" {arguments}");
    folder.finish(Command::new("sh").args(["-c", &script, COMMAND]).env("RAYON_NUM_THREADS", "2"))
}

#[track_caller]
fn refused(source: &str, message: &str) {
    capped(&Folder::new().with("stdin", source), "analyze -").exits(2).complains(message);
}

#[test]
fn text_is_bounded() {
    refused(&"nop\n".repeat((4 << 20) + 1), "16 MB");
    capped(&Folder::new(), "analyze /dev/zero").exits(2).complains("16 MB");
}

#[test]
fn a_region_is_bounded() {
    refused(&"inc eax\n".repeat(20_001), "20000 instructions");
    capped(&Folder::new().with("stdin", "inc eax\n".repeat(20_000)), "analyze -").exits(0);
    let row = format!("hex\n{}\n", "90".repeat(4 << 20));
    capped(&Folder::new().with("stdin", row), "batch -").exits(0).complains("20000 instructions");
}

#[test]
fn repeats_are_bounded() {
    refused(".rept 4000000000\nnop\n.endr", "200");
    refused(&(".rept 1000\n".repeat(5) + "nop\n" + &".endr\n".repeat(5)), "200");
    refused("times 4000000000 nop", "200");
}

#[test]
fn nesting_is_bounded() {
    refused(&format!("mov eax, {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "error");
    refused(&format!("mov eax, {}1", "-".repeat(100_000)), "error");
    refused(".macro again\nagain\n.endm\nagain", "error");
}

#[test]
fn links_are_bounded() {
    refused(&format!("https://example.org/#v1.{}.z", "A".repeat(3_000_000)), "too much for a link");
    let long = Folder::new().with("stdin", format!("nop\n# {}", "x".repeat(5 << 20)));
    capped(&long, "link -").exits(0);
}

#[test]
fn the_slowest_instructions_finish() {
    let folder = Folder::new().with("stdin", "cpuid\nfsin\ndiv rcx\nlock add [rdi], eax\n".repeat(1000));
    capped(&folder, "analyze - --cpu skl --view timeline --json").exits(0);
    capped(&folder, "analyze - --cpu skl --view timeline").exits(0).says("of the first");
    capped(&folder, "analyze - --cpu skl --svg timeline").exits(0).says("1000 of the first");
}
