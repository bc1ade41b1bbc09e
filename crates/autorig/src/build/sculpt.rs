//! Smooth, closed shapes with colours and skin weights: the clay that bodies are made of.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2};
use legwork_model::{Influences, Primitive};
use legwork_skeleton::Bounds;
use legwork_skeleton::easing::ramp;

/// A cross-section of a tube.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub at: Vec3,
    /// The radius across the tube, and the one square to that.
    pub radii: Vec2,
    pub colour: Vec3,
}

pub(super) fn round(at: Vec3, radius: f32, colour: Vec3) -> Knot {
    oval(at, radius, radius, colour)
}

pub(super) fn oval(at: Vec3, across: f32, deep: f32, colour: Vec3) -> Knot {
    Knot { at, radii: vec2(across, deep), colour }
}

/// A Catmull-Rom curve through `knots`, with `steps` knots for each one given.
pub(super) fn smooth(knots: &[Knot], steps: usize) -> Vec<Knot> {
    let last = knots.len() - 1;
    let between = |index: usize| {
        let (span, t) = (index / steps, (index % steps) as f32 / steps as f32);
        let around = [span.saturating_sub(1), span, span + 1, span + 2].map(|knot| knots[knot.min(last)]);
        let weights = [
            t * (t * (2.0 - t) - 1.0),
            t * t * (3.0 * t - 5.0) + 2.0,
            t * (t * (4.0 - 3.0 * t) + 1.0),
            t * t * (t - 1.0),
        ];
        let weighted = || around.iter().zip(weights.map(|weight| weight / 2.0));
        let radii: Vec2 = weighted().map(|(knot, weight)| knot.radii * weight).sum();
        Knot {
            at: weighted().map(|(knot, weight)| knot.at * weight).sum(),
            radii: radii.max(around[1].radii.min(around[2].radii) * 0.8),
            colour: around[1].colour.lerp(around[2].colour, t),
        }
    };
    (0..=last * steps).map(between).collect()
}

/// The triangles of one material.
#[derive(Default)]
pub(super) struct Sculpt {
    pub primitive: Primitive,
    /// The box round every piece marked as trunk.
    pub trunk: Option<Bounds>,
    /// For each vertex, the centre of its ring. Weights go by it, so that a ring moves as one.
    cores: Vec<Vec3>,
}

/// The shape just added, still to be bound to joints.
pub(super) struct Piece<'a> {
    sculpt: &'a mut Sculpt,
    first: usize,
}

/// A knot and the direction of the tube there.
type Ring = (Knot, Vec3);

impl Sculpt {
    /// A tube through `knots` with rounded ends. `across` is roughly the way of each first radius.
    pub fn tube(&mut self, knots: &[Knot], across: Vec3, sides: usize) -> Piece<'_> {
        let last = knots.len() - 1;
        let heading = |from: usize, to: usize| (knots[to].at - knots[from].at).normalize_or_zero();
        let ring = |index: usize| {
            let along = heading(index.saturating_sub(1), index) + heading(index, (index + 1).min(last));
            (knots[index], along.normalize_or(Vec3::Z))
        };
        let cap = |(knot, along): Ring, turn: f32| {
            let turn = Vec2::from_angle(turn * PI / 2.0);
            let at = knot.at + along * knot.radii.min_element() * turn.y;
            (Knot { at, radii: knot.radii * turn.x, ..knot }, along)
        };
        let turns: &[f32] = if sides > 8 { &[0.33, 0.66, 1.0] } else { &[0.5, 1.0] };
        let start = turns.iter().rev().map(|&turn| cap(ring(0), -turn));
        let end = turns.iter().map(|&turn| cap(ring(last), turn));
        let rings: Vec<Ring> = start.chain((0..=last).map(ring)).chain(end).collect();
        self.loft(&rings, across, sides)
    }

    /// An ellipsoid, turned about its centre. Its rings run round its own Z.
    pub fn blob(&mut self, centre: Vec3, radii: Vec3, turn: Quat, colour: Vec3, sides: usize) -> Piece<'_> {
        let (along, count) = (turn * Vec3::Z, (sides * 3 / 4).max(4));
        let ring = |index: usize| {
            let angle = Vec2::from_angle(PI * index as f32 / count as f32);
            (oval(centre - along * radii.z * angle.x, radii.x * angle.y, radii.y * angle.y, colour), along)
        };
        self.loft(&(0..=count).map(ring).collect::<Vec<_>>(), turn * Vec3::X, sides)
    }

    /// A sphere.
    pub fn ball(&mut self, centre: Vec3, radius: f32, colour: Vec3, sides: usize) -> Piece<'_> {
        self.blob(centre, Vec3::splat(radius), Quat::IDENTITY, colour, sides)
    }

    /// Joins rings into a closed surface. The first and last are its poles.
    fn loft(&mut self, rings: &[Ring], mut across: Vec3, sides: usize) -> Piece<'_> {
        let mesh = &mut self.primitive;
        let (first, first_triangle, last) = (mesh.positions.len(), mesh.triangles.len(), rings.len() - 1);
        for (index, &(knot, along)) in rings.iter().enumerate() {
            across = across.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
            let is_pole = index == 0 || index == last;
            for side in 0..if is_pole { 1 } else { sides } {
                let out = Vec2::from_angle(TAU * side as f32 / sides as f32) * knot.radii;
                let out = if is_pole { Vec3::ZERO } else { across * out.x + along.cross(across) * out.y };
                mesh.positions.push(knot.at + out);
                mesh.colours.push(knot.colour.extend(1.0).into());
                self.cores.push(knot.at);
            }
        }
        let vertex = |ring: usize, side: usize| match ring {
            0 => first as u32,
            _ => (first + 1 + (ring - 1) * sides + if ring == last { 0 } else { side % sides }) as u32,
        };
        for (ring, side) in (0..last).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (a, b) = (vertex(ring, side), vertex(ring, side + 1));
            let (c, d) = (vertex(ring + 1, side + 1), vertex(ring + 1, side));
            // Diagonals alternate by quarter, so that a painted pattern is the same on both flanks.
            let halves = if (side * 4 / sides).is_multiple_of(2) {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            };
            mesh.triangles.extend(halves.into_iter().filter(|[a, b, c]| a != b && b != c && a != c));
        }
        mesh.normals.resize(mesh.positions.len(), Vec3::ZERO);
        mesh.influences.resize(mesh.positions.len(), Influences::default());
        for triangle in &mesh.triangles[first_triangle..] {
            let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
            triangle.iter().for_each(|&corner| mesh.normals[corner as usize] += (b - a).cross(c - a));
        }
        mesh.normals[first..].iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        Piece { sculpt: self, first }
    }
}

