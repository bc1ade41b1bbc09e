//! One leg trying a new place of the body: the pose that it would like best, and what it does if that is not clear or not smooth.

use glam::Vec3;
use legwork_ik::lanes::{Lane, Vector};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;

use super::{Leg, Moment, Next, Phase};
use crate::body::LegShape;
use crate::context::Context;
use crate::limb::{Crowding, Kept, Leeway, Limb, MOST_SWIVEL};
use crate::math::closing;
use crate::swing::within_reach;

/// The time in which a crowded knee or foot gives way, and in which a free knee returns, in beats.
const GIVE_LAG: f32 = 0.06;
const RETURN_LAG: f32 = 0.5;
/// The fastest swivel of a knee, in radians a beat.
const FASTEST_SWIVEL: f32 = 1.5;
/// The hardest that any joint is accelerated, in g, unless its swing needs more or nothing else is clear.
const HARDEST: f32 = 16.0;
/// A pose within this multiple of that is taken without looking for a smoother one.
pub(super) const SMOOTH_ENOUGH: f32 = 1.15;
/// The speed at which a foot dodges what its leg would touch, in leg lengths a beat.
const DODGE: f32 = 0.45;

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
        swivel_step((self.context, self.dt))
    }

    fn eased_swivel(&self, last: &Moment<Kept>, home: f32) -> f32 {
        eased_swivel((self.context, self.dt), (last.limb.swivel, last.crowding.twist), home)
    }
}

/// As [`Trial::smooth_change`], about a `place`, for a leg whose swing has `needed` so many metres a second squared.
#[inline(always)]
pub(super) fn smooth_change(context: Context, needed: f32, place: Vec3, dt: f32) -> f32 {
    // Far from the origin, rounding alone would look like a jolt.
    (context.acceleration(HARDEST).max(needed) * dt * dt).max(8.0 * f32::EPSILON * place.abs().max_element())
}

#[inline(always)]
fn swivel_step((context, dt): (Context, f32)) -> f32 {
    FASTEST_SWIVEL * dt / context.time(1.0)
}

/// The change of a swivel that gives way by the `twist` of its crowding, and drifts back towards `home`.
#[inline(always)]
pub(super) fn eased_swivel<L: Lane>((context, dt): (Context, f32), (swivel, twist): (L, L), home: L) -> L {
    let give = twist * closing(dt, context.time(GIVE_LAG));
    let back = (home - swivel) * closing(dt, context.time(RETURN_LAG));
    (give + back).within(-swivel_step((context, dt)), swivel_step((context, dt)))
}

/// A planted leg's change of swivel is half way between its `last` and the `eased` one.
#[inline(always)]
pub(super) fn stance_swivel<L: Lane>(last: L, eased: L) -> L {
    last * 0.5 + eased * 0.5
}

/// How far off its arc a foot is after a step of progress. It gives way to a `push`, and is back by the end.
#[inline(always)]
pub(super) fn detour_after<L: Lane>(
    (context, dt): (Context, f32),
    (detour, push): (Vector<L>, Vector<L>),
    [last, progress]: [L; 2],
) -> Vector<L> {
    let left = (-progress + 1.0) / (-last + 1.0).floored(f32::EPSILON);
    (detour + push * last.splat(closing(dt, context.time(GIVE_LAG)))) * (left * left)
}

/// The longest step from which a foot can still stop in `to_go`, if each is shorter than the last by `braking`.
#[inline(always)]
pub(super) fn fastest_step<L: Lane>(braking: L, to_go: L) -> L {
    braking.max(((braking * (braking + to_go * 8.0)).sqrt() - braking) * 0.5)
}

impl Leg {
    /// Writes the leg's `next` moment, and tells whether it can follow the body there. If not, that is of no use.
    pub fn attempt(&self, trial: &Trial, next: &mut Next) -> bool {
        if next.is_proposed {
            let Moment { limb, crowding, .. } = &mut next.moment;
            limb.crowd_by(trial.context, trial.beside, crowding);
            if crowding.is_allowed_after(&self.now.crowding, trial.leeway) {
                return true;
            }
        }
        next.withdraw();
        let next = &mut next.moment;
        match self.phase {
            Phase::Planted => self.attempt_stance(trial, next),
            Phase::Swinging => self.attempt_swing(trial, next),
            Phase::Held | Phase::Lost => self.attempt_hold(trial, next),
        }
    }

