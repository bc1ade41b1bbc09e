//! One character that plays clips.

mod lookout;
mod together;

use std::sync::Arc;

use glam::Vec3;
use legwork_clearance::Clearance;
use legwork_footing::{Course, Footing, Future, Ground, Pins, Steps};
use legwork_gait::{FootState, Idle, Steering};
use legwork_motion::{Cadence, Mix, MixScratch, Playhead};
use legwork_posture::{Posture, prefetch};
use legwork_skeleton::{Frame, Remainder};
use legwork_surface::{Clearing, Patch, Surface};

use lookout::Lookout;
use together::Finish;

use crate::drive::{Drive, Pacing};
use crate::foot::{PHASES_TRIED, feet, planted_ankle, unlikeness};
use crate::mover::Corridor;
use crate::outlook::Outlook;
use crate::{LimbGoal, Scratch};

/// In leg lengths: how far above and below itself a player looks for ground. More is a wall or a drop.
const STEP_HEIGHT: f32 = 0.6;
/// In leg lengths: the travel over which the body takes up most of a change in the ground's height,
/// so that a stair is climbed within a step and not in one frame.
const CLIMB_DISTANCE: f32 = 0.2;

/// What any number of [`Player`]s share: a mix, and the corrections made to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Routine {
    /// What is played.
    pub mix: Mix,
    /// Pins planted feet. It must be of the mix's rig.
    pub footing: Option<Footing>,
    /// Keeps limbs out of the body. It must be of the mix's rig.
    pub clearance: Option<Arc<Clearance>>,
}

impl Routine {
    /// With pinned feet, and no clearance, which needs a skin.
    pub fn new(mix: Mix) -> Self {
        Self { footing: Some(Footing::new(mix.solver().clone())), clearance: None, mix }
    }
}

/// A character that plays a [`Routine`], and goes where its clips take it or where it is steered.
///
/// It follows the height of the ground and fits its feet to it. It keeps its height where the ground ends, and
/// stops for walls only while it is steered.
#[derive(Clone, Debug)]
pub struct Player {
    routine: Arc<Routine>,
    playhead: Playhead,
    /// That of the playhead, if it has not changed since it was last steered. A navigator asks for it several times.
    cadence: Option<Cadence>,
    root: Frame,
    remainder: Remainder,
    pins: Pins,
    /// Only while it is being steered.
    steered: Option<Box<(Drive, Steps, Outlook)>>,
    idle: Idle,
    goals: Vec<LimbGoal>,
    posture: Posture,
    /// In metres; zero with no legs.
    leg_length: f32,
    finish: Finish,
    lookout: Lookout,
}

impl Player {
    /// Poses a player whose origin is at `root`. `phase`, from 0 to 1, is how far into its loops it begins.
    pub fn new(
        routine: Arc<Routine>,
        root: Frame,
        phase: f64,
        ground: Ground,
        scratch: &mut Scratch,
    ) -> Self {
        let rig = routine.mix.solver().rig();
        let (posture, leg_length) = (Posture::rest(rig), rig.leg_length().unwrap_or(0.0));
        let (playhead, pins, goals) = (routine.mix.playhead(phase), Pins::default(), Vec::new());
        let (remainder, steered) = Default::default();
        let idle = Idle::new(phase.to_bits() ^ u64::from((root.position.x - root.position.z).to_bits()));
        let mut player = Self {
            routine,
            playhead,
            cadence: None,
            root,
            remainder,
            pins,
            steered,
            idle,
            goals,
            posture,
            leg_length,
            finish: Finish::AtOnce,
            lookout: Lookout::default(),
        };
        player.pose(ground, 0.0, scratch);
        player
    }

    /// Runs on by `dt` seconds. A steady step allocates nothing.
    pub fn step(&mut self, ground: Ground, dt: f32, scratch: &mut Scratch) {
        self.cadence = None;
        if self.steered.take().is_some() {
            self.pins.release();
            self.playhead.set_pace(1.0);
            self.playhead.set_vigour(1.0);
        }
        let travel = self.routine.mix.advance(&mut self.playhead, dt.into());
        self.root.position = self.remainder.add(self.root.position, self.root.rotation * travel.position);
        self.root.rotation = (self.root.rotation * travel.rotation).normalize();
        self.follow(ground, travel.position.length());
        self.pose(ground, dt, scratch);
    }

    /// Runs on by `dt` seconds, going as `steering` says and not as its clips do: their stride and pace
    /// are matched to its speed, and each foot is put where its sole fits. It slows on stairs, and stands
    /// when it is given no velocity. Up is +Y. With a `facing` that is not its way it shuffles sideways or back.
    ///
    /// It sets off from standing, and moves only as far as loops that travel by steps show in its mix.
    pub fn steer(&mut self, surface: &dyn Surface, steering: &Steering, dt: f32, scratch: &mut Scratch) {
        self.steer_within(surface, &Corridor::towards(*steering), dt, scratch);
    }

