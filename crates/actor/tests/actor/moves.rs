//! A body that walks by a set of takes, whole or sparse, moves as they do.

use std::sync::Arc;

use glam::{Vec3, vec3};
use legwork_actor::*;
use legwork_matching::Database;

use crate::support::{ALL_TAKES, DT, by_moves, joints, spawn, take, walk_on, yard};

/// A run of a person with legs of 1 m, frame by frame.
struct Film {
    actor: Actor,
    joints: Vec<Vec<Vec3>>,
    headings: Vec<f32>,
    lifts: Vec<usize>,
}

impl Film {
    fn of(database: &Arc<Database>, goals: &[Vec3], speed: f32, seconds: usize) -> Self {
        let mover = by_moves(database, walk_on(2).mix.solver().clone());
        let actor = spawn(&mover, Errand::visit(goals.to_vec(), speed), vec3(5.0, 0.0, -12.0), 1);
        let (mut film, mut scratch) =
            (Self { actor, joints: Vec::new(), headings: Vec::new(), lifts: Vec::new() }, Scratch::default());
        for frame in 0..60 * seconds {
            let before = Vec::from_iter(film.actor.planted());
            film.actor.step(&yard(), DT, &mut scratch);
            let lifted = film.actor.planted().zip(before).filter(|&(is, was)| was && !is);
            film.lifts.extend(lifted.map(|_| frame));
            let heading = film.actor.root().rotation * Vec3::Z;
            film.headings.push(libm::atan2f(heading.x, heading.z).to_degrees());
            film.joints.push(joints(&film.actor));
        }
        assert_eq!(film.actor.status(), Status::Arrived);
        film
    }

    fn track(&self, name: &str) -> Vec<Vec3> {
        let joint = self.actor.solver().rig().skeleton().named(name).next().unwrap();
        self.joints.iter().map(|frame| frame[joint]).collect()
    }

    fn worst_pop(&self, name: &str) -> f32 {
        self.track(name).windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).length()).fold(0.0, f32::max)
    }

    fn deepest_dip(&self) -> f32 {
        let pelvis = self.track("pelvis");
        pelvis.iter().map(|place| pelvis[0].y - place.y).fold(0.0, f32::max)
    }
}

fn sets() -> [Arc<Database>; 3] {
    let of =
        |names: &[&str]| Arc::new(Database::build(&Vec::from_iter(names.iter().map(|it| take(it)))).unwrap());
    [ALL_TAKES.clone(), of(&["walk", "run"]), of(&["corner"])]
}

#[test]
fn it_starts_turns_a_corner_and_stops_with_no_lunge_no_weave_and_no_freeze() {
    for database in sets() {
        let film = Film::of(&database, &[vec3(5.0, 0.0, -7.0), vec3(10.0, 0.0, -7.0)], 1.4, 14);
        let overshoot = film.headings.iter().copied().fold(0.0, f32::max) - 90.0;
        assert!(film.deepest_dip() < 0.1, "it dips by {}: {database:?}", film.deepest_dip());
        assert!(overshoot < 20.0, "it turns {overshoot} degrees too far: {database:?}");
        assert!(film.lifts[film.lifts.len() - 1] < 60 * 11, "it fidgets: {:?}", film.lifts);
        let (feet, head) = (Vec::from_iter(film.actor.feet()), film.track("head").split_off(60 * 12));
        assert!((feet[0].position - feet[1].position).x.abs() < 0.15, "{feet:?}");
        let sway = head.iter().map(|place| place.distance(head[0])).fold(0.0, f32::max);
        assert!((0.004..0.1).contains(&sway), "it sways by {sway}: {database:?}");
    }
}

#[test]
fn it_breaks_into_a_run_and_out_of_it_with_no_hop_and_no_pop() {
    for database in &sets()[..2] {
        let film = Film::of(database, &[vec3(5.0, 0.0, 4.0), vec3(15.0, 0.0, 4.0)], 3.5, 14);
        let quickest = film.lifts.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap();
        assert!(quickest >= 9, "feet lift {quickest} frames apart: {:?}", film.lifts);
        let pops = ["pelvis", "head", "left_hand", "right_hand"].map(|joint| film.worst_pop(joint));
        assert!(pops.iter().all(|&pop| pop < 0.04), "{pops:?}: {database:?}");
        assert!(film.deepest_dip() < 0.18, "it dips by {}: {database:?}", film.deepest_dip());
    }
}

#[test]
fn a_gait_slows_before_it_turns_about_and_takes_no_full_last_stride() {
    let (start, far) = (vec3(5.0, 0.0, -12.0), vec3(5.0, 0.0, -7.0));
    let mover = crate::support::mover(MoverKind::Gait, &walk_on(2));
    let (mut actor, mut scratch) =
        (spawn(&mover, Errand::visit(vec![far, start], 1.4), start, 1), Scratch::default());
    let (mut furthest, mut lead) = (f32::MIN, f32::MIN);
    for _ in 0..60 * 6 {
        actor.step(&yard(), DT, &mut scratch);
        furthest = furthest.max(actor.root().position.z);
        lead = actor.feet().map(|foot| foot.position.z).fold(lead, f32::max);
    }
    let ahead = lead - furthest;
    assert!(actor.root().position.z < furthest - 0.3 && ahead < 0.33, "a foot went {ahead} m beyond it");
}
