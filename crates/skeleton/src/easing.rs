//! The one curve that all of legwork's crates fade with.

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lesser.
#[inline]
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    eased((value - from) / (to - from))
}

/// Rises smoothly from 0 to 1 as `share` does.
#[inline]
pub fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
