//! Ragdolls in scenes.

use glam::{Affine3A, Vec3};
use serde_json::{Value as Json, json};

use crate::stage::Stage;
use crate::support::{Desk, Export, edited, index};

const FALL: &str = r#"duration = 4
fps = 30

[[level]]
box = [8, 0.2, 8]
at = [0, -0.1, 0]

[[level]]
box = [8, 0.2, 8]
at = [0, 2.1, 0]

[character.ant]
build = { legs = 6, bones = 2, leg_length = 0.6 }

[[actor]]
name = "ant"
character = "ant"
at = [0, 2, -1]
walk = { to = [[0, 2, 3]], speed = 0.6 }
ragdoll = { at = 1.0 }
"#;

/// The frames on which one leg is planted.
fn planted(leg: &Json) -> Vec<usize> {
    leg["stance"].as_array().unwrap().iter().flat_map(|span| index(&span[0])..=index(&span[1])).collect()
}

fn are_alike(a: &[Affine3A], b: &[Affine3A]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(*b, 1e-4))
}

fn exported(scene: &str) -> (Json, Export) {
    let desk = Desk::with(scene);
    (desk.run(&[])["actors"][0].clone(), Export::of(&desk))
}

#[test]
fn a_walker_lets_go_at_its_own_speed_and_stands_no_more() {
    let ((ant, fall), (_, walk)) = (exported(FALL), exported(&edited(FALL, "ragdoll = { at = 1.0 }", "")));
    assert!(are_alike(&fall.matrices(30), &walk.matrices(30)));
    let step = |export: &Export| export.position(&ant, 31) - export.position(&ant, 30);
    assert!((step(&fall).z - step(&walk).z).abs() < 0.2 * step(&walk).z);
    assert!((0.0..0.3).contains(&fall.position(&ant, 120).y));

    assert_eq!((&ant["status"], &ant["ragdoll"]["frames"]), (&json!("blocked"), &json!([31, 120])));
    assert!(are_alike(&fall.matrices(index(&ant["ragdoll"]["at_rest"])), &fall.matrices(120)));
    assert_eq!(ant["legs"].as_array().unwrap().iter().flat_map(planted).max(), Some(30));
}

#[test]
fn it_gets_up_where_it_fell() {
    let (ant, export) = exported(&edited(FALL, "at = 1.0", "at = 1.0, recover = 2.5, blend = 1"));
    assert_eq!(ant["ragdoll"]["frames"], json!([31, 105]));
    for frame in 75..120 {
        let [from, to] = [frame, frame + 1].map(|frame| export.position(&ant, frame));
        assert!(from.distance(to) < 0.06 && to.y < 0.6, "from {from} to {to} on frame {frame}");
    }
    let frames: Vec<usize> = ant["legs"].as_array().unwrap().iter().flat_map(planted).collect();
    assert!(frames.contains(&120) && !frames.iter().any(|frame| (31..=105).contains(frame)));
}

#[test]
fn one_limp_leg_hangs_while_the_others_walk() {
    let (ant, export) = exported(&edited(FALL, "at = 1.0", "at = 1.0, limbs = [\"left_leg_3\"]"));
    assert!(ant["status"] == "moving" && export.position(&ant, 120).y > 1.5);
    for (leg, joints) in ant["legs"].as_array().unwrap().iter().zip(export.legs(&ant, 120)) {
        let is_limp = leg["name"] == "left_leg_3";
        assert_eq!(planted(leg).last() <= Some(&30), is_limp, "{}", leg["name"]);
        assert!(!is_limp || joints[joints.len() - 1].y < 1.8, "it does not hang: {joints:?}");
    }
}

#[test]
fn a_flier_falls_too() {
    let (ant, export) = exported(&edited(
        &edited(FALL, "walk = { to = [[0, 2", "fly = { to = [[0, 1"),
        "[0, 2, -1]",
        "[0, 1, -1]",
    ));
    assert!(export.position(&ant, 30).y > 0.6 && (0.0..0.3).contains(&export.position(&ant, 120).y));
}

