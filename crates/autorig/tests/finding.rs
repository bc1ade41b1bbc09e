//! Rigs found from shape, and from name keys, in small skeletons.

mod sketch;

use glam::{Quat, Vec3};
use legwork_autorig::{AutorigError, BodyPlan, Character, Hints, build_body, find_rig};
use legwork_model::Model;
use legwork_skeleton::{Clip, Frame, Joint, RestPose, Skeleton, Transform};
use sketch::*;

fn assert_human(character: &Character) {
    assert_eq!(row(character, "pelvis"), "|hips");
    assert_eq!(row(character, "spine"), "|spine>chest");
    assert_eq!(row(character, "head"), "|neck>head");
    assert_eq!(row(character, "left_leg_1"), "|thigh_l>shin_l>foot_l");
    assert_eq!(row(character, "right_leg_1_toe_1"), "|toe_r");
    assert_eq!(row(character, "right_arm"), "collar_r|arm_r>forearm_r>hand_r");
    assert_eq!(row(character, "left_arm_thumb"), "|thumb_l");
    assert_eq!(row(character, "left_arm_finger_2"), "|ring_l");
}

#[test]
fn a_human_is_found_however_it_lies_in_its_file() {
    let turns = [
        Quat::IDENTITY,
        Quat::from_rotation_y(180f32.to_radians()),
        Quat::from_rotation_y(-90f32.to_radians()),
        Quat::from_rotation_y(0.6),
        Quat::from_rotation_x(90f32.to_radians()),
        Quat::from_rotation_z(2.0) * Quat::from_rotation_x(90f32.to_radians()),
        Quat::from_rotation_z(90f32.to_radians()),
    ];
    for turn in turns {
        let mut model = Sketch::human().skinned();
        model.place(Frame::new(Vec3::new(3.0, -2.0, 1.0), turn)).unwrap();
        let character = found(model);
        assert_human(&character);
        assert!(position(&character, "toe_l").abs_diff_eq(Vec3::new(0.1, 0.02, 0.13), 1e-3), "{turn}");
        assert_eq!(character.rig.skeleton(), &character.model.skeleton);
    }
}

#[test]
fn names_with_a_prefix_or_no_meaning_give_the_same_rig() {
    let plain = found(Sketch::human().skinned());
    assert_eq!(plain.doubts, Vec::<String>::new());
    let prefixed = edited(Sketch::human().skinned(), |_, joint| joint.name.insert_str(0, "mixamorig:"));
    assert_eq!(found(prefixed).rig.draft(), plain.rig.draft());
    assert_eq!(found(numbered(Sketch::human().skinned())).rig.draft(), plain.rig.draft());
}

#[test]
fn unequal_thumbs_do_not_hide_the_mirror_plane() {
    let longer = |at: Vec3| if at.x < -0.8 && at.z > 0.07 { at + Vec3::new(-0.03, 0.0, 0.04) } else { at };
    assert_human(&found(Sketch::human().moved(longer).bare()));
}

#[test]
fn straight_limbs_bend_knees_forwards_and_elbows_backwards() {
    let character = found(Sketch::human().bare());
    assert!(node(&character, "left_leg_1").extension.bend_normal.unwrap().abs_diff_eq(Vec3::X, 1e-4));
    assert!(node(&character, "left_arm").extension.bend_normal.unwrap().abs_diff_eq(Vec3::NEG_Y, 1e-4));
}

#[test]
fn a_flat_foot_has_a_sole_on_the_ground_from_heel_to_toe() {
    let character = found(Sketch::human().skinned());
    let foot = character.rig.legs()[0].foot;
    let [heel, toe] = foot.sole.unwrap();
    assert!(heel.y.abs() < 1e-4 && foot.contact.y.abs() < 1e-4 && (toe.z - 0.22).abs() < 1e-3, "{foot:?}");
    let trunk = character.rig.draft().trunk.unwrap();
    assert!(trunk.max.x < 0.1 && trunk.min.y > 0.9 && trunk.max.y > 1.8, "{trunk:?}");
}

fn rolls(character: &Character, limb: &str) -> Vec<(String, f32)> {
    let rolls = node(character, limb).extension.rolls.iter();
    rolls.map(|roll| (names(character, &[roll.bone, roll.joint]), roll.weight)).collect()
}

