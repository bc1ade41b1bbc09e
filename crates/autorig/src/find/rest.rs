//! Choosing the pose that a rig rests in, and changing it without changing any clip.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};
use legwork_model::Model;
use legwork_skeleton::{
    Curve, Frame, Interpolation, JointTrack, Keyable, RestPose, Skeleton, SkeletonError, Transform,
};

use super::AutorigError;
use super::body::{Body, Clues, degrees, least, likeness};
use super::mirror::Mirror;

/// The most poses sampled from a model's clips.
const SAMPLES: usize = 128;
/// The mirror mismatch below which a modelled pose counts as even.
const EVEN_MODEL: f32 = 0.003;
/// The same for a skeleton alone, whose two sides may have been measured apart.
const EVEN_CAPTURE: f32 = 0.06;
/// The share of all bone length along one axis from which a pose may be no body at all.
const IN_LINE: f32 = 0.85;
/// Two bind matrices are to one scale if the lesser is this share of the greater. A false one is off by a whole unit.
const SAME_SCALE: f32 = 0.5;

/// Poses from all over a model's clips. A first frame is left out, since it may be a calibration pose.
pub(super) fn sample(model: &Model) -> Vec<Vec<Transform>> {
    let clips = &model.clips[..model.clips.len().min(SAMPLES / 4)];
    let mut poses = Vec::new();
    for clip in clips {
        let last = clip.frame_count() - 1;
        let count = last.clamp(1, SAMPLES / clips.len());
        for step in 1..=count {
            let mut locals = Vec::new();
            clip.sample(&model.skeleton, clip.duration * step as f32 / count as f32, &mut locals);
            poses.extend(locals.iter().all(|local| local.is_finite()).then_some(locals));
        }
    }
    poses
}

pub(super) fn matrices(skeleton: &Skeleton, locals: &[Transform]) -> Vec<Affine3A> {
    let mut matrices = Vec::new();
    skeleton.model_matrices(locals, &mut matrices);
    matrices
}

/// Puts `model` into the pose asked for, or else into the soundest it has.
pub(super) fn choose(
    model: &mut Model,
    clues: &Clues,
    asked: Option<RestPose>,
) -> Result<RestPose, AutorigError> {
    let chosen = match asked {
        Some(RestPose::Bind) => {
            Some((RestPose::Bind, bind_pose(model).ok_or(AutorigError::NoSuchRest("bind pose"))?))
        }
        Some(RestPose::Frames) => {
            Some((RestPose::Frames, from_frames(model, clues).ok_or(AutorigError::NoSuchRest("frames"))?))
        }
        Some(_) => None,
        None => better_than_nodes(model, clues),
    };
    let Some((kind, locals)) = chosen else { return Ok(RestPose::Nodes) };
    // A skin may have been bound before the model was stood up, so the format's up axis turns with the pose.
    let turns = matrices(&model.skeleton, &locals).into_iter().zip(model.skeleton.rest_matrices());
    let turns: Vec<Mat3A> = turns.map(|(new, old)| new.matrix3 * old.matrix3.inverse()).collect();
    let bones = || turns.iter().zip(&model.is_bone).filter(|(turn, is_bone)| **is_bone && turn.is_finite());
    let turned = |up: Vec3| bones().map(|(turn, _)| *turn * up).sum::<Vec3>().normalize_or(up);
    model.up = model.up.map(|up| if kind == RestPose::Bind { turned(up) } else { up });
    repose(model, &locals)?;
    Ok(kind)
}

fn mismatch(model: &Model, clues: &Clues, locals: &[Transform]) -> f32 {
    Mirror::find(&Body::survey(model, clues, &matrices(&model.skeleton, locals))).mismatch
}

pub(super) fn is_even(model: &Model, clues: &Clues) -> bool {
    mismatch(model, clues, &model.skeleton.rest_locals()) < EVEN_CAPTURE
}

