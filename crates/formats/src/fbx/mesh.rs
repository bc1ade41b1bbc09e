//! Meshes and skins. FBX keeps normals and texture coordinates by corner, so vertices are split by them.

use std::collections::BTreeMap;

use glam::{Affine2, Affine3A, Vec2};
use legwork_model::{Instance, Mesh, Model, Primitive, ShapeOffsets, Skin};

use super::nodes::Nodes;
use super::{affine, material, shape, vector};
use crate::error::{Result, fail};
use crate::image::linear;
use crate::limits::Limit;
use crate::repair::Repairs;
use crate::source::Source;

/// The joints of one control point, with their weights.
type Weights = Vec<(u16, f32)>;

pub(super) fn read(nodes: &Nodes, model: &mut Model, source: &Source) -> Result<()> {
    // Materials belong to the node, so instances share a mesh only if theirs agree.
    let mut shared: BTreeMap<(u32, Vec<usize>), usize> = BTreeMap::new();
    let shown = nodes.shown();
    for (joint, node) in nodes.nodes.iter().enumerate().filter(|&(joint, _)| shown[joint]) {
        let Some(given) = node.mesh.as_deref() else { continue };
        let label = format!("mesh `{}`", nodes.skeleton.joints()[joint].name);
        let materials = node.materials.iter().filter(|_| source.whole);
        let key =
            (given.element.typed_id, materials.map(|material| material.element.typed_id as usize).collect());
        if let Some(&mesh) = shared.get(&key) {
            model.instances.push(Instance::new(joint, mesh, None));
            continue;
        }
        let mut repairs = Repairs::default();
        let within = |error: crate::Error| error.within(&label);
        let (skin, influences) = skin(given, joint, nodes, &mut repairs).map_err(within)?.unzip();
        let mut mesh = mesh(given, node, &influences.unwrap_or_default(), source).map_err(within)?;
        mesh.primitives.iter_mut().try_for_each(|primitive| repairs.primitive(primitive)).map_err(within)?;
        repairs.report(&label, source);
        warn_of_losses(given, &label, source);

        if skin.is_none() {
            shared.insert(key, model.meshes.len());
        }
        model.instances.push(Instance::new(
            joint,
            model.meshes.len(),
            skin.is_some().then_some(model.skins.len()),
        ));
        model.meshes.push(mesh.into());
        model.skins.extend(skin);
    }
    Ok(())
}

fn warn_of_losses(mesh: &ufbx::Mesh, label: &str, source: &Source) {
    use ufbx::SkinningMethod::{BlendedDqLinear, DualQuaternion};
    if mesh.skin_deformers.iter().any(|skin| matches!(skin.skinning_method, DualQuaternion | BlendedDqLinear))
    {
        source.warn(format_args!("{label}: dual-quaternion skinning becomes linear"));
    }
    if mesh.skin_deformers.len() > 1 {
        source.warn(format_args!("{label}: only the first of its skins is kept"));
    }
}

/// The skin, with the influences of each control point.
fn skin(
    mesh: &ufbx::Mesh,
    holder: usize,
    nodes: &Nodes,
    repairs: &mut Repairs,
) -> Result<Option<(Skin, Vec<Weights>)>> {
    let Some(deformer) = mesh.skin_deformers.iter().find(|skin| !skin.clusters.is_empty()) else {
        return Ok(None);
    };
    let Ok(spare) = u16::try_from(deformer.clusters.len()) else { fail!("its skin has too many joints") };
    let mut skin = Skin::new(Vec::new(), Vec::new());
    for cluster in &deformer.clusters {
        let bind = affine(&cluster.geometry_to_bone).as_affine3a();
        if !bind.is_finite() {
            fail!("the bind matrix of cluster `{}` is not finite", cluster.element.name);
        }
        skin.joints.push(cluster.bone_node.as_ref().and_then(|node| nodes.joint(node)).unwrap_or(holder));
        skin.inverse_binds.push(bind);
    }
    let vertex = |vertex: &ufbx::SkinVertex| {
        let weights =
            deformer.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
        let mut pairs = weights.map(|weight| (weight.cluster_index as u16, weight.weight as f32)).collect();
        repairs.weights(&mut pairs, spare);
        Limit::Influences.check(pairs.len()).map(|()| pairs)
    };
    let influences: Vec<Weights> = deformer.vertices.iter().map(vertex).collect::<Result<_>>()?;
    if influences.len() < mesh.num_vertices {
        fail!("its skin covers {} of {} vertices", influences.len(), mesh.num_vertices);
    }
    // A vertex with no weight stays with the mesh's own node.
    if influences.iter().any(|pairs| pairs[0].0 == spare) {
        skin.joints.push(holder);
        skin.inverse_binds.push(Affine3A::IDENTITY);
    }
    Ok(Some((skin, influences)))
}

