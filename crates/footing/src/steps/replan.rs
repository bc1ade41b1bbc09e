//! Keeps steps that are under way true, for a body whose pace and clip change from one to the next.

use glam::Vec3;
use legwork_skeleton::Frame;

use super::{Course, Phase, Steps};
use crate::Footing;
use crate::passing::{opposite, sidestep};

/// In leg lengths: how much lower than its clip a body sinks to reach a foothold, and how far from under its hip a
/// foot may land whatever that takes.
const SINKING: f32 = 0.05;
const SHORTEST_REACH: f32 = 0.25;

impl Steps {
    /// How much further behind than the clip's a planted foot is, at the most, in leg lengths.
    pub fn trailing(&self) -> f32 {
        self.trailing
    }

    /// Keeps the feet that are in the air to their times when the pace is multiplied by `ratio`, as at a cut to
    /// another clip.
    pub fn keep_time(&mut self, ratio: f32) {
        self.legs.iter_mut().filter(|step| step.is_swinging()).for_each(|step| step.swing.stretch(ratio));
    }
}

impl Footing {
    /// Looks again at each foothold that still follows the steering. It is kept within reach and off the far side of
    /// the other foot, and the body sinks only as much as it now needs.
    pub fn replan(&self, steps: &mut Steps, course: &Course) {
        for (leg, foot) in self.feet.iter().enumerate().take(steps.legs.len()) {
            let step = &mut steps.legs[leg];
            if step.phase != Phase::Aiming {
                continue;
            }
            step.amendment = Vec3::ZERO;
            let (mut wanted, (hip, own, tilt)) = (step.wanted(course, foot), step.swing.landing);
            let root = (course.ahead)((step.swing.duration() - step.swing.clock) / course.pace);

            // A body that speeds up or turns would reach for where it will be in the middle of the stance.
            let ankle = step.to.ankle(foot, tilt).position - step.to.point;
            let (reach, height) = (own * foot.length, hip.y - ankle.y - SINKING * foot.length);
            let furthest =
                (reach * reach - height * height).max(0.0).sqrt().max(SHORTEST_REACH * foot.length);
            let way = (wanted.position + ankle - root.transform_point(hip)).with_y(0.0);
            let mut amendment = way.clamp_length_max(furthest) - way;
            wanted.position += amendment;

            if let Some(other) = opposite(&self.feet, leg) {
                let (feet, beside) = ([foot, &self.feet[other]], steps.legs[other].to);
                let prints = [wanted, Frame::new(beside.point, beside.heading)];
                amendment += sidestep(feet, prints, feet.map(|foot| foot.stand), root);
            }
            steps.legs[leg].amendment = amendment;
            steps.legs[leg].dip = self.dip(&steps.legs, leg, course);
        }
    }
}
