//! A player's character, which goes by a wanted velocity.

use glam::Vec3;
use legwork_stage::{ActorId, Event, MoverKind, Order, Stage, Status, Trip, Way};

use crate::{FPS, pelvis, yard};

/// A block of 3 m, from z = 4 to 7, and a spider on its way there.
const BLOCK: &str = "[[level]]\nbox = [20, 3, 3]\nat = [0, 1.5, 5.5]
    [character.spider]\nbuild = { legs = 8 }
    [[actor]]\nname = 'spider'\ncharacter = 'spider'\nat = [5, 0, 0]\nwalk = { to = [[5, 0, 1]] }";

/// Gives the order in every frame, as a game would, and tells where the pelvis was in each.
fn steer(stage: &mut Stage, id: ActorId, trip: &Trip, seconds: usize) -> Vec<Vec3> {
    let frame = |_| {
        stage.order(id, Order::Go(trip.clone())).unwrap();
        stage.step_by(1.0 / FPS as f32);
        assert!(stage.events().all(|event| event != (id, Event::Arrived)));
        pelvis(stage.actor(id).unwrap())
    };
    (0..seconds * FPS).map(frame).collect()
}

fn at(velocity: Vec3) -> Trip {
    Trip::new(Way::Steer(velocity))
}

#[test]
fn every_mover_takes_a_wanted_velocity_and_stops_without_one() {
    for mover in [MoverKind::Gait, MoverKind::Clips, MoverKind::Moves, MoverKind::Flight] {
        let (mut stage, man) = yard("");
        steer(&mut stage, man, &at(Vec3::ZERO), 1);
        stage.order(man, Order::Mover(mover)).unwrap();
        let way = steer(&mut stage, man, &at(Vec3::X * 1.2), 6);
        let velocity = (way[6 * FPS - 1] - way[4 * FPS - 1]) / 2.0;
        assert!(velocity.distance(Vec3::X * 1.2) < 0.15, "{mover:?}: {velocity}");
        assert_eq!(stage.actor(man).unwrap().status(), Status::Moving);

        let way = steer(&mut stage, man, &at(Vec3::ZERO), 3);
        assert!(way[3 * FPS - 1].distance(way[2 * FPS]) < 0.1, "{mover:?}");
        assert_eq!(stage.actor(man).unwrap().status(), Status::Arrived);
        assert!(stage.order(man, Order::Go(at(Vec3::NAN))).is_err());
    }
}

#[test]
fn one_held_direction_carries_a_climber_over_a_block() {
    let (mut stage, _) = yard(BLOCK);
    let spider = stage.find("spider").unwrap();
    let way = steer(&mut stage, spider, &at(Vec3::Z * 1.2), 14);
    let end = way[way.len() - 1];
    assert!(
        way.iter().any(|at| at.y > 3.1) && end.z > 8.0 && end.y < 1.0 && (end.x - 5.0).abs() < 1.5,
        "{end}"
    );
}

#[test]
fn no_mover_is_steered_through_a_wall_or_off_the_floor() {
    for mover in [MoverKind::Gait, MoverKind::Clips, MoverKind::Moves, MoverKind::Flight] {
        let (mut stage, man) = yard(&BLOCK.replace("[20, 3, 3]", "[20, 12, 3]"));
        steer(&mut stage, man, &at(Vec3::ZERO), 1);
        stage.order(man, Order::Mover(mover)).unwrap();
        let mut trip = at(Vec3::Z * 1.5);
        let way = steer(&mut stage, man, &trip, 7);
        assert!(
            way.iter().all(|at| at.z < 3.95) && way[way.len() - 1].z > 2.0,
            "{mover:?}: {:?}",
            way.last()
        );
        if mover != MoverKind::Flight {
            stage.order(man, Order::Teleport { point: Vec3::X * -9.0, heading: Some(Vec3::NEG_X) }).unwrap();
            trip.way = Way::Steer(Vec3::X * -1.5);
            let end = steer(&mut stage, man, &trip, 5).pop().unwrap();
            assert!((-12.05..-11.0).contains(&end.x) && end.y > 0.7, "{mover:?}: {end}");
        }
    }
}
