//! Holding a course. Along a path that hardly bends, it looks at that a few times a second and not in every frame.

use glam::Vec3;
use legwork_gait::Steering;

use super::Navigator;
use crate::mover::{Abilities, Handling};

/// It looks again after so many beats or sizes of travel at the latest, or when its way or its coming ground will have
/// turned this many radians.
const INTERVAL: f32 = 0.35;
const TRAVEL: f32 = 0.2;
const TURN: f32 = 0.09;
/// Within this many sizes of a goal, beyond twice the room to stop, it looks in every frame.
const NEARING: f32 = 2.0;

/// What its path last asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cruise {
    way: Vec3,
    ground: Vec3,
    onward: Option<Vec3>,
    /// The seconds since then, and those for which it holds.
    age: f32,
    life: f32,
}

impl Cruise {
    pub fn end(&mut self) {
        *self = Self::default();
    }
}

impl Navigator {
    /// The steering of one who had the `next` point of its path ahead a frame ago, and need not look yet.
    pub(super) fn cruise(&mut self, me: &Abilities, next: Option<usize>, dt: f32) -> Option<Steering> {
        self.cruise.age += dt;
        let Cruise { way, ground, onward, age, life } = self.cruise;
        if age + 0.5 * dt >= life || next.is_none() {
            return None;
        }
        self.remaining -= me.velocity.dot(way) * dt;
        (self.next, self.best.1) = (next, self.best.1 + dt);
        let mut steering = Steering::along(way * self.errand.speed);
        (steering.ground, steering.onward) = (Some(ground), onward);
        steering.remaining = self.is_last_goal().then_some(self.remaining);
        Some(steering)
    }

    /// Takes note of a look at its path.
    pub(super) fn set_cruise(&mut self, me: &Abilities, steering: &Steering) {
        let speed = self.errand.speed;
        let is_far = self.remaining > NEARING * me.size + speed * speed / me.braking;
        // An upright gait feels for a stair by the ground that it is told to expect, and must not be told late.
        let is_wary = matches!(me.handling, Handling::Agile) && self.upright_step(me).is_some();
        let is_plain = is_far && !is_wary && speed > 0.0 && me.air().is_none() && !me.is_long();
        let Some(ground) = steering.ground.filter(|_| is_plain) else { return self.cruise.end() };
        let (way, last) = (steering.velocity / speed, self.cruise);
        let steady = last.age * TURN / way.distance(last.way).max(ground.distance(last.ground));
        let life = steady.min(INTERVAL * me.beat).min(TRAVEL * me.size / speed);
        self.cruise = Cruise { way, ground, onward: steering.onward, age: 0.0, life };
    }
}
