//! `legwork check`.

use std::fs;

use crate::support::{Desk, WALK, edited};

const SNAPSHOT: &str = "snapshots/scene.snap";

/// A desk whose scene.toml has been accepted.
fn accepted(scene: &str) -> Desk {
    let desk = Desk::with(scene);
    desk.succeeds(&["check", "scene.toml", "--update"]);
    desk
}

fn text(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

/// Checks scene.toml, and holds the result to an exit code and some phrases.
#[track_caller]
fn gives(desk: &Desk, code: i32, phrases: &[&str]) {
    let out = desk.exits(code, &["check", "scene.toml"]).out;
    phrases.iter().for_each(|phrase| assert!(out.contains(phrase), "no `{phrase}` in:\n{out}"));
}

/// Changes the eight numbers of each row of the snapshot.
fn edit_rows(desk: &Desk, edit: impl Fn(&mut [f64])) {
    let line = |line: &str| match line.strip_prefix(' ').and_then(|row| row.split_once(' ')) {
        Some((joint, numbers)) => {
            let mut numbers: Vec<f64> =
                numbers.split_whitespace().map(|word| word.parse().unwrap()).collect();
            edit(&mut numbers);
            format!(" {joint} {}\n", numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" "))
        }
        None => format!("{line}\n"),
    };
    desk.write(SNAPSHOT, text(desk, SNAPSHOT).lines().map(line).collect::<String>());
}

#[test]
fn a_snapshot_is_written_only_by_update() {
    let desk = Desk::with(WALK);
    gives(&desk, 1, &["MISSING", "scene.snap", "--update"]);
    assert_eq!(desk.list("snapshots"), [""; 0]);
    assert!(desk.succeeds(&["check", ".", "--update"]).out.contains("1 updated"));
    let first = text(&desk, SNAPSHOT);
    assert!(first.contains(desk.run(&["--only", "report"])["digest"].as_str().unwrap()));
    assert!(
        desk.succeeds(&["check", "scene.toml", ".", "--exact", "--threads", "1"]).out.ends_with("\n1 ok\n")
    );

    desk.write("scene.toml", edited(WALK, "speed = 1.0", "speed = 0.9"));
    gives(&desk, 1, &["FAILED", "worker", "mm", "scene.png"]);
    assert!(desk.read("out/check/scene.png").starts_with(b"\x89PNG"));
    assert_eq!((text(&desk, SNAPSHOT), desk.list("snapshots").len()), (first, 1));
    desk.succeeds(&["check", "scene.toml", "--update"]);
    gives(&desk, 0, &["1 ok"]);
    assert_eq!(desk.list("out/check"), [""; 0]);
}

#[test]
fn rounding_and_a_negated_quaternion_pass_and_nan_never_does() {
    let desk = accepted(WALK);
    edit_rows(&desk, |row| row.iter_mut().for_each(|number| *number += 1e-9));
    gives(&desk, 0, &[]);
    edit_rows(&desk, |row| row.iter_mut().for_each(|number| *number -= 2e-9));
    edit_rows(&desk, |row| row[3..7].iter_mut().for_each(|number| *number *= -1.0));
    desk.write(SNAPSHOT, format!("\u{FEFF}{}", text(&desk, SNAPSHOT).replace('\n', "\r\n")));
    gives(&desk, 0, &[]);

    desk.write("scene.toml", format!("{WALK}[snapshot]\ndistance = 10\nangle = 180"));
    edit_rows(&desk, |row| row[1] = f64::NAN);
    gives(&desk, 1, &["NaN"]);
}

#[test]
fn a_change_within_the_tolerances_is_told_and_fails_only_if_exact() {
    let desk = accepted(WALK);
    desk.write("scene.toml", format!("{WALK}gait = {{ bob = 1.001 }}"));
    gives(&desk, 0, &["digest", "frames of worker changed between 0.00 and"]);
    desk.exits(1, &["check", "scene.toml", "--exact"]);
}

#[test]
fn a_change_between_the_samples_fails_and_is_timed() {
    let scene = "duration = 3\nfps = 20\n[character.c]\nbuild = { legs = 2, arms = 2 }\n[motion.m]\nclip = 'keys.toml'\n\
                 [[actor]]\nname = 'a'\ncharacter = 'c'\nplay = [{ motion = 'm' }]\nclearance = false\n[snapshot]\ntimes = [1, 2]";
    let keys = "format = 1\n[[channel]]\nname = 'right_arm'\n\
                keys = [{ time = 0 }, { time = 1.1 }, { time = 1.5, reach = [-0.7, 0.3, 0.3] }, { time = 1.9 }, { time = 3 }]";
    let desk = Desk::with(scene);
    desk.write("keys.toml", keys);
    desk.succeeds(&["check", ".", "--update"]);
    desk.write("keys.toml", edited(keys, "0.3, 0.3", "0.6, 0.3"));
    gives(&desk, 1, &["the samples agree", "right_", "1.00 to 2.00 s"]);
}

