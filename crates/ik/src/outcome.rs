//! What a solve answers.

use glam::Vec3;

/// The greatest miss that counts as reaching the goal, in chain lengths: a tenth of a millimetre on a leg.
const REACHED: f32 = 1e-4;

/// How a solve ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The chain ends within 1e-4 of its length from the goal.
    Reached,
    /// The chain points at the goal and stops short: its length, limits or iterations allow no more.
    TooFar,
    /// The chain points at the goal and ends beyond it: it can fold no further.
    TooNear,
    /// The goal is not finite, and nothing was moved.
    #[default]
    NoGoal,
}

/// How close a solve came.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// From the chain's end to the goal, in the units of the points. Infinite for [`Status::NoGoal`].
    pub shortfall: f32,
    /// The unit normal of the plane it bent in. Passing it to the next frame's
    /// [`Chain::solve_in_plane`](crate::Chain::solve_in_plane) carries the plane along without a flip.
    pub bend_normal: Vec3,
}

impl Outcome {
    /// `gap` is the goal's distance less the distance reached.
    #[inline]
    pub(crate) fn new(gap: f32, length: f32, bend_normal: Vec3) -> Self {
        let status = if !gap.is_finite() {
            Status::NoGoal
        } else if gap.abs() <= REACHED * length {
            Status::Reached
        } else if gap > 0.0 {
            Status::TooFar
        } else {
            Status::TooNear
        };
        Self { status, shortfall: gap.abs(), bend_normal }
    }
}
