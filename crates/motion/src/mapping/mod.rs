//! Which channel drives which part of a rig.

mod automatic;
#[cfg(feature = "serde")]
mod file;
#[cfg(feature = "serde")]
mod shape_file;
mod shapes;

use glam::{Quat, Vec3};
use legwork_skeleton::{Node, NodeKind, Rig};

use crate::{Channel, Motion};
use automatic::Pairing;
pub(crate) use automatic::{back_of, outline_of_motion, outline_of_rig};
#[cfg(feature = "serde")]
pub use file::MappingFile;
pub use shapes::ShapeLink;

/// Strides beyond these are typing errors: no leg reaches so far.
pub(crate) const STRIDES: std::ops::RangeInclusive<f32> = 0.0..=10.0;

/// What a limb takes from its channel when the two bodies rest differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "serde", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Mode {
    /// It points where the source's limb points, however either rests.
    Absolute,
    /// It moves from its own rest as the source's limb moves from its rest.
    RestRelative,
}

/// One channel driving one node. A channel may drive several nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The pelvis, a spine or a limb, among the rig's nodes. A limb's effectors go with it.
    pub node: usize,
    /// The channel's id.
    pub channel: usize,
    /// How it replays.
    pub mode: Mode,
    /// Whether the channel plays with left and right exchanged. On the pelvis this mirrors the travel too.
    pub mirror: bool,
    /// How late it plays, in strides, or in lengths of a motion that has none.
    pub phase: f32,
    /// Moves a limb's end, or the pelvis over its feet, in the rig's hip-to-ankle lengths. For the pelvis
    /// and the legs the axes are the actor's; for the rest they turn with the pelvis.
    pub offset: Vec3,
    /// Turns the pelvis, or a spine or limb about its root. Of a leg that stands, it turns the foot and knee.
    pub rotate: Quat,
    /// Turns the bend plane of a leg, arm or wing about the line from its root to its end, in radians.
    pub swivel: f32,
}

impl Link {
    /// A link that plays the channel as it is.
    pub fn new(node: usize, channel: usize, mode: Mode) -> Self {
        Self {
            node,
            channel,
            mode,
            mirror: false,
            phase: 0.0,
            offset: Vec3::ZERO,
            rotate: Quat::IDENTITY,
            swivel: 0.0,
        }
    }

    /// Whether it moves the node from where its channel would put it.
    pub(crate) fn is_adjusted(&self) -> bool {
        self.offset != Vec3::ZERO || self.rotate != Quat::IDENTITY || self.swivel != 0.0
    }
}

/// The links between one motion and one rig. A node with no link keeps its rest on what carries it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    links: Vec<Link>,
    shapes: Vec<ShapeLink>,
    stride: f32,
}

impl Default for Mapping {
    fn default() -> Self {
        Self { links: Vec::new(), shapes: Vec::new(), stride: 1.0 }
    }
}

impl Mapping {
    /// Links each node to a channel of its kind and side, by their order from front to back.
    ///
    /// Arms are absolute, and so are legs when both bodies have two: such rests are T- and A-poses
    /// that mean nothing. All else rests as the creature stands, and is rest-relative. Blend shapes
    /// pair by name.
    pub fn automatic(motion: &Motion, rig: &Rig) -> Self {
        Pairing::new(motion, rig, false).mapping()
    }

    /// The automatic mapping of the motion's mirror image: a left-footed kick from a right-footed one.
    pub fn mirrored(motion: &Motion, rig: &Rig) -> Self {
        Pairing::new(motion, rig, true).mapping()
    }

    /// What each step, and so the travel, is multiplied by.
    pub fn stride(&self) -> f32 {
        self.stride
    }

    /// Lengthens or shortens the steps and the travel together, so that feet stay planted. From 0 to 10.
    pub fn set_stride(&mut self, stride: f32) {
        self.stride = stride;
    }

    /// Each limb of `rig` that plays a channel of another kind, such as a foreleg that waves for an arm.
    pub fn stand_ins<'a>(
        &'a self,
        motion: &'a Motion,
        rig: &'a Rig,
    ) -> impl Iterator<Item = (&'a Channel, &'a Node)> {
        let pairs = self
            .links
            .iter()
            .filter_map(|link| motion.channels.get(link.channel).zip(rig.nodes().get(link.node)));
        pairs.filter(|(channel, node)| channel.kind != node.kind)
    }

    /// Every link.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The link that drives a node.
    pub fn link(&self, node: usize) -> Option<Link> {
        self.links.iter().find(|link| link.node == node).copied()
    }

    /// Adds a link, in place of any that drove its node.
    pub fn set(&mut self, link: Link) {
        self.remove(link.node);
        self.links.push(link);
    }

    /// Leaves a node at rest.
    pub fn remove(&mut self, node: usize) {
        self.links.retain(|link| link.node != node);
    }

    /// The spines and limbs of `rig` that nothing drives.
    pub fn unmapped<'a>(&'a self, rig: &'a Rig) -> impl Iterator<Item = &'a Node> {
        let idle = |(index, node): &(usize, &Node)| {
            matches!(node.kind, NodeKind::Spine | NodeKind::Limb(_)) && self.link(*index).is_none()
        };
        rig.nodes().iter().enumerate().filter(idle).map(|(_, node)| node)
    }
}
