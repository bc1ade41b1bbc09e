//! Moves the bones that a file keeps apart to where they belong: copies of the skeleton, bones held by controls, and
//! feet that hang from the root.

use glam::{Affine3A, Vec3};
use legwork_skeleton::Skeleton;

use super::body::{Body, degrees, least, likeness, mean};
use super::names::Role;

/// Joints this near, as a share of the body's size, are the same joint of two skeletons.
pub(super) const SAME_PLACE: f32 = 2e-3;
/// So are joints this near that have one name.
const NEAR_NAMESAKE: f32 = 0.05;
/// A tree is a copy if this share of its bones are another's. The rest may be a garment's own.
const COPIED: f32 = 0.5;
/// The most joints a detached foot has: enough for five toes of four.
const FOOT_JOINTS: usize = 24;
/// The most that its joints spread, as a share of the body's size. More is a whole limb.
const FOOT_SIZE: f32 = 0.15;
/// How far a foot may lie from the end of a leg, as a share of that leg's last bone.
const GAP: f32 = 0.2;
/// With no end node, how far a foot may lie off the axis of the leg's last bone, in degrees.
const OFF_AXIS: f32 = 10.0;
/// A foot has a limb of its own if the two bones that lead to it are this alike in length to another limb's.
const OWN_LIMB: f32 = 0.7;
/// How many times further than that a joint called a foot may lie.
const NAMED_FOOT: f32 = 3.0;
/// A root with less than this share of the skin has only the vertices that weighting missed.
const STRAY_SKIN: f32 = 0.05;

/// Gives the skin of each copy of a skeleton, such as a garment's, to the skeleton that it copies.
pub(super) fn merge_copies(body: &mut Body, skeleton: &Skeleton, is_bone: &[bool]) {
    let mut trees: Vec<Vec<usize>> = body.roots(is_bone).map(|root| body.below(root)).collect();
    trees.retain(|tree| tree.len() > 2);
    // A tree with no skin at all is a rigger's guide, and may be only half a body.
    trees.sort_by_key(|tree| {
        std::cmp::Reverse((tree.iter().any(|&joint| body.moves_skin[joint]), tree.len()))
    });
    let mut kept: Vec<usize> = Vec::new();
    for tree in trees {
        let mut same = vec![None; is_bone.len()];
        let mut matched = 0;
        for &joint in &tree {
            let above: Option<usize> = body.parent[joint].and_then(|parent| same[parent]);
            let gap = |other: usize| {
                let is_namesake = skeleton.joints()[other].name == skeleton.joints()[joint].name;
                body.at[other].distance(body.at[joint]) / body.size
                    - if is_namesake { NEAR_NAMESAKE } else { SAME_PLACE }
            };
            let others = above.map_or(&kept, |above| &body.children[above]);
            same[joint] = least(others.iter().copied(), gap).filter(|&other| gap(other) < 0.0);
            matched += usize::from(above.and(same[joint]).is_some());
        }
        if (matched as f32) < COPIED * tree.len() as f32 {
            kept.extend(tree);
            continue;
        }
        for joint in tree {
            body.leader[joint] = same[joint];
            let moves_skin = std::mem::take(&mut body.moves_skin[joint]);
            let skin = std::mem::take(&mut body.skin[joint]);
            if let Some(original) = same[joint] {
                body.moves_skin[original] |= moves_skin;
                body.skin[original].extend(skin);
            }
        }
    }
}

/// Cuts loose the deforming bones that hang from a control rig's double of the body, as Rigify's do.
pub(super) fn cut_from_controls(body: &mut Body) {
    let deforming: Vec<usize> = (0..body.at.len()).filter(|&joint| body.moves_skin[joint]).collect();
    let mut doubles = vec![false; body.at.len()];
    let mut is_control = vec![false; body.at.len()];
    for joint in 0..body.at.len() {
        let above = body.parent[joint];
        if body.moves_skin[joint] {
            // A piece with most of the bones is the body itself.
            let is_body =
                || 2 * body.below(joint).iter().filter(|&&it| body.moves_skin[it]).count() > deforming.len();
            if let Some(control) = above.filter(|&above| is_control[above] && doubles[above] && !is_body()) {
                let is_at = |a: usize, b: usize| body.at[a].distance(body.at[b]) < SAME_PLACE * body.size;
                let doubled = deforming.iter().copied().filter(|&it| is_at(it, control) && !is_at(it, joint));
                body.holder[joint] = least(doubled, |bone| -(body.below(bone).len() as f32));
                body.reparent(joint, None);
            }
        } else if above.is_none_or(|above| is_control[above]) && !body.children[joint].is_empty() {
            // A foot's control lies on a bone too, but that is a bone at the end of a limb.
            let is_double = |&other: &usize| {
                body.at[other].distance(body.at[joint]) < SAME_PLACE * body.size
                    && body.children[other].iter().any(|&child| body.moves_skin[child])
                    && body.upwards(other).all(|above| above != joint)
            };
            is_control[joint] = true;
            doubles[joint] = above.is_some_and(|above| {
                doubles[above] || body.names[joint].is_double || deforming.iter().any(is_double)
            });
        }
    }
}

