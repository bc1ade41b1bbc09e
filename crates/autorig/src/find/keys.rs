//! The legs that an author names.

use legwork_skeleton::Skeleton;

use super::AutorigError;
use super::body::Body;
use super::limbs::{LegSeed, is_lateral};

/// The legs that run from a joint with `hip_key` in its name to one with `foot_key`. At least one is given.
/// A key may also list whole names, with commas between them.
pub(super) fn legs_by_name(
    body: &Body,
    skeleton: &Skeleton,
    hip_key: Option<&str>,
    foot_key: Option<&str>,
) -> Result<Vec<LegSeed>, AutorigError> {
    let has = |joint: usize, key: &str| {
        let name = &skeleton.joints()[joint].name;
        name.to_lowercase().contains(&key.to_lowercase()) || key.split(',').any(|listed| listed == name)
    };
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
