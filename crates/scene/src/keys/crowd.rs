//! How the members of a crowd differ, where they come from, and how they are directed.

use super::*;

/// How far members differ from each other. Each amount is a share, to either side.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`vary`")]
#[non_exhaustive]
pub struct Vary {
    /// Of the character's size.
    #[serde(default)]
    #[schemars(transform = Number(0.0, 0.33, ""))]
    pub size: f64,
    /// Of its speed, or of the rate of its clips if it only plays.
    #[serde(default)]
    #[schemars(transform = Number(0.0, 0.9, ""))]
    pub speed: f64,
    /// Of a gait's bob, sway, lean and rhythm, and of the stride of clips.
    #[serde(default)]
    #[schemars(transform = Number(0.0, 1.0, ""))]
    pub personality: f64,
}

/// Members that appear one by one, each where there is room.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`emit`")]
#[non_exhaustive]
pub struct Emit {
    /// How many appear in a second.
    #[schemars(transform = Number(0.001, 1e6, "a second"))]
    pub rate: f64,
    /// When the first appears, in seconds. By default, as the pre-roll begins.
    #[schemars(transform = TIME)]
    pub start: Option<f64>,
}

/// A curve that walkers follow, each in a lane of its own, before the rest of their errand.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`guide`")]
#[non_exhaustive]
pub struct Guide {
    /// The points that the curve passes, which is then laid on the level.
    #[schemars(transform = POINT, length(min = 2, max = 256))]
    pub through: Vec<[f64; 3]>,
    /// Across all the lanes, in metres.
    #[serde(default)]
    #[schemars(transform = Number(0.0, 1e6, "metres"))]
    pub width: f64,
    /// The width at its last point, if it fans out or narrows.
    #[schemars(transform = Number(0.0, 1e6, "metres"))]
    pub end_width: Option<f64>,
}

/// A goal, and when it is due.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`route`")]
#[non_exhaustive]
pub struct Stop {
    /// The goal, at the nearest point of the level. The same one twice is a wait.
    #[schemars(transform = POINT)]
    pub to: [f64; 3],
    /// When it gets there, in seconds.
    #[schemars(transform = TIME)]
    pub by: Located<f64>,
}
