//! Limits on how fast a body nears what it must not touch, met as a contact solver meets them: by sequential
//! impulses (Catto 2005) on its velocity along the ground and its rate of turn.

use glam::Vec3;

/// Enough for a body that is wedged between two walls to come to a stand.
const PASSES: usize = 6;
/// The share of its wanted speed by which it may cross a fence, so that rounding does not stop it.
const SLACK: f32 = 0.002;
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

    /// As much of `velocity` as crosses no fence, for a body that may not leave its line.
    pub fn slow(fences: &[Self], velocity: Vec3) -> Vec3 {
        velocity
            * fences.iter().map(|fence| fence.share(velocity.dot(fence.towards), 0.0)).fold(1.0, f32::min)
    }

    /// The share that it allows of a movement which nears it at `closing`.
    fn share(&self, closing: f32, slack: f32) -> f32 {
        if closing > 0.0 { (self.speed.max(0.0) + slack) / closing } else { 1.0 }
    }

    /// The velocity, and the rate of turn about `up` in radians a second, that are nearest to those `wanted` and
    /// cross no fence. The body turns about `centre`, and a turn counts as the speed that it gives at `arm` metres.
    /// With an `up` of zero it does not turn, and moves in any direction.
    pub fn hold(fences: &[Self], (centre, up, arm): (Vec3, Vec3, f32), wanted: (Vec3, f32)) -> (Vec3, f32) {
        let (mut velocity, mut turn) = wanted;
        let along = |fence: &Self| fence.towards - up * fence.towards.dot(up);
        let lever = |fence: &Self| up.cross(fence.point - centre).dot(fence.towards) / arm;
        let closing =
            |fence: &Self, velocity: Vec3, turn: f32| velocity.dot(fence.towards) + turn * arm * lever(fence);
        let fences = fences.iter().filter(|fence| along(fence).length() > LEAST_LEAN);
        for _ in 0..PASSES {
            let mut is_held = false;
            for fence in fences.clone() {
                let (along, lever, excess) =
                    (along(fence), lever(fence), closing(fence, velocity, turn) - fence.speed);
                if excess > 0.0 {
                    let impulse = excess / (along.length_squared() + lever * lever);
                    (velocity, turn, is_held) =
                        (velocity - along * impulse, turn - lever * impulse / arm, true);
                }
            }
            if !is_held {
                return (velocity, turn);
            }
        }
        // In a wedge the impulses take long to agree. Going slower crosses no fence.
        let slack = SLACK * (wanted.0.length() + arm * wanted.1.abs());
        let share =
            fences.map(|fence| fence.share(closing(fence, velocity, turn), slack)).fold(1.0, f32::min);
        (velocity * share, turn * share)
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
