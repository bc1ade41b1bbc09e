//! Tiles: cubes of space whose cells follow from the triangles in and just around them, and from nothing else. A cell
//! belongs to the tile that holds its surface point. Each tile is a few blocks, and no cluster leaves its block.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, IVec3, Vec3};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use legwork_surface::Level;

use crate::bounds::{Bounds, outline};
use crate::{BakeSettings, Cell, NavVolume};

/// Spacings along a side of a block.
const BLOCK: f32 = 8.0;
/// Blocks along a side of a tile, at the usual spacing. Smaller tiles spend more on their rims, and larger ones on a change.
const TILE: f32 = 2.0;
/// Spacings from the lattice's anchor to the corner of a block: off the lattice, and well off the largest face.
const OFFSET: f32 = 2.37;
/// Keeps sums of keys within an `i32`.
const FURTHEST_KEY: f32 = 5e8;

/// The place of a tile or a block among its like.
pub(crate) type Key = [i32; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tiling {
    /// The lattice hangs from the level's largest fixed face, so that moving the level moves its cells with it.
    pub anchor: DVec3,
    corner: Vec3,
    block: f32,
    blocks_per_tile: i32,
}

impl Tiling {
    pub fn of(level: &Level, settings: &BakeSettings) -> Self {
        let mut largest = (0.0, DVec3::ZERO);
        for (corners, _) in level.fixed_triangles() {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3());
            let area = (b - a).cross(c - a).length() as f32;
            if area >= largest.0
                && let [first, _, _, _, ..] = outline(corners, settings.limits())[..]
            {
                largest = (area, first);
            }
        }
        let (anchor, BakeSettings { spacing, height, .. }) = (largest.1, *settings);
        // The rim that a tile looks at grows with the height.
        let blocks_per_tile = (TILE * (height / spacing).max(1.0)).round() as i32;
        Self { anchor, corner: anchor.as_vec3() - OFFSET * spacing, block: BLOCK * spacing, blocks_per_tile }
    }

    #[inline]
    pub fn block_of(&self, point: Vec3) -> Key {
        let blocks =
            ((point - self.corner) / self.block).clamp(Vec3::splat(-FURTHEST_KEY), Vec3::splat(FURTHEST_KEY));
        // Rounded down by hand, because `floor` is a call into libm.
        blocks.to_array().map(|blocks| blocks as i32 - i32::from(blocks as i32 as f32 > blocks))
    }

    pub fn tile_over(&self, block: Key) -> Key {
        block.map(|block| block.div_euclid(self.blocks_per_tile))
    }

    #[inline]
    pub fn tile_of(&self, point: Vec3) -> Key {
        self.tile_over(self.block_of(point))
    }

    /// Which of a tile's blocks holds a point, counted in their order; `None` if the point is in another tile.
    #[inline]
    pub fn block_in(&self, tile: Key, point: Vec3) -> Option<u32> {
        let block = IVec3::from(self.block_of(point)).wrapping_sub(IVec3::from(tile) * self.blocks_per_tile);
        let (block, side) = (block.as_uvec3(), self.blocks_per_tile as u32);
        (block.max_element() < side).then(|| (block.x * side + block.y) * side + block.z)
    }

    pub fn side(&self) -> f32 {
        self.block * self.blocks_per_tile as f32
    }

    pub fn bounds(&self, tile: Key) -> Bounds {
        let least = self.corner + IVec3::from(tile).as_vec3() * self.side();
        Bounds(least, least + self.side())
    }

    /// The order of the cells in a tile, in which neighbours share cache lines.
    pub fn order(&self, cell: &Cell) -> impl Ord + use<> {
        (self.block_of(cell.surface()), cell.order())
    }

    /// Those of `cells` that belong to a tile, in that order.
    pub fn sorted(&self, tile: Key, cells: &[Cell]) -> Vec<Cell> {
        let key = |(cell, index): (&Cell, u32)| {
            Some((u128::from(self.block_in(tile, cell.surface())?) << 96 | cell.place(), index))
        };
        let mut keys: Vec<_> = cells.iter().zip(0..).filter_map(key).collect();
        // One number settles all but the cells that share a position.
        let rest = |index: u32| (cells[index as usize].order(), index);
        keys.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rest(a.1).cmp(&rest(b.1))));
        keys.into_iter().map(|(_, index)| cells[index as usize]).collect()
    }

    /// Visits each tile that is within `margin` of a polygon, along every axis.
    pub fn tiles_near(&self, polygon: Vec<DVec3>, margin: f32, visit: &mut impl FnMut(Key)) {
        self.descend(polygon, [[i32::MIN; 3], [i32::MAX; 3]].map(IVec3::from), margin, visit);
    }

    /// Halves the range of tiles, so that a long face that runs askew costs its area and not its box.
    fn descend(&self, polygon: Vec<DVec3>, range: [IVec3; 2], margin: f32, visit: &mut impl FnMut(Key)) {
        let Some(Bounds(min, max)) = Bounds::around(polygon.iter().map(|corner| corner.as_vec3())) else {
            return;
        };
        let least = IVec3::from(self.tile_of(min - margin)).max(range[0]);
        let most = IVec3::from(self.tile_of(max + margin)).min(range[1]);
        if least == most {
            return visit(least.to_array());
        } else if least.cmpgt(most).any() {
            return;
        }
        let (axis, mut lower, mut upper) = ((most - least).max_position(), [least, most], [least, most]);
        lower[1][axis] = least[axis] + (most[axis] - least[axis]) / 2;
        upper[0][axis] = lower[1][axis] + 1;
        for half in [lower, upper] {
            let room = self.bounds(half[0].to_array()).with(self.bounds(half[1].to_array()));
            self.descend(room.padded(margin).clip(polygon.clone()), half, margin, visit);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tile {
    /// Never empty, and in the [order](Tiling::order) of their places.
    pub cells: Vec<u32>,
    /// Over their surface points, once anyone has asked.
    tree: OnceLock<Option<Arc<ImmutableKdTree<f32, 3>>>>,
}

impl Tile {
    pub fn new(cells: Vec<u32>) -> Self {
        Self { cells, tree: OnceLock::new() }
    }
}

/// The level that a volume's cells stand on, and how it is cut into tiles.
#[derive(Clone)]
pub(crate) struct Site {
    /// As it was baked, which the caller's may no longer be.
    pub level: Level,
    pub tiling: Tiling,
    pub tiles: BTreeMap<Key, Tile>,
}

impl Site {
    /// Sorts cells that are already there into tiles.
    pub fn new(level: Level, settings: &BakeSettings, cells: &[Cell]) -> Self {
        let (tiling, mut tiles) = (Tiling::of(&level, settings), BTreeMap::<Key, Tile>::new());
        let keys: Vec<(Key, u32)> =
            cells.iter().map(|cell| tiling.tile_of(cell.surface())).zip(0..).collect();
        for run in keys.chunk_by(|a, b| a.0 == b.0) {
            tiles.entry(run[0].0).or_default().cells.extend(run.iter().map(|entry| entry.1));
        }
        for tile in tiles.values_mut() {
            tile.cells.sort_by_cached_key(|&cell| tiling.order(&cells[cell as usize]));
        }
        Self { level, tiling, tiles }
    }

    fn tiles_in(&self, bounds: Bounds) -> impl Iterator<Item = &Tile> {
        let [least, most] = [bounds.0, bounds.1].map(|corner| self.tiling.tile_of(corner));
        let span = |axis: usize| least[axis]..=most[axis];
        let count = (IVec3::from(most) - IVec3::from(least) + 1).as_dvec3().element_product();
        let mut found = Vec::new();
        if count > self.tiles.len() as f64 {
            let is_inside = |key: &Key| (0..3).all(|axis| span(axis).contains(&key[axis]));
            found.extend(self.tiles.iter().filter(|(key, _)| is_inside(key)).map(|(_, tile)| tile));
        } else {
            let keys = span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])));
            found.extend(keys.filter_map(|key| self.tiles.get(&key)));
        }
        found.into_iter()
    }
}

