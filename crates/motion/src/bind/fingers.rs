//! Hands with fingers. Files rest them flat, relaxed or clenched, so a finger takes the source's shape and not
//! only its movement.

use glam::{Quat, Vec3};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig};

use super::effectors;
use crate::Channel;
use crate::channel::Track;
use crate::math::{align, arc};

/// With fewer, a capture's stub of a finger and a thumb say nothing of the hand's shape.
const LEAST_FINGERS: usize = 3;
/// The cosine of the least bend, 11 degrees, that shows a finger was posed.
const POSED: f32 = 0.98;
/// In radians: palms that differ by less than the first differ by where their riggers put the wrist; by more
/// than the second, in how they rest.
const PALM_TURN: (f32, f32) = (0.2, 0.45);
/// In lengths of the palm: knuckles that span less show no plane.
const NARROWEST_PALM: f32 = 0.1;

/// Whether a row of points has a joint between two bones.
pub(super) fn is_finger(points: &[Vec3]) -> bool {
    points.len() > 2
}

/// Whether the channel is an arm's, with a hand of jointed fingers.
pub(super) fn has_fingers(channel: &Channel) -> bool {
    let fingers = channel.effectors.iter().filter(|effector| is_finger(&effector.extension.points));
    channel.kind == NodeKind::Limb(LimbKind::Arm) && fingers.count() >= LEAST_FINGERS
}

/// Whether anyone shaped its fingers. Straight ones that never move were not captured, and the target's own
/// rest looks better.
pub(super) fn are_posed(channel: &Channel) -> bool {
    let hand = &channel.limb.extension;
    let is_posed = |track: &Track| {
        let way = |bone: usize| (track.points[bone + 1] - track.points[bone]).normalize_or_zero();
        let last = track.bones() - 1;
        let moves =
            |at: usize| (track.turn(at, last) * way(last)).dot(hand.last_turn(at) * way(last)) < POSED;
        way(last - 1).dot(way(last)) < POSED || (0..track.keys.len()).any(moves)
    };
    let tracks = channel.effectors.iter().map(|effector| &effector.extension);
    has_fingers(channel) && tracks.filter(|track| is_finger(&track.points)).any(is_posed)
}

/// The place of the knuckle among a finger's points: 1 if its first bone lies in the palm, else 0.
pub(super) fn knuckle(points: &[Vec3], wrist: Vec3) -> usize {
    usize::from(points.len() > 4 && points[0].distance(points[1]) > points[0].distance(wrist))
}

/// The turn from the target's resting hand to the source's, by their palms. `guess` is that of the arms alone,
/// which misses a wrist that rests bent or twisted.
pub(super) fn palm_alignment(rig: &Rig, arm: usize, channel: &Channel, guess: Quat) -> Quat {
    if !has_fingers(channel) {
        return guess;
    }
    let (limb, track) = (&rig.chains()[arm], &channel.limb.extension);
    let from_wrist = |points: &[Vec3], wrist: Vec3| points[knuckle(points, wrist)] - wrist;
    let fingers = rig.chains().iter().filter(|chain| {
        chain.part == ChainPart::Extension && rig.nodes()[chain.node].parent == Some(limb.node)
    });
    let mut knuckles: Vec<[Vec3; 2]> = (fingers.filter(|chain| is_finger(&chain.points)))
        .filter_map(|chain| {
            let source = effectors::source_for(rig, arm, chain.node, channel, guess)?;
            Some([
                from_wrist(&chain.points, limb.points[limb.joints.len() - 1]),
                from_wrist(&source.extension.points, track.points[track.joints() - 1]),
            ])
        })
        .collect();
    if knuckles.len() < LEAST_FINGERS {
        return guess;
    }
    // The thumb starts nearest the wrist, and out of the palm's plane.
    knuckles.sort_by(|a, b| a[0].length().total_cmp(&b[0].length()));
    let knuckles = &knuckles[1..];
    let along = [0, 1].map(|body| knuckles.iter().map(|it| it[body]).sum::<Vec3>() / knuckles.len() as f32);
    let gaps = knuckles.iter().flat_map(|a| knuckles.iter().map(move |b| [a[0] - b[0], a[1] - b[1]]));
    let across = gaps.max_by(|a, b| a[0].length().total_cmp(&b[0].length())).unwrap_or_default();
    if (0..2).any(|body| across[body].length() <= NARROWEST_PALM * along[body].length()) {
        return guess;
    }
    let palm = align((along[0], across[0]), (along[1], across[1]));
    let angle = 2.0 * libm::acosf(palm.dot(guess).abs().min(1.0));
    guess.slerp(palm, ramp(PALM_TURN.0, PALM_TURN.1, angle))
}

/// For each of the finger's `joints`, the joint of `track` that drives it and the turn that lays its bone, once
/// the hands are aligned, on that joint's. `None` for a bone in the palm, which stays there.
pub(super) fn phalanges(
    (points, joints, wrist): (&[Vec3], usize, Vec3),
    (track, source_wrist): (&Track, Vec3),
    alignment: Quat,
) -> Vec<Option<(usize, Quat)>> {
    let (first, source_first) = (knuckle(points, wrist), knuckle(&track.points, source_wrist));
    let bone = |points: &[Vec3], at: usize| points.get(at + 1).map_or(Vec3::ZERO, |&end| end - points[at]);
    let mut curl = Quat::IDENTITY;
    let pair = |joint: usize| {
        let source = joint.checked_sub(first)? + source_first;
        // Bone by bone from the knuckle, so that a fist gains no twist.
        curl = arc(curl * alignment * bone(points, joint), bone(&track.points, source)) * curl;
        Some((source.min(track.joints() - 1), curl))
    };
    (0..joints).map(pair).collect()
}
