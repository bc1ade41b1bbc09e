//! `count`, `spread` and `wander`, and the same bits on any number of threads.

use glam::Vec3;

use crate::support::{Desk, Export, edited};

/// Two kinds of body, in numbers that fill no whole batch.
const CROWD: &str = r#"duration = 3
fps = 30
seed = 1

[[level]]
box = [16, 0.2, 16]
at = [0, -0.1, 0]

[character.ant]
build = { legs = 6, leg_length = 0.5 }

[character.spider]
build = { legs = 8, leg_length = 0.8 }

[[actor]]
name = "ant"
character = "ant"
count = 37
at = [2, 0, 0]
spread = 4
walk = { wander = 3, speed = 0.6 }

[[actor]]
name = "spider"
character = "spider"
count = 3
walk = { wander = 3, avoid = false }
"#;

fn digest(scene: &str, threads: &str) -> String {
    let report = Desk::with(scene).run(&["--only", "report", "--threads", threads]);
    report["digest"].as_str().unwrap().to_owned()
}

#[test]
fn the_digest_is_the_same_on_any_number_of_threads() {
    let alone = digest(CROWD, "1");
    assert_eq!([digest(CROWD, "2"), digest(CROWD, "5")], [alone.clone(), alone]);
}

#[test]
fn the_digest_follows_the_seed_and_every_gait_key() {
    let single = edited(CROWD, "count = 37", "count = 1");
    let gaits = [
        "duty = 0.81",
        "stride = 0.3",
        "lift = 0.3",
        "ride_height = 0.33",
        "personality = 0.1",
        "bob = 0",
        "sway = 0",
        "lean = 0",
        "pattern = 'wave'",
    ];
    let scenes = (gaits.iter().chain(&["offsets = [0, 0.5, 0.1, 0.6, 0.2, 0.7, 0.3, 0.8]"]))
        .map(|gait| format!("{single}gait = {{ {gait} }}"))
        .chain([edited(&single, "seed = 1", "seed = 2"), format!("gravity = 5\n{single}")]);
    let plain = digest(&single, "1");
    for scene in scenes {
        assert_ne!(digest(&scene, "1"), plain, "{scene}");
    }
}

#[test]
fn an_actor_that_avoids_nobody_moves_the_same_whoever_is_listed_before_it() {
    let last = |scene: &str| {
        let report = Desk::with(scene).run(&["--only", "report"]);
        report["actors"].as_array().unwrap().last().unwrap()["legs"][0]["stance"].clone()
    };
    let without_ants = format!(
        "{}{}",
        &CROWD[..CROWD.find("[[actor]]").unwrap()],
        &CROWD[CROWD.rfind("[[actor]]").unwrap()..]
    );
    assert_eq!(last(CROWD), last(&without_ants));
}

#[test]
fn members_are_numbered_scattered_within_the_spread_and_on_the_move() {
    let desk = Desk::with(CROWD);
    desk.run(&[]);
    let export = Export::of(&desk);
    assert_eq!(export.actors().len(), 40);
    let mut starts: Vec<Vec3> = Vec::new();
    let mut travelled = 0.0;
    for (member, actor) in export.actors()[..37].iter().enumerate() {
        assert_eq!(actor["name"], format!("ant.{member}"));
        let start = export.position(actor, 0);
        assert!(start.distance(Vec3::X * 2.0) < 4.5 && !starts.contains(&start), "{start}");
        travelled += export.position(actor, export.last_frame()).distance(start);
        starts.push(start);
    }
    assert!(starts.iter().any(|start| start.distance(Vec3::X * 2.0) > 2.5));
    assert!(travelled / 37.0 > 0.5, "{travelled}");
}
