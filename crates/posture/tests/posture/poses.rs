//! Whole poses of the test body. Review a change with `cargo insta review`.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Rig};

use crate::body::*;
use crate::table::table;

fn solved(rig: &Rig, posture: &Posture) -> String {
    table(rig, &solve(&Solver::new(rig), posture), 0..rig.skeleton().len())
}

/// Low and leaning, with both knees bent, the tail half raised, and the arm stretched with a twisted wrist.
fn crouch(rig: &Rig) -> Posture {
    let mut posture = Posture::rest(rig);
    posture.pelvis = Frame::new(Vec3::new(0.0, 0.7, -0.1), Quat::from_rotation_x(0.3));
    for (first, reach, weight) in [
        ("hip", [0.05, -0.65, 0.3], 1.0),
        ("hind_hip", [0.0, -0.6, -0.1], 1.0),
        ("shoulder", [0.5, -0.3, 0.7], 1.0),
        ("tail", [0.2, 0.6, -0.5], 0.5),
    ] {
        let goal = &mut posture.goals[chain(rig, first)];
        (goal.reach, goal.weight) = (reach.into(), weight);
    }
    let arm = &mut posture.goals[chain(rig, "shoulder")];
    (arm.stretch, arm.end) = (1.1, Quat::from_rotation_y(-0.9) * Quat::from_rotation_x(1.2));
    posture
}

#[test]
fn a_crouch() {
    let rig = rig();
    insta::assert_snapshot!(solved(&rig, &crouch(&rig)));
}

#[test]
fn part_of_the_way_from_rest_to_a_crouch() {
    let rig = rig();
    let mut posture = Posture::rest(&rig);
    posture.blend(&crouch(&rig), 0.4);
    insta::assert_snapshot!(solved(&rig, &posture));
}
