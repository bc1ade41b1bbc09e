//! What actors react to, and notes on an approved shot.

use std::ops::Deref;

use super::*;

/// The most rules of one entry, and names in one of them.
pub(super) const MOST_RULES: usize = 64;
/// The most edits of a scene, and names in one of them.
pub(super) const MOST_EDITS: usize = 10_000;

/// One name, or a list of them.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Names {
    /// As text.
    One(#[schemars(transform = Text)] Located<String>),
    /// As a list.
    Many(#[schemars(transform = Text, length(min = 1, max = MOST_EDITS))] Vec<Located<String>>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Deref for Names {
    type Target = [Located<String>];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

/// Orders that each member takes once, when a condition first holds for it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[actor.on]]", transform = ExactlyOne("near, inside, arrival, at, after"))]
#[schemars(transform = Need("near, after", "within"))]
#[non_exhaustive]
pub struct Rule {
    /// What `after` and the report call it.
    #[schemars(transform = Text)]
    pub name: Option<Located<String>>,
    /// It fires near any of these actors or crowds.
    #[serde(default)]
    pub near: Names,
    /// It fires near one for whom any of the rules of these names has taken effect.
    #[serde(default)]
    pub after: Names,
    /// How near, in metres between the centres of their hips.
    #[schemars(transform = DISTANCE)]
    pub within: Option<Located<f64>>,
    /// It fires with its hips in the box that has these opposite corners.
    #[schemars(transform = POINT, length(equal = 2))]
    pub inside: Option<Vec<[f64; 3]>>,
    /// It fires at the end of an errand.
    pub arrival: Option<Located<bool>>,
    /// It fires at this time, in seconds.
    #[schemars(transform = TIME)]
    pub at: Option<f64>,
    /// The least and the most seconds until it takes effect. Each member draws its own.
    #[schemars(transform = TIME, length(equal = 2))]
    pub delay: Option<Located<Vec<f64>>>,
    /// What it is then told. Times in these count from that moment.
    #[serde(flatten)]
    pub orders: Orders,
}

/// A note on some actors of the scene's `base`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[edit]]", transform = ExactlyOne("remove, move, retime, from"))]
#[non_exhaustive]
pub struct Edit {
    /// The actors or whole crowds that it is about.
    pub actors: Names,
    /// Takes them out of every output.
    #[serde(default)]
    pub remove: bool,
    /// Shifts all that they do by so many metres.
    #[serde(rename = "move")]
    #[schemars(transform = POINT)]
    pub shift: Option<[f64; 3]>,
    /// Makes all that they do so many seconds later, or below zero earlier.
    #[schemars(transform = Number(-86_400.0, 86_400.0, "seconds"))]
    pub retime: Option<f64>,
    /// When they take its orders, in seconds. Until then they keep their poses.
    #[schemars(transform = TIME)]
    pub from: Option<Located<f64>>,
    /// What they are then told.
    #[serde(flatten)]
    pub orders: Orders,
}
