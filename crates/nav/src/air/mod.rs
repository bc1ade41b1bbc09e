//! Open air, for fliers: cubes that grow with their distance from the level, so that cost follows area.

mod flight;
mod octree;
mod place;
mod route;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use legwork_surface::{Level, Surface};

pub use flight::{Flight, Stretch};
use octree::Octree;
pub(crate) use route::Scratch;

use crate::{NavVolume, Outcome, Path, Search};

/// The distance that a flier keeps where there is room, in clearances. Its turns cut into the difference.
const ROOMY: f32 = 1.5;
/// Straight lines keep this many clearances, so that rounding never takes one under the clearance itself.
const SAFE: f32 = 1.02;
/// Clearances remembered at once.
const REMEMBERED: usize = 8;

/// Why the air could not be divided into cells.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AirError {
    /// Holds the clearance.
    #[error("the clearance is {0}, but must be from 0.000001 to 1000000 m")]
    BadClearance(f32),
    /// The level is too large for so small a flier.
    #[error("a clearance of {clearance} m needs more than the limit of {limit} air cells on this level")]
    TooManyCells {
        /// What was asked for.
        clearance: f32,
        /// The most cells that are made.
        limit: usize,
    },
}

/// The places that are at least one clearance from every surface, and how they join.
///
/// ```
/// use glam::{DVec3, Vec3};
/// use legwork_nav::{BakeSettings, Flight, NavVolume, Outcome, Search};
/// use legwork_surface::{LevelBuilder, PartSettings};
///
/// let mut builder = LevelBuilder::new();
/// builder.add_box(DVec3::ZERO, DVec3::splat(4.0), PartSettings::default());
/// let level = builder.build()?;
/// let air = NavVolume::bake(&level, &BakeSettings::default())?.airspace(&level, 0.5)?;
///
/// // Round the cube.
/// let mut flight = Flight::starting_at(Vec3::Z * -6.0);
/// assert_eq!(air.extend(&level, &mut flight, Vec3::Z * 6.0, &mut Search::default()), Outcome::Complete);
/// assert!(flight.length() > 13.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Airspace {
    clearance: f32,
    tree: Octree,
    /// Where each cell's neighbours start, and at the end their number.
    starts: Vec<u32>,
    neighbours: Vec<u32>,
    /// For each cell, the set of cells that it can reach.
    regions: Vec<u32>,
    region_sizes: Vec<u32>,
}

/// Each airspace follows from the level and the clearance alone, so remembering them changes no result.
#[derive(Default)]
pub(crate) struct AirCache(Mutex<Vec<(f32, Slot)>>);

/// Filled outside the cache's lock, so that one clearance does not hold up the others.
type Slot = Arc<OnceLock<Result<Arc<Airspace>, AirError>>>;

impl NavVolume {
    /// The air of the level that this volume was baked from, within the bake's bounds, for fliers that keep
    /// `clearance` metres from every surface. Its cells are made by the first call for each clearance.
    ///
    /// # Errors
    /// A clearance that is out of range, or too small for the size of the level.
    pub fn airspace(&self, level: &Level, clearance: f32) -> Result<Arc<Airspace>, AirError> {
        if !(1e-6..=1e6).contains(&clearance) {
            return Err(AirError::BadClearance(clearance));
        }
        let mut known = self.air.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.iter().any(|(other, _)| *other == clearance) {
            known.truncate(REMEMBERED - 1);
            known.insert(0, (clearance, Slot::default()));
        }
        let slot = known.iter().find(|(other, _)| *other == clearance).map(|(_, slot)| slot.clone());
        drop(known);
        let make = || {
            let tree = Octree::new(level, self.bounds, clearance, clearance.max(self.spacing))?;
            Ok(Arc::new(Airspace::new(level, tree, clearance)))
        };
        slot.unwrap_or_default().get_or_init(make).clone()
    }
}

