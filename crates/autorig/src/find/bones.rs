//! Which of a model's nodes are bones.

use glam::Vec3;
use legwork_model::Model;

use super::body::{Body, likeness};

/// A node only wraps a bone if the bone before it or after it is shorter than this share of the other.
const WRAPS: f32 = 0.05;

/// Whether a model is only meshes side by side, with no bones and no hierarchy that could stand in for them.
pub(super) fn is_unjointed(model: &Model) -> bool {
    let skeleton = &model.skeleton;
    !model.is_bone.contains(&true)
        && (0..skeleton.len()).all(|node| skeleton.ancestors(node).nth(1).is_none())
}

/// In a file that calls nothing a bone, such as a robot of rigid parts, every node is one.
pub(super) fn bones(model: &Model) -> Vec<bool> {
    let (has_bones, is_unjointed) = (model.is_bone.contains(&true), is_unjointed(model));
    let is_bone = |node: usize| {
        if has_bones { model.is_bone.get(node) == Some(&true) } else { node == 0 || !is_unjointed }
    };
    // Sketchfab's converter puts a joint of its own over a skeleton's loose pieces.
    let is_added = |node: usize| model.skeleton.joints()[node].name.ends_with("_rootJoint");
    let is_bone = |node: usize| is_bone(node) && !is_added(node);
    let mut bones: Vec<bool> = (0..model.skeleton.len()).map(is_bone).collect();
    // So is a node between bones, unless it only wraps one. A skin need not list a joint that moves none of it.
    let skeleton = &model.skeleton;
    let offset = |node: usize| {
        let parent = skeleton.joints()[node].parent;
        parent.map_or(0.0, |parent| skeleton.rest_position(parent).distance(skeleton.rest_position(node)))
    };
    for (node, joint) in skeleton.joints().iter().enumerate().rev() {
        if let Some(parent) = joint.parent.filter(|&parent| bones[node] && !bones[parent]) {
            let is_apart = likeness(offset(node), offset(parent)) > WRAPS && offset(node) > 0.0;
            bones[parent] = is_apart && skeleton.ancestors(parent).any(is_bone);
        }
    }
    bones
}

/// For each bone, where its end node lies. Bones that only mark such an end are taken out of `is_bone`.
pub(super) fn ends(body: &Body, model: &Model, is_bone: &mut [bool]) -> Vec<Option<Vec3>> {
    let joints = model.skeleton.joints();
    // Blender's FBX exporter adds one more bone to the end of each last one, named after it, and again if the file
    // is exported twice.
    let is_added = |node: usize| {
        let ends = |above: usize| {
            let (name, above) = (joints[node].name.as_str(), joints[above].name.as_str());
            name.strip_suffix("_end") == Some(above)
                || unnumbered(name).strip_suffix("_end") == Some(unnumbered(above))
        };
        body.has_skin && !body.moves_skin[node] && body.parent[node].is_some_and(ends)
    };
    let mut is_end: Vec<bool> = (0..joints.len()).map(|node| !is_bone[node] || is_added(node)).collect();
    model.instances.iter().for_each(|instance| is_end[instance.joint] = false);
    for (node, joint) in joints.iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            is_end[parent] &= is_end[node] && is_added(node);
        }
    }
    let mut ends = vec![None; joints.len()];
    for node in (0..joints.len()).filter(|&node| is_end[node]) {
        is_bone[node] = false;
        if let Some(bone) = joints[node].parent.filter(|&parent| is_bone[parent]) {
            ends[bone].get_or_insert(body.at[node]);
        }
    }
    ends
}

/// A name without the number that Sketchfab's converter appends to each.
fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix('_').unwrap_or(name)
}
