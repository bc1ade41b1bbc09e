//! `legwork rig --json` finds every leg of the real characters, whatever their joints are called.

use std::collections::BTreeMap;

use legwork_autorig::{Hints, find_rig};
use legwork_formats::{Disk, load_model};
use legwork_skeleton::Skeleton;
use serde_json::Value as Json;

use crate::support::{Desk, in_project};

/// A file, what `*` stands for on its left and on its right, and the legs of one side, from the notes
/// that come with the data. The feet that the notes give as separate joints end their legs.
#[rustfmt::skip]
const LEGS: [(&str, [&str; 2], &[&str]); 14] = [
    ("cesium_man.gltf", ["node_7>node_8>node_9>node_10", "node_3>node_4>node_5>node_6"], &["*"]),
    ("dragon.glb", ["l", "r"], &[
        "collar_anchor_*>front_leg_collar_*>front_leg_*>front_ankle_*>front_foot_*>front_toes_*>front_toes_tip_*",
        "hips_anchor_*>back_leg_hip_*>back_leg_*>back_ankle_*>back_foot_*>back_toes_*>back_toes_tip_*",
    ]),
    ("fox.glb", ["b_LeftUpperArm_09>b_LeftForeArm_010>b_LeftHand_011 b_LeftLeg01_015>b_LeftLeg02_016>b_LeftFoot01_017>b_LeftFoot02_018",
        "b_RightUpperArm_06>b_RightForeArm_07>b_RightHand_08 b_RightLeg01_019>b_RightLeg02_020>b_RightFoot01_021>b_RightFoot02_022"], &["*"]),
    // This file and quad_bot.glb name their sides as a viewer sees them.
    ("hexapod.glb", ["r", "l"], &[
        "leg_front_*_0>leg_front_*_1>leg_front_*_2>leg_front_*_3>leg_front_*_4>leg_front_*_5",
        "leg_middle_*_0>leg_middle_*_1>leg_middle_*_2>leg_middle_*_3>leg_middle_*_4>leg_middle_*_5",
        "leg_back_*_0>leg_back_*_1>leg_back_*_2>leg_back_*_3>leg_back_*_4>leg_back_*_5",
    ]),
    ("horse.glb", ["L", "R"], &[
        "FrontShoulder.*>FrontUpperLeg.*>FrontLowerLeg.*>IKFrontLeg.*>FF.*",
        "BackShoulder.*>BackLeg.*>BackUpperLeg.*>BackLowerLeg.*>IKBackLeg.*>FFB.*",
    ]),
    ("kaykit_knight.glb", ["l", "r"], &["upperleg.*>lowerleg.*>foot.*>toes.*"]),
    ("pab_arnaud.fbx", ["Left", "Right"], &["*UpLeg>*Leg>*Foot>*FootThumb1"]),
    ("quad_bot.glb", ["r", "l"], &["*-frontleg>*-frontleg001", "*-backleg>*-backleg001"]),
    ("raptor.glb", ["L", "R"], &["BackLeg.*>BackUpLeg.*>BackLowLeg.*>BackFoot.*"]),
    ("rigify_def.gltf", ["L", "R"], &["DEF-thigh.*>DEF-shin.*>DEF-foot.*>DEF-toe.*"]),
    ("robot_expressive.glb", ["L", "R"], &["UpperLeg.*>LowerLeg.*>Foot.*"]),
    ("spider.glb", ["L", "R"], &[
        "FrontLeg.*>FrontLeg2.*>FrontLeg3.*", "MidFrontLeg.*>MidFrontLeg2.*>MidFrontLeg3.*",
        "MidBackLeg.*>MidBackLeg2.*>MidBackLeg3.*", "BackLeg.*>BackLeg2.*>BackLeg3.*",
    ]),
    ("spider_m2m.glb", ["l", "r"], &[
        "legs_anchor_1_*>leg_a_1_*>leg_a_2_*>leg_a_3_*>leg_a_tip_*", "legs_anchor_2_*>leg_b_1_*>leg_b_2_*>leg_b_3_*>leg_b_tip_*",
        "legs_anchor_3_*>leg_c_1_*>leg_c_2_*>leg_c_3_*>leg_c_tip_*", "legs_anchor_4_*>leg_d_1_*>leg_d_2_*>leg_d_3_*>leg_d_tip_*",
    ]),
    ("ue_named_male.glb", ["l", "r"], &["thigh_*>calf_*>foot_*>ball_*>ball_leaf_*"]),
];

