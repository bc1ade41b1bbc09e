//! `play` with `walk`, and goals for limbs, measured on the exported animation.

use std::fs;

use glam::{DVec3, EulerRot, Quat, Vec3};
use legwork_scene::{Scene, Source};
use serde_json::Value as Json;

use crate::stage::{Stage, feet, shipped, slide, stances};
use crate::support::{Desk, Export, in_project};

const FLOOR: &str = "[[level]]\nbox = [12, 0.2, 24]\nat = [0, -0.1, 8]";

/// The deepest that any skin of an actor's feet gets into a scene's boxes, in metres.
fn depth(export: &Export, actor: &Json, scene: &str) -> f32 {
    let scene = Scene::parse(&Source::new("scene.toml", scene)).unwrap();
    let skin: Vec<Vec3> = feet(export, actor).into_iter().flatten().flatten().collect();
    let deepest_in = |part: &legwork_scene::Level| {
        let [at, size, turn] =
            [part.at, part.box_size.unwrap(), part.rotate].map(|it| DVec3::from(it).as_vec3());
        let into_box = Quat::from_euler(EulerRot::XYZEx, turn.x, turn.y, turn.z).conjugate();
        skin.iter()
            .map(|&point| (size / 2.0 - (into_box * (point - at)).abs()).min_element())
            .fold(f32::MIN, f32::max)
    };
    scene.level.iter().map(|part| deepest_in(part)).fold(f32::MIN, f32::max)
}

/// The height of each place at which a foot stood, in the order of landing.
fn footholds(export: &Export, actor: &Json) -> Vec<f32> {
    let skin = feet(export, actor);
    let mut all: Vec<_> =
        (0..2).flat_map(|leg| stances(actor, leg).into_iter().map(move |it| (it, leg))).collect();
    all.sort_unstable();
    let lowest = |([first, last], leg): ([usize; 2], usize)| {
        skin[first.midpoint(last)][leg].iter().map(|point| point.y).fold(f32::MAX, f32::min)
    };
    all.into_iter().map(lowest).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn a_captured_walk_takes_a_real_character_up_the_stairs_course() {
    let course = fs::read_to_string(in_project("../shared/courses/stairs.toml")).unwrap();
    let [model, clip] = ["characters/ue_named_male.glb", "clips/cmu_12_01_walk.bvh"]
        .map(|file| in_project("../shared/data").join(file));
    let scene = format!(
        "duration = 16\n{}[character.man]\nmodel = {model:?}\n[motion.walk]\nclip = {clip:?}\ncycle = true\n[[actor]]\nname = 'man'\n\
         character = 'man'\nat = [0, 0, -3]\nplay = [{{ motion = 'walk' }}]\nwalk = {{ to = [[0, 2.16, 5.6]] }}",
        &course[course.find("[[level]]").unwrap()..course.find("[character").unwrap()]
    );
    let desk = Desk::with(&scene);
    desk.run(&[]);
    let export = Export::of(&desk);
    let man = &export.actors()[0];
    assert_eq!(man["status"], "arrived");
    let leg_length: f32 = export.legs(man, 0)[0].windows(2).map(|bone| bone[0].distance(bone[1])).sum();
    let [slide, depth] = [slide(&export, man), depth(&export, man, &scene)].map(|it| 100.0 * it / leg_length);
    println!("slide {slide:.2}% and depth {depth:.2}% of a leg of {leg_length:.2} m");
    assert!(slide < 1.0 && depth < 2.0, "{slide} {depth}");
    let heights = footholds(&export, man);
    for stair in 0..=12 {
        assert!(
            heights.iter().any(|height| (height - 0.18 * stair as f32).abs() < 0.01),
            "{stair}: {heights:?}"
        );
    }
}

#[test]
fn a_walk_goes_up_and_down_stairs_and_a_ramp_on_planted_feet() {
    let (export, scene) =
        (shipped("clip_on_terrain"), fs::read_to_string(in_project("scenes/clip_on_terrain.toml")).unwrap());
    for (actor, goal) in export.actors().iter().zip([Vec3::new(3.0, 0.0, -3.5), Vec3::new(-1.0, 0.0, -2.0)]) {
        assert_eq!(actor["status"], "arrived");
        assert!(export.position(actor, export.last_frame()).with_y(0.0).distance(goal) < 0.15);
        let (slide, depth, heights) =
            (slide(&export, actor), depth(&export, actor, &scene), footholds(&export, actor));
        assert!(slide < 0.01 && depth < 0.02, "{slide} {depth}");
        assert!(heights.iter().any(|&height| height > 1.0), "{heights:?}");
        assert!(
            heights.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.26),
            "it skips a stair: {heights:?}"
        );
        let hips: Vec<Vec3> = (0..=export.last_frame()).map(|frame| export.position(actor, frame)).collect();
        let jolt =
            hips.windows(3).map(|at| (at[0] + at[2] - 2.0 * at[1]).length() * 3600.0).fold(0.0, f32::max);
        assert!(jolt < 45.0, "{jolt} m/s²");
    }
}

