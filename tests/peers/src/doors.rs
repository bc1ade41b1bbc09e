//! What a door costs: against a whole bake, and in a level ten times the area.

use std::hint::black_box;

use glam::{Affine3A, DVec3, Vec3};
use legwork_formats::Geometry;
use legwork_nav::{Agent, NavVolume};
use legwork_surface::{Level, LevelBuilder, PartSettings, Shape};

use crate::recast::CELL;
use crate::table::{Figure::Seconds, Target, compare};
use crate::{Data, Result, bakes, crowds, race};

const DOOR: Vec3 = Vec3::new(2.0, 2.0, 0.3);
/// The places on the dungeon's floors at which it is tried.
const PLACES: usize = 20;
/// In metres: from one copy of the dungeon to the next, and the length of a plank of the bridge through them all.
const APART: f64 = 80.0;
const PLANK: f64 = 4.0;

/// The dungeon in a row with copies of itself, and joined to them so that all are one region.
fn in_a_row(mesh: &Geometry, copies: usize) -> Result<Level> {
    let mut level = LevelBuilder::new();
    // The original comes last, so that the lattice hangs from it as it does from one that is alone.
    for copy in (0..copies as i32).rev() {
        // To either side in turn.
        let shift = DVec3::X * APART * f64::from(if copy % 2 == 0 { copy / 2 } else { -1 - copy / 2 });
        let vertices: Vec<DVec3> = mesh.vertices.iter().map(|&vertex| vertex + shift).collect();
        level.add_mesh(&vertices, &mesh.triangles, PartSettings::default());
    }
    let planks = (copies / 2) as i32 * (APART / PLANK) as i32;
    for plank in -planks..planks {
        let centre = DVec3::new(20.1 + PLANK * f64::from(plank), 10.0, -1.7);
        level.add_box(centre, DVec3::new(PLANK, 0.2, 1.5), PartSettings::default());
    }
    Ok(level.build()?)
}

/// Shuts and opens a door at each place, and has the volume catch up after each.
fn slam(level: &mut Level, nav: &mut NavVolume, door: &Shape, places: &[Vec3]) -> Result {
    for &place in places {
        let part = level.add(door, Affine3A::from_translation(place), PartSettings::default())?;
        while !nav.update(level, usize::MAX)? {}
        level.remove(part)?;
        while !nav.update(level, usize::MAX)? {}
    }
    Ok(())
}

pub fn in_dungeon(data: &Data) -> Result {
    let ((mesh, mut level), (settings, leg_length)) = (data.dungeon()?, bakes::spaced(CELL));
    let (agent, (hall, radius), door) =
        (Agent::for_leg_length(leg_length), crowds::hall(&level), Shape::cuboid(DOOR)?);
    // Both sides count the clusters and hubs of one size of walker, which its first question makes.
    let ready = |level: &Level| -> Result<NavVolume> {
        let nav = NavVolume::bake(level, &settings)?;
        nav.snap(level, &agent, hall).ok_or("there is nowhere to stand")?;
        Ok(nav)
    };
    let (untouched, mut nav) = (level.clone(), ready(&level)?);
    let floors = nav
        .scatter(&level, &agent, hall, radius, 1, 20 * PLACES)
        .into_iter()
        .filter(|spot| spot.normal.y > 0.99);
    let places: Vec<Vec3> = floors.take(PLACES).map(|spot| spot.point + Vec3::Y * (0.5 * DOOR.y)).collect();
    let copies = data.effort(2, 10);
    let mut large = in_a_row(&mesh, copies)?;
    if large.origin() != level.origin() {
        return Err("the row of dungeons has another origin".into());
    }
    let mut large_nav = ready(&large)?;
    let [whole, small, wide] = race::fastest(
        data.effort(1, 4),
        [
            &mut || assert!(black_box(ready(&untouched)).is_ok()),
            &mut || assert!(slam(&mut level, &mut nav, &door, &places).is_ok()),
            &mut || assert!(slam(&mut large, &mut large_nav, &door, &places).is_ok()),
        ],
    );
    let [small, wide] = [small, wide].map(|time| Seconds(time / (2 * places.len()) as f64));
    compare(
        &format!("A door in the dungeon at {CELL} m"),
        small,
        ("a whole bake", Seconds(whole)),
        Target::AtMost(0.02),
    );
    let work = format!("That door among {copies} dungeons, {} cells", large_nav.cells().len());
    compare(&work, wide, ("in one", small), Target::AtMost(1.2));
    Ok(())
}
