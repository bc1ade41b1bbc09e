//! Takes away the level that would hide the subject.
//!
//! Winding cannot be trusted, so back faces cannot be culled. The test used instead is whether a
//! triangle's plane has the eye on one side and the subject on the other: every triangle that hides
//! the subject passes it, and the floor under the subject and the walls behind it do not.

use glam::Vec3;

use crate::level::{Level, Triangle, bounds_of, normal_of};
use crate::raster::{clip, fan};
use crate::view::View;

/// Of 14 directions, how many must end on the level for a place to count as indoors.
const WALLED_IN: usize = 10;
/// The cosine of the least fold that is outlined where a surface is taken away: about 25 degrees.
const CREASE: f32 = 0.9;
/// The cosine of the greatest fold within one flat surface: about a quarter of a degree.
const FLAT: f32 = 0.999_99;
/// With more outlines than this, they would hide as much as the surfaces did.
const MOST_OUTLINES: usize = 400;

/// What must stay in sight.
pub(crate) enum Subject {
    /// The level is drawn whole.
    Nothing,
    /// One body. The level is sliced just above its feet and just behind it.
    Body { probes: Vec<Vec3>, centre: Vec3, ground: Vec3, up: Vec3 },
    /// Places along a way. Indoors, near walls and roofs go, as in a doll's house.
    Way { probes: Vec<Vec3>, size: f32 },
}

/// The level as one view shows it.
#[derive(Default)]
pub(crate) struct Set {
    pub triangles: Vec<Triangle>,
    /// What is left of triangles that were sliced.
    pub sliced: Vec<Triangle>,
    /// For each triangle of the level, whether it was sliced or taken away.
    pub touched: Vec<bool>,
    /// Where surfaces were sliced.
    pub cuts: Vec<[Vec3; 2]>,
    /// The edges of surfaces that were taken away whole.
    pub outlines: Vec<[Vec3; 2]>,
}

fn separates(triangle: Triangle, eye: Vec3, subject: Vec3) -> bool {
    let normal = (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]);
    (normal.dot(eye - triangle[0]) > 0.0) != (normal.dot(subject - triangle[0]) > 0.0)
}

pub(crate) fn cut_away(level: &Level, view: &View, subject: &Subject) -> Set {
    let probes = match subject {
        Subject::Nothing => Vec::new(),
        Subject::Body { probes, .. } => probes.clone(),
        Subject::Way { probes, .. } => {
            probes.iter().copied().filter(|&probe| is_indoors(level, probe, view.distance)).collect()
        }
    };
    let mut hides = vec![false; level.triangles.len()];
    probes.iter().flat_map(|&probe| level.between(probe, view.eye)).for_each(|index| hides[index] = true);
    let mut set = Set { touched: vec![false; hides.len()], ..Set::default() };
    let shown: Vec<usize> = level.in_view(view).collect();
    let depth = |point: Vec3| view.local(point).z;
    let behind = probes.iter().map(|&probe| depth(probe)).fold(0.0, f32::max);
    match *subject {
        Subject::Body { centre, ground, up, .. } if hides.contains(&true) => {
            // Seen from below, the surface that the body stands on has to go as well.
            let spares_ground = (view.eye - ground).dot(up) > 0.0;
            let below_ground = |point: Vec3| if spares_ground { (ground - point).dot(up) } else { -1.0 };
            for &index in &shown {
                let triangle = level.triangles[index];
                let is_spared = triangle.iter().all(|&corner| below_ground(corner) >= 0.0)
                    || triangle.iter().all(|&corner| depth(corner) >= behind);
                if !is_spared && (hides[index] || separates(triangle, view.eye, centre)) {
                    set.touched[index] = true;
                    set.slice(triangle, [&below_ground, &|point| depth(point) - behind]);
                }
            }
        }
        Subject::Way { size, probes: ref places } if hides.contains(&true) => {
            let Facets { facets, creases } = Facets::of(level, &shown);
            for facet in facets {
                let corners = || facet.iter().flat_map(|&index| level.triangles[index]);
                let middle = corners().sum::<Vec3>() / corners().count() as f32;
                let gap = |probe: &&Vec3| probe.distance_squared(middle);
                let nearest = *probes.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(&middle);
                let goes = facet.iter().any(|&index| hides[index])
                    || separates(level.triangles[facet[0]], view.eye, nearest)
                        && corners().any(|corner| depth(corner) < behind + size * 2.0);
                if goes {
                    facet.iter().for_each(|&index| set.touched[index] = true);
                    set.keep_footing(level, &facet, places, size, view.eye);
                }
            }
            let outlines = creases.into_iter().filter(|&(_, triangle)| set.touched[triangle]);
            set.outlines = outlines.map(|(edge, _)| edge).collect();
            set.outlines.dedup();
            if set.outlines.len() > MOST_OUTLINES {
                set.outlines.clear();
            }
        }
        _ => {}
    }
    let whole = shown.iter().filter(|&&index| !set.touched[index]);
    set.triangles.extend(whole.map(|&index| level.triangles[index]));
    set
}

