//! The ground under a foot, which is probed at several places at once. Up is +Y.

use glam::Vec3;
use legwork_ik::lanes::{Kernel, Lane, Vector, WIDEST, dispatch};
use legwork_surface::{Patch, Surface};

/// A face whose normal has less height than this is a wall, which a plumb line only grazes.
const SHEER: f32 = 1e-4;

/// What a foot swings over.
#[derive(Clone, Copy)]
pub(crate) struct Underfoot<'a> {
    pub surface: &'a dyn Surface,
    /// Of that surface, about the body. It may hold nothing.
    pub patch: &'a Patch,
}

impl Underfoot<'_> {
    /// Writes the height at which a plumb line from `top` down to each of `points` first meets the level, or `f32::MIN`.
    pub fn plumb(self, top: f32, points: &[Vec3], heights: &mut [f32]) {
        for (points, heights) in points.chunks(WIDEST).zip(heights.chunks_mut(WIDEST)) {
            let found = dispatch(Plumb { patch: self.patch, top, points });
            for ((&point, height), found) in points.iter().zip(heights).zip(found) {
                let cast = || self.surface.cast(point.with_y(top), point).map_or(f32::MIN, |hit| hit.point.y);
                *height = if found.is_nan() { cast() } else { found };
            }
        }
    }
}

/// One line in each lane, against the faces of a patch. It gives NaN for a line that leaves the patch.
struct Plumb<'a> {
    patch: &'a Patch,
    top: f32,
    points: &'a [Vec3],
}

impl Kernel for Plumb<'_> {
    type Output = [f32; WIDEST];

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) -> Self::Output {
        let (Self { patch, top, points }, mut found) = (self, [f32::NAN; WIDEST]);
        let Some((centre, radius)) = patch.ball() else { return found };
        let (min, max) =
            points.iter().fold((Vec3::MAX, Vec3::MIN), |all, &at| (all.0.min(at), all.1.max(at)));
        for first in (0..points.len()).step_by(L::WIDTH) {
            let point = Vector::gather(zero, |lane| points[(first + lane).min(points.len() - 1)]);
            let mut highest = zero.splat(f32::MIN);
            for facet in patch.facets((min, max.with_y(top)), false) {
                if facet.normal.y.abs() < SHEER {
                    continue;
                }
                // Faces that share an edge work out the same number for it, so no line slips between them.
                let [a, b, c] = facet.corners;
                let (a, b, c) = (
                    Vector::splat(zero, a) - point,
                    Vector::splat(zero, b) - point,
                    Vector::splat(zero, c) - point,
                );
                let sides = [a.z * b.x - a.x * b.z, b.z * c.x - b.x * c.z, c.z * a.x - c.x * a.z];
                let is_over = sides[0].min(sides[1]).min(sides[2]).at_least(zero)
                    | sides[0].max(sides[1]).max(sides[2]).at_most(zero);
                let height =
                    (a.x * facet.normal.x + a.z * facet.normal.z) / facet.normal.y + facet.corners[0].y;
                let is_met = is_over & height.at_least(point.y) & height.at_most(zero.splat(top));
                highest = L::select(is_met, height.max(highest), highest);
            }
            let apart = point - Vector::splat(zero, centre);
            let rise = (highest.max(point.y) - centre.y).abs().floored((top - centre.y).abs());
            let is_held = Vector::new(apart.x, rise, apart.z).length_squared().below(radius * radius);
            L::select(is_held, highest, zero.splat(f32::NAN)).store(&mut found[first..]);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use legwork_ik::lanes::SimdLevel;
    use legwork_surface::{LevelBuilder, PartSettings};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        /// The ground is a grid of 4 by 4 m, whose lines and diagonals some of the points are exactly on.
        #[test]
        fn plumb_lines_meet_what_casts_do_at_every_width(rises in prop::array::uniform25(-0.7..0.7), places in prop::collection::vec((-20..20, -20..20), 1..12)) {
            let corners = Vec::from_iter((0..25_u8).map(|at| DVec3::new(f64::from(at % 5) - 2.0, rises[usize::from(at)], f64::from(at / 5) - 2.0)));
            let squares = (0..20).filter(|at| at % 5 < 4).flat_map(|at| [[at, at + 5, at + 6], [at, at + 6, at + 1]]);
            let (mut level, mut patch) = (LevelBuilder::new(), Patch::default());
            level.add_mesh(&corners, &Vec::from_iter(squares), PartSettings::default());
            let level = level.build().unwrap();
            patch.refresh(&level, Vec3::ZERO, 2.0);
            let points = Vec::from_iter(places.iter().map(|&(x, z)| Vec3::new(x as f32 / 8.0, -0.4, z as f32 / 8.0)));
            let mut heights = vec![0.0; points.len()];
            Underfoot { surface: &level, patch: &patch }.plumb(0.5, &points, &mut heights);
            for (&point, height) in points.iter().zip(heights) {
                let cast = level.cast(point.with_y(0.5), point).map_or(f32::MIN, |hit| hit.point.y);
                prop_assert!((cast - height).abs() < 1e-4, "{point}: {height} against {cast}");
            }
            let points = &points[..points.len().min(WIDEST)];
            let bits = |simd: SimdLevel| simd.run(Plumb { patch: &patch, top: 0.5, points }).map(f32::to_bits)[..points.len()].to_vec();
            prop_assert!(bits(SimdLevel::Scalar) == bits(SimdLevel::Best) && bits(SimdLevel::Baseline) == bits(SimdLevel::Best));
        }
    }
}
