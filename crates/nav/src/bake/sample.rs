//! Places cells: a lattice over both sides of each face, fans round exposed edges, and from those a
//! front that spreads into whatever holes remain.
//!
//! A tile is sampled by itself. It places the regular cells of a halo around it too, just as its neighbours will, so
//! that it knows where they leave holes, and then keeps only its own.

use std::f32::consts::FRAC_PI_4;

use glam::{DVec2, DVec3, Vec3};
use legwork_surface::{Excerpt, Level, Part, Surface};

use super::placed::{CROWDED, Placed};
use super::{BakeSettings, LEAST_CLEARANCE};
use crate::{
    Cell,
    bounds::{Bounds, outline},
    stance::{FIT, LIFT, Stance},
    tiles::{Key, Tiling},
    volume::{MEASURED_HEIGHTS, joined},
};

/// Spacings from a cell at which its front looks for holes: half a link, so that none wider is missed.
const SPREAD: f32 = 0.5 * super::link::REACH;
/// Heights: a part that lies less than this above another is not told from it.
const FILM: f32 = 0.002;
/// Radians: two faces that fold by less than this need no fan between them.
const LEAST_FOLD: f32 = 0.5;
/// Spacings around a tile that count as in it, for rounding's sake.
pub(crate) const RIM: f32 = 0.01;
/// Heights from a seed within which the level decides what becomes of it: a ball, and its way out of a corner.
const GROWING: f32 = 3.5;
/// The work of finding a tile's faces, in cells.
const TILE_WORK: usize = 8;

/// In metres: a cell of a neighbour can crowd a tile's own from this far, or be pushed into it.
fn halo(settings: &BakeSettings) -> f32 {
    CROWDED * settings.spacing + settings.height
}

/// In metres: nothing further from a tile has a say in its cells.
pub(crate) fn influence(settings: &BakeSettings) -> f32 {
    (halo(settings) + GROWING * settings.height).max((MEASURED_HEIGHTS + 0.1) * settings.height)
}

pub(crate) fn rim(tiling: &Tiling, key: Key, settings: &BakeSettings) -> Bounds {
    tiling.bounds(key).padded(RIM * settings.spacing)
}

/// About how many cells a bake will place on some triangles, found without placing any.
pub(crate) fn estimate(triangles: impl Iterator<Item = [Vec3; 3]>, settings: &BakeSettings) -> u64 {
    let spacing = f64::from(settings.spacing);
    let (mut area, mut longest) = (0.0, 0.0_f64);
    for corners in triangles {
        let outline = outline(corners, settings.limits());
        for pair in outline.windows(2) {
            area += 0.5 * (pair[0] - outline[0]).cross(pair[1] - outline[0]).length();
            longest = longest.max(pair[0].distance(pair[1]));
        }
    }
    // A sliver has no area, and still carries a ring of cells along its length.
    (2.0 * area / (spacing * spacing)).max(8.0 * longest / spacing) as u64
}

/// The cells of one tile, in its order, and the work of placing them.
pub(crate) fn tile(level: &Level, settings: &BakeSettings, tiling: &Tiling, key: Key) -> (Vec<Cell>, usize) {
    let rim = rim(tiling, key, settings);
    let zone = rim.padded(halo(settings));
    let triangles = level.triangles_in(zone.0, zone.1).into_iter();
    let faces: Vec<Face> =
        triangles.filter_map(|(corners, part)| Face::new(corners, part, settings)).collect();
    let centres: Vec<(&Face, Vec3)> =
        faces.iter().filter_map(|face| Some((face, face.centre_in(rim)?))).collect();
    if centres.is_empty() {
        return (Vec::new(), TILE_WORK);
    }
    let (placed, cramped) = (Placed::new(settings.spacing), Vec::new());
    let asked = rim.padded(influence(settings));
    let excerpt = &level.excerpt(asked.0, asked.1, settings.height);
    let mut sampler =
        Sampler { level, excerpt, settings, tiling, key, rim, zone, keeps_halo: true, placed, cramped };
    for face in &faces {
        sampler.cover(face, tiling.anchor);
    }
    let mut edges: Vec<Edge> = faces.iter().flat_map(Face::edges).collect();
    edges.sort_by_key(|edge| edge.key);
    let mut fans = Vec::new();
    for shared in edges.chunk_by(|a, b| a.key == b.key) {
        match shared {
            [first, second] => sampler.fan(first, second, &mut fans),
            _ => shared.iter().for_each(|edge| sampler.fan(edge, edge, &mut fans)),
        }
    }
    // Which edges of a stair keep their fans depends on where one starts, so a neighbour may keep others than the
    // halo does. Its own go first, or the two could each leave the steps at their border to the other.
    let is_own = |surface: Vec3| tiling.block_in(key, surface).is_some();
    let (own, halo): (Vec<_>, Vec<_>) = fans.into_iter().partition(|&(surface, ..)| is_own(surface));
    own.into_iter().chain(halo).for_each(|(surface, up, face)| sampler.offer(surface, up, face));
    // Cells that must make way for a wall come after the regular ones, which they would otherwise crowd out.
    let (own, halo): (Vec<_>, Vec<_>) = sampler.cramped.drain(..).partition(|(seed, _)| is_own(seed.surface));
    own.into_iter().chain(halo).for_each(|(seed, in_front)| sampler.offer_grown(seed, in_front));
    // How a neighbour fills its holes cannot be known from here.
    sampler.keeps_halo = false;
    let spread = sampler.spread(0);
    // A shell can be too small for the lattice and too smooth for a fan.
    for (face, centre) in centres {
        for in_front in [true, false] {
            sampler.offer_grown(
                sampler.seed(centre, if in_front { face.normal } else { -face.normal }, face.part),
                in_front,
            );
        }
    }
    let work = TILE_WORK + sampler.spread(spread);
    (tiling.sorted(key, sampler.placed.cells()), work)
}

