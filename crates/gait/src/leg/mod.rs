//! One leg from frame to frame: planted, swinging or held up.
//!
//! A leg first *tries* a new place of the body, and is only moved once every leg has agreed to it. So a
//! pose that was clear of the level is never left for one that is not.

mod abreast;
mod attempt;

use glam::Vec3;
use legwork_skeleton::Frame;
use smallvec::SmallVec;

pub(crate) use abreast::Abreast;
pub(crate) use attempt::Trial;

use crate::body::LegShape;
use crate::context::Context;
use crate::foothold::{Foothold, Step};
use crate::limb::{Crowding, Kept, Limb, Tried};
use crate::math::closing;
use crate::swing::Swing;

/// The time in which a sole comes down after its heel, in beats, at a walk and at a run. It is flat before the other
/// foot of a pair lifts, and a slight strike takes as long, or it would jerk the hip of a straight leg.
const HEEL_ROLL: (f32, f32) = (0.25, 0.15);
/// A leg that is no deeper than this in its margin is hardly crowded.
const BRUSHED: f32 = 0.25;
/// The time constant with which a swing that is late speeds up, in beats.
const HASTE_LAG: f32 = 1.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    Planted,
    Swinging,
    /// In the air with nowhere to go, looking for a foothold.
    #[default]
    Held,
    /// Folded away for good.
    Lost,
}

/// What changes from frame to frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment<Points = Tried> {
    pub limb: Limb<Points>,
    pub crowding: Crowding,
    /// Through the swing, or through the roll from the heel that follows it, from 0 to 1.
    pub progress: f32,
}

impl Moment<Kept> {
    /// Itself again, for a leg that stays as it is.
    pub fn tried(&self) -> Moment {
        Moment { limb: self.limb.tried(), crowding: self.crowding, progress: self.progress }
    }
}

/// The moment that a leg is trying.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Next {
    pub moment: Moment,
    /// Whether that is as [`Abreast`] has left it: smooth, in reach, and with the crowding of the level.
    is_proposed: bool,
    /// Whether the proposal is well apart from those of its neighbours, and whether it was only taken to be clear of the level.
    is_apart: bool,
    is_unchecked: bool,
}

impl Next {
    pub const BLANK: Self = {
        let moment = Moment { limb: Limb::BLANK, crowding: Crowding::NONE, progress: 0.0 };
        Self { moment, is_proposed: false, is_apart: false, is_unchecked: false }
    };

    /// Whether it is a proposal that nothing crowds, so long as its neighbours keep to theirs.
    pub fn is_clear(&self) -> bool {
        self.is_proposed && self.is_apart && self.moment.crowding.depth == 0.0
    }

    /// Drops any proposal.
    pub fn withdraw(&mut self) {
        (self.is_proposed, self.is_unchecked) = (false, false);
    }

    pub fn is_proposed(&self) -> bool {
        self.is_proposed
    }
}

/// Where a leg was a step ago, which gives its momentum.
#[derive(Clone, Debug, Default)]
struct Trace {
    /// All but its hip.
    points: SmallVec<[Vec3; 3]>,
    swivel: f32,
    /// The progress that it has made since.
    pace: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Leg {
    pub phase: Phase,
    /// The one it stands on or is going to.
    pub foothold: Foothold,
    pub swing: Swing,
    pub swing_time: f32,
    pub now: Moment<Kept>,
    before: Trace,
    /// The time since it last changed phase, and since it last searched for a foothold.
    pub age: f32,
    pub since_search: f32,
    /// For how long its swing has been held up.
    pub snagged: f32,
    /// Whether it has refused a move of the body since it landed.
    pub strained: bool,
    /// Whether its pose was only taken to be clear of the level.
    is_unchecked: bool,
    /// Whether anything has crowded it since it last set out on a swing.
    pub was_crowded: bool,
    /// Whether it looked like running out of range before its turn.
    pub is_tight: bool,
    /// Whether it has had its chance to find a better place since the body stopped.
    pub settled: bool,
    pub just_landed: bool,
    /// Whether its last search found no foothold.
    pub found_nothing: bool,
}

impl Leg {
    pub fn is_planted(&self) -> bool {
        self.phase == Phase::Planted
    }

    /// Whether it is planted, and its sole has come down after its heel.
    pub fn is_flat(&self) -> bool {
        self.is_planted() && (self.swing.strike == 0.0 || self.now.progress >= 1.0)
    }

