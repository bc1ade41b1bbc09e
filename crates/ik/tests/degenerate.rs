//! The inputs that break other solvers, for every method.

use glam::{Quat, Vec3};
use legwork_ik::{Chain, ChainError, Method, Status, TwoBone};

/// Straight chains of 1 m bones along X, with a pole above: two bones, then three for each other method.
fn straight_chains() -> Vec<Chain> {
    let chain = |(bones, method): (usize, Method)| {
        let points: Vec<Vec3> = (0..=bones).map(|point| Vec3::X * point as f32).collect();
        Chain::new(&points)?.with_pole(Vec3::new(1.0, 2.0, 0.0))?.with_method(method)
    };
    let kinds = [(2, Method::TwoBone), (3, Method::Planar), (3, Method::Fabrik), (3, Method::Ccd)];
    kinds.into_iter().map(|kind| chain(kind).unwrap()).collect()
}

fn solved(chain: &Chain, goal: Vec3) -> (Vec<Vec3>, legwork_ik::Outcome) {
    let mut points = chain.points().to_vec();
    let outcome = chain.solve(goal, &mut points);
    (points, outcome)
}

fn furthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.iter().chain(b).all(|point| point.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn bend_at(points: &[Vec3], joint: usize, normal: Vec3) -> f32 {
    let (upper, lower) = (points[joint] - points[joint - 1], points[joint + 1] - points[joint]);
    libm::atan2f(upper.cross(lower).dot(normal), upper.dot(lower))
}

#[test]
fn a_straight_chain_with_its_goal_along_it_bends_towards_the_pole() {
    for chain in straight_chains() {
        let goal = Vec3::X * (chain.length() - 0.5);
        let (points, outcome) = solved(&chain, goal);
        assert_eq!(outcome.status, Status::Reached);
        assert!(points[points.len() - 1].distance(goal) < 3e-4);
        assert!(points[1..points.len() - 1].iter().all(|joint| joint.y > 0.3 && joint.z.abs() < 1e-5));
    }
}

#[test]
fn a_goal_that_circles_through_the_pole_never_makes_the_elbow_jump() {
    let circle = |axis: Vec3, start: Vec3| {
        (0..=3600).map(move |step| Quat::from_axis_angle(axis, (step as f32 * 0.1).to_radians()) * start)
    };
    for chain in straight_chains() {
        let mut last = solved(&chain, Vec3::X * 1.5).0;
        for goal in circle(Vec3::Z, Vec3::X * 1.5) {
            let (points, _) = solved(&chain, goal);
            assert!(furthest_apart(&points, &last) < 0.005, "at {goal}");
            last = points;
        }
        // With the plane carried along, no circle makes it jump, even one through the bend normal.
        for (axis, start) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::X), (Vec3::new(0.0, 0.6, 0.8), Vec3::X)] {
            let (mut points, mut outcome) = solved(&chain, start * 1.5);
            for goal in circle(axis, start * 1.5) {
                let last = points.clone();
                outcome = chain.solve_in_plane(goal, outcome.bend_normal, &mut points);
                assert!(furthest_apart(&points, &last) < 0.005, "at {goal}");
            }
        }
    }
}

#[test]
fn a_goal_out_of_reach_straightens_the_chain_and_gives_the_shortfall() {
    for chain in straight_chains() {
        let (points, outcome) = solved(&chain, Vec3::Z * 10.0);
        assert_eq!(outcome.status, Status::TooFar);
        assert!((outcome.shortfall - (10.0 - chain.length())).abs() < 1e-5);
        assert!(points[points.len() - 1].abs_diff_eq(Vec3::Z * chain.length(), 1e-5));
        assert!(furthest_apart(&points, &solved(&chain, Vec3::Z * 11.0).0) < 1e-5);
    }
}

#[test]
fn a_goal_on_the_root_folds_the_chain_as_far_as_it_goes() {
    for chain in straight_chains() {
        let (points, outcome) = solved(&chain, Vec3::ZERO);
        assert!((points[points.len() - 1].length() - outcome.shortfall).abs() < 1e-4);
        assert!(outcome.shortfall < 0.01);
    }
    // FABRIK and CCD end on either side of the root, which turns the closed loop about it.
    for chain in &straight_chains()[..2] {
        assert!(furthest_apart(&solved(chain, Vec3::ZERO).0, &solved(chain, Vec3::X * 1e-3).0) < 0.01);
    }
    let uneven = Chain::new(&[Vec3::ZERO, Vec3::X, Vec3::X * 4.0]).unwrap();
    let (_, outcome) = solved(&uneven, Vec3::ZERO);
    assert_eq!((outcome.status, outcome.shortfall), (Status::TooNear, 2.0));
}

#[test]
fn a_goal_one_float_step_either_side_of_full_reach_leaves_the_chain_still() {
    let bent = Chain::new(&[Vec3::ZERO, Vec3::new(0.3, 0.4, 0.0), Vec3::new(0.9, 0.1, 0.0)]).unwrap();
    for chain in straight_chains().into_iter().chain([bent]) {
        let at = |distance: f32| solved(&chain, Vec3::X * distance);
        for distance in [chain.length().next_down(), chain.length().next_up()] {
            assert_eq!(at(distance).1.status, Status::Reached);
            assert!(furthest_apart(&at(distance).0, &at(chain.length()).0) < 1e-5);
        }
    }
}

