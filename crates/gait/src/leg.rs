//! One leg from frame to frame: planted, swinging or held up.
//!
//! A leg first *tries* a new place of the body, and is only moved once every leg has agreed to it. So a
//! pose that was clear of the level is never left for one that is not.

use glam::Vec3;
use legwork_posture::prefetch;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;

use crate::body::LegShape;
use crate::context::Context;
use crate::foothold::{Foothold, Step};
use crate::limb::{Crowding, Kept, Leeway, Limb, MOST_SWIVEL, Tried};
use crate::math::closing;
use crate::swing::{Swing, within_reach};

/// The time in which a crowded knee or foot gives way, and in which a free knee returns, in beats.
const GIVE_LAG: f32 = 0.06;
const RETURN_LAG: f32 = 0.5;
/// The fastest swivel of a knee, in radians a beat.
const FASTEST_SWIVEL: f32 = 1.5;
/// The hardest that any joint is accelerated, in g, unless its swing needs more or nothing else is clear.
const HARDEST: f32 = 16.0;
/// A pose within this multiple of that is taken without looking for a smoother one.
const SMOOTH_ENOUGH: f32 = 1.15;
/// The speed at which a foot dodges what its leg would touch, in leg lengths a beat.
const DODGE: f32 = 0.45;
/// The time in which a sole comes down after its heel, in beats, at a walk and at a run. It is flat before the other
/// foot of a pair lifts, and a slight strike takes as long, or it would jerk the hip of a straight leg.
const HEEL_ROLL: (f32, f32) = (0.25, 0.15);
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
    /// Where the foot would be if the leg could reach anywhere.
    aim: Vec3,
}

impl Moment<Kept> {
    /// Itself again, for a leg that stays as it is.
    pub fn tried(&self) -> Moment {
        Moment { limb: self.limb.tried(), crowding: self.crowding, progress: self.progress, aim: self.aim }
    }
}

/// Where a leg was a step ago, which gives its momentum.
#[derive(Clone, Debug, Default)]
struct Trace {
    points: Kept,
    foot: Vec3,
    swivel: f32,
}

/// A pose that a leg might take next.
#[derive(Clone, Copy)]
struct Choice {
    foot: Frame,
    swivel: f32,
    progress: f32,
}

impl Choice {
    /// A swing ends on its foothold exactly, so any other place is short of the end.
    fn airborne(self) -> Self {
        Self { progress: self.progress.min(0.98), ..self }
    }

    fn shifted(self, by: Vec3) -> Self {
        Self { foot: Frame::new(self.foot.position + by, self.foot.rotation), ..self }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        let between = |from: f32, to: f32| from + (to - from) * share;
        let (swivel, progress) = (between(self.swivel, other.swivel), between(self.progress, other.progress));
        Self { foot: self.foot.lerp(other.foot, share), swivel, progress }.airborne()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Leg {
    pub phase: Phase,
    /// The one it stands on or is going to.
    pub foothold: Foothold,
    pub swing: Swing,
    pub swing_time: f32,
    /// The progress it made in the last step.
    pace: f32,
    pub now: Moment<Kept>,
    before: Trace,
    /// The time since it last changed phase, and since it last searched for a foothold.
    pub age: f32,
    pub since_search: f32,
    /// For how long its swing has been held up.
    pub snagged: f32,
    /// Whether it has refused a move of the body since it landed.
    pub strained: bool,
    /// Whether it has had its chance to find a better place since the body stopped.
    pub settled: bool,
    pub just_landed: bool,
    /// Whether its last search found no foothold.
    pub found_nothing: bool,
}

/// One try of a leg against a new place of its segment.
pub(crate) struct Trial<'a> {
    pub context: Context<'a>,
    pub shape: &'a LegShape,
    pub before: Frame,
    pub segment: Frame,
    pub beside: [Option<&'a [Vec3]>; 2],
    pub leeway: Leeway,
    /// The most that a joint's travel in one step may differ from that in the last and look smooth.
    pub smooth_change: f32,
    pub dt: f32,
}

impl Trial<'_> {
    fn crowding(&self, limb: &Limb) -> Crowding {
        let mut crowding = limb.crowding(self.context, self.shape);
        limb.crowd_by(self.context, self.beside, &mut crowding);
        crowding
    }

    fn carried(&self, foot: Frame) -> Frame {
        self.segment * self.before.inverse() * foot
    }

    /// Whether a pose is no worse than the last.
    fn allows(&self, last: &Moment<Kept>, limb: &Limb, crowding: &Crowding, leeway: Leeway) -> bool {
        (limb.reaches(self.context) || limb.shortfall.abs() <= last.limb.shortfall.abs())
            && crowding.is_allowed_after(&last.crowding, leeway)
    }

    fn swivel_step(&self) -> f32 {
        FASTEST_SWIVEL * self.dt / self.context.time(1.0)
    }

    /// The swivel after giving way to what crowded it, and drifting back towards `home`.
    fn eased_swivel(&self, last: &Moment<Kept>, home: f32) -> f32 {
        let give = last.crowding.twist * closing(self.dt, self.context.time(GIVE_LAG));
        let back = (home - last.limb.swivel) * closing(self.dt, self.context.time(RETURN_LAG));
        (give + back).clamp(-self.swivel_step(), self.swivel_step())
    }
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
        (self.now.progress, self.now.aim, self.pace) = (0.0, self.now.limb.foot.position, 0.0);
    }

