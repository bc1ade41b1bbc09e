//! The node tree, resting in its bind pose.

use glam::{DAffine3, DQuat, DVec3};
use legwork_skeleton::{Joint, Skeleton, Transform};

use super::{affine, vector};
use crate::error::{Error, Result, fail};
use crate::matrix::decompose;
use crate::repair::node_name;
use crate::source::Source;

pub(super) struct Nodes<'a> {
    pub skeleton: Skeleton,
    /// For each joint, the file's node.
    pub nodes: Vec<&'a ufbx::Node>,
    pub is_bone: Vec<bool>,
    /// For each joint, its world matrix at rest.
    pub places: Vec<DAffine3>,
    joint_of: Vec<Option<usize>>,
}

impl<'a> Nodes<'a> {
    pub fn read(scene: &'a ufbx::Scene, source: &Source) -> Result<Self> {
        // A node's own values are whatever frame the file was saved at. A level is wanted as it was saved.
        let binds = if source.whole { binds(scene) } else { vec![None; scene.nodes.len()] };
        let mut joint_of = vec![None; scene.nodes.len()];
        let (mut joints, mut nodes, mut places) = (Vec::new(), Vec::new(), Vec::<DAffine3>::new());
        let children = |node: &'a ufbx::Node| {
            node.children.iter().map(|child| &**child).collect::<Vec<_>>().into_iter().rev()
        };
        let mut waiting: Vec<_> = children(&scene.root_node).map(|node| (node, None)).collect();
        while let Some((node, parent)) = waiting.pop() {
            let above = parent.map_or(DAffine3::IDENTITY, |parent: usize| places[parent]);
            let bound = binds[id(node)].map(|bind| above.inverse() * bind).filter(DAffine3::is_finite);
            let saved = transform(&node.local_transform);
            let rest = bound.map_or(saved, |local| signed_like(decompose(local).0, saved));
            let local =
                if bound.is_some() { rest.to_affine().as_daffine3() } else { affine(&node.node_to_parent) };
            joint_of[id(node)] = Some(joints.len());
            waiting.extend(children(node).map(|child| (child, Some(joints.len()))));
            // ufbx counts its own root first.
            joints.push(Joint::new(node_name(&node.element.name, id(node).saturating_sub(1)), parent, rest));
            nodes.push(node);
            places.push(above * local);
        }
        if joints.is_empty() {
            fail!("the file has no nodes");
        }
        let mut is_bone: Vec<bool> = nodes.iter().map(|node| node.bone.is_some()).collect();
        for cluster in &scene.skin_clusters {
            if let Some(joint) = cluster.bone_node.as_ref().and_then(|node| joint_of[id(node)]) {
                is_bone[joint] = true;
            }
        }
        // ufbx moves a bone's skin to the helper that holds its scale, but it is the bone that bends.
        for helper in (0..nodes.len()).filter(|&joint| nodes[joint].is_scale_helper) {
            if let Some(bone) = joints[helper].parent {
                is_bone[bone] |= std::mem::take(&mut is_bone[helper]);
            }
        }
        if !is_bone.contains(&true) && scene.meshes.is_empty() {
            is_bone.fill(true);
        }
        Ok(Self { skeleton: Skeleton::new(joints).map_err(Error::new)?, nodes, is_bone, places, joint_of })
    }

    /// For each joint, whether its mesh is drawn: it is visible, and in no level of detail but the first.
    pub fn shown(&self) -> Vec<bool> {
        // A group's levels are in the order of its connections.
        let finest = |group: &&ufbx::Node| {
            let links = group
                .element
                .connections_dst
                .iter()
                .filter(|_| group.attrib_type == ufbx::ElementType::LodGroup);
            links.filter_map(|link| ufbx::as_node(&link.src)).map(id).next()
        };
        let finest: Vec<Option<usize>> = self.nodes.iter().map(finest).collect();
        let mut is_coarse: Vec<bool> = Vec::new();
        for (joint, node) in self.skeleton.joints().iter().zip(&self.nodes) {
            let hides =
                |parent: usize| is_coarse[parent] || finest[parent].is_some_and(|first| first != id(node));
            is_coarse.push(joint.parent.is_some_and(hides));
        }
        self.nodes.iter().zip(is_coarse).map(|(node, is_coarse)| node.visible && !is_coarse).collect()
    }

    pub fn joint(&self, node: &ufbx::Node) -> Option<usize> {
        self.joint_of[id(node)]
    }
}

fn id(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// Each node's world matrix when it was bound. Skins are believed before stored poses, which go stale.
fn binds(scene: &ufbx::Scene) -> Vec<Option<DAffine3>> {
    let skinned = scene
        .skin_clusters
        .iter()
        .filter_map(|cluster| Some((&**cluster.bone_node.as_ref()?, &cluster.bind_to_world)));
    let poses = scene.poses.iter().filter(|pose| pose.is_bind_pose);
    let posed = poses.flat_map(|pose| &pose.bone_poses).map(|bone| (&*bone.bone_node, &bone.bone_to_world));
    let mut binds = vec![None; scene.nodes.len()];
    for (node, matrix) in skinned.chain(posed) {
        let matrix = Some(affine(matrix)).filter(|matrix| matrix.inverse().is_finite());
        binds[id(node)] = binds[id(node)].or(matrix);
    }
    binds
}

/// A matrix does not say which axes it mirrors. The rest must choose as the takes do, or a joint would
/// seem to have turned half a circle whenever one plays.
fn signed_like(rest: Transform, saved: Transform) -> Transform {
    let flips = (rest.scale.signum() * saved.scale.signum()).as_dvec3();
    let half_turn = match flips.to_array() {
        [1.0, -1.0, -1.0] => DVec3::X,
        [-1.0, 1.0, -1.0] => DVec3::Y,
        [-1.0, -1.0, 1.0] => DVec3::Z,
        _ => return rest,
    };
    let rotation = rest.rotation * DQuat::from_vec4(half_turn.extend(0.0)).as_quat();
    Transform { rotation, scale: rest.scale * flips.as_vec3(), ..rest }
}

pub(super) fn transform(given: &ufbx::Transform) -> Transform {
    let ufbx::Quat { x, y, z, w } = given.rotation;
    Transform {
        translation: vector(given.translation).as_vec3(),
        rotation: DQuat::from_xyzw(x, y, z, w).normalize().as_quat(),
        scale: vector(given.scale).as_vec3(),
    }
}
