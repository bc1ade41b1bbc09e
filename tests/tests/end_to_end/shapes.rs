//! Blend shapes, materials and textures, from a model's file to what is exported.

use std::sync::Arc;

use assert_cmd::Command;
use glam::{Vec2, Vec3};
use legwork_formats::{Disk, GlbWriter, load_model};
use legwork_model::{Image, Model, ShapeOffsets, Texture};
use legwork_skeleton::Clip;
use serde_json::Value as Json;

use crate::retarget_support::*;
use crate::support::{Desk, Export, edited, in_project};
use crate::validator::validate;

const FACE: &str = r#"format = 1
[[shape]]
name = "Surprised"
keys = [{ time = 0 }, { time = 1, weight = 1 }, { time = 2 }]
[[shape]]
name = "Sad"
keys = [{ time = 1 }, { time = 2, weight = 0.6 }]
"#;
/// A time, and the weights of `Surprised` and `Sad` then.
const EXPECTED: [(f32, [f32; 2]); 4] =
    [(0.0, [0.0, 0.0]), (0.5, [0.5, 0.0]), (1.5, [0.5, 0.3]), (2.0, [0.0, 0.6])];

/// A desk with face.toml, and a person.glb that has a texture and three shapes.
fn faced_desk() -> Desk {
    let desk = desk();
    let mut model = load_model(desk.path("person.glb"), &Disk).unwrap().value;
    let mesh = Arc::make_mut(&mut model.meshes[0]);
    (mesh.shape_names, mesh.shape_weights) =
        (["Angry", "Surprised", "Sad"].map(String::from).into(), vec![0.0; 3]);
    for part in &mut mesh.primitives {
        let swollen = part.positions.iter().map(|point| point * Vec3::new(0.5, 0.0, 0.5)).collect();
        part.shapes = vec![ShapeOffsets::new(swollen, Vec::new()); 3];
        (part.uvs, part.material) = (vec![Vec2::splat(0.5); part.positions.len()], Some(0));
    }
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap().write_image_data(&[200]).unwrap();
    model.images.push(Image::new("image/png", bytes));
    model.materials[0].colour_texture = Some(Texture::new(0));
    let mut glb = GlbWriter::new();
    glb.add_model(&model, None);
    desk.write("person.glb", glb.finish().unwrap());
    desk.write("face.toml", FACE);
    let held = |name: &str, weight: f32| {
        format!("[[shape]]\nname = '{name}'\nkeys = [{{ time = 0, weight = {weight} }}]\n")
    };
    desk.write("frown.toml", format!("format = 1\n{}{}", held("Angry", 1.0), held("Sad", 0.2)));
    desk
}

fn weight(clip: &Clip, shape: usize, time: f32) -> f32 {
    clip.shapes.iter().find(|track| track.shape == shape).map_or(0.0, |track| track.weight.sample(time))
}

#[track_caller]
fn assert_plays_the_face(clip: &Clip) {
    for (time, [surprised, sad]) in EXPECTED {
        let played = Vec3::from([0, 1, 2].map(|shape| weight(clip, shape, time)));
        assert!(played.abs_diff_eq(Vec3::new(0.0, surprised, sad), 0.01), "{played} at {time} s");
    }
}

/// Each triangle's colour and colour texture, as a sorted list of the different ones.
fn looks(model: &Model) -> Vec<String> {
    let parts = model.instances.iter().flat_map(|instance| &model.meshes[instance.mesh].primitives);
    let look = |material: usize| {
        let material = &model.materials[material];
        let image = material.colour_texture.as_ref().map(|texture| &model.images[texture.image].bytes);
        format!("{} {:?} {image:?}", material.name, material.colour)
    };
    let looks: std::collections::BTreeSet<String> =
        parts.filter_map(|part| part.material).map(look).collect();
    looks.into_iter().collect()
}

