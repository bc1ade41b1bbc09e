//! The node tree, as a skeleton with parents first.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use legwork_skeleton::{Joint, Skeleton, Transform};

use super::label;
use super::schema::{Document, Node};
use crate::error::{Error, Result, entry, fail};
use crate::matrix::decompose;
use crate::repair::node_name;
use crate::source::Source;

/// How far from 1 a rotation's length may be and still count as rounding: about two 8-bit steps.
pub(super) const ROTATION_ROUNDING: f32 = 0.02;

pub(super) struct Nodes {
    pub skeleton: Skeleton,
    /// For each joint, its index among the file's nodes.
    pub source_of: Vec<usize>,
    /// For each joint, its world matrix.
    pub places: Vec<DAffine3>,
    /// For each joint, whether the file's default scene holds it.
    pub shown: Vec<bool>,
    joint_of: Vec<usize>,
}

impl Nodes {
    pub fn read(document: &Document, source: &Source) -> Result<Self> {
        let nodes = &document.nodes;
        if nodes.is_empty() {
            fail!("the file has no nodes");
        }
        let parents = parents(nodes)?;
        let scene = document.scenes.get(document.scene).filter(|scene| !scene.nodes.is_empty());
        let mut in_scene = vec![scene.is_none(); nodes.len()];
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            entry(nodes, root, "node").map_err(|error| error.within("the scene"))?;
            in_scene[root] = true;
        }

        let mut joint_of = vec![usize::MAX; nodes.len()];
        let (mut joints, mut source_of, mut places, mut shown) = (vec![], vec![], vec![], vec![]);
        let mut waiting: Vec<usize> =
            (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(index) = waiting.pop() {
            let node = &nodes[index];
            let parent = parents[index].map(|parent| joint_of[parent]);
            let (rest, exact) = transform(node, index, source);
            joint_of[index] = joints.len();
            joints.push(Joint::new(node_name(node.name.as_deref().unwrap_or_default(), index), parent, rest));
            source_of.push(index);
            places.push(parent.map_or(exact, |parent| places[parent] * exact));
            shown.push(in_scene[index] || parent.is_some_and(|parent| shown[parent]));
            waiting.extend(node.children.iter().rev());
        }
        if let Some(index) = joint_of.iter().position(|&joint| joint == usize::MAX) {
            fail!("the ancestors of {} form a cycle", label("node", index, &nodes[index].name));
        }
        Ok(Self { skeleton: Skeleton::new(joints).map_err(Error::new)?, source_of, places, shown, joint_of })
    }

    pub fn joint(&self, node: usize) -> Result<usize> {
        entry(&self.joint_of, node, "node").copied()
    }
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            let name = &entry(nodes, child, "node")
                .map_err(|error| error.within(label("node", index, &node.name)))?
                .name;
            if let Some(other) = parents[child].replace(index) {
                fail!("{} is a child of both node {other} and node {index}", label("node", child, name));
            }
        }
    }
    Ok(parents)
}

fn transform(node: &Node, index: usize, source: &Source) -> (Transform, DAffine3) {
    let warn = |fault: &str| source.warn(format_args!("{}: {fault}", label("node", index, &node.name)));
    let matrix = node.matrix.map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns)));
    // Some exporters write an identity matrix beside the real transform.
    if let Some(matrix) = matrix.filter(|&matrix| matrix != DAffine3::IDENTITY) {
        let (rest, sheared) = decompose(matrix);
        if sheared && source.whole {
            warn("its matrix shears, which is dropped");
        }
        return (rest, matrix);
    }
    let rotation = node.rotation.map_or(DVec4::W, DVec4::from);
    if (rotation.length() - 1.0).abs() > ROTATION_ROUNDING.into() {
        warn("its rotation was not of unit length");
    }
    let rotation = DQuat::from_vec4(rotation.normalize_or(DVec4::W));
    let (translation, scale) = (DVec3::from(node.translation), node.scale.map_or(DVec3::ONE, DVec3::from));
    let rest = Transform {
        translation: translation.as_vec3(),
        rotation: rotation.as_quat(),
        scale: scale.as_vec3(),
    };
    (rest, DAffine3::from_scale_rotation_translation(scale, rotation, translation))
}
