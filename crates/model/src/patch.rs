//! Sorts a model's resting skin by the joints that move it.

use std::collections::BTreeMap;

use glam::Vec3;
use legwork_skeleton::Rig;

use crate::Model;

/// The skin of one mesh that one chain joint moves most.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SkinPatch {
    /// The chain joint.
    pub joint: usize,
    /// The index of the joint's chain.
    pub chain: usize,
    /// False for a rigid mesh, which may be something worn or held.
    pub is_skinned: bool,
    /// In character space.
    pub points: Vec<Vec3>,
    /// The far corners of the triangles it shares with other patches, each with its own chain.
    pub fringe: Vec<(Vec3, usize)>,
}

/// The resting skin of `model`, as one patch for each mesh and each joint of `rig`'s chains that moves it.
/// A vertex goes to its strongest joint, and from a joint in no chain to the one that carries it. Fit colliders to these.
///
/// # Panics
/// If the model's skeleton is not the rig's, or the model fails [`Model::check`].
pub fn skin_patches(rig: &Rig, model: &Model) -> Vec<SkinPatch> {
    let owners = owners(rig, model);
    let mut patches: BTreeMap<(usize, usize), SkinPatch> = BTreeMap::new();
    for part in model.posed(model.skeleton.rest_matrices()) {
        let owner = |vertex: usize| {
            let (joint, _) = part.movers(model, vertex).max_by(|a, b| a.1.total_cmp(&b.1))?;
            owners[joint].filter(|_| part.positions[vertex].is_finite())
        };
        let owned: Vec<_> = (0..part.positions.len()).map(owner).collect();
        for (&point, &owner) in part.positions.iter().zip(&owned) {
            let Some((joint, chain)) = owner else { continue };
            let patch = patches.entry((part.instance.joint, joint)).or_default();
            (patch.joint, patch.chain, patch.is_skinned) = (joint, chain, part.instance.skin.is_some());
            patch.points.push(point);
        }
        for corners in part.primitive.triangles.iter().map(|corners| corners.map(|corner| corner as usize)) {
            for (near, far) in corners.into_iter().flat_map(|near| corners.map(|far| (near, far))) {
                if let (Some((joint, _)), Some((other, chain))) = (owned[near], owned[far])
                    && joint != other
                {
                    let patch = patches.entry((part.instance.joint, joint)).or_default();
                    patch.fringe.push((part.positions[far], chain));
                }
            }
        }
    }
    patches.into_values().collect()
}

/// A row of bones in no chain is hair or cloth from this many leg lengths. It gives way, so it is no part of a solid.
const SWINGS: f32 = 0.4;

/// For each joint, the chain joint that it is or rides on, and that joint's chain.
fn owners(rig: &Rig, model: &Model) -> Vec<Option<(usize, usize)>> {
    let mut owners = vec![None; rig.skeleton().len()];
    for (index, chain) in rig.chains().iter().enumerate() {
        chain.joints.iter().for_each(|&joint| owners[joint] = Some((joint, index)));
    }
    // For each rider, the first rider of its row, and for that one whether the row is long enough to swing.
    let (mut firsts, mut swings) = (vec![None; owners.len()], vec![false; owners.len()]);
    let (at, longest) =
        (|joint| rig.skeleton().rest_position(joint), rig.leg_length().map(|leg| SWINGS * leg));
    for rider in rig.riders() {
        let first = rider.carrier.and_then(|carrier| firsts[carrier]).unwrap_or(rider.joint);
        firsts[rider.joint] = Some(first);
        swings[first] |= model.is_bone.get(rider.joint) == Some(&true)
            && longest.is_some_and(|longest| at(first).distance(at(rider.joint)) > longest);
    }
    for rider in rig.riders().iter().filter(|rider| !firsts[rider.joint].is_some_and(|first| swings[first])) {
        owners[rider.joint] = rider.carrier.and_then(|carrier| owners[carrier]);
    }
    owners
}
