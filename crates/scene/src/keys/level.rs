//! The level, and how it is baked.

use super::*;

/// One part of the level: exactly one of `mesh` and `box_size`, scaled, then rotated, then moved.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[level]]", transform = ExactlyOne("mesh, box"))]
#[non_exhaustive]
pub struct Level {
    /// An OBJ, glTF, GLB or FBX file.
    pub mesh: Option<Located<PathBuf>>,
    /// The full sizes of a centred box, in metres.
    #[serde(rename = "box")]
    #[schemars(transform = DISTANCE)]
    pub box_size: Option<[f64; 3]>,
    /// Multiplies its size.
    #[schemars(transform = FACTOR, extend("default" = 1.0))]
    pub scale: f64,
    /// Turns about the fixed X, Y and Z axes, in that order.
    #[serde(default)]
    #[schemars(transform = Degrees(-3600.0, 3600.0))]
    pub rotate: [f64; 3],
    /// Where its own origin goes.
    #[serde(default)]
    #[schemars(transform = POINT)]
    pub at: [f64; 3],
    /// Whether feet can hold on to it.
    #[schemars(extend("default" = true))]
    pub grip: bool,
    /// How many metres of plain ground a metre on it counts as, when a path is chosen.
    #[schemars(transform = Number(1.0, 1000.0, ""), extend("default" = 1.0))]
    pub cost: f64,
}

/// Settings of the nav volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[nav]")]
#[non_exhaustive]
pub struct Nav {
    /// The size of a cell, in metres. By default it follows from each character's leg length.
    #[schemars(transform = Number(0.0001, 1000.0, "metres"))]
    pub spacing: Option<Located<f64>>,
    /// The box that walkers plan within. By default, the whole level.
    pub bounds: Option<Located<Bounds>>,
}

/// A box along the axes, with `min` less than `max` on each.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`bounds`")]
#[non_exhaustive]
pub struct Bounds {
    /// Its least corner.
    #[schemars(transform = POINT)]
    pub min: [f64; 3],
    /// Its greatest corner.
    #[schemars(transform = POINT)]
    pub max: [f64; 3],
}
