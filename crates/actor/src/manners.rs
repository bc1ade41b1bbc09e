//! How a walker behaves among others: from the crowd's advice to steering.

use glam::Vec3;
use legwork_crowd::{Advice, Avoider, Neighbourhood, Presence, Terrain, Wish};
use legwork_gait::{Steering, Walker};
use legwork_surface::{Level, Surface};

use crate::Outline;

/// It steps aside only where there is ground this far out, in the room that it likes, and no further down
/// than this many times its height.
const SIDE_ROOM: f32 = 1.25;
const DROP: f32 = 1.8;
/// The share of its speed at which it goes in a direction that it does not face yet.
const SIDESTEP: f32 = 0.55;

#[derive(Clone, Debug)]
pub(crate) struct Manners {
    outline: Outline,
    avoider: Avoider,
    pub velocity: Vec3,
}

/// The level around one body.
pub(crate) struct Surroundings<'a> {
    pub level: &'a Level,
    pub hips: Vec3,
    /// From the hips to the ground.
    pub down: Vec3,
    pub radius: f32,
}

impl Terrain for Surroundings<'_> {
    fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        self.level.cast(from, to).is_none()
    }

    fn has_room(&self, towards: Vec3) -> bool {
        let beside = self.hips + towards * (SIDE_ROOM * self.radius);
        let below = beside + self.down * DROP;
        self.is_in_sight(self.hips, beside)
            && self.level.cast(beside, below).is_some_and(|ground| self.level.grips(ground.part))
    }
}

impl Manners {
    pub fn new(walker: &Walker, seed: u64) -> Self {
        let beat = (walker.body().leg_length() / walker.settings().gravity).sqrt();
        let avoider = Avoider::new(beat, fastrand::Rng::with_seed(!seed).f32());
        Self { outline: Outline::of(walker.body().solver().rig()), avoider, velocity: Vec3::ZERO }
    }

    pub fn presence(&self, walker: &Walker) -> Presence {
        let mut presence = self.outline.at(walker.root(), self.velocity);
        if walker.body().lead() > 0.0 {
            // A long body trails along its path, and not straight behind its head.
            presence.axis[1] = 2.0 * walker.position() - presence.axis[0];
        }
        presence
    }

    /// Changes `steering` for whoever is in the way. `wish` is what it means.
    pub fn mind(
        &mut self,
        (level, walker): (&Level, &Walker),
        (neighbours, index): (&Neighbourhood, usize),
        wish: &Wish,
        steering: &mut Steering,
        dt: f32,
    ) -> Advice {
        let radius = neighbours.get(index).map_or(0.0, |presence| presence.radius);
        let carriage = walker.carriage();
        let (hips, down) = (carriage.position, carriage.rotation * Vec3::NEG_Y * walker.body().ride_height());
        let advice =
            self.avoider.steer(neighbours, index, wish, &Surroundings { level, hips, down, radius }, dt);
        let Some(velocity) = advice.velocity else { return advice };
        let (way, forward) = (velocity.normalize_or_zero(), walker.carriage().rotation * Vec3::Z);
        if walker.body().lead() > 0.0 {
            // It can neither back off nor step sideways.
            steering.velocity = velocity * f32::from(way.dot(wish.velocity) > 0.0);
            return advice;
        }
        // With a way to face it sidesteps at once, where otherwise it would turn first.
        let ahead = wish.velocity.normalize_or_zero();
        let facing = if way.dot(ahead) > 0.0 { way + 0.5 * ahead } else { ahead };
        if velocity != Vec3::ZERO {
            steering.facing = steering.facing.or(facing.try_normalize()).or(Some(forward));
        }
        steering.velocity = velocity * (SIDESTEP + (1.0 - SIDESTEP) * way.dot(forward).max(0.0));
        advice
    }
}
