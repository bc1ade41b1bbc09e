//! Mixing postures.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;

use crate::body::*;

#[test]
fn a_blend_runs_from_one_posture_to_the_other() {
    let (rig, mut dice) = (rig(), Dice::new(6));
    let (from, mut to) = (Posture::rest(&rig), dice.posture(&rig));
    to.shape_weights = vec![0.8];
    let blended = |share| {
        let mut posture = from.clone();
        posture.blend(&to, share);
        posture
    };
    assert_eq!((&blended(0.0), &blended(f32::NAN), &blended(1.0)), (&from, &from, &to));
    assert_eq!(blended(0.25).shape_weights, [0.2]);
    assert!(blended(0.5).turns[3].abs_diff_eq(Quat::IDENTITY.slerp(to.turns[3], 0.5), 1e-4));
}

#[test]
fn a_straight_arm_stays_straight_between_two_goals() {
    let rig = rig();
    let arm = chain(&rig, "wrist");
    let (mut out, mut forwards) = (Posture::rest(&rig), Posture::rest(&rig));
    forwards.goals[arm].reach = Vec3::Z;
    out.blend(&forwards, 0.5);
    assert!(out.goals[arm].reach.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-5));
}

#[test]
fn a_masked_blend_takes_only_its_chains_and_their_riders() {
    let (rig, mut dice) = (rig(), Dice::new(7));
    let (solver, leg) = (Solver::new(&rig), chain(&rig, "hip"));
    let (mut posture, mut other) = (Posture::rest(&rig), dice.posture(&rig));
    other.pelvis = posture.pelvis;
    other.riders = vec![Frame::new(Vec3::X, Quat::IDENTITY); rig.riders().len()];
    let mut expected = solve(&solver, &posture);
    for name in ["hip", "knee", "ankle", "loose_foot"] {
        expected.frames[joint(name)] = solve(&solver, &other).frames[joint(name)];
    }
    posture.blend_chains(&rig, &other, |chain| if chain == leg { 1.0 } else { 0.0 });
    assert_same(&solve(&solver, &posture), &expected, 1e-6);
}
