//! Wavefront OBJ: lists of vertex data, and polygons that index them.

mod material;
mod parse;
mod polygon;

use std::collections::BTreeMap;

use legwork_model::{Instance, Mesh, Model, Primitive};
use legwork_skeleton::{Joint, Skeleton, Transform};

use self::parse::{Contents, Corner};
use crate::Geometry;
use crate::error::{Error, Result, fail};
use crate::limits::Limit;
use crate::repair::Repairs;
use crate::source::Source;
use crate::text;

pub(crate) fn read_geometry(bytes: &[u8], source: &Source) -> Result<Geometry> {
    let contents = parse::read(bytes, source)?;
    let runs = contents.objects.iter().flat_map(|object| object.by_material.values());
    let triangles = runs.flatten().map(|corners| corners.map(|corner| corner.position)).collect();
    Ok(Geometry { vertices: contents.positions, triangles })
}

/// Each object or group becomes a root joint that holds its mesh.
pub(crate) fn read_model(bytes: &[u8], source: &Source) -> Result<Model> {
    let contents = parse::read(bytes, source)?;
    text::check_names(contents.objects.iter().map(|object| &object.name).chain(&contents.materials), source);
    let mut model = Model::default();
    let materials = material::read(&contents.libraries, &mut model, source);
    let mut joints = Vec::new();
    for object in contents.objects.iter().filter(|object| !object.by_material.is_empty()) {
        let mut repairs = Repairs::default();
        let mut primitives = Vec::new();
        for (material, triangles) in &object.by_material {
            let mut primitive = primitive(&contents, triangles);
            primitive.material = material.and_then(|used| materials.get(&contents.materials[used]).copied());
            repairs.primitive(&mut primitive)?;
            primitives.push(primitive);
        }
        repairs.report(&format!("object `{}`", object.name), source);
        model.instances.push(Instance::new(joints.len(), model.meshes.len(), None));
        model.meshes.push(Mesh::new(&object.name, primitives).into());
        joints.push(Joint::new(&object.name, None, Transform::IDENTITY));
    }
    if joints.is_empty() {
        fail!("the file holds no triangles");
    }
    Limit::Nodes.check(joints.len())?;
    model.is_bone = vec![false; joints.len()];
    model.skeleton = Skeleton::new(joints).map_err(Error::new)?;
    Ok(model)
}

fn primitive(contents: &Contents, triangles: &[[Corner; 3]]) -> Primitive {
    let corners = triangles.as_flattened();
    let has_normals = corners.iter().all(|corner| corner.normal.is_some());
    let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
    let mut primitive = Primitive::default();
    let mut vertices = BTreeMap::new();
    for triangle in triangles {
        let indices = triangle.map(|corner| {
            *vertices.entry(corner).or_insert_with(|| {
                let position = corner.position as usize;
                primitive.positions.push(contents.positions[position].as_vec3());
                let normal = corner.normal.filter(|_| has_normals);
                primitive.normals.extend(normal.map(|normal| contents.normals[normal as usize]));
                if has_uvs {
                    primitive.uvs.push(corner.uv.map(|uv| contents.uvs[uv as usize]).unwrap_or_default());
                }
                if !contents.colours.is_empty() {
                    primitive.colours.push(contents.colours.get(position).copied().unwrap_or([1.0; 4]));
                }
                primitive.positions.len() as u32 - 1
            })
        });
        primitive.triangles.push(indices);
    }
    primitive
}
