//! Blends normals over connected surface, and notes how flat, bent and broad that surface is.

use glam::{Vec3, Vec3Swizzles, Vec4};

use crate::store::{Lists, Set};
use crate::volume::Link;
use crate::{Cell, NavVolume};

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

/// Whether a path needs no fitting to the level over a cell.
fn is_on_plane(nav: &NavVolume, index: u32) -> bool {
    let (cell, ring, height) = (nav.cell(index), nav.links.of(index), nav.height);
    let is_alike = |link: &Link| {
        let other = nav.cell(link.to);
        link.gap == 0
            && other.offset.distance_squared(cell.offset) < (LEVEL * height) * (LEVEL * height)
            && (other.position - cell.position).dot(cell.offset).abs() < LEVEL * height * height
    };
    cell.clearance >= height && ring.len() >= FULL_RING && ring.iter().all(is_alike)
}

/// Blends anew around a set of cells that are new or have other links. Returns those, and all others that now differ.
pub(super) fn mend(nav: &mut NavVolume, set: &mut Set) -> Vec<u32> {
    let fineness = (nav.height / nav.spacing) / (super::HEIGHT / super::SPACING);
    let passes = (PASSES * fineness * fineness).round().clamp(2.0, MOST_PASSES) as u32 / 2;
    // Each of three rounds spreads a change by its passes. The cells that it reaches draw on as many rings again.
    let (given, rings) = (set.len(), if set.len() == nav.numbers.in_use() { 0 } else { 3 * passes });
    let rim = set.grow(0, rings, |cell| nav.around(cell));
    let reached = set.len();
    set.grow(rim, rings, |cell| nav.around(cell));

    let (mut connected, mut values) = (Lists::default(), Vec::with_capacity(set.len()));
    let sharp: Vec<Vec3> = set.nodes().iter().map(|&cell| nav.cell(cell).sharp_normal()).collect();
    let (mut on_plane, mut places) = (Vec::with_capacity(set.len()), Vec::new());
    for (place, &index) in (0..).zip(set.nodes()) {
        let (cell, normal, mut spread) = (nav.cell(index), sharp[place as usize], Spread::default());
        let blends = |link: &&Link| link.gap == 0 && nav.cell(link.to).outward().dot(normal) > BLENDS;
        places.clear();
        for other in nav.links.of(index).iter().filter(blends).map(|link| link.to).chain([index]) {
            spread.add(nav.cell(other).surface() - cell.surface());
            if let Some(place) = set.place_of(other) {
                places.push(place);
            }
        }
        values.push(normal.extend((spread.lesser() / (FULL_SPREAD * nav.spacing)).min(1.0)));
        connected.set(place, &places);
        // While its neighbours are at hand.
        on_plane.push(is_on_plane(nav, index));
    }
    let mut spare = Vec::new();
    let mut blur = |values: &mut Vec<Vec4>| {
        for _ in 0..passes {
            let mean = |ring: &[u32]| {
                ring.iter().map(|&other| values[other as usize]).sum::<Vec4>() / ring.len() as f32
            };
            spare.clear();
            spare.extend((0..values.len() as u32).map(|place| mean(connected.of(place))));
            std::mem::swap(values, &mut spare);
        }
    };
    // Rubble's normals disagree as much as a corner's, but only until they are first blended.
    blur(&mut values);
    let roughness: Vec<f32> =
        values.iter().map(|value| ROUGHNESS * (1.0 - value.truncate().length())).collect();
    for (value, &sharp) in values.iter_mut().zip(&sharp) {
        *value = value.truncate().normalize_or(sharp).extend(value.w);
    }
    blur(&mut values);
    let blended = values.clone();
    blur(&mut values);

    let mut altered = Vec::new();
    for (place, &index) in set.nodes()[..reached].iter().enumerate() {
        let cell = Cell {
            normal: blended[place].truncate().normalize_or(sharp[place]),
            breadth: blended[place].w.min(1.0),
            bend: (roughness[place] + 1.0 - values[place].truncate().length()).clamp(0.0, 1.0),
            is_on_plane: on_plane[place],
            ..*nav.cell(index)
        };
        if std::mem::replace(&mut nav.cells[index as usize], cell) != cell || place < given {
            altered.push(index);
        }
    }
    altered
}

/// Sums over points, from which their covariance follows.
#[derive(Default)]
struct Spread {
    count: f32,
    sum: Vec3,
    squares: Vec3,
    /// Of each axis with the next.
    products: Vec3,
}

impl Spread {
    fn add(&mut self, point: Vec3) {
        self.count += 1.0;
        self.sum += point;
        self.squares += point * point;
        self.products += point * point.yzx();
    }

    /// About how far the points spread in their second direction: zero when they lie on a line.
    fn lesser(&self) -> f32 {
        let (mean, share) = (self.sum / self.count, 1.0 / self.count);
        let Vec3 { x, y, z } = self.squares * share - mean * mean;
        let Vec3 { x: xy, y: yz, z: zx } = self.products * share - mean * mean.yzx();
        // The product of the two largest variances over their sum, from the covariance's invariants.
        let minors = x * y + y * z + z * x - xy * xy - yz * yz - zx * zx;
        (minors / (x + y + z).max(f32::MIN_POSITIVE)).max(0.0).sqrt()
    }
}
