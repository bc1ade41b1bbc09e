//! How near the level a leg can be at most, from the planes of the faces about it. It spares a walker most of its queries.

use glam::Vec3;
use legwork_ik::lanes::{Lane, Mask, Vector, WIDEST};
use legwork_surface::{Facet, Patch};

use crate::limb::MAX_POINTS;

/// The share of a margin by which a foot may be under a plane that it stands on.
const SUNK: f32 = 0.05;

/// Writes how far each of `points` is at least in front of the plane of every face that comes within `margin` of the
/// line to the next point, or to the last. The front is the side of the first point. Along such a line the faces are no
/// nearer than a line between its heights, or than the margin. Where nothing is known, and in
/// lanes that are not wanted, all are minus infinity.
#[inline(always)]
pub(crate) fn measure<L: Lane>(
    patch: &Patch,
    (points, is_wanted): (&[Vector<L>], L::Mask),
    margin: f32,
    heights: &mut [L],
) {
    let (first, (ground, flatness)) = (points[0], patch.ground());
    let unknown = first.x.splat(f32::NEG_INFINITY);
    let Some((centre, radius)) = patch.ball() else { return heights.fill(unknown) };
    let (mut min, mut max, mut lowest) = (first, first, -unknown);
    for (height, &point) in heights.iter_mut().zip(points) {
        (min, max, *height) = (least(min, point), most(max, point), over(ground, point));
        lowest = lowest.min(*height);
    }
    let (margin, centre) = (Vector::splat(unknown, Vec3::splat(margin)), Vector::splat(unknown, centre));
    let (min, max, is_above) = (min - margin, max + margin, lowest.above(-flatness));
    let is_known = is_wanted & most(centre - min, max - centre).length_squared().below(radius * radius);
    // Any other lane is given a box that meets nothing.
    let nowhere = Vector::splat(unknown, Vec3::MAX);
    let (min, max, is_above) = (
        Vector::select(is_known, min, nowhere),
        Vector::select(is_known, max, -nowhere),
        is_above | !is_known,
    );
    for height in &mut *heights {
        // Round an edge the ground's plane says nothing of the faces under it.
        *height = L::select(is_known, L::select(is_above, *height, unknown.splat(radius)), unknown);
    }
    let all = (across_lanes(min, Vec3::min), across_lanes(max, Vec3::max));
    for facet in patch.facets(all, is_above.all()) {
        let ([a, b, c], plane) = (facet.corners, [facet.corners[0], facet.normal]);
        let gap = most(
            Vector::splat(unknown, a.min(b).min(c)) - max,
            min - Vector::splat(unknown, a.max(b).max(c)),
        );
        let mut counts = gap.x.max(gap.y).max(gap.z).below(0.0);
        if !facet.is_risen {
            counts = counts & !is_above;
        }
        if !counts.any() {
            continue;
        }
        let is_behind = over(plane, first).below(0.0);
        let (own, mut lowest) = (&mut [unknown; MAX_POINTS][..points.len()], -unknown);
        for index in 0..points.len() {
            let height = over(plane, points[index]);
            own[index] = L::select(is_behind, -height, height);
            // The last may well stand on it.
            lowest = lowest.min(if index + 1 < points.len() {
                own[index] - margin.x
            } else {
                own[index] + flatness
            });
        }
        // A plane that cuts the line may do so far from its face, which is worth finding out.
        let is_doubted = counts & lowest.below(0.0);
        let counts = &mut [counts; MAX_POINTS][..points.len()];
        if is_doubted.any() {
            acquit(&facet, (points, own), (margin.x, is_doubted), counts);
        }
        for index in 0..points.len() {
            heights[index] = L::select(counts[index], own[index].min(heights[index]), heights[index]);
        }
    }
}

/// Where it `is_doubted`, a face stops counting for a point whose lines both keep the margin from it: under its plane,
/// or beyond one of its edges.
#[inline(always)]
fn acquit<L: Lane>(
    facet: &Facet,
    (points, heights): (&[Vector<L>], &[L]),
    (margin, is_doubted): (L, L::Mask),
    counts: &mut [L::Mask],
) {
    let mut edges = [[Vec3::ZERO; 2]; 3];
    for (edge, (from, along)) in edges.iter_mut().zip(facet.edges()) {
        // Glam's root would be a call out of the kernel.
        *edge = [from, Vector::from(along.cross(facet.normal)).normalize_or(Vec3::ZERO.into()).into()];
    }
    let (mut before, mut was_clear) = ([margin; 4], is_doubted);
    for index in 0..points.len() {
        let point = points[index];
        let gaps = [over(edges[0], point), over(edges[1], point), over(edges[2], point), -heights[index]];
        if index > 0 {
            let gap = (gaps[0].min(before[0]))
                .max(gaps[1].min(before[1]))
                .max(gaps[2].min(before[2]))
                .max(gaps[3].min(before[3]));
            let is_clear = is_doubted & gap.greater(margin);
            (counts[index - 1], was_clear) = (counts[index - 1] & !(was_clear & is_clear), is_clear);
        }
        before = gaps;
    }
    counts[points.len() - 1] = counts[points.len() - 1] & !was_clear;
}

