//! `--model`.

use super::*;

const SLOW_MULTIPLIER: &str = "extends = 'zen3'\nid = 'mine'\nname = 'My core'\n\n[costs]\nmultiply = 'latency 7'\n";

#[test]
fn a_changed_latency_changes_every_commands_figure() {
    let folder = Folder::new().with("mine.toml", SLOW_MULTIPLIER).with("stdin", "hex\n480fafc0\n");
    let json = |arguments| folder.run(arguments).exits(0).json();
    let report = json("analyze new.s --model mine.toml --json");
    assert_eq!((&report["results"][0]["cpu"], &report["results"][0]["throughput"]), (&"mine".into(), &7.0.into()));
    assert_ne!(report["model_version"], json("analyze new.s --cpu zen3 --json")["model_version"]);
    assert_eq!(json("lookup 480fafc0 --model mine.toml --json")["latency"], 7);
    folder.run("batch - --model mine.toml").exits(0).says("480fafc0,7.000");
    folder.run("analyze old.s new.s --model mine.toml").exits(0).says("My core");
}

#[test]
fn a_file_can_take_over_a_built_in_id_but_not_its_record() {
    let folder = Folder::new().with("zen3.toml", SLOW_MULTIPLIER.replace("mine", "zen3"));
    let run = folder.run("analyze new.s --model zen3.toml").exits(0).says("7.00");
    assert!(!run.out.contains("against hardware"), "{}", run.out);
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_key() {
    let folder = Folder::new().with("mine.toml", SLOW_MULTIPLIER.replace("latency 7", "latency seven"));
    folder.run("analyze new.s --model mine.toml").exits(2).complains("mine.toml:6: `costs.multiply`");
    folder.run("analyze new.s --model mine.toml --cpu zen3").exits(2).complains("cannot be used with");
}
