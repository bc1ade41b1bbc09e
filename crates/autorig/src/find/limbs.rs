//! Tells the trunk from the limbs that leave it, and the legs from the other limbs.

use glam::Vec3;

use super::AutorigError;
use super::body::{Body, least, likeness};
use legwork_skeleton::Skeleton;

/// A limb whose lowest point is within this share of its length of the ground stands on it.
const GROUNDED: f32 = 0.12;
/// How far the rest of the body may hang below the feet, as a share of a leg's length.
const OVERHANG: f32 = 0.3;
/// The least length of a leg, as a share of the body's span. A centipede's are that short.
const SHORTEST_LEG: f32 = 0.02;

/// The joints of a leg, as far as they are known before it is measured.
#[derive(Clone, Copy)]
pub(super) struct LegSeed {
    /// The first joint that belongs to this leg alone.
    pub start: usize,
    /// Set by a name key.
    pub hip: Option<usize>,
    pub foot: Option<usize>,
}

/// Whether a branch leaves the trunk sideways. The body faces along Z.
pub(super) fn is_lateral(body: &Body, branch: usize) -> bool {
    let Some(parent) = body.parent[branch] else { return false };
    let aside = |joint: usize| (body.centre[joint].x + body.far[joint].x) / 2.0 - body.at[parent].x;
    let bulk = |joint: usize| body.centre[joint].x - body.at[parent].x;
    let length = body.length(branch);
    let has_twin = body.children[parent].iter().any(|&other| {
        likeness(length, body.length(other)) > 0.6
            && bulk(branch) * bulk(other) < 0.0
            && likeness(bulk(branch).abs(), bulk(other).abs()) > 0.4
            && likeness(body.count[branch] as f32, body.count[other] as f32) > 0.3
    });
    if has_twin && bulk(branch).abs() > 0.02 * length {
        return true;
    }
    // With no twin it must set out sideways, which a curled tail does not.
    let away = body.main_path(branch).into_iter().map(|joint| body.at[joint] - body.at[parent]);
    let first = away.chain([body.far[branch] - body.at[parent]]).find(|step| step.length() > 0.05 * length);
    body.children[parent].len() > 1
        && aside(branch).abs() > 0.15 * length
        && first.is_some_and(|step| step.x.abs() > 0.4 * step.length())
}

/// The limbs in a lateral branch: itself, unless it is only a short stalk that several share.
pub(super) fn split_stalk(body: &Body, branch: usize) -> Vec<usize> {
    let (mut limbs, mut open) = (Vec::new(), vec![branch]);
    while let Some(start) = open.pop() {
        let mut travelled = 0.0;
        let fork = body.main_path(start).into_iter().find(|&joint| {
            travelled += body.offset(joint);
            let long = |&&child: &&usize| {
                body.count[child] > 1 && body.reach[child] > (0.55 * body.reach[joint]).max(2.5 * travelled)
            };
            body.children[joint].iter().filter(long).count() > 1
        });
        match fork {
            Some(fork) => open.extend(body.children[fork].iter().rev()),
            None => limbs.push(start),
        }
    }
    limbs
}

