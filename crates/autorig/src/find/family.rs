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
/// The stems of a shoulder, an elbow and a wrist.
const ARMS: [[&str; 3]; 6] = [
    ["upperarm", "lowerarm", "wrist"], // Where there are both, the hand is a joint in the palm
    ["upperarm", "lowerarm", "hand"],  // VRM, Unity and Unreal
    ["arm", "forearm", "hand"],        // Mixamo and HumanIK
    ["upperarm", "forearm", "hand"],   // Rigify and Biped
    ["shldr", "forearm", "hand"],      // Daz
    ["shoulder", "elbow", "wrist"],    // SMPL
];

/// The hip, knee and ankle at or below `start`, if they are named as a family names them.
pub(super) fn leg(body: &Body, start: usize) -> Option<[usize; 3]> {
    find(body, start, &LEGS)
}

/// The same for a shoulder, an elbow and a wrist.
pub(super) fn arm(body: &Body, start: usize) -> Option<[usize; 3]> {
    find(body, start, &ARMS)
}

fn find(body: &Body, start: usize, families: &[[&str; 3]]) -> Option<[usize; 3]> {
    let joints = body.below(start);
    families.iter().find_map(|[first, middle, last]| {
        let end = *joints.iter().find(|&&joint| body.names[joint].stem == *last)?;
        // A bone cut in two for twisting has its name twice, and bends at the upper one.
        let above = |from: usize, stem: &str| {
            let row = body.upwards(from).take_while(|&joint| Some(joint) != body.parent[start]);
            row.filter(|&joint| body.names[joint].stem == stem).last()
        };
        let middle = above(end, middle)?;
        Some([above(middle, first)?, middle, end])
    })
}
