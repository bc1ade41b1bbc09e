//! Files from elsewhere: what they may refer to, how large they may be, and what their names can do.

use std::fs;

use crate::support::{Desk, Export, WALK, edited, in_project};

const BOX: &str = "box = [6, 0.2, 6]";

pub fn walk_clip() -> String {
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
    assert_eq!(root(&String::from_utf8(desk.read("back.bvh")).unwrap()), r#"ROOT ../"a\b"_#2_<é>_Hips"#);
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
    desk.refuses(&["rig", "many.bvh"], &["limit of 5000 joints", "export one character"]);
    desk.write(
        "many.gltf",
        format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}{{}}]}}"#, "{},".repeat(5000)),
    );
    desk.refuses(&["rig", "many.gltf"], &["5001 joints", "limit of 5000", "help"]);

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
