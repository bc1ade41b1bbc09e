//! The triangles around one actor.

mod plain;

use glam::{Affine3A, Vec3};

pub use plain::Facet;

use crate::{
    Hit, Part, Surface,
    boxes::Boxes,
    face::{Face, Ray},
    query::{Best, rounding},
    store::Store,
};

/// Faces within this share of the radius of one plane are one ground: well over what rounding leaves.
const FLATNESS: f32 = 1e-5;
/// A face this far to the side, as a share of the height, is further than any tie-break can make up.
const TIES: f32 = 0.03;

/// A cache of the triangles within a ball, for one who asks many queries in one place, as a walker does.
///
/// Queries through [`over`](Self::over) give the surface's own answers, sooner. Those that leave the ball go to the
/// surface itself, and so do all of them if the ball holds more than 64 triangles or the surface does not
/// [list](Surface::triangles_near) its triangles.
///
/// ```
/// use glam::Vec3;
/// use legwork_surface::{Hit, Patch, Surface};
///
/// fn ground_under(hip: Vec3, surface: &dyn Surface, patch: &mut Patch) -> Option<Hit> {
///     patch.keep_up(surface);
///     // Twice the room that is needed, so that most frames need no refresh.
///     if !patch.covers(hip, 1.0) {
///         patch.refresh(surface, hip, 2.0);
///     }
///     patch.over(surface).cast(hip, hip - Vec3::Y)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Patch {
    centre: Vec3,
    /// Negative until the first refresh.
    radius: f32,
    /// That of the surface, when the faces were last known to be its own.
    revision: u64,
    faces: Store,
    boxes: Boxes,
    /// The plane of the face nearest to the centre, facing it...
    ground: Plane,
    /// ...and a bit for each face that rises above that. Most queries stay above the ground, and most
    /// ground is open, so this is often all that need be looked at.
    risen: u64,
    /// The part that the ground is, and how far from under the centre it has no edge or hole.
    plain: (Part, f32),
}

/// The plane of the face nearest to the centre of a [`Patch`], as [`Patch::open_ground`] gives it. The centre is above it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plane {
    point: Vec3,
    normal: Vec3,
}

impl Plane {
    /// How far `point` is above it, in metres.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }
}

impl Default for Patch {
    fn default() -> Self {
        Self {
            centre: Vec3::ZERO,
            radius: -1.0,
            revision: 0,
            faces: Store::default(),
            boxes: Boxes::default(),
            ground: Plane::default(),
            risen: 0,
            plain: Default::default(),
        }
    }
}

impl Patch {
    /// Gathers the triangles within `radius` of `centre`. After the first, calls for one surface allocate nothing.
    pub fn refresh(&mut self, surface: &dyn Surface, centre: Vec3, radius: f32) {
        (self.centre, self.radius, self.revision) = (centre, radius, surface.revision());
        self.faces.gather(surface, centre, radius + rounding(centre.abs() + radius));
        self.plain = Default::default();
        if self.faces.is_complete {
            self.boxes = Boxes::new(centre, radius, self.faces.iter().map(Face::bounds));
            self.find_ground();
        }
    }

    /// Empties the patch if the surface has changed within its ball, so that it [covers](Self::covers) nothing.
    #[inline]
    pub fn keep_up(&mut self, surface: &dyn Surface) {
        let revision = surface.revision();
        if revision != self.revision {
            if surface.has_changed(
                self.revision,
                self.centre,
                self.radius + rounding(self.centre.abs() + self.radius),
            ) {
                (self.radius, self.faces.is_complete) = (-1.0, false);
            }
            self.revision = revision;
        }
    }

    /// Whether the last refresh took in all of this ball, so that another would gain nothing.
    #[inline]
    pub fn covers(&self, centre: Vec3, radius: f32) -> bool {
        let slack = self.radius - radius;
        slack >= 0.0 && self.centre.distance_squared(centre) <= slack * slack
    }

    /// The surface this patch was refreshed from, answered from the patch where it can be.
    pub fn over<'a>(&'a self, surface: &'a dyn Surface) -> impl Surface + Copy + 'a {
        Patched { patch: Some(self), surface }
    }

    /// As [`over`](Self::over), for one who borrows the patch, and so cannot [keep it up](Self::keep_up).
    #[doc(hidden)]
    #[inline]
    pub fn if_current<'a>(patch: Option<&'a Self>, surface: &'a dyn Surface) -> impl Surface + Copy + 'a {
        Patched { patch: patch.filter(|patch| patch.revision == surface.revision()), surface }
    }

    /// A plane that nothing rises above within the box from `min` to `max`, if that is plain at a glance.
    #[inline]
    pub fn open_ground(&self, min: Vec3, max: Vec3) -> Option<Plane> {
        let is_open = || self.boxes.meeting(self.risen, min - self.centre, max - self.centre) == 0;
        (self.holds_box(min, max) && is_open()).then_some(self.ground)
    }

