//! A model's blend shapes, as groups of its rig.

use legwork_model::Model;
use legwork_skeleton::{BlendShape, Rig, RigFile, RigFileError, ShapeGroup};

use super::AutorigError;

/// A group for each mesh that has shapes, named after its node unless `file` says otherwise.
fn groups(model: &Model, file: Option<&RigFile>) -> Result<Vec<ShapeGroup>, RigFileError> {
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
    match file {
        Some(file) => file.name_shapes(&model.skeleton, groups),
        None => Ok(groups),
    }
}

/// `faults` with those of the file's shape groups, so that all show at once.
pub(super) fn with_faults(faults: RigFileError, model: &Model, file: Option<&RigFile>) -> RigFileError {
    let more = groups(model, file).err();
    [faults].iter().chain(&more).flat_map(RigFileError::diagnostics).cloned().collect()
}

/// `rig` with the model's groups.
pub(super) fn added(rig: Rig, model: &Model, file: Option<&RigFile>) -> Result<Rig, AutorigError> {
    let groups = groups(model, file)?;
    if groups.is_empty() {
        return Ok(rig);
    }
    let mut draft = rig.draft().clone();
    draft.shape_groups = groups;
    Ok(Rig::new(rig.skeleton().clone(), draft)?)
}
