//! Finds the stances of a keyed loop, whose feet keep neither to the floor nor to one speed. Distances are in leg lengths.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use crate::Motion;
use crate::convert::eased_contacts;

/// Beyond this multiple of its inferred speed, the sweep of its feet is too ragged to go by. A slower sweep says nothing,
/// since an ankle gains ground as its foot rolls.
const MOST_SCALE: f32 = 2.0;
/// A foot that sweeps back this far above its lowest is still landing, or has already left.
const ALOFT: f32 = 0.25;

impl Motion {
    /// The same loop on the spot, with each foot planted as it sweeps back, at any speed and nearly any height, and
    /// travelling as fast as they then sweep. It is for a loop in which contacts make no whole step. `None` if it is
    /// not on the spot, or a foot never sweeps back.
    pub fn with_swept_stances(&self) -> Option<Self> {
        let (mut motion, period) = (self.clone(), self.frame_count() - 1);
        let onwards = self.travel[period].position.try_normalize().filter(|_| self.is_in_place())?;
        let (mut swept, mut frames) = (0.0, 0);
        for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            let (first, last) = sweep(&foot.positions[..period], onwards)?;
            swept += (foot.positions[first % period] - foot.positions[last % period]).dot(onwards);
            frames += last - first;
            // Three rounds, so that the middle one eases across both its seams.
            let is_planted = |frame: usize| (frame + 2 * period - first) % period <= last - first;
            let contacts = eased_contacts(&Vec::from_iter((0..=3 * period).map(is_planted)), self.rate);
            foot.contacts = contacts[period..=2 * period].to_vec();
        }
        let step = onwards * (swept / frames as f32);
        motion.travel = (0..=period).map(|frame| Frame::new(step * frame as f32, Quat::IDENTITY)).collect();
        (frames > 0).then_some(motion)
    }

    /// The same loop, with each foot planted for as long as it sweeps back along the floor. Keys that ease in and out
    /// sweep it too fast in the middle of a stance, which then reads as two with a swing between. A loop on the spot
    /// then travels no slower than its planted feet sweep on average, for hind feet are often keyed to outrun fore feet.
    #[must_use]
    pub fn with_whole_stances(&self) -> Self {
        let (mut motion, period) = (self.clone(), self.frame_count() - 1);
        let (onwards, mut swept, mut frames) = (self.travel[period].position, 0.0, 0.0);
        for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            let planted = Vec::from_iter((0..period).filter(|&frame| foot.contacts[frame] >= 1.0));
            let next = planted.iter().skip(1).copied().chain(planted.first().map(|first| first + period));
            for (&from, to) in planted.iter().zip(next).filter(|_| planted.len() > 1) {
                let place = |frame: usize| foot.positions[frame % period];
                if (from..to).all(|frame| (place(frame + 1) - place(frame)).dot(onwards) < 0.0) {
                    (from..to).for_each(|frame| foot.contacts[frame % period] = 1.0);
                }
            }
            foot.contacts[period] = foot.contacts[0];
            for frame in
                (0..period).filter(|&frame| foot.contacts[frame].min(foot.contacts[frame + 1]) >= 1.0)
            {
                swept += (foot.positions[frame] - foot.positions[frame + 1]).dot(onwards);
                frames += 1.0;
            }
        }
        let scale = swept / frames * period as f32 / onwards.length_squared();
        if self.is_in_place() && (1.0..MOST_SCALE).contains(&scale) {
            motion.travel.iter_mut().for_each(|step| step.position *= scale);
        }
        motion
    }
}

/// The first and last frame of the low part of a foot's way from its foremost place to its hindmost. They count on
/// past the end of the loop.
fn sweep(places: &[Vec3], onwards: Vec3) -> Option<(usize, usize)> {
    let (period, place) = (places.len(), |frame: usize| places[frame % places.len()]);
    let by_lead = |a: &usize, b: &usize| place(*a).dot(onwards).total_cmp(&place(*b).dot(onwards));
    let mut first = (0..period).max_by(by_lead)?;
    let mut last = (first..first + period).min_by(by_lead).filter(|&last| last > first)?;
    let low = (first..=last).map(|frame| place(frame).y).fold(f32::MAX, f32::min) + ALOFT;
    // Half is kept however high it is, or the flight between two stances would be a jump's.
    let shortest = (last - first).div_ceil(2);
    while last - first > shortest && place(first).y.max(place(last).y) > low {
        if place(first).y > place(last).y { first += 1 } else { last -= 1 }
    }
    Some((first, last))
}
