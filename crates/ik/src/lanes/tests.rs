//! Every level gives the same bits, and they are the right ones.

use super::*;
use glam::{Quat, Vec3};
use proptest::prelude::*;

struct Everything([[f32; 4]; WIDEST]);

impl Kernel for Everything {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) -> Vec<u32> {
        let mut bits = Vec::new();
        for rows in self.0.chunks_exact(L::WIDTH) {
            let [a, b, c, d] = zero.gather4(|lane| rows[lane]);
            let (sin, cos) = sin_cos(a);
            let unit = Vector::new(a, b, c).normalize_or(Vector::splat(zero, Vec3::Y));
            let turn = Rotation::from_arc(unit, -unit, unit) * Rotation::from_axis_angle(unit, d);
            let columns = [sin / cos, atan2(a, b), a.min(b).max(c), turn.rotate(unit.any_square()).x];
            L::scatter4(columns, |_, row| {
                bits.extend(row.map(|value| if value.is_nan() { u32::MAX } else { value.to_bits() }));
            });
        }
        bits
    }
}

proptest! {
    #[test]
    fn every_level_agrees(rows in prop::array::uniform8(prop::array::uniform4(prop_oneof![
        -9.0..9.0f32, prop::num::f32::ANY, Just(0.0), Just(-0.0)
    ]))) {
        let [scalar, baseline, best] = [SimdLevel::Scalar, SimdLevel::Baseline, SimdLevel::Best].map(|level| level.run(Everything(rows)));
        prop_assert_eq!(&scalar, &baseline);
        prop_assert_eq!(&scalar, &best);
    }

    #[test]
    fn rotations_agree_with_glam(a in prop::array::uniform3(-2.0..2.0f32), b in prop::array::uniform3(-2.0..2.0f32)) {
        let (a, b) = (Vec3::from(a), Vec3::from(b));
        let (first, second) = (Quat::from_scaled_axis(a), Quat::from_scaled_axis(b));
        let turned: Vec3 = (Rotation::from(first) * Rotation::from(second)).rotate(b.into()).into();
        prop_assert!(turned.abs_diff_eq(first * second * b, 1e-5));
        let (from, to) = (a.normalize_or(Vec3::X), b.normalize_or(Vec3::Y));
        let arc: Quat = Rotation::from_arc(from.into(), to.into(), Vec3::Z.into()).into();
        prop_assert!((arc * from).abs_diff_eq(to, 1e-4));
    }
}

#[test]
fn trigonometry_is_as_exact_as_it_says() {
    for step in -20_000..20_000 {
        let angle = step as f32 * 0.005;
        let (sin, cos) = sin_cos(angle);
        let (true_sin, true_cos) = libm::sincos(angle.into());
        assert!(
            (f64::from(sin) - true_sin).abs() < 3e-7 && (f64::from(cos) - true_cos).abs() < 3e-7,
            "{angle}"
        );
        assert!((f64::from(atan2(sin, cos)) - libm::atan2(sin.into(), cos.into())).abs() < 5e-7, "{angle}");
    }
    assert_eq!((sin_cos(0.0), atan2(0.0, 0.0)), ((0.0, 1.0), 0.0));
}

#[test]
fn decay_is_the_exponential_and_exact_at_its_ends() {
    assert_eq!([0.0, 1e6, f32::INFINITY].map(decay), [1.0, 0.0, 0.0]);
    for lags in (0..3000).map(|step| step as f32 / 100.0) {
        assert!((decay(lags) - libm::expf(-lags)).abs() < 3e-5, "{lags}");
    }
}
