//! Meshes and skins. FBX keeps normals and texture coordinates by corner, so vertices are split by them.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec2};
use legwork_model::{Influences, Instance, Mesh, Model, Primitive, ShapeOffsets, Skin};

use super::nodes::Nodes;
use super::{affine, shape, vector};
use crate::error::{Result, fail};
use crate::repair::Repairs;
use crate::source::Source;

pub(super) fn read(nodes: &Nodes, model: &mut Model, source: &Source) -> Result<()> {
    // Materials belong to the node, so instances share a mesh only if theirs agree.
    let mut shared: BTreeMap<(u32, Vec<usize>), usize> = BTreeMap::new();
    for (joint, node) in nodes.nodes.iter().enumerate() {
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
        let mut mesh = mesh(given, &key.1, &influences.unwrap_or_default(), source).map_err(within)?;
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
) -> Result<Option<(Skin, Vec<Influences>)>> {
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
    let mut pairs = Vec::new();
    let vertex = |vertex: &ufbx::SkinVertex| {
        let weights =
            deformer.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
        pairs.clear();
        pairs.extend(weights.map(|weight| (weight.cluster_index as u16, weight.weight as f32)));
        repairs.influences(&mut pairs, spare)
    };
    let influences: Vec<Influences> = deformer.vertices.iter().map(vertex).collect();
    if influences.len() < mesh.num_vertices {
        fail!("its skin covers {} of {} vertices", influences.len(), mesh.num_vertices);
    }
    // A vertex with no weight stays with the mesh's own node.
    if influences.iter().any(|four| four.joints[0] == spare) {
        skin.joints.push(holder);
        skin.inverse_binds.push(Affine3A::IDENTITY);
    }
    Ok(Some((skin, influences)))
}

fn mesh(given: &ufbx::Mesh, materials: &[usize], influences: &[Influences], source: &Source) -> Result<Mesh> {
    let mut mesh = Mesh::new(&*given.element.name, Vec::new());
    let mut offsets = Vec::new();
    for channel in shape::channels(given) {
        source.reserve(channel.keyframes.len(), 12 * given.num_vertices)?;
        mesh.shape_names.extend(shape::names(channel));
        mesh.shape_weights.extend(shape::weights(channel, channel.weight));
        offsets.extend(channel.keyframes.iter().map(|key| shape::offsets(&key.shape, given.num_vertices)));
    }
    for part in given.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let (mut primitive, points) = primitive(given, part);
        source.reserve(points.len(), 96 + 12 * offsets.len())?;
        primitive.material = materials.get(part.index as usize).copied();
        primitive.influences = points.iter().filter_map(|&point| influences.get(point)).copied().collect();
        for offsets in &offsets {
            let positions = points.iter().map(|&point| offsets[point]).collect();
            primitive.shapes.push(ShapeOffsets::new(positions, Vec::new()));
        }
        mesh.primitives.push(primitive);
    }
    Ok(mesh)
}

/// The triangles of one material, and the control point that each vertex came from.
fn primitive(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> (Primitive, Vec<usize>) {
    let (mut primitive, mut points, mut vertices) = (Primitive::default(), Vec::new(), BTreeMap::new());
    let mut corners = vec![0; mesh.max_face_triangles * 3];
    for &face in &part.face_indices {
        let count = mesh.triangulate_face(&mut corners, mesh.faces[face as usize]) as usize;
        for triangle in &corners.as_chunks::<3>().0[..count] {
            let indices = triangle.map(|corner| {
                let corner = corner as usize;
                let point = mesh.vertex_indices[corner] as usize;
                let normal = mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).as_vec3());
                let uv = mesh.vertex_uv.exists.then(|| mesh.vertex_uv[corner]);
                let uv = uv.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
                let colour = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
                let colour =
                    colour.map(|colour| [colour.x, colour.y, colour.z, colour.w].map(|part| part as f32));
                let key = (
                    point,
                    normal.map(|normal| normal.to_array().map(f32::to_bits)),
                    uv.map(|uv| uv.to_array().map(f32::to_bits)),
                    colour.map(|colour| colour.map(f32::to_bits)),
                );
                *vertices.entry(key).or_insert_with(|| {
                    primitive.positions.push(vector(mesh.vertices[point]).as_vec3());
                    primitive.normals.extend(normal);
                    primitive.uvs.extend(uv);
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
