//! The poses of one clip, which any change to sampling or to joining transforms shows in.

use std::fmt::Write;

use glam::{Quat, Vec3};
use legwork_skeleton::*;

/// In millimetres, which SIMD and scalar maths agree on. Whole numbers have no negative zero.
fn millimetres(point: Vec3) -> String {
    let [x, y, z] = (point * 1000.0).round().as_ivec3().to_array();
    format!("{x:>5} {y:>5} {z:>5}")
}

#[test]
fn an_arm_keyed_in_each_way_is_posed_before_between_and_after_its_keys() {
    let joint = |name: &str, parent, at| Joint::new(name, parent, Transform::from_translation(at));
    let skeleton = Skeleton::new(vec![
        joint("root", None, Vec3::ZERO),
        joint("shoulder", Some(0), Vec3::Y),
        joint("elbow", Some(1), Vec3::X * 0.3),
        joint("wrist", Some(2), Vec3::X * 0.2),
    ])
    .unwrap();
    let [about_y, about_z] = [Vec3::Y, Vec3::Z].map(|axis| Quat::from_axis_angle(axis, 90f32.to_radians()));
    // The root sets off at 2 m a second and stops, the shoulder rises evenly, and the elbow snaps and doubles.
    let travel = vec![Vec3::ZERO, Vec3::ZERO, Vec3::Z * 2.0, Vec3::ZERO, Vec3::Z, Vec3::ZERO];
    let mut clip = Clip::new("reach", 1.0, 30.0);
    clip.tracks = (0..3).map(|joint| JointTrack { joint, ..Default::default() }).collect();
    clip.tracks[0].translation = Curve::new([0.0, 1.0].into(), travel, Interpolation::Cubic);
    clip.tracks[1].rotation =
        Curve::new([0.0, 1.0].into(), vec![Quat::IDENTITY, about_z], Interpolation::Linear);
    clip.tracks[2].rotation =
        Curve::new([0.0, 0.5].into(), vec![Quat::IDENTITY, about_y], Interpolation::Step);
    clip.tracks[2].scale =
        Curve::new([0.5, 1.0].into(), vec![Vec3::ONE, Vec3::splat(2.0)], Interpolation::Linear);

    let (mut text, mut locals, mut matrices) = (String::new(), Vec::new(), Vec::new());
    for time in [-1.0, 0.2, 0.5, 0.8, 2.0] {
        clip.sample(&skeleton, time, &mut locals);
        skeleton.model_matrices(&locals, &mut matrices);
        writeln!(text, "at {time} s: each joint's place, and the end of 10 cm along its x axis, in mm")
            .unwrap();
        for (joint, frame) in skeleton.joints().iter().zip(Pose::from_matrices(&skeleton, &matrices).frames) {
            let (place, axis) = (millimetres(frame.position), millimetres(frame.rotation * Vec3::X * 0.1));
            writeln!(text, "  {:<10}{place}  {axis}", joint.name).unwrap();
        }
    }
    insta::assert_snapshot!("keyed_arm", text);
}

#[test]
fn the_axes_of_a_frame_are_those_of_its_turn() {
    let frame = legwork_skeleton::Frame::new(Vec3::ONE, Quat::from_xyzw(0.3, -0.5, 0.1, 0.8).normalize());
    assert!(frame.up().abs_diff_eq(frame.rotation * Vec3::Y, 1e-6));
    assert!(frame.forward().abs_diff_eq(frame.rotation * Vec3::Z, 1e-6));
    assert!(frame.moved_to(Vec3::Z).position.abs_diff_eq(Vec3::ONE + frame.forward(), 1e-6));
}
