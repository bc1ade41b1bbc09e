//! Whether a loop ends as it begins.

use glam::Vec3;
use legwork_motion::{Layer, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Pose;

/// As a share of the body's height: about 3 cm on a person, below which a jump passes for movement.
const UNSEEN: f32 = 0.02;
/// Many clips leave out the frame that would repeat their first, so a seam may span a frame, with room to spare.
const FRAMES_SPANNED: f32 = 2.0;

/// How far a joint that `layer` moves jumps when it starts again, in metres, if that would show.
/// `rate` is that of its motion, and `height` that of the body.
pub(super) fn jump(layer: &Layer, rate: f32, solver: &Solver, height: f32) -> Option<f32> {
    let (rig, end, frame) = (solver.rig(), layer.replay.duration(), 1.0 / f64::from(rate));
    let is_moved = |node| layer.nodes.as_ref().is_none_or(|nodes| nodes.contains(&node));
    let chains = rig.chains().iter().filter(|chain| is_moved(chain.node));
    let joints: Vec<usize> = chains.flat_map(|chain| chain.joints.iter().copied()).collect();
    let [first, second, before_last, last] = [0.0, frame, end - frame, end].map(|time| {
        let (mut posture, mut pose) = (Posture::rest(rig), Pose::default());
        layer.replay.sample(time, Wrap::Hold, &mut posture);
        solver.solve(&posture, &mut pose);
        joints.iter().map(|&joint| pose.frames[joint].position).collect::<Vec<_>>()
    });
    let gap = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    let usual = gap(&first, &second).max(gap(&before_last, &last));
    Some(gap(&last, &first)).filter(|&jump| jump > (UNSEEN * height).max(FRAMES_SPANNED * usual))
}
