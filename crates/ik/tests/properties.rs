//! What holds for every chain and goal.

use glam::{Quat, Vec3};
use legwork_ik::{Chain, Method, Status, TwoBone, TwoBoneSolution};
use proptest::prelude::*;

fn vector(size: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-size..size).prop_map(Vec3::from)
}

fn wild_vector() -> impl Strategy<Value = Vec3> {
    let any = prop::array::uniform3(prop::num::f32::ANY).prop_map(Vec3::from);
    prop_oneof![4 => vector(3.0), 1 => Just(Vec3::ZERO), 1 => any]
}

fn chain_from(bones: impl Iterator<Item = Vec3>, method: Option<Method>) -> Chain {
    let mut points = vec![Vec3::ZERO];
    bones.for_each(|bone| points.push(points[points.len() - 1] + bone));
    let chain = Chain::new(&points).unwrap();
    method.map_or(chain.clone(), |method| chain.with_method(method).unwrap())
}

fn method() -> impl Strategy<Value = Option<Method>> {
    prop::sample::select(vec![None, Some(Method::Planar), Some(Method::Fabrik), Some(Method::Ccd)])
}

/// Tangles, straight runs and bones of no length.
fn any_chain() -> impl Strategy<Value = Chain> {
    let bone =
        prop_oneof![4 => vector(1.0), 1 => Just(Vec3::ZERO), 1 => Just(Vec3::X), 1 => Just(Vec3::NEG_X)];
    (prop::collection::vec(bone, 1..10), method())
        .prop_map(|(bones, method)| chain_from(bones.into_iter(), method))
}

