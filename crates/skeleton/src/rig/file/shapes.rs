//! A rig file's names for blend shapes. The shapes themselves are the model's.

use glam::Quat;
use serde::Deserialize;

use super::read::Reader;
use super::schema::Name;
use super::{RigFile, RigFileError};
use crate::{ShapeGroup, Skeleton};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Group {
    name: Name,
    mesh: Name,
    shapes: Option<Vec<String>>,
}

impl RigFile {
    /// A model's own `groups`, under the names that the file gives them and their shapes.
    #[doc(hidden)]
    pub fn name_shapes(
        &self,
        skeleton: &Skeleton,
        mut groups: Vec<ShapeGroup>,
    ) -> Result<Vec<ShapeGroup>, RigFileError> {
        let reader = Reader { file: self, skeleton, turn: Quat::IDENTITY, scale: 1.0 };
        let mut is_named = vec![false; groups.len()];
        for Group { name, mesh, shapes } in &self.document.shape_group {
            let joint = reader.joint(mesh)?;
            let Some(place) = groups.iter().position(|group| group.joint == joint) else {
                return reader.refuse(mesh, format!("`{mesh}` holds no mesh with blend shapes"));
            };
            if std::mem::replace(&mut is_named[place], true) {
                return reader.refuse(mesh, format!("`{mesh}` is in two shape groups"));
            }
            let group = &mut groups[place];
            if let Some(listed) = shapes.as_ref().map(Vec::len).filter(|&count| count != group.shapes.len()) {
                let own = group.shapes.len();
                let message =
                    format!("`{mesh}` has {own} shapes, but {listed} are listed; list all, in order");
                return reader.refuse(mesh, message);
            }
            group.name.clone_from(name.get_ref());
            for (shape, name) in group.shapes.iter_mut().zip(shapes.iter().flatten()) {
                shape.name.clone_from(name);
            }
        }
        let is_shared =
            |name: &&Name| groups.iter().filter(|group| group.name == *name.get_ref()).count() > 1;
        match self.document.shape_group.iter().map(|group| &group.name).rfind(is_shared) {
            Some(name) => reader.refuse(name, format!("two shape groups are named `{name}`")),
            None => Ok(groups),
        }
    }
}
