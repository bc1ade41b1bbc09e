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
        // No path keeps it from a ledge, so it looks where it steps as one that has strayed does.
        (self.step, self.astray) = (self.agent.step, me.size);
        let velocity = match me.air() {
            Some(_) => keep_clear(world, me, way * speed),
            None => lay_on_ground(way, me.up()) * speed,
        };
        Some(Steering::along(velocity))
    }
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