impl Piece<'_> {
    /// Mixes `colour` in by the share that `cover` gives for each position and normal.
    pub fn paint(self, colour: Vec3, cover: impl Fn(Vec3, Vec3) -> f32) -> Self {
        let mesh = &mut self.sculpt.primitive;
        for vertex in self.first..mesh.positions.len() {
            let share = cover(mesh.positions[vertex], mesh.normals[vertex]).clamp(0.0, 1.0);
            mesh.colours[vertex] =
                Vec3::from_slice(&mesh.colours[vertex]).lerp(colour, share).extend(1.0).into();
        }
        self
    }

    /// Counts it among the parts that a walker keeps clear of the level.
    pub fn trunk(self) -> Self {
        for &point in &self.sculpt.primitive.positions[self.first..] {
            let Bounds { min, max } = self.sculpt.trunk.unwrap_or(Bounds { min: point, max: point });
            self.sculpt.trunk = Some(Bounds { min: min.min(point), max: max.max(point) });
        }
        self
    }

    /// Binds it rigidly to one joint.
    pub fn on(self, joint: usize) {
        self.sculpt.primitive.influences[self.first..].fill(mix(joint, joint, 0.0));
    }

    /// Binds it to a row of bones: `joints[i]` moves the one from `points[i]` to `points[i + 1]`.
    /// Weights cross over within `softness` of each inner point.
    pub fn along(self, joints: &[usize], points: &[Vec3], softness: f32) {
        let length = |bone: usize| points[bone].distance(points[bone + 1]);
        for vertex in self.first..self.sculpt.cores.len() {
            let core = self.sculpt.cores[vertex];
            let place = |bone: usize| {
                let heading = (points[bone + 1] - points[bone]).normalize_or_zero();
                let along = (core - points[bone]).dot(heading).clamp(0.0, length(bone));
                (core.distance(points[bone] + heading * along), bone, along)
            };
            let (_, bone, along) = (1..joints.len())
                .map(place)
                .fold(place(0), |best, next| if next.0 < best.0 { next } else { best });
            let (other, gap) = if along < length(bone) / 2.0 {
                (bone.saturating_sub(1), along)
            } else {
                ((bone + 1).min(joints.len() - 1), length(bone) - along)
            };
            let reach = softness.min(length(bone) / 2.0).max(f32::EPSILON);
            self.sculpt.primitive.influences[vertex] =
                mix(joints[bone], joints[other], ramp(reach, -reach, gap));
        }
    }
}

fn mix(joint: usize, other: usize, share: f32) -> Influences {
    if joint == other || share <= 0.0 {
        return Influences { joints: [joint as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
    }
    Influences { joints: [joint as u16, other as u16, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }
}
