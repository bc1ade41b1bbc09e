//! Which way an actor faces while it goes.

use glam::{Quat, Vec3};
use legwork_gait::Steering;

use crate::mover::Abilities;

/// This near to its stop, in its sizes, the way to it says little, and one that sidles holds its heading.
const NEARLY_THERE: f32 = 0.45;

/// Which way an actor faces. A walker long enough to bend along its path always goes head first, and clips
/// go sideways or backwards only at a shuffle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Facing {
    /// The way it goes.
    #[default]
    Ahead,
    /// This direction of the level, laid along its ground. With nowhere to go it turns on the spot.
    Fixed(Vec3),
    /// This many radians to the left of the way it goes: a quarter turn walks sideways, and half backwards.
    Sidle(f32),
}

impl Facing {
    /// The heading of a body that goes along `way`; `None` for one that just faces that way.
    pub(crate) fn heading(self, way: Vec3, up: Vec3) -> Option<Vec3> {
        match self {
            Self::Ahead => None,
            Self::Fixed(heading) => heading.try_normalize(),
            Self::Sidle(angle) => (Quat::from_axis_angle(up, angle) * way).try_normalize(),
        }
    }

    pub(crate) fn apply(self, me: &Abilities, steering: &mut Steering) {
        if self == Self::Ahead || me.is_long() {
            return;
        }
        let is_near = steering.remaining.is_some_and(|left| left < NEARLY_THERE * me.size);
        steering.facing = match self {
            Self::Sidle(_) if is_near => Some(me.forward()),
            _ => self.heading(steering.velocity, me.up()),
        };
    }
}
