//! What a rig says of bend planes, stretch and roll bones holds through replay.

use glam::{Quat, Vec3};
use legwork_skeleton::{Joint, Rig, RollBone, Transform};

use crate::bodies::*;

#[test]
fn an_edited_bend_plane_turns_the_targets_knee_backwards() {
    let (source, plain) = (PLAIN.rig(), Build { shin: 0.4, ..PLAIN }.rig());
    let motion = convert(&source, &walk(&source, 1.0));
    let fold = |rig: &Rig| {
        let pose = played(&bind(&motion, rig), rig, 0.3);
        between(rig, &pose, "left_leg00", "left_leg01")
            .cross(between(rig, &pose, "left_leg01", "left_leg02"))
            .x
    };
    let bird = edited(&plain, |_, draft| {
        draft.nodes[node(&plain, "left_leg0")].extension.bend_normal = Some(Vec3::NEG_X)
    });
    assert!(fold(&plain) > 0.05 && fold(&bird) < -0.05);
}

#[test]
fn an_edited_bend_plane_of_the_source_outranks_the_one_its_clip_shows() {
    let (plain, target) = (PLAIN.rig(), Build { forearm: 0.4, ..PLAIN }.rig());
    let upper_arm = |source: &Rig| {
        let replay = bind(&convert(source, &walk(source, 1.0)), &target);
        played(&replay, &target, 0.3).frames[joint(&target, "left_arm00")].rotation
    };
    let normal = Quat::from_rotation_x(40f32.to_radians()) * Vec3::NEG_Y;
    let stated = edited(&plain, |_, draft| {
        draft.nodes[node(&plain, "left_arm0")].extension.bend_normal = Some(normal)
    });
    assert!(degrees_apart(upper_arm(&plain), upper_arm(&stated)) > 35.0);
}

#[test]
fn stretch_is_one_ratio_that_each_rig_measures_and_spreads_its_own_way() {
    let (source, target) = (PLAIN.rig(), Build { forearm: 0.5, spine: 5, ..PLAIN }.rig());
    let clip = keyed(&source, 0.0, |_, locals| {
        locals[joint(&source, "left_arm02")].translation *= 2.0;
        locals[joint(&source, "back2")].translation *= 0.6;
    });
    let lengths = |source: &Rig, target: &Rig| {
        let pose = played(&bind(&convert(source, &clip), target), target, 0.0);
        let length = |from, to| between(target, &pose, from, to).length();
        Vec3::new(
            length("left_arm00", "left_arm01"),
            length("left_arm01", "left_arm02"),
            length("back0", "back4"),
        )
    };
    let with = |rig: &Rig, measured_on: Option<Vec<usize>>, spread_over: Option<Vec<usize>>| {
        edited(rig, |_, draft| {
            let stretch = &mut draft.nodes[node(rig, "left_arm0")].extension.stretch;
            (stretch.measured_on, stretch.spread_over) = (measured_on, spread_over);
        })
    };
    let upper_arm = |rig| Some(vec![joint(rig, "left_arm00")]);
    for (source, target, upper, lower) in [
        (&source, &target, 0.45, 0.75),
        (&source, &with(&target, None, upper_arm(&target)), 0.7, 0.5),
        (&source, &with(&target, None, Some(Vec::new())), 0.3, 0.5),
        (&with(&source, upper_arm(&source), None), &target, 0.3, 0.5),
    ] {
        let found = lengths(source, target);
        assert!(found.distance(Vec3::new(upper, lower, 0.32)) < 1e-3, "{found}");
    }
}

#[test]
fn roll_bones_inside_and_beside_a_forearm_take_their_shares_of_a_twist_past_half_a_turn() {
    let (source, plain) = (PLAIN.rig(), Build { droop: 50.0, ..PLAIN }.rig());
    let clip = keyed(&source, 1.0, |time, locals| {
        locals[joint(&source, "left_arm02")].rotation = Quat::from_rotation_x(time * 200f32.to_radians());
    });
    let (elbow, wrist, first) =
        (joint(&plain, "left_arm01"), joint(&plain, "left_arm02"), plain.skeleton().len());
    let target = edited(&plain, |joints, draft| {
        let forearm = joints[wrist].rest.translation;
        let arm = &mut draft.nodes[node(&plain, "left_arm0")].extension;
        for (name, weight) in [("inside", 0.5), ("beside", 0.25)] {
            arm.rolls.push(RollBone::new(joints.len(), elbow, weight));
            joints.push(Joint::new(name, Some(elbow), Transform::from_translation(forearm * weight)));
        }
        arm.joints.insert(2, first);
        arm.excluded.push(first);
    });
    let replay = bind(&convert(&source, &clip), &target);
    for time in moments() {
        let frames = played(&replay, &target, time).frames;
        let rolled = |joint: usize| degrees_apart(frames[joint].rotation, frames[elbow].rotation);
        assert!(
            (rolled(first) - 100.0 * time).abs() < 0.1 && (rolled(first + 1) - 50.0 * time).abs() < 0.1,
            "{time}"
        );
    }
}
