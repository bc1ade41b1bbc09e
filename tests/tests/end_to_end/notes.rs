//! Edits of an approved shot, and `legwork diff`.

use std::sync::Arc;

use glam::Vec3;
use legwork_cache::{Reader, Records};
use serde_json::{Value as Json, json};

use crate::reactions::FLOOR;
use crate::support::{Desk, Export, edited, in_project, index};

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

fn frames(desk: &Desk, name: &str) -> Vec<Arc<Records>> {
    let bytes = desk.read(name);
    let mut reader = Reader::new(&bytes[..]).unwrap();
    std::iter::from_fn(|| reader.next_frame().unwrap().then(|| reader.records().clone())).collect()
}

fn way(frames: &[Arc<Records>], actor: usize) -> Vec<Vec3> {
    frames.iter().map(|frame| frame.get(actor).unwrap().root().unwrap().position).collect()
}

fn least_gap(frames: &[Arc<Records>], actors: [usize; 2]) -> f32 {
    let [a, b] = actors.map(|actor| way(frames, actor));
    a.iter().zip(&b).map(|(a, b)| a.distance(*b)).fold(f32::MAX, f32::min)
}

/// In metres: the furthest that a foot of this actor of noted.toml moves in one stance, and the greatest second
/// difference of a leg's joint.
fn slide_and_pop(desk: &Desk, actor: usize) -> [f32; 2] {
    desk.succeeds(&["run", "noted.toml"]);
    let export = Export::of(desk);
    let actor = &export.actors()[actor];
    let legs: Vec<_> = (0..=export.last_frame()).map(|frame| export.legs(actor, frame)).collect();
    let (mut slide, mut stances) = (0.0_f32, 0);
    for (leg, keys) in actor["legs"].as_array().unwrap().iter().enumerate() {
        for stance in keys["stance"].as_array().unwrap() {
            let (foot, first) = (|frame: usize| *legs[frame][leg].last().unwrap(), index(&stance[0]));
            slide =
                (first..=index(&stance[1])).map(|at| foot(at).distance(foot(first))).fold(slide, f32::max);
            stances += 1;
        }
    }
    assert!(stances > 2 * legs[0].len(), "it hardly steps");
    let joints: Vec<Vec<Vec3>> = legs.into_iter().map(|legs| legs.concat()).collect();
    let pop = |it: &[Vec<Vec3>], joint: usize| (it[0][joint] + it[2][joint] - 2.0 * it[1][joint]).length();
    let pops = joints.windows(3).flat_map(|three| (0..three[0].len()).map(move |joint| pop(three, joint)));
    [slide, pops.fold(0.0, f32::max)]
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
        "[[edit]]\nactors = ['ant.0', 'ant.1']\nremove = true\n[[edit]]\nactors = 'ant.2'\nmove = [-1, 0, -5]
         [[edit]]\nactors = 'scout'\nretime = 0.5",
    );
    let found = diff(&desk);
    assert_eq!(
        (&found["removed"], &found["changed"]),
        (&json!(["ant.0", "ant.1"]), &json!(["ant.2", "scout"]))
    );
    let [old, new] = ["a.poses", "b.poses"].map(|name| frames(&desk, name));
    let [moved, was] = [new[99].get(0), old[99].get(2)].map(Option::unwrap);
    assert_eq!(moved.root().unwrap().position, was.root().unwrap().position - Vec3::new(1.0, 0.0, 5.0));
    assert_eq!(moved.pose_bytes(), was.pose_bytes());
    assert_eq!(new[49].get(7).unwrap().pose_bytes(), old[34].get(9).unwrap().pose_bytes());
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
    let cache = frames(&desk, "b.poses");
    assert!(least_gap(&cache, [8, 9]) > 0.25 && way(&cache, 9)[270].z > 1.7);
}

/// Those who are pressed past in the crush go on from their very poses too.
#[test]
fn every_member_that_is_redirected_in_turn_goes_on_as_it_was_going() {
    let desk = approved();
    for ant in 0..8 {
        // It has long had this speed, so a body that has rehearsed every step makes the approved next one.
        let warnings = note(&desk, &format!("[[edit]]\nactors = 'ant.{ant}'\nfrom = 8.97\nspeed = 0.6"));
        assert!(!warnings.contains("blended"), "{warnings}");
        let [old, new] = ["a.poses", "b.poses"].map(|name| frames(&desk, name).remove(270));
        let [old, new] = [&old, &new].map(|frame| frame.get(ant).unwrap());
        assert!(old.root() == new.root() && old.pose_bytes() == new.pose_bytes(), "ant.{ant}");
    }
}

