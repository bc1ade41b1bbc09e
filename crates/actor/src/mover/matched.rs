//! Motion matching as a mover.
//!
//! The root is driven and the feet are placed just as for steered clips, so it goes where it is told. The matcher
//! only chooses, step by step, the take that is most like what the drive is about to do.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_footing::{Course, Footing, Future, Steps};
use legwork_gait::FootState;
use legwork_matching::{Matcher, Moves, Place};
use legwork_motion::Wrap;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::eased;
use legwork_skeleton::{Frame, Remainder};
use legwork_surface::Surface;

use super::Corridor;
use super::clips::Steered;
use crate::Scratch;
use crate::drive::{Drive, MOST_PACE, Pacing, SHUFFLE, pace_for};
use crate::foot::{PHASES_TRIED, planted_ankle, unlikeness};
use crate::spring::Spring;
use crate::transition::Cut;

/// In seconds of a take: the lag with which a cut dies away. Most of it is gone within a running step.
const CUT_LAG: f32 = 0.14;
/// In seconds: the lags with which pace and vigour follow the speed.
const PACE_LAG: f32 = 0.1;
const VIGOUR_LAGS: (f32, f32) = (0.12, 0.3);
/// In leg lengths a second: a take slower than this is starting or stopping, and its speed says little.
const SLOW: f32 = 0.4;
/// In strides: a still body whose feet have stayed down for this long has had the chance to move each of them.
const SETTLED: f32 = 2.0;
/// A share of the stand or of the steps that does not show.
const UNSEEN: f32 = 2e-3;
/// In seconds: how far into their stand actors may begin, so that a crowd does not sway as one.
const STAND_SPREAD: f64 = 60.0;

/// What any number of actors that walk by [`Mover::Moves`](crate::Mover::Moves) share.
#[derive(Clone, Debug)]
pub struct Repertoire {
    moves: Moves,
    footing: Footing,
}

impl Repertoire {
    /// Feet are placed on the level, and come to rest as they are in the moves' stand.
    pub fn new(moves: Moves) -> Self {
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
        let (matcher, cut, steps, vigour, calm, remainder) = Default::default();
        let (clock, mut posture) = (
            STAND_SPREAD * fastrand::Rng::with_seed(seed).f64(),
            Posture::rest(repertoire.moves.solver().rig()),
        );
        repertoire.moves.sample_stand(clock, &mut posture);
        let drive = Drive::standing();
        Self { repertoire, matcher, cut, drive, steps, vigour, clock, calm, root, remainder, posture }
    }

    /// Puts it somewhere else at once, at rest.
    pub fn stand(&mut self, root: Frame) {
        (self.root, self.drive) = (root, Drive::standing());
        (self.matcher, self.steps, self.vigour, self.calm) = Default::default();
        self.cut.clear();
    }

    /// Takes over a body at `root`, with its velocity and its feet, from the place in a stride that is most like theirs.
    pub fn resume(&mut self, surface: &dyn Surface, root: Frame, velocity: Vec3, given: &[FootState]) {
        self.stand(root);
        let Repertoire { moves, footing } = &*self.repertoire;
        let (database, own) = (moves.database(), root.rotation.conjugate() * velocity.with_y(0.0));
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
        let (pace, vigour) = self.keeping_up(&best.0);
        (self.drive.pace, self.vigour) = (pace, Spring::at(vigour));
        moves.sample(best.0.place(database), &mut self.posture);
        let planted = |chain: usize| planted_ankle(moves.solver(), given, chain);
        self.steps = footing.resume(surface, root, &self.posture, planted);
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
        Pacing {
            velocity: usual.normalize_or(Vec3::Z) * speed.min(fastest(usual)).max(usual.length() * scale),
            stride_time: self.matcher.map_or(1.0, |matcher| matcher.stride_time(database)),
            share: 1.0,
            aside: if fastest(way) == fastest(usual) { 0.0 } else { fastest(way) },
        }
    }

    /// The pace and the vigour with which its take suits the speed that it is driven at.
    fn keeping_up(&self, matcher: &Matcher) -> (f32, f32) {
        let (database, scale) = (self.repertoire.moves.database(), self.repertoire.moves.scale());
        let (own, way) = (matcher.velocity(database), self.drive.way(database.usual_velocity()));
        let (speed, slow) = (self.drive.speed / scale, SLOW.min(database.usual_velocity().length()));
        let pace = pace_for((speed + slow) / (own.length() + slow)).min(MOST_PACE);
        // A take suits only the part of the speed that goes its way. The rest is a shuffle.
        let suited = if own.length() > slow { own.normalize().dot(way.normalize_or_zero()) } else { 1.0 };
        (pace, eased(speed * suited / (own.length().max(slow) * pace * SHUFFLE)))
    }

