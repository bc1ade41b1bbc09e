//! What `retarget` does for games: cycles, travel, several clips to a file, and their extras.

use glam::Vec3;

use crate::retarget_support::*;
use crate::support::in_project;
use crate::validator::validate;

/// The furthest that any joint is at the end from where it was at the start.
fn seam(walk: &Retargeted) -> f32 {
    let ends = walk.matrices(0.0).into_iter().zip(walk.matrices(walk.clip().duration));
    ends.map(|(first, last)| first.translation.distance(last.translation)).fold(0.0, f32::max)
}

#[test]
fn a_trimmed_clip_is_the_same_part_of_the_whole() {
    let desk = desk();
    let whole = Retargeted::walk(&desk, "--no-foot-lock");
    let part = Retargeted::walk(&desk, "--no-foot-lock --trim 0.5..1.7");
    assert_eq!(part.clip().frame_count(), 37);
    for time in part.times() {
        for (part, whole) in part.matrices(time).into_iter().zip(whole.matrices(time + 0.5)) {
            assert!(part.abs_diff_eq(whole, 1e-3), "at {time} s");
        }
    }
}

#[test]
fn a_cycle_is_one_stride_that_ends_as_it_begins_without_a_jolt() {
    let desk = desk();
    assert!(seam(&Retargeted::walk(&desk, "--in-place --trim 1..2")) > 0.01);
    let cycle = Retargeted::walk(&desk, "--in-place --cycle");
    assert_eq!((cycle.clip().frame_count(), &cycle.extras()["loop"]), (31, &true.into()));
    assert!(seam(&cycle) < 1e-5);

    // A wrist swings as a sine, so that its acceleration has a known bound, at the seam too.
    let wrist = |frame: usize| cycle.limb("left_arm", (frame % 30) as f32 / RATE)[2].z;
    let jolt = |frame: usize| (wrist(frame - 1) - 2.0 * wrist(frame) + wrist(frame + 1)).abs();
    let usual = (2..29).map(jolt).fold(0.0, f32::max);
    assert!((29..=31).all(|frame| jolt(frame) < 1.2 * usual));
}

#[test]
fn in_place_a_planted_foot_passes_at_the_speed_that_is_written() {
    let desk = desk();
    assert!(Retargeted::walk(&desk, "").hips(3.0).z > 2.0);
    let walk = Retargeted::walk(&desk, "--in-place");
    assert!(walk.times().all(|time| walk.hips(time).with_y(0.0).length() < 0.1));

    let (speed, contacts) = (walk.extras()["speed"].as_f64().unwrap() as f32, &walk.extras()["contacts"]);
    assert!(speed > 0.5);
    let left = contacts.as_array().unwrap().iter().find(|leg| leg["leg"] == "left_leg_1").unwrap();
    let stances: Vec<[f32; 2]> = serde_json::from_value(left["stance"].clone()).unwrap();
    assert_eq!(stances.len(), 4);
    let [from, to] = stances[1];
    assert!((from - 1.0).abs() < 0.08 && (to - 1.0 - DUTY).abs() < 0.08, "{stances:?}");
    let passed = walk.limb("left_leg_1", to)[2] - walk.limb("left_leg_1", from)[2];
    assert!((passed / (to - from)).abs_diff_eq(Vec3::NEG_Z * speed, 0.02), "{passed}");
}

#[test]
fn root_motion_is_the_clip_in_place_under_one_joint_that_travels() {
    for (rooted, root) in [(true, "ground"), (false, "root")] {
        let desk = desk();
        desk.write("person.glb", person_glb(rooted));
        let (still, walk) = (Retargeted::walk(&desk, "--in-place"), Retargeted::walk(&desk, "--root-motion"));
        assert_eq!(walk.model.skeleton.len(), still.model.skeleton.len() + usize::from(!rooted));
        let speed = walk.extras()["speed"].as_f64().unwrap() as f32;
        for time in walk.times() {
            let [start, now] = [0.0, time].map(|time| walk.locals(time)[walk.joint(root)].translation);
            let travel = now - start;
            assert!(travel.abs_diff_eq(Vec3::Z * speed * time, 0.01), "{root} at {time} s: {travel}");
            let (hips, expected) = (walk.hips(time) - travel, still.hips(time));
            assert!(hips.abs_diff_eq(expected, 1e-3), "{root} at {time} s: {hips} for {expected}");
        }
    }
}

