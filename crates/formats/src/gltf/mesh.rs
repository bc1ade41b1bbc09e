//! Meshes: triangles, vertex data, weights and blend shapes.

use glam::{Vec2, Vec3};
use legwork_model::{Influences, Mesh, Primitive, ShapeOffsets};

use super::accessor::Data;
use super::{material, schema};
use crate::error::{Result, entry, fail};
use crate::repair::{Repairs, rest_weights};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn read(mesh: &schema::Mesh, label: &str, data: &Data) -> Result<Mesh> {
    let shape_count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    let mut repairs = Repairs::default();
    let mut primitives = Vec::new();
    for (index, primitive) in mesh.primitives.iter().enumerate() {
        let is_surface = (TRIANGLES..=FAN).contains(&primitive.mode.unwrap_or(TRIANGLES));
        match primitive.attributes.get("POSITION").filter(|_| is_surface) {
            Some(&positions) => primitives.push(
                read_primitive(primitive, positions, shape_count, data, &mut repairs)
                    .map_err(|error| error.within(format!("primitive {index}")))?,
            ),
            None => {
                data.source.warn(format_args!("{label}: primitive {index} has no triangles, and is left out"))
            }
        }
    }
    repairs.report(label, data.source);

    // Not part of the standard, but where exporters agree to put them; VRM uses the primitive's.
    let mut extras =
        std::iter::once(&mesh.extras).chain(mesh.primitives.iter().map(|primitive| &primitive.extras));
    let names = extras.find_map(|extras| extras["targetNames"].as_array());
    let name = |shape: usize| Some(names?.get(shape)?.as_str()?.to_owned());
    let mut read = Mesh::new(mesh.name.clone().unwrap_or_default(), primitives);
    read.shape_names =
        (0..shape_count).map(|shape| name(shape).unwrap_or(format!("shape_{shape}"))).collect();
    read.shape_weights = rest_weights(&mesh.weights, shape_count);
    Ok(read)
}

fn read_primitive(
    given: &schema::Primitive,
    positions: usize,
    shape_count: usize,
    data: &Data,
    repairs: &mut Repairs,
) -> Result<Primitive> {
    let vectors = |accessor: Option<&usize>| -> Result<Vec<Vec3>> {
        accessor
            .map_or(Ok(Vec::new()), |&index| Ok(data.floats(index)?.into_iter().map(Vec3::from).collect()))
    };
    let positions = vectors(Some(&positions))?;
    let count = positions.len();
    let mut primitive = Primitive::new(positions, triangles(given, count, data)?);
    primitive.influences = influences(given, data, repairs)?;
    for shape in 0..shape_count {
        let target = |name: &str| given.targets.get(shape).and_then(|target| target.get(name));
        let mut positions = vectors(target("POSITION"))?;
        if positions.is_empty() {
            data.source.reserve(count.max(4), size_of::<Vec3>())?;
            positions = vec![Vec3::ZERO; count];
        }
        primitive.shapes.push(ShapeOffsets::new(positions, vectors(target("NORMAL"))?));
    }
    if data.source.whole {
        primitive.normals = vectors(given.attributes.get("NORMAL"))?;
        read_looks(given, data, &mut primitive)?;
    }
    repairs.primitive(&mut primitive)?;
    Ok(primitive)
}

fn read_looks(given: &schema::Primitive, data: &Data, primitive: &mut Primitive) -> Result<()> {
    primitive.material = given.material;
    let material =
        given.material.map(|index| entry(&data.document.materials, index, "material")).transpose()?;
    let (set, transform) = material.map(material::uv_mapping).unwrap_or_default();
    if let Some(&uvs) = given.attributes.get(&format!("TEXCOORD_{set}")) {
        primitive.uvs =
            data.floats(uvs)?.into_iter().map(|uv| transform.transform_point2(Vec2::from(uv))).collect();
    }
    if let Some(&colours) = given.attributes.get("COLOR_0") {
        primitive.colours = match entry(&data.document.accessors, colours, "accessor")?.r#type.as_str() {
            "VEC3" => {
                data.floats(colours)?.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect()
            }
            _ => data.floats(colours)?,
        };
    }
    Ok(())
}

/// How many triangles a primitive makes of this many corners.
pub(super) fn triangle_count(given: &schema::Primitive, corners: usize) -> usize {
    match given.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    }
}

fn triangles(given: &schema::Primitive, vertices: usize, data: &Data) -> Result<Vec<[u32; 3]>> {
    let order: Vec<u32> = match given.indices {
        Some(indices) => data.integers::<1>(indices)?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    let runs = order.windows(3);
    Ok(match given.mode {
        Some(STRIP) => {
            runs.enumerate().map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]]).collect()
        }
        Some(FAN) => runs.map(|run| [run[1], run[2], order[0]]).collect(),
        _ => {
            let (whole, rest) = order.as_chunks();
            if !rest.is_empty() {
                data.source
                    .warn(format_args!("a list of {} corners ends in part of a triangle", order.len()));
            }
            whole.to_vec()
        }
    })
}

fn influences(given: &schema::Primitive, data: &Data, repairs: &mut Repairs) -> Result<Vec<Influences>> {
    let attribute = |name: &str, set: usize| given.attributes.get(&format!("{name}_{set}")).copied();
    let sets = (0..).map_while(|set| attribute("JOINTS", set).zip(attribute("WEIGHTS", set)));
    let sets = sets.map(|(joints, weights)| Ok((data.integers::<4>(joints)?, data.floats::<4>(weights)?)));
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let count = sets.first().map_or(0, |(joints, _)| joints.len());
    if sets.iter().any(|(joints, weights)| joints.len() != count || weights.len() != count) {
        fail!("its lists of joints and weights differ in length");
    }
    let slot = |joint: u32| u16::try_from(joint).unwrap_or(u16::MAX);
    let mut pairs = Vec::new();
    let vertex = |vertex: usize| {
        pairs.clear();
        pairs.extend(
            sets.iter()
                .flat_map(|(joints, weights)| joints[vertex].map(slot).into_iter().zip(weights[vertex])),
        );
        let first = pairs[0].0;
        repairs.influences(&mut pairs, first)
    };
    Ok((0..count).map(vertex).collect())
}