#[test]
fn a_face_goes_onto_a_walk_through_a_motion_file_and_into_the_export() {
    let desk = faced_desk();
    let walk = Retargeted::walk(&desk, "--shapes face.toml");
    assert_plays_the_face(walk.clip());
    assert!(walk.hips(2.0).z > 1.0);
    assert_eq!(looks(&walk.model), looks(&load_model(desk.path("person.glb"), &Disk).unwrap().value));

    assert!(desk.succeeds(&words("convert out.glb --out both.motion")).out.contains("shape: Sad"));
    assert_plays_the_face(Retargeted::of(&desk, &words("both.motion --to person.glb")).clip());
    let bones = desk.succeeds(&words("retarget both.motion --to person.glb --out out.bvh"));
    assert!(bones.err.contains("holds no blend shapes"), "{}", bones.err);
    desk.refuses(
        &words("retarget walk.bvh --to person.glb --out a.glb --shapes walk.bvh"),
        &["moves no blend shape"],
    );
}

#[test]
fn a_rig_file_lists_shapes_and_may_rename_them() {
    let desk = faced_desk();
    assert!(desk.succeeds(&words("rig person.glb --out rig.toml")).out.contains("Angry, Surprised, Sad"));
    let text = String::from_utf8(desk.read("rig.toml")).unwrap();
    desk.write("rig.toml", edited(&text, r#"["Angry", "Surprised", "Sad"]"#, r#"["sad", "awe", "glum"]"#));
    let walk = Retargeted::walk(&desk, "--shapes face.toml --rig rig.toml");
    assert_eq!([0, 1, 2].map(|shape| weight(walk.clip(), shape, 2.5)), [0.6, 0.0, 0.0]);
    assert!(walk.printed.err.contains("no blend shape plays `Surprised`"), "{}", walk.printed.err);

    desk.write("rig.toml", edited(&text, r#""Angry", "#, ""));
    desk.refuses(&words("rig person.glb --rig rig.toml"), &["rig.toml:", "has 3 shapes, but 2 are listed"]);
}

/// Two actors of one `model`, who walk under further `layers`.
fn scene(model: &str, layers: &str) -> String {
    format!(
        r#"duration = 2.5
        fps = 30
        level = [{{ box = [60, 1, 60] }}]
        character.body.model = '{model}'
        motion = {{ walk.clip = "walk.bvh", face.clip = "face.toml", frown.clip = "frown.toml" }}
        [[actor]]
        name = "one"
        character = "body"
        at = [0, 1, 0]
        play = [{{ motion = "walk" }}, {layers}]
        [[actor]]
        name = "two"
        character = "body"
        at = [5, 1, 0]
        play = [{{ motion = "walk" }}, {layers}]
        "#
    )
}

#[test]
fn scenes_layer_mask_fade_and_export_shapes_on_shared_meshes() {
    let desk = faced_desk();
    let run = |layers: &str| {
        desk.write("scene.toml", scene("person.glb", layers));
        let digest = desk.run(&[])["digest"].clone();
        (Export::of(&desk), digest, desk.read("out/preview.png"))
    };
    let (export, digest, picture) = run(r#"{ motion = "face" }"#);
    let (model, clip) = (&export.model, &export.model.clips[0]);
    assert_plays_the_face(clip);
    assert!(export.position(&export.actors()[0], 60).z > 1.0);
    assert_eq!((clip.shapes.len(), model.images.len()), (6, 1));
    let bytes = desk.read("out/scene.glb");
    let document: Json =
        serde_json::Deserializer::from_slice(&bytes[20..]).into_iter().next().unwrap().unwrap();
    let meshes = document["meshes"].as_array().unwrap().iter().filter(|mesh| mesh.get("weights").is_some());
    let [one, two] = meshes.collect::<Vec<_>>()[..] else { panic!("each actor needs a face of its own") };
    assert_eq!(one["primitives"], two["primitives"]);

    let (masked, other_digest, other_picture) =
        run(r#"{ motion = "face", channels = ["Sad"], weight = 0.5 }"#);
    let [surprised, sad] = [1, 2].map(|shape| weight(&masked.model.clips[0], shape, 1.5));
    assert!(surprised == 0.0 && (sad - 0.15).abs() < 1e-4, "{surprised} {sad}");
    assert!(digest != other_digest && picture != other_picture);

    // Each shape is shared out among the layers that move it, and a fade uncovers the rest weight.
    let (both, ..) =
        run(r#"{ motion = "face", end = 2, fade = 0.4 }, { motion = "frown", end = 2, fade = 0.4 }"#);
    for (time, expected) in [(1.0, [1.0, 1.0, 0.1]), (2.2, [0.5, 0.0, 0.2]), (2.5, [0.0; 3])] {
        let played = Vec3::from([0, 1, 2].map(|shape| weight(&both.model.clips[0], shape, time)));
        assert!(played.abs_diff_eq(expected.into(), 1e-3), "{played} at {time} s");
    }
}

/// Checks what three.js shows of a file on the desk.
fn assert_three_plays_the_face(desk: &Desk, file: &str) {
    validate(desk, file).success();
    let mut node = Command::new("node");
    node.arg(in_project("tests/weights.mjs"))
        .arg(desk.path(file))
        .args(EXPECTED.map(|(time, _)| time.to_string()));
    let seen: Vec<Vec<Json>> = serde_json::from_slice(&node.assert().success().get_output().stdout).unwrap();
    assert!(seen.len() == EXPECTED.len() && !seen[0].is_empty());
    for (meshes, (time, [surprised, sad])) in seen.iter().zip(EXPECTED) {
        for mesh in meshes {
            let shown =
                Vec3::from(["Angry", "Surprised", "Sad"].map(|name| mesh[name].as_f64().unwrap() as f32));
            assert!(shown.abs_diff_eq(Vec3::new(0.0, surprised, sad), 1e-3), "{shown} at {time} s");
        }
    }
}

fn shared(file: &str) -> String {
    in_project(&format!("../shared/data/{file}")).to_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs ../shared, three.js and the validator"]
fn three_js_reads_the_robots_face_as_it_was_keyed() {
    let desk = faced_desk();
    let (walk, robot) = (shared("clips/cmu_12_01_walk.bvh"), shared("characters/robot_expressive.glb"));
    Retargeted::of(&desk, &[&walk, "--to", &robot, "--shapes", "face.toml"]);
    assert_three_plays_the_face(&desk, "out.glb");
    desk.write(
        "scene.toml",
        scene(&robot, r#"{ motion = "face" }"#).replace("\"walk.bvh\"", &format!("'{walk}'")),
    );
    desk.run(&[]);
    assert_three_plays_the_face(&desk, "out/scene.glb");
}

#[test]
#[ignore = "needs ../shared"]
fn real_shapes_and_looks_survive_from_gltf_and_fbx() {
    let desk = desk();
    for file in [
        "morph_stress_test.gltf",
        "animated_morph_cube.glb",
        "blender_shape_anim.fbx",
        "maya_blend_inbetween.fbx",
    ] {
        let path = shared(&format!("format/{file}"));
        desk.succeeds(&["convert", &path, "--out", "shapes.motion"]);
        let result = Retargeted::of(&desk, &["shapes.motion", "--to", &path]);
        let source = load_model(&path, &Disk).unwrap().value.clips.remove(0);
        assert!(!source.shapes.is_empty());
        for (time, track) in
            result.times().flat_map(|time| source.shapes.iter().map(move |track| (time, track)))
        {
            let error = weight(result.clip(), track.shape, time) - track.weight.sample(time);
            assert!(error.abs() < 1e-3, "{file}: {error} at {time} s");
        }
    }
    for file in ["cesium_man.gltf", "kaykit_knight.glb", "pab_arnaud.fbx"] {
        let path = shared(&format!("characters/{file}"));
        let result = Retargeted::of(&desk, &["walk.bvh", "--to", &path]);
        assert!(looks(&result.model) == looks(&load_model(&path, &Disk).unwrap().value), "{file}");
    }
}
