//! Clips as exporters and pose estimators write them.

use glam::{Quat, Vec3};
use legwork_motion::*;
use legwork_skeleton::{Clip, Curve, Keyable, Node, NodeKind, Rig};

use crate::bodies::*;

#[test]
fn a_clip_keyed_late_is_the_same_clip_without_the_wait() {
    fn delay<T: Keyable>(curve: &mut Option<Curve<T>>, by: f32) {
        *curve = curve.take().and_then(|curve| {
            let times = curve.times().iter().map(|time| time + by).collect();
            Curve::new(times, curve.values().to_vec(), curve.interpolation())
        });
    }
    let rig = PLAIN.rig();
    let prompt = walk(&rig, 1.0);
    for wait in [1.0 / RATE, 2.0] {
        let mut late = prompt.clone();
        late.duration += wait;
        for track in &mut late.tracks {
            delay(&mut track.translation, wait);
            delay(&mut track.rotation, wait);
        }
        let motion = convert(&rig, &late);
        assert_eq!((motion.findings(), motion.frame_count()), (&[Finding::LateStart(wait)][..], 61));
        let replay = bind(&motion, &rig);
        for time in moments() {
            let [own, wanted] = [played(&replay, &rig, time), original(&prompt, &rig, time)];
            assert!(place(&rig, &own, "left_leg02").distance(place(&rig, &wanted, "left_leg02")) < 1e-3);
        }
    }
}

/// Down and back for a second, and up again, with the hips at the origin throughout.
fn squat(rig: &Rig) -> Clip {
    keyed(rig, 2.0, |time, locals| {
        let depth = 0.5 - 0.5 * libm::cosf(std::f32::consts::PI * time);
        locals[rig.pelvis()].translation = Vec3::ZERO;
        for side in ["left", "right"] {
            for (index, angle) in [-1.4, 2.0, -0.6].into_iter().enumerate() {
                locals[joint(rig, &format!("{side}_leg0{index}"))].rotation =
                    Quat::from_rotation_x(angle * depth);
            }
        }
    })
}

#[test]
fn a_squat_with_fixed_hips_sinks_over_feet_that_stay_put() {
    let (source, target) = (PLAIN.rig(), Build { thigh: 0.47, shin: 0.43, ..PLAIN }.rig());
    let motion = convert(&source, &squat(&source));
    assert_eq!(motion.findings(), [Finding::FixedHips]);
    assert!(motion.channels().iter().flat_map(Channel::contacts).all(|&contact| contact == 1.0));
    let replay = bind(&motion, &target);
    let at = |name, time| place(&target, &played(&replay, &target, time), name);
    for time in moments().map(|time| 2.0 * time) {
        let ankle = at("left_leg02", time);
        assert!(ankle.distance(at("left_leg02", 0.0).with_y(ANKLE_HEIGHT)) < 0.01, "{ankle} at {time}");
    }
    let sunk = at("hips0", 1.0) - at("hips0", 0.0);
    assert!(sunk.distance(Vec3::new(0.0, -0.452, -0.189)) < 0.01, "{sunk}");
}

#[test]
fn fixed_hips_hang_where_they_are_when_the_floor_is_given() {
    let (rig, mut settings) = (PLAIN.rig(), ConvertSettings::default());
    settings.floor = Some(-2.0);
    let replay = bind(&Motion::convert(&rig, &squat(&rig), &settings).unwrap(), &rig);
    assert!(moments().all(|time| (place(&rig, &played(&replay, &rig, time), "hips0").y - 2.0).abs() < 1e-3));
}

#[test]
fn a_walk_at_five_frames_a_second_keeps_its_whole_stances() {
    let rig = PLAIN.rig();
    let mut clip = walk(&rig, 2.0);
    clip.rate = 5.0;
    let motion = convert(&rig, &clip);
    let contacts = motion.channels()[motion.channel_id("left_leg0").unwrap()].contacts();
    assert_eq!(contacts[4..10], [0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn hips_that_swing_on_a_bone_beside_the_spine_swing_the_targets_pelvis() {
    let source = edited(&PLAIN.rig(), |joints, draft| {
        joints[0].rest.translation = joints[1].rest.translation + Vec3::Y * 0.05;
        joints[1].rest.translation = Vec3::Y * -0.05;
        joints[2].parent = Some(0);
        joints[2].rest.translation.y -= 0.05;
        draft.nodes[0].extension.joints = vec![0];
        draft.nodes.insert(1, Node::new("lower", NodeKind::Spine, Some(0), vec![1]));
        for node in &mut draft.nodes[2..] {
            node.parent = node.parent.map(|parent| parent + usize::from(parent > 0 || node.foot.is_some()));
        }
    });
    let swing = |time: f32| Quat::from_scaled_axis(Vec3::new(0.1, 0.25, 0.15) * (2.0 * time - 1.0));
    let clip = keyed(&source, 1.0, |time, locals| {
        locals[0].translation.z = time;
        locals[1].rotation = swing(time);
    });
    for target in [PLAIN.rig(), source.clone()] {
        let replay = bind(&convert(&source, &clip), &target);
        for time in moments() {
            let pose = played(&replay, &target, time);
            let turn = |name| pose.frames[joint(&target, name)].rotation;
            assert!(degrees_apart(turn("hips0"), swing(time)) < 0.1, "at {time}");
            assert!(degrees_apart(turn("back2"), Quat::IDENTITY) < 0.1, "at {time}");
        }
    }
}
