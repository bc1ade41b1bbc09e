//! Bodies among bodies: they go round, make way or wait, and never through.

use glam::Vec3;
use legwork_stage::{Order, Stage};

use crate::support::{DEEPEST, FLOOR, FPS, place, play, stage, statuses};

const MOVERS: [&str; 3] = ["", "play = [{ motion = 'walk' }]", "mover = 'moves'"];
/// A passage 0.9 m wide and 4 m long, through a wall right across the floor.
const PASSAGE: [&str; 3] = [
    FLOOR,
    "{ box = [12, 3, 4], at = [6.45, 1.5, 0], grip = false }",
    "{ box = [12, 3, 4], at = [-6.45, 1.5, 0], grip = false }",
];

fn actor(name: &str, character: &str, at: [f32; 3], keys: &str) -> String {
    let character = if keys.contains(MOVERS[2]) { "matched" } else { character };
    format!("[[actor]]\nname = '{name}'\ncharacter = '{character}'\nat = {at:?}\n{keys}\n")
}

fn going(to: [f32; 3], mover: &str) -> String {
    format!("walk = {{ to = [{to:?}], speed = 1.1, max_slope = 40 }}\n{mover}")
}

/// The least distance between the first actor and any other, over so many seconds.
fn nearest(stage: &mut Stage, seconds: usize, places: impl Fn(&Stage, usize) -> Vec<Vec3>) -> f32 {
    let now = |_| {
        stage.step();
        let others = (1..stage.actors().len()).flat_map(|other| places(stage, other));
        others
            .map(|other| (other - stage.actors()[0].root().position).with_y(0.0).length())
            .fold(f32::MAX, f32::min)
    };
    (0..seconds * FPS).map(now).fold(f32::MAX, f32::min)
}

#[test]
fn a_walker_plans_round_a_cup_of_people_who_stand() {
    let cup = [
        [-1.4, -1.3],
        [-1.4, -0.6],
        [-1.2, 0.0],
        [-0.6, 0.2],
        [0.0, 0.2],
        [0.6, 0.2],
        [1.2, 0.0],
        [1.4, -0.6],
        [1.4, -1.3],
    ];
    let guards =
        cup.iter().enumerate().map(|(index, &[x, z])| actor(&format!("g{index}"), "person", [x, 0.0, z], ""));
    let guards: String = guards.collect();
    for mover in MOVERS {
        let walker = actor("a", "person", [0.0, 0.0, -7.0], &going([0.0, 0.0, 3.0], mover));
        let mut stage = stage(&[FLOOR], &(walker + &guards));
        let nearest = nearest(&mut stage, 15, |stage, other| vec![stage.actors()[other].root().position]);
        assert!(
            nearest > 0.42 && statuses(&stage)[0] == "arrived",
            "{mover}: {nearest} m, {}",
            stage.actors()[0].status()
        );
    }
}

#[test]
fn a_walker_goes_round_one_who_lies_across_its_way() {
    let fallen =
        actor("b", "person", [0.0, 0.0, 0.0], "ragdoll = { at = 0.1, impulse = [2, 0, 0], struck = 'head' }");
    let mut stage =
        stage(&[FLOOR], &(actor("a", "person", [0.4, 0.0, -6.0], &going([0.4, 0.0, 3.0], "")) + &fallen));
    let trunk = |stage: &Stage, other: usize| {
        let member = &stage.actors()[other];
        let pelvis = member.pose().frames[member.character().rig.pelvis()];
        vec![member.root().transform_point(pelvis.position)]
    };
    let nearest = nearest(&mut stage, 14, trunk);
    assert!(nearest > 0.4 && statuses(&stage)[0] == "arrived", "{nearest} m, {}", stage.actors()[0].status());
}

#[test]
fn two_files_of_dogs_or_people_take_turns_in_a_passage() {
    for (character, mover) in
        [("person", MOVERS[0]), ("person", MOVERS[1]), ("person", MOVERS[2]), ("dog", "")]
    {
        let one = |index: u8| {
            let (end, back) = (if index.is_multiple_of(2) { 1.0 } else { -1.0 }, f32::from(index / 2));
            let goal = [2.0 * back - 2.0, 0.0, -7.0 * end];
            actor(&format!("a{index}"), character, [0.0, 0.0, end * (3.0 + 1.5 * back)], &going(goal, mover))
        };
        let mut stage = stage(&PASSAGE, &(0..6).map(one).collect::<String>());
        let depths = play(&mut stage, 60);
        let places: Vec<_> = (0..6).map(|actor| place(&stage, actor)).collect();
        assert_eq!(statuses(&stage), ["arrived"; 6], "{character} {mover}: {places:.1?}");
        assert!(depths.trunks < 0.02 && depths.skin < DEEPEST, "{character} {mover}: {depths:?}");
    }
}

