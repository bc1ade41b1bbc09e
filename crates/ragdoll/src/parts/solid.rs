//! The convex solids that stand for a part's skin. Their points are in the part's axes, from its joint.

use std::sync::Arc;

use glam::{IVec3, Vec3};
use legwork_skeleton::PartShape;
use rapier3d::math::Pose;
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::SharedShape;

use crate::zoom::Zoom;

/// In body sizes: how far skin may stand out of its hull.
const HULL_TOLERANCE: f32 = 0.005;
/// The sides round a capsule or a ball, as it is drawn.
const DRAWN_SIDES: u32 = 12;

#[derive(Clone)]
pub(crate) struct Solid {
    /// Enlarged by `zoom`, since one that is too small cannot be made.
    pub shape: SharedShape,
    pub zoom: Zoom,
    pub(super) kind: PartShape,
    pub(super) hull: Option<Arc<Hull>>,
    pub centre: Vec3,
    pub size: Vec3,
    /// Something worn or held. It meets the level, but neither weighs nor meets its own body.
    pub is_prop: bool,
}

/// Corners within a cube of 1 about zero, and faces.
type Hull = (Vec<Vec3>, Vec<[u32; 3]>);

/// The directions from the middle of a cube of `2 * reach` cells a side to the grid points on its faces.
fn directions(reach: i32) -> impl Iterator<Item = Vec3> {
    let side = 2 * reach + 1;
    let grid =
        (0..side * side * side).map(move |at| IVec3::new(at / side / side, at / side % side, at % side));
    let steps = grid.map(move |point| point - reach).filter(move |step| step.abs().max_element() == reach);
    steps.map(|step| step.as_vec3().normalize())
}

/// Points on a ball.
pub(super) fn ball(centre: Vec3, radius: f32) -> impl Iterator<Item = Vec3> {
    directions(1).map(move |direction| centre + direction * radius)
}

/// The middle and the size of the box round some points.
pub(super) fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    let least = points.iter().copied().fold(Vec3::MAX, Vec3::min);
    let most = points.iter().copied().fold(Vec3::MIN, Vec3::max);
    (least.midpoint(most), most - least)
}

impl Solid {
    /// One of that `size` about `centre`, in a body of `body_size`. A hull takes its form from `points`.
    pub fn new(kind: PartShape, points: &[Vec3], centre: Vec3, size: Vec3, body_size: f32) -> Self {
        let hull =
            (kind == PartShape::Hull).then(|| hull(points, size, HULL_TOLERANCE * body_size)).flatten();
        let zoom = Zoom::fitting(body_size);
        let shape = shape(kind, hull.as_ref(), size * zoom.0);
        Self { shape, zoom, kind, hull: hull.map(Arc::new), centre, size, is_prop: false }
    }

    /// With its shape at the scale of its other measures, as the solver needs.
    pub fn enlarged(&self, zoom: Zoom) -> Self {
        let (centre, size) = (self.centre * zoom.0, self.size * zoom.0);
        Self {
            shape: shape(self.kind, self.hull.as_deref(), size),
            zoom: Zoom::NONE,
            centre,
            size,
            ..self.clone()
        }
    }

    pub fn volume(&self) -> f32 {
        self.shape.mass_properties(1.0).mass() / (self.zoom.0 * self.zoom.0 * self.zoom.0)
    }

    pub fn pose(&self) -> Pose {
        Pose::from_translation(self.centre)
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let (points, corners) = (self.shape.as_convex_polyhedron().map(|hull| hull.to_trimesh()))
            .or_else(|| self.shape.as_cuboid().map(|cuboid| cuboid.to_trimesh()))
            .or_else(|| self.shape.as_capsule().map(|it| it.to_trimesh(DRAWN_SIDES, DRAWN_SIDES / 2)))
            .or_else(|| self.shape.as_ball().map(|it| it.to_trimesh(DRAWN_SIDES, DRAWN_SIDES / 2)))
            .unwrap_or_default();
        corners
            .iter()
            .map(|corners| corners.map(|corner| points[corner as usize] / self.zoom.0 + self.centre))
            .collect()
    }
}

fn shape(kind: PartShape, hull: Option<&Hull>, size: Vec3) -> SharedShape {
    let half = size / 2.0;
    let stretched = |(corners, faces): &Hull| {
        let shape = SharedShape::convex_mesh(corners.iter().map(|&corner| corner * size).collect(), faces)?;
        (shape.mass_properties(1.0).mass() > 0.01 * size.element_product()).then_some(shape)
    };
    match kind {
        PartShape::Sphere => SharedShape::ball(half.element_sum() / 3.0),
        PartShape::Capsule => {
            let radius = half.y.midpoint(half.z);
            SharedShape::capsule_x((half.x - radius).max(0.0), radius)
        }
        // Flat skin, such as a wing's, has no hull.
        _ => hull.and_then(stretched).unwrap_or_else(|| SharedShape::cuboid(half.x, half.y, half.z)),
    }
}

/// The outermost of `points`, once they are stretched to fill a box of `size`.
fn hull(points: &[Vec3], size: Vec3, tolerance: f32) -> Option<Hull> {
    // In a unit cube a long bone gets as many corners round its ends as a ball would.
    let (middle, extent) = bounds(points);
    let unit: Vec<Vec3> = points.iter().map(|&point| (point - middle) / extent).collect();
    if !unit.iter().all(|point| point.is_finite()) {
        return None;
    }
    let mut corners: Vec<Vec3> = Vec::new();
    // Coarse to fine, so that only large parts get many corners, which cost time and roll for longer.
    let coarse = directions(1).map(|direction| (direction, 0.01));
    let fine = directions(2).chain(directions(5)).map(|direction| (direction * size, tolerance));
    for (direction, least_gain) in coarse.chain(fine) {
        let corner = unit.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))?;
        if corners.iter().all(|&other| (corner - other).dot(direction) > least_gain) {
            corners.push(corner);
        }
    }
    try_convex_hull(&corners).ok()
}
