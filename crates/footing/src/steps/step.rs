//! One foot's step: when it is worth taking, where it is aimed, and where the foot is meanwhile.

use glam::{Quat, Vec3};
use legwork_ik::lanes::decay;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::{Course, NEAR_ENOUGH, OBSTACLE, Phase, Step};
use crate::foot::Foot;
use crate::foothold::{Eye, Foothold, buried};
use crate::pin::Placed;
use crate::underfoot::Underfoot;

/// The shortest swing that is begun, in halves of the stance after it: a foot that has landed early stays,
/// and a body that sets off waits for the next if little of one is left.
const SHORTEST_SWING: f32 = 0.15;
const SHORTEST_FIRST_SWING: f32 = 0.6;
/// The contact of a foot at either end of its swing, which is not yet planted.
const NEARLY_DOWN: f32 = 0.98;
/// The share of a swing after which its foothold no longer follows the steering.
const COMMITTED: f32 = 0.7;
/// In seconds: the time constant with which it follows until then.
const AIM_LAG: f32 = 0.05;
/// The share of a swing, at either end, over which a sidestep comes and goes.
const SIDESTEP_EASE: f32 = 0.4;
/// In leg lengths a second: how fast a wall moves a swinging foot. At a corner the need comes and goes at once.
const SWERVE: f32 = 2.0;
/// The share of a swing by which the body has taken up its change of height, ahead of its filters' lag.
const RIDE_LEAD: f32 = 0.75;
/// The same for a swing that climbs. A climber straightens the upper leg as soon as the lower one has left.
const CLIMBING_LEAD: f32 = 0.55;
/// In seconds of the clip: the time constant with which the body comes up from a long or a low step.
const RECOVERY: f32 = 0.12;
/// In leg lengths and in radians: a foothold is fitted to the ground again once its aim has moved this far. It is well
/// within the room that a sole is given.
const REFIT: (f32, f32) = (0.015, 0.05);

impl Step {
    /// Planted as near as it fits to a footprint, which is in the space of `root`.
    pub(super) fn near(ground: Underfoot, foot: &Foot, root: Frame, print: Frame) -> Self {
        let (eye, level) = (Eye(Some(root.position)), root.position.y);
        let wanted = eye.clear_of_walls(ground.surface, foot, root * print, level);
        Self::on(Foothold::choose((ground, eye), foot, wanted, root.rotation * Vec3::Z, (level, None)))
    }

    pub(super) fn on(hold: Foothold) -> Self {
        let (swing, swerve, amendment, posed, eye, placed) = Default::default();
        Self {
            from: hold,
            to: hold,
            swing,
            phase: Phase::Planted,
            is_even: true,
            landing: Vec3::ZERO,
            fitted: Frame::IDENTITY,
            hover: 0.0,
            dip: 0.0,
            swerve,
            amendment,
            posed,
            eye,
            placed,
        }
    }

    pub(super) fn is_swinging(&self) -> bool {
        matches!(self.phase, Phase::Aiming | Phase::Committed)
    }

    pub(super) fn has_waited(&self) -> bool {
        self.phase == Phase::Waiting && self.swing.progress() >= 1.0
    }

    /// How much of its last swing the body has taken up, from 0 to 1.
    pub(super) fn lead(&self) -> f32 {
        let lead =
            if !self.is_even && self.to.point.y > self.from.point.y { CLIMBING_LEAD } else { RIDE_LEAD };
        if self.is_swinging() { ramp(0.0, lead, self.swing.progress()) } else { 1.0 }
    }

    /// Where it should land for the body to pass over it as the clip's does.
    pub(super) fn wanted(&self, course: &Course, foot: &Foot) -> Frame {
        let stance = foot.stand.lerp(self.swing.stance, course.vigour);
        let time = (self.swing.until_stance - self.swing.clock) / course.pace;
        // A body that a high step holds back gets up it only by aiming a foot beyond.
        let wanted =
            if self.phase == Phase::Aiming { course.held(time) } else { (course.ahead)(time) } * stance;
        self.clear_of_walls(course, foot, Frame::new(wanted.position + self.amendment, wanted.rotation))
    }

    fn clear_of_walls(&self, course: &Course, foot: &Foot, place: Frame) -> Frame {
        self.eye.clear_of_walls(course.surface, foot, place, self.from.point.y)
    }

