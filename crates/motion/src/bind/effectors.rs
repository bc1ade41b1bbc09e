//! Pairs the fingers, toes and such of a limb with those of its channel.

use glam::{Quat, Vec3};
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig};

use super::fingers;
use crate::Channel;
use crate::channel::Member;

/// The least cosine between digits that stand for each other: a thumb may drive a thumb 50 degrees
/// away, but a toe never drives a spur.
const LEAST_DIGIT_AGREEMENT: f32 = 0.6;
/// The same for the parts of a head, which must nearly coincide: an eye is no ear.
const LEAST_FEATURE_AGREEMENT: f32 = 0.97;

/// The effector of `channel` that drives `node`, which hangs from `limb_chain`. `alignment` turns the
/// limb's resting end onto the channel's.
pub(super) fn source_for<'a>(
    rig: &Rig,
    limb_chain: usize,
    node: usize,
    channel: &'a Channel,
    alignment: Quat,
) -> Option<&'a Member> {
    let (nodes, limb) = (rig.nodes(), &rig.chains()[limb_chain]);
    let offered = &channel.effectors;
    // A fist's fingertips cross its thumb's, so fingers are told apart by their first bones.
    let is_hand = fingers::has_fingers(channel);
    let bearing = |points: &[Vec3], wrist: Vec3| {
        let knuckle = fingers::knuckle(points, wrist);
        let mark = match points {
            [_, _, _, ..] if is_hand => points[knuckle].midpoint(points[knuckle + 1]),
            _ => points[points.len() - 1],
        };
        (mark - wrist).normalize_or_zero()
    };
    let own_bearing = |node: usize| {
        let chain = &rig.chains()[rig.chain_of(node, ChainPart::Extension).unwrap_or(limb_chain)];
        alignment * bearing(&chain.points, limb.points[limb.joints.len() - 1])
    };
    let track = &channel.limb.extension;
    let wrist = track.points[track.joints() - 1];
    let bearings: Vec<Vec3> =
        offered.iter().map(|effector| bearing(&effector.extension.points, wrist)).collect();
    let own = own_bearing(node);
    let has_digits =
        matches!(nodes[limb.node].kind, NodeKind::Limb(LimbKind::Arm | LimbKind::Leg | LimbKind::Wing));

    let siblings: Vec<usize> =
        (0..nodes.len()).filter(|&other| nodes[other].parent == Some(limb.node)).collect();
    let same_count = siblings.len() == offered.len();
    let twin = |(effector, bearing): &(&Member, &Vec3)| {
        effector.name == nodes[node].name && own.distance(**bearing) < 0.01
    };
    if let Some((effector, _)) = offered.iter().zip(&bearings).find(twin) {
        return Some(effector);
    }
    // Hands spread their fingers by different amounts, but keep them in the same order.
    if has_digits && same_count {
        let gaps = bearings.iter().flat_map(|&a| bearings.iter().map(move |&b| a - b));
        let across = gaps.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let place = |node: usize| (own_bearing(node).dot(across), node);
        let rank = siblings.iter().filter(|&&other| place(other) < place(node)).count();
        let mut order: Vec<usize> = (0..offered.len()).collect();
        order.sort_by(|&a, &b| bearings[a].dot(across).total_cmp(&bearings[b].dot(across)));
        return Some(&offered[order[rank]]).filter(|_| bearings[order[rank]].dot(own) >= 0.0);
    }
    let least = if has_digits { LEAST_DIGIT_AGREEMENT } else { LEAST_FEATURE_AGREEMENT };
    (offered.iter().zip(bearings.iter().map(|bearing| bearing.dot(own))))
        .filter(|(effector, agreement)| {
            *agreement > least && (has_digits || effector.side == nodes[node].side)
        })
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(effector, _)| effector)
}
