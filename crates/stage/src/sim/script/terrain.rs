//! Where actors that only play are put. They need no nav volume, nor even a level.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use legwork_surface::{Hit, Level, Surface};

use crate::load::Role;

/// The cosine of the steepest ground that a player is placed on: 45 degrees.
const STEEPEST: f32 = 0.707;
/// The golden ratio's fraction. Its multiples never bunch, as shares of a turn or of a loop.
const GOLDEN: f64 = 0.618_033_988_749_894_9;
/// How many places a member tries before it gives up and starts at `at`.
const MOST_TRIES: usize = 64;

/// Where a body of one size can be put. With no level, that is the plane y = 0.
pub(in crate::sim) struct Terrain<'a> {
    level: Option<&'a Level>,
    leg_length: f32,
}

impl<'a> Terrain<'a> {
    pub fn of(level: &'a Level, role: &Role) -> Self {
        Self { level: level.bounds().map(|_| level), leg_length: role.leg_length }
    }

    /// The place of one of `count`, within `radius` of `centre`. The seeds are those of them all, and its own.
    pub fn seat(&self, centre: Vec3, radius: f32, (slot, count): (usize, usize), seeds: [u64; 2]) -> Vec3 {
        let [mut shared, mut random] = seeds.map(fastrand::Rng::with_seed);
        // A sunflower's seeds are evenly spaced. One with no ground under it is thrown again.
        let seeded =
            ((slot as f32 + 0.5) / count as f32, (shared.f64() + slot as f64 * GOLDEN).fract() as f32);
        let thrown = std::iter::repeat_with(|| (random.f32(), random.f32()));
        let place = std::iter::once(seeded).chain(thrown).take(MOST_TRIES).find_map(|(area, turn)| {
            let offset = Vec2::from_angle(turn * TAU) * radius * area.sqrt();
            self.beside(centre, Vec3::new(offset.x, 0.0, offset.y))
        });
        place.unwrap_or(centre)
    }

    /// The nearest point of the level, or the ground below it if that is on a wall.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let found = self.level.and_then(|level| Some((level, level.nearest(point, f32::INFINITY)?)));
        let Some((level, hit)) = found else { return point.with_y(0.0) };
        if hit.normal.y.abs() >= STEEPEST {
            return hit.point;
        }
        let clear = hit.point + hit.normal * 0.5 * self.leg_length;
        let bottom = level.bounds().map_or(clear.y, |(least, _)| least.y) - self.leg_length;
        level.cast(clear, clear.with_y(bottom)).map_or(hit.point, |below| below.point)
    }

    /// The ground at a level `offset` from `centre`, if there is any that is not too steep.
    fn beside(&self, centre: Vec3, offset: Vec3) -> Option<Vec3> {
        let Some(level) = self.level else { return Some(centre + offset) };
        let (eye, slope) = (Vec3::Y * self.leg_length, Vec3::Y * offset.length());
        let target = centre + offset;
        // In plain sight it is under the same roof; behind a hill or a block it is on top.
        let top = target + eye + slope * f32::from(level.cast(centre + eye, target + eye).is_some());
        level
            .cast(top, target - eye - slope)
            .filter(|hit| hit.normal.y >= STEEPEST)
            .map(|Hit { point, .. }| point)
    }
}
