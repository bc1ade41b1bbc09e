//! Triangles to samples. Only depth and identity are stored; colour is worked out afterwards, once
//! for each triangle that shows in a pixel.

use std::ops::Range;

use glam::{Vec2, Vec3, vec2};

use crate::view::View;

/// How far across its pixel each of four rows of samples lies: a rotated grid, which gives
/// near-level and near-upright edges four steps of coverage.
pub(crate) const SAMPLES: [f32; 4] = [0.375, 0.875, 0.125, 0.625];
/// The identity of a sample that no triangle covers.
pub(crate) const NOTHING: u32 = u32::MAX;

/// Calls `span` with each row of samples that a triangle covers, that row's first sample, and the
/// columns covered. Triangles that share an edge leave no gap.
pub(crate) fn scan(
    mut corners: [Vec2; 3],
    pattern: &[f32],
    [width, height]: [usize; 2],
    mut span: impl FnMut(usize, Vec2, Range<usize>),
) {
    for (a, b) in [(0, 1), (1, 2), (0, 1)] {
        if corners[a].y > corners[b].y {
            corners.swap(a, b);
        }
    }
    let ([top, middle, bottom], per_pixel) = (corners, pattern.len() as f32);
    let row_at = |y: f32| ((y * per_pixel + 0.5) as usize).min(height * pattern.len());
    let slope = |from: Vec2, to: Vec2| (to.x - from.x) / (to.y - from.y);
    let long = slope(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short = slope(from, to);
        for row in row_at(from.y)..row_at(to.y) {
            let first = vec2(pattern[row % pattern.len()], (row as f32 + 0.5) / per_pixel);
            let (a, b) = (top.x + (first.y - top.y) * long, from.x + (first.y - from.y) * short);
            let column = |x: f32| ((x + 1.0 - first.x) as usize).min(width);
            let columns = column(a.min(b))..column(a.max(b));
            if !columns.is_empty() {
                span(row, first, columns);
            }
        }
    }
}

/// The part of a convex polygon where `height` is not negative, and the edge made by the cut.
pub(crate) fn clip(polygon: &[Vec3], height: impl Fn(Vec3) -> f32) -> (Vec<Vec3>, Option<[Vec3; 2]>) {
    let (mut kept, mut cut) = (Vec::new(), Vec::new());
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let is_kept = height(from) >= 0.0;
        kept.extend(is_kept.then_some(from));
        if is_kept != (height(to) >= 0.0) {
            // Always from the kept end, so that both triangles on an edge find the same point.
            let (inside, outside) = if is_kept { (from, to) } else { (to, from) };
            let crossing = inside.lerp(outside, height(inside) / (height(inside) - height(outside)));
            kept.push(crossing);
            cut.push(crossing);
        }
    }
    (kept, cut.try_into().ok())
}

/// The triangles of a convex polygon.
pub(crate) fn fan(polygon: &[Vec3]) -> impl Iterator<Item = [Vec3; 3]> + '_ {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]])
}

/// What is nearest at each sample, row by row.
#[derive(Default)]
pub(crate) struct Samples {
    /// One over the depth, which is linear across a triangle; 0 where there is nothing.
    pub nearness: Vec<f32>,
    pub identity: Vec<u32>,
    /// Identities below this are the level's.
    pub first_of_figures: u32,
}

impl Samples {
    pub fn clear(&mut self, view: &View) {
        let count = view.width * view.height * SAMPLES.len();
        self.nearness.clear();
        self.nearness.resize(count, 0.0);
        self.identity.clear();
        self.identity.resize(count, NOTHING);
    }

    /// Draws both sides of a triangle given in the view's local space.
    pub fn draw(&mut self, view: &View, corners: [Vec3; 3], identity: u32) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let plane = normal / normal.dot(corners[0]);
        if !plane.is_finite() {
            return;
        }
        let gradient = vec2(plane.x, -plane.y) / view.focal;
        let at_origin = plane.z - gradient.dot(view.half());
        let mut fill = |corners: [Vec3; 3]| {
            let pixels = corners.map(|corner| view.project(corner));
            if pixels.iter().all(|pixel| pixel.x < 0.0)
                || pixels.iter().all(|pixel| pixel.x > view.width as f32)
            {
                return;
            }
            // A sliver seen edge-on must not reach nearer than its corners through rounding.
            let nearest = 1.0 / corners[0].z.min(corners[1].z).min(corners[2].z);
            scan(pixels, &SAMPLES, [view.width, view.height], |row, first, columns| {
                let start = at_origin + gradient.dot(first + Vec2::X * columns.start as f32);
                let span = row * view.width + columns.start..row * view.width + columns.end;
                let samples = self.nearness[span.clone()].iter_mut().zip(&mut self.identity[span]);
                for (step, (old, owner)) in samples.enumerate() {
                    let new = (start + gradient.x * step as i32 as f32).min(nearest);
                    (*old, *owner) = if new > *old { (new, identity) } else { (*old, *owner) };
                }
            });
        };
        match corners.iter().filter(|corner| corner.z >= view.near()).count() {
            0 => {}
            3 => fill(corners),
            _ => fan(&clip(&corners, |point| point.z - view.near()).0).for_each(fill),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangles_round_a_point_cover_each_sample_once() {
        let rim = [vec2(-3.0, -2.5), vec2(9.3, -7.0), vec2(23.0, -1.0), vec2(21.5, 19.0), vec2(-4.0, 17.1)];
        let mut hits = [0; 16 * 16 * 4];
        for index in 0..rim.len() {
            let corners = [vec2(7.375, 8.125), rim[index], rim[(index + 1) % rim.len()]];
            scan(corners, &SAMPLES, [16, 16], |row, _, columns| {
                columns.for_each(|x| hits[row * 16 + x] += 1)
            });
        }
        assert!(hits.iter().all(|&count| count == 1));
    }

    #[test]
    fn a_floor_that_runs_behind_the_eye_fills_the_lower_half_only() {
        let view = View::new(Vec3::Y, Vec3::new(0.0, 1.0, -1.0), Vec3::Y, 1.0, [8, 8]);
        let floor = [Vec3::new(-900.0, 0.0, -300.0), Vec3::new(900.0, 0.0, -300.0), Vec3::Z * 300.0];
        let mut samples = Samples::default();
        samples.clear(&view);
        samples.draw(&view, floor.map(|corner| view.local(corner)), 7);
        let (sky, ground) = samples.identity.split_at(8 * 4 * 4);
        assert!(sky.iter().all(|&owner| owner == NOTHING) && ground.iter().all(|&owner| owner == 7));
    }
}
