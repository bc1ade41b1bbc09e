//! What conversion finds in a clip, and how its travel adds up.

use glam::{Quat, Vec3};
use legwork_motion::*;
use legwork_skeleton::{Clip, Frame};

use crate::bodies::*;

fn left_contacts(motion: &Motion) -> &[f32] {
    motion.channels()[motion.channel_id("left_leg0").unwrap()].contacts()
}

#[test]
fn a_foot_is_in_contact_through_its_stance_and_not_in_mid_swing() {
    let rig = PLAIN.rig();
    let motion = convert(&rig, &walk(&rig, 2.0));
    assert_eq!(motion.findings(), []);
    let contacts = left_contacts(&motion);
    assert!(contacts[63..94].iter().all(|&contact| contact == 1.0), "{contacts:?}");
    assert!(contacts[46..51].iter().all(|&contact| contact == 0.0), "{contacts:?}");
    assert!(contacts.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.2));
}

#[test]
fn a_cycle_on_the_spot_below_zero_gets_its_travel_and_its_floor() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        stride(&rig, time, locals);
        locals[rig.pelvis()].translation.y -= 0.45;
    });
    let motion = convert(&rig, &clip);
    assert!(matches!(motion.findings(), [Finding::InPlace(_), Finding::Floor(y)] if (y + 0.5).abs() < 0.01));
    let replay = bind(&motion, &rig);
    let ankle = |time| played(&replay, &rig, time).frames[joint(&rig, "left_leg02")].position;
    assert!(ankle(0.1).distance(ankle(0.5)) < 0.005 && (ankle(0.1).y - ANKLE_HEIGHT).abs() < 0.005);
    assert!(replay.travel(0.0, 1.0, Wrap::Hold).position.distance(Vec3::Z) < 0.01);

    let mut settings = ConvertSettings::default();
    (settings.in_place_velocity, settings.floor) = (Some(Vec3::ZERO), Some(0.0));
    assert_eq!(Motion::convert(&rig, &clip, &settings).unwrap().findings(), []);
}

#[test]
fn a_body_that_only_sways_goes_nowhere() {
    let rig = PLAIN.rig();
    let sway = |time: f32| Quat::from_rotation_z(0.3 * libm::sinf(std::f32::consts::TAU * time));
    let motion =
        convert(&rig, &keyed(&rig, 1.0, |time, locals| locals[joint(&rig, "back0")].rotation = sway(time)));
    assert!(!motion.is_in_place() && left_contacts(&motion).iter().all(|&contact| contact == 1.0));
    assert!(bind(&motion, &rig).travel(0.0, 100.3, Wrap::Loop).position.length() < 1e-5);
}

#[test]
fn an_inserted_t_pose_is_dropped_unless_told_otherwise() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        if time > 0.0 {
            stride(&rig, time, locals);
            locals[rig.pelvis()].translation.z = time;
        }
    });
    let motion = convert(&rig, &clip);
    assert_eq!((motion.findings(), motion.frame_count()), (&[Finding::InsertedPose][..], 60));
    let mut settings = ConvertSettings::default();
    settings.drop_first_frame = Some(false);
    assert_eq!(Motion::convert(&rig, &clip, &settings).unwrap().frame_count(), 61);
}

#[test]
fn a_metre_a_loop_makes_two_and_a_half_at_any_time_step() {
    let rig = PLAIN.rig();
    let replay = bind(&convert(&rig, &walk(&rig, 1.0)), &rig);
    for steps in [1, 3, 7, 150, 1001] {
        let time = |step: i32| 2.5 * f64::from(step) / f64::from(steps);
        let step = |root, step| root * replay.travel(time(step), time(step + 1), Wrap::Loop);
        let root: Frame = (0..steps).fold(Frame::IDENTITY, step);
        assert!(root.position.distance(Vec3::Z * 2.5) < 1e-3, "{steps} steps: {root:?}");
    }
    assert!(replay.travel(0.0, 2.5, Wrap::Hold).position.distance(Vec3::Z) < 1e-4);
    assert!(replay.travel(2.5, 0.0, Wrap::Loop).position.distance(Vec3::Z * -2.5) < 1e-4);
    assert!(replay.travel(1e6 + 0.9, 1e6 + 1.1, Wrap::Loop).position.distance(Vec3::Z * 0.2) < 1e-4);
}

