//! The glTF document that a model was read from.

use legwork_skeleton::Skeleton;

use crate::Image;

/// A glTF document with all the data that it refers to, so that it can be written again with nothing lost.
/// It is in the file's own space, and does not follow changes to the [`Model`](crate::Model).
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// Its text.
    pub json: Vec<u8>,
    /// The bytes of each buffer view, with meshopt's compression undone.
    pub views: Vec<Vec<u8>>,
    /// Each of its images, if it could be read.
    pub images: Vec<Option<Image>>,
    /// The model's skeleton as it was read.
    pub skeleton: Skeleton,
    /// The node of each joint. Joints past its end hold the copies of an instanced mesh.
    pub nodes: Vec<usize>,
    /// Each joint that held a mesh when the model was read, with the node that names the mesh.
    pub holders: Vec<(usize, usize)>,
}

impl std::fmt::Debug for Document {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Document").field("nodes", &self.nodes.len()).finish_non_exhaustive()
    }
}
