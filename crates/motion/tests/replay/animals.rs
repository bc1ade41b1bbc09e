//! One animal's walk on another.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_autorig::{Character, Hints, find_rig};
use legwork_footing::{Footing, Ground, Pins};
use legwork_formats::{Disk, load_model};
use legwork_motion::*;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::*;

use crate::bodies::*;

/// The plain body with a straight tail of two bones.
fn tailed(bone: Vec3) -> Rig {
    edited(&PLAIN.rig(), |joints, draft| {
        let first = joints.len();
        for (index, parent) in [1, first, first + 1].into_iter().enumerate() {
            joints.push(Joint::new(format!("tail{index}"), Some(parent), Transform::from_translation(bone)));
        }
        draft.add(Node::new("tail", NodeKind::Limb(LimbKind::Tail), Some(0), (first..first + 3).collect()));
    })
}

#[test]
fn a_tail_that_hangs_at_rest_and_walks_level_only_wags_one_that_rests_level() {
    let source = tailed(Vec3::new(0.0, -0.2, -0.2));
    let clip = keyed(&source, 1.0, |time, locals| {
        let wag = Quat::from_rotation_y(0.4 * libm::sinf(std::f32::consts::TAU * time));
        locals[joint(&source, "tail0")].rotation = wag * Quat::from_rotation_x(45f32.to_radians());
    });
    let course = |bone: Vec3| {
        let target = tailed(bone);
        between(&target, &played(&bind(&convert(&source, &clip), &target), &target, 0.25), "tail0", "tail2")
            .normalize()
    };
    let (level, hanging, long) =
        (course(Vec3::NEG_Z * 0.3), course(Vec3::new(0.0, -0.3, -0.3)), course(Vec3::NEG_Z * 2.0));
    assert!(level.y.abs() < 0.03 && hanging.y.abs() < 0.03 && level.x < -0.35, "{level} {hanging}");
    assert!((0.4..0.5).contains(&(long.x / level.x)), "a long tail swings less: {long}");
}

#[test]
fn a_gait_is_centred_on_the_targets_stance_however_its_source_was_modelled() {
    let source = PLAIN.rig();
    let clip = keyed(&source, 1.0, |time, locals| {
        stride(&source, time, locals);
        locals[source.pelvis()].translation.z = time;
        let hip = &mut locals[joint(&source, "left_leg00")];
        hip.rotation = Quat::from_rotation_z(0.2) * hip.rotation;
    });
    let target = Build { leg_pairs: 2, hock: true, ..PLAIN }.rig();
    let pose = played(&bind(&convert(&source, &clip), &target), &target, 0.3);
    assert!((place(&target, &pose, "left_leg13").x - 0.1).abs() < 0.02);
}

#[test]
fn a_low_slung_body_crouches_by_its_height_and_not_by_its_legs() {
    let (source, upright) = (PLAIN.rig(), Build { leg_pairs: 2, hock: true, ..PLAIN }.rig());
    let sprawled = edited(&upright, |joints, _| {
        let hips = joints.iter_mut().filter(|joint| joint.name.contains("leg") && joint.name.ends_with('0'));
        hips.for_each(|hip| hip.rest.rotation = Quat::from_rotation_z(1.2 * hip.rest.translation.x.signum()));
    });
    let motion = convert(&source, &walk(&source, 1.0));
    let sink = |rig: &Rig| {
        rig.skeleton().rest_position(rig.pelvis()).y
            - place(rig, &played(&bind(&motion, rig), rig, 0.3), "hips0").y
    };
    assert!((sink(&upright) - 0.08).abs() < 0.005 && (sink(&sprawled) - 0.036).abs() < 0.005);
}

/// The posture and the pose in the world at each frame, with pinned feet.
fn pinned(motion: &Motion, rig: &Rig) -> Vec<(Posture, Pose)> {
    let (solver, replay) = (Arc::new(Solver::new(rig)), bind(motion, rig));
    let (footing, mut pins) = (Footing::new(solver.clone()), Pins::default());
    let frame = |frame: usize| {
        let (mut posture, mut pose) = (Posture::rest(rig), Pose::default());
        let time = frame as f64 / f64::from(motion.rate());
        let root = replay.travel(0.0, time, Wrap::Loop);
        replay.sample(time, Wrap::Loop, &mut posture);
        footing.apply(&mut pins, root, Ground::Flat, motion.rate().recip(), &mut posture);
        solver.solve(&posture, &mut pose);
        pose.frames.iter_mut().for_each(|frame| *frame = root * *frame);
        (posture, pose)
    };
    (0..3 * motion.frame_count()).map(frame).collect()
}

