//! A document that gains an animation keeps everything else.

use glam::{Quat, Vec3};
use legwork_formats::{GlbEditor, OwnClips, Space};
use legwork_model::Model;
use legwork_skeleton::{Clip, Frame, Skeleton, Transform};
use serde_json::json;

use crate::support::*;

/// In which the first joint rises by 1 m and the rest stay at rest.
fn hop(model: &Model) -> Clip {
    let mut frames = vec![model.skeleton.rest_locals(); 2];
    frames[1][0].translation.y += 1.0;
    Clip::from_frames("hop", &model.skeleton, 1.0, &frames)
}

fn with_hop(mut editor: GlbEditor, model: &Model) -> Vec<u8> {
    editor.add_clip("hop", &hop(model));
    editor.finish().unwrap()
}

#[test]
fn what_is_not_understood_stays_as_it_is() {
    let mut gltf = creature();
    let secret = gltf.view(b"odd");
    gltf.json["extensionsUsed"] = json!(["ACME_cloth"]);
    gltf.json["extensionsRequired"] = json!(["ACME_cloth"]);
    gltf.json["nodes"][1]["extensions"] =
        json!({ "ACME_cloth": { "pins": secret, "stiffness": 0.188_152_067_363_262_18 } });
    gltf.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
    gltf.json["asset"]["copyright"] = "A. Maker".into();
    gltf.json["asset"]["generator"] = "Acme".into();
    let model = gltf.clean();
    for own in [OwnClips::Last, OwnClips::First, OwnClips::Dropped] {
        let mut editor = GlbEditor::new(&model, Space::FILE).unwrap();
        editor.set_own_clips(own);
        let glb = with_hop(editor, &model);
        let (json, binary) = opened(&glb);
        for (key, value) in gltf.json.as_object().unwrap() {
            let is_relaid =
                ["asset", "accessors", "bufferViews", "images", "animations"].contains(&key.as_str());
            assert!(is_relaid || json[key] == *value, "{key}");
        }
        assert_eq!(
            json["asset"],
            json!({ "version": "2.0", "copyright": "A. Maker", "generator": "legwork, from Acme" })
        );
        assert!(
            binary[json["bufferViews"][secret]["byteOffset"].as_u64().unwrap() as usize..]
                .starts_with(b"odd")
        );
        let (back, old) = (clean("a.glb", &glb), model.clips[0].tracks.clone());
        assert_eq!((&back.meshes, &back.images), (&model.meshes, &model.images));
        let new = hop(&model).tracks;
        let wanted = match own {
            OwnClips::Last => vec![new, old],
            OwnClips::First => vec![old, new],
            _ => vec![new],
        };
        assert_eq!(Vec::from_iter(back.clips.into_iter().map(|clip| clip.tracks)), wanted);
    }
}

#[test]
fn a_model_that_was_scaled_placed_and_reposed_plays_as_it_does_in_memory() {
    let mut gltf = creature();
    gltf.json["nodes"][0] =
        json!({ "name": "hip", "children": [1], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,2,0,1] });
    gltf.json["scenes"] = json!([{ "nodes": [0, 2] }]);
    let slight = Frame::new(Vec3::Y * 0.02, Quat::IDENTITY);
    for (scale, frame, nodes) in [(1.0, slight, 3), (0.5, Frame::new(Vec3::X, Quat::from_rotation_y(2.0)), 4)]
    {
        let mut model = gltf.clean();
        model.scale(scale).unwrap();
        model.place(frame).unwrap();
        let mut joints = model.skeleton.joints().to_vec();
        joints[1].rest = Transform::from_translation(Vec3::Z);
        model.skeleton = Skeleton::new(joints).unwrap();
        model.clips = vec![hop(&model)];

        let glb = with_hop(GlbEditor::new(&model, Space::new(scale, frame)).unwrap(), &model);
        let (json, back) = (opened(&glb).0, clean("a.glb", &glb));
        assert_eq!((back.skeleton.len(), json["nodes"][0].get("matrix")), (nodes, None));
        assert_eq!(json["nodes"][1], gltf.json["nodes"][1]);
        vertices_at(&back, 0, 1.0)
            .into_iter()
            .zip(vertices_at(&model, 0, 1.0))
            .for_each(|(a, b)| assert_near(a, b));

        let own = with_hop(GlbEditor::in_own_space(&model, Space::new(scale, frame)).unwrap(), &model);
        assert_near(moving(&clean("a.glb", own), "hip", 1.0), [0.0, 2.0 + 1.0 / scale, 0.0]);
    }
}

