//! Writes GLB files that the Khronos validator accepts.

mod animation;
mod buffer;
mod editor;
mod material;
mod mesh;
mod repack;
mod skin;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use glam::{Quat, Vec3};
use legwork_model::{Instance, Model};
use legwork_skeleton::{Clip, JointTrack, Transform};
use serde::Serialize;
use serde_json::{Value, json};

use self::animation::Animation;
use self::buffer::Buffer;
pub use self::editor::{GlbEditor, OwnClips, Space};
use self::material::Materials;
use self::mesh::Meshes;
use crate::error::{Error, Result, entry, fail};
use crate::repair::unit_rotation;

/// Builds a GLB file out of models, groups and clips.
///
/// A node's index never changes, and is its index in the file. The first fault in what was added is kept,
/// and returned by [`GlbWriter::finish`].
#[derive(Default)]
pub struct GlbWriter {
    nodes: Vec<Node>,
    skins: Vec<Value>,
    animations: Vec<Animation>,
    meshes: Meshes,
    materials: Materials,
    buffer: Buffer,
    copyrights: BTreeSet<String>,
    fault: Option<Error>,
}

#[derive(Default, Serialize)]
struct Node {
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    #[serde(skip)]
    is_root: bool,
    /// Those of its mesh, at rest.
    #[serde(skip)]
    shape_weights: Vec<f32>,
}

impl fmt::Debug for GlbWriter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = out.debug_struct("GlbWriter");
        fields.field("nodes", &self.nodes.len()).field("fault", &self.fault).finish_non_exhaustive()
    }
}

impl GlbWriter {
    /// A file with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an empty node, and returns its index.
    pub fn add_group(&mut self, name: impl Into<String>, parent: Option<usize>, rest: Transform) -> usize {
        let (index, name) = (self.nodes.len(), name.into());
        let rotation = unit_rotation(rest.rotation).filter(|_| rest.is_finite());
        if rotation.is_none() {
            self.keep(Err(Error::new(format!("the rest pose of node `{name}` is not finite"))));
        }
        if let Some(parent) = parent {
            let found = entry(&self.nodes, parent, "node").map(|_| ());
            self.keep(found.map_err(|error| error.within(format!("the parent of `{name}`"))));
            self.nodes.get_mut(parent).into_iter().for_each(|parent| parent.children.push(index));
        }
        self.nodes.push(Node {
            name,
            translation: (rest.translation != Vec3::ZERO).then(|| rest.translation.into()),
            rotation: rotation.filter(|&rotation| rotation != Quat::IDENTITY).map(Into::into),
            scale: (rest.scale != Vec3::ONE).then(|| rest.scale.into()),
            is_root: parent.is_none(),
            ..Node::default()
        });
        index
    }

    /// Adds a model without its clips, and returns the node of each joint.
    ///
    /// Models whose meshes are the same `Arc`s share their data. If a skin spans several roots and there is
    /// no `parent`, they are put under a new node named `skeleton`, as glTF requires.
    pub fn add_model(&mut self, model: &Model, parent: Option<usize>) -> Vec<usize> {
        let group = || self.add_group("skeleton", None, Transform::IDENTITY);
        let parent = parent.or_else(|| skin::needs_common_root(model).then(group));
        let mut nodes: Vec<usize> = Vec::with_capacity(model.skeleton.len());
        for joint in model.skeleton.joints() {
            let parent = joint.parent.map(|parent| nodes[parent]).or(parent);
            nodes.push(self.add_group(&joint.name, parent, joint.rest));
        }
        self.copyrights.extend((!model.copyright.is_empty()).then(|| model.copyright.clone()));
        let added = self.add_instances(model, &nodes);
        self.keep(added);
        nodes
    }

    /// Adds a clip to the animation of that name, which then lasts at least as long, even if nothing moves.
    /// `nodes` is what [`GlbWriter::add_model`] returned for the clip's model.
    pub fn add_clip(&mut self, animation: &str, clip: &Clip, nodes: &[usize]) {
        let index = self.animation_named(animation);
        let added = self.animations[index].add_clip(clip, nodes, &self.nodes, &mut self.buffer);
        self.keep(added.map_err(|error| error.within(format!("animation `{animation}`"))));
    }

    /// Moves one node in the animation of that name. The track's own `joint` is ignored.
    pub fn add_track(&mut self, animation: &str, node: usize, track: &JointTrack) {
        let index = self.animation_named(animation);
        let added = self.animations[index].add_track(node, track, &self.nodes, &mut self.buffer);
        self.keep(added.map_err(|error| error.within(format!("animation `{animation}`"))));
    }

    /// Sets the `extras` of the animation of that name: data for a game, as the text of a JSON object.
    pub fn set_extras(&mut self, animation: &str, json: &str) {
        let index = self.animation_named(animation);
        let set =
            serde_json::from_str(json).map(|extras| self.animations[index].extras = Value::Object(extras));
        self.keep(set.map_err(|error| Error::new(error).within(format!("animation `{animation}`"))));
    }

