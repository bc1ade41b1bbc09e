//! Meshes: triangles, vertex data, weights and blend shapes.

use std::cell::RefCell;
use std::collections::BTreeSet;

use glam::{Affine2, Vec2, Vec3};
use legwork_model::{Influences, Mesh, Primitive, ShapeOffsets};

use super::accessor::Data;
use super::material::Mapping;
use super::schema;
use super::vertices::{FAN, TRIANGLES, Vertices};
use super::weights::Unpacked;
use crate::error::{Result, entry, fail};
use crate::limits::Limit;
use crate::repair::{Repairs, rest_weights};

/// What reading a mesh needs to know of the rest of its file.
pub(super) struct Context<'a> {
    pub data: &'a Data<'a>,
    /// The accessors of positions that several primitives use.
    pub shared: BTreeSet<usize>,
    /// For each material, the texture coordinates that it needs.
    pub mappings: Vec<Vec<Mapping>>,
    /// Filled as the meshes are read.
    pub faulty_draco: RefCell<Unpacked>,
}

/// The parts of a mesh that move its vertices. A level reads only those that do so at rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub weights: bool,
    pub shapes: bool,
}

pub(super) fn read(mesh: &schema::Mesh, label: &str, wanted: Wanted, context: &Context) -> Result<Mesh> {
    let data = context.data;
    let shape_counts =
        mesh.primitives.iter().filter(|_| wanted.shapes).map(|primitive| primitive.targets.len());
    let shape_count = shape_counts.max().unwrap_or(0);
    let mut repairs = Repairs::default();
    let mut primitives = Vec::new();
    for (index, primitive) in mesh.primitives.iter().enumerate() {
        let is_surface = (TRIANGLES..=FAN).contains(&primitive.mode.unwrap_or(TRIANGLES));
        match primitive.attributes.get("POSITION").filter(|_| is_surface) {
            Some(&positions) => primitives.push(
                read_primitive(primitive, positions, shape_count, wanted.weights, context, &mut repairs)
                    .map_err(|error| error.within(format!("primitive {index}")))?,
            ),
            None => data.source.warn(format_args!(
                "{label}: primitive {index} has no triangles, so pictures and scenes leave it out"
            )),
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
    is_skinned: bool,
    context: &Context,
    repairs: &mut Repairs,
) -> Result<Primitive> {
    let (data, source) = (context.data, context.data.source);
    let (vertices, triangles) = Vertices::open(given, positions, context.shared.contains(&positions), data)?;
    let mut primitive = Primitive::new(vectors(vertices.attribute("POSITION")?), triangles);
    if is_skinned {
        read_weights(given, &vertices, &mut primitive, repairs, context)?;
    }
    for shape in 0..shape_count {
        let target = |name: &str| given.targets.get(shape).and_then(|target| target.get(name).copied());
        let mut positions = vectors(vertices.list(target("POSITION"))?);
        if positions.is_empty() {
            source.reserve(vertices.count.max(4), size_of::<Vec3>())?;
            positions = vec![Vec3::ZERO; vertices.count];
        }
        let normals = vertices.list(target("NORMAL").filter(|_| source.whole))?;
        primitive.shapes.push(ShapeOffsets::new(positions, vectors(normals)));
    }
    if source.whole {
        read_looks(given, &vertices, context, &mut primitive)?;
    }
    repairs.primitive(&mut primitive)?;
    Ok(primitive)
}

fn vectors(list: Vec<[f32; 3]>) -> Vec<Vec3> {
    list.into_iter().map(Vec3::from).collect()
}

fn read_looks(
    given: &schema::Primitive,
    vertices: &Vertices,
    context: &Context,
    primitive: &mut Primitive,
) -> Result<()> {
    primitive.material = given.material;
    primitive.normals = vectors(vertices.attribute("NORMAL")?);
    // A renderer can work these out, so a broken list costs nothing.
    primitive.tangents =
        vertices.attribute("TANGENT").ok().filter(|list| list.len() == vertices.count).unwrap_or_default();

    let mappings = given.material.map(|index| entry(&context.mappings, index, "material")).transpose()?;
    let mut mappings = mappings.cloned().unwrap_or_default();
    let needed = mappings.len();
    // Sets that no texture uses come last. A game may want them for light maps.
    for set in (0..).take_while(|set| given.attributes.contains_key(&format!("TEXCOORD_{set}"))) {
        Limit::UvSets.check(set + 1)?;
        if mappings.iter().all(|mapping| mapping.0 != set) {
            mappings.push((set, Affine2::IDENTITY));
        }
    }
    for (slot, (set, transform)) in mappings.into_iter().enumerate() {
        let uvs = match vertices.attribute(&format!("TEXCOORD_{set}")) {
            uvs if slot < needed => uvs?,
            spare => spare.ok().filter(|list| list.len() == vertices.count).unwrap_or_default(),
        };
        let uvs = uvs.into_iter().map(|uv| transform.transform_point2(Vec2::from(uv))).collect();
        if slot == 0 { primitive.uvs = uvs } else { primitive.more_uvs.push(uvs) }
    }
    if let Some(&colours) = given.attributes.get("COLOR_0") {
        primitive.colours =
            match entry(&context.data.document.accessors, colours, "accessor")?.r#type.as_str() {
                "VEC3" => vertices
                    .attribute("COLOR_0")?
                    .into_iter()
                    .map(|[red, green, blue]| [red, green, blue, 1.0])
                    .collect(),
                _ => vertices.attribute("COLOR_0")?,
            };
    }
    Ok(())
}

fn read_weights(
    given: &schema::Primitive,
    vertices: &Vertices,
    primitive: &mut Primitive,
    repairs: &mut Repairs,
    context: &Context,
) -> Result<()> {
    let (data, faults) = (context.data, repairs.faulty_weights());
    let names = (0..).map(|set| [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")]);
    let mut sets = Vec::new();
    for [joints, weights] in
        names.take_while(|names| names.iter().all(|name| given.attributes.contains_key(name)))
    {
        Limit::Influences.check(4 * (sets.len() + 1))?;
        sets.push((vertices.attribute::<4>(&joints)?, vertices.attribute::<4>(&weights)?));
    }
    let count = sets.first().map_or(0, |(joints, _)| joints.len());
    if sets.iter().any(|(joints, weights)| joints.len() != count || weights.len() != count) {
        fail!("its lists of joints and weights differ in length");
    }
    data.source.reserve(count, sets.len().saturating_sub(1) * size_of::<Influences>())?;
    // A negative index must stay out of range.
    let slot = |joint: f32| if joint >= 0.0 { joint as u16 } else { u16::MAX };
    let mut pairs = Vec::new();
    for vertex in 0..count {
        pairs.clear();
        pairs.extend(
            sets.iter()
                .flat_map(|(joints, weights)| joints[vertex].map(slot).into_iter().zip(weights[vertex])),
        );
        let first = pairs[0].0;
        repairs.weights(&mut pairs, first);
        primitive.push_weights(&pairs);
    }
    if let Some(draco) = given.extensions.draco.as_ref().filter(|_| repairs.faulty_weights() > faults) {
        let weights = sets.into_iter().map(|(_, weights)| weights).collect();
        context.faulty_draco.borrow_mut().insert(draco.buffer_view, weights);
    }
    Ok(())
}
