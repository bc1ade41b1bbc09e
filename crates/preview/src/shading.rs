//! The colour of a point on the level or on a figure. Everything here is linear.

use glam::{Vec3, vec3};
use legwork_skeleton::easing::ramp;

use crate::figure::Part;
use crate::level::{Triangle, normal_of};
use crate::shadow::Shadow;
use crate::view::View;

/// Floors are warm and ceilings cool, so that a close-up shows which of them it is on.
const FLOOR: Vec3 = vec3(0.74, 0.71, 0.65);
const WALL: Vec3 = vec3(0.68, 0.72, 0.76);
const CEILING: Vec3 = vec3(0.58, 0.67, 0.8);
/// Tints what is left of a sliced surface, which is seen from a side that the actor cannot see.
const SLICED: Vec3 = vec3(0.5, 0.56, 0.68);
/// What distance fades to, and what shows where there is no level.
pub(crate) const HAZE: Vec3 = vec3(0.86, 0.89, 0.93);
/// What full shadow takes from the level's colour; less of blue, as under a sky.
const SHADE: Vec3 = vec3(0.9, 0.87, 0.78);
/// The share of light that a grid line takes.
const GRID_STRENGTH: f32 = 0.17;

/// A level triangle, lit.
pub(crate) struct Face {
    /// On the side that is seen.
    normal: Vec3,
    /// From the eye to its plane along the normal; negative.
    offset: f32,
    colour: Vec3,
    /// The two axes whose grid lines it shows.
    axes: [usize; 2],
}

impl Face {
    pub fn new(triangle: Triangle, view: &View, is_sliced: bool) -> Self {
        let normal = normal_of(triangle);
        let normal = if normal.dot(view.eye - triangle[0]) < 0.0 { -normal } else { normal };
        let tint = WALL.lerp(FLOOR, ramp(0.2, 0.9, normal.y)).lerp(CEILING, ramp(-0.2, -0.9, normal.y));
        let lamp = (view.up * 0.45 - view.right * 0.5 - view.forward * 0.74).dot(normal);
        let colour = tint * (0.68 + 0.3 * lamp.max(-0.3) + 0.18 * normal.y.abs());
        let colour = if is_sliced { colour * SLICED } else { colour };
        let facing = (normal.abs() * vec3(1.0, 1.02, 1.01)).max_position();
        Self {
            normal,
            offset: normal.dot(triangle[0] - view.eye),
            colour,
            axes: [(facing + 1) % 3, (facing + 2) % 3],
        }
    }

    /// Its colour where `ray` meets it, with grid lines every `grid` metres and the share `dark` of shadow.
    pub fn shade(&self, view: &View, ray: Vec3, grid: Option<f32>, dark: f32) -> Vec3 {
        let closing = 1.0 / self.normal.dot(ray).min(-1e-6);
        let (depth, mut lines) = (self.offset * closing, 0.0f32);
        let (turn_right, turn_up) =
            (self.normal.dot(view.right) * closing, self.normal.dot(view.up) * closing);
        for axis in self.axes {
            let Some(grid) = grid else { break };
            // How many cells one pixel spans, which keeps lines one pixel wide and fades those that crowd.
            let change = (view.right[axis] - ray[axis] * turn_right).abs()
                + (view.up[axis] - ray[axis] * turn_up).abs();
            let span = (change * depth / (view.focal * grid)).max(1e-6);
            let cells = ((view.eye[axis] + ray[axis] * depth) / grid).abs();
            let gap = (cells - (cells + 0.5) as i32 as f32).abs();
            lines = lines.max((1.0 - gap / span).max(0.0) * (1.0 - span * 4.0).max(0.0));
        }
        let colour = self.colour * (1.0 - GRID_STRENGTH * lines) * (Vec3::ONE - SHADE * dark);
        colour.lerp(HAZE, ramp(0.8, 5.0, depth / view.distance))
    }
}

/// The colour where `ray` meets one triangle of a figure.
pub(crate) fn shade_skin(part: &Part, triangle: usize, shadow: &Shadow, view: &View, ray: Vec3) -> Vec3 {
    let corners = part.triangles[triangle].map(|corner| corner as usize);
    let [a, b, c] = corners.map(|corner| part.positions[corner]);
    let (across, offset) = (ray.cross(c - a), view.eye - a);
    let [u, v] = [offset.dot(across), ray.dot(offset.cross(b - a))].map(|area| area / (b - a).dot(across));
    let weights = vec3(1.0 - u - v, u, v).max(Vec3::splat(1e-6)).min(Vec3::ONE);
    let weights = weights / weights.element_sum();
    let mix = |value: &dyn Fn(usize) -> Vec3| {
        value(corners[0]) * weights.x + value(corners[1]) * weights.y + value(corners[2]) * weights.z
    };

    let (to_eye, flat) = (-ray.normalize(), normal_of([a, b, c]));
    let flat = if flat.dot(to_eye) < 0.0 { -flat } else { flat };
    let smooth =
        if part.normals.is_empty() { flat } else { mix(&|corner| part.normals[corner]).normalize_or(flat) };
    let normal = if smooth.dot(flat) < 0.0 { -smooth } else { smooth };
    let mut colour = part.colour;
    if !part.colours.is_empty() {
        colour *= mix(&|corner| Vec3::from_slice(&part.colours[corner]));
    }
    if let Some((texture, texels)) = &part.texture {
        colour *= texels.sample(texture, mix(&|corner| part.uvs[corner].extend(0.0)).truncate());
    }

    let point = mix(&|corner| part.positions[corner]);
    let lit = 1.0 - 0.8 * shadow.at(point + (normal * 2.0 + shadow.light * 1.5) * shadow.texel);
    let height = normal.dot(shadow.light);
    let key = ((height + 0.15) / 1.15).max(0.0) * lit;
    let facing = normal.dot(to_eye).max(0.0);
    let ambient = vec3(0.2, 0.18, 0.16).lerp(vec3(0.27, 0.3, 0.35), height * 0.5 + 0.5);
    let light = ambient + vec3(0.68, 0.64, 0.58) * key + 0.26 * facing;

    // Schlick's rational stand-in for a power keeps highlights cheap.
    let gloss = (1.0 - part.roughness).clamp(0.0, 1.0);
    let alignment = normal.dot((shadow.light + to_eye * 1.5).normalize_or_zero()).max(0.0);
    let sharpness = 4.0 + 60.0 * gloss * gloss;
    let peak = alignment / (sharpness - sharpness * alignment + alignment);
    let rim = (1.0 - facing) * (1.0 - facing) * (1.0 - facing) * (0.03 + 0.12 * gloss);
    colour * light + part.glow + HAZE * (peak * peak * gloss * gloss * gloss * 1.6 * lit + rim)
}
