//! A nose and a rump against the level: what they touch, and what they may not go further into.

use arrayvec::ArrayVec;
use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::{State, senses};
use crate::Fence;
use crate::carriage::Twist;
use crate::context::Context;
use crate::ground::Gate;

/// In its radii: how far a bumper feels, and how near it may come. Between 1 and the second it only gives way.
const RANGE: f32 = 2.0;
const CORE: f32 = 0.9;
/// The time in which the gap to that may close, in beats.
const CLOSING: f32 = 0.2;
/// The cosines with the body's up, of the way out from a face, below which it stops a nose and a rump. A nose
/// must be free to touch a step, which it then climbs.
const STOPS: (f32, f32) = (-0.15, 0.3);
/// Between these beats with no headway it gives up rearing, and presses on until it feels the wall for ground.
const REARING: (f32, f32) = (1.0, 3.0);
/// Two faces whose normals have a cosine below this are the sides of a gap.
const OPPOSITE: f32 = -0.5;
/// The radius of gyration of a trunk, in leg lengths, which shares a push between moving and turning it.
const GYRATION: f32 = 0.4;
/// Bounds the push on a body that lies square across a gap, where neither would help.
const LEAST_GRIP: f32 = 0.05;

/// The part of the level that is nearest to one bumper.
#[derive(Clone, Copy)]
pub(super) struct Bump {
    pub centre: Vec3,
    /// Of unit length.
    pub away: Vec3,
    /// In metres: how far the bumper is in it, which is below zero if they are apart.
    pub depth: f32,
    radius: f32,
    is_nose: bool,
}

impl Bump {
    /// The fastest that it may near the level, in metres a second.
    fn fastest(&self, context: Context) -> f32 {
        ((1.0 - CORE) * self.radius - self.depth).max(0.0) / context.time(CLOSING)
    }
}

/// As much of `twist` as does not jam a body at `frame` crosswise in a gap, where no shift could free both its ends.
pub(super) fn unjammed(context: Context, frame: Frame, bumps: &[Option<Bump>; 2], twist: Twist) -> Twist {
    let &[Some(nose), Some(rump)] = bumps else { return twist };
    if context.body.is_upright() || nose.away.dot(rump.away) > OPPOSITE {
        return twist;
    }
    let lever = |bump: Bump| (bump.centre - frame.position).cross(bump.away);
    let (outwards, turn) = (nose.away + rump.away, lever(nose) + lever(rump));
    let gap = (-nose.depth - rump.depth).max(0.0);
    let excess = -twist.linear.dot(outwards) - twist.angular.dot(turn) - gap / context.time(CLOSING);
    let inertia = context.length(GYRATION) * context.length(GYRATION);
    let impulse =
        excess.max(0.0) / (outwards.length_squared() + turn.length_squared() / inertia).max(LEAST_GRIP);
    Twist { linear: twist.linear + outwards * impulse, angular: twist.angular + turn * (impulse / inertia) }
}

impl State {
    pub(super) fn bumps(&mut self, context: Context) -> [Option<Bump>; 2] {
        if self.senses.is_fresh() {
            self.senses.may_bump = false;
        } else if !self.senses.may_bump {
            return [None; 2];
        }
        std::array::from_fn(|index| {
            let &(place, radius) = context.body.bumpers.get(index)?;
            let centre = self.carriage.transform_point(place);
            let hit = context.surface.nearest(centre, RANGE * radius + context.length(senses::TRAVEL))?;
            self.senses.may_bump = true;
            let away = (centre - hit.point).normalize_or(hit.normal);
            let bump = Bump { centre, away, depth: radius - hit.distance, radius, is_nose: place.z > 0.0 };
            // Once through a face it would be pushed further in.
            (hit.distance <= RANGE * radius && away.dot(self.carriage.position - hit.point) > 0.0)
                .then_some(bump)
        })
    }

    /// `wanted`, for a sprawled body whose nose is coming up to a wall that it is to climb: the speed at which the two
    /// close goes into rearing instead. A long body feels for ground about its middle, and would tilt too late.
    pub(super) fn reared(
        &self,
        context: Context,
        (bumps, gate): (&[Option<Bump>; 2], Gate),
        wanted: Twist,
    ) -> Twist {
        let up = self.carriage.up();
        let climbs =
            |bump: &&Bump| bump.is_nose && !context.body.is_upright() && gate.admits(context, up, bump.away);
        let Some(nose) = bumps.iter().flatten().find(climbs) else { return wanted };
        let share = ramp((1.0 - RANGE) * nose.radius, 0.0, nose.depth)
            * ramp(context.time(REARING.1), context.time(REARING.0), self.stalled);
        let (lever, axis) = (nose.centre - self.carriage.position, up.cross(nose.away));
        // The ground that it feels would pull the nose down again.
        let angular = wanted.angular - axis * (wanted.angular.dot(axis).min(0.0) * share);
        let closing = -(wanted.linear + angular.cross(lever)).dot(nose.away).min(0.0) * share;
        Twist {
            linear: wanted.linear + nose.away * closing,
            angular: angular + axis * (closing / lever.length()),
        }
    }

    /// What keeps a sprawled body from driving either end into a slot or a bar, where giving way cannot free it.
    /// An upright one is fenced by whoever steers it, which knows its height.
    pub(super) fn fences_of(
        &self,
        context: Context,
        bumps: &[Option<Bump>; 2],
        gate: Gate,
    ) -> ArrayVec<Fence, 2> {
        let up = self.carriage.up();
        let stops = |bump: &&Bump| {
            !context.body.is_upright()
                && bump.away.dot(up) < if bump.is_nose { STOPS.0 } else { STOPS.1 }
                && !gate.admits(context, up, bump.away)
        };
        let fence = |bump: &Bump| Fence::new(bump.centre, -bump.away, bump.fastest(context));
        bumps.iter().flatten().filter(stops).map(fence).collect()
    }
}
