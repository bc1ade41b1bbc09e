//! A model in the one form that every animation package reads alike: a skeleton with a single root and no
//! scale, one bind pose, and meshes that are all skinned to it.
//!
//! glTF allows much more, and importers differ on all of it. Blender drops the animation of a skeleton with a
//! mirrored joint and the scale of a bind pose, and USD holds a joint's scale in 16 bits. A [`Pose`] is rigid
//! already, so whatever scale, mirroring and shear a model has can go into its vertices once.

mod bind;
mod look;
mod surface;

use glam::{Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, Pose, ShapeGroup};

pub use self::look::Picture;
pub(crate) use self::look::{Look, Map};
pub(crate) use self::surface::Surface;
use crate::error::{Error, Result};
use crate::matrix::decompose;
use crate::names::Names;

/// A model made ready for [`UsdWriter`](crate::UsdWriter) and [`FbxWriter`](crate::FbxWriter).
#[derive(Debug)]
pub struct Puppet {
    /// Parents first, and so the root first of all.
    pub(crate) bones: Vec<Bone>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) looks: Vec<Look>,
    pub(crate) copyright: String,
    warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// The model's joint that it follows. An added root has none.
    joint: Option<usize>,
    /// In model space, as is `bind`.
    pub rest: Frame,
    pub bind: Frame,
    /// How far from it the skin that it moves may lie.
    pub reach: f32,
}

impl Puppet {
    /// `root` is a joint on the ground that the body hangs from; without one, a root is added. `groups` are
    /// the rig's, and say what a pose's blend-shape weights mean.
    pub fn new(model: &Model, root: Option<usize>, groups: &[ShapeGroup]) -> Result<Self> {
        model.check().map_err(Error::new)?;
        let (mut bones, bone_of) = bones(model, root);
        let bindings = bind::bind(model, &mut bones, &bone_of);
        let mut names = Names::default();
        // The model's own bones keep their names, before the holders of meshes and whatever is added.
        let is_bone = |bone: &Bone| bone.joint.is_some_and(|joint| model.is_bone.get(joint) == Some(&true));
        for own in [true, false] {
            bones.iter_mut().filter(|it| is_bone(it) == own).for_each(|it| it.name = names.take(&it.name));
        }
        let (mut wardrobe, mut surfaces) = (look::Wardrobe::new(model), Vec::new());
        for (instance, binding) in model.instances.iter().zip(&bindings) {
            let name = &model.skeleton.joints()[instance.joint].name;
            let mut surface = Surface::new(model, instance, binding, &mut wardrobe, groups)
                .map_err(|error| error.within(format!("the mesh of `{name}`")))?;
            surface.name = names.take(&if names.has(name) { format!("{name}_mesh") } else { name.clone() });
            surface.measure_reach(&mut bones);
            surfaces.extend((!surface.triangles.is_empty()).then_some(surface));
        }
        let (looks, warnings) = wardrobe.finish();
        Ok(Self { bones, surfaces, looks, copyright: model.copyright.clone(), warnings })
    }

    /// What had to be left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The images of its materials, some perhaps more than once.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.looks.iter().flat_map(Look::maps).map(|map| &map.picture)
    }

    /// Replaces `frames` with each bone's in model space, from a pose of the model at `size` times its own.
    pub(crate) fn place(&self, pose: &Pose, size: f32, frames: &mut Vec<Frame>) {
        frames.clear();
        frames.extend(self.bones.iter().map(|bone| {
            let posed = bone.joint.and_then(|joint| pose.frames.get(joint));
            let posed = posed.map(|it| Frame::new(it.position / size, it.rotation * bone.rest.rotation));
            // A joint at or below a zero scale has no frame of its own.
            posed.filter(|it| it.position.is_finite() && it.rotation.is_finite()).unwrap_or(bone.rest)
        }));
    }

    /// Takes a frame for each bone from model space into its parent's.
    pub(crate) fn localise(&self, frames: &mut [Frame]) {
        frames.iter_mut().for_each(|frame| frame.rotation = frame.rotation.normalize());
        for (index, bone) in self.bones.iter().enumerate().rev() {
            if let Some(parent) = bone.parent.map(|parent| frames[parent]) {
                let Frame { position, rotation } = frames[index];
                frames[index] = Frame::new(
                    parent.inverse_transform_point(position),
                    parent.rotation.conjugate() * rotation,
                );
            }
        }
    }

    pub(crate) fn rest_locals(&self) -> Vec<Frame> {
        let mut frames: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
        self.localise(&mut frames);
        frames
    }

    /// Every blend shape, mesh after mesh.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &surface::Shape> {
        self.surfaces.iter().flat_map(|surface| &surface.shapes)
    }
}

