//! Open air, for fliers: cubes that grow with their distance from the level, so that cost follows area.

mod cells;
mod flight;
mod octree;
mod place;
mod route;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use glam::Vec3;
use legwork_surface::Level;

use cells::Air;
pub use flight::{Flight, Stretch};
pub(crate) use route::Scratch;

use crate::{NavVolume, Outcome, Path, Search};

/// The distance that a flier keeps where there is room, in clearances. Its turns cut into the difference.
const ROOMY: f32 = 1.5;
/// Straight lines keep this many clearances, so that rounding never takes one under the clearance itself.
const SAFE: f32 = 1.02;
/// Clearances remembered at once, besides those that are in use.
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
    /// The volume is the bake of another level.
    #[error("the nav volume is the bake of another level")]
    WrongLevel,
}

/// The places that are at least one clearance from every surface, and how they join. It changes when its volume is
/// [updated](NavVolume::update).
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
    air: RwLock<Air>,
}

/// Each airspace follows from the level and the clearance alone, so remembering them changes no result.
#[derive(Default)]
pub(crate) struct AirCache(Mutex<Vec<(f32, Slot)>>);

impl AirCache {
    fn airspaces(&self) -> Vec<Arc<Airspace>> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().filter_map(|(_, slot)| slot.get()?.as_ref().ok().cloned()).collect()
    }

    /// Returns the work, in cells.
    pub fn update(&mut self, level: &Level) -> usize {
        let update =
            |space: &Arc<Airspace>| space.air.write().unwrap_or_else(PoisonError::into_inner).update(level);
        self.airspaces().iter().map(update).sum()
    }

    pub fn is_up_to_date(&self, level: &Level) -> bool {
        self.airspaces().iter().all(|space| space.air().watcher.is_settled(level))
    }
}

impl Clone for AirCache {
    /// Each volume updates its own.
    fn clone(&self) -> Self {
        let copy =
            |space: Arc<Airspace>| (space.clearance, Arc::new(Ok(Airspace::new(space.air().clone())).into()));
        Self(Mutex::new(self.airspaces().into_iter().map(copy).collect()))
    }
}

/// Filled outside the cache's lock, so that one clearance does not hold up the others.
type Slot = Arc<OnceLock<Result<Arc<Airspace>, AirError>>>;

impl NavVolume {
    /// The air of the level that this volume was baked from, within the bake's bounds, for fliers that keep
    /// `clearance` metres from every surface. Its cells are made by the first call for each clearance.
    ///
    /// # Errors
    /// A clearance that is out of range, or too small for the size of the level, or another level.
    pub fn airspace(&self, level: &Level, clearance: f32) -> Result<Arc<Airspace>, AirError> {
        if !(1e-6..=1e6).contains(&clearance) {
            return Err(AirError::BadClearance(clearance));
        }
        if !self.serves(level) {
            return Err(AirError::WrongLevel);
        }
        let mut known = self.air.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.iter().any(|(other, _)| *other == clearance) {
            // One that a flier holds must go on being updated.
            let is_held = |slot: &Slot| {
                slot.get().is_none_or(|made| made.as_ref().is_ok_and(|it| Arc::strong_count(it) > 1))
            };
            let mut places = 1..;
            known.retain(|(_, slot)| places.next() < Some(REMEMBERED) || is_held(slot));
            known.insert(0, (clearance, Slot::default()));
        }
        let slot = known.iter().find(|(other, _)| *other == clearance).map(|(_, slot)| slot.clone());
        drop(known);
        let make = || Air::new(level, self.bounds, clearance, clearance.max(self.spacing)).map(Airspace::new);
        slot.unwrap_or_default().get_or_init(make).clone()
    }
}

impl Airspace {
    fn new(air: Air) -> Arc<Self> {
        Arc::new(Self { clearance: air.clearance, air: RwLock::new(air) })
    }

    fn air(&self) -> RwLockReadGuard<'_, Air> {
        self.air.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The least distance from every surface, in metres.
    pub fn clearance(&self) -> f32 {
        self.clearance
    }

    fn cell_count(&self) -> usize {
        self.air().tree.numbers.in_use()
    }

    /// A number that rises whenever an update changes it.
    pub fn edition(&self) -> u64 {
        self.air().watcher.edition
    }

    /// Whether, since that edition, the level has changed near enough to `line` to matter to a flight along it.
    pub fn has_changed(&self, since: u64, line: &[Vec3]) -> bool {
        self.air().watcher.has_changed(since, line, ROOMY * self.clearance)
    }

    /// `point` itself if a flier fits there, and otherwise a place near it where one does. For a point on a
    /// face that is the upper side, or else the side with more air. `None` if there is no room nearby.
    pub fn snap(&self, level: &Level, point: Vec3) -> Option<Vec3> {
        self.air().perch_near(level, point, None).filter(|_| point.is_finite()).map(|perch| perch.point)
    }

    /// A place that a flight of at most `radius` metres reaches from `around`, which must be in the air.
    /// `random` decides which. `None` if none was found.
    pub fn pick(&self, level: &Level, around: Vec3, radius: f32, random: u64) -> Option<Vec3> {
        self.air().pick(level, around, radius, random)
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
        let air = self.air();
        let Some(start) = air.perch_at(level, from) else { return Outcome::NoWay };
        let home = air.region_of(&start);
        let goal = air.perch_near(level, to, Some(home)).filter(|goal| air.region_of(goal) == home);
        let Some(goal) = goal else { return Outcome::Partial };
        flight.append(level, self.clearance, air.route(level, start, goal, &mut search.air));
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
