//! Putting a walker down, and carrying it with the ground that it stands on.

use glam::{Quat, Vec3};
use legwork_skeleton::{Frame, Remainder};

use super::{Senses, State};
use crate::carriage::{self, Drive, Twist};
use crate::clock::Clock;
use crate::context::{Context, Tuning};
use crate::forecast::Forecast;
use crate::ground::{self, Gate, Ground};
use crate::idle::Idle;
use crate::leg::{Leg, Phase};
use crate::limb::Limb;
use crate::math::upright;
use crate::sway::Sway;
use crate::trail::Trail;
use crate::{Body, Place};

/// The passes in which a body that is put down finds its height and tilt.
const SETTLING_PASSES: usize = 12;

impl State {
    pub(super) fn new(body: &Body, tuning: &Tuning, clock: Clock, idle: Idle) -> Self {
        let segments: Box<[Frame]> = vec![Frame::IDENTITY; body.trunk.segments.len()].into();
        Self {
            carriage: Frame::IDENTITY,
            remainder: Remainder::default(),
            twist: Twist::default(),
            sway: Sway::default(),
            idle,
            tried: segments.clone(),
            segments,
            trail: Trail::default(),
            legs: vec![Leg::default(); body.legs.len()].into(),
            on_parts: Box::default(),
            clock,
            ground: Ground::default(),
            senses: Senses::default(),
            grade: 0.0,
            speed: 0.0,
            direction: Vec3::ZERO,
            is_backing: false,
            momentum: Vec3::ZERO,
            effort: 0.0,
            height: tuning.height,
            sag: 0.0,
            ducking: (tuning.height, 0.0),
            throttle: 1.0,
            headway: Frame::IDENTITY,
            stalled: 0.0,
            asleep: false,
        }
    }

    pub(super) fn stand_at(&mut self, context: Context, place: Place) {
        let lost: Vec<bool> = self.legs.iter().map(|leg| leg.phase == Phase::Lost).collect();
        *self = Self::new(context.body, context.tuning, self.clock.clone(), self.idle.at_ease());
        let low = place.point + place.normal * context.length(0.02);
        let roof = context.surface.cast(low, low + place.normal * (2.0 * self.height));
        let height = roof.map_or(self.height, |roof| 0.45 * roof.distance);
        let mut frame = Frame::new(place.point + place.normal * height, upright(place.normal, place.heading));
        for _ in 0..SETTLING_PASSES {
            frame = self.glide(context, frame, 0.0, Some(place.normal));
        }
        if context.body.is_upright() && context.body.is_biped() {
            // It stands on its place, though the edge of a stair beside it be nearer.
            frame.position -=
                place.normal * ((frame.position - place.point).dot(place.normal) - self.height).max(0.0);
        }
        // The place is for the centre of the hips, and a long body's lead is well ahead of that.
        let pace = context.length(0.08);
        for _ in 0..(context.body.trunk.lead / pace).round() as usize {
            frame = self.glide(context, frame, pace, None);
        }
        let trail = Trail::new((context.body.trunk.length(), context.body.size), frame, |frame, spacing| {
            self.glide(context, frame, -spacing, None)
        });
        self.glide(context, frame, 0.0, Some(frame.up()));
        (self.carriage, self.headway, self.trail) = (frame, frame, trail);
        context.body.trunk.lay(frame, &self.trail, &mut self.segments);

        for (index, shape) in context.body.legs.iter().enumerate() {
            let (leg, segment) = (&mut self.legs[index], self.segments[shape.segment]);
            leg.phase = if lost[index] { Phase::Lost } else { Phase::Held };
            let foot = Frame::new(segment.transform_point(leg.tucked(context, shape)), segment.rotation);
            let limb = Limb::solve(context, shape, segment, foot, 0.0);
            leg.put(&limb, limb.crowding(context, shape));
        }
        let still = &Forecast::still(frame);
        for index in (0..self.legs.len()).filter(|&index| !lost[index]) {
            if let Some(step) = self.search(context, index, still, 0.0, false) {
                let shape = &context.body.legs[index];
                let segment = self.expected(context, shape.segment, still, 0.0);
                let limb = Limb::solve(context, shape, segment, step.foothold.foot, step.swivel);
                let leg = &mut self.legs[index];
                (leg.foothold, leg.settled, leg.was_crowded) = (step.foothold, true, true);
                leg.put(&limb, limb.crowding(context, shape));
                leg.enter(Phase::Planted);
                self.note_part(context, index);
            }
        }
        self.legs.iter_mut().for_each(|leg| leg.enter(leg.phase));
    }

    /// Moves a frame by `distance` along its heading and towards its place over the ground, with no legs.
    pub(super) fn glide(
        &mut self,
        context: Context,
        frame: Frame,
        distance: f32,
        expected: Option<Vec3>,
    ) -> Frame {
        let forward = frame.forward();
        let gate = Gate { expected };
        self.ground = ground::feel(context, frame, Vec3::ZERO, gate);
        self.height = ground::height_under_roof(context, frame, &self.ground, (forward, None))
            .unwrap_or(context.tuning.height);
        let dt = context.time(0.5);
        let mut drive = Drive {
            braking: context.cycle().braking,
            direction: Vec3::ZERO,
            speed: context.length(0.25) / dt,
            asked: 0.0,
            facing: None,
            remaining: 0.0,
            height: self.height,
            gate,
            easy_turn: 0.0,
            is_backing: false,
            momentum: Vec3::ZERO,
        };
        let mut twist = carriage::intent(context, frame, &self.ground, &mut drive, dt);
        let along = forward.reject_from_normalized(self.ground.normal).normalize_or_zero();
        twist.linear = twist.linear.reject_from(along.normalize_or(forward)) + along * (distance / dt);
        twist.moved(frame, dt)
    }

    /// Notes where a leg's new foothold is on its part.
    pub(super) fn note_part(&mut self, context: Context, leg: usize) {
        let on_part = self.legs[leg].foothold.on_part(context);
        if on_part.is_some() && self.on_parts.is_empty() {
            self.on_parts = vec![None; self.legs.len()].into();
        }
        self.on_parts.get_mut(leg).into_iter().for_each(|slot| *slot = on_part);
    }

    /// Moves the feet with the parts that they stand on, and the body with its feet. Returns its turn, if it moves.
    pub(super) fn ride_platforms(&mut self, context: Context) -> Option<Quat> {
        if self.on_parts.iter().all(Option::is_none) {
            return None;
        }
        let (mut carried, mut planted, mut moves) = (self.carriage, 0.0, false);
        for (leg, on_part) in self.legs.iter_mut().zip(&self.on_parts) {
            let moved = on_part
                .filter(|_| leg.has_foothold())
                .and_then(|on_part| leg.foothold.follow_part(context, on_part));
            moves |= moved.is_some();
            if leg.is_planted() {
                planted += 1.0;
                carried =
                    carried.lerp(moved.map_or(self.carriage, |moved| moved * self.carriage), 1.0 / planted);
            }
        }
        if !moves {
            return None;
        }
        let by = carried * self.carriage.inverse();
        let by = Frame::new(by.position, Quat::normalize(by.rotation));
        (self.carriage, self.headway, self.asleep) = (carried, by * self.headway, false);
        self.twist =
            Twist { linear: by.rotation * self.twist.linear, angular: by.rotation * self.twist.angular };
        self.senses.forget();
        self.trail.carry(by);
        self.segments.iter_mut().for_each(|segment| *segment = by * *segment);
        self.legs.iter_mut().for_each(|leg| leg.carry(by));
        Some(by.rotation)
    }
}
