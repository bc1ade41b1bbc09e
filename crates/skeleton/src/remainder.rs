//! Small steps far from the origin, by compensated summation (Kahan 1965).

use glam::Vec3;

/// What rounding has taken from a position's steps so far. Nine kilometres out an `f32` moves by whole
/// millimetres, and a slow body would otherwise stand still or race.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Remainder(Vec3);

impl Remainder {
    /// `position` after `step`, and after what earlier steps lost.
    #[inline]
    pub fn add(&mut self, position: Vec3, step: Vec3) -> Vec3 {
        let owed = step + self.0;
        let moved = position + owed;
        self.0 = if moved.is_finite() { owed - (moved - position) } else { Vec3::ZERO };
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_too_small_to_round_to_anything_still_add_up() {
        let mut remainder = Remainder::default();
        let end = (0..10_000).fold(Vec3::X * 9000.0, |place, _| remainder.add(place, Vec3::X * 1e-4));
        assert!((end.x - 9001.0).abs() < 2e-3, "{end}");
    }
}
