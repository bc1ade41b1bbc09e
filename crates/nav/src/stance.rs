//! Rests a ball on the level. The bake places its cells this way, and a path its points.

use glam::Vec3;
use legwork_surface::{Hit, Part, Surface};

use crate::volume::MEASURED_HEIGHTS;

/// The share of its radius that must be empty for a ball to count as fitting.
pub(crate) const FIT: f32 = 0.97;
/// Casts leave a surface by this share of the height, so as to miss it and any film on it that a ball ignores.
pub(crate) const LIFT: f32 = 0.035;
/// Enough for a corner of three faces, and a lowering or two.
const MOST_MOVES: usize = 7;
/// An obstacle whose direction has a cosine below this with `up` is overhead, and is ducked under.
const OVERHEAD: f32 = -0.15;
/// Two pushes whose cosine is below this come from facing walls, with no room for the whole ball.
const FACING: f32 = -0.5;
/// A surface whose direction has a cosine above this with the expected `up` is the one underfoot.
const UNDERFOOT: f32 = 0.5;

/// An empty ball that touches the level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub surface: Vec3,
    /// From `surface` towards the centre.
    pub up: Vec3,
    pub radius: f32,
    pub part: Part,
}

impl Stance {
    /// The ball around `centre` that touches `hit`, the level's nearest point.
    pub fn touching(hit: &Hit, centre: Vec3) -> Self {
        // Very near a face, the direction to the point is mostly rounding.
        let away = (centre - hit.point).normalize_or(hit.normal);
        let is_on_face = hit.distance <= 1e-5 * centre.abs().max_element() || away.dot(hit.normal) > 0.9999;
        Self {
            surface: hit.point,
            up: if is_on_face { hit.normal } else { away },
            radius: hit.distance,
            part: hit.part,
        }
    }

    pub fn centre(&self) -> Vec3 {
        self.surface + self.up * self.radius
    }

    pub fn is_underfoot(&self, up: Vec3) -> bool {
        self.up.dot(up) > UNDERFOOT
    }

    /// Where a ball around `centre` touches down on the side opposite `up`, though a wall or roof be as near.
    pub fn below(level: &impl Surface, centre: Vec3, up: Vec3, clearance: f32) -> Option<Self> {
        let lowered = centre - up * (0.5 * clearance);
        level.nearest(lowered, f32::INFINITY).map(|hit| Self::touching(&hit, lowered))
    }

    /// The free height over the surface, up to a few times `height`.
    pub fn headroom(&self, level: &impl Surface, height: f32) -> f32 {
        let (lift, most) = (LIFT * height, MEASURED_HEIGHTS * height);
        level
            .cast(self.surface + self.up * lift, self.surface + self.up * most)
            .map_or(most, |hit| hit.distance + lift)
    }

    /// Grows the ball to `wanted`: away from walls, and less under a roof. Returns it with its headroom, or
    /// `None` if it ends up smaller than `least`. It never passes through a face.
    pub fn grown(mut self, level: &impl Surface, wanted: f32, least: f32) -> Option<(Self, f32)> {
        let mut headroom = self.headroom(level, wanted);
        let (mut allowed, mut last_push) = (wanted, Vec3::ZERO);
        for _ in 0..MOST_MOVES {
            self.radius = allowed.min(0.5 * headroom);
            if self.radius < least {
                return None;
            }
            let centre = self.centre();
            let Some(hit) = level.nearest(centre, FIT * self.radius) else {
                return Some((self, headroom));
            };
            let away = Self::touching(&hit, centre).up;
            if away.dot(self.up) < OVERHEAD {
                // The ball through the obstacle that still touches the same point.
                let to_obstacle = hit.point - self.surface;
                allowed = to_obstacle.length_squared() / (2.0 * to_obstacle.dot(self.up));
                continue;
            }
            let mut push = self.radius - hit.distance;
            if away.dot(last_push) < FACING {
                push *= 0.5;
                allowed = self.radius - push;
            }
            let is_blocked = || level.cast(centre, centre + away * push).is_some();
            if hit.distance < LIFT * wanted || (push > hit.distance && is_blocked()) {
                return None;
            }
            last_push = away;
            self = Self::below(
                level,
                centre + away * push,
                self.up,
                self.radius.min(2.0 * (hit.distance + push)),
            )?;
            headroom = self.headroom(level, wanted);
        }
        None
    }
}
