//! A puppet's meshes, skeleton and blend shapes as prims.

use glam::{Mat4, Vec3};
use legwork_skeleton::Frame;

use super::layer::{Prim, Type, Value};
use super::uv_name;
use crate::Puppet;
use crate::names::identifiers;
use crate::puppet::{Look, Surface};

const SKELETON: &str = "skeleton";
pub(super) const SKEL_BINDING: &str = "SkelBindingAPI";
const MATERIAL_BINDING: &str = "MaterialBindingAPI";

/// What the animations of one character have in common.
pub(super) struct Channels {
    pub joints: Value,
    pub scales: Value,
    pub shapes: Value,
}

fn vectors(name: &'static str, vectors: impl IntoIterator<Item = Vec3>) -> Value {
    Value::floats(Type::FLOAT3.named(name), vectors.into_iter().flat_map(|vector| vector.to_array()))
}

fn matrices(kind: Type, frames: impl IntoIterator<Item = Frame>) -> Value {
    let numbers = frames.into_iter().flat_map(|frame| Mat4::from(frame.to_affine()).to_cols_array());
    Value::doubles(kind, numbers.map(f64::from))
}

/// The character at `parent/name`. `materials` has the path of each of its looks.
pub(super) fn character(parent: &str, name: &str, puppet: &Puppet, materials: &[String]) -> (Prim, Channels) {
    /// One, as a 16-bit float.
    const HALF_ONE: u16 = 0x3c00;
    let (path, bones) = (format!("{parent}/{name}"), &puppet.bones);
    let mut joints = identifiers(bones.iter().map(|bone| &bone.name));
    for (index, parent) in bones.iter().enumerate().filter_map(|(index, bone)| Some((index, bone.parent?))) {
        joints[index] = format!("{}/{}", joints[parent], joints[index]);
    }
    let shapes = identifiers(puppet.shapes().map(|shape| &shape.name));
    let channels = Channels {
        joints: Value::words(Type::TOKENS, joints),
        scales: Value::numbers(Type::HALF3S, vec![HALF_ONE.to_le_bytes(); 3 * bones.len()]),
        shapes: Value::words(Type::TOKENS, &shapes),
    };

    let mut skeleton = Prim::new("Skeleton", SKELETON);
    skeleton.schemas.push(SKEL_BINDING);
    skeleton.set_uniform("joints", channels.joints.clone());
    skeleton.set_uniform("jointNames", Value::words(Type::TOKENS, bones.iter().map(|bone| &bone.name)));
    skeleton.set_uniform("bindTransforms", matrices(Type::MATRICES, bones.iter().map(|bone| bone.bind)));
    skeleton.set_uniform("restTransforms", matrices(Type::MATRICES, puppet.rest_locals()));
    let mut root = Prim::new("SkelRoot", name);
    root.metadata
        .extend((!puppet.copyright.is_empty()).then(|| ("documentation", Value::string(&puppet.copyright))));
    root.children.push(skeleton);

    let names = identifiers([SKELETON].into_iter().chain(puppet.surfaces.iter().map(|it| &*it.name)));
    let mut shapes = &shapes[..];
    for (surface, id) in puppet.surfaces.iter().zip(&names[1..]) {
        let (own, others) = shapes.split_at(surface.shapes.len());
        let mut mesh = mesh(id, surface, &puppet.looks, materials, own);
        mesh.relate("skel:skeleton", vec![format!("{path}/{SKELETON}")]);
        add_skin(&mut mesh, surface);
        add_shapes(&mut mesh, &format!("{path}/{id}"), surface, own);
        root.children.push(mesh);
        shapes = others;
    }
    (root, channels)
}

