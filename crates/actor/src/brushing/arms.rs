//! Keeps swinging arms out of a wall. A hull leaves room for arms that hang.

use glam::{Quat, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::{Frame, LimbKind, Pose, Rig};
use legwork_surface::Surface;

use super::intrusion;
use crate::goal::{extensions, turn_chain};

/// In arm lengths: how far from the level a wrist or a finger is kept, and the depth over which that eases in.
const MARGIN: f32 = 0.1;
const EASE: f32 = 0.08;
/// In arm lengths: how far a hand with no finger joints goes on beyond its wrist.
const HAND: f32 = 0.25;
/// Each takes an arm most of the way out, and the second deals with a corner.
const PASSES: usize = 2;
/// In arm lengths: a joint nearer than this to the line of its push is turned as if it were this far.
const LEAST_LEVER: f32 = 0.4;

/// Swings each arm about its shoulder until its joints are clear. `posture` solves to `pose`. Tells whether any moved.
pub(super) fn keep_out(
    rig: &Rig,
    (level, root): (&dyn Surface, Frame),
    pose: &Pose,
    posture: &mut Posture,
) -> bool {
    let mut has_moved = false;
    for arm in extensions(rig, LimbKind::Arm).filter(|arm| arm.length > 0.0) {
        let is_carried = |&(_, chain): &(usize, &legwork_skeleton::RigChain)| {
            std::ptr::eq(chain, arm) || rig.nodes()[chain.node].parent == Some(arm.node)
        };
        let chains = || rig.chains().iter().enumerate().filter(is_carried);
        let (shoulder, mut swing) =
            (root.transform_point(pose.frames[arm.joints[0]].position), Quat::IDENTITY);
        let has_fingers = chains().filter(|(_, chain)| chain.length > 0.0).count() > 1;
        let tip = |chain: &legwork_skeleton::RigChain| {
            let last = chain.joints[chain.joints.len() - 1];
            let tip = pose.frames[last].transform_point(chain.end() - rig.skeleton().rest_position(last));
            (root.transform_point(tip) - shoulder) * if has_fingers { 1.0 } else { 1.0 + HAND }
        };
        let elbow =
            arm.joints.get(1).map(|&joint| root.transform_point(pose.frames[joint].position) - shoulder);
        // From the shoulder to the end of the arm and of each finger, and then to the elbow.
        let levers = || chains().map(|(_, chain)| tip(chain)).chain(elbow);
        if is_clear(level, shoulder, levers(), tip(arm), MARGIN * arm.length) {
            continue;
        }
        for _ in 0..PASSES {
            let turns = levers().filter_map(|lever| way_out(level, shoulder, swing * lever, arm.length));
            let Some(turn) = turns.max_by(|a, b| a.length().total_cmp(&b.length())) else { break };
            swing = Quat::from_scaled_axis(turn) * swing;
        }
        if swing != Quat::IDENTITY {
            let body = root.rotation * posture.pelvis.rotation;
            let turn = (body.conjugate() * swing * body).normalize();
            chains().for_each(|(index, _)| turn_chain(rig, index, turn, posture));
            has_moved = true;
        }
    }
    has_moved
}

/// Whether the level is outside a capsule along `axis` that holds all the `levers` with a `margin`.
fn is_clear(
    level: &dyn Surface,
    shoulder: Vec3,
    levers: impl Iterator<Item = Vec3>,
    axis: Vec3,
    margin: f32,
) -> bool {
    let (way, mut length) = axis.normalize_and_length();
    let mut widest: f32 = 0.0;
    for lever in levers {
        let along = lever.dot(way).max(0.0);
        (length, widest) = (length.max(along), widest.max(lever.distance_squared(way * along)));
    }
    level.nearest_to_segment(shoulder, shoulder + way * length, widest.sqrt() + margin).is_none()
}

/// The turn, as a scaled axis, that takes the end of a `lever` out of the level; `None` if it is clear.
fn way_out(level: &dyn Surface, shoulder: Vec3, lever: Vec3, length: f32) -> Option<Vec3> {
    let (away, depth) = intrusion(level, shoulder, (shoulder + lever, MARGIN * length), EASE * length)?;
    let axis = lever.cross(away);
    Some(axis * (depth / axis.length_squared().max(LEAST_LEVER * length * LEAST_LEVER * length)))
}
