//! glTF 2.0, as JSON or in a GLB container; VRM is the latter.

mod accessor;
mod animation;
mod container;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod schema;
mod vrm;

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use legwork_model::{Instance, Mesh, Model, Skin};

use self::accessor::Data;
use self::nodes::Nodes;
use crate::error::{Result, entry, fail};
use crate::limits::{Limit, check_skeleton};
use crate::load::Import;
use crate::repair::rest_weights;
use crate::source::Source;

pub(crate) fn read(bytes: &[u8], source: &Source) -> Result<Import> {
    let (document, binary) = container::open(bytes, source)?;
    check_counts(&document, source)?;
    let data = Data::new(&document, binary, source);
    let nodes = Nodes::read(&document, source)?;
    check_skeleton(&nodes.skeleton)?;
    let mut model = Model::new(nodes.skeleton.clone());
    if source.whole {
        material::read(&data, &mut model);
    }
    for (index, mesh) in document.meshes.iter().enumerate() {
        let label = label("mesh", index, &mesh.name);
        model.meshes.push(mesh::read(mesh, &label, &data).map_err(|error| error.within(&label))?.into());
    }
    for (index, skin) in document.skins.iter().enumerate() {
        model
            .skins
            .push(read_skin(skin, &nodes, &data).map_err(|error| error.within(format!("skin {index}")))?);
    }
    let skin_sizes: Vec<usize> = model.meshes.iter().map(|mesh| least_skin_size(mesh)).collect();
    for (joint, &index) in nodes.source_of.iter().enumerate() {
        let node = &document.nodes[index];
        if node.mesh.is_some() && !nodes.shown[joint] {
            let node = label("node", index, &node.name);
            source.warn(format_args!("the mesh of {node} is left out: it is not in the file's scene"));
            continue;
        }
        place_mesh(node, joint, &skin_sizes, &mut model, &data)
            .map_err(|error| error.within(label("node", index, &node.name)))?;
    }
    for (index, animation) in document.animations.iter().enumerate().filter(|_| source.whole) {
        let clip = animation::read(animation, index, &nodes, &model, &data);
        model.clips.push(clip.map_err(|error| error.within(label("animation", index, &animation.name)))?);
    }
    mark_bones(&mut model);
    model.humanoid = vrm::humanoid(&document.extensions, &nodes);
    model.up = Some(Vec3::Y);
    Ok(Import { model, places: nodes.places })
}

/// Holds what the document claims to the limits, before any of it is decoded.
fn check_counts(document: &schema::Document, source: &Source) -> Result<()> {
    let count = |accessor: Option<usize>| {
        accessor.and_then(|index| document.accessors.get(index)).map_or(0, |list| list.count)
    };
    Limit::Nodes.check(document.nodes.len())?;
    for primitive in document.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let vertices = primitive.attributes.get("POSITION").copied();
        source.tally(
            Limit::Triangles,
            mesh::triangle_count(primitive, count(primitive.indices.or(vertices))),
        )?;
        source.tally(Limit::Vertices, count(vertices))?;
    }
    for animation in document.animations.iter().filter(|_| source.whole) {
        for keys in animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler)) {
            source.tally(Limit::Keys, count(Some(keys.output)))?;
        }
    }
    Ok(())
}

/// How a message names a part of the file.
fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    match name.as_deref() {
        None | Some("") => format!("{kind} {index}"),
        Some(name) => format!("{kind} {index} `{name}`"),
    }
}

fn read_skin(skin: &schema::Skin, nodes: &Nodes, data: &Data) -> Result<Skin> {
    let joints = skin.joints.iter().map(|&node| nodes.joint(node)).collect::<Result<Vec<_>>>()?;
    let Some(accessor) = skin.inverse_bind_matrices else {
        let inverse_binds = vec![Affine3A::IDENTITY; joints.len()];
        return Ok(Skin::new(joints, inverse_binds));
    };
    let matrices = data.floats::<16>(accessor)?;
    if matrices.len() < joints.len() {
        fail!("there are {} inverse bind matrices for {} joints", matrices.len(), joints.len());
    }
    let affine = |columns| Affine3A::from_mat4(Mat4::from_cols_array(columns));
    let inverse_binds: Vec<Affine3A> = matrices[..joints.len()].iter().map(affine).collect();
    if let Some(slot) = inverse_binds.iter().position(|bind| !bind.is_finite()) {
        fail!("inverse bind matrix {slot} is not finite");
    }
    Ok(Skin::new(joints, inverse_binds))
}

/// The number of joints that a mesh needs its skin to have; 0 if it is rigid.
fn least_skin_size(mesh: &Mesh) -> usize {
    let influences = mesh.primitives.iter().flat_map(|primitive| &primitive.influences);
    influences.flat_map(|four| four.joints).max().map_or(0, |slot| usize::from(slot) + 1)
}

fn place_mesh(
    node: &schema::Node,
    joint: usize,
    skin_sizes: &[usize],
    model: &mut Model,
    data: &Data,
) -> Result<()> {
    let Some(mut index) = node.mesh else { return Ok(()) };
    let needed = *entry(skin_sizes, index, "mesh")?;
    let mesh = model.meshes[index].clone();
    let skin = node.skin.filter(|_| needed > 0);
    if let Some(skin) = skin {
        let count = entry(&model.skins, skin, "skin")?.joints.len();
        if count < needed {
            fail!("a vertex follows joint {} of skin {skin}, which has only {count}", needed - 1);
        }
    }
    // Rest weights belong to a mesh, so a node with its own needs a copy.
    let weights = rest_weights(&node.weights, mesh.shape_weights.len());
    if !node.weights.is_empty() && weights != mesh.shape_weights {
        for primitive in &mesh.primitives {
            let vertex_bytes = 96 + 24 * primitive.shapes.len();
            data.source.reserve(primitive.positions.len() + primitive.triangles.len(), vertex_bytes)?;
        }
        let mut copy = Arc::unwrap_or_clone(mesh);
        copy.shape_weights = weights;
        index = model.meshes.len();
        model.meshes.push(copy.into());
    }
    model.instances.push(Instance::new(joint, index, skin));
    Ok(())
}

/// Bones are the joints of skins. A file with no skin has to be taken by what moves, and one with no
/// mesh either is nothing but bones.
fn mark_bones(model: &mut Model) {
    model.is_bone.fill(model.skins.is_empty() && model.instances.is_empty());
    let skinned = model.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let moved = model.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.joint);
    for joint in skinned.chain(moved.filter(|_| model.skins.is_empty())) {
        model.is_bone[joint] = true;
    }
}
