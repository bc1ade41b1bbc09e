//! The points of a limb's skin that are kept out of the body.

use std::array;

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Vector, WIDEST};
use legwork_model::SkinPatch;
use legwork_posture::Posture;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Pose, Rig, Side};

use crate::pair::Hold;
use crate::rows::{Row, Vectors};
use crate::shape::{Shape, nearest_on};

/// Enough points to outline a hand with spread fingers.
const HAND_PROBES: usize = 28;
/// Enough to outline an elbow and a forearm.
const ARM_PROBES: usize = 16;
pub(crate) const MOST_ROWS: usize = (HAND_PROBES + ARM_PROBES).div_ceil(WIDEST);
/// In limb lengths from the shoulder: skin nearer than this is armpit, and always touches the trunk.
const ARMPIT: f32 = 0.4;
/// In limb lengths: a limb starts to give way this far from a shape, so that it can ease in.
pub(crate) const MARGIN: f32 = 0.04;
/// The sine of the least angle between an upper arm and its line that shows where the elbow points.
const LEAST_BEND: f32 = 0.3;

/// A row of points of the skin, each rigid on one joint. Spare ones repeat the last, and count for nothing.
#[derive(Clone, Debug)]
pub(crate) struct Probes {
    pub joints: [usize; WIDEST],
    /// The one of those, if they are all one.
    pub carrier: Option<usize>,
    pub offsets: Vectors,
    /// How deep in a shape each may be, in metres. Negative where it keeps a margin.
    pub allowed: Row,
    /// What each weighs in the mean of them all.
    pub shares: Row,
    /// The one that the others rest nearest to.
    pub hub: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Limb {
    /// The joint it swings about.
    pub shoulder: usize,
    pub length: f32,
    pub probes: Vec<Probes>,
    /// An arm's elbow and wrist, each as a joint and an offset from it. A wing has none, and may rise freely.
    marks: Option<[(usize, Vec3); 2]>,
    pub side: Side,
    /// Its extension, and the chains that this carries.
    pub chains: Vec<usize>,
}

impl Limb {
    /// `None` unless the chain is the extension of an arm or a wing, and has skin.
    pub fn fit(rig: &Rig, index: usize, patches: &[SkinPatch], shapes: &[Shape]) -> Option<Self> {
        let chain = &rig.chains()[index];
        let swings = matches!(rig.nodes()[chain.node].kind, NodeKind::Limb(LimbKind::Arm | LimbKind::Wing));
        if !swings || chain.part != ChainPart::Extension || chain.length <= 0.0 {
            return None;
        }
        let mut chains = vec![index];
        for (later, other) in rig.chains().iter().enumerate().skip(index + 1) {
            let carries =
                |&own: &usize| other.anchor.is_some_and(|at| rig.chains()[own].joints.contains(&at));
            if chains.iter().any(carries) {
                chains.push(later);
            }
        }
        let bones = &chain.joints[..chain.bones.len()];
        let own = patches.iter().filter(|patch| chains.contains(&patch.chain));
        let (arm, mut hand): (Vec<&SkinPatch>, Vec<&SkinPatch>) =
            own.partition(|patch| bones.contains(&patch.joint));
        // A rigid mesh in a skinned hand is a sword or a shield, and would hold the arm far out.
        if hand.iter().any(|patch| patch.is_skinned) {
            hand.retain(|patch| patch.is_skinned);
        }

        let rest_depth = |point: Vec3| {
            let depth = |shape: &Shape| {
                shape.depth(Vector::from(point - rig.skeleton().rest_position(shape.joint)), f32::MIN)
            };
            shapes.iter().map(depth).fold(f32::MIN, f32::max)
        };
        let (shoulder, upper) = (chain.points[0], [chain.points[0], chain.points[1]]);
        let mut girths: Vec<f32> = (points(&arm).filter(|&(joint, _)| joint == bones[0]))
            .map(|(_, point)| point.distance(nearest_on(upper, point)))
            .collect();
        girths.sort_by(f32::total_cmp);
        // An arm that starts inside the trunk may come out of it gradually, and be clear at the wrist.
        let burial = (rest_depth(shoulder) + girths.get(girths.len() / 2).unwrap_or(&0.0)).max(0.0);
        let span = shoulder.distance(chain.end()).max(ARMPIT * chain.length);
        let along = |point: Vec3| (point.distance(shoulder) / span).min(1.0);

        let outer_arm = points(&arm).filter(|&(_, point)| along(point) > ARMPIT).collect();
        let chosen = [spread(outer_arm, ARM_PROBES), spread(points(&hand).collect(), HAND_PROBES)];
        // The rest pose is the artist's, and so is clear by definition, rounding included.
        let allowed = |point: Vec3| {
            (burial * (1.0 - along(point)) - MARGIN * chain.length)
                .max(rest_depth(point) + 1e-4 * chain.length)
        };
        // Along the limb, so that neighbours in the list are neighbours on the skin.
        let mut chosen = chosen.concat();
        chosen.sort_by(|a, b| a.1.distance(shoulder).total_cmp(&b.1.distance(shoulder)));
        let row = |points: &[(usize, Vec3)]| {
            let point = |lane: usize| points[lane.min(points.len() - 1)];
            let radius =
                |hub: usize| points.iter().map(|it| it.1.distance(points[hub].1)).fold(0.0, f32::max);
            Probes {
                hub: (0..points.len()).min_by(|&a, &b| radius(a).total_cmp(&radius(b))).unwrap_or(0),
                joints: array::from_fn(|lane| point(lane).0),
                carrier: points.iter().all(|it| it.0 == points[0].0).then_some(points[0].0),
                offsets: Vectors::new(|lane| point(lane).1 - rig.skeleton().rest_position(point(lane).0)),
                allowed: array::from_fn(|lane| points.get(lane).map_or(f32::MAX, |it| allowed(it.1))),
                shares: array::from_fn(|lane| f32::from(lane < points.len()) / chosen.len() as f32),
            }
        };
        let probes: Vec<Probes> = chosen.chunks(WIDEST).map(row).collect();
        let last = bones.len() - 1;
        let marks = (rig.nodes()[chain.node].kind == NodeKind::Limb(LimbKind::Arm))
            .then_some([(bones[0], upper[1] - shoulder), (bones[last], chain.end() - chain.points[last])]);
        (!probes.is_empty()).then_some(Self {
            shoulder: bones[0],
            length: chain.length,
            probes,
            marks,
            side: rig.nodes()[chain.node].side,
            chains,
        })
    }

