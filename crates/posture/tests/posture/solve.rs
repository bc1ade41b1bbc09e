//! Goals, stretch, roll bones, riders and the questions about one limb.

use glam::{Quat, Vec3};
use legwork_posture::{Goal, Posture, Solver};
use legwork_skeleton::{JointLimit, Pose, Rig, SolverKind};

use crate::body::*;

/// The pose after `edit` has had the goal of the chain that moves the joint `name`.
fn pose_with(rig: &Rig, name: &str, edit: impl FnOnce(&mut Goal)) -> Pose {
    let mut posture = Posture::rest(rig);
    edit(&mut posture.goals[chain(rig, name)]);
    solve(&Solver::new(rig), &posture)
}

fn at(pose: &Pose, name: &str) -> Vec3 {
    pose.frames[joint(name)].position
}

fn reaching(reach: Vec3) -> impl FnOnce(&mut Goal) {
    move |goal| (goal.reach, goal.weight) = (reach, 1.0)
}

#[test]
fn the_rest_posture_gives_the_rest_pose_at_any_weight() {
    let rig = rig();
    for weight in [0.0, 0.5, 1.0] {
        let mut posture = Posture::rest(&rig);
        posture.goals.iter_mut().for_each(|goal| goal.weight = weight);
        assert_same(&solve(&Solver::new(&rig), &posture), &Pose::rest(rig.skeleton()), 1e-6);
    }
}

#[test]
fn a_leg_meets_its_goal_in_its_plane_and_its_follower_comes_along() {
    let pose = pose_with(&rig(), "hip", |goal| {
        (goal.reach, goal.bend_normal, goal.weight) = (Vec3::NEG_Y * 0.6, Vec3::Z, 1.0);
    });
    assert!(at(&pose, "ankle").abs_diff_eq(Vec3::new(0.1, 0.46, 0.0), 1e-5));
    assert!(at(&pose, "knee").x < -0.2 && at(&pose, "knee").z.abs() < 1e-5);
    assert!((pose.frames[joint("knee")].rotation * Vec3::X).abs_diff_eq(Vec3::Z, 1e-5));
    assert!(at(&pose, "loose_foot").abs_diff_eq(Vec3::new(0.1, 0.36, 0.1), 1e-5));
    assert_eq!(at(&pose, "root"), Vec3::ZERO);
}

#[test]
fn weight_eases_a_chain_from_its_shape_to_its_goal() {
    let rig = rig();
    let ankle = |weight| {
        at(&pose_with(&rig, "hip", |goal| (goal.reach, goal.weight) = (Vec3::Z * 0.7, weight)), "ankle")
    };
    for step in 0..50 {
        let moved = ankle(step as f32 / 50.0).distance(ankle((step + 1) as f32 / 50.0));
        assert!((0.01..0.04).contains(&moved), "{moved} at step {step}");
    }
}

#[test]
fn the_end_of_the_pelvis_turns_that_joint_alone() {
    let rig = rig();
    let pose = pose_with(&rig, "pelvis", |goal| goal.end = Quat::from_rotation_y(1.0));
    let mut expected = Pose::rest(rig.skeleton());
    expected.frames[joint("pelvis")].rotation = Quat::from_rotation_y(1.0);
    assert_same(&pose, &expected, 1e-6);
}

#[test]
fn a_chain_has_its_own_solver_iterations_and_limits() {
    let shortfall = |iterations| {
        let rig = rig_with("hind_hip", |leg| leg.iterations = iterations);
        let leg = chain(&rig, "hock");
        let mut goal = Goal::rest(&rig.chains()[leg]);
        reaching(Vec3::NEG_Y * 0.5)(&mut goal);
        Solver::new(&rig).chain_points(leg, &goal, None, &mut [Vec3::ZERO; 4])
    };
    assert!(shortfall(None) < 1e-4 && shortfall(Some(1)) > 1e-3);

    let hock = |solver| {
        at(
            &pose_with(&rig_with("hind_hip", |leg| leg.solver = solver), "hock", reaching(Vec3::NEG_Y * 0.5)),
            "hock",
        )
    };
    let [planar, fabrik, ccd] = [None, Some(SolverKind::Fabrik), Some(SolverKind::Ccd)].map(hock);
    assert!(planar.distance(fabrik) > 0.01 && fabrik.distance(ccd) > 0.01);

    let stiff = rig_with("hip", |leg| leg.limits = vec![JointLimit::new(joint("knee"), 0.0, 0.5)]);
    let pose = pose_with(&stiff, "hip", reaching(Vec3::NEG_Y * 0.3));
    let bend = (at(&pose, "knee") - at(&pose, "hip")).angle_between(at(&pose, "ankle") - at(&pose, "knee"));
    assert!((bend - 0.5).abs() < 1e-3);
    assert!(Solver::new(&stiff).reach_range(chain(&stiff, "hip")).0 > 0.96);
}

#[test]
fn a_joint_excluded_from_ik_stays_on_its_bone() {
    let pose = pose_with(&rig(), "wrist", reaching(Vec3::new(0.3, -0.3, 0.2)));
    assert!(at(&pose, "forearm_roll").abs_diff_eq(at(&pose, "elbow").midpoint(at(&pose, "wrist")), 1e-5));
}

