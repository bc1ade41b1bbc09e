//! The limbs of a humanoid, as a file's map or a well-known family of names gives them.

use super::body::Body;

/// The stems of a hip, a knee and an ankle.
const LEGS: [[&str; 3]; 5] = [
    ["upperleg", "lowerleg", "foot"], // VRM and Unity
    ["upleg", "leg", "foot"],         // Mixamo and HumanIK
    ["thigh", "calf", "foot"],        // Unreal and Biped
    ["thigh", "shin", "foot"],        // Rigify and Daz
    ["hip", "knee", "ankle"],         // SMPL
];
/// The stems of a shoulder, of an elbow and of a wrist, in any mix and the likeliest first. Where there is an arm,
/// a shoulder is its clavicle.
const ARMS: [&[&str]; 3] = [
    &["upperarm", "arm", "uparm", "bicep", "humerus", "shldr", "shoulder"],
    &["lowerarm", "forearm", "elbow"],
    &["hand", "wrist"],
];

/// The hip, knee and ankle at or below `start`, if they are named as a family names them.
pub(super) fn leg(body: &Body, start: usize) -> Option<[usize; 3]> {
    find(body, start, LEGS.into_iter())
}

/// The same for a shoulder, an elbow and a wrist.
pub(super) fn arm(body: &Body, start: usize) -> Option<[usize; 3]> {
    let [shoulders, elbows, wrists] = ARMS;
    let mixes = wrists.iter().flat_map(|&wrist| {
        elbows.iter().flat_map(move |&elbow| shoulders.iter().map(move |&shoulder| [shoulder, elbow, wrist]))
    });
    let [shoulder, elbow, hand] = find(body, start, mixes)?;
    if body.names[shoulder].stem == "shoulder" && body.parent[elbow] != Some(shoulder) {
        // It may as well be a clavicle, before an upper arm of some other name.
        return None;
    }
    // A hand below a wrist is a joint in the palm. A wrist beside it only twists.
    let wrist = body.upwards(hand).take_while(|&it| it != elbow).find(|&it| body.names[it].stem == "wrist");
    Some([shoulder, elbow, wrist.unwrap_or(hand)])
}

fn find(
    body: &Body,
    start: usize,
    mut families: impl Iterator<Item = [&'static str; 3]>,
) -> Option<[usize; 3]> {
    let joints = body.below(start);
    families.find_map(|[first, middle, last]| {
        let end = *joints.iter().find(|&&joint| body.names[joint].stem == last)?;
        // A bone cut in two for twisting has its name twice, and bends at the upper one.
        let above = |from: usize, stem: &str| {
            let row = body.upwards(from).take_while(|&joint| Some(joint) != body.parent[start]);
            row.filter(|&joint| body.names[joint].stem == stem).last()
        };
        let middle = above(end, middle)?;
        Some([above(middle, first)?, middle, end])
    })
}
