//! What a level's parts and an actor's keys do to its walk or flight.

use glam::Vec3;
use serde_json::Value as Json;

use crate::support::{Desk, Export, WALK, edited, in_project, index};

/// An ant crosses a yard along Z. Tests add what lies in its way.
const YARD: &str = r#"duration = 16
fps = 30

[[level]]
box = [12, 0.2, 12]
at = [0, -0.1, 0]

[nav]
bounds = { min = [-5.5, -0.05, -5.5], max = [5.5, 4, 5.5] }

[character.ant]
build = { legs = 6, leg_length = 1.0 }

[[actor]]
name = "ant"
character = "ant"
at = [0, 0, -4]
walk = { to = [[0, 0, 4]], speed = 1.2 }
"#;

/// For an actor that must be seen not to move at all, and so may not breathe.
const NO_IDLE: &str = "gait = { style = { breath = 0, weight_shift = 0 } }\nwalk =";

/// The one actor of a scene that has been run.
struct Run(Export);

impl Run {
    fn of(scene: &str) -> Self {
        let desk = Desk::with(scene);
        desk.write("swallow.glb", std::fs::read(in_project("scenes/models/swallow.glb")).unwrap());
        desk.run(&[]);
        Self(Export::of(&desk))
    }

    fn actor(&self) -> &Json {
        &self.0.actors()[0]
    }

    fn at(&self, frame: usize) -> Vec3 {
        self.0.position(self.actor(), frame)
    }

    fn track(&self) -> impl Iterator<Item = Vec3> {
        (0..=self.0.last_frame()).step_by(3).map(|frame| self.at(frame))
    }

    fn widest(&self) -> f32 {
        self.track().map(|at| at.x.abs()).fold(0.0, f32::max)
    }

    fn heading(&self, frame: usize) -> Vec3 {
        self.0.matrices(frame)[self.0.joint(&self.actor()["node"])].transform_vector3(Vec3::Z)
    }

    /// The first and last frame of each stance of a leg.
    fn stances(&self, leg: usize) -> Vec<[usize; 2]> {
        serde_json::from_value(self.actor()["legs"][leg]["stance"].clone()).unwrap()
    }

    fn footprints(&self) -> Vec<Vec3> {
        let legs = 0..self.actor()["legs"].as_array().unwrap().len();
        let landings = legs.flat_map(|leg| self.stances(leg).into_iter().map(move |[first, _]| (leg, first)));
        landings.map(|(leg, frame)| *self.0.legs(self.actor(), frame)[leg].last().unwrap()).collect()
    }
}

fn with_rug(size: &str, keys: &str) -> String {
    format!("{YARD}[[level]]\nbox = {size}\n{keys}")
}

#[test]
fn no_foot_is_put_on_a_part_with_no_grip() {
    let run = Run::of(&with_rug("[3, 0.02, 3]", "grip = false"));
    assert_eq!(run.actor()["status"], "arrived");
    assert!(run.footprints().iter().all(|foot| foot.x.abs().max(foot.z.abs()) > 1.5));
}

#[test]
fn a_dear_part_is_walked_round_unless_the_way_round_is_dearer() {
    let [cheap, dear] = ["cost = 1.1", "cost = 20"].map(|keys| Run::of(&with_rug("[3, 0.02, 3]", keys)));
    assert!(cheap.widest() < 0.5 && dear.widest() > 1.5, "{} and {}", cheap.widest(), dear.widest());
    let across = Run::of(&with_rug("[12, 0.02, 3]", "cost = 20"));
    assert!([cheap, dear, across].iter().all(|run| run.actor()["status"] == "arrived"));
}

#[test]
fn a_walker_with_no_way_stands_and_says_which_goal() {
    let scene = edited(&with_rug("[12, 0.02, 3]", "grip = false"), "[[0, 0, 4]]", "[[1, 0, -3], [0, 0, 4]]");
    let desk = Desk::with(&edited(&scene, "walk =", NO_IDLE));
    assert!(desk.succeeds(&["run", "scene.toml"]).out.contains("ant: blocked (no way leads to goal 2)"));
    let run = Run(Export::of(&desk));
    assert_eq!([&run.actor()["status"], &run.actor()["reason"]], ["blocked", "no way leads to goal 2"]);
    assert!(run.at(200).distance(Vec3::new(1.0, 0.45, -3.0)) < 0.4);
    assert_eq!(run.0.legs(run.actor(), 200), run.0.legs(run.actor(), run.0.last_frame() - 1));
}

