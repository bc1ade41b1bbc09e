//! A walking body: its state, and what a game may ask of it.

mod advance;
mod backing;
mod bumpers;
mod headway;
mod place;
mod posture;
mod range;
mod resume;
mod senses;
mod steps;
#[cfg(test)]
mod tests;
mod trial;

use std::cell::Cell;
use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_ik::lanes::WIDEST;
use legwork_posture::{Posture, prefetch};
use legwork_skeleton::{Frame, Remainder};
use legwork_surface::{Patch, Surface};

use senses::Senses;

use crate::carriage::Twist;
use crate::clock::Clock;
use crate::context::{Context, Tuning};
use crate::ground::Ground;
use crate::idle::Idle;
use crate::leg::{Leg, Next, Phase};
use crate::sway::Sway;
use crate::trail::Trail;
use crate::{Body, Fence, Gait, GaitError, GaitSettings, Place, Refusal, Steering};

/// The longest step of the simulation, in beats. A longer frame is split.
const LONGEST_STEP: f32 = 0.125;
/// The most steps that one frame is split into; after a long hitch the walker loses time instead.
const MOST_STEPS: f32 = 32.0;
/// A step that is shorter than the next by more than this factor tells little of a leg's speed but rounding.
const MOST_RESCALED: f32 = 16.0;
/// The level within these distances of the body is cached, and must be, in leg lengths beyond the feet.
const PATCH_RADIUS: f32 = 1.25;
const PATCH_NEEDED: f32 = 0.75;

thread_local! {
    /// Room for what legs try, which a whole crowd shares. It carries nothing from one step to the next.
    static NEXT: Cell<Vec<Next>> = const { Cell::new(Vec::new()) };
}

/// One foot in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FootState {
    /// Whether its contact point stands on the level. A flat foot's comes down a moment after its heel.
    pub planted: bool,
    /// Whether it came down in the last step: the moment for a sound or a puff of dust.
    pub landed: bool,
    /// Its contact point.
    pub position: Vec3,
    /// Its turn from rest, in the level. It says nothing of a pointed foot.
    pub rotation: Quat,
    /// The normal of the surface that it stands on or is going to.
    pub normal: Vec3,
}

/// Everything about a walker that a step changes.
#[derive(Clone, Debug)]
struct State {
    /// The leading segment, before sway.
    carriage: Frame,
    remainder: Remainder,
    twist: Twist,
    sway: Sway,
    idle: Idle,
    /// Each segment as shown, and as last tried.
    segments: Box<[Frame]>,
    tried: Box<[Frame]>,
    trail: Trail,
    legs: Box<[Leg]>,
    /// Each foothold relative to its part, if that moves. Empty until one does.
    on_parts: Box<[Option<Frame>]>,
    clock: Clock,
    ground: Ground,
    senses: Senses,
    /// The rise over the run of the ground that a biped is coming to, eased. Below zero it goes down.
    grade: f32,
    /// The wanted speed, eased, and the way it was last asked to go.
    speed: f32,
    direction: Vec3,
    /// Whether a long body is going tail first.
    is_backing: bool,
    /// What an upright body has gathered of that, in its own space.
    momentum: Vec3,
    /// From 0 at rest to 1 under way, eased.
    effort: f32,
    /// The height that a roof allows, and how much lower reach needs it.
    height: f32,
    sag: f32,
    /// The lowest height that a roof has lately allowed, and the metres for which it keeps to that.
    ducking: (f32, f32),
    /// The share of its wanted movement that the legs lately allowed.
    throttle: f32,
    /// Where it last made headway, and how long ago.
    headway: Frame,
    stalled: f32,
    /// Set once its carriage and its feet have come to rest. It then only idles, and cannot tremble.
    asleep: bool,
}

/// A body that walks on its own legs.
///
/// Its legs carry it: it slows or waits while a planted foot would run out of reach or a bone would
/// touch the level.
#[derive(Clone, Debug)]
pub struct Walker {
    body: Arc<Body>,
    settings: GaitSettings,
    tuning: Tuning,
    state: State,
    patch: Patch,
    posture: Posture,
    /// Where that is.
    root: Frame,
    /// The length of its last step, in seconds.
    step_time: f32,
}

impl Walker {
    /// Stands `body` at `place`. The seed decides its personality and its first step.
    pub fn new(
        body: Arc<Body>,
        settings: &GaitSettings,
        surface: &dyn Surface,
        place: Place,
        seed: u64,
    ) -> Result<Self, GaitError> {
        settings.check(&body)?;
        settings.gait.check(&body)?;
        let mut tuning = Tuning::new(&body, settings);
        let clock = Clock::new(&body, settings, seed);
        tuning.blend(&body, settings, clock.running(), f32::MAX);
        let state = State::new(&body, &tuning, clock, Idle::new(seed));
        let posture = Posture::rest(body.solver.rig());
        let mut walker = Self {
            body,
            settings: settings.clone(),
            tuning,
            state,
            patch: Patch::default(),
            posture,
            root: Frame::IDENTITY,
            step_time: 0.0,
        };
        walker.teleport(surface, place)?;
        Ok(walker)
    }