    /// As [`steer`](Self::steer), and it crosses none of the corridor's fences.
    pub(crate) fn steer_within(
        &mut self,
        surface: &dyn Surface,
        corridor: &Corridor,
        dt: f32,
        scratch: &mut Scratch,
    ) {
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        let Routine { mix, footing, .. } = &*self.routine;
        let Some(cadence) = self.cadence().map(Pacing::from) else {
            return self.step(Ground::Surface(surface), dt, scratch);
        };
        let (drive, steps, outlook) = &mut **self
            .steered
            .get_or_insert_with(|| Box::new((Drive::standing(), Steps::default(), Outlook::NONE)));
        steps.prefetch();
        let was_still = drive.is_still();
        let around = (surface, mix.solver().rig(), &*steps);
        let moved = drive.step(self.root, (&corridor.steering, corridor.fences), &cadence, around, dt);
        self.root = Frame::new(self.remainder.add(self.root.position, moved.position), moved.rotation);
        drive.keep_up(&cadence, steps, dt);
        self.playhead.set_pace(drive.pace);
        self.playhead.set_vigour(drive.shown_vigour());
        mix.advance_in_place(&mut self.playhead, dt.into());
        self.cadence = mix.pacing(&self.playhead);
        mix.sample(&self.playhead, &mut scratch.mixing, &mut self.posture);
        let is_put_off = self.finish.puts_off(dt);
        if let Some(footing) = footing {
            self.idle.apply((mix.solver().rig(), self.leg_length), drive.is_still(), dt, &mut self.posture);
            let is_due = outlook.ages(dt) || was_still != drive.is_still();
            if is_due {
                *outlook = Outlook::of(drive);
            }
            let ahead = outlook.ahead(self.root);
            let mut course = Course::new(surface, &ahead);
            (course.pace, course.vigour, course.is_still) = (drive.pace, drive.vigour, drive.is_still());
            (course.is_in_the_open, course.headway) = (corridor.is_in_the_open, drive.headway);
            if is_due {
                footing.replan(steps, &course);
            }
            let (playhead, posture) =
                scratch.future.get_or_insert_with(|| (self.playhead.clone(), self.posture.clone()));
            let mut future =
                Forecast { mix, present: &self.playhead, playhead, posture, scratch: &mut scratch.mixing };
            let stride = if is_put_off { Footing::place_steps } else { Footing::stride };
            stride(footing, steps, &mut self.root, &course, &mut future, dt, &mut self.posture);
        } else {
            let distance = drive.speed * dt;
            self.follow(Ground::Surface(surface), distance);
        }
        if !is_put_off {
            self.finish(scratch);
        }
    }

    /// What its limbs look at and reach for, applied in order on each step.
    pub fn goals_mut(&mut self) -> &mut Vec<LimbGoal> {
        &mut self.goals
    }

    /// The speed that it is being steered at, in metres a second.
    pub fn speed(&self) -> f32 {
        self.steered.as_ref().map_or(0.0, |steered| steered.0.speed)
    }

    pub(crate) fn prefetch(&self) {
        self.playhead.prefetch();
        self.pins.prefetch();
        self.posture.prefetch();
        self.steered.as_deref().inspect(|&steered| prefetch(steered));
    }

    pub(crate) fn patch(&self) -> Option<&Patch> {
        self.steered.as_ref().map(|steered| steered.1.patch())
    }

    pub(crate) fn routine(&self) -> &Arc<Routine> {
        &self.routine
    }

    pub(crate) fn playhead(&self) -> &Playhead {
        &self.playhead
    }

    /// Whether steering moves it by footholds, which keep up with their ground by themselves.
    pub(crate) fn takes_steps(&self) -> bool {
        self.routine.footing.is_some() && self.cadence().is_some()
    }

    pub(crate) fn cadence(&self) -> Option<Cadence> {
        self.cadence.or_else(|| self.routine.mix.pacing(&self.playhead))
    }

    /// It is not posed again until it is stood or resumed.
    pub(crate) fn replace_routine(&mut self, routine: Arc<Routine>, playhead: Playhead) -> &mut Playhead {
        (self.routine, self.playhead) = (routine, playhead);
        self.playhead_mut()
    }

    /// As [`teleport`](Self::teleport), and it stops.
    pub(crate) fn stand(&mut self, root: Frame) {
        self.teleport(root);
        self.steered
            .iter_mut()
            .for_each(|steered| (steered.0, steered.2) = (Drive::standing(), Outlook::NONE));
    }

