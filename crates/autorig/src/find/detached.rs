//! Feet that a file parents to its root, as IK rigs do, joined to the legs they end.

use glam::{Affine3A, Vec3};

use super::body::{Body, degrees, least};

/// The most joints a detached foot has.
const FOOT_JOINTS: usize = 8;
/// How far a foot may lie from the end of a leg, as a share of that leg's last bone.
const GAP: f32 = 0.2;
/// With no end node, how far a foot may lie off the axis of the leg's last bone, in degrees.
const OFF_AXIS: f32 = 10.0;

pub(super) fn attach(body: &mut Body, matrices: &[Affine3A], live: &[bool]) {
    let joints = || (0..live.len()).filter(|&joint| live[joint]);
    let mut depth = vec![0; live.len()];
    let mut size = vec![1; live.len()];
    joints().for_each(|joint| depth[joint] = body.parent[joint].map_or(0, |parent| depth[parent] + 1));
    for joint in joints().rev() {
        if let Some(parent) = body.parent[joint] {
            size[parent] += size[joint];
        }
    }
    let mut ends: Vec<usize> = joints().filter(|&j| body.children[j].is_empty() && depth[j] >= 2).collect();
    for foot in joints().filter(|&joint| size[joint] <= FOOT_JOINTS && depth[joint] <= 2) {
        let holder = body.parent[foot];
        // What hangs from a part of the skin is where its author wanted it.
        if holder.is_some_and(|holder| !body.skin[holder].is_empty() || (!body.has_skin && depth[holder] > 0))
        {
            continue;
        }
        let fitting = ends.iter().copied().filter(|&end| {
            depth[end] > depth[foot] + 1
                && body.upwards(end).all(|above| above != foot && !body.detached[above])
                && holder.is_none_or(|holder| body.upwards(end).any(|above| above == holder))
        });
        let misfit = |end: usize| misfit(body, matrices, end, body.at[foot]);
        if let Some(end) = least(fitting, misfit).filter(|&end| misfit(end) < 1.0) {
            body.reparent(foot, end);
            body.detached[foot] = true;
            ends.retain(|&other| other != end);
        }
    }
}

/// Below 1 if `foot` lies where the bone of the leaf `end` stops.
fn misfit(body: &Body, matrices: &[Affine3A], end: usize, foot: Vec3) -> f32 {
    let from = body.at[end];
    if let Some(tip) = body.end[end] {
        return tip.distance(foot) / (GAP * tip.distance(from)).max(f32::MIN_POSITIVE);
    }
    let Some(parent) = body.parent[end].filter(|_| body.has_skin) else { return f32::MAX };
    let (before, gap) = (body.offset(end), from.distance(foot));
    if gap < GAP * before || gap > 2.5 * before {
        return gap / (GAP * before).max(f32::MIN_POSITIVE);
    }
    // A file runs all its bones along the same local axis.
    let axis = matrices[parent].inverse().transform_vector3(from - body.at[parent]);
    let angle = degrees(matrices[end].transform_vector3(axis), foot - from);
    if angle.is_finite() { angle / OFF_AXIS } else { f32::MAX }
}