#[test]
fn twist_joints_inside_a_chain_are_excluded_and_roll() {
    let along = |x| [x, 1.45, 0.0];
    let arm = [
        ("collar_*", 0.03),
        ("arm_*", 0.18),
        ("a_*", 0.33),
        ("forearm_*", 0.48),
        ("b_*", 0.61),
        ("hand_*", 0.74),
    ];
    let leg = [("thigh_*", 0.92), ("c_*", 0.71), ("shin_*", 0.5), ("d_*", 0.29), ("foot_*", 0.08)];
    let sketch = Sketch::torso().row("chest", &arm.map(|(name, x)| (name, along(x)))).with_fingers();
    let character =
        found(sketch.row("hips", &leg.map(|(name, y)| (name, [0.1, y, 0.0]))).with_toes().skinned());
    assert_eq!(row(&character, "left_arm"), "collar_l|arm_l>a_l>forearm_l>b_l>hand_l");
    assert_eq!(names(&character, &node(&character, "left_arm").extension.excluded), "a_l>b_l");
    assert_eq!(rolls(&character, "left_arm"), [("arm_l>a_l".into(), -0.5), ("forearm_l>b_l".into(), 0.5)]);
    assert_eq!(row(&character, "right_leg_1"), "|thigh_r>c_r>shin_r>d_r>foot_r");
    assert_eq!(rolls(&character, "right_leg_1"), [("thigh_r>c_r".into(), -0.5), ("shin_r>d_r".into(), 0.5)]);
}

#[test]
fn twist_joints_beside_a_chain_roll_and_are_no_fingers() {
    let sketch = Sketch::human()
        .row("arm_*", &[("a_*", [0.18, 1.45, 0.0])])
        .row("forearm_*", &[("b_*", [0.675, 1.45, 0.0])])
        .row("thigh_*", &[("c_*", [0.1, 0.71, 0.0])]);
    let character = found(sketch.skinned());
    assert_human(&character);
    assert_eq!(rolls(&character, "left_arm"), [("arm_l>a_l".into(), -1.0), ("forearm_l>b_l".into(), 0.75)]);
    assert_eq!(rolls(&character, "left_leg_1"), [("thigh_l>c_l".into(), -0.5)]);
    assert_eq!(character.rig.nodes().len(), found(Sketch::human().skinned()).rig.nodes().len());
}

#[test]
fn control_bones_are_left_out_with_or_without_skin() {
    let sketch = Sketch::human()
        .row("root", &[("control", [0.0; 3])])
        .row("control", &[("control_foot_*", [0.1, 0.08, 0.0])]);
    for model in [sketch.skinned(), sketch.bare()] {
        let character = found(model);
        assert_human(&character);
        assert!(character.rig.nodes().iter().all(|node| !row(&character, &node.name).contains("control")));
    }
}

#[test]
fn feet_parented_to_the_root_end_their_legs_with_or_without_end_nodes() {
    let leg = [("thigh_*", [0.1, 0.92, 0.0]), ("shin_*", [0.1, 0.5, 0.0]), ("shin_end_*", [0.1, 0.08, 0.0])];
    for joints in [2, 3] {
        let legs = Sketch::torso().with_arms().row("hips", &leg[..joints]);
        assert_human(&found(legs.row("root", &[("foot_*", [0.1, 0.08, 0.0])]).with_toes().skinned()));
    }
}

/// Six sprawling legs whose claws are children of the root.
fn beetle() -> Sketch {
    let mut sketch = Sketch::default()
        .row("", &[("root", [0.0; 3]), ("body", [0.0, 0.4, 0.0])])
        .row("body", &[("belly", [0.0, 0.4, -0.3]), ("belly_end", [0.0, 0.4, -1.0])]);
    for (pair, z) in [("a", 0.2), ("b", 0.0), ("c", -0.2)] {
        let [hip, knee, end, claw] = ["hip", "knee", "end", "claw"].map(|part| format!("{pair}_{part}_*"));
        let tip = [1.0, 0.02, 4.0 * z];
        sketch = sketch.row("body", &[(&hip, [0.15, 0.4, z]), (&knee, [0.6, 0.7, 2.5 * z]), (&end, tip)]);
        sketch = sketch.row("root", &[(&claw, tip)]);
    }
    sketch
}

