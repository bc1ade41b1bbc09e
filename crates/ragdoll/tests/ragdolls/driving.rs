//! Ragdolls that still heed their animation.

use glam::{Quat, Vec3};
use legwork_ragdoll::{Physicalize, Physics, Placed, RagdollError};
use legwork_skeleton::{Frame, Pose};

use crate::stage::*;

/// A person who glides along just off the floor, and waves the left arm.
fn waving(body: &Body, frame: usize) -> Pose {
    let (rig, time, mut pose) = (&body.character.rig, frame as f32 * FRAME, body.rest());
    let arm = rig.nodes()[body.node("left_arm")].extension.joints[0];
    let turn = Quat::from_rotation_z(0.6 - 0.6 * libm::cosf(4.0 * time));
    let pivot = pose.frames[arm].position;
    for (joint, frame) in pose.frames.iter_mut().enumerate() {
        if joint == arm || rig.skeleton().ancestors(joint).any(|above| above == arm) {
            *frame = Frame::new(pivot - turn * pivot, turn) * *frame;
        }
        frame.position += Vec3::new(0.0, 0.05, time);
    }
    pose
}

/// What is shown on each frame, beside what was animated.
fn play(body: &Body, order: &Physicalize, frames: usize, recover_at: usize) -> Vec<(Pose, Pose)> {
    let (level, mut physics) = (floor(), Physics::new(GRAVITY));
    let start = [waving(body, 0), waving(body, 1)];
    let shown = start.each_ref().map(|pose| Placed::new(Frame::IDENTITY, pose));
    let id = physics.add(body.parts.clone(), order, shown, FRAME).unwrap();
    let step = |frame| {
        if frame == recover_at {
            physics.recover(id, 1.0);
        }
        let animated = waving(body, frame);
        physics.animate(id, Placed::new(Frame::IDENTITY, &animated));
        physics.step(&level, FRAME);
        let mut shown = animated.clone();
        physics.write(id, Frame::IDENTITY, &mut shown);
        (shown, animated)
    };
    (2..frames).map(step).collect()
}

#[test]
fn more_strength_follows_the_animation_more_closely() {
    let body = Body::built(2, 2, 1.0);
    let [weak, middling, strong] = [0.1, 0.4, 1.0].map(|strength| {
        let mut order = Physicalize::default();
        (order.strength, order.hold) = (strength, 1.0);
        play(&body, &order, 90, usize::MAX)
            .iter()
            .map(|(shown, animated)| gap(shown, animated))
            .fold(0.0, f32::max)
    });
    assert!(
        strong < 0.04 && middling > 1.5 * strong && weak > 2.0 * middling,
        "{weak}, {middling}, {strong}"
    );
}

#[test]
fn a_limp_arm_hangs_from_a_body_that_keeps_every_bit() {
    let body = Body::built(2, 2, 1.0);
    let rig = &body.character.rig;
    let mut order = Physicalize::default();
    order.nodes = vec![body.node("left_arm")];
    let arm = &rig.nodes()[order.nodes[0]];
    let top = *arm.auxiliary.joints.first().unwrap_or(&arm.extension.joints[0]);
    let film = play(&body, &order, 170, usize::MAX);
    for (shown, animated) in &film {
        let others = (0..shown.frames.len())
            .filter(|&it| it != top && !rig.skeleton().ancestors(it).any(|it| it == top));
        others.for_each(|joint| assert_eq!(shown.frames[joint], animated.frames[joint]));
        assert!(body.parting(shown) < 0.01);
    }
    let [shoulder, _, wrist] =
        [0, 1, 2].map(|at| film[film.len() - 1].0.frames[arm.extension.joints[at]].position);
    assert!((wrist - shoulder).normalize().y < -0.9);
}

#[test]
fn a_fallen_body_blends_back_without_a_jump() {
    let body = Body::built(2, 2, 1.0);
    let film = play(&body, &Physicalize::default(), 160, 90);
    assert!(body.pelvis(&film[85].0).y < 0.6);
    for window in film[85..].windows(3) {
        let [a, b, c] = [0, 1, 2].map(|at| body.pelvis(&window[at].0));
        assert!((a + c - 2.0 * b).length() < 0.02 && body.parting(&window[1].0) < 0.02);
    }
    let (shown, animated) = &film[film.len() - 1];
    assert!(gap(shown, animated) < 1e-4);
}

#[test]
fn a_blow_moves_the_struck_part_most() {
    let (body, level, mut physics) = (Body::built(2, 2, 1.0), floor(), Physics::new(Vec3::ZERO));
    let mut order = Physicalize::default();
    (order.impulse, order.struck) = (Vec3::X * 2.0, Some(body.node("head")));
    let id = body.add(&mut physics, lifted(1.0), &order);
    (0..6).for_each(|_| physics.step(&level, FRAME));
    let (pose, rest) = (body.pose(&physics, id), body.rest());
    let [head, foot] = ["head", "left_leg_1"].map(|name| {
        let joint = *body.character.rig.nodes()[body.node(name)].extension.joints.last().unwrap();
        pose.frames[joint].position.x - rest.frames[joint].position.x
    });
    assert!(head > 0.15 && foot < head / 3.0, "{head} and {foot}");
}

#[test]
fn an_order_or_a_pose_that_does_not_fit_is_refused() {
    let (body, mut physics) = (Body::built(4, 0, 1.0), Physics::new(GRAVITY));
    let rest = body.rest();
    let mut fault = |root: Frame, pose: &Pose, edit: fn(&mut Physicalize)| {
        let mut order = Physicalize::default();
        edit(&mut order);
        physics.add(body.parts.clone(), &order, [Placed::new(root, pose); 2], FRAME).unwrap_err()
    };
    assert_eq!(fault(lifted(1.0), &Pose::default(), |_| ()), RagdollError::OtherSkeleton);
    assert_eq!(fault(lifted(f32::NAN), &rest, |_| ()), RagdollError::NotFinite);
    assert_eq!(fault(lifted(1.0), &rest, |order| order.nodes.push(999)), RagdollError::NoSuchNode(999));
    assert_eq!(
        fault(lifted(1.0), &rest, |order| order.impulse = Vec3::NAN),
        RagdollError::Setting("impulse")
    );
    assert_eq!(fault(lifted(1.0), &rest, |order| order.hold = 2.0), RagdollError::Setting("hold"));
}

#[test]
fn an_hour_in_one_step_and_an_animation_that_is_not_finite_do_no_harm() {
    let (body, mut physics) = (Body::built(4, 0, 1.0), Physics::new(GRAVITY));
    let (mut order, mut pose) = (Physicalize::default(), body.rest());
    order.strength = 0.5;
    let id = body.add(&mut physics, lifted(100.0), &order);
    physics.animate(id, Placed::new(lifted(f32::NAN), &pose));
    physics.step(&floor(), 3600.0);
    physics.write(id, Frame::IDENTITY, &mut pose);
    assert!(pose.frames[body.character.rig.pelvis()].position.y > 90.0, "it falls for one second");
}
