//! What a walker asks of the world.

use glam::{Affine3A, Vec3};

/// Names a piece of a level that moves, and grips, as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part(pub u32);

/// A point on a surface that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// On the surface.
    pub point: Vec3,
    /// The unit normal of the face there, on the side the query came from, whatever the winding.
    pub normal: Vec3,
    /// From the start of a cast, or from the point or segment asked about, in metres.
    pub distance: f32,
    /// The piece of the level it lies on.
    pub part: Part,
}

impl Hit {
    /// A hit from its parts.
    pub fn new(point: Vec3, normal: Vec3, distance: f32, part: Part) -> Self {
        Self { point, normal, distance, part }
    }
}

/// Something to walk on. Faces are two-sided and need not enclose anything.
///
/// A game implements [`cast`](Surface::cast) and [`nearest`](Surface::nearest) on its own physics;
/// the rest have defaults.
pub trait Surface {
    /// The first face that the segment from `from` to `to` crosses.
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit>;

    /// The nearest point of any face, if one lies `within` that distance of `point`.
    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit>;

    /// The point of any face nearest to the segment from `a` to `b`, if one lies `within` that distance.
    /// Its distance is zero where the segment crosses a face.
    fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        /// Enough that a bone's samples lie closer together than its clearance.
        const SAMPLES: u8 = 8;
        if let Some(hit) = self.cast(a, b) {
            return Some(Hit { distance: 0.0, ..hit });
        }
        (0..=SAMPLES)
            .filter_map(|sample| self.nearest(a.lerp(b, f32::from(sample) / f32::from(SAMPLES)), within))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether a foot may stand on a part.
    fn grips(&self, _part: Part) -> bool {
        true
    }

    /// The rigid placement of a part that moves, such as a platform; `None` for one that never does.
    /// Planted feet are kept relative to it.
    fn placement(&self, _part: Part) -> Option<Affine3A> {
        None
    }

    /// Calls `visit` with at least every triangle within `radius` of `centre`, and returns true. A
    /// surface that cannot list its triangles, or that changes and keeps no [`revision`](Self::revision),
    /// returns false, and is then asked every query itself.
    fn triangles_near(&self, _centre: Vec3, _radius: f32, _visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        false
    }

    /// A number that rises whenever a triangle comes, goes or moves.
    fn revision(&self) -> u64 {
        0
    }

    /// Whether anything within `radius` of `centre` may have changed since that revision.
    fn has_changed(&self, since: u64, _centre: Vec3, _radius: f32) -> bool {
        since != self.revision()
    }

    /// The [`Level`](crate::Level) whose faces are exactly this surface's, if there is one. A
    /// [`Patch`](crate::Patch) then points at those faces instead of copying them. A type that wraps a level only
    /// to change its grip can return it; one that adds or moves a face must not.
    #[cfg(feature = "level")]
    fn as_level(&self) -> Option<&crate::Level> {
        None
    }
}
