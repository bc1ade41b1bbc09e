//! Bodies on parts of the level that move, or go away.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec3, vec3};
use legwork_actor::*;
use legwork_footing::Ground;
use legwork_motion::Mix;
use legwork_nav::Spot;
use legwork_skeleton::Frame;
use legwork_surface::{Level, LevelBuilder, Part, PartSettings, Shape};

use crate::support::{DT, mover, walk_on};

const START: Vec3 = Vec3::new(1.0, 0.0, -2.0);

/// A raft whose top is at y = 0, 3 m over a floor.
fn raft() -> (Level, Part) {
    let mut level = LevelBuilder::new();
    level.add_box(DVec3::Y * -3.1, DVec3::new(40.0, 0.2, 40.0), PartSettings::default());
    let (mut level, shape) = (level.build().unwrap(), Shape::cuboid(vec3(12.0, 0.2, 12.0)).unwrap());
    let raft = level.add(&shape, placement(Frame::IDENTITY), PartSettings::default()).unwrap();
    (level, raft)
}

fn placement(deck: Frame) -> Affine3A {
    deck.to_affine() * Affine3A::from_translation(Vec3::Y * -0.1)
}

/// It sails, rises and turns at once.
fn deck(frame: u16) -> Frame {
    let time = f32::from(frame) * DT;
    Frame::new(vec3(1.0, 0.6, 0.5) * time, Quat::from_rotation_y(0.4 * time))
}

/// One on each mover, and one that only plays.
fn riders(level: &Level) -> Vec<Actor> {
    let (world, mut scratch) = (World::unbaked(level), Scratch::default());
    let kinds = [(6, MoverKind::Gait), (2, MoverKind::Gait), (2, MoverKind::Clips), (2, MoverKind::Moves)];
    let mut riders = Vec::from(kinds.map(|(legs, kind)| {
        let (errand, spot) = (Errand::visit(Vec::new(), 0.0), Spot::new(START, Vec3::Y));
        Actor::with_mover(&mover(kind, &walk_on(legs)), errand, spot, 1, &world, &mut scratch).unwrap()
    }));
    let stand = Routine::new(Mix::new(walk_on(2).mix.solver().clone(), Vec::new()).unwrap());
    riders.push(Actor::playing(
        Arc::new(stand),
        Frame::new(START, Quat::IDENTITY),
        0.0,
        1,
        &world,
        &mut scratch,
    ));
    for rider in &mut riders {
        (0..60).for_each(|_| rider.step(&world, DT, &mut scratch));
    }
    riders
}

#[test]
fn whoever_stands_on_a_part_goes_with_it_and_keeps_its_footholds() {
    let ((mut level, raft), mut scratch) = (raft(), Scratch::default());
    let mut riders = riders(&level);
    let before: Vec<(Frame, Vec<_>)> = riders.iter().map(|it| (it.root(), it.feet().collect())).collect();
    for frame in 1..=180 {
        level.place(raft, placement(deck(frame))).unwrap();
        for (index, (rider, (root, feet))) in riders.iter_mut().zip(&before).enumerate() {
            rider.step(&World::unbaked(&level), DT, &mut scratch);
            let aboard = deck(frame).inverse();
            for (foot, first) in rider.feet().zip(feet) {
                let slide = aboard.transform_point(foot.position).distance(first.position);
                assert!(
                    foot.planted == first.planted && slide < 0.005,
                    "rider {index}, frame {frame}: {slide}"
                );
            }
            let own = aboard * rider.root();
            assert!(
                own.position.distance(root.position) < 0.02
                    && own.rotation.angle_between(root.rotation) < 0.02
            );
            assert!(rider.velocity().length() < 0.05, "its own speed is {}", rider.velocity());
        }
    }
}

#[test]
fn steered_clips_walk_on_a_part_as_they_would_on_still_ground() {
    let walk = |moves: bool| {
        let ((mut level, raft), mut scratch) = (raft(), Scratch::default());
        let root = Frame::new(START, Quat::IDENTITY);
        let mut player = Player::new(walk_on(2), root, 0.0, Ground::Surface(&level), &mut scratch);
        player.steer(&level, &Steering::default(), 0.0, &mut scratch);
        let step = |frame: u16| {
            let deck = if moves { deck(frame) } else { Frame::IDENTITY };
            level.place(raft, placement(deck)).unwrap();
            player.steer(&level, &Steering::along(player.root().rotation * Vec3::Z * 1.2), DT, &mut scratch);
            deck.inverse() * player.root() * player.posture().pelvis
        };
        (1..=240).map(step).collect::<Vec<_>>()
    };
    let [still, carried] = [false, true].map(walk);
    let gap = still.iter().zip(&carried).map(|(a, b)| a.position.distance(b.position)).fold(0.0, f32::max);
    assert!(still[239].position.z > 2.0 && gap < 0.03, "{gap} m apart");
}

