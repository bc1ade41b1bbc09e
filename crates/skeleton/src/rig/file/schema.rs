//! The keys of a rig file.

use glam::Vec3;
use serde::Deserialize;
use serde::de::{self, Deserializer};
use toml::Spanned;

use super::{RestPose, RigSetup};
use crate::{LimbKind, NodeKind, PartShape, Side, SolverKind};

pub(super) type Name = Spanned<String>;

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

/// Read first, so that a newer file is refused for its version and not for its keys.
#[derive(Deserialize)]
pub(super) struct Version {
    pub format: Option<Spanned<u32>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    pub format: u32,
    pub up: Option<Direction>,
    pub forward: Option<Spanned<Direction>>,
    pub unit: Option<Spanned<f32>>,
    pub rest: Option<RestPose>,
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
    /// The joints of its chains and followers.
    pub fn joint_names(&self) -> impl Iterator<Item = &Name> {
        let chains = self.node.iter().flat_map(|node| node.auxiliary.iter().chain([&node.extension]));
        let followers = self.followers.iter().flat_map(|follower| [&follower.joint, &follower.leader]);
        chains.flat_map(|chain| &chain.joints).chain(followers)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Follower {
    pub joint: Name,
    pub leader: Name,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Node {
    pub name: Name,
    pub kind: Name,
    pub parent: Option<Name>,
    pub side: Option<Side>,
    pub auxiliary: Option<Chain>,
    pub extension: Chain,
    pub foot: Option<Foot>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chain {
    pub joints: Vec<Name>,
    #[serde(default)]
    pub excluded: Vec<Name>,
    pub tip: Option<Point>,
    pub bend_normal: Option<Direction>,
    pub solver: Option<SolverKind>,
    pub iterations: Option<u32>,
    #[serde(default)]
    pub limits: Vec<Limit>,
    #[serde(default)]
    pub rolls: Vec<Roll>,
    pub stretch_measured_on: Option<Vec<Name>>,
    pub stretch_spread_over: Option<Vec<Name>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Limit {
    pub joint: Name,
    pub least: f32,
    pub greatest: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Roll {
    pub joint: Name,
    pub bone: Name,
    pub weight: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Foot {
    pub contact: Option<Point>,
    pub direction: Option<Direction>,
    pub heel: Option<Point>,
    pub toe: Option<Point>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    pub joint: Name,
    pub physical: Option<bool>,
    pub shape: Option<PartShape>,
    pub size: Option<Point>,
    pub centre: Option<Point>,
    pub mass: Option<f32>,
    pub twist: Option<Range>,
    pub bend: Option<Range>,
    pub splay: Option<Range>,
    pub friction: Option<f32>,
    pub bounce: Option<f32>,
    pub damping: Option<f32>,
    pub stiffness: Option<f32>,
}

/// Exactly two angles: degrees in the file, radians here.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(super) struct Range(pub [f32; 2]);

impl TryFrom<Vec<f32>> for Range {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [least, greatest] => Ok(Self([least.to_radians(), greatest.to_radians()])),
            _ => Err(format!("expected two angles, [least, greatest], but found {}", numbers.len())),
        }
    }
}

/// Exactly three finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(super) struct Point(pub Vec3);

impl TryFrom<Vec<f32>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [x, y, z] if Vec3::new(x, y, z).is_finite() => Ok(Self(Vec3::new(x, y, z))),
            [_, _, _] => Err("expected finite numbers".to_owned()),
            _ => Err(format!("expected three numbers, [x, y, z], but found {}", numbers.len())),
        }
    }
}

/// The name of an axis, or a point other than zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Direction(pub Vec3);

impl<'de> Deserialize<'de> for Direction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let direction = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(name) => RigSetup::parse_axis(&name),
            value => value.try_into::<Point>().ok().map(|point| point.0),
        };
        let expected =
            "expected a direction: an axis such as \"+y\" or \"-z\", or three numbers, not all zero";
        direction.filter(|d| d.try_normalize().is_some()).map(Self).ok_or_else(|| de::Error::custom(expected))
    }
}
