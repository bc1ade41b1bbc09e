//! Nodes, skins and clips.

use glam::{DVec3, Mat4, Quat, Vec3};
use legwork_formats::load_geometry;
use serde_json::json;

use crate::support::*;

#[test]
fn rest_is_not_bind() {
    let mut gltf = Gltf::with_triangle(
        json!([{ "translation": [0, 2, 0] }, { "mesh": 0, "skin": 0, "scale": [5, 5, 5] }]),
    );
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    let binds = gltf.floats("MAT4", 1, &Mat4::from_translation(Vec3::NEG_Y).to_cols_array());
    gltf.json["skins"] = json!([{ "joints": [0], "inverseBindMatrices": binds }]);
    assert_near(vertices(&gltf.clean())[0], [0.0, 2.0, 0.0]);
    let level = load_geometry("a.gltf", &Memory(&[("a.gltf", gltf.text().as_bytes())])).unwrap();
    assert_eq!(level.value.vertices[0], DVec3::Y * 2.0);
}

#[test]
fn an_ancestors_matrix_scales_and_turns_the_hip() {
    let matrix = Mat4::from_rotation_x(90f32.to_radians()) * Mat4::from_scale(Vec3::splat(0.01));
    let nodes = json!([{ "name": "hip", "translation": [0, 0, -100] }, { "matrix": matrix.to_cols_array(), "children": [0] }]);
    assert_near(resting(&Gltf::new(nodes).clean(), "hip"), Vec3::Y);
}

#[test]
fn mirroring_and_flattening_matrices_survive() {
    for scale in [[1.0, -2.0, 3.0], [0.0, 1.0, 2.0], [1.0, 0.0, 0.0], [0.0; 3]] {
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), Quat::from_rotation_z(1.0), Vec3::X);
        let model = Gltf::new(json!([{ "matrix": matrix.to_cols_array() }])).clean();
        assert!(Mat4::from(model.skeleton.rest_matrices()[0]).abs_diff_eq(matrix, 1e-5), "{scale:?}");
    }
}

#[test]
fn a_negative_scale_mirrors_the_child() {
    let gltf = Gltf::new(json!([{ "scale": [-1, -1, -1], "children": [1] }, { "translation": [1, 0, 0] }]));
    assert_near(resting(&gltf.clean(), "node_1"), Vec3::NEG_X);
}

#[test]
fn nodes_are_bound_by_index_and_none_is_dropped() {
    let mut gltf = Gltf::with_triangle(json!([
        { "name": "bone", "translation": [0, 0, 4], "mesh": 0 },
        { "translation": [0, 2, 0], "children": [0] },
        { "name": "bone", "translation": [1, 0, 0], "children": [1] },
        { "name": "", "mesh": 0, "skin": 0 },
        { "mesh": 0, "skin": 1 },
    ]));
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    gltf.json["skins"] = json!([{ "joints": [2] }, { "joints": [0, 2] }]);
    let model = clean("a.VRM", gltf.text());
    assert_eq!(names(&model), ["bone", "node_1", "bone", "node_3", "node_4"]);
    assert_eq!(model.is_bone, [true, false, true, false, false]);
    let tops: Vec<_> = vertices(&model).iter().step_by(3).map(|top| top.to_array()).collect();
    assert_eq!(tops, [[1.0, 3.0, 4.0], [1.0, 1.0, 0.0], [1.0, 3.0, 4.0]]);
}

#[test]
fn a_level_is_flattened_in_double_precision_from_its_own_scene() {
    let mut gltf =
        Gltf::with_triangle(json!([{ "mesh": 0, "translation": [100_000.001, 0, 0] }, { "mesh": 0 }]));
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [1] }]);
    let level = load_geometry("a.gltf", &Memory(&[("a.gltf", gltf.text().as_bytes())])).unwrap();
    assert_eq!((level.value.vertices[0].x, level.value.triangles.len()), (100_000.001, 1));
    assert_says(&level.warnings[0], "not in the file's scene");
}

fn halfway(interpolation: &str, keys: &[[f32; 4]]) -> Quat {
    let mut gltf = Gltf::new(json!([{}]));
    gltf.animate("rotation", interpolation, &[0.0, 1.0], keys.as_flattened());
    gltf.clean().clips[0].tracks[0].rotation.as_ref().unwrap().sample(0.5)
}

#[test]
fn every_interpolation_is_kept() {
    let (still, zero) = (Quat::IDENTITY.to_array(), [0.0; 4]);
    let about_y = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
    let cubic = halfway("CUBICSPLINE", &[zero, still, zero, zero, about_y(90.0).to_array(), zero]);
    assert!(cubic.abs_diff_eq(Quat::from_xyzw(0.0, 0.3827, 0.0, 0.9239), 1e-4));
    assert!(halfway("LINEAR", &[still, (-about_y(20.0)).to_array()]).abs_diff_eq(about_y(10.0), 1e-5));
    assert_eq!(halfway("STEP", &[still, about_y(20.0).to_array()]), Quat::IDENTITY);
}

