//! Joins the parts of a keyed stance.

use crate::Motion;

impl Motion {
    /// The same loop, with each foot planted for as long as it sweeps back along the floor. Keys that ease in and out
    /// sweep it too fast in the middle of a stance, which then reads as two with a swing between.
    #[must_use]
    pub fn with_whole_stances(&self) -> Self {
        let (mut motion, period) = (self.clone(), self.frame_count() - 1);
        let onwards = self.travel[period].position;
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
        }
        motion
    }
}