fn better_than_nodes(model: &Model, clues: &Clues) -> Option<(RestPose, Vec<Transform>)> {
    let body = Body::survey(model, clues, model.skeleton.rest_matrices());
    let uneven = Mirror::find(&body).mismatch;
    if uneven > EVEN_MODEL
        && let Some(bind) = bind_pose(model).filter(|bind| mismatch(model, clues, bind) < 0.9 * uneven)
    {
        return Some((RestPose::Bind, bind));
    }
    // With every offset zero, the frames hold the lengths of the bones.
    let is_point = body.span() == 0.0;
    if body.has_skin || (uneven < EVEN_CAPTURE && !is_in_line(&body) && !is_point) {
        return None;
    }
    let frames = from_frames(model, clues)?;
    let posed = matrices(&model.skeleton, &frames);
    let better = is_point
        || (uneven >= EVEN_CAPTURE && mismatch(model, clues, &frames) < 0.7 * uneven)
        || (is_in_line(&body) && unfolds(&body, model, &posed));
    better.then_some((RestPose::Frames, frames))
}

fn is_in_line(body: &Body) -> bool {
    let bones =
        body.order[1..].iter().filter_map(|&joint| Some(body.at[joint] - body.at[body.parent[joint]?]));
    let (along, total) =
        bones.fold((Vec3::ZERO, 0.0), |sum, bone| (sum.0 + bone.abs(), sum.1 + bone.length()));
    along.max_element() > IN_LINE * total
}

/// Whether the frames hold a main branch far from where the nodes have it.
fn unfolds(body: &Body, model: &Model, posed: &[Affine3A]) -> bool {
    let turn = posed[body.top].matrix3 * model.skeleton.rest_matrices()[body.top].matrix3.inverse();
    body.children[body.top].iter().any(|&branch| {
        let leaf = body.main_path(branch).pop().unwrap_or(branch);
        let moved = Vec3::from(posed[leaf].translation - posed[branch].translation);
        body.reach[branch] > 0.4 * body.span()
            && degrees(turn * (body.at[leaf] - body.at[branch]), moved) > 60.0
    })
}

/// The mean of the frames, in which a walk's swings cancel, unless one frame is far more even.
fn from_frames(model: &Model, clues: &Clues) -> Option<Vec<Transform>> {
    let poses = sample(model);
    let mut mean = poses.first()?.clone();
    for (joint, local) in mean.iter_mut().enumerate() {
        let first = Vec4::from(local.rotation);
        let turns = poses.iter().map(|pose| Vec4::from(pose[joint].rotation));
        let sum: Vec4 = turns.map(|turn| if turn.dot(first) < 0.0 { -turn } else { turn }).sum();
        local.rotation = sum.try_normalize().map_or(local.rotation, Quat::from_vec4);
        local.translation =
            poses.iter().map(|pose| pose[joint].translation).sum::<Vec3>() / poses.len() as f32;
    }
    if !model.meshes.is_empty() || mismatch(model, clues, &mean) < EVEN_CAPTURE {
        return Some(mean);
    }
    least(poses.iter().chain([&mean]), |pose| mismatch(model, clues, pose)).cloned()
}