/// The least reach of a planted leg, in chain lengths.
fn least_standing_reach(frames: &[(Posture, Pose)], leg: &Leg) -> f32 {
    let goals = frames.iter().map(|(posture, _)| posture.goals[leg.chain]);
    goals.filter(|goal| goal.contact >= 1.0).map(|goal| goal.reach.length()).fold(f32::MAX, f32::min)
}

#[test]
fn a_straight_leg_that_folds_the_other_way_stands_locked_under_a_sliding_shoulder() {
    let target = edited(&Build { leg_pairs: 2, shin: 0.4, ..PLAIN }.rig(), |_, draft| {
        let legs = draft.nodes.iter_mut().filter(|node| node.foot.is_some());
        legs.for_each(|leg| leg.extension.bend_normal = Some(Vec3::NEG_X));
    });
    let frames = pinned(&convert(&PLAIN.rig(), &walk(&PLAIN.rig(), 1.0)), &target);
    assert!(target.legs().iter().all(|leg| least_standing_reach(&frames, leg) > 0.995));
}

fn character(file: &str) -> Character {
    let path = format!("{}/../../../shared/data/characters/{file}.glb", env!("CARGO_MANIFEST_DIR"));
    find_rig(load_model(path, &Disk).unwrap().value, &Hints::default()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn real_walks_keep_their_feet_planted_on_other_animals() {
    for (from, to) in [("fox", "horse"), ("fox", "dragon"), ("spider_m2m", "hexapod")] {
        let (source, Character { rig, .. }) = (character(from), character(to));
        let motion =
            convert(&source.rig, source.model.clips.iter().find(|clip| clip.name == "Walk").unwrap());
        let frames = pinned(&motion, &rig);
        let mut slides = Vec::new();
        for leg in rig.legs() {
            let chain = &rig.chains()[leg.chain];
            let last = chain.joints.len() - 1;
            let planted =
                |pair: &&[(Posture, Pose)]| pair.iter().all(|frame| frame.0.goals[leg.chain].contact >= 1.0);
            // A foot rolls over its heel or the joint of its toes, so it is planted if either is still.
            let toes = rig.chains().iter().filter(|toe| rig.nodes()[toe.node].parent == Some(leg.node));
            let sole = leg.foot.sole.unwrap_or([leg.foot.contact; 2]);
            let pivots: Vec<Vec3> = toes.map(|toe| toe.points[0]).chain(sole).collect();
            let speed = |pair: &[(Posture, Pose)]| {
                let moved = |pivot: &Vec3| {
                    let [a, b] = [0, 1].map(|at| {
                        pair[at].1.frames[chain.joints[last]].transform_point(pivot - chain.points[last])
                    });
                    a.distance(b)
                };
                pivots.iter().map(moved).fold(f32::MAX, f32::min) * motion.rate() / leg.length
            };
            let own: Vec<f32> = frames.windows(2).filter(planted).map(speed).collect();
            assert!(!own.is_empty(), "{to}: a foot never lands");
            slides.extend(own);
            let (rest, least) =
                (chain.end().distance(chain.points[0]) / chain.length, least_standing_reach(&frames, leg));
            assert!(
                least > if rest > 0.99 { 0.98 } else { 0.7 * rest },
                "{to}: a standing leg folds to {least}"
            );
        }
        let mean = slides.iter().sum::<f32>() / slides.len() as f32;
        println!("{from} on {to}: planted feet slide {:.2}% of a leg length a second", 100.0 * mean);
        assert!(mean < 0.015, "{from} on {to}: {mean}");
    }
}

#[test]
fn a_long_tail_that_nothing_drives_stays_above_the_ground_when_the_body_leans_back() {
    let (source, target) = (PLAIN.rig(), tailed(Vec3::NEG_Z));
    let lean = keyed(&source, 1.0, |time, locals| {
        locals[source.pelvis()].rotation = Quat::from_rotation_x(-0.4 * time);
    });
    let replay = bind(&convert(&source, &lean), &target);
    let [rest, leaning] = [0.0, 1.0].map(|time| place(&target, &played(&replay, &target, time), "tail2").y);
    assert!(rest > 0.95 && (0.1..0.5).contains(&leaning), "{rest} {leaning}");
}