#[test]
fn claws_parented_to_the_root_follow_and_the_tip_lies_on_the_sole() {
    let character = found(beetle().moved(|at| Quat::from_rotation_y(180f32.to_radians()) * at).skinned());
    assert_eq!(row(&character, "left_leg_1"), "|a_hip_l>a_knee_l");
    assert_eq!(row(&character, "right_leg_3"), "|c_hip_r>c_knee_r");
    let follower = character.rig.draft().followers[0];
    assert_eq!(names(&character, &[follower.leader, follower.joint]), "a_knee_l>a_claw_l");
    for leg in character.rig.legs() {
        assert_eq!(leg.foot.contact, character.rig.chains()[leg.chain].end());
        assert!(leg.foot.sole.is_none() && leg.foot.contact.y.abs() < 1e-4);
    }
}

#[test]
fn an_animal_in_centimetres_has_four_legs_a_head_and_a_tail_that_drags() {
    let character =
        found(Sketch::dog().moved(|at| Quat::from_rotation_y(90f32.to_radians()) * at * 100.0).bare());
    assert_eq!((character.setup.unit, character.setup.forward), (Some(0.01), Some(Vec3::X)));
    assert_eq!(character.rig.legs().len(), 4);
    assert_eq!(row(&character, "left_leg_1"), "|arm_l>forearm_l>hand_l");
    assert_eq!(row(&character, "left_leg_2"), "|thigh_l>shin_l>hock_l>paw_l");
    assert_eq!(row(&character, "head"), "|neck>skull");
    assert_eq!(row(&character, "head_left_part_1"), "|ear_l");
    assert_eq!(row(&character, "tail"), "|rump>brush");
}

#[test]
fn a_guessed_unit_is_reported_and_a_hint_overrides_it() {
    let in_inches = Sketch::human().moved(|at| at / 0.0254).bare();
    let guessed = found(in_inches.clone());
    assert!(
        (guessed.height() - 1.78).abs() < 1e-3 && guessed.doubts[0].contains("inches"),
        "{:?}",
        guessed.doubts
    );
    let mut hints = Hints::default();
    hints.unit = Some(0.0127);
    let told = find_rig(in_inches, &hints).unwrap();
    assert!((told.height() - 0.89).abs() < 1e-3 && told.doubts.is_empty());
}

/// The human with every bone along X at rest, and a clip in which it stands and swings its thighs.
fn folded_flat() -> Model {
    let upright = Sketch::human().bare();
    let joints = upright.skeleton.joints();
    let turn = |index: usize| {
        let child = joints.iter().find(|joint| joint.parent == Some(index));
        child.map_or(Quat::IDENTITY, |child| {
            Quat::from_rotation_arc(Vec3::X, child.rest.translation.normalize())
        })
    };
    let above = |joint: &Joint| joint.parent.map_or(Quat::IDENTITY, turn).conjugate();
    let mut model =
        edited(upright.clone(), |_, joint| joint.rest.translation = above(joint) * joint.rest.translation);
    let frame = |frame: usize| {
        let locals = model.skeleton.joints().iter().enumerate().map(|(index, joint)| {
            let swing = 0.4 * libm::sinf(frame as f32 / 20.0 * std::f32::consts::TAU);
            let swing = match joint.name.as_str() {
                "thigh_l" => swing,
                "thigh_r" => -swing,
                _ => 0.0,
            };
            Transform { rotation: above(joint) * Quat::from_rotation_x(swing) * turn(index), ..joint.rest }
        });
        locals.collect()
    };
    let frames: Vec<Vec<Transform>> = (0..=40).map(frame).collect();
    model.clips.push(Clip::from_frames("swing", &model.skeleton, 20.0, &frames));
    model
}

#[test]
fn a_zero_pose_that_is_no_body_gives_way_to_the_frames() {
    let model = folded_flat();
    let character = found(model.clone());
    assert_eq!(character.setup.rest, Some(RestPose::Frames));
    assert_human(&character);
    assert!(position(&character, "hand_l").abs_diff_eq(Vec3::new(0.74, 1.43, 0.0), 0.04));
    let (before, after) = (played(&model, 0.3), played(&character.model, 0.3));
    assert!(before.iter().zip(&after).all(|(a, b)| (a - before[0]).abs_diff_eq(b - after[0], 1e-4)));
}