#[test]
fn four_legs_take_a_walk_up_stairs_at_a_clips_full_stride() {
    let stair = |at: u8| {
        let (height, middle) = (0.18 * f32::from(at), 4.0 + 0.15 * f32::from(at));
        format!(
            "[[level]]\nbox = [6, {height}, {}]\nat = [0, {}, {middle}]\n",
            6.0 - 0.3 * f32::from(at),
            height / 2.0
        )
    };
    let stage = Stage::new(12.0).with(FLOOR).with(&(1..=8).map(stair).collect::<String>());
    let keys = "at = [0, 0, -1]\nplay = [{ motion = 'walk' }]\nwalk = { to = [[0, 1.44, 5.3]], speed = 1.5 }";
    let export = stage.actor_of("centaur", keys).run();
    let actor = &export.actors()[0];
    assert_eq!(actor["status"], "arrived");
    for frame in 0..=export.last_frame() {
        for tip in export.legs(actor, frame).iter().map(|leg| leg[leg.len() - 1]) {
            let stair = ((tip.z - 1.02) / 0.3).floor().clamp(0.0, 8.0);
            assert!(tip.y > 0.18 * stair - 0.02, "frame {frame}: {tip}");
        }
    }
}

#[test]
fn steps_grow_longer_and_quicker_with_speed() {
    let walking =
        |speed| format!("play = [{{ motion = 'walk' }}]\nwalk = {{ to = [[0, 0, 18]], speed = {speed} }}");
    let export = Stage::new(6.0).with(FLOOR).actor(&walking(0.8)).actor(&walking(1.6)).run();
    let gait = |actor: &Json| {
        assert!(slide(&export, actor) < 0.01);
        let stances = stances(actor, 0);
        let [from, to] = [3, 1].map(|back| stances[stances.len() - back][0]);
        let length = export.position(actor, to).distance(export.position(actor, from)) / 2.0;
        (length, (to - from) as f32 / 60.0)
    };
    let [slow, fast] = [0, 1].map(|actor| gait(&export.actors()[actor]));
    assert!(
        (slow.0 / slow.1 - 0.8).abs() < 0.03 && (fast.0 / fast.1 - 1.6).abs() < 0.05,
        "{slow:?} {fast:?}"
    );
    assert!(fast.0 > 1.3 * slow.0 && slow.1 > 1.3 * fast.1, "{slow:?} {fast:?}");
}

#[test]
fn a_traveller_waits_when_told_and_stands_still_once_it_is_there() {
    let keys = "play = [{ motion = 'walk' }]\nwalk = { to = [[0, 0, 4]] }\nchange = [{ at = 1.5, speed = 0 }, { at = 4, speed = 1.2 }]";
    let export = Stage::new(11.0).with(FLOOR).actor(keys).run();
    let actor = &export.actors()[0];
    assert_eq!(actor["status"], "arrived");
    assert!(export.position(actor, 90).distance(export.position(actor, 119)) < 0.03);
    // Its arms have stopped swinging, and only its breath moves them.
    for joint in ["left_hand", "right_hand"] {
        let moved = |from, to| export.place(actor, joint, from).distance(export.place(actor, joint, to));
        let (quickest, furthest) = (290..330).fold((0.0_f32, 0.0_f32), |most, frame| {
            (most.0.max(moved(frame, frame + 1)), most.1.max(moved(frame, 330)))
        });
        assert!(quickest < 0.001 && furthest < 0.04, "{quickest} {furthest}");
    }
    assert!(
        (0..2).all(|leg| stances(actor, leg).last().is_some_and(|&[first, last]| first < 290 && last == 330))
    );
}