#[test]
fn a_goal_that_is_nan_once_moves_nothing_and_the_next_frame_is_normal() {
    for chain in straight_chains() {
        let (mut points, first) = solved(&chain, Vec3::ONE);
        let before = points.clone();
        let lost = chain.solve_in_plane(Vec3::new(f32::NAN, 0.0, 0.0), first.bend_normal, &mut points);
        assert_eq!((lost.status, lost.shortfall, &points), (Status::NoGoal, f32::INFINITY, &before));
        assert_eq!(chain.solve_in_plane(Vec3::ONE, lost.bend_normal, &mut points).status, Status::Reached);
        assert!(furthest_apart(&points, &before) < 1e-5);
    }
    let lost = TwoBone::new([Vec3::ZERO, Vec3::X, Vec3::ONE], Vec3::Z, Vec3::NAN).solve();
    assert_eq!((lost.outcome.status, lost.turns), (Status::NoGoal, [Quat::IDENTITY; 2]));
}

#[test]
fn bones_of_no_length_are_carried_along() {
    let knee = Vec3::new(1.0, 1.0, 0.0);
    for method in [Method::Planar, Method::Fabrik, Method::Ccd] {
        let chain = Chain::new(&[Vec3::ZERO, Vec3::ZERO, knee, knee, Vec3::X * 2.0]).unwrap();
        let (points, outcome) = solved(&chain.with_method(method).unwrap(), Vec3::Z);
        assert_eq!((outcome.status, points[0], points[2]), (Status::Reached, points[1], points[3]));
    }
    for count in 2..5 {
        let (points, outcome) =
            solved(&Chain::new(&vec![Vec3::ONE; count]).unwrap(), Vec3::new(1.0, 3.0, 1.0));
        assert_eq!(
            (points, outcome.status, outcome.shortfall),
            (vec![Vec3::ONE; count], Status::TooFar, 2.0)
        );
    }
}

#[test]
fn a_knee_locked_backwards_folds_forwards_without_a_jump() {
    let locked = [Vec3::ZERO, Vec3::new(0.0, -0.5, -0.02), Vec3::NEG_Y];
    let knee = |reach: f32| TwoBone::new(locked, Vec3::X, Vec3::NEG_Y * reach).solve().turns[0] * locked[1];
    assert!(knee(1.0).distance(locked[1]) < 1e-6 && knee(0.9).z > 0.2 && knee(0.9).x.abs() < 1e-6);
    for step in 0..2000 {
        let reach = 1.0 - step as f32 * 2e-6;
        assert!(knee(reach).distance(knee(reach - 2e-6)) < 0.012, "at {reach}");
    }
}

#[test]
fn a_zigzag_keeps_each_bend_on_its_side() {
    let hind_leg =
        [(0.0, 0.0), (-0.3, 0.15), (-0.6, -0.12), (-0.85, -0.05)].map(|(y, z)| Vec3::new(0.0, y, z));
    let chain = Chain::new(&hind_leg).unwrap();
    for step in 25..99 {
        let (points, outcome) = solved(&chain, Vec3::NEG_Y * chain.length() * step as f32 / 100.0);
        assert_eq!(outcome.status, Status::Reached, "at {step}%");
        assert!(bend_at(&points, 1, Vec3::X) > 0.0 && bend_at(&points, 2, Vec3::X) < 0.0, "at {step}%");
    }
}

#[test]
fn a_limited_joint_stops_and_a_free_one_makes_up_for_it() {
    for chain in straight_chains() {
        let chain = chain.with_limit(1, 0.0..=0.5).unwrap();
        let (points, outcome) = solved(&chain, Vec3::X * chain.length() * 0.6);
        assert!((bend_at(&points, 1, outcome.bend_normal) - 0.5).abs() < 1e-3);
        if points.len() == 3 {
            assert_eq!(outcome.status, Status::TooNear);
            assert!((chain.reach_range().start() - points[2].x).abs() < 1e-4);
        } else {
            assert_eq!(outcome.status, Status::Reached);
        }
    }
}

#[test]
fn iterations_bound_the_work() {
    let points = [Vec3::ZERO, Vec3::new(0.2, 0.3, 0.0), Vec3::new(0.9, 0.2, 0.0), Vec3::new(1.1, -0.4, 0.0)];
    for method in [Method::Planar, Method::Fabrik, Method::Ccd] {
        let chain = Chain::new(&points).unwrap().with_method(method).unwrap();
        assert_eq!(solved(&chain, Vec3::X * 0.6).1.status, Status::Reached);
        assert_ne!(solved(&chain.with_iterations(1), Vec3::X * 0.6).1.status, Status::Reached);
    }
}

#[test]
fn a_chain_that_cannot_be_set_up_says_why() {
    let chain = || straight_chains().remove(1);
    assert_eq!(Chain::new(&[Vec3::ZERO]).unwrap_err(), ChainError::TooFewPoints(1));
    assert_eq!(Chain::new(&[Vec3::ZERO, Vec3::NAN]).unwrap_err(), ChainError::NotFinite(1));
    assert_eq!(chain().with_pole(Vec3::X * 9.0).unwrap_err(), ChainError::PoleOnLine);
    assert_eq!(chain().with_method(Method::TwoBone).unwrap_err(), ChainError::NotTwoBones(3));
    assert_eq!(chain().with_limit(3, 0.0..=1.0).unwrap_err(), ChainError::NoSuchJoint(3));
    assert_eq!(chain().with_limit(1, 0.0..=f32::NAN).unwrap_err(), ChainError::EmptyLimit(1));
}
