//! Clips as a game uses them: steered over its own ground, sent on errands, and played above a gait.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use legwork_actor::*;
use legwork_autorig::{BodyPlan, build_body};
use legwork_clearance::Clearance;
use legwork_footing::Ground;
use legwork_gait::{Body, GaitSettings};
use legwork_nav::{BakeSettings, NavVolume, Spot};
use legwork_posture::Posture;
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{Hit, Level, LevelBuilder, Part, PartSettings, Surface};

use crate::support::{DT, KINDS, YARD, mover, spawn, walk_on};

fn place(routine: &Routine, root: Frame, posture: &Posture, joint: &str) -> Vec3 {
    let (solver, mut pose) = (routine.mix.solver(), Pose::default());
    solver.solve(posture, &mut pose);
    root.transform_point(pose.frames[solver.rig().skeleton().named(joint).next().unwrap()].position)
}

fn yard() -> (Level, NavVolume) {
    let mut level = LevelBuilder::new();
    level.add_box(DVec3::Y * -0.1, DVec3::new(8.0, 0.2, 8.0), PartSettings::default());
    let level = level.build().unwrap();
    let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.0)).unwrap();
    (level, nav)
}

/// How far the pelvis of a captured walk sinks, at the most, when it is steered along +Z at `speed` of the time.
fn deepest_dip(level: &Level, speed: impl Fn(f32) -> f32) -> f32 {
    let (routine, mut scratch) = (walk_on(2), Scratch::default());
    let mut player = Player::new(routine.clone(), Frame::IDENTITY, 0.0, Ground::Surface(level), &mut scratch);
    let mut heights = Vec::new();
    for frame in 0..60 * 3 {
        let steering = legwork_gait::Steering::along(Vec3::Z * speed(frame as f32 * DT));
        player.steer(level, &steering, DT, &mut scratch);
        heights.push(place(&routine, player.root(), player.posture(), "pelvis").y);
    }
    heights.iter().fold(f32::MIN, |a, &b| a.max(b)) - heights.iter().fold(f32::MAX, |a, &b| a.min(b))
}

#[test]
fn a_walk_that_is_checked_at_any_moment_of_its_first_steps_does_not_lunge() {
    let (level, _) = yard();
    for moment in 1..12 {
        let speed = |time: f32| if time < 0.1 * moment as f32 { 1.5 } else { 0.02 };
        let dip = deepest_dip(&level, speed);
        assert!(dip < 0.1, "checked at {moment} tenths of a second, it dips by {dip}");
    }
}

/// A game's own ground, which rises 1 in 4 along +Z.
struct Hill;

impl Surface for Hill {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let normal = Vec3::new(0.0, 4.0, -1.0).normalize();
        let (above, below) = (from.dot(normal), to.dot(normal));
        let point = from.lerp(to, above / (above - below));
        (above * below < 0.0).then(|| Hit::new(point, normal, point.distance(from), Part(0)))
    }

    fn nearest(&self, _: Vec3, _: f32) -> Option<Hit> {
        None
    }
}

#[test]
fn a_steered_player_climbs_a_games_own_hill_and_four_legs_pitch_with_it() {
    for (legs, pitch) in [(2, -0.2..-0.05), (4, 0.17..0.3)] {
        let mut scratch = Scratch::default();
        let mut player =
            Player::new(walk_on(legs), Frame::IDENTITY, 0.0, Ground::Surface(&Hill), &mut scratch);
        let mut mean_pitch = 0.0;
        for frame in 0..420 {
            player.steer(&Hill, &Steering::along(Vec3::Z * 0.8), DT, &mut scratch);
            mean_pitch += f32::from(frame >= 220) * (player.posture().pelvis.rotation * Vec3::Z).y / 200.0;
        }
        let end = player.root().position;
        assert!((end.z - 5.4).abs() < 0.25 && (end.y - end.z / 4.0).abs() < 0.12, "{legs}: {end}");
        assert!(pitch.contains(&mean_pitch), "{legs}: {mean_pitch}");
    }
}

