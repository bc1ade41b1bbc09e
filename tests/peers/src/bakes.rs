//! Baking a level, and loading the bake.

use std::hint::black_box;

use glam::DVec3;
use legwork_nav::{BakeSettings, NavVolume};
use legwork_surface::{LevelBuilder, PartSettings};

use crate::recast::{CELL, NavMesh};
use crate::table::{Figure::Seconds, Target, alone, compare};
use crate::{Data, Result, paths, race};

/// The settings of the walker whose cells are so far apart.
pub fn spaced(spacing: f32) -> (BakeSettings, f32) {
    let leg_length = spacing / BakeSettings::for_leg_length(1.0).spacing;
    (BakeSettings::for_leg_length(leg_length), leg_length)
}

pub fn of_dungeon(data: &Data) -> Result {
    let ((mesh, level), (settings, _)) = (data.dungeon()?, spaced(CELL));
    let nav = NavVolume::bake(&level, &settings)?;
    let bytes = nav.to_bytes();
    let [ours, theirs, loading] = race::fastest(
        data.effort(1, 5),
        [
            &mut || assert!(black_box(NavVolume::bake(&level, &settings)).is_ok()),
            &mut || drop(black_box(NavMesh::bake(&mesh))),
            &mut || assert!(black_box(NavVolume::from_bytes(&bytes)).is_ok()),
        ],
    )
    .map(Seconds);
    let work = format!("Bake of the dungeon at {CELL} m, {} cells", nav.cells().len());
    compare(&work, ours, ("Recast, floors only", theirs), Target::AtMost(20.0));
    compare("Loading that bake", loading, ("baking", ours), Target::AtMost(0.1));
    Ok(())
}

/// The size and spacing that Entomon's author describes: a closed room, here with blocks strewn through it.
pub fn of_entomons_cube(data: &Data) -> Result {
    const SIDE: f64 = 32.0;
    const BLOCKS: usize = 40;
    let (mut level, mut random) = (LevelBuilder::new(), fastrand::Rng::with_seed(1));
    level.add_box(DVec3::ZERO, DVec3::splat(SIDE), PartSettings::default());
    for _ in 0..BLOCKS {
        let mut shares = || DVec3::new(random.f64(), random.f64(), random.f64());
        let size = shares() * DVec3::new(4.0, 20.0, 4.0) + 1.0;
        let centre = ((shares() - 0.5) * (SIDE - size)).with_y((size.y - SIDE) / 2.0);
        level.add_box(centre, size, PartSettings::default());
    }
    let (level, (settings, leg_length)) = (level.build()?, spaced(0.64));
    let nav = NavVolume::bake(&level, &settings)?;
    let mut bake = || assert!(black_box(NavVolume::bake(&level, &settings)).is_ok());
    let [time] = race::fastest(data.effort(1, 5), [&mut bake]);
    alone(&format!("Bake of a 32 m cube at 0.64 m, {} cells", nav.cells().len()), Seconds(time));
    // Just under the ceiling, which no block reaches.
    let inside = (DVec3::Y * (SIDE / 2.0 - 0.3) - level.origin()).as_vec3();
    paths::against_flat_search(
        data,
        "that cube",
        (&level, &nav),
        leg_length,
        (inside, 200.0),
        [Target::None; 2],
    )?;
    Ok(())
}
