//! Finds how a body stands. Distances are in leg lengths.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use legwork_motion::{Motion, Title};
use legwork_posture::Posture;
use legwork_skeleton::{LimbKind, NodeKind};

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
/// The seconds and the reach of a made-up stand's sway sideways and forwards, and in radians of its turn and its
/// breath. The periods share no beat, so it does not seem to repeat.
const SWAY: [(f64, f32); 4] = [(6.7, 0.01), (9.1, 0.007), (11.3, 0.025), (3.9, 0.009)];

/// The stretch of a take in which it stands, and how unlike a plain stand that is.
pub(crate) fn stand_in(take: &Take) -> Option<(Take, f32)> {
    let (motion, is_named) = (&take.motion, Title::of(take.motion.name()).names_a_stand());
    let longest = take.longest_stand();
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

/// Whether a stand is only a pose.
pub(crate) fn is_frozen(stand: &Take) -> bool {
    unrest(&stand.motion).1 <= FROZEN
}

/// Gives a still posture the breath and sway of a body of this `size` that has stood for so many seconds.
pub(crate) fn breathe(time: f64, size: f32, posture: &mut Posture) {
    let [sideways, forwards, turn, breath] =
        SWAY.map(|(period, reach)| reach * libm::sinf((time / period).fract() as f32 * TAU));
    let pelvis = &mut posture.pelvis;
    pelvis.position += Vec3::new(sideways, 0.0, forwards) * size;
    pelvis.rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_x(breath) * pelvis.rotation;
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
        let places =
            motion.hips().iter().enumerate().map(|(frame, hips)| hips.rotation * channel.reach(frame));
        let (off, moved) = measure(places.collect(), usual);
        (posture, movement) = (posture.max(off), movement.max(moved));
    }
    (posture, movement)
}
