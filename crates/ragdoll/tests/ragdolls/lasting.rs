//! A world that runs for long, in a level that changes.

use allocation_counter::measure;
use glam::{Affine3A, DVec3, Quat, Vec3};
use legwork_ragdoll::{Physicalize, Physics};
use legwork_skeleton::Frame;
use legwork_surface::{LevelBuilder, PartSettings, Shape};

use crate::stage::{Body, FRAME, GRAVITY, floor, lifted};

#[test]
fn memory_is_flat_while_ragdolls_come_and_go_all_over_a_level() {
    let (body, level, order) = (Body::built(2, 0, 0.5), floor(), Physicalize::default());
    let mut physics = Physics::new(GRAVITY);
    // One that stays keeps the world from ever being empty.
    let resident = body.add(&mut physics, lifted(0.0), &order);
    let mut visit = |visits: std::ops::Range<u16>| {
        for visit in visits {
            let place = Vec3::new(f32::from(visit % 25), 0.0, f32::from(visit / 25)) * 7.0 + Vec3::X * 5.0;
            let id = body.add(&mut physics, Frame::new(place, Quat::IDENTITY), &order);
            physics.step(&level, 0.25 * FRAME);
            physics.recover(id, 0.0);
            physics.step(&level, 0.25 * FRAME);
            physics.remove(id);
        }
    };
    let [early, late] = [0..200, 200..600].map(|visits| measure(|| visit(visits)).bytes_current);
    assert!(late < 30_000, "{early} bytes for the first 200, and {late} for the next 400");
    let freed = -measure(|| physics.remove(resident)).bytes_current;
    assert!(freed > early + late, "{freed} bytes are given back with the last ragdoll");
}

#[test]
fn a_ragdoll_rides_a_part_that_moves_and_falls_when_that_goes() {
    let (body, mut level) = (Body::built(4, 0, 0.5), LevelBuilder::new());
    level.add_box(DVec3::Y * -2.5, DVec3::new(20.0, 1.0, 20.0), PartSettings::default());
    let (mut level, mut physics) = (level.build().unwrap(), Physics::new(GRAVITY));
    let at = |travel: Vec3| Affine3A::from_translation(travel - Vec3::Y * 0.1);
    let shape = Shape::cuboid(Vec3::new(4.0, 0.2, 4.0)).unwrap();
    let raft = level.add(&shape, at(Vec3::ZERO), PartSettings::default()).unwrap();
    let id = body.add(&mut physics, lifted(0.0), &Physicalize::default());
    (0..180).for_each(|_| physics.step(&level, FRAME));
    let (lying, travel) = (body.pelvis(&body.pose(&physics, id)), Vec3::new(1.0, 0.5, 0.0));
    for frame in 1..=120 {
        level.place(raft, at(travel * (frame as f32 / 120.0))).unwrap();
        physics.step(&level, FRAME);
    }
    let carried = body.pelvis(&body.pose(&physics, id));
    assert!(carried.distance(lying + travel) < 0.1, "from {lying} to {carried}");
    level.remove(raft).unwrap();
    (0..90).for_each(|_| physics.step(&level, FRAME));
    assert!((-2.0..-1.6).contains(&body.pelvis(&body.pose(&physics, id)).y));
}
