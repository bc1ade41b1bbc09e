//! Keeps steps that are under way true, for a body whose pace and clip change from one to the next.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::{eased, ramp};

use super::{Course, NEAR_ENOUGH, OBSTACLE, Phase, Step, Steps};
use crate::Footing;
use crate::foot::Foot;
use crate::foothold::{Eye, Foothold};
use crate::passing::{opposite, sidestep};
use crate::underfoot::Underfoot;

/// In leg lengths: how much lower than its clip a body sinks to reach a foothold, and how far from under its hip a
/// foot may land whatever that takes.
const SINKING: f32 = 0.05;
const SHORTEST_REACH: f32 = 0.25;
/// In leg lengths a second: how fast a foothold is drawn in to a body that has been held up; and the share of a swing
/// from which that dies away, so that the foot lands at rest.
const DRAWING_IN: (f32, f32) = (1.5, 0.75);
/// The share of its way after which a foot that stops short has no room to do so smoothly.
const TOO_LATE: f32 = 0.7;

impl Steps {
    /// How much further behind than the clip's a planted foot is, at the most, in leg lengths.
    pub fn trailing(&self) -> f32 {
        self.trailing
    }

    /// Keeps the feet that are in the air to their times when the pace is multiplied by `ratio`, as at a cut to
    /// another clip.
    pub fn keep_time(&mut self, ratio: f32) {
        for step in &mut self.legs {
            // A swing that a foot was sitting out was the old clip's.
            if step.is_swinging() { step.swing.stretch(ratio) } else { step.swing.end() }
        }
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
            let root = course.held((step.swing.duration() - step.swing.clock) / course.pace);
            step.amendment = Vec3::ZERO;
            step.note_landing(foot);
            // A body that speeds up or turns would reach for where it will be in the middle of the stance.
            let mut wanted = step.wanted(course, foot);
            let mut amendment = step.way_into_reach(foot, root, wanted.position);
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

impl Step {
    /// What moves a foothold at `point` to within reach of a body that is at `root` as it lands.
    fn way_into_reach(&self, foot: &Foot, root: Frame, point: Vec3) -> Vec3 {
        let ((hip, own, _), ankle) = (self.swing.landing, self.landing);
        let (reach, height) = (own * foot.length, hip.y - ankle.y - SINKING * foot.length);
        let furthest = (reach * reach - height * height).max(0.0).sqrt().max(SHORTEST_REACH * foot.length);
        let way = (point + ankle - root.transform_point(hip)).with_y(0.0);
        way.clamp_length_max(furthest) - way
    }

    /// Brings its foothold to this side of any wall between that and a body at `root`, such as a door that has shut.
    pub(super) fn stop_short(&mut self, ground: Underfoot, foot: &Foot, root: Vec3) {
        let (eye, place, level) =
            (Eye(Some(root)), Frame::new(self.to.point, self.to.heading), self.from.point.y);
        if !self.is_swinging() {
            return;
        }
        let (mut clear, along) = (place, (self.to.point - self.from.point).with_y(0.0).normalize_or_zero());
        // Each look takes it back by no more than a probe's reach, and a runner's step is longer.
        (0..3).for_each(|_| clear = eye.clear_of_walls(ground.surface, foot, clear, level));
        if clear.position.distance(place.position) > NEAR_ENOUGH.0 * foot.length {
            let to = Foothold::choose((ground, eye), foot, clear, along, (level, None));
            // Its start moves the other way, so that the foot goes on from where it is.
            let gone = eased(self.swing.progress()).min(TOO_LATE);
            self.from.point -= (to.point - self.to.point).with_y(0.0) * (gone / (1.0 - gone));
            (self.to, self.fitted, self.dip) = (to, Frame::new(to.point, to.heading), 0.0);
            self.phase = Phase::Committed;
            self.note_landing(foot);
        }
    }

    /// A crowd stops a body later in a step than its aim can follow. The step is then cut short, and is no lunge.
    /// Tells whether it was.
    pub(super) fn draw_in(&mut self, (course, ground): (&Course, Underfoot), foot: &Foot, dt: f32) -> bool {
        if !(self.is_swinging() && self.is_even) {
            return false;
        }
        let root = course.held((self.swing.duration() - self.swing.clock) / course.pace);
        let way = self.way_into_reach(foot, root, self.to.point);
        let excess = way.length() - 0.5 * NEAR_ENOUGH.0 * foot.length;
        if excess <= 0.0 {
            return false;
        }
        let most = DRAWING_IN.0 * foot.length * dt * ramp(1.0, DRAWING_IN.1, self.swing.progress());
        let place = Frame::new(self.to.point + way.normalize_or_zero() * excess.min(most), self.to.heading);
        if let Some((hold, 0.0)) = Foothold::fit(ground, foot, place, self.from.point.y)
            && (hold.point.y - self.to.point.y).abs() < OBSTACLE * foot.length
        {
            (self.to, self.fitted) = (hold, place);
        }
        true
    }
}
