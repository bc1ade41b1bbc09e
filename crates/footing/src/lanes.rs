//! Actors side by side in SIMD lanes, and the ways in and out of those. One lane is a plain `f32`.

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Lane, Rotation, Vector, WIDEST};
use legwork_posture::Posture;
use legwork_skeleton::Frame;
use legwork_surface::Clearing;

use crate::Pins;
use crate::footing::Held;

/// One actor's arguments to [`Footing::apply`](crate::Footing::apply).
#[derive(Debug)]
#[doc(hidden)]
pub struct Job<'a> {
    pub pins: &'a mut Pins,
    /// Of its ground, or the default.
    pub clearing: Clearing,
    pub root: Frame,
    pub dt: f32,
    pub posture: &'a mut Posture,
}

/// A rigid frame in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Frames<L> {
    pub position: Vector<L>,
    pub rotation: Rotation<L>,
}

impl<L: Lane> Frames<L> {
    #[inline(always)]
    pub fn gather(zero: L, frame: impl Fn(usize) -> Frame) -> Self {
        Self {
            position: Vector::gather(zero, |lane| frame(lane).position),
            rotation: Rotation::gather(zero, |lane| frame(lane).rotation),
        }
    }
}

/// As many actors as there are lanes, or fewer. Spare lanes work on the last again, and are written nowhere.
pub(crate) struct Group<'a, 'b, L> {
    pub jobs: &'a mut [Job<'b>],
    /// Whether each lane is written.
    pub writes: [bool; WIDEST],
    pub zero: L,
    pub root: Frames<L>,
    pub up: Vector<L>,
    pub dt: L,
}

impl<'a, 'b, L: Lane> Group<'a, 'b, L> {
    #[inline(always)]
    pub fn new(zero: L, jobs: &'a mut [Job<'b>]) -> Self {
        let job = |lane: usize| &jobs[lane.min(jobs.len() - 1)];
        let (root, dt) =
            (Frames::gather(zero, |lane| job(lane).root), zero.gather(|lane| job(lane).dt).floored(0.0));
        let up = root.rotation.rotate(Vector::splat(zero, Vec3::Y));
        Self { jobs, writes: [true; WIDEST], zero, root, up, dt }
    }

    #[inline(always)]
    pub fn index(&self, lane: usize) -> usize {
        lane.min(self.jobs.len() - 1)
    }

    #[inline(always)]
    pub fn job(&self, lane: usize) -> &Job<'b> {
        &self.jobs[self.index(lane)]
    }

    #[inline(always)]
    pub fn held(&self, lane: usize, leg: usize) -> &Held {
        &self.job(lane).pins.legs[leg]
    }

    /// Hands each job its lane of four numbers.
    #[inline(always)]
    pub fn set(&mut self, numbers: [L; 4], put: impl Fn(&mut Job<'b>, [f32; 4])) {
        L::scatter4(
            numbers,
            #[inline(always)]
            |lane, numbers| {
                if let Some(job) = self.jobs.get_mut(lane).filter(|_| self.writes[lane]) {
                    put(job, numbers);
                }
            },
        );
    }

    #[inline(always)]
    pub fn set_vectors(
        &mut self,
        Vector { x, y, z }: Vector<L>,
        place: impl for<'c> Fn(&'c mut Job<'b>) -> &'c mut Vec3,
    ) {
        self.set(
            [x, y, z, z],
            #[inline(always)]
            |job, [x, y, z, _]| *place(job) = Vec3::new(x, y, z),
        );
    }

    #[inline(always)]
    pub fn set_rotations(
        &mut self,
        Rotation { xyz, w }: Rotation<L>,
        place: impl for<'c> Fn(&'c mut Job<'b>) -> &'c mut Quat,
    ) {
        self.set(
            [xyz.x, xyz.y, xyz.z, w],
            #[inline(always)]
            |job, parts| *place(job) = Quat::from_array(parts),
        );
    }
}

/// The shortest turn between two directions, exact for small turns, which glam's rounds away. None
/// if they are opposite or have no length.
#[inline(always)]
pub(crate) fn arc<L: Lane>(from: Vector<L>, to: Vector<L>) -> Rotation<L> {
    Rotation { xyz: from.cross(to), w: from.length() * to.length() + from.dot(to) }.normalize()
}
