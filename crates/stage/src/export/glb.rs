//! scene.glb: the level and every actor, under one animation.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use legwork_formats::GlbWriter;
use legwork_model::{Instance, Material, Mesh, Model, Primitive};
use legwork_skeleton::{Clip, Frame, Joint, Skeleton, Transform};

use super::{Film, Parts};
use crate::error::{Error, Result};
use crate::load::Assets;
use crate::sim::{Member, Stage};

pub(super) const ANIMATION: &str = "scene";

/// The nodes before the first actor's: the root that holds the level's origin, `level`, and its mesh.
const LEADING_NODES: usize = 3;

/// The most that an export may take by the estimate below, in bytes. Making it takes about three
/// times as much memory, and few tools open a larger one.
const LARGEST_GLB: u64 = 512 << 20;

/// A joint's rotation and translation in one frame.
const BYTES_PER_KEY: u64 = 28;

/// The JSON of a joint's node, channels and accessors, as it is held while the file is made.
const BYTES_PER_JOINT: u64 = 2000;

/// Linear RGB. Parts that give no grip are told apart by an icy blue.
const LEVEL_COLOURS: [(bool, &str, [f32; 3]); 2] =
    [(true, "level", [0.45, 0.43, 0.4]), (false, "no grip", [0.35, 0.55, 0.75])];

/// The node of each actor. Its joints follow it in the order of its skeleton. The report needs these
/// even when no GLB is made.
pub(super) fn actor_nodes<'a>(members: &'a [Member]) -> impl Iterator<Item = usize> + 'a {
    members.iter().scan(LEADING_NODES, |next, member| Some(std::mem::replace(next, *next + nodes_of(member))))
}

fn nodes_of(member: &Member) -> usize {
    1 + member.role.character.model.skeleton.len()
}

/// Refuses a scene whose poses would not fit in a GLB, before any of them is worked out.
pub fn check_glb_size(assets: &Assets) -> Result<()> {
    let scene = &assets.scene;
    let joints = |actor| 1 + assets.role_of(actor).character.model.skeleton.len() as u64;
    let joints: u64 = scene.actors.iter().map(|actor| joints(actor) * actor.count.unwrap_or(1) as u64).sum();
    let help = "run with `--only report`, use `legwork export`, or lower `count`, `duration` or `fps`";
    check_size(joints, scene.frames())
        .map_err(|cause| Error::new(cause).with_help(help).at(&scene.duration.span))
}

/// Says why so many joints and frames would not fit.
pub(super) fn check_size(joints: u64, frames: usize) -> Result<(), String> {
    let size = joints.saturating_mul(BYTES_PER_JOINT + BYTES_PER_KEY * frames as u64);
    if size <= LARGEST_GLB {
        return Ok(());
    }
    let (size, limit) = (size >> 20, LARGEST_GLB >> 20);
    Err(format!(
        "{frames} frames of {joints} joints could make a GLB of {size} MiB, over the limit of {limit} MiB"
    ))
}

/// One member's part of a GLB.
pub(super) struct Reel<'a> {
    pub member: &'a Member,
    pub film: &'a Film,
}

/// The level and every actor, under one animation. It needs a film of each actor, with every frame's pose.
pub fn scene_glb(stage: &Stage, films: &[Film]) -> Result<Vec<u8>> {
    let (members, frames) = (stage.actors(), stage.frames_done());
    if frames == 0 || films.len() != members.len() || films.iter().any(|film| film.poses.len() != frames) {
        return Err(Error::new(
            "a GLB needs a frame or more, and a film of each actor with all of its poses",
        ));
    }
    let reels: Vec<_> = members.iter().zip(films).map(|(member, film)| Reel { member, film }).collect();
    glb_of(stage, &reels, stage.assets().scene.fps as f32, frames)
}

