//! Gives a tree back to a skeleton whose bones were all exported side by side.
//!
//! It is the minimum spanning tree of the joints, grown from the hips by Prim's method.

use super::body::{Body, least, mean};
use super::names::Role;

/// A skeleton is flat from this many lone bones side by side, which is more than a spider of one-bone legs has,
const FEWEST: usize = 16;
/// if they are this share of its bones.
const FLAT_SHARE: f32 = 0.8;
/// How many times longer a link counts between joints that are named for unlike sides or limbs.
const UNLIKE: f32 = 3.0;
/// The same for a link from a joint that nothing hangs from in a whole skeleton, such as an eye or a belt.
const LEAF: f32 = 10.0;

/// Links the lone bones, and returns whether the skeleton was flat.
pub(super) fn link(body: &mut Body, live: &[bool]) -> bool {
    let is_lone = |&joint: &usize| live[joint] && body.moves_skin[joint] && body.children[joint].is_empty();
    let mut open: Vec<usize> = (0..live.len()).filter(is_lone).collect();
    let Some(hub) = open.get(open.len() / 2).map(|&joint| body.parent[joint]) else { return false };
    open.retain(|&joint| body.parent[joint] == hub);
    let bones = (0..live.len()).filter(|&joint| live[joint] && body.moves_skin[joint]).count();
    // A face's bones all hang from the head, and rightly.
    let is_bare_hub = hub.is_none_or(|hub| body.skin[hub].is_empty());
    if !is_bare_hub || open.len() < FEWEST || (open.len() as f32) < FLAT_SHARE * bones as f32 {
        return false;
    }
    grow(body, open);
    true
}

/// Links every bone that has skin afresh, keeping what links there are among them.
pub(super) fn link_all(body: &mut Body, live: &[bool]) {
    let open: Vec<usize> =
        (0..live.len()).filter(|&joint| live[joint] && !body.skin[joint].is_empty()).collect();
    if let Some(root) = grow(body, open) {
        body.reparent(root, None);
    }
}

/// Returns the root.
fn grow(body: &mut Body, mut open: Vec<usize>) -> Option<usize> {
    let middle = mean(open.iter().map(|&joint| body.at[joint])).unwrap_or_default();
    let is_hips = |joint: usize| ["hip", "hips", "pelvis"].contains(&body.names[joint].stem.as_str());
    let central =
        open.iter().copied().filter(|&it| body.names[it].left == 0.0 && body.names[it].role.is_none());
    let root = least(central, |it| if is_hips(it) { 0.0 } else { body.at[it].distance(middle) });
    let root = root.or(open.first().copied())?;
    let mut last = root;

    // For each joint that is still open, the cheapest link to one that is not.
    let mut links = vec![(f32::INFINITY, last); body.at.len()];
    loop {
        open.retain(|&joint| joint != last);
        for &joint in &open {
            let cost = cost(body, last, joint);
            if cost < links[joint].0 {
                links[joint] = (cost, last);
            }
        }
        let Some(next) = least(open.iter().copied(), |joint| links[joint].0) else { return Some(root) };
        body.reparent(next, Some(links[next].1));
        last = next;
    }
}

fn cost(body: &Body, parent: usize, child: usize) -> f32 {
    let (above, below) = (&body.names[parent], &body.names[child]);
    let is_leaf = matches!(above.role, Some(Role::Accessory | Role::Face))
        || above.stem == "pelvis" && above.left != 0.0;
    let is_unlike = above.left != 0.0 && above.left != below.left
        || match (above.role, below.role) {
            (Some(Role::Leg | Role::Foot), role) => !matches!(role, Some(Role::Leg | Role::Foot)),
            (Some(Role::Arm | Role::Hand), Some(role)) => !matches!(role, Role::Arm | Role::Hand),
            _ => false,
        };
    let times = if body.parent[child] == Some(parent) {
        0.0
    } else if is_leaf {
        LEAF
    } else if is_unlike {
        UNLIKE
    } else {
        1.0
    };
    times * body.at[parent].distance(body.at[child])
}