/// The limbs that the body stands on.
pub(super) fn legs_by_shape(body: &Body, doubt: &mut impl FnMut(usize, &str)) -> Vec<LegSeed> {
    let (mut lateral, mut central, mut open) = (Vec::new(), Vec::new(), vec![body.top]);
    while let Some(joint) = open.pop() {
        for &child in &body.children[joint] {
            if is_lateral(body, child) {
                lateral.extend(split_stalk(body, child));
            } else {
                central.extend((body.children[joint].len() > 1).then_some(child));
                open.push(child);
            }
        }
    }
    let has_bones = |&limb: &usize| {
        body.reach[limb] > SHORTEST_LEG * body.span() && (body.count[limb] > 1 || body.has_skin)
    };
    lateral.retain(has_bones);
    let low = |limb: usize| body.lowest(limb, Vec3::Y);
    let Some(lowest) = least(lateral.iter().copied(), low) else { return Vec::new() };
    let ground = low(lowest);
    let bottom = body.order[1..].iter().map(|&joint| body.far[joint].y).fold(ground, f32::min);
    let stands = |limb: usize| {
        let top = body.main_path(limb).iter().map(|&joint| body.at[joint].y).fold(f32::MIN, f32::max);
        // With no skin or end node, the last bone is missing from the limb.
        let is_cut_short =
            !body.has_skin && body.main_path(limb).last().is_some_and(|&j| body.end[j].is_none());
        let slack = GROUNDED * body.reach[limb] * if is_cut_short { 1.5 } else { 1.0 };
        // A long wing may droop to within a small share of its length, but not of its height.
        low(limb) - ground < (0.25 * (top - ground)).max(0.25 * slack).min(slack)
    };
    if ground - bottom > OVERHANG * body.reach[lowest] {
        return Vec::new();
    }
    let mut legs: Vec<usize> = lateral.iter().copied().filter(|&limb| stands(limb)).collect();
    // Fangs and fins may touch the ground too, but are far shorter than the legs.
    let longest = legs.iter().map(|&leg| body.reach[leg]).fold(0.0, f32::max);
    let most_joints = legs.iter().map(|&leg| body.count[leg]).max().unwrap_or(0);
    legs.retain(|&leg| body.reach[leg] > 0.25 * longest && body.count[leg] >= most_joints.min(2));

    let sure = legs.clone();
    let resembles = |limb: usize| {
        let like = |&leg: &usize| {
            body.count[leg] == body.count[limb] && likeness(body.reach[leg], body.reach[limb]) > 0.8
        };
        sure.iter().any(like)
    };
    for limb in lateral.into_iter().filter(|limb| !sure.contains(limb) && resembles(*limb)) {
        // One foot of a pair in mid-step, or the raised front legs of a spider.
        let siblings = sure.iter().filter(|&&leg| body.parent[leg] == body.parent[limb]).count();
        if siblings % 2 == 1 && sure.len() % 2 == 1 || siblings >= 3 && sure.len() >= 4 {
            doubt(limb, "is off the ground, but was taken for a leg because it is built like the others");
            legs.push(limb);
        }
    }
    for limb in central.into_iter().filter(|&limb| resembles(limb) && stands(limb)) {
        if !legs.iter().any(|&leg| body.upwards(leg).any(|above| above == limb)) {
            doubt(limb, "has no twin, but was taken for a leg because it stands as the others do");
            legs.push(limb);
        }
    }
    legs.into_iter().map(|start| LegSeed { start, hip: None, foot: None }).collect()
}

/// The legs that run from a joint with `hip_key` in its name to one with `foot_key`. At least one is given.
pub(super) fn legs_by_name(
    body: &Body,
    skeleton: &Skeleton,
    hip_key: Option<&str>,
    foot_key: Option<&str>,
) -> Result<Vec<LegSeed>, AutorigError> {
    let has =
        |joint: usize, key: &str| skeleton.joints()[joint].name.to_lowercase().contains(&key.to_lowercase());
    let matching =
        |key: &str| body.order[1..].iter().copied().filter(|&joint| has(joint, key)).collect::<Vec<_>>();
    for key in hip_key.into_iter().chain(foot_key) {
        if key.is_empty() || matching(key).is_empty() {
            let ends = body.order.iter().filter(|&&joint| body.children[joint].is_empty()).take(3);
            let names: Vec<String> =
                ends.map(|&joint| format!("`{}`", skeleton.joints()[joint].name)).collect();
            return Err(AutorigError::KeyMatchesNothing { key: key.to_owned(), examples: names.join(", ") });
        }
    }
    // One mark for each leg: the highest match of a row. A match above several rows is on the trunk.
    let found = matching(foot_key.or(hip_key).unwrap_or_default());
    let is_above = |a: usize, b: usize| a != b && body.upwards(b).any(|above| above == a);
    let mut marks = found.clone();
    if foot_key.is_none() {
        let rows = |joint: usize| {
            body.children[joint].iter().filter(|&&c| found.iter().any(|&f| f == c || is_above(c, f))).count()
        };
        marks.retain(|&mark| {
            body.below(mark).into_iter().all(|joint| rows(joint) < 2 || !is_on_trunk(body, joint))
        });
    }
    let all = marks.clone();
    marks.retain(|&mark| !all.iter().any(|&other| is_above(other, mark)));

    let mut legs = Vec::new();
    for &mark in &marks {
        let alone = |&joint: &usize| {
            joint != body.top
                && !marks.iter().any(|&other| other != mark && is_above(joint, other))
                && (joint == mark || body.children[joint].len() == 1 || !is_on_trunk(body, joint))
        };
        let row: Vec<usize> = body.upwards(mark).take_while(alone).collect();
        let hip = match (hip_key, foot_key) {
            (Some(key), Some(_)) => match row.iter().skip(1).rfind(|&&joint| has(joint, key)) {
                Some(&hip) => Some(hip),
                None => continue,
            },
            (Some(_), None) => Some(mark),
            _ => None,
        };
        let start = row.last().copied().unwrap_or(mark);
        if body.reach[hip.unwrap_or(start)] > 0.0 {
            legs.push(LegSeed { start, hip, foot: foot_key.map(|_| mark) });
        }
    }
    if legs.is_empty() { Err(AutorigError::KeysMakeNoLeg) } else { Ok(legs) }
}

fn is_on_trunk(body: &Body, joint: usize) -> bool {
    body.upwards(joint).take_while(|&above| above != body.top).all(|above| !is_lateral(body, above))
}
