//! Adds animations to the document that a model was read from, and leaves the rest of it as it is.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use legwork_model::{Document, Model};
use legwork_skeleton::{Clip, Curve, Frame, Interpolation, JointTrack, Keyable, Transform};
use serde_json::Value;

use super::repack::repack;
use super::{GlbWriter, Node, container, mesh, skin};
use crate::error::{Error, Result, entry};
use crate::tree::{all, find, index, push, remove, set};

/// A move by less than this share of the skeleton's size goes into the new keys, and adds no node. It is how far
/// soles commonly are from a file's ground, and its hips from the origin.
const SLIGHT_SHIFT: f32 = 0.1;

/// The relative change that placing a model and taking it back may leave.
const ROUNDING: f32 = 1e-6;

/// The way from a file's space to that of its model as it is now: scaled, then turned and moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    scale: f32,
    frame: Frame,
}

impl Space {
    /// That of a model that has been neither scaled nor placed.
    pub const FILE: Self = Self { scale: 1.0, frame: Frame::IDENTITY };

    /// That of a model after [`Model::scale`] and then [`Model::place`].
    pub fn new(scale: f32, frame: Frame) -> Self {
        Self { scale, frame }
    }
}

/// What becomes of the animations that a file already has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnClips {
    /// They follow the new ones, since a viewer plays the first.
    #[default]
    Last,
    /// They keep their indices.
    First,
    /// They are left out.
    Dropped,
}

/// Writes a glTF model's own document as a GLB file, with more animations.
///
/// Nodes keep their indices, and whatever else the file held stays, understood or not. A mesh that was taken out
/// of the model's instances is taken out of the file; other changes to its meshes and materials are not written.
/// As with [`GlbWriter`], the first fault is returned by [`GlbEditor::finish`].
#[derive(Debug)]
pub struct GlbEditor<'a> {
    model: &'a Model,
    document: &'a Document,
    /// Holds the new keys and nodes, after a stand-in for each of the document's nodes.
    writer: GlbWriter,
    /// What is undone in the keys.
    undone: Space,
    /// What is then added to the topmost joints that move, so that the nodes above them need no keys.
    shift: Vec3,
    /// The new nodes above the scene, from the inside out.
    above: Vec<usize>,
    /// What is undone in the keys of a new root.
    outer: Space,
    own_clips: OwnClips,
}

impl<'a> GlbEditor<'a> {
    /// `None` if the model has no document, or no longer has that document's joints.
    ///
    /// A model that was turned, scaled or moved far is put under a node named `placement`, so that the file's own
    /// animations agree with the new ones.
    pub fn new(model: &'a Model, space: Space) -> Option<Self> {
        let document = model.document.as_deref()?;
        let (joints, read) = (model.skeleton.joints(), document.skeleton.joints());
        if !joints.iter().map(|joint| joint.parent).eq(read.iter().map(|joint| joint.parent)) {
            return None;
        }
        let mut writer = GlbWriter::new();
        writer.nodes.resize_with(document.nodes.len(), Node::default);
        for (joint, &node) in read.iter().zip(&document.nodes) {
            let node = writer.nodes.get_mut(node)?;
            (node.name, node.translation) = (joint.name.clone(), Some(joint.rest.translation.into()));
        }
        for instance in &model.instances {
            let Some(&node) = document.nodes.get(instance.joint) else { continue };
            let node = &mut writer.nodes[node];
            (node.mesh, node.skin) = (Some(instance.mesh), instance.skin);
            node.shape_weights = mesh::shape_weights(model.meshes.get(instance.mesh)?);
        }
        let bones = (0..joints.len()).filter(|&joint| model.is_bone.get(joint) == Some(&true));
        let size = bones.map(|joint| model.skeleton.rest_position(joint).length()).fold(0.0, f32::max);
        let Space { scale, frame } = space;
        let is_upright = scale == 1.0 && frame.rotation.xyz() == Vec3::ZERO;
        let mut editor = Self {
            model,
            document,
            writer,
            undone: space,
            shift: Vec3::ZERO,
            above: Vec::new(),
            outer: Space::FILE,
            own_clips: OwnClips::Last,
        };
        if is_upright && frame.position.length() <= SLIGHT_SHIFT * size {
            editor.shift = frame.position;
        } else {
            let rest = Transform { scale: Vec3::splat(scale), ..frame.into() };
            editor.above.push(editor.writer.add_group("placement", None, rest));
        }
        Some(editor)
    }

