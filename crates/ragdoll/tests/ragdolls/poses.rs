//! The first frames of a spin in the air. Contacts are left out, since rapier's builds settle them millimetres apart.

use glam::{Quat, Vec3};
use legwork_ragdoll::{Physicalize, Physics, Placed};
use legwork_skeleton::Frame;

use crate::stage::*;

/// Where each part is, in centimetres, after each of a few frames. It is let go aloft, spinning at 9 radians a second.
fn tumble(order: &Physicalize) -> String {
    let (body, level, mut physics) = (Body::built(2, 2, 1.0), floor(), Physics::new(GRAVITY));
    let rest = body.rest();
    let shown =
        [-9.0 * FRAME, 0.0].map(|turn| Placed::new(Frame::new(Vec3::Y, Quat::from_rotation_y(turn)), &rest));
    let id = physics.add(body.parts.clone(), order, shown, FRAME).unwrap();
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
fn a_limp_body_flings_out_its_limbs() {
    insta::assert_snapshot!(tumble(&Physicalize::default()));
}

#[test]
fn a_driven_body_keeps_its_shape() {
    let mut order = Physicalize::default();
    order.strength = 1.0;
    insta::assert_snapshot!(tumble(&order));
}
