//! Which legs step now, and where to.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::State;
use crate::carriage::{Drive, Twist};
use crate::context::Context;
use crate::foothold::{Beside, Outlook, Search, Step};
use crate::forecast::Forecast;
use crate::leg::{Leg, Phase};
use crate::swing::within_reach;

/// A walking foot this near its best place stays where it is, in leg lengths.
const NOT_WORTH_A_STEP: f32 = 0.05;
/// The cosine of the turn by which one of two flat feet is seen to be out of line.
const OUT_OF_LINE: f32 = 0.93;
/// The travel in one stance, in leg lengths, over which a shuffle becomes a stride.
const STRIDING: (f32, f32) = (0.15, 0.5);
/// The least time between two searches of one leg, and the least that a foot stays down, in beats.
const SEARCH_INTERVAL: f32 = 0.2;
const SHORTEST_STANCE: f32 = 0.2;
/// A swing that has been held up this long, in beats, looks for another foothold.
const SNAG_PATIENCE: f32 = 0.18;
/// The time of a step that settles a standing foot, in beats.
const SETTLING_SWING: f32 = 0.9;
/// A leg crowded this deeply into its margin steps out of turn.
const TOO_CROWDED: f32 = 0.7;

/// In radians: a knee that is swivelled by less is as good as in its plane.
const UNSWIVELLED: f32 = 0.1;

/// With the body held below this share of its speed, a strained leg steps out of turn.
const HELD_BACK: f32 = 0.8;

/// What the body is trying to do.
pub(super) struct Plan {
    /// `None` when a game moves the body.
    pub drive: Option<Drive>,
    pub wanted: Twist,
    pub is_asked: bool,
}

impl State {
    pub(super) fn plan_steps(&mut self, context: Context, plan: &Plan) {
        let is_moving = plan.is_asked || self.speed > 0.0;
        let is_quiet = |(index, leg): (usize, &Leg)| match leg.phase {
            Phase::Planted => {
                !(leg.strained || leg.settled || self.clock.is_due(index))
                    && leg.now.crowding.depth <= TOO_CROWDED
            }
            phase => phase == Phase::Swinging && leg.snagged == 0.0 && !leg.settled,
        };
        if is_moving && self.legs.iter().enumerate().all(is_quiet) {
            return;
        }
        let mut forecast = None;
        // Strained legs go first, since the body is waiting for them.
        for urgent_pass in [true, false] {
            for index in 0..self.legs.len() {
                let leg = &mut self.legs[index];
                leg.settled &= !is_moving;
                let is_urgent = match leg.phase {
                    Phase::Planted => {
                        // The hurried clock gets the chance to keep the order of the gait first.
                        let cannot_wait =
                            self.throttle < HELD_BACK || self.clock.running() > 0.0 || plan.drive.is_none();
                        let is_strained = leg.strained && (cannot_wait || self.clock.is_nearly_due(index));
                        is_moving && (is_strained || leg.now.crowding.depth > TOO_CROWDED)
                    }
                    Phase::Swinging => leg.snagged > context.time(SNAG_PATIENCE),
                    Phase::Held => true,
                    Phase::Lost => false,
                };
                let is_due =
                    leg.is_planted() && if is_moving { self.clock.is_due(index) } else { !leg.settled };
                if is_urgent != urgent_pass || !(is_urgent || is_due) {
                    continue;
                }
                let is_rested = leg.since_search > context.time(SEARCH_INTERVAL)
                    || (leg.is_planted() && leg.strained && self.clock.running() > 0.5);
                if is_rested && self.may_lift(context, index, is_urgent, plan) {
                    let forecast = forecast.get_or_insert_with(|| self.forecast(context, plan));
                    self.step_leg(context, index, forecast, is_urgent, is_moving);
                }
            }
        }
    }

    /// Whether enough other feet are down, and its neighbours are not in mid-step.
    fn may_lift(&self, context: Context, index: usize, is_urgent: bool, plan: &Plan) -> bool {
        let leg = &self.legs[index];
        if !leg.is_planted() {
            return true;
        }
        if leg.age < context.time(SHORTEST_STANCE) && self.clock.duty > 0.5 {
            return false;
        }
        let working = self.legs.iter().filter(|leg| leg.phase != Phase::Lost).count();
        let down = self.legs.iter().filter(|leg| leg.is_flat()).count();
        // A body that has been told to stop still has to run out its speed.
        let is_moving = plan.is_asked || self.speed > 0.0;
        let fewest = if is_moving {
            self.clock.fewest_down(working)
        } else {
            (working * 2).div_ceil(3).min(working - 1)
        };
        let is_mid_step =
            |leg: usize| self.legs[leg].phase == Phase::Swinging && self.legs[leg].now.progress < 0.5;
        // In its own turn a leg may lift with its neighbour, if that is what the gait is.
        let waits = (is_urgent || !is_moving)
            && !self.clock.is_due(index)
            && self.stalled < context.time(1.0)
            && self.clock.running() < 0.3;
        down - usize::from(leg.is_flat()) >= fewest
            && !(waits
                && context.body.legs[index].neighbours.iter().flatten().any(|beside| is_mid_step(beside.leg)))
    }