impl Airspace {
    fn new(level: &Level, tree: Octree, clearance: f32) -> Self {
        let (mut links, safe) = (Vec::new(), SAFE * clearance);
        for (from, here) in (0..).zip(&tree.cells) {
            tree.beyond(here, |to| {
                let there = &tree.cells[to as usize];
                let [exit, entry] = here.crossing(there, here.low);
                // The empty balls around the ends often cover the line, and spare a query.
                let is_covered = here.room + there.room - exit.distance(entry) >= 2.0 * safe;
                if is_covered || level.nearest_to_segment(exit, entry, safe).is_none() {
                    links.extend([(from, to), (to, from)]);
                }
            });
        }
        links.sort_unstable();
        let start_of = |cell| links.partition_point(|&(from, _)| from < cell) as u32;
        let mut air = Self {
            clearance,
            starts: (0..=tree.cells.len() as u32).map(start_of).collect(),
            neighbours: links.iter().map(|&(_, to)| to).collect(),
            regions: Vec::new(),
            region_sizes: Vec::new(),
            tree,
        };
        air.find_regions();
        air
    }

    fn find_regions(&mut self) {
        let (mut regions, mut open) = (vec![u32::MAX; self.tree.cells.len()], Vec::new());
        for seed in 0..regions.len() as u32 {
            let (region, mut size) = (self.region_sizes.len() as u32, 0);
            open.push(seed);
            while let Some(cell) = open.pop() {
                if regions[cell as usize] == u32::MAX {
                    (regions[cell as usize], size) = (region, size + 1);
                    open.extend(self.neighbours_of(cell));
                }
            }
            self.region_sizes.extend((size > 0).then_some(size));
        }
        self.regions = regions;
    }

    fn neighbours_of(&self, cell: u32) -> &[u32] {
        &self.neighbours[self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize]
    }

    /// The least distance from every surface, in metres.
    pub fn clearance(&self) -> f32 {
        self.clearance
    }

    fn cell_count(&self) -> usize {
        self.tree.cells.len()
    }

    /// Plans on from the end of `flight` to the air [nearest](Self::snap) `to`, and rounds the turn between
    /// the two. The rest of the flight stays as it was.
    ///
    /// Unless the outcome is `Complete` the flight is unchanged: `Partial` means that the goal cannot be
    /// reached, and `NoWay` that the flight does not end in this airspace.
    pub fn extend(&self, level: &Level, flight: &mut Flight, to: Vec3, search: &mut Search) -> Outcome {
        let from = flight.end();
        if !(from.is_finite() && to.is_finite()) {
            return Outcome::BadRequest;
        }
        let Some(start) = self.perch_at(level, from) else { return Outcome::NoWay };
        let home = self.region_of(&start);
        let goal = self.perch_near(level, to, Some(home)).filter(|goal| self.region_of(goal) == home);
        let Some(goal) = goal else { return Outcome::Partial };
        flight.append(level, self.clearance, self.route(level, start, goal, &mut search.air));
        Outcome::Complete
    }

    /// Plans a flight between the air nearest to two points, as a path whose arcs are chords of at most half a
    /// clearance. In the air a waypoint is its own `surface`, and its up is +Y. Unless the outcome is
    /// `Complete` the path is empty.
    pub fn plan(&self, level: &Level, from: Vec3, to: Vec3, search: &mut Search, path: &mut Path) -> Outcome {
        let mut flight = Flight::starting_at(self.snap(level, from).unwrap_or(from));
        let outcome = self.extend(level, &mut flight, to, search);
        match outcome {
            Outcome::Complete => flight.trace(0.5 * self.clearance, path),
            _ => path.clear(),
        }
        outcome
    }

    fn is_clear(&self, level: &Level, from: Vec3, to: Vec3) -> bool {
        level.nearest_to_segment(from, to, SAFE * self.clearance).is_none()
    }
}

impl fmt::Debug for Airspace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Airspace")
            .field("clearance", &self.clearance)
            .field("cells", &self.cell_count())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use legwork_surface::{LevelBuilder, PartSettings};

    use crate::{BakeSettings, NavVolume};

    #[test]
    fn cells_follow_area_and_not_volume() {
        let cells = |apart: f64| {
            let mut builder = LevelBuilder::new();
            for centre in [0.0, apart] {
                builder.add_box(DVec3::splat(centre), DVec3::splat(4.0), PartSettings::default());
            }
            let level = builder.build().unwrap();
            let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(0.75)).unwrap();
            nav.airspace(&level, 0.5).unwrap().cell_count()
        };
        assert!(cells(1000.0) < cells(20.0) * 5 / 4, "{} against {}", cells(1000.0), cells(20.0));
    }
}
