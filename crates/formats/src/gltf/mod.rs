//! glTF 2.0, as JSON or in a GLB container; VRM is the latter.

mod accessor;
mod animation;
mod container;
mod json;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod schema;
mod vertices;
mod vrm;
mod weights;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use legwork_model::{Document, Instance, Mesh, Model, Primitive, Skin};

use self::accessor::Data;
use self::mesh::{Context, Wanted};
use self::nodes::Nodes;
use crate::error::{Result, entry, fail};
use crate::limits::{Limit, check_skeleton};
use crate::load::Import;
use crate::repair::rest_weights;
use crate::source::Source;

pub(crate) fn read(bytes: &[u8], source: &Source) -> Result<Import> {
    let (text, binary) = container::open(bytes)?;
    let (document, text) = json::parse(text, container::is_glb(bytes), source)?;
    Limit::Nodes.check(document.nodes.len())?;
    let data = Data::new(&document, binary, source);
    let nodes = Nodes::read(&data)?;
    check_skeleton(&nodes.skeleton)?;
    let wanted = wanted_meshes(&nodes, &data);
    let shared = check_counts(&document, &wanted, source)?;
    let mut model = Model::new(nodes.skeleton.clone());
    let mut context = Context { data: &data, shared, mappings: Vec::new(), faulty_draco: Default::default() };
    let mut images = Vec::new();
    if source.whole {
        images = material::images(&data);
        context.mappings = material::read(&data, &images, &mut model);
    }
    for (index, (mesh, wanted)) in document.meshes.iter().zip(wanted).enumerate() {
        let label = label("mesh", index, &mesh.name);
        let mesh = wanted.map_or(Ok(Mesh::default()), |wanted| mesh::read(mesh, &label, wanted, &context));
        model.meshes.push(mesh.map_err(|error| error.within(&label))?.into());
    }
    let used: BTreeSet<usize> =
        nodes.holders.iter().filter_map(|&(_, node)| document.nodes[node].skin).collect();
    for (index, skin) in document.skins.iter().enumerate() {
        let is_wanted = source.whole || used.contains(&index);
        let skin = if is_wanted { read_skin(skin, &nodes, &data) } else { Ok(Skin::new(vec![], vec![])) };
        model.skins.push(skin.map_err(|error| error.within(format!("skin {index}")))?);
    }
    let skin_size =
        |mesh: &Arc<Mesh>| mesh.primitives.iter().map(Primitive::least_skin_size).max().unwrap_or(0);
    let skin_sizes: Vec<usize> = model.meshes.iter().map(skin_size).collect();
    for &(joint, index) in &nodes.holders {
        let node = &document.nodes[index];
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
    document.asset.copyright.as_str().unwrap_or_default().clone_into(&mut model.copyright);
    if source.whole {
        let mut whole = Document::default();
        (whole.json, whole.images, whole.skeleton) = (text.into_owned(), images, nodes.skeleton);
        (whole.nodes, whole.holders) = (nodes.source_of, nodes.holders);
        let kept = views(&data).and_then(|views| {
            whole.views = views;
            weights::normalise(&mut whole, &context.faulty_draco.take(), &data)
        });
        match kept {
            Ok(()) => model.document = Some(whole.into()),
            Err(error) => source
                .warn(format_args!("{error}; only its meshes, materials and clips can be written again")),
        }
    }
    Ok(Import { model, places: nodes.places })
}

fn views(data: &Data) -> Result<Vec<Vec<u8>>> {
    let copy = |view: usize| {
        let bytes = data.view(view)?;
        data.source.reserve(bytes.len(), 1).map(|()| bytes.to_vec())
    };
    (0..data.document.buffer_views.len()).map(copy).collect()
}

/// What to read of each mesh. A level needs only those that are shown, as far as they rest.
fn wanted_meshes(nodes: &Nodes, data: &Data) -> Vec<Option<Wanted>> {
    let meshes = &data.document.meshes;
    let mut wanted = vec![data.source.whole.then_some(Wanted { weights: true, shapes: true }); meshes.len()];
    for node in nodes.holders.iter().map(|&(_, node)| &data.document.nodes[node]) {
        let Some(index) = node.mesh.filter(|&index| index < meshes.len()) else { continue };
        let wanted = wanted[index].get_or_insert_default();
        wanted.weights |= node.skin.is_some();
        wanted.shapes =
            wanted.shapes || node.weights.iter().chain(&meshes[index].weights).any(|&weight| weight != 0.0);
    }
    wanted
}

/// Holds what the document claims to the limits, before any of it is decoded. Returns the accessors of
/// positions that several primitives share, each of which counts once.
fn check_counts(
    document: &schema::Document,
    wanted: &[Option<Wanted>],
    source: &Source,
) -> Result<BTreeSet<usize>> {
    let count = |accessor: Option<usize>| {
        accessor.and_then(|index| document.accessors.get(index)).map_or(0, |list| list.count)
    };
    let mut users: BTreeMap<usize, usize> = BTreeMap::new();
    let meshes = document.meshes.iter().zip(wanted).filter(|(_, wanted)| wanted.is_some());
    for primitive in meshes.flat_map(|(mesh, _)| &mesh.primitives) {
        let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
        source.tally(
            Limit::Triangles,
            vertices::triangle_count(primitive, count(primitive.indices.or(Some(positions)))),
        )?;
        *users.entry(positions).or_default() += 1;
    }
    users.keys().try_for_each(|&positions| source.tally(Limit::Vertices, count(Some(positions))))?;
    // Each blend shape has an offset for every vertex, however few of them the file stores.
    let shaped = document.meshes.iter().zip(wanted).filter(|(_, wanted)| wanted.is_some_and(|it| it.shapes));
    let offsets = shaped.flat_map(|(mesh, _)| &mesh.primitives).filter_map(|primitive| {
        let positions = primitive.attributes.get("POSITION").filter(|list| users[list] == 1)?;
        Some(count(Some(*positions)).saturating_mul(primitive.targets.len()))
    });
    source.foresee(offsets.fold(0, usize::saturating_add).saturating_mul(size_of::<Vec3>()))?;
    for animation in document.animations.iter().filter(|_| source.whole) {
        for keys in animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler)) {
            source.tally(Limit::Keys, count(Some(keys.output)))?;
        }
    }
    Ok(users.into_iter().filter(|&(_, users)| users > 1).map(|(positions, _)| positions).collect())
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