    pub fn start_swing(&mut self, step: &Step, swing_time: f32) {
        self.enter(Phase::Swinging);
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
        let aim = limbs[1].foot.position;
        self.commit(&Moment { limb: *limbs[1], crowding, progress, aim }, dt);
    }

    /// Writes the leg's `next` moment, and tells whether it can follow the body there. If not, that is of no use.
    pub fn attempt(&self, trial: &Trial, next: &mut Moment) -> bool {
        match self.phase {
            Phase::Planted => self.attempt_stance(trial, next),
            Phase::Swinging => self.attempt_swing(trial, next),
            Phase::Held | Phase::Lost => self.attempt_hold(trial, next),
        }
    }

    /// The greatest acceleration of a joint on the way to `limb`, as a share of what looks smooth.
    fn jolt(&self, trial: &Trial, limb: &Limb) -> f32 {
        let (next, mut worst) = (&limb.points[..], 0.0);
        let (now, before) = (&self.now.limb.points[..next.len()], &self.before.points[..next.len()]);
        for point in 1..next.len() {
            let change = (next[point] - 2.0 * now[point] + before[point]).length_squared();
            worst = if change > worst { change } else { worst };
        }
        worst.sqrt() / trial.smooth_change
    }

    /// That of a [`Trial`] whose segment is at `place`.
    #[inline]
    pub fn smooth_change(&self, context: Context, place: Vec3, dt: f32) -> f32 {
        let mut smooth = context.length(HARDEST) / (context.time(1.0) * context.time(1.0));
        if self.phase == Phase::Swinging {
            let needed = 1.5 * self.swing.acceleration(self.swing_time);
            smooth = smooth.max(needed.min(3.0 * smooth * self.swing.running()));
        }
        // Far from the origin, rounding alone would look like a jolt.
        (smooth * dt * dt).max(8.0 * f32::EPSILON * place.abs().max_element())
    }

    /// Takes the first of `choices` that is clear and smooth, or else the smoothest that is clear.
    /// `solved` is the first one's jolt, if `next` has its limb already.
    fn choose(
        &self,
        trial: &Trial,
        (next, mut solved): (&mut Moment, Option<f32>),
        choices: impl IntoIterator<Item = Choice>,
    ) -> bool {
        let mut best: Option<(Moment, f32)> = None;
        for choice in choices {
            let jolt = solved.take().unwrap_or_else(|| self.solve(trial, &choice, &mut next.limb));
            if best.as_ref().is_some_and(|&(_, least)| jolt >= least) {
                continue;
            }
            next.crowding = trial.crowding(&next.limb);
            // A foot that is slowing for something may go a little nearer to it, rather than stop dead.
            let is_slowing = choice.progress - self.now.progress < 0.7 * self.pace;
            let leeway =
                if is_slowing && trial.leeway == Leeway::Usual { Leeway::Braking } else { trial.leeway };
            if trial.allows(&self.now, &next.limb, &next.crowding, leeway) {
                (next.progress, next.aim) = (choice.progress, choice.foot.position);
                if jolt <= SMOOTH_ENOUGH {
                    return true;
                }
                best = Some((*next, jolt));
            }
        }
        best.map(|(moment, _)| *next = moment).is_some()
    }