#[test]
fn one_whose_only_way_is_stood_in_says_so_and_goes_on_once_it_is_clear() {
    for mover in MOVERS {
        let walker = actor("a", "person", [0.0, 0.0, -4.0], &going([0.0, 0.0, 4.0], mover));
        let mut stage = stage(&PASSAGE, &(walker + &actor("guard", "person", [0.0; 3], "")));
        let depths = play(&mut stage, 16);
        let reason = stage.actors()[0].status().reason().unwrap_or_default();
        assert!(
            reason.starts_with("others are in its way at [") && depths.trunks < 0.02,
            "{mover} {}: {depths:?}",
            stage.actors()[0].status()
        );
        let (guard, point) = (stage.find("guard").unwrap(), Vec3::new(6.0, 0.0, 8.0));
        stage.order(guard, Order::Teleport { point, heading: None }).unwrap();
        play(&mut stage, 10);
        assert_eq!(statuses(&stage)[0], "arrived", "{mover}");
    }
}

#[test]
fn fliers_that_all_cross_one_point_keep_out_of_each_other() {
    let flier = |index: u8| {
        let (sin, cos) = libm::sincosf(f32::from(index) * std::f32::consts::FRAC_PI_4);
        let keys = format!("fly = {{ to = [[{}, 3, {}]] }}", -5.0 * sin, -5.0 * cos);
        actor(&format!("a{index}"), "spider", [5.0 * sin, 3.0, 5.0 * cos], &keys)
    };
    let mut stage = stage(&[FLOOR], &(0..8).map(flier).collect::<String>());
    let depths = play(&mut stage, 20);
    assert!(depths.trunks < 0.02 && statuses(&stage) == ["arrived"; 8], "{depths:?} {:?}", statuses(&stage));
}

#[test]
fn a_flier_that_lands_where_another_stands_comes_down_beside_it() {
    let flier = actor(
        "a",
        "person",
        [0.0, 4.0, 0.0],
        "fly = { to = [[0, 4, 0]] }\nchange = [{ at = 0.5, mover = 'gait' }]",
    );
    let mut stage = stage(&[FLOOR], &(flier + &actor("b", "person", [0.0; 3], "")));
    let depths = play(&mut stage, 10);
    assert!(depths.trunks < 0.02 && place(&stage, 0).y < 0.1, "{depths:?} at {}", place(&stage, 0));
}

#[test]
fn one_on_a_route_goes_round_one_who_stands_and_is_on_time() {
    let walker = actor("a", "person", [0.0, 0.0, -4.0], "walk = { route = [{ to = [0, 0, 4], by = 8 }] }");
    let mut stage = stage(&[FLOOR], &(walker + &actor("b", "person", [0.0; 3], "")));
    let depths = play(&mut stage, 8);
    assert!(depths.trunks == 0.0 && place(&stage, 0).z > 3.6, "{depths:?} at {}", place(&stage, 0));
}

#[test]
fn a_flock_in_a_small_room_keeps_its_tilted_trunks_apart() {
    let room = ["{ box = [6, 0.2, 6], at = [0, -0.1, 0] }", "{ box = [6, 0.2, 6], at = [0, 2.6, 0] }"];
    let flock = actor("a", "bird", [0.0, 1.2, 0.0], "count = 24\nspread = 3\nfly = { wander = 2.5 }");
    let mut stage =
        stage(&room, &format!("character.bird.build = {{ legs = 2, leg_length = 0.3 }}\n{flock}"));
    let depths = play(&mut stage, 20);
    assert!(depths.trunks < 0.02, "{depths:?}");
}

#[test]
fn those_who_are_teleported_onto_another_stand_beside_it() {
    let rest = "[[actor]]\nname = 'first'\ncharacter = 'person'\nat = [5, 0, 5]\n\
        [[actor]]\nname = 'a'\ncharacter = 'person'\ncount = 12\nspread = 3\nchange = [{ at = 0.2, teleport = [5, 0, 5] }]";
    let mut stage = stage(&[FLOOR], rest);
    let depths = play(&mut stage, 1);
    let furthest =
        (0..13).map(|index| place(&stage, index).distance(glam::vec3(5.0, 0.0, 5.0))).fold(0.0, f32::max);
    assert!(depths.trunks == 0.0 && furthest < 2.0, "{depths:?}, {furthest}");
}