#[test]
fn a_low_roof_is_walked_round_if_that_is_not_far_and_crawled_under_if_it_is() {
    let under = |width: f32| Run::of(&format!("{YARD}[[level]]\nbox = [{width}, 3, 3]\nat = [0, 2.1, 0]"));
    let (narrow, wide) = (under(2.0), under(12.0));
    assert!(narrow.widest() > 1.0 && wide.widest() < 0.5, "{} and {}", narrow.widest(), wide.widest());
    // The hips drop to 0.42 of the 0.6 m of headroom, and bob a little above that.
    assert!(wide.track().filter(|at| at.z.abs() < 1.0).all(|at| at.y < 0.28));
    assert_eq!([&narrow.actor()["status"], &wide.actor()["status"]], ["arrived"; 2]);
}

#[test]
fn speed_and_gait_change_on_time_in_whatever_order_they_are_written() {
    let changes = "[{ at = 7, speed = 0.3, gait = { pattern = 'wave' } }, { at = 3, speed = 0 }]";
    let run = Run::of(&format!("{}change = {changes}", edited(YARD, "walk =", NO_IDLE)));
    let speed = |second: usize| run.at(30 * second + 30).distance(run.at(30 * second));
    assert!((speed(2) - 1.2).abs() < 0.02 && speed(6) < 1e-3 && (speed(12) - 0.3).abs() < 0.01);
    let stances: Vec<_> = (0..6).flat_map(|leg| run.stances(leg)).collect();
    let down = |frame| stances.iter().filter(|&&[first, last]| (first..=last).contains(&frame)).count();
    assert_eq!((30..90).map(down).min(), Some(3));
    // A wave lifts one leg at a time, just as the last one lands, so a frame can fall between the two.
    assert!(
        (330..480).all(|frame| down(frame) >= 4) && (330..480).filter(|&frame| down(frame) < 5).count() <= 3
    );
}

#[test]
fn a_lost_leg_never_stands_again_and_the_rest_arrive() {
    let run = Run::of(&format!("{YARD}change = [{{ at = 2, lose_leg = 'left_leg_2' }}]"));
    let legs = run.actor()["legs"].as_array().unwrap();
    for (leg, entry) in legs.iter().enumerate() {
        let last = run.stances(leg).last().unwrap()[1];
        assert!(if entry["name"] == "left_leg_2" { last <= 60 } else { last == run.0.last_frame() });
    }
    assert_eq!(run.actor()["status"], "arrived");
}

#[test]
fn a_fixed_facing_holds_round_a_corner_and_a_sidle_turns_with_it() {
    let corner = edited(YARD, "[[0, 0, 4]], speed = 1.2", "[[0, 0, 0], [4, 0, 0]], speed = 0.8, KEY");
    for (key, first, second) in
        [("facing = 180", Vec3::NEG_Z, Vec3::NEG_Z), ("sidle = 90", Vec3::X, Vec3::NEG_Z)]
    {
        let run = Run::of(&edited(&corner, "KEY", key));
        let last = index(&run.0.report["frames"]) - 1;
        assert!([0, 60].iter().all(|&frame| run.heading(frame).dot(first) > 0.99), "{key}");
        assert!(run.heading(last).dot(second) > 0.99, "{key}");
        assert!(
            run.actor()["status"] == "arrived" && run.at(last).with_y(0.0).distance(Vec3::X * 4.0) < 0.05
        );
    }
}

#[test]
fn changes_that_the_body_cannot_make_are_refused_before_the_run() {
    let lose = |legs: &[&str]| legs.iter().map(|leg| format!("{{ at = 1, lose_leg = '{leg}' }},")).collect();
    let all_but_one = ["left_leg_1", "left_leg_2", "left_leg_3", "right_leg_1", "right_leg_2"];
    let cases: [(String, &str); 4] = [
        (lose(&["wing"]), "it has `left_leg_1`"),
        (lose(&all_but_one), "no more legs to spare"),
        ("{ at = 1, gait = { pattern = 'gallop' } }".into(), "needs two legs on each side"),
        ("{ at = 1, gait = { offsets = [0, 0.5] } }".into(), "has 2 offsets"),
    ];
    for (changes, phrase) in cases {
        let desk = Desk::with(&format!("{WALK}change = [{changes}]"));
        desk.refuses(&["run", "scene.toml"], &["scene.toml:16:", phrase]);
    }
    let centipede = edited(&edited(WALK, "legs = 6", "legs = 24"), "speed = 1.0", "sidle = 90");
    Desk::with(&centipede).refuses(&["run", "scene.toml"], &["scene.toml:15:", "head first"]);
}