#[test]
fn a_mesh_that_is_taken_out_leaves_no_data_behind() {
    let mut gltf = creature();
    gltf.json["nodes"][0]["mesh"] = 1.into();
    let (body, hat) = (gltf.json["meshes"][0].clone(), gltf.floats("VEC3", 3, &[7.0; 9]));
    gltf.json["meshes"] = json!([body, { "primitives": [{ "attributes": { "POSITION": hat } }] }]);
    let mut model = gltf.clean();
    model.instances.retain(|instance| instance.skin.is_none());
    let glb = with_hop(GlbEditor::new(&model, Space::FILE).unwrap(), &model);
    let back = clean("a.glb", &glb);
    assert_eq!((back.meshes.len(), back.materials.len(), back.images.len(), back.clips.len()), (1, 0, 0, 2));
    assert_eq!(vertices(&back), vertices(&model));
    assert!(!glb.windows(3).any(|bytes| bytes == b"PNG"));
}

#[test]
fn weights_are_normalised_over_all_sets_and_sound_ones_stay() {
    for (given, wanted, is_kept) in [([1.5, 0.5], [0.75, 0.25], false), ([0.6, 0.4], [0.6, 0.4], true)] {
        let mut gltf = creature();
        gltf.weigh(0, [0; 4], [given[0], 0.0, 0.0, 0.0]);
        gltf.weigh(1, [1, 0, 0, 0], [given[1], 0.0, 0.0, 0.0]);
        let model = gltf.load().unwrap().value;
        let glb = with_hop(GlbEditor::new(&model, Space::FILE).unwrap(), &model);
        let (json, binary) = opened(&glb);
        assert_eq!(json["meshes"] == gltf.json["meshes"], is_kept);
        let number = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
        for (set, wanted) in wanted.map(f32::to_le_bytes).iter().enumerate() {
            let list = number(&json["meshes"][0]["primitives"][0]["attributes"][format!("WEIGHTS_{set}")]);
            let view = &json["bufferViews"][number(&json["accessors"][list]["bufferView"])];
            assert!(binary[number(&view["byteOffset"])..].starts_with(wanted), "set {set} of {given:?}");
        }
    }
}

#[test]
fn a_skin_names_only_a_root_that_is_above_all_its_joints() {
    for (root, wanted) in [(0, json!(0)), (1, json!(null))] {
        let mut gltf = creature();
        gltf.json["skins"][0]["skeleton"] = root.into();
        let model = gltf.clean();
        let (json, _) = opened(&with_hop(GlbEditor::new(&model, Space::FILE).unwrap(), &model));
        assert_eq!(json["skins"][0]["skeleton"], wanted);
    }
}

#[test]
fn faulty_weights_in_draco_data_get_a_plain_list_and_sound_ones_do_not() {
    let sound = include_str!("../../../../tests/fuzz/samples/draco.gltf");
    // Its weights are bytes, which then sum to 255.
    for (text, is_plain) in [(sound.to_owned(), false), (sound.replace(r#""normalized":true,"#, ""), true)] {
        let model = load("a.gltf", text).unwrap().value;
        let glb = with_hop(GlbEditor::new(&model, Space::FILE).unwrap(), &model);
        let packed =
            &opened(&glb).0["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"];
        assert_eq!(packed["attributes"].get("WEIGHTS_0").is_none(), is_plain);
        assert_eq!(clean("a.glb", glb).meshes, model.meshes);
    }
}