#[test]
fn a_crowd_is_summed_up_and_still_guarded() {
    let scene =
        edited(&edited(WALK, "duration = 5", "duration = 1"), "at = [0, 0, -1]", "count = 5\nspread = 2");
    let scene = format!("{scene}[snapshot]\ntimes = [0.5]\nactors = []\n");
    let desk = accepted(&scene);
    assert!(text(&desk, SNAPSHOT).len() < 2000);
    desk.write("scene.toml", edited(&scene, "speed = 1.0", "speed = 0.5"));
    gives(&desk, 1, &["(others)", "centre"]);
}

/// Twelve guests and a host, who comes too late to be written out, hold a pose.
fn party() -> (Desk, String) {
    let actor = |(index, name): (usize, &str)| {
        let motion = if name == "host" { "own" } else { "usual" };
        format!(
            "[[actor]]\nname = '{name}'\ncharacter = 'c'\nat = [{index}, 0, 0]\nplay = [{{ motion = '{motion}' }}]\n"
        )
    };
    let actors: String = "a b c d e f g h i j k l host".split(' ').enumerate().map(actor).collect();
    let head = "duration = 0.2\nfps = 10\ncharacter.c.build = { legs = 2, arms = 2 }\n\
                motion = { usual.clip = 'usual.toml', own.clip = 'own.toml' }\n";
    let desk = Desk::with(&format!("{head}{actors}"));
    ["usual.toml", "own.toml"].iter().for_each(|name| desk.write(name, POSE));
    desk.succeeds(&["check", "scene.toml", "--update"]);
    (desk, format!("{head}{actors}"))
}

const POSE: &str = "format = 1\nduration = 1\nchannel = [\n\
    { name = 'right_arm', keys = [{ time = 0, reach = [-0.6, 0.2, 0.3], twist = 0 }] },\n\
    { name = 'left_arm', keys = [{ time = 0, reach = [0.6, 0.2, 0.3] }] }]";

#[test]
fn an_actor_that_is_not_written_out_is_guarded_by_name() {
    let (desk, scene) = party();
    desk.write("scene.toml", format!("{scene}facing = 180"));
    gives(&desk, 1, &["(others)  host"]);
    desk.write("scene.toml", format!("{scene}facing = 0.02"));
    gives(&desk, 0, &["within tolerance"]);
    desk.write("scene.toml", scene);
    // Both hands move outwards alike; and one only turns.
    for pose in [POSE.replace("0.6", "0.8"), edited(POSE, "twist = 0", "twist = 40")] {
        desk.write("own.toml", pose);
        gives(&desk, 1, &["(others)  host"]);
    }
}

#[test]
fn a_snapshot_with_only_the_centre_of_the_others_is_held_to_that() {
    let (desk, scene) = party();
    let whole = text(&desk, SNAPSHOT);
    let lines = whole.split_inclusive('\n').filter(|line| !line.starts_with(" host"));
    desk.write(SNAPSHOT, lines.collect::<String>());
    desk.succeeds(&["check", "scene.toml", "--exact"]);
    desk.write("scene.toml", edited(&scene, "[12, 0, 0]", "[12, 0, 1]"));
    gives(&desk, 1, &["(others)  centre", "once updated"]);
}

#[test]
fn a_picture_that_cannot_be_written_is_an_error() {
    let desk = accepted(WALK);
    desk.write("scene.toml", edited(WALK, "speed = 1.0", "speed = 0.9"));
    let printed = desk.exits(2, &["check", "scene.toml", "--out", "scene.toml"]);
    assert!(printed.out.contains("FAILED") && printed.err.contains("not a folder"), "{}", printed.err);
}

#[test]
fn what_only_one_side_has_is_named() {
    let desk = accepted(WALK);
    desk.write("scene.toml", edited(WALK, "worker", "soldier"));
    gives(&desk, 1, &["actors only in the run: soldier", "actors only in the snapshot: worker"]);
    desk.write("scene.toml", edited(WALK, "legs = 6", "legs = 8"));
    gives(&desk, 1, &["joints of worker only in the run"]);
    desk.write("scene.toml", edited(WALK, "duration = 5", "duration = 4"));
    gives(&desk, 1, &["121 frames", "151 frames"]);
}

#[test]
fn chosen_joints_and_actors_must_exist() {
    let desk = accepted(&format!("{WALK}[snapshot]\njoints = ['pelvis']\ntimes = [1]"));
    assert_eq!(text(&desk, SNAPSHOT).lines().filter(|line| line.starts_with(' ')).count(), 2);
    for (key, help) in [
        ("joints = ['pelvsi']", "mean `pelvis`"),
        ("actors = ['wroker']", "mean `worker`"),
        ("times = [6]", "ends at 5 s"),
    ] {
        desk.write("scene.toml", format!("{WALK}[snapshot]\n{key}"));
        let err = desk.exits(2, &["check", "scene.toml"]).err;
        assert!(err.contains("scene.toml:17:") && err.contains(help), "{err}");
    }
}

