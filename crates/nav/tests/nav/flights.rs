//! Ways through the air. `Sky::fly` checks on each that it is smooth and keeps its clearance.

use std::sync::Arc;

use glam::{Vec3, vec3};
use legwork_nav::{AirError, Airspace, BakeSettings, Flight, NavVolume, Outcome, Search};
use legwork_surface::{Level, Surface};

use crate::world::{Block, FLOOR, World, blocks};

/// A closed room, 12 by 6 by 12, whose faces are those of one box.
const ROOM: Block = ([0.0, 3.0, 0.0], [12.0, 6.0, 12.0]);

struct Sky {
    level: Level,
    air: Arc<Airspace>,
}

impl Sky {
    fn new(parts: &[Block], clearance: f32) -> Self {
        let World { level, nav, .. } = World::new(blocks(parts), 1.5 * clearance);
        Self { air: nav.airspace(&level, clearance).unwrap(), level }
    }

    fn fly(&self, from: Vec3, goals: &[Vec3]) -> (Outcome, Flight) {
        let Self { level, air } = self;
        let (mut flight, mut outcome) =
            (Flight::starting_at(air.snap(level, from).unwrap()), Outcome::Complete);
        for &goal in goals {
            outcome = air.extend(level, &mut flight, goal, &mut Search::default());
        }
        for stretch in flight.stretches() {
            for step in 0..=40 {
                let (point, _) = stretch.at(stretch.length() * step as f32 / 40.0);
                assert_eq!(level.nearest(point, air.clearance()), None, "at {point}");
            }
        }
        for pair in flight.stretches().windows(2) {
            let ((end, arriving), (start, leaving)) = (pair[0].at(pair[0].length()), pair[1].at(0.0));
            assert!(end.distance(start) < 1e-3 * air.clearance(), "a gap in {pair:?}");
            assert!(arriving.dot(leaving) > 0.9999 || pair[0].radius() == 0.0, "a corner in {pair:?}");
        }
        (outcome, flight)
    }
}

/// The room, halved by a thin wall with a slot of this width at x = 3.
fn halved(slot: f64) -> [Block; 3] {
    let (left, right) = (9.0 - 0.5 * slot, 3.0 - 0.5 * slot);
    [
        ROOM,
        ([0.5 * left - 6.0, 3.0, 0.0], [left, 6.0, 0.02]),
        ([6.0 - 0.5 * right, 3.0, 0.0], [right, 6.0, 0.02]),
    ]
}

#[test]
fn open_air_is_crossed_in_one_line_however_far() {
    let (outcome, flight) = Sky::new(&[FLOOR], 0.5).fly(vec3(1.0, 2.0, 0.0), &[vec3(1.0, 302.0, 400.0)]);
    assert_eq!((outcome, flight.stretches().len(), flight.length()), (Outcome::Complete, 1, 500.0));
}

#[test]
fn a_slot_is_passed_if_it_is_a_little_wider_than_two_clearances_at_any_scale() {
    for scale in [0.05, 1.0, 20.0] {
        for (slot, expected) in [(0.95, Outcome::Partial), (1.2, Outcome::Complete), (2.5, Outcome::Complete)]
        {
            let scaled = |values: [f64; 3]| values.map(|value| value * f64::from(scale));
            let sky = Sky::new(&halved(slot).map(|(at, size)| (scaled(at), scaled(size))), 0.5 * scale);
            let (outcome, flight) = sky.fly(vec3(-3.0, 2.0, -3.0) * scale, &[vec3(-3.0, 4.0, 3.0) * scale]);
            assert_eq!(outcome, expected, "{slot} at {scale}");
            assert!(flight.length() < 17.0 * scale, "{} through {slot} at {scale}", flight.length());
        }
    }
}

#[test]
fn random_flights_among_random_blocks_arrive_and_turn_widely() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || vec3(random.f32() - 0.5, 0.5 * random.f32(), random.f32() - 0.5) * 11.0;
    let (mut arrivals, mut turns, mut tight) = (0, 0, 0);
    for _ in 0..6 {
        let parts = [(); 10].map(|()| (point().as_dvec3().to_array(), [0.5, 3.0, 2.0]));
        let sky = Sky::new(&[&[ROOM], &parts[..]].concat(), 0.4);
        for _ in 0..40 {
            let from = std::iter::repeat_with(&mut point).find(|&at| sky.level.nearest(at, 0.5).is_none());
            let (from, goals) = (from.unwrap(), [point(), point()]);
            sky.fly(from, &goals);
            // Turns are counted on the way to one goal, since a second may call for doubling back.
            let (outcome, flight) = sky.fly(from, &goals[..1]);
            arrivals += usize::from(outcome == Outcome::Complete);
            turns += flight.stretches().len() / 2;
            tight += flight.stretches().iter().filter(|stretch| stretch.radius() < 0.1).count();
        }
    }
    // A few goals lie inside a block.
    assert!(arrivals > 220 && tight < turns / 20, "{arrivals} arrived; {tight} of {turns} turns are tight");
}

#[test]
fn a_point_on_a_face_means_the_air_that_can_be_reached() {
    let sky = Sky::new(&[ROOM], 0.5);
    assert!(sky.air.snap(&sky.level, Vec3::ZERO).unwrap().abs_diff_eq(Vec3::Y * 0.75, 0.01));
    let (outcome, flight) = sky.fly(Vec3::ZERO, &[Vec3::Y * 6.0]);
    assert!(outcome == Outcome::Complete && flight.end().abs_diff_eq(Vec3::Y * 5.25, 0.01));
    assert_eq!(sky.fly(Vec3::ZERO, &[Vec3::Y * 8.0]).0, Outcome::Partial);
    assert_eq!(sky.fly(Vec3::ZERO, &[Vec3::NAN]).0, Outcome::BadRequest);
}

#[test]
fn picks_stay_on_their_own_side_of_a_floor() {
    let Sky { level, air } = Sky::new(&[FLOOR], 0.5);
    let picks: Vec<_> = (0..100).map(|random| air.pick(&level, Vec3::Y, 6.0, random).unwrap()).collect();
    assert!(picks.iter().all(|point| point.y >= 0.5 && point.distance(Vec3::Y) <= 6.0));
    assert!(picks.iter().any(|point| point.x < -3.0) && picks.iter().any(|point| point.x > 3.0));
}

#[test]
fn a_loaded_bake_keeps_fliers_within_its_bounds() {
    let level = blocks(&[FLOOR, ([0.0, 2.0, 0.0], [16.0, 4.0, 0.2])]).build().unwrap();
    let outcome = |top: f32| {
        let mut settings = BakeSettings::default();
        settings.bounds = Some((vec3(-7.0, 0.0, -7.0), vec3(7.0, top, 7.0)));
        let nav = NavVolume::from_bytes(&NavVolume::bake(&level, &settings).unwrap().to_bytes()).unwrap();
        assert_eq!(nav.airspace(&level, 0.0).unwrap_err(), AirError::BadClearance(0.0));
        let (air, mut flight) =
            (nav.airspace(&level, 0.5).unwrap(), Flight::starting_at(vec3(0.0, 1.0, -3.0)));
        air.extend(&level, &mut flight, vec3(0.0, 1.0, 3.0), &mut Search::default())
    };
    assert_eq!([outcome(4.0), outcome(6.0)], [Outcome::Partial, Outcome::Complete]);
}
