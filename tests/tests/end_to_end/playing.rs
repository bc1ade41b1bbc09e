//! `play`: loops, blends, fades and masks, measured on the exported animation.

use glam::Vec3;
use serde_json::Value as Json;

use crate::stage::{Stage, shipped, slide, stances};
use crate::support::{Export, in_project};

/// Each actor's mean speed along +Z between two frames, in metres a second.
fn speeds(export: &Export, from: usize, to: usize) -> Vec<f32> {
    let speed = |actor| (export.position(actor, to) - export.position(actor, from)).z * 30.0;
    export.actors().iter().map(|actor| speed(actor) / (to - from) as f32).collect()
}

#[test]
fn a_loop_goes_on_and_a_clip_that_does_not_loop_holds_its_last_frame() {
    let export =
        Stage::new(3.3).actor("play = [{ motion = 'walk' }]").actor("play = [{ motion = 'once' }]").run();
    let (first, last) = (speeds(&export, 0, 33), speeds(&export, 66, 99));
    assert!(first[0] > 1.0 && (last[0] - first[0]).abs() < 0.05, "{first:?} {last:?}");
    assert!((first[1] - first[0]).abs() < 0.02 && last[1].abs() < 0.005, "{first:?} {last:?}");
    assert_eq!(export.actors()[0]["status"], "playing");
}

#[test]
fn speed_scales_time_and_stride_scales_steps() {
    let export = ["", ", speed = 0.5", ", stride = 0.5"]
        .iter()
        .fold(Stage::new(4.4), |stage, keys| stage.actor(&format!("play = [{{ motion = 'walk'{keys} }}]")))
        .run();
    let speeds = speeds(&export, 66, 132);
    assert!(speeds[1..].iter().all(|slow| (slow / speeds[0] - 0.5).abs() < 0.02), "{speeds:?}");
    let steps: Vec<_> = export.actors().iter().map(|actor| stances(actor, 1).len()).collect();
    assert_eq!(steps, [4, 2, 4]);
}

#[test]
fn a_cross_fade_goes_from_one_pace_to_the_other_without_a_jump() {
    let fading =
        |fade| format!("play = [{{ motion = 'walk' }}, {{ motion = 'run', start = 1.2, fade = {fade} }}]");
    let export = (Stage::new(4.0).actor("play = [{ motion = 'walk' }]").actor("play = [{ motion = 'run' }]"))
        .actor(&fading(1.0))
        .actor(&fading(0.0))
        .run();
    let (before, after) = (speeds(&export, 0, 33), speeds(&export, 76, 120));
    assert!(
        (before[2] - before[0]).abs() < 0.01 && (after[2] - after[1]).abs() < 0.05,
        "{before:?} {after:?}"
    );
    let jolt = |actor: &Json| {
        let hand = |frame| export.place(actor, "left_hand", frame);
        (30..70).map(|at| (hand(at - 1) + hand(at + 1) - 2.0 * hand(at)).length()).fold(0.0, f32::max)
    };
    let jolts: Vec<_> = export.actors().iter().map(jolt).collect();
    assert!(jolts[2] < 1.2 * jolts[1] && jolts[3] > 3.0 * jolts[1], "{jolts:?}");
}

#[test]
fn a_blend_of_walk_and_run_keeps_its_footfalls_in_step() {
    let blend = |sync| {
        format!(
            "play = [{{ motion = 'walk', weight = 0.5 }}, {{ motion = 'run', weight = 0.5, sync = {sync} }}]"
        )
    };
    let stage = Stage::new(4.5).actor("play = [{ motion = 'walk' }]").actor("play = [{ motion = 'run' }]");
    let export = stage.actor(&blend(true)).actor(&blend(false)).run();
    let speeds = speeds(&export, 0, 132);
    assert!((speeds[2] / (speeds[0] + speeds[1]) - 0.5).abs() < 0.05, "{speeds:?}");
    // Out of step the two clips cancel, and the feet hardly part for a whole stride.
    let least_step = |actor: &Json| {
        let apart =
            |frame| export.legs(actor, frame).iter().map(|leg| leg[2].z).reduce(|a, b| a - b).unwrap();
        let apart: Vec<f32> = (0..135).map(|frame| apart(frame).abs()).collect();
        apart.windows(16).map(|step| step.iter().copied().fold(0.0, f32::max)).fold(f32::MAX, f32::min)
    };
    let [together, apart] = [2, 3].map(|actor| least_step(&export.actors()[actor]));
    assert!(together > 0.6 && apart < 0.6 * together, "{together} {apart}");
    let landings: Vec<_> = stances(&export.actors()[2], 1).iter().map(|stance| stance[0]).collect();
    assert!(landings.len() >= 5, "{landings:?}");
    assert!(landings.windows(2).all(|pair| (25..=28).contains(&(pair[1] - pair[0]))), "{landings:?}");
}

