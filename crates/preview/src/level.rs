//! The level's triangles, in small clusters so that a view or a ray visits few of them.

use glam::Vec3;

use crate::view::View;

/// Triangles in a cluster: few enough to cull well, enough to make the test of its ball worth while.
const CLUSTER: usize = 48;

pub(crate) type Triangle = [Vec3; 3];

/// A ball round a run of triangles, and how many nodes after it lie inside it.
struct Node {
    centre: Vec3,
    radius: f32,
    triangles: std::ops::Range<usize>,
    descendants: usize,
}

pub(crate) struct Level {
    pub triangles: Vec<Triangle>,
    nodes: Vec<Node>,
    /// How many of the triangles and of the nodes never change. They come first.
    fixed: [usize; 2],
}

pub(crate) fn normal_of([a, b, c]: Triangle) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// How many times `way` a ray goes from `from` before it meets a triangle, by Möller and Trumbore's method.
pub(crate) fn meet([a, b, c]: Triangle, from: Vec3, way: Vec3) -> Option<f32> {
    let (across, offset) = (way.cross(c - a), from - a);
    let (scale, lift) = (1.0 / (b - a).dot(across), offset.cross(b - a));
    let (u, v, t) = (offset.dot(across) * scale, way.dot(lift) * scale, (c - a).dot(lift) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t >= 0.0).then_some(t)
}

pub(crate) fn bounds_of(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points
        .into_iter()
        .fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

impl Level {
    /// Triangles with no area, or that are not finite, cannot be seen and are left out.
    pub fn new(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        let mut level = Self { triangles: Vec::new(), nodes: Vec::new(), fixed: [0; 2] };
        level.set_loose(triangles);
        level.fixed = [level.triangles.len(), level.nodes.len()];
        level
    }

    /// Replaces the triangles that were not given to [`new`](Self::new).
    pub fn set_loose(&mut self, triangles: impl IntoIterator<Item = Triangle>) {
        self.triangles.truncate(self.fixed[0]);
        self.nodes.truncate(self.fixed[1]);
        self.triangles.extend(triangles.into_iter().filter(|&corners| normal_of(corners) != Vec3::ZERO));
        if self.triangles.len() > self.fixed[0] {
            self.split(self.fixed[0]..self.triangles.len());
        }
    }

    fn split(&mut self, range: std::ops::Range<usize>) {
        let (index, triangles) = (self.nodes.len(), &mut self.triangles[range.clone()]);
        let [min, max] = bounds_of(triangles.as_flattened().iter().copied());
        let (centre, radius) = (min.midpoint(max), min.distance(max) / 2.0);
        self.nodes.push(Node { centre, radius, triangles: range.clone(), descendants: 0 });
        if range.len() > CLUSTER {
            let (axis, half) = ((max - min).max_position(), range.len() / 2);
            let place = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
            triangles.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
            self.split(range.start..range.start + half);
            self.split(range.start + half..range.end);
            self.nodes[index].descendants = self.nodes.len() - index - 1;
        }
    }

    /// The triangles of every cluster whose ball, given as centre and radius, `matters`.
    fn within(&self, matters: impl Fn(Vec3, f32) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        let clusters = std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(next)?;
                let is_wanted = matters(node.centre, node.radius);
                next += 1 + if is_wanted { 0 } else { node.descendants };
                if is_wanted && node.descendants == 0 {
                    return Some(node.triangles.clone());
                }
            }
        });
        clusters.flatten()
    }

    /// The triangles that may be in the picture.
    pub fn in_view(&self, view: &View) -> impl Iterator<Item = usize> {
        self.within(|centre, radius| view.sees(centre, radius))
    }

    /// The triangles that lie between two points.
    pub fn between(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = usize> {
        let way = to - from;
        let passes = move |centre: Vec3, radius: f32| {
            let share = ((centre - from).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            centre.distance_squared(from + way * share) <= radius * radius
        };
        let crosses =
            move |&index: &usize| meet(self.triangles[index], from, way).is_some_and(|share| share < 1.0);
        self.within(passes).filter(crosses)
    }

    /// The triangles that may reach into a ball.
    pub fn near(&self, place: Vec3, reach: f32) -> impl Iterator<Item = usize> {
        self.within(move |centre, radius| centre.distance(place) <= radius + reach).filter(move |&index| {
            let [min, max] = bounds_of(self.triangles[index]);
            place.clamp(min, max).distance(place) <= reach
        })
    }

    /// How many of `points` cannot be seen from `eye`.
    pub fn count_hidden(&self, points: &[Vec3], eye: Vec3) -> usize {
        points.iter().filter(|&&point| self.between(point, eye).next().is_some()).count()
    }
}