#[test]
fn a_crowd_of_travellers_wanders_alike_on_any_number_of_threads_and_one_with_no_way_says_so() {
    let stage = Stage::new(3.0).with(FLOOR).with("[[level]]\nbox = [3, 0.2, 3]\nat = [0, 5, 0]");
    let stage = stage.actor("play = [{ motion = 'walk' }]\nwalk = { to = [[0, 5.2, 0]] }");
    let desk = stage.actor("count = 20\nplay = [{ motion = 'walk' }]\nwalk = { wander = 3 }").desk();
    let [one, three] = ["1", "3"].map(|threads| desk.run(&["--only", "report", "--threads", threads]));
    assert_eq!(one["digest"], three["digest"]);
    let actors = one["actors"].as_array().unwrap();
    assert_eq!(actors[0]["reason"], "no way leads to goal 1");
    assert!(actors[1..].iter().all(|actor| actor["status"] == "moving" && stances(actor, 0).len() > 1));
}

#[test]
fn a_centaur_waves_above_legs_that_are_wholly_its_gaits() {
    let walk = "walk = { to = [[0, 0, 9]] }\ngait = { personality = 0 }";
    let run = |play: &str| Stage::new(2.0).with(FLOOR).actor_of("centaur", &format!("{walk}\n{play}")).run();
    let (plain, waving) = (run(""), run("play = [{ motion = 'walk' }, { motion = 'wave' }]"));
    let (a, b) = (&plain.actors()[0], &waving.actors()[0]);
    for frame in (0..60).step_by(5) {
        let (plain, waving) = (plain.legs(a, frame).concat(), waving.legs(b, frame).concat());
        assert!(plain.iter().zip(waving).all(|(a, b)| a.distance(b) < 1e-4), "frame {frame}");
    }
    assert!(waving.place(b, "right_hand", 25).y > plain.place(a, "right_hand", 25).y + 0.3);
    assert_eq!(shipped("centaur").actors()[0]["status"], "arrived");
}

#[test]
fn arms_from_a_clip_swing_against_procedural_legs_and_rest_with_them() {
    let keys = "walk = { to = [[0, 0, 6]], speed = 0.7 }\nplay = [{ motion = 'run', channels = ['left_arm', 'right_arm'] }]";
    let export = Stage::new(13.0).with(FLOOR).actor(keys).run();
    let actor = &export.actors()[0];
    let leads = |frame| {
        let legs = export.legs(actor, frame);
        let [left, right] = ["left_hand", "right_hand"].map(|hand| export.place(actor, hand, frame).z);
        (left - right, legs[0][2].z - legs[1][2].z)
    };
    let sum = |of: fn((f32, f32)) -> f32| (120..220).map(leads).map(of).sum::<f32>();
    let correlation = sum(|it| it.0 * it.1) / (sum(|it| it.0 * it.0) * sum(|it| it.1 * it.1)).sqrt();
    assert!(correlation < -0.8, "{correlation}");
    assert!((365..390).all(|frame| (leads(frame).0 - leads(390).0).abs() < 0.01));
}

#[test]
fn a_head_faces_its_target_and_lets_go_of_one_behind() {
    let looking =
        |target: &str| format!("play = [{{ motion = 'walk' }}]\nlook_at = [{{ target = {target} }}]");
    let export = Stage::new(1.0).actor(&looking("[3, 2.5, 4]")).actor(&looking("[0, 1.6, -9]")).run();
    let gaze = |actor: usize, frame| {
        let head = export.matrices(frame)[export.named(&export.actors()[actor], "head")];
        let rest = export.model.skeleton.rest_matrices()[export.named(&export.actors()[actor], "head")];
        (Vec3::from(head.translation), (head * rest.inverse()).transform_vector3(Vec3::Z))
    };
    for frame in [0, 10, 20, 30] {
        let (eye, way) = gaze(0, frame);
        assert!(way.dot((Vec3::new(3.0, 2.5, 4.0) - eye).normalize()) > 0.999, "frame {frame}");
        assert!(gaze(1, frame).1.z > 0.98);
    }
}