fn flight(keys: &str) -> String {
    let bird = edited(YARD, "build = { legs = 6, leg_length = 1.0 }", "model = 'swallow.glb'");
    let flying = edited(&bird, "walk = { to = [[0, 0, 4]], speed = 1.2 }", &format!("fly = {{ {keys} }}"));
    let flying = edited(&edited(&flying, "at = [0, 0, -4]", "at = [0, 2, -4]"), "= 16", "= 7");
    format!("{flying}[[level]]\nbox = [2, 8, 2]\nat = [0, 4, 0]")
}

#[test]
fn a_flier_keeps_its_clearance_round_a_tower_on_beating_wings() {
    let run = Run::of(&flight("to = [[0, 2, 4]], clearance = 1.5"));
    assert_eq!(run.actor()["status"], "arrived");
    assert!(run.at(run.0.last_frame()).distance(Vec3::new(0.0, 2.0, 4.0)) < 0.05);
    let room = |at: Vec3| (at.abs().with_y(0.0) - 1.0).max(Vec3::ZERO).length().min(at.y);
    assert!(run.track().all(|at| room(at) >= 1.5));
    let tip = run.0.model.skeleton.named("left_wing_4").next().unwrap();
    let heights = || (180..=210).map(|frame| run.0.matrices(frame)[tip].translation.y - run.at(frame).y);
    assert!(heights().any(|height| height > 0.3) && heights().any(|height| height < -0.1));
}

#[test]
fn a_flier_with_no_air_is_refused() {
    let flying = |keys| edited(WALK, "walk = { to = [[0, 0, 1]], speed = 1.0 }", keys);
    let boxed = format!(
        "{}[nav]\nbounds = {{ min = [-3, 0, -3], max = [3, 1, 3] }}",
        flying("fly = { wander = 3, clearance = 2 }")
    );
    Desk::with(&boxed).refuses(&["run", "scene.toml"], &["scene.toml:15:", "there is no air"]);
}

#[test]
fn a_walker_stops_on_an_edge_and_at_a_corner_of_three_faces_without_tremor_or_spin() {
    let cube = edited(YARD, "box = [12, 0.2, 12]\nat = [0, -0.1, 0]", "box = [5, 5, 5]\nat = [0, -2.5, 0]");
    let cube = edited(&cube, "[-5.5, -0.05, -5.5]", "[-5.5, -3, -5.5]");
    let walls =
        "[[level]]\nbox = [0.2, 4, 12]\nat = [2.6, 2, 0]\n[[level]]\nbox = [12, 4, 0.2]\nat = [0, 2, 2.6]";
    let room = format!("{YARD}{walls}");
    // The body stops within 0.4 m of the goal, or of its ride height of 0.45 m over it. In a corner of three faces
    // it keeps that height from each, which alone puts it 0.78 m away.
    for (level, goal, within) in [
        (&cube, [0.0, 0.0, 2.5], 0.4),
        (&cube, [2.5, 0.0, 2.5], 0.4),
        (&room, [2.5, 0.0, 1.0], 0.85),
        (&room, [2.5, 0.0, 2.5], 0.9),
    ] {
        let scene = edited(&edited(level, "[0, 0, 4]", &format!("{goal:?}")), "[0, 0, -4]", "[0, 0, -1]");
        let run = Run::of(&edited(&edited(&scene, "walk =", NO_IDLE), "duration = 16", "duration = 12"));
        let (last, settled) = (run.0.last_frame(), run.0.matrices(run.0.last_frame()));
        assert_eq!(run.actor()["status"], "arrived", "{goal:?}");
        assert!(run.at(last).distance(goal.into()) < within, "{} is not at {goal:?}", run.at(last));
        for frame in last - 60..last {
            let mut pairs = settled.iter().zip(run.0.matrices(frame));
            assert!(pairs.all(|(a, b)| a.abs_diff_eq(b, 1e-6)), "it moves at {goal:?} on frame {frame}");
        }
        let turned: f32 = (0..last).map(|frame| run.heading(frame).distance(run.heading(frame + 1))).sum();
        assert!(turned < std::f32::consts::PI, "it turns by {turned} on the way to {goal:?}");
    }
}

#[test]
fn a_walker_too_far_from_the_middle_of_its_level_to_step_exactly_is_warned_of() {
    let warnings = |distance: u32| {
        let scene = format!("{YARD}[[level]]\nbox = [1, 1, 1]\nat = [{distance}, 0, 0]");
        Desk::with(&edited(&scene, "duration = 16", "duration = 0.1"))
            .succeeds(&["run", "scene.toml", "--only", "report"])
            .err
    };
    assert!(warnings(1_000_000).contains("too far to step exactly") && !warnings(2_000).contains("too far"));
}
