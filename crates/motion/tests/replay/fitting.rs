//! How channels are mapped and fitted to other bodies.

use glam::{Quat, Vec3};
use legwork_motion::*;
use legwork_posture::Solver;
use legwork_skeleton::{Pose, Rig};

use crate::bodies::*;

fn degrees(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b)).to_degrees()
}

/// Calls `check` with the source's pose and the target's at several moments of a walk.
fn walk_on(target: &Rig, check: impl Fn(&Rig, &Pose, &Pose)) {
    let source = PLAIN.rig();
    let clip = walk(&source, 1.0);
    let replay = bind(&convert(&source, &clip), target);
    moments()
        .for_each(|time| check(&source, &original(&clip, &source, time), &played(&replay, target, time)));
}

#[test]
fn a_clip_on_its_own_body_reproduces_every_joint_to_the_last_frame() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        stride(&rig, time, locals);
        locals[joint(&rig, "root0")].translation.z = time;
        let socket = &mut locals[joint(&rig, "left_arm0_socket0")];
        (socket.rotation, socket.translation.y) = (Quat::from_rotation_x(time), 0.1 * time);
        locals[joint(&rig, "right_arm00")].translation.y += 0.05 * time;
    });
    let replay = bind(&convert(&rig, &clip), &rig);
    for time in moments() {
        let (played, original) = (played(&replay, &rig, time), original(&clip, &rig, time));
        for ((a, b), joint) in played.frames.iter().zip(&original.frames).zip(rig.skeleton().joints()) {
            let same = a.position.distance(b.position) < 2e-4 && degrees_apart(a.rotation, b.rotation) < 0.02;
            assert!(same, "{} at {time}: {a:?} against {b:?}", joint.name);
        }
    }
}

#[test]
fn an_a_pose_takes_a_t_poses_arms_hands_and_fingers() {
    let target = Build { droop: 50.0, ..PLAIN }.rig();
    walk_on(&target, |source, original, played| {
        for pair in
            ["left_arm00", "left_arm01", "left_arm02", "left_arm0_finger0", "left_arm0_finger1"].windows(2)
        {
            let bone = |rig, pose| between(rig, pose, pair[0], pair[1]);
            assert!(degrees(bone(source, original), bone(&target, played)) < 0.1, "{pair:?}");
        }
    });
}

#[test]
fn rolled_axes_move_the_skin_no_differently() {
    // A pose holds turns from rest, which is all that skinning sees.
    walk_on(&Build { roll: 45.0, ..PLAIN }.rig(), |_, original, played| {
        for (a, b) in played.frames.iter().zip(&original.frames).skip(1) {
            assert!(a.position.distance(b.position) < 2e-4 && degrees_apart(a.rotation, b.rotation) < 0.02);
        }
    });
}

#[test]
fn other_proportions_keep_each_limbs_aim_and_scale_the_travel() {
    let target = Build { thigh: 0.3, shin: 0.15, forearm: 0.5, spine: 5, ..PLAIN }.rig();
    walk_on(&target, |source, original, played| {
        for (from, to) in
            [("left_arm00", "left_arm02"), ("right_leg00", "right_leg02"), ("left_arm00", "right_arm00")]
        {
            assert!(
                degrees(between(source, original, from, to), between(&target, played, from, to)) < 0.1,
                "{to}"
            );
        }
        let ankle = |rig, pose: &Pose| {
            pose.frames[joint(rig, "left_leg02")].position - Vec3::new(0.1, ANKLE_HEIGHT, 0.0)
        };
        assert!(ankle(&target, played).distance(ankle(source, original) / 2.0) < 1e-3);
    });
}

#[test]
fn a_leg_that_bends_both_ways_keeps_its_zigzag_and_its_foothold() {
    let target = Build { hock: true, ..PLAIN }.rig();
    walk_on(&target, |source, original, played| {
        let bone = |index: usize| {
            between(&target, played, &format!("left_leg0{index}"), &format!("left_leg0{}", index + 1))
        };
        assert!(bone(0).cross(bone(1)).x > 0.0 && bone(1).cross(bone(2)).x < 0.0);
        let own = played.frames[joint(&target, "left_leg03")].position;
        assert!(own.distance(original.frames[joint(source, "left_leg02")].position) < 1e-3);
    });
}

