//! One body's place in a database, and the search that moves it (Clavet 2016).

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use crate::Database;
use crate::features::{self, Features, HORIZONS, PATH, Path};
use crate::index::distance;

/// What a cut costs, as a squared distance between features. Without it, like takes would flicker.
const CUT: f32 = 0.03;
/// A path that ends at this share of its top speed, or turns by this many radians, needs steps to go on.
const GOES_ON: (f32, f32) = (0.7, 0.4);
/// In leg lengths a second: slower than this, a path has no direction.
const CRAWL: f32 = 0.02;
/// The share of a step that a cut may skip.
const MOST_SKIPPED: f32 = 0.6;
/// The most steps that one call passes, which bounds the work of a very long time step.
const MOST_STEPS: usize = 8;

/// A moment of one take, or of its mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub(crate) reel: usize,
    pub(crate) time: f32,
}

impl Place {
    /// So many seconds on in the same take.
    #[must_use]
    pub fn after(self, seconds: f32) -> Self {
        Self { time: self.time + seconds, ..self }
    }
}

/// Where one body is in a [`Database`]: all the state that matching needs.
///
/// It searches whenever a foot is about to lift, and only among the steps that lift the same foot. A `path` gives
/// where the body should be in so many seconds, as seen from where it is now, in its leg lengths.
///
/// # Panics
/// Its methods may panic with another database than the one that it was started in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matcher {
    step: usize,
    /// Seconds of the take since that began.
    clock: f32,
}

impl Matcher {
    /// At the step that best sets off along `path` from a stand.
    pub fn from_stand(database: &Database, path: impl Fn(f32) -> Frame) -> Self {
        let mut query = database.standing;
        write_query(database, &path, &mut query);
        let step = nearest(database, &query[..features::width(database.legs())]);
        Self { step, clock: entry(database, step, |_| 0.0) }
    }

    /// At the step that best follows `path`, for a body that is already under way.
    pub fn under_way(database: &Database, path: impl Fn(f32) -> Frame) -> Self {
        let mut query = database.standing;
        write_query(database, &path, &mut query);
        Self { step: nearest(database, &query[..PATH]), clock: 0.0 }
    }

    /// Plays on by so many seconds of its takes. If it cuts, it gives the place that it would have come to
    /// without, which is what to blend from. It allocates nothing.
    pub fn advance(
        &mut self,
        database: &Database,
        seconds: f32,
        path: impl Fn(f32) -> Frame,
    ) -> Option<Place> {
        self.clock += if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let (uncut, mut has_cut) = (self.place(database), false);
        for _ in 0..MOST_STEPS {
            let step = &database.steps[self.step];
            if self.clock < step.duration {
                return has_cut.then_some(uncut);
            }
            let mut query = database.standing;
            write_query(database, &path, &mut query);
            let (take, end) = (&database.takes[step.reel / 2], step.start + step.duration);
            features::write_pose(take, end, step.reel % 2 == 1, &mut query);
            let query = &query[..features::width(database.legs())];
            let limit = step.next.map_or(f32::MAX, |next| distance(query, &database.features[next]) - CUT);
            let better = database.indices[step.next_leg].nearest(query, limit).map(|found| found.0);
            self.step = better.or(step.next).unwrap_or_else(|| nearest(database, query));
            self.clock -= step.duration;
            if Some(self.step) != step.next {
                self.clock += entry(database, self.step, |leg| take.aloft(leg, step.reel % 2 == 1, end));
                has_cut = true;
            }
        }
        self.clock = 0.0;
        Some(uncut)
    }

    /// What it shows now.
    pub fn place(&self, database: &Database) -> Place {
        let step = &database.steps[self.step];
        Place { reel: step.reel, time: step.start + self.clock }
    }

    /// The name of the take that it plays, and whether that is mirrored.
    pub fn take<'a>(&self, database: &'a Database) -> (&'a str, bool) {
        let reel = database.steps[self.step].reel;
        (database.takes[reel / 2].motion.name(), reel % 2 == 1)
    }

    /// The [coming](crate::COMING) velocity of its take, in the body's own space and in leg lengths a second.
    pub fn velocity(&self, database: &Database) -> Vec3 {
        let step = &database.steps[self.step];
        step.velocities[0].lerp(step.velocities[1], self.clock / step.duration)
    }

    /// The seconds of its take that a stride lasts now.
    pub fn stride_time(&self, database: &Database) -> f32 {
        database.steps[self.step].stride_time
    }
}

/// The seconds of a step that a cut to it skips, where `aloft` gives how long a leg has yet to land. A walk has its
/// other foot down as one lifts, and a run has not. Unless that flight is skipped, a foot that has landed hops.
fn entry(database: &Database, step: usize, aloft: impl Fn(usize) -> f32) -> f32 {
    let step = &database.steps[step];
    let flight = database.takes[step.reel / 2].aloft(step.next_leg, step.reel % 2 == 1, step.start);
    (flight - aloft(step.next_leg)).min(MOST_SKIPPED * step.duration).max(0.0)
}

/// Among the steps of every leg.
fn nearest(database: &Database, query: &[f32]) -> usize {
    let best = |best: (usize, f32), index: &crate::index::Index| index.nearest(query, best.1).unwrap_or(best);
    database.indices.iter().fold((0, f32::MAX), best).0
}

/// Asks for what the set has. Left as they are, a dawdle, a turn on the spot and a way that no take goes would all
/// be nearest to the last step of a stop, and the body would halt over and over.
fn write_query(database: &Database, path: &impl Fn(f32) -> Frame, query: &mut Features) {
    let path: Path = HORIZONS.map(path);
    let mut velocities = features::velocities(&path);
    let (end, usual) = (path[path.len() - 1].rotation, database.usual_velocity());
    let fastest = velocities.into_iter().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    let top = fastest.length();
    let mut way = if top > CRAWL { fastest } else { usual };
    if database.speeds(way).is_none() {
        let swing = Quat::from_rotation_y(libm::atan2f(way.cross(usual).y, way.dot(usual)));
        (velocities, way) = (velocities.map(|velocity| swing * velocity), usual);
    }
    let goes_on = velocities[velocities.len() - 1].length() > (GOES_ON.0 * top).max(CRAWL);
    let turns = end.angle_between(Quat::IDENTITY) > GOES_ON.1;
    if goes_on || (turns && !database.turns_on_the_spot) {
        let lack = (database.speeds(way).map_or(0.0, |speeds| speeds[0]) - top).max(0.0);
        velocities = velocities.map(|velocity| velocity + way.normalize_or_zero() * lack);
    }
    features::write_path(&path, velocities, false, query);
}
