//! The cells that a tile has placed so far, and where they leave room for more.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::grid::Grid;
use crate::{Cell, bounds::Bounds, stance::Stance};

/// Spacings within which a cell makes another needless: just over the furthest one can be from a lattice.
pub(super) const CROWDED: f32 = 0.75;
/// Cells whose normals have a cosine below this do not crowd each other, so a slot keeps floor and roof.
const SAME_SIDE: f32 = 0.75;
/// Spacings within which a cell has its four neighbours on a lattice, with some to spare.
const NEXT_DOOR: f32 = 1.05;
/// The places around a cell at which holes are looked for.
const WAYS: usize = 8;

pub(super) struct Placed {
    spacing: f32,
    cells: Vec<Cell>,
    grid: Grid,
}

impl Placed {
    pub fn new(spacing: f32) -> Self {
        Self { spacing, cells: Vec::new(), grid: Grid::new(NEXT_DOOR * spacing) }
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn add(&mut self, cell: Cell) {
        self.grid.add(cell.position);
        self.cells.push(cell);
    }

    /// Whether some cell makes one with this stance needless.
    pub fn crowds(&self, stance: &Stance) -> bool {
        self.crowds_ball(stance.centre(), stance.up, stance.radius)
    }

    /// The places a `step` around a cell, in its plane and over `wanted`, where nothing would crowd its like.
    pub fn holes(&self, cell: &Cell, step: f32, wanted: Bounds) -> impl Iterator<Item = Vec3> + use<> {
        let [x, y, z] = ring(cell, step);
        // On a lattice the cells next door crowd every place, which spares a search for each.
        let mut taken = [0; WAYS];
        self.grid.each_near(cell.position, |other| {
            let other = &self.cells[other as usize];
            let most = self.crowding_square(other, cell.normal, cell.clearance);
            for way in 0..WAYS {
                let [x, y, z] =
                    [other.position.x - x[way], other.position.y - y[way], other.position.z - z[way]];
                taken[way] |= u32::from(x * x + y * y + z * z < most).wrapping_neg();
            }
        });
        let place = move |way: usize| Vec3::new(x[way], y[way], z[way]);
        let is_hole = |&way: &usize| {
            wanted.contains(place(way) + cell.offset)
                && !self.crowds_ball(place(way), cell.normal, cell.clearance)
        };
        let open = (0..WAYS).fold(0, |open, way| open | !taken[way] & 1 << way);
        ways(ways(open).filter(is_hole).fold(0, |holes, way| holes | 1 << way)).map(place)
    }

    fn crowds_ball(&self, centre: Vec3, up: Vec3, radius: f32) -> bool {
        self.grid.any_within(centre, CROWDED * self.spacing, |other| {
            let other = &self.cells[other as usize];
            other.position.distance_squared(centre) < self.crowding_square(other, up, radius)
        })
    }

    /// The squared distance within which a cell crowds a ball.
    #[inline]
    fn crowding_square(&self, cell: &Cell, up: Vec3, radius: f32) -> f32 {
        // Empty balls that do not meet may have a wall between them, unless they are too small to meet anyway.
        let reach = (cell.clearance + radius).clamp(0.5 * CROWDED * self.spacing, CROWDED * self.spacing);
        if cell.normal.dot(up) > SAME_SIDE { reach * reach } else { 0.0 }
    }
}

/// The places around a cell, axis by axis, so that all are tested at once.
#[inline]
fn ring(cell: &Cell, step: f32) -> [[f32; WAYS]; 3] {
    let (across, along) = cell.normal.any_orthonormal_pair();
    let axis = |start: f32, a: f32, b: f32| {
        let [a, b, c, d] =
            [a * step, b * step, (a + b) * FRAC_1_SQRT_2 * step, (a - b) * FRAC_1_SQRT_2 * step];
        [start + a, start - a, start + b, start - b, start + c, start - c, start + d, start - d]
    };
    let Vec3 { x, y, z } = cell.position;
    [axis(x, across.x, along.x), axis(y, across.y, along.y), axis(z, across.z, along.z)]
}

/// The ways whose bits are set, in order.
fn ways(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let way = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(way)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_those_that_asking_every_cell_finds() {
        let (mut random, mut placed) = (fastrand::Rng::with_seed(1), Placed::new(1.0));
        for _ in 0..300 {
            let position = Vec3::new(12.0 * random.f32(), 0.5 * random.f32(), 12.0 * random.f32());
            let normal =
                Vec3::new(random.f32() - 0.5, if random.bool() { 1.0 } else { -1.0 }, 0.0).normalize();
            placed.add(Cell::at(position, normal, 0.1 + 0.6 * random.f32()));
        }
        let mut count = 0;
        for cell in placed.cells() {
            let is_hole = |place: &Vec3| {
                placed.cells().iter().all(|other| {
                    other.position.distance_squared(*place)
                        >= placed.crowding_square(other, cell.normal, cell.clearance)
                })
            };
            let [x, y, z] = ring(cell, 0.8);
            let holes =
                Vec::from_iter((0..WAYS).map(|way| Vec3::new(x[way], y[way], z[way])).filter(is_hole));
            assert_eq!(Vec::from_iter(placed.holes(cell, 0.8, Bounds(Vec3::MIN, Vec3::MAX))), holes);
            count += holes.len();
        }
        assert!((300..2000).contains(&count), "{count} is too few holes or too many to tell");
    }
}