/// Whether it is plain that no face enters the convex hull of some points: those `aloft` keep a `margin` from the planes
/// of all that are near, and the `feet` may stand on them.
pub(crate) fn is_hull_clear(patch: &Patch, aloft: [Vec3; 4], feet: [Vec3; 2], margin: f32) -> bool {
    let (min, max) =
        aloft.iter().chain(&feet).fold((Vec3::MAX, Vec3::MIN), |all, &at| (all.0.min(at), all.1.max(at)));
    let (min, max) = (min - margin, max + margin);
    let is_before = |[origin, normal]: [Vec3; 2]| {
        aloft.iter().all(|&point| normal.dot(point - origin) > margin)
            && feet.iter().all(|&foot| normal.dot(foot - origin) > -SUNK * margin)
    };
    let is_known = |(centre, radius): (Vec3, f32)| (centre - min).max(max - centre).length() < radius;
    let is_clear = |Facet { corners: [origin, ..], normal, .. }| {
        is_before([origin, normal * normal.dot(aloft[0] - origin).signum()])
    };
    patch.ball().is_some_and(is_known) && patch.facets((min, max), is_before(patch.ground().0)).all(is_clear)
}

#[inline(always)]
fn over<L: Lane>([origin, normal]: [Vec3; 2], point: Vector<L>) -> L {
    (point - Vector::splat(point.x, origin)).dot(Vector::splat(point.x, normal))
}

#[inline(always)]
fn least<L: Lane>(a: Vector<L>, b: Vector<L>) -> Vector<L> {
    Vector::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z))
}

#[inline(always)]
fn most<L: Lane>(a: Vector<L>, b: Vector<L>) -> Vector<L> {
    Vector::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z))
}

#[inline(always)]
fn across_lanes<L: Lane>(vectors: Vector<L>, join: impl Fn(Vec3, Vec3) -> Vec3) -> Vec3 {
    let mut each = [Vec3::ZERO; WIDEST];
    vectors.scatter(|lane, vector| each[lane] = vector);
    each[1..L::WIDTH].iter().fold(each[0], |all, &vector| join(all, vector))
}

#[cfg(test)]
mod tests {
    use legwork_surface::Surface;
    use proptest::prelude::*;

    use super::*;
    use crate::soup::{level_of, point, soup};

    const MARGIN: f32 = 0.1;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_face_is_nearer_to_a_bone_than_its_heights_say(triangles in soup(), hip in point(1.0), bones in [point(0.5), point(0.5), point(0.5)], share in 0.0..1.0_f32) {
            let ((level, patch), mut heights) = (level_of(&triangles), [0.0; 4]);
            let points = [hip, hip + bones[0], hip + bones[0] + bones[1], hip + bones.iter().sum::<Vec3>()];
            measure(&patch, (&points.map(Vector::from), true), MARGIN, &mut heights);
            for (bone, heights) in points.windows(2).zip(heights.windows(2)) {
                let least = (heights[0] * (1.0 - share) + heights[1] * share).min(MARGIN);
                prop_assert!(level.nearest(bone[0].lerp(bone[1], share), 9.0).unwrap().distance > least - 1e-3);
            }
        }

        #[test]
        fn nothing_crosses_a_hull_that_is_clear(triangles in soup(), middle in point(1.0), offsets in prop::array::uniform6(point(0.4))) {
            let (level, patch) = level_of(&triangles);
            let [a, b, c, d, e, f] = offsets.map(|offset| middle + offset);
            if is_hull_clear(&patch, [a, b, c, d], [e, f], MARGIN) {
                for (from, to) in [(a, b), (c, d), (a, e), (b, f), (a.midpoint(c), e.midpoint(f))] {
                    prop_assert!(level.cast(from, from.lerp(to, 0.9)).is_none());
                }
            }
        }
    }

    #[test]
    fn a_leg_is_seen_to_be_clear_of_a_face_whose_plane_cuts_it_elsewhere() {
        let floor = [Vec3::new(-9.0, 0.0, -9.0), Vec3::Z * 9.0, Vec3::new(9.0, 0.0, -9.0)];
        let shelf = [Vec3::new(0.9, 0.3, 0.1), Vec3::new(1.0, 0.3, 0.0), Vec3::new(1.0, 0.3, 0.2)];
        let ((_, patch), mut heights) = (level_of(&[floor, shelf]), [0.0; 3]);
        let points = [Vec3::Y * 0.5, Vec3::new(0.5, 0.7, 0.5), Vec3::new(1.0, 0.0, 1.0)];
        measure(&patch, (&points.map(Vector::from), true), MARGIN, &mut heights);
        assert!(Vec3::from(heights).abs_diff_eq(Vec3::new(0.5, 0.7, 0.0), 1e-5), "{heights:?}");
        assert!(is_hull_clear(&patch, [points[0]; 4], [Vec3::ZERO; 2], MARGIN));
    }
}
