//! Edits of an approved shot, and `legwork diff`.

use legwork_cache::Whole;
use serde_json::{Value as Json, json};

use crate::reactions::FLOOR;
use crate::support::{Desk, edited, in_project};

const CROWD: &str = "
[[actor]]
name = 'ant'
character = 'ant'
count = 8
spread = 2
vary = { size = 0.1 }
walk = { wander = 2 }
on = [{ at = 1, delay = [0, 1], speed = 0.6 }]

[[actor]]
name = 'post'
character = 'ant'
at = [5, 0, 0]

[[actor]]
name = 'scout'
character = 'mite'
at = [5, 0, -3]
walk = { to = [[7, 0, -3]], speed = 0.8 }
";

fn scene(top: &str, edits: &str) -> String {
    format!("duration = 9\n{top}\n{FLOOR}{CROWD}{edits}")
}

fn approved() -> Desk {
    let desk = Desk::with(&scene("", ""));
    desk.succeeds(&["export", "scene.toml", "--out", "a.poses"]);
    desk
}

/// Exports the scene with these edits as b.poses, and gives the warnings.
fn note(desk: &Desk, edits: &str) -> String {
    desk.write("noted.toml", scene("base = 'a.poses'", edits));
    desk.succeeds(&["export", "noted.toml", "--out", "b.poses"]).err
}

fn diff(desk: &Desk) -> Json {
    serde_json::from_str(&desk.exits(1, &["diff", "a.poses", "b.poses", "--json"]).out).unwrap()
}

#[test]
fn with_no_edit_the_cache_and_the_report_are_the_approved_ones() {
    let desk = approved();
    note(&desk, "");
    assert!(desk.read("a.poses") == desk.read("b.poses"));
    assert!(desk.succeeds(&["diff", "a.poses", "b.poses"]).out.contains("10 the same"));
    let [before, after] = ["scene.toml", "noted.toml"].map(|scene| {
        desk.succeeds(&["run", scene, "--only", "report"]);
        desk.report()["actors"].clone()
    });
    assert!(before == after && before[0]["events"][0]["on"] == "at");
}

#[test]
fn edits_change_those_they_name_and_no_bit_of_any_other() {
    let desk = approved();
    note(
        &desk,
        "[[edit]]\nactors = ['ant.0', 'ant.1']\nremove = true\n[[edit]]\nactors = 'ant.2'\nmove = [-1, 0, 0]
         [[edit]]\nactors = 'ant.3'\nretime = 0.5",
    );
    let found = diff(&desk);
    assert_eq!(
        (&found["removed"], &found["changed"]),
        (&json!(["ant.0", "ant.1"]), &json!(["ant.2", "ant.3"]))
    );
    let [old, new] = ["a.poses", "b.poses"].map(|name| Whole::new(desk.read(name)).unwrap());
    let [moved, was] = [new.record(99, 0), old.record(99, 2)].map(Option::unwrap);
    assert_eq!(moved.root().unwrap().position, was.root().unwrap().position - glam::Vec3::X);
    assert_eq!(moved.pose_bytes(), was.pose_bytes());
    assert_eq!(new.record(99, 1).unwrap().pose_bytes(), old.record(84, 3).unwrap().pose_bytes());
    desk.exits(1, &["diff", "a.poses", "b.poses", "--out", "diff.png"]);
    assert!(desk.read("diff.png").starts_with(b"\x89PNG"));
}

#[test]
fn one_that_is_redirected_takes_over_unseen_and_goes_round_the_rest() {
    let desk = approved();
    let warnings = note(
        &desk,
        "[[edit]]\nactors = 'scout'\nfrom = 0.1\nwalk = { to = [[5, 0, 2]], speed = 0.9 }
         [[edit]]\nactors = 'ant.4'\nfrom = 3\nstop = true",
    );
    assert!(!warnings.contains("warning"), "{warnings}");
    let found = diff(&desk);
    assert_eq!(
        (&found["changed"], &found["changes"]["ant.4"]["frame"]),
        (&json!(["ant.4", "scout"]), &json!(91))
    );
    desk.write(
        "noted.toml",
        scene("base = 'a.poses'", "[[edit]]\nactors = 'ant.4'\nfrom = 0.5\nstop = true"),
    );
    desk.succeeds(&["run", "noted.toml", "--only", "report"]);
    assert_eq!(desk.report()["actors"][4]["events"], json!([]), "the edit has the last word");
    let cache = Whole::new(desk.read("b.poses")).unwrap();
    let at = |frame, actor| cache.record(frame, actor).unwrap().root().unwrap().position;
    assert!((0..=270).all(|frame| at(frame, 9).distance(at(frame, 8)) > 0.25));
    assert!(at(270, 9).z > 1.7, "{}", at(270, 9));
}

#[test]
fn an_edit_that_cannot_be_clean_is_warned_of() {
    let desk = approved();
    assert!(
        note(&desk, "[[edit]]\nactors = 'scout'\nmove = [0, 0, 3]").contains("`scout` passes through `post`")
    );
    assert!(note(&desk, "[[edit]]\nactors = 'post'\nmove = [0, 1, 0]").contains("off the ground"));
    let late = "[[edit]]\nactors = 'scout'\nretime = 1\n[[edit]]\nactors = 'scout'\nfrom = 2\nstop = true";
    assert!(note(&desk, late).contains("its feet slide"));
}

#[test]
fn the_cache_of_another_scene_and_an_edit_of_nobody_are_located() {
    let (desk, noted) = (approved(), scene("base = 'a.poses'", ""));
    for (old, new, cause) in [
        ("duration = 9", "duration = 8", "271 frames"),
        ("count = 8", "count = 9", "has another body"),
        ("name = 'post'", "name = 'pole'", "it has no `pole`"),
        ("leg_length = 0.25", "leg_length = 0.2", "`scout` has another body"),
        ("fps = 30", "fps = 30\nseed = 2", "its seed differs"),
    ] {
        desk.write("noted.toml", edited(&noted, old, new));
        desk.refuses(&["run", "noted.toml"], &["noted.toml:2:8", "another scene", cause]);
    }
    desk.write("noted.toml", scene("base = 'a.poses'", "[[edit]]\nactors = 'ant.8'\nremove = true"));
    desk.refuses(&["run", "noted.toml"], &["noted.toml:28:", "no actor named `ant.8`"]);
    desk.write("noted.toml", scene("", "[[edit]]\nactors = 'ant.1'\nremove = true"));
    desk.refuses(&["run", "noted.toml"], &["needs an approved shot"]);

    desk.write("a.poses", std::fs::read(in_project("crates/cache/tests/sample.poses")).unwrap());
    desk.succeeds(&["diff", "a.poses", "a.poses"]);
    desk.write("noted.toml", noted);
    desk.refuses(&["run", "noted.toml"], &["noted.toml:2:8", "holds only poses"]);
}