/// The pose that the skins were bound in. Joints in no skin keep their transforms.
fn bind_pose(model: &Model) -> Option<Vec<Transform>> {
    let rest = model.skeleton.rest_matrices();
    let mut bound: Vec<Option<Affine3A>> = vec![None; rest.len()];
    let mut skins: Vec<usize> = (0..model.skins.len()).collect();
    skins.sort_by_key(|&skin| std::cmp::Reverse(model.skins[skin].joints.len()));
    let mut moves_skin = vec![false; rest.len()];
    for part in model.posed(rest) {
        let movers = (0..part.positions.len()).flat_map(|vertex| part.movers(model, vertex));
        movers.for_each(|(joint, _)| moves_skin[joint] = true);
    }
    for index in skins {
        let skin = &model.skins[index];
        let pairs = || skin.joints.iter().copied().zip(skin.inverse_binds.iter().copied());
        // Exporters give a joint that moves no skin any matrix, most often the identity. One whose scale is not
        // that of the joints that do is false for certain.
        let scale = |(joint, inverse): (usize, Affine3A)| (rest[joint] * inverse).matrix3.x_axis.length();
        let true_scale = pairs().filter(|pair| moves_skin[pair.0]).min_by_key(|pair| pair.0).map(scale);
        let is_to_scale = |&pair: &(usize, Affine3A)| {
            moves_skin[pair.0] || true_scale.is_none_or(|it| likeness(it, scale(pair)) > SAME_SCALE)
        };
        let pairs = || pairs().filter(is_to_scale);
        let Some((top, inverse)) = pairs().min_by_key(|pair| pair.0) else { continue };
        // No file says where bind space lies. Its top joint does, unless that joint is posed too.
        let by_top = bound[top].unwrap_or(rest[top]) * inverse;
        let size =
            pairs().map(|(j, _)| rest[j].translation.distance(rest[top].translation)).fold(0.0, f32::max);
        let holders = model.instances.iter().filter(|i| i.skin == Some(index)).map(|i| rest[i.joint]);
        let fits = |space: &Affine3A| {
            let alike = |axis: Vec3| {
                let (a, b) = (space.transform_vector3(axis), by_top.transform_vector3(axis));
                degrees(a, b) < 45.0 && likeness(a.length(), b.length()) > 0.99
            };
            let moved = (*space * inverse.inverse()).translation.distance(rest[top].translation);
            bound[top].is_none() && Vec3::AXES.into_iter().all(alike) && moved < 0.25 * size
        };
        let space = holders.chain([Affine3A::IDENTITY]).find(fits).unwrap_or(by_top);
        let is_true = |&(joint, inverse): &(usize, Affine3A)| {
            let is_shared = |(other, same): (usize, Affine3A)| {
                same == inverse && rest[other].translation.distance(rest[joint].translation) > 0.01 * size
            };
            joint == top || moves_skin[joint] || !(inverse == Affine3A::IDENTITY || pairs().any(is_shared))
        };
        for (joint, inverse) in pairs().filter(is_true) {
            bound[joint].get_or_insert(space * inverse.inverse());
        }
    }
    bound.iter().flatten().next()?;
    let mut placed: Vec<Affine3A> = Vec::new();
    let mut locals = Vec::new();
    for (joint, bound) in model.skeleton.joints().iter().zip(bound) {
        let parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]);
        let local = match bound {
            Some(matrix) => decompose(parent.inverse() * matrix, joint.rest)?,
            None => joint.rest,
        };
        placed.push(parent * local.to_affine());
        locals.push(local);
    }
    Some(locals)
}

/// Mirrors the axes that `like` mirrors, and keeps its scale where only rounding differs.
fn decompose(matrix: Affine3A, like: Transform) -> Option<Transform> {
    let axes = matrix.matrix3;
    let scale =
        Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()) * like.scale.signum();
    let turn = axes * Mat3A::from_diagonal(scale.recip());
    let scale = if (scale / like.scale).abs_diff_eq(Vec3::ONE, 1e-3) { like.scale } else { scale };
    let local = Transform {
        translation: matrix.translation.into(),
        rotation: Quat::from_mat3a(&turn).normalize(),
        scale,
    };
    (turn.determinant() > 0.5 && local.is_finite()).then_some(local)
}

/// Makes `locals` the rest pose. A clip that relied on the old one gets it as a key.
pub(super) fn repose(model: &mut Model, locals: &[Transform]) -> Result<(), SkeletonError> {
    fn hold<T: Keyable + PartialEq>(curve: &mut Option<Curve<T>>, old: T, new: T) {
        if curve.is_none() && old != new {
            *curve = Curve::new([0.0].into(), vec![old], Interpolation::Linear);
        }
    }
    let mut joints = model.skeleton.joints().to_vec();
    for (index, (joint, &new)) in joints.iter_mut().zip(locals).enumerate() {
        let old = std::mem::replace(&mut joint.rest, new);
        for clip in model.clips.iter_mut().filter(|_| old != new) {
            let found = clip.tracks.iter().position(|track| track.joint == index).unwrap_or_else(|| {
                clip.tracks.push(JointTrack { joint: index, ..JointTrack::default() });
                clip.tracks.len() - 1
            });
            let track = &mut clip.tracks[found];
            hold(&mut track.translation, old.translation, new.translation);
            hold(&mut track.rotation, old.rotation, new.rotation);
            hold(&mut track.scale, old.scale, new.scale);
        }
    }
    model.skeleton = Skeleton::new(joints)?;
    Ok(())
}

/// Moves the clips and leaves the rest pose.
pub(super) fn move_clips(model: &mut Model, frame: Frame) -> Result<(), SkeletonError> {
    let (rest, up) = (model.skeleton.rest_locals(), model.up);
    model.place(frame)?;
    model.up = up;
    repose(model, &rest)
}