struct Face {
    outline: Vec<DVec3>,
    normal: Vec3,
    part: Part,
}

impl Face {
    fn new(corners: [Vec3; 3], part: Part, settings: &BakeSettings) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let (square, outline) = ((b - a).cross(c - a), outline(corners, settings.limits()));
        let normal = square.try_normalize()?.as_vec3();
        (outline.len() > 3).then_some(Self { outline, normal, part })
    }

    /// The middle of what it has within a box.
    fn centre_in(&self, bounds: Bounds) -> Option<Vec3> {
        let inside = bounds.clip(self.outline.clone());
        inside.get(1..).map(|corners| (corners.iter().sum::<DVec3>() / corners.len() as f64).as_vec3())
    }

    fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        self.outline.windows(2).filter_map(|pair| {
            let (a, b) = (pair[0].as_vec3(), pair[1].as_vec3());
            let outward = (b - a).cross(self.normal).try_normalize()?;
            let ends = if a.to_array() < b.to_array() { [a, b] } else { [b, a] };
            // Adding zero turns -0 into 0.
            let key = |end: Vec3| joined((end + 0.0).to_array().map(f32::to_bits));
            Some(Edge { ends, key: (key(ends[0]), key(ends[1])), outward, face: self })
        })
    }
}

struct Edge<'a> {
    ends: [Vec3; 2],
    /// The same for all faces that share it.
    key: (u128, u128),
    /// In the face's plane, away from it.
    outward: Vec3,
    face: &'a Face,
}

impl Edge<'_> {
    /// Points along it, at most `spacing` apart and half that from its ends: about those within `zone`.
    fn points(&self, spacing: f32, zone: Bounds) -> impl Iterator<Item = Vec3> + use<> {
        let [a, b] = self.ends;
        let count = (a.distance(b) / spacing - 0.01).ceil().max(1.0);
        let [enter, leave] = zone.passage(a, b).unwrap_or_default().map(|share| share * count);
        (enter as u32..leave.ceil() as u32).map(move |index| a + (b - a) * ((index as f32 + 0.5) / count))
    }
}

struct Sampler<'a> {
    level: &'a Level,
    /// All of it that the cells of the zone ask about.
    excerpt: &'a Excerpt<'a>,
    settings: &'a BakeSettings,
    tiling: &'a Tiling,
    key: Key,
    /// The tile, and the same with its halo.
    rim: Bounds,
    zone: Bounds,
    keeps_halo: bool,
    placed: Placed,
    /// Seeds with no room for a whole ball, and whether each is in front of its face.
    cramped: Vec<(Stance, bool)>,
}