    /// Begins the swing that has just been read, if it is worth taking.
    pub(super) fn lift(
        &mut self,
        (course, ground): (&Course, Underfoot),
        foot: &Foot,
        onwards: Vec3,
        fellow: Option<Vec3>,
    ) {
        if self.swing.is_flicker && self.hover == 0.0 {
            self.phase = Phase::Waiting;
            return;
        }
        (self.from, self.amendment) = (self.to, Vec3::ZERO);
        let wanted = self.wanted(course, foot);
        let along = onwards.normalize_or(wanted.rotation * Vec3::Z);
        let reached =
            Frame::new(self.from.furthest_towards(course.surface, foot, wanted.position), wanted.rotation);
        let mut to = Foothold::choose((ground, self.eye), foot, reached, along, (reached.position.y, fellow));
        if (reached.position - wanted.position).with_y(0.0).length() > NEAR_ENOUGH.0 * foot.length {
            to.roughness = 1.0;
        }
        let is_there = to.point.distance(self.from.point) < course.leeway * NEAR_ENOUGH.0 * foot.length
            && to.heading.angle_between(self.from.heading) < course.leeway * NEAR_ENOUGH.1;
        let shortest = if self.phase == Phase::Waiting { SHORTEST_FIRST_SWING } else { SHORTEST_SWING };
        let duration = self.swing.duration();
        let is_idle =
            duration < shortest * (self.swing.until_stance - duration) || (course.is_still && is_there);
        if is_idle && self.hover == 0.0 && self.swing.hover == 0.0 {
            self.phase = Phase::Waiting;
            if course.is_still {
                self.swing.end();
            }
            return;
        }
        (self.to, self.fitted) = (to, Frame::new(to.point, to.heading));
        self.note_landing(foot);
        let raised = self.swing.survey(ground, foot, [&self.from, &to], course.vigour);
        self.is_even = raised < OBSTACLE * foot.length && to.roughness == 0.0;
        self.phase = if self.is_even { Phase::Aiming } else { Phase::Committed };
    }

    pub(super) fn note_landing(&mut self, foot: &Foot) {
        self.landing = self.to.ankle(foot, self.swing.landing.2).position - self.to.point;
    }

    pub(super) fn advance(&mut self, (course, ground): (&Course, Underfoot), foot: &Foot, dt: f32) {
        self.swing.clock += dt * course.pace;
        if !self.is_swinging() {
            self.dip *= decay(dt * course.pace / RECOVERY);
            return;
        }
        if self.swing.progress() >= 1.0 {
            (self.phase, self.hover) = (Phase::Planted, self.swing.hover);
        } else if self.phase == Phase::Aiming {
            let pull = (1.0 - decay(dt / AIM_LAG)) * ramp(COMMITTED, 0.0, self.swing.progress());
            let place = Frame::new(self.to.point, self.to.heading).lerp(self.wanted(course, foot), pull);
            let has_moved = place.position.distance(self.fitted.position) > REFIT.0 * foot.length
                || (place.rotation * self.fitted.rotation.conjugate()).y.abs() > 0.5 * REFIT.1;
            if pull > 0.0 && !has_moved {
                self.to = self.to.slid_to(place);
                return;
            }
            let is_near = |hold: &Foothold| (hold.point.y - self.to.point.y).abs() < OBSTACLE * foot.length;
            match Foothold::fit(ground, foot, place, self.from.point.y) {
                Some((hold, 0.0)) if pull > 0.0 && is_near(&hold) => (self.to, self.fitted) = (hold, place),
                _ => self.phase = Phase::Committed,
            }
        }
    }

    /// The place that the foot is on, or is passing over.
    pub(super) fn over(&self, foot: &Foot) -> Foothold {
        match self.is_swinging() {
            true => self.swing.place(foot, [&self.from, &self.to], self.swing.progress()),
            false => self.to,
        }
    }

    /// Places the foot `over` that, `aside` from the middle of its swing, and gives its contact.
    pub(super) fn pose(
        &mut self,
        (course, ground): (&Course, Underfoot),
        foot: &Foot,
        mut over: Foothold,
        (tilt, aside): (Quat, Vec3),
        dt: f32,
    ) -> f32 {
        let mut contact = if self.hover > 0.0 { 0.0 } else { 1.0 };
        let mut ankle;
        if self.is_swinging() {
            let share = self.swing.progress();
            over.point += aside * ramp(0.0, SIDESTEP_EASE, share.min(1.0 - share));
            // Both its ends are clear of walls, but not always the clip's arc between them.
            let out =
                self.clear_of_walls(course, foot, Frame::new(over.point, over.heading)).position - over.point;
            self.swerve = self.swerve.move_towards(out, SWERVE * foot.length * dt);
            over.point += self.swerve * ramp(0.0, 0.2, share.min(1.0 - share));
            ankle = over.ankle(foot, tilt);
            // The plan leaves a gap, but the clip's weights may have changed since.
            let depth = buried(ground, foot, ankle, (&over, [&self.from, &self.to]), 0.0);
            let rise = depth.max(0.0) * ramp(0.0, 0.1, share.min(1.0 - share));
            (over.point.y, ankle.position.y) = (over.point.y + rise, ankle.position.y + rise);
            contact = NEARLY_DOWN * ramp(0.05, 0.5, (share - 0.5).abs());
        } else {
            (over.point.y, self.swerve) = (over.point.y + self.hover, Vec3::ZERO);
            ankle = over.ankle(foot, tilt);
        }
        self.placed = Placed { ankle, ground: over.point, normal: over.normal };
        contact
    }
}
