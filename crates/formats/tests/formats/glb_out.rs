use glam::{Affine3A, Quat, Vec3};
use legwork_formats::GlbWriter;
use legwork_model::{Influences, Model, Primitive};
use legwork_skeleton::{Clip, Curve, Interpolation, Joint, JointTrack, ShapeTrack, Skeleton, Transform};
use serde_json::{Value, json};

use crate::support::*;

/// An accessor of four floats to the element, exactly as written.
fn fours(glb: &[u8], accessor: &Value) -> Vec<[f32; 4]> {
    let (json, binary) = opened(glb);
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let accessor = &json["accessors"][number(accessor)];
    let start = number(&json["bufferViews"][number(&accessor["bufferView"])]["byteOffset"])
        + number(&accessor["byteOffset"]);
    let words = binary[start..][..16 * number(&accessor["count"])].as_chunks().0;
    words.as_chunks::<4>().0.iter().map(|four| four.map(f32::from_le_bytes)).collect()
}

fn first_primitive(model: &mut Model) -> &mut Primitive {
    &mut std::sync::Arc::make_mut(&mut model.meshes[0]).primitives[0]
}

#[test]
fn a_model_comes_back_whole() {
    let model = creature().clean();
    let back = clean("a.glb", to_glb(&model).unwrap());
    assert_eq!((&back.skeleton, &back.skins, &back.clips), (&model.skeleton, &model.skins, &model.clips));
    assert_eq!((&back.materials, &back.images), (&model.materials, &model.images));
    assert_eq!(back.meshes[0].shape_names, model.meshes[0].shape_names);
    assert_eq!(vertices_at(&back, 0, 0.5), vertices_at(&model, 0, 0.5));
}

#[test]
fn copies_of_a_model_share_their_data_and_one_animation() {
    let model = creature().clean();
    let mut recoloured = model.clone();
    recoloured.materials[0].colour = [1.0; 4];
    let mut glb = GlbWriter::new();
    for (name, model) in [("a", &model), ("b", &model), ("c", &recoloured)] {
        let group = glb.add_group(name, None, Transform::IDENTITY);
        let nodes = glb.add_model(model, Some(group));
        glb.add_clip("scene", &model.clips[0], &nodes);
        let translation = Curve::new([0.0, 1.0].into(), vec![Vec3::ZERO, Vec3::X], Interpolation::Linear);
        glb.add_track("scene", group, &JointTrack { translation, ..JointTrack::default() });
    }
    let glb = glb.finish().unwrap();
    let (json, _) = opened(&glb);
    let lengths = ["skins", "meshes", "images", "animations"].map(|key| json[key].as_array().unwrap().len());
    assert_eq!(lengths, [3, 3, 1, 1], "a mesh with shapes is listed once per copy");
    assert_eq!(
        json["meshes"][0]["primitives"][0]["attributes"],
        json["meshes"][1]["primitives"][0]["attributes"]
    );
    assert_near(vertices_at(&clean("a.glb", glb), 0, 1.0)[6], vertices_at(&model, 0, 1.0)[0] + Vec3::X);
}

#[test]
fn equal_key_times_are_parted_and_rotations_made_unit() {
    let mut model = creature().clean();
    let keys = vec![Quat::IDENTITY * 2.0, -Quat::IDENTITY, Quat::IDENTITY, Quat::IDENTITY];
    model.clips[0].tracks[0].rotation = Curve::new([0.0, 0.0, 1.0, 1.0].into(), keys, Interpolation::Linear);
    let glb = to_glb(&model).unwrap();
    let (json, _) = opened(&glb);
    let sampler = &json["animations"][0]["samplers"][0];
    assert_eq!(fours(&glb, &sampler["output"]), [[0.0, 0.0, 0.0, 1.0]; 4]);
    let times = clean("a.glb", &glb).clips[0].tracks[0].rotation.as_ref().unwrap().times().clone();
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    assert_eq!(json["accessors"][sampler["input"].as_u64().unwrap() as usize]["max"], json!([times[3]]));
}

#[test]
fn rounded_and_repeated_weights_sum_to_exactly_one() {
    let mut model = creature().clean();
    first_primitive(&mut model)
        .influences
        .fill(Influences { joints: [1, 0, 1, 9], weights: [0.333, 0.333, 0.333, 0.0] });
    let glb = to_glb(&model).unwrap();
    let weights = fours(&glb, &opened(&glb).0["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"])[0];
    assert_eq!((weights.map(f64::from).iter().sum::<f64>(), &weights[2..]), (1.0, &[0.0; 2][..]));
    assert_eq!(clean("a.glb", glb).meshes[0].primitives[0].influences[0].joints, [1, 0, 0, 0]);
}

#[test]
fn bare_bones_under_two_roots_get_a_skin_with_a_common_root() {
    let bone = |name| Joint::new(name, None, Transform::from_translation(Vec3::X));
    let back =
        clean("a.glb", to_glb(&Model::new(Skeleton::new(vec![bone("a"), bone("b")]).unwrap())).unwrap());
    assert_eq!((names(&back), &back.is_bone), (vec!["skeleton", "a", "b"], &vec![false, true, true]));
}

