//! Puts back the movement of hips that a pose estimator held still, from what the limbs do under them.
//!
//! The lowest part of the body is taken to be on the floor, and a foot that is down not to slide: leg odometry,
//! as walking robots use it. Distances are in leg lengths.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Pose, Rig};

use super::contacts::FootPath;
use crate::math::smoothed;

/// A point that stays this near its first place is held there. A standing person sways ten times as far.
const FIXED: f32 = 1e-3;
/// A body whose lowest part rises and falls by less than this is on its floor already.
const LEAST_RISE: f32 = 0.03;
/// In leg lengths a second: from this speed a gait is a run, whose feet do leave the floor.
const RUNNING: f32 = 2.0;
/// The flesh between the floor and a knee, a hand or a back that lies on it.
const FLESH: f32 = 0.06;
/// A foot this far above the floor bears no weight.
const UNLOADED: f32 = 0.04;
/// In seconds, each way: quiets an estimator's jitter, and rounds the change from foot to foot.
const STEADYING: f32 = 0.035;

/// For each frame, how far to move the body; `None` unless its hips are fixed and its feet leave the floor.
/// `drift` is the velocity that the clip stands for, if it has one, and then it is only raised and lowered.
pub(super) fn shifts(
    (rig, poses, size): (&Rig, &[Pose], f32),
    hips: &[Frame],
    feet: &[FootPath],
    drift: Option<Vec3>,
    rate: f32,
) -> Option<Vec<Vec3>> {
    let pelvis = |pose: &Pose| pose.frames[rig.pelvis()].position / size;
    let is_fixed = hips.iter().all(|now| now.position.distance(hips[0].position) < FIXED)
        || poses.iter().all(|pose| pelvis(pose).distance(pelvis(&poses[0])) < FIXED);
    // Estimators follow people. A bird or a beast with still hips was keyed so, to fly or to swim.
    let has_wings = rig.nodes().iter().any(|node| node.kind == NodeKind::Limb(LimbKind::Wing));
    if !is_fixed || feet.len() != 2 || has_wings || drift.is_some_and(|drift| drift.length() > RUNNING) {
        return None;
    }

    // Each point of a sole, with its height when the foot stands.
    let soles: Vec<(&[Vec3], f32)> = (feet.iter())
        .flat_map(|foot| {
            let ball = foot.ball.as_deref().map(|ball| (ball, foot.ball_height));
            ball.into_iter().chain([(&foot.ankle[..], foot.rest_height)])
        })
        .collect();
    let bears_weight = |kind| {
        matches!(kind, NodeKind::Spine | NodeKind::Limb(LimbKind::Leg | LimbKind::Arm | LimbKind::Head))
    };
    let chains = rig.chains().iter().filter(|chain| bears_weight(rig.nodes()[chain.node].kind));
    let joints: Vec<(usize, f32)> = (chains.flat_map(|chain| &chain.joints))
        .map(|&joint| (joint, FLESH.min(rig.skeleton().rest_position(joint).y / size)))
        .collect();
    let floor_in = |(frame, pose): (usize, &Pose)| {
        let body = joints.iter().map(|&(joint, flesh)| pose.frames[joint].position.y / size - flesh);
        soles.iter().map(|(path, height)| path[frame].y - height).chain(body).fold(f32::MAX, f32::min)
    };
    let floors: Vec<f32> = poses.iter().enumerate().map(floor_in).collect();
    let (least, most) = floors.iter().fold((f32::MAX, f32::MIN), |ends, &y| (ends.0.min(y), ends.1.max(y)));
    if most - least < LEAST_RISE {
        return None;
    }

    let mut shifts = vec![Vec3::NEG_Y * floors[0]];
    for frame in 1..floors.len() {
        let (mut slide, mut loads) = (Vec3::ZERO, 0.0);
        for (path, height) in soles.iter().filter(|_| drift.is_none()) {
            let above = |frame: usize| path[frame].y - height - floors[frame];
            let load = ramp(UNLOADED, 0.0, above(frame).max(above(frame - 1)));
            (slide, loads) = (slide + (path[frame] - path[frame - 1]) * load, loads + load);
        }
        shifts.push((shifts[frame - 1] - slide / loads.max(1.0)).with_y(-floors[frame]));
    }
    Some(smoothed(&shifts, (STEADYING * rate) as usize))
}