impl NavVolume {
    /// Every cell, in an order that owes nothing to past changes.
    pub(crate) fn all_cells(&self) -> impl Iterator<Item = u32> {
        self.site().tiles.values().flat_map(|tile| tile.cells.iter().copied())
    }

    /// Those whose surface points are in a box, in the same order.
    pub(crate) fn cells_in(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let cells = self.site().tiles_in(bounds).flat_map(|tile| tile.cells.iter().copied());
        cells.filter(move |&cell| bounds.contains(self.cell(cell).surface()))
    }

    /// Up to `count` cells whose surface points are `within` that distance of `point`, nearest first.
    pub(crate) fn cells_near(&self, point: Vec3, count: NonZero<usize>, within: f32) -> Vec<u32> {
        let mut found = Vec::new();
        for tile in self.site().tiles_in(Bounds::at(point).padded(within)) {
            let tree = tile.tree.get_or_init(|| {
                let points = tile.cells.iter().map(|&cell| self.cell(cell).surface().to_array());
                ImmutableKdTree::new_from_slice(&points.collect::<Vec<_>>()).ok().map(Arc::new)
            });
            let Some(tree) = tree else { continue };
            let near = tree.query(&point.to_array()).nearest_n::<SquaredEuclidean<f32>>(count).execute();
            let near = near.into_iter().filter(|near| near.distance <= within * within);
            found.extend(near.map(|near| (near.distance.to_bits(), tile.cells[near.item as usize])));
        }
        found.sort_by_key(|&(distance, _)| distance);
        found.into_iter().take(count.get()).map(|(_, cell)| cell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On whole coordinates, so that many cells share some of them, or a position.
    #[test]
    fn a_tiles_cells_are_sorted_as_by_their_order() {
        let tiling = Tiling { anchor: DVec3::ZERO, corner: Vec3::splat(1.5), block: 2.0, blocks_per_tile: 3 };
        let (tile, mut random) = ([-1, -1, 0], fastrand::Rng::with_seed(1));
        let cell = |_| {
            let position = IVec3::from([(); 3].map(|()| random.i32(-6..9))).as_vec3();
            Cell::at(position, Vec3::AXES[random.usize(..3)], 0.25)
        };
        let mut cells: Vec<Cell> = (0..3000).map(cell).collect();
        let sorted = tiling.sorted(tile, &cells);
        cells.retain(|cell| tiling.tile_of(cell.surface()) == tile);
        cells.sort_by_key(|cell| tiling.order(cell));
        assert!(cells.len() > 100);
        assert_eq!(sorted, cells);
    }
}
