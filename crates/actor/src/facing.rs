//! Which way a walker faces while it goes.

use glam::{Quat, Vec3};
use legwork_gait::{Steering, Walker};

/// This near to its stop, in leg lengths, the way to it says little, and a sidling walker holds its heading.
const NEARLY_THERE: f32 = 0.45;

/// Which way a walker faces. A body long enough to bend along its path always goes head first.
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

    pub(crate) fn apply(self, walker: &Walker, steering: &mut Steering) {
        if self == Self::Ahead || walker.body().lead() > 0.0 {
            return;
        }
        let rotation = walker.carriage().rotation;
        let is_near = steering.remaining.is_some_and(|left| left < NEARLY_THERE * walker.body().leg_length());
        steering.facing = match self {
            Self::Sidle(_) if is_near => Some(rotation * Vec3::Z),
            _ => self.heading(steering.velocity, rotation * Vec3::Y),
        };
    }
}
