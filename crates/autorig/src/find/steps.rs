//! How joints step in a model's own clips: a foot swings forwards while it is raised, and back while it is down.

use glam::{Mat3, Quat, Vec3};
use legwork_model::Model;

use super::body::Body;
use super::limbs::Branch;
use super::rest::matrices;
use super::weights::lean;

/// The most clips that are looked at, and the moments in each.
const CLIPS: usize = 4;
const MOMENTS: usize = 24;
/// The time over which a velocity is measured, in seconds.
const INSTANT: f32 = 1.0 / 60.0;
/// A foot whose path sweeps this much area, in square leg lengths a second, is surely stepping.
const SURE_SWEEP: f32 = 0.05;

/// For each joint, the area that its far end sweeps round its mean place in a second, as a vector along the axis of that loop.
pub(super) struct Steps(Vec<Vec3>);

impl Steps {
    pub fn watch(model: &Model, body: &Body) -> Self {
        let is_gait =
            |name: &str| ["walk", "run", "trot"].iter().any(|word| name.to_lowercase().contains(word));
        let has_gaits = model.clips.iter().any(|clip| is_gait(&clip.name));
        // A capture may go any way, but a model's own clips show how it is meant to go.
        let clips = model.clips.iter().filter(|clip| body.has_skin && (!has_gaits || is_gait(&clip.name)));
        let clips: Vec<_> = clips.take(CLIPS).collect();
        let rests = model.skeleton.rest_matrices().iter().zip(&body.far);
        let ends: Vec<Vec3> = rests.map(|(rest, &far)| rest.inverse().transform_point3(far)).collect();
        let mut sweeps = vec![Vec3::ZERO; body.at.len()];
        for clip in &clips {
            let places = |time: f32| -> Vec<Vec3> {
                let mut locals = Vec::new();
                clip.sample(&model.skeleton, time, &mut locals);
                let pose = matrices(&model.skeleton, &locals);
                let back = model.skeleton.rest_matrices()[body.top] * pose[body.top].inverse();
                pose.iter()
                    .zip(&ends)
                    .map(|(joint, &end)| back.transform_point3(joint.transform_point3(end)))
                    .collect()
            };
            let times = (0..MOMENTS).map(|moment| clip.duration * moment as f32 / MOMENTS as f32);
            let moments: Vec<_> = times.map(|time| (places(time), places(time + INSTANT))).collect();
            for (joint, sweep) in sweeps.iter_mut().enumerate() {
                let middle = moments.iter().map(|it| it.0[joint]).sum::<Vec3>() / MOMENTS as f32;
                let swept =
                    moments.iter().map(|(now, next)| (now[joint] - middle).cross(next[joint] - now[joint]));
                *sweep += swept.sum::<Vec3>() / (2.0 * INSTANT * (MOMENTS * clips.len()) as f32);
            }
        }
        Self(sweeps)
    }

    pub fn turned(&self, turn: Quat) -> Self {
        let turn = Mat3::from_quat(turn);
        Self(self.0.iter().map(|&sweep| turn * sweep).collect())
    }

    /// From 1 if a limb's end steps towards +Z, to -1 if it steps the other way.
    pub fn forwards(&self, limb: &Branch) -> f32 {
        lean(self.0[limb.path[limb.path.len() - 1]].x, SURE_SWEEP * limb.length * limb.length)
    }
}
