//! Casts, formations, emission and rules.

use glam::Vec3;
use serde_json::Value as Json;

use crate::support::{Desk, Export, index};

pub const FLOOR: &str = "fps = 30
level = [{ box = [16, 0.2, 16], at = [0, -0.1, 0] }]
character.ant.build = { legs = 6, bones = 2, leg_length = 0.3 }
character.mite.build = { legs = 8, bones = 2, leg_length = 0.25 }
";

fn desk(duration: f64, actors: &str) -> Desk {
    Desk::with(&format!("duration = {duration}\n{FLOOR}[[actor]]\nname = 'bug'\n{actors}"))
}

fn report(desk: &Desk) -> Vec<Json> {
    desk.succeeds(&["run", "scene.toml", "--only", "report"]);
    desk.report()["actors"].as_array().unwrap().clone()
}

fn export(desk: &Desk) -> Export {
    desk.succeeds(&["run", "scene.toml"]);
    Export::of(desk)
}

fn frames(actor: &Json) -> Vec<usize> {
    actor["events"].as_array().unwrap().iter().map(|event| index(&event["frame"])).collect()
}

fn places(keys: &str) -> Vec<Vec3> {
    let export = export(&desk(0.1, keys));
    export.actors().iter().map(|actor| export.position(actor, 0).with_y(0.0)).collect()
}

fn least_gap(places: &[Vec3]) -> f32 {
    let gaps = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(|b| a.distance(*b)));
    gaps.fold(f32::MAX, f32::min)
}

#[test]
fn a_cast_has_exact_shares_of_one_crowd_and_one_scatter() {
    let keys = "cast = { ant = 3, mite = 1 }\ncount = 12\nspread = 3";
    let actors = report(&desk(0.1, keys));
    assert_eq!(actors.iter().filter(|actor| actor["character"] == "mite").count(), 3);
    assert!(actors.iter().enumerate().all(|(at, actor)| actor["name"] == format!("bug.{at}")));
    assert!(least_gap(&places(keys)) > 0.4);
    desk(0.1, "cast = { atn = 1 }\ncount = 2").refuses(&["run", "scene.toml"], &["scene.toml:8:", "`ant`?"]);
    desk(0.1, "cast = 'ant'\ncount = 2").refuses(&["run", "scene.toml"], &["`cast` needs a table"]);
    desk(0.1, "cast = { ant = 'x' }\ncount = 2").refuses(&["run", "scene.toml"], &["`ant` needs a number"]);
    desk(0.1, "cast = { ant = 0 }\ncount = 2").refuses(&["run", "scene.toml"], &["has nobody in it"]);
}

#[test]
fn members_stand_along_a_line_in_ranks_and_all_over_a_region() {
    let are_at = |keys: &str, wanted: &[[f32; 2]]| {
        let found = places(&format!("character = 'ant'\ncount = {}\n{keys}", wanted.len()));
        assert!(
            found.iter().zip(wanted).all(|(at, &[x, z])| at.distance(Vec3::new(x, 0.0, z)) < 0.2),
            "{found:?}"
        );
    };
    are_at("line = [[0, 0, 0], [2, 0, 0], [2, 0, 4]]", &[[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [2.0, 4.0]]);
    are_at(
        "at = [1, 0, 0]\nranks = { abreast = 2, gaps = [2, 3], facing = 90 }",
        &[[1.0, 1.0], [1.0, -1.0], [-2.0, 0.0]],
    );
    let filled = places("character = 'ant'\ncount = 12\nregion = [[7, 0, 1], [1, 0, 3]]");
    assert!(filled.iter().all(|at| (0.9..7.1).contains(&at.x) && (0.9..3.1).contains(&at.z)), "{filled:?}");
    assert!(least_gap(&filled) > 0.45);
}

#[test]
fn emission_keeps_its_rate_or_says_why_not() {
    let keys = "character = 'ant'\ncount = 30\nemit = { rate = 5 }\nwalk = { to = [[0, 0, 7]], speed = 1 }";
    let last =
        report(&desk(7.0, &format!("{keys}\nspread = 1.2"))).iter().map(|it| it["enters"].as_u64()).max();
    assert!(last.flatten().is_some_and(|frame| (174..190).contains(&frame)), "{last:?}");

    let jammed = desk(3.0, "character = 'ant'\ncount = 4\nspread = 0.01\nemit = { rate = 10 }");
    assert!(
        jammed
            .succeeds(&["run", "scene.toml", "--only", "report"])
            .err
            .contains("others still fill every place")
    );
    assert_eq!(jammed.report()["actors"][3]["status"], "waiting");
}

#[test]
fn each_condition_fires_once_and_gives_its_orders() {
    let actors = report(&desk(
        6.0,
        "character = 'ant'\nwalk = { to = [[0, 0, 2]], speed = 1 }\non = [
            { at = 0.5, delay = [0.2, 0.2], name = 'late' },
            { inside = [[-1, 0, 1], [1, 1, 5]] },
            { arrival = true, walk = { to = [[0, 0, -7]], speed = 1 } },
            { at = 5.5, ragdoll = {} },
            { inside = [[5, 0, 5], [6, 1, 6]], stop = true },
        ]",
    ));
    let (events, fired) = (&actors[0]["events"], frames(&actors[0]));
    assert_eq!(
        (&events[0]["name"], &events[1]["on"], &events[2]["rule"]),
        (&"late".into(), &"inside".into(), &2.into())
    );
    assert!(matches!(fired[..], [22, 28..=45, 58..=120, 166]), "{fired:?}");
    assert_eq!(actors[0]["reason"], "it has gone limp");
}