impl Sampler<'_> {
    /// Coplanar faces share one lattice, so the way a floor is cut into triangles does not show.
    fn cover(&mut self, face: &Face, anchor: DVec3) {
        let normal = face.normal.as_dvec3();
        let level_line = DVec3::Y.cross(normal);
        let across =
            if level_line.length() > 0.1 { level_line } else { DVec3::X.reject_from(normal) }.normalize();
        let (along, spacing) = (normal.cross(across), f64::from(self.settings.spacing));
        let flatten =
            |point: &DVec3| DVec2::new(across.dot(point - anchor), along.dot(point - anchor)) / spacing - 0.5;
        let outline: Vec<DVec2> = face.outline.iter().map(flatten).collect();
        let on_plane = anchor + normal * normal.dot(face.outline[0] - anchor);
        let zone = self.zone.corners().map(|corner| flatten(&corner.as_dvec3()));
        for row in whole_numbers(outline.iter().map(|corner| corner.y), zone.map(|corner| corner.y)) {
            let crossings = outline.windows(2).filter_map(|pair| {
                let share = (row - pair[0].y) / (pair[1].y - pair[0].y);
                (0.0..=1.0).contains(&share).then(|| pair[0].lerp(pair[1], share).x)
            });
            for column in whole_numbers(crossings, zone.map(|corner| corner.x)) {
                let point = on_plane + (across * (column + 0.5) + along * (row + 0.5)) * spacing;
                self.offer(point.as_vec3(), face.normal, face);
                self.offer(point.as_vec3(), -face.normal, face);
            }
        }
    }

    /// Seeds the directions in which an edge is the nearest point of both its faces; half a turn if it is open.
    fn fan<'f>(&self, first: &Edge<'f>, second: &Edge<'_>, seeds: &mut Vec<(Vec3, Vec3, &'f Face)>) {
        let Some(middle) = (first.outward + second.outward).try_normalize() else { return };
        let half = libm::asinf(middle.dot(first.outward).clamp(0.0, 1.0));
        if 2.0 * half < LEAST_FOLD {
            return;
        }
        let side = (first.ends[1] - first.ends[0]).cross(middle).normalize_or_zero();
        let widest_step = FRAC_PI_4.min(self.settings.spacing / self.settings.height);
        let steps = (2.0 * half / widest_step - 0.1).ceil().max(2.0);
        for step in 1..steps as u32 {
            let (sin, cos) = libm::sincosf(half * (2.0 * step as f32 / steps - 1.0));
            let up = middle * cos + side * sin;
            seeds.extend(first.points(self.settings.spacing, self.zone).map(|point| (point, up, first.face)));
        }
    }

    /// Surrounds each cell from `first` on with others, which are surrounded in turn. Returns the number of cells.
    fn spread(&mut self, first: usize) -> usize {
        let mut index = first;
        let step = SPREAD * self.settings.spacing;
        // A seed from just outside may be pushed in.
        let wanted = self.rim.padded(0.5 * self.settings.height);
        while let Some(&cell) =
            self.placed.cells().get(index).filter(|_| self.placed.cells().len() <= self.settings.max_cells)
        {
            index += 1;
            if !wanted.padded(step).contains(cell.surface()) {
                continue;
            }
            for centre in self.placed.holes(&cell, step, wanted) {
                if let Some(under) = Stance::below(self.excerpt, centre, cell.normal, cell.clearance)
                    && self.is_in_bounds(under.surface)
                    && let seed = self.seed(under.surface, under.up, under.part)
                    && !self.placed.crowds(&seed)
                    && self.excerpt.cast(cell.position, centre).is_none()
                {
                    self.offer_grown(seed, cell.in_front);
                }
            }
        }
        index
    }

    fn is_in_bounds(&self, point: Vec3) -> bool {
        let slack = LIFT * self.settings.height;
        self.settings.bounds.is_none_or(|(min, max)| point.clamp(min, max).distance(point) <= slack)
    }

    fn seed(&self, surface: Vec3, up: Vec3, part: Part) -> Stance {
        Stance { surface, up, radius: self.settings.height, part }
    }

    /// Adds a cell of full height, or keeps the seed for later.
    fn offer(&mut self, surface: Vec3, up: Vec3, face: &Face) {
        let (seed, in_front) = (self.seed(surface, up, face.part), up.dot(face.normal) >= 0.0);
        if !self.zone.contains(surface) || self.placed.crowds(&seed) {
            return;
        }
        let obstacle = self.excerpt.nearest(seed.centre(), (1.0 - FILM) * seed.radius);
        if obstacle.is_none_or(|hit| hit.distance >= FIT * seed.radius) {
            // A rug too thin to move the ball still decides grip and cost.
            let seed = Stance { part: obstacle.map_or(seed.part, |hit| hit.part), ..seed };
            let headroom = if self.owns(&seed) { seed.headroom(self.excerpt, seed.radius) } else { 0.0 };
            self.add(&seed, headroom, in_front);
        } else {
            self.cramped.push((seed, in_front));
        }
    }

    fn offer_grown(&mut self, seed: Stance, in_front: bool) {
        if !self.placed.crowds(&seed)
            && let Some((stance, headroom)) =
                seed.grown(self.excerpt, seed.radius, LEAST_CLEARANCE * seed.radius)
            && (self.keeps_halo || self.owns(&stance))
            && !self.placed.crowds(&stance)
        {
            self.add(&stance, headroom, in_front);
        }
    }

    /// It goes by the surface point as a cell will give it back.
    fn owns(&self, stance: &Stance) -> bool {
        self.tiling.block_in(self.key, stance.centre() + -stance.up * stance.radius).is_some()
    }

    fn add(&mut self, stance: &Stance, headroom: f32, in_front: bool) {
        let part = self.level.settings(stance.part);
        self.placed.add(Cell {
            position: stance.centre(),
            offset: -stance.up * stance.radius,
            normal: stance.up,
            clearance: stance.radius,
            headroom,
            bend: 0.0,
            breadth: 1.0,
            cost: if part.grip { part.cost } else { f32::INFINITY },
            in_front,
            is_on_plane: false,
        });
    }
}

/// The whole numbers from the least of `values` to the greatest, as far as they are between some of `limits`.
fn whole_numbers(values: impl Iterator<Item = f64>, limits: [f64; 8]) -> impl Iterator<Item = f64> {
    let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    let (low, high) = values.fold((f64::MAX, f64::MIN), widen);
    let (least, most) = limits.into_iter().fold((f64::MAX, f64::MIN), widen);
    (low.max(least).ceil() as i64..=high.min(most).floor() as i64).map(|number| number as f64)
}
