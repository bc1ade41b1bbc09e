//! What a link does to its channel: phase, mirror, offsets and stride.

use glam::{Quat, Vec3};
use legwork_motion::*;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Rig;

use crate::bodies::*;

const FLIP: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

fn a_walk(seconds: f32) -> Motion {
    convert(&PLAIN.rig(), &walk(&PLAIN.rig(), seconds))
}

/// How far the ankle of a leg moves in the world between two times.
fn slide(replay: &Replay, rig: &Rig, leg: &str, [from, to]: [f32; 2]) -> f32 {
    let ankle = |time| place(rig, &played(replay, rig, time), &format!("{leg}2"));
    ankle(from).distance(ankle(to))
}

fn contact(replay: &Replay, rig: &Rig, leg: &str, time: f32) -> f32 {
    let mut posture = Posture::rest(rig);
    replay.sample(time.into(), Wrap::Hold, &mut posture);
    posture.goals[rig.legs().iter().find(|own| own.node == node(rig, leg)).unwrap().chain].contact
}

#[test]
fn a_second_arm_plays_a_channel_late() {
    let rig = Build { arm_pairs: 2, ..PLAIN }.rig();
    // Neither a loop nor a whole number of strides, so the phase must come from the footfalls.
    let replay = bind_with(&a_walk(2.6), &rig, "[[link]]\nlimb = 'left_arm1'\nphase = 0.25");
    let arm = |name: &str, time| {
        between(&rig, &played(&replay, &rig, time), &format!("{name}0"), &format!("{name}2"))
    };
    for time in [0.0, 0.1, 0.3, 0.9, 1.4] {
        assert!(arm("left_arm1", time).distance(arm("left_arm0", time + 0.75)) < 5e-3, "{time}");
    }
    assert!(arm("left_arm1", 1.0).distance(arm("left_arm0", 1.0)) > 0.1);
}

#[test]
fn a_mirrored_link_gives_one_arm_the_image_of_the_other() {
    let rig = PLAIN.rig();
    let replay =
        bind_with(&a_walk(1.0), &rig, "[[link]]\nlimb = 'right_arm0'\nchannel = 'left_arm0'\nmirror = true");
    for pose in moments().map(|time| played(&replay, &rig, time)) {
        for end in ["1", "2", "_finger1"] {
            let reach = |side| between(&rig, &pose, &format!("{side}_arm00"), &format!("{side}_arm0{end}"));
            assert!(reach("right").distance(reach("left") * FLIP) < 1e-3, "{end}");
        }
    }
}

#[test]
fn a_whole_motion_mirrors_with_its_travel() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        stride(&rig, time, locals);
        locals[rig.pelvis()].translation += Vec3::new(0.3, 0.0, 1.0) * time;
    });
    let motion = convert(&rig, &clip);
    assert_eq!(mapped(&motion, &rig, "mirror = true"), Mapping::mirrored(&motion, &rig));
    let (pose, source) =
        (played(&bind_with(&motion, &rig, "mirror = true"), &rig, 0.8), original(&clip, &rig, 0.8));
    for (own, other) in [("left_leg02", "right_leg02"), ("right_arm02", "left_arm02"), ("back2", "back2")] {
        assert!(place(&rig, &pose, own).distance(place(&rig, &source, other) * FLIP) < 1e-3, "{own}");
    }
}

#[test]
fn an_arm_with_no_channel_on_its_side_mirrors_the_other() {
    let rig = PLAIN.rig();
    let source = edited(&rig, |_, draft| draft.nodes.truncate(node(&rig, "right_arm0")));
    let motion = convert(&source, &walk(&source, 1.0));
    let link = Mapping::automatic(&motion, &rig).link(node(&rig, "right_arm0")).unwrap();
    assert!(link.mirror && Some(link.channel) == motion.channel_id("left_arm0"));
}

#[test]
fn a_bipeds_walk_gives_four_legs_four_beats_and_they_stay_planted() {
    let rig = Build { leg_pairs: 2, ..PLAIN }.rig();
    let replay = bind(&a_walk(3.0), &rig);
    for (leg, lands) in [("left_leg1", 1.0), ("left_leg0", 1.25), ("right_leg1", 1.5), ("right_leg0", 1.75)] {
        assert!(slide(&replay, &rig, leg, [lands + 0.05, lands + 0.55]) < 2e-3, "{leg}");
        assert_eq!(
            [-0.2, 0.1, 0.5].map(|time| contact(&replay, &rig, leg, lands + time).round()),
            [0.0, 1.0, 1.0],
            "{leg}"
        );
    }
}

#[test]
fn a_bipeds_walk_gives_six_legs_two_tripods() {
    let rig = Build { leg_pairs: 3, ..PLAIN }.rig();
    let replay = bind(&a_walk(1.0), &rig);
    let legs = ["left_leg0", "right_leg1", "left_leg2", "right_leg0", "left_leg1", "right_leg2"];
    let planted = |times| legs.map(|leg| slide(&replay, &rig, leg, times) < 2e-3);
    assert!(
        (0.5..0.7).contains(&replay.travel(0.0, 1.0, Wrap::Hold).position.z),
        "steps fit between the feet"
    );
    assert_eq!(planted([0.2, 0.4]), [true, true, true, false, false, false]);
    assert_eq!(planted([0.7, 0.9]), [false, false, false, true, true, true]);
}