#[test]
fn wild_steering_and_frame_times_leave_a_player_finite_and_on_its_feet() {
    let (routine, mut scratch, mut random) = (walk_on(2), Scratch::default(), fastrand::Rng::with_seed(1));
    let mut player = Player::new(routine.clone(), Frame::IDENTITY, 0.3, Ground::Surface(&Hill), &mut scratch);
    let mut steering = Steering::default();
    for frame in 0..3000 {
        if frame % 40 == 0 {
            let speed = random.choice([0.0, 0.3, 1.3, 1.3, 2.0, f32::NAN, f32::INFINITY]).unwrap();
            steering =
                Steering::along(Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5).normalize() * speed);
        }
        let dt = if frame % 97 == 0 { random.choice([0.0, -1.0, f32::NAN, 0.1]).unwrap() } else { DT };
        player.steer(&Hill, &steering, dt, &mut scratch);
        let head = place(&routine, player.root(), player.posture(), "head");
        assert!((1.2..1.8).contains(&(head.y - head.z / 4.0)), "frame {frame}: {head}");
    }
}

#[test]
fn an_actor_on_clips_can_be_sent_back() {
    let ((level, nav), clips, mut scratch) =
        (yard(), mover(MoverKind::Clips, &walk_on(2)), Scratch::default());
    let (world, errand) = (World::new(&level, &nav), Errand::visit(vec![Vec3::X * 2.0], 1.0));
    let start = nav.snap(&level, &clips.agent(&errand), Vec3::Y * 0.1).unwrap();
    let mut actor = Actor::with_mover(&clips, errand, start, 1, &world, &mut scratch).unwrap();
    for goal in [Vec3::X * 2.0, Vec3::X * -1.0] {
        actor.send(Errand::visit(vec![goal], 1.0), &world, &mut scratch).unwrap();
        (0..420).for_each(|_| actor.step(&world, DT, &mut scratch));
        assert_eq!(actor.status(), Status::Arrived);
        assert!(actor.root().position.distance(goal) < 0.1);
        assert!(actor.planted().all(|planted| planted));
    }
}

#[test]
fn a_walker_plays_above_its_legs_and_holds_a_moving_point() {
    let ((level, nav), routine, mut scratch) = (yard(), walk_on(4), Scratch::default());
    let (world, errand) = (World::new(&level, &nav), Errand::visit(vec![Vec3::Z * 3.0], 0.8));
    let (solver, gait) = (routine.mix.solver(), GaitSettings::default());
    let body = Arc::new(Body::new(solver.clone()).unwrap());
    let start = nav.snap(&level, &Actor::agent(&body, &errand), Vec3::Y * 0.1).unwrap();
    let mut actor = Actor::new(body, &gait, errand, start, 1, &world, &mut scratch).unwrap();
    actor.play(routine.clone(), 0.0);
    let arm = solver.rig().node_named("left_arm").unwrap();
    actor.goals_mut().extend(LimbGoal::reach(solver.rig(), arm, Vec3::ZERO));
    for _ in 0..120 {
        let target = place(&routine, actor.root(), actor.posture(), "head") + Vec3::new(0.3, -0.2, 0.3);
        actor.goals_mut()[0].target = target;
        actor.step(&world, DT, &mut scratch);
        assert!(place(&routine, actor.root(), actor.posture(), "left_hand").distance(target) < 0.002);
    }
}

#[test]
fn a_speed_that_is_negative_or_not_finite_counts_as_none() {
    let ((level, nav), routine, mut scratch) = (yard(), walk_on(2), Scratch::default());
    let (world, start) = (World::new(&level, &nav), Spot::new(Vec3::ZERO, Vec3::Y));
    let target = Arc::new(Target::new(Spot::new(Vec3::Z * 2.0, Vec3::Y), Default::default(), 1.0));
    for (speed, kind) in
        [-1.0, f32::NAN, f32::INFINITY].into_iter().flat_map(|speed| KINDS.map(|kind| (speed, kind)))
    {
        for errand in [Errand::visit(vec![Vec3::X * 2.0], speed), Errand::chase(target.clone(), speed)] {
            let mut actor =
                Actor::with_mover(&mover(kind, &routine), errand, start, 1, &world, &mut scratch).unwrap();
            (0..30).for_each(|_| actor.step(&world, DT, &mut scratch));
            assert!(actor.position().with_y(0.0).length() < 0.05, "{kind:?} at {speed}");
        }
    }
}

