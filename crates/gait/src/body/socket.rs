//! The give in the hip of a leg that stands straight.
//!
//! A straight leg cannot lengthen for a stride, and its knee buckles at the least shortening. A horse
//! gets round both with its shoulder blade, and a person with the pelvis; here the hip slides along the leg.

use legwork_skeleton::easing::ramp;

/// How far the hip slides, in leg lengths: on four legs or more, and on two.
const SHOULDER_BLADE: f32 = 0.06;
const PELVIS: f32 = 0.02;
/// The shares of its greatest reach at which a straight leg stands, and that it never passes.
const STANDING: f32 = 0.992;
const LOCKED: f32 = 0.998;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Socket {
    /// The reach that the leg holds, and the most it has.
    standing: f32,
    locked: f32,
    slide: f32,
}

impl Socket {
    /// For a chain that rests at `resting` of at most `greatest`; `None` if it rests bent enough to need none.
    pub fn new(resting: f32, greatest: f32, size: f32, legs: usize) -> Option<Self> {
        let slide =
            size * if legs > 2 { SHOULDER_BLADE } else { PELVIS } * ramp(0.92, 0.96, resting / greatest);
        (slide > 0.005 * size).then(|| Self {
            standing: resting.min(STANDING * greatest),
            locked: LOCKED * greatest,
            slide,
        })
    }

    /// The furthest that the foot may easily be from where the hip rests.
    pub fn reach(self) -> f32 {
        self.standing + self.slide
    }

    /// How far the hip moves towards a foot at `distance`. Smooth, and zero when standing.
    pub fn shift(self, distance: f32) -> f32 {
        let over = distance - self.standing;
        let spare = self.locked - self.standing;
        let stiffness = spare / (spare + self.slide);
        if over > 0.0 {
            (over - spare * stiffness * over / (stiffness * over + spare)).min(2.0 * self.slide)
        } else {
            (1.0 - stiffness) * over * self.slide / (over * over + self.slide * self.slide).sqrt()
        }
    }
}
