//! Any body on any level of boxes keeps its footing, and gives up only where its legs are among them.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3};
use legwork_actor::{Actor, Blockage, Errand, Scratch, Status, World};
use legwork_autorig::{BodyPlan, build_body};
use legwork_gait::{Body, GaitSettings};
use legwork_nav::{BakeSettings, NavVolume};
use legwork_posture::Solver;
use legwork_skeleton::Pose;
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DT: f32 = 1.0 / 60.0;
/// Several times as long as the longest way round any of these levels takes.
const MOST_FRAMES: usize = 150 * 60;
/// In leg lengths: a body this near a box has feet on it or against it.
const AMONG_BOXES: f32 = 1.2;

/// A centre, a size and three angles. Some are thin plates, some float, and many overlap.
fn any_box() -> impl Strategy<Value = DAffine3> {
    let centre = (-3.5..3.5, 0.0..1.5, -2.5..2.5).prop_map(DVec3::from);
    let size = [0.2..3.0, 0.2..3.0, 0.02..2.5].prop_map(DVec3::from);
    let tilt = prop_oneof![Just(0.0), -0.6..0.6];
    (centre, size, 0.0..3.2, tilt.clone(), tilt).prop_map(|(centre, size, yaw, pitch, roll)| {
        DAffine3::from_scale_rotation_translation(
            size,
            DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
            centre,
        )
    })
}

fn level_of(boxes: &[DAffine3], has_floor: bool) -> Level {
    let mut builder = LevelBuilder::new();
    if has_floor {
        builder.add_box(DVec3::Y * -0.2, DVec3::new(11.0, 0.4, 14.0), PartSettings::default());
    }
    for &place in boxes {
        builder.add_cube(place, PartSettings::default());
    }
    builder.build().unwrap()
}

/// Each leg from its hip to its contact point, as the solver poses it.
fn legs_of(actor: &Actor, solver: &Solver, pose: &mut Pose) -> Vec<Vec<Vec3>> {
    solver.solve(actor.posture(), pose);
    let (rig, root) = (solver.rig(), actor.root());
    let points = |leg: &legwork_skeleton::Leg| {
        let joints = &rig.chains()[leg.chain].joints;
        let last = joints[joints.len() - 1];
        let tip = pose.frames[last].transform_point(leg.foot.contact - rig.skeleton().rest_position(last));
        joints
            .iter()
            .map(|&joint| pose.frames[joint].position)
            .chain([tip])
            .map(|point| root.transform_point(point))
            .collect()
    };
    rig.legs().iter().map(points).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases / 8,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_run_is_finite_planted_clear_and_ends_as_its_status_says(
        boxes in prop::collection::vec(any_box(), 1..7),
        (legs, bones) in (2..=12usize, 2..=5usize),
        goal in (-3.0..3.0f32, 0.0..3.0f32, -1.0..5.5f32),
        speed in 0.4..1.3f32,
        seed: u64,
    ) {
        let level = level_of(&boxes, true);
        let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.0)).unwrap();
        let mut plan = BodyPlan::default();
        (plan.legs, plan.bones) = (legs, bones);
        let solver = Arc::new(Solver::new(&build_body(&plan).unwrap().rig));
        let body = Arc::new(Body::new(solver.clone()).unwrap());
        let mut errand = Errand::visit(vec![goal.into()], speed);
        errand.max_slope = matches!(legs, 2 | 4).then_some(0.8);
        let start = nav.snap(&level, &Actor::agent(&body, &errand), Vec3::Z * -5.5).unwrap();
        let (world, mut scratch, mut pose) = (World::new(&level, &nav), Scratch::default(), Pose::default());
        let mut actor = Actor::new(body, &GaitSettings::default(), errand, start, seed, &world, &mut scratch).unwrap();

        let (end, clutter) = (actor.path().last().map(|end| end.position), level_of(&boxes, false));
        let meets_a_box = actor.path().iter().any(|point| clutter.nearest(point.position, AMONG_BOXES).is_some());
        let mut before = legs_of(&actor, &solver, &mut pose);
        let mut planted_at: Vec<Option<Vec3>> = vec![None; legs];
        let mut frames_after_end = 0;
        for frame in 0..MOST_FRAMES {
            actor.step(&world, DT, &mut scratch);
            let now = legs_of(&actor, &solver, &mut pose);
            prop_assert!(pose.frames.iter().all(|frame| frame.position.is_finite() && frame.rotation.is_finite()));
            for (((leg, last), foot), planted_at) in now.iter().zip(&before).zip(actor.feet()).zip(&mut planted_at) {
                let tip = leg[leg.len() - 1];
                prop_assert!(level.cast(last[0], leg[0]).is_none(), "frame {}: a hip went through a wall", frame);
                for bone in leg.windows(2).filter(|bone| bone[0].distance(tip) > 0.02) {
                    let end = if bone[1].distance(tip) < 1e-3 { tip.move_towards(bone[0], 0.02) } else { bone[1] };
                    prop_assert!(level.cast(bone[0], end).is_none(), "frame {}: a bone is through the level", frame);
                }
                *planted_at = foot.planted.then(|| planted_at.unwrap_or(tip));
                prop_assert!(planted_at.is_none_or(|at| at.distance(tip) < 0.005), "frame {}: a foot slid", frame);
            }
            before = now;
            let is_trying = matches!(actor.status(), Status::Moving | Status::Blocked(Blockage::Stalled(_)));
            frames_after_end += usize::from(!is_trying);
            if frames_after_end > 120 {
                break;
            }
        }
        match actor.status() {
            // A path is planned for a ball, so among the boxes the legs may rightly refuse it. On open ground they may not.
            Status::Blocked(Blockage::Refused(_, refusal)) => {
                let is_by_a_box = [refusal.place, actor.position()].iter().any(|&place| clutter.nearest(place, AMONG_BOXES).is_some());
                prop_assert!(is_by_a_box, "it gave up in the open: {}", refusal);
                prop_assert!(meets_a_box, "it gave up on a way that is clear of every box: {}", refusal);
            }
            status => prop_assert_eq!(status, end.map_or(Status::Blocked(Blockage::NoWay(0)), |_| Status::Arrived)),
        }
        if let Some(end) = end.filter(|_| actor.status() == Status::Arrived) {
            prop_assert!(actor.position().distance(end) < 0.6, "it has arrived at {}, not {}", actor.position(), end);
        }
    }
}