#[test]
fn four_loops_of_a_quarter_turn_come_home() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        let turn = Quat::from_rotation_y(time * 90f32.to_radians());
        locals[rig.pelvis()].rotation = turn;
        locals[rig.pelvis()].translation += turn * Vec3::NEG_X * 2.0;
    });
    let replay = bind(&convert(&rig, &clip), &rig);
    assert!((replay.travel(0.0, 2.0, Wrap::Loop).position.length() - 4.0).abs() < 1e-3);
    let lap = replay.travel(0.3, 4.3, Wrap::Loop);
    assert!(lap.position.length() < 1e-3 && degrees_apart(lap.rotation, Quat::IDENTITY) < 0.01);
}

#[test]
fn clips_that_cannot_be_played_are_refused_with_the_cause() {
    let rig = PLAIN.rig();
    let refusal =
        |clip: Clip| Motion::convert(&rig, &clip, &ConvertSettings::default()).unwrap_err().to_string();
    assert!(refusal(Clip::new("", 1.0, 0.0)).contains("0 frames a second"));
    assert!(refusal(Clip::new("", f32::NAN, 30.0)).contains("NaN s"));
    assert!(refusal(Clip::new("", 1e30, 30.0)).contains("at most"));
    let broken = keyed(&rig, 0.0, |_, locals| locals[rig.pelvis()].translation.x = f32::NAN);
    assert_eq!(refusal(broken), "joint `hips0` has no finite place in frame 0");
}

#[test]
fn a_single_frame_loops_and_any_time_is_safe() {
    let rig = PLAIN.rig();
    let replay = bind(&convert(&rig, &Clip::new("", 0.0, 30.0)), &rig);
    let mut posture = legwork_posture::Posture::rest(&rig);
    for time in [-1.0, 0.0, 7.3, 1e300, f64::NAN, f64::INFINITY] {
        replay.sample(time, Wrap::Loop, &mut posture);
        assert!(posture.pelvis.position.distance(rig.skeleton().rest_position(rig.pelvis())) < 1e-5);
        assert!(replay.travel(0.0, time, Wrap::Loop).position.length() < 1e-5);
    }
}

#[test]
fn an_inserted_pose_is_dropped_though_a_filter_smeared_it_over_the_next_frames() {
    let rig = PLAIN.rig();
    let clip = keyed(&rig, 1.0, |time, locals| {
        stride(&rig, time, locals);
        let left = [1.0, 0.3, 0.1].get((time * RATE).round() as usize).copied().unwrap_or(0.0);
        for (local, rest) in locals.iter_mut().zip(rig.skeleton().rest_locals()) {
            local.rotation = local.rotation.slerp(rest.rotation, left);
        }
    });
    assert!(convert(&rig, &clip).findings().contains(&Finding::InsertedPose));
}

#[test]
fn a_cycle_on_the_spot_whose_low_feet_go_forwards_backs_up_unless_it_is_named_a_run() {
    let rig = PLAIN.rig();
    let mut clip = keyed(&rig, 1.0, |time, locals| stride(&rig, 1.0 - time, locals));
    for (name, way) in [("Rig|Run", 1.0), ("run_back", -1.0), ("Take 1", -1.0)] {
        clip.name = name.into();
        let gone = bind(&convert(&rig, &clip), &rig).travel(0.0, 1.0, Wrap::Hold).position.z;
        assert!(gone * way > 0.5, "{name}: {gone}");
    }
}
