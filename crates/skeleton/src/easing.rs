//! Smoothstep, the curve of every fade in legwork. A weight that is driven by it keeps time with those fades.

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
