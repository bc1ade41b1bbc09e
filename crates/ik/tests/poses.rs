//! The shapes that each method gives. Review a change with `cargo insta review`.

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Rotation, Vector};
use legwork_ik::{Chain, Method, PosedChain, Reach};

/// To a thousandth, which hides the last bits that glam's SIMD changes. Adding zero drops the sign of zero.
fn numbers(vector: Vec3) -> String {
    vector.to_array().map(|part| format!("{:7.3}", (part * 1e3).round() / 1e3 + 0.0)).concat()
}

/// A row of points for a goal near full reach, one close in, one to the side and one out of reach.
fn shapes(chain: &Chain) -> String {
    let goals = [[0.0, 0.1, 0.15], [0.05, 0.55, 0.0], [0.5, 0.45, -0.2], [0.0, -0.5, 1.0]];
    let row = |goal: [f32; 3]| {
        let mut points = chain.points().to_vec();
        let outcome = chain.solve(goal.into(), &mut points);
        let points: Vec<String> = points.into_iter().skip(1).map(numbers).collect();
        format!("{:8}{}", format!("{:?}", outcome.status), points.join("  |"))
    };
    goals.map(row).join("\n")
}

fn hind_leg() -> Chain {
    Chain::new(&[[0.0, 1.0, 0.0], [0.0, 0.7, 0.2], [0.02, 0.35, -0.1], [0.0, 0.0, 0.0]].map(Vec3::from))
        .unwrap()
}

#[test]
fn a_straight_leg_folds_towards_its_pole() {
    let leg = Chain::new(&[1.0, 0.45, 0.0].map(|height| Vec3::Y * height)).unwrap();
    insta::assert_snapshot!(shapes(&leg.with_pole(Vec3::new(0.0, 0.5, 1.0)).unwrap()));
}

#[test]
fn a_hind_leg_keeps_its_zigzag() {
    let by = |method| format!("{method:?}\n{}", shapes(&hind_leg().with_method(method).unwrap()));
    insta::assert_snapshot!([Method::Planar, Method::Fabrik, Method::Ccd].map(by).join("\n"));
}

#[test]
fn a_limited_knee_leaves_the_folding_to_the_hock() {
    insta::assert_snapshot!(shapes(&hind_leg().with_limit(1, 0.9..=1.4).unwrap()));
}

#[test]
fn offsets_match_a_solve_with_a_table_and_after_a_setting_drops_it() {
    let limited = hind_leg().with_table().with_limit(1, 0.9..=1.4).unwrap();
    for chain in [hind_leg(), hind_leg().with_table(), limited] {
        for step in 1..30 {
            let reach = Vec3::new(0.2, -1.0, 0.1) * 0.05 * step as f32;
            let (root, mut points, mut offsets) = (chain.points()[0], [Vec3::ZERO; 4], [Vec3::NAN; 4]);
            let outcome = chain.solve_in_plane(root + reach, Vec3::X, &mut points);
            assert!((chain.offsets(reach, Vec3::X, &mut offsets) - outcome.shortfall).abs() < 2e-4);
            for (point, offset) in points.into_iter().zip(offsets) {
                assert!(point.distance(root + offset) < 1e-4 * chain.length(), "{reach}");
            }
        }
    }
}

/// A chain at rest, with a goal.
struct AtRest<'a>(&'a Chain, Vec3);

impl PosedChain<f32> for AtRest<'_> {
    fn span(&self, bone: usize) -> Vector<f32> {
        (self.0.points()[bone + 1] - self.0.points()[bone]).into()
    }

    fn turn(&self, _: usize) -> Rotation<f32> {
        Quat::IDENTITY.into()
    }

    fn reach(&self) -> Reach<f32> {
        Reach {
            direction: self.1.into(),
            distance: self.1.length(),
            bend_normal: Vec3::new(1.0, 0.2, 0.4).into(),
        }
    }
}

#[test]
fn a_table_gives_the_turns_that_bending_does() {
    let (mut differs, chains) = (false, [hind_leg(), hind_leg().with_table()]);
    for step in 1..60 {
        let [bent, read] = chains.each_ref().map(|chain| {
            let (posed, mut turns) =
                (AtRest(chain, Vec3::new(0.3, -1.0, 0.4) * 0.02 * step as f32), Vec::new());
            chain.solve_lanes(&posed, 1.0, |_, turn| turns.push(Quat::from(turn)));
            turns
        });
        assert!(bent.iter().zip(&read).all(|(a, b)| a.abs_diff_eq(*b, 2e-4)), "{step}: {bent:?} {read:?}");
        differs |= bent != read;
    }
    assert!(differs, "the table is read");
}
