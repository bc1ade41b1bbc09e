//! Random triangles, to test short cuts against the level's own answers.

use glam::Vec3;
use legwork_surface::{Level, LevelBuilder, PartSettings, Patch};
use proptest::prelude::*;

pub fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

pub fn soup() -> impl Strategy<Value = Vec<[Vec3; 3]>> {
    prop::collection::vec((point(2.0), point(1.5), point(1.5)).prop_map(|(a, b, c)| [a, a + b, a + c]), 1..12)
}

/// With a patch that holds all of it.
pub fn level_of(triangles: &[[Vec3; 3]]) -> (Level, Patch) {
    let (mut builder, mut patch) = (LevelBuilder::new(), Patch::default());
    for corners in triangles {
        builder.add_mesh(&corners.map(|corner| corner.as_dvec3()), &[[0, 1, 2]], PartSettings::default());
    }
    let level = builder.build().unwrap();
    patch.refresh(&level, Vec3::ZERO, 12.0);
    (level, patch)
}
