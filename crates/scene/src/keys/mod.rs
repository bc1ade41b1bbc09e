//! Every key of a scene, by subject. To add one, add its line, its row in docs/scenes.md, and its use.

mod actor;
mod character;
mod check;
mod crowd;
mod level;
mod play;
mod ragdoll;
mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use actor::Actor;
pub use character::{Build, Character};
pub use check::{Expect, Snapshot};
pub use crowd::{Emit, Guide, Stop, Vary};
pub use level::{Bounds, Level, Nav};
pub use play::{Goal, Layer, Motion};
pub use ragdoll::Ragdoll;
pub use walk::{Change, Fly, Gait, Walk};

use crate::Located;
use crate::parse::Reader;
use crate::rules::*;
use crate::table::Tie::{AtMostOne, ExactlyOne, Need, OnlyFor};
use crate::table::*;

/// At 60 a second this is over four hours, and key times still differ as f32.
pub(crate) const MOST_FRAMES: usize = 1_000_000;
/// Ten times the largest crowd that is benchmarked.
pub(crate) const MOST_ACTORS: usize = 100_000;
/// The length of any list; far past what anyone types, and enough for what scripts write.
const MOST_ENTRIES: usize = 100_000;

/// Wide enough for map coordinates.
const POINT: Triple<Number> = Triple(Number(-1e7..=1e7, "metres"));
/// Of a body: from a mite to a tower.
const SIZE: Number = Number(0.001..=1000.0, "metres");
/// Of a level.
const DISTANCE: Number = Number(0.0001..=1e6, "metres");
/// A moment or a length of time.
const TIME: Number = Number(0.0..=86_400.0, "seconds");
const FACTOR: Number = Number(1e-6..=1e6, "");
/// A file that states no format is of format 1, whatever this becomes.
pub(crate) const FORMAT: Version = Version(1);
pub(crate) const INCLUDES: List<FilePath> = List(FilePath, 0..=256);

table! {
    /// A validated scene.
    Scene, "the top level, above the first table" {
        /// The version of the scene format that it is written in.
        format: u32 => Or(FORMAT, 1),
        /// Files of characters and motions to take in. The scene's own replace any of the same name.
        include: Vec<Located<PathBuf>> => OrEmpty(INCLUDES),
        /// How long it runs, in seconds.
        duration: Located<f64> => Required(At(Number(0.0..=86_400.0, "seconds"))),
        /// Frames a second: the rate of both the simulation and the output.
        fps: f64 => Or(Number(1.0..=1000.0, "frames a second"), 60.0),
        /// Sets every random choice.
        seed: u64 => Or(Whole(0..=i64::MAX as u64), 1),
        /// In metres a second squared. With leg length, it sets the pace of a walker's movements.
        gravity: f64 => Or(Number(0.0..=10_000.0, "metres a second squared"), 9.81),
        /// The seconds that are simulated before the first frame, and not recorded.
        preroll: f64 => Or(Number(0.0..=600.0, "seconds"), 0.0),
        /// The nav cells that the path searches of all walkers may visit in a frame, on average.
        search_budget: u32 => Or(Whole(1..=1_000_000_000), 20_000),
        /// The parts of the level.
        level: Vec<Located<Level>> => OrEmpty(List(At(Table::OF), 0..=MOST_ENTRIES)),
        /// How the level is baked for path finding.
        nav: Nav => OrEmpty(Table::OF),
        /// The bodies that actors can have, by name.
        characters as "character": BTreeMap<String, Located<Character>> => OrEmpty(ByName(At(Table::OF), 1000)),
        /// The motions that actors can play, by name.
        motions as "motion": BTreeMap<String, Motion> => OrEmpty(ByName(Table::OF, 1000)),
        /// Who is in the scene.
        actors as "actor": Vec<Actor> => OrEmpty(List(Table::OF, 0..=MOST_ACTORS)),
        /// What `legwork check` samples, and its tolerances.
        snapshot: Snapshot => OrEmpty(Table::OF),
    }
    []
}

table! {
    /// Characters and motions that scenes share.
    Included, "an included file" {
        /// The version of the scene format that it is written in.
        format: u32 => Or(FORMAT, 1),
        /// Further files to take in.
        include: Vec<Located<PathBuf>> => OrEmpty(INCLUDES),
        /// Bodies, by name.
        characters as "character": BTreeMap<String, Located<Character>> => OrEmpty(ByName(At(Table::OF), 1000)),
        /// Motions, by name.
        motions as "motion": BTreeMap<String, Motion> => OrEmpty(ByName(Table::OF, 1000)),
    }
    []
}
