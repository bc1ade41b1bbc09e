//! The entry points, which choose an importer by extension.

use std::path::Path;

use glam::{DAffine3, DVec3};
use legwork_model::Model;

use crate::error::{Error, fail};
use crate::limits::Limit;
use crate::source::Source;
use crate::{Files, bvh, fbx, gltf, obj};

/// What a file held, and what had to be repaired or left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The contents.
    pub value: T,
    /// Each names the file, and the line where there is one.
    pub warnings: Vec<String>,
}

/// Every triangle of a file in one list, exact enough for a level far from the origin.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// In the file's world space.
    pub vertices: Vec<DVec3>,
    /// Indices of vertices.
    pub triangles: Vec<[u32; 3]>,
}

/// A model, with each joint's world matrix as exact as the file gives it.
pub(crate) struct Import {
    pub model: Model,
    pub places: Vec<DAffine3>,
}

/// Reads a `.gltf`, `.glb`, `.vrm`, `.vrma`, `.fbx`, `.obj` or `.bvh` file, in any letter case.
///
/// FBX is converted to metres and Y up. BVH and OBJ state neither, and stay as they are.
pub fn load_model(path: impl AsRef<Path>, files: &dyn Files) -> Result<Loaded<Model>, Error> {
    load(path.as_ref(), files, true, |format, bytes, source| match format {
        Format::Bvh => bvh::read(bytes, source),
        Format::Obj => obj::read_model(bytes, source),
        Format::Fbx => Ok(fbx::read(bytes, source)?.model),
        Format::Gltf => Ok(gltf::read(bytes, source)?.model),
    })
}

/// Reads the triangles of a model file at rest, as a level needs them. Materials and clips are not read.
pub fn load_geometry(path: impl AsRef<Path>, files: &dyn Files) -> Result<Loaded<Geometry>, Error> {
    load(path.as_ref(), files, false, |format, bytes, source| {
        let geometry = match format {
            Format::Bvh => fail!("a BVH file holds no triangles"),
            Format::Obj => obj::read_geometry(bytes, source)?,
            Format::Fbx => flatten(&fbx::read(bytes, source)?, source)?,
            Format::Gltf => flatten(&gltf::read(bytes, source)?, source)?,
        };
        if geometry.triangles.is_empty() {
            fail!("the file holds no triangles");
        }
        Ok(geometry)
    })
}

enum Format {
    Bvh,
    Fbx,
    Gltf,
    Obj,
}

fn load<T>(
    path: &Path,
    files: &dyn Files,
    whole: bool,
    read: impl FnOnce(Format, &[u8], &Source) -> Result<T, Error>,
) -> Result<Loaded<T>, Error> {
    let source = Source::new(path, files, whole);
    let value = format_of(path).and_then(|format| read(format, &source.contents()?, &source));
    Ok(Loaded { value: value.map_err(|error| error.in_file(path))?, warnings: source.into_warnings() })
}

fn format_of(path: &Path) -> Result<Format, Error> {
    match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
        "bvh" => Ok(Format::Bvh),
        "fbx" => Ok(Format::Fbx),
        "gltf" | "glb" | "vrm" | "vrma" => Ok(Format::Gltf),
        "obj" => Ok(Format::Obj),
        _ => fail!("unknown kind of file; the name must end in .glb, .gltf, .vrm, .vrma, .fbx, .obj or .bvh"),
    }
}

fn flatten(Import { model, places }: &Import, source: &Source) -> Result<Geometry, Error> {
    let placed = || model.instances.iter().flat_map(|instance| &model.meshes[instance.mesh].primitives);
    let mut totals = placed().scan([0, 0], |[triangles, vertices], primitive| {
        (*triangles, *vertices) =
            (*triangles + primitive.triangles.len(), *vertices + primitive.positions.len());
        Some(Limit::Triangles.check(*triangles).and(Limit::Vertices.check(*vertices)))
    });
    totals.try_for_each(|within| within)?;
    let mut geometry = Geometry::default();
    for instance in &model.instances {
        let mesh = &model.meshes[instance.mesh];
        let holder = places[instance.joint];
        let skin = instance.skin.map(|skin| &model.skins[skin]);
        for primitive in &mesh.primitives {
            source.reserve(primitive.positions.len() + primitive.triangles.len(), size_of::<DVec3>())?;
            let base = geometry.vertices.len();
            for (vertex, &position) in primitive.positions.iter().enumerate() {
                let shapes = primitive.shapes.iter().zip(&mesh.shape_weights);
                let point =
                    shapes.fold(position, |sum, (shape, &weight)| sum + shape.positions[vertex] * weight);
                geometry.vertices.push(match skin.filter(|_| !primitive.influences.is_empty()) {
                    None => holder.transform_point3(point.as_dvec3()),
                    Some(skin) => {
                        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
                        for (slot, weight) in primitive.weights(vertex) {
                            let bound = skin.inverse_binds[slot].transform_point3(point);
                            sum += places[skin.joints[slot]].transform_point3(bound.as_dvec3())
                                * f64::from(weight);
                            total += f64::from(weight);
                        }
                        sum / total
                    }
                });
            }
            let mirrored = skin.is_none() && holder.matrix3.determinant() < 0.0;
            geometry.triangles.extend(primitive.triangles.iter().map(|&[a, b, c]| {
                if mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| corner + base as u32)
            }));
        }
    }
    if !geometry.vertices.iter().all(|vertex| vertex.is_finite()) {
        fail!("a vertex is not finite once its node has placed it");
    }
    Ok(geometry)
}
