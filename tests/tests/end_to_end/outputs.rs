//! What `run` writes, and when it writes nothing.

use glam::Vec3;

use crate::support::{Desk, Export, WALK, edited, index};

const OUTPUTS: [&str; 3] = ["preview.png", "report.json", "scene.glb"];

#[test]
fn the_report_indexes_an_animation_whose_planted_feet_rest_on_the_floor() {
    let desk = Desk::with(WALK);
    let printed = desk.succeeds(&["run", "scene.toml"]);
    assert!(printed.out.contains("worker: arrived"), "{}", printed.out);
    assert!(printed.err.contains("us per actor and frame"), "{}", printed.err);
    assert_eq!(desk.list("out"), OUTPUTS);
    assert!(desk.read("out/preview.png").starts_with(b"\x89PNG"));

    let export = Export::of(&desk);
    let [actor] = export.actors() else { panic!("one actor") };
    assert_eq!(["format", "fps", "frames"].map(|key| index(&export.report[key])), [1, 30, 151]);
    assert_eq!(export.model.clips.len(), 1);
    assert_eq!(export.model.skeleton.named("level").count(), 1);
    assert_eq!(export.model.skeleton.joints()[export.joint(&actor["node"])].name, "worker");
    assert!(export.position(actor, 150).with_y(0.0).distance(Vec3::Z) < 0.4);

    for (leg, entry) in actor["legs"].as_array().unwrap().iter().enumerate() {
        let stances: Vec<[usize; 2]> = serde_json::from_value(entry["stance"].clone()).unwrap();
        assert!(stances.len() > 1 && stances[stances.len() - 1][1] == 150, "{stances:?}");
        for stance in stances {
            let [first, last] = stance.map(|frame| *export.legs(actor, frame)[leg].last().unwrap());
            assert!(first.y.abs() < 0.01 && first.distance(last) < 0.005, "leg {leg}: {first} to {last}");
        }
    }
}

#[test]
fn equal_runs_give_equal_files() {
    let desk = Desk::with(WALK);
    desk.succeeds(&["run", "scene.toml", "--out", "first"]);
    desk.succeeds(&["run", "scene.toml", "--out", "second"]);
    for name in OUTPUTS {
        assert!(desk.read(&format!("first/{name}")) == desk.read(&format!("second/{name}")), "{name}");
    }
}

#[test]
fn only_report_writes_the_same_report_and_nothing_else() {
    let desk = Desk::with(&format!("{WALK}count = 3"));
    let alone = desk.run(&["--only", "report"]);
    assert_eq!(desk.list("out"), ["report.json"]);
    assert_eq!(alone, desk.run(&[]));
}

#[test]
fn one_output_that_cannot_be_written_leaves_the_others_untouched() {
    let desk = Desk::with(WALK);
    desk.write("out/report.json", "old");
    desk.write("out/preview.png/in the way", "");
    desk.refuses(&["run", "scene.toml"], &["preview.png", "not a file"]);
    assert_eq!(desk.list("out"), ["preview.png", "report.json"]);
    assert_eq!(desk.read("out/report.json"), b"old");
}

#[test]
fn an_exported_level_can_be_walked_on_and_is_not_overwritten() {
    let desk = Desk::with(&WALK[..WALK.find("[character").unwrap()]);
    desk.run(&[]);
    let level = desk.read("out/scene.glb");
    desk.write("scene.toml", edited(WALK, "box = [6, 0.2, 6]\nat = [0, -0.1, 0]", r"mesh = 'out\scene.glb'"));
    desk.refuses(&["run", "scene.toml"], &["scene.glb", "overwrite an input"]);
    assert!(desk.read("out/scene.glb") == level);
    assert!(desk.succeeds(&["run", "scene.toml", "--out", "other"]).out.contains("arrived"));
}

#[test]
fn a_model_walks_with_the_rig_that_is_found_and_with_the_file_that_rig_writes() {
    let desk = Desk::new();
    let mut glb = legwork_formats::GlbWriter::new();
    glb.add_model(&legwork_autorig::build_body(&Default::default()).unwrap().model, None);
    desk.write("bug.GLB", glb.finish().unwrap());
    desk.succeeds(&["rig", "bug.GLB", "--out", "bug.toml"]);
    for keys in ["model = 'bug.GLB'\nleg_length = 0.8", "model = 'bug.GLB'\nrig = 'bug.toml'"] {
        desk.write("scene.toml", edited(WALK, "build = { legs = 6, bones = 3, leg_length = 1.0 }", keys));
        let actor = &desk.run(&["--only", "report"])["actors"][0];
        assert_eq!(actor["status"], "arrived");
        assert_eq!(actor["legs"].as_array().unwrap().len(), 8);
    }
}

