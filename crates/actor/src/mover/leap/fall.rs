//! Where a body that falls comes down: a ball is swept along its arc, and glances off what it cannot stand on.

use glam::Vec3;
use legwork_nav::{Agent, Spot};
use legwork_surface::{Hit, Level, Surface};

use crate::mover::keys::Key;

// Lengths are in leg lengths, and speeds in those a beat.
/// The radius of the ball, and how far it moves at a time near the level.
const BALL: (f32, f32) = (0.35, 0.12);
/// The speed with which it comes off what it glances, so that it need not be deflected in every step.
const REBOUND: f32 = 0.2;
/// After so many glances it is wedged, and stands where it is.
const MOST_GLANCES: usize = 48;
/// Bounds the work of a fall down a shaft that it all but touches, at about a thousand leg lengths.
const MOST_STEPS: usize = 20_000;
/// How far under the level a body with nothing below it stops. It is out of sight, and its numbers stay finite.
const ABYSS: f32 = 100.0;
/// The heights of the normals of ground that anything can land on, and that a climber which drops on it can.
const LEVEL: f32 = 0.97;
const STEEP: f32 = 0.3;
/// A climber that meets a steeper face faster than this takes hold of it.
const CLINGING: f32 = 0.9;
/// One that catches an edge lands this far in from it.
const INWARDS: f32 = 0.35;

pub(super) struct Fall {
    /// From the start to the last glance. From there it falls freely.
    pub keys: Vec<Key>,
    /// Where that ends, and on what; `None` with nothing below.
    pub end: Key,
    pub ground: Option<Spot>,
}

impl Fall {
    /// Of hips that start at `start`, for a body of this `size`.
    pub fn trace(level: &Level, agent: &Agent, start: Key, (size, gravity): (f32, f32)) -> Self {
        let (radius, pace, pull) = (BALL.0 * size, (size * gravity).sqrt(), Vec3::NEG_Y * gravity);
        let bottom = level.bounds().map_or(start.position.y, |(least, _)| least.y) - ABYSS * size;
        let (mut keys, mut now, mut step) = (vec![start], start, 0.0_f32);
        for _ in 0..MOST_STEPS {
            if now.position.y <= bottom {
                break;
            }
            let least = BALL.1 * size / now.velocity.length().max(0.5 * pace);
            let (rising, height) = (now.velocity.y, now.position.y - bottom);
            let to_bottom = (rising + (rising * rising + 2.0 * gravity * height).sqrt()) / gravity;
            step = step.min(to_bottom).max(least);
            let next = now.after(step, pull);
            let sag = gravity * step * step / 8.0;
            if level.nearest_to_segment(now.position, next.position, radius + sag).is_none() {
                (now, step) = (next, 2.0 * step);
                continue;
            }
            if step > least {
                step *= 0.5;
                continue;
            }
            now = next;
            // A wall beside it may be nearer than the floor that it has come to.
            let below = level.cast(now.position, now.position - Vec3::Y * radius);
            let Some(hit) = below.or_else(|| level.nearest(now.position, radius)) else { continue };
            let away = (now.position - hit.point).normalize_or(hit.normal);
            let closing = -now.velocity.dot(away);
            if closing <= 0.0 {
                continue;
            }
            let holds = level.grips(hit.part) && agent.max_slope.is_none_or(|it| away.y >= libm::cosf(it));
            let lands = away.y > LEVEL || (holds && (away.y > STEEP || closing > CLINGING * pace));
            if lands || keys.len() > 2 * MOST_GLANCES {
                return Self { keys, end: now, ground: Some(spot_by(level, &hit, away, size)) };
            }
            keys.push(now);
            now.velocity += away * (closing + REBOUND * pace);
            keys.push(now);
        }
        Self { keys, end: now, ground: None }
    }
}

/// Where to stand, for a ball that touches the level at `hit` from the side `away`.
fn spot_by(level: &Level, hit: &Hit, away: Vec3, size: f32) -> Spot {
    let is_edge = away.dot(hit.normal) < 0.999;
    let inside = hit.point - away.with_y(0.0).normalize_or_zero() * (INWARDS * size);
    let reach = Vec3::Y * (INWARDS * size);
    let top = is_edge.then(|| level.cast(inside + reach, inside - reach)).flatten().unwrap_or(*hit);
    Spot::new(top.point, top.normal)
}
