//! Capturing is the inverse of solving.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};

use crate::body::*;

#[test]
fn any_pose_comes_back_whether_or_not_the_goals_have_weight() {
    let (rig, mut dice) = (rig(), Dice::new(4));
    let solver = Solver::new(&rig);
    for _ in 0..200 {
        let mut pose = Pose::rest(rig.skeleton());
        pose.frames
            .iter_mut()
            .for_each(|frame| *frame = Frame::new(frame.position + dice.vector(0.1), dice.turn(3.0)));
        let mut posture = Posture::capture(&rig, &pose);
        assert_same(&solve(&solver, &posture), &pose, 1e-5);
        posture.goals.iter_mut().for_each(|goal| goal.weight = 1.0);
        assert_same(&solve(&solver, &posture), &pose, 1e-4);
    }
}

#[test]
fn a_pose_that_turns_stretch_and_shift_explain_needs_no_slides_or_riders() {
    let (rig, mut dice) = (rig(), Dice::new(5));
    let solver = Solver::new(&rig);
    for _ in 0..50 {
        let mut posture = dice.posture(&rig);
        posture.riders.clear();
        posture.goals.iter_mut().for_each(|goal| goal.weight = 0.0);
        posture.goals[0].end = Quat::IDENTITY;
        // The end of an auxiliary chain cannot be told from the shift of its extension.
        let arm = chain(&rig, "wrist");
        posture.goals[arm].shift = Vec3::ZERO;
        let captured = Posture::capture(&rig, &solve(&solver, &posture));
        assert!(captured.slides.is_empty() && captured.riders.is_empty());
        assert!((captured.goals[arm].stretch - posture.goals[arm].stretch).abs() < 1e-4);
    }
}

#[test]
fn stretch_is_measured_on_the_chosen_bones() {
    let stretch = |measured_on| {
        let rig = rig_with("hip", |leg| leg.stretch.measured_on = measured_on);
        let mut pose = Pose::rest(rig.skeleton());
        pose.frames[joint("ankle")].position.y -= 0.09;
        Posture::capture(&rig, &pose).goals[chain(&rig, "hip")].stretch
    };
    assert!((stretch(None) - 1.1).abs() < 1e-5);
    assert_eq!(stretch(Some(vec![joint("hip")])), 1.0);
}

#[test]
fn the_bend_plane_holds_while_a_knee_locks_and_goes_past_straight() {
    let rig = rig();
    let (solver, leg) = (Solver::new(&rig), chain(&rig, "hip"));
    let swivel = Quat::from_rotation_y(0.4);
    for knee in [0.1, 0.0, -0.1] {
        let mut posture = Posture::rest(&rig);
        posture.turns[rig.chains()[leg].bones.clone()]
            .copy_from_slice(&[swivel, swivel * Quat::from_rotation_x(knee)]);
        let captured = solver.capture(&solve(&solver, &posture), None);
        assert!(captured.goals[leg].bend_normal.abs_diff_eq(swivel * Vec3::X, 1e-5));
    }
}

#[test]
fn a_twist_is_followed_past_180_degrees_whatever_signs_the_poses_have() {
    let rig = rig();
    let (solver, arm) = (Solver::new(&rig), chain(&rig, "wrist"));
    let mut previous = None;
    for degrees in (0..=200).step_by(10) {
        let mut posture = Posture::rest(&rig);
        posture.goals[arm].end = Quat::from_rotation_x((degrees as f32).to_radians());
        let mut pose = solve(&solver, &posture);
        pose.frames
            .iter_mut()
            .skip(degrees % 3)
            .step_by(2)
            .for_each(|frame| frame.rotation = -frame.rotation);
        let captured = solver.capture(&pose, previous.as_ref());
        assert!(captured.riders.is_empty(), "the roll bone went the other way at {degrees} degrees");
        previous = Some(captured);
    }
}
