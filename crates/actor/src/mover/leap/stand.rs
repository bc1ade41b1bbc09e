//! One end of a leap: a body as it stands there, and its footholds.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};
use legwork_surface::Surface;

use super::figure::centre;
use crate::foot::{Foot, feet};
use crate::goal::{arc, take_shape};

/// The share of its greatest reach to which a leg that stands bent still bears weight. The rest is for leaving the
/// ground and meeting it without a jolt.
const BEARING: f32 = 0.87;
/// The same for one that stands straighter than this. A locked knee would snap as it left or met the ground.
const FLEXED: f32 = 0.93;
/// In leg lengths: how far from the place of a foot its ground is looked for, and how far behind the other a biped's
/// foot may stay.
const STEP_DOWN: f32 = 0.35;
const STAGGER: f32 = 0.2;
/// In radians: how far a heel has lifted at the end of a push.
const HEEL_LIFT: f32 = 0.75;
/// The share of the way from the ankle to the contact point beyond which toes are far enough out to bend at.
const BALL: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    /// In the level, and the same before it was put down.
    pub ankle: Frame,
    pub lifted: Option<Frame>,
    /// The furthest from the hip that the leg still stands on it, in metres: at rest, and at speed.
    pub reach: f32,
    pub flexed: f32,
    /// If not, it is only a place in the air.
    pub is_ground: bool,
    /// How far its heel can lift, in radians.
    pub heel_lift: f32,
}

impl Hold {
    /// The ankle with its heel lifted by `angle`, over the contact point.
    pub fn rolled(&self, foot: Foot, angle: f32) -> Vec3 {
        self.ankle.transform_point(foot.drop() - Quat::from_rotation_x(angle) * foot.drop())
    }
}

/// Whether a foot has toes that can stay flat while its heel lifts. A rigid one would dig in.
fn has_ball(foot: Foot) -> bool {
    let (rig, leg) = (foot.solver.rig(), foot.leg);
    let ahead = |point: Vec3| (point - rig.chains()[leg.chain].end()).z;
    let mut toes = rig.chains().iter().filter(|toe| rig.nodes()[toe.node].parent == Some(leg.node));
    leg.foot.sole.is_some()
        && foot.drop().z > 0.0
        && toes.any(|toe| ahead(toe.points[0]) > BALL * foot.drop().z)
}

#[derive(Clone, Debug)]
pub(super) struct Stand {
    pub root: Frame,
    /// The centre of its hips, turned as its root is.
    pub hips: Frame,
    /// Of the hips over the ground, in metres.
    pub height: f32,
    /// Only its legs have goals.
    pub posture: Posture,
    /// In the order of the rig's legs.
    pub holds: Vec<Hold>,
}

impl Stand {
    /// `pose` is working memory.
    pub fn new(solver: &Solver, surface: &dyn Surface, root: Frame, own: &Posture, pose: &mut Pose) -> Self {
        let (rig, mut posture, up) = (solver.rig(), own.clone(), root.rotation * Vec3::Y);
        solver.solve(own, pose);
        for chain in (1..rig.chains().len()).filter(|&chain| rig.legs().iter().all(|leg| leg.chain != chain))
        {
            take_shape(rig, chain, pose, &mut posture);
        }
        let hold = |foot: Foot| {
            let (print, longest) = (foot.footprint(surface, root, own), foot.longest(own));
            let ankle = Frame::new(print.position - print.rotation * foot.drop(), print.rotation);
            let reach =
                (1.002 * ankle.position.distance(foot.hip(root, own))).clamp(BEARING * longest, longest);
            Hold {
                ankle,
                lifted: None,
                reach,
                flexed: reach.min(FLEXED * longest),
                is_ground: print.planted,
                heel_lift: HEEL_LIFT * f32::from(has_ball(foot)),
            }
        };
        let centre = centre(solver, own);
        let hips = Frame::new(root.transform_point(centre), root.rotation);
        // A body that rides low has its root under the ground.
        let height =
            surface.cast(hips.position, hips.position - up * centre.y).map_or(centre.y, |it| it.distance);
        Self { root, hips, height, posture, holds: feet(solver).map(hold).collect() }
    }

    pub fn up(&self) -> Vec3 {
        self.hips.rotation * Vec3::Y
    }

    pub fn forward(&self) -> Vec3 {
        self.hips.rotation * Vec3::Z
    }

    /// Readies it for a push. Each foot that is in mid-step, but for the `lost` ones, is given the place that it has
    /// in the `square` stand, and a biped brings its feet together. Its hips are then over its feet.
    pub fn gather(&mut self, solver: &Solver, surface: &dyn Surface, square: &Self, lost: &[usize]) {
        let (up, forward, legs) = (self.up(), self.forward(), self.holds.len());
        let here = self.hips
            * square.hips.inverse()
            * Frame::new(square.up() * (square.height - self.height), Quat::IDENTITY);
        let ahead = |leg: usize, hold: &Hold| {
            (hold.ankle.position - (here * square.holds[leg].ankle).position).dot(forward)
        };
        let planted =
            || self.holds.iter().enumerate().filter(|it| it.1.is_ground).map(|(leg, hold)| ahead(leg, hold));
        let lead = if legs == 2 { planted().reduce(f32::max) } else { None };
        let shift = lead.unwrap_or(planted().sum::<f32>() / planted().count().max(1) as f32);
        for (leg, foot) in feet(solver).enumerate().filter(|(leg, _)| !lost.contains(leg)) {
            let (hold, range) = (self.holds[leg], up * (STEP_DOWN * foot.length()));
            if hold.is_ground && lead.is_none_or(|lead| lead - ahead(leg, &hold) < STAGGER * foot.length()) {
                continue;
            }
            let wanted = here * square.holds[leg].ankle;
            let tip = wanted.transform_point(foot.drop()) + forward * shift;
            if let Some(hit) = surface.cast(tip + range, tip - range).filter(|hit| surface.grips(hit.part)) {
                let flat =
                    foot.leg.foot.sole.map_or(Quat::IDENTITY, |_| arc(wanted.rotation * Vec3::Y, hit.normal));
                let turn = (flat * wanted.rotation).normalize();
                let ankle = Frame::new(hit.point - turn * foot.drop(), turn);
                let reach = hold.reach.max(square.holds[leg].reach);
                self.holds[leg] = Hold { ankle, lifted: Some(hold.ankle), reach, is_ground: true, ..hold };
            }
        }
        self.hips.position += forward * shift;
    }

    /// The highest that the hips can be with half of the feet still down, when they are moved `aside` along the
    /// ground and have this `pitch`, and the heels have this share of their lift.
    pub fn stretched(&self, solver: &Solver, aside: Vec3, pitch: f32, heels: f32) -> Vec3 {
        let (up, centre) = (self.up(), centre(solver, &self.posture));
        let body = Frame::new(self.hips.position + aside, self.hips.rotation * Quat::from_rotation_x(pitch));
        let rise = |(foot, hold): (Foot, &Hold)| {
            let line = body.transform_point(foot.hip(Frame::IDENTITY, &self.posture) - centre)
                - hold.rolled(foot, heels * hold.heel_lift);
            let (reach, across) = (0.99 * hold.flexed, line.reject_from_normalized(up).length_squared());
            (reach * reach - across).max(0.0).sqrt() - line.dot(up)
        };
        let mut rises: Vec<f32> =
            feet(solver).zip(&self.holds).filter(|it| it.1.is_ground).map(rise).collect();
        rises.sort_unstable_by(f32::total_cmp);
        body.position + up * rises.get(rises.len() / 2).map_or(0.0, |rise| rise.max(-0.2 * self.height))
    }
}
