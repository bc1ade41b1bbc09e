//! The back of a galloper, which arches as its legs gather under it and hollows as they stretch out.

use glam::Vec3;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{NodeKind, Rig};

use crate::math::small_turn;

/// A back is at least this long between its hips, in leg lengths, or it is not worth bending.
const SHORTEST: f32 = 0.3;

/// The trunk that joins the hind legs to the fore, and all that carries a leg on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Back {
    /// Each chain, and for each of its joints the share of the arch by which it pitches: -1 at the hind hips,
    /// and 1 at the fore.
    chains: Vec<(usize, Vec<f32>)>,
}

impl Back {
    /// It is empty for a body whose legs all hang from one place.
    pub fn new(rig: &Rig, size: f32) -> Self {
        let hips = rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0].z);
        let (rear, front) = hips.fold((f32::MAX, f32::MIN), |(rear, front), z| (rear.min(z), front.max(z)));
        let share = |z: f32| (2.0 * (z - rear) / (front - rear) - 1.0).clamp(-1.0, 1.0);
        let is_trunk = |node: usize| {
            matches!(rig.nodes()[node].kind, NodeKind::Pelvis | NodeKind::Spine) && rig.bears_weight(node)
        };
        let trunk = rig.chains().iter().enumerate().filter(|(_, chain)| is_trunk(chain.node));
        let chains: Vec<(usize, Vec<f32>)> = trunk
            .map(|(index, chain)| {
                let ends = |joint: usize| {
                    [joint, (joint + 1).min(chain.points.len() - 1)].map(|at| chain.points[at].z)
                };
                (
                    index,
                    (0..chain.joints.len()).map(ends).map(|[from, to]| share(from.midpoint(to))).collect(),
                )
            })
            .collect();
        if front - rear > SHORTEST * size && chains.len() > 1 { Self { chains } } else { Self::default() }
    }

    /// Arches it by `arch` radians at each end. The hips stay where they were, so the legs need not know.
    pub fn flex(&self, solver: &Solver, arch: f32, posture: &mut Posture) {
        let rig = solver.rig();
        for (chain, shares) in &self.chains {
            let turn = |share: &f32| small_turn(Vec3::X * (arch * share));
            let bones = &mut posture.turns[rig.chains()[*chain].bones.clone()];
            bones.iter_mut().zip(shares).for_each(|(bone, share)| *bone = turn(share));
            posture.goals[*chain].end = turn(&shares[shares.len() - 1]);
        }
        if arch == 0.0 || self.chains.is_empty() {
            return;
        }
        let (pelvis, origin) = (posture.pelvis, rig.skeleton().rest_position(rig.pelvis()));
        let mut mean = Vec3::ZERO;
        for leg in rig.legs() {
            let wanted = rig.chains()[leg.chain].points[0] - origin + posture.goals[leg.chain].shift;
            let back = wanted - pelvis.inverse_transform_point(solver.chain_root(posture, leg.chain));
            posture.goals[leg.chain].shift += back;
            mean += back / rig.legs().len() as f32;
        }
        // What all the hips have in common is the pelvis's to make up, so that they slip the least under the skin.
        posture.pelvis.position += pelvis.rotation * mean;
        rig.legs().iter().for_each(|leg| posture.goals[leg.chain].shift -= mean);
    }
}
