//! Keeps a trunk out of a low edge, a step or the end of a slot.

use glam::Vec3;
use legwork_skeleton::{Frame, LimbKind, Pose, Rig};
use legwork_surface::Surface;

use super::intrusion;
use crate::goal::extensions;

/// In leg lengths: the radius of the largest ball.
const LARGEST: f32 = 0.2;
/// In its radii: how far a ball stands out of the box of the skin, since jaws fill that box's corners, and a rump
/// nearly does.
const BLUNT: (f32, f32) = (0.3, 0.15);
/// In its radii: the depth over which the push eases in. Less would jolt a body that walks up to a ledge.
const EASE: f32 = 0.6;
/// The share of the way from each end to the middle that is guarded too, and the share of its radius that a ball has
/// lost there, so that on the flat only the ends count.
const BELLY: f32 = 0.7;
const TAPER: f32 = 0.15;
/// The cosine between two faces beyond which no shift frees a body from both.
const NARROWEST_NOTCH: f32 = -0.9;

/// A ball in the skin of a head and one in that of a rump: the joint that carries each with its centre at rest, and
/// their radius.
pub(super) fn ends(rig: &Rig) -> Option<([(usize, Vec3); 2], f32)> {
    let (skin, hips) = (rig.draft().trunk?, rig.skeleton().rest_position(rig.pelvis()));
    let radius = (0.5 * (skin.max - skin.min).min_element()).min(LARGEST * rig.leg_length()?);
    let head =
        extensions(rig, LimbKind::Head).next().and_then(|head| Some((*head.joints.last()?, head.end())));
    let (carrier, way) =
        head.map_or((rig.pelvis(), Vec3::Z), |(joint, end)| (joint, (end - hips).normalize_or(Vec3::Z)));
    // A head's last joint is often at its neck, and its skin goes on from there to the end of the box.
    let far =
        |way: Vec3| (hips + way * skin.max.distance(skin.min)).max(skin.min + radius).min(skin.max - radius);
    let [nose, rump] = [(way, BLUNT.0), (Vec3::NEG_Z, BLUNT.1)]
        .map(|(way, blunt)| far(way) + Vec3::Z * (blunt * radius * way.z));
    Some(([(carrier, nose), (rig.pelvis(), rump)], radius))
}

/// How far the body must move for both to be clear.
pub(super) fn push(rig: &Rig, (level, root): (&dyn Surface, Frame), pose: &Pose) -> Vec3 {
    let Some((ends, radius)) = ends(rig) else { return Vec3::ZERO };
    let ends = ends.map(|(joint, rest)| {
        root.transform_point(pose.frames[joint].transform_point(rest - rig.skeleton().rest_position(joint)))
    });
    if level.nearest_to_segment(ends[0], ends[1], radius).is_none() {
        return Vec3::ZERO;
    }
    let middle = ends[0].midpoint(ends[1]);
    let push = |end: Vec3| {
        // An edge can be clear of the end and still be in the belly.
        let along = (middle - end) * BELLY;
        let balls = [0.0, 0.5, 1.0].map(|share| (end + along * share, radius * (1.0 - TAPER * share)));
        let pushes = balls.into_iter().filter_map(|ball| intrusion(level, middle, ball, EASE * radius));
        pushes.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    match ends.map(push) {
        [Some((one, first)), Some((other, second))] if one.dot(other) < 0.0 => {
            // Out of a notch, each push undoes most of the other. This is the least shift that meets both.
            let cosine = one.dot(other).max(NARROWEST_NOTCH);
            (one * (first - cosine * second) + other * (second - cosine * first)) / (1.0 - cosine * cosine)
        }
        pushes => pushes.into_iter().flatten().map(|(away, depth)| away * depth).sum(),
    }
}
