//! The baked volume.

use std::{fmt, num::NonZero};

use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::{BakeSettings, air::AirCache, ways::WaysCache};

/// Headroom and gaps are measured up to this many bake heights: twice what a tall walker stands.
pub(crate) const MEASURED_HEIGHTS: f32 = 4.0;

/// Bake heights per unit of a link's toll.
pub(crate) const TOLL_UNIT: f32 = 1.0 / 16.0;

/// One place for a body to be: at the bake's height over a surface, or midway where there is less room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The centre of the body.
    pub position: Vec3,
    /// From `position` to the nearest point of the surface that the cell belongs to.
    pub offset: Vec3,
    /// The fuzzy normal: blended over the connected surface within about a leg length.
    pub normal: Vec3,
    /// The radius of the empty ball around `position`, which is the length of `offset`.
    pub clearance: f32,
    /// The free height over the surface, measured up to four bake heights.
    pub headroom: f32,
    /// How much the blended normals disagree: 0 on a plane, about 0.15 at a square corner.
    pub(crate) bend: f32,
    /// How wide the surface around is, as a share of the width that the cell's links span.
    pub(crate) breadth: f32,
    /// The cost of the part below; infinite where it has no grip.
    pub(crate) cost: f32,
    /// Whether the winding of the face below points at the cell.
    pub(crate) in_front: bool,
    /// Whether it is ringed by cells of full height over its own plane.
    pub(crate) is_on_plane: bool,
}

impl Cell {
    pub(crate) fn surface(&self) -> Vec3 {
        self.position + self.offset
    }

    /// The sharp normal: straight away from the surface.
    pub(crate) fn outward(&self) -> Vec3 {
        self.offset * (-1.0 / self.clearance)
    }
}

/// A straight way to a neighbouring cell that crosses no triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Link {
    pub to: u32,
    /// The room along it, in 255ths of the bake's height.
    pub clearance: u8,
    /// The break in the surface below it, in 255ths of [`MEASURED_HEIGHTS`].
    pub gap: u8,
    /// The effort of changing faces along it, in [`TOLL_UNIT`]s of walking.
    pub toll: u8,
}

/// The links of all cells, cell by cell. Each is there in both directions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Links {
    /// Where each cell's links start, and at the end their number.
    pub starts: Vec<u32>,
    pub all: Vec<Link>,
}

impl Links {
    /// From each link in one direction, with the cell that it leaves.
    pub fn from_pairs(cells: usize, pairs: &[(u32, Link)]) -> Self {
        let mut starts = vec![0; cells + 1];
        for (from, link) in pairs {
            starts[*from as usize + 1] += 1;
            starts[link.to as usize + 1] += 1;
        }
        for cell in 0..cells {
            starts[cell + 1] += starts[cell];
        }
        let (mut next, mut all) = (starts.clone(), vec![Link::default(); 2 * pairs.len()]);
        for &(from, link) in pairs {
            for (from, link) in [(from, link), (link.to, Link { to: from, ..link })] {
                all[next[from as usize] as usize] = link;
                next[from as usize] += 1;
            }
        }
        Self { starts, all }
    }

    #[inline]
    pub fn of(&self, cell: u32) -> &[Link] {
        &self.all[self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize]
    }
}

/// Where bodies can be near a level's surfaces, and how those places join. It never changes once baked.
pub struct NavVolume {
    pub(crate) key: [u8; 32],
    pub(crate) spacing: f32,
    pub(crate) height: f32,
    pub(crate) bounds: Option<(Vec3, Vec3)>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) links: Links,
    pub(crate) ways: WaysCache,
    pub(crate) air: AirCache,
    /// Over the cells' surface points; `None` when there are none, since an empty tree still answers.
    tree: Option<ImmutableKdTree<f32, 3>>,
}

impl NavVolume {
    pub(crate) fn new(key: [u8; 32], settings: &BakeSettings, cells: Vec<Cell>, links: Links) -> Self {
        let BakeSettings { spacing, height, bounds, .. } = *settings;
        let points: Vec<[f32; 3]> = cells.iter().map(|cell| cell.surface().to_array()).collect();
        let tree = if points.is_empty() { None } else { ImmutableKdTree::new_from_slice(&points).ok() };
        Self {
            key,
            spacing,
            height,
            bounds,
            cells,
            links,
            ways: WaysCache::default(),
            air: AirCache::default(),
            tree,
        }
    }

    /// Every cell, for drawing or counting.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The indices of the cells that a cell is linked to, whoever may pass there.
    ///
    /// # Panics
    /// If `cell` is not an index into [`cells`](Self::cells).
    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        self.links.of(cell as u32).iter().map(|link| link.to as usize)
    }

    /// The distance between cells, in metres.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    #[inline]
    pub(crate) fn cell(&self, cell: u32) -> &Cell {
        &self.cells[cell as usize]
    }

    /// The cells whose surface points are nearest to `point`.
    pub(crate) fn cells_near(&self, point: Vec3, count: NonZero<usize>) -> impl Iterator<Item = u32> {
        let query = |tree: &ImmutableKdTree<f32, 3>| {
            tree.query(&point.to_array()).nearest_n::<SquaredEuclidean<f32>>(count).execute()
        };
        self.tree.as_ref().map(query).unwrap_or_default().into_iter().map(|found| found.item)
    }
}

impl fmt::Debug for NavVolume {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("NavVolume")
            .field("spacing", &self.spacing)
            .field("height", &self.height)
            .field("cells", &self.cells.len())
            .finish_non_exhaustive()
    }
}
