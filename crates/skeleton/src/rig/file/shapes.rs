//! A rig file's names for blend shapes. The shapes themselves are the model's.

use glam::Quat;
use legwork_toml::Diagnostic;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::Reader;
use super::schema::Name;
use super::{RigFile, RigFileError};
use crate::{ShapeGroup, Skeleton};

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[shape_group]]")]
pub(super) struct Group {
    name: Name,
    mesh: Name,
    shapes: Option<Vec<String>>,
}

impl RigFile {
    /// A model's own `groups` of blend shapes, under the names that the file's `[[shape_group]]` tables give
    /// them and their shapes. A group that it does not mention keeps its names.
    pub fn name_shapes(
        &self,
        skeleton: &Skeleton,
        mut groups: Vec<ShapeGroup>,
    ) -> Result<Vec<ShapeGroup>, RigFileError> {
        let mut reader = Reader::new(self, skeleton, Quat::IDENTITY, 1.0);
        let mut is_named = vec![false; groups.len()];
        for Group { name, mesh, shapes } in &self.document.shape_group {
            let Some(joint) = reader.find_joint(mesh) else { continue };
            let fault = |problem: &str| Diagnostic::new(&mesh.span, format!("`{mesh}` {problem}"));
            let Some(place) = groups.iter().position(|group| group.joint == joint) else {
                reader.faults.add(fault("holds no mesh with blend shapes"));
                continue;
            };
            if std::mem::replace(&mut is_named[place], true) {
                reader.faults.add(fault("is in two shape groups"));
            }
            let group = &mut groups[place];
            if let Some(listed) = shapes.as_ref().map(Vec::len).filter(|&count| count != group.shapes.len()) {
                let problem = format!("has {} shapes, but {listed} are listed", group.shapes.len());
                reader.faults.add(fault(&problem).with_help("list all, in order"));
            }
            group.name.clone_from(name);
            for (shape, name) in group.shapes.iter_mut().zip(shapes.iter().flatten()) {
                shape.name.clone_from(name);
            }
        }
        let is_shared = |name: &&Name| groups.iter().filter(|group| group.name == name.value).count() > 1;
        let shared = self.document.shape_group.iter().map(|group| &group.name).rfind(is_shared);
        reader.faults.extend(
            shared.map(|name| Diagnostic::new(&name.span, format!("two shape groups are named `{name}`"))),
        );
        reader.faults.finish(Some(groups))
    }
}
