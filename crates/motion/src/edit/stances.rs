//! Joins the parts of a keyed stance.

use crate::Motion;

/// Beyond this multiple of its inferred speed, the sweep of its feet is too ragged to go by. A slower sweep says nothing,
/// since an ankle gains ground as its foot rolls.
const MOST_SCALE: f32 = 2.0;

impl Motion {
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