#[test]
fn new_clips_go_beside_the_models_own_and_never_over_them() {
    let desk = desk();
    desk.write("nod.bvh", walk_bvh());
    let all = Retargeted::of(&desk, &words("walk.bvh nod.bvh --to person.glb --keep-clips"));
    assert_eq!(all.names(), ["nod", "Body|bow", "walk", "nod_2"]);
    let seconds: Vec<f32> = all.model.clips.iter().map(|clip| clip.duration.round()).collect();
    assert_eq!(seconds, [1.0, 2.0, 3.0, 3.0]);
    assert_eq!(Retargeted::walk(&desk, "").names(), ["walk", "nod", "Body|bow"]);
    assert_eq!(Retargeted::walk(&desk, "--drop-clips").names(), ["walk"]);
    desk.refuses(&words("retarget walk.bvh --to person.glb --out x.vrm"), &["only a VRM character"]);
}

#[test]
#[ignore = "needs ../shared and the validator"]
fn real_clips_for_games_are_valid() {
    let desk = desk();
    let data = |file: &str| in_project(&format!("../shared/data/{file}")).to_str().unwrap().to_owned();
    for (clip, model, options) in [
        (
            "clips/cmu_12_01_walk.bvh",
            "kaykit_knight.glb",
            "--cycle --root-motion --keep-clips --meshes Knight*",
        ),
        ("clips/pab_walk.fbx", "pab_arnaud.fbx", "--root-motion --keep-clips --rate 24"),
        (
            "clips/cmu_02_01_walk.bvh",
            "robot_expressive.glb",
            "--cycle --in-place --keep-clips --meshes !Head",
        ),
        ("characters/fox.glb", "horse.glb", "--all-takes --root-motion --keep-clips"),
        ("characters/spider_m2m.glb", "hexapod.glb", "--take Walk --cycle --in-place"),
        ("clips", "cesium_man.gltf", "--trim ..0.5 --rate 30"),
    ] {
        let (clip, model) = (data(clip), data(&format!("characters/{model}")));
        let result = Retargeted::of(&desk, &[&[&*clip, "--to", &model], &words(options)[..]].concat());
        assert!(!options.contains("--cycle --in-place") || seam(&result) < 1e-4, "{clip}");
        validate(&desk, "out.glb").append_context("model", model).success();
    }
}

#[test]
fn by_default_the_topmost_joint_travels_and_the_node_above_it_stays() {
    for rooted in [true, false] {
        let desk = desk();
        desk.write("bare.glb", person_glb(rooted));
        let model = legwork_formats::load_model(desk.path("bare.glb"), &legwork_formats::Disk).unwrap().value;
        let mut glb = legwork_formats::GlbWriter::new();
        let armature = glb.add_group("Armature", None, legwork_skeleton::Transform::IDENTITY);
        glb.add_model(&model, Some(armature));
        desk.write("person.glb", glb.finish().unwrap());
        let walk = Retargeted::walk(&desk, "");
        assert!(walk.clip().tracks.iter().all(|track| walk.model.is_bone[track.joint]));
        let top = walk.model.is_bone.iter().position(|&is_bone| is_bone).unwrap();
        let [start, end] = [0.0, walk.clip().duration].map(|time| walk.locals(time)[top].translation);
        assert!(start.distance(end) > 1.0, "{start} to {end}");
    }
}

#[test]
fn a_low_rate_keeps_the_poses_of_a_high_one() {
    let desk = desk();
    let [low, high] =
        ["--trim ..2 --rate 6", "--trim ..2 --rate 60"].map(|rate| Retargeted::walk(&desk, rate));
    for time in (0..=12).map(|frame| frame as f32 / 6.0) {
        assert!(low.hips(time).distance(high.hips(time)) < 1e-3, "at {time} s");
        assert!(low.contact("left_leg_1", time).distance(high.contact("left_leg_1", time)) < 1e-3);
    }
}