fn mesh(given: &ufbx::Mesh, node: &ufbx::Node, influences: &[Weights], source: &Source) -> Result<Mesh> {
    let mut mesh = Mesh::new(&*given.element.name, Vec::new());
    let mut offsets = Vec::new();
    for channel in shape::channels(given) {
        source.reserve(channel.keyframes.len(), 12 * given.num_vertices)?;
        mesh.shape_names.extend(shape::names(channel));
        mesh.shape_weights.extend(shape::weights(channel, channel.weight));
        offsets.extend(channel.keyframes.iter().map(|key| shape::offsets(&key.shape, given.num_vertices)));
    }
    let widest = influences.iter().map(Vec::len).max().unwrap_or(0);
    for part in given.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let material =
            node.materials.get(part.index as usize).map(|material| &**material).filter(|_| source.whole);
        let looks = if source.whole { Looks::of(given, material) } else { Looks::default() };
        let (mut primitive, points) = primitive(given, part, &looks);
        source.reserve(points.len(), 96 + 6 * widest + 12 * offsets.len())?;
        primitive.material = material.map(|material| material.element.typed_id as usize);
        points
            .iter()
            .filter_map(|&point| influences.get(point))
            .for_each(|pairs| primitive.push_weights(pairs));
        for offsets in &offsets {
            let positions = points.iter().map(|&point| offsets[point]).collect();
            primitive.shapes.push(ShapeOffsets::new(positions, Vec::new()));
        }
        mesh.primitives.push(primitive);
    }
    Ok(mesh)
}

/// The lists of a mesh that show under one material.
#[derive(Default)]
struct Looks<'a> {
    normals: Option<&'a ufbx::VertexVec3>,
    uvs: Vec<(&'a ufbx::VertexVec2, Affine2)>,
    colours: Option<&'a ufbx::VertexVec4>,
}

impl<'a> Looks<'a> {
    fn of(mesh: &'a ufbx::Mesh, material: Option<&ufbx::Material>) -> Self {
        let mut mappings = material.map(material::mappings).unwrap_or_default();
        mappings.resize(mappings.len().max(1), ("", Affine2::IDENTITY));
        let named = |name: &str| {
            let set = mesh
                .uv_sets
                .iter()
                .find(|set| !name.is_empty() && &*set.name == name && set.vertex_uv.exists);
            set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)
        };
        let uvs = mappings.iter().map(|&(name, transform)| (named(name), transform));
        // glTF would multiply them into a texture. Beside one they are masks, for wind and the like.
        let is_textured = material.is_some_and(|material| material::file(&material.pbr.base_color).is_some());
        Self {
            normals: mesh.vertex_normal.exists.then_some(&mesh.vertex_normal),
            uvs: uvs.filter(|_| mesh.vertex_uv.exists).collect(),
            colours: (mesh.vertex_color.exists && !is_textured).then_some(&mesh.vertex_color),
        }
    }
}

/// The triangles of one material, and the control point that each vertex came from.
fn primitive(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, looks: &Looks) -> (Primitive, Vec<usize>) {
    let (mut primitive, mut points, mut vertices) = (Primitive::default(), Vec::new(), BTreeMap::new());
    primitive.more_uvs = vec![Vec::new(); looks.uvs.len().saturating_sub(1)];
    let mut corners = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = mesh.triangulate_face(&mut corners, mesh.faces[face as usize]) as usize;
        for triangle in &corners.as_chunks::<3>().0[..count] {
            let indices = triangle.map(|corner| {
                let corner = corner as usize;
                let point = mesh.vertex_indices[corner] as usize;
                let normal = looks.normals.map(|normals| vector(normals[corner]).as_vec3());
                let uvs = looks.uvs.iter().map(|(list, transform)| {
                    let uv =
                        transform.transform_point2(Vec2::new(list[corner].x as f32, list[corner].y as f32));
                    Vec2::new(uv.x, 1.0 - uv.y)
                });
                let colour = looks.colours.map(|colours| colours[corner]);
                let colour = colour.map(|it| [linear(it.x), linear(it.y), linear(it.z), it.w as f32]);
                let key = (
                    point,
                    normal.map(|normal| normal.to_array().map(f32::to_bits)),
                    uvs.clone().map(|uv| uv.to_array().map(f32::to_bits)).collect::<Vec<_>>(),
                    colour.map(|colour| colour.map(f32::to_bits)),
                );
                *vertices.entry(key).or_insert_with(|| {
                    primitive.positions.push(vector(mesh.vertices[point]).as_vec3());
                    primitive.normals.extend(normal);
                    let sets = std::iter::once(&mut primitive.uvs).chain(&mut primitive.more_uvs);
                    sets.zip(uvs).for_each(|(set, uv)| set.push(uv));
                    primitive.colours.extend(colour);
                    points.push(point);
                    points.len() as u32 - 1
                })
            });
            primitive.triangles.push(indices);
        }
    }
    (primitive, points)
}
