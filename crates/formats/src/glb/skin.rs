//! Skins, in the stricter form that glTF wants.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat4};
use legwork_model::{Document, Instance, Model, Primitive, Skin};
use legwork_skeleton::Transform;
use serde_json::{Value, json};

use super::GlbWriter;
use crate::error::{Result, entry, fail};
use crate::tree::{all, index, remove};

pub(super) struct Bound<'a> {
    /// Equal for the instances of a model that can share a skin.
    pub key: (usize, Option<usize>),
    pub skin: Cow<'a, Skin>,
}

/// The skin that an instance is written with. glTF cannot mix rigid and skinned primitives in a mesh, so
/// then the mesh's holder is added as the last joint, for the rigid ones to follow.
pub(super) fn of_instance<'a>(model: &'a Model, instance: &Instance) -> Result<Option<Bound<'a>>> {
    let primitives = &entry(&model.meshes, instance.mesh, "mesh")?.primitives;
    let is_rigid = |primitive: &Primitive| primitive.influences.is_empty();
    let Some(index) = instance.skin.filter(|_| !primitives.iter().all(is_rigid)) else { return Ok(None) };
    let mut skin = Cow::Borrowed(entry(&model.skins, index, "skin")?);
    let holder = primitives.iter().any(is_rigid).then_some(instance.joint);
    if let Some(holder) = holder {
        skin.to_mut().joints.push(holder);
        skin.to_mut().inverse_binds.push(Affine3A::IDENTITY);
    }
    Ok(Some(Bound { key: (index, holder), skin }))
}

/// A skin over the bones of a model that has no mesh.
pub(super) fn of_bare_bones(model: &Model) -> Option<Skin> {
    let is_bone = |&joint: &usize| model.instances.is_empty() && model.is_bone.get(joint) == Some(&true);
    let joints: Vec<usize> = (0..model.skeleton.len()).filter(is_bone).collect();
    let unbind = |&joint: &usize| {
        let inverse = model.skeleton.rest_matrices()[joint].inverse();
        if inverse.is_finite() { inverse } else { Affine3A::IDENTITY }
    };
    (!joints.is_empty()).then(|| Skin::new(joints.clone(), joints.iter().map(unbind).collect()))
}

pub(super) fn needs_common_root(model: &Model) -> bool {
    let mut roots: Vec<usize> = Vec::with_capacity(model.skeleton.len());
    for (index, joint) in model.skeleton.joints().iter().enumerate() {
        roots.push(joint.parent.map_or(index, |parent| roots[parent]));
    }
    let is_split = |skin: &Skin| skin.joints.windows(2).any(|pair| roots.get(pair[0]) != roots.get(pair[1]));
    let mut bound = model.instances.iter().filter_map(|instance| of_instance(model, instance).ok()?);
    bound.any(|bound| is_split(&bound.skin)) || of_bare_bones(model).is_some_and(|skin| is_split(&skin))
}

impl GlbWriter {
    pub(super) fn add_skin(&mut self, skin: &Skin, nodes: &[usize]) -> Result<usize> {
        if skin.joints.is_empty() || skin.joints.len() != skin.inverse_binds.len() {
            fail!("a skin has {} joints and {} bind matrices", skin.joints.len(), skin.inverse_binds.len());
        }
        let (mut joints, mut seen) = (Vec::new(), BTreeSet::new());
        for &joint in &skin.joints {
            let mut node = *entry(nodes, joint, "joint")?;
            // A skin may list a node only once, so a second binding goes to a child in the same place.
            if !seen.insert(node) {
                let name = format!("{}_bind_{}", self.nodes[node].name, joints.len());
                node = self.add_group(name, Some(node), Transform::IDENTITY);
            }
            joints.push(node);
        }
        let matrices: Vec<_> =
            skin.inverse_binds.iter().map(|&bind| Mat4::from(bind).to_cols_array()).collect();
        let matrices = self.buffer.matrices(&matrices)?;
        self.skins.push(json!({ "joints": joints, "inverseBindMatrices": matrices }));
        Ok(self.skins.len() - 1)
    }
}

/// Takes out each `skeleton` that is not above all of its skin's joints. It is only a hint, and glTF forbids a false one.
pub(super) fn drop_false_roots(json: &mut Value, document: &Document) {
    let joints: BTreeMap<usize, usize> = document.nodes.iter().copied().zip(0..).collect();
    let joint = |node: &Value| joints.get(&index(node)?).copied();
    for skin in all(json, "skins") {
        let Some(root) = skin.get("skeleton").map(joint) else { continue };
        let is_below =
            |joint| Some(joint) == root || document.skeleton.ancestors(joint).any(|it| Some(it) == root);
        if !all(skin, "joints").iter().filter_map(joint).all(is_below) {
            remove(skin, "skeleton");
        }
    }
}
