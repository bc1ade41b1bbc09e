//! Bodies, from a file or from numbers.

use super::*;

/// Of one part of a built body to the rest.
const PROPORTION: Number = Number(0.5, 2.0, "");
const AXIS: Choice = Choice("x, y, z, +x, +y, +z, -x, -y, -z");

/// A body: exactly one of `model` and `build`, and at most one of the three sizes.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[character.NAME]")]
#[schemars(transform = ExactlyOne("model, build"))]
#[schemars(transform = AtMostOne("leg_length, height, scale"))]
#[schemars(transform = Need("rig, meshes, hip_key, foot_key, up, forward", "model"))]
#[non_exhaustive]
pub struct Character {
    /// A glTF, GLB, FBX or BVH file, which is rigged automatically.
    pub model: Option<Located<PathBuf>>,
    /// A body, with a mesh, from numbers.
    pub build: Option<Located<Build>>,
    /// A rig file, which replaces the guess.
    pub rig: Option<Located<PathBuf>>,
    /// The names of the meshes to keep, in which `*` is any text. One that starts with `!` is left out.
    #[serde(default)]
    #[schemars(transform = Text, length(max = 1000))]
    pub meshes: Vec<String>,
    /// Text in the name of every leg's first joint.
    #[schemars(transform = Text)]
    pub hip_key: Option<String>,
    /// Text in the name of every leg's last joint.
    #[schemars(transform = Text)]
    pub foot_key: Option<String>,
    /// Which of the model's axes is up, such as `+z`, in place of the guess.
    #[schemars(transform = AXIS)]
    pub up: Option<String>,
    /// Which of its axes it faces along, in place of the guess.
    #[schemars(transform = AXIS)]
    pub forward: Option<String>,
    /// Clips that it walks by, on any skeleton: every take of every file. In a path, `*` is any text but a slash.
    #[serde(default)]
    #[schemars(length(min = 1, max = 1000))]
    pub moves: Vec<Located<PathBuf>>,
    /// Scales it to this mean length from hip to tip, in metres.
    #[schemars(transform = SIZE)]
    pub leg_length: Option<Located<f64>>,
    /// Scales it to this height, in metres.
    #[schemars(transform = SIZE)]
    pub height: Option<Located<f64>>,
    /// Multiplies its size.
    #[schemars(transform = FACTOR)]
    pub scale: Option<Located<f64>>,
}

/// The numbers that a body is built from.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`build`")]
#[non_exhaustive]
pub struct Build {
    /// How many legs.
    #[schemars(range(min = 2, max = 64))]
    pub legs: usize,
    /// How many bones in a leg.
    #[schemars(range(min = 2, max = 6), extend("default" = 3))]
    pub bones: usize,
    /// From hip to tip, in metres.
    #[schemars(transform = SIZE, extend("default" = 1.0))]
    pub leg_length: f64,
    /// How many arms, on an upright torso with a head.
    #[serde(default)]
    #[schemars(range(min = 0, max = 8))]
    pub arms: usize,
    /// How many bones in the tail. By default it depends on the kind of body.
    #[schemars(range(min = 0, max = 32))]
    pub tail: Option<usize>,
    /// How many rigid pieces in the trunk. By default a long body has one per pair of legs.
    #[schemars(range(min = 1, max = 64))]
    pub segments: Option<usize>,
    /// Multiplies the length of a torso or back.
    #[schemars(transform = PROPORTION, extend("default" = 1.0))]
    pub torso_length: f64,
    /// Multiplies the length of the arms.
    #[schemars(transform = PROPORTION, extend("default" = 1.0))]
    pub arm_length: f64,
    /// Multiplies the thickness of body and limbs.
    #[schemars(transform = PROPORTION, extend("default" = 1.0))]
    pub girth: f64,
    /// Whether each forearm has bones that spread the wrist's twist.
    #[serde(default)]
    pub roll_bones: bool,
    /// The main colour, as sRGB red, green and blue.
    #[schemars(transform = Number(0.0, 1.0, ""))]
    pub colour: Option<[f64; 3]>,
}
