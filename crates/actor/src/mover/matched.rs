//! Motion matching as a mover.
//!
//! The root is driven and the feet are placed just as for steered clips, so it goes where it is told. The matcher
//! only chooses, step by step, the take that is most like what the drive is about to do.

use std::sync::Arc;

use glam::{FloatExt, Quat, Vec3};
use legwork_clearance::Clearance;
use legwork_footing::{Course, Footing, Future, Steps};
use legwork_gait::{ArmSwing, FootState};
use legwork_matching::{COMING, Matcher, Moves, Place};
use legwork_motion::Wrap;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::{eased, ramp};
use legwork_skeleton::{Frame, Remainder};
use legwork_surface::{Patch, Surface};

use super::Corridor;
use super::clips::Steered;
use super::corner::Corner;
use crate::Scratch;
use crate::drive::{Bend, Drive, MOST_PACE, Pacing, SHUFFLE, UNSEEN, hurry, pace_for};
use crate::foot::{PHASES_TRIED, planted_ankle, unlikeness};
use crate::goal::take_shape;
use crate::outlook::Outlook;
use crate::spring::Spring;
use crate::transition::Cut;

/// In seconds: the lag with which a cut dies away. Most of it is gone within a running step.
const CUT_LAG: f32 = 0.14;
/// In seconds: the lags with which pace and vigour follow the speed.
const PACE_LAG: f32 = 0.06;
const VIGOUR_LAGS: (f32, f32) = (0.12, 0.3);
/// The longest steps, in the take's own. Captured legs are all but straight at either end of theirs, so a body that
/// takes longer ones sinks into each.
const LONGEST_STRIDE: f32 = 1.03;
/// The least pace with this many radians left to turn. People turn about, and sidle, by short, quick steps.
const PIVOT: (f32, f32) = (1.1, 1.2);
/// Multiplies the rate at which a person turns, which brings it to that of captured corners; and that of a body with
/// more legs, which would leave a foot out of reach.
const AGILITY: (f32, f32) = (0.8, 0.5);
/// In its usual speeds: between these such a body comes to turn freely, since no foot is down for long.
const RUNNING: (f32, f32) = (1.2, 2.5);
/// The share of its speed, or of that of its usual walk, that it gains in a second. Captured starts gain about as much.
const URGE: f32 = 1.1;
/// In metres a second squared: the most that any runner gains.
const HARDEST_URGE: f32 = 4.0;
/// In leg lengths a second: a take slower than this is starting or stopping, and its speed says little.
const SLOW: f32 = 0.4;
/// The share of its usual speed below which it is coming to a halt, and aims its feet at their places in the stand.
const HALTING: f32 = 0.2;
/// In strides: a still body whose feet have stayed down for this long has had the chance to move each of them.
const SETTLED: f32 = 2.0;
/// A captured stop leaves its feet near those of the stand but never on them, and mending that looks like a fidget. A
/// foot that trails is first left to the pace.
const LEEWAY: f32 = 1.9;
/// In seconds: how far into their stand actors may begin, so that a crowd does not sway as one.
const STAND_SPREAD: f64 = 60.0;

/// What any number of actors that walk by [`Mover::Moves`](crate::Mover::Moves) share.
#[derive(Clone, Debug)]
pub struct Repertoire {
    moves: Moves,
    footing: Footing,
}

impl Repertoire {
    /// Feet are placed on the level, and come to rest as they are in the moves' stand. Arms that
    /// a take has none for swing as a gait's do. Any `clearance` is applied to
    /// each frame now, so that no actor pays for it as it plays.
    pub fn new(mut moves: Moves, clearance: Option<&Clearance>) -> Self {
        let (solver, (mut clearing, mut pose)) = (moves.solver().clone(), Default::default());
        let rig = solver.rig();
        let arms = ArmSwing::new(rig);
        moves.edit(|posture, source| {
            if let Some(arms) = arms.as_ref().filter(|_| !source.has_arms) {
                arms.apply(&solver, source.speed, posture);
            }
            clearance.inspect(|clearance| clearance.apply(posture, &mut clearing));
            // An arm that had a goal in some frames only would jump there, since a cut offsets goal and shape apart.
            let has_goal = |posture: &Posture, chain: usize| {
                posture.goals[chain].weight > 0.0 && rig.legs().iter().all(|leg| leg.chain != chain)
            };
            let chains = Vec::from_iter((1..rig.chains().len()).filter(|&chain| has_goal(posture, chain)));
            if !chains.is_empty() {
                solver.solve(posture, &mut pose);
                chains.into_iter().for_each(|chain| take_shape(rig, chain, &pose, posture));
            }
        });
        let mut stand = Posture::rest(moves.solver().rig());
        moves.sample_stand(0.0, &mut stand);
        Self { footing: Footing::new(moves.solver().clone()).standing_as(&stand), moves }
    }

