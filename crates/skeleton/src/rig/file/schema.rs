//! The keys of a rig file.

use glam::Vec3;
use legwork_toml::Located;
use legwork_toml::rules::Tie::Need;
use legwork_toml::rules::{Choice, Unbounded};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{FORMAT, RestPose, RigSetup};
use crate::{LimbKind, NodeKind, PartShape, Side, SolverKind};

pub(super) type Name = Located<String>;
pub(super) type Point = [f32; 3];
/// The least and the greatest, in degrees.
type Angles = [f32; 2];

pub(super) const KINDS: [(&str, NodeKind); 9] = [
    ("pelvis", NodeKind::Pelvis),
    ("spine", NodeKind::Spine),
    ("leg", NodeKind::Limb(LimbKind::Leg)),
    ("arm", NodeKind::Limb(LimbKind::Arm)),
    ("head", NodeKind::Limb(LimbKind::Head)),
    ("tail", NodeKind::Limb(LimbKind::Tail)),
    ("wing", NodeKind::Limb(LimbKind::Wing)),
    ("other", NodeKind::Limb(LimbKind::Other)),
    ("effector", NodeKind::Effector),
];

fn kind_names() -> impl serde::Serialize {
    KINDS.map(|kind| kind.0)
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "the top level, above the first table", transform = Need("trunk", "node"))]
pub(super) struct Document {
    #[schemars(extend("const" = FORMAT))]
    pub format: u32,
    pub up: Option<Located<Direction>>,
    pub forward: Option<Located<Direction>>,
    pub unit: Option<Located<f32>>,
    pub rest: Option<RestPose>,
    pub adjust_rest: Option<bool>,
    pub hip_key: Option<String>,
    pub foot_key: Option<String>,
    pub trunk: Option<[Point; 2]>,
    #[serde(default)]
    pub shape_group: Vec<super::shapes::Group>,
    #[serde(default)]
    pub followers: Vec<Follower>,
    #[serde(default)]
    pub node: Vec<Node>,
    #[serde(default)]
    pub part: Vec<Part>,
}

impl Document {
    pub fn directions(&self) -> impl Iterator<Item = &Located<Direction>> {
        let chains = self.node.iter().flat_map(|node| node.auxiliary.iter().chain([&node.extension]));
        let feet = self.node.iter().flat_map(|node| &node.foot).flat_map(|foot| &foot.direction);
        self.up.iter().chain(&self.forward).chain(chains.flat_map(|chain| &chain.bend_normal)).chain(feet)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`followers`")]
pub(super) struct Follower {
    pub joint: Name,
    pub leader: Name,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[node]]")]
pub(super) struct Node {
    pub name: Name,
    #[schemars(extend("enum" = kind_names()))]
    pub kind: String,
    pub parent: Option<Name>,
    pub side: Option<Side>,
    pub auxiliary: Option<Chain>,
    pub extension: Chain,
    pub foot: Option<Foot>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`extension` or `auxiliary`")]
pub(super) struct Chain {
    pub joints: Vec<Name>,
    #[serde(default)]
    pub excluded: Vec<Name>,
    pub tip: Option<Point>,
    pub bend_normal: Option<Located<Direction>>,
    pub solver: Option<SolverKind>,
    pub iterations: Option<u32>,
    #[serde(default)]
    pub limits: Vec<Limit>,
    #[serde(default)]
    pub rolls: Vec<Roll>,
    pub stretch_measured_on: Option<Vec<Name>>,
    pub stretch_spread_over: Option<Vec<Name>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`limits`")]
pub(super) struct Limit {
    pub joint: Name,
    #[schemars(transform = Unbounded)]
    pub least: f32,
    pub greatest: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`rolls`")]
pub(super) struct Roll {
    pub joint: Name,
    pub bone: Name,
    pub weight: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`foot`", transform = Need("heel", "toe"), transform = Need("toe", "heel"))]
pub(super) struct Foot {
    pub contact: Option<Point>,
    pub direction: Option<Located<Direction>>,
    pub heel: Option<Point>,
    pub toe: Option<Point>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[part]]")]
pub(super) struct Part {
    pub joint: Name,
    pub physical: Option<bool>,
    pub shape: Option<PartShape>,
    pub size: Option<Point>,
    pub centre: Option<Point>,
    pub mass: Option<f32>,
    pub twist: Option<Angles>,
    pub bend: Option<Angles>,
    pub splay: Option<Angles>,
    pub friction: Option<f32>,
    pub bounce: Option<f32>,
    pub damping: Option<f32>,
    pub stiffness: Option<f32>,
}

pub(super) const GIVE_A_DIRECTION: &str =
    "give an axis such as \"+y\" or \"-z\", or three numbers, not all zero";

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(description = GIVE_A_DIRECTION)]
pub(super) enum Direction {
    #[schemars(transform = Choice("x, y, z, +x, +y, +z, -x, -y, -z"))]
    Axis(String),
    Along(Point),
}

impl Direction {
    /// Of the length that was written.
    pub fn vector(&self) -> Vec3 {
        match self {
            Self::Axis(name) => RigSetup::parse_axis(name).unwrap_or_default(),
            Self::Along(point) => Vec3::from(*point),
        }
    }
}
