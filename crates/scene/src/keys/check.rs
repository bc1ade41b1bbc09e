//! What `legwork check` holds a scene to.

use super::*;

const DISTANCE_ALLOWED: f64 = 0.001;
const DEGREES_ALLOWED: f64 = 0.1;

table! {
    /// What a snapshot holds, and how closely a run must match it.
    Snapshot, "[snapshot]" {
        /// When to sample, in seconds, besides the last frame. By default, after 10%, 40% and 70% of the run.
        times: Option<Vec<Located<f64>>> => Optional(List(At(Number(0.0..=86_400.0, "seconds")), 0..=1000)),
        /// The actors to write out. By default, the first of each of the first twelve entries.
        actors: Option<Vec<Located<String>>> => Optional(List(At(Text), 0..=1000)),
        /// The joints to write out. By default, every bone.
        joints: Option<Vec<Located<String>>> => Optional(List(At(Text), 1..=1000)),
        /// How far a joint may move, in leg lengths.
        distance: f64 => Or(Number(1e-6..=10.0, "leg lengths"), DISTANCE_ALLOWED),
        /// How far a joint may turn, in degrees.
        degrees as "angle": f64 => Or(Number(0.0001..=180.0, "degrees"), DEGREES_ALLOWED),
    }
    []
}

impl Default for Snapshot {
    fn default() -> Self {
        Self { times: None, actors: None, joints: None, distance: DISTANCE_ALLOWED, degrees: DEGREES_ALLOWED }
    }
}

table! {
    /// Outcomes that an actor must reach; with `count`, each of them.
    Expect, "`expect`" {
        /// How it ends.
        status: Option<Located<&'static str>> => Optional(At(Choice(&["arrived", "moving", "blocked", "playing"]))),
        /// It has stopped on its last goal by this time, in seconds.
        arrives_by: Option<Located<f64>> => Optional(At(Number(0.0..=86_400.0, "seconds"))),
        /// Its pelvis ends near this point.
        ends_near: Option<Located<[f64; 3]>> => Optional(At(POINT)),
        /// How near, in metres. By default, one and a half leg lengths.
        within: Option<f64> => Optional(DISTANCE),
        /// The furthest that a planted foot may slide in one stance, in leg lengths.
        foot_slide: Option<Located<f64>> => Optional(At(Number(0.0..=10.0, "leg lengths"))),
    }
    [Need(&["within"], "ends_near")]
}