/// With no skin. No child of it gets a name that is `reserved`.
pub(super) fn mesh(
    name: &str,
    surface: &Surface,
    looks: &[Look],
    materials: &[String],
    reserved: &[String],
) -> Prim {
    let Surface { points, triangles, patches, .. } = surface;
    let mut mesh = Prim::new("Mesh", name).shown_as(&surface.name);
    let bounds = [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
    mesh.set("extent", vectors("float3[]", bounds));
    mesh.set("points", vectors("point3f[]", points.iter().copied()));
    mesh.set("faceVertexCounts", Value::ints(Type::INTS, triangles.iter().map(|_| 3)));
    mesh.set("faceVertexIndices", Value::ints(Type::INTS, triangles.as_flattened().iter().copied()));
    // USD's default would round it off.
    mesh.set_uniform("subdivisionScheme", Value::token("none"));
    if patches.iter().any(|patch| looks[patch.look].double_sided) {
        mesh.set_uniform("doubleSided", Value::yes());
    }
    if surface.normals.contains(&Vec3::ZERO) {
        mesh.set_primvar("normals", "faceVarying", vectors("normal3f[]", surface.corner_normals()));
    } else {
        mesh.set_primvar("normals", "vertex", vectors("normal3f[]", surface.normals.iter().copied()));
    }
    for (set, uvs) in surface.uv_sets.iter().enumerate() {
        let uvs = Value::floats(Type::FLOAT2.named("texCoord2f[]"), uvs.iter().flat_map(|uv| uv.to_array()));
        mesh.set_primvar(&format!("primvars:{}", uv_name(set)), "vertex", uvs);
    }
    if !surface.colours.is_empty() {
        // A preview surface cannot multiply them by its own colour.
        let tinted = patches.iter().flat_map(|patch| {
            let tint = Vec3::from_slice(&looks[patch.look].colour);
            surface.colours[patch.points.clone()].iter().map(move |colour| Vec3::from_slice(colour) * tint)
        });
        mesh.set_primvar("primvars:displayColor", "vertex", vectors("color3f[]", tinted));
    }
    add_materials(&mut mesh, surface, looks, materials, reserved);
    mesh
}

fn add_materials(
    mesh: &mut Prim,
    surface: &Surface,
    looks: &[Look],
    materials: &[String],
    reserved: &[String],
) {
    let bind = |prim: &mut Prim, look: usize| {
        prim.schemas.push(MATERIAL_BINDING);
        prim.relate("material:binding", vec![materials[look].clone()]);
    };
    let mut patches: Vec<_> = surface.patches.iter().collect();
    patches.sort_by_key(|patch| patch.look);
    let groups: Vec<_> = patches.chunk_by(|a, b| a.look == b.look).collect();
    // With subsets too, for a reader that knows none.
    groups.first().into_iter().for_each(|group| bind(mesh, group[0].look));
    if groups.len() < 2 {
        return;
    }
    mesh.set_uniform("subsetFamily:materialBind:familyType", Value::token("partition"));
    let names = identifiers(reserved.iter().chain(groups.iter().map(|group| &looks[group[0].look].name)));
    for (group, name) in groups.iter().zip(&names[reserved.len()..]) {
        let mut subset = Prim::new("GeomSubset", name);
        let faces = group.iter().flat_map(|patch| patch.triangles.clone());
        subset.set_uniform("elementType", Value::token("face"));
        subset.set_uniform("familyName", Value::token("materialBind"));
        subset.set("indices", Value::ints(Type::INTS, faces.map(|face| face as u32)));
        bind(&mut subset, group[0].look);
        mesh.children.push(subset);
    }
}

fn add_skin(mesh: &mut Prim, surface: &Surface) {
    mesh.schemas.push(SKEL_BINDING);
    mesh.set("primvars:skel:geomBindTransform", matrices(Type::MATRIX, [Frame::IDENTITY]));
    let most = surface.weights().map(<[_]>::len).max().unwrap_or(1);
    let pairs =
        || surface.weights().flat_map(|own| (0..most).map(|at| own.get(at).copied().unwrap_or_default()));
    for (name, value) in [
        ("primvars:skel:jointIndices", Value::ints(Type::INTS, pairs().map(|pair| pair.0))),
        ("primvars:skel:jointWeights", Value::floats(Type::FLOATS, pairs().map(|pair| pair.1))),
    ] {
        mesh.set_primvar(name, "vertex", value).push(("elementSize", Value::ints(Type::INT, [most as u32])));
    }
}

fn add_shapes(mesh: &mut Prim, path: &str, surface: &Surface, names: &[String]) {
    if names.is_empty() {
        return;
    }
    mesh.set_uniform("skel:blendShapes", Value::words(Type::TOKENS, names));
    mesh.relate("skel:blendShapeTargets", names.iter().map(|name| format!("{path}/{name}")).collect());
    for (shape, name) in surface.shapes.iter().zip(names) {
        let mut prim = Prim::new("BlendShape", name).shown_as(&shape.name);
        prim.set_uniform("pointIndices", Value::ints(Type::INTS, shape.points.iter().copied()));
        prim.set_uniform("offsets", vectors("vector3f[]", shape.offsets.iter().copied()));
        prim.set_uniform("normalOffsets", vectors("vector3f[]", shape.normal_offsets.iter().copied()));
        mesh.children.push(prim);
    }
}