#[test]
fn an_arm_points_a_hand_reaches_and_a_leg_lets_go_to_do_so() {
    let export = shipped("look_and_reach");
    let [passer_by, toucher, spider] = [0, 1, 2].map(|actor| &export.actors()[actor]);
    let [shoulder, hand] = ["left_upper_arm", "left_hand"].map(|joint| export.place(passer_by, joint, 130));
    assert!((hand - shoulder).normalize().dot((Vec3::Y * 1.2 - shoulder).normalize()) > 0.999);
    let gap = |frame| export.place(toucher, "right_hand", frame).distance(Vec3::new(0.02, 1.24, -0.12));
    assert!(gap(50) > 0.3 && gap(150) < 0.002 && gap(290) > 0.3, "{}", gap(150));
    let leg = spider["legs"].as_array().unwrap().iter().position(|leg| leg["name"] == "right_leg_1").unwrap();
    assert!(export.legs(spider, 200)[leg].last().unwrap().distance(Vec3::new(0.08, 0.6, 0.08)) < 0.005);
    assert!(stances(spider, leg).iter().all(|&[first, last]| !(first..=last).contains(&200)));
}

#[test]
fn what_cannot_be_walked_or_aimed_is_refused_at_its_key() {
    for (keys, phrases) in [
        ("play = [{ motion = 'once' }]\nwalk = { wander = 3 }", &["a motion that ends", "cycle = true"][..]),
        ("play = [{ motion = 'walk' }]\nchange = [{ at = 1, speed = 2 }]", &["only plays", "add `walk`"]),
        ("reach = [{ target = [0, 1, 1] }]", &["`limb` is missing", "`left_arm`"]),
        ("look_at = [{ target = [0, 1, 1], limb = 'tail' }]", &["no limb `tail`", "`head`"]),
        ("look_at = [{ target = [0, 1, 1], start = 2, end = 1 }]", &["ends before it begins"]),
    ] {
        Stage::new(1.0).with(FLOOR).actor(keys).desk().refuses(&["run", "scene.toml"], phrases);
    }
}

#[test]
fn a_walk_that_ends_on_its_path_leaves_the_body_standing() {
    let keys = "play = [{ motion = 'walk', end = 1 }]\nwalk = { to = [[0, 0, 9]] }";
    let export = Stage::new(3.0).with(FLOOR).actor(keys).run();
    let actor = &export.actors()[0];
    let heights: Vec<f32> = (0..=export.last_frame()).map(|frame| export.position(actor, frame).y).collect();
    assert!(heights.iter().all(|&height| height > 0.85 * heights[0]), "{heights:?}");
}

#[test]
fn with_no_speed_a_path_is_walked_as_fast_as_the_layers_that_show() {
    let keys =
        "play = [{ motion = 'walk' }, { motion = 'run', start = 2, fade = 1 }]\nwalk = { to = [[0, 0, 19]] }";
    let export = Stage::new(5.0).with(FLOOR).actor(keys).run();
    let travel = |from: usize| {
        export.position(&export.actors()[0], from + 30).z - export.position(&export.actors()[0], from).z
    };
    assert!(travel(120) > 1.5 * travel(30), "{} walking and {} running", travel(30), travel(120));
}

#[test]
fn what_an_author_hardly_meant_is_warned_of() {
    let keys =
        "play = [{ motion = 'walk', weight = 0.5 }]\nwalk = { to = [[0, 0, 300]] }\nragdoll = { at = 9 }";
    let printed =
        Stage::new(0.2).with(FLOOR).actor(keys).desk().succeeds(&["run", "scene.toml", "--only", "report"]);
    for doubt in ["280.0 m from the level", "`ragdoll` at 9 s, after the scene ends", "will hardly step"] {
        assert!(printed.err.contains(doubt), "{doubt}: {}", printed.err);
    }
}
