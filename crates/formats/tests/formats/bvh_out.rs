use glam::{EulerRot, Quat, Vec3};
use legwork_formats::write_bvh;
use legwork_model::Model;
use legwork_skeleton::{Clip, Joint, Skeleton, Transform};

use crate::support::*;

/// A root with two arms, turned by these degrees about Z, X and Y in each frame.
fn turning(angles: impl Iterator<Item = [f32; 3]>) -> Model {
    let arm = |name, at| Joint::new(name, Some(0), Transform::from_translation(at));
    let root = Joint::new("root", None, Transform::from_translation(Vec3::Y));
    let mut model = Model::new(Skeleton::new(vec![root, arm("a", Vec3::X), arm("b", Vec3::Z)]).unwrap());
    let frame = |degrees: [f32; 3]| {
        let [z, x, y] = degrees.map(f32::to_radians);
        let mut locals = model.skeleton.rest_locals();
        locals[0].rotation = Quat::from_euler(EulerRot::ZXY, z, x, y);
        locals
    };
    let clip = Clip::from_frames("turn", &model.skeleton, 10.0, &angles.map(frame).collect::<Vec<_>>());
    model.clips.push(clip);
    model
}

/// Checks that every joint is where it was in every frame, and returns the text.
#[track_caller]
fn round_trip(model: &Model) -> String {
    let clip = &model.clips[0];
    let text = write_bvh(&model.skeleton, clip).unwrap();
    let back = clean("a.bvh", &text);
    assert_eq!(back.clips[0].frame_count(), clip.frame_count());
    for time in (0..clip.frame_count()).map(|frame| frame as f32 / clip.rate) {
        names(model).into_iter().for_each(|name| {
            assert_near(moving(&back, &name.replace(' ', "_"), time), moving(model, name, time))
        });
    }
    text
}

fn root_angles(text: &str) -> Vec<Vec3> {
    let rows = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
    rows.map(|row| {
        Vec3::from_slice(&row.split(' ').skip(3).map(|word| word.parse().unwrap()).collect::<Vec<_>>())
    })
    .collect()
}

#[test]
fn a_name_cannot_become_syntax() {
    let names_given = ["a }\nMOTION", "{", "End Site", "JOINT x", " ", "\"<\u{2028}/..\\"];
    let joint = |(index, name): (usize, &str)| {
        legwork_skeleton::Joint::new(
            name,
            index.checked_sub(1),
            legwork_skeleton::Transform::from_translation(glam::Vec3::Y),
        )
    };
    let skeleton =
        legwork_skeleton::Skeleton::new(names_given.into_iter().enumerate().map(joint).collect()).unwrap();
    let text =
        legwork_formats::write_bvh(&skeleton, &legwork_skeleton::Clip::new("still", 1.0, 1.0)).unwrap();
    assert_eq!(
        names(&clean("a.bvh", text))[..6],
        ["a___MOTION", "_", "End_Site", "JOINT_x", "node_4", "\"<_/..\\"]
    );
    assert_eq!(names(&clean("a.glb", to_glb(&legwork_model::Model::new(skeleton)).unwrap())), names_given);
}

#[test]
fn yaw_carries_on_past_half_a_circle() {
    let angles = root_angles(&round_trip(&turning(
        [90.0, 179.0, 181.0, 300.0, 400.0].map(|yaw| [0.0, 0.0, yaw]).into_iter(),
    )));
    assert_eq!(
        angles.iter().map(|angles| angles.z.round()).collect::<Vec<_>>(),
        [90.0, 179.0, 181.0, 300.0, 400.0]
    );
}

#[test]
fn pitch_passes_through_the_gimbal_lock_without_a_jump() {
    let angles = root_angles(&round_trip(&turning((0..=130).map(|pitch| [20.0, pitch as f32, 30.0]))));
    for (pitch, angles) in angles.iter().enumerate() {
        assert!(angles.abs_diff_eq(Vec3::new(20.0, pitch as f32, 30.0), 0.01), "{angles} at {pitch}");
    }
}

#[test]
fn the_root_has_a_zero_offset() {
    assert_says(round_trip(&turning([[0.0; 3]].into_iter())), "ROOT root\n{\n\tOFFSET 0 0 0\n\tCHANNELS 6");
}

#[test]
fn a_bvh_skeleton_comes_back_with_its_end_sites() {
    let model = clean("a.bvh", crate::bvh::CLEAN);
    let back = clean("a.bvh", round_trip(&model));
    assert_eq!(names(&back), ["Hips", "rig:Left_Leg", "rig:Left_Leg_end"]);
    assert_eq!(back.is_bone, model.is_bone);
}

#[test]
fn scaled_mirrored_and_sliding_joints_under_two_roots_keep_their_places() {
    let placed = |translation, scale| Transform { translation, rotation: Quat::from_rotation_x(1.0), scale };
    let skeleton = Skeleton::new(vec![
        Joint::new("armature", None, placed(Vec3::X, Vec3::splat(0.01))),
        Joint::new("prop", None, Transform::IDENTITY),
        Joint::new("hip", Some(0), placed(Vec3::Y * 100.0, Vec3::NEG_ONE)),
        Joint::new("knee", Some(2), placed(Vec3::Y * 50.0, Vec3::ONE)),
    ]);
    let mut model = Model::new(skeleton.unwrap());
    let mut moved = model.skeleton.rest_locals();
    (moved[2].rotation, moved[3].translation) = (Quat::from_rotation_z(2.0), Vec3::Y * 70.0);
    model.clips.push(Clip::from_frames("a", &model.skeleton, 30.0, &[model.skeleton.rest_locals(), moved]));
    assert_eq!(round_trip(&model).matches("ROOT").count(), 1);
}

#[test]
fn an_unsound_clip_is_an_error() {
    let skeleton = turning([[0.0; 3]].into_iter()).skeleton;
    for (duration, rate) in [(f32::NAN, 30.0), (1.0, 0.0), (1e30, 30.0)] {
        assert_says(write_bvh(&skeleton, &Clip::new("a", duration, rate)).unwrap_err(), "out of range");
    }
}

#[test]
fn a_name_with_spaces_becomes_one_word_that_no_other_joint_has() {
    let joint = |name: &str, parent| {
        legwork_skeleton::Joint::new(name, parent, legwork_skeleton::Transform::IDENTITY)
    };
    let joints = vec![joint("Bip01 L Leg", None), joint("a b", Some(0)), joint("a_b", Some(1))];
    let skeleton = legwork_skeleton::Skeleton::new(joints).unwrap();
    let text = write_bvh(&skeleton, &legwork_skeleton::Clip::new("", 0.0, 30.0)).unwrap();
    assert_eq!(names(&clean("a.bvh", text))[..3], ["Bip01_L_Leg", "a_b_1", "a_b"]);
}
