//! Which frames of a clip are its motion, and the pose in each.

use std::ops::Range;

use legwork_skeleton::{Clip, NodeKind, Pose, Rig, RigChain};

use super::{end_of, size_of};
use crate::MotionError;
use crate::math::percentile;

/// Frames times joints. About 2 GB while converting, or an hour of a 70-joint body at 120 frames a second.
const MOST_JOINT_FRAMES: usize = 32_000_000;
/// How many times the usual step after it the step out of an inserted pose must be. Real ones are over 20.
const INSERTED_JUMP: f32 = 6.0;
/// The same for the longest step after it: a clip that was filtered with the pose in it takes frames to settle.
const SETTLING_JUMP: f32 = 2.0;
/// How many steps after it are looked at: over twice as many as settling takes.
const LATER_STEPS: usize = 11;
/// In leg lengths: the least mean jump of the joints out of an inserted pose.
const LEAST_INSERTED_JUMP: f32 = 0.03;
/// The share of its rest reach that each limb of a calibration pose keeps.
const CALIBRATION_REACH: f32 = 0.97;

/// The frames from the clip's first key to its end. A file holds that key back to time 0, and the wait would
/// be a pause in every loop.
pub(super) fn keyed(clip: &Clip) -> Result<Range<usize>, MotionError> {
    let (duration, rate) = (clip.duration, clip.rate);
    if !(rate > 0.0 && rate.is_finite() && duration >= 0.0) {
        return Err(MotionError::Timing { duration, rate });
    }
    let joints = clip.tracks.iter().flat_map(|track| {
        let vectors = track.translation.iter().chain(&track.scale).map(|curve| curve.times());
        vectors.chain(track.rotation.iter().map(|curve| curve.times()))
    });
    let curves = joints.chain(clip.shapes.iter().map(|shape| shape.weight.times()));
    // A lone key holds for all time, wherever it is put.
    let first = curves.filter(|times| times.len() > 1).map(|times| times[0]).reduce(f32::min);
    let count = clip.frame_count();
    Ok(((first.unwrap_or(0.0) * rate).round() as usize).min(count - 1)..count)
}

pub(super) fn sample(rig: &Rig, clip: &Clip, frames: Range<usize>) -> Result<Vec<Pose>, MotionError> {
    let (skeleton, end) = (rig.skeleton(), frames.end);
    let most = MOST_JOINT_FRAMES / skeleton.len();
    if frames.len() > most {
        return Err(MotionError::TooLong { frames: frames.len(), most });
    }
    let (mut locals, mut matrices) = (Vec::new(), Vec::new());
    let pose_at = |frame: usize| {
        let time =
            if frame + 1 == end { clip.duration } else { (frame as f64 / f64::from(clip.rate)) as f32 };
        clip.sample(skeleton, time, &mut locals);
        skeleton.model_matrices(&locals, &mut matrices);
        match matrices.iter().position(|matrix| !matrix.is_finite()) {
            Some(joint) => {
                Err(MotionError::NotFinite { joint: skeleton.joints()[joint].name.clone(), frame })
            }
            None => Ok(Pose::from_matrices(skeleton, &matrices)),
        }
    };
    frames.map(pose_at).collect()
}

/// Whether the clip jumps out of a first frame in which the limbs are stretched out.
pub(super) fn opens_with_inserted_pose(rig: &Rig, poses: &[Pose]) -> bool {
    let step = |pair: &[Pose]| {
        let joints = || rig.chains().iter().flat_map(|chain| &chain.joints);
        let moved =
            joints().map(|&joint| pair[0].frames[joint].position.distance(pair[1].frames[joint].position));
        moved.sum::<f32>() / joints().count() as f32
    };
    let later = |share: f32| percentile(poses[1..].windows(2).take(LATER_STEPS).map(step), share);
    let Some((usual, longest)) = later(0.5).zip(later(1.0)) else { return false };
    let is_limb = |chain: &&RigChain| matches!(rig.nodes()[chain.node].kind, NodeKind::Limb(_));
    let stretched_out = rig.chains().iter().filter(is_limb).all(|chain| {
        let rest = chain.end().distance(chain.points[0]);
        let posed = end_of(chain, &poses[0]).distance(poses[0].frames[chain.joints[0]].position);
        posed >= CALIBRATION_REACH * rest || chain.bones.len() != 2
    });
    stretched_out
        && step(poses)
            > (INSERTED_JUMP * usual).max(SETTLING_JUMP * longest).max(LEAST_INSERTED_JUMP * size_of(rig))
}
