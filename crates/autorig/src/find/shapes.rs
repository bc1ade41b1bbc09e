//! A model's blend shapes, as groups of its rig.

use legwork_model::Model;
use legwork_skeleton::{BlendShape, Rig, RigFile, ShapeGroup};

use super::AutorigError;

/// `rig` with a group for each mesh that has shapes, named after its node unless `file` says otherwise.
pub(super) fn added(rig: Rig, model: &Model, file: Option<&RigFile>) -> Result<Rig, AutorigError> {
    let mut groups: Vec<ShapeGroup> = Vec::new();
    for instance in &model.instances {
        let (mesh, holder) = (&model.meshes[instance.mesh], &model.skeleton.joints()[instance.joint].name);
        let shapes = mesh.shape_names.iter().zip(&mesh.shape_weights);
        let shapes: Vec<BlendShape> = shapes.map(|(name, &rest)| BlendShape::new(name, rest)).collect();
        if !shapes.is_empty() {
            let (mut name, mut count) = (holder.clone(), 1);
            while groups.iter().any(|group| group.name == name) {
                count += 1;
                name = format!("{holder}_{count}");
            }
            groups.push(ShapeGroup::new(name, instance.joint, shapes));
        }
    }
    if let Some(file) = file {
        groups = file.name_shapes(&model.skeleton, groups)?;
    }
    if groups.is_empty() {
        return Ok(rig);
    }
    let mut draft = rig.draft().clone();
    draft.shape_groups = groups;
    Ok(Rig::new(rig.skeleton().clone(), draft)?)
}
