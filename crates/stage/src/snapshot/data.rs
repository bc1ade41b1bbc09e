//! What a snapshot holds.

use glam::{DQuat, DVec3};

use super::quoted;

/// The row of all the actors that are not written out. Snapshots of release 0.1 have no other.
pub(super) const CENTRE: &str = "centre";
/// How far a blend shape's weight may change.
pub(crate) const WEIGHT_TOLERANCE: f64 = 0.001;

/// What is remembered of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(crate) frames: usize,
    pub(crate) fps: f64,
    /// As report.json gives it.
    pub(crate) digest: String,
    pub(crate) tracks: Vec<Track>,
}

/// One actor's samples, or those of all the actors that are not written out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    /// `None` for the others.
    pub actor: Option<String>,
    /// How it ended; for the others, how many ended each way.
    pub status: String,
    pub samples: Vec<Sample>,
    /// It comes from the scene, and is not stored.
    pub tolerance: Tolerance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tolerance {
    /// In metres.
    pub distance: f64,
    /// In radians.
    pub angle: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sample {
    pub frame: usize,
    /// A hash of every bit of every frame since the sample before.
    pub digest: String,
    pub rows: Vec<Row>,
    /// The weight of each blend shape, named `MESH/SHAPE`.
    pub shapes: Vec<(String, f64)>,
}

/// One joint at one sample, in the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub joint: String,
    pub position: DVec3,
    /// From its rest.
    pub rotation: DQuat,
    /// The length of its way since the sample before. It shows what happened between the two.
    pub travel: f64,
    /// How far it may move, in metres, if not as far as its track says. It is not stored.
    pub distance: Option<f64>,
}

impl Track {
    /// What messages call it.
    pub fn label(&self) -> String {
        self.actor.as_deref().map_or_else(|| "(others)".to_owned(), quoted)
    }
}

impl Row {
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && self.travel.is_finite()
    }
}