    /// Stands it at `place` at once, at rest.
    pub fn teleport(&mut self, surface: &dyn Surface, place: Place) -> Result<(), GaitError> {
        let normal =
            place.normal.try_normalize().filter(|_| place.point.is_finite()).ok_or(GaitError::BadPlace)?;
        self.patch = Patch::default();
        let context = Context { body: &self.body, tuning: &self.tuning, surface, patch: &self.patch };
        self.state.stand_at(context, Place { normal, ..place });
        self.write_posture();
        Ok(())
    }

    /// Takes over a body that something else has been moving, whose origin is at `root`. Planted `feet`, in the
    /// order of the rig's legs, keep their places if they can be reached, and the others go on with their
    /// steps. `dt` is the length of a frame.
    pub fn resume(
        &mut self,
        surface: &dyn Surface,
        root: Frame,
        velocity: Vec3,
        feet: &[FootState],
        dt: f32,
    ) -> Result<(), GaitError> {
        let is_finite = |foot: &FootState| foot.position.is_finite() && foot.rotation.is_finite();
        if !(velocity.is_finite() && feet.len() == self.state.legs.len() && feet.iter().all(is_finite)) {
            return Err(GaitError::BadPlace);
        }
        let (trunk, up) = (&self.body.trunk, root.up());
        let centre = root.transform_point(trunk.segments[0].origin.with_y(0.0) - Vec3::Z * trunk.lead);
        // A body that crouches, or absorbs a landing, has its origin under the ground.
        let reach = up * self.tuning.height;
        let centre = surface.cast(centre + reach, centre - reach).map_or(centre, |hit| hit.point);
        self.teleport(surface, Place::new(centre, up, root.forward()))?;
        let speed = velocity.reject_from_normalized(up).length();
        let context = Context { body: &self.body, tuning: &self.tuning, surface, patch: &self.patch };
        self.state.clock.settle(context, &self.settings, speed, up.y);
        self.tuning.blend(&self.body, &self.settings, self.state.clock.running(), f32::MAX);
        let context = Context { body: &self.body, tuning: &self.tuning, surface, patch: &self.patch };
        let dt = dt.max(f32::MIN_POSITIVE).min(LONGEST_STEP * self.tuning.beat);
        self.step_time = dt;
        self.state.resume(context, &self.settings, (velocity, feet), self.step_time);
        self.write_posture();
        Ok(())
    }

    /// Changes how it walks, with no jump.
    pub fn set_settings(&mut self, settings: &GaitSettings) -> Result<(), GaitError> {
        settings.check(&self.body)?;
        settings.gait.check(&self.body)?;
        self.tuning = Tuning { cycle: self.tuning.cycle, ..Tuning::new(&self.body, settings) };
        self.settings.clone_from(settings);
        self.state.clock.disorder();
        self.state.senses.rouse();
        Ok(())
    }

    /// How it walks.
    pub fn settings(&self) -> &GaitSettings {
        &self.settings
    }

    /// Folds a leg away for good, by its place among the rig's legs.
    ///
    /// # Errors
    /// If there is no such leg, or fewer than two would be left. Nothing then changes.
    pub fn lose_leg(&mut self, leg: usize) -> Result<(), GaitError> {
        let others = self
            .state
            .legs
            .iter()
            .enumerate()
            .filter(|&(index, other)| index != leg && other.phase != Phase::Lost)
            .count();
        let leg = self.state.legs.get_mut(leg).ok_or(GaitError::NoSuchLeg(leg))?;
        if others < 2 {
            return Err(GaitError::NoLegToSpare);
        }
        leg.enter(Phase::Lost);
        self.state.asleep = false;
        self.state.senses.rouse();
        Ok(())
    }

