//! Cuts polygons into triangles: a convex one as a fan, any other by Mapbox's earcut.

use earcut::Earcut;
use glam::DVec3;

use crate::error::Result;
use crate::limits::Limit;

/// Appends the triangles of a polygon of three or more corners, keeping its winding.
pub(super) fn triangulate<C: Copy>(
    corners: &[C],
    at: impl Fn(C) -> DVec3,
    triangles: &mut Vec<[C; 3]>,
) -> Result<()> {
    let origin = at(corners[0]);
    let fan = || corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
    let area = |triangle: [C; 3]| {
        let [a, b, c] = triangle.map(&at);
        (b - a).cross(c - a)
    };
    let normal = fan().map(area).sum::<DVec3>().normalize_or_zero();
    let turns_left =
        |tip: usize| area([0, 1, 2].map(|step| corners[(tip + step) % corners.len()])).dot(normal) > 0.0;
    if corners.len() == 3 || normal == DVec3::ZERO || (0..corners.len()).all(turns_left) {
        triangles.extend(fan());
        return Ok(());
    }
    Limit::Corners.check(corners.len())?;
    let (across, along) = normal.any_orthonormal_pair();
    let flat = corners.iter().map(|&corner| [across, along].map(|axis| axis.dot(at(corner) - origin)));
    let mut order: Vec<u32> = Vec::new();
    Earcut::new().earcut(flat, &[], &mut order);
    for indices in order.as_chunks::<3>().0 {
        let [a, b, c] = indices.map(|index| corners[index as usize]);
        triangles.push(if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
    Ok(())
}