    /// What it was made from.
    pub fn moves(&self) -> &Moves {
        &self.moves
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Matched {
    repertoire: Arc<Repertoire>,
    /// `None` while it stands.
    matcher: Option<Matcher>,
    cut: Cut,
    drive: Drive,
    outlook: Outlook,
    corner: Option<Corner>,
    steps: Steps,
    /// The share of the posture that is the matched take's. The rest is the stand's.
    vigour: Spring<f32>,
    /// In seconds: its time in the stand, and how long it has been still with its feet down.
    clock: f64,
    calm: f32,
    root: Frame,
    remainder: Remainder,
    pub posture: Posture,
}

impl Matched {
    /// Standing at `root`. It is not posed until it is stepped.
    pub fn new(repertoire: Arc<Repertoire>, root: Frame, seed: u64) -> Self {
        let (matcher, cut, steps, vigour, calm, remainder, corner) = Default::default();
        let (clock, mut posture) = (
            STAND_SPREAD * fastrand::Rng::with_seed(seed).f64(),
            Posture::rest(repertoire.moves.solver().rig()),
        );
        repertoire.moves.sample_stand(clock, &mut posture);
        let (drive, outlook) = (Drive::standing(), Outlook::NONE);
        Self {
            repertoire,
            matcher,
            cut,
            drive,
            outlook,
            corner,
            steps,
            vigour,
            clock,
            calm,
            root,
            remainder,
            posture,
        }
    }

    /// Puts it somewhere else at once, at rest.
    pub fn stand(&mut self, root: Frame) {
        (self.root, self.drive, self.outlook) = (root, Drive::standing(), Outlook::NONE);
        (self.matcher, self.steps, self.vigour, self.calm) = Default::default();
        self.cut.clear();
    }

    /// Takes over a body at `root`, with its velocity and its feet, from the place in a stride that is most like theirs.
    pub fn resume(&mut self, surface: &dyn Surface, root: Frame, velocity: Vec3, given: &[FootState]) {
        self.stand(root);
        let Repertoire { moves, footing } = &*self.repertoire;
        let (database, own) = (moves.database(), root.rotation.conjugate() * velocity.with_y(0.0));
        let planted = |chain: usize| planted_ankle(moves.solver(), given, chain);
        if own.length() < HALTING * self.usual_speed() && given.iter().all(|foot| foot.planted) {
            // From the middle of a stride, its first step would be a snatch.
            moves.sample_stand(self.clock, &mut self.posture);
            self.drive = Drive::moving(own, &self.pacing(own.length()));
            self.steps = footing.resume(surface, root, &self.posture, planted);
            return;
        }
        let path = |time: f32| Frame::new(own / moves.scale() * time, Quat::IDENTITY);
        let mut tried = Matcher::under_way(database, path);
        let (interval, mut best) = (tried.stride_time(database) / f32::from(PHASES_TRIED), (tried, f32::MAX));
        for _ in 0..PHASES_TRIED {
            moves.sample(tried.place(database), &mut self.posture);
            let cost = unlikeness(moves.solver(), root, &self.posture, given);
            best = if cost < best.1 { (tried, cost) } else { best };
            tried.advance(database, interval, path);
        }
        self.matcher = Some(best.0);
        self.drive = Drive::moving(own, &self.pacing(own.length()));
        let (pace, vigour) = self.keeping_up(&best.0, own.length());
        (self.drive.pace, self.vigour) = (pace, Spring::at(vigour));
        moves.sample(best.0.place(database), &mut self.posture);
        self.steps = footing.resume(surface, root, &self.posture, planted);
    }

    pub fn prefetch(&self) {
        self.steps.prefetch();
        self.posture.prefetch();
        self.cut.prefetch();
    }

    /// In metres a second.
    pub fn usual_speed(&self) -> f32 {
        self.repertoire.moves.database().usual_velocity().length() * self.repertoire.moves.scale()
    }

    /// How its takes go at about this speed.
    fn pacing(&self, speed: f32) -> Pacing {
        let (database, scale) = (self.repertoire.moves.database(), self.repertoire.moves.scale());
        let usual = database.usual_velocity();
        let fastest = |way: Vec3| database.speeds(way).map_or(0.0, |speeds| speeds[1] * scale);
        let way = self.drive.way(usual);
        let agility = match self.solver().rig().legs().len() {
            ..=2 => AGILITY.0,
            _ => AGILITY.1.lerp(1.0, ramp(RUNNING.0, RUNNING.1, self.drive.speed / self.usual_speed())),
        };
        Pacing {
            velocity: usual.normalize_or(Vec3::Z) * speed.min(fastest(usual)).max(usual.length() * scale),
            stride_time: self.matcher.map_or(1.0, |matcher| matcher.stride_time(database)),
            share: 1.0,
            aside: if fastest(way) == fastest(usual) { 0.0 } else { fastest(way) },
            urge: (URGE * self.drive.speed.max(usual.length() * scale)).min(HARDEST_URGE),
            // Hurried steps mend a foot that is left behind, and a quicker turn would undo that.
            agility: agility * (PIVOT.0 / self.drive.pace).min(1.0),
            bend: Bend::default(),
        }
    }

    /// The pace and the vigour with which its take suits the `speed` that it is about to go at.
    fn keeping_up(&self, matcher: &Matcher, speed: f32) -> (f32, f32) {
        let (database, scale) = (self.repertoire.moves.database(), self.repertoire.moves.scale());
        let (own, way) = (matcher.velocity(database), self.drive.way(database.usual_velocity()));
        let (speed, slow) = (speed / scale, SLOW.min(database.usual_velocity().length()));
        let floor = (slow - speed.min(own.length())).max(0.0);
        let share = (speed + floor) / (own.length() + floor);
        let pivoting = PIVOT.0 * ramp(0.0, PIVOT.1, self.drive.turning());
        let pace = pace_for(share).max(share / LONGEST_STRIDE).max(pivoting);
        // Stairs shorten a step, but do not slow it.
        let pace = if self.drive.is_climbing() { pace.max(1.0) } else { pace };
        // A take suits only the part of the speed that goes its way. The rest is a shuffle.
        let suited = if own.length() > slow { own.normalize().dot(way.normalize_or_zero()) } else { 1.0 };
        (
            (pace * hurry(&self.steps)).min(MOST_PACE),
            eased(speed * suited / (own.length().max(slow) * pace.min(MOST_PACE) * SHUFFLE)),
        )
    }

    /// Moves the matcher on, and starts or ends it. `speed` is what it is about to go at.
    fn choose(&mut self, speed: f32, dt: f32, scratch: &mut Scratch) {
        let (moves, drive) = (&self.repertoire.moves, &self.drive);
        let path = |time: f32| {
            let root = drive.ahead(Frame::IDENTITY, time);
            Frame::new(root.position / moves.scale(), root.rotation)
        };
        let (database, old_pace) = (moves.database(), drive.pace);
        let sets_off = (self.calm > 0.0 || self.matcher.is_none()) && !drive.is_still();
        self.calm = if drive.is_still() && !self.steps.is_swinging() { self.calm + dt } else { 0.0 };
        self.cut.advance(dt / CUT_LAG);
        let left = if sets_off {
            let before = self.matcher.replace(Matcher::from_stand(database, path));
            before.map(|matcher| matcher.place(database).after(dt * old_pace))
        } else {
            self.matcher.as_mut().and_then(|matcher| matcher.advance(database, dt * old_pace, path))
        };
        let Some(matcher) = self.matcher else { return };
        if sets_off || left.is_some() {
            // Its first step is planned at once, so the new take begins at the pace that suits it.
            self.drive.pace = self.keeping_up(&matcher, speed).0;
            self.steps.keep_time(self.drive.pace / old_pace);
        }
        let pace = self.drive.pace;
        if let Some(left) = left {
            self.cut.begin(&mut self.posture, &mut scratch.channels, |is_old, lags, posture| {
                let (place, pace) = if is_old { (left, old_pace) } else { (matcher.place(database), pace) };
                moves.sample(place.after(lags * CUT_LAG * pace), posture);
            });
        }
        if self.calm * pace > SETTLED * matcher.stride_time(database) && self.vigour.value < UNSEEN {
            (self.matcher, self.vigour) = Default::default();
            self.cut.clear();
        }
    }

    /// Writes the posture that its takes give, before its feet are placed.
    fn sample(&mut self, spare: &mut Posture) {
        let (moves, posture) = (&self.repertoire.moves, &mut self.posture);
        let Some(matcher) = self.matcher else { return moves.sample_stand(self.clock, posture) };
        let (replay, time, wrap) = moves.replay(matcher.place(moves.database()));
        replay.sample(time, wrap, posture);
        self.cut.apply(posture);
        if self.vigour.value > 1.0 - UNSEEN {
            if !self.cut.is_over() {
                posture.normalize();
            }
            return;
        }
        moves.sample_stand(self.clock, spare);
        // The take times the steps, however little of it shows.
        for leg in moves.solver().rig().legs() {
            spare.goals[leg.chain].contact = posture.goals[leg.chain].contact;
        }
        posture.blend(spare, 1.0 - self.vigour.value);
    }
}

impl Steered for Matched {
    fn solver(&self) -> &Arc<Solver> {
        self.repertoire.moves.solver()
    }

    fn root(&self) -> Frame {
        self.root
    }

    fn patch(&self) -> Option<&Patch> {
        Some(self.steps.patch())
    }

    fn speed(&self) -> f32 {
        self.drive.speed
    }

    fn steer_within(&mut self, surface: &dyn Surface, corridor: &Corridor, dt: f32, scratch: &mut Scratch) {
        let (size, was_still) = (self.solver().rig().leg_length().unwrap_or(1.0), self.drive.is_still());
        let is_due = self.outlook.ages(dt);
        if is_due {
            self.corner = Corner::find(corridor, self.root.position, size);
        }
        let mut steering = corridor.steering;
        let mut pacing = self.pacing(steering.velocity.length().max(self.drive.speed));
        if let Some(corner) = &mut self.corner {
            if corridor.fences.is_empty() {
                steering.velocity = corner.round(steering.velocity, size);
            }
            pacing.bend = corner.left(steering.velocity, size);
            corner.distance -= self.drive.speed * dt;
        }
        let around = (surface, self.repertoire.moves.solver().rig(), &self.steps);
        let moved = self.drive.step(self.root, (&steering, corridor.fences), &pacing, around, dt);
        self.root = Frame::new(self.remainder.add(self.root.position, moved.position), moved.rotation);
        self.clock += f64::from(dt);
        if is_due || was_still != self.drive.is_still() {
            self.outlook = Outlook::of(&self.drive);
        }

        let speed = self.outlook.speed(0.0, COMING);
        self.choose(speed, dt, scratch);
        let mut coming_vigour = 0.0;
        if let Some(matcher) = &self.matcher {
            let (pace, vigour) = self.keeping_up(matcher, speed);
            self.drive.pace = self.drive.pace.lerp(pace, 1.0 - libm::expf(-dt / PACE_LAG));
            // It takes longer to settle than to set off.
            let lag = if vigour > self.vigour.value { VIGOUR_LAGS.0 } else { VIGOUR_LAGS.1 };
            self.vigour.follow(vigour, dt / lag);
            (self.vigour.value, coming_vigour) = (self.vigour.value.clamp(0.0, 1.0), vigour);
        }
        let spare = scratch.posture.get_or_insert_with(|| self.posture.clone());
        self.sample(spare);

        let (Repertoire { moves, footing }, drive) = (&*self.repertoire, &self.drive);
        let ahead = self.outlook.ahead(self.root);
        let later = self.outlook.speed(COMING, 2.0 * COMING) / moves.scale();
        coming_vigour *= ramp(0.0, HALTING * moves.database().usual_velocity().length(), later);
        let mut course = Course::new(surface, &ahead);
        // Its feet are aimed for the vigour that it will have when they are down.
        (course.pace, course.vigour, course.is_still) = (drive.pace, coming_vigour, drive.is_still());
        (course.is_in_the_open, course.leeway, course.headway) =
            (corridor.is_in_the_open, LEEWAY, drive.headway);
        if is_due {
            footing.replan(&mut self.steps, &course);
        }
        let present = self.matcher.map(|matcher| matcher.place(moves.database()));
        let mut future = Forecast { moves, present, seconds: 0.0, has_ended: false, posture: spare };
        footing.stride(&mut self.steps, &mut self.root, &course, &mut future, dt, &mut self.posture);
    }
}

/// The take that it plays, run on with no cut.
struct Forecast<'a> {
    moves: &'a Moves,
    present: Option<Place>,
    seconds: f32,
    has_ended: bool,
    posture: &'a mut Posture,
}

impl Future for Forecast<'_> {
    fn rewind(&mut self) {
        (self.seconds, self.has_ended) = (0.0, false);
    }

    fn next(&mut self, dt: f32) -> (Frame, &Posture) {
        self.seconds += dt;
        let Some(present) = self.present else {
            self.moves.sample_stand(0.0, self.posture);
            return (Frame::IDENTITY, self.posture);
        };
        let (replay, time, wrap) = self.moves.replay(present.after(self.seconds));
        replay.sample_only(Some(self.moves.solver().leg_parts()), time, wrap, self.posture);
        // Nothing is known beyond a take's end. A foot that is still up lands there, and a stance ends.
        if wrap == Wrap::Hold && time > replay.duration() {
            let is_first = !std::mem::replace(&mut self.has_ended, true);
            self.posture.goals.iter_mut().for_each(|goal| goal.contact = f32::from(is_first));
        }
        (replay.travel(time - f64::from(dt), time, wrap), self.posture)
    }
}
