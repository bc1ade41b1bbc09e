//! Joins the separate trees of a skeleton into one, each piece to the bone that it belongs to.

use glam::Vec3;
use legwork_skeleton::Skeleton;

use super::body::{Body, least, likeness};
use super::graft::SAME_PLACE;

/// A loose piece continues a bone if it starts within this share of that bone's length from its tip.
const CONTINUES: f32 = 0.3;
/// A loose piece further than this share of the body's size from it is a thing of its own.
const APART: f32 = 0.3;
/// The share of a bone that claims what lies beside it. What lies at a joint belongs to the bone that starts there.
const CLAIM: f32 = 0.8;
/// The most loose pieces that are tried as the trunk, largest first.
const TRUNKS: usize = 16;
/// Two trees are twins if their bones are at least this alike in length.
const TWINS: f32 = 0.9;
/// A piece lies between two bones if its gaps to them are at least this alike.
const BETWEEN: f32 = 0.9;

/// Hangs separate trees from the one that is nearest to them all, and returns its root. They must be measured.
pub(super) fn join(body: &mut Body, skeleton: &Skeleton, mut roots: Vec<usize>) -> Option<usize> {
    roots.sort_by_key(|&root| std::cmp::Reverse(body.count[root]));
    let remoteness = |trunk: usize| -> f32 {
        let bones = body.below(trunk);
        let gap = |root: usize| nearest_bone(body, &bones, body.at[root]).map_or(0.0, |found| found.1);
        roots.iter().map(|&root| body.count[root] as f32 * gap(root)).sum()
    };
    // A tree that outnumbers the rest together needs no such test.
    let total: usize = roots.iter().map(|&root| body.count[root]).sum();
    let largest = roots.first().copied().filter(|&root| 2 * body.count[root] > total);
    // A row with a twin is a limb. Where there are only those, they hang from the node that holds them all.
    let is_limb =
        |&root: &usize| roots.iter().any(|&other| other != root && are_twin_rows(body, root, other));
    let trunks = roots.iter().copied().take(TRUNKS);
    let trunk = largest.or_else(|| least(trunks.clone().filter(|it| !is_limb(it)), remoteness));
    let holds_all = |&node: &usize| roots.iter().all(|&root| skeleton.ancestors(root).any(|it| it == node));
    if trunk.is_none()
        && let Some(hub) =
            skeleton.ancestors(*roots.first()?).find(holds_all).filter(|&it| body.parent[it].is_none())
    {
        roots.into_iter().for_each(|root| body.reparent(root, Some(hub)));
        return Some(hub);
    }
    let trunk = trunk.or_else(|| least(trunks, remoteness))?;
    roots.retain(|&root| root != trunk && (body.has_skin || largest.is_none()));
    hang(body, trunk, &roots);
    Some(trunk)
}

fn are_twin_rows(body: &Body, one: usize, other: usize) -> bool {
    let (one, other) = (body.below(one), body.below(other));
    let is_alike = |(&a, &b): (&usize, &usize)| {
        body.children[a].len() < 2 && likeness(body.offset(a), body.offset(b)) > TWINS
    };
    one.len() > 1 && one.len() == other.len() && one.iter().zip(&other).all(is_alike)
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
    let nearest: Vec<_> = pieces.iter().map(|&piece| seat_for(body, &bones, body.at[piece])).collect();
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

/// The nearest bone and how near. A piece between two limbs, as a neck is between the clavicles, belongs to neither
/// but to the joint where they part.
pub(super) fn seat_for(body: &Body, bones: &[usize], point: Vec3) -> Option<(usize, f32)> {
    let (bone, gap) = nearest_bone(body, bones, point)?;
    let is_above = |a: usize, b: usize| body.upwards(b).any(|it| it == a);
    let is_image = |&other: &usize| {
        let apart = |joint: usize| body.at[joint].distance(point) + body.far[joint].distance(point);
        likeness(apart(bone), apart(other)) > BETWEEN && !is_above(bone, other) && !is_above(other, bone)
    };
    let others: Vec<usize> = bones.iter().copied().filter(is_image).collect();
    let twin = nearest_bone(body, &others, point)
        .filter(|other| (other.1 - gap) < (1.0 - BETWEEN) * gap + SAME_PLACE * body.size);
    let fork = twin.and_then(|(twin, _)| body.upwards(bone).find(|&above| is_above(above, twin)));
    Some((fork.unwrap_or(bone), gap))
}

/// The joint among `bones` whose bone is nearest to a point, and how near.
fn nearest_bone(body: &Body, bones: &[usize], point: Vec3) -> Option<(usize, f32)> {
    let gap = |joint: usize| {
        let from = body.at[joint];
        let onward = least(body.children[joint].iter().copied(), |child| -(body.count[child] as f32));
        let bone = CLAIM * (onward.map_or(body.far[joint], |child| body.at[child]) - from);
        let share = (point - from).dot(bone) / bone.length_squared().max(f32::MIN_POSITIVE);
        point.distance(from + bone * share.clamp(0.0, 1.0))
    };
    least(bones.iter().copied(), gap).map(|joint| (joint, gap(joint)))
}