#[test]
fn an_orphan_is_reported_and_other_tools_files_are_left() {
    let desk = accepted(WALK);
    desk.write("snapshots/other.snap", "---\nsource: some test\n---\n");
    desk.write("bodies.toml", "[character.ant]\nbuild = { legs = 6 }");
    fs::rename(desk.path("scene.toml"), desk.path("walk.v2.toml")).unwrap();
    assert!(desk.exits(1, &["check", "."]).out.ends_with("1 missing, 1 orphaned\n"));
    assert_eq!(desk.list("snapshots"), ["other.snap", "scene.snap"]);
    desk.succeeds(&["check", ".", "--update"]);
    assert_eq!(desk.list("snapshots"), ["other.snap", "walk.v2.snap"]);
    desk.refuses(&["check", "snapshots"], &["no scene"]);
}

#[test]
fn a_damaged_snapshot_is_bad_input_and_update_replaces_it() {
    let desk = accepted(WALK);
    let whole = text(&desk, SNAPSHOT);
    for (damaged, cause) in [
        (edited(&whole, "\nend\n", ""), "cut short"),
        (edited(&whole, "snapshot 1", "snapshot 2"), "format 2"),
        (edited(&whole, "actor ", "<<<<<<< HEAD\nactor "), "merge conflict"),
    ] {
        desk.write(SNAPSHOT, damaged);
        let err = desk.exits(2, &["check", "scene.toml"]).err;
        assert!(err.contains("scene.snap:") && err.contains(cause), "{err}");
    }
    desk.succeeds(&["check", "scene.toml", "--update"]);
    assert_eq!(text(&desk, SNAPSHOT), whole);
}

#[test]
fn a_snapshot_of_format_1_goes_on_opening() {
    let desk =
        Desk::with(&format!("{WALK}[snapshot]\njoints = ['pelvis']\ntimes = []\ndistance = 0.3\nangle = 10"));
    let rows = "actor worker arrived\nframe 150 digest 0\n pelvis 0 0.45 1  0 0 0 1  2.1";
    desk.write(SNAPSHOT, format!("legwork snapshot 1\nframes 151 fps 30 digest 0\n{rows}\nend\n"));
    gives(&desk, 0, &["within tolerance"]);
}

#[test]
fn each_expectation_passes_or_fails_with_its_line() {
    let met = "expect = { status = 'arrived', arrives_by = 4.9, ends_near = [0, 0, 1], foot_slide = 0.01 }";
    let desk = accepted(&format!("{WALK}{met}"));
    let unmet = "[actor.expect]\nstatus = 'blocked'\narrives_by = 1\nends_near = [0, 0, 2]\nwithin = 0.8\nfoot_slide = 0";
    desk.write("scene.toml", format!("{WALK}{unmet}"));
    let phrases = [
        ":17: worker should end blocked",
        ":18: worker should arrive by 1 s, and takes",
        ":19: worker should end within",
        ":21: a foot",
    ];
    gives(&desk, 1, &phrases);
    desk.exits(1, &["check", "scene.toml", "--update"]);
}

#[test]
fn one_bad_scene_stops_no_other_and_junit_holds_them_all() {
    let short = edited(&edited(WALK, "duration = 5", "duration = 1"), "\"worker\"", "'<a> & \"b\"'");
    let desk = Desk::new();
    for name in ["a/scene.toml", "b/scene.toml", "b/r&d.toml"] {
        desk.write(name, &short);
    }
    desk.succeeds(&["check", "a", "b", "--update"]);
    for name in ["a/scene.toml", "b/scene.toml"] {
        desk.write(name, edited(&short, "speed = 1.0", "speed = 0.3"));
    }
    desk.write("a/broken.toml", "duration = = 1\n[[actor]]");
    let out = desk.exits(2, &["check", "a", "b", "--junit", "junit.xml"]).out;
    assert!(out.ends_with("1 in error, 1 ok, 2 failed\n"), "{out}");
    assert_eq!(desk.list("out/check"), ["scene-2.png", "scene.png"]);
    let xml = text(&desk, "junit.xml");
    for part in [
        r#"tests="4""#,
        r#"failures="2""#,
        r#"errors="1""#,
        "r&amp;d.toml",
        "&lt;a&gt; &amp; ",
        "<error message=",
    ] {
        assert!(xml.contains(part) && !xml.contains("<a>"), "no `{part}` in:\n{xml}");
    }

    let err = desk.exits(2, &["check", "b/r&d.toml", "--junit", "b/r&d.toml"]).err;
    assert!(err.contains("overwrite an input") && text(&desk, "b/r&d.toml") == short, "{err}");
}