    /// Poses `limb`, and gives its [jolt](Self::jolt).
    fn solve(&self, trial: &Trial, choice: &Choice, limb: &mut Limb) -> f32 {
        let is_down = self.is_planted() || choice.progress >= 1.0;
        let foot = if is_down {
            choice.foot
        } else {
            let span = (self.now.limb.reach * trial.shape.chain_length + self.now.limb.shift).length();
            within_reach(trial.context, trial.shape, trial.segment, choice.foot, Some(span))
        };
        let swivel = choice.swivel.clamp(-MOST_SWIVEL, MOST_SWIVEL);
        limb.place(trial.context, trial.shape, trial.segment, foot, swivel);
        self.jolt(trial, limb)
    }

    /// Where the foot and knee would go if they kept their speed.
    fn coasting(&self) -> Choice {
        let (now, before) = (&self.now.limb, &self.before);
        let foot = Frame::new(self.now.aim + now.foot.position - before.foot, now.foot.rotation);
        Choice { foot, swivel: 2.0 * now.swivel - before.swivel, progress: self.now.progress + self.pace }
    }

    /// As much of the change from coasting to `wanted` as is smooth, with its jolt if `limb` is left in that pose.
    fn softened(&self, trial: &Trial, wanted: Choice, limb: &mut Limb) -> (Choice, Option<f32>) {
        let (mut choice, mut share) = (wanted, 1.0);
        for is_second_try in [false, true] {
            let jolt = self.solve(trial, &choice, limb);
            if jolt <= SMOOTH_ENOUGH {
                return (choice, Some(jolt));
            }
            // A knee that is nearly straight moves as the square root of the foot's move.
            share /= if is_second_try { jolt * jolt } else { jolt };
            choice = self.coasting().towards(wanted, share);
        }
        (choice, None)
    }

    fn attempt_stance(&self, trial: &Trial, next: &mut Moment) -> bool {
        let (swivel, step) = (self.now.limb.swivel, trial.swivel_step());
        let turning = 0.5 * (swivel - self.before.swivel);
        let easing = turning + 0.5 * trial.eased_swivel(&self.now, self.swing.swivel_at(1.0));
        let (mut foot, mut progress) = (self.foothold.foot, self.now.progress);
        if !self.is_flat() {
            progress = (progress + trial.dt / self.roll_time(trial.context)).min(1.0);
            foot = trial.shape.on_heel(foot, self.swing.strike * (1.0 - eased(progress)));
        }
        let choice = |change| Choice { foot, swivel: swivel + change, progress };
        self.choose(
            trial,
            (next, None),
            [easing, turning + 0.6 * step, turning - 0.6 * step, 0.0].into_iter().map(choice),
        )
    }

    fn attempt_swing(&self, trial: &Trial, next: &mut Moment) -> bool {
        let (context, last) = (trial.context, &self.now);
        let progress = (last.progress + trial.dt / self.swing_time).min(1.0);
        let left = (1.0 - progress) / (1.0 - last.progress).max(f32::EPSILON);
        let detour = last.aim - self.swing.at(trial.shape, last.progress).position;
        let pushed = detour + last.crowding.foot_push * closing(trial.dt, context.time(GIVE_LAG));
        let planned = self.swing.swivel_at(progress) - self.swing.swivel_at(last.progress);
        let swivel =
            last.limb.swivel + planned + trial.eased_swivel(last, self.swing.swivel_at(last.progress));
        let end = trial.shape.on_heel(self.swing.to, self.swing.strike);
        let on_arc = if progress < 1.0 { self.swing.at(trial.shape, progress) } else { end };
        let mut wanted = Choice { foot: on_arc, swivel, progress }.shifted(pushed * (left * left));
        let still = Choice { foot: last.limb.foot, swivel: last.limb.swivel, progress: last.progress };
        // A foot that has been held up must not rush after its arc faster than it can stop on its foothold.
        let (braking, to_go) = (trial.smooth_change, still.foot.position.distance(end.position));
        let fastest = braking.max(0.5 * ((braking * (braking + 8.0 * to_go)).sqrt() - braking));
        let step = still.foot.position.distance(wanted.foot.position);
        if step > fastest && progress > 0.5 {
            wanted = still.towards(wanted, fastest / step);
        } else if progress >= 1.0
            && trial.shape.line(context.cycle(), trial.segment, on_arc).length() > 1.012 * trial.shape.reach.1
        {
            wanted = wanted.airborne();
        }
        let (wanted, solved) = self.softened(trial, wanted, &mut next.limb);

        let dodge = context.length(DODGE) * trial.dt / context.time(1.0);
        let up = || trial.segment.rotation * Vec3::Y * dodge;
        let push = || last.crowding.foot_push.normalize_or_zero() * dodge;
        let swivelled = |by: f32| Choice { swivel: wanted.swivel + by * trial.swivel_step(), ..wanted };
        let carried = || Choice { foot: trial.carried(last.limb.foot), ..still };
        let dodges = (0..10).map(|dodge| match dodge {
            0 => wanted,
            1 => swivelled(0.7),
            2 => swivelled(-0.7),
            3 => wanted.shifted(push() + 0.3 * up()).airborne(),
            4 => still.towards(wanted, 0.6).shifted(0.7 * (push() + up())),
            5 => still.towards(self.coasting(), 0.5).shifted(push()),
            6 => still.towards(wanted, 0.33).shifted(0.5 * push()),
            7 => still.shifted(up()),
            8 => carried(),
            _ => still,
        });
        self.choose(trial, (next, solved), dodges)
    }

