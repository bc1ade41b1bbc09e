//! A set of takes, sorted into steps and a stand, with the features that they are found by.

use std::f32::consts::TAU;
use std::fmt;

use glam::{Quat, Vec3};
use legwork_motion::{Channel, Motion, Title};

use crate::features::{self, Features, HORIZONS, MOST_FEATURES};
use crate::index::Index;
use crate::stand::stand_in;
use crate::step::{Step, steps_of};
use crate::take::Take;

/// The most frames in all the takes of one database: 55 minutes at 30 a second. Each body holds them twice.
pub const MOST_FRAMES: usize = 100_000;
/// In leg lengths a second and radians a second: a loop that goes and turns less than this steps on the spot.
const LEAST_TRAVEL: (f32, f32) = (0.1, 0.3);
/// Likewise for a stride of any other take.
const LEAST_STRIDE: (f32, f32) = (0.25, 0.3);
/// The share by which the speed of a steady step changes within its stride, and the radians a second that it turns.
const STEADY: (f32, f32) = (0.2, 0.45);
/// The directions in which speeds are told apart, the first being forwards.
pub(crate) const SECTORS: usize = 8;
/// Steady steps up to this many times the slowest are its usual walk.
const USUAL: f32 = 1.35;

/// Why there is no database.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DatabaseError {
    /// The takes have more than [`MOST_FRAMES`] frames in all.
    #[error("the takes have over {MOST_FRAMES} frames in all")]
    TooLarge,
    /// No take has a step.
    #[error("no take walks or runs")]
    NoSteps,
    /// The signature is missing.
    #[error("it is not a database of moves")]
    NotADatabase,
    /// Holds the version of a file that this build cannot read.
    #[error("it is a database of moves of version {0}, which this release cannot read")]
    Version(u32),
    /// The checksum does not match, or what it covers makes no sense.
    #[error("the database of moves is damaged or cut short")]
    Damaged,
}

/// What a database does with a take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Use {
    /// It walks or runs by some of its steps.
    Steps,
    /// It loops it, and walks or runs by that.
    Loop,
    /// It stands by it.
    Stand,
    /// Left out: its name says that it is a jump, an attack or the like.
    Action,
    /// Left out: it has another number of legs than most takes that step.
    OtherBody,
    /// Left out: it has no whole step of a walk or run, and is not the plainest stand.
    Stepless,
}

impl Use {
    /// Whether the take is in the database.
    pub fn is_used(self) -> bool {
        matches!(self, Self::Steps | Self::Loop | Self::Stand)
    }
}

impl fmt::Display for Use {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Steps => "steps",
            Self::Loop => "a loop",
            Self::Stand => "the stand",
            Self::Action => "named as an action",
            Self::OtherBody => "another number of legs",
            Self::Stepless => "no whole step",
        })
    }
}

/// The steps of a set of clips and of their mirror images, and a stand. It is tied to no body, and its lengths are
/// leg lengths.
#[derive(Clone, PartialEq)]
pub struct Database {
    pub(crate) takes: Vec<Take>,
    pub(crate) stand: Option<Take>,
    pub(crate) uses: Vec<(String, Use)>,
    pub(crate) steps: Vec<Step>,
    pub(crate) features: Vec<Features>,
    pub(crate) standing: Features,
    /// One for the steps of each leg.
    pub(crate) indices: Vec<Index>,
    /// The slowest and fastest steady step in each direction that has any.
    pub(crate) speeds: [Option<[f32; 2]>; SECTORS],
    usual: Vec3,
    pub(crate) turns_on_the_spot: bool,
}

/// Leaves out the frames, which run to megabytes.
impl fmt::Debug for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Database").field("uses", &self.uses).finish_non_exhaustive()
    }
}

pub(crate) fn sector(way: Vec3) -> usize {
    ((libm::atan2f(way.x, way.z) / TAU * SECTORS as f32).round() as i32).rem_euclid(SECTORS as i32) as usize
}

