//! A game steers frame by frame, with no path.

use glam::{Affine3A, Quat, Vec3};
use legwork_gait::{GaitSettings, Place, Steering};
use legwork_skeleton::Frame;

use crate::yard::*;

/// Walks straight on until it is back on its feet the right way up, having been upside down.
fn lap(walk: &mut Walk, level: &dyn legwork_surface::Surface) {
    let up = |walk: &Walk| (walk.walker.carriage().rotation * Vec3::Y).y;
    for is_done in [|up| up < -0.99, |up| up > 0.999] {
        while !is_done(up(walk)) {
            walk.go_ahead(level, DT, 1.0);
            assert!(walk.feet.len() < 2400 && walk.refusal.is_none(), "stuck at {}", walk.walker.position());
        }
    }
}

#[test]
fn a_lap_of_a_room_and_of_a_cube_ends_on_the_same_heading() {
    for level in [boxes(&[([0.0, 2.5, 0.0], [9.0, 5.0, 6.0])]), boxes(&[([0.0, -1.5, 0.0], [9.0, 3.0, 3.0])])]
    {
        let mut walk = Walk::new(body(8, 3), &GaitSettings::default(), &level);
        lap(&mut walk, &level);
        assert!((walk.walker.carriage().rotation * Vec3::Z).z > 0.999);
        assert!(walk.worst_pop() < 0.08 && walk.fewest_down() >= 3, "popped by {}", walk.worst_pop());
    }
}

#[test]
fn a_long_body_bends_over_an_edge() {
    let cube = boxes(&[([0.0, -5.0, 0.0], [10.0; 3])]);
    let mut walk = Walk::new(body(24, 3), &GaitSettings::default(), &cube);
    walk.go_ahead(&cube, 8.0, 0.7);
    let normals: Vec<Vec3> = walk.walker.feet().filter(|foot| foot.planted).map(|foot| foot.normal).collect();
    let on = |face: Vec3| normals.iter().filter(|normal| normal.dot(face) > 0.99).count();
    assert!(
        on(Vec3::Y) >= 3 && on(Vec3::Z) >= 3,
        "{} feet on top and {} on the side",
        on(Vec3::Y),
        on(Vec3::Z)
    );
}

#[test]
fn it_ducks_under_a_low_roof_and_stays_the_right_way_up() {
    let level = boxes(&[([0.0, -0.5, 0.0], [20.0, 1.0, 20.0]), ([0.0, 2.05, 4.0], [8.0, 3.0, 3.0])]);
    let mut walk = Walk::new(body(8, 3), &GaitSettings::default(), &level);
    walk.go(&level, 13.0, |walker| {
        assert!((walker.carriage().rotation * Vec3::Y).y > 0.999, "tilted at {}", walker.position());
        Steering::along(Vec3::Z * 0.7)
    });
    let centres = walk.centres();
    // The hips drop to 0.42 of the 0.55 m of headroom, and bob a little above that.
    assert!(centres.iter().filter(|centre| (3.0..5.0).contains(&centre.z)).all(|centre| centre.y < 0.25));
    assert!(centres[centres.len() - 1].z > 8.8 && centres[centres.len() - 1].y > 0.44);
}

#[test]
fn it_turns_on_the_spot_and_walks_sideways() {
    for legs in [2, 4, 8] {
        let deck = Deck::new();
        let mut walk = Walk::new(body(legs, 3), &frozen(&body(legs, 3)), &deck);
        let facing_x = |velocity| {
            let mut steering = Steering::along(velocity);
            steering.facing = Some(Vec3::X);
            steering
        };
        walk.go(&deck, 4.0, |_| facing_x(Vec3::ZERO));
        assert!(
            walk.walker.position().with_y(0.0).length() < 0.005,
            "{legs} legs drifted to {}",
            walk.walker.position()
        );
        assert!((walk.walker.carriage().rotation * Vec3::Z).x > 0.999, "{legs} legs");
        walk.go(&deck, 5.0, |_| facing_x(Vec3::Z * 0.4));
        assert!(walk.walker.position().z > 1.9, "{legs} legs got to {}", walk.walker.position());
        assert!(
            (walk.walker.carriage().rotation * Vec3::Z).x > 0.999 && walk.worst_slide() == 0.0,
            "{legs} legs"
        );
    }
}

#[test]
fn feet_stay_put_on_a_platform_that_travels_and_turns() {
    let deck = Deck::new();
    let placed = |time: f32| {
        Affine3A::from_rotation_translation(
            Quat::from_rotation_y(0.5 * time),
            Vec3::new(2.0, 0.5, 0.0) * time,
        )
    };
    deck.placement.set(Some(placed(0.0)));
    let mut walk = Walk::new(body(6, 3), &GaitSettings::default(), &deck);
    for frame in 1..=240 {
        deck.placement.set(Some(placed(frame as f32 * DT)));
        walk.go_ahead(&deck, DT, if frame > 60 { 0.7 } else { 0.0 });
    }
    for (frame, feet) in walk.feet.iter_mut().enumerate() {
        feet.iter_mut().for_each(|foot| {
            foot.position = placed(frame as f32 * DT).inverse().transform_point3(foot.position)
        });
    }
    // Not zero, as on a still floor: carrying a foot to the world and back rounds it.
    assert!(walk.worst_slide() < 1e-5, "slid by {}", walk.worst_slide());
    let aboard = placed(4.0).inverse().transform_point3(walk.walker.position());
    assert!(aboard.x.abs() < 0.01 && (1.95..2.1).contains(&aboard.z), "it is at {aboard} on the platform");
}

#[test]
fn legs_follow_a_body_that_the_game_moves() {
    let deck = Deck::new();
    let mut walk = Walk::new(body(8, 3), &GaitSettings::default(), &deck);
    for frame in 1..=300 {
        let turn = Quat::from_rotation_y(0.3 * frame as f32 * DT);
        let root = Frame::new(Vec3::X * 3.0 - turn * Vec3::X * 3.0, turn);
        walk.walker.follow(&deck, root, DT);
        walk.note(&deck);
        assert!(walk.walker.root().position.with_y(0.0).distance(root.position) < 1e-3);
    }
    assert!(walk.worst_slide() == 0.0 && walk.fewest_down() >= 3 && walk.worst_pop() < 0.08);
    assert!((0..8).all(|leg| walk.landings(leg, 0).len() >= 5));
}

#[test]
fn a_teleport_stands_it_on_the_new_surface_at_once() {
    let room = boxes(&[([0.0, 2.5, 0.0], [9.0, 5.0, 9.0])]);
    let mut walk = Walk::new(body(8, 3), &GaitSettings::default(), &room);
    walk.go_ahead(&room, 1.0, 1.0);
    walk.walker.teleport(&room, Place::new(Vec3::Y * 5.0, Vec3::NEG_Y, Vec3::X)).unwrap();
    walk.note(&room);
    assert!(walk.walker.feet().all(|foot| foot.planted && (foot.position.y - 5.0).abs() < 1e-4));
}
