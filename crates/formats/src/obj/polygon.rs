//! Cuts polygons into triangles.

use glam::DVec3;

/// Ear clipping is cubic at worst, so a polygon with more corners than this is cut as a fan.
const MOST_CLIPPED_CORNERS: usize = 256;

/// Appends the triangles of a polygon, which may be concave, keeping its winding.
pub(super) fn triangulate<C: Copy>(corners: &[C], at: impl Fn(C) -> DVec3, triangles: &mut Vec<[C; 3]>) {
    if let &[a, b, c] = corners {
        return triangles.push([a, b, c]);
    }
    let origin = at(corners[0]);
    let normal: DVec3 =
        corners.windows(2).map(|edge| (at(edge[0]) - origin).cross(at(edge[1]) - origin)).sum();
    let turn = |a: DVec3, b: DVec3, c: DVec3| (b - a).cross(c - a).dot(normal);
    let mut left = corners.to_vec();
    while (4..=MOST_CLIPPED_CORNERS).contains(&left.len()) {
        let ear = |tip: usize| [tip - 1, tip, tip + 1].map(|index| left[index % left.len()]);
        let is_ear = |&tip: &usize| {
            let [a, b, c] = ear(tip).map(&at);
            let covers =
                |p| ![a, b, c].contains(&p) && turn(a, b, p).min(turn(b, c, p)).min(turn(c, a, p)) >= 0.0;
            turn(a, b, c) > 0.0 && !left.iter().any(|&corner| covers(at(corner)))
        };
        // A polygon with no area, or one that crosses itself, has no ear.
        let Some(tip) = (1..=left.len()).find(is_ear) else { break };
        triangles.push(ear(tip));
        left.remove(tip % left.len());
    }
    triangles.extend(left[1..].windows(2).map(|edge| [left[0], edge[0], edge[1]]));
}