    fn step_leg(
        &mut self,
        context: Context,
        index: usize,
        forecast: &Forecast,
        is_urgent: bool,
        is_moving: bool,
    ) {
        let phase = self.legs[index].phase;
        let swing_time =
            if is_moving { self.clock.swing_time_of(index) } else { context.time(SETTLING_SWING) };
        // A body that is being held back, or a leg that is already late, cannot count on the forecast.
        let trust = if phase == Phase::Planted { 0.25 + 0.75 * self.throttle } else { self.throttle };
        let mut step = self.search(context, index, forecast, swing_time * trust, true);
        if step.is_none() && is_urgent {
            step = self.search(context, index, &Forecast::still(self.carriage), 0.0, true);
        }
        if phase == Phase::Planted && (step.is_some() || self.clock.is_due(index)) {
            self.clock.take_turn(index);
        }
        if step.is_some() && self.legs[index].found_nothing && self.is_stranded() {
            // The ground has changed, so the body need not wait for each of the others to find that out.
            self.legs.iter_mut().for_each(|leg| leg.found_nothing = false);
        }
        let may_dangle = self.may_dangle(index);
        let leg = &mut self.legs[index];
        (leg.since_search, leg.settled, leg.found_nothing) = (0.0, !is_moving, step.is_none());
        let least = context.length(if is_moving { NOT_WORTH_A_STEP } else { context.body.limits.settling });
        let is_flat_pair = context.body.is_biped() && context.body.legs[index].sole.is_some();
        let is_worthwhile = |step: &Step| {
            phase != Phase::Planted
                || step.foothold.foot.position.distance(leg.foothold.foot.position) > least
                || (is_flat_pair
                    && step.foothold.foot.forward().dot(leg.foothold.foot.forward()) < OUT_OF_LINE)
        };
        match step.filter(is_worthwhile) {
            Some(step) => {
                leg.start_swing(&step, swing_time.max(step.swing.least_time(context)));
                self.note_part(context, index);
            }
            None if phase == Phase::Swinging => leg.enter(Phase::Held),
            None if phase == Phase::Planted && leg.strained && may_dangle => leg.enter(Phase::Held),
            None => leg.strained = false,
        }
    }

    /// A leg with no foothold may wait in the air, so long as the rest can still walk on without it.
    fn may_dangle(&self, index: usize) -> bool {
        let useful =
            self.legs.iter().enumerate().filter(|&(other, leg)| other != index && leg.has_foothold());
        let useful = useful.count();
        // A runner cannot wait for one leg.
        (self.clock.running() > 0.5 && useful + 1 == self.legs.len())
            || (self.throttle < 0.5
                && useful > self.clock.fewest_down(self.legs.len()).max(self.legs.len() * 5 / 8))
    }

    /// The best step for a leg that lands after `landing` seconds of the forecast.
    pub(super) fn search(
        &self,
        context: Context,
        index: usize,
        forecast: &Forecast,
        landing: f32,
        swings: bool,
    ) -> Option<Step> {
        let (leg, shape) = (&self.legs[index], &context.body.legs[index]);
        let at = |time: f32| self.expected(context, shape.segment, forecast, time);
        let (land, leave) = (at(landing), at(landing + self.clock.stance_time));
        let onwards = land.inverse_transform_point(leave.position) / context.body.size;
        let outlook = Outlook {
            now: self.segments[shape.segment],
            land,
            middle: at(landing + 0.5 * self.clock.stance_time),
            leave,
            striding: ramp(STRIDING.0, STRIDING.1, onwards.z - 2.0 * onwards.x.abs()),
            height: self
                .ground
                .distance
                .filter(|_| context.body.sprawl > 0.5)
                .unwrap_or(self.height)
                .min(self.height),
            lift: (self.height / context.tuning.height).max(0.7),
            running: self.clock.running(),
        };
        let beside = shape.neighbours.map(|neighbour| {
            let neighbour = neighbour?;
            let (other, other_shape) = (&self.legs[neighbour.leg], &context.body.legs[neighbour.leg]);
            if !other.has_foothold() {
                return None;
            }
            let segment = self.expected(context, other_shape.segment, forecast, landing);
            let foot = within_reach(context, other_shape, segment, other.foothold.foot, None);
            let (swivel, away) = (other.swing.swivel_at(1.0), outlook.land.rotation * neighbour.away);
            Some(Beside { shape: other_shape, segment, foot, swivel, away })
        });
        let leaving = if leg.is_planted() { leg.foothold.normal } else { Vec3::ZERO };
        let has_failed = leg.phase == Phase::Swinging || (leg.strained && self.throttle < 0.3);
        let shunned = has_failed.then_some(leg.foothold.foot.position);
        let is_plain = context.body.scuttles() && leg.is_planted();
        let was_easy = is_plain && !leg.was_crowded && leg.now.limb.swivel.abs() < UNSWIVELLED;
        Search {
            context,
            shape,
            outlook: &outlook,
            beside,
            from: swings.then_some((&leg.now.limb, leaving)),
            shunned,
            was_easy,
        }
        .run()
    }

    /// Where a segment will be after `time` of the forecast: where the segments ahead of it have been.
    pub(super) fn expected(&self, context: Context, segment: usize, forecast: &Forecast, time: f32) -> Frame {
        let (lead, travel) = forecast.at(time);
        if segment == 0 {
            return lead;
        }
        let behind = context.body.trunk.behind(segment);
        let travel = if self.is_backing { -travel } else { travel };
        let then = if travel > behind {
            self.carriage.lerp(lead, 1.0 - behind / travel)
        } else {
            self.trail.at(self.carriage, behind - travel)
        };
        then * self.trail.at(self.carriage, behind).inverse() * self.segments[segment]
    }
}
