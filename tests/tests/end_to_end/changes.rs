//! Movers and orders that change in the course of a scene.

use glam::Vec3;
use serde_json::Value as Json;

use crate::stage::{Stage, slide, stances};
use crate::support::{Desk, Export, in_project};

const FLOOR: &str = "[[level]]\nbox = [30, 0.2, 30]\nat = [0, -0.1, 0]";
const WALKS: &str = "play = [{ motion = 'walk' }]";

fn on_floor(duration: f32) -> Stage {
    Stage::new(duration).with(FLOOR)
}

fn ground(export: &Export, actor: &Json, frame: usize) -> Vec3 {
    export.position(actor, frame).with_y(0.0)
}

#[test]
fn the_shipped_scene_meets_what_it_expects_with_no_warning() {
    let desk = Desk::new();
    let printed = desk.succeeds(&["run", in_project("scenes/changes.toml").to_str().unwrap()]);
    assert!(!printed.err.contains("warning"), "{}", printed.err);
    let export = Export::of(&desk);
    let [person, swallow] = export.actors() else { panic!("two actors") };
    assert!(
        person["status"] == "arrived" && swallow["status"] == "arrived" && swallow["character"] == "swallow"
    );
    assert!(export.position(person, 260).y < 0.4 && export.position(swallow, 150).y > 1.5);
    assert!(slide(&export, person) < 0.03, "{}", slide(&export, person));
    assert!(!stances(swallow, 0).iter().any(|&[first, last]| first < 300 && last > 100));
}

#[test]
fn one_that_only_plays_is_sent_on_a_route_by_the_scenes_times_and_then_stopped_and_moved() {
    let changes = "change = [
        { at = 1, walk = { route = [{ to = [3, 0, 4], by = 5 }, { to = [3, 0, 12], by = 11 }] } },
        { at = 6, stop = true },
        { at = 8, teleport = [-5, 0, -5] },
    ]";
    let export = on_floor(9.0).actor(&format!("{WALKS}\n{changes}")).run();
    let at = |frame| ground(&export, &export.actors()[0], frame);
    assert!(at(30).z > 1.0 && at(30).x.abs() < 0.1);
    assert!(at(150).distance(Vec3::new(3.0, 0.0, 4.0)) < 0.5, "{}", at(150));
    assert!(at(225).distance(at(240)) < 0.03 && at(240).z < 7.0);
    assert!(at(241).distance(Vec3::new(-5.0, 0.0, -5.0)) < 0.2);
}

#[test]
fn a_player_with_no_level_changes_its_layers_falls_and_gets_up_twice() {
    let changes = "change = [
        { at = 1, play = [{ motion = 'run' }] },
        { at = 3, ragdoll = { recover = 5 } },
        { at = 7, ragdoll = {}, teleport = [20, 0, 0] },
        { at = 9, get_up = true, blend = 1 },
    ]";
    let export = Stage::new(11.0).actor(&format!("{WALKS}\n{changes}")).run();
    let at = |frame| export.position(&export.actors()[0], frame);
    assert!(at(90).z - at(60).z > 1.5 * (at(30).z - at(0).z));
    assert!(
        [150, 270].iter().all(|&frame| at(frame).y < 0.4)
            && [205, 330].iter().all(|&frame| at(frame).y > 0.7)
    );
    assert!((at(270).x - 20.0).abs() < 1.5 && export.actors()[0]["status"] == "playing");
}

#[test]
fn a_flier_chases_faces_and_plays_and_a_change_of_gait_lands_it() {
    let flies =
        "at = [-6, 3, 0]\nfly = { chase = 'a1', distance = 4, facing = 90 }\nplay = [{ motion = 'wave' }]
        look_at = [{ target = [9, 0, 0] }]\nchange = [{ at = 7, gait = { lift = 0.2 } }]";
    let export = on_floor(12.0).actor(flies).actor("at = [6, 0, 0]").run();
    let (flier, other) = (&export.actors()[0], &export.actors()[1]);
    let gap = ground(&export, flier, 210).distance(ground(&export, other, 210));
    assert!((3.0..5.0).contains(&gap), "{gap}");
    let hips = export.legs(flier, 210);
    assert!((hips[0][0] - hips[1][0]).normalize().z.abs() > 0.95);
    assert!(stances(flier, 0)[0][0] > 210 && stances(flier, 0).last().unwrap()[1] == 360);
}

#[test]
fn what_no_body_could_do_is_refused_where_it_is_written() {
    for (keys, phrases) in [
        ("mover = 'clip'", &["no clips", "add `play`"][..]),
        ("change = [{ at = 1, mover = 'clip' }, { at = 2, play = [{ motion = 'walk' }] }]", &["no clips"]),
        ("mover = 'flight'\nwalk = { wander = 2 }", &["flight cannot `walk`"]),
        ("change = [{ at = 1, mover = 'gait', fly = { wander = 2 } }]", &["only flight can `fly`"]),
        ("mover = 'clip'\nplay = [{ motion = 'wave' }]\nwalk = { wander = 2 }", &["take no steps"]),
        ("change = [{ at = 1, fly = { wander = 2 }, lose_leg = 'left_leg' }]", &["only a gait"]),
        ("change = [{ at = 3, walk = { route = [{ to = [0, 0, 1], by = 2 }] } }]", &["due before"]),
        ("change = [{ at = 1, fly = { chase = 'a1' } }]", &["no actor named `a1`"]),
        ("change = [{ at = 1, ragdoll = { at = 2 } }]", &["remove this `at`"]),
        ("change = [{ at = 1, ragdoll = { limbs = ['wing'] } }]", &["no `wing`"]),
        ("fly = { wander = 2 }\ngait = { lift = 0.2 }", &["never walks"]),
    ] {
        on_floor(4.0)
            .actor(keys)
            .desk()
            .refuses(&["run", "scene.toml"], &[phrases, &["scene.toml:"]].concat());
    }
}

#[test]
fn an_order_that_fails_in_the_run_is_warned_of() {
    let desk = on_floor(1.0)
        .actor(&format!(
            "at = [0, -0.5, 0]\nmover = 'gait'\n{WALKS}\nchange = [{{ at = 0.5, mover = 'clip' }}]"
        ))
        .desk();
    let printed = desk.succeeds(&["run", "scene.toml", "--only", "report"]);
    assert!(printed.err.contains("warning: `a0` refused an order at 0.50 s: clips keep"), "{}", printed.err);
}