    /// The legs that it has lost, by their places among the rig's.
    pub fn lost_legs(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.state.legs.len()).filter(|&leg| self.state.legs[leg].phase == Phase::Lost)
    }

    /// Walks for `dt` seconds, and returns the velocity that its legs allowed.
    ///
    /// # Errors
    /// When it has been asked to move for a while and could not. It is then still in a sound pose.
    pub fn step(&mut self, surface: &dyn Surface, steering: &Steering, dt: f32) -> Result<Vec3, Refusal> {
        self.step_within(surface, steering, &[], dt)
    }

    /// As [`step`](Self::step), and it crosses none of the `fences`, whatever it is asked.
    ///
    /// # Errors
    /// Likewise.
    pub fn step_within(
        &mut self,
        surface: &dyn Surface,
        steering: &Steering,
        fences: &[Fence],
        dt: f32,
    ) -> Result<Vec3, Refusal> {
        let steering = steering.finite();
        self.run(surface, dt, |state, context, settings, (dt, _), next| {
            state.walk(context, settings, (&steering, fences), dt, next)
        });
        self.state
            .refusal(Context { body: &self.body, tuning: &self.tuning, surface, patch: &self.patch })
            .map_or(Ok(self.state.twist.linear), Err)
    }

    /// For a game that moves the body itself: puts the character's origin, on the ground between its
    /// feet, at `root`, and lets the legs keep up. A foot that cannot is lifted, and never slides.
    pub fn follow(&mut self, surface: &dyn Surface, root: Frame, dt: f32) {
        if !(root.position.is_finite() && root.rotation.is_finite() && root.rotation.length_squared() > 0.0) {
            return;
        }
        let lead = self.body.trunk.segments[0].origin.with_y(self.tuning.height);
        let target = Frame::new(root.position, root.rotation.normalize()) * Frame::new(lead, Quat::IDENTITY);
        self.run(surface, dt, |state, context, settings, (dt, steps_left), next| {
            state.be_led(context, settings, state.carriage.lerp(target, 1.0 / steps_left), dt, next);
        });
    }

    fn run(
        &mut self,
        surface: &dyn Surface,
        dt: f32,
        mut step: impl FnMut(&mut State, Context, &GaitSettings, (f32, f32), &mut [Next]),
    ) {
        for leg in &mut self.state.legs {
            leg.just_landed = false;
        }
        if !(dt > 0.0 && dt.is_finite()) {
            return;
        }
        self.tuning.blend(&self.body, &self.settings, self.state.clock.running(), dt);
        let longest = LONGEST_STEP * self.tuning.beat;
        let steps = if dt > longest { (dt / longest).ceil().min(MOST_STEPS) } else { 1.0 };
        self.set_step_time((dt / steps).min(longest));
        let radius = |beyond: f32| self.body.foot_radius + beyond * self.body.size;
        let (mut room, lanes) = (NEXT.take(), self.state.legs.len().next_multiple_of(WIDEST));
        room.resize(room.len().max(lanes), Next::BLANK);
        let next = &mut room[..lanes];
        self.posture.prefetch();
        self.patch.keep_up(surface);
        for done in 0..steps as u32 {
            let centre = self.state.carriage.position;
            if !self.patch.covers(centre, radius(PATCH_NEEDED)) {
                if self.patch.ball().is_none() {
                    // The level has changed, or is such that no change can be told.
                    self.state.senses.forget();
                }
                self.patch.refresh(surface, centre, radius(PATCH_RADIUS));
                self.patch.survey();
            }
            let context = Context {
                body: &self.body,
                tuning: &self.tuning,
                surface: &self.patch.over(surface),
                patch: &self.patch,
            };
            step(&mut self.state, context, &self.settings, (self.step_time, steps - done as f32), next);
        }
        NEXT.set(room);
        self.write_posture();
    }

    /// A leg knows its momentum by its travel in the last step. In a shorter one, going as far would double its speed.
    fn set_step_time(&mut self, seconds: f32) {
        let last = std::mem::replace(&mut self.step_time, seconds);
        if last != seconds && last > 0.0 {
            self.state.legs.iter_mut().for_each(|leg| leg.rescale((seconds / last).min(MOST_RESCALED)));
        }
    }

    #[doc(hidden)]
    pub fn prefetch(&self) {
        prefetch(&*self.state.legs);
        prefetch(&*self.state.segments);
        prefetch(&*self.state.tried);
        self.state.clock.prefetch();
    }

    /// What it has cached of the level.
    #[doc(hidden)]
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    /// The body it walks on.
    pub fn body(&self) -> &Arc<Body> {
        &self.body
    }

    /// The character's origin in the level: where to put the model that [`Walker::posture`] poses.
    #[inline]
    pub fn root(&self) -> Frame {
        self.root
    }

    /// The posture, in the space of [`Walker::root`].
    pub fn posture(&self) -> &Posture {
        &self.posture
    }

    /// The centre of its hips.
    pub fn position(&self) -> Vec3 {
        self.state.legs.iter().map(|leg| leg.now.limb.points[0]).sum::<Vec3>() / self.state.legs.len() as f32
    }

    /// The frame of the part that leads the way, without bob or sway. Its +Y is the walker's up and its
    /// +Z the heading, so a velocity turned by it carries on over edges and up walls.
    pub fn carriage(&self) -> Frame {
        self.state.carriage
    }

    /// The gait it is using, which is never [`Gait::Auto`].
    pub fn gait(&self) -> Gait {
        self.state.clock.gait
    }

    /// Each foot, in the order of the rig's legs.
    pub fn feet(&self) -> impl ExactSizeIterator<Item = FootState> + '_ {
        self.state.legs.iter().map(|leg| FootState {
            planted: leg.is_flat(),
            landed: leg.just_landed,
            position: leg.now.limb.foot.position,
            rotation: leg.now.limb.foot.rotation,
            normal: leg.foothold.normal,
        })
    }
}
