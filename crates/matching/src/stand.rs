//! Finds how a body stands. Distances are in leg lengths.

use glam::Vec3;
use legwork_motion::Motion;
use legwork_skeleton::{LimbKind, NodeKind};

use crate::names::names_a_stand;
use crate::step::PLANTED;
use crate::take::Take;

/// In seconds: the shortest stand, and the most of a long one that is kept.
const DURATIONS: (f32, f32) = (0.8, 12.0);
/// In seconds: what is left out next to a step, while the body is still settling or already leaning.
const SETTLING: f32 = 0.3;
/// With an unrest above this, a take with no telling name is some action on the spot.
const MOST_UNREST: f32 = 0.6;
/// What a name such as `idle` takes off the unrest, and what a second of length does, up to a few.
const NAMED: f32 = 0.5;
const LENGTH: (f32, f32) = (0.02, 4.0);
/// A take that moves less than this is a pose, such as the T of a bind pose.
const FROZEN: f32 = 1e-3;

/// The stretch of a take in which it stands, and how unlike a plain stand that is.
pub(crate) fn stand_in(take: &Take) -> Option<(Take, f32)> {
    let (motion, is_named) = (&take.motion, names_a_stand(take.motion.name()));
    let is_down =
        |frame: usize| (0..take.leg_count()).all(|leg| take.leg(leg, false).contacts()[frame] >= PLANTED);
    let (mut run, mut longest) = (0, 0..0);
    for frame in 0..=take.last_frame() {
        run = if is_down(frame) { run + 1 } else { 0 };
        if run > longest.len() {
            longest = frame + 1 - run..frame + 1;
        }
    }
    let frames = |seconds: f32| (seconds * motion.rate()) as usize;
    let stand = if take.is_loop && longest.len() == motion.frame_count() {
        take.clone()
    } else {
        let first = longest.start + if longest.start > 0 { frames(SETTLING) } else { 0 };
        let end =
            longest.end.checked_sub(if longest.end > take.last_frame() { 1 } else { frames(SETTLING) })?;
        Take::new(motion.trimmed(first..=end.min(first.saturating_add(frames(DURATIONS.1))))?, false)
    };
    let (posture, movement) = unrest(&stand.motion);
    let duration = stand.motion.duration();
    let is_plain = duration >= DURATIONS.0 && movement > FROZEN && posture + movement < MOST_UNREST;
    let score = posture + movement - NAMED * f32::from(is_named) - LENGTH.0 * duration.min(LENGTH.1);
    // `Standing` may be the act of getting up, which does not come round again.
    (is_plain || (is_named && stand.is_loop)).then_some((stand, score))
}

/// How far a body is from standing as it rests, with its arms hanging; and how far its parts move about.
fn unrest(motion: &Motion) -> (f32, f32) {
    let measure = |places: Vec<Vec3>, usual: Vec3| {
        let mean = places.iter().sum::<Vec3>() / places.len() as f32;
        (mean.distance(usual), places.iter().map(|place| place.distance(mean)).fold(0.0, f32::max))
    };
    let hips = motion.hips().iter().map(|hips| Vec3::Y * hips.position.y).collect();
    let (mut posture, mut movement) = measure(hips, Vec3::Y * motion.rest_hips().y);
    for channel in motion.channels() {
        let line = channel.rest()[1] - channel.rest()[0];
        let usual = match channel.kind() {
            NodeKind::Limb(LimbKind::Arm) => Vec3::NEG_Y * line.length(),
            NodeKind::Spine | NodeKind::Limb(LimbKind::Head) => line,
            // Tails and wings do as they please, and legs follow the hips.
            _ => continue,
        };
        let places = channel.reaches().zip(motion.hips()).map(|(reach, hips)| hips.rotation * reach);
        let (off, moved) = measure(places.collect(), usual);
        (posture, movement) = (posture.max(off), movement.max(moved));
    }
    (posture, movement)
}