/// Each leg as `side: joint>joint`, with its toes, in sorted order. `name` translates the file's names.
fn legs(desk: &Desk, file: &str, name: impl Fn(&str) -> String) -> Vec<String> {
    let rig: Json = serde_json::from_str(&desk.succeeds(&["rig", file, "--json"]).out).unwrap();
    let row = |leg: &Json| {
        let parts = std::iter::once(leg).chain(leg["effectors"].as_array().unwrap());
        let joints = parts.flat_map(|part| part["joints"].as_array().unwrap());
        let names: Vec<String> = joints.map(|joint| name(joint.as_str().unwrap())).collect();
        format!("{}: {}", leg["side"].as_str().unwrap(), names.join(">"))
    };
    let limbs = rig["limbs"].as_array().unwrap();
    let mut rows: Vec<String> = limbs.iter().filter(|limb| limb["kind"] == "leg").map(row).collect();
    rows.sort();
    rows
}

fn expected(sides: [&str; 2], legs: &[&str]) -> Vec<String> {
    let of_side = |(side, text): (&str, &str)| -> Vec<String> {
        legs.join(" ").replace('*', text).split(' ').map(|leg| format!("{side}: {leg}")).collect()
    };
    let mut rows: Vec<String> = ["left", "right"].into_iter().zip(sides).flat_map(of_side).collect();
    rows.sort();
    rows
}

fn character(file: &str) -> String {
    in_project(&format!("../shared/data/characters/{file}")).to_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs ../shared"]
fn every_leg_of_every_character_is_found() {
    let desk = Desk::new();
    for (file, sides, listed) in LEGS {
        assert_eq!(legs(&desk, &character(file), str::to_owned), expected(sides, listed), "{file}");
    }
}

/// Rewrites a glTF or GLB file with each node named by its index, and gives the names they had.
fn write_numbered(desk: &Desk, file: &str) -> Vec<String> {
    let bytes = std::fs::read(character(file)).unwrap();
    let size =
        bytes.starts_with(b"glTF").then(|| u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
    let mut document: Json =
        serde_json::from_slice(size.map_or(&bytes[..], |size| &bytes[20..20 + size])).unwrap();
    let rename = |(index, node): (usize, &mut Json)| {
        let old = std::mem::replace(&mut node["name"], index.to_string().into());
        old.as_str().map_or(format!("node_{index}"), str::to_owned)
    };
    let names = document["nodes"].as_array_mut().unwrap().iter_mut().enumerate().map(rename).collect();
    let lists = ["buffers", "images"].into_iter().filter_map(|list| document[list].as_array());
    for beside in
        lists.flatten().filter_map(|entry| entry["uri"].as_str()).filter(|uri| !uri.starts_with("data:"))
    {
        desk.write(beside, std::fs::read(character(beside)).unwrap());
    }
    let mut json = serde_json::to_vec(&document).unwrap();
    if let Some(size) = size {
        json.resize(json.len().next_multiple_of(4), b' ');
        let [whole, text] =
            [bytes.len() - size + json.len(), json.len()].map(|length| (length as u32).to_le_bytes());
        json = [&bytes[..8], &whole, &text, b"JSON", &json, &bytes[20 + size..]].concat();
    }
    desk.write(file, json);
    names
}

#[test]
#[ignore = "needs ../shared"]
fn the_legs_are_the_same_with_every_joint_renamed_to_a_number() {
    let desk = Desk::new();
    for (file, sides, listed) in LEGS.into_iter().filter(|(file, ..)| !file.ends_with(".fbx")) {
        let names = write_numbered(&desk, file);
        let found = legs(&desk, file, |number| names[number.parse::<usize>().unwrap()].clone());
        assert_eq!(found, expected(sides, listed), "{file}");
    }
}

/// FBX cannot be rewritten, so its joints are renamed once it is loaded.
#[test]
#[ignore = "needs ../shared"]
fn the_legs_of_an_fbx_file_are_the_same_with_numbers_for_names() {
    for (file, sides, listed) in LEGS.into_iter().filter(|(file, ..)| file.ends_with(".fbx")) {
        let mut model = load_model(character(file), &Disk).unwrap().value;
        let (mut joints, mut names) = (model.skeleton.joints().to_vec(), BTreeMap::new());
        for (index, joint) in joints.iter_mut().enumerate() {
            names.insert(index.to_string(), std::mem::replace(&mut joint.name, index.to_string()));
        }
        model.skeleton = Skeleton::new(joints).unwrap();
        let rig = find_rig(model, &Hints::default()).unwrap().rig;
        let row = |leg: &legwork_skeleton::Leg| {
            let toes = rig.nodes().iter().filter(|node| node.parent == Some(leg.node));
            let parts = std::iter::once(&rig.nodes()[leg.node]).chain(toes);
            let joints = parts.flat_map(|node| node.auxiliary.joints.iter().chain(&node.extension.joints));
            let joints: Vec<&str> =
                joints.map(|&joint| &*names[&rig.skeleton().joints()[joint].name]).collect();
            format!(
                "{}: {}",
                serde_json::json!(rig.nodes()[leg.node].side).as_str().unwrap(),
                joints.join(">")
            )
        };
        let mut found: Vec<String> = rig.legs().iter().map(row).collect();
        found.sort();
        assert_eq!(found, expected(sides, listed), "{file}");
    }
}
