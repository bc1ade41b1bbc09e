//! Actors in a level whose parts come, go and move.

use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3, vec3};
use legwork_actor::Blockage;
use legwork_formats::Files;
use legwork_stage::export::{Film, Parts, scene_glb};
use legwork_stage::{Assets, Event, Host, Memo, Notice, PartSettings, Shape, Stage, Status, Threads};

const FLOOR: &str = "[[level]]\nbox = [10, 0.2, 8]\nat = [0, -0.1, 0]\n";
/// Across the floor, with a doorway at x = 0 and a gap beyond x = 3.
const WALL: &str =
    "[[level]]\nbox = [4, 2, 0.3]\nat = [-3, 1, 0]\n[[level]]\nbox = [2, 2, 0.3]\nat = [2, 1, 0]\n";
const GAP_SHUT: &str = "[[level]]\nbox = [2, 2, 0.3]\nat = [4, 1, 0]\n";
const DOOR: &str = "[[level]]\nname = 'door'\nbox = [2, 2, 0.3]\nat = [0, 1, 0]\n";
const ANT: &str =
    "[character.ant]\nbuild = { legs = 6, leg_length = 0.5 }\n[[actor]]\nname = 'ant'\ncharacter = 'ant'\n";
const THROUGH: &str = "at = [0, 0, -3]\nwalk = { to = [[0, 0, 3]], speed = 1, max_slope = 45 }\n";

/// A scene, on so many threads.
struct Game(String, usize, Memo);

struct Pool(usize);

impl Threads for Pool {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            (1..self.0).for_each(|first| {
                _ = scope.spawn(move || (first..count).step_by(self.0).rev().for_each(job))
            });
            (0..count).step_by(self.0).for_each(job);
        });
    }
}

impl Files for Game {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone().into_bytes())
    }
}

impl Host for Game {
    fn tell(&self, _: Notice) {}

    fn threads(&self) -> Arc<dyn Threads> {
        Arc::new(Pool(self.1))
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.2)
    }
}

impl Game {
    fn of(parts: &[&str]) -> Self {
        Self(format!("duration = 20\n{}", parts.concat()), 1, Memo::default())
    }

    fn load(&self) -> legwork_stage::Result<Stage> {
        Stage::new(Assets::load("scene.toml", self)?, self)
    }
}

fn stage(parts: &[&str]) -> Stage {
    Game::of(parts).load().unwrap()
}

/// Where the first actor is after each frame.
fn play(stage: &mut Stage, seconds: f32) -> Vec<Vec3> {
    let step = |_| {
        stage.step();
        stage.actors()[0].root().position
    };
    (0..(60.0 * seconds) as usize).map(step).collect()
}

#[track_caller]
fn assert_arrived(stage: &Stage, goal: Vec3) {
    let actor = &stage.actors()[0];
    let place = actor.root().position;
    assert!(actor.status() == Status::Arrived && place.distance(goal) < 0.4, "{} at {place}", actor.status());
}

#[test]
fn one_with_no_way_waits_and_goes_on_when_the_host_opens_the_door() {
    let mut stage = stage(&[FLOOR, WALL, GAP_SHUT, DOOR, ANT, THROUGH]);
    assert!(play(&mut stage, 1.0).iter().all(|place| place.z < -2.9));
    assert_eq!(stage.actors()[0].status(), Status::Blocked(Blockage::NoWay(0)));
    stage.remove_part(stage.find_part("door").unwrap()).unwrap();
    assert_eq!(stage.find_part("door"), None);
    play(&mut stage, 8.0);
    assert_arrived(&stage, Vec3::Z * 3.0);
}

#[test]
fn one_that_stopped_at_a_dead_end_is_blocked_once_and_goes_on_when_a_door_has_slid_open() {
    let slides = "move = [{ to = [0, 1, 0], by = 4 }, { to = [-2, 1, 0], by = 6 }]\n";
    let trip = "at = [0, 0, -3]\nwalk = { to = [[0, 0, -1.5], [0, 0, 3]], speed = 1, max_slope = 45 }\n";
    let (mut stage, mut blocked) = (stage(&[FLOOR, WALL, GAP_SHUT, DOOR, slides, ANT, trip]), 0);
    for _ in 0..13 * 60 {
        stage.step();
        blocked += stage.events().filter(|(_, event)| matches!(event, Event::Blocked(_))).count();
    }
    assert_eq!(blocked, 1);
    assert_arrived(&stage, Vec3::Z * 3.0);
}

#[test]
fn only_a_path_that_a_door_shuts_on_is_planned_again_and_not_before() {
    let other = "[[actor]]\nname = 'other'\ncharacter = 'ant'\nat = [-4, 0, 3]\nwalk = { to = [[4, 0, 3]], speed = 0.5 }\n";
    let mut stage = stage(&[FLOOR, WALL, DOOR, "from = 1\n", ANT, THROUGH, other]);
    let paths = |stage: &Stage| [0, 1].map(|actor| stage.actors()[actor].path());
    let first = paths(&stage);
    play(&mut stage, 0.95);
    assert_eq!(paths(&stage), first);
    let places = play(&mut stage, 16.0);
    assert!(paths(&stage)[0] != first[0] && paths(&stage)[1] == first[1]);
    assert!(places.iter().find(|place| place.z > 0.0).is_some_and(|place| place.x > 3.0));
}

