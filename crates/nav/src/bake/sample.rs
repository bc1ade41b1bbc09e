//! Places cells: a lattice over both sides of each face, fans round exposed edges, and from those a
//! front that spreads into whatever holes remain.

use std::f32::consts::FRAC_PI_4;

use glam::{DVec2, DVec3, Vec3};
use legwork_surface::{Level, Part, Surface};

use super::{BakeSettings, LEAST_CLEARANCE, grid::Grid};
use crate::{
    Cell,
    stance::{FIT, LIFT, Stance},
};

/// Spacings within which a cell makes another needless: just over the furthest one can be from a lattice.
const CROWDED: f32 = 0.75;
/// Cells whose normals have a cosine below this do not crowd each other, so a slot keeps floor and roof.
const SAME_SIDE: f32 = 0.75;
/// Spacings from a cell at which its front looks for holes: half a link, so that none wider is missed.
const SPREAD: f32 = 0.5 * super::link::REACH;
/// Heights: a part that lies less than this above another is not told from it.
const FILM: f32 = 0.002;
/// Radians: two faces that fold by less than this need no fan between them.
const LEAST_FOLD: f32 = 0.5;
/// Spacings along a side of the blocks by which cells are ordered, so that neighbours share cache lines.
const BLOCK: f32 = 8.0;

/// About how many cells a bake will place, found without placing any.
pub(super) fn estimate(level: &Level, settings: &BakeSettings) -> u64 {
    let spacing = f64::from(settings.spacing);
    let (mut area, mut longest) = (0.0, 0.0_f64);
    for (corners, _) in level.triangles() {
        let outline = clipped(corners, settings);
        for pair in outline.windows(2) {
            area += 0.5 * (pair[0] - outline[0]).cross(pair[1] - outline[0]).length();
            longest = longest.max(pair[0].distance(pair[1]));
        }
    }
    // A sliver has no area, and still carries a ring of cells along its length.
    (2.0 * area / (spacing * spacing)).max(8.0 * longest / spacing) as u64
}

pub(super) fn cells(level: &Level, settings: &BakeSettings) -> Vec<Cell> {
    let faces: Vec<Face> =
        level.triangles().filter_map(|(corners, part)| Face::new(corners, part, settings)).collect();
    // The lattice hangs from the level itself, so that moving the level moves its cells with it.
    let Some(anchor) = faces.iter().max_by(|a, b| a.area.total_cmp(&b.area)).map(|face| face.outline[0])
    else {
        return Vec::new();
    };
    let (near, far) =
        (Grid::new(CROWDED * settings.spacing), Grid::new((CROWDED + SPREAD) * settings.spacing));
    let mut sampler = Sampler { level, settings, near, far, cells: Vec::new(), cramped: Vec::new() };
    for face in &faces {
        sampler.cover(face, anchor);
    }
    let mut edges: Vec<Edge> = faces.iter().flat_map(Face::edges).collect();
    edges.sort_by_key(Edge::key);
    for shared in edges.chunk_by(|a, b| a.key() == b.key()) {
        match shared {
            [first, second] => sampler.fan(first, second),
            _ => shared.iter().for_each(|edge| sampler.fan(edge, edge)),
        }
    }
    // Cells that must make way for a wall come after the regular ones, which they would otherwise crowd out.
    for (seed, in_front) in std::mem::take(&mut sampler.cramped) {
        sampler.offer_grown(seed, in_front);
    }
    let spread = sampler.spread(0);
    // A shell can be too small for the lattice and too smooth for a fan.
    for face in &faces {
        let corners = &face.outline[1..];
        let centre = (corners.iter().sum::<DVec3>() / corners.len() as f64).as_vec3();
        for in_front in [true, false] {
            sampler.offer_grown(
                sampler.seed(centre, if in_front { face.normal } else { -face.normal }, face.part),
                in_front,
            );
        }
    }
    sampler.spread(spread);
    let block_of =
        |cell: &Cell| ((cell.position - anchor.as_vec3()) / (BLOCK * settings.spacing)).floor().as_ivec3();
    sampler.cells.sort_by_cached_key(|cell| block_of(cell).to_array());
    sampler.cells
}

/// The part of a triangle inside the bounds, with its first corner again at the end; empty if there is none.
fn clipped(corners: [Vec3; 3], settings: &BakeSettings) -> Vec<DVec3> {
    let mut outline = [0, 1, 2, 0].map(|corner| corners[corner].as_dvec3()).to_vec();
    let Some((min, max)) = settings.bounds else { return outline };
    for axis in 0..3 {
        for (limit, sign) in [(min[axis], 1.0), (max[axis], -1.0)] {
            let mut kept = Vec::new();
            for pair in outline.windows(2) {
                let [from, to] = [pair[0], pair[1]].map(|corner| sign * (corner[axis] - f64::from(limit)));
                kept.extend((from >= 0.0).then_some(pair[0]));
                kept.extend((from * to < 0.0).then(|| pair[0].lerp(pair[1], from / (from - to))));
            }
            kept.extend(kept.first().copied());
            outline = kept;
        }
    }
    outline
}

struct Face {
    outline: Vec<DVec3>,
    normal: Vec3,
    area: f32,
    part: Part,
}

impl Face {
    fn new(corners: [Vec3; 3], part: Part, settings: &BakeSettings) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let (square, outline) = ((b - a).cross(c - a), clipped(corners, settings));
        let normal = square.try_normalize()?.as_vec3();
        (outline.len() > 3).then(|| Self { outline, normal, area: 0.5 * square.length() as f32, part })
    }

    fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        self.outline.windows(2).filter_map(|pair| {
            let (a, b) = (pair[0].as_vec3(), pair[1].as_vec3());
            let outward = (b - a).cross(self.normal).try_normalize()?;
            Some(Edge {
                ends: if a.to_array() < b.to_array() { [a, b] } else { [b, a] },
                outward,
                face: self,
            })
        })
    }
}

