//! The rig: what a skeleton's joints mean.

mod chain;
mod check;
mod draft;
#[cfg(feature = "serde")]
mod file;
mod part;
mod shapes;

use glam::Vec3;

pub use chain::{ChainPart, RigChain};
pub use check::RigError;
pub use draft::{
    Bounds, Chain, Follower, Foot, JointLimit, LimbKind, Node, NodeKind, RigDraft, RollBone, Side,
    SolverKind, Stretch,
};
#[cfg(feature = "serde")]
pub use file::{RestPose, RigFile, RigFileError, RigSetup};
pub use part::{BodyPart, PartShape};
pub use shapes::{BlendShape, ShapeGroup};

use crate::Skeleton;

/// A limb that the body stands on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// Its node.
    pub node: usize,
    /// Its extension, among [`Rig::chains`]. The hip is that chain's first joint.
    pub chain: usize,
    /// How it meets the ground.
    pub foot: Foot,
    /// From the hip along the bones to the foot's contact point, in metres.
    pub length: f32,
}

/// A joint that no chain moves. It keeps its rest place on its carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rider {
    /// The joint.
    pub joint: usize,
    /// Its leader if it is a follower, the bone it lies along if it rolls or is excluded from IK, and
    /// otherwise its parent. A carrier is a chain's joint or an earlier rider.
    pub carrier: Option<usize>,
}

/// A validated rig, with the skeleton it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Rig {
    skeleton: Skeleton,
    draft: RigDraft,
    chains: Vec<RigChain>,
    legs: Vec<Leg>,
    riders: Vec<Rider>,
}

impl Rig {
    /// Checks `draft` against `skeleton`, which must rest in character space.
    pub fn new(skeleton: Skeleton, draft: RigDraft) -> Result<Self, RigError> {
        shapes::check(&skeleton, &draft.shape_groups)?;
        let mut chains: Vec<RigChain> = Vec::new();
        for index in check::check(&skeleton, &draft)? {
            let node = &draft.nodes[index];
            let mut anchor = node.parent.and_then(|parent| anchor_on(&skeleton, &draft.nodes[parent], node));
            for part in [ChainPart::Auxiliary, ChainPart::Extension] {
                if let Some(last) = node.chain(part).bending().last() {
                    let first_bone = chains.last().map_or(0, |chain| chain.bones.end);
                    chains.push(RigChain::new(
                        &skeleton,
                        (index, node),
                        part,
                        anchor.replace(last),
                        first_bone,
                    ));
                }
            }
        }
        let legs = find_legs(&draft, &chains);
        let riders = find_riders(&skeleton, &draft, &chains);
        Ok(Self { skeleton, draft, chains, legs, riders })
    }

    /// The skeleton, resting in character space.
    #[inline]
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// What the rig was made from. Clone it to edit the rig.
    #[inline]
    pub fn draft(&self) -> &RigDraft {
        &self.draft
    }

    /// The nodes, in the draft's order.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.draft.nodes
    }

    /// The index of the node of that name.
    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes().iter().position(|node| node.name == name)
    }

    /// Every chain that has joints, each after the one that carries it. The pelvis is first.
    #[inline]
    pub fn chains(&self) -> &[RigChain] {
        &self.chains
    }

    /// The index of one of a node's chains, if that chain has joints.
    pub fn chain_of(&self, node: usize, part: ChainPart) -> Option<usize> {
        self.chains.iter().position(|chain| chain.node == node && chain.part == part)
    }

    /// The settings that a chain was made from.
    ///
    /// # Panics
    /// If the chain is of another rig, with more nodes.
    pub fn settings(&self, chain: &RigChain) -> &Chain {
        self.draft.nodes[chain.node].chain(chain.part)
    }

    /// The number of bones in all chains.
    pub fn bone_count(&self) -> usize {
        self.chains.last().map_or(0, |chain| chain.bones.end)
    }

    /// The pelvis joint.
    #[inline]
    pub fn pelvis(&self) -> usize {
        self.chains[0].joints[0]
    }

    /// The legs, in the order of their nodes.
    #[inline]
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    /// Whether a node is a leg, is part of one, or carries one.
    pub fn bears_weight(&self, node: usize) -> bool {
        let upwards = |node: usize| std::iter::successors(Some(node), |&node| self.nodes().get(node)?.parent);
        self.legs
            .iter()
            .any(|leg| upwards(leg.node).any(|it| it == node) || upwards(node).any(|it| it == leg.node))
    }

    /// The mean length from hip to contact point, in metres; `None` for a body with no legs.
    #[inline]
    pub fn leg_length(&self) -> Option<f32> {
        (!self.legs.is_empty())
            .then(|| self.legs.iter().map(|leg| leg.length).sum::<f32>() / self.legs.len() as f32)
    }

    /// The joints that no chain moves, in skeleton order.
    #[inline]
    pub fn riders(&self) -> &[Rider] {
        &self.riders
    }

    /// The same rig with every distance multiplied by `factor`.
    pub fn scaled(&self, factor: f32) -> Result<Self, RigError> {
        let skeleton = self.skeleton.scaled(factor).ok().filter(|_| factor > 0.0);
        let skeleton = skeleton.ok_or_else(|| RigError::Scale(factor.to_string()))?;
        let mut draft = self.draft.clone();
        draft.trunk = draft.trunk.map(|trunk| Bounds { min: trunk.min * factor, max: trunk.max * factor });
        draft.parts.iter_mut().for_each(|part| part.scale(factor));
        for node in &mut draft.nodes {
            node.extension.tip = node.extension.tip.map(|tip| tip * factor);
            if let Some(foot) = &mut node.foot {
                foot.contact *= factor;
                foot.sole = foot.sole.map(|ends| ends.map(|end| end * factor));
            }
        }
        Self::new(skeleton, draft)
    }
}