#[test]
fn fright_spreads_from_neighbour_to_neighbour_and_they_flee() {
    let export = export(&desk(
        4.0,
        "character = 'ant'\ncount = 4\nline = [[1, 0, 0], [4, 0, 0]]\non = [
            { name = 'saw', near = 'foe', within = 1.5, walk = { flee = 'foe', distance = 6 } },
            { name = 'heard', after = ['saw', 'heard'], within = 1.2, delay = [0.2, 0.2], walk = { flee = 'foe', distance = 6 } },
        ]\n[[actor]]\nname = 'foe'\ncharacter = 'mite'",
    ));
    let bugs = &export.actors()[..4];
    assert_eq!(bugs.iter().map(|bug| frames(bug)[0]).collect::<Vec<_>>(), [1, 8, 15, 22]);
    assert!(
        bugs.iter().all(|bug| export.position(bug, 120).length() > export.position(bug, 0).length() + 1.0)
    );
}

#[test]
fn one_that_flees_with_a_wall_at_its_back_keeps_to_its_own_side_of_the_threat() {
    let scene = "duration = 4
        fps = 30
        level = [{ box = [16, 0.2, 12], at = [0, -0.1, 0] }, { box = [16, 3, 0.3], at = [0, 1.5, 3] }, { box = [0.3, 3, 9], at = [5, 1.5, -1.5] }]
        character.beast.build = { legs = 4, leg_length = 0.8 }
        character.dog.build = { legs = 4, leg_length = 0.35 }
        actor = [
            { name = 'beast', character = 'beast', at = [-4, 0, -3], walk = { to = [[1, 0, 1.5]], speed = 1.3, avoid = false } },
            { name = 'dog', character = 'dog', at = [-2, 0, 1.7], on = [{ near = 'beast', within = 3, walk = { flee = 'beast', speed = 1.5, max_slope = 40 } }] },
        ]";
    let export = export(&Desk::with(scene));
    let at = |actor: usize, frame| export.position(&export.actors()[actor], frame).with_y(0.0);
    let nearest = (0..=120).map(|frame| at(0, frame).distance(at(1, frame))).fold(f32::MAX, f32::min);
    assert!(nearest > 2.0 && at(1, 120).x < -2.5, "{nearest} {}", at(1, 120));
}

#[test]
fn a_rule_that_names_nobody_and_a_cycle_are_located() {
    let refused = |rules: &str, phrases: &[&str]| {
        desk(1.0, &format!("character = 'ant'\ncount = 3\non = [{rules}]"))
            .refuses(&["run", "scene.toml"], phrases)
    };
    refused("{ near = 'bgu', within = 1 }", &["scene.toml:10:16", "no actor named `bgu`", "`bug`"]);
    refused("{ near = 'bug.3', within = 1 }", &["from `bug.0` to `bug.2`"]);
    refused("{ after = 'x', within = 1 }", &["scene.toml:10:", "no rule named `x`"]);
    refused("{ at = 1, walk = { flee = 'x' } }", &["scene.toml:10:", "no actor named `x`"]);
    refused(
        "{ name = 'a', after = 'b', within = 1 }, { name = 'b', after = 'a', within = 1 }",
        &["scene.toml:10:", "a cycle of rules", "`a` after `b` after `a`"],
    );
}
