//! Going by a wanted velocity, as a player's character does, with no path.

use glam::Vec3;
use legwork_gait::Steering;
use legwork_surface::{Hit, Surface};

use super::Navigator;
use crate::mover::Abilities;
use crate::{Errand, Status, World};

/// In sizes: how far beyond its stopping distance a flier looks for the level. One of those is its clearance.
const LOOKOUT: f32 = 2.0;
/// The faces that a flier slides along at once: those of a room's corner.
const MOST_FACES: usize = 3;
/// In sizes: the spacing at which the ground ahead is sounded, and how far short of a ledge a body stands.
const SOUNDING: f32 = 0.12;
const BRINK: f32 = 0.3;
/// So many soundings in a row may find nothing, as over a crack, and these are enough for a sprint.
const CRACK: usize = 2;
const MOST_SOUNDINGS: usize = 100;

impl Navigator {
    /// Takes a new wanted velocity in place, if that or the facing is all that `errand` changes.
    pub fn resteer(&mut self, errand: &Errand) -> bool {
        let is_alike =
            errand.steer.and(self.errand.steer).is_some() && errand.max_slope == self.errand.max_slope;
        if is_alike {
            self.errand.clone_from(errand);
            self.errand.set_speed(errand.speed);
        }
        is_alike
    }

    /// The steering of one that is steered, or `None`.
    pub(super) fn obey_steer(&mut self, world: &World, me: &Abilities) -> Option<Steering> {
        let (way, speed) = (self.errand.steer?, self.errand.speed);
        self.status = if speed > 0.0 && way != Vec3::ZERO { Status::Moving } else { Status::Arrived };
        if me.air().is_some() {
            return Some(Steering::along(keep_clear(world, me, way * speed)));
        }
        // A plan would have set that.
        self.step = self.agent.step;
        let mut steering = Steering::along(lay_on_ground(way, me.up()) * speed);
        if let Some(left) =
            self.upright_step(me).and_then(|step| room_to_ledge(world, me, steering.velocity, step))
        {
            steering.velocity = steering.velocity.clamp_length_max((2.0 * me.braking * left).sqrt());
            steering.remaining = Some(left);
        }
        Some(steering)
    }
}

/// How far a body can go before it must stand at a drop of more than `step`, if it could not stop much sooner.
fn room_to_ledge(world: &World, me: &Abilities, velocity: Vec3, step: f32) -> Option<f32> {
    let (way, spacing) = (velocity.with_y(0.0).try_normalize()?, SOUNDING * me.size);
    let range = BRINK * me.size + velocity.length_squared() / (2.0 * me.braking);
    let (mut last, mut misses) = (me.lead.position - Vec3::Y * me.height, 0);
    for sounding in 1..=((range / spacing) as usize).min(MOST_SOUNDINGS) + CRACK {
        let at = (me.lead.position + way * (sounding as f32 * spacing)).with_y(last.y);
        match world.level.cast(at + Vec3::Y * step, at - Vec3::Y * step) {
            Some(hit) => (last, misses) = (hit.point, 0),
            None if misses < CRACK => misses += 1,
            None => return Some(((last - me.lead.position).dot(way) - BRINK * me.size).max(0.0)),
        }
    }
    None
}

/// What points into a slope goes up it, and what points out of it goes down. So one held direction carries a
/// climber up a wall, over its top and down the other side.
fn lay_on_ground(way: Vec3, up: Vec3) -> Vec3 {
    let uphill = Vec3::Y.reject_from_normalized(up);
    (way.reject_from_normalized(up) - uphill * way.dot(up)).normalize_or_zero()
}

/// The part of a velocity that lets a flier stop at its clearance from the level.
fn keep_clear(world: &World, me: &Abilities, mut velocity: Vec3) -> Vec3 {
    let (eye, speed) = (me.lead.position, velocity.length().max(me.velocity.length()));
    let range = LOOKOUT * me.size + speed * speed / me.braking;
    let slide = |velocity: Vec3, hit: Hit, towards: Vec3| {
        let gap = (hit.point - eye).dot(towards) - me.size;
        // Half of its braking, because a flier takes a moment to answer.
        velocity - towards * (velocity.dot(towards) - (me.braking * gap.max(0.0)).sqrt()).max(0.0)
    };
    if let Some(hit) = world.level.nearest(eye, range) {
        velocity = slide(velocity, hit, (hit.point - eye).normalize_or(-hit.normal));
    }
    for _ in 0..MOST_FACES {
        let ahead = velocity.try_normalize().and_then(|way| world.level.cast(eye, eye + way * range));
        let Some(hit) = ahead else { break };
        velocity = slide(velocity, hit, hit.normal * hit.normal.dot(hit.point - eye).signum());
    }
    velocity
}
