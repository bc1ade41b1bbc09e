//! One motion, as the database reads it. Distances are in leg lengths.

use std::ops::Range;

use glam::Vec3;
use legwork_motion::{Channel, Motion, Wrap};
use legwork_posture::Goal;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Side};

use crate::step::{DWELL, steps_of};

/// The share of a take that its cycle must fill, for the take to have been meant as a loop.
const WHOLE: f32 = 0.85;
/// In seconds: velocities are taken over this long, which is a frame of most clips.
const MOMENT: f32 = 1.0 / 30.0;
/// In seconds: past its end a take is carried on as it went in this last stretch.
const LAST_STRETCH: f32 = 0.15;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Take {
    pub motion: Motion,
    pub is_loop: bool,
    /// Of its hips.
    pub mean_height: f32,
    /// The channel of each leg, from left to right and then from front to back; and the same in the mirror image.
    legs: [Vec<usize>; 2],
}

impl Take {
    pub fn new(motion: Motion, is_loop: bool) -> Self {
        let channels = motion.channels();
        let legs = [false, true].map(|is_mirrored| {
            let mut legs =
                Vec::from_iter((0..channels.len()).filter(|&id| !channels[id].contacts().is_empty()));
            let side = |id: usize| match channels[id].side() {
                Side::Centre => 1,
                side => 2 * u8::from((side == Side::Left) == is_mirrored),
            };
            let behind = |id: usize| -channels[id].rest()[0].z;
            legs.sort_by(|&a, &b| side(a).cmp(&side(b)).then(behind(a).total_cmp(&behind(b))));
            legs
        });
        let mean_height =
            motion.hips().iter().map(|hips| hips.position.y).sum::<f32>() / motion.frame_count() as f32;
        Self { is_loop: is_loop && motion.frame_count() > 1, mean_height, motion, legs }
    }

    /// Closes a take that was made to loop, and mends one that was captured.
    pub fn prepare(motion: &Motion) -> Self {
        let plain = Self::new(motion.without_glitches(), false);
        let steps = steps_of(&plain);
        // A capture of one stride repeats too, but its turn or its change of speed would come round with it. So does
        // one that ends in the stand that it began in, and its pause would.
        let is_whole = |part: &Motion| part.duration() >= WHOLE * motion.duration();
        let pauses = !steps.is_empty() && plain.longest_stand().len() as f32 > DWELL * motion.rate();
        let is_meant = |cycle: &Self| motion.is_in_place() || (is_whole(&cycle.motion) && !pauses);
        let may_loop = motion.is_in_place() || plain.ends_meet();
        let cycle = may_loop.then(|| Self::cycle_of(motion)).flatten().filter(is_meant);
        // A keyed cycle may leave out the last frame, as the same as its first.
        cycle.or_else(|| motion.is_in_place().then(|| Self::looped(motion))).unwrap_or_else(|| {
            let mut strides = Vec::from_iter(steps.iter().map(|step| step.stride_time));
            strides.sort_by(f32::total_cmp);
            let tightened = strides.get(strides.len() / 2).map(|&stride| plain.motion.tightened(stride));
            tightened.map_or_else(|| plain.clone(), |motion| Self::new(motion, false))
        })
    }

    /// The longest run of frames in which every foot is down.
    pub fn longest_stand(&self) -> Range<usize> {
        let is_down = |frame: usize| {
            (0..self.leg_count()).all(|leg| self.leg(leg, false).contacts()[frame] >= Goal::PLANTED)
        };
        let (mut run, mut longest) = (0, 0..0);
        for frame in 0..=self.last_frame() {
            run = if is_down(frame) { run + 1 } else { 0 };
            if run > longest.len() {
                longest = frame + 1 - run..frame + 1;
            }
        }
        longest
    }

    pub fn has_arms(&self) -> bool {
        self.motion.channels().iter().any(|channel| channel.kind() == NodeKind::Limb(LimbKind::Arm))
    }

    /// How high its hands are carried at a time, on average, from 0 where they hang.
    pub fn arms(&self, time: f32) -> f32 {
        let arms =
            self.motion.channels().iter().filter(|channel| channel.kind() == NodeKind::Limb(LimbKind::Arm));
        let height = |arm: &Channel| {
            let [shoulder, hand] = arm.rest();
            arm.reach(self.between(time).0).y + shoulder.distance(hand)
        };
        arms.clone().map(height).sum::<f32>() / arms.count().max(1) as f32
    }