    /// Where a foot with no foothold waits, in its segment's space.
    pub fn tucked(&self, context: Context, shape: &LegShape) -> Vec3 {
        let folded = if self.phase == Phase::Lost { 0.5 } else { 0.8 };
        shape.hip + (shape.neutral.with_y(-context.tuning.height * 0.85) - shape.hip) * folded
    }

    fn attempt_hold(&self, trial: &Trial, next: &mut Moment) -> bool {
        let (context, last) = (trial.context, &self.now);
        let carried = trial.carried(last.limb.foot);
        let home = Frame::new(
            trial.segment.transform_point(self.tucked(context, trial.shape)),
            trial.segment.rotation,
        );
        let mut drawn = carried.lerp(home, closing(trial.dt, context.time(RETURN_LAG)));
        drawn.position += last.crowding.foot_push * closing(trial.dt, context.time(GIVE_LAG));
        let raised =
            trial.segment.rotation * Vec3::Y * (context.length(DODGE) * trial.dt / context.time(1.0));
        let swivel = last.limb.swivel + trial.eased_swivel(last, 0.0);
        let kept = |foot| Choice { foot, swivel: last.limb.swivel, progress: 0.0 };
        let (wanted, solved) =
            self.softened(trial, Choice { foot: drawn, swivel, progress: 0.0 }, &mut next.limb);
        self.choose(
            trial,
            (next, solved),
            [wanted, kept(carried).shifted(raised), kept(carried), kept(last.limb.foot)],
        )
    }

    pub fn prefetch(&self) {
        prefetch(&*self.now.limb.points);
        prefetch(&*self.before.points);
    }

    /// Moves it with a platform.
    pub fn carry(&mut self, by: Frame) {
        self.now.limb.carry(by);
        self.now.aim = by.transform_point(self.now.aim);
        self.before
            .points
            .iter_mut()
            .chain([&mut self.before.foot])
            .for_each(|point| *point = by.transform_point(*point));
        self.swing.carry_start(by);
    }

    /// Puts it in a pose, at rest.
    pub fn put(&mut self, limb: &Limb, crowding: Crowding) {
        (self.now.limb, self.now.crowding) = (limb.kept(), crowding);
        self.before =
            Trace { points: self.now.limb.points.clone(), foot: limb.foot.position, swivel: limb.swivel };
    }

    /// Takes on a moment that it has tried.
    pub fn commit(&mut self, next: &Moment, dt: f32) {
        let was_flat = self.is_flat();
        self.pace = next.progress - self.now.progress;
        let is_held_up = self.pace < 0.3 * dt / self.swing_time;
        let (now, before) = (&mut self.now, &mut self.before);
        std::mem::swap(&mut before.points, &mut now.limb.points);
        (before.foot, before.swivel) = (now.limb.foot.position, now.limb.swivel);
        now.limb.keep(&next.limb);
        (now.crowding, now.progress, now.aim) = (next.crowding, next.progress, next.aim);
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