impl Node {
    /// One of its two chains.
    pub fn chain(&self, part: ChainPart) -> &Chain {
        match part {
            ChainPart::Auxiliary => &self.auxiliary,
            ChainPart::Extension => &self.extension,
        }
    }

    fn is_leg(&self) -> bool {
        self.kind == NodeKind::Limb(LimbKind::Leg)
    }

    fn bending(&self) -> impl Iterator<Item = usize> + '_ {
        self.auxiliary.bending().chain(self.extension.bending())
    }
}

impl Chain {
    fn bending(&self) -> impl Iterator<Item = usize> + '_ {
        self.joints.iter().copied().filter(|joint| !self.excluded.contains(joint))
    }
}

/// The joint of `parent` that carries `node`: its closest ancestor there, or else the nearest joint.
fn anchor_on(skeleton: &Skeleton, parent: &Node, node: &Node) -> Option<usize> {
    let first = node.bending().next()?;
    let gap = |joint: &usize| skeleton.rest_position(*joint).distance(skeleton.rest_position(first));
    (skeleton.ancestors(first).find(|&above| parent.bending().any(|joint| joint == above)))
        .or_else(|| parent.bending().min_by(|a, b| gap(a).total_cmp(&gap(b))))
}

fn find_legs(draft: &RigDraft, chains: &[RigChain]) -> Vec<Leg> {
    let mut legs = Vec::new();
    for (index, chain) in chains.iter().enumerate() {
        let node = &draft.nodes[chain.node];
        if node.is_leg() && chain.part == ChainPart::Extension {
            let outwards = (chain.end() - chain.points[0]).with_y(0.0).normalize_or(Vec3::Z);
            let foot = node.foot.unwrap_or(Foot::pointed(chain.end(), outwards));
            let length = chain.length + chain.end().distance(foot.contact);
            legs.push(Leg { node: chain.node, chain: index, foot, length });
        }
    }
    legs.sort_by_key(|leg| leg.node);
    legs
}

fn find_riders(skeleton: &Skeleton, draft: &RigDraft, chains: &[RigChain]) -> Vec<Rider> {
    let mut carriers: Vec<Option<usize>> = skeleton.joints().iter().map(|joint| joint.parent).collect();
    let mut bends = vec![false; skeleton.len()];
    for chain in chains {
        chain.joints.iter().for_each(|&joint| bends[joint] = true);
        let settings = draft.nodes[chain.node].chain(chain.part);
        let mut bone = chain.anchor;
        for &joint in &settings.joints {
            if bends[joint] {
                bone = Some(joint);
            } else {
                carriers[joint] = bone;
            }
        }
        settings.rolls.iter().for_each(|roll| carriers[roll.joint] = Some(roll.bone));
    }
    draft.followers.iter().for_each(|follower| carriers[follower.joint] = Some(follower.leader));
    (0..skeleton.len())
        .filter(|&joint| !bends[joint])
        .map(|joint| Rider { joint, carrier: carriers[joint] })
        .collect()
}