#[test]
fn a_sole_that_rests_tilted_stands_the_targets_level() {
    let (source, target) = (PLAIN.rig(), Build { shin: 0.4, ..PLAIN }.rig());
    let clip = keyed(&source, 1.0, |time, locals| {
        stride(&source, time, locals);
        locals[source.pelvis()].translation.z = time;
        locals[joint(&source, "left_leg02")].rotation *= Quat::from_rotation_z(0.35);
    });
    let foot =
        played(&bind(&convert(&source, &clip), &target), &target, 0.3).frames[joint(&target, "left_leg02")];
    assert!(degrees(foot.rotation * Vec3::Y, Vec3::Y) < 0.1);
}

#[test]
fn a_foot_as_long_as_its_leg_rolls_less() {
    let source = PLAIN.rig();
    let clip = keyed(&source, 1.0, |time, locals| {
        stride(&source, time, locals);
        locals[source.pelvis()].translation.z = time;
        if (time - 0.8).abs() < 0.1 {
            locals[joint(&source, "left_leg02")].rotation *= Quat::from_rotation_x(50f32.to_radians());
        }
    });
    let pitch_with = |bone: f32| {
        let target = Build { thigh: bone, shin: bone, ..PLAIN }.rig();
        let pose = played(&bind(&convert(&source, &clip), &target), &target, 0.8);
        degrees_apart(pose.frames[joint(&target, "left_leg02")].rotation, Quat::IDENTITY)
    };
    assert!((pitch_with(0.4) - 50.0).abs() < 0.5 && (pitch_with(0.1) - 20.0).abs() < 0.5);
}

#[test]
fn a_zigzag_in_a_long_spine_leaves_a_short_one_upright() {
    let (source, target) = (Build { spine: 7, ..PLAIN }.rig(), Build { spine: 2, ..PLAIN }.rig());
    let clip = keyed(&source, 0.0, |_, locals| {
        for (name, angle) in [("back2", 0.4), ("back3", -0.8), ("back4", 0.4)] {
            locals[joint(&source, name)].rotation = Quat::from_rotation_x(angle);
        }
    });
    let pose = played(&bind(&convert(&source, &clip), &target), &target, 0.0);
    assert!(degrees(between(&target, &pose, "back0", "back1"), Vec3::Y) < 0.5);
}

#[test]
fn rest_relative_arms_add_the_movement_to_their_own_rest() {
    let (source, target) = (PLAIN.rig(), Build { droop: 50.0, ..PLAIN }.rig());
    let raise = |time: f32| Quat::from_rotation_z(time * 30f32.to_radians());
    let clip =
        keyed(&source, 1.0, |time, locals| locals[joint(&source, "left_arm00")].rotation = raise(time));
    let motion = convert(&source, &clip);
    let mut mapping = Mapping::automatic(&motion, &target);
    let node = target.node_named("left_arm0").unwrap();
    mapping.set(Link::new(node, motion.channel_id("left_arm0").unwrap(), Mode::RestRelative));
    let replay = Replay::bind(&motion, &Solver::new(&target), &mapping).unwrap();
    let arm = |time| between(&target, &played(&replay, &target, time), "left_arm00", "left_arm02");
    assert!(
        (degrees(arm(0.0), Vec3::X) - 50.0).abs() < 0.1 && (degrees(arm(1.0), Vec3::X) - 20.0).abs() < 0.1
    );

    mapping.set(Link::new(node, 99, Mode::Absolute));
    assert!(matches!(Replay::bind(&motion, &Solver::new(&target), &mapping), Err(MotionError::Link { .. })));
}

