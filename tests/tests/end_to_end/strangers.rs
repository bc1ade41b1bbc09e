//! Files from elsewhere: what they may refer to, how large they may be, and what their names can do.

use std::fs;

use crate::support::{Desk, Export, WALK, edited, in_project};

const BOX: &str = "box = [6, 0.2, 6]";

fn walk_clip() -> String {
    fs::read_to_string(in_project("scenes/motions/walk.bvh")).unwrap()
}

#[test]
fn a_model_refers_outside_its_folder_only_when_allowed() {
    let desk =
        Desk::with(&edited(&edited(WALK, BOX, "mesh = 'levels/floor.gltf'"), "duration = 5", "duration = 0"));
    let corners = [-9.0f32, 0.0, -9.0, 9.0, 0.0, -9.0, 0.0, 0.0, 9.0];
    desk.write("data/floor.bin", corners.map(f32::to_le_bytes).as_flattened());
    let model = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "../data/floor.bin" }] }"#;
    desk.write("levels/floor.gltf", model);
    desk.refuses(&["run", "scene.toml"], &["outside the model's folder", "--allow"]);
    desk.refuses(&["run", "scene.toml", "--allow", "levels"], &["outside the model's folder"]);
    desk.refuses(&["run", "scene.toml", "--allow", "nowhere"], &["nowhere", "not a folder"]);
    desk.run(&["--only", "report", "--allow", "data"]);
}

#[test]
fn a_name_is_only_ever_text() {
    let name = r#"../../x" <&> \ é {0}"#;
    let desk = Desk::with(&edited(
        &edited(WALK, "\"worker\"", &format!("'{name}'")),
        "duration = 5",
        "duration = 1",
    ));
    assert_eq!(desk.run(&[])["actors"][0]["name"], name);
    assert_eq!(Export::of(&desk).model.skeleton.named(name).count(), 1);
    desk.succeeds(&["check", "scene.toml", "--update"]);
    desk.succeeds(&["check", "scene.toml", "--exact"]);
    assert_eq!(desk.list(""), ["cache", "out", "scene.toml", "snapshots"]);

    let clip = edited(&walk_clip(), "ROOT ", r#"ROOT ../"a\b" #2 <é> "#);
    desk.write("clips/odd.bvh", &clip);
    let found = desk.succeeds(&["rig", "clips/odd.bvh", "--json", "--out", "odd.toml"]).out;
    assert!(
        serde_json::from_str::<serde_json::Value>(&found).unwrap().to_string().contains(r#"\"a\\b\" #2 <é>"#)
    );
    desk.succeeds(&[
        "retarget",
        "clips/odd.bvh",
        "--to",
        "clips/odd.bvh",
        "--rig",
        "odd.toml",
        "--out",
        "back.bvh",
    ]);
    let root = |text: &str| text.lines().find(|line| line.starts_with("ROOT")).unwrap().to_owned();
    assert_eq!(root(&String::from_utf8(desk.read("back.bvh")).unwrap()), root(&clip));
}

#[test]
fn no_command_overwrites_what_it_reads() {
    let (desk, clip) = (Desk::with(WALK), walk_clip());
    for name in ["a.bvh", "b.bvh"] {
        desk.write(name, &clip);
    }
    desk.write("scene.png", WALK);
    desk.succeeds(&["convert", "a.bvh", "--out", "a.motion"]);
    for command in [
        "retarget a.bvh --to b.bvh --out a.bvh",
        "retarget a.bvh --to b.bvh --out ./b.bvh",
        "convert a.motion --out a.motion",
        "rig a.bvh --out a.bvh",
        "bake scene.toml --out scene.toml",
        "render scene.png --out scene.png",
        "check scene.toml --junit scene.toml",
        "schema --out scene.toml",
    ] {
        let err = desk.exits(2, &command.split(' ').collect::<Vec<_>>()).err;
        assert!(err.contains("overwrite an input") || err.contains("must end in"), "{command}: {err}");
    }
    // In a batch, a clip would be replaced by its own result.
    desk.write("out/out.bvh", &clip);
    desk.exits(2, &["retarget", "a.bvh", "out/out.bvh", "--to", "b.bvh", "--out", "out", "--format", "bvh"]);
    for (name, text) in [
        ("a.bvh", &*clip),
        ("b.bvh", &clip),
        ("out/out.bvh", &clip),
        ("scene.toml", WALK),
        ("scene.png", WALK),
    ] {
        assert_eq!(desk.read(name), text.as_bytes(), "{name}");
    }
}

#[test]
fn a_text_file_a_character_and_a_level_each_have_a_limit() {
    let desk = Desk::with(&format!("{WALK}#{}", " ".repeat(8 << 20)));
    desk.refuses(&["run", "scene.toml"], &["limit of 8 MiB"]);

    desk.write("many.bvh", format!("ROOT a {{ {} }}", "JOINT b { OFFSET 0 1 0 }\n".repeat(5000)));
    desk.refuses(&["rig", "many.bvh"], &["5001 joints", "limit of 5000", "help"]);

    desk.write("floor.obj", format!("v 0 0 0\nv 1 0 0\nv 0 0 1\n{}", "f 1 2 3\n".repeat(50_001)));
    desk.write("scene.toml", format!("duration = 1\n{}", "[[level]]\nmesh = 'floor.obj'\n".repeat(100)));
    desk.refuses(&["run", "scene.toml"], &["scene.toml:201:", "limit of 5000000 triangles"]);
}

#[test]
fn a_rig_file_is_the_same_however_it_was_saved() {
    let desk = Desk::new();
    desk.write("a.bvh", walk_clip());
    desk.succeeds(&["rig", "a.bvh", "--out", "rig.toml"]);
    let read = || desk.succeeds(&["rig", "a.bvh", "--rig", "rig.toml", "--json"]).out;
    let (text, plain) = (String::from_utf8(desk.read("rig.toml")).unwrap(), read());
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        text.replace('\n', "\r").into_bytes(),
    ] {
        desk.write("rig.toml", bytes);
        assert_eq!(read(), plain);
    }
}

/// The frames that a retarget writes, how far the hips travel, and what it says.
fn replayed(desk: &Desk, clip: &str, options: &str) -> (usize, f32, String) {
    desk.write("odd.bvh", clip);
    desk.write("walk.bvh", walk_clip());
    let command = format!("retarget odd.bvh --to walk.bvh --out out.bvh {options}");
    let said = desk.succeeds(&command.split_whitespace().collect::<Vec<_>>()).err;
    let text = String::from_utf8(desk.read("out.bvh")).unwrap();
    let rows: Vec<_> = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1).collect();
    let ahead = |row: &str| row.split(' ').nth(2).unwrap().parse::<f32>().unwrap();
    (rows.len(), ahead(rows[rows.len() - 1]) - ahead(rows[0]), said)
}