#[test]
fn a_walker_crosses_a_laden_deck_that_moves_at_no_cost_and_stops_on_its_own_spot_of_it() {
    let cargo = "[[level]]\nbox = [1, 1, 1]\nat = [0, 0.5, 1.5]\nmove = [{ to = [0, 4.5, 9.5], by = 8 }]\n";
    let deck = "[[level]]\nbox = [6, 0.2, 4]\nat = [0, -0.1, 0]\nmove = [{ to = [0, 3.9, 8], by = 8 }]\n";
    let mut stage = stage(&[deck, cargo, ANT, "at = [-2, 0, 0]\nwalk = { to = [[2, 0, 0]], speed = 0.8 }\n"]);
    let work = stage.actors()[0].nav().unwrap().work();
    play(&mut stage, 7.5);
    assert_eq!(stage.actors()[0].nav().unwrap().work(), work);
    play(&mut stage, 1.0);
    assert_arrived(&stage, vec3(2.0, 4.0, 8.0));
}

#[test]
fn a_flier_goes_round_a_wall_that_appears() {
    let wall = "[[level]]\nbox = [6, 6, 0.3]\nat = [0, 2, 0]\nfrom = 0.3\n";
    let mut stage = stage(&[FLOOR, wall, ANT, "at = [0, 2, -6]\nfly = { to = [[0, 2, 4]], speed = 2 }\n"]);
    let places = play(&mut stage, 12.0);
    assert!(
        places.iter().find(|place| place.z > 0.0).is_some_and(|place| place.x.abs() > 3.0 || place.y > 4.9)
    );
    assert_eq!(stage.actors()[0].status(), Status::Arrived);
}

#[test]
fn nobody_is_left_in_a_part_that_appears_on_them() {
    for (size, at) in [
        (vec3(2.0, 2.0, 0.3), vec3(0.0, 1.0, 0.05)),
        (Vec3::splat(3.0), Vec3::Y),
        (vec3(6.0, 0.3, 6.0), Vec3::Y * 0.15),
    ] {
        let mut stage = stage(&[FLOOR, ANT, "walk = { to = [[0, 0, 0]], speed = 0.0001, max_slope = 45 }\n"]);
        play(&mut stage, 0.2);
        let part = stage
            .add_part(&Shape::cuboid(size).unwrap(), Affine3A::from_translation(at), PartSettings::default())
            .unwrap();
        play(&mut stage, 1.0);
        let (actor, part) = (&stage.actors()[0], stage.level().loose_part(part).unwrap());
        let mut joints = actor
            .pose()
            .frames
            .iter()
            .map(|joint| actor.root().transform_point(joint.position) + Vec3::Y * 0.02);
        assert!(!joints.any(|joint| part.encloses(joint)), "{size}: {}", actor.root().position);
        assert!(actor.root().position.length() < 2.5, "{size}: {}", actor.root().position);
    }
}

#[test]
fn one_that_stands_walks_out_of_the_way_of_a_wall_that_moves() {
    let wall = "[[level]]\nbox = [8, 1, 0.3]\nat = [0, 0.5, -2]\nmove = [{ to = [0, 0.5, 1], by = 6 }]\n";
    let places = play(&mut stage(&[FLOOR, wall, ANT, "walk = { to = [[0, 0, 0]], max_slope = 45 }\n"]), 6.0);
    let gaps = (0..).zip(&places).map(|(frame, place)| place.z - (-1.85 + frame as f32 / 120.0));
    let (least, fastest) = (
        gaps.fold(f32::MAX, f32::min),
        places.windows(2).map(|it| 60.0 * it[0].distance(it[1])).fold(0.0, f32::max),
    );
    assert!(least > 0.4 && fastest < 1.0, "{least} m, {fastest} m/s");
}

#[test]
fn nobody_is_pressed_into_the_floor_by_a_gate_that_comes_down_slowly_or_fast() {
    for (legs, seconds) in [(6, 3.0), (6, 0.7), (2, 3.0), (2, 0.7)] {
        let gate = format!(
            "[[level]]\nbox = [3, 2, 0.3]\nat = [0, 3.1, 0]\nmove = [{{ to = [0, 1, 0], by = {seconds} }}]\n"
        );
        let body = ANT.replace("legs = 6", &format!("legs = {legs}"));
        let mut stage = stage(&[FLOOR, &gate, &body, "walk = { to = [[0, 0, 0]], max_slope = 45 }\n"]);
        let places = play(&mut stage, 3.2);
        let is_level = places.iter().all(|place| (-0.2..0.2).contains(&place.y));
        assert!(
            is_level && places[places.len() - 1].z.abs() > 0.25,
            "{legs}, {seconds}: {:?}",
            Vec::from_iter(places.iter().step_by(12))
        );
    }
}

