//! Motions, the layers that play them, and goals for limbs.

use super::*;

/// A source of movement.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[motion.NAME]")]
#[non_exhaustive]
pub struct Motion {
    /// A BVH, glTF, GLB or FBX clip, a motion file from `legwork convert`, or keys in a TOML file.
    pub clip: Located<PathBuf>,
    /// Which of the file's animations. By default, the first.
    #[schemars(transform = Text)]
    pub take: Option<String>,
    /// A rig file for the clip's own skeleton, which replaces the guess.
    pub rig: Option<Located<PathBuf>>,
    /// Whether it starts again at its end, from where it got to. If not, it holds its last frame.
    #[serde(rename = "loop", default)]
    pub looped: bool,
    /// The first and last second of the part to keep.
    #[schemars(transform = TIME, length(equal = 2))]
    pub trim: Option<Located<Vec<f64>>>,
    /// Whether to cut it to its best cycle, close the seam, and loop it.
    #[serde(default)]
    pub cycle: bool,
    /// Whether to drop the clip's first frame. By default, only if it is an inserted T-pose.
    pub drop_first_frame: Option<bool>,
    /// How far the clip's floor is above its resting feet, in metres. By default, where its feet stand.
    #[schemars(transform = Number(-1000.0, 1000.0, "metres"))]
    pub floor_height: Option<f64>,
    /// The speed forwards that a clip on the spot stands for, in metres a second. By default, what its feet imply.
    #[schemars(transform = Number(-1000.0, 1000.0, "metres a second"))]
    pub ground_speed: Option<f64>,
}

/// One motion among those that an actor plays.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`play`")]
#[non_exhaustive]
pub struct Layer {
    /// The name of its motion.
    #[schemars(transform = NameIn("motion"))]
    pub motion: Located<String>,
    /// Its share among neighbours with the same `start`, `end` and `channels`.
    #[schemars(transform = Number(0.0, 1000.0, ""), extend("default" = 1.0))]
    pub weight: f64,
    /// Multiplies the rate of its time.
    #[schemars(transform = Number(0.0, 100.0, ""), extend("default" = 1.0))]
    pub speed: f64,
    /// When it begins to play and fade in, in seconds.
    #[serde(default)]
    #[schemars(transform = TIME)]
    pub start: f64,
    /// When it begins to fade out, in seconds.
    #[schemars(transform = TIME)]
    pub end: Option<Located<f64>>,
    /// How long either fade takes, in seconds.
    #[schemars(transform = TIME, extend("default" = 0.3))]
    pub fade: f64,
    /// The share of its length at which it begins. By default 0, or with `count` each member's own.
    #[schemars(transform = Number(0.0, 1.0, ""))]
    pub phase: Option<f64>,
    /// Whether a loop that travels by steps keeps its footfalls with those of the other such layers.
    #[schemars(extend("default" = true))]
    pub sync: bool,
    /// The names of the motion's channels that it plays. By default, all that it has.
    #[schemars(transform = Text, length(min = 1, max = 256))]
    pub channels: Option<Vec<Located<String>>>,
    /// How its legs, arms and wings replay, whatever the mapping says.
    #[schemars(transform = Choice("absolute, rest_relative"))]
    pub mode: Option<String>,
    /// A mapping file, which says which channel drives which limb.
    pub mapping: Option<Located<PathBuf>>,
    /// Multiplies the length of its steps, and so its travel.
    #[schemars(transform = Number(0.1, 4.0, ""))]
    pub stride: Option<f64>,
}

/// A point that one limb looks at or reaches for.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`look_at` or `reach`")]
#[non_exhaustive]
pub struct Goal {
    /// The point, in the level.
    #[schemars(transform = POINT)]
    pub target: [f64; 3],
    /// The name of a limb or spine, as `legwork rig` shows it. A look is by default the head's.
    #[schemars(transform = Text)]
    pub limb: Option<Located<String>>,
    /// How much of the way it goes.
    #[schemars(transform = Number(0.0, 1.0, ""), extend("default" = 1.0))]
    pub weight: f64,
    /// When it begins to fade in, in seconds.
    #[serde(default)]
    #[schemars(transform = TIME)]
    pub start: f64,
    /// When it begins to fade out, in seconds.
    #[schemars(transform = TIME)]
    pub end: Option<Located<f64>>,
    /// How long either fade takes, in seconds.
    #[schemars(transform = TIME, extend("default" = 0.5))]
    pub fade: f64,
}
