//! Turns a layout into a rig draft, with names that depend on shape alone.

use glam::{Affine3A, Vec3};
use legwork_skeleton::{Bounds, Chain, LimbKind, Node, NodeKind, RigDraft, Side, Skeleton};

use super::audit::{self, Flaws};
use super::body::{Body, least};
use super::chains::Evidence;
use super::limbs::{LegSeed, is_left};
use super::trunk::{self, Layout, Limb};
use super::{arms, seat};

const KINDS: [(LimbKind, &str); 6] = [
    (LimbKind::Leg, "leg"),
    (LimbKind::Arm, "arm"),
    (LimbKind::Wing, "wing"),
    (LimbKind::Head, "head"),
    (LimbKind::Tail, "tail"),
    (LimbKind::Other, "other"),
];
/// An accessory longer than this share of the body's span gives way, and is no part of the trunk.
const SWINGS: f32 = 0.25;
const SIDES: [(Side, &str); 3] = [(Side::Left, "left_"), (Side::Right, "right_"), (Side::Centre, "")];

/// All that follows from a choice of legs, for a body that is upright and faces +Z: its rig, and what is odd about that.
/// `poses` are model-space matrices from its clips.
pub(super) fn complete(
    body: &mut Body,
    skeleton: &Skeleton,
    legs: &[LegSeed],
    poses: &[Vec<Affine3A>],
) -> (RigDraft, Flaws) {
    seat::seat(body, legs);
    let arms = arms::find(body, legs);
    seat::seat_arms(body, legs, &arms.limbs);
    let layout = trunk::lay_out(body, legs, &arms.limbs);
    let draft = draft(&Evidence { body, skeleton, poses }, &layout, legs);
    let flaws = audit::check(body, skeleton, &draft, &arms.close_calls);
    (draft, flaws)
}

fn draft(evidence: &Evidence, layout: &Layout, legs: &[LegSeed]) -> RigDraft {
    let body = evidence.body;
    let mut draft = RigDraft::default();
    let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![layout.pelvis]));
    let node_of = |spine: Option<usize>| spine.map_or(pelvis, |spine| pelvis + 1 + spine);
    for (index, spine) in layout.spines.iter().enumerate() {
        let name = numbered("spine", index, false);
        draft.add(Node::new(name, NodeKind::Spine, Some(node_of(spine.on)), spine.joints.clone()));
    }
    for (kind, noun) in KINDS {
        let mut named: Vec<(usize, Node, usize)> = Vec::new();
        for (side, prefix) in SIDES {
            let alike = |limb: &&Limb| limb.kind == kind && side_of(body, limb) == side;
            let mut limbs: Vec<&Limb> = layout.limbs.iter().filter(alike).collect();
            // From the front; on an upright body, from the top. The longest tail is the first.
            let lead = |limb: &Limb| {
                let at = body.at[limb.start];
                match kind {
                    LimbKind::Leg => at.z + body.centre[limb.start].z,
                    LimbKind::Tail => body.reach[limb.start],
                    _ => at.z + at.y,
                }
            };
            limbs.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
            for (rank, limb) in limbs.into_iter().enumerate() {
                let name = numbered(
                    &format!("{prefix}{noun}"),
                    rank,
                    matches!(kind, LimbKind::Leg | LimbKind::Other),
                );
                let mut node = Node::new(name, NodeKind::Limb(kind), Some(node_of(limb.on)), Vec::new());
                node.side = side;
                named.push((rank, node, limb.start));
            }
        }
        // The head in the middle is the first, and so the one that looks.
        named.sort_by_key(|(rank, node, _)| (*rank, kind == LimbKind::Head && node.side != Side::Centre));
        for (_, mut node, start) in named {
            match (kind, legs.iter().find(|leg| leg.start == start)) {
                (_, Some(&seed)) => {
                    draft.followers.extend(evidence.shape_leg(&mut node, seed, legs.len() == 2))
                }
                (LimbKind::Arm, _) => evidence.shape_arm(&mut node, start),
                (LimbKind::Wing, _) => evidence.shape_wing(&mut node, start),
                (LimbKind::Head, _) => evidence.shape_head(&mut node, start),
                (LimbKind::Tail, _) => evidence.shape_tail(&mut node, start),
                _ => node.extension = evidence.to_tip(&body.main_path(start)),
            }
            draft.add(node);
        }
    }
    give_neck_to_head(body, &mut draft);
    for limb in 0..draft.nodes.len() {
        add_effectors(evidence, &mut draft, limb);
    }
    draft.trunk = trunk_bounds(body, layout, &draft);
    draft
}

fn numbered(name: &str, rank: usize, always: bool) -> String {
    if rank == 0 && !always { name.to_owned() } else { format!("{name}_{}", rank + 1) }
}

fn side_of(body: &Body, limb: &Limb) -> Side {
    match limb.lateral {
        false => Side::Centre,
        true if is_left(body, limb.start) => Side::Left,
        true => Side::Right,
    }
}

/// Where clavicles hang from the neck, the spine has swallowed it.
fn give_neck_to_head(body: &Body, draft: &mut RigDraft) {
    let find = |kind| draft.nodes.iter().position(|node| node.kind == NodeKind::Limb(kind));
    let (Some(head), Some(arm)) = (find(LimbKind::Head), find(LimbKind::Arm)) else { return };
    let Some(spine) = draft.nodes[head].parent.filter(|&spine| draft.nodes[arm].parent == Some(spine)) else {
        return;
    };
    let shoulder = body.at[draft.nodes[arm].extension.joints[0]];
    if let [_, _, .., neck] = draft.nodes[spine].extension.joints[..]
        && draft.nodes[head].extension.joints.len() == 1
        && body.at[neck].y > shoulder.y
    {
        draft.nodes[spine].extension.joints.pop();
        draft.nodes[head].extension.joints.insert(0, neck);
    }
}

