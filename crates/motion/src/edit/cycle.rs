//! Finds the stretch of a motion that repeats. Distances are in leg lengths.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::Motion;
use crate::math::{smoothed, velocities};

/// In seconds: from a sprinter's stride to a slow breath.
const DURATIONS: (f32, f32) = (0.25, 6.0);
/// In seconds: velocities count as the distance they cover in this time, so that a leg on its way
/// forwards is not taken for one on its way back.
const LOOK_AHEAD: f32 = 0.08;
/// In seconds, each way: enough to quiet marker noise in those velocities.
const STEADYING: f32 = 0.025;
/// Ends that differ by less were made to meet, and the clip is one cycle as it stands.
const CLOSED: f32 = 0.02;
/// Ends that differ by more do not belong together.
const WORST_MISMATCH: f32 = 0.35;
/// A mismatch too small to see. Among those under it, the shortest cycle wins.
const UNSEEN: f32 = 0.03;
/// The share of the clip's whole movement that a cycle must have: a pause repeats, but is no cycle.
const LEAST_MOVEMENT: f32 = 0.5;
/// The most first frames that are tried, so that an hour of capture takes no longer than a minute of it.
const MOST_STARTS: usize = 2000;

/// A stretch of a motion that ends as it begins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cycle {
    /// For [`Motion::trimmed`]. The last frame stands for the next cycle's first.
    pub frames: RangeInclusive<usize>,
    /// How far its two ends are apart, over how far the body gets from its first frame.
    pub mismatch: f32,
}

impl Motion {
    /// The stretch that repeats best for its length: one stride of a walk, say, or the whole of a clip
    /// that was made to loop. `None` if nothing repeats.
    pub fn find_cycle(&self) -> Option<Cycle> {
        let (places, last) = (self.landmarks(), self.frame_count() - 1);
        let ahead = |path: &Vec<Vec3>| {
            let steady = smoothed(path, (STEADYING * self.rate) as usize);
            velocities(&steady, self.rate).into_iter().map(|velocity| velocity * LOOK_AHEAD).collect()
        };
        let speeds: Vec<Vec<Vec3>> = places.iter().map(ahead).collect();
        let apart = |paths: &[Vec<Vec3>], a: usize, b: usize| {
            paths.iter().map(|path| path[a].distance_squared(path[b])).sum::<f32>().sqrt()
        };
        let furthest = (0..=last).map(|frame| apart(&places, 0, frame)).fold(0.0, f32::max);
        if apart(&places, 0, last) <= CLOSED * furthest {
            let mismatch = apart(&places, 0, last) / furthest.max(f32::MIN_POSITIVE);
            return Some(Cycle { frames: 0..=last, mismatch });
        }

        let spread = |path: &Vec<Vec3>| {
            let mean = path.iter().sum::<Vec3>() / path.len() as f32;
            path.iter().map(|point| point.distance_squared(mean)).sum::<f32>() / path.len() as f32
        };
        let least_movement = LEAST_MOVEMENT * 2.0 * places.iter().map(spread).sum::<f32>().sqrt();
        let [shortest, longest] = [DURATIONS.0, DURATIONS.1].map(|seconds| (seconds * self.rate) as usize);
        let mut best: Option<(f32, Cycle)> = None;
        for first in (0..last).step_by(last / MOST_STARTS + 1) {
            let mut movement: f32 = 0.0;
            for end in first + 1..=last.min(first.saturating_add(longest)) {
                let gap = apart(&places, first, end);
                movement = movement.max(gap);
                if end - first < shortest || movement < least_movement || gap > WORST_MISMATCH * movement {
                    continue;
                }
                let mismatch = libm::hypotf(gap, apart(&speeds, first, end)) / movement;
                let cost = (mismatch + UNSEEN) * (end - first) as f32;
                if mismatch <= WORST_MISMATCH && best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, Cycle { frames: first..=end, mismatch }));
                }
            }
        }
        best.map(|(_, cycle)| cycle)
    }

    /// Points whose places tell one frame from another: the hips, and the end of each channel.
    fn landmarks(&self) -> Vec<Vec<Vec3>> {
        let hips = self.hips.iter().map(|hips| Vec3::Y * hips.position.y).collect();
        let ends = self.channels.iter().map(|channel| {
            let (track, length) = (&channel.limb.extension, channel.limb.extension.length());
            track.keys.iter().zip(&self.hips).map(|(key, hips)| hips.rotation * key.reach * length).collect()
        });
        ends.chain([hips]).collect()
    }
}
