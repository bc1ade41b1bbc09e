//! FBX, binary or text, through ufbx.

mod animation;
mod maps;
mod material;
mod mesh;
mod nodes;
mod shape;
pub(crate) mod write;

use glam::{DAffine3, DVec3, Vec3};
use legwork_model::Model;

use self::nodes::Nodes;
use crate::error::{Error, Result, fail};
use crate::limits::{Limit, check_skeleton};
use crate::load::Import;
use crate::source::Source;

/// The deepest hierarchy that ufbx is to follow. It lies past [`Limit::Depth`], whose message is the better one.
const DEEPEST_NODE: u32 = 4096;

/// The bytes that ufbx may take for the scene, and as many again while it reads.
const MOST_MEMORY: usize = 700 << 20;

pub(crate) fn read(bytes: &[u8], source: &Source) -> Result<Import> {
    let scene = open(bytes, source)?;
    for warning in &scene.metadata.warnings {
        match warning.type_ {
            ufbx::WarningType::BadUnicode => {
                source.warn("some text is not UTF-8; its odd letters are replaced")
            }
            _ => source.warn(&warning.description),
        }
    }
    Limit::Nodes.check(scene.nodes.len().saturating_sub(1))?;
    for mesh in &scene.meshes {
        source.tally(Limit::Triangles, mesh.num_triangles)?;
        source.tally(Limit::Vertices, mesh.num_vertices)?;
    }
    let nodes = Nodes::read(&scene, source)?;
    check_skeleton(&nodes.skeleton)?;
    let mut takes = Vec::new();
    for take in scene.anim_stacks.iter().filter(|_| source.whole) {
        takes.extend(
            animation::plan(take, &scene, source).map_err(within(take))?.map(|frames| (take, frames)),
        );
    }
    let mut model = Model::new(nodes.skeleton.clone());
    model.is_bone.clone_from(&nodes.is_bone);
    // The file states its axes, and ufbx has turned them to ours.
    model.up = Some(Vec3::Y);
    if source.whole {
        material::read(&scene, &mut model, source);
    }
    mesh::read(&nodes, &mut model, source)?;
    for (take, frames) in takes {
        model.clips.push(animation::bake(take, frames, &nodes, source).map_err(within(take))?);
    }
    Ok(Import { model, places: nodes.places })
}

fn within(take: &ufbx::AnimStack) -> impl Fn(Error) -> Error {
    |error| error.within(format!("take `{}`", take.element.name))
}

fn open(bytes: &[u8], source: &Source) -> Result<ufbx::SceneRoot> {
    let limited =
        || ufbx::AllocatorOpts { memory_limit: source.allowance().min(MOST_MEMORY), ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        node_depth_limit: DEEPEST_NODE,
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: !source.whole,
        ignore_embedded: !source.whole,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        // Neither has a counterpart in a plain hierarchy. Helper nodes appear only where nothing else works.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    };
    match ufbx::load_memory(bytes, options) {
        Ok(scene) => Ok(scene),
        Err(error) if error.type_ == ufbx::ErrorType::MemoryLimit => {
            let limit = source.allowance().min(MOST_MEMORY) >> 20;
            fail!("the file's data unpacks to over the limit of {limit} MiB; split it, or export less")
        }
        Err(error) => {
            if error.type_ == ufbx::ErrorType::NodeDepthLimit {
                Limit::Depth.check(usize::MAX)?;
            }
            fail!("not a readable FBX file: {}", format!("{} {}", error.description, error.info()).trim())
        }
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
