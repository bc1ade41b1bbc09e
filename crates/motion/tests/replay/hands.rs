//! Hands that meet, and the shapes of fingers.

use glam::{Quat, Vec3};
use legwork_skeleton::{Clip, Joint, Node, NodeKind, Rig, Transform};

use crate::bodies::*;

/// Straight arms swing from the sides until the wrists are 4 cm apart.
fn clap(rig: &Rig) -> Clip {
    let closed = std::f32::consts::FRAC_PI_2 + libm::asinf(0.18 / 0.6);
    keyed(rig, 1.0, |time, locals| {
        for (name, x) in [("left_arm00", 1.0), ("right_arm00", -1.0)] {
            locals[joint(rig, name)].rotation = Quat::from_rotation_y(-x * closed * time);
        }
    })
}

#[test]
fn a_clap_closes_smoothly_on_broad_shoulders_and_on_narrow_ones() {
    let source = PLAIN.rig();
    let clip = clap(&source);
    for width in [0.4, 1.0, 1.6, 2.2] {
        let target = edited(&source, |joints, _| {
            let shoulders = joints.iter_mut().filter(|joint| joint.name.ends_with("arm00"));
            shoulders.for_each(|shoulder| shoulder.rest.translation.x *= width);
        });
        let replay = bind(&convert(&source, &clip), &target);
        let gap = |frame: u8| {
            between(&target, &played(&replay, &target, f32::from(frame) / RATE), "right_arm02", "left_arm02")
        };
        assert!(gap(60).distance(Vec3::X * 0.04) < 0.005, "{width}: {}", gap(60));
        assert!((gap(0).x - (1.2 + 0.4 * width)).abs() < 1e-3, "apart, the arms keep their angles");
        for frame in 0..60 {
            let step = gap(frame).x - gap(frame + 1).x;
            assert!((0.0..0.12).contains(&step), "{width}: {step} in frame {frame}");
        }
        let palm = |rig: &Rig, pose: legwork_skeleton::Pose| pose.frames[joint(rig, "left_arm02")].rotation;
        let palms =
            [palm(&target, played(&replay, &target, 1.0)), palm(&source, original(&clip, &source, 1.0))];
        assert!(degrees_apart(palms[0], palms[1]) < 0.1);
    }
}

/// A body with four more fingers on its left hand, which rests turned by `wrist`. Each of their joints rests
/// bent by `curl` radians. With `metacarpals`, each starts with a bone in the palm.
fn with_fingers(curl: f32, wrist: Quat, metacarpals: bool) -> Rig {
    let plain = PLAIN.rig();
    let (hand, arm) = (joint(&plain, "left_arm02"), node(&plain, "left_arm0"));
    edited(&plain, |joints, draft| {
        joints[hand].rest.rotation = wrist;
        for (finger, z) in [0.04, 0.015, -0.015, -0.04].into_iter().enumerate() {
            let (knuckle, mut row) = (Vec3::new(0.09, 0.0, z), Vec::new());
            let mut add = |name: &str, offset: Vec3, curl: f32| {
                let mut rest = Transform::from_translation(offset);
                rest.rotation = Quat::from_rotation_z(-curl);
                joints.push(Joint::new(format!("{name}{finger}"), row.last().copied().or(Some(hand)), rest));
                row.push(joints.len() - 1);
            };
            if metacarpals {
                add("palm", knuckle * 0.25, 0.0);
            }
            add("knuckle", knuckle * if metacarpals { 0.75 } else { 1.0 }, curl);
            ["middle", "last", "tip"].into_iter().for_each(|name| add(name, Vec3::X * 0.03, curl));
            draft.add(Node::new(format!("finger{finger}"), NodeKind::Effector, Some(arm), row));
        }
    })
}

#[test]
fn fingers_take_the_sources_shape_however_either_hand_rests() {
    let bent = Quat::from_scaled_axis(Vec3::new(0.5, 0.0, -0.4));
    let pairs = [
        (with_fingers(0.9, Quat::IDENTITY, false), with_fingers(0.0, Quat::IDENTITY, false)),
        (with_fingers(0.9, bent, false), with_fingers(0.3, Quat::IDENTITY, true)),
        (with_fingers(0.0, Quat::IDENTITY, true), with_fingers(0.6, bent, false)),
    ];
    for (index, (source, target)) in pairs.iter().enumerate() {
        let clip = keyed(source, 1.0, |time, locals| {
            locals[joint(source, "middle0")].rotation *= Quat::from_rotation_z(-0.5 * time);
        });
        let replay = bind(&convert(source, &clip), target);
        for (time, finger) in moments().flat_map(|time| (0..4).map(move |finger| (time, finger))) {
            let (own, wanted) = (played(&replay, target, time), original(&clip, source, time));
            for bone in ["knuckle", "middle", "last", "tip"].map(|name| format!("{name}{finger}")).windows(2)
            {
                let [own, wanted] = [(target, &own), (source, &wanted)]
                    .map(|(rig, pose)| between(rig, pose, &bone[0], &bone[1]).normalize());
                assert!(own.distance(wanted) < 0.01, "pair {index}, {bone:?} at {time}: {own} for {wanted}");
            }
            let knuckle = |rig, pose| between(rig, pose, "left_arm02", &format!("knuckle{finger}"));
            assert!(knuckle(target, &own).distance(knuckle(source, &wanted)) < 1e-3, "pair {index}");
        }
    }
}

#[test]
fn fingers_that_were_never_posed_leave_a_relaxed_hand_relaxed() {
    let (source, target) =
        (with_fingers(0.0, Quat::IDENTITY, false), with_fingers(0.4, Quat::IDENTITY, false));
    let pose = played(&bind(&convert(&source, &clap(&source)), &target), &target, 0.5);
    let [hand, finger] = ["left_arm02", "last1"].map(|name| pose.frames[joint(&target, name)].rotation);
    assert!(degrees_apart(hand, finger) < 0.1);
}
