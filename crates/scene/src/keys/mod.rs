//! Every key of a scene, by subject. To add one, add its field, its row in docs/reference/scenes.md, and its use.

#![allow(const_item_mutation, reason = "schemars applies a rule through `&mut`, and none changes itself")]

mod actor;
mod cast;
mod change;
mod character;
mod check;
mod crowd;
mod level;
mod play;
mod ragdoll;
mod rule;
mod style;
mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;

use legwork_toml::rules::Tie::{AtMostOne, ExactlyOne, Need, OnlyFor};
use legwork_toml::rules::*;
use schemars::JsonSchema;
use serde::Deserialize;

pub use actor::Actor;
pub(crate) use cast::Cast;
pub use cast::{CharacterName, Ranks, Share};
pub use change::{Change, Orders};
pub use character::{Build, Character};
pub use check::{Expect, Snapshot};
pub use crowd::{Emit, Guide, Stop, Vary};
pub(crate) use level::faults_of_parts;
pub use level::{Bounds, Level, Nav, Waymark};
pub use play::{Goal, Layer, Motion};
pub use ragdoll::Ragdoll;
pub use rule::{Edit, Names, Rule};
pub use style::{Cycle, Style};
pub use walk::{Errand, Fly, Gait, Walk};

use crate::Located;

/// At 60 a second this is over four hours, and key times still differ as f32.
pub(crate) const MOST_FRAMES: usize = 1_000_000;
/// Ten times the largest crowd that is benchmarked.
pub(crate) const MOST_ACTORS: usize = 100_000;
/// The length of any list; far past what anyone types, and enough for what scripts write.
const MOST_ENTRIES: usize = 100_000;

/// Wide enough for map coordinates.
const POINT: Number = Number(-1e7, 1e7, "metres");
/// Of a body: from a mite to a tower.
const SIZE: Number = Number(0.001, 1000.0, "metres");
/// Of a level.
const DISTANCE: Number = Number(0.0001, 1e6, "metres");
/// A moment or a length of time.
const TIME: Number = Number(0.0, 86_400.0, "seconds");
const MOVER: Choice = Choice("gait, clip, moves, flight");
const FACTOR: Number = Number(1e-6, 1e6, "");
/// A file that states no format is of format 1, whatever this becomes.
const FORMAT: u32 = 1;

/// A validated scene.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "the top level, above the first table")]
#[non_exhaustive]
pub struct Scene {
    /// The version of the scene format that it is written in.
    #[schemars(extend("const" = FORMAT, "default" = 1))]
    pub format: u32,
    /// Files of characters and motions to take in. The scene's own replace any of the same name.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub include: Vec<Located<PathBuf>>,
    /// How long it runs, in seconds.
    #[schemars(transform = TIME)]
    pub duration: Located<f64>,
    /// Frames a second: the rate of both the simulation and the output.
    #[schemars(transform = Number(1.0, 1000.0, "frames a second"), extend("default" = 60.0))]
    pub fps: f64,
    /// Sets every random choice.
    #[schemars(range(min = 0, max = i64::MAX), extend("default" = 1))]
    pub seed: u64,
    /// In metres a second squared. With leg length, it sets the pace of a walker's movements.
    #[schemars(transform = Number(0.0, 10_000.0, "metres a second squared"), extend("default" = 9.81))]
    pub gravity: f64,
    /// The seconds that are simulated before the first frame, and not recorded.
    #[serde(default)]
    #[schemars(transform = Number(0.0, 600.0, "seconds"))]
    pub preroll: f64,
    /// The nav cells that the path searches of all walkers may visit in a frame, on average.
    #[schemars(range(min = 1, max = 1_000_000_000), extend("default" = 20_000))]
    pub search_budget: u32,
    /// The parts of the level.
    #[serde(default)]
    #[schemars(length(max = MOST_ENTRIES))]
    pub level: Vec<Located<Level>>,
    /// How the level is baked for path finding.
    #[serde(default)]
    pub nav: Nav,
    /// The bodies that actors can have, by name.
    #[serde(rename = "character", default)]
    #[schemars(extend("maxProperties" = 1000))]
    pub characters: BTreeMap<String, Located<Character>>,
    /// The motions that actors can play, by name.
    #[serde(rename = "motion", default)]
    #[schemars(extend("maxProperties" = 1000))]
    pub motions: BTreeMap<String, Motion>,
    /// Who is in the scene. A `cast` has an entry for each of its characters.
    #[serde(rename = "actor", default)]
    #[schemars(length(max = MOST_ACTORS))]
    pub actors: Vec<Actor>,
    /// An approved pose cache of this scene. Actors that no edit names keep its poses.
    pub base: Option<Located<PathBuf>>,
    /// Notes on that shot.
    #[serde(rename = "edit", default)]
    #[schemars(length(max = rule::MOST_EDITS))]
    pub edits: Vec<Located<Edit>>,
    /// What `legwork check` samples, and its tolerances.
    #[serde(default)]
    pub snapshot: Snapshot,
}

/// Characters and motions that scenes share.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "an included file")]
pub(crate) struct Included {
    /// The version of the scene format that it is written in.
    #[schemars(extend("const" = FORMAT, "default" = 1))]
    pub format: u32,
    /// Further files to take in.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub include: Vec<Located<PathBuf>>,
    /// Bodies, by name.
    #[serde(rename = "character", default)]
    #[schemars(extend("maxProperties" = 1000))]
    pub characters: BTreeMap<String, Located<Character>>,
    /// Motions, by name.
    #[serde(rename = "motion", default)]
    #[schemars(extend("maxProperties" = 1000))]
    pub motions: BTreeMap<String, Motion>,
}
