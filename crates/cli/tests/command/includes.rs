//! -D, -I and included files.

use super::*;

const KERNEL: &str = "#include \"config.h\"\n#include <steps.h>\ntop:\n  STEP(%rax)\n  dec %rcx\n  jnz top\n";
const STEPS: &str = "#if SLOW\n#define STEP(r) imul r, r; \\\n  imul r, r\n#else\n#define STEP(r) imul r, r\n#endif\n";

fn project() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.0.path().join("private")).unwrap();
    folder.with("k.S", KERNEL).with("config.h", "#ifndef SLOW\n#define SLOW 0\n#endif").with("private/steps.h", STEPS)
}

fn first_result(run: Run) -> Value {
    run.exits(0).json()["results"][0].take()
}

#[test]
fn headers_and_definitions_decide_the_code_but_not_its_lines() {
    let folder = project();
    assert_eq!(first_result(folder.run("analyze k.S -I private --json"))["throughput"], 3.0);
    let slow = first_result(folder.run("analyze k.S -Iprivate -DSLOW --json"));
    let lines: Vec<_> = slow["instructions"].as_array().unwrap().iter().map(|it| it["line"].clone()).collect();
    assert_eq!((slow["throughput"].as_f64(), lines), (Some(6.0), [4, 4, 5, 6].map(Value::from).into()));
    folder.run("analyze k.S").exits(2).complains("k.S:2:1: warning: the included file `steps.h`").complains("`STEP`");
    folder.run("analyze k.S -I nowhere").exits(2).complains("no such folder");
    folder.run("assemble k.S -I private -D SLOW=0").exits(0).says("480fafc0 48ffc9");
}

#[test]
fn a_permalink_carries_them_and_names_no_folder() {
    let folder = project();
    let link = folder.run("link k.S -I private -D SLOW").exits(0).out;
    let direct = first_result(folder.run("analyze k.S -I private -D SLOW --json"));
    assert_eq!(first_result(Folder::new().run(&format!("analyze {} --json", link.trim()))), direct);
    assert!(!cyclescope::report::link::decode(link.trim()).unwrap().state.variants[0].source.contains("private"));
}

#[test]
fn each_include_finds_the_file_beside_it() {
    let folder = project()
        .with("k.S", "#include \"private/a.h\"\n#include \"b.h\"\n#include <b.h>\n")
        .with("private/a.h", "#include \"b.h\"")
        .with("private/b.h", "nop\n#ifdef SEEN\n#include_next <b.h>\n#endif")
        .with("b.h", "#define SEEN\nint3");
    folder.run("assemble k.S -I private -I .").exits(0).says("90 cc 90 cc");
}

#[test]
fn nasm_and_gnu_as_include_files_too() {
    let folder = Folder::new()
        .with("a.asm", "%include \"m.inc\"\n%include \"m.inc\"\nstep COUNT")
        .with("m.inc", "%ifndef M\n%define M\n%include \"m.inc\"\n%macro step 1\nadd eax, %1\n%endmacro\n%endif")
        .with("a.s", ".include \"g.inc\"\n.ifdef TWICE\nstep\n.endif\nstep")
        .with("g.inc", ".macro step\nincl %eax\n.endm");
    folder.run("assemble a.asm -D COUNT=7").exits(0).says("83c007");
    assert_eq!(folder.run("assemble a.s").exits(0).out, "ffc0\n");
    assert_eq!(folder.run("assemble a.s -DTWICE").exits(0).out, "ffc0\nffc0\n");
}

#[test]
fn only_source_files_are_included() {
    let folder = Folder::new().with("k.S", "#include \"id_rsa\"\n#include \"/dev/zero\"\nnop").with("id_rsa", "secret");
    let run = folder.run("analyze k.S --json").exits(0);
    assert!(!run.out.contains("secret") && run.out.contains("`id_rsa` is not at hand"));
}

#[test]
fn includes_are_bounded() {
    let folder = Folder::new().with("self.S", "#include \"self.S\"\nnop").with("big.h", " ".repeat(17 << 20));
    folder.run("analyze self.S").exits(2).complains("limit of 64 levels");
    let twice = |folder: Folder, level: u32| {
        folder.with(&format!("{level}.h"), format!("#include \"{}.h\"\n", level + 1).repeat(2))
    };
    let folder = (0..40).fold(folder, twice).with("40.h", "").with("big.S", "#include \"big.h\"\nnop");
    folder.run("analyze 0.h").exits(2).complains("4000 included files");
    folder.run("analyze big.S").exits(2).complains("16 MB");
}
