//! The solver's hot paths, on a body of 67 joints with eight three-bone legs. One item is one actor or limb.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use glam::{Affine3A, Quat, Vec3};
use legwork_ik::{Chain, Method, Outcome, TwoBone, TwoBoneSolution};
use legwork_posture::{Goal, Posture, Scratch, Solver};
use legwork_skeleton::*;

const COUNT: usize = 256;

fn main() {
    divan::main();
}

fn rig() -> Rig {
    let mut joints = vec![Joint::new("pelvis", None, Transform::IDENTITY)];
    let mut draft = RigDraft::default();
    draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
    let offsets = [(0.1, 0.0), (0.25, 0.2), (0.3, -0.25), (0.08, -0.3)].map(|(x, y)| Vec3::new(x, y, 0.0));
    for limb in 0..17 {
        let first = joints.len();
        for (place, &offset) in offsets.iter().enumerate().take(67 - first) {
            let parent = if place == 0 { 0 } else { first + place - 1 };
            joints.push(Joint::new("", Some(parent), Transform::from_translation(offset)));
        }
        let kind = NodeKind::Limb(if limb < 8 { LimbKind::Leg } else { LimbKind::Other });
        draft.add(Node::new(limb.to_string(), kind, Some(0), (first..joints.len()).collect()));
    }
    Rig::new(Skeleton::new(joints).unwrap(), draft).unwrap()
}

fn reach(index: usize) -> Vec3 {
    Vec3::new(0.3 + 0.5 * index as f32 / COUNT as f32, -0.4, 0.1)
}

/// Actors whose first `reaching` legs have goals.
fn postures(rig: &Rig, reaching: usize) -> Vec<Posture> {
    let posture = |actor: usize| {
        let mut posture = Posture::rest(rig);
        posture.turns.fill(Quat::from_rotation_y(actor as f32));
        for goal in &mut posture.goals[1..=reaching] {
            (goal.reach, goal.weight) = (reach(actor), 1.0);
        }
        posture
    };
    (0..COUNT).map(posture).collect()
}

#[divan::bench(args = [0, 2, 8])]
fn one_by_one(bencher: Bencher, reaching: usize) {
    let solver = Solver::new(&rig());
    let (postures, mut poses) = (postures(solver.rig(), reaching), vec![Pose::default(); COUNT]);
    bencher.counter(ItemsCount::new(COUNT)).bench_local(|| {
        postures.iter().zip(&mut poses).for_each(|(posture, pose)| solver.solve(posture, pose));
    });
}

#[divan::bench(args = [0, 2, 8])]
fn batched(bencher: Bencher, reaching: usize) {
    let (solver, mut scratch) = (Solver::new(&rig()), Scratch::default());
    let (postures, mut poses) = (postures(solver.rig(), reaching), vec![Pose::default(); COUNT]);
    bencher
        .counter(ItemsCount::new(COUNT))
        .bench_local(|| solver.solve_batch(&mut scratch, postures.iter().zip(&mut poses)));
}

#[divan::bench]
fn chain_points(bencher: Bencher) {
    let solver = Solver::new(&rig());
    let (mut goal, mut points) = (Goal::rest(&solver.rig().chains()[1]), [Vec3::ZERO; 4]);
    bencher.counter(ItemsCount::new(COUNT)).bench_local(|| {
        for index in 0..COUNT {
            (goal.reach, goal.weight) = (reach(index), 1.0);
            black_box(solver.chain_points(1, black_box(&goal), None, black_box(&mut points)));
        }
    });
}

#[divan::bench]
fn two_bones_batched(bencher: Bencher) {
    let points = [Vec3::ZERO, Vec3::new(0.4, 0.3, 0.0), Vec3::X * 0.8];
    let limbs: Vec<TwoBone> =
        (0..COUNT).map(|index| TwoBone::new(points, Vec3::NEG_Z, reach(index))).collect();
    let mut solutions = vec![TwoBoneSolution::default(); COUNT];
    bencher
        .counter(ItemsCount::new(COUNT))
        .bench_local(|| TwoBone::solve_batch(&limbs, black_box(&mut solutions)));
}

#[divan::bench(args = [Method::Planar, Method::Fabrik, Method::Ccd])]
fn three_bones_batched(bencher: Bencher, method: Method) {
    let chain = Chain::new(&rig().chains()[1].points).unwrap().with_method(method).unwrap();
    let goals: Vec<Vec3> = (0..COUNT).map(reach).collect();
    let (mut points, mut outcomes) = (chain.points().repeat(COUNT), vec![Outcome::default(); COUNT]);
    bencher
        .counter(ItemsCount::new(COUNT))
        .bench_local(|| chain.solve_batch(&goals, black_box(&mut points), &mut outcomes));
}

#[divan::bench]
fn matrices(bencher: Bencher) {
    let solver = Solver::new(&rig());
    let (pose, mut matrices) = (Pose::rest(solver.rig().skeleton()), [Affine3A::IDENTITY; 67]);
    bencher.bench_local(|| solver.matrices(black_box(&pose), black_box(&mut matrices)));
}
