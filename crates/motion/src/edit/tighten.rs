//! Brings a capture's travel nearer to its hips.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use crate::Motion;
use crate::math::smoothed;

/// Each takes up about half of what the hips still stray by in a corner.
const PASSES: usize = 2;

impl Motion {
    /// The same movement in the world, with a travel that cuts no corners. Conversion smooths the travel so much that
    /// the hips run wide of it in a turn, and lag behind it in a start. Here only what repeats with each stride of
    /// `stride_time` seconds stays with the hips (Tukey's twicing).
    #[must_use]
    pub fn tightened(&self, stride_time: f32) -> Self {
        let mut motion = self.clone();
        for _ in 0..PASSES {
            // The heading rides in y, so that one pass smooths all three.
            let stray = |hips: &Frame| {
                let facing = hips.rotation * Vec3::X;
                (hips.position - self.rest_hips).with_y(libm::atan2f(-facing.z, facing.x))
            };
            let strays: Vec<Vec3> = motion.hips.iter().map(stray).collect();
            let radius = (0.5 * stride_time * self.rate).round() as usize;
            for (frame, stray) in smoothed(&strays, radius).into_iter().enumerate() {
                let (turn, rest) = (Quat::from_rotation_y(stray.y), self.rest_hips.with_y(0.0));
                let shift = Frame::new(stray.with_y(0.0) + rest - turn * rest, turn);
                motion.travel[frame] = motion.travel[frame] * shift;
                motion.hips[frame] = shift.inverse() * motion.hips[frame];
                for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
                    foot.positions[frame] = shift.inverse_transform_point(foot.positions[frame]);
                }
            }
        }
        let first = motion.travel[0];
        motion.travel.iter_mut().for_each(|step| *step = first.inverse() * *step);
        motion.start = self.start * first;
        motion
    }
}
