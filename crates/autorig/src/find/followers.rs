//! Gives a leader to each joint that belongs to the body, but that its own parent would not carry along.

use glam::Vec3;
use legwork_model::Model;
use legwork_skeleton::{Follower, RigDraft};

use super::body::{Body, least, mean};
use super::graft::SAME_PLACE;
use super::join::seat_for;

/// A mesh on no bone is a part of the body if it lies within this share of the body's size from a bone.
const PART_GAP: f32 = 0.15;
/// A mesh is over the body within this share of the body's size from its middle.
const OVERHEAD: f32 = 0.3;

/// Returns a doubt if a mesh over the body is left with none.
pub(super) fn add(draft: &mut RigDraft, body: &Body, model: &Model) -> Option<String> {
    let (skeleton, len) = (&model.skeleton, body.at.len());
    let (mut is_placed, mut bends, mut in_body) = (vec![false; len], vec![false; len], vec![false; len]);
    for chain in draft.nodes.iter().flat_map(|node| [&node.auxiliary, &node.extension]) {
        chain.joints.iter().for_each(|&j| (is_placed[j], bends[j]) = (true, !chain.excluded.contains(&j)));
        chain.rolls.iter().for_each(|roll| is_placed[roll.joint] = true);
    }
    draft.followers.iter().for_each(|follower| is_placed[follower.joint] = true);
    body.order.iter().for_each(|&joint| in_body[joint] = true);
    let bones: Vec<usize> = body.order.iter().copied().filter(|&joint| bends[joint]).collect();
    let bending = |joint: usize| body.upwards(joint).find(|&above| bends[above]);
    let by_skin = |skin: &[Vec3]| {
        let (bone, gap) = seat_for(body, &bones, mean(skin.iter().copied())?)?;
        Some((bending(bone)?, gap))
    };

    // Whether a joint moves with the body, by whatever means.
    let mut is_carried = is_placed.clone();
    for joint in (0..len).filter(|&joint| !is_placed[joint]) {
        let rides = skeleton.joints()[joint].parent.is_some_and(|parent| is_carried[parent]);
        let is_above = || skeleton.ancestors(body.top).any(|above| above == joint);
        let leader = if let Some(original) = body.leader[joint] {
            bending(original)
        } else if in_body[joint] {
            let in_file = skeleton.ancestors(joint).find(|&above| in_body[above]);
            bending(joint).filter(|_| in_file != body.parent[joint])
        } else if body.moves_skin[joint] {
            by_skin(&body.skin[joint]).filter(|_| !rides).map(|found| found.0)
        } else if model.is_bone.get(joint) == Some(&true) {
            // A target that rests on a joint, such as Unreal's `ik_foot_l`, stays on it.
            let gap = |bone: usize| body.at[bone].distance(body.at[joint]);
            let is_inside = skeleton.ancestors(joint).any(|above| is_placed[above]);
            least(bones.iter().copied(), gap)
                .filter(|&it| gap(it) < SAME_PLACE * body.size && !is_inside && !is_above())
        } else {
            // A floor or a backdrop is larger than the body, or lies away from it.
            let mesh = &body.loose_meshes[joint];
            let is_small = mesh.iter().all(|point| point.distance(mesh[0]) < body.size);
            let near = |found: &(usize, f32)| found.1 < PART_GAP * body.size;
            // Eyes or a head may lie far from any bone. What stands beside the feet is scenery.
            let touched = || {
                let middle = mean(mesh.iter().copied()).filter(|it| it.y > body.at[body.top].y)?;
                let skin =
                    body.order.iter().flat_map(|&joint| body.skin[joint].iter().map(move |&it| (joint, it)));
                let (joint, point) = least(skin, |it| it.1.distance_squared(middle))?;
                let gap = mesh.iter().map(|it| it.distance(point)).fold(f32::MAX, f32::min);
                Some((bending(joint)?, gap)).filter(near)
            };
            (!rides && is_small)
                .then(|| by_skin(mesh).filter(near).or_else(touched))
                .flatten()
                .map(|found| found.0)
        };
        is_carried[joint] = leader.is_some() || rides;
        draft.followers.extend(leader.map(|leader| Follower::new(joint, leader)));
    }
    let is_over = |middle: Vec3| middle.y > 0.0 && middle.with_y(0.0).length() < OVERHEAD * body.size;
    let is_left = |&joint: &usize| {
        !is_carried[joint]
            && mean(body.loose_meshes[joint].iter().copied())
                .is_some_and(|it| is_over(it - body.at[body.top]))
    };
    let left = (0..len).find(is_left).filter(|_| body.has_skin)?;
    let name = &skeleton.joints()[left].name;
    Some(format!(
        "the mesh `{name}` is on no bone, and stays behind; if it is part of the body, add it to `followers` in a rig file"
    ))
}