#[test]
fn the_rate_is_the_one_that_puts_every_key_on_a_frame() {
    let rate = |times: Vec<f32>| {
        let mut gltf = Gltf::new(json!([{}]));
        gltf.animate("scale", "LINEAR", &times, &vec![1.0; times.len() * 3]);
        gltf.clean().clips[0].rate
    };
    for wanted in [12.0, 24.0, 29.97, 60.0, 120.0] {
        let found = rate((0..9000).map(|frame| frame as f32 / wanted).collect());
        assert!((found - wanted).abs() < 1e-4, "{found} for {wanted}");
    }
    assert_eq!(rate([0.0, 7.0, 18.0, 48.0].map(|frame| frame / 24.0).into()), 24.0);
    assert_eq!(rate(vec![0.0, 0.033, 0.067, 0.1]), 30.0);
    assert_eq!(rate(vec![0.0, 2.0]), 30.0);
    assert_eq!(rate(vec![0.0]), 30.0);
}

#[test]
fn blend_shapes_keep_their_names_weights_and_keys() {
    let mut gltf = creature();
    gltf.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "weights": [1, 0] }]);
    gltf.animate("weights", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 2.0]);
    let model = gltf.clean();
    assert_eq!(model.meshes[0].shape_names, ["smile", "blink"]);
    assert_near(vertices(&model)[0], [0.0, 1.5, 0.0]);
    assert_near(vertices(&model)[3], [0.5, 1.5, 0.5]);
    assert_near(vertices_at(&model, 0, 0.5)[0], [0.0, 2.0, 0.0]);
}

#[test]
fn a_broken_hierarchy_is_refused_with_the_node_named() {
    for (nodes, cause) in [
        (json!([{ "name": "a", "children": [1] }, { "children": [0] }]), "node 0 `a` form a cycle"),
        (json!([{ "children": [2] }, { "children": [2] }, {}]), "node 2 is a child of both"),
        (json!([{ "children": [7] }]), "node 0: there is no node 7"),
        (json!([{ "mesh": 3 }]), "node 0: there is no mesh 3"),
        (json!([{ "translation": [1e60, 0, 0] }]), "`node_0` is not finite"),
    ] {
        assert_says(Gltf::new(nodes).load().unwrap_err(), cause);
    }
}

#[test]
fn a_lost_key_is_bridged_with_a_warning_that_names_its_joint() {
    let mut gltf = Gltf::new(json!([{ "name": "hip" }]));
    gltf.animate(
        "translation",
        "LINEAR",
        &[0.0, 1.0, 4.0],
        &[0.0, 0.0, 0.0, f32::NAN, 9.0, 0.0, 4.0, 0.0, 0.0],
    );
    let loaded = gltf.load().unwrap();
    assert_near(moving(&loaded.value, "hip", 1.0), Vec3::X);
    assert_says(&loaded.warnings[0], "a key of `hip` is not finite");
}

#[test]
fn broken_keys_are_refused() {
    for (times, values, cause) in [
        ([1.0, 0.0], &[0.0; 6][..], "key 1 at 0 s comes before key 0"),
        ([0.0, 1e20], &[0.0; 6], "over the limit of 24 hours"),
        ([0.0, 1.0], &[f32::NAN; 6], "not finite"),
        ([0.0, 1.0], &[0.0; 3], "1 values do not fit 2 key times"),
    ] {
        let mut gltf = Gltf::new(json!([{}]));
        gltf.animate("translation", "LINEAR", &times, values);
        assert_says(gltf.load().unwrap_err(), cause);
    }
}

#[test]
fn faults_of_the_document_are_located_or_named() {
    assert_says(
        load("a.gltf", "{\"asset\":{\"version\":\"2.0\"},\n  \"nodes\": [{ \"mesh\": -1 }]\n}").unwrap_err(),
        "a.gltf:2:24: invalid value",
    );
    assert_says(load("a.gltf", r#"{ "asset": { "version": "1.0" }, "nodes": {} }"#).unwrap_err(), "glTF 1.0");
    assert_says(
        load("a.gltf", format!("{{\"meshes\":[{{\"extras\":{}", "[".repeat(100_000))).unwrap_err(),
        "recursion",
    );
    let mut gltf = Gltf::with_triangle(json!([{ "mesh": 0 }]));
    gltf.json["extensionsRequired"] = json!(["ACME_packing"]);
    gltf.primitive()["extensions"] = json!({ "ACME_packing": {} });
    assert_says(gltf.load().unwrap_err(), "its meshes require extension ACME_packing");
}

#[test]
fn a_scene_with_no_nodes_and_a_channel_with_no_node_are_valid() {
    let mut gltf = Gltf::with_triangle(json!([{ "mesh": 0 }]));
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "name": "empty" }]);
    gltf.animate("translation", "LINEAR", &[0.0], &[0.0; 3]);
    gltf.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer" });
    let loaded = gltf.load().unwrap();
    assert_eq!(vertices(&loaded.value).len(), 3);
    assert_says(&loaded.warnings[0], "channels that move no node are not played");
}

#[test]
fn both_versions_of_vrm_list_their_humanoid() {
    let old = json!([{ "bone": "hips", "node": 1 }, { "bone": "jaw", "node": -1 }]);
    let new = json!({ "hips": { "node": 1 }, "jaw": { "node": 9 } });
    for (extension, bones) in [("VRM", old), ("VRMC_vrm", new)] {
        let mut gltf = Gltf::new(json!([{ "name": "a" }, { "name": "b", "children": [0] }]));
        gltf.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": bones } } });
        let model = gltf.clean();
        assert_eq!(model.humanoid, [("hips".to_owned(), joint(&model, "b"))].into());
    }
}
