//! A puppet's skeleton, skin and keys.

use std::collections::BTreeMap;

use glam::{DMat4, DVec3, Quat, Vec3};
use legwork_skeleton::{Frame, Pose};

use super::curves::{PERCENT, ROTATION, TRANSLATION, euler};
use super::node::{Node, double};
use super::{CENTIMETRES, FbxWriter, SCENE};
use crate::puppet::Surface;
use crate::{Presence, Puppet};

/// A change below this share of a body's size, or as many radians, is the noise of a few f32 products.
const STILL: f32 = 1e-5;

/// What a puppet does in one take.
#[derive(Debug)]
pub struct FbxPerformance<'a> {
    /// One per frame. The root joint travels by them.
    pub roots: &'a [Frame],
    /// One per frame, in the root's space.
    pub poses: &'a [Pose],
    /// When it is there.
    pub presence: Presence,
}

/// A puppet as it stands in the file.
struct Body<'a> {
    puppet: &'a Puppet,
    size: f32,
    /// The centimetres in one of its metres.
    unit: f64,
    /// How far its furthest bone rests from its origin, in its metres.
    extent: f32,
    rests: Vec<Frame>,
    /// The id of each bone.
    models: Vec<i64>,
}

impl FbxWriter {
    /// Adds a puppet at `size` times its own, with a performance for each take in turn. One with a `name` goes under
    /// a group of that name, which is its joints' namespace too. A game engine wants one body in a file, with none.
    pub fn add_body(&mut self, puppet: &Puppet, name: Option<&str>, size: f32, takes: &[FbxPerformance]) {
        let group = name.map_or(self.top.0, |name| self.add_group(name, self.top.0, DVec3::ZERO));
        let named = |own: &str| name.map_or(own.to_owned(), |name| format!("{name}:{own}"));
        self.copyrights.extend((!puppet.copyright.is_empty()).then(|| puppet.copyright.clone()));

        let extent = puppet.bones.iter().map(|bone| bone.rest.position.length()).fold(0.0, f32::max);
        let unit = CENTIMETRES * f64::from(size);
        let mut body = Body { puppet, size, unit, extent, rests: puppet.rest_locals(), models: Vec::new() };
        for (bone, rest) in puppet.bones.iter().zip(&body.rests) {
            let (name, parent) = (named(&bone.name), bone.parent.map_or(group, |parent| body.models[parent]));
            let model =
                self.add_model("LimbNode", &name, parent, rest.position.as_dvec3() * unit, rest.rotation);
            // How large Maya draws it, in hundredths of a centimetre's radius.
            let drawn = [double("Size", f64::from(extent) * unit)];
            let kind = ["NodeAttribute", "NodeAttribute", "LimbNode"];
            let attribute = self.add(kind, &name, |it| it.properties(drawn).with("TypeFlags", "Skeleton"));
            self.connect(attribute, model);
            body.models.push(model);
        }
        let takes = &takes[..takes.len().min(self.takes.len())];
        let mut slides = vec![false; puppet.bones.len()];
        takes.iter().enumerate().for_each(|(take, it)| self.add_joint_keys(take, &body, it, &mut slides));

        let (binds, world) = (body.binds(&slides), DMat4::from_translation(self.top.1));
        let mut bound: Vec<_> =
            body.models.iter().zip(&binds).map(|(&id, &bind)| (id, world * bind)).collect();
        bound.extend((group != SCENE).then_some((group, world)));
        bound.extend((self.top.0 != SCENE && self.top.0 != group).then_some((self.top.0, world)));
        for surface in &puppet.surfaces {
            let name = named(&surface.name);
            let model = self.add_model("Mesh", &name, group, DVec3::ZERO, Quat::IDENTITY);
            let geometry = self.add_geometry(model, &name, surface, &puppet.looks, unit);
            self.add_skin(geometry, &name, surface, &body, &binds);
            for (shape, channel) in surface.shapes.iter().zip(self.add_shapes(geometry, &name, surface, unit))
            {
                for (take, FbxPerformance { poses, .. }) in takes.iter().enumerate() {
                    let percents = poses.iter().map(|pose| [100.0 * f64::from(shape.weight(pose))]);
                    let moves = poses.iter().any(|pose| shape.weight(pose) != shape.rest);
                    self.add_curves(take, channel, PERCENT, &self.keys(percents, moves));
                }
            }
            bound.push((model, world));
        }
        let entries = bound
            .iter()
            .map(|&(id, bind)| Node::new("PoseNode").with("Node", id).with("Matrix", numbers(bind)));
        self.add(["Pose", "Pose", "BindPose"], &named("bind_pose"), |it| {
            it.with("Type", "BindPose")
                .with("Version", 100)
                .with("NbPoseNodes", bound.len() as i32)
                .children(entries)
        });
    }

