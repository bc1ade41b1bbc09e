//! The first frames of a fall, before contacts make the last bits count. Review a change with `cargo insta review`.

use glam::{Quat, Vec3};
use legwork_ragdoll::{Physicalize, Physics};
use legwork_skeleton::Frame;

use crate::stage::*;

/// Where each part is, in centimetres, after each of a few frames. A body set down askew, with one foot on the floor.
fn tumble(order: &Physicalize) -> String {
    let (body, level, mut physics) = (Body::built(2, 2, 1.0), floor(), Physics::new(GRAVITY));
    let id = body.add(
        &mut physics,
        Frame::new(Vec3::Y * 0.06, Quat::from_scaled_axis(Vec3::new(0.1, 0.0, 0.3))),
        order,
    );
    let poses = [4, 4, 4].map(|frames| {
        (0..frames).for_each(|_| physics.step(&level, FRAME));
        body.pose(&physics, id)
    });
    let row = |joint: usize| {
        let place =
            |at: Vec3| (at * 100.0).round().as_ivec3().to_array().map(|part| format!("{part:5}")).concat();
        let places = poses.each_ref().map(|pose| place(pose.frames[joint].position));
        format!("{:16}{}\n", body.character.rig.skeleton().joints()[joint].name, places.join("  |"))
    };
    body.parts.parts().iter().map(|part| row(part.joint())).collect()
}

#[test]
fn a_limp_body_starts_to_fold() {
    insta::assert_snapshot!(tumble(&Physicalize::default()));
}

#[test]
fn a_driven_body_keeps_its_shape() {
    let mut order = Physicalize::default();
    order.strength = 1.0;
    insta::assert_snapshot!(tumble(&order));
}