#[test]
fn a_heap_has_the_same_bits_on_any_number_of_threads() {
    let heap = edited(FALL, "at = [0, 2, -1]", "at = [0, 2, -1]\ncount = 18\nspread = 2");
    let desk = Desk::with(&edited(&edited(&heap, "duration = 4", "duration = 0.9"), "at = 1.0", "at = 0.1"));
    let [one, three] = ["1", "3"].map(|threads| desk.run(&["--only", "report", "--threads", threads]));
    assert_eq!(one, three);
}

#[test]
fn an_unknown_limb_is_refused_with_those_there_are() {
    let desk = Desk::with(&edited(FALL, "at = 1.0", "limbs = [\"left_leg\"]"));
    desk.refuses(&["run", "scene.toml"], &["scene.toml:20", "no `left_leg`", "`left_leg_1`"]);
}

#[test]
fn switched_on_in_an_ik_pose_with_parts_inside_each_other_and_no_gravity_nothing_moves() {
    // IK puts the left hand in the middle of the chest, and the other people stand inside the first.
    let keys = "play = [{ motion = 'hug' }]\nclearance = false\nragdoll = { at = 0.5 }";
    let places = ["", "", "facing = 90", "at = [0.2, 0, 0]"];
    let desk =
        places.iter().fold(Stage::new(1.5), |stage, place| stage.actor(&format!("{keys}\n{place}"))).desk();
    desk.write("scene.toml", [b"gravity = 0\n", &desk.read("scene.toml")[..]].concat());
    desk.run(&[]);
    let export = Export::of(&desk);
    let person = &export.actors()[0];
    let hand = export.place(person, "left_hand", 15) - export.position(person, 15);
    assert!(hand.with_y(0.0).length() < 0.1 && hand.y > 0.1, "the hand is {hand} from the hips");
    assert_eq!(person["ragdoll"]["frames"], json!([16, 45]));

    // Frame 15 is the last that the animation shows, and frame 16 the first of physics.
    let skin = |frame| -> Vec<Vec3> {
        export.model.posed(&export.matrices(frame)).into_iter().flat_map(|part| part.positions).collect()
    };
    for frame in 15..45 {
        let speeds = skin(frame).into_iter().zip(skin(frame + 1)).map(|(from, to)| 30.0 * from.distance(to));
        let fastest = speeds.max_by(f32::total_cmp).unwrap();
        assert!(fastest < 0.01, "{fastest} m/s on frame {frame}");
    }
}

#[test]
fn a_tiny_ragdoll_and_a_large_one_both_come_to_rest_whichever_falls_first() {
    for [large, tiny] in [[0.1, 0.5], [0.5, 0.1]] {
        let body = |name: &str, length: f32, x: f32, at: f32| {
            format!(
                "[character.{name}]\nbuild = {{ legs = 4, leg_length = {length} }}\n[[actor]]\nname = '{name}'\n\
                 character = '{name}'\nat = [{x}, 0, 0]\nplay = [{{ motion = 'nod' }}]\nragdoll = {{ at = {at} }}\n"
            )
        };
        let head = "duration = 4\nfps = 30\n[motion.nod]\nclip = 'nod.toml'\n".to_owned();
        let desk = Desk::with(&(head + &body("large", 1.0, 0.0, large) + &body("tiny", 0.01, 3.0, tiny)));
        desk.write("nod.toml", "format = 1\n[[channel]]\nname = 'head'\nkeys = [{ time = 0 }]");
        let (report, export) = (desk.run(&[]), Export::of(&desk));
        for (actor, length) in report["actors"].as_array().unwrap().iter().zip([1.0, 0.01]) {
            assert!(actor["ragdoll"]["at_rest"].is_number(), "{}", actor["ragdoll"]);
            let [stood, lies] = [0, 120].map(|frame| export.position(actor, frame).y / length);
            assert!(lies > 0.0 && lies < 0.8 * stood, "{}: from {stood} to {lies} legs", actor["name"]);
        }
    }
}