#[test]
fn a_forearm_rolls_past_half_a_turn_and_an_unmapped_socket_keeps_its_rest() {
    let (source, target) = (PLAIN.rig(), Build { droop: 50.0, forearm: 0.4, ..PLAIN }.rig());
    let clip = keyed(&source, 1.0, |time, locals| {
        locals[joint(&source, "left_arm01")].rotation = Quat::from_rotation_x(time * 200f32.to_radians());
        locals[joint(&source, "left_arm0_socket0")].rotation = Quat::from_rotation_y(time);
    });
    let replay = bind(&convert(&source, &clip), &target);
    let turn = |step: u8, name| {
        played(&replay, &target, f32::from(step) / 100.0).frames[joint(&target, name)].rotation
    };
    for step in 0..100 {
        for name in ["left_arm01", "left_arm02"] {
            assert!(
                (degrees_apart(turn(step, name), turn(step + 1, name)) - 2.0).abs() < 0.05,
                "{name}, step {step}"
            );
        }
        assert!(degrees_apart(turn(step, "left_arm02"), turn(step, "left_arm0_socket0")) < 0.01);
    }
}

#[test]
fn one_channel_drives_two_arms() {
    let target = Build { arm_pairs: 2, ..PLAIN }.rig();
    walk_on(&target, |source, original, played| {
        let arm = between(source, original, "left_arm00", "left_arm02");
        assert!(between(&target, played, "left_arm00", "left_arm02").distance(arm) < 1e-4);
        assert!(between(&target, played, "left_arm10", "left_arm12").distance(arm) < 1e-4);
    });
}

#[test]
fn an_unmapped_limb_is_reported_and_rides_on_the_chest() {
    let (source, target) = (Build { arm_pairs: 0, ..PLAIN }.rig(), PLAIN.rig());
    let clip = keyed(&source, 0.1, |_, locals| {
        locals[joint(&source, "back0")].rotation = Quat::from_rotation_y(1.0)
    });
    let motion = convert(&source, &clip);
    let mapping = Mapping::automatic(&motion, &target);
    let idle: Vec<&str> = mapping.unmapped(&target).map(|node| node.name.as_str()).collect();
    assert_eq!(idle, ["left_arm0", "right_arm0"]);
    let pose = played(&bind(&motion, &target), &target, 0.0);
    assert!(
        degrees_apart(pose.frames[joint(&target, "left_arm0_finger1")].rotation, Quat::from_rotation_y(1.0))
            < 0.01
    );
}

#[test]
fn a_foot_under_a_wide_hip_stays_put_while_the_pelvis_turns_over_it() {
    let source = PLAIN.rig();
    let clip = keyed(&source, 2.0, |time, locals| {
        stride(&source, time, locals);
        let turn = Quat::from_rotation_y(0.12 * libm::cosf(std::f32::consts::TAU * time));
        (locals[source.pelvis()].translation.z, locals[source.pelvis()].rotation) = (time, turn);
        for hip in ["left_leg00", "right_leg00"].map(|name| joint(&source, name)) {
            locals[hip].rotation = turn.conjugate() * locals[hip].rotation;
        }
    });
    let wide = edited(&Build { thigh: 0.46, shin: 0.44, ..PLAIN }.rig(), |joints, _| {
        joints
            .iter_mut()
            .filter(|joint| joint.name.ends_with("leg00"))
            .for_each(|hip| hip.rest.translation.x *= 4.0);
    });
    let replay = bind(&convert(&source, &clip), &wide);
    let step = |foot: [Vec3; 2]| foot[1] - foot[0];
    let own = step([1.1, 1.5].map(|time| place(&source, &original(&clip, &source, time), "left_leg02")));
    let fitted = step([1.1, 1.5].map(|time| place(&wide, &played(&replay, &wide, time), "left_leg02")));
    assert!(own.distance(fitted) < 0.01, "{own} {fitted}");

    // On one foot, the body goes part of the way round it.
    let pivot = keyed(&source, 2.0, |time, locals| {
        locals[source.pelvis()].rotation = Quat::from_rotation_y(0.3 * (time - 1.0));
        locals[joint(&source, "right_leg00")].rotation = Quat::from_rotation_x(-1.0 - 0.2 * time);
    });
    let replay = bind(&convert(&source, &pivot), &wide);
    let hips = step([0.5, 1.5].map(|time| place(&wide, &played(&replay, &wide, time), "hips0")));
    assert!((0.04..0.07).contains(&hips.z), "{hips}");
}
