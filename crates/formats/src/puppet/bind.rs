//! One rigid bind pose for all of a model's skins.
//!
//! A skin takes a vertex to rest by a matrix for each joint. Where those differ only by rigid moves, as in any
//! skin that was bound and then posed, there is a rigid bind pose that gives the same vertices in every pose.
//! Where they differ in scale too, the vertices are right at rest, and always right if they follow one joint.

use glam::Affine3A;
use legwork_model::{Instance, Model, Primitive};
use legwork_skeleton::Frame;

use super::{Bone, turn_of};

/// Two bind frames are one within this share of the model's size, and as many radians.
const SAME_BIND: f32 = 3e-4;

/// A blend of rigid moves that keeps less than this share of volume is too flat to undo.
const LEAST_VOLUME: f32 = 0.05;

/// How the vertices of one instance get to the bind pose: a slot for each joint of its skin, and last its holder.
pub(super) struct Binding(Vec<Slot>);

struct Slot {
    bone: usize,
    /// From the mesh's space.
    to_rest: Affine3A,
    /// From the bind pose.
    bind_to_rest: Affine3A,
}

impl Binding {
    /// Replaces `weights` with the bones of a vertex, strongest first, and gives the matrix that takes it to the bind pose.
    pub fn vertex(&self, primitive: &Primitive, vertex: usize, weights: &mut Vec<(u32, f32)>) -> Affine3A {
        let holder = self.0.len() - 1;
        weights.clear();
        let given = primitive.weights(vertex).filter(|&(slot, weight)| slot < holder && weight.is_finite());
        weights.extend(given.map(|(slot, weight)| (slot as u32, weight)));
        if weights.is_empty() {
            weights.push((holder as u32, 1.0));
        }
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = weights.iter().map(|pair| pair.1).sum();
        let strongest = &self.0[weights[0].0 as usize];
        let (mut wanted, mut made) = (Affine3A::ZERO, Affine3A::ZERO);
        for (index, weight) in &mut *weights {
            let slot = &self.0[*index as usize];
            (*index, *weight) = (slot.bone as u32, *weight / total);
            for (sum, part) in [(&mut wanted, slot.to_rest), (&mut made, slot.bind_to_rest)] {
                sum.matrix3 += part.matrix3 * *weight;
                sum.translation += part.translation * *weight;
            }
        }
        // A skin may list a joint twice.
        for index in (1..weights.len()).rev() {
            if let Some(first) = weights[..index].iter().position(|pair| pair.0 == weights[index].0) {
                weights[first].1 += weights.remove(index).1;
            }
        }
        if made.matrix3.determinant() < LEAST_VOLUME {
            (wanted, made) = (strongest.to_rest, strongest.bind_to_rest);
        }
        made.inverse() * wanted
    }
}

/// Gives the bones their bind frames, and each instance its binding. A joint that two skins bind in different
/// places gets a second bone, which moves with it.
pub(super) fn bind(model: &Model, bones: &mut Vec<Bone>, bone_of: &[Option<usize>]) -> Vec<Binding> {
    let size = bones.iter().map(|bone| bone.rest.position.length()).fold(0.0, f32::max);
    let mut binder = Binder { is_bound: vec![false; bones.len()], bones, size };
    let mut bindings: Vec<_> = model.instances.iter().map(|it| binder.instance(model, it, bone_of)).collect();
    // Any frame would do for the others, so they stay with their parents.
    for index in (0..binder.is_bound.len()).filter(|&index| !binder.is_bound[index]) {
        if let Some(parent) = binder.bones[index].parent.map(|parent| &binder.bones[parent]) {
            let carried = parent.bind * parent.rest.inverse() * binder.bones[index].rest;
            binder.bones[index].bind = Frame::new(carried.position, carried.rotation.normalize());
        }
    }
    for slot in bindings.iter_mut().flat_map(|binding| &mut binding.0) {
        slot.bind_to_rest = (bones[slot.bone].rest * bones[slot.bone].bind.inverse()).to_affine();
    }
    bindings
}

struct Binder<'a> {
    bones: &'a mut Vec<Bone>,
    /// For each bone but the second ones.
    is_bound: Vec<bool>,
    size: f32,
}

impl Binder<'_> {
    fn instance(&mut self, model: &Model, instance: &Instance, bone_of: &[Option<usize>]) -> Binding {
        let skin = instance.skin.map(|skin| &model.skins[skin]);
        let joints = skin.iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        let slot = |(&joint, &inverse_bind): (&usize, &Affine3A)| Slot {
            bone: bone_of[joint].unwrap_or(0),
            to_rest: model.skeleton.rest_matrices()[joint] * inverse_bind,
            bind_to_rest: Affine3A::IDENTITY,
        };
        let mut slots: Vec<_> = joints.chain([(&instance.joint, &Affine3A::IDENTITY)]).map(slot).collect();

        // Only joints that share a vertex need to agree.
        let mut shares = vec![false; slots.len()];
        for primitive in model.meshes[instance.mesh].primitives.iter().filter(|_| skin.is_some()) {
            let blended =
                (0..primitive.influences.len()).filter(|&it| primitive.weights(it).nth(1).is_some());
            blended.flat_map(|vertex| primitive.weights(vertex)).for_each(|(slot, _)| shares[slot] = true);
        }
        let is_sound = |slot: &Slot| slot.to_rest.inverse().is_finite();
        let mut shared: Vec<_> = slots.iter_mut().zip(shares).filter(|it| it.1 && is_sound(it.0)).collect();

        // The bind pose is placed by the topmost joint, or by one that an earlier skin has bound.
        let anchors = shared.iter().map(|(slot, _)| slot);
        let anchor = anchors.min_by_key(|slot| (!self.is_bound[slot.bone], slot.bone));
        let to_bind = anchor.map_or(Affine3A::IDENTITY, |slot| {
            let Bone { bind, rest, .. } = self.bones[slot.bone];
            (bind * rest.inverse()).to_affine() * slot.to_rest
        });
        for (slot, _) in &mut shared {
            let (back, rest) = (to_bind * slot.to_rest.inverse(), self.bones[slot.bone].rest);
            let bind = Frame::new(back.transform_point3(rest.position), turn_of(back) * rest.rotation);
            slot.bone = self.bone_bound_at(slot.bone, bind);
        }
        Binding(slots)
    }

    fn bone_bound_at(&mut self, index: usize, bind: Frame) -> usize {
        if !std::mem::replace(&mut self.is_bound[index], true) {
            self.bones[index].bind = bind;
            return index;
        }
        let fits = |&other: &usize| {
            let Bone { joint, bind: known, .. } = self.bones[other];
            joint == self.bones[index].joint
                && known.position.distance(bind.position) <= SAME_BIND * self.size
                && (known.rotation.conjugate() * bind.rotation).xyz().length() <= 0.5 * SAME_BIND
        };
        let found = std::iter::once(index).chain(self.is_bound.len()..self.bones.len()).find(fits);
        found.unwrap_or_else(|| {
            let name = format!("{}_bind", self.bones[index].name);
            self.bones.push(Bone { name, parent: Some(index), bind, ..self.bones[index].clone() });
            self.bones.len() - 1
        })
    }
}
