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
/// In leg lengths: how far under a foot that is in mid-step its ground is looked for.
const STEP_DOWN: f32 = 0.45;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    /// In the level, and the same before it was put down.
    pub ankle: Frame,
    pub lifted: Option<Frame>,
    /// The furthest from the hip that the leg still stands on it, in metres.
    pub reach: f32,
    /// If not, it is only a place in the air.
    pub is_ground: bool,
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
            Hold { ankle, lifted: None, reach, is_ground: print.planted }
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

    /// Gives each foot that is in mid-step the ground under it, but for the `lost` ones.
    pub fn put_feet_down(&mut self, solver: &Solver, surface: &dyn Surface, lost: &[usize]) {
        let up = self.up();
        for (leg, (foot, hold)) in feet(solver).zip(&mut self.holds).enumerate() {
            let (tip, range) = (hold.ankle.transform_point(foot.drop()), up * (STEP_DOWN * foot.length()));
            let ground = surface.cast(tip + 0.2 * range, tip - range).filter(|hit| surface.grips(hit.part));
            if let Some(hit) = ground.filter(|_| !hold.is_ground && !lost.contains(&leg)) {
                let flat = foot
                    .leg
                    .foot
                    .sole
                    .map_or(Quat::IDENTITY, |_| arc(hold.ankle.rotation * Vec3::Y, hit.normal));
                let turn = (flat * hold.ankle.rotation).normalize();
                (hold.lifted, hold.is_ground) = (Some(hold.ankle), true);
                hold.ankle = Frame::new(hit.point - turn * foot.drop(), turn);
            }
        }
    }

    /// The highest that the hips can be with half of the feet still down, when they are moved `aside` along the
    /// ground and have this `pitch`.
    pub fn stretched(&self, solver: &Solver, aside: Vec3, pitch: f32) -> Vec3 {
        let (up, centre) = (self.up(), centre(solver, &self.posture));
        let body = Frame::new(self.hips.position + aside, self.hips.rotation * Quat::from_rotation_x(pitch));
        let rise = |(foot, hold): (Foot, &Hold)| {
            let line =
                body.transform_point(foot.hip(Frame::IDENTITY, &self.posture) - centre) - hold.ankle.position;
            let (reach, across) = (0.99 * hold.reach, line.reject_from_normalized(up).length_squared());
            (reach * reach - across).max(0.0).sqrt() - line.dot(up)
        };
        let mut rises: Vec<f32> =
            feet(solver).zip(&self.holds).filter(|it| it.1.is_ground).map(rise).collect();
        rises.sort_unstable_by(f32::total_cmp);
        body.position + up * rises.get(rises.len() / 2).map_or(0.0, |rise| rise.max(-0.2 * self.height))
    }
}