/// Joins each foot or hand that hangs from a root or a control, as in IK rigs, to the limb that ends on it.
pub(super) fn attach_feet(body: &mut Body, matrices: &[Affine3A], live: &[bool]) {
    let joints = || (0..live.len()).filter(|&joint| live[joint]);
    let all_skin: usize = body.skin.iter().map(Vec::len).sum();
    let (mut depth, mut size) = (vec![0; live.len()], vec![1; live.len()]);
    // What hangs from a part of the skin is where its author wanted it.
    let mut is_free = vec![true; live.len()];
    for joint in joints() {
        let Some(parent) = body.parent[joint] else { continue };
        let is_root = depth[parent] == 0
            && (body.names[joint].role == Some(Role::Foot)
                || (body.skin[parent].len() as f32) < STRAY_SKIN * all_skin as f32);
        depth[joint] = depth[parent] + 1;
        let is_off_limb = matches!(body.names[joint].role, Some(Role::Foot | Role::Hand))
            && body.names[parent].role.is_none()
            && body.children[parent].len() > 3;
        is_free[joint] =
            is_off_limb || is_free[parent] && (is_root || body.has_skin && body.skin[parent].is_empty());
    }
    for joint in joints().rev() {
        if let Some(parent) = body.parent[joint] {
            size[parent] += size[joint];
        }
    }
    let mut ends: Vec<usize> = joints().filter(|&j| body.children[j].is_empty() && depth[j] >= 1).collect();
    for foot in joints().filter(|&joint| size[joint] <= FOOT_JOINTS) {
        let is_bare_root = !body.has_skin && depth[foot] <= 1;
        // A foot may have no skin but that of its toes.
        let toes = body.children[foot].iter().filter(|&&toe| body.moves_skin[toe]).count();
        let is_foot = is_bare_root || body.has_skin && is_free[foot] && (body.moves_skin[foot] || toes > 1);
        let is_long =
            || body.below(foot).iter().any(|&it| body.at[it].distance(body.at[foot]) > FOOT_SIZE * body.size);
        // What holds a left foot and a right one is their root.
        let holds = |side: f32| body.children[foot].iter().any(|&it| body.names[it].left == side);
        let is_otherwise = matches!(body.names[foot].role, Some(Role::Head | Role::Face))
            || holds(1.0) && holds(-1.0) && body.names[foot].left == 0.0;
        if !is_foot || is_otherwise || is_long() || body.upwards(foot).any(|above| body.detached[above]) {
            continue;
        }
        let is_named = body.names[foot].role == Some(Role::Foot);
        let fitting = ends.iter().copied().filter(|&end| {
            // A limb has two bones or more that the foot does not hang from.
            let own = body.upwards(end).take_while(|&above| body.upwards(foot).all(|it| it != above)).count();
            // A foot at the end of a limb like this one is where it belongs, though that limb has no skin.
            let is_alike = |(a, b): (usize, usize)| likeness(body.offset(a), body.offset(b)) > OWN_LIMB;
            let has_own_limb = body.parent[foot].is_some_and(|parent| body.children[parent].len() == 1)
                && body.upwards(foot).zip(body.upwards(end)).take(2).filter(|&it| is_alike(it)).count() == 2;
            own > if is_named { 1 } else { 2 }
                && !has_own_limb
                && body.upwards(end).all(|above| above != foot && !body.detached[above])
        });
        let misfit = |end: usize| misfit(body, matrices, end, body.at[foot]);
        if let Some(end) =
            least(fitting, misfit).filter(|&end| misfit(end) < if is_named { NAMED_FOOT } else { 1.0 })
        {
            body.reparent(foot, Some(end));
            body.detached[foot] = true;
            ends.retain(|&other| other != end);
        }
    }
}

/// Below 1 if `foot` lies where the bone of the leaf `end` stops.
fn misfit(body: &Body, matrices: &[Affine3A], end: usize, foot: Vec3) -> f32 {
    let from = body.at[end];
    if let Some(tip) = body.end[end] {
        return tip.distance(foot) / (GAP * tip.distance(from)).max(f32::MIN_POSITIVE);
    }
    let Some(parent) = body.parent[end].filter(|_| body.has_skin) else { return f32::MAX };
    let (before, gap) = (body.offset(end), from.distance(foot));
    if gap < GAP * before {
        return gap / (GAP * before);
    }
    // A file runs all its bones along the same local axis.
    let axis = matrices[parent].inverse().transform_vector3(from - body.at[parent]);
    let mut angle = degrees(matrices[end].transform_vector3(axis), foot - from);
    // That says nothing of a limb's first bone, which does not start where its parent ends. Its skin does.
    if body.children[parent].len() > 1
        && let Some(middle) = mean(body.skin[end].iter().copied())
        && body.skin[end].iter().any(|point| point.distance(foot) < 2.0 * GAP * gap)
    {
        angle = angle.min(degrees(middle - from, foot - from));
    }
    if angle.is_finite() && gap <= 2.5 * before { angle / OFF_AXIS } else { f32::MAX }
}