    /// The seconds for which a leg is still in the air at a time.
    pub fn aloft(&self, leg: usize, is_mirrored: bool, time: f32) -> f32 {
        let (contacts, first) =
            (self.leg(leg, is_mirrored).contacts(), (time * self.motion.rate()).round() as usize);
        let frames = (0..contacts.len()).map_while(|count| self.frame(first.saturating_add(count)));
        frames.take_while(|&frame| contacts[frame] < Goal::PLANTED).count() as f32 / self.motion.rate()
    }

    /// The stretch that repeats best, as a loop.
    pub fn cycle_of(motion: &Motion) -> Option<Self> {
        Some(Self::looped(&motion.trimmed(motion.find_cycle()?.frames)?))
    }

    fn looped(motion: &Motion) -> Self {
        let take = Self::new(motion.closed().with_whole_stances(), true);
        let swept = (!take.comes_round()).then(|| take.motion.with_swept_stances()).flatten();
        swept.map(|motion| Self::new(motion, true)).filter(Self::comes_round).unwrap_or(take)
    }

    /// Whether it has steps, and each leads to another.
    fn comes_round(&self) -> bool {
        let steps = steps_of(self);
        !steps.is_empty() && steps.iter().all(|step| step.next.is_some())
    }

    /// Whether every limb ends as near to where it began as a frame's movement takes it.
    fn ends_meet(&self) -> bool {
        self.motion.channels().iter().all(|channel| {
            let reaches = Vec::from_iter((0..=self.last_frame()).map(|frame| channel.reach(frame)));
            let longest = reaches.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
            reaches[0].distance(reaches[reaches.len() - 1]) <= 0.5 * longest + 1e-3
        })
    }

    pub fn wrap(&self) -> Wrap {
        if self.is_loop { Wrap::Loop } else { Wrap::Hold }
    }

    pub fn leg_count(&self) -> usize {
        self.legs[0].len()
    }

    pub fn leg(&self, leg: usize, is_mirrored: bool) -> &Channel {
        &self.motion.channels()[self.legs[usize::from(is_mirrored)][leg]]
    }

    /// Which leg of the mirror image does what this one does.
    pub fn opposite(&self, leg: usize) -> usize {
        self.legs[1].iter().position(|&channel| channel == self.legs[0][leg]).unwrap_or(leg)
    }

    pub fn last_frame(&self) -> usize {
        self.motion.frame_count() - 1
    }

    /// The frame that shows after so many; `None` past the end of a take that does not loop.
    pub fn frame(&self, count: usize) -> Option<usize> {
        if self.is_loop {
            Some(count % self.last_frame())
        } else {
            (count <= self.last_frame()).then_some(count)
        }
    }

    /// The two frames that a time lies between, and how far.
    fn between(&self, time: f32) -> (usize, usize, f32) {
        let (last, frames) = (self.last_frame(), time * self.motion.rate());
        let frames =
            if self.is_loop { frames.rem_euclid(last as f32) } else { frames.clamp(0.0, last as f32) };
        let from = (frames as usize).min(last);
        (from, (from + 1).min(last), frames - from as f32)
    }

    /// Where it has got to at a time from 0, which may be past its end.
    pub fn root(&self, time: f32) -> Frame {
        let (travel, duration) = (self.motion.travel(), self.motion.duration());
        let within = |time: f32| {
            let (from, to, share) = self.between(time);
            travel[from].lerp(travel[to], share)
        };
        let end = travel[self.last_frame()];
        if self.is_loop {
            // Bounded, since a loop may be as short as a frame.
            let loops = ((time / duration) as usize).min(256);
            return (0..loops).fold(within(time), |root, _| end * root);
        } else if time <= duration || duration == 0.0 {
            return within(time);
        }
        let stretch = LAST_STRETCH.min(duration);
        let velocity = (end.position - within(duration - stretch).position) / stretch;
        Frame::new(end.position + velocity * (time - duration), end.rotation)
    }

    /// The travel in the `seconds` after a time, as seen from where it then is.
    pub fn travel(&self, time: f32, seconds: f32) -> Frame {
        self.root(time).inverse() * self.root(time + seconds)
    }

    /// In its own space.
    pub fn velocity(&self, time: f32) -> Vec3 {
        self.travel(time, MOMENT).position / MOMENT
    }

    /// A point's place and velocity in the frame that travels. `at` gives it for each frame.
    pub fn movement(&self, time: f32, at: impl Fn(usize) -> Vec3) -> [Vec3; 2] {
        let place = |time: f32| {
            let (from, to, share) = self.between(time);
            at(from).lerp(at(to), share)
        };
        [place(time), (place(time + MOMENT) - place(time - MOMENT)) / (2.0 * MOMENT)]
    }
}
