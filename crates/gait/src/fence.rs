//! Limits on how fast a body nears what it must not touch, met as a contact solver meets them: by sequential
//! impulses (Catto 2005) on its velocity along the ground and its rate of turn.

use glam::Vec3;

/// Enough for a body that is wedged between two walls to come to a stand.
const PASSES: usize = 6;
/// A fence whose normal has less than this along the ground is over or under the body, and no step helps.
const LEAST_LEAN: f32 = 0.25;

/// How fast one point of a body may go in one direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fence {
    /// The point of the body, in the level.
    pub point: Vec3,
    /// Of unit length, towards what it must not touch.
    pub towards: Vec3,
    /// In metres a second. Below zero it must move away.
    pub speed: f32,
}

impl Fence {
    /// A fence from its parts.
    pub fn new(point: Vec3, towards: Vec3, speed: f32) -> Self {
        Self { point, towards, speed }
    }

    /// The velocity, and the rate of turn about `up` in radians a second, that are nearest to those `wanted` and
    /// cross no fence. The body turns about `centre`, and a turn counts as the speed that it gives at `arm` metres.
    /// With an `up` of zero it does not turn, and moves in any direction.
    pub fn hold(fences: &[Self], (centre, up, arm): (Vec3, Vec3, f32), wanted: (Vec3, f32)) -> (Vec3, f32) {
        let (mut velocity, mut turn) = wanted;
        for _ in 0..PASSES {
            let mut is_held = false;
            for fence in fences {
                let along = fence.towards - up * fence.towards.dot(up);
                let lever = up.cross(fence.point - centre).dot(fence.towards) / arm;
                let excess = velocity.dot(fence.towards) + turn * arm * lever - fence.speed;
                if excess > 0.0 && along.length() > LEAST_LEAN {
                    let impulse = excess / (along.length_squared() + lever * lever);
                    (velocity, turn, is_held) =
                        (velocity - along * impulse, turn - lever * impulse / arm, true);
                }
            }
            if !is_held {
                break;
            }
        }
        (velocity, turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: (Vec3, Vec3, f32) = (Vec3::ZERO, Vec3::Y, 1.0);

    #[test]
    fn a_body_slides_along_a_fence_and_ignores_one_overhead() {
        let fences = [Fence::new(Vec3::ZERO, Vec3::X, 0.25), Fence::new(Vec3::Y, Vec3::Y, -1.0)];
        assert_eq!(
            Fence::hold(&fences, BODY, (Vec3::new(1.0, 0.0, 1.0), 0.5)),
            (Vec3::new(0.25, 0.0, 1.0), 0.5)
        );
    }

    #[test]
    fn a_long_body_between_two_walls_cannot_turn() {
        let fences = [Fence::new(Vec3::Z, Vec3::X, 0.0), Fence::new(Vec3::NEG_Z, Vec3::NEG_X, 0.0)];
        assert_eq!(Fence::hold(&fences, BODY, (Vec3::Z, 1.0)), (Vec3::Z, 0.0));
    }
}
