//! The legs in a leap. Each holds its foothold for as long as it reaches, trails, gathers, and reaches for the next.

use std::f32::consts::TAU;

use glam::{FloatExt, Quat, Vec3};
use legwork_posture::Solver;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::Surface;

use super::Leap;
use super::stand::Hold;
use crate::foot::{Foot, feet, soft_limit};
use crate::goal::arc;

// Lengths are in the leg's own, and times in beats.
/// The share of its greatest reach that a leg is stretched to, off the ground.
const STRETCHED: f32 = 0.975;
/// How far the body goes while a foot gains its speed, or sheds it before it lands; and the longest that takes.
/// Runners draw a foot back likewise, to meet the ground at the ground's speed.
const MATCHING: (f32, f32) = (0.3, 0.3);
/// The time in which a leg gathers or reaches out, and the greatest share of the flight that each takes.
const GATHERING: (f32, f32) = (1.2, 0.48);
/// From hip to ankle in the air, down and ahead: a biped's, a foreleg's, a hind leg's, and what a sprawled leg adds
/// to its standing spread.
const TUCKED: (f32, f32) = (0.62, 0.12);
const FORE: (f32, f32) = (0.5, 0.38);
const HIND: (f32, f32) = (0.58, -0.45);
const SPLAYED: (f32, f32) = (0.18, 0.1);
/// Legs tread the air by so much, once in so long. Two that moved as one would look like a toy's.
const TREADING: (f32, f32) = (0.08, 3.5);
/// In radians: how far a flat foot points in the air.
const POINTING: f32 = 0.45;
/// The share of the crouch in which a foot that was in mid-step comes down, and the height of that step over its length.
const STEPPING_DOWN: (f32, f32) = (0.7, 0.15);
/// A foot gets out of the level's way as fast as the body moves, and comes back at this share of that.
const RELAXING: f32 = 0.4;

/// A leg in the space of the trunk.
#[derive(Clone, Copy)]
struct Reach {
    line: Vec3,
    /// The turn of its toes, and how far its heel is lifted from them, in radians.
    foot: Quat,
    heel: f32,
}

impl Reach {
    /// It swings round, and does not fold on the way.
    fn lerp(self, other: Self, share: f32) -> Self {
        if share >= 1.0 {
            return other;
        }
        let length = self.line.length().lerp(other.line.length(), share);
        Self {
            line: self.line.lerp(other.line, share).normalize_or(Vec3::NEG_Y) * length,
            foot: self.foot.lerp(other.foot, share),
            heel: self.heel.lerp(other.heel, share),
        }
    }
}

impl Leap {
    /// Poses the legs under a trunk that has been posed. `twist` is as for that.
    pub(super) fn pose_legs(&mut self, solver: &Solver, surface: &dyn Surface, twist: f32, dt: f32) {
        let (time, root, body) = (self.time, self.own_root(), self.body_at(self.time));
        let gathering = (GATHERING.0 * self.beat).min(GATHERING.1 * (self.touch - self.launch));
        let (pushed, risen) = (ramp(0.0, self.launch, time), self.risen());
        let dodging = (self.at(time).velocity.length() + self.figure.size / self.beat) * dt;
        for (leg, foot) in feet(solver).enumerate().filter(|(leg, _)| !self.lost.contains(leg)) {
            let hip = foot.hip(root, &self.posture);
            let own_hip = body.inverse_transform_point(hip);
            let is_within =
                |hold: &Hold| hold.rolled(foot, self.heel(hold, time)).distance(hip) <= hold.reach;

            let mut hold = self.start.holds[leg];
            hold.reach = hold.reach.lerp(hold.flexed, if self.is_jump() { pushed } else { 0.0 });
            let put_down = hold.lifted.map_or(1.0, |_| ramp(0.0, STEPPING_DOWN.0 * self.keys[1].time, time));
            if let Some(lifted) = hold.lifted {
                let lift = STEPPING_DOWN.1
                    * lifted.position.distance(hold.ankle.position)
                    * put_down
                    * (1.0 - put_down);
                hold.ankle = lifted.lerp(hold.ankle, put_down);
                hold.ankle.position += self.start.up() * (4.0 * lift);
            }
            // One that the push has drawn out of reach never takes hold again.
            let is_pushing = self.launch > 0.0 && time > self.keys[1].time;
            let lift =
                if is_pushing && !is_within(&hold) { self.lifts[leg].min(time) } else { self.lifts[leg] };
            let mut is_planted = time < lift && hold.is_ground && put_down == 1.0 && is_within(&hold);
            let mut reach = self.holding(foot, own_hip, &hold, time.min(lift) + self.lag(lift, time - lift));
            if time > lift {
                reach = reach.lerp(self.in_the_air(foot, leg, twist), ramp(lift, lift + gathering, time));
            }
            if let Some(hold) = self.end.as_ref().map(|end| end.holds[leg]) {
                let hold = &Hold { heel_lift: 0.0, reach: hold.flexed.lerp(hold.reach, risen), ..hold };
                let (touch, share) = (self.touch, ramp(self.touch - gathering, self.touch, time));
                let landing =
                    self.holding(foot, own_hip, hold, time.max(touch) - self.lag(touch, touch - time));
                reach = if share > 0.0 { reach.lerp(landing, share) } else { reach };
                is_planted |= time >= touch && hold.is_ground && is_within(hold);
            }

            self.lifts[leg] = lift;
            let mut ankle =
                Frame::new(hip + body.rotation * reach.line, (body.rotation * reach.foot).normalize());
            let toes = ankle.rotation;
            ankle.rotation *= Quat::from_rotation_x(reach.heel);
            if is_planted {
                self.dodges[leg] = Vec3::ZERO;
            } else {
                // At an edge the need comes and goes at once.
                let (hip, dodge) = (self.carried.transform_point(hip), self.dodges[leg]);
                let needed = way_out(surface, foot, hip, self.carried * ankle, reach.heel);
                let haste = if needed == Vec3::ZERO { RELAXING } else { 1.0 };
                self.dodges[leg] = dodge.move_towards(needed, haste * dodging);
                ankle.position += self.carried.rotation.conjugate() * self.dodges[leg];
            }
            foot.reach_for(ankle.position, root, &mut self.posture);
            foot.turn_to(toes, root, &mut self.posture);
            self.posture.goals[foot.leg.chain].end *= Quat::from_rotation_x(reach.heel);
            self.posture.goals[foot.leg.chain].contact = f32::from(is_planted);
        }
    }