#[test]
fn nodes_in_mid_stride_give_way_to_the_bind_pose_and_clips_keep_them() {
    let mut model = edited(Sketch::human().skinned(), |_, joint| {
        if joint.name == "thigh_l" {
            joint.rest.rotation = Quat::from_rotation_x(0.7);
        }
    });
    model.clips.push(Clip::new("still", 1.0, 30.0));
    let character = found(model.clone());
    assert_eq!(character.setup.rest, Some(RestPose::Bind));
    assert!(position(&character, "foot_l").abs_diff_eq(Vec3::new(0.1, 0.08, 0.0), 1e-4));
    assert!(
        played(&model, 0.0).iter().zip(played(&character.model, 0.0)).all(|(a, b)| a.abs_diff_eq(b, 1e-4))
    );
}

#[test]
fn splayed_legs_are_closed_and_a_sunken_z_up_clip_is_stood_on_the_floor() {
    let to_z_up = Quat::from_rotation_x(90f32.to_radians());
    let upright = Sketch::human().moved(|at| to_z_up * (at - Vec3::Y * 0.95)).bare();
    let mut model = edited(upright.clone(), |_, joint| match joint.name.as_str() {
        "thigh_l" => joint.rest.rotation = Quat::from_rotation_y(-0.35),
        "thigh_r" => joint.rest.rotation = Quat::from_rotation_y(0.35),
        _ => {}
    });
    model.clips.push(Clip::from_frames(
        "stand",
        &model.skeleton,
        30.0,
        &vec![upright.skeleton.rest_locals(); 3],
    ));
    let character = found(model);
    assert_eq!(character.setup.up, Some(Vec3::Z));
    assert!(character.doubts.iter().any(|doubt| doubt.contains("-0.93 m")), "{:?}", character.doubts);
    let resting =
        (0..character.model.skeleton.len()).map(|joint| character.model.skeleton.rest_position(joint));
    assert!(resting.zip(played(&character.model, 0.0)).all(|(rest, played)| rest.abs_diff_eq(played, 1e-3)));
}

#[test]
fn a_body_with_no_legs_still_gets_a_rig() {
    let snake =
        [("a", [0.0; 3]), ("b", [0.0, 0.0, -0.3]), ("c", [0.0, 0.0, -0.6]), ("end", [0.0, 0.0, -0.9])];
    let character = found(Sketch::default().row("", &snake).skinned());
    assert_eq!(row(&character, "tail"), "|b>c");
    assert!(character.doubts.iter().any(|doubt| doubt.contains("no legs")));

    let coils = [("coil", [0.0, 0.5, -0.1]), ("tip", [0.0, 0.1, -0.5]), ("tip_end", [0.0, 0.0, -1.0])];
    let naga = found(Sketch::torso().with_arms().row("hips", &coils).skinned());
    assert!(naga.rig.legs().is_empty());
    assert_eq!(row(&naga, "left_arm"), "collar_l|arm_l>forearm_l>hand_l");
    assert_eq!(find_rig(Model::default(), &Hints::default()), Err(AutorigError::NoJoints));
}

#[test]
fn loose_meshes_get_only_a_pelvis() {
    let mut model = Sketch::default().row("", &[("a", [0.0; 3])]).row("", &[("b_*", [1.0; 3])]).skinned();
    model.is_bone.fill(false);
    let character = found(model);
    assert_eq!(character.rig.nodes().len(), 1);
    assert!(character.doubts.iter().any(|doubt| doubt.contains("no skeleton")));
}