    /// As [`GlbEditor::new`], but the new animations are taken back into the file's own space, and no node is
    /// added. VRM prescribes that space.
    pub fn in_own_space(model: &'a Model, space: Space) -> Option<Self> {
        let mut editor = Self::new(model, Space::FILE)?;
        (editor.undone, editor.outer) = (space, space);
        Some(editor)
    }

    /// Says what becomes of the animations that the file had.
    pub fn set_own_clips(&mut self, own_clips: OwnClips) {
        self.own_clips = own_clips;
    }

    /// Puts a new node above the whole scene, and returns its index.
    pub fn add_root(&mut self, name: impl Into<String>) -> usize {
        let root = self.writer.add_group(name, None, Transform::IDENTITY);
        self.above.push(root);
        root
    }

    /// As [`GlbWriter::add_clip`], for a clip on the model's skeleton as it is now.
    pub fn add_clip(&mut self, animation: &str, clip: &Clip) {
        match self.in_file_space(clip) {
            Ok(clip) => self.writer.add_clip(animation, &clip, &self.document.nodes),
            Err(error) => self.writer.keep(Err(error)),
        }
    }

    /// As [`GlbWriter::add_track`], for a node from [`GlbEditor::add_root`].
    pub fn add_track(&mut self, animation: &str, root: usize, track: &JointTrack) {
        let (mut track, turn, scale) = (track.clone(), self.outer.frame.rotation, self.outer.scale);
        convert(&mut track.translation, Vec3::ZERO, |key, _| turn.inverse() * key / scale, |_| true);
        convert(&mut track.rotation, Quat::IDENTITY, |key, _| turn.inverse() * key * turn, |_| true);
        self.writer.add_track(animation, root, &track);
    }

    /// As [`GlbWriter::set_extras`].
    pub fn set_extras(&mut self, animation: &str, json: &str) {
        self.writer.set_extras(animation, json);
    }

    /// The clip on the file's own nodes. Where it relies on a rest pose that the file does not have, it gets a key.
    fn in_file_space(&self, clip: &Clip) -> Result<Clip> {
        let (joints, count) = (self.model.skeleton.joints(), self.document.nodes.len());
        let mut tracks: Vec<_> =
            (0..joints.len()).map(|joint| JointTrack { joint, ..JointTrack::default() }).collect();
        // Cameras, props and the holders of skins are no part of the body, and stay where the file has them.
        let mut is_body = self.model.is_bone.clone();
        is_body.resize(joints.len(), false);
        for track in &clip.tracks {
            entry(joints, track.joint, "joint")?;
            (tracks[track.joint], is_body[track.joint]) = (track.clone(), true);
        }
        let moves = is_body.clone();
        for (index, joint) in joints.iter().enumerate().rev() {
            joint.parent.into_iter().for_each(|parent| is_body[parent] |= is_body[index]);
        }
        // Moving the holder of a skinned mesh does nothing, and validators warn of it.
        for instance in self.model.instances.iter().filter(|instance| instance.skin.is_some()) {
            is_body[instance.joint] &= self.model.is_bone.get(instance.joint) == Some(&true)
                || joints.iter().any(|joint| joint.parent == Some(instance.joint));
        }
        tracks.retain(|track| is_body[track.joint] && track.joint < count);
        for track in &mut tracks {
            let (now, read) = (&joints[track.joint], self.document.skeleton.joints()[track.joint].rest);
            let back = if now.parent.is_none() { self.undone.frame.inverse() } else { Frame::IDENTITY };
            let (scale, reach) =
                (self.undone.scale, read.translation.length() + back.position.length() / self.undone.scale);
            let skeleton = &self.model.skeleton;
            let is_top = moves[track.joint] && skeleton.ancestors(track.joint).all(|above| !moves[above]);
            let shift = now.parent.map_or(self.shift, |parent| {
                skeleton.rest_matrices()[parent].inverse().transform_vector3(self.shift)
            });
            let shift = if is_top && shift.is_finite() { shift } else { Vec3::ZERO };
            let moved = |key: Vec3, is_tangent| {
                if is_tangent {
                    back.rotation * key / scale
                } else {
                    back.transform_point(key) / scale + shift
                }
            };
            convert(&mut track.translation, now.rest.translation, moved, |rest| {
                rest.distance(read.translation) <= ROUNDING * reach
            });
            convert(
                &mut track.rotation,
                now.rest.rotation,
                |key, _| back.rotation * key,
                |rest| [rest, -rest].iter().any(|rest| rest.abs_diff_eq(read.rotation, ROUNDING)),
            );
            convert(&mut track.scale, now.rest.scale, |key, _| key, |rest| rest == read.scale);
        }
        let mut converted = Clip::new(&clip.name, clip.duration, clip.rate);
        converted.tracks = tracks;
        converted.shapes = clip.shapes.iter().filter(|track| track.joint < count).cloned().collect();
        Ok(converted)
    }