    /// Whether it stands on its foothold, or is on its way there.
    pub fn has_foothold(&self) -> bool {
        matches!(self.phase, Phase::Planted | Phase::Swinging)
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.age, self.snagged, self.strained) = (phase, 0.0, 0.0, false);
        (self.now.progress, self.now.limb.aim, self.before.pace) = (0.0, self.now.limb.foot.position, 0.0);
    }

    pub fn start_swing(&mut self, step: &Step, swing_time: f32) {
        self.enter(Phase::Swinging);
        self.was_crowded = false;
        (self.foothold, self.swing, self.swing_time) = (step.foothold, step.swing, swing_time);
    }

    fn roll_time(&self, context: Context) -> f32 {
        context.time(HEEL_ROLL.0 + (HEEL_ROLL.1 - HEEL_ROLL.0) * self.swing.running())
    }

    /// Quickens a swing that would not have its foot flat in `time`.
    pub fn land_within(&mut self, context: Context, time: f32, dt: f32) {
        let needed = (1.0 - self.now.progress) * self.swing_time
            + if self.swing.strike > 0.0 { self.roll_time(context) } else { 0.0 };
        if self.phase == Phase::Swinging && needed > time {
            let quicker = self.swing_time * (1.0 - closing(dt, context.time(HASTE_LAG)));
            self.swing_time = quicker.max(self.swing.least_time(context).min(self.swing_time));
        }
    }

    /// Skips to `progress` in the swing that it has just started. `limbs` are its poses `dt` ago and now.
    pub fn join_swing(&mut self, limbs: [&Limb; 2], crowding: Crowding, progress: f32, dt: f32) {
        self.put(limbs[0], crowding);
        self.now.progress = (progress - dt / self.swing_time).max(0.0);
        let moment = Moment { limb: *limbs[1], crowding, progress };
        self.commit(&Next { moment, ..Next::BLANK }, dt);
    }

    /// Where a foot with no foothold waits, in its segment's space.
    pub fn tucked(&self, context: Context, shape: &LegShape) -> Vec3 {
        let folded = if self.phase == Phase::Lost { 0.5 } else { 0.8 };
        shape.hip + (shape.neutral.with_y(-context.tuning.height * 0.85) - shape.hip) * folded
    }

    /// Keeps its momentum for steps that are so many `times` as long as the last.
    pub fn rescale(&mut self, times: f32) {
        let (now, before) = (&self.now.limb, &mut self.before);
        for (before, now) in before.points.iter_mut().zip(now.points.iter().skip(1)) {
            *before = now + (*before - now) * times;
        }
        (before.swivel, before.pace) =
            (now.swivel + (before.swivel - now.swivel) * times, before.pace * times);
    }

    /// Moves it with a platform.
    pub fn carry(&mut self, by: Frame) {
        self.now.limb.carry(by);
        self.before.points.iter_mut().for_each(|point| *point = by.transform_point(*point));
        self.swing.carry_start(by);
    }

    /// Puts it in a pose, at rest.
    pub fn put(&mut self, limb: &Limb, crowding: Crowding) {
        (self.now.limb, self.now.crowding) = (limb.kept(), crowding);
        self.before = Trace { points: limb.points[1..].into(), swivel: limb.swivel, pace: 0.0 };
    }

    /// Takes on a moment that it has tried.
    #[inline]
    pub fn commit(&mut self, Next { moment: next, is_unchecked, .. }: &Next, dt: f32) {
        let was_flat = self.is_flat();
        self.is_unchecked = *is_unchecked;
        self.was_crowded |= next.crowding.depth > BRUSHED;
        self.before.pace = next.progress - self.now.progress;
        let is_held_up = self.before.pace * self.swing_time < 0.3 * dt;
        let (now, before) = (&mut self.now, &mut self.before);
        match (<&mut [Vec3; 3]>::try_from(&mut *before.points), &now.limb.points[1..]) {
            // With their number known, the copy is no call.
            (Ok(before), &[a, b, c]) => *before = [a, b, c],
            (_, points) => before.points.copy_from_slice(points),
        }
        before.swivel = now.limb.swivel;
        now.limb.keep(&next.limb);
        (now.crowding, now.progress) = (next.crowding, next.progress);
        self.age += dt;
        self.since_search += dt;
        if self.phase == Phase::Swinging {
            if self.now.progress >= 1.0 {
                self.enter(Phase::Planted);
            } else if is_held_up {
                self.snagged += dt;
            }
        }
        self.just_landed |= self.is_flat() && !was_flat;
    }
}