#[test]
fn a_fixed_root_above_travelling_hips_changes_nothing() {
    let (desk, plain) = (Desk::new(), walk_clip());
    let rooted = edited(
        &edited(&plain, "ROOT Hips", "ROOT Reference { OFFSET 0 0 0\nJOINT Hips"),
        "MOTION",
        "}\nMOTION",
    );
    let [(frames, way, _), (rooted_frames, rooted_way, _)] =
        [&plain, &rooted].map(|clip| replayed(&desk, clip, ""));
    assert!(
        way > 0.5 && frames == rooted_frames && (rooted_way / way - 1.0).abs() < 1e-3,
        "{way} and {rooted_way}"
    );
}

#[test]
fn the_guess_about_a_first_frame_can_be_overridden() {
    let (desk, plain) = (Desk::new(), walk_clip());
    let (first, frames) = (
        plain.lines().skip_while(|line| !line.starts_with("Frame Time")).nth(1).unwrap(),
        replayed(&desk, &plain, "").0,
    );
    // The clip's arms hang at rest, so a T-pose lifts them.
    let mut t_pose = vec!["0"; first.split_whitespace().count()];
    t_pose[1] = "99";
    for (arm, lift) in [("JOINT LeftArm", "81"), ("JOINT RightArm", "-81")] {
        let joint = plain.find(arm).unwrap();
        let before = &plain[..joint + plain[joint..].find("Zrotation").unwrap()];
        t_pose[before.matches("rotation").count() + before.matches("position").count()] = lift;
    }
    let posed = edited(&plain, first, &format!("{}\n{first}", t_pose.join(" ")));
    let (dropped, _, said) = replayed(&desk, &posed, "");
    assert!(dropped == frames && said.contains("pose"), "{said}");
    assert_eq!(replayed(&desk, &posed, "--drop-first-frame false").0, frames + 1);
    assert_eq!(replayed(&desk, &plain, "--drop-first-frame true").0, frames - 1);
}
