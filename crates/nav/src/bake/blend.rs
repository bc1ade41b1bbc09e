//! Blends normals over connected surface, and notes how flat, bent and broad that surface is.

use glam::{Mat3, Vec3, Vec4};

use super::BakeSettings;
use crate::{
    Cell,
    volume::{Link, Links},
};

/// Passes at the default spacing; each spreads a normal by one link, so two span about a leg length.
const PASSES: f32 = 2.0;
/// A very fine bake blends over less than a leg length rather than take minutes.
const MOST_PASSES: f32 = 12.0;
/// Normals with a cosine below this would cancel rather than blend.
const BLENDS: f32 = -0.3;
/// What disagreement between next-door normals counts for, against that over a leg length.
const ROUGHNESS: f32 = 0.08;
/// The spread of a lattice cell's neighbours, in spacings: the square root of 1/3.
const FULL_SPREAD: f32 = 0.577;

/// The neighbours of a cell in the middle of a lattice.
const FULL_RING: usize = 8;
/// Cells are over one plane if their normals differ by less than this, and their heights by this share.
const LEVEL: f32 = 0.02;

/// Marks the cells over which a path needs no fitting to the level.
fn find_planes(height: f32, cells: &mut [Cell], links: &Links) {
    for index in 0..cells.len() {
        let (cell, ring) = (cells[index], links.of(index as u32));
        let is_alike = |link: &Link| {
            let other = &cells[link.to as usize];
            link.gap == 0
                && other.offset.distance_squared(cell.offset) < (LEVEL * height) * (LEVEL * height)
                && (other.position - cell.position).dot(cell.offset).abs() < LEVEL * height * height
        };
        cells[index].is_on_plane =
            cell.clearance >= height && ring.len() >= FULL_RING && ring.iter().all(is_alike);
    }
}

pub(super) fn cells(settings: &BakeSettings, cells: &mut [Cell], links: &Links) {
    find_planes(settings.height, cells, links);
    let mut connected = Links { starts: vec![0], all: Vec::with_capacity(links.all.len()) };
    for (index, cell) in (0..).zip(&*cells) {
        let blends = |to: u32| cells[to as usize].normal.dot(cell.normal) > BLENDS;
        connected.all.extend(links.of(index).iter().filter(|link| link.gap == 0 && blends(link.to)));
        connected.starts.push(connected.all.len() as u32);
    }
    let around = |cell: u32| connected.of(cell).iter().map(|link| link.to as usize).chain([cell as usize]);

    let mut values: Vec<Vec4> = (0..)
        .zip(&*cells)
        .map(|(index, cell)| {
            let spread = lesser_spread(around(index).map(|other| cells[other].surface() - cell.surface()));
            cell.normal.extend((spread / (FULL_SPREAD * settings.spacing)).min(1.0))
        })
        .collect();
    let fineness = (settings.height / settings.spacing) / (super::HEIGHT / super::SPACING);
    let passes = (PASSES * fineness * fineness).round().clamp(2.0, MOST_PASSES) as u32;
    let blur = |values: &mut Vec<Vec4>, passes: u32| {
        for _ in 0..passes {
            let mean = |cell| {
                around(cell).map(|other| values[other]).sum::<Vec4>() / (connected.of(cell).len() + 1) as f32
            };
            *values = (0..connected.starts.len() as u32 - 1).map(mean).collect();
        }
    };
    // Rubble's normals disagree as much as a corner's, but only until they are first blended.
    blur(&mut values, passes / 2);
    for (cell, value) in cells.iter_mut().zip(&mut values) {
        cell.bend = ROUGHNESS * (1.0 - value.truncate().length());
        *value = value.truncate().normalize_or(cell.normal).extend(value.w);
    }
    blur(&mut values, passes / 2);
    for (cell, value) in cells.iter_mut().zip(&values) {
        cell.normal = value.truncate().normalize_or(cell.normal);
        cell.breadth = value.w.min(1.0);
    }
    blur(&mut values, passes / 2);
    for (cell, value) in cells.iter_mut().zip(values) {
        cell.bend = (cell.bend + 1.0 - value.truncate().length()).clamp(0.0, 1.0);
    }
}

/// About how far points spread in their second direction: zero when they lie on a line.
fn lesser_spread(points: impl Iterator<Item = Vec3>) -> f32 {
    let outer = |point: Vec3| Mat3::from_cols(point * point.x, point * point.y, point * point.z);
    let (count, sum, squares) = points.fold((0.0, Vec3::ZERO, Mat3::ZERO), |(count, sum, squares), point| {
        (count + 1.0, sum + point, squares + outer(point))
    });
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = squares * (1.0 / count) - outer(sum / count);
    // The product of the two largest variances over their sum, from the covariance's invariants.
    let minors = x.x * y.y + y.y * z.z + z.z * x.x - x.y * x.y - y.z * y.z - z.x * z.x;
    (minors / (x.x + y.y + z.z).max(f32::MIN_POSITIVE)).max(0.0).sqrt()
}
