//! The rigs of real characters and clips.

mod sketch;

use std::path::{Path, PathBuf};

use glam::{Quat, Vec3};
use legwork_autorig::{Character, Hints, find_rig};
use legwork_formats::{Disk, load_model};
use legwork_model::Model;
use legwork_skeleton::{Frame, RigFile};
use sketch::*;

/// A file, its number of legs, its front left leg and its left arm.
#[rustfmt::skip]
const EXPECTED: [(&str, usize, &str, &str); 25] = [
    ("characters/cesium_man.gltf", 2, "|node_7>node_8>node_9", "|node_16>node_17>node_18"),
    ("characters/dragon.glb", 4, "collar_anchor_l>front_leg_collar_l|front_leg_l>front_ankle_l>front_foot_l", ""),
    ("characters/fox.glb", 4, "|b_LeftUpperArm_09>b_LeftForeArm_010>b_LeftHand_011", ""),
    ("characters/hexapod.glb", 6, "leg_front_r_0|leg_front_r_1>leg_front_r_2>leg_front_r_3>leg_front_r_4>leg_front_r_5", ""),
    ("characters/horse.glb", 4, "FrontShoulder.L|FrontUpperLeg.L>FrontLowerLeg.L>IKFrontLeg.L", ""),
    ("characters/kaykit_knight.glb", 2, "|upperleg.l>lowerleg.l>foot.l", "|upperarm.l>lowerarm.l>wrist.l"),
    ("characters/pab_arnaud.fbx", 2, "|LeftUpLeg>LeftLeg>LeftFoot", "LeftShoulder|LeftArm>LeftForeArm>Lefthand"),
    ("characters/quad_bot.glb", 4, "|r-frontleg>r-frontleg001", ""),
    ("characters/raptor.glb", 2, "BackLeg.L|BackUpLeg.L>BackLowLeg.L>BackFoot.L", "FrontLeg.L|FrontUpLeg.L>FrontLowLeg.L>FrontFoot.L"),
    ("characters/rigify_def.gltf", 2, "|DEF-thigh.L>DEF-shin.L>DEF-foot.L", "DEF-shoulder.L|DEF-upper_arm.L>DEF-forearm.L>DEF-hand.L"),
    ("characters/robot_expressive.glb", 2, "|UpperLeg.L>LowerLeg.L>Foot.L", "Shoulder.L|UpperArm.L>LowerArm.L>Palm2.L"),
    ("characters/spider.glb", 8, "|FrontLeg.L>FrontLeg2.L>FrontLeg3.L", ""),
    ("characters/spider_m2m.glb", 8, "legs_anchor_1_l|leg_a_1_l>leg_a_2_l>leg_a_3_l>leg_a_tip_l", ""),
    ("characters/ue_named_male.glb", 2, "|thigh_l>calf_l>foot_l", "clavicle_l|upperarm_l>lowerarm_l>hand_l"),
    ("clips/cmu_01_01_jump_turn.bvh", 2, CMU_LEG, CMU_ARM),
    ("clips/cmu_02_01_walk.bvh", 2, CMU_LEG, CMU_ARM),
    ("clips/cmu_05_11_pirouette_daz.bvh", 2, "lButtock|lThigh>lShin>lFoot", "lCollar|lShldr>lForeArm>lHand"),
    ("clips/cmu_06_10_dribble_turn.bvh", 2, CMU_LEG, CMU_ARM),
    ("clips/cmu_10_03_kick.bvh", 2, "lButtock|lThigh>lShin>lFoot", "lCollar|lShldr>lForeArm>lHand"),
    ("clips/cmu_12_01_walk.bvh", 2, CMU_LEG, CMU_ARM),
    ("clips/cmu_131_03_hop_max.bvh", 2, "LHipJoint|LeftHip>LeftKnee>LeftAnkle", "LeftCollar|LeftShoulder>LeftElbow>LeftWrist"),
    ("clips/fair_zombie.bvh", 2, "|LeftUpLeg>LeftLeg>LeftFoot", CMU_ARM),
    ("clips/pab_run.fbx", 2, "|LeftUpLeg>LeftLeg>LeftFoot", "LeftShoulder|LeftArm>LeftForeArm>Lefthand"),
    ("clips/pab_walk.fbx", 2, "|LeftUpLeg>LeftLeg>LeftFoot", "LeftShoulder|LeftArm>LeftForeArm>Lefthand"),
    ("clips/style100_rushed_walk.bvh", 2, "|LeftHip>LeftKnee>LeftAnkle", "LeftCollar|LeftShoulder>LeftElbow>LeftWrist"),
];
const CMU_LEG: &str = "LHipJoint|LeftUpLeg>LeftLeg>LeftFoot";
const CMU_ARM: &str = "LeftShoulder|LeftArm>LeftForeArm>LeftHand";

fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data")
}

fn load(file: &str) -> Model {
    load_model(data().join(file), &Disk).unwrap().value
}

/// The joints of every leg and arm, by name of limb.
fn limbs(character: &Character) -> Vec<(&str, &[usize], &[usize])> {
    let is_limb = |kind: &str| kind == "leg" || kind == "arm";
    let nodes = character.rig.nodes().iter().filter(|node| is_limb(node.kind.name()));
    nodes.map(|node| (node.name.as_str(), &node.auxiliary.joints[..], &node.extension.joints[..])).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn legs_and_arms_are_found_and_stand_on_the_ground() {
    for (file, legs, leg, arm) in EXPECTED {
        let character = found(load(file));
        assert_eq!(
            (character.rig.legs().len(), row(&character, "left_leg_1").as_str()),
            (legs, leg),
            "{file}"
        );
        assert_eq!(limbs(&character).len(), legs + if arm.is_empty() { 0 } else { 2 }, "{file}");
        assert!(arm.is_empty() || row(&character, "left_arm") == arm, "{file}");
        for leg in character.rig.legs() {
            assert!((-1e-4..0.03).contains(&(leg.foot.contact.y / leg.length)), "{file}: {leg:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_limbs_are_the_same_with_no_names_and_in_any_orientation() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_y(2.2), Quat::from_rotation_x(90f32.to_radians())];
    let mut wrong = Vec::new();
    for (file, ..) in EXPECTED {
        let model = load(file);
        let named = found(model.clone());
        let upright = Quat::from_rotation_arc(named.setup.up.unwrap(), Vec3::Y);
        for turn in turns {
            let mut model = numbered(model.clone());
            model.place(Frame::new(Vec3::ZERO, turn * upright)).unwrap();
            let again = found(model);
            // One that reports a doubt about its facing may have it the other way round.
            let unsure = turn != Quat::IDENTITY && again.doubts.iter().any(|doubt| doubt.contains("faces"));
            if limbs(&again) != limbs(&named) && !(unsure && limbs(&again).len() == limbs(&named).len()) {
                wrong.push(format!("{file} turned by {turn}: {:?}", again.setup));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs ../shared"]
fn clips_move_as_they_did_and_rig_files_load_back() {
    for (file, ..) in EXPECTED {
        let model = load(file);
        let character = found(model.clone());
        let mut hints = Hints::default();
        hints.rig_file = Some(RigFile::parse(character.rig_file().unwrap().text()).unwrap());
        assert!(find_rig(model.clone(), &hints).unwrap().rig == character.rig, "{file}");

        let (placement, pelvis) = (character.placement, character.rig.pelvis());
        if !model.clips.is_empty() {
            let (before, after) = (played(&model, 0.4), played(&character.model, 0.4));
            for &joint in character.rig.chains().iter().flat_map(|chain| &chain.joints) {
                let expected = placement.frame.rotation * (before[joint] - before[pelvis]) * placement.scale;
                assert!(
                    expected.abs_diff_eq(after[joint] - after[pelvis], 1e-3 * character.height()),
                    "{file}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_legs_and_pelvis_are_the_same_with_no_mesh() {
    for (file, legs, ..) in EXPECTED.into_iter().filter(|case| case.0.starts_with("characters")) {
        let mut model = load(file);
        let pelvis = found(model.clone()).rig.pelvis();

        model.meshes.iter_mut().for_each(|mesh| std::sync::Arc::make_mut(mesh).primitives.clear());
        let bare = found(model);
        assert_eq!((bare.rig.legs().len(), bare.rig.pelvis()), (legs, pelvis), "{file}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn wings_tails_and_followers_are_found() {
    let dragon = found(numbered(load("characters/dragon.glb")));
    assert_eq!(node(&dragon, "right_wing").extension.joints.len(), 6);
    assert_eq!(node(&dragon, "tail").extension.joints.len(), 7);
    assert_eq!(found(load("characters/spider.glb")).rig.draft().followers.len(), 8);
}