    /// Takes over a body at `root`. One that is to be steered goes on with its velocity and its feet, from the
    /// place in a stride that is most like theirs.
    pub(crate) fn resume(
        &mut self,
        surface: &dyn Surface,
        root: Frame,
        steered: Option<(Vec3, &[FootState])>,
        scratch: &mut Scratch,
    ) {
        self.stand(root);
        self.playhead.set_pace(1.0);
        self.playhead.set_vigour(1.0);
        let Some(((velocity, given), cadence)) = steered.zip(self.cadence()) else { return };
        let (Routine { mix, footing, .. }, solver) = (&*self.routine, self.routine.mix.solver());
        let (mut tried, mut best) = (self.playhead.clone(), f32::MAX);
        for _ in 0..PHASES_TRIED {
            mix.sample(&tried, &mut scratch.mixing, &mut self.posture);
            let cost = unlikeness(solver, root, &self.posture, given);
            if cost < best {
                best = cost;
                self.playhead.clone_from(&tried);
            }
            mix.skip(&mut tried, f64::from(PHASES_TRIED).recip());
        }
        let drive = Drive::moving(root.rotation.conjugate() * velocity, &cadence.into());
        self.playhead.set_vigour(drive.vigour);
        mix.sample(&self.playhead, &mut scratch.mixing, &mut self.posture);
        let planted = |chain: usize| planted_ankle(solver, given, chain);
        let steps = footing.as_ref().map(|footing| footing.resume(surface, root, &self.posture, planted));
        self.steered = Some(Box::new((drive, steps.unwrap_or_default(), Outlook::NONE)));
    }

    /// The character's origin in the level.
    pub fn root(&self) -> Frame {
        self.root
    }

    /// Moves or turns it. Planted feet stay pinned, so a small change each step steers it.
    pub fn set_root(&mut self, root: Frame) {
        self.root = root;
    }

    /// Puts it somewhere else at once, and lets go of its feet.
    pub fn teleport(&mut self, root: Frame) {
        self.root = root;
        self.pins.release();
        self.steered.iter_mut().for_each(|steered| steered.1 = Steps::default());
    }

    /// Its place in the mix, to change the weights of its layers.
    pub fn playhead_mut(&mut self) -> &mut Playhead {
        self.cadence = None;
        &mut self.playhead
    }

    /// The posture, in the space of [`Player::root`].
    pub fn posture(&self) -> &Posture {
        &self.posture
    }

    /// Whether each foot is planted, in the order of the rig's legs.
    pub fn planted(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        feet(self.routine.mix.solver()).map(|foot| foot.is_planted(&self.posture))
    }

    /// Rises or sinks towards the ground, having travelled `distance`.
    fn follow(&mut self, ground: Ground, distance: f32) {
        let Ground::Surface(surface) = ground else { return };
        let reach = self.root.rotation * Vec3::Y * STEP_HEIGHT * self.leg_length;
        let (from, to) = (self.root.position + reach, self.root.position - reach);
        // Only a step that is deferred is known to be on the level that was looked at.
        let clearing = if self.finish == Finish::Later { self.lookout.clearing } else { Clearing::default() };
        if distance > 0.0
            && let Some(hit) = clearing.cast(from, to).or_else(|| surface.cast(from, to))
        {
            let share = distance / (distance + CLIMB_DISTANCE * self.leg_length);
            self.root.position += (hit.point - self.root.position) * share;
        }
    }

    fn pose(&mut self, ground: Ground, dt: f32, scratch: &mut Scratch) {
        let Routine { mix, footing, .. } = &*self.routine;
        mix.sample(&self.playhead, &mut scratch.mixing, &mut self.posture);
        if self.finish.puts_off(dt) {
            return;
        }
        if let Some(footing) = footing {
            footing.apply(&mut self.pins, self.root, ground, dt, &mut self.posture);
        }
        self.finish(scratch);
    }

    /// What follows the legs: clearance, and then goals, which may put a hand on the body.
    fn finish(&mut self, scratch: &mut Scratch) {
        if let Some(clearance) = &self.routine.clearance {
            clearance.apply(&mut self.posture, &mut scratch.clearing);
        }
        self.reach(scratch);
    }

    fn reach(&mut self, scratch: &mut Scratch) {
        for goal in &self.goals {
            goal.apply(
                self.routine.mix.solver(),
                self.root,
                self.playhead.time(),
                &mut scratch.pose,
                &mut self.posture,
            );
        }
    }
}

/// A mix played ahead of a playhead, at its own pace and with all of its movement.
struct Forecast<'a> {
    mix: &'a Mix,
    present: &'a Playhead,
    playhead: &'a mut Playhead,
    posture: &'a mut Posture,
    scratch: &'a mut MixScratch,
}

impl Future for Forecast<'_> {
    fn rewind(&mut self) {
        self.playhead.clone_from(self.present);
        // A step is planned for a body that keeps its speed, so the clip must keep walking too.
        self.playhead.hold_fades();
        self.playhead.keep_to_legs();
        self.playhead.set_pace(1.0);
        self.playhead.set_vigour(1.0);
    }

    fn next(&mut self, dt: f32) -> (Frame, &Posture) {
        let travel = self.mix.advance(self.playhead, dt.into());
        self.mix.sample(self.playhead, self.scratch, self.posture);
        (travel, self.posture)
    }

    fn next_in_place(&mut self, dt: f32) -> &Posture {
        self.mix.advance_in_place(self.playhead, dt.into());
        self.mix.sample(self.playhead, self.scratch, self.posture);
        self.posture
    }
}
