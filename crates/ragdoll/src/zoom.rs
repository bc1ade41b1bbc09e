//! Small bodies are simulated enlarged, since the solver's collision tests have tolerances of a fixed length.
//!
//! This is Froude scaling: under the same gravity, a body `n` times as large makes the same movements in `√n` times the time.

use glam::{Affine3A, Vec3};
use legwork_skeleton::Frame;
use legwork_surface::{Hit, Part, Surface};

/// In metres: the smallest body that the solver's tolerances suit.
pub(crate) const LEAST_USUAL_SIZE: f32 = 0.4;
/// Enough for a body of a tenth of a millimetre.
const GREATEST: f32 = 4096.0;

/// A power of four, so that lengths and times are converted without rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Zoom(pub f32);

impl Zoom {
    pub const NONE: Self = Self(1.0);

    /// The least that brings a body of `size` to a usual one.
    pub fn fitting(size: f32) -> Self {
        let mut zoom = 1.0;
        while zoom * size < LEAST_USUAL_SIZE && zoom < GREATEST {
            zoom *= 4.0;
        }
        Self(zoom)
    }

    /// What times and speeds are multiplied by.
    pub fn root(self) -> f32 {
        self.0.sqrt()
    }

    pub fn enlarge(self, frame: Frame) -> Frame {
        Frame::new(frame.position * self.0, frame.rotation)
    }

    pub fn shrink(self, frame: Frame) -> Frame {
        Frame::new(frame.position / self.0, frame.rotation)
    }
}

/// A level, enlarged.
#[derive(Clone, Copy)]
pub(crate) struct Enlarged<'a>(pub &'a (dyn Surface + Sync), pub Zoom);

impl Enlarged<'_> {
    fn hit(self, hit: Hit) -> Hit {
        Hit::new(hit.point * self.1.0, hit.normal, hit.distance * self.1.0, hit.part)
    }
}

impl Surface for Enlarged<'_> {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.0.cast(from / self.1.0, to / self.1.0).map(|hit| self.hit(hit))
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        self.0.nearest(point / self.1.0, within / self.1.0).map(|hit| self.hit(hit))
    }

    fn placement(&self, part: Part) -> Option<Affine3A> {
        self.0.placement(part).map(|it| Affine3A { translation: it.translation * self.1.0, ..it })
    }

    fn revision(&self) -> u64 {
        self.0.revision()
    }

    fn has_changed(&self, since: u64, centre: Vec3, radius: f32) -> bool {
        self.0.has_changed(since, centre / self.1.0, radius / self.1.0)
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        let zoom = self.1.0;
        self.0.triangles_near(centre / zoom, radius / zoom, &mut |corners, part| {
            visit(corners.map(|it| it * zoom), part)
        })
    }
}
