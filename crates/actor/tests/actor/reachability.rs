//! A goal that can be reached is reached, and one that cannot is given up, by every mover. What can be reached is
//! worked out here, by flooding a plan of the room, with none of the navigator's code.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, vec2};
use legwork_actor::{Actor, Errand, Mover, MoverKind, Scratch, Status, World};
use legwork_autorig::{BodyPlan, build_body};
use legwork_gait::Body;
use legwork_nav::{BakeSettings, NavVolume};
use legwork_posture::Solver;
use legwork_surface::{Level, LevelBuilder, PartSettings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{joints, mover, walk_on};

const DT: f32 = 1.0 / 30.0;
/// Several times as long as the longest way through any of these rooms takes.
const MOST_FRAMES: usize = 200 * 30;
/// Half the room's side, and its height, in metres. Legs are 1 m long.
const HALF: f32 = 9.0;
const ROOF: f32 = 5.0;
const START: Vec2 = vec2(0.0, -7.0);
/// The side of a square of the plan.
const SQUARE: f32 = 0.1;
/// No body passes a gap this narrow or this low, in metres.
const TOO_TIGHT: f32 = 0.25;

/// A box that stands on the floor, or hangs from the roof to this height over it.
#[derive(Clone, Copy, Debug)]
struct Block {
    least: Vec2,
    most: Vec2,
    underside: f32,
}

impl Block {
    fn distance(&self, point: Vec2) -> f32 {
        (self.least - point).max(point - self.most).max(Vec2::ZERO).length()
    }
}

/// A wall right across the room, with a doorway under a lintel. The doorway may be of no width or height.
fn partition(z: f32) -> impl Strategy<Value = Vec<Block>> {
    let width = prop_oneof![1 => 0.0..0.2f32, 1 => 0.2..3.0f32, 5 => 3.0..6.0f32];
    let height = prop_oneof![1 => 0.05..0.2f32, 1 => 0.2..3.5f32, 5 => 3.5..4.5f32];
    (-5.0..5.0f32, width, height, 0.05..1.0f32).prop_map(move |(x, width, height, depth)| {
        let edges = [-HALF, x - width / 2.0, x + width / 2.0, HALF];
        let block = |part: usize, underside| Block {
            least: vec2(edges[part], z),
            most: vec2(edges[part + 1].max(edges[part] + 0.01), z + depth),
            underside,
        };
        vec![block(0, 0.0), block(1, height), block(2, 0.0)]
    })
}

fn any_room() -> impl Strategy<Value = Vec<Block>> {
    let underside = prop_oneof![Just(0.0), 0.5..2.5f32];
    let pillar = (-8.0..6.0f32, -4.0..2.0f32, 0.1..2.5f32, 0.1..2.5f32, underside)
        .prop_map(|(x, z, w, d, underside)| Block { least: vec2(x, z), most: vec2(x + w, z + d), underside });
    (partition(-3.5), partition(2.5), prop::collection::vec(pillar, 0..4))
        .prop_map(|(near, far, pillars)| [near, far, pillars].concat())
}

/// Only the floor has grip.
fn level_of(blocks: &[Block]) -> Level {
    let (mut builder, mut slippery) = (LevelBuilder::new(), PartSettings::default());
    slippery.grip = false;
    let mut add = |least: Vec3, most: Vec3, settings| {
        builder.add_box(least.midpoint(most).as_dvec3(), DVec3::from(most - least), settings);
    };
    let corner = Vec3::new(HALF + 1.0, 0.0, HALF + 1.0);
    add(-corner - Vec3::Y, corner, PartSettings::default());
    add(-corner + Vec3::Y * ROOF, corner + Vec3::Y * (ROOF + 1.0), slippery);
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let (centre, half) = (side * (HALF + 0.5), 0.5 * side.abs() + side.zyx().abs() * (HALF + 1.0));
        add(centre - half, centre + half + Vec3::Y * ROOF, slippery);
    }
    for Block { least, most, underside } in blocks {
        add(Vec3::new(least.x, *underside, least.y), Vec3::new(most.x, ROOF, most.y), slippery);
    }
    builder.build().unwrap()
}