#[test]
fn two_roots_under_a_parent_need_no_node_of_their_own() {
    let bone = |name| Joint::new(name, None, Transform::from_translation(Vec3::X));
    let mut glb = GlbWriter::new();
    let parent = glb.add_group("actor", None, Transform::IDENTITY);
    let model = Model::new(Skeleton::new(vec![bone("a"), bone("b")]).unwrap());
    assert_eq!(glb.add_model(&model, Some(parent)), [1, 2]);
}

#[test]
fn a_clip_keeps_its_length_though_its_keys_end_early_or_it_has_none() {
    let mut model = creature().clean();
    model.clips[0].duration = 2.0;
    model.clips.push(Clip::new("still", 1.5, 24.0));
    model.clips.push(Clip::new("pose", 0.0, 30.0));
    let back = clean("a.glb", to_glb(&model).unwrap());
    let lengths: Vec<_> = back.clips.iter().map(|clip| (clip.duration, clip.rate)).collect();
    assert_eq!(lengths, [(2.0, 30.0), (1.5, 24.0), (0.0, 30.0)]);
    assert_eq!(vertices_at(&back, 1, 1.0), vertices(&model));
}

#[test]
fn a_joint_bound_twice_and_a_rigid_part_of_a_skinned_mesh_stay_in_place() {
    let mut model = creature().clean();
    model.skins[0].joints = vec![1, 1];
    model.skins[0].inverse_binds[1] = Affine3A::from_translation(Vec3::X);
    let mut rigid = first_primitive(&mut model).clone();
    (rigid.influences, rigid.uvs) = (Vec::new(), Vec::new());
    std::sync::Arc::make_mut(&mut model.meshes[0]).primitives.push(rigid);
    let back = clean("a.glb", to_glb(&model).unwrap());
    let joints: Vec<&str> = back.skins[0].joints.iter().map(|&joint| names(&back)[joint]).collect();
    assert_eq!(joints, ["knee", "knee_bind_1", "body"]);
    assert_eq!(back.meshes[0].primitives[1].uvs.len(), 3);
    assert_eq!(vertices_at(&back, 0, 1.0), vertices_at(&model, 0, 1.0));
}

#[test]
fn shapes_keyed_at_different_times_are_merged() {
    let mut model = creature().clean();
    for (shape, times) in [[0.0, 1.0], [0.25, 0.5]].into_iter().enumerate() {
        let weight = Curve::new(times.into(), vec![0.0, 1.0], Interpolation::Linear).unwrap();
        model.clips[0].shapes.push(ShapeTrack { joint: 2, shape, weight });
        let back = clean("a.glb", to_glb(&model).unwrap());
        assert_near(vertices_at(&back, 0, 0.4)[0], vertices_at(&model, 0, 0.4)[0]);
    }
}

#[test]
fn what_no_file_could_hold_is_an_error() {
    let broken = |change: fn(&mut Model)| {
        let mut model = creature().clean();
        change(&mut model);
        to_glb(&model).unwrap_err()
    };
    assert_says(
        broken(|model| first_primitive(model).positions[1].x = f32::NAN),
        "`body`: the position of vertex 1",
    );
    assert_says(broken(|model| first_primitive(model).triangles[0][0] = 3), "a triangle uses vertex 3");
    assert_says(broken(|model| model.clips[0].tracks[0].joint = 9), "there is no joint 9");
    let nan = broken(|model| model.clips[0].tracks[0].rotation.as_mut().unwrap().values_mut()[1] = Quat::NAN);
    assert_says(nan, "the rotation of `hip`: the key at 1 s is no rotation");
}

#[test]
#[ignore = "needs the validator from `npm ci --prefix tests`"]
fn the_validator_passes_key_times_equal_as_f32_and_rounded_weights() {
    let mut model = creature().clean();
    let times = [0.0, 1_000.0, 1_000.000_01_f64].map(|time| time as f32);
    let keys = [0.0, 1.0, 2.0].map(Quat::from_rotation_x).into();
    model.clips[0].tracks[0].rotation = Some(Curve::new(times.into(), keys, Interpolation::Linear).unwrap());
    let rounded = Influences { joints: [0, 1, 0, 0], weights: [0.33, 0.66, 0.0, 0.0] };
    first_primitive(&mut model).influences.fill(rounded);
    assert_eq!(times[1], times[2]);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.glb");
    std::fs::write(&file, to_glb(&model).unwrap()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/validate.cjs");
    let output = std::process::Command::new("node").arg(script).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn extras_are_a_json_object_or_an_error() {
    let written = |extras: &str| {
        let (model, mut glb) = (creature().clean(), GlbWriter::new());
        let nodes = glb.add_model(&model, None);
        glb.add_clip("walk", &model.clips[0], &nodes);
        glb.set_extras("walk", extras);
        glb.finish().map(|glb| opened(&glb).0["animations"][0]["extras"].clone())
    };
    assert_eq!(written(r#"{ "speed": 1.5 }"#), Ok(json!({ "speed": 1.5 })));
    assert_says(written("1.5").unwrap_err(), "animation `walk`");
}