#[test]
fn a_swinging_foot_passes_the_planted_one_with_room_however_the_body_turns() {
    let (routine, mut scratch) = (walk_on(2), Scratch::default());
    let (rig, start) = (routine.mix.solver().rig(), Frame::new(Vec3::new(-14.0, 0.0, -20.0), Quat::IDENTITY));
    // The least distance between the ankles over the ground, with a turn by `angle` every 1.3 s.
    let mut closest = |angle: f32| {
        let mut player = Player::new(routine.clone(), start, 0.0, Ground::Flat, &mut scratch);
        let gaps = (0..900).map(|frame| {
            let (aside, ahead) = libm::sincosf(angle * f32::from(frame / 78 % 2 == 1));
            player.steer(&YARD.0, &Steering::along(Vec3::new(aside, 0.0, ahead) * 1.2), DT, &mut scratch);
            let mut pose = Pose::default();
            routine.mix.solver().solve(player.posture(), &mut pose);
            let [left, right] = [0, 1].map(|leg| *rig.chains()[rig.legs()[leg].chain].joints.last().unwrap());
            (pose.frames[left].position - pose.frames[right].position).with_y(0.0).length()
        });
        gaps.fold(f32::MAX, f32::min)
    };
    let straight = closest(0.0);
    for angle in [-1.5, -0.8, -0.4, 0.4, 0.8, 1.5] {
        let gap = closest(angle);
        assert!(gap > 0.9 * straight.min(0.11), "{gap} in turns of {angle}, and {straight} on the straight");
    }
}

#[test]
fn steps_that_are_ended_together_give_the_bits_of_steps_alone() {
    // So stout that its arms have to be swung out.
    let (mut plan, mut routine) = (BodyPlan::default(), Routine::clone(&walk_on(2)));
    (plan.legs, plan.arms, plan.girth) = (2, 2, 2.0);
    let clearance = Clearance::fit(routine.mix.solver().clone(), &build_body(&plan).unwrap().model);
    routine.clearance = Some(Arc::new(clearance));
    let (routine, world, mut scratch) = (Arc::new(routine), crate::support::yard(), Scratch::default());
    // Each passes close by the pillar, so that its skin is guarded too.
    let steered = |(seed, kind): (u64, MoverKind)| {
        let errand = Errand::visit(vec![Vec3::new(1.2, 0.0, 4.0)], 0.6 + 0.1 * seed as f32);
        spawn(&mover(kind, &routine), errand, Vec3::new(0.5, 0.0, -2.0), seed)
    };
    let mut alone = Vec::from_iter((0..).zip([MoverKind::Clips; 9].into_iter().chain(KINDS)).map(steered));
    let root = Frame::new(Vec3::X * 9.0, Quat::IDENTITY);
    alone.insert(3, Actor::playing(routine.clone(), root, 0.3, 0, &world, &mut scratch));
    // One sets off with an arm against the pillar, and one crouches.
    let (clips, beside) = (mover(MoverKind::Clips, &routine), Spot::new(Vec3::new(1.2, 0.0, -0.5), Vec3::Y));
    let errand = Errand::steer(Vec3::Z);
    alone.insert(0, Actor::with_mover(&clips, errand, beside, 0, &world, &mut scratch).unwrap());
    alone[1].set_crouch(0.3, &mut scratch);
    let mut together = Vec::from_iter(alone.iter().map(|actor| (actor.clone(), Pose::default())));
    let (mut solved, mut pose) = (vec![0; alone.len()], Pose::default());
    for _ in 0..240 {
        for (alone, (together, _)) in alone.iter_mut().zip(&mut together) {
            alone.step(&world, DT, &mut scratch);
            together.defer(&YARD.0);
            together.step(&world, DT, &mut scratch);
        }
        Actor::settle(&mut together, |(actor, pose)| (actor, pose), &YARD.0, &mut scratch);
        for ((alone, (together, settled)), solved) in alone.iter().zip(&together).zip(&mut solved) {
            assert_eq!((alone.root(), alone.posture()), (together.root(), together.posture()));
            alone.solver().solve(alone.posture(), &mut pose);
            assert!(!together.is_solved() || *settled == pose);
            *solved += usize::from(together.is_solved());
            assert!(alone.feet().eq(together.feet()));
        }
    }
    assert!((1..240).contains(&solved[0]), "one is solved again while it gives way to a wall: {solved:?}");
    assert_eq!([solved[1], solved[4]], [0, 240], "always if it crouches, and never if it only plays");
}
