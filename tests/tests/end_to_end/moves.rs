//! A character's `moves`: its cache, its faults, its stairs, and the command that tells what they lack.

use std::fs;

use serde_json::Value as Json;

use crate::support::{Desk, Export, edited, in_project, index};

const SCENE: &str = r#"duration = 5
fps = 30
level = [{ box = [6, 0.2, 8], at = [0, -0.1, 0] }]

[character.man]
build = { legs = 2, arms = 2 }
moves = ["takes/*.bvh"]

[character.other]
build = { legs = 4, leg_length = 0.9 }
moves = ["takes/*.bvh"]

[[actor]]
name = "man"
character = "man"
walk = { to = [[0, 0, 2]] }

[[actor]]
name = "other"
character = "other"
at = [2, 0, 0]
"#;

fn shipped(name: &str) -> Vec<u8> {
    fs::read(in_project(&format!("scenes/motions/{name}.bvh"))).unwrap()
}

fn desk(scene: &str, takes: &[&str]) -> Desk {
    let desk = Desk::with(scene);
    takes.iter().for_each(|name| desk.write(&format!("takes/{name}.bvh"), shipped(name)));
    desk
}

fn databases(desk: &Desk) -> Vec<String> {
    desk.list("cache").into_iter().filter(|name| name.ends_with(".moves")).collect()
}

#[test]
fn two_bodies_share_one_database_which_is_reused_only_while_it_is_whole_and_fresh() {
    let desk = desk(SCENE, &["walk", "stand"]);
    desk.write("takes/._walk.bvh", "what a Mac leaves beside a file");
    let run = || desk.run(&["--only", "report"]);
    let report = run();
    assert_eq!(report["actors"][0]["status"], "arrived");
    let [file] = &databases(&desk)[..] else { panic!("one database") };
    let (file, sound) = (format!("cache/{file}"), desk.read(&format!("cache/{file}")));
    assert_eq!(run(), report);
    desk.write(&file, &sound[..sound.len() / 2]);
    assert!(run() == report && desk.read(&file) == sound);

    desk.write("takes/walk.bvh", shipped("corner"));
    assert!(run()["digest"] != report["digest"] && databases(&desk).len() == 2);
    // What is stored under a name is what is used.
    databases(&desk).iter().for_each(|name| desk.write(&format!("cache/{name}"), &sound));
    assert_eq!(run(), report);
}

#[test]
fn a_set_that_cannot_walk_is_refused_at_its_line() {
    let run = ["run", "scene.toml"];
    desk(SCENE, &["stand"]).refuses(&run, &["no take walks or runs", "`stand`", "scene.toml:7"]);
    desk(&SCENE.replace("*.bvh", "*.fbx"), &["walk"]).refuses(&run, &["no file matches", "scene.toml:7"]);
    let broken = desk(SCENE, &["walk"]);
    broken.write("takes/bad.bvh", "HIERARCHY");
    broken.refuses(&run, &["bad.bvh"]);
    let scene = edited(&edited(SCENE, "moves = [\"takes/*.bvh\"]", ""), "walk =", "mover = 'moves'\nwalk =");
    desk(&scene, &["walk"]).refuses(&run, &["its character has no moves", "[character.man]"]);
}

#[test]
fn it_climbs_a_tread_a_step_and_no_planted_foot_slides() {
    let stair = |up: u8| {
        let (height, ahead) = (0.2 * f32::from(up), 0.32 * f32::from(up));
        format!(
            ", {{ box = [2, {height}, {}], at = [-1, {}, {}] }}",
            4.0 - ahead,
            height / 2.0,
            2.0 + ahead / 2.0
        )
    };
    let scene = edited(SCENE, "0] }]", &format!("0] }}{}]", (1..=6).map(stair).collect::<String>()));
    let scene =
        edited(&scene, "walk = { to = [[0, 0, 2]] }", "at = [-1, 0, -2]\nwalk = { to = [[-1, 1.2, 3]] }");
    let desk = desk(&edited(&scene, "duration = 5", "duration = 10"), &["walk", "start_stop", "stand"]);
    assert_eq!(desk.run(&[])["actors"][0]["status"], "arrived");
    let (export, mut treads) = (Export::of(&desk), Vec::new());
    let man = &export.actors()[0];
    for (leg, entry) in man["legs"].as_array().unwrap().iter().enumerate() {
        for stance in entry["stance"].as_array().unwrap() {
            // In the middle, where the foot is flat.
            let middle = (index(&stance[0]) + index(&stance[1])) / 2;
            let [before, after] =
                [middle, middle + 1].map(|frame| *export.legs(man, frame)[leg].last().unwrap());
            assert!(before.distance(after) < 0.005, "{before} to {after}");
            treads.push((before.y / 0.2).round() as u8);
            assert!((before.y / 0.2 - f32::from(treads[treads.len() - 1])).abs() < 0.15, "{before}");
        }
    }
    assert!((1..6).all(|tread| treads.contains(&tread)), "{treads:?}");
}

#[test]
fn the_command_tells_what_is_used_and_what_is_lacking() {
    let desk = desk(SCENE, &["walk", "run", "stand"]);
    let text = desk.succeeds(&["moves", "takes/*.bvh"]);
    for phrase in
        ["stand  the stand", "1.23 m/s", "steady steps at 1.5", "a turn of 90 degrees at 2.99", "a start"]
    {
        assert!(
            text.out.contains(phrase) && text.err.is_empty(),
            "no `{phrase}` in:\n{}{}",
            text.out,
            text.err
        );
    }
    let json = desk.succeeds(&["moves", "takes/walk.bvh", "--json", "--leg-length", "2.01"]).out;
    let json: Json = serde_json::from_str(&json).unwrap();
    assert!((json["has"][0]["speeds"][0].as_f64().unwrap() - 2.47).abs() < 0.03, "{json}");
    assert_eq!(json["lacks"][0]["what"], "a run");
    desk.refuses(&["moves", "takes/walk.bvh", "--leg-length", "0"], &["--leg-length"]);
}
