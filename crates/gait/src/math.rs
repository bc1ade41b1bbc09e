//! Small curves and turns that several modules share.

use glam::{Quat, Vec3};

/// The share of a gap that closes in `dt` with time constant `lag`. Stable at any step.
pub(crate) fn closing(dt: f32, lag: f32) -> f32 {
    dt / (dt + lag)
}

/// The sine of so many whole turns, within 0.002, with no trigonometry.
pub(crate) fn wave(turns: f32) -> f32 {
    // Through an integer, since flooring a float is a call on some processors. Turns are never far below zero.
    let within = turns + 8.5 - (turns + 8.5) as i32 as f32 - 0.5;
    let parabola = 8.0 * within * (1.0 - 2.0 * within.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

/// The turn by a rotation vector. Within 1% up to half a radian, and needs no trigonometry.
pub(crate) fn small_turn(vector: Vec3) -> Quat {
    rough_turn(vector).normalize()
}

/// The same, not of unit length.
pub(crate) fn rough_turn(vector: Vec3) -> Quat {
    let half = vector * (0.5 + vector.length_squared() * (1.0 / 24.0));
    Quat::from_xyzw(half.x, half.y, half.z, 1.0)
}

/// The orientation with that up whose +Z is nearest to `heading`.
pub(crate) fn upright(up: Vec3, heading: Vec3) -> Quat {
    let forward =
        heading.reject_from_normalized(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3(&glam::Mat3::from_cols(up.cross(forward), up, forward)).normalize()
}

/// The orientation whose +Y is along the last bone of a chain and whose +X is nearest to `normal`.
pub(crate) fn last_bone_axes(points: &[Vec3], normal: Vec3) -> Option<Quat> {
    let [.., start, end] = points else { return None };
    let along = (end - start).try_normalize()?;
    let across = normal.reject_from_normalized(along).try_normalize()?;
    Some(Quat::from_rotation_axes(across, along, across.cross(along)))
}

/// The point of a segment nearest to `point`.
pub(crate) fn nearest_on(segment: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = segment[1] - segment[0];
    let share = (point - segment[0]).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    segment[0] + along * share.clamp(0.0, 1.0)
}

/// The nearest pair of points, one on each segment.
pub(crate) fn nearest_between(a: [Vec3; 2], b: [Vec3; 2]) -> [Vec3; 2] {
    let (u, v, w) = (a[1] - a[0], b[1] - b[0], a[0] - b[0]);
    let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
    let share = (uv * v.dot(w) - vv * u.dot(w)) / (uu * vv - uv * uv).max(f32::MIN_POSITIVE);
    let on_b = nearest_on(b, a[0] + u * share.clamp(0.0, 1.0));
    [nearest_on(a, on_b), on_b]
}

/// A value that follows its target with a little overshoot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spring {
    pub value: Vec3,
    velocity: Vec3,
}

impl Spring {
    /// Below 1, so that weight shows as one small overshoot.
    const DAMPING: f32 = 0.7;

    /// An implicit step, stable at any `dt`. `rate` is the natural frequency in radians a second.
    pub fn stepped(self, target: Vec3, rate: f32, dt: f32) -> Self {
        let step = rate * dt;
        let pulled = self.velocity + (target - self.value) * (rate * step);
        let velocity = pulled / (1.0 + 2.0 * Self::DAMPING * step + step * step);
        Self { value: self.value + velocity * dt, velocity }
    }

    /// Where it was a short `time` ago.
    pub fn before(self, time: f32) -> Vec3 {
        self.value - self.velocity * time
    }

    /// Part of the way to `other`, with only that part of its speed.
    pub fn part_way(self, other: Self, share: f32) -> Self {
        Self { value: self.value.lerp(other.value, share), velocity: other.velocity * share }
    }
}