/// Those of a take that go somewhere. Hops count only where `may_hop`.
fn travelling_steps(take: &Take, may_hop: bool) -> Vec<Step> {
    let (whole, duration) = (take.motion.travel()[take.last_frame()], take.motion.duration());
    let goes = whole.position.length() > LEAST_TRAVEL.0 * duration
        || whole.rotation.angle_between(Quat::IDENTITY) > LEAST_TRAVEL.1 * duration;
    let mut steps = if goes || !take.is_loop { steps_of(take) } else { Vec::new() };
    // A change of pose, or a shift of the feet in an idle, has steps too, but no two in a row that get anywhere.
    let strides = |step: &Step| {
        let turn = step.turn(take);
        step.velocity.length() > LEAST_STRIDE.0 || turn > LEAST_STRIDE.1 * step.stride_time
    };
    if !take.is_loop
        && !steps.iter().any(|step| strides(step) && step.next.is_some_and(|next| strides(&steps[next])))
    {
        steps.clear();
    }
    let kept = Vec::from_iter((0..steps.len()).filter(|&at| may_hop || !steps[at].is_hop));
    let renumbered = |&at: &usize| Step {
        next: steps[at].next.and_then(|next| kept.binary_search(&next).ok()),
        ..steps[at]
    };
    kept.iter().map(renumbered).collect()
}

impl Database {
    /// Sorts `motions` into what walks or runs, what stands, and what is left out. They may be from any skeletons.
    /// Loops are closed, and marker glitches mended.
    pub fn build(motions: &[Motion]) -> Result<Self, DatabaseError> {
        if motions.iter().map(Motion::frame_count).sum::<usize>() > MOST_FRAMES {
            return Err(DatabaseError::TooLarge);
        }
        let prepare = |motion: &Motion| {
            let take = Take::prepare(motion);
            // Too short to hold two whole swings, it may still hold a cycle.
            let is_short = steps_of(&take).len() < if take.is_loop { 1 } else { 2 };
            let cycle = is_short.then(|| Take::cycle_of(&take.motion)).flatten();
            cycle.filter(|cycle| !travelling_steps(cycle, false).is_empty()).unwrap_or(take)
        };
        let all: Vec<Take> = motions.iter().map(prepare).collect();
        let is_action = |take: &Take| Title::of(take.motion.name()).names_an_action();
        // A bird may only hop, and a set's only walk may be called `crawl`.
        let stepping = |(may_hop, may_act): (bool, bool)| {
            let steps = |take: &Take| {
                (may_act && take.is_loop || !is_action(take))
                    && !travelling_steps(take, may_hop && take.is_loop).is_empty()
            };
            Some((may_hop, Vec::from_iter(all.iter().map(steps)))).filter(|found| found.1.contains(&true))
        };
        let (may_hop, steps) = [(false, false), (true, false), (true, true)]
            .into_iter()
            .find_map(stepping)
            .ok_or(DatabaseError::NoSteps)?;
        let mut counts = Vec::from_iter(all.iter().zip(&steps).filter(|it| *it.1).map(|it| it.0.leg_count()));
        counts.sort_unstable();
        let legs = counts.chunk_by(usize::eq).max_by_key(|alike| alike.len()).map_or(0, |alike| alike[0]);

        let may_stand = |(_, take): &(usize, &Take)| take.leg_count() == legs && !is_action(take);
        let stands =
            all.iter().enumerate().filter(may_stand).filter_map(|(at, take)| Some((at, stand_in(take)?)));
        let stand = stands.min_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let (mut takes, mut uses) = (Vec::new(), Vec::new());
        for (at, (take, steps)) in all.into_iter().zip(steps).enumerate() {
            let used = match steps {
                true if take.leg_count() != legs => Use::OtherBody,
                true if take.is_loop => Use::Loop,
                true => Use::Steps,
                false if stand.as_ref().is_some_and(|stand| stand.0 == at) => Use::Stand,
                false if is_action(&take) => Use::Action,
                false => Use::Stepless,
            };
            uses.push((take.motion.name().to_owned(), used));
            takes.extend(matches!(used, Use::Loop | Use::Steps).then_some(take));
        }
        Self::index(takes, stand.map(|stand| stand.1.0), uses, may_hop)
    }

