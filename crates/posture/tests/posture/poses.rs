//! Whole poses of the test body. Review a change with `cargo insta review`.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose, Rig};

use crate::body::*;

/// To a thousandth, which hides the last bits that glam's SIMD changes. Adding zero drops the sign of zero.
fn numbers(vector: Vec3) -> String {
    vector.to_array().map(|part| format!("{:7.3}", (part * 1e3).round() / 1e3 + 0.0)).concat()
}

/// Each of `joints` with its place, and its turn from rest as an axis times radians.
fn table(rig: &Rig, pose: &Pose, joints: impl IntoIterator<Item = usize>) -> String {
    let row = |joint: usize| {
        let Frame { position, rotation } = pose.frames[joint];
        let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
        format!("{:16}{}  |{}\n", rig.skeleton().joints()[joint].name, numbers(position), numbers(turn))
    };
    joints.into_iter().map(row).collect()
}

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
