//! Baking: sample the surfaces, link the samples, blend their normals.

mod blend;
mod grid;
mod link;
mod sample;

use glam::Vec3;
use legwork_surface::Level;

pub(crate) use grid::Grid;
pub(crate) use link::REACH;

use crate::NavVolume;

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
}

impl NavVolume {
    /// Bakes a level. Time and memory follow the area of its surfaces, not the space they span.
    ///
    /// # Errors
    /// Settings out of range, or a level that needs more than `max_cells`.
    pub fn bake(level: &Level, settings: &BakeSettings) -> Result<Self, BakeError> {
        settings.check()?;
        let limit = settings.max_cells.min(MOST_CELLS);
        let check_count = |needed: u64| match needed > limit as u64 {
            true => Err(BakeError::TooManyCells { spacing: settings.spacing, needed, limit }),
            false => Ok(()),
        };
        check_count(sample::estimate(level, settings))?;
        let mut cells = sample::cells(level, settings);
        check_count(cells.len() as u64)?;
        let links = link::cells(level, settings, &cells);
        blend::cells(settings, &mut cells, &links);
        Ok(Self::new(Self::key(level, settings), settings, cells, links))
    }
}