#[test]
fn a_sidestep_is_neither_delayed_nor_mirrored_onto_extra_legs() {
    let source = PLAIN.rig();
    let clip = keyed(&source, 2.0, |time, locals| {
        stride(&source, time, locals);
        locals[source.pelvis()].translation += Vec3::new(time, 0.0, time);
    });
    let mapping = Mapping::automatic(&convert(&source, &clip), &Build { leg_pairs: 2, ..PLAIN }.rig());
    assert!(mapping.links().iter().all(|link| !link.mirror && link.phase == 0.0));
}

#[test]
fn a_stride_scale_shortens_steps_and_travel_together() {
    let rig = PLAIN.rig();
    for mode in ["absolute", "rest_relative"] {
        let lines = format!("stride = 0.5\n[[link]]\nlimb = ['left_leg0', 'right_leg0']\nmode = '{mode}'");
        let replay = bind_with(&a_walk(1.0), &rig, &lines);
        assert!((replay.travel(0.0, 1.0, Wrap::Hold).position.z - 0.5).abs() < 1e-3);
        assert!(slide(&replay, &rig, "left_leg0", [0.05, 0.55]) < 1e-3, "{mode}");
    }
}

#[test]
fn offsets_move_a_hand_a_foot_and_the_pelvis_over_its_feet() {
    let (motion, rig) = (a_walk(1.0), PLAIN.rig());
    let plain = played(&bind(&motion, &rig), &rig, 0.3);
    let moved = |limb: &str, offset: Vec3, joint: &str| {
        let replay = bind_with(&motion, &rig, &format!("[[link]]\nlimb = '{limb}'\noffset = {offset}"));
        (place(&rig, &played(&replay, &rig, 0.3), joint) - place(&rig, &plain, joint)) / 0.9
    };
    let (up, out, down) = (Vec3::Y * 0.2, Vec3::X * 0.1, Vec3::Y * -0.2);
    assert!(moved("left_arm0", up, "left_arm02").distance(up) < 1e-3);
    assert!(moved("left_leg0", out, "left_leg02").distance(out) < 1e-3);
    assert!(moved("pelvis", down, "back2").distance(down) < 1e-3);
    assert!(moved("pelvis", down, "left_leg02").length() < 1e-3);
    assert!(moved("spine", out, "back2").x > 0.05);
}

#[test]
fn a_link_turns_a_limb_and_swivels_its_elbow() {
    let (motion, rig) = (a_walk(1.0), PLAIN.rig());
    let pose_with = |lines: &str| played(&bind_with(&motion, &rig, &format!("[[link]]\n{lines}")), &rig, 0.3);
    let arm = |lines: &str| {
        let pose = pose_with(&format!("limb = 'left_arm0'\n{lines}"));
        ["left_arm01", "left_arm02"].map(|joint| between(&rig, &pose, "left_arm00", joint))
    };
    let ([elbow, wrist], angle) = (arm(""), 30f32.to_radians());
    assert!(arm("rotate = [0, 0, 30]")[1].distance(Quat::from_rotation_z(angle) * wrist) < 1e-3);
    let swivelled = arm("swivel = 30");
    assert!(swivelled[1].distance(wrist) < 1e-3);
    assert!(swivelled[0].distance(Quat::from_axis_angle(wrist.normalize(), angle) * elbow) < 1e-3);

    let (plain, leaning) = (pose_with("limb = 'pelvis'"), pose_with("limb = 'pelvis'\nrotate = [20, 0, 10]"));
    let foot = joint(&rig, "left_leg02");
    assert!(place(&rig, &leaning, "back2").z > place(&rig, &plain, "back2").z + 0.1);
    assert!(leaning.frames[foot].position.distance(plain.frames[foot].position) < 1e-3);
    assert!(degrees_apart(leaning.frames[foot].rotation, plain.frames[foot].rotation) < 0.1);
}

#[test]
fn numbers_that_are_not_finite_are_refused_at_binding() {
    let (motion, rig) = (a_walk(0.1), PLAIN.rig());
    let edits: [fn(&mut Link); 4] = [
        |link| link.phase = f32::NAN,
        |link| link.swivel = f32::INFINITY,
        |link| link.offset.y = f32::NAN,
        |link| link.rotate = Quat::NAN,
    ];
    for edit in edits {
        let mut mapping = Mapping::automatic(&motion, &rig);
        let mut link = mapping.links()[2];
        edit(&mut link);
        mapping.set(link);
        assert!(matches!(Replay::bind(&motion, &Solver::new(&rig), &mapping), Err(MotionError::Link { .. })));
    }
    let mut mapping = Mapping::default();
    mapping.set_stride(-1.0);
    assert_eq!(Replay::bind(&motion, &Solver::new(&rig), &mapping), Err(MotionError::Stride(-1.0)));
}