#[test]
fn stretch_moves_the_joints_of_the_bones_it_is_spread_over() {
    let lengths = |spread_over: Option<Vec<usize>>, stretch| {
        let rig = rig_with("shoulder", |arm| arm.stretch.spread_over = spread_over);
        let pose = pose_with(&rig, "wrist", |goal| goal.stretch = stretch);
        Vec3::from(["elbow", "forearm_roll", "wrist"].map(|name| at(&pose, name).x - at(&pose, "shoulder").x))
    };
    assert!(lengths(None, 1.5).abs_diff_eq(Vec3::new(0.45, 0.675, 0.9), 1e-5));
    assert!(lengths(Some(vec![joint("elbow")]), 1.5).abs_diff_eq(Vec3::new(0.3, 0.6, 0.9), 1e-5));
    assert!(lengths(Some(vec![joint("elbow")]), 0.1).abs_diff_eq(Vec3::splat(0.3), 1e-5));
    assert!(lengths(Some(vec![]), 1.5).abs_diff_eq(Vec3::new(0.3, 0.45, 0.6), 1e-5));
    // What a stretched bone carries goes with it.
    assert!(
        (at(&pose_with(&rig(), "clavicle", |goal| goal.stretch = 2.0), "shoulder").x - 0.35).abs() < 1e-5
    );
}

#[test]
fn a_forearm_rolls_through_200_degrees_either_way_without_a_jump() {
    let rig = rig();
    for degrees in (-220..=220).step_by(5) {
        let angle = (degrees as f32).to_radians();
        let roll =
            |end| pose_with(&rig, "wrist", |goal| goal.end = end).frames[joint("forearm_roll")].rotation;
        assert!(roll(Quat::from_rotation_x(angle)).abs_diff_eq(Quat::from_rotation_x(angle * 0.5), 1e-5));
        if (-120..=120).contains(&degrees) {
            assert!(
                roll(-Quat::from_rotation_x(angle)).abs_diff_eq(Quat::from_rotation_x(angle * 0.5), 1e-5)
            );
        }
    }
}

#[test]
fn a_negative_roll_undoes_its_own_bones_twist() {
    let rig = rig();
    let mut posture = Posture::rest(&rig);
    posture.turns[rig.chains()[chain(&rig, "shoulder")].bones.start] = Quat::from_rotation_x(1.0);
    let roll = solve(&Solver::new(&rig), &posture).frames[joint("shoulder_roll")].rotation;
    assert!(roll.abs_diff_eq(Quat::from_rotation_x(0.25), 1e-5));
}

#[test]
fn goals_that_are_not_finite_are_ignored_and_far_or_zero_ones_are_ordinary() {
    let (rig, mut dice) = (rig(), Dice::new(1));
    let solver = Solver::new(&rig);
    for odd in [f32::NAN, f32::INFINITY] {
        let mut posture = Posture::rest(&rig);
        for goal in &mut posture.goals {
            (goal.reach, goal.bend_normal, goal.shift) =
                (Vec3::splat(odd), Vec3::splat(odd), Vec3::splat(odd));
            (goal.stretch, goal.weight, goal.end) = (odd, 1.0, Quat::from_array([odd; 4]));
        }
        assert_same(&solve(&solver, &posture), &Pose::rest(rig.skeleton()), 1e-6);
        let leg = chain(&rig, "hip");
        assert_eq!(solver.chain_points(leg, &posture.goals[leg], None, &mut [Vec3::ZERO; 3]), f32::INFINITY);
    }
    for size in [0.0, 1e-20, 1e15, 1e30] {
        let mut posture = dice.posture(&rig);
        posture
            .goals
            .iter_mut()
            .for_each(|goal| (goal.reach, goal.bend_normal) = (goal.reach * size, goal.reach));
        let pose = solve(&solver, &posture);
        assert!(pose.frames.iter().all(|frame| frame.position.is_finite() && frame.rotation.is_normalized()));
    }
}

#[test]
fn one_limb_is_placed_as_the_whole_solve_places_it() {
    let (rig, mut dice) = (rig(), Dice::new(2));
    let solver = Solver::new(&rig);
    for round in 0..600 {
        let mut posture = dice.posture(&rig);
        let is_resting = round % 3 > 0;
        if is_resting {
            posture.turns.fill(Quat::IDENTITY);
            posture.goals.iter_mut().for_each(|goal| (goal.stretch, goal.weight) = (1.0, 1.0));
        }
        let pose = solve(&solver, &posture);
        for (index, chain) in rig.chains().iter().enumerate() {
            let (root, goal) = (solver.chain_root(&posture, index), &posture.goals[index]);
            assert_eq!(root, pose.frames[chain.joints[0]].position);
            let mut points = vec![Vec3::NAN; chain.points.len()];
            let turns = (!is_resting).then(|| &posture.turns[chain.bones.clone()]);
            let shortfall = solver.chain_points(index, goal, turns, &mut points);
            assert!((points[points.len() - 1].distance(goal.reach * chain.length) - shortfall).abs() < 1e-4);
            let (least, greatest) = solver.reach_range(index);
            if is_resting && (least..greatest).contains(&goal.reach.length()) {
                assert!(shortfall < 1e-4 * chain.length);
            }
            // A chain folded flat is too sensitive to rounding to compare.
            let is_flat = goal.reach.length() < least + 0.02;
            for (point, &joint) in points.iter().zip(&chain.joints).filter(|_| !is_flat) {
                let gap = (root + posture.pelvis.rotation * *point).distance(pose.frames[joint].position);
                assert!(gap < 1e-4, "{gap} at joint {joint}, reach {}", goal.reach.length());
            }
        }
    }
}
