//! The convex solids that stand for a part's skin. Their points are in the part's axes, from its joint.

use glam::{IVec3, Vec3};
use legwork_skeleton::PartShape;
use rapier3d::math::Pose;
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::SharedShape;

/// The sides round a capsule or a ball, as it is drawn.
const DRAWN_SIDES: u32 = 12;

#[derive(Clone)]
pub(crate) struct Solid {
    pub shape: SharedShape,
    pub centre: Vec3,
    pub size: Vec3,
    /// Something worn or held. It meets the level, but neither weighs nor meets its own body.
    pub is_prop: bool,
}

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
    /// A `shape` of that `size` about `centre`. A hull takes its form from `points`, and may leave them out
    /// by `tolerance`.
    pub fn new(shape: PartShape, points: &[Vec3], centre: Vec3, size: Vec3, tolerance: f32) -> Self {
        let half = size / 2.0;
        let cuboid = || SharedShape::cuboid(half.x, half.y, half.z);
        let shape = match shape {
            PartShape::Sphere => SharedShape::ball(half.element_sum() / 3.0),
            PartShape::Capsule => {
                let radius = half.y.midpoint(half.z);
                SharedShape::capsule_x((half.x - radius).max(0.0), radius)
            }
            // Flat skin, such as a wing's, has no hull.
            PartShape::Hull => hull(points, size, tolerance).unwrap_or_else(cuboid),
            _ => cuboid(),
        };
        Self { shape, centre, size, is_prop: false }
    }

    pub fn volume(&self) -> f32 {
        self.shape.mass_properties(1.0).mass()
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
        corners.iter().map(|corners| corners.map(|corner| points[corner as usize] + self.centre)).collect()
    }
}

/// The outermost of `points`, stretched to fill a box of `size` about zero.
fn hull(points: &[Vec3], size: Vec3, tolerance: f32) -> Option<SharedShape> {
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
    let (corners, faces) = try_convex_hull(&corners).ok()?;
    let shape = SharedShape::convex_mesh(corners.into_iter().map(|corner| corner * size).collect(), &faces)?;
    (shape.mass_properties(1.0).mass() > 0.01 * size.element_product()).then_some(shape)
}
