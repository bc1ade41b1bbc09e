//! A course through space, as a cubic Hermite spline. A free fall is one span of it exactly.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub time: f32,
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Key {
    pub fn at_rest(time: f32, position: Vec3) -> Self {
        Self { time, position, velocity: Vec3::ZERO }
    }

    /// After `seconds` at a steady acceleration.
    pub fn after(self, seconds: f32, acceleration: Vec3) -> Self {
        Self {
            time: self.time + seconds,
            position: self.position + (self.velocity + acceleration * (0.5 * seconds)) * seconds,
            velocity: self.velocity + acceleration * seconds,
        }
    }
}

/// The course at `time`. There must be a key, and they must be in order; two at one time are an impact. Past the
/// last it coasts.
pub(super) fn sample(keys: &[Key], time: f32) -> Key {
    let Some([from, to]) = keys.array_windows().find(|[from, to]| time < to.time && from.time < to.time)
    else {
        let last = keys[keys.len() - 1];
        return last.after(time - last.time, Vec3::ZERO);
    };
    let (span, since) = (to.time - from.time, time - from.time);
    let mean = (to.position - from.position) / span;
    let square = (3.0 * mean - 2.0 * from.velocity - to.velocity) / span;
    let cube = (from.velocity + to.velocity - 2.0 * mean) / (span * span);
    Key {
        time,
        position: from.position + (from.velocity + (square + cube * since) * since) * since,
        velocity: from.velocity + (2.0 * square + 3.0 * cube * since) * since,
    }
}
