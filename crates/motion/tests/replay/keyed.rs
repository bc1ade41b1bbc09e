//! Motions keyed by hand.

use glam::{Quat, Vec3};
use legwork_motion::*;
use legwork_skeleton::{Pose, Rig};

use crate::bodies::*;

/// The manual's wave.
fn wave() -> Motion {
    let example = include_str!("../../../../docs/reference/motions.md").split("```toml").nth(2).unwrap();
    Motion::from_keys(example.split("```").next().unwrap()).unwrap()
}

fn one_channel(name: &str, keys: &str) -> Result<Motion, TextError> {
    Motion::from_keys(&format!("format = 1\n[[channel]]\nname = '{name}'\nkeys = [{keys}]"))
}

fn moved_joints(rig: &Rig, pose: &Pose) -> Vec<String> {
    let moved = (0..pose.frames.len())
        .filter(|&joint| pose.frames[joint].position.distance(rig.skeleton().rest_position(joint)) > 1e-4);
    moved.map(|joint| rig.skeleton().joints()[joint].name.clone()).collect()
}

#[test]
fn a_wave_meets_its_goals_on_any_arm_and_returns_to_that_arms_rest() {
    for build in [PLAIN, Build { droop: 60.0, forearm: 0.45, arm_pairs: 2, ..PLAIN }] {
        let (motion, rig) = (Motion::from_bytes(&wave().to_bytes()).unwrap(), build.rig());
        let replay = bind(&motion, &rig);
        let pose = played(&replay, &rig, 0.7);
        let reach = between(&rig, &pose, "right_arm00", "right_arm02") / (0.3 + build.forearm);
        assert!(reach.distance(Vec3::new(-0.4, 0.55, 0.25)) < 1e-3);
        assert!(between(&rig, &pose, "right_arm00", "right_arm01").y < 0.1, "the elbow is down");
        assert!(moved_joints(&rig, &pose).iter().all(|name| name.starts_with("right_arm0")));
        for time in [0.0, motion.duration()] {
            assert_eq!(moved_joints(&rig, &played(&replay, &rig, time)), [""; 0]);
        }
        let mapping = Mapping::automatic(&motion, &rig);
        assert!(motion.is_keyed() && mapping.stand_ins(&motion, &rig).next().is_none());
    }
}

#[test]
fn a_foreleg_stands_in_for_a_missing_arm_but_a_biped_keeps_both_feet_down() {
    let (motion, rig) = (wave(), Build { arm_pairs: 0, leg_pairs: 2, ..PLAIN }.rig());
    let mapping = Mapping::automatic(&motion, &rig);
    let named = mapping.stand_ins(&motion, &rig).map(|(channel, node)| (channel.name(), node.name.as_str()));
    assert!(named.eq([("right_arm", "right_leg0")]));
    let pose = played(&bind(&motion, &rig), &rig, 0.7);
    let reach = between(&rig, &pose, "right_leg00", "right_leg02");
    assert!(reach.z > 0.4 && (-0.4..0.0).contains(&reach.y), "it is raised forwards: {reach}");
    assert_eq!(moved_joints(&rig, &pose), ["right_leg01", "right_leg02"]);

    let biped = Build { arm_pairs: 0, ..PLAIN }.rig();
    assert_eq!(Mapping::automatic(&motion, &biped).stand_ins(&motion, &biped).count(), 0);
}

#[test]
fn a_keyed_pelvis_crouches_over_feet_that_stay() {
    let motion =
        one_channel("pelvis", "{ time = 0 }, { time = 1, offset = [0, -0.3, 0], rotate = [10, 0, 0] }")
            .unwrap();
    let rig = Build { leg_pairs: 2, ..PLAIN }.rig();
    let moved = moved_joints(&rig, &played(&bind(&motion, &rig), &rig, 1.0));
    assert!(moved.iter().any(|name| name == "left_leg11"));
    assert!(!moved.iter().any(|name| name.contains("leg") && name.ends_with('2')), "{moved:?}");
}

#[test]
fn a_numbered_leg_lifts_and_a_spine_turns_without_overshoot() {
    let rig = Build { leg_pairs: 2, ..PLAIN }.rig();
    let lift = one_channel("left_leg_2", "{ time = 0, offset = [0, 0.2, 0] }").unwrap();
    let pose = played(&bind(&lift, &rig), &rig, 0.0);
    assert!((place(&rig, &pose, "left_leg12").y - ANKLE_HEIGHT - 0.18).abs() < 1e-3);
    assert_eq!(moved_joints(&rig, &pose), ["left_leg11", "left_leg12"]);

    let keys = "{ time = 0 }, { time = 0.2, rotate = [0, 40, 0] }, { time = 1, rotate = [0, 41, 0] }";
    let replay = bind(&one_channel("spine", keys).unwrap(), &rig);
    let turn = |time| {
        degrees_apart(played(&replay, &rig, time).frames[joint(&rig, "back2")].rotation, Quat::IDENTITY)
    };
    assert!((turn(0.2) - 40.0).abs() < 0.01 && moments().all(|time| turn(time) < 41.01));
}

#[test]
fn a_keyed_hand_twists_and_its_arm_stretches() {
    let rig = PLAIN.rig();
    let motion =
        one_channel("left_arm", "{ time = 0, reach = [1.5, 0, 0], stretch = 1.5, twist = 50 }").unwrap();
    let pose = played(&bind(&motion, &rig), &rig, 0.0);
    assert!((between(&rig, &pose, "left_arm00", "left_arm02").x - 0.9).abs() < 1e-3);
    let plain =
        played(&bind(&one_channel("left_arm", "{ time = 0, reach = [1, 0, 0] }").unwrap(), &rig), &rig, 0.0);
    let [twisted, plain] = [pose, plain].map(|pose| pose.frames[joint(&rig, "left_arm02")].rotation);
    assert!(degrees_apart(twisted, Quat::from_rotation_x(50f32.to_radians()) * plain) < 0.1);
}

#[test]
fn each_fault_has_its_line_and_its_likely_fix() {
    for (name, keys, line, words) in [
        ("rigth_arm", "{ time = 0 }", 3, "did you mean `right_arm`?"),
        ("pelvis_2", "{ time = 0 }", 3, "did you mean `pelvis`?"),
        ("head", "", 3, "has no keys"),
        ("left_arm", "{ time = 0 }", 3, "needs a `reach`"),
        ("left_arm", "{ time = 0, raech = [0, 1, 0] }", 4, "did you mean `reach`?"),
        ("left_arm", "{ time = 0, reach = [0, nan, 0] }", 4, "not a finite number"),
        ("head", "{ time = 0, reach = [0, 1, 0] }", 4, "only `rotate`"),
        ("head", "{ time = 1 },\n{ time = 1 }", 5, "must be later"),
        ("head", "{ time = 1e9 }", 4, "from 0 to 3600"),
    ] {
        assert_fault(&one_channel(name, keys).unwrap_err(), line, words);
    }
    assert_fault(&Motion::from_keys("format = 1").unwrap_err(), 1, "[[channel]]");
}

#[test]
fn too_many_frames_are_refused_with_the_limit() {
    let text = "format = 1\nrate = 1000\n[[channel]]\nname = 'head'\nkeys = [{ time = 3600 }]";
    assert_fault(&Motion::from_keys(text).unwrap_err(), 5, "3600000 frames are over the limit of 2000000");
}
