//! Cuts a motion down to the part that is wanted.

mod cycle;
mod glitch;
mod seam;
mod stances;
mod tighten;

use std::ops::RangeInclusive;

pub use cycle::Cycle;

use crate::Motion;
use crate::channel::Track;

impl Motion {
    /// The frames of `span`, where they were on the clip's floor. `None` if it is empty or runs past the end.
    pub fn trimmed(&self, span: RangeInclusive<usize>) -> Option<Self> {
        let (first, last) = span.into_inner();
        if first > last || last >= self.frame_count() {
            return None;
        }
        fn keep<T>(values: &mut Vec<T>, width: usize, (first, last): (usize, usize)) {
            values.truncate((last + 1) * width);
            values.drain(..values.len().min(first * width));
        }
        let (mut motion, span) = (self.clone(), (first, last));
        for track in motion.tracks_mut() {
            let bones = track.bones();
            keep(&mut track.keys, 1, span);
            keep(&mut track.turns, bones, span);
            keep(&mut track.slides, bones, span);
        }
        for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            keep(&mut foot.positions, 1, span);
            keep(&mut foot.contacts, 1, span);
            foot.flat.retain(|frame| (first..=last).contains(frame));
            foot.flat.iter_mut().for_each(|frame| *frame -= first);
        }
        motion.loose.iter_mut().for_each(|track| keep(&mut track.keys, 1, span));
        motion.shapes.iter_mut().for_each(|shape| keep(&mut shape.weights, 1, span));
        keep(&mut motion.hips, 1, span);
        keep(&mut motion.travel, 1, span);

        let skipped = self.travel[first];
        motion.travel.iter_mut().for_each(|step| *step = skipped.inverse() * *step);
        if !self.is_in_place() {
            motion.start = self.start * skipped;
        }
        Some(motion)
    }

    fn tracks_mut(&mut self) -> impl Iterator<Item = &mut Track> {
        let members = (self.channels.iter_mut())
            .flat_map(|channel| std::iter::once(&mut channel.limb).chain(&mut channel.effectors));
        members.flat_map(|member| member.auxiliary.iter_mut().chain([&mut member.extension]))
    }
}