#[test]
fn whoever_loses_its_ground_falls_with_the_speed_of_that_and_lands() {
    let ((mut level, raft), mut scratch) = (raft(), Scratch::default());
    let mut riders = riders(&level);
    for frame in 1..=180_u16 {
        match frame {
            ..30 => level
                .place(raft, placement(Frame::new(Vec3::X * (2.0 * DT * f32::from(frame)), Quat::IDENTITY))),
            30 => level.remove(raft),
            _ => Ok(()),
        }
        .unwrap();
        for (index, rider) in riders.iter_mut().enumerate() {
            rider.step(&World::unbaked(&level), DT, &mut scratch);
            let is_falling = rider.is_airborne() && rider.planted().all(|planted| !planted);
            assert!(is_falling || !(31..70).contains(&frame), "rider {index} in frame {frame}");
        }
    }
    for (index, rider) in riders.iter().enumerate() {
        let end = rider.root().position;
        assert!(
            !rider.is_airborne() && end.distance(vec3(3.55, -3.0, -2.0)) < 0.3,
            "rider {index} is at {end}"
        );
    }
}

#[test]
fn a_body_that_falls_lands_on_a_lift_that_rises_to_meet_it() {
    let ((mut level, raft), mut scratch) = (raft(), Scratch::default());
    let shape = Shape::cuboid(vec3(6.0, 0.2, 6.0)).unwrap();
    level.add(&shape, Affine3A::from_translation(Vec3::Y * 7.1), PartSettings::default()).unwrap();
    let (errand, spot) = (Errand::visit(Vec::new(), 0.0), Spot::new(Vec3::Y * 7.0, Vec3::NEG_Y));
    let (legs, world) = (mover(MoverKind::Gait, &walk_on(8)), World::unbaked(&level));
    let mut actor = Actor::with_mover(&legs, errand, spot, 1, &world, &mut scratch).unwrap();
    actor.let_go(&world, &mut scratch).unwrap();
    let mut footholds = [None; 8];
    for frame in 1..=180 {
        level.place(raft, placement(deck(frame))).unwrap();
        actor.step(&World::unbaked(&level), DT, &mut scratch);
        for (foot, foothold) in actor.feet().zip(&mut footholds) {
            let aboard = deck(frame).inverse_transform_point(foot.position);
            assert!(aboard.y > -0.01, "a foot is in the lift in frame {frame}");
            *foothold = foot.planted.then(|| foothold.unwrap_or(aboard));
            let is_held = foothold.is_none_or(|first| first.distance(aboard) < 0.005 && aboard.y < 0.01);
            assert!(is_held, "in frame {frame} a foot has gone from {foothold:?} to {aboard}");
        }
    }
    assert!(footholds.iter().all(Option::is_some));
}

#[test]
fn an_edited_posture_makes_nobody_think_that_its_ground_has_gone() {
    let climb = |crouch: f32| {
        let ((mut level, _), mut scratch) = (raft(), Scratch::default());
        let mut add = |size: Vec3, at: Vec3| {
            level.add(&Shape::cuboid(size).unwrap(), Affine3A::from_translation(at), PartSettings::default())
        };
        add(vec3(4.0, 1.0, 1.5), vec3(1.0, 0.5, 1.0)).unwrap();
        let pebble = add(Vec3::splat(0.1), Vec3::ZERO).unwrap();
        let (hexapod, spot) = (mover(MoverKind::Gait, &walk_on(6)), Spot::new(START, Vec3::Y));
        let (errand, world) = (Errand::steer(Vec3::Z * 2.0), World::unbaked(&level));
        let mut actor = Actor::with_mover(&hexapod, errand, spot, 1, &world, &mut scratch).unwrap();
        actor.set_crouch(crouch, &mut scratch);
        let step = |_| {
            // Something changes near it in every frame, out of its way inside the raft.
            let under = actor.root().position.with_y(-0.1);
            level.place(pebble, Affine3A::from_translation(under)).unwrap();
            actor.step(&World::unbaked(&level), 0.1, &mut scratch);
            actor.root()
        };
        Vec::from_iter((0..50).map(step))
    };
    let upright = climb(0.0);
    assert!(upright.iter().any(|root| root.position.y > 0.8), "it climbs the block");
    assert_eq!(climb(0.1), upright);
}
