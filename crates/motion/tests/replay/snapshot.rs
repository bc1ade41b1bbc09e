//! The poses of one replay, which any change to converting, binding or solving shows in.

use std::fmt::Write;

use glam::Vec3;

use crate::bodies::*;

/// In millimetres, which SIMD and scalar maths agree on. Whole numbers have no negative zero.
fn millimetres(point: Vec3) -> String {
    let [x, y, z] = (point * 1000.0).round().as_ivec3().to_array();
    format!("{x:>5} {y:>5} {z:>5}")
}

#[test]
fn a_walk_on_a_body_with_hocks_long_arms_and_rolled_axes() {
    let source = PLAIN.rig();
    let rig =
        Build { thigh: 0.3, forearm: 0.45, droop: 40.0, roll: 70.0, spine: 2, hock: true, ..PLAIN }.rig();
    let replay = bind(&convert(&source, &walk(&source, 1.0)), &rig);
    let mut text = String::new();
    for time in [0.2, 0.75] {
        writeln!(text, "at {time} s: each joint's place, and the end of 10 cm along its z axis, in mm")
            .unwrap();
        for (joint, frame) in rig.skeleton().joints().iter().zip(played(&replay, &rig, time).frames) {
            let (place, axis) = (millimetres(frame.position), millimetres(frame.rotation * Vec3::Z * 0.1));
            writeln!(text, "  {:<20}{place}  {axis}", joint.name).unwrap();
        }
    }
    insta::assert_snapshot!("walk_on_hocks", text);
}
