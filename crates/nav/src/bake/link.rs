//! Joins neighbouring cells, and measures the room along each link and the gap below it.

use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::{BakeSettings, LEAST_CLEARANCE, grid::Grid};
use crate::{
    Cell,
    volume::{Link, Links, MEASURED_HEIGHTS, TOLL_UNIT},
};

/// Spacings: past a lattice's diagonal, and past the widest hole that sampling leaves.
pub(crate) const REACH: f32 = 1.6;
/// Cells whose normals have a cosine below this face each other, as a slot's floor and roof do.
const OPPOSED: f32 = -0.75;
/// With less than this share of the height around it, a body has no room to roll onto another face...
const TIGHT: f32 = 0.75;
/// ...whose normal has a cosine below this with its own.
const TIGHT_TURN: f32 = 0.4;
/// A neck between two empty balls that is this share of the smaller one needs no exact measure.
const WIDE_NECK: f32 = 0.7;
/// Normals with a cosine above this are taken to be of one smooth surface.
const SMOOTH: f32 = 0.95;
/// Turning between normals whose cosine is above this, as round an edge or over rubble, is free.
const EASY_TURN: f32 = 0.5;
/// Heights of walking per unit of cosine beyond that: a square inside corner is worth 1.4 leg lengths, so
/// that no one takes to a wall to save a step. It doubles over a gap.
const TURN_TOLL: f32 = 6.0;
/// Heights: a gap narrower than this is no gap to any walker.
const LEAST_GAP: f32 = 0.9;

pub(super) fn cells(level: &Level, settings: &BakeSettings, cells: &[Cell]) -> Links {
    let mut grid = Grid::new(REACH * settings.spacing);
    let (mut pairs, mut buffer) = (Vec::new(), Vec::new());
    for (from, cell) in (0..).zip(cells) {
        let near = grid.all_near(cell.position, &mut buffer);
        near.sort_unstable();
        for &mut to in near {
            pairs.extend(
                measure(level, settings.height, cell, &cells[to as usize], to).map(|link| (from, link)),
            );
        }
        grid.add(cell.position);
    }
    Links::from_pairs(cells.len(), &pairs)
}

/// The link from `a` to `b`, which is cell `to`, if there can be one.
fn measure(level: &Level, height: f32, a: &Cell, b: &Cell, to: u32) -> Option<Link> {
    let cosine = a.normal.dot(b.normal);
    let (across, room) = (b.position - a.position, a.clearance.min(b.clearance));
    if cosine < if room < TIGHT * height { TIGHT_TURN } else { OPPOSED } {
        return None;
    }
    let neck_squared = room * room - 0.25 * across.length_squared();
    let is_level = cosine > SMOOTH && across.dot(a.normal + b.normal).abs() < 0.2 * room;
    let is_open = neck_squared > if is_level { 0.05 } else { WIDE_NECK * WIDE_NECK } * room * room;
    let obstacle =
        if is_open { None } else { level.nearest_to_segment(a.position, b.position, WIDE_NECK * room) };
    let clearance = obstacle.map_or(room, |hit| hit.distance);
    if clearance < LEAST_CLEARANCE * height {
        return None;
    }
    let gap =
        if is_level && is_open { 0.0 } else { gap(level, a.surface(), b.surface(), LEAST_GAP * height) };
    let toll = TURN_TOLL * (EASY_TURN - cosine).max(0.0) * if gap > 0.0 { 2.0 } else { 1.0 };
    Some(Link {
        to,
        clearance: (255.0 * clearance / height).round() as u8,
        gap: (255.0 * gap / (MEASURED_HEIGHTS * height)).ceil() as u8,
        toll: (toll / TOLL_UNIT) as u8,
    })
}

/// The width of the break between two surface points: the pair is drawn together along the surface
/// until it meets, or will come no closer.
fn gap(level: &Level, mut a: Vec3, mut b: Vec3, least: f32) -> f32 {
    loop {
        let span = a.distance(b);
        if span < least {
            return 0.0;
        }
        let Some(between) = level.nearest(a.midpoint(b), span).map(|hit| hit.point) else { return span };
        let (to_a, to_b) = (between.distance(a), between.distance(b));
        if to_a.max(to_b) > 0.95 * span {
            return span;
        }
        *(if to_a < to_b { &mut a } else { &mut b }) = between;
    }
}
