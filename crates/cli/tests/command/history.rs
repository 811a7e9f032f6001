//! `history`, and what its store survives.

use super::*;

/// A function whose loop takes three cycles for each multiplication.
fn chain(name: &str, length: usize) -> String {
    let body = "imul rax, rbx\n".repeat(length);
    format!(".p2align 6\n.globl {name}\n{name}:\n.L{name}:\n{body}cmp rax, [rdi]\njne .L{name}\nret\n")
}

impl Folder {
    fn add(&self, commit: &str, listing: &str) -> Run {
        std::fs::write(self.0.path().join(format!("{commit}.s")), listing).unwrap();
        self.run(&format!("history add {commit}.s --store store --commit {commit} --cpu zen3"))
    }

    /// One whose store has the commits `c0`, `c1` and so on.
    fn with_history(listings: &[String]) -> Self {
        let folder = Self::new();
        listings.iter().zip(0..).for_each(|(listing, number)| _ = folder.add(&format!("c{number}"), listing).exits(0));
        folder
    }

    fn report(&self) -> Value {
        self.run("history report --store store --json").exits(0).json()
    }
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

/// Each row's older and newer commit, region and change on the first core.
fn rows(list: &Value) -> Vec<String> {
    let row = |it: &Value| format!("{} {} {} {}", it["from"], it["commit"], it["region"], it["cores"][0]["change"]);
    list.as_array().unwrap().iter().map(|it| row(it).replace('"', "")).collect()
}

#[test]
fn steps_have_their_commits_and_add_up_to_the_drift() {
    let folder = Folder::with_history(&[4, 4, 5, 10, 8].map(|length| chain("f", length) + &chain("steady", 1)));
    let report = folder.report();
    assert_eq!(rows(&report["steps"]), ["c2 c3 f/loop1 100.0", "c1 c2 f/loop1 25.0", "c3 c4 f/loop1 -20.0"]);
    assert_eq!((rows(&report["drift"]), &report["reworked"]), (vec!["c0 c4 f/loop1 100.0".into()], &0.into()));
    let [f, steady] = [0, 1].map(|position| &report["functions"][position]);
    assert_eq!(
        (&f["figures"][3]["cycles"]["zen3"], &f["trends"][0]["points"][2]["level"]["zen3"]),
        (&24.0.into(), &2.0.into())
    );
    assert_eq!((each(&steady["figures"], "commit"), &steady["trends"]), (vec!["c0".into()], &Value::Array(Vec::new())));

    let link = report["steps"][0]["link"].as_str().unwrap();
    folder.run(&format!("analyze {link}")).exits(0).says("15.00").says("30.00 +100.0%");
    let run = folder.run("history report --store store --since c3").exits(0).says("Drift since c3");
    assert!(!run.says("f/loop1 -20.0% c4 30.00 → 24.00").out.contains("+25.0%"));
    folder.run("history report --store store --since c9").exits(2).complains("no commit `c9`");
}

#[test]
fn code_that_only_moves_is_neither_a_step_nor_stored_again() {
    let user = ".globl user\nuser:\n.L1: add rax, [rip+table]\ncall first\ndec rbx\njnz .L1\nret\n";
    let with_padding = |bytes: usize| format!(".globl first\nfirst:\n{}ret\n{user}", "nop\n".repeat(bytes));
    let folder = Folder::with_history(&[with_padding(1)]);
    folder.add("c1", &with_padding(55)).exits(0).says("2 functions, 1 with new code");
    assert!(rows(&folder.report()["steps"]).iter().all(|row| !row.contains("user")));
}

#[test]
fn a_step_is_what_diff_says_of_two_binaries() {
    let read = |name: &str| std::fs::read(format!("{REPOSITORY}/tests/faults/{name}")).unwrap();
    for (name, extension) in [("link-order", "so"), ("rust-hashes", "s"), ("inside-an-if", "s"), ("wider-struct", "s")]
    {
        let [old, new] = ["old", "new"].map(|side| read(&format!("{name}-{side}.{extension}")));
        let folder = Folder::new().with("old", old).with("new", new);
        for side in ["old", "new"] {
            folder.run(&format!("history add {side} --store store --commit {side}")).exits(0);
        }
        let diff = folder.run("diff old new --json").exits(0).json();
        let changes = diff["changes"].as_array().unwrap().iter();
        let expected = changes.filter(|it| it["verdict"] != "same" && it["cause"] == "code");
        let (report, cycles) = (folder.report(), |row: &Value| row["cores"][0]["cycles"].to_string());
        let steps: Vec<_> = report["steps"].as_array().unwrap().iter().map(cycles).collect();
        assert_eq!((steps.is_empty(), steps), (name == "link-order", expected.map(cycles).collect()), "{name}");
    }
}

#[test]
fn a_function_is_followed_through_a_new_name_and_an_absence() {
    let other = chain("other", 1) + &chain("more", 7);
    let builds = [chain("f", 2), chain("g", 2), String::new(), chain("g", 2), chain("g", 3)];
    let report = Folder::with_history(&builds.map(|build| build + &other)).report();
    assert_eq!(each(&report["functions"], "name"), ["g", "more", "other"]);
    assert_eq!(rows(&report["drift"]), ["c0 c4 g/loop1 50.0"]);
}

#[test]
fn a_commit_has_one_build() {
    let folder = Folder::with_history(&[chain("f", 1), chain("f", 2), chain("f", 2)]);
    let store = folder.read("store");
    folder.add("c1", &chain("f", 2)).exits(0).says("already");
    folder.add("c1", &chain("f", 1)).exits(2).complains("--replace");
    assert_eq!(folder.read("store"), store);
    folder.run("history add c1.s --store store --commit c1 --replace").exits(0);
    assert_eq!(rows(&folder.report()["steps"]), ["c1 c2 f/loop1 100.0"]);
}

#[test]
fn an_interrupted_add_loses_nothing() {
    let folder = Folder::with_history(&[chain("f", 1)]);
    let first = folder.read("store").len();
    folder.add("c1", &chain("f", 2)).exits(0);
    let whole = folder.read("store");
    let ends = whole.match_indices('\n').flat_map(|(end, _)| [end - 9, end, end + 1]);
    for cut in ends.chain([0]) {
        let folder = Folder::new().with("store", &whole[..cut]);
        if cut >= first {
            assert_eq!(each(&folder.report()["commits"], "commit")[0], "c0");
        }
        for (commit, length) in [("c0", 1), ("c1", 2)] {
            assert_eq!(folder.add(commit, &chain("f", length)).exits(0).err, "", "cut at {cut}");
        }
        assert_eq!(rows(&folder.report()["steps"]), ["c0 c1 f/loop1 100.0"], "cut at {cut}");
    }
}

#[test]
fn concurrent_adds_lose_nothing() {
    let folder = &Folder::new();
    std::thread::scope(|scope| {
        (1..=8).for_each(|length| {
            _ = scope.spawn(move || folder.add(&format!("c{length}"), &chain("f", length)).exits(0))
        });
    });
    let run = folder.run("history report --store store --json").exits(0);
    assert_eq!((&*run.err, rows(&run.json()["steps"]).len(), &run.json()["reworked"]), ("", 7, &0.into()));
}

#[test]
fn branches_merge_and_each_step_keeps_its_parent() {
    for has_attributes in [true, false] {
        let folder = Folder::new();
        folder.git("init --initial-branch main");
        let commit = |name: &str, listing: String| {
            folder.add(name, &listing).exits(0);
            folder.git("add store");
            folder.git("commit --message build");
        };
        commit("base", chain("f", 2) + &chain("g", 4));
        if !has_attributes {
            std::fs::remove_file(folder.0.path().join(".gitattributes")).unwrap();
        }
        folder.git("checkout -b side");
        commit("side-1", chain("f", 4) + &chain("g", 4));
        folder.git("checkout main");
        commit("main-1", chain("f", 2) + &chain("g", 5));
        assert_eq!(folder.git("merge side --no-edit").contains("CONFLICT"), !has_attributes);
        let run = folder.run("history report --store store --json").exits(0);
        assert_eq!(rows(&run.json()["steps"]), ["base side-1 f/loop1 100.0", "base main-1 g/loop1 25.0"]);
        assert_eq!(run.err, "");
    }
}

#[test]
fn git_gives_commits_their_order_and_subjects() {
    let folder = Folder::new();
    folder.git("init");
    for subject in ["one", "two", "three"] {
        folder.git(&format!("commit --allow-empty --message {subject}"));
    }
    for (commit, length) in [("HEAD", 3), ("HEAD~2", 1), ("HEAD~1", 2)] {
        folder.add(commit, &chain("f", length)).exits(0);
    }
    let report = folder.run("history report --store store --json --since HEAD~1").exits(0).json();
    assert_eq!(each(&report["commits"], "subject"), ["one", "two", "three"]);
    assert_eq!(each(&report["steps"], "commit"), [folder.git("rev-parse HEAD").trim()]);
}

#[test]
fn a_checkout_with_crlf_reads_and_grows() {
    let folder = Folder::with_history(&[chain("f", 1), chain("f", 2)]);
    let store = format!("\u{feff}{}", folder.read("store").replace('\n', "\r\n"));
    let folder = folder.with("store", store);
    assert_eq!(folder.add("c2", &chain("f", 3)).exits(0).err, "");
    assert_eq!((rows(&folder.report()["steps"]).len(), folder.read("store").replace("\r\n", "").find('\n')), (2, None));
}

#[test]
fn damage_is_named_and_costs_only_its_line() {
    let folder = Folder::with_history(&[1, 2, 4].map(|length| chain("f", length) + &chain("g", 9)));
    let whole = folder.read("store");
    let folder = folder.with("store", whole.replacen("\"c1\"", "\"c7\"", 1));
    let run = folder.run("history report --store store --json").exits(0).complains("is damaged");
    assert_eq!(rows(&run.json()["steps"]), ["c0 c2 f/loop1 300.0"]);

    let folder = folder.with("store", whole.replacen("\ncode ", "\ncoda ", 1));
    folder.run("history report --store store").exits(0).complains("add c0 again");
    folder.run("history add c0.s --store store --commit c0").exits(0);
    assert_eq!(rows(&folder.report()["steps"]).len(), 2);
}

#[test]
fn other_files_and_later_versions_are_left_alone() {
    for (text, complaint) in [(TWO_CYCLES, "not a store"), ("cyclescope-history 2\n", "newer release")] {
        let folder = Folder::new().with("store", text);
        folder.add("c0", TWO_CYCLES).exits(2).complains(complaint);
        folder.run("history report --store store").exits(2).complains(complaint);
        assert_eq!(folder.read("store"), text);
    }
    Folder::new().add("c0", "nop\nimull rax, 1, 2, 3").exits(2).complains("nothing was added");
    Folder::new().run("history report --store store").exits(2).complains("cannot read store");
}

/// The file is never written again. Its figures are from a model that no release has.
#[test]
fn a_store_of_version_1_is_worked_out_again() {
    let folder = Folder::new().with("store", include_str!("../../../../tests/history/version-1.txt"));
    let run = folder.run("history report --store store --json").exits(0);
    let report = run.json();
    assert_eq!((&*run.err, &report["reworked"]), ("", &4.into()));
    assert_eq!(each(&report["commits"], "subject").last().unwrap(), "Add a function in front");
    assert_eq!(each(&report["functions"], "name"), ["checksum", "mix", "scale", "tally", "first"]);
    let mut steps = each(&report["steps"], "region");
    steps.sort();
    assert_eq!(steps, ["checksum/loop1", "scale"]);

    // The next build saves later reports that work, and the new model makes no step.
    folder.add("next", &chain("f", 1)).exits(0);
    assert_eq!((&folder.report()["reworked"], &folder.report()["steps"]), (&0.into(), &report["steps"]));
}

#[test]
fn the_page_keeps_names_inert_and_links_only_to_a_given_playground() {
    let named = |length| chain("f", length).replace(".globl f\nf:", "\"<img src=x>\":\nnop");
    let folder = Folder::with_history(&[named(1), named(2)]);
    let page = folder.run("history report --store store --html").exits(0).says("&lt;img src=x&gt;").says("<svg").out;
    assert!(!page.contains("<img") && !page.contains("localhost") && !page.contains("href=\"#v1"), "{page}");
    folder
        .run("history report --store store --html --base https://example.org/")
        .says("href=\"https://example.org/#v1.");
}
