//! Gathers and checks the meshes of a level.

use glam::{DAffine3, DVec3};

use crate::{Level, Part, face::Face, loose::MOST_LOOSE};

/// A level whose middle is within this many metres of zero keeps zero as its origin: f32 still
/// resolves a hundredth of a millimetre there.
const NEAR_ZERO: f64 = 128.0;
/// Metres from the origin beyond which products of coordinates could overflow f32.
pub(crate) const FURTHEST: f64 = 1e8;
/// The two triangles of each side of a cube, wound outwards.
pub(crate) const CUBE_SIDES: [[[u32; 3]; 2]; 6] = [
    [[0, 4, 6], [0, 6, 2]],
    [[1, 3, 7], [1, 7, 5]],
    [[0, 1, 5], [0, 5, 4]],
    [[2, 6, 7], [2, 7, 3]],
    [[0, 2, 3], [0, 3, 1]],
    [[4, 5, 7], [4, 7, 6]],
];

/// One of the eight corners of the centred cube of side 1.
pub(crate) fn cube_corner(corner: usize) -> DVec3 {
    [0, 1, 2].map(|axis| ((corner >> axis) & 1) as f64 - 0.5).into()
}

/// How a part of a level treats walkers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartSettings {
    /// Whether feet may stand on it. A part with no grip is still in the way. Default true.
    pub grip: bool,
    /// What a metre over it counts for when a path is planned; above zero. Default 1.
    pub cost: f32,
}

impl Default for PartSettings {
    fn default() -> Self {
        Self { grip: true, cost: 1.0 }
    }
}

impl PartSettings {
    pub(crate) fn check(self, Part(part): Part) -> Result<(), LevelError> {
        let cost = self.cost;
        (cost.is_finite() && cost > 0.0).then_some(()).ok_or(LevelError::BadCost { part, cost })
    }
}

/// Why a level could not be built or changed. Parts, triangles and vertices count from zero.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum LevelError {
    /// A triangle names a vertex that its mesh lacks.
    #[error("triangle {triangle} of part {part} uses vertex {vertex}, but the mesh has {vertices}")]
    MissingVertex { part: u32, triangle: usize, vertex: u32, vertices: usize },
    /// A vertex is infinite or not a number.
    #[error("vertex {vertex} of part {part} is not finite")]
    NotFinite { part: u32, vertex: u32 },
    /// A part reaches absurdly far from the rest.
    #[error("part {part} reaches more than {FURTHEST} m from the middle of the level")]
    TooFar { part: u32 },
    /// A cost is not a positive number.
    #[error("the cost of part {part} is {cost}, but must be finite and above zero")]
    BadCost { part: u32, cost: f32 },
    /// Only a part that was added to a built level, and is still there, can be moved or removed.
    #[error("part {part} is fixed, or has been removed")]
    NotLoose { part: u32 },
    /// A placement scales, shears or mirrors, or is not finite.
    #[error("the placement of part {part} must be a finite turn and shift; put any scale in its shape")]
    NotRigid { part: u32 },
    /// The level has no room for another loose part.
    #[error("the level is at its limit of {MOST_LOOSE} loose parts")]
    TooManyParts,
}

/// The fixed meshes of a level, in world coordinates, until [`build`](Self::build) checks them.
#[derive(Clone, Debug, Default)]
pub struct LevelBuilder {
    triangles: Vec<([DVec3; 3], Part)>,
    parts: Vec<PartSettings>,
    first_error: Option<LevelError>,
}

impl LevelBuilder {
    /// A level with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mesh as one part. Winding is free, and triangles with no area are left out.
    pub fn add_mesh(&mut self, vertices: &[DVec3], triangles: &[[u32; 3]], settings: PartSettings) -> Part {
        let part = Part(self.parts.len() as u32);
        self.parts.push(settings);
        if let Err(error) = self.gather(vertices, triangles, part, settings) {
            self.first_error.get_or_insert(error);
        }
        part
    }

    /// Adds a box along the axes, of full `size`, as one part.
    pub fn add_box(&mut self, centre: DVec3, size: DVec3, settings: PartSettings) -> Part {
        self.add_cube(DAffine3::from_translation(centre) * DAffine3::from_scale(size), settings)
    }

    /// Adds any box as one part: the centred cube of side 1, carried by `place`.
    pub fn add_cube(&mut self, place: DAffine3, settings: PartSettings) -> Part {
        let corners: [DVec3; 8] = std::array::from_fn(|corner| place.transform_point3(cube_corner(corner)));
        self.add_mesh(&corners, CUBE_SIDES.as_flattened(), settings)
    }

    /// Builds the level.
    ///
    /// # Errors
    /// The first fault in what was added.
    pub fn build(self) -> Result<Level, LevelError> {
        if let Some(error) = self.first_error {
            return Err(error);
        }
        let origin = self.origin();
        let mut faces = Vec::with_capacity(self.triangles.len());
        for (corners, part) in self.triangles {
            let corners = corners.map(|corner| corner - origin);
            if corners.iter().any(|corner| corner.abs().max_element() > FURTHEST) {
                return Err(LevelError::TooFar { part: part.0 });
            }
            faces.extend(Face::new(corners.map(|corner| corner.as_vec3()), part));
        }
        Ok(Level::new(origin, faces, self.parts))
    }

    fn gather(
        &mut self,
        vertices: &[DVec3],
        triangles: &[[u32; 3]],
        part: Part,
        settings: PartSettings,
    ) -> Result<(), LevelError> {
        settings.check(part)?;
        for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
            let corner = |vertex: u32| match vertices.get(vertex as usize) {
                Some(corner) if corner.is_finite() => Ok(*corner),
                Some(_) => Err(LevelError::NotFinite { part: part.0, vertex }),
                None => Err(LevelError::MissingVertex {
                    part: part.0,
                    triangle,
                    vertex,
                    vertices: vertices.len(),
                }),
            };
            self.triangles.push(([corner(a)?, corner(b)?, corner(c)?], part));
        }
        Ok(())
    }

    /// The middle of the level in whole metres, taken between quartiles so that stray triangles do not drag it.
    fn origin(&self) -> DVec3 {
        if self.triangles.is_empty() {
            return DVec3::ZERO;
        }
        let middle = DVec3::from_array([0, 1, 2].map(|axis| {
            let mut values: Vec<f64> =
                self.triangles.iter().flat_map(|(corners, _)| corners.map(|corner| corner[axis])).collect();
            let (quarter, last) = (values.len() / 4, values.len() - 1);
            let mut ranked = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
            ranked(quarter).midpoint(ranked(last - quarter))
        }));
        if middle.abs().max_element() <= NEAR_ZERO { DVec3::ZERO } else { middle.round() }
    }
}