/// The skeleton, and the bone of each joint that has one.
fn bones(model: &Model, root: Option<usize>) -> (Vec<Bone>, Vec<Option<usize>>) {
    let (skeleton, is_kept) = (&model.skeleton, kept_joints(model));
    let kept_above = |joint: usize| skeleton.ancestors(joint).find(|&above| is_kept[above]);
    let root = root.filter(|&root| is_kept.get(root) == Some(&true) && kept_above(root).is_none());
    let bone = |name: &str, joint, parent, rest| Bone {
        name: name.to_owned(),
        parent,
        joint,
        rest,
        bind: rest,
        reach: 0.0,
    };
    let mut bones = Vec::from_iter(root.is_none().then(|| bone("root", None, None, Frame::IDENTITY)));
    let mut bone_of = vec![None; skeleton.len()];
    let others = (0..skeleton.len()).filter(|&joint| is_kept[joint] && Some(joint) != root);
    for joint in root.into_iter().chain(others) {
        // What stood beside the root, such as an IK target, goes under it.
        let parent = kept_above(joint).and_then(|above| bone_of[above]).or((!bones.is_empty()).then_some(0));
        let matrix = skeleton.rest_matrices()[joint];
        let rest = Frame::new(Vec3::from(matrix.translation), turn_of(matrix));
        bone_of[joint] = Some(bones.len());
        bones.push(bone(&skeleton.joints()[joint].name, Some(joint), parent, rest));
    }
    (bones, bone_of)
}

/// The rotation nearest a matrix that may scale, mirror or flatten.
fn turn_of(matrix: glam::Affine3A) -> Quat {
    decompose(matrix.as_daffine3()).0.rotation
}

/// Bones, whatever hangs from them, and the nodes that carry rigid meshes. The groups around a skeleton and the
/// holders of skinned meshes are no joints to an animator, and an engine would take the topmost for the root.
fn kept_joints(model: &Model) -> Vec<bool> {
    let joints = model.skeleton.joints();
    let mut is_kept: Vec<bool> = (0..joints.len()).map(|it| model.is_bone.get(it) == Some(&true)).collect();
    let skins = model.instances.iter().filter_map(|instance| instance.skin);
    skins.flat_map(|skin| &model.skins[skin].joints).for_each(|&joint| is_kept[joint] = true);
    // A body of rigid parts has no bones to tell its joints by.
    if !is_kept.contains(&true) {
        return vec![true; joints.len()];
    }
    let mut is_skinned = vec![false; joints.len()];
    model.instances.iter().for_each(|it| is_skinned[it.joint] = it.skin.is_some());
    let mut is_below = is_kept.clone();
    for (index, joint) in joints.iter().enumerate() {
        is_below[index] |= joint.parent.is_some_and(|parent| is_below[parent]);
        is_kept[index] |= is_below[index] && !is_skinned[index];
    }
    for instance in &model.instances {
        let mut primitives = model.meshes[instance.mesh].primitives.iter();
        is_kept[instance.joint] |= instance.skin.is_none() || primitives.any(|it| it.influences.is_empty());
    }
    is_kept
}
