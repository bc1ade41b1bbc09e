//! Trigonometry and decay from plain arithmetic, so that they round alike on every platform and width.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::Lane;

/// 1.5 * 2^23: adding it leaves no bits for a fraction, which rounds to a whole number.
const ROUNDER: f32 = 12_582_912.0;

/// The first bits of pi, few enough that their small multiples are exact.
const PI_HEAD: f32 = 3.140_625;
const PI_TAIL: f32 = (std::f64::consts::PI - PI_HEAD as f64) as f32;

/// The sine and cosine of `angle`, in radians. Within 3e-7 for angles of up to 100.
#[cfg_attr(optimised, inline(always))]
pub fn sin_cos<L: Lane>(angle: L) -> (L, L) {
    let half_turns = (angle * FRAC_1_PI + ROUNDER) - ROUNDER;
    let x = (angle - half_turns * PI_HEAD) - half_turns * PI_TAIL;
    let odd = (half_turns - ((half_turns * 0.5 + ROUNDER) - ROUNDER) * 2.0).abs();
    let sign = odd * -2.0 + 1.0;
    // Taylor series, which are good enough this close to zero. Terms are paired to shorten the wait.
    let x2 = x * x;
    let x4 = x2 * x2;
    let sin_tail = (x2 * (1.0 / 120.0) - 1.0 / 6.0)
        + x4 * ((x2 * (1.0 / 362_880.0) - 1.0 / 5040.0) + x4 * (-1.0 / 39_916_800.0));
    let cos_tail = (x2 * (1.0 / 24.0) - 0.5)
        + x4 * ((x2 * (1.0 / 40_320.0) - 1.0 / 720.0)
            + x4 * (x2 * (1.0 / 479_001_600.0) - 1.0 / 3_628_800.0));
    ((x + x * x2 * sin_tail) * sign, (x2 * cos_tail + 1.0) * sign)
}

/// The angle of the point (`x`, `y`), from -pi to pi, within 5e-7. Zero at the origin.
#[cfg_attr(optimised, inline(always))]
pub fn atan2<L: Lane>(y: L, x: L) -> L {
    let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    // Past a sixteenth of a turn, measure from the diagonal, which keeps the series short.
    let near_diagonal = small.greater(large * (SQRT_2 - 1.0));
    let t = L::select(near_diagonal, small - large, small)
        / L::select(near_diagonal, small + large, large).floored(f32::MIN_POSITIVE);
    let t2 = t * t;
    let t4 = t2 * t2;
    let high = (t2 * (1.0 / 13.0) - 1.0 / 11.0) + t4 * (-1.0 / 15.0);
    let tail = (t2 * 0.2 - 1.0 / 3.0) + t4 * ((t2 * (1.0 / 9.0) - 1.0 / 7.0) + t4 * high);
    let angle = t + t * t2 * tail;
    let angle = L::select(near_diagonal, angle + FRAC_PI_4, angle);
    let angle = L::select(y.abs().greater(x.abs()), -angle + FRAC_PI_2, angle);
    let angle = L::select(x.below(0.0), -angle + PI, angle);
    L::select(y.below(0.0), -angle, angle)
}

/// What is left after so many time constants: `exp(-lags)` within 3e-5, for `lags` from 0. It is exactly 1 at 0.
#[cfg_attr(optimised, inline(always))]
pub fn decay<L: Lane>(lags: L) -> L {
    // The series for an eighth of it, squared three times.
    let x = lags * 0.125;
    let x2 = x * x;
    let eighth = (x + 1.0) + x2 * ((x * (1.0 / 6.0) + 0.5) + x2 * (1.0 / 24.0));
    let quarter = eighth * eighth;
    let half = quarter * quarter;
    (half * half).recip()
}