    /// From an arm's shoulder to its elbow and to its wrist.
    pub fn arm(&self, pose: &Pose) -> Option<[Vec3; 2]> {
        let shoulder = pose.frames[self.shoulder].position;
        Some(self.marks?.map(|(joint, offset)| pose.frames[joint].transform_point(offset) - shoulder))
    }

    /// Turns the limb as one piece, in the actor's space. With a `hold`, the elbow goes out with the swing and
    /// the forearm comes back to the other hand.
    pub fn swing(&self, rig: &Rig, pose: &Pose, swing: Quat, hold: Option<Hold>, posture: &mut Posture) {
        let into_body = posture.pelvis.rotation.conjugate();
        let turn = (into_body * swing * posture.pelvis.rotation).normalize();
        let hand = hold.map_or(turn, |hold| turn.slerp(Quat::IDENTITY, hold.share));
        for &index in &self.chains {
            let turn = if index == self.chains[0] { turn } else { hand };
            posture.turns[rig.chains()[index].bones.clone()].iter_mut().for_each(|bone| *bone = turn * *bone);
            let goal = &mut posture.goals[index];
            (goal.reach, goal.bend_normal) = (turn * goal.reach, turn * goal.bend_normal);
            goal.end = hand * goal.end;
            if index != self.chains[0] {
                goal.shift = turn * goal.shift;
            }
        }
        if let Some((hold, arm)) = hold.zip(self.arm(pose)) {
            let [upper, line] = arm.map(|way| (into_body * swing * way).normalize_or_zero());
            let goal = &mut posture.goals[self.chains[0]];
            (goal.reach, goal.weight) = (into_body * hold.reach / self.length, 1.0);
            // The plane through the swung elbow, as a change to the old one, which a straight arm still has.
            let normal = goal.bend_normal * upper.cross(line).length().max(LEAST_BEND)
                + upper.cross(goal.reach.normalize_or_zero() - line);
            goal.bend_normal = normal.normalize_or(goal.bend_normal);
        }
    }
}

fn points<'a>(patches: &'a [&SkinPatch]) -> impl Iterator<Item = (usize, Vec3)> + 'a {
    patches.iter().flat_map(|patch| patch.points.iter().map(|&point| (patch.joint, point)))
}

/// At most `count` of the points, each as far as can be from those before it.
fn spread(points: Vec<(usize, Vec3)>, count: usize) -> Vec<(usize, Vec3)> {
    let middle = points.iter().map(|&(_, point)| point).sum::<Vec3>() / points.len() as f32;
    let mut gaps: Vec<f32> = points.iter().map(|(_, point)| point.distance(middle)).collect();
    let next = || {
        let (furthest, _) =
            (gaps.iter().enumerate().filter(|(_, gap)| **gap > 0.0)).max_by(|a, b| a.1.total_cmp(b.1))?;
        for (gap, (_, point)) in gaps.iter_mut().zip(&points) {
            *gap = gap.min(point.distance(points[furthest].1));
        }
        Some(points[furthest])
    };
    std::iter::from_fn(next).take(count).collect()
}
