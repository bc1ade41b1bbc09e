//! The editable description of a rig. Points and directions are in character space, at rest.

use glam::Vec3;

use super::BodyPart;

/// A rig before validation. [`Rig::new`](crate::Rig::new) checks it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RigDraft {
    /// In any order.
    pub nodes: Vec<Node>,
    /// At most one for each mesh.
    pub shape_groups: Vec<super::ShapeGroup>,
    /// Joints that move with a joint other than their parent.
    pub followers: Vec<Follower>,
    /// The joints whose physics is not left to the defaults.
    pub parts: Vec<BodyPart>,
    /// The skin of the body without its legs, arms, wings and tail. A walker keeps it clear of the level.
    pub trunk: Option<Bounds>,
}

impl RigDraft {
    /// Adds a node and returns its index.
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

/// One part of a body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Unique in the rig. A limb's name is also the name of its motion channel.
    pub name: String,
    /// What it is.
    pub kind: NodeKind,
    /// The node it hangs from, which need not hold an ancestor of its joints. Only the pelvis has none.
    pub parent: Option<usize>,
    /// The side of the body it is on.
    pub side: Side,
    /// The bones before the extension, such as a clavicle. It ends at the extension's first joint.
    /// Empty for the pelvis and for spines.
    pub auxiliary: Chain,
    /// The bones that do the reaching. The pelvis has one joint here.
    pub extension: Chain,
    /// How a leg meets the ground. A leg without one stands on the end of its extension.
    pub foot: Option<Foot>,
}

impl Node {
    /// A central node whose extension runs through `joints`.
    pub fn new(name: impl Into<String>, kind: NodeKind, parent: Option<usize>, joints: Vec<usize>) -> Self {
        let (auxiliary, extension) = (Chain::default(), Chain::new(joints));
        Self { name: name.into(), kind, parent, side: Side::Centre, auxiliary, extension, foot: None }
    }
}

/// The role of a [`Node`], which decides what it may hang from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum NodeKind {
    /// The origin of all other nodes. A ground-level root joint may lie above it in the skeleton.
    Pelvis,
    /// Under the pelvis or a spine.
    Spine,
    /// Under the pelvis or a spine.
    Limb(LimbKind),
    /// Under a limb: a finger, a toe, a jaw. It may branch from any of the limb's joints.
    Effector,
}

/// What a limb is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum LimbKind {
    /// The body stands on it.
    Leg,
    /// It reaches and holds.
    Arm,
    /// A neck and head.
    Head,
    /// It trails behind.
    Tail,
    /// It flaps.
    Wing,
    /// None of these.
    Other,
}

/// The creature's own side. Its left is +X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "serde", derive(schemars::JsonSchema))]
pub enum Side {
    /// Towards +X.
    Left,
    /// Towards -X.
    Right,
    /// On the plane of symmetry.
    Centre,
}

/// A row of joints that bend together.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Chain {
    /// From the body outwards. A joint need not be the child of the one before: a foot that a file
    /// parents to its root can still end a leg.
    pub joints: Vec<usize>,
    /// Those of `joints` that IK leaves alone; each rides on the bone it lies in.
    pub excluded: Vec<usize>,
    /// Where the last bone ends, if that is not at a joint. Without it an extension ends at its last
    /// joint, such as a wrist, which is turned on its own.
    pub tip: Option<Vec3>,
    /// The normal of the bend plane: the chain folds by a positive turn about it, so it points along
    /// upper bone × lower bone. Taken from the rest pose if `None`.
    pub bend_normal: Option<Vec3>,
    /// The IK method, or `None` for the best one for its number of bones.
    pub solver: Option<SolverKind>,
    /// The most passes an iterative solver makes, or `None` for its default.
    pub iterations: Option<u32>,
    /// How far its joints may bend.
    pub limits: Vec<JointLimit>,
    /// Joints that spread its twist along a bone.
    pub rolls: Vec<RollBone>,
    /// Which bones squash and stretch.
    pub stretch: Stretch,
}

impl Chain {
    /// A chain through `joints` with every setting at its default.
    pub fn new(joints: Vec<usize>) -> Self {
        Self { joints, ..Self::default() }
    }
}

/// An IK method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "serde", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum SolverKind {
    /// Exact, for two bones only.
    TwoBone,
    /// Opens and closes all joints in the bend plane, keeping the shape's zigzag.
    Planar,
    /// Forward and backward reaching.
    Fabrik,
    /// Cyclic coordinate descent.
    Ccd,
}

/// The range of the angle between the two bones that meet at a joint. Zero is straight, and a turn
/// about the bend normal is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointLimit {
    /// A joint of the chain, other than its first.
    pub joint: usize,
    /// In radians.
    pub least: f32,
    /// In radians.
    pub greatest: f32,
}

impl JointLimit {
    /// A limit from its parts.
    pub fn new(joint: usize, least: f32, greatest: f32) -> Self {
        Self { joint, least, greatest }
    }
}

/// A joint, excluded from the chain or beside it, that takes part of the twist at the end of a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RollBone {
    /// The joint that rolls.
    pub joint: usize,
    /// The chain's joint at the start of the bone it lies along.
    pub bone: usize,
    /// Its share, from 0 to 1, of the twist of the next joint against that bone. A negative share
    /// undoes that much of the bone's own twist instead, as an upper arm's roll bone does.
    pub weight: f32,
}

impl RollBone {
    /// A roll bone from its parts.
    pub fn new(joint: usize, bone: usize, weight: f32) -> Self {
        Self { joint, bone, weight }
    }
}

/// Which bones of a chain change length. A bone is named by the joint it starts at.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stretch {
    /// The bones a clip's stretch is measured on; all if `None`.
    pub measured_on: Option<Vec<usize>>,
    /// The bones a motion's stretch is spread over; all if `None`. An empty list turns stretch off.
    pub spread_over: Option<Vec<usize>>,
}

/// How a leg meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Foot {
    /// The point of the sole that stands on a foothold. It moves rigidly with the extension's last joint.
    pub contact: Vec3,
    /// Which way the foot points along the ground.
    pub direction: Vec3,
    /// The back and front of a flat sole, which lies along the ground whatever the leg does. `None`
    /// for a pointed foot, which turns with its last bone.
    pub sole: Option<[Vec3; 2]>,
}

impl Foot {
    /// A foot that stands on one point.
    pub fn pointed(contact: Vec3, direction: Vec3) -> Self {
        Self { contact, direction, sole: None }
    }

    /// A foot that stands on a sole from `heel` to `toe`.
    pub fn flat(contact: Vec3, heel: Vec3, toe: Vec3) -> Self {
        Self { contact, direction: (toe - heel).normalize_or(Vec3::Z), sole: Some([heel, toe]) }
    }
}

/// A joint in no chain that moves rigidly with a chain's joint instead of with its own parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Follower {
    /// The joint that is carried.
    pub joint: usize,
    /// The joint that carries it.
    pub leader: usize,
}

impl Follower {
    /// A follower from its parts.
    pub fn new(joint: usize, leader: usize) -> Self {
        Self { joint, leader }
    }
}