    /// A key for each frame. What stays at rest needs none, unless another take might leave it elsewhere.
    fn keys<T>(&self, values: impl Iterator<Item = T>, moves: bool) -> Vec<(f64, T)> {
        let count = if moves { usize::MAX } else { usize::from(self.takes.len() > 1) };
        (0..).map(f64::from).zip(values).take(count).collect()
    }

    /// Marks the bones that leave their places in their parents.
    fn add_joint_keys(
        &mut self,
        take: usize,
        body: &Body,
        performance: &FbxPerformance,
        slides: &mut [bool],
    ) {
        let (mut frames, mut locals) = (Vec::new(), Vec::new());
        for (root, pose) in performance.roots.iter().zip(performance.poses) {
            body.puppet.place(pose, body.size, &mut locals);
            body.puppet.localise(&mut locals);
            locals[0] = Frame::new(root.position / body.size, root.rotation) * locals[0];
            frames.extend_from_slice(&locals);
        }
        for (bone, (&model, rest)) in body.models.iter().zip(&body.rests).enumerate() {
            let own = || frames.iter().skip(bone).step_by(body.models.len());
            // The root is always keyed, since importers take a take's length from its keys.
            let moves =
                bone == 0 || own().any(|it| it.position.distance(rest.position) > STILL * body.extent);
            let places = own().map(|it| (it.position.as_dvec3() * body.unit).to_array());
            self.add_curves(take, model, TRANSLATION, &self.keys(places, moves));
            slides[bone] |= moves;

            let turns = || own().map(|it| rest.rotation.conjugate() * it.rotation);
            let moves = bone == 0 || turns().any(|turn| turn.xyz().length() > 0.5 * STILL);
            let angles = turns().scan([0.0; 3], |last, turn| {
                *last = euler(turn, *last);
                Some(*last)
            });
            self.add_curves(take, model, ROTATION, &self.keys(angles, moves));
        }
        self.add_presence(take, body.models[0], &performance.presence);
    }

    fn add_skin(&mut self, geometry: i64, name: &str, surface: &Surface, body: &Body, binds: &[DMat4]) {
        let skin = self.add(["Deformer", "Deformer", "Skin"], &format!("{name}_skin"), |it| {
            it.with("Version", 101).with("Link_DeformAcuracy", 50.0_f64)
        });
        self.connect(skin, geometry);
        let mut clusters = BTreeMap::<usize, (Vec<i32>, Vec<f64>)>::new();
        for (point, weights) in (0..).zip(surface.weights()) {
            for &(bone, weight) in weights {
                let (points, shares) = clusters.entry(bone as usize).or_default();
                points.push(point);
                shares.push(weight.into());
            }
        }
        let world = DMat4::from_translation(self.top.1);
        for (bone, (points, shares)) in clusters {
            let cluster =
                self.add(["Deformer", "SubDeformer", "Cluster"], &body.puppet.bones[bone].name, |it| {
                    it.with("Version", 100)
                        .children([Node::new("UserData").field("").field("")])
                        .with("Indexes", points)
                        .with("Weights", shares)
                        // In the file it is the mesh in the bone's space, whatever the SDK calls by this name.
                        .with("Transform", numbers(binds[bone].inverse()))
                        .with("TransformLink", numbers(world * binds[bone]))
                });
            self.connect(cluster, skin);
            self.connect(body.models[bone], cluster);
        }
    }
}

impl Body<'_> {
    /// Each bone's bind pose, in centimetres.
    fn binds(&self, slides: &[bool]) -> Vec<DMat4> {
        let mut binds: Vec<Frame> = Vec::new();
        for (bone, &slides) in self.puppet.bones.iter().zip(slides) {
            let mut bind = bone.bind;
            // Blender welds a bone to its parent if it lies exactly on that one's Y axis, as hips do over a root,
            // and then ignores its translation. A hair to the side keeps it free.
            if let Some(parent) = bone.parent.map(|parent| binds[parent]).filter(|_| slides) {
                let (offset, hair) = (parent.inverse_transform_point(bind.position), STILL * self.extent);
                if offset.with_y(0.0).length() < hair {
                    bind.position += parent.rotation * Vec3::X * 2.0 * hair;
                }
            }
            binds.push(bind);
        }
        let matrix = |bind: &Frame| {
            DMat4::from_rotation_translation(
                bind.rotation.as_dquat().normalize(),
                bind.position.as_dvec3() * self.unit,
            )
        };
        binds.iter().map(matrix).collect()
    }
}

fn numbers(matrix: DMat4) -> Vec<f64> {
    matrix.to_cols_array().to_vec()
}
