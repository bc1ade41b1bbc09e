//! Actors that play clips. They need no nav volume, nor even a level.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use legwork_actor::Player;
use legwork_footing::Ground;
use legwork_scene as scene;
use legwork_skeleton::Frame;
use legwork_surface::{Hit, Level, Surface};

use super::part::Part;
use super::spawn::{in_level, scatter_radius, seed_for};
use super::{Performer, Workers};
use crate::error::Result;
use crate::load::Assets;

/// The cosine of the steepest ground that a player is placed on: 45 degrees.
const STEEPEST: f32 = 0.707;
/// The golden ratio's fraction. Its multiples never bunch, as shares of a turn or of a loop.
const GOLDEN: f64 = 0.618_033_988_749_894_9;
/// How many places a member tries before it gives up and starts at `at`.
const MOST_TRIES: usize = 64;

/// Poses each actor of an entry in its first place.
pub(super) fn troupe(
    entry: &scene::Actor,
    parts: &[Part<'_>],
    assets: &Assets,
    workers: &Workers,
) -> Result<Vec<Performer>> {
    let role = assets.role_of(entry);
    let level = Some(&*assets.level).filter(|_| !assets.scene.level.is_empty());
    let ground = Terrain { level, leg_length: role.leg_length };
    let centre = ground.nearest(in_level(entry.at, assets));
    let (count, radius) = (entry.count.unwrap_or(1), scatter_radius(entry, role));
    let mut random = fastrand::Rng::with_seed(seed_for(assets, "spread", &entry.name));
    let first_turn = random.f64();
    let facing = Quat::from_rotation_y(entry.facing as f32);
    workers.try_map(parts.iter().zip(phases(entry, assets)), |(part, phase)| {
        let (index, routine) = (part.slot, part.plays());
        let mut random = fastrand::Rng::with_seed(seed_for(assets, "actor", &part.name));
        let place = radius.and_then(|radius| {
            // A sunflower's seeds are evenly spaced. One with no ground under it is thrown again.
            let seeded =
                ((index as f32 + 0.5) / count as f32, (first_turn + index as f64 * GOLDEN).fract() as f32);
            let thrown = std::iter::repeat_with(|| (random.f32(), random.f32()));
            std::iter::once(seeded).chain(thrown).take(MOST_TRIES).find_map(|(area, turn)| {
                let offset = Vec2::from_angle(turn * TAU) * radius * area.sqrt();
                ground.beside(centre, Vec3::new(offset.x, 0.0, offset.y))
            })
        });
        let (root, scratch) = (Frame::new(place.unwrap_or(centre), facing), &mut workers.bench().stepping);
        let player = Player::new(routine.clone(), root, phase, ground_of(level), scratch);
        Ok(Performer::Player(Box::new(player), level.map(|_| assets.level.clone())))
    })
}

/// How far into its loops each actor of an entry begins. Each member of a crowd has a slot of the loop,
/// so that no two are in step, and neighbours get slots far apart.
pub(super) fn phases(entry: &scene::Actor, assets: &Assets) -> Vec<f64> {
    let Some(count) = entry.count else { return vec![0.0] };
    let (first, stride) =
        (fastrand::Rng::with_seed(seed_for(assets, "phase", &entry.name)).f64(), stride_through(count));
    (0..count).map(|index| (first + (index * stride % count) as f64 / count as f64).fract()).collect()
}

pub(super) fn ground_of(level: Option<&Level>) -> Ground<'_> {
    level.map_or(Ground::Flat, |level| Ground::Surface(level))
}

/// A step of about 0.4 of `count` that visits every slot once. The golden share would not do: it is
/// already a member's bearing from the centre, and the crowd would step in spokes.
fn stride_through(count: usize) -> usize {
    fn divisor(a: usize, b: usize) -> usize {
        if b == 0 { a } else { divisor(b, a % b) }
    }
    let about = (count as f64 * (std::f64::consts::SQRT_2 - 1.0)) as usize;
    (about..count).find(|&step| divisor(count, step) == 1).unwrap_or(1)
}

/// Where a body of one size can be put. With no level, that is the plane y = 0.
struct Terrain<'a> {
    level: Option<&'a Level>,
    leg_length: f32,
}

impl Terrain<'_> {
    /// The nearest point of the level, or the ground below it if that is on a wall.
    fn nearest(&self, point: Vec3) -> Vec3 {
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