#[test]
fn a_level_part_is_scaled_then_rotated_then_moved() {
    let part = "mesh = 'wall.OBJ'\nscale = 3\nrotate = [90, 0, 0]\nat = [0, 2, -3]";
    let desk = Desk::with(&edited(WALK, "box = [6, 0.2, 6]\nat = [0, -0.1, 0]", part));
    desk.write("wall.OBJ", "v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nf 1 2 3 4\n");
    desk.run(&[]);
    let export = Export::of(&desk);
    let level = &export.model.posed(&export.matrices(0))[0].positions;
    assert_eq!(level.len(), 4);
    assert!(level.iter().all(|corner| corner.abs().abs_diff_eq(Vec3::new(3.0, 2.0, 3.0), 1e-5)), "{level:?}");
}

#[test]
fn a_scene_100_km_away_is_exported_where_it_is() {
    let desk = Desk::with(&WALK.replace("[0, ", "[100000, "));
    assert_eq!(desk.run(&[])["actors"][0]["status"], "arrived");
    let export = Export::of(&desk);
    let goal = Vec3::new(100_000.0, 0.0, 1.0);
    assert!(export.position(&export.actors()[0], 150).with_y(0.0).distance(goal) < 0.4);
    let level = &export.model.posed(&export.matrices(0))[0].positions;
    assert!(level.iter().all(|corner| corner.distance(goal) < 6.0), "{level:?}");
}

#[test]
fn a_blocked_actor_is_a_result_with_a_reason() {
    let island = "[[level]]\nbox = [3, 0.2, 3]\nat = [0, -0.1, 12]\n";
    let scene = edited(&edited(WALK, "[[0, 0, 1]]", "[[0, 0, 12]]"), "duration = 5", "duration = 15");
    let report = Desk::with(&format!("{scene}{island}")).run(&["--only", "report"]);
    assert_eq!(report["actors"][0]["status"], "blocked");
    assert_ne!(report["actors"][0]["reason"].as_str().unwrap(), "");
}

#[test]
fn an_actor_with_no_errand_stands_still() {
    let desk = Desk::with(&WALK[..WALK.find("walk =").unwrap()]);
    desk.run(&[]);
    let export = Export::of(&desk);
    let actor = &export.actors()[0];
    assert_eq!(actor["status"], "arrived");
    assert!(
        actor["legs"].as_array().unwrap().iter().all(|leg| leg["stance"] == serde_json::json!([[0, 150]]))
    );
}

#[test]
fn a_scene_of_one_frame_is_exported() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0"));
    assert_eq!(desk.run(&[])["frames"], 1);
    assert_eq!(desk.list("out"), OUTPUTS);
}

#[test]
fn height_sizes_a_character_as_leg_length_does() {
    let leg_length = |size: &str| {
        let desk = Desk::with(&edited(WALK, "leg_length = 1.0 }", &format!("leg_length = 1.0 }}\n{size}")));
        desk.run(&[]);
        let export = Export::of(&desk);
        let legs = export.legs(&export.actors()[0], 0);
        let bones = legs.iter().flat_map(|leg| leg.windows(2)).map(|bone| bone[0].distance(bone[1]));
        bones.sum::<f32>() / legs.len() as f32
    };
    assert!((leg_length("leg_length = 0.7") - 0.7).abs() < 0.001);
    assert!((leg_length("scale = 0.6") - 0.6).abs() < 0.001);
    assert!((leg_length("height = 0.6") / leg_length("height = 0.4") - 1.5).abs() < 0.001);
}

#[test]
fn an_export_at_any_rate_has_the_digest_of_the_run() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0.9"));
    let report = desk.run(&["--only", "report"]);
    for (fps, out) in [("1", "a.glb"), ("23.976", "a.poses"), ("25", "a.glb"), ("144", "a.poses")] {
        let printed = desk.succeeds(&["export", "scene.toml", "--fps", fps, "--out", out]).out;
        assert!(printed.contains(report["digest"].as_str().unwrap()), "{fps}: {printed}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error_and_a_reader_that_has_left_is_none() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0.1"));
    for words in ["schema", "--help", "run scene.toml --only report", "check scene.toml"] {
        let run = |out: std::process::Stdio| {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_legwork-under-test"));
            command
                .args(words.split(' '))
                .current_dir(desk.path(""))
                .env("LEGWORK_CACHE", desk.path("cache"));
            command.stdout(out).output().unwrap()
        };
        let full = run(std::fs::File::create("/dev/full").unwrap().into());
        assert_eq!(full.status.code(), Some(2), "{words}");
        assert_eq!(
            String::from_utf8_lossy(&full.stderr).matches("cannot write to standard output").count(),
            1
        );
        let (_, closed) = std::io::pipe().unwrap();
        assert_ne!(run(closed.into()).status.code(), Some(2), "{words}");
    }
}