#[test]
fn a_masked_layer_moves_its_own_limbs_and_no_others() {
    let export = Stage::new(1.0)
        .actor("play = [{ motion = 'walk' }]")
        .actor("play = [{ motion = 'walk' }, { motion = 'run', channels = ['left_arm'] }]")
        .run();
    let gap = |joint: &str| {
        let gap = |frame| {
            let [plain, masked] = [0, 1].map(|actor| export.place(&export.actors()[actor], joint, frame));
            plain.distance(masked)
        };
        (0..30).map(gap).fold(0.0, f32::max)
    };
    assert!(
        gap("left_hand") > 0.15 && gap("right_hand") < 1e-3,
        "{} {}",
        gap("left_hand"),
        gap("right_hand")
    );
    assert_eq!(export.actors()[0]["legs"][0]["stance"], export.actors()[1]["legs"][0]["stance"]);
}

#[test]
fn keys_wave_over_a_walk_from_their_start_to_their_end() {
    let waving = "play = [{ motion = 'walk' }, { motion = 'wave', start = 0.5, end = 2 }]";
    let export = Stage::new(2.5).actor("play = [{ motion = 'walk' }]").actor(waving).run();
    let raised = |frame| {
        let [plain, waving] = [0, 1].map(|actor| export.place(&export.actors()[actor], "right_hand", frame));
        waving.y - plain.y
    };
    assert!(raised(14).abs() < 1e-3 && raised(45) > 0.5 && raised(72).abs() < 1e-3);
    let speeds = speeds(&export, 0, 75);
    assert_eq!(speeds[0], speeds[1]);
}

#[test]
fn planted_feet_are_pinned_unless_foot_lock_is_off() {
    let blend = "play = [{ motion = 'walk', weight = 0.7 }, { motion = 'run', weight = 0.3 }]";
    let export = Stage::new(3.0).actor(blend).actor(&format!("{blend}\nfoot_lock = false")).run();
    let [pinned, free] = [0, 1].map(|actor| slide(&export, &export.actors()[actor]));
    assert!(pinned < 0.003 && free > 3.0 * pinned, "{pinned} {free}");
}

#[test]
fn clearance_keeps_a_hand_out_of_the_chest() {
    let stage = Stage::new(0.1).actor("play = [{ motion = 'hug' }]");
    let export = stage.actor("play = [{ motion = 'hug' }]\nclearance = false").run();
    let from_spine = |actor: &Json| export.place(actor, "left_hand", 0).with_y(0.0).length();
    let [clear, buried] = [0, 1].map(|actor| from_spine(&export.actors()[actor]));
    assert!(buried < 0.07 && clear > 0.1, "{buried} {clear}");
}

#[test]
fn each_member_of_a_crowd_has_its_own_phase_and_place() {
    let export = Stage::new(1.2).actor("count = 8\nplay = [{ motion = 'walk' }]").run();
    let mut lifts: Vec<_> = export.actors().iter().map(|actor| stances(actor, 0)[0][1]).collect();
    lifts.sort_unstable();
    lifts.dedup();
    assert_eq!(lifts.len(), 8);
    let places: Vec<Vec3> = export.actors().iter().map(|actor| export.position(actor, 0)).collect();
    assert!(places.iter().enumerate().all(|(at, a)| places[..at].iter().all(|b| a.distance(*b) > 1.0)));

    let export = Stage::new(1.2).actor("count = 3\nplay = [{ motion = 'walk', phase = 0.25 }]").run();
    assert!(export.actors().iter().all(|actor| stances(actor, 0) == stances(&export.actors()[0], 0)));
}

#[test]
fn a_player_sets_off_the_way_it_faces() {
    let export = Stage::new(1.1).actor("facing = 90\nplay = [{ motion = 'walk' }]").run();
    let way = export.position(&export.actors()[0], 33) - export.position(&export.actors()[0], 0);
    assert!(way.normalize().x > 0.99, "{way}");
}

#[test]
fn players_give_the_same_digest_on_any_number_of_threads() {
    let desk = Stage::new(1.0).actor("count = 37\nplay = [{ motion = 'walk' }, { motion = 'wave' }]").desk();
    let [one, three] = ["1", "3"].map(|threads| desk.run(&["--only", "report", "--threads", threads]));
    assert_eq!(one["digest"], three["digest"]);
}

#[test]
fn a_layer_that_cannot_be_played_is_refused_at_its_key() {
    for (keys, phrases) in [
        ("play = [{ motion = 'wlak' }]", &["`walk`", "scene.toml:"][..]),
        ("play = [{ motion = 'walk', channels = ['tail'] }]", &["no channel `tail`", "`left_arm`"]),
        ("play = [{ motion = 'walk', start = 2, end = 1 }]", &["ends before it has played"]),
        ("play = [{ motion = 'walk', mapping = 'lost.toml' }]", &["lost.toml", "scene.toml:"]),
    ] {
        Stage::new(1.0).actor(keys).desk().refuses(&["run", "scene.toml"], phrases);
    }
}