/// Arcs and zigzags of 2 to 6 bones at any scale, a little out of their plane, each with the least reach
/// at which its shape changes smoothly, in chain lengths. Deeper, FABRIK and CCD may change how they fold.
fn limb() -> impl Strategy<Value = (Chain, f32)> {
    let bone = (0.4..1.0f32, -1.0..1.0f32, -0.1..0.1f32);
    let scale = prop::sample::select(vec![0.001, 1.0, 500.0]);
    (prop::collection::vec(bone, 2..=6), scale, method()).prop_map(|(bones, scale, method)| {
        let span = |(length, lean, kink)| Vec3::new(1.0, lean, lean * kink).normalize() * length * scale;
        let chain = chain_from(bones.into_iter().map(span), method);
        let floor = if matches!(method, Some(Method::Fabrik | Method::Ccd)) { 0.7 } else { 0.05 };
        let least = (chain.reach_range().start() / chain.length()).max(floor);
        (chain, least)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn lengths_are_kept_and_nothing_is_nan(chain in any_chain(), goal in wild_vector(), normal in wild_vector(), limit in prop::option::of(-1.0..1.0f32)) {
        let limited = limit.and_then(|least| chain.clone().with_limit(1, least..=least + 0.5).ok());
        let chain = limited.unwrap_or(chain);
        let mut points = chain.points().to_vec();
        let outcome = chain.solve_in_plane(goal, normal, &mut points);
        prop_assert!(!outcome.shortfall.is_nan() && outcome.bend_normal.is_normalized());
        let mut turns = vec![Quat::NAN; points.len() - 1];
        chain.rotations(&points, outcome.bend_normal, &mut turns);
        for ((posed, rest), turn) in points.windows(2).zip(chain.points().windows(2)).zip(turns) {
            prop_assert!((turn * (rest[1] - rest[0])).distance(posed[1] - posed[0]) <= 1e-4 * chain.length());
        }
        if goal.length() < 10.0 {
            let miss = points[points.len() - 1].distance(goal);
            prop_assert!((miss - outcome.shortfall).abs() <= 1e-4 * (1.0 + chain.length()));
        }
    }

    #[test]
    fn reachable_goals_are_reached((chain, least) in limb(), direction in vector(1.0), share in 0.02..=1.0f32) {
        prop_assert!(*chain.reach_range().end() > 0.9999 * chain.length());
        let goal = direction.normalize_or(Vec3::X) * (least + (1.0 - least) * share) * chain.length();
        let mut points = chain.points().to_vec();
        prop_assert_eq!(chain.solve(goal, &mut points).status, Status::Reached);
        prop_assert!(points[points.len() - 1].distance(goal) < 1.1e-4 * chain.length());
    }

    #[test]
    fn fabrik_and_ccd_reach_all_that_the_lengths_of_the_bones_allow(
        bones in prop_oneof![
            limb().prop_map(|(chain, _)| chain),
            any_chain(),
            // Equal bones in a flat zigzag, whose odd ones are parallel.
            (2..9usize, 0.0..2.0f32).prop_map(|(count, lean)| {
                chain_from((0..count).map(|bone| Vec3::new(1.0, [lean, -lean][bone % 2], 0.0)), None)
            }),
        ],
        direction in vector(1.0),
    ) {
        let longest = bones.points().windows(2).map(|bone| bone[0].distance(bone[1])).fold(0.0, f32::max);
        let (least, length) = ((2.0 * longest - bones.length()).max(0.0), bones.length());
        for method in [Method::Fabrik, Method::Ccd] {
            let chain = bones.clone().with_method(method).unwrap();
            let mut points = chain.points().to_vec();
            for step in 0..=50 {
                let goal = direction.normalize_or(Vec3::X) * (least + (length - least) * step as f32 / 50.0);
                let status = chain.solve(goal, &mut points).status;
                let miss = points[points.len() - 1].distance(goal);
                prop_assert!(status == Status::Reached && miss <= 1.1e-4 * length, "{method:?} misses by {miss} at step {step}");
            }
        }
    }

    #[test]
    fn small_moves_of_the_goal_give_small_moves_of_the_chain((chain, least) in limb(), swing in vector(1.0)) {
        let at = |step: u32| {
            let reach = least + 0.03 + (0.96 - least) * step as f32 / 500.0;
            let mut points = chain.points().to_vec();
            chain.solve(Quat::from_scaled_axis(swing * reach) * Vec3::X * reach * chain.length(), &mut points);
            points
        };
        for step in 0..500 {
            let moved = at(step).iter().zip(at(step + 1)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
            prop_assert!(moved < 0.02 * chain.length(), "{} at step {step}", moved / chain.length());
        }
    }

    #[test]
    fn a_goal_that_the_rest_shape_meets_changes_nothing((chain, _) in limb()) {
        let mut points = chain.points().to_vec();
        chain.solve(points[points.len() - 1], &mut points);
        prop_assert!(points.iter().zip(chain.points()).all(|(a, b)| a.distance(*b) < 1e-5 * chain.length()));
    }

    #[test]
    fn a_batch_of_goals_gives_the_bits_of_each_alone(chain in any_chain(), goals in prop::collection::vec(wild_vector(), 0..20)) {
        let bones = chain.points().len() - 1;
        let (mut points, mut turns) = (chain.points().repeat(goals.len()), vec![Quat::NAN; bones * goals.len()]);
        let mut outcomes = vec![Default::default(); goals.len()];
        chain.solve_batch(&goals, &mut points, &mut outcomes);
        chain.rotations_batch(&points, &outcomes, &mut turns);
        for (&goal, batched) in goals.iter().zip(outcomes.iter().zip(points.chunks(bones + 1)).zip(turns.chunks(bones))) {
            let (mut points, mut turns) = (chain.points().to_vec(), vec![Quat::NAN; bones]);
            let outcome = chain.solve(goal, &mut points);
            chain.rotations(&points, outcome.bend_normal, &mut turns);
            prop_assert_eq!(format!("{batched:?}"), format!("{:?}", ((outcome, points), turns)));
        }
    }

    #[test]
    fn a_batch_of_limbs_gives_the_bits_of_each_alone(limbs in prop::collection::vec(
        (prop::array::uniform3(vector(1.0)), wild_vector(), wild_vector()), 0..20
    )) {
        let limbs: Vec<_> = limbs.into_iter().map(|(points, hinge, goal)| TwoBone::new(points, hinge, goal)).collect();
        let mut solutions = vec![TwoBoneSolution::default(); limbs.len()];
        TwoBone::solve_batch(&limbs, &mut solutions);
        for (limb, solution) in limbs.iter().zip(solutions) {
            prop_assert_eq!(format!("{solution:?}"), format!("{:?}", limb.solve()));
            let ([root, middle, end], [upper, lower]) = (limb.points, solution.turns);
            let miss = (root + upper * (middle - root) + lower * (end - middle)).distance(limb.goal);
            prop_assert!(!(0.0..10.0).contains(&limb.goal.length()) || (miss - solution.outcome.shortfall).abs() < 2e-4);
        }
    }
}
