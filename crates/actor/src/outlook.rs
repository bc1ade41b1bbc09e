//! A drive's coming course, worked out a few times a second and read many times a frame.

use glam::{Quat, Vec2, Vec3Swizzles, vec2, vec3};
use legwork_skeleton::Frame;

use crate::drive::Drive;

/// In seconds: the time between two of its places, and that after which a walker's and a runner's are out of date.
const INTERVAL: f32 = 0.2;
const LIFE: (f32, f32) = (0.09, 0.06);
/// They reach past the middle of the next stance of a slow walk.
const PLACES: usize = 9;

/// An upright frame, seen from above. Both are complex numbers, so that a turn is one product.
#[derive(Clone, Copy, Debug)]
struct Place {
    /// Along Z and X.
    position: Vec2,
    /// Of half its turn about +Y.
    half_turn: Vec2,
}

impl From<Frame> for Place {
    fn from(Frame { position, rotation }: Frame) -> Self {
        Self { position: position.zx(), half_turn: vec2(rotation.w, rotation.y) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Outlook {
    places: [Place; PLACES],
    age: f32,
    life: f32,
}

impl Outlook {
    /// That of a body that stands, and out of date.
    pub const NONE: Self =
        Self { places: [Place { position: Vec2::ZERO, half_turn: Vec2::X }; PLACES], age: 0.0, life: 0.0 };

    pub fn of(drive: &Drive) -> Self {
        let life = if drive.is_brisk() { LIFE.1 } else { LIFE.0 };
        Self { places: drive.course(INTERVAL).map(Place::from), age: 0.0, life }
    }

    /// Runs on by `dt` seconds, and tells if it is now out of date.
    pub fn ages(&mut self, dt: f32) -> bool {
        self.age += dt;
        self.age >= self.life
    }

    /// Where a root that is now at `root` will be in so many seconds.
    #[inline(always)]
    pub fn ahead(&self, root: Frame) -> impl Fn(f32) -> Frame {
        let (own, now) = (Place::from(root), self.at(0.0));
        let half_turn = own.half_turn.rotate(now.half_turn * vec2(1.0, -1.0)).normalize_or(Vec2::X);
        let turn = half_turn.rotate(half_turn);
        move |time| {
            let then = self.at(time.max(0.0));
            let position = own.position + turn.rotate(then.position - now.position);
            let half_turn = half_turn.rotate(then.half_turn).normalize_or(Vec2::X);
            Frame::new(
                vec3(position.y, root.position.y, position.x),
                Quat::from_xyzw(0.0, half_turn.y, 0.0, half_turn.x),
            )
        }
    }

    /// The mean speed between two times from now.
    pub fn speed(&self, from: f32, to: f32) -> f32 {
        self.at(from).position.distance(self.at(to).position) / (to - from)
    }

    /// Past the last place it goes straight on. Its turn is short of unit length.
    #[inline(always)]
    fn at(&self, time: f32) -> Place {
        let at = (self.age + time) / INTERVAL;
        let first = (at as usize).min(PLACES - 2);
        let (from, to, share) = (self.places[first], self.places[first + 1], at - first as f32);
        Place {
            position: from.position.lerp(to.position, share),
            half_turn: from.half_turn.lerp(to.half_turn, share.min(1.0)),
        }
    }
}