    /// From takes that have been chosen and made ready.
    pub(crate) fn index(
        takes: Vec<Take>,
        stand: Option<Take>,
        uses: Vec<(String, Use)>,
        may_hop: bool,
    ) -> Result<Self, DatabaseError> {
        let (mut steps, mut features) = (Vec::new(), Vec::new());
        for (index, take) in takes.iter().enumerate() {
            let own = travelling_steps(take, may_hop && take.is_loop);
            for is_mirrored in [false, true] {
                let (first, leg) = (steps.len(), |leg| if is_mirrored { take.opposite(leg) } else { leg });
                for step in &own {
                    let (mut row, path) =
                        ([0.0; MOST_FEATURES], HORIZONS.map(|time| take.travel(step.start, time)));
                    features::write_path(&path, features::velocities(&path), is_mirrored, &mut row);
                    features::write_pose(take, step.start, is_mirrored, &mut row);
                    features.push(row);
                    steps.push(Step {
                        reel: 2 * index + usize::from(is_mirrored),
                        leg: leg(step.leg),
                        next_leg: leg(step.next_leg),
                        next: step.next.map(|next| first + next),
                        velocity: step.velocity * features::side(is_mirrored),
                        velocities: step.velocities.map(|velocity| velocity * features::side(is_mirrored)),
                        ..*step
                    });
                }
            }
        }
        if steps.is_empty() {
            return Err(DatabaseError::NoSteps);
        }
        let legs = takes[0].leg_count();
        let of_leg = |leg: usize| {
            let mut ids = Vec::from_iter((0..steps.len()).filter(|&id| steps[id].leg == leg));
            // By speed, which tells steps apart best, so that most boxes are far from any one query.
            ids.sort_by(|&a, &b| steps[a].velocity.length().total_cmp(&steps[b].velocity.length()));
            Index::new(&features, ids, features::width(legs))
        };
        let (indices, standing) = ((0..legs).map(of_leg).collect(), features::standing(&features));
        let (speeds, usual, turns_on_the_spot) = Default::default();
        let mut database =
            Self { takes, stand, uses, steps, features, standing, indices, speeds, usual, turns_on_the_spot };
        database.turns_on_the_spot = database.steps.iter().any(|step| database.is_pivot(step));
        database.measure_speeds();
        Ok(database)
    }

    fn measure_speeds(&mut self) {
        let has_steady = self.steps.iter().any(|step| self.is_steady(step));
        let steady = self.steps.iter().filter(|step| !has_steady || self.is_steady(step));
        let mut steady: Vec<Vec3> = steady.map(|step| step.velocity).collect();
        steady.sort_by(|a, b| a.length().total_cmp(&b.length()));
        for &velocity in &steady {
            self.speeds[sector(velocity)].get_or_insert([velocity.length(); 2])[1] = velocity.length();
        }
        let main = if self.speeds[0].is_some() { 0 } else { sector(steady[steady.len() - 1]) };
        steady.retain(|&velocity| sector(velocity) == main);
        let usual = steady.partition_point(|velocity| velocity.length() <= USUAL * steady[0].length()) / 2;
        let speed = steady[usual].length().max(LEAST_TRAVEL.0);
        self.usual = Quat::from_rotation_y(main as f32 * TAU / SECTORS as f32) * Vec3::Z * speed;
    }

    /// Whether a step goes straight on at one speed.
    pub(crate) fn is_steady(&self, step: &Step) -> bool {
        let (take, speed) = (&self.takes[step.reel / 2], step.velocity.length());
        let turn = step.turn(take);
        let keeps = |time: f32| (take.velocity(step.start + time).length() - speed).abs() < STEADY.0 * speed;
        speed > LEAST_TRAVEL.0 && turn < STEADY.1 * step.stride_time && keeps(0.0) && keeps(step.stride_time)
    }

    /// The name of each take that it was built from, in order, with what became of that.
    pub fn uses(&self) -> impl ExactSizeIterator<Item = (&str, Use)> {
        self.uses.iter().map(|(name, used)| (name.as_str(), *used))
    }

    /// The takes that are named as a walk or a run, and in which it found no whole step.
    pub fn unread_gaits(&self) -> impl Iterator<Item = &str> {
        self.uses()
            .filter(|&(name, used)| used == Use::Stepless && Title::of(name).names_a_gait())
            .map(|(name, _)| name)
    }

    /// The number of legs that its takes have.
    pub fn legs(&self) -> usize {
        self.indices.len()
    }

    /// Its leg lengths are from hip to ankle. This is how many of them make a leg from hip to tip, on average over
    /// the bodies of its takes.
    pub fn hip_to_tip(&self) -> f32 {
        let feet = self.takes.iter().flat_map(|take| take.motion.channels()).map(Channel::foot_length);
        1.0 + feet.sum::<f32>() / (self.takes.len() * self.legs()) as f32
    }

    /// The velocity of its usual walk, in leg lengths a second. It is forwards unless no take goes that way.
    pub fn usual_velocity(&self) -> Vec3 {
        self.usual
    }

    /// The slowest and the fastest of the steady steps that go roughly along `way`, which is in the body's own
    /// space, in leg lengths a second. `None` if none does.
    pub fn speeds(&self, way: Vec3) -> Option<[f32; 2]> {
        self.speeds[sector(way)]
    }
}