    /// For a foot that is `seconds` away from leaving or meeting the ground at `time`: how much of that its leg
    /// makes up for, by moving as if the foot were still down.
    fn lag(&self, time: f32, seconds: f32) -> f32 {
        let speed = self.at(time).velocity.length().max(f32::MIN_POSITIVE);
        let longest = (MATCHING.0 * self.figure.size / speed).min(MATCHING.1 * self.beat);
        // One that simply lets go was not left behind.
        if time > 0.0 && seconds > 0.0 { longest * libm::tanhf(seconds / longest) } else { 0.0 }
    }

    /// A leg that reaches for a foothold from where the body is at `time`.
    fn holding(&self, foot: Foot, own_hip: Vec3, hold: &Hold, time: f32) -> Reach {
        let heel = self.heel(hold, time);
        let ankle = self.body_at(time).inverse() * Frame::new(hold.rolled(foot, heel), hold.ankle.rotation);
        let (line, most) = (ankle.position - own_hip, STRETCHED * foot.longest(&self.posture));
        let line = line.clamp_length_max(soft_limit(line.length(), hold.reach, most));
        Reach { line, foot: ankle.rotation, heel }
    }

    /// How far the heel over a foothold has lifted at `time`, in radians.
    fn heel(&self, hold: &Hold, time: f32) -> f32 {
        if self.is_jump() { hold.heel_lift * ramp(self.keys[1].time, self.launch, time) } else { 0.0 }
    }

    fn in_the_air(&self, foot: Foot, leg: usize, twist: f32) -> Reach {
        let chain = &foot.solver.rig().chains()[foot.leg.chain];
        let (rest, front) = ((chain.end() - chain.points[0]) / foot.length(), self.figure.frontness(foot));
        let (down, ahead) = if front > 0.0 { FORE } else { HIND };
        let under = Vec3::new(rest.x, -TUCKED.0.lerp(down, front.abs()), TUCKED.1.lerp(ahead, front.abs()));
        let splayed = rest.with_y(-SPLAYED.0) + Vec3::Z * (SPLAYED.1 * front);
        // The golden angle keeps any two legs out of step.
        let (across, up) = libm::sincosf(TAU * self.time / (TREADING.1 * self.beat) + 2.4 * leg as f32);
        let line = under.lerp(splayed, self.figure.sprawl) + Vec3::new(0.0, 0.6 * up, across) * TREADING.0;
        let (least, greatest) = foot.solver.reach_range(foot.leg.chain);
        let line = line.clamp_length(least.lerp(greatest, 0.25), least.lerp(greatest, 0.9));
        let turn =
            if foot.leg.foot.sole.is_some() { Quat::from_rotation_x(POINTING) } else { Quat::IDENTITY };
        let roll = Quat::from_rotation_z(twist * 0.5 * (1.0 + front));
        Reach { line: roll * line * foot.length(), foot: roll * arc(rest, line) * turn, heel: 0.0 }
    }
}

/// How far a foot must move to be out of the level, as seen from its hip. Its toes are bent up by `heel`.
fn way_out(surface: &dyn Surface, foot: Foot, hip: Vec3, ankle: Frame, heel: f32) -> Vec3 {
    let depth = |end: Vec3| {
        let bend = Quat::from_rotation_x(if end.z > foot.drop().z { -heel } else { 0.0 });
        let end = ankle.transform_point(foot.drop() + bend * (end - foot.drop()));
        surface.cast(hip, end).map(|hit| hit.normal * (hit.point - end).dot(hit.normal))
    };
    let depths = foot.sole().chain([foot.drop()]).filter_map(depth);
    depths.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
}
