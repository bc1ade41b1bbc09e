//! Finds an index that points at nothing, in a model that was put together by hand.

use crate::{Instance, Model};

/// An index in a [`Model`] points at nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelError(String);

impl std::fmt::Display for ModelError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for ModelError {}

impl Model {
    /// Checks every index that posing and animating it follow. A model that was loaded or built passes.
    pub fn check(&self) -> Result<(), ModelError> {
        for (index, instance) in self.instances.iter().enumerate() {
            self.check_instance(instance)
                .map_err(|fault| ModelError(format!("instance {index} of the model {fault}")))?;
        }
        for clip in &self.clips {
            let mut joints =
                clip.tracks.iter().map(|it| it.joint).chain(clip.shapes.iter().map(|it| it.joint));
            if let Some(joint) = joints.find(|&joint| joint >= self.skeleton.len()) {
                return Err(ModelError(format!(
                    "clip `{}` moves joint {joint}, which is not there",
                    clip.name
                )));
            }
        }
        Ok(())
    }

    fn check_instance(&self, instance: &Instance) -> Result<(), &'static str> {
        let mesh = self.meshes.get(instance.mesh).ok_or("has a mesh that is not there")?;
        let skin = instance
            .skin
            .map(|skin| self.skins.get(skin).ok_or("has a skin that is not there"))
            .transpose()?;
        let mut joints = skin.iter().flat_map(|skin| &skin.joints).chain([&instance.joint]);
        if joints.any(|&joint| joint >= self.skeleton.len()) {
            return Err("uses a joint that is not there");
        }
        if skin.is_some_and(|skin| skin.inverse_binds.len() < skin.joints.len()) {
            return Err("has a skin with fewer inverse binds than joints");
        }
        for primitive in &mesh.primitives {
            if primitive
                .triangles
                .as_flattened()
                .iter()
                .any(|&corner| corner as usize >= primitive.positions.len())
            {
                return Err("has a triangle whose vertex is not there");
            }
            if skin.is_some_and(|skin| primitive.least_skin_size() > skin.joints.len()) {
                return Err("has a vertex bound to a joint that its skin lacks");
            }
            if primitive.shapes.len() > mesh.shape_weights.len() {
                return Err("has a blend shape with no rest weight");
            }
        }
        Ok(())
    }
}