    /// The file's bytes, or the first fault in what was added.
    pub fn finish(self) -> Result<Vec<u8>> {
        let (json, binary) = self.chunks()?;
        container(json, binary)
    }

    /// The document's text, and its buffer.
    fn chunks(mut self) -> Result<(Vec<u8>, Vec<u8>)> {
        let mut animations = Vec::new();
        for animation in std::mem::take(&mut self.animations) {
            animations.push(animation.finish(&mut self)?);
        }
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let roots: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.nodes[node].is_root).collect();
        let mut json = br#"{"asset":{"version":"2.0","generator":"legwork""#.to_vec();
        if !self.copyrights.is_empty() {
            let notices = Vec::from_iter(self.copyrights).join("\n");
            json.extend(format!(r#","copyright":{}"#, json!(notices)).bytes());
        }
        json.push(b'}');
        if !roots.is_empty() {
            json.extend(format!(r#","scene":0,"scenes":[{}]"#, json!({ "nodes": roots })).bytes());
        }
        list(&mut json, "nodes", &self.nodes)?;
        list(&mut json, "skins", &self.skins)?;
        list(&mut json, "meshes", &self.meshes.written)?;
        list(&mut json, "animations", &animations)?;
        self.materials.write(&mut json)?;
        let binary = self.buffer.finish(&mut json)?;
        json.push(b'}');
        Ok((json, binary))
    }

    fn add_instances(&mut self, model: &Model, nodes: &[usize]) -> Result<()> {
        let mut skins = BTreeMap::new();
        for instance in &model.instances {
            let node = *entry(nodes, instance.joint, "joint")?;
            let added = self.add_instance(model, instance, nodes, &mut skins);
            added.map_err(|error| error.within(format!("the mesh of `{}`", self.nodes[node].name)))?;
        }
        // Without a skin, other tools would not show bare bones as a skeleton.
        if let Some(skin) = skin::of_bare_bones(model) {
            self.add_skin(&skin, nodes)?;
        }
        Ok(())
    }

    fn add_instance(
        &mut self,
        model: &Model,
        instance: &Instance,
        nodes: &[usize],
        skins: &mut BTreeMap<(usize, Option<usize>), usize>,
    ) -> Result<()> {
        let mesh = entry(&model.meshes, instance.mesh, "mesh")?;
        let mut materials = Vec::new();
        for primitive in &mesh.primitives {
            let material = primitive.material.map(|index| self.materials.add(model, index, &mut self.buffer));
            materials.push(material.transpose()?);
        }
        let bound = skin::of_instance(model, instance)?;
        let slots = bound.as_ref().map(|bound| bound.skin.joints.len());
        let Some(written) = self.meshes.add(mesh, materials, slots, &mut self.buffer)? else { return Ok(()) };
        let node = nodes[instance.joint];
        if let Some(bound) = bound {
            let skin =
                skins.get(&bound.key).map_or_else(|| self.add_skin(&bound.skin, nodes), |&skin| Ok(skin))?;
            skins.insert(bound.key, skin);
            self.nodes[node].skin = Some(skin);
        }
        self.nodes[node].mesh = Some(written);
        self.nodes[node].shape_weights = mesh::shape_weights(mesh);
        Ok(())
    }

    fn animation_named(&mut self, name: &str) -> usize {
        self.animations.iter().position(|animation| animation.name == name).unwrap_or_else(|| {
            self.animations.push(Animation::new(name));
            self.animations.len() - 1
        })
    }

    fn keep(&mut self, outcome: Result<()>) {
        self.fault = self.fault.take().or(outcome.err());
    }
}

/// Appends one of the document's lists, unless it is empty, which glTF forbids.
fn list(json: &mut Vec<u8>, key: &str, items: &[impl Serialize]) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    json.extend(format!(r#","{key}":"#).bytes());
    serde_json::to_writer(json, items).map_err(Error::new)
}

fn container(mut json: Vec<u8>, binary: Vec<u8>) -> Result<Vec<u8>> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks = || [(b"JSON", &json), (b"BIN\0", &binary)].into_iter().filter(|(_, body)| !body.is_empty());
    let length = 12 + chunks().map(|(_, body)| 8 + body.len()).sum::<usize>();
    let Ok(stated) = u32::try_from(length) else {
        fail!("the file would take {} MB, and GLB holds at most 4 GB", length / 1_000_000);
    };
    let mut bytes = Vec::with_capacity(length);
    bytes.extend([*b"glTF", 2u32.to_le_bytes(), stated.to_le_bytes()].as_flattened());
    for (kind, body) in chunks() {
        bytes.extend([(body.len() as u32).to_le_bytes(), *kind].as_flattened());
        bytes.extend(body);
    }
    Ok(bytes)
}