#[test]
fn name_keys_override_shape() {
    let keyed = |model: Model, hip: Option<&str>, foot: Option<&str>| {
        let mut hints = Hints::default();
        (hints.hip_key, hints.foot_key) = (hip.map(str::to_owned), foot.map(str::to_owned));
        find_rig(model, &hints)
    };
    let reared = keyed(Sketch::dog().skinned(), Some("THIGH"), Some("paw")).unwrap();
    assert_eq!(reared.rig.legs().len(), 2);
    assert_eq!(row(&reared, "left_leg_1"), "|thigh_l>shin_l>hock_l>paw_l");
    assert_eq!(row(&reared, "left_arm"), "|arm_l>forearm_l>hand_l");

    let lower = keyed(Sketch::dog().skinned(), Some("shin"), None).unwrap();
    assert_eq!(row(&lower, "right_leg_1"), "thigh_r|shin_r>hock_r>paw_r");
    assert_eq!(keyed(beetle().skinned(), None, Some("claw")).unwrap().rig.legs().len(), 6);
    assert_eq!(keyed(beetle().skinned(), Some("hip"), Some("claw")).unwrap().rig.legs().len(), 6);

    let error = keyed(Sketch::dog().skinned(), Some("femur"), None).unwrap_err();
    assert!(error.to_string().contains("`femur`"), "{error}");
    assert_eq!(keyed(Sketch::dog().skinned(), Some("paw"), Some("thigh")), Err(AutorigError::KeysMakeNoLeg));
}

#[test]
fn the_legs_of_built_bodies_are_found_again_with_no_names() {
    let mut wrong = Vec::new();
    for (legs, bones, arms) in [
        (2, 2, 2),
        (2, 3, 4),
        (3, 2, 0),
        (4, 2, 0),
        (4, 3, 2),
        (5, 3, 0),
        (6, 3, 0),
        (6, 2, 2),
        (7, 4, 0),
        (8, 6, 0),
        (20, 2, 0),
        (64, 3, 0),
    ] {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.bones, plan.arms) = (legs, bones, arms);
        let built = build_body(&plan).unwrap();
        let again = found(numbered(built.model.clone()));
        let hips = |character: &Character| {
            let mut hips: Vec<usize> =
                character.rig.legs().iter().map(|leg| character.rig.chains()[leg.chain].joints[0]).collect();
            hips.sort_unstable();
            hips
        };
        if hips(&again) != hips(&built) || again.setup.forward != Some(Vec3::Z) {
            wrong.push(format!(
                "{legs} legs of {bones}: {:?} for {:?}, {:?}",
                hips(&again),
                hips(&built),
                again.setup
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn any_tree_of_joints_gets_a_valid_rig() {
    let mut state = 1u32;
    let mut next = |below: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % below
    };
    for case in 0..600 {
        // Offsets on a coarse grid, so that zero lengths, straight rows and exact twins are common.
        let mut sketch = Sketch::default().row("", &[("root", [0.0, next(3) as f32, 0.0])]);
        let mut known = vec![String::new(), "root".to_owned()];
        for branch in 0..next(7) {
            let parent = known[next(known.len())].clone();
            let star = if parent.contains('*') || next(3) > 0 { "*" } else { "" };
            let kinds = (0..1 + next(5))
                .map(|index| format!("{branch}_{index}{}{star}", ["", "", "", "end", "control"][next(5)]));
            let row: Vec<String> = kinds.collect();
            let placed: Vec<_> =
                row.iter().map(|name| (name.as_str(), [0; 3].map(|_| next(4) as f32 - 1.0))).collect();
            sketch = sketch.row(&parent, &placed);
            known.extend(row);
        }
        let mut hints = Hints::default();
        hints.hip_key = (case % 5 == 0).then(|| "_1".to_owned());
        hints.foot_key = (case % 7 == 0).then(|| "_2".to_owned());
        for model in [sketch.bare(), sketch.skinned()] {
            match find_rig(model, &hints) {
                Ok(character) => assert!(character.height().is_finite()),
                Err(AutorigError::KeyMatchesNothing { .. } | AutorigError::KeysMakeNoLeg) => {}
                Err(error) => panic!("case {case}: {error}"),
            }
        }
    }
}

#[test]
fn a_row_of_thousands_of_joints_gets_a_rig() {
    let step = Transform::from_translation(Vec3::NEG_Z * 0.001);
    let joints = (0..3000usize).map(|index| Joint::new(index.to_string(), index.checked_sub(1), step));
    let character = found(Model::new(Skeleton::new(joints.collect()).unwrap()));
    assert_eq!(node(&character, "tail").extension.joints.len(), 2999);
}
