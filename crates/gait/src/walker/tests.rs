//! The short cuts of a body that scuttles, against the long way round.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_ik::lanes::SimdLevel;
use legwork_posture::Solver;
use legwork_surface::{Level, LevelBuilder, PartSettings};

use super::Walker;
use crate::context::Context;
use crate::leg::{Abreast, Next};
use crate::limb::Leeway;
use crate::{Body, GaitSettings, Place, Steering};

const DT: f32 = 1.0 / 60.0;

/// A floor with a kerb, and then a wall.
fn yard() -> Level {
    let mut level = LevelBuilder::new();
    for (centre, size) in [
        ([0.0, -0.5, 0.0], [30.0, 1.0, 30.0]),
        ([0.6, 0.1, 2.0], [1.0, 0.2, 1.0]),
        ([0.0, 5.0, 5.0], [30.0, 10.0, 1.0]),
    ] {
        level.add_box(DVec3::from(centre), DVec3::from(size), PartSettings::default());
    }
    level.build().unwrap()
}

fn walker(level: &Level, legs: usize, bones: usize) -> Walker {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.bones) = (legs, bones);
    let body = Body::new(Arc::new(Solver::new(&build_body(&plan).unwrap().rig))).unwrap();
    assert!(body.scuttles());
    Walker::new(Arc::new(body), &GaitSettings::default(), level, Place::new(Vec3::ZERO, Vec3::Y, Vec3::Z), 1)
        .unwrap()
}

fn go_ahead(walker: &mut Walker, level: &Level) {
    walker.step(level, &Steering::along(walker.carriage().forward() * 0.8), DT).unwrap();
}

#[test]
fn legs_abreast_take_the_poses_that_they_would_alone_at_every_width() {
    let level = yard();
    for (legs, bones) in [(8, 3), (6, 2), (12, 4)] {
        let (mut walker, mut clear, frames) = (walker(&level, legs, bones), 0, 480);
        for frame in 0..frames {
            go_ahead(&mut walker, &level);
            let Walker { body, tuning, patch, state, .. } = &mut walker.clone();
            let context = Context { body, tuning, surface: &level, patch };
            state.tried = state.segments.iter().map(|&segment| state.twist.moved(segment, DT)).collect();
            let [proposed, baseline, scalar] =
                [SimdLevel::Best, SimdLevel::Baseline, SimdLevel::Scalar].map(|simd| {
                    let mut next = [Next::BLANK; 16];
                    let (legs, segments) = (&state.legs, &state.tried);
                    simd.run(Abreast { context, legs, segments, is_running: false, dt: DT, next: &mut next });
                    next
                });
            let mut alone = [Next::BLANK; 16];
            for leg in 0..legs {
                let bits = |next: &[Next]| next[leg].is_proposed().then(|| format!("{:?}", next[leg]));
                assert!(
                    bits(&proposed) == bits(&baseline) && bits(&proposed) == bits(&scalar),
                    "frame {frame}"
                );
                let follows = state.attempt(context, leg, (DT, Leeway::Usual), &mut alone);
                if proposed[leg].is_clear() {
                    let (own, theirs) = (&proposed[leg].moment, &alone[leg].moment);
                    let gaps = own.limb.points.iter().zip(&*theirs.limb.points).map(|(a, b)| a.distance(*b));
                    assert!(
                        follows && gaps.fold(0.0, f32::max) < 2e-4,
                        "{legs} legs, frame {frame}: {own:?} {theirs:?}"
                    );
                    assert!(!theirs.crowding.touches() && (own.progress - theirs.progress).abs() < 1e-6);
                    clear += 1;
                }
            }
        }
        assert!(walker.carriage().up().z < -0.9, "it is on the wall");
        assert!(clear > frames * legs / 4, "{legs} legs: {clear} were clear");
    }
}

#[test]
fn a_body_that_keeps_to_a_decision_answers_new_steering_in_the_same_step() {
    let level = yard();
    let mut walker = walker(&level, 8, 3);
    (0..50).for_each(|_| go_ahead(&mut walker, &level));
    for _ in 0..12 {
        go_ahead(&mut walker, &level);
        let (mut turned, mut stopped, before) = (walker.clone(), walker.clone(), walker.state.twist);
        turned.step(&level, &Steering::along(Vec3::NEG_X * 0.8), DT).unwrap();
        assert!(turned.state.twist.angular.y < before.angular.y - 0.1);
        stopped.step(&level, &Steering::default(), DT).unwrap();
        assert!(stopped.state.speed < walker.state.speed);
    }
}

#[test]
fn a_body_that_zigzags_keeps_its_feet_out_from_under_its_hips() {
    let level = yard();
    let (mut walker, mut tucked) = (walker(&level, 6, 2), 0);
    for frame in 0..3000 {
        let way = Quat::from_rotation_y(2.2 * (1 + frame / 100) as f32) * Vec3::Z;
        let steering = Steering::along(way * 1.4);
        walker.step(&level, &steering, DT).unwrap();
        let legs = walker.state.legs.iter().zip(&walker.body.legs).filter(|(leg, _)| leg.is_planted());
        tucked += legs.filter(|(leg, shape)| leg.now.limb.reach.dot(shape.outward) < 0.0).count();
    }
    // One that was in the air as the body turned may land there.
    assert!(tucked < 10, "{tucked}");
}

#[test]
fn a_swinging_foot_keeps_its_speed_when_frames_become_shorter() {
    let level = yard();
    for switch in 20..40 {
        let mut walker = walker(&level, 8, 3);
        let steering = Steering::along(Vec3::NEG_X * 1.5);
        (0..switch).for_each(|_| _ = walker.step(&level, &steering, 2.0 * DT).unwrap());
        let (mut long, mut short) = (walker.clone(), walker.clone());
        long.step(&level, &steering, 2.0 * DT).unwrap();
        (0..2).for_each(|_| _ = short.step(&level, &steering, DT).unwrap());
        for leg in (0..8).filter(|&leg| !walker.state.legs[leg].is_planted()) {
            let [long, short] = [&long, &short].map(|it| it.state.legs[leg].now.limb.foot.position);
            assert!(long.distance(short) < 0.005, "leg {leg} after {switch}: {long} {short}");
        }
    }
}

#[test]
fn a_long_rigid_body_rears_before_its_nose_is_in_a_wall() {
    let level = yard();
    let (mut walker, mut least) = (walker(&level, 10, 3), f32::MAX);
    let (nose, radius) = walker.body.bumpers[0];
    for _ in 0..600 {
        go_ahead(&mut walker, &level);
        least = least.min(4.5 - walker.carriage().transform_point(nose).z);
    }
    assert!(walker.carriage().up().z < -0.9, "it is on the wall");
    assert!(least > 0.8 * radius, "{least} of {radius}");
}
