//! A smooth curve through keys, which never overshoots one.

use glam::Vec3;

/// Keys in order of time.
#[derive(Default)]
pub(super) struct Curve(Vec<(f32, Vec3)>);

impl Curve {
    pub fn push(&mut self, time: f32, value: Vec3) {
        self.0.push((time, value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first and last keys hold. With none it is `default`.
    pub fn at(&self, time: f32, default: Vec3) -> Vec3 {
        let next = self.0.partition_point(|key| key.0 <= time);
        if next == 0 || next == self.0.len() {
            return self.0.get(next.saturating_sub(1)).map_or(default, |key| key.1);
        }
        let ((start, from), (end, to)) = (self.0[next - 1], self.0[next]);
        let (span, share) = (end - start, (time - start) / (end - start));
        let handles = [from + self.slope(next - 1) * (span / 3.0), to - self.slope(next) * (span / 3.0)];
        let middle = handles[0].lerp(handles[1], share);
        let (early, late) = (from.lerp(handles[0], share), handles[1].lerp(to, share));
        early.lerp(middle, share).lerp(middle.lerp(late, share), share)
    }

    /// The harmonic mean of the slopes on either side. It is level at the ends and where a value turns
    /// back, as an animator's clamped tangents are.
    fn slope(&self, key: usize) -> Vec3 {
        let Some(&[before, own, after]) = self.0.get(key.saturating_sub(1)..key + 2) else {
            return Vec3::ZERO;
        };
        let (into, out) = ((own.1 - before.1) / (own.0 - before.0), (after.1 - own.1) / (after.0 - own.0));
        let mean = 2.0 * into * out / (into + out);
        Vec3::select((into * out).cmpgt(Vec3::ZERO) & mean.is_finite_mask(), mean, Vec3::ZERO)
    }
}