#[test]
fn a_crowd_in_a_changing_level_has_one_digest_on_any_number_of_threads() {
    let crowd = "count = 36\nat = [0, 0, -2]\nwalk = { to = [[0, 0, 3]], max_slope = 45 }\n";
    let slides = "from = 0.3\nuntil = 2\nmove = [{ to = [-1.5, 1, 0], by = 1.5 }]\n";
    let digests = [1, 2, 3].map(|threads| {
        let mut stage =
            Game { 1: threads, ..Game::of(&[FLOOR, WALL, DOOR, slides, ANT, crowd]) }.load().unwrap();
        play(&mut stage, 2.5);
        assert!(stage.actors()[0].nav().unwrap().edition() > 3);
        stage.digest()
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]));
}

#[test]
fn a_reload_bakes_only_the_tiles_of_an_edit_and_plays_as_a_fresh_load() {
    let scene = |at: f32| {
        Game::of(&[
            "[[level]]\nbox = [30, 0.2, 20]\n",
            &format!("[[level]]\nbox = [1, 1, 1]\nat = [{at}, 0.5, 0]\n"),
            ANT,
            THROUGH,
        ])
    };
    let before = scene(0.0);
    before.load().unwrap();
    let [again, fresh] = [Game { 2: before.2, ..scene(0.4) }, scene(0.4)].map(|game| {
        let mut stage = game.load().unwrap();
        play(&mut stage, 1.0);
        (stage.actors()[0].nav().unwrap().work(), stage.digest())
    });
    assert!(again.0 < fresh.0 / 5 && again.1 == fresh.1, "{again:?} {fresh:?}");
}

#[test]
fn parts_that_cannot_be_are_refused_with_the_cause() {
    for (part, cause) in [
        ("from = 2\nuntil = 1\n", "gone before it is ever there"),
        ("move = [{ to = [0, 0, 0], by = 2 }, { to = [1, 0, 0], by = 2 }]\n", "`by` must be later than 2 s"),
        (DOOR, "two parts are named `door`"),
        ("from = 1\nscale = 1000\n", "over the limit of 4000000"),
    ] {
        let error = Game::of(&[FLOOR, DOOR, part, ANT, THROUGH]).load().err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let (mut stage, plain) = (stage(&[FLOOR, ANT, THROUGH]), Shape::cuboid(vec3(1e4, 1.0, 1e4)).unwrap());
    assert!(stage.add_part(&plain, Affine3A::IDENTITY, PartSettings::default()).is_err());
    assert_eq!(stage.level().loose_parts().count(), 0);
}

#[test]
fn the_glb_and_the_pictures_have_each_part_where_the_stage_had_it() {
    let slides = "from = 0.2\nuntil = 0.75\nrotate = [0, 30, 0]\nmove = [{ to = [1, 1, 0], by = 0.5 }, { to = [1, 9, 0], by = 5 }]\n";
    let (mut stage, mut films) = (stage(&[FLOOR, DOOR, slides, ANT, THROUGH]), [Film::default()]);
    let (parts, mut placements) = (Parts::of(&stage), Vec::new());
    for frame in 0..60 {
        stage.step_observed(&mut films);
        let door = stage.level().loose_parts().next();
        let corners: Vec<Vec3> = door.iter().flat_map(|door| door.triangles()).flatten().collect();
        let drawn = parts.triangles_at(frame);
        assert_eq!(drawn.as_flattened().len(), corners.len(), "frame {frame}");
        assert!(drawn.as_flattened().iter().zip(&corners).all(|(a, b)| a.distance(*b) < 1e-5));
        placements.push(door.map(|door| door.placement()));
    }
    assert_eq!(Vec::from_iter((0..60).filter(|&frame| placements[frame].is_some())), Vec::from_iter(12..45));

    /// The file of a run.
    struct Glb(Vec<u8>);
    impl Files for Glb {
        fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
            Ok(self.0.clone())
        }
    }
    let model =
        legwork_formats::load_model("scene.glb", &Glb(scene_glb(&stage, &films).unwrap())).unwrap().value;
    let (door, mut locals) =
        (model.skeleton.joints().iter().position(|joint| joint.name == "door").unwrap(), Vec::new());
    for (frame, placement) in placements.into_iter().enumerate() {
        model.clips[0].sample(&model.skeleton, frame as f32 / 60.0, &mut locals);
        let node = locals[door];
        assert_eq!(node.scale, Vec3::splat(f32::from(placement.is_some())), "frame {frame}");
        let exported = Affine3A::from_rotation_translation(node.rotation, node.translation);
        assert!(placement.is_none_or(|placement| placement.abs_diff_eq(exported, 1e-4)), "frame {frame}");
    }
}
