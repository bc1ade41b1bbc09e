//! Hands stay out of the body. All is measured on the skinned triangles of the written file.

use std::f32::consts::TAU;

use glam::Vec3;
use legwork_model::PosedPrimitive;

use crate::retarget_support::*;
use crate::support::{Desk, in_project};

/// Whether the triangles wind round a point. Holes, such as a neck's, make little difference.
fn is_inside(point: Vec3, triangles: &[[Vec3; 3]]) -> bool {
    let half_angle = |corners: &[Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner - point).normalize_or_zero());
        libm::atan2f(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.iter().map(half_angle).sum::<f32>() / TAU > 0.5
}

/// The share of frames in which any vertex of a hand is inside the body. Vertices belong to the joint
/// that moves them most, and the closures pick joints by name.
fn buried_share(walk: &Retargeted, is_hand: impl Fn(&str) -> bool, is_body: impl Fn(&str) -> bool) -> f32 {
    let model = &walk.model;
    let owner = |part: &PosedPrimitive, vertex: usize| {
        let (joint, _) = part.movers(model, vertex).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        model.skeleton.joints()[joint].name.as_str()
    };
    let is_buried = |&time: &f32| {
        let (mut hands, mut body) = (Vec::new(), Vec::new());
        for part in model.posed(&walk.matrices(time)) {
            let on_hand = (0..part.positions.len()).filter(|&vertex| is_hand(owner(&part, vertex)));
            hands.extend(on_hand.map(|vertex| part.positions[vertex]));
            let triangles = part.primitive.triangles.iter().map(|corners| corners.map(|it| it as usize));
            let on_body = triangles.filter(|corners| corners.iter().all(|&it| is_body(owner(&part, it))));
            body.extend(on_body.map(|corners| corners.map(|corner| part.positions[corner])));
        }
        assert!(!hands.is_empty() && !body.is_empty());
        let corners = || body.as_flattened().iter().copied();
        let (least, most) = (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max));
        hands.into_iter().any(|point| point.clamp(least, most) == point && is_inside(point, &body))
    };
    walk.times().filter(is_buried).count() as f32 / walk.clip().frame_count() as f32
}

/// The greatest change of a wrist's step from one frame to the next.
fn worst_jolt(walk: &Retargeted) -> f32 {
    let jolts = ["left_arm", "right_arm"].map(|arm| {
        let path: Vec<Vec3> = walk.times().map(|time| walk.reach(arm, time)).collect();
        path.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).fold(0.0, f32::max)
    });
    jolts[0].max(jolts[1])
}

#[test]
fn a_stout_bodys_hands_stay_out_of_it_unless_clearance_is_off() {
    let desk = desk();
    let share = |options: &str| {
        let is_arm = |name: &str| ["arm", "hand"].iter().any(|part| name.contains(part));
        buried_share(&Retargeted::walk(&desk, options), |name| name.contains("hand"), |name| !is_arm(name))
    };
    let (copied, cleared) = (share("--trim ..1 --no-clearance"), share("--trim ..1"));
    assert!(copied > 0.3 && cleared == 0.0, "{copied} and {cleared}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_captured_walk_no_longer_buries_the_knights_hands() {
    let desk = Desk::new();
    let knight = in_project("../shared/data/characters/kaykit_knight.glb");
    for clip in ["cmu_12_01_walk.bvh", "cmu_02_01_walk.bvh"] {
        let path = in_project(&format!("../shared/data/clips/{clip}"));
        let [copied, cleared] = [&["--no-clearance"][..], &[]].map(|options| {
            let walk = Retargeted::of(
                &desk,
                &[&[path.to_str().unwrap(), "--to", knight.to_str().unwrap()], options].concat(),
            );
            let is_hand = |name: &str| name.starts_with("hand.") || name.starts_with("wrist.");
            (
                buried_share(&walk, is_hand, |name| ["hips", "spine", "chest"].contains(&name)),
                worst_jolt(&walk),
            )
        });
        println!("{clip}: share of frames buried, and worst jolt: {copied:?} copied, {cleared:?} cleared");
        assert!(copied.0 > 0.7 && cleared.0 < 0.05);
        // The bound that the judge sets on pops.
        assert!(cleared.1 < 3.0 * copied.1);
    }
}