struct Edge<'a> {
    ends: [Vec3; 2],
    /// In the face's plane, away from it.
    outward: Vec3,
    face: &'a Face,
}

impl Edge<'_> {
    fn key(&self) -> [[u32; 3]; 2] {
        // Adding zero turns -0 into 0.
        self.ends.map(|end| (end + 0.0).to_array().map(f32::to_bits))
    }

    /// Points along it, at most `spacing` apart and half that from its ends.
    fn points(&self, spacing: f32) -> impl Iterator<Item = Vec3> {
        let [a, b] = self.ends;
        let count = (a.distance(b) / spacing - 0.01).ceil().max(1.0);
        (0..count as u32).map(move |index| a + (b - a) * ((index as f32 + 0.5) / count))
    }
}

struct Sampler<'a> {
    level: &'a Level,
    settings: &'a BakeSettings,
    /// The cells, for those that crowd a point, and for those that crowd any point of a cell's front.
    near: Grid,
    far: Grid,
    cells: Vec<Cell>,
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
        for row in whole_numbers(outline.iter().map(|corner| corner.y)) {
            let crossings = outline.windows(2).filter_map(|pair| {
                let share = (row - pair[0].y) / (pair[1].y - pair[0].y);
                (0.0..=1.0).contains(&share).then(|| pair[0].lerp(pair[1], share).x)
            });
            for column in whole_numbers(crossings) {
                let point = on_plane + (across * (column + 0.5) + along * (row + 0.5)) * spacing;
                self.offer(point.as_vec3(), face.normal, face);
                self.offer(point.as_vec3(), -face.normal, face);
            }
        }
    }

    /// Covers the directions in which an edge is the nearest point of both its faces; half a turn if it is open.
    fn fan(&mut self, first: &Edge<'_>, second: &Edge<'_>) {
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
            for point in first.points(self.settings.spacing) {
                self.offer(point, up, first.face);
            }
        }
    }

    /// Surrounds each cell from `first` on with others, which are surrounded in turn. Returns the number of cells.
    fn spread(&mut self, first: usize) -> usize {
        const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let (mut index, mut buffer, mut around) = (first, Vec::new(), Vec::new());
        let step = SPREAD * self.settings.spacing;
        while let Some(&cell) = self.cells.get(index).filter(|_| self.cells.len() <= self.settings.max_cells)
        {
            around.clear();
            let near = self
                .far
                .all_near(cell.position, &mut buffer)
                .iter()
                .map(|&other| &self.cells[other as usize]);
            around.extend(
                near.filter(|other| other.normal.dot(cell.normal) > SAME_SIDE)
                    .map(|other| (other.position, self.crowding_reach(other.clearance + cell.clearance))),
            );
            let (across, along) = cell.normal.any_orthonormal_pair();
            let directions = [across, along, (across + along) * DIAGONAL, (across - along) * DIAGONAL];
            for direction in directions.into_iter().flat_map(|direction| [direction, -direction]) {
                let centre = cell.position + direction * step;
                let crowds = |&(other, reach): &(Vec3, f32)| other.distance_squared(centre) < reach * reach;
                // All are tested, since stopping at the first would be mispredicted.
                if !around.iter().fold(false, |any, other| any | crowds(other))
                    && let Some(under) = Stance::below(self.level, centre, cell.normal, cell.clearance)
                    && self.is_in_bounds(under.surface)
                    && let seed = self.seed(under.surface, under.up, under.part)
                    && !self.is_crowded(&seed)
                    && self.level.cast(cell.position, centre).is_none()
                {
                    self.offer_grown(seed, cell.in_front);
                }
            }
            index += 1;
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
        if self.is_crowded(&seed) {
            return;
        }
        let obstacle = self.level.nearest(seed.centre(), (1.0 - FILM) * seed.radius);
        if obstacle.is_none_or(|hit| hit.distance >= FIT * seed.radius) {
            // A rug too thin to move the ball still decides grip and cost.
            let seed = Stance { part: obstacle.map_or(seed.part, |hit| hit.part), ..seed };
            self.add(&seed, seed.headroom(self.level, seed.radius), in_front);
        } else {
            self.cramped.push((seed, in_front));
        }
    }

    fn offer_grown(&mut self, seed: Stance, in_front: bool) {
        if !self.is_crowded(&seed)
            && let Some((stance, headroom)) =
                seed.grown(self.level, seed.radius, LEAST_CLEARANCE * seed.radius)
            && !self.is_crowded(&stance)
        {
            self.add(&stance, headroom, in_front);
        }
    }

    fn add(&mut self, stance: &Stance, headroom: f32, in_front: bool) {
        let part = self.level.settings(stance.part);
        self.near.add(stance.centre());
        self.far.add(stance.centre());
        self.cells.push(Cell {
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

    fn is_crowded(&self, stance: &Stance) -> bool {
        let centre = stance.centre();
        self.near.any_near(centre, |other| {
            let other = &self.cells[other as usize];
            let reach = self.crowding_reach(other.clearance + stance.radius);
            other.position.distance_squared(centre) < reach * reach && other.normal.dot(stance.up) > SAME_SIDE
        })
    }

    /// Empty balls that do not meet may have a wall between them, unless they are too small to meet anyway.
    fn crowding_reach(&self, both_radii: f32) -> f32 {
        both_radii.clamp(0.5 * CROWDED * self.settings.spacing, CROWDED * self.settings.spacing)
    }
}

/// The whole numbers from the least of `values` to the greatest.
fn whole_numbers(values: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    (low.ceil() as i64..=high.floor() as i64).map(|number| number as f64)
}
