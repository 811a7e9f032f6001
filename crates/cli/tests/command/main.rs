//! Runs the built command as a user would.

#[cfg(unix)]
mod action;
mod analyze;
mod diff;
mod history;
mod includes;
#[cfg(target_os = "linux")]
mod limits;
mod measure;
mod models;
#[cfg(unix)]
mod perf;
mod source;
mod tables;

use serde_json::Value;
use std::fs::File;
use std::process::Command;
use tempfile::TempDir;

const COMMAND: &str = env!("CARGO_BIN_EXE_cyclescope");
const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A chain of two cycles, and one of three in fewer instructions.
const TWO_CYCLES: &str = "top:\n  add rax, rax\n  add rax, rbx\n  dec rcx\n  jnz top\n";
const THREE_CYCLES: &str = "top:\n  imul rax, rbx\n  dec rcx\n  jnz top\n";

/// A function around a loop whose label is `top`.
fn function(name: &str, body: &str) -> String {
    format!(".globl {name}\n.p2align 6\n{name}:\n{}ret\n", body.replace("top", &format!(".L{name}")))
}

/// A loop that walks an array in steps of some bytes.
fn walk(body: &str, step: u32) -> String {
    format!("top: {body}\nadd rdi, {step}\ncmp rdi, r8\njne top")
}

/// A folder to run the command in.
struct Folder(TempDir);

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    /// One with the two loops as `old.s` and `new.s`.
    fn new() -> Self {
        Self(TempDir::new().unwrap()).with("old.s", TWO_CYCLES).with("new.s", THREE_CYCLES).with("stdin", "")
    }

    /// Adds a file. The one called `stdin` is also the standard input.
    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn run(&self, arguments: &str) -> Run {
        self.finish(Command::new(COMMAND).args(arguments.split(' ')))
    }

    /// Runs the command into a pipe that nothing reads.
    fn run_unread(&self, arguments: &str) -> Run {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        self.finish(Command::new(COMMAND).args(arguments.split(' ')).stdout(writer))
    }

    /// Runs git without the user's settings, and gives what it prints.
    fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "none").env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]).args(arguments.split(' '));
        self.finish(&mut git).out
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn finish(&self, command: &mut Command) -> Run {
        let stdin = File::open(self.0.path().join("stdin")).unwrap();
        command.current_dir(&self.0).stdin(stdin).env_remove("CLICOLOR_FORCE").env_remove("CYCLESCOPE_BASE");
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), out, err }
    }
}

impl Run {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    /// Asserts that standard output holds some text, however it is spaced.
    #[track_caller]
    fn says(self, text: &str) -> Self {
        let words: Vec<_> = self.out.split_whitespace().collect();
        assert!(words.join(" ").contains(text), "{text} is not in\n{}", self.out);
        self
    }

    #[track_caller]
    fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "{text} is not in\n{}", self.err);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

#[test]
fn every_subcommand_has_an_example() {
    for name in "analyze diff history measure lookup batch assemble functions link cores completions".split(' ') {
        Folder::new().run(&format!("{name} --help")).exits(0).says("Example").says(&format!("cyclescope {name}"));
    }
}

#[test]
fn completions_offer_the_cores() {
    Folder::new().run("completions bash").exits(0).says("zen5-mobile all native");
}

#[test]
fn a_mistyped_core_gets_a_suggestion() {
    for arguments in ["analyze old.s", "batch old.s", "lookup nop", "link old.s", "diff old.s new.s"] {
        Folder::new().run(&format!("{arguments} --cpu zne4")).exits(2).complains("did you mean `zen4`?");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in ["analyze old.s", "analyze old.s --json", "cores", "completions zsh", "assemble old.s"] {
        assert_eq!(Folder::new().run_unread(arguments).exits(0).err, "");
    }
}

#[test]
fn a_closed_pipe_hides_no_failure() {
    let folder = Folder::new().with("typo.s", THREE_CYCLES.replace("imul", "imull rax,"));
    for format in ["", " --json", " --markdown"] {
        folder.run_unread(&format!("diff old.s new.s --fail-above 5{format}")).exits(1);
        folder.run_unread(&format!("diff old.s typo.s --fail-above 5{format}")).exits(2);
        folder.run_unread(&format!("analyze typo.s{format}")).exits(2);
    }
}
