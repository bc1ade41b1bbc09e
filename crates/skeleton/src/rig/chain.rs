//! A chain as solvers see it: the joints that bend, with their rest geometry worked out.

use std::ops::Range;

use glam::Vec3;

use super::{Chain, LimbKind, Node, NodeKind};
use crate::Skeleton;

/// The sine of the least rest bend that shows which way a chain folds: about 2 degrees.
const LEAST_TELLING_BEND: f32 = 0.035;

/// Which of a node's two chains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum ChainPart {
    /// The bones before the extension.
    Auxiliary,
    /// The bones that do the reaching.
    Extension,
}

/// One validated chain of a [`Rig`](crate::Rig).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigChain {
    /// The node it belongs to.
    pub node: usize,
    /// Which of that node's chains it is.
    pub part: ChainPart,
    /// The joints it moves, without those excluded from IK.
    pub joints: Vec<usize>,
    /// Where its bones start and end at rest: one point per joint, and one more if it has a tip.
    pub points: Vec<Vec3>,
    /// The joint, in an earlier chain, that carries its first joint. `None` for the pelvis.
    pub anchor: Option<usize>,
    /// Its bones' places among all the bones of the rig.
    pub bones: Range<usize>,
    /// The sum of its bones' lengths, in metres. Zero for a lone joint.
    pub length: f32,
    /// The unit normal of its bend plane at rest, square to the line from its first point to its last.
    pub bend_normal: Vec3,
}

impl RigChain {
    pub(super) fn new(
        skeleton: &Skeleton,
        (index, node): (usize, &Node),
        part: ChainPart,
        anchor: Option<usize>,
        first_bone: usize,
    ) -> Self {
        let chain = node.chain(part);
        let joints: Vec<usize> = chain.bending().collect();
        let tip = match part {
            ChainPart::Auxiliary => {
                node.extension.bending().next().map(|joint| skeleton.rest_position(joint))
            }
            ChainPart::Extension => chain.tip,
        };
        let points: Vec<Vec3> =
            joints.iter().map(|&joint| skeleton.rest_position(joint)).chain(tip).collect();
        Self {
            node: index,
            part,
            anchor,
            bones: first_bone..first_bone + points.len() - 1,
            length: points.windows(2).map(|bone| bone[0].distance(bone[1])).sum(),
            bend_normal: bend_normal(node, chain, &points),
            joints,
            points,
        }
    }

    /// Whether its last point is a joint, which is turned on its own, and not the tip of a bone.
    pub fn ends_at_joint(&self) -> bool {
        self.joints.len() == self.points.len()
    }

    /// Where it ends at rest.
    pub fn end(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }
}

fn bend_normal(node: &Node, chain: &Chain, points: &[Vec3]) -> Vec3 {
    let line = (points[points.len() - 1] - points[0]).normalize_or(Vec3::Y);
    let square = |normal: Vec3| {
        let normal = normal.normalize_or_zero().reject_from_normalized(line);
        (normal.length() > LEAST_TELLING_BEND).then(|| normal.normalize())
    };
    // The first joint that is visibly bent: in a zigzag the bends would cancel if they were summed.
    let resting = || {
        points.windows(3).find_map(|around| {
            let normal = (around[1] - around[0])
                .normalize_or_zero()
                .cross((around[2] - around[1]).normalize_or_zero());
            square(normal).filter(|_| normal.length() > LEAST_TELLING_BEND)
        })
    };
    // A straight chain bends as most animals' do: knees forwards, elbows backwards, the rest upwards.
    let towards = match node.kind {
        NodeKind::Limb(LimbKind::Leg) if line.y.abs() > 0.7 => Vec3::Z,
        NodeKind::Limb(LimbKind::Arm | LimbKind::Wing) => Vec3::NEG_Z,
        _ => Vec3::Y,
    };
    (chain.bend_normal.and_then(square))
        .or_else(resting)
        .or_else(|| square(towards.cross(line)))
        .unwrap_or_else(|| square(Vec3::X).unwrap_or_else(|| line.any_orthonormal_vector()))
}