/// The sharp edges of some triangles, unless they are too many to read.
pub(crate) fn outlines(triangles: Vec<Triangle>) -> Vec<[Vec3; 2]> {
    let level = Level::new(triangles);
    let creases = Facets::of(&level, &Vec::from_iter(0..level.triangles.len())).creases;
    let mut edges: Vec<_> = creases.into_iter().map(|(edge, _)| edge).collect();
    edges.dedup();
    if edges.len() > MOST_OUTLINES { Vec::new() } else { edges }
}

impl Set {
    /// Of a surface that is taken away, keeps a patch under each of `places` on its visible side, so
    /// that an actor on an upper floor does not hang in the air, unless that would hide another place.
    fn keep_footing(&mut self, level: &Level, facet: &[usize], places: &[Vec3], size: f32, eye: Vec3) {
        let triangle = level.triangles[facet[0]];
        let normal = normal_of(triangle);
        let down = normal * size * normal.dot(triangle[0] - eye).signum();
        let is_borne = |&place: &Vec3| {
            (place - triangle[0]).dot(normal).abs() < size
                && level.between(place, place + down).any(|index| facet.binary_search(&index).is_ok())
        };
        // Where the lines of sight to places beyond the surface pass through its plane.
        let height = |point: Vec3| (triangle[0] - point).dot(down);
        let window = |&place: &Vec3| place.lerp(eye, height(place) / (height(place) - height(eye)));
        let windows: Vec<Vec3> = places.iter().filter(|&&place| height(place) < 0.0).map(window).collect();
        for place in places.iter().copied().filter(is_borne) {
            if windows.iter().any(|&window| (window - place).abs().max_element() < size * 1.3) {
                continue;
            }
            let reaches = |&&index: &&usize| {
                let [min, max] = bounds_of(level.triangles[index]);
                place.cmpgt(min - size).all() && place.cmplt(max + size).all()
            };
            for &index in facet.iter().filter(reaches) {
                let mut polygon = level.triangles[index].to_vec();
                for axis in 0..3 {
                    polygon = clip(&polygon, |point| point[axis] - place[axis] + size).0;
                    polygon = clip(&polygon, |point| place[axis] - point[axis] + size).0;
                }
                self.triangles.extend(fan(&polygon));
            }
        }
    }

    /// Keeps the parts of a triangle where either height is positive.
    fn slice(&mut self, triangle: Triangle, heights: [&dyn Fn(Vec3) -> f32; 2]) {
        let (first_part, first_cut) = clip(&triangle, heights[0]);
        let rest = clip(&triangle, |point| -heights[0](point)).0;
        let (second_part, second_cut) = clip(&rest, heights[1]);
        self.sliced.extend(fan(&first_part).chain(fan(&second_part)));
        self.cuts.extend(second_cut);
        let open = first_cut.map(|cut| clip(&cut, |point| -heights[1](point)).0).unwrap_or_default();
        self.cuts.extend(open.windows(2).find(|pair| pair[0] != pair[1]).map(|pair| [pair[0], pair[1]]));
    }
}

fn is_indoors(level: &Level, place: Vec3, range: f32) -> bool {
    let corners =
        (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.58 } else { 0.57 })));
    let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(corners);
    ways.filter(|&way| level.between(place, place + way * range).next().is_some()).count() >= WALLED_IN
}

/// Triangles joined into flat surfaces, so that a wall goes whole and not in shards.
struct Facets {
    /// Each in rising order.
    facets: Vec<Vec<usize>>,
    /// Each fold or open edge, once for every triangle on it.
    creases: Vec<([Vec3; 2], usize)>,
}

impl Facets {
    fn of(level: &Level, triangles: &[usize]) -> Self {
        let key = |point: Vec3| point.to_array().map(f32::to_bits);
        let mut edges: Vec<([[u32; 3]; 2], usize)> = Vec::new();
        for &index in triangles {
            let [a, b, c] = level.triangles[index].map(key);
            edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], index)));
        }
        edges.sort_unstable();
        let mut leaders: Vec<usize> = (0..level.triangles.len()).collect();
        let leader = |leaders: &mut [usize], mut index: usize| {
            while leaders[index] != index {
                leaders[index] = leaders[leaders[index]];
                index = leaders[index];
            }
            index
        };
        let mut creases = Vec::new();
        for shared in edges.chunk_by(|a, b| a.0 == b.0) {
            let normal = |side: usize| normal_of(level.triangles[shared[side].1]);
            let flatness = if shared.len() == 2 { normal(0).dot(normal(1)).abs() } else { 0.0 };
            if flatness > FLAT {
                let [first, second] = [0, 1].map(|side| leader(&mut leaders, shared[side].1));
                leaders[first] = second;
            } else if flatness < CREASE {
                let edge = shared[0].0.map(|bits| Vec3::from(bits.map(f32::from_bits)));
                creases.extend(shared.iter().map(|&(_, triangle)| (edge, triangle)));
            }
        }
        let mut led: Vec<(usize, usize)> =
            triangles.iter().map(|&index| (leader(&mut leaders, index), index)).collect();
        led.sort_unstable();
        let members = |facet: &[(usize, usize)]| facet.iter().map(|&(_, index)| index).collect();
        Self { facets: led.chunk_by(|a, b| a.0 == b.0).map(members).collect(), creases }
    }
}