/// The level and these reels, each of `frames` frames.
pub(super) fn glb_of(stage: &Stage, reels: &[Reel<'_>], rate: f32, frames: usize) -> Result<Vec<u8>> {
    let (mut glb, assets) = (GlbWriter::new(), stage.assets());
    // Everything under the root is near zero, where f32 is exact enough.
    let root =
        glb.add_group("level origin", None, Transform::from_translation(assets.level.origin().as_vec3()));
    let level = glb.add_group("level", Some(root), Transform::IDENTITY);
    let fixed =
        assets.level.fixed_triangles().map(|(corners, part)| (corners, assets.level.settings(part).grip));
    glb.add_model(&level_model("level", fixed)?, Some(level));
    // Even a scene in which nothing moves has its one animation, of its full length.
    let length = (frames - 1) as f64 / f64::from(rate);
    glb.add_clip(ANIMATION, &Clip::new(ANIMATION, length as f32, rate), &[]);

    let clips = stage.threads().map(reels, |reel| clips(reel, rate));
    let mut expected = LEADING_NODES;
    for (Reel { member, .. }, clips) in reels.iter().zip(clips) {
        let (carrier, travel, posing) = clips?;
        let node = glb.add_group(&member.name, Some(root), carrier);
        assert_eq!(node, expected, "the report's node indices must be the file's");
        expected += nodes_of(member);
        glb.add_clip(ANIMATION, &travel, &[node]);
        let joints = glb.add_model(&member.role.character.model, Some(node));
        glb.add_clip(ANIMATION, &posing, &joints);
    }
    // After the actors, whose nodes the report counts.
    let parts = Parts::of(stage);
    for (name, prop) in parts.named() {
        let (translation, scale) =
            (prop.placement_at(0.0).translation.into(), f32::from(parts.is_there_at_first(prop)));
        let node = glb.add_group(
            &name,
            Some(level),
            Transform { translation, rotation: prop.turn, scale: Vec3::splat(scale) },
        );
        glb.add_track(ANIMATION, node, &parts.track(prop, length));
        let triangles = prop.shape.triangles().iter().map(|&corners| (corners, prop.settings.grip));
        glb.add_model(&level_model(&name, triangles)?, Some(node));
    }
    glb.finish().map_err(|fault| Error::new(format_args!("cannot make scene.glb: {fault}")))
}

/// The rest of an actor's node, upright at its start; the clip that moves it; and that of its joints.
fn clips(Reel { member, film }: &Reel<'_>, rate: f32) -> Result<(Transform, Clip, Clip)> {
    let skeleton = &member.role.character.model.skeleton;
    let rest = Transform::from_translation(film.roots[0].position);
    // glTF has no visibility, so one that has yet to appear is scaled to nothing.
    let shown = |(frame, &root): (usize, &Frame)| {
        vec![Transform { scale: Vec3::splat(f32::from(frame >= film.absent)), ..root.into() }]
    };
    let roots: Vec<_> = film.roots.iter().enumerate().map(shown).collect();
    // Measured from zero: `from_frames` drops movement that is small beside the rest translation.
    let carrier = lone_joint(&member.name)?;
    let locals: Vec<_> = film.poses.iter().map(|pose| pose.to_locals(skeleton)).collect();
    let travel = Clip::from_frames(ANIMATION, &carrier, rate, &roots);
    let mut posing = Clip::from_frames(ANIMATION, skeleton, rate, &locals);
    posing.shapes = member.role.character.rig.shape_tracks(&film.poses, rate);
    Ok((rest, travel, posing))
}

fn lone_joint(name: &str) -> Result<Skeleton> {
    Skeleton::new(vec![Joint::new(name, None, Transform::IDENTITY)]).map_err(Error::new)
}

/// Triangles, each with its grip, as one mesh. It has no normals, which makes a viewer shade each face flat.
pub(super) fn level_model(
    name: &str,
    triangles: impl Iterator<Item = ([Vec3; 3], bool)> + Clone,
) -> Result<Model> {
    let mut model = Model::new(lone_joint(&format!("{name} mesh"))?);
    model.is_bone = vec![false];
    let mut primitives = Vec::new();
    for (grip, name, colour) in LEVEL_COLOURS {
        let mut primitive = welded(triangles.clone().filter(|it| it.1 == grip).map(|(corners, _)| corners));
        if !primitive.triangles.is_empty() {
            let mut material = Material::plain(name, colour);
            material.double_sided = true;
            primitive.material = Some(model.materials.len());
            model.materials.push(material);
            primitives.push(primitive);
        }
    }
    model.meshes.push(Arc::new(Mesh::new(name, primitives)));
    model.instances.push(Instance::new(0, 0, None));
    Ok(model)
}

/// Triangles that share a vertex wherever their corners are equal.
fn welded(triangles: impl Iterator<Item = [Vec3; 3]>) -> Primitive {
    let (mut positions, mut indices) = (Vec::new(), BTreeMap::new());
    let mut index = |corner: Vec3| {
        *indices.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
            positions.push(corner);
            positions.len() as u32 - 1
        })
    };
    let triangles = triangles.map(|corners| corners.map(&mut index)).collect();
    Primitive::new(positions, triangles)
}