#[test]
fn one_that_cannot_rehearse_its_approved_steps_takes_over_with_its_feet_planted() {
    let desk = approved();
    for displacement in ["retime = 0.7", "move = [0, 0, -2]"] {
        let edits = format!(
            "[[edit]]\nactors = 'scout'\n{displacement}
             [[edit]]\nactors = 'scout'\nfrom = 1.5\nwalk = {{ to = [[6, 0, -7]], speed = 0.8 }}"
        );
        assert_eq!(note(&desk, &edits), "");
        let [slide, pop] = slide_and_pop(&desk, 9);
        assert!(slide < 0.003 && pop < 0.08, "{displacement}: {slide} {pop}");
    }
}

#[test]
fn one_that_is_moved_into_the_way_of_another_avoids_it_and_ends_where_it_was_put() {
    let desk = approved();
    let old = frames(&desk, "a.poses");
    // One walks round another, and one that stands steps aside.
    for (name, actor, shift) in
        [("scout", 9, Vec3::new(-1.0, 0.0, 3.0)), ("post", 8, Vec3::new(1.3, 0.0, -3.0))]
    {
        assert_eq!(note(&desk, &format!("[[edit]]\nactors = '{name}'\nmove = {shift}")), "");
        assert_eq!(diff(&desk)["changed"], json!([name]));
        let new = frames(&desk, "b.poses");
        assert!(least_gap(&new, [8, 9]) > 0.22, "{name}: {}", least_gap(&new, [8, 9]));
        assert!(way(&new, actor)[270].distance(way(&old, actor)[270] + shift) < 0.1, "{name}");
        let [slide, pop] = slide_and_pop(&desk, actor);
        assert!(slide < 0.003 && pop < 0.09, "{name}: {slide} {pop}");
    }
}

#[test]
fn one_that_is_sent_to_stand_in_the_way_of_another_steps_aside() {
    let desk = Desk::with(&edited(&scene("", ""), "[[7, 0, -3]], speed = 0.8", "[[7, 0, -3]], speed = 0.2"));
    desk.succeeds(&["export", "scene.toml", "--out", "a.poses"]);
    let edit = "[[edit]]\nactors = 'post'\nfrom = 0\nwalk = { to = [[6.3, 0, -3]], speed = 1.2 }";
    desk.write("noted.toml", edited(&scene("base = 'a.poses'", edit), "speed = 0.8", "speed = 0.2"));
    assert_eq!(desk.succeeds(&["export", "noted.toml", "--out", "b.poses"]).err, "");
    assert!(least_gap(&frames(&desk, "b.poses"), [8, 9]) > 0.22);
}

#[test]
fn an_edit_that_cannot_be_clean_is_warned_of() {
    let desk = approved();
    let warning = note(&desk, "[[edit]]\nactors = 'scout'\nmove = [0, 0, 3]");
    assert!(
        warning.contains("noted.toml:27") && warning.contains("`scout` passes through `post`"),
        "{warning}"
    );
    assert!(note(&desk, "[[edit]]\nactors = 'post'\nmove = [0, 1, 0]").contains("off the ground"));
    assert!(note(&desk, "[[edit]]\nactors = 'scout'\nretime = 48").contains("`retime` is in seconds"));
}

#[test]
fn a_move_that_takes_an_actor_through_a_wall_is_warned_of() {
    let walled = |top: &str, edits: &str| {
        edited(&scene(top, edits), "level = [", "level = [{ box = [0.1, 2, 2], at = [6, 1, 5] }, ")
    };
    let desk = Desk::with(&walled("", ""));
    desk.succeeds(&["export", "scene.toml", "--out", "a.poses"]);
    let moved = |by: f32| {
        desk.write(
            "noted.toml",
            walled("base = 'a.poses'", &format!("[[edit]]\nactors = 'scout'\nmove = [0, 0, {by}]")),
        );
        desk.succeeds(&["export", "noted.toml", "--out", "b.poses"]).err
    };
    assert!(moved(8.0).contains("`scout` passes through the level") && !moved(5.0).contains("the level"));
}

#[test]
fn a_base_that_is_damaged_late_is_refused_before_anything_plays() {
    let desk = approved();
    let mut bytes = desk.read("a.poses");
    *bytes.iter_mut().nth_back(9).unwrap() ^= 1;
    desk.write("a.poses", bytes);
    desk.write("noted.toml", scene("base = 'a.poses'", ""));
    desk.refuses(&["run", "noted.toml"], &["noted.toml:2:8", "frame 270 of the pose cache is damaged"]);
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