    /// The greatest acceleration of a joint on the way to `limb`, as a share of what looks smooth.
    fn jolt(&self, trial: &Trial, limb: &Limb) -> f32 {
        let (next, mut worst) = (&limb.points[..], 0.0);
        let (now, before) = (&self.now.limb.points[..next.len()], &self.before.points[..next.len() - 1]);
        for point in 1..next.len() {
            let change = (next[point] - 2.0 * now[point] + before[point - 1]).length_squared();
            worst = if change > worst { change } else { worst };
        }
        worst.sqrt() / trial.smooth_change
    }

    /// That of a [`Trial`] whose segment is at `place`.
    #[inline]
    pub fn smooth_change(&self, context: Context, place: Vec3, dt: f32) -> f32 {
        let mut needed = 0.0;
        if self.phase == Phase::Swinging && self.swing.is_running() {
            needed = (1.5 * self.swing.acceleration(self.swing_time))
                .min(3.0 * context.acceleration(HARDEST) * self.swing.running());
        }
        smooth_change(context, needed, place, dt)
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
            let is_slowing = choice.progress - self.now.progress < 0.7 * self.before.pace;
            let leeway =
                if is_slowing && trial.leeway == Leeway::Usual { Leeway::Braking } else { trial.leeway };
            if trial.allows(&self.now, &next.limb, &next.crowding, leeway) {
                (next.progress, next.limb.aim) = (choice.progress, choice.foot.position);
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
        let travel =
            now.points.last().zip(before.points.last()).map_or(Vec3::ZERO, |(now, before)| now - before);
        let foot = Frame::new(self.now.limb.aim + travel, now.foot.rotation);
        Choice {
            foot,
            swivel: 2.0 * now.swivel - before.swivel,
            progress: self.now.progress + self.before.pace,
        }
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
        let easing = stance_swivel(
            swivel - self.before.swivel,
            trial.eased_swivel(&self.now, self.swing.swivel_at(1.0)),
        );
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
        let detour = last.limb.aim - self.swing.at(trial.shape, self.foothold.foot, last.progress).position;
        let pushes = (detour.into(), last.crowding.foot_push.into());
        let detour = detour_after((context, trial.dt), pushes, [last.progress, progress]);
        let planned = self.swing.swivel_at(progress) - self.swing.swivel_at(last.progress);
        let swivel =
            last.limb.swivel + planned + trial.eased_swivel(last, self.swing.swivel_at(last.progress));
        let end = trial.shape.on_heel(self.foothold.foot, self.swing.strike);
        let on_arc =
            if progress < 1.0 { self.swing.at(trial.shape, self.foothold.foot, progress) } else { end };
        let mut wanted = Choice { foot: on_arc, swivel, progress }.shifted(detour.into());
        let still = Choice { foot: last.limb.foot, swivel: last.limb.swivel, progress: last.progress };
        // A foot that has been held up must not rush after its arc faster than it can stop on its foothold.
        let fastest = fastest_step(trial.smooth_change, still.foot.position.distance(end.position));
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
        let up = || trial.segment.up() * dodge;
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

    fn attempt_hold(&self, trial: &Trial, next: &mut Moment) -> bool {
        let (context, last) = (trial.context, &self.now);
        let carried = trial.carried(last.limb.foot);
        let home = Frame::new(
            trial.segment.transform_point(self.tucked(context, trial.shape)),
            trial.segment.rotation,
        );
        let mut drawn = carried.lerp(home, closing(trial.dt, context.time(RETURN_LAG)));
        drawn.position += last.crowding.foot_push * closing(trial.dt, context.time(GIVE_LAG));
        let raised = trial.segment.up() * (context.length(DODGE) * trial.dt / context.time(1.0));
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
}
