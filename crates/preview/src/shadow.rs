//! The shadow of one figure. Each has a light of its own, from above the surface it stands on, so
//! that feet read as grounded on walls and ceilings and under roofs as well.

use glam::{Vec2, Vec3, vec3};
use legwork_skeleton::easing::ramp;

use crate::figure::Figure;
use crate::raster::scan;
use crate::view::View;

/// Empty texels round the map, so that filtering needs no bounds check.
const BORDER: usize = 4;

pub(crate) struct Shadow {
    /// Towards the light.
    pub light: Vec3,
    centre: Vec3,
    radius: f32,
    axes: [Vec3; 2],
    side: usize,
    /// In metres.
    pub texel: f32,
    /// How far along the light from the centre the figure's nearest surface is.
    depths: Vec<f32>,
}

impl Shadow {
    pub fn new(figure: &Figure, view: &View) -> Self {
        // Tilted towards the viewer's left, which lights the side that is seen.
        let tilt = (-view.forward * 0.6 - view.right * 0.8).reject_from_normalized(figure.up);
        let light = (figure.up + tilt * 0.42).normalize_or(Vec3::Y);
        let across = view.right.reject_from_normalized(light).normalize_or(light.any_orthonormal_vector());
        let pixels = figure.radius * view.focal / view.local(figure.centre).z.max(view.near());
        let inner = ((pixels * 1.1) as usize).clamp(24, 512);
        let (side, texel) = (inner + 2 * BORDER, 2.0 * figure.radius / inner as f32);
        let (centre, radius, axes) = (figure.centre, figure.radius, [across, light.cross(across)]);
        let mut shadow =
            Self { light, centre, radius, axes, side, texel, depths: vec![f32::INFINITY; side * side] };
        for part in &figure.parts {
            let points: Vec<Vec3> = part.positions.iter().map(|&point| shadow.place(point)).collect();
            for [a, b, c] in
                part.triangles.iter().map(|corners| corners.map(|corner| points[corner as usize]))
            {
                let normal = (b - a).cross(c - a);
                let (slope, least) = (-normal.truncate() / normal.z, a.z.min(b.z).min(c.z));
                scan([a, b, c].map(Vec3::truncate), &[0.5], [side, side], |row, first, columns| {
                    for column in columns {
                        let depth = a.z + slope.dot(first + Vec2::X * column as f32 - a.truncate());
                        let old = &mut shadow.depths[row * side + column];
                        *old = old.min(depth.max(least));
                    }
                });
            }
        }
        shadow
    }

    fn place(&self, point: Vec3) -> Vec3 {
        let (offset, middle) = (point - self.centre, self.side as f32 / 2.0);
        let [x, y] = self.axes.map(|axis| offset.dot(axis) / self.texel + middle);
        vec3(x, y, -offset.dot(self.light))
    }

    /// From 0 in full light to 1 in full shadow. It fades out a body's width beyond the figure.
    pub fn at(&self, point: Vec3) -> f32 {
        let place = self.place(point);
        let (corner, inside) = (place.truncate() - 1.5, 0.0..(self.side - 4) as f32);
        if !inside.contains(&corner.x) || !inside.contains(&corner.y) {
            return 0.0;
        }
        let (x, y) = (corner.x as usize, corner.y as usize);
        let weights = |share: f32| [1.0 - share, 2.0 - share, 1.0 + share, share];
        let (columns, rows) = (weights(corner.x - x as f32), weights(corner.y - y as f32));
        let mut covered = 0.0;
        for (row, row_weight) in rows.into_iter().enumerate() {
            for (&depth, weight) in self.depths[(y + row) * self.side + x..][..4].iter().zip(columns) {
                covered += if depth < place.z { weight * row_weight } else { 0.0 };
            }
        }
        covered / 16.0 * ramp(2.0 * self.radius, self.radius, place.z)
    }
}
