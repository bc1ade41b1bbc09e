//! Keeps a swing from raising an arm towards the horizontal.
//!
//! Heights are those of unit directions along the chest's own up: -1 hanging, and 0 level.

use glam::{Quat, Vec3};
use legwork_skeleton::easing::ramp;

/// A swing raises an arm freely to this height, 45 degrees from hanging.
const FREE: f32 = -0.7;
/// It gains at most this much more, which ends at 60 degrees.
const LEEWAY: f32 = 0.2;
/// An arm that the clip holds this high, 75 degrees, is raised no further.
const HIGH: f32 = -0.26;
/// Damps the elbow's swivel where turning lowers it little: on a straight arm, and at the top of its circle.
const DAMPING: f32 = 0.03;
/// Each takes up most of what is left.
const SWIVEL_STEPS: usize = 3;

/// The height that is granted to what a swing would take from `before` to `after`.
fn granted(before: f32, after: f32) -> f32 {
    let (free, leeway) = (before.max(FREE), LEEWAY * ramp(HIGH, FREE, before));
    let beyond = after - free;
    if beyond > 0.0 { free + leeway * beyond / (leeway * leeway + beyond * beyond).sqrt() } else { after }
}

/// `swing`, with no more lift than an arm may have. `upper` and `line` are unit directions from the shoulder to
/// the elbow and to the wrist, before it. What takes the hand round the body is kept.
pub(crate) fn lowered(mut swing: Quat, upper: Vec3, line: Vec3, up: Vec3) -> Quat {
    let raised = swing * line;
    let height = granted(line.dot(up), raised.dot(up));
    if height < raised.dot(up) {
        let out = raised.reject_from_normalized(up).normalize_or_zero();
        let wanted = out * (1.0 - height * height).max(0.0).sqrt() + up * height;
        let halfway = raised.cross(wanted).extend(1.0 + raised.dot(wanted));
        swing = halfway.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4) * swing;
    }
    // A bent arm's elbow would stick out like a wing. It drops about the line, which leaves the wrist in place.
    let (line, height) = (swing * line, granted(upper.dot(up), (swing * upper).dot(up)));
    for _ in 0..SWIVEL_STEPS {
        let elbow = swing * upper;
        let (excess, slope) = (elbow.dot(up) - height, line.cross(elbow).dot(up));
        if excess <= 0.0 {
            break;
        }
        swing = Quat::from_scaled_axis(line * (-excess * slope / (slope * slope + DAMPING))) * swing;
    }
    swing
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The heights of the elbow and the wrist of a hanging arm with a bent elbow, swung out by `angle`.
    fn heights(bend: f32, angle: f32) -> [f32; 2] {
        let (upper, line) = (Quat::from_rotation_x(bend) * Vec3::NEG_Y, Vec3::NEG_Y);
        let swing = lowered(Quat::from_rotation_z(angle), upper, line, Vec3::Y);
        [upper, line].map(|way| (swing * way).y)
    }

    #[test]
    fn no_swing_lifts_a_hanging_arm_or_its_elbow_much_past_sixty_degrees() {
        for bend in [0.0, 0.3, 0.6, 0.8] {
            let path: Vec<[f32; 2]> = (0..=160).map(|step| heights(bend, step as f32 / 100.0)).collect();
            assert!(path.as_flattened().iter().all(|&height| height < -0.47), "{bend}: {path:?}");
            let is_smooth = |pair: &[[f32; 2]]| (0..2).all(|at| (pair[0][at] - pair[1][at]).abs() < 0.012);
            assert!(path.windows(2).all(is_smooth), "{bend}: {path:?}");
        }
    }

    #[test]
    fn a_low_swing_and_a_level_one_are_kept_whole() {
        for (swing, line) in
            [(Quat::from_rotation_z(0.7), Vec3::NEG_Y), (Quat::from_rotation_y(1.0), Vec3::Z)]
        {
            assert!(lowered(swing, line, line, Vec3::Y).abs_diff_eq(swing, 1e-6));
        }
    }
}