    /// The file's bytes, or the first fault in what was added.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut json: Value = serde_json::from_slice(&self.document.json).map_err(Error::new)?;
        let (added, keys) = std::mem::take(&mut self.writer).chunks()?;
        let mut added: Value = serde_json::from_slice(&added).map_err(Error::new)?;

        // The command line replaces only files that say they are legwork's.
        let maker = json["asset"]["generator"].as_str().unwrap_or("legwork");
        let maker =
            if maker.starts_with("legwork") { maker.to_owned() } else { format!("legwork, from {maker}") };
        find(&mut json, "asset").into_iter().for_each(|asset| set(asset, "generator", &*maker));

        let drops_animations =
            self.own_clips == OwnClips::Dropped && !all(&mut json, "animations").is_empty();
        if drops_animations {
            remove(&mut json, "animations");
        }
        let drops_meshes = self.drop_meshes(&mut json);
        skin::drop_false_roots(&mut json, self.document);
        self.add_nodes(&mut json, &mut added);
        let range =
            |view: &Value| keys.get(index(&view["byteOffset"])?..)?.get(..index(&view["byteLength"])?);
        let data = all(&mut added, "bufferViews").iter().filter_map(range).collect();
        for (list, pointers) in [
            ("bufferViews", &["accessors/*/bufferView"][..]),
            ("accessors", &["animations/*/samplers/*/input", "animations/*/samplers/*/output"]),
        ] {
            let before = all(&mut json, list).len();
            for path in pointers {
                find(&mut added, path)
                    .into_iter()
                    .for_each(|it| *it = (before + index(it).unwrap_or(0)).into());
            }
            all(&mut added, list).iter_mut().for_each(|item| _ = push(&mut json, list, item.take()));
        }
        let [new, own] = [&mut added, &mut json].map(|file| all(file, "animations").to_vec());
        let animations = if self.own_clips == OwnClips::First { [own, new] } else { [new, own] }.concat();
        set(&mut json, "animations", animations);
        let binary = repack(&mut json, self.document, data, drops_animations || drops_meshes);
        container(json.to_string().into_bytes(), binary)
    }

    /// Takes off their nodes the meshes that the model no longer has, and returns whether there were any.
    fn drop_meshes(&self, json: &mut Value) -> bool {
        let held: BTreeSet<usize> = self.model.instances.iter().map(|instance| instance.joint).collect();
        let mut bare: BTreeSet<usize> = self.document.holders.iter().map(|&(_, node)| node).collect();
        self.document
            .holders
            .iter()
            .filter(|(joint, _)| held.contains(joint))
            .for_each(|(_, node)| _ = bare.remove(node));
        for (_, node) in all(json, "nodes").iter_mut().enumerate().filter(|(node, _)| bare.contains(node)) {
            ["mesh", "skin", "weights"].into_iter().for_each(|key| _ = remove(node, key));
            node.get_mut("extensions").map(|extensions| remove(extensions, "EXT_mesh_gpu_instancing"));
        }
        let is_idle = |channel: &Value| {
            channel["target"]["path"] == "weights"
                && index(&channel["target"]["node"]).is_some_and(|node| bare.contains(&node))
        };
        if let Some(animations) = json.get_mut("animations").and_then(Value::as_array_mut) {
            animations.retain_mut(|animation| {
                let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else {
                    return true;
                };
                channels.retain(|channel| !is_idle(channel));
                !channels.is_empty()
            });
        }
        !bare.is_empty()
    }

    fn add_nodes(&self, json: &mut Value, added: &mut Value) {
        let (count, joints) = (self.document.nodes.len(), self.document.skeleton.joints());
        let read: BTreeMap<usize, _> = self.document.nodes.iter().copied().zip(joints).collect();
        // glTF does not animate a node that has a matrix.
        for moved in
            find(added, "animations/*/channels/*/target/node").into_iter().filter_map(|node| index(node))
        {
            let Some((node, joint)) = all(json, "nodes").get_mut(moved).zip(read.get(&moved)) else {
                continue;
            };
            if !remove(node, "matrix").is_null() {
                set(node, "translation", &joint.rest.translation.to_array()[..]);
                set(node, "rotation", &joint.rest.rotation.to_array()[..]);
                set(node, "scale", &joint.rest.scale.to_array()[..]);
            }
        }
        let mut loose = BTreeSet::from_iter(count..all(added, "nodes").len());
        all(added, "nodes").iter_mut().skip(count).for_each(|node| _ = push(json, "nodes", node.take()));

        // A skinned mesh ignores what is above it, and validators want it at the top.
        let tops = read.iter().filter(|(_, joint)| joint.parent.is_none()).map(|(&node, _)| node);
        let is_lone_skin = |node: &Value| node.get("skin").is_some() && node.get("children").is_none();
        let mut below: BTreeSet<usize> = tops.filter(|&node| !is_lone_skin(&json["nodes"][node])).collect();
        let shown = json.get("scene").and_then(index).unwrap_or(0);
        let listed = |scene: &Value| {
            BTreeSet::from_iter(scene["nodes"].as_array().into_iter().flatten().filter_map(index))
        };
        if let Some(scene) = all(json, "scenes").get(shown).map(listed).filter(|nodes| !nodes.is_empty()) {
            let bones = (0..count).filter(|&joint| self.model.is_bone.get(joint) == Some(&true));
            let roots = bones.map(|bone| {
                self.document.nodes[self.document.skeleton.ancestors(bone).last().unwrap_or(bone)]
            });
            let roots = BTreeSet::from_iter(roots);
            below.retain(|node| scene.contains(node) || roots.contains(node));
        }
        for &node in &self.above {
            if !below.is_empty() {
                set(&mut json["nodes"][node], "children", Vec::from_iter(below.iter().copied()));
            }
            for scene in all(json, "scenes").iter_mut().filter(|scene| !listed(scene).is_disjoint(&below)) {
                set(scene, "nodes", Vec::from_iter(listed(scene).difference(&below).copied().chain([node])));
            }
            below = [node].into();
            loose.remove(&node);
        }
        for node in loose {
            all(json, "scenes").get_mut(shown).map(|scene| push(scene, "nodes", node.into()));
        }
    }
}

/// Changes a curve's keys. With no curve, `rest` is changed, and becomes a key unless the file has it already.
fn convert<T: Keyable>(
    curve: &mut Option<Curve<T>>,
    rest: T,
    change: impl Fn(T, bool) -> T,
    is_in_file: impl Fn(T) -> bool,
) {
    let Some(curve) = curve else {
        let rest = change(rest, false);
        *curve = Curve::new([0.0].into(), vec![rest], Interpolation::Linear).filter(|_| !is_in_file(rest));
        return;
    };
    let is_cubic = curve.interpolation() == Interpolation::Cubic;
    for (index, key) in curve.values_mut().iter_mut().enumerate() {
        *key = change(*key, is_cubic && index % 3 != 1);
    }
}
