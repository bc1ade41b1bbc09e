//! A drive's coming course, worked out a few times a second and read many times a frame.

use legwork_skeleton::Frame;

use crate::drive::Drive;

/// In seconds: the time between two of its places, and that after which it is out of date.
const INTERVAL: f32 = 0.2;
const LIFE: f32 = 0.06;
/// They reach past the middle of the next stance of a slow walk.
const PLACES: usize = 9;

#[derive(Clone, Debug)]
pub(crate) struct Outlook {
    places: [Frame; PLACES],
    age: f32,
}

impl Outlook {
    /// That of a body that stands, and out of date.
    pub const NONE: Self = Self { places: [Frame::IDENTITY; PLACES], age: LIFE };

    pub fn of(drive: &Drive) -> Self {
        Self { places: drive.course(INTERVAL), age: 0.0 }
    }

    /// Runs on by `dt` seconds, and tells if it is now out of date.
    pub fn ages(&mut self, dt: f32) -> bool {
        self.age += dt;
        self.age >= LIFE
    }

    /// Where a root that is now at `root` will be in so many seconds.
    #[inline(always)]
    pub fn ahead(&self, root: Frame) -> impl Fn(f32) -> Frame {
        let origin = root * self.at(0.0).inverse();
        move |time| origin * self.at(time.max(0.0))
    }

    /// The mean speed between two times from now.
    pub fn speed(&self, from: f32, to: f32) -> f32 {
        self.at(from).position.distance(self.at(to).position) / (to - from)
    }

    /// Past the last place it goes straight on.
    #[inline(always)]
    fn at(&self, time: f32) -> Frame {
        let at = (self.age + time) / INTERVAL;
        let first = (at as usize).min(PLACES - 2);
        let (from, to, share) = (self.places[first], self.places[first + 1], at - first as f32);
        Frame::new(from.position.lerp(to.position, share), from.rotation.lerp(to.rotation, share.min(1.0)))
    }
}
