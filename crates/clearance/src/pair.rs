//! Hands that touch leave the body together. Swung out one by one, a clap would never close.

use glam::{Quat, Vec3};
use legwork_skeleton::Pose;
use legwork_skeleton::easing::ramp;

use crate::limb::Limb;

/// In arm lengths: wrists nearer than the first keep their gap, and further than the second go their own ways.
const TOUCHING: (f32, f32) = (0.25, 0.55);
/// In arm lengths: hands that are held out go their own ways only from this gap, so that a clap on a stout body
/// does not snap shut. Hanging ones may be as near as that with the trunk between them.
const APART: f32 = 1.0;
/// In arm lengths from under the shoulders: where hands stop hanging and are held out.
const HELD_OUT: (f32, f32) = (0.3, 0.6);
/// In arm lengths: hands nearer than this to the trunk's axis have less and less of a way out.
const UNSURE: f32 = 0.15;
/// In arm lengths: the furthest that an arm is straightened. An elbow snaps in the last percent.
const LONGEST_REACH: f32 = 0.98;
/// Each takes up a third or more of what the arms lack.
const REACH_PASSES: usize = 8;

/// What undoes the parting of one hand from the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    /// From 0 for hands that are apart to 1.
    pub share: f32,
    /// From the shoulder to where the wrist goes, in the actor's space.
    pub reach: Vec3,
}

/// For two arms that `swings` would take out of the body; `None` unless their hands are near each other.
pub(crate) fn holds(arms: [&Limb; 2], swings: [Quat; 2], pose: &Pose, up: Vec3) -> Option<[Hold; 2]> {
    let shoulders = arms.map(|arm| pose.frames[arm.shoulder].position);
    let reaches = [arms[0].arm(pose)?[1], arms[1].arm(pose)?[1]];
    let length = arms[0].length.midpoint(arms[1].length);
    let gap = (shoulders[0] + reaches[0]).distance(shoulders[1] + reaches[1]) / length;
    let away = reaches[0].midpoint(reaches[1]).reject_from_normalized(up);
    let apart = TOUCHING.1 + (APART - TOUCHING.1) * ramp(HELD_OUT.0, HELD_OUT.1, away.length() / length);
    let share = Some(ramp(apart, TOUCHING.0, gap)).filter(|&share| share > 0.0)?;

    // They go as far away from the trunk as each would have gone from the other.
    let moves = [0, 1].map(|arm| swings[arm] * reaches[arm] - reaches[arm]);
    let away = away / away.length().max(UNSURE * length);
    let mut shift = moves[0].midpoint(moves[1]) + away * (0.5 * moves[0].distance(moves[1]));
    for _ in 0..REACH_PASSES {
        for (arm, reach) in arms.iter().zip(reaches) {
            shift = (reach + shift).clamp_length_max(reach.length().max(LONGEST_REACH * arm.length)) - reach;
        }
    }
    Some([0, 1].map(|arm| Hold { share, reach: reaches[arm] + moves[arm].lerp(shift, share) }))
}
