//! The node tree, as a skeleton with parents first.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Quat};
use legwork_skeleton::{Joint, Skeleton, Transform};

use super::accessor::Data;
use super::label;
use super::schema::{Instancing, Node};
use crate::error::{Error, Result, entry, fail};
use crate::limits::Limit;
use crate::matrix::decompose;
use crate::repair::{node_name, unit_rotation};
use crate::source::Source;

/// How far from 1 a rotation's length may be and still count as rounding: about two 8-bit steps.
pub(super) const ROTATION_ROUNDING: f32 = 0.02;

pub(super) struct Nodes {
    pub skeleton: Skeleton,
    /// For each joint, its index among the file's nodes. The copies of instanced meshes come after these.
    pub source_of: Vec<usize>,
    /// For each joint, its world matrix.
    pub places: Vec<DAffine3>,
    /// Each joint that shows a mesh, in order, with the node that names the mesh.
    pub holders: Vec<(usize, usize)>,
    joint_of: Vec<usize>,
}

impl Nodes {
    pub fn read(data: &Data) -> Result<Self> {
        let (document, source) = (data.document, data.source);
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
        let (mut visible, mut holders, mut instanced) = (vec![], vec![], vec![]);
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
            visible.push(
                node.extensions.visibility.visible != Some(false)
                    && parent.is_none_or(|parent| visible[parent]),
            );
            let joint = joint_of[index];
            match &node.extensions.instancing {
                _ if node.mesh.is_none() || !visible[joint] => {}
                _ if !shown[joint] => {
                    let node = label("node", index, &node.name);
                    source
                        .warn(format_args!("the mesh of {node} is not shown: it is not in the file's scene"));
                }
                Some(instancing) => instanced.push((index, instancing)),
                None => holders.push((joint, index)),
            }
            waiting.extend(node.children.iter().rev());
        }
        if let Some(index) = joint_of.iter().position(|&joint| joint == usize::MAX) {
            fail!("the ancestors of {} form a cycle", label("node", index, &nodes[index].name));
        }
        for (index, instancing) in instanced {
            let copies = copies(instancing, joints.len(), data);
            let copies = copies.map_err(|error| error.within(label("node", index, &nodes[index].name)))?;
            let parent = joint_of[index];
            source.reserve(copies.len(), joints[parent].name.len())?;
            for (number, copy) in copies.into_iter().enumerate() {
                holders.push((joints.len(), index));
                places.push(places[parent] * copy.to_affine().as_daffine3());
                joints.push(Joint::new(format!("{}_{number}", joints[parent].name), Some(parent), copy));
            }
        }
        Ok(Self {
            skeleton: Skeleton::new(joints).map_err(Error::new)?,
            source_of,
            places,
            holders,
            joint_of,
        })
    }

    pub fn joint(&self, node: usize) -> Result<usize> {
        entry(&self.joint_of, node, "node").copied()
    }
}

/// Where `EXT_mesh_gpu_instancing` puts each copy of a node's mesh. Copies count as nodes, after `before` others.
fn copies(instancing: &Instancing, before: usize, data: &Data) -> Result<Vec<Transform>> {
    let lists = &instancing.attributes;
    let placing = ["TRANSLATION", "ROTATION", "SCALE"].map(|name| lists.get(name).copied());
    let Some(&first) = placing.iter().flatten().chain(lists.values()).next() else {
        return Ok(vec![Transform::IDENTITY]);
    };
    let count = entry(&data.document.accessors, first, "accessor")?.count;
    Limit::Nodes.check(before.saturating_add(count))?;
    fn list<const N: usize>(
        accessor: Option<usize>,
        plain: [f32; N],
        count: usize,
        data: &Data,
    ) -> Result<Vec<[f32; N]>> {
        let list = accessor.map_or_else(|| Ok(vec![plain; count]), |accessor| data.floats(accessor))?;
        if list.len() != count {
            fail!("the lists of its instances differ in length");
        }
        Ok(list)
    }
    let translations = list(placing[0], [0.0; 3], count, data)?;
    let (rotations, scales) =
        (list(placing[1], [0.0, 0.0, 0.0, 1.0], count, data)?, list(placing[2], [1.0; 3], count, data)?);
    let copy = |index: usize| Transform {
        translation: translations[index].into(),
        rotation: unit_rotation(Quat::from_array(rotations[index])).unwrap_or_default(),
        scale: scales[index].into(),
    };
    Ok((0..count).map(copy).collect())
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