/// Whether an upright cylinder gets from the start to the goal.
fn is_joined(blocks: &[Block], goal: Vec2, (radius, height): (f32, f32)) -> bool {
    let side = (2.0 * HALF / SQUARE) as usize;
    let square = |point: Vec2| ((point + HALF) / SQUARE).to_array().map(|at| at as usize);
    let is_free = |[x, z]: [usize; 2]| {
        let point = (vec2(x as f32, z as f32) + 0.5) * SQUARE - HALF;
        point.abs().max_element() < HALF - radius
            && blocks.iter().all(|block| block.underside > height || block.distance(point) > radius)
    };
    let (mut seen, mut front) = (vec![false; side * side], vec![square(START)]);
    while let Some([x, z]) = front.pop() {
        if is_free([x, z]) && !std::mem::replace(&mut seen[x * side + z], true) {
            front.extend([[x + 1, z], [x - 1, z], [x, z + 1], [x, z - 1]]);
        }
    }
    seen[square(goal)[0] * side + square(goal)[1]]
}

/// A mover, and the radius and height of a cylinder that surely has room for it.
fn body_of(kind: usize, seed: u64) -> (Mover, (f32, f32)) {
    let on_gait = |legs| {
        let mut plan = BodyPlan::default();
        plan.legs = legs;
        let solver = Arc::new(Solver::new(&build_body(&plan).unwrap().rig));
        Mover::Gait { body: Arc::new(Body::new(solver).unwrap()), settings: Default::default() }
    };
    match kind {
        0 => (mover(MoverKind::Gait, &walk_on(2)), (0.55, 2.1)),
        1 if seed.is_multiple_of(2) => (mover(MoverKind::Moves, &walk_on(2)), (0.55, 2.1)),
        1 => (mover(MoverKind::Clips, &walk_on(2)), (0.55, 2.1)),
        2 => (mover(MoverKind::Flight, &walk_on(2)), (1.5, 3.4)),
        3 => (on_gait(4), (0.9, 2.0)),
        _ => (on_gait(2 * kind - 2), (1.3, 1.5)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases / 4,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_goal_is_reached_if_there_is_a_way_and_given_up_if_there_is_none(
        blocks in any_room(),
        kind in 0..6usize,
        x in -6.0..6.0f32,
        seed: u64,
    ) {
        let (level, (mover, roomy), mut settings) = (level_of(&blocks), body_of(kind, seed), BakeSettings::default());
        settings.bounds = Some((Vec3::new(-HALF, -0.05, -HALF), Vec3::new(HALF, ROOF, HALF)));
        let (nav, flies) = (NavVolume::bake(&level, &settings).unwrap(), mover.kind() == MoverKind::Flight);
        let goal = Vec3::new(x, if flies { 2.0 } else { 0.0 }, 7.0);
        let mut errand = Errand::visit(vec![goal], 0.9);
        errand.max_slope = (kind < 4).then_some(0.8);
        let start = nav.snap(&level, &mover.agent(&errand), Vec3::new(START.x, 0.3, START.y)).unwrap();
        let (world, mut scratch) = (World::new(&level, &nav), Scratch::default());
        let mut actor = Actor::with_mover(&mover, errand, start, seed, &world, &mut scratch).unwrap();

        let mut still = 0;
        for frame in 0..MOST_FRAMES {
            actor.step(&world, DT, &mut scratch);
            for joint in joints(&actor) {
                let depth = |block: &Block| {
                    (joint.xz() - block.least).min(block.most - joint.xz()).min_element().min(joint.y - block.underside)
                };
                prop_assert!(blocks.iter().all(|block| depth(block) < 0.05), "frame {}: a joint of body {} is in a wall at {}", frame, kind, joint);
            }
            still = if actor.status() == Status::Moving { 0 } else { still + 1 };
            if still > 300 {
                break;
            }
        }
        let (status, miss) = (actor.status(), actor.position().xz().distance(goal.xz()));
        match status {
            Status::Arrived => {
                prop_assert!(miss < 0.3, "it has arrived {} m from its goal", miss);
                prop_assert!(is_joined(&blocks, goal.xz(), (TOO_TIGHT / 2.0, TOO_TIGHT)), "it has gone through a wall");
            }
            Status::Blocked(cause) => prop_assert!(!is_joined(&blocks, goal.xz(), roomy), "there is a way, but {}", cause),
            _ => prop_assert!(false, "it is still {:?} at {}", status, actor.position()),
        }
    }
}
