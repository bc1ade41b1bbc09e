//! A batch gives each actor the bits it gets alone.

use glam::Vec3;
use legwork_ik::lanes::SimdLevel;
use legwork_posture::{Posture, Scratch, Solver};
use legwork_skeleton::{JointLimit, Pose, SolverKind};

use crate::body::*;

fn bits(pose: &Pose) -> Vec<u32> {
    let numbers = pose
        .frames
        .iter()
        .flat_map(|frame| frame.position.to_array().into_iter().chain(frame.rotation.to_array()));
    numbers.map(f32::to_bits).collect()
}

#[test]
fn legs_that_are_solved_by_themselves_are_where_a_whole_solve_has_them() {
    let (rig, mut dice) = (rig_with("hind_hip", |_| ()), Dice::new(4));
    let (solver, posture, mut pose) = (Solver::new(&rig), dice.posture(&rig), Pose::default());
    solver.solve_legs(&posture, &mut pose);
    // Only these parts of a posture say where the hips are.
    let (mut other, parts) = (dice.posture(&rig), solver.leg_parts().clone());
    (other.pelvis, other.slides) = (posture.pelvis, posture.slides.clone());
    other.goals[parts.goals.clone()].copy_from_slice(&posture.goals[parts.goals]);
    other.turns[parts.turns.clone()].copy_from_slice(&posture.turns[parts.turns]);
    assert!(!rig.legs().is_empty());
    for leg in rig.legs() {
        for &joint in &rig.chains()[leg.chain].joints {
            assert_eq!(pose.frames[joint], solve(&solver, &posture).frames[joint]);
        }
        assert_eq!(solver.chain_root(&other, leg.chain), solver.chain_root(&posture, leg.chain));
    }
}

#[test]
fn every_level_and_any_batch_mates_give_the_bits_of_a_lone_solve() {
    let mut dice = Dice::new(3);
    let mut levels = [SimdLevel::Scalar, SimdLevel::Baseline, SimdLevel::Best]
        .map(|level| (level, Scratch::with_level(level)));
    for kind in [SolverKind::Planar, SolverKind::Fabrik, SolverKind::Ccd] {
        for limits in [vec![], vec![JointLimit::new(joint("stifle"), 0.2, 1.2)]] {
            let rig = rig_with("hind_hip", |leg| (leg.solver, leg.limits) = (Some(kind), limits));
            let solver = Solver::new(&rig);
            let mut postures: Vec<Posture> = (0..61).map(|_| dice.posture(&rig)).collect();
            postures[2].goals.iter_mut().for_each(|goal| goal.reach = Vec3::NAN);
            postures[5].slides = (0..rig.bone_count()).map(|_| dice.vector(0.05)).collect();
            postures[6] = Posture::rest(&rig);
            for (level, scratch) in &mut levels {
                for skipped in [0, 3, 60, 61] {
                    let mut poses = vec![Pose::default(); postures.len() - skipped];
                    solver.solve_batch(scratch, postures[skipped..].iter().zip(&mut poses));
                    for (posture, pose) in postures[skipped..].iter().zip(&poses) {
                        assert_eq!(bits(pose), bits(&solve(&solver, posture)), "{kind:?} at {level:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn matrices_are_those_of_each_joint_alone() {
    let (solver, mut dice) = (Solver::new(&rig()), Dice::new(4));
    let (pose, skeleton) = (solve(&solver, &dice.posture(solver.rig())), solver.rig().skeleton());
    assert!(skeleton.len() > 8 && skeleton.len() % 8 != 0, "whole registers and a part of one");
    let mut matrices = vec![glam::Affine3A::NAN; skeleton.len()];
    solver.matrices(&pose, &mut matrices);
    for (joint, matrix) in matrices.into_iter().enumerate() {
        assert!(matrix.abs_diff_eq(pose.matrix(skeleton, joint), 1e-5), "joint {joint}");
    }
}