    /// Moves the matcher on, and starts or ends it.
    fn choose(&mut self, dt: f32, scratch: &mut Scratch) {
        let (moves, drive) = (&self.repertoire.moves, &self.drive);
        let path = |time: f32| {
            let root = drive.ahead(Frame::IDENTITY, time);
            Frame::new(root.position / moves.scale(), root.rotation)
        };
        let (database, seconds) = (moves.database(), dt * drive.pace);
        let was_calm = self.calm > 0.0 || self.matcher.is_none();
        self.calm = if drive.is_still() && !self.steps.is_swinging() { self.calm + dt } else { 0.0 };
        self.cut.advance(seconds / CUT_LAG);
        let left = if was_calm && !drive.is_still() {
            let before = self.matcher.replace(Matcher::from_stand(database, path));
            before.map(|matcher| matcher.place(database).after(seconds))
        } else {
            self.matcher.as_mut().and_then(|matcher| matcher.advance(database, seconds, path))
        };
        let Some(matcher) = self.matcher else { return };
        if let Some(left) = left {
            self.cut.begin(&mut self.posture, &mut scratch.channels, |is_old, lags, posture| {
                let place = if is_old { left } else { matcher.place(database) };
                moves.sample(place.after(lags * CUT_LAG), posture);
            });
        }
        if self.calm * drive.pace > SETTLED * matcher.stride_time(database) && self.vigour.value < UNSEEN {
            (self.matcher, self.vigour) = Default::default();
            self.cut.clear();
        }
    }

    /// Writes the posture that its takes give, before its feet are placed.
    fn sample(&mut self, spare: &mut Posture) {
        let (moves, posture) = (&self.repertoire.moves, &mut self.posture);
        let Some(matcher) = self.matcher else { return moves.sample_stand(self.clock, posture) };
        let (replay, time, wrap) = moves.replay(matcher.place(moves.database()));
        replay.sample_chords(time, wrap, posture);
        self.cut.apply(posture);
        if self.vigour.value > 1.0 - UNSEEN {
            return posture.normalize();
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

    fn speed(&self) -> f32 {
        self.drive.speed
    }

    fn steer_within(&mut self, surface: &dyn Surface, corridor: &Corridor, dt: f32, scratch: &mut Scratch) {
        let pacing = self.pacing(corridor.steering.velocity.length().max(self.drive.speed));
        let around = (surface, self.repertoire.moves.solver().rig(), &self.steps);
        let moved = self.drive.step(self.root, (&corridor.steering, corridor.fences), &pacing, around, dt);
        self.root = Frame::new(self.remainder.add(self.root.position, moved.position), moved.rotation);
        self.clock += f64::from(dt);
        self.choose(dt, scratch);
        if let Some(matcher) = &self.matcher {
            let (pace, vigour) = self.keeping_up(matcher);
            self.drive.pace += (pace - self.drive.pace) * (1.0 - libm::expf(-dt / PACE_LAG));
            // It takes longer to settle than to set off.
            let lag = if vigour > self.vigour.value { VIGOUR_LAGS.0 } else { VIGOUR_LAGS.1 };
            self.vigour.follow(vigour, dt / lag);
            self.vigour.value = self.vigour.value.clamp(0.0, 1.0);
        }
        let spare = scratch.posture.get_or_insert_with(|| self.posture.clone());
        self.sample(spare);

        let (Repertoire { moves, footing }, drive, root) = (&*self.repertoire, &self.drive, self.root);
        let ahead = |time| drive.ahead(root, time);
        let mut course = Course::new(surface, &ahead);
        (course.pace, course.vigour, course.is_still) = (drive.pace, self.vigour.value, drive.is_still());
        course.is_in_the_open = corridor.is_in_the_open;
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
        replay.sample(time, wrap, self.posture);
        // Nothing is known beyond a take's end. A foot that is still up lands there, and a stance ends.
        if wrap == Wrap::Hold && time > replay.duration() {
            let is_first = !std::mem::replace(&mut self.has_ended, true);
            self.posture.goals.iter_mut().for_each(|goal| goal.contact = f32::from(is_first));
        }
        (replay.travel(time - f64::from(dt), time, wrap), self.posture)
    }
}
