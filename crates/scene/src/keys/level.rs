//! The level, and how it is baked.

use super::*;

table! {
    /// One part of the level: exactly one of `mesh` and `box_size`, scaled, then rotated, then moved.
    Level, "[[level]]" {
        /// An OBJ, glTF, GLB or FBX file.
        mesh: Option<Located<PathBuf>> => Optional(FilePath),
        /// The full sizes of a centred box, in metres.
        box_size as "box": Option<[f64; 3]> => Optional(Triple(DISTANCE)),
        /// Multiplies its size.
        scale: f64 => Or(FACTOR, 1.0),
        /// Turns about the fixed X, Y and Z axes, in that order.
        rotate: [f64; 3] => Or(Triple(Degrees(-3600.0..=3600.0)), [0.0; 3]),
        /// Where its own origin goes.
        at: [f64; 3] => Or(POINT, [0.0; 3]),
        /// Whether feet can hold on to it.
        grip: bool => Or(Flag, true),
        /// How many metres of plain ground a metre on it counts as, when a path is chosen.
        cost: f64 => Or(Number(1.0..=1000.0, ""), 1.0),
    }
    [ExactlyOne(&["mesh", "box"])]
}

table! {
    /// Settings of the nav volume.
    #[derive(Default)]
    Nav, "[nav]" {
        /// The size of a cell, in metres. By default it follows from each character's leg length.
        spacing: Option<Located<f64>> => Optional(At(Number(0.0001..=1000.0, "metres"))),
        /// The box that walkers plan within. By default, the whole level.
        bounds: Option<Located<Bounds>> => Optional(At(Table::OF)),
    }
    []
}

table! {
    /// A box along the axes, with `min` less than `max` on each.
    Bounds, "`bounds`" {
        /// Its least corner.
        min: [f64; 3] => Required(POINT),
        /// Its greatest corner.
        max: [f64; 3] => Required(POINT),
    }
    []
}
