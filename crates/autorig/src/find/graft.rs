//! Joins into one tree the bones that a file keeps apart: copies of the skeleton, feet that hang from the
//! root, and limbs that lie beside the spine.

use glam::{Affine3A, Vec3};
use legwork_skeleton::Skeleton;

use super::body::{Body, degrees, least, likeness};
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
/// A loose piece continues a bone if it starts within this share of that bone's length from its tip.
const CONTINUES: f32 = 0.3;
/// A loose piece further than this share of the body's size from it is a thing of its own.
const APART: f32 = 0.3;
/// The share of a bone that claims what lies beside it. What lies at a joint belongs to the bone that starts there.
const CLAIM: f32 = 0.8;
/// The most loose pieces that are tried as the trunk, largest first.
const TRUNKS: usize = 16;

/// Gives the skin of each copy of a skeleton, such as a garment's, to the skeleton that it copies.
pub(super) fn merge_copies(body: &mut Body, skeleton: &Skeleton, is_bone: &[bool]) {
    let mut trees: Vec<Vec<usize>> = body.roots(is_bone).map(|root| body.below(root)).collect();
    trees.retain(|tree| tree.len() > 2);
    trees.sort_by_key(|tree| std::cmp::Reverse(tree.len()));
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
            if let Some(control) = above.filter(|&above| is_control[above] && doubles[above]) {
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
        if !is_foot || is_long() || body.upwards(foot).any(|above| body.detached[above]) {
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
    let angle = degrees(matrices[end].transform_vector3(axis), foot - from);
    if angle.is_finite() && gap <= 2.5 * before { angle / OFF_AXIS } else { f32::MAX }
}

/// Hangs separate trees from the one that is nearest to them all, and returns its root. They must be measured.
pub(super) fn join(body: &mut Body, mut roots: Vec<usize>) -> Option<usize> {
    roots.sort_by_key(|&root| std::cmp::Reverse(body.count[root]));
    let remoteness = |trunk: usize| -> f32 {
        let bones = body.below(trunk);
        let gap = |root: usize| nearest_bone(body, &bones, body.at[root]).map_or(0.0, |found| found.1);
        roots.iter().map(|&root| body.count[root] as f32 * gap(root)).sum()
    };
    // A tree that outnumbers the rest together needs no such test.
    let total: usize = roots.iter().map(|&root| body.count[root]).sum();
    let largest = roots.first().copied().filter(|&root| 2 * body.count[root] > total);
    let trunk = largest.or_else(|| least(roots.iter().copied().take(TRUNKS), remoteness))?;
    roots.retain(|&root| root != trunk && (body.has_skin || largest.is_none()));
    hang(body, trunk, &roots);
    Some(trunk)
}

/// Hangs each of `pieces` from the tip of another that it continues, or else from the nearest bone of `trunk`.
pub(super) fn hang(body: &mut Body, trunk: usize, pieces: &[usize]) {
    pieces.iter().for_each(|&piece| body.reparent(piece, None));
    let mut bones = body.below(trunk);
    if bones.iter().any(|&joint| body.moves_skin[joint]) {
        bones.retain(|&joint| body.moves_skin[joint] || joint == trunk);
    }
    let leaves = pieces.iter().flat_map(|&piece| body.below(piece));
    let tips: Vec<(usize, Vec3)> = leaves.filter_map(|leaf| Some((leaf, body.tip(leaf)?))).collect();
    let nearest: Vec<_> = pieces.iter().map(|&piece| nearest_bone(body, &bones, body.at[piece])).collect();
    for (&piece, nearest) in pieces.iter().zip(nearest) {
        let Some((bone, gap)) = nearest else { continue };
        let at = body.at[piece];
        let is_near = |&holder: &usize| body.at[holder].distance(at) < APART * body.size;
        let holder = body.holder[piece].filter(is_near).filter(|&it| body.upwards(it).all(|up| up != piece));
        let continued = tips.iter().copied().filter(|&(leaf, tip)| {
            tip.distance(at) < gap.min(CONTINUES * tip.distance(body.at[leaf]))
                && body.upwards(leaf).all(|above| above != piece)
        });
        // A lone bone far from its own skin, such as the one that an exporter gives unweighted vertices.
        let is_stray = body.count[piece] == 1
            && body.skin[piece].iter().all(|point| point.distance(at) > 0.5 * APART * body.size);
        match least(continued, |(_, tip)| tip.distance(at)).map(|(leaf, _)| leaf).or(holder) {
            Some(above) => body.reparent(piece, Some(above)),
            None if is_stray || gap > APART * body.size && body.count[piece] == 1 => {}
            None if gap > 2.0 * APART * body.size => {}
            None => body.reparent(piece, Some(bone)),
        }
    }
}

/// The joint among `bones` whose bone is nearest to a point, and how near.
pub(super) fn nearest_bone(body: &Body, bones: &[usize], point: Vec3) -> Option<(usize, f32)> {
    let gap = |joint: usize| {
        let from = body.at[joint];
        let onward = least(body.children[joint].iter().copied(), |child| -(body.count[child] as f32));
        let bone = CLAIM * (onward.map_or(body.far[joint], |child| body.at[child]) - from);
        let share = (point - from).dot(bone) / bone.length_squared().max(f32::MIN_POSITIVE);
        point.distance(from + bone * share.clamp(0.0, 1.0))
    };
    least(bones.iter().copied(), gap).map(|joint| (joint, gap(joint)))
}
