//! What `legwork check` holds a scene to.

use super::*;

const DISTANCE_ALLOWED: f64 = 0.001;
const DEGREES_ALLOWED: f64 = 0.1;

/// What a snapshot holds, and how closely a run must match it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[snapshot]")]
#[non_exhaustive]
pub struct Snapshot {
    /// When to sample, in seconds, besides the last frame. By default, after 10%, 40% and 70% of the run.
    #[schemars(transform = TIME, length(max = 1000))]
    pub times: Option<Vec<Located<f64>>>,
    /// The actors to write out. By default, the first of each of the first twelve entries.
    #[schemars(transform = Text, length(max = 1000))]
    pub actors: Option<Vec<Located<String>>>,
    /// The joints to write out. By default, every bone.
    #[schemars(transform = Text, length(min = 1, max = 1000))]
    pub joints: Option<Vec<Located<String>>>,
    /// How far a joint may move, in leg lengths.
    #[schemars(transform = Number(1e-6, 10.0, "leg lengths"), extend("default" = DISTANCE_ALLOWED))]
    pub distance: f64,
    /// How far a joint may turn, in degrees.
    #[serde(rename = "angle")]
    #[schemars(transform = Number(0.0001, 180.0, "degrees"), extend("default" = DEGREES_ALLOWED))]
    pub degrees: f64,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self { times: None, actors: None, joints: None, distance: DISTANCE_ALLOWED, degrees: DEGREES_ALLOWED }
    }
}

/// Outcomes that an actor must reach; with `count`, each of them.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`expect`", transform = Need("within", "ends_near"))]
#[non_exhaustive]
pub struct Expect {
    /// How it ends.
    #[schemars(transform = Choice("arrived, moving, blocked, playing"))]
    pub status: Option<Located<String>>,
    /// It has stopped on its last goal by this time, in seconds.
    #[schemars(transform = TIME)]
    pub arrives_by: Option<Located<f64>>,
    /// Its pelvis ends near this point.
    #[schemars(transform = POINT)]
    pub ends_near: Option<Located<[f64; 3]>>,
    /// How near, in metres. By default, one and a half leg lengths.
    #[schemars(transform = DISTANCE)]
    pub within: Option<f64>,
    /// The furthest that a planted foot may slide in one stance, in leg lengths.
    #[schemars(transform = Number(0.0, 10.0, "leg lengths"))]
    pub foot_slide: Option<Located<f64>>,
}
