//! Taking over a body in mid-stride, from whatever moved it before.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;

use super::{FootState, State};
use crate::GaitSettings;
use crate::context::Context;
use crate::foothold::Foothold;
use crate::forecast::Forecast;
use crate::leg::Phase;
use crate::limb::Limb;
use crate::swing::{foot_turn, within_reach};

/// In leg lengths a beat: a body slower than this is taken to stand.
const STANDING: f32 = 0.03;
/// In leg lengths: how far from a planted foot its ground is looked for.
const FOOTHOLD_RANGE: f32 = 0.1;
/// In leg lengths: the most that the body starts lower, to reach the feet that it is given.
const DEEPEST_CROUCH: f32 = 0.15;
/// The share of its reach that such a leg starts at, so that the body can move on before it must step.
const STARTING_REACH: f32 = 0.99;
/// The furthest into a swing that a leg starts. The rest is needed to aim it.
const LATEST_PROGRESS: f32 = 0.8;
/// A foot that is this far ahead, in stances, and this low, in leg lengths, is as good as down.
const LANDING: (f32, f32) = (0.45, 0.06);

impl State {
    /// Gives a body that has just been stood up this velocity and these feet. `dt` is the length of a step.
    pub(super) fn resume(
        &mut self,
        context: Context,
        settings: &GaitSettings,
        (velocity, feet): (Vec3, &[FootState]),
        dt: f32,
    ) {
        let up = self.carriage.up();
        let (direction, speed) = velocity.reject_from_normalized(up).normalize_and_length();
        if speed > context.length(STANDING) / context.time(1.0) {
            (self.direction, self.speed, self.twist.linear) = (direction, speed, direction * speed);
            (self.momentum, self.effort) = (self.carriage.rotation.conjugate() * self.twist.linear, 1.0);
        }
        self.clock.settle(context, settings, self.speed, up.y);
        self.crouch_to_reach(context, feet);

        // A foot goes back through its stance and forwards through its swing, so its place gives its phase.
        let mut phases = Vec::new();
        for (index, foot) in feet.iter().enumerate() {
            if self.legs[index].phase == Phase::Lost {
                continue;
            }
            let shape = &context.body.legs[index];
            let neutral = self.segments[shape.segment].transform_point(shape.neutral);
            let ahead = (foot.position - neutral).dot(self.direction) / self.clock.stance;
            let ahead = (ahead + shape.trail(context.cycle())).clamp(-0.5, 0.5);
            let range = if foot.planted { FOOTHOLD_RANGE } else { LANDING.1 * f32::from(ahead > LANDING.0) };
            let is_planted = self.place_foot(context, index, foot, context.length(range));
            phases.push((index, is_planted, if is_planted { 0.5 - ahead } else { 0.5 + ahead }));
        }
        if self.speed > 0.0 {
            self.clock.fall_in_with(&phases);
            for &(index, _, progress) in phases.iter().filter(|(_, is_planted, _)| !is_planted) {
                self.join_swing(context, index, progress.min(LATEST_PROGRESS), dt);
            }
        }
    }

    /// Lowers the body until its planted feet are within reach.
    fn crouch_to_reach(&mut self, context: Context, feet: &[FootState]) {
        let planted = context.body.legs.iter().zip(feet).filter(|(_, foot)| foot.planted);
        let needed = planted.map(|(shape, foot)| {
            let line = shape.line(
                context.cycle(),
                self.segments[shape.segment],
                Frame::new(foot.position, foot.rotation),
            );
            let reach = STARTING_REACH * shape.reach.1;
            -line.y - (reach * reach - line.with_y(0.0).length_squared()).max(0.0).sqrt()
        });
        let depth = needed.fold(self.stride_crouch(context), f32::max).min(context.length(DEEPEST_CROUCH));
        let by = Frame::new(self.carriage.rotation * Vec3::NEG_Y * depth, Quat::IDENTITY);
        (self.carriage, self.headway) = (by * self.carriage, by * self.headway);
        self.trail.carry(by);
        self.segments.iter_mut().for_each(|segment| *segment = by * *segment);
    }

    /// Stands a foot on ground within `range` metres of it, or else holds it where it is. Tells whether it stands.
    fn place_foot(&mut self, context: Context, index: usize, foot: &FootState, range: f32) -> bool {
        let shape = &context.body.legs[index];
        let segment = self.segments[shape.segment];
        let turn = if shape.sole.is_some() { foot.rotation } else { segment.rotation };
        let ground = context.surface.nearest(foot.position + foot.normal * (0.1 * range), range);
        let standing = ground.filter(|hit| context.surface.grips(hit.part)).and_then(|hit| {
            let foothold = Foothold::on(&hit, foot_turn(shape, turn, hit.normal));
            let limb = Limb::solve(context, shape, segment, foothold.foot, 0.0);
            limb.reaches(context).then_some((foothold, limb))
        });
        let leg = &mut self.legs[index];
        let (foothold, limb) = standing.unwrap_or_else(|| {
            let place = within_reach(context, shape, segment, Frame::new(foot.position, turn), None);
            (leg.foothold, Limb::solve(context, shape, segment, place, 0.0))
        });
        leg.put(&limb, limb.crowding(context, shape));
        leg.enter(if standing.is_some() { Phase::Planted } else { Phase::Held });
        // It has been there a while, and may step at once.
        (leg.foothold, leg.settled, leg.age, leg.since_search) =
            (foothold, false, context.time(1.0), context.time(1.0));
        self.note_part(context, index);
        standing.is_some()
    }

    /// Puts a foot that is in the air on the arc of a step that began a while ago, so that it lands on time.
    fn join_swing(&mut self, context: Context, index: usize, progress: f32, dt: f32) {
        let (shape, time) = (&context.body.legs[index], self.clock.swing_time);
        let forecast = Forecast::coasting(self.carriage, self.twist, time + self.clock.stance_time);
        let Some(mut step) = self.search(context, index, &forecast, (1.0 - progress) * time, true) else {
            return;
        };
        let (segment, leg) = (self.segments[shape.segment], &mut self.legs[index]);
        let (now, to) = (step.swing.from.position, step.foothold.foot.position);
        let left = (to - now).reject_from_normalized(step.foothold.normal);
        step.swing.from.position = to - left / (1.0 - eased(progress));
        step.swing.span = step.swing.from.position.distance(to);
        // It is no brisker than a swing that was begun here would be.
        let time = time.max(step.swing.least_time(context));
        let limb_at = |progress: f32, segment: Frame| {
            let foot = within_reach(
                context,
                shape,
                segment,
                step.swing.at(shape, step.foothold.foot, progress),
                None,
            );
            Limb::solve(context, shape, segment, foot, step.swing.swivel_at(progress))
        };
        let (before, limb) = (
            limb_at((progress - dt / time).max(0.0), self.twist.moved(segment, -dt)),
            limb_at(progress, segment),
        );
        let crowding = limb.crowding(context, shape);
        // Among steps and edges such an arc may pass through the level. The leg then starts afresh.
        if !crowding.touches_level() {
            leg.start_swing(&step, time);
            leg.join_swing([&before, &limb], crowding, progress, dt);
            self.note_part(context, index);
        }
    }
}