fn add_effectors(evidence: &Evidence, draft: &mut RigDraft, index: usize) {
    let (body, limb) = (evidence.body, draft.nodes[index].clone());
    let NodeKind::Limb(kind) = limb.kind else { return };
    let is_taken = |joint: usize| {
        let holds =
            |node: &Node| node.auxiliary.joints.contains(&joint) || node.extension.joints.contains(&joint);
        draft.followers.iter().any(|follower| follower.joint == joint) || draft.nodes.iter().any(holds)
    };
    let mut parts = evidence.effectors(&limb, is_taken);
    let end = |part: &(Chain, Chain)| body.far[part.1.joints[0]];
    let middle = |part: &(Chain, Chain)| (body.at[part.1.joints[0]] + end(part)) / 2.0;
    let mut add = |name: String, side: Side, (auxiliary, extension): (Chain, Chain)| {
        let mut node = Node::new(name, NodeKind::Effector, Some(index), Vec::new());
        (node.side, node.auxiliary, node.extension) = (side, auxiliary, extension);
        draft.add(node);
    };
    let axis = body.at[body.top].x;
    match (kind, &limb.extension.joints[..]) {
        (LimbKind::Arm, &[.., wrist]) if parts.len() > 1 => {
            // The thumb is short and starts nearest the wrist, and fingers count away from it.
            let first = |part: usize| parts[part].1.joints[0];
            let cost =
                |part: usize| body.at[first(part)].distance(body.at[wrist]) + 0.3 * body.reach[first(part)];
            let digit =
                |part: &(Chain, Chain)| part.1.joints.iter().find_map(|&joint| body.names[joint].digit);
            let named = parts.iter().position(|part| digit(part) == Some(0));
            let unnamed = (0..parts.len()).filter(|&part| digit(&parts[part]).is_none());
            if let Some(thumb) = named.or_else(|| least(unnamed, cost)) {
                let thumb = parts.remove(thumb);
                let knuckle = |part: &(Chain, Chain)| body.at[part.1.joints[0]] - body.at[wrist];
                let hand = parts.iter().map(knuckle).sum::<Vec3>().normalize_or_zero();
                let thumbwards = (middle(&thumb) - body.at[wrist]).reject_from_normalized(hand);
                parts.sort_by(|a, b| knuckle(b).dot(thumbwards).total_cmp(&knuckle(a).dot(thumbwards)));
                add(format!("{}_thumb", limb.name), limb.side, thumb);
            }
            if parts.iter().all(|part| digit(part).is_some()) {
                parts.sort_by_key(digit);
            }
        }
        (LimbKind::Head, _) => parts.sort_by(|a, b| end(b).z.total_cmp(&end(a).z)),
        _ => parts.sort_by(|a, b| (end(a).x - axis).abs().total_cmp(&(end(b).x - axis).abs())),
    }
    let noun = match kind {
        LimbKind::Arm | LimbKind::Wing => "finger",
        LimbKind::Leg => "toe",
        _ => "part",
    };
    let mut counts = [0; 3];
    for part in parts {
        let aside = body.centre[part.1.joints[0]].x - body.at[limb.extension.joints[0]].x;
        let slot = match limb.side {
            Side::Centre if aside.abs() > 0.1 * body.length(part.1.joints[0]) => usize::from(aside < 0.0),
            _ => 2,
        };
        counts[slot] += 1;
        let side = if slot == 2 { limb.side } else { SIDES[slot].0 };
        add(format!("{}_{}{noun}_{}", limb.name, SIDES[slot].1, counts[slot]), side, part);
    }
}

/// The skin of everything but the legs, arms, wings, accessories and a thin tail. A spider's abdomen counts.
fn trunk_bounds(body: &Body, layout: &Layout, draft: &RigDraft) -> Option<Bounds> {
    let bounds = |points: &mut dyn Iterator<Item = Vec3>| {
        let boxes = points.map(|point| Bounds { min: point, max: point });
        boxes.reduce(|a, b| Bounds { min: a.min.min(b.min), max: a.max.max(b.max) })
    };
    let mut counts = vec![false; body.at.len()];
    let chains = draft.nodes.iter().flat_map(|node| [&node.auxiliary, &node.extension]);
    chains.flat_map(|chain| &chain.joints).for_each(|&joint| counts[joint] = true);
    for &joint in &body.order {
        // What is in no chain counts with its parent, unless it is long enough to swing.
        let is_short = body.reach[joint] < SWINGS * body.span();
        counts[joint] |= is_short && body.parent[joint].is_some_and(|parent| counts[parent]);
    }
    for limb in &layout.limbs {
        let is_thin = || {
            bounds(&mut body.points(limb.start))
                .is_none_or(|b| b.max.x - b.min.x < 0.6 * body.reach[limb.start])
        };
        if limb.lateral || limb.kind == LimbKind::Leg || (limb.kind == LimbKind::Tail && is_thin()) {
            body.below(limb.start).into_iter().for_each(|joint| counts[joint] = false);
        }
    }
    let joints = || body.order.iter().copied().filter(|&joint| counts[joint]);
    bounds(&mut joints().flat_map(|joint| body.skin[joint].iter().copied()))
        .or_else(|| bounds(&mut joints().map(|joint| body.at[joint])))
}
