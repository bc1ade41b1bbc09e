//! Baking: sample the surfaces tile by tile, link the samples, blend their normals.

mod blend;
mod grid;
mod link;
mod mend;
mod placed;
pub(crate) mod sample;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::Vec3;
use legwork_surface::Level;

pub(crate) use grid::Grid;
pub(crate) use link::{REACH, sort_links};
pub(crate) use mend::{Change, Sampled};

use crate::NavVolume;
use crate::bounds::{Bounds, outline};
use crate::store::Set;
use crate::tiles::Site;
use crate::volume::Links;

/// Leg lengths between cells: any coarser, and the cells' empty balls would not cover a floor.
const SPACING: f32 = 0.6;
/// Leg lengths from surface to cell: where a sprawling walker carries its body.
const HEIGHT: f32 = 0.45;
/// A cell with less clearance than this share of the height is of no use to any walker.
const LEAST_CLEARANCE: f32 = 0.35;
/// The most that spacing and height may differ by, as a factor; beyond it corners go unlinked.
const MOST_MISMATCH: f32 = 8.0;
/// Keeps the number of links within a `u32`.
const MOST_CELLS: usize = 50_000_000;

/// How finely, and where, to bake. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The distance between cells; within a factor of 8 of `height`. Default 0.6.
    pub spacing: f32,
    /// How far cells lie from their surface. Slots lower than 0.7 of it are closed, and gaps wider than
    /// about twice it are never crossed. Default 0.45.
    pub height: f32,
    /// The least and greatest corners of the box whose surfaces are baked, in the level's space. Default: all.
    pub bounds: Option<(Vec3, Vec3)>,
    /// A bake that needs more cells is refused; a cell takes about 170 bytes. Default 4,000,000, at most 50,000,000.
    pub max_cells: usize,
}

impl BakeSettings {
    /// Settings for walkers with legs of about this length.
    pub fn for_leg_length(leg_length: f32) -> Self {
        Self {
            spacing: SPACING * leg_length,
            height: HEIGHT * leg_length,
            bounds: None,
            max_cells: 4_000_000,
        }
    }

    pub(crate) fn limits(&self) -> Option<Bounds> {
        self.bounds.map(|(min, max)| Bounds(min, max))
    }

    pub(crate) fn check_count(&self, needed: u64) -> Result<(), BakeError> {
        let limit = self.max_cells.min(MOST_CELLS);
        (needed <= limit as u64).then_some(()).ok_or(BakeError::TooManyCells {
            spacing: self.spacing,
            needed,
            limit,
        })
    }

    pub(crate) fn check(&self) -> Result<(), BakeError> {
        let Self { spacing, height, .. } = *self;
        for (name, value) in [("spacing", spacing), ("height", height)] {
            if !(1e-6..=1e6).contains(&value) {
                return Err(BakeError::BadLength { name, value });
            }
        }
        if spacing.max(height) > MOST_MISMATCH * spacing.min(height) {
            return Err(BakeError::Mismatch { spacing, height });
        }
        match self.bounds {
            Some((min, max)) if !(min.is_finite() && max.is_finite() && min.cmple(max).all()) => {
                Err(BakeError::BadBounds { min, max })
            }
            _ => Ok(()),
        }
    }
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self::for_leg_length(1.0)
    }
}

/// Why a level could not be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum BakeError {
    /// A length is out of range.
    #[error("the nav {name} is {value}, but must be from 0.000001 to 1000000 m")]
    BadLength { name: &'static str, value: f32 },
    /// Spacing and height are too unlike.
    #[error(
        "the nav spacing, {spacing} m, must be within a factor of {MOST_MISMATCH} of the nav height, {height} m"
    )]
    Mismatch { spacing: f32, height: f32 },
    /// The bounds are no box.
    #[error("the nav bounds run from {min} to {max}, but must be finite, with the lesser corner first")]
    BadBounds { min: Vec3, max: Vec3 },
    /// The level is too large for the spacing.
    #[error(
        "a spacing of {spacing} m needs about {needed} nav cells, over the limit of {limit}; \
         widen the spacing or set bounds"
    )]
    TooManyCells { spacing: f32, needed: u64, limit: usize },
    /// A volume was to be updated from a level that is not its own.
    #[error("the nav volume is the bake of another level")]
    WrongLevel,
}

impl NavVolume {
    /// Bakes a level. Time and memory follow the area of its surfaces, not the space they span.
    ///
    /// # Errors
    /// Settings out of range, or a level that needs more than `max_cells`.
    pub fn bake(level: &Level, settings: &BakeSettings) -> Result<Self, BakeError> {
        Self::bake_on(level, settings, &|count, job| (0..count).for_each(job))
    }

    /// The same bake, with its tiles sampled on the caller's threads: `run(count, job)` must call `job` with each
    /// number below `count`, in any order, before it returns.
    ///
    /// # Errors
    /// As [`bake`](Self::bake).
    pub fn bake_on(level: &Level, settings: &BakeSettings, run: &Run<'_>) -> Result<Self, BakeError> {
        settings.check()?;
        let triangles = level.triangles().map(|(corners, _)| corners);
        settings.check_count(sample::estimate(triangles.clone(), settings))?;
        let (site, mut keys) = (Site::new(level.clone(), settings, &[]), BTreeSet::new());
        for polygon in triangles.map(|corners| outline(corners, settings.limits())) {
            site.tiling
                .tiles_near(polygon, 2.0 * sample::RIM * settings.spacing, &mut |key| _ = keys.insert(key));
        }
        let mut tiles: Vec<_> = keys.into_iter().map(|key| (key, OnceLock::new())).collect();
        let sample = |key| sample::tile(level, settings, &site.tiling, key);
        run(tiles.len(), &|index| _ = tiles[index].1.set(sample(tiles[index].0)));
        let (mut sampled, mut work) = (Vec::new(), 0);
        for (key, tile) in tiles.drain(..) {
            let (cells, more) = tile.into_inner().unwrap_or_else(|| sample(key));
            sampled.push(Sampled { key, cells, touched: None });
            work += more;
        }
        settings.check_count(sampled.iter().map(|tile| tile.cells.len() as u64).sum())?;

        let mut volume = Self::new(Self::key(level, settings), settings, Vec::new(), Links::default());
        volume.site = site.into();
        volume.updates.work = (work + volume.mend(sampled, &mut Set::default()).altered.len()) as u64;
        volume.links.shrink_to_fit();
        Ok(volume)
    }
}

/// Calls a job with each number below a count, on any threads.
type Run<'a> = dyn Fn(usize, &(dyn Fn(usize) + Sync)) + 'a;