    #[inline]
    fn holds_box(&self, min: Vec3, max: Vec3) -> bool {
        let furthest = (min - self.centre).abs().max((max - self.centre).abs());
        self.faces.is_complete && furthest.length_squared() <= self.radius * self.radius
    }

    fn find_ground(&mut self) {
        let gaps =
            self.faces.iter().map(|face| (face, face.nearest(self.centre).distance_squared(self.centre)));
        self.ground =
            gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or_else(Plane::default, |(face, _)| Plane {
                point: self.centre - face.normal * face.height(self.centre),
                normal: face.normal * face.height(self.centre).signum(),
            });
        let rises =
            |face: &Face| face.corners().iter().any(|&corner| self.ground.height(corner) > self.flatness());
        self.risen = self.faces.iter().enumerate().map(|(index, face)| u64::from(rises(face)) << index).sum();
    }

    /// How far above the ground's plane a face may be and still count as part of it.
    #[inline]
    fn flatness(&self) -> f32 {
        rounding(self.centre) + FLATNESS * self.radius
    }

    /// The faces that may come within `margin` of the segment, judged by its height alone.
    #[inline]
    fn at_height(&self, a: Vec3, b: Vec3, margin: f32) -> u64 {
        let least = margin + 2.0 * self.flatness();
        if self.ground.height(a) > least && self.ground.height(b) > least { self.risen } else { u64::MAX }
    }

    /// Those of `faces` whose boxes may come within `margin` of the segment's.
    #[inline(always)]
    fn near(&self, faces: u64, a: Vec3, b: Vec3, margin: f32) -> u64 {
        if faces == 0 {
            return 0;
        }
        let margin = margin + rounding(a);
        self.boxes.meeting(faces, a.min(b) - margin - self.centre, a.max(b) + margin - self.centre)
    }

    /// The nearest point, trying the ground straight under `point` first: only a risen face can beat that.
    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        let mut best = Best::within(within);
        let height = self.ground.height(point);
        let under = point - self.ground.normal * height;
        // Wide enough for every face that could tie with the one straight below.
        let tried = self.near(!self.risen, under, under, TIES * height.abs());
        self.each(tried, |face| best.nearest(face, point));
        let is_below = height > 0.0
            && best
                .hit
                .is_some_and(|hit| hit.point.distance_squared(under) <= self.flatness() * self.flatness());
        let rest = self.near(if is_below { self.risen } else { !tried }, point, point, best.limit);
        self.each(rest, |face| best.nearest(face, point));
        best.hit
    }

    #[inline]
    fn each(&self, faces: u64, mut visit: impl FnMut(&Face)) {
        for index in ones(faces) {
            visit(self.faces.get(index));
        }
    }

    /// Whether every face within `margin` of the point is here.
    #[inline]
    fn holds(&self, point: Vec3, margin: f32) -> bool {
        self.faces.is_complete && self.covers(point, margin)
    }
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

#[derive(Clone, Copy)]
struct Patched<'a> {
    patch: Option<&'a Patch>,
    surface: &'a dyn Surface,
}

impl Surface for Patched<'_> {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        if let Some(patch) = self.patch.filter(|patch| patch.holds(from, 0.0)) {
            let faces = patch.near(patch.at_height(from, to, 0.0), from, to, 0.0);
            let mut hit = None;
            if faces != 0 {
                let (ray, length) = (Ray::new(from, to), from.distance(to));
                let mut best = Best::within(length);
                patch.each(faces, |face| best.cast(face, &ray, length));
                hit = best.hit;
            }
            // A long cast that is stopped inside the ball never sees what lies outside it.
            if patch.covers(hit.map_or(to, |hit| hit.point), 0.0) {
                return hit;
            }
        }
        self.surface.cast(from, to)
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        if let Some(patch) = self.patch.filter(|patch| patch.holds(point, 0.0)) {
            let is_out_of_range = patch.at_height(point, point, within) == 0;
            let hit = if is_out_of_range { None } else { patch.nearest(point, within) };
            if patch.covers(point, hit.map_or(within, |hit| Best::within(hit.distance).limit)) {
                return hit;
            }
        }
        self.surface.nearest(point, within)
    }

    fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        let Some(patch) = self.patch.filter(|patch| patch.holds(a, within) && patch.covers(b, within)) else {
            return self.surface.nearest_to_segment(a, b, within);
        };
        let mut best = Best::within(within);
        patch.each(patch.near(patch.at_height(a, b, within), a, b, within), |face| {
            best.nearest_to_segment(face, a, b)
        });
        best.hit
    }

    fn grips(&self, part: Part) -> bool {
        self.surface.grips(part)
    }

    fn placement(&self, part: Part) -> Option<Affine3A> {
        self.surface.placement(part)
    }

    fn revision(&self) -> u64 {
        self.surface.revision()
    }

    fn has_changed(&self, since: u64, centre: Vec3, radius: f32) -> bool {
        self.surface.has_changed(since, centre, radius)
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        self.surface.triangles_near(centre, radius, visit)
    }
}
