//! Frees the skin of legs from a weight that the pelvis has all over them.
//!
//! A modeller who gives the whole mesh to the root, and then each leg to its bones, leaves every foot half on the
//! body. Such a foot shows only a part of each step, so it skates however its joints are planted.

use std::sync::Arc;

use legwork_model::Model;
use legwork_skeleton::Rig;

/// A vertex is a foot's if the foot has this much of its weight.
const FOOT_WEIGHT: f32 = 0.3;
/// The least share of the pelvis that is taken out. Less does not show.
const NOTABLE_SHARE: f32 = 0.1;
/// A share is left over, and not painted, if half of a foot has it to within this much. A gown's fades to its hem.
const EVEN_SHARE: f32 = 0.02;

/// Takes from the legs' skin the share that the pelvis has evenly of every foot, and returns it if there is one.
pub(super) fn free_legs(model: &mut Model, rig: &Rig) -> Option<f32> {
    let (skeleton, pelvis) = (rig.skeleton(), rig.pelvis());
    let (mut foot_of, mut on_leg) = (vec![None; skeleton.len()], vec![false; skeleton.len()]);
    for (index, chain) in rig.legs().iter().map(|leg| &rig.chains()[leg.chain]).enumerate() {
        chain.joints.iter().for_each(|&joint| on_leg[joint] = true);
        let last = chain
            .joints
            .iter()
            .rfind(|&&joint| rig.nodes().iter().all(|it| !it.extension.excluded.contains(&joint)));
        foot_of[*last?] = Some(index);
    }
    for (joint, parent) in
        skeleton.joints().iter().enumerate().filter_map(|(index, it)| Some((index, it.parent?)))
    {
        on_leg[joint] |= on_leg[parent];
    }
    let mut shares = vec![Vec::new(); rig.legs().len()];
    for part in model.posed(skeleton.rest_matrices()) {
        for vertex in 0..part.positions.len() {
            let movers = || part.movers(model, vertex);
            if let Some(foot) = movers().filter(|it| it.1 >= FOOT_WEIGHT).find_map(|it| foot_of[it.0]) {
                shares[foot].push(movers().filter(|it| it.0 == pelvis).map(|it| it.1).sum::<f32>());
            }
        }
    }
    let evens = shares.iter_mut().map(|shares| {
        shares.sort_by(f32::total_cmp);
        let quartile = |which: usize| shares.get(which * shares.len() / 4).copied().unwrap_or(0.0);
        if quartile(3) - quartile(1) < EVEN_SHARE { quartile(1) } else { 0.0 }
    });
    let share = evens.reduce(f32::min).filter(|&share| share >= NOTABLE_SHARE)?;

    let mut done = vec![false; model.meshes.len()];
    for instance in &model.instances {
        let Some(skin) = instance.skin.map(|skin| &model.skins[skin]) else { continue };
        if std::mem::replace(&mut done[instance.mesh], true) {
            continue;
        }
        for primitive in &mut Arc::make_mut(&mut model.meshes[instance.mesh]).primitives {
            for vertex in 0..primitive.influences.len() {
                let weights = || primitive.weights(vertex).map(|(slot, weight)| (skin.joints[slot], weight));
                if !weights().any(|it| on_leg[it.0]) {
                    continue;
                }
                let held: f32 = weights().filter(|it| it.0 == pelvis).map(|it| it.1).sum();
                let taken = held.min(share);
                let sets = std::iter::once(&mut primitive.influences).chain(&mut primitive.more_influences);
                for four in sets.filter_map(|set| set.get_mut(vertex)) {
                    for (&slot, weight) in four.joints.iter().zip(&mut four.weights).filter(|it| *it.1 > 0.0)
                    {
                        let kept =
                            if skin.joints[usize::from(slot)] == pelvis { 1.0 - taken / held } else { 1.0 };
                        *weight *= kept / (1.0 - taken);
                    }
                }
            }
        }
    }
    Some(share)
}
