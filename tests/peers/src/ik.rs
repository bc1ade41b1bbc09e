//! Limbs that reach from rest for goals within their range.

use std::hint::black_box;

use glam::{Quat, Vec3};
use legwork_ik::{Chain, Method, Outcome, TwoBone, TwoBoneSolution};
use rebirth_ik as rebirth;

use crate::table::{Figure::Seconds, Target, alone, compare};
use crate::{Data, Result, race};

const GOALS: usize = 1024;
/// Passes over the goals in a round, which makes it long enough to time.
const PASSES: usize = 10;
const ROUNDS: usize = 9;
/// In metres, on a limb of about one.
const TOLERANCE: f32 = 1e-3;
/// Enough that the peer always stops at the tolerance.
const MOST_SWEEPS: u32 = 200;

/// Below the hip, at 0.4 to 0.9 m.
fn goals() -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    let goal = |_| {
        let direction = Vec3::new(random.f32() - 0.5, -random.f32() - 0.2, random.f32() - 0.5);
        direction.normalize() * (0.4 + 0.5 * random.f32())
    };
    (0..GOALS).map(goal).collect()
}

fn passes(mut work: impl FnMut()) -> impl FnMut() {
    move || (0..PASSES).for_each(|_| work())
}

fn per_limb(seconds: f64) -> crate::table::Figure {
    Seconds(seconds / (GOALS * PASSES) as f64)
}

fn theirs(point: Vec3) -> rebirth::Vec3 {
    rebirth::Vec3::new(point.x, point.y, point.z)
}

pub fn two_bone(_: &Data) -> Result {
    let points = [Vec3::ZERO, Vec3::new(0.0, -0.48, 0.14), Vec3::new(0.0, -0.96, 0.0)];
    let limbs: Vec<_> = goals().into_iter().map(|goal| TwoBone::new(points, Vec3::X, goal)).collect();
    let mut solutions = vec![TwoBoneSolution::default(); GOALS];
    let mut batched = passes(|| TwoBone::solve_batch(&limbs, black_box(&mut solutions)));
    let [time] = race::fastest(ROUNDS, [&mut batched]);
    alone("Two-bone IK with rotations, batched", per_limb(time));
    Ok(())
}

pub fn fabrik(_: &Data) -> Result {
    let rest = [(0.0, 0.0), (-0.36, 0.17), (-0.71, 0.13), (-0.92, 0.0)].map(|(y, z)| Vec3::new(0.0, y, z));
    let (chain, goals) = (Chain::new(&rest)?.with_method(Method::Fabrik)?, goals());
    let batched = |with_rotations: bool| {
        let (mut points, mut turns) = (vec![Vec3::ZERO; 4 * GOALS], vec![Quat::IDENTITY; 3 * GOALS]);
        let (chain, goals, mut outcomes) = (&chain, &goals, vec![Outcome::default(); GOALS]);
        passes(move || {
            chain.solve_batch(goals, black_box(&mut points), &mut outcomes);
            if with_rotations {
                chain.rotations_batch(&points, &outcomes, black_box(&mut turns));
            }
            assert!(outcomes.iter().all(|outcome| outcome.shortfall <= TOLERANCE));
        })
    };
    let mut singly = passes(|| {
        for &goal in &goals {
            assert!(chain.solve(goal, black_box(&mut [Vec3::ZERO; 4])).shortfall <= TOLERANCE);
        }
    });
    let tabled = chain.clone().with_table();
    let mut looking_up = passes(|| {
        for &goal in &goals {
            let mut points = [Vec3::ZERO; 4];
            tabled.offsets(goal, Vec3::ZERO, black_box(&mut points));
            assert!(points[3].distance_squared(goal) <= TOLERANCE * TOLERANCE);
        }
    });

    let (rest, mut lengths) = (rest.map(theirs), [0.0; 3]);
    rebirth::segment_lengths(&rest, &mut lengths);
    let mut their_points = passes(|| {
        for &goal in &goals {
            let mut points = rest;
            let result =
                rebirth::solve_chain(black_box(&mut points), &lengths, theirs(goal), MOST_SWEEPS, TOLERANCE);
            assert!(result.error <= TOLERANCE);
        }
    });

    let mut skeleton = rebirth::Skeleton::new();
    let mut joints = vec![skeleton.add_root(rest[0])];
    for bone in 0..3 {
        joints.push(skeleton.add_child(joints[bone], rest[bone + 1] - rest[bone]));
    }
    skeleton.set_effector(joints[3], rebirth::Effector::new(rest[3]));
    let (max_iterations, tolerance) = (MOST_SWEEPS, TOLERANCE);
    let config = rebirth::Config { max_iterations, tolerance, joint_rotations: true, ..Default::default() };
    let mut solver = rebirth::Fabrik::new(&skeleton, config);
    let offsets: Vec<_> = skeleton.nodes().iter().map(|node| node.position).collect();
    let mut their_rotations = passes(|| {
        for &goal in &goals {
            for (&joint, &offset) in joints.iter().zip(&offsets) {
                let node = skeleton.node_mut(joint);
                (node.position, node.rotation) = (offset, rebirth::Quat::IDENTITY);
            }
            skeleton.set_target(joints[3], theirs(goal));
            assert!(solver.solve(black_box(&mut skeleton)).converged);
        }
    });

    let [points, peer, rotations, turning_peer, single, looked_up] = race::fastest(
        ROUNDS,
        [
            &mut batched(false),
            &mut their_points,
            &mut batched(true),
            &mut their_rotations,
            &mut singly,
            &mut looking_up,
        ],
    )
    .map(per_limb);
    compare("FABRIK, 3 bones, batched", points, ("rebirth-ik", peer), Target::AtMost(0.5));
    compare("The same with rotations", rotations, ("rebirth-ik", turning_peer), Target::AtMost(0.5));
    compare("FABRIK, 3 bones, one at a time", single, ("rebirth-ik", peer), Target::AtMost(1.0));
    compare("The same from the chain's table", looked_up, ("rebirth-ik", peer), Target::None);
    Ok(())
}