#[test]
fn three_bodies_each_keep_their_feet_planted_at_their_own_stride() {
    let export = shipped("three_bodies");
    let gone = |actor| (export.position(actor, export.last_frame()) - export.position(actor, 0)).z;
    for (actor, leg_length) in export.actors().iter().zip([0.6, 1.0, 1.5]) {
        assert!(slide(&export, actor) < 0.01 * leg_length, "{}", actor["name"]);
        assert!((gone(actor) / gone(&export.actors()[1]) - leg_length).abs() < 0.05, "{}", actor["name"]);
    }
}

#[test]
fn four_arms_swing_together_or_against_each_other_as_mapped() {
    let export = shipped("four_arms");
    let agreement = |actor: &Json| {
        let swing = |hand| (0..66).map(move |frame| (hand, frame));
        let lead = |(hand, frame)| export.place(actor, hand, frame).z - export.position(actor, frame).z;
        let [upper, lower] =
            ["left_hand", "left_hand_2"].map(|hand| swing(hand).map(lead).collect::<Vec<_>>());
        (1..66).map(|at| (upper[at] - upper[at - 1]) * (lower[at] - lower[at - 1])).sum::<f32>()
    };
    let [automatic, mapped] = [0, 1].map(|actor| agreement(&export.actors()[actor]));
    assert!(automatic > 0.002 && mapped < -0.002, "{automatic} {mapped}");
}

#[test]
fn the_replay_modes_carry_the_arms_differently() {
    let export = shipped("replay_modes");
    let [absolute, relative] = [0, 1].map(|actor| export.place(&export.actors()[actor], "left_hand", 30).y);
    assert!((relative - absolute).abs() > 0.1, "{absolute} {relative}");
}

#[test]
fn a_stretched_arm_grows_and_comes_back() {
    let export = shipped("stretch");
    let place = |joint, frame| export.place(&export.actors()[0], joint, frame);
    let length = |frame| place("right_forearm", frame).distance(place("right_hand", frame));
    assert!((length(78) / length(0) - 1.75).abs() < 0.02 && (length(180) / length(0) - 1.0).abs() < 0.01);
}

#[test]
fn roll_bones_take_their_share_of_a_wrist_twist() {
    let export = shipped("roll_bones");
    let twist = |joint| {
        let turn = |frame| {
            let matrix = |name| export.matrices(frame)[export.named(&export.actors()[0], name)];
            (matrix("left_forearm").inverse() * matrix(joint)).to_scale_rotation_translation().1
        };
        turn(0).angle_between(turn(110)).to_degrees()
    };
    let [near, far, hand] = ["left_forearm_roll_a", "left_forearm_roll_b", "left_hand"].map(twist);
    assert!(
        hand > 100.0 && (near / hand - 0.33).abs() < 0.05 && (far / hand - 0.67).abs() < 0.05,
        "{near} {far} {hand}"
    );
}

/// Two seconds of a take of one real character, played by another.
fn real_take(take: &str, source: &str, target: &str) -> Export {
    let [clip, model] = [source, target].map(|file| in_project("../shared/data/characters").join(file));
    let tables = format!(
        "[character.real]\nmodel = {model:?}\nleg_length = 1\n[motion.real]\nclip = {clip:?}\ntake = {take:?}\nloop = true"
    );
    Stage::new(2.0).with(&tables).actor_of("real", "play = [{ motion = 'real' }]").run()
}

#[test]
#[ignore = "needs ../shared"]
fn a_clip_that_lowers_its_arms_by_the_clavicles_sinks_no_shoulders() {
    let export = real_take("Idle", "robot_expressive.glb", "ue_named_male.glb");
    let [collar, shoulder] =
        ["clavicle_l", "upperarm_l"].map(|joint| export.place(&export.actors()[0], joint, 15));
    assert!((shoulder - collar).normalize().y > -0.5, "from {collar} to {shoulder}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_foot_of_a_keyed_run_comes_down() {
    let export = real_take("Run", "fox.glb", "fox.glb");
    assert!((0..4).all(|leg| !stances(&export.actors()[0], leg).is_empty()));
}

#[test]
fn a_loop_whose_ends_do_not_meet_does_not_jump() {
    // The furthest that any joint moves from one frame to the next.
    let longest_step = |keys: &str| {
        let stage = Stage::new(1.5).with(&format!("[motion.part]\nclip = 'walk.bvh'\n{keys}"));
        let desk = stage.actor("play = [{ motion = 'part' }]").desk();
        desk.run(&[]);
        let export = Export::of(&desk);
        let frames: Vec<_> = (0..=export.last_frame()).map(|frame| export.matrices(frame)).collect();
        let joints = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        joints.map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
    };
    let (whole, cut) = (longest_step("loop = true"), longest_step("loop = true\ntrim = [0, 0.55]"));
    assert!(cut < 1.5 * whole, "{cut} m, against {whole} m");
}
