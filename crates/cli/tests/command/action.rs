//! The GitHub Action's script, with a stand-in for `gh` that logs its calls.

use super::*;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

impl Folder {
    /// Adds a shell script that stands in for a program.
    fn with_program(self, name: &str, script: &str) -> Self {
        let folder = self.with(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.0.path().join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
        folder
    }

    /// Runs one of the action's scripts with only these variables. It finds the stand-ins and the built command first.
    fn script(&self, name: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
        let [here, built] = [self.0.path(), Path::new(COMMAND).parent().unwrap()].map(Path::display);
        let mut bash = Command::new("bash");
        bash.arg(format!("{REPOSITORY}/action/{name}")).args(arguments).env_clear().envs(variables.iter().copied());
        self.finish(bash.env("PATH", format!("{here}:{built}:{}", std::env::var("PATH").unwrap())))
    }

    /// Nothing, if the file was never written.
    fn written(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }
}

/// Runs the script with a `gh` that answers every call with `gh_answer`. Gives the run, the calls and the summary.
fn action(fail_above: &str, gh_answer: &str) -> (Run, String, String) {
    let folder = Folder::new().with_program("gh", &format!("echo \"$*\" >> calls\n{gh_answer}"));
    let variables = [
        ("OLD", "old.s"),
        ("NEW", "new.s"),
        ("CPU", "Zen 3"),
        ("FAIL_ABOVE", fail_above),
        ("PULL_REQUEST", "12"),
        ("GITHUB_REPOSITORY", "owner/name"),
        ("GITHUB_STEP_SUMMARY", "summary"),
        ("GITHUB_OUTPUT", "output"),
        ("RUNNER_TEMP", "."),
    ];
    (folder.script("run.sh", &[], &variables), folder.written("calls"), folder.written("summary"))
}

#[test]
fn a_regression_is_posted_and_fails_the_job() {
    let (run, calls, summary) = action("5", "");
    run.exits(1);
    assert!(calls.contains("--method POST repos/owner/name/issues/12/comments --field body=@"), "{calls}");
    assert!(summary.starts_with("<!-- cyclescope ") && summary.contains("2.00 → 3.00"), "{summary}");
}

#[test]
fn an_earlier_comment_is_updated() {
    let (run, calls, _) = action("", "echo 77");
    run.exits(0);
    assert!(
        calls.contains("--method PATCH repos/owner/name/issues/comments/77 ") && !calls.contains("POST"),
        "{calls}"
    );
}

#[test]
fn a_token_that_cannot_comment_does_not_decide_the_gate() {
    let refusal = "echo 'gh: Resource not accessible by integration (HTTP 403)' >&2; exit 1";
    action("60", refusal).0.exits(0).says("::warning::").says("pull-requests: write");
    action("5", "exit 1").0.exits(1);
}

#[test]
fn bad_input_posts_nothing() {
    let (run, calls, summary) = action("five", "");
    run.exits(2).complains("percentage");
    assert_eq!((&*calls, &*summary), ("", ""));
}

#[test]
fn another_failure_to_comment_is_not_blamed_on_permissions() {
    let run = action("60", "echo 'gh: Validation Failed (HTTP 422)' >&2; exit 1").0.exits(0).says("HTTP 422");
    assert!(!run.out.contains("pull-requests"), "{}", run.out);
}

/// Runs the installer in a workspace with a toolchain file. Gives the calls of `cargo`, and what was installed.
#[cfg(target_os = "linux")]
fn install(reference: &str, gh: &str) -> (String, String) {
    let folder = (Folder::new().with("rust-toolchain.toml", ""))
        .with_program("gh", gh)
        .with_program("rustup", "")
        .with_program("cargo", "echo \"$RUSTUP_TOOLCHAIN $PWD $1\" >> \"$RUNNER_TEMP/calls\"");
    let here = folder.0.path().to_str().unwrap();
    let variables = [
        ("RUNNER_TEMP", here),
        ("RUNNER_OS", "Linux"),
        ("RUNNER_ARCH", "X64"),
        ("REPOSITORY", "owner/cyclescope"),
        ("REFERENCE", reference),
        ("GITHUB_OUTPUT", "output"),
    ];
    folder.script("install.sh", &["download"], &variables).exits(0);
    if !folder.written("output").contains("done=true") {
        folder.script("install.sh", &["build"], &variables).exits(0);
    }
    (folder.written("calls").replace(here, "WORKSPACE"), folder.written("cyclescope/bin/cyclescope"))
}

#[test]
#[cfg(target_os = "linux")]
fn a_release_is_downloaded_and_anything_else_is_built_with_our_toolchain() {
    let release =
        r#"[ "$3" = v1.2.3 ] && mkdir asset && cd asset && echo prebuilt > cyclescope && tar -czf - cyclescope"#;
    assert_eq!(install("v1.2.3", release), (String::new(), "prebuilt\n".into()));
    for reference in ["main", "v9.9.9"] {
        let (calls, installed) = install(reference, release);
        assert!(calls.starts_with("1.") && calls.ends_with(" install\n") && !calls.contains("WORKSPACE"), "{calls}");
        assert_eq!(installed, "");
    }
}

/// Records a build in the repository `owner/name` of a folder, which stands in for the server.
fn record(folder: &Folder, build: &str, commit: &str) -> Run {
    let here = folder.0.path().to_str().unwrap();
    let variables = [
        ("NEW", build),
        ("CPU", "Zen 3"),
        ("NAME", "loops"),
        ("BRANCH", "cycles"),
        ("GH_TOKEN", "token"),
        ("GITHUB_SHA", commit),
        ("GITHUB_SERVER_URL", &format!("file://{here}")),
        ("GITHUB_REPOSITORY", "owner/name"),
        ("GITHUB_OUTPUT", &format!("{here}/output")),
        ("RUNNER_TEMP", here),
    ];
    folder.script("history.sh", &[], &variables)
}

#[test]
fn pushes_are_recorded_on_a_branch_even_if_they_race() {
    let folder = Folder::new();
    record(&folder, "old.s", "first").exits(1);
    folder.git("init --bare owner/name");
    record(&folder, "old.s", "first").exits(0);
    std::thread::scope(|scope| {
        for commit in ["second", "third", "second"] {
            let folder = &folder;
            scope.spawn(move || record(folder, "new.s", commit).exits(0));
        }
    });
    let file = |name: &str| folder.git(&format!("-C owner/name show cycles:{name}"));
    assert!(file("loops.html").contains("+50.0%"));
    let store = file("loops.txt");
    folder.with("store", store).run("history report --store store").exits(0).says("3 commits").says("2.00 → 3.00");
}
