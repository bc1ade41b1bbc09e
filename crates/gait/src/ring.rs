//! The points of the level that are nearest to a ring of probes, one probe in each SIMD lane.

use glam::Vec3;
use legwork_ik::lanes::{Kernel, Lane, Mask, Vector, dispatch};
use legwork_surface::{Facet, Hit, Patch, Surface};

pub(crate) const PROBES: usize = 4;

/// For each probe the nearest point, and whether that gives a grip. None is further from the level than from `known`.
pub(crate) fn nearest(
    (surface, patch): (&dyn Surface, &Patch),
    probes: [Vec3; PROBES],
    known: &Hit,
) -> [(Vec3, bool); PROBES] {
    let ranges = probes.map(|probe| probe.distance(known.point));
    let is_held = |(probe, range): (&Vec3, f32)| patch.covers(*probe, range);
    if patch.ball().is_some() && probes.iter().zip(ranges).all(is_held) {
        return dispatch(Ring { surface, patch, probes, ranges, known });
    }
    std::array::from_fn(|index| {
        let hit = surface.nearest(probes[index], ranges[index] * 1.001).unwrap_or(*known);
        (hit.point, surface.grips(hit.part))
    })
}

struct Ring<'a> {
    surface: &'a dyn Surface,
    patch: &'a Patch,
    probes: [Vec3; PROBES],
    ranges: [f32; PROBES],
    known: &'a Hit,
}

impl Kernel for Ring<'_> {
    type Output = [(Vec3, bool); PROBES];

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) -> Self::Output {
        let (Self { surface, patch, probes, ranges, known }, mut all) = (self, (Vec3::MAX, Vec3::MIN));
        for index in 0..PROBES {
            all = (all.0.min(probes[index] - ranges[index]), all.1.max(probes[index] + ranges[index]));
        }
        let known_grips = surface.grips(known.part);
        let mut found = [(known.point, known_grips); PROBES];
        for first in (0..PROBES).step_by(L::WIDTH) {
            let probe = Vector::gather(zero, |lane| probes[(first + lane) % PROBES]);
            let (mut best, mut grips) =
                (Vector::splat(zero, known.point), zero.splat(f32::from(known_grips)));
            let mut least = (best - probe).length_squared();
            for facet in patch.facets(all, false) {
                let height =
                    (probe - Vector::splat(zero, facet.corners[0])).dot(Vector::splat(zero, facet.normal));
                let may_win = (height * height).less(least);
                if may_win.any() {
                    let point = nearest_of(&facet, probe, height);
                    let square = (point - probe).length_squared();
                    let wins = may_win & square.less(least);
                    let own = if facet.part == known.part { known_grips } else { surface.grips(facet.part) };
                    (best, least) = (Vector::select(wins, point, best), L::select(wins, square, least));
                    grips = L::select(wins, zero.splat(f32::from(own)), grips);
                }
            }
            L::scatter4([best.x, best.y, best.z, grips], |lane, [x, y, z, grips]| {
                if let Some(found) = found.get_mut(first + lane) {
                    *found = (Vec3::new(x, y, z), grips > 0.0);
                }
            });
        }
        found
    }
}

/// The point of a face that is nearest to one at this `height` over its plane.
#[inline(always)]
fn nearest_of<L: Lane>(facet: &Facet, point: Vector<L>, height: L) -> Vector<L> {
    let (mut best, mut least) =
        (point - Vector::splat(height, facet.normal) * height, height.splat(f32::MAX));
    for (from, along) in facet.edges() {
        let apart = point - Vector::splat(height, from);
        let is_outside = apart.dot(Vector::splat(height, along.cross(facet.normal))).above(0.0);
        if is_outside.any() {
            let (scale, along) = (along.length_squared().recip(), Vector::splat(height, along));
            let gap = along * (apart.dot(along) * scale).within(0.0, 1.0) - apart;
            let wins = is_outside & gap.length_squared().less(least);
            (best, least) =
                (Vector::select(wins, point + gap, best), L::select(wins, gap.length_squared(), least));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use legwork_ik::lanes::SimdLevel;
    use proptest::prelude::*;

    use super::*;
    use crate::soup::{level_of, point, soup};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_ring_finds_what_the_level_does_at_every_width(triangles in soup(), centre in point(1.0), offsets in prop::array::uniform4(point(0.5))) {
            let ((level, patch), probes) = (level_of(&triangles), offsets.map(|offset| centre + offset));
            let known = &level.nearest(centre, 9.0).unwrap();
            let (found, ranges) = (nearest((&level, &patch), probes, known), probes.map(|probe| probe.distance(known.point)));
            for (probe, (point, _)) in probes.into_iter().zip(found) {
                prop_assert!((probe.distance(point) - level.nearest(probe, 9.0).unwrap().distance).abs() < 1e-3);
            }
            for simd in [SimdLevel::Scalar, SimdLevel::Baseline] {
                prop_assert_eq!(simd.run(Ring { surface: &level, patch: &patch, probes, ranges, known }), found);
            }
        }
    }
}
