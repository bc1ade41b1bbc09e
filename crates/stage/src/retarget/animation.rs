//! A performance as joint keys, with its travel where the user wants it.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use legwork_autorig::Character;
use legwork_skeleton::{Clip, Frame, Joint, JointTrack, Pose, Rig, Skeleton, Transform};
use serde_json::{Value, json};

use super::Travel;
use super::target::{Performance, Target};

/// The share of the pelvis's height under which a joint above it is a root on the ground, and no hip.
const ON_THE_GROUND: f32 = 0.25;

/// [`Travel`], as it works out for one clip on one character.
#[derive(Clone, Copy)]
enum Carriage {
    /// The whole skeleton retraces the clip from where it began.
    AsRecorded,
    /// The whole skeleton stays where the clip began.
    AtStart,
    /// The character stays at the origin.
    InPlace,
    /// One joint travels from the origin. Without one, a node above the model does.
    OnRoot(Option<usize>),
}

/// One clip as keys on a character's joints.
#[derive(Clone)]
pub struct Animation {
    pub(super) target: Arc<Target>,
    pub(super) clip: Clip,
    /// The movement of the node above the model, if the travel is there.
    pub(super) carrier: Option<JointTrack>,
    /// The place and heading of the body in each frame, whichever joint or node has them.
    pub(super) roots: Vec<Frame>,
    /// What a game needs to know of it.
    pub(super) extras: Value,
    pub(super) moves_shapes: bool,
}

impl Target {
    /// A performance of this target's as keys, with its travel where the options put it.
    pub fn animation(self: &Arc<Self>, name: &str, performance: &Performance) -> Animation {
        let travel = match self.options.travel {
            Travel::InPlace => Carriage::InPlace,
            Travel::OnRoot => Carriage::OnRoot(root_joint(&self.character)),
            Travel::AsRecorded if self.travels(&performance.motion) => Carriage::AsRecorded,
            Travel::AsRecorded => Carriage::AtStart,
        };
        Animation::new(name, self, performance, travel)
    }
}

impl Animation {
    /// The keys, on the character's skeleton.
    pub fn clip(&self) -> &Clip {
        &self.clip
    }

    /// The names of the character's joints, parents first.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.target.character.rig.skeleton().joints().iter().map(|joint| joint.name.as_str())
    }

    /// For each frame, where each of [`Self::joints`] is, in metres, with any travel.
    pub fn positions(&self) -> Vec<Vec<Vec3>> {
        self.matrices().map(|frame| frame.iter().map(|matrix| matrix.translation.into()).collect()).collect()
    }

    /// The same as whole matrices, with each joint's own axes and scale.
    pub fn matrices(&self) -> impl Iterator<Item = Vec<Affine3A>> {
        let (skeleton, mut locals, mut matrices) =
            (self.target.character.rig.skeleton(), Vec::new(), Vec::new());
        let at_frame = move |frame: usize| {
            let time = frame as f32 / self.clip.rate;
            self.clip.sample(skeleton, time, &mut locals);
            skeleton.model_matrices(&locals, &mut matrices);
            let carrier = self.carrier.as_ref().map_or(Affine3A::IDENTITY, |track| {
                Affine3A::from_rotation_translation(
                    track.rotation.as_ref().map(|curve| curve.sample(time)).unwrap_or_default(),
                    track.translation.as_ref().map(|curve| curve.sample(time)).unwrap_or_default(),
                )
            });
            matrices.iter().map(|matrix| carrier * *matrix).collect()
        };
        (0..self.clip.frame_count()).map(at_frame)
    }

    fn new(name: &str, target: &Arc<Target>, performance: &Performance, travel: Carriage) -> Self {
        let (rig, rate) = (&target.character.rig, performance.rate);
        let (skeleton, idle, holders) = (rig.skeleton(), idle_joints(target), holders(target));
        let carried = |&step: &Frame| match travel {
            Carriage::AsRecorded => performance.start * step,
            Carriage::AtStart => performance.start,
            Carriage::InPlace => Frame::IDENTITY,
            Carriage::OnRoot(_) => step,
        };
        let roots: Vec<_> = performance.travel.iter().map(carried).collect();
        let locals = |(pose, &root): (&Pose, &Frame)| {
            let root = if matches!(travel, Carriage::OnRoot(None)) { Frame::IDENTITY } else { root };
            let mut pose = pose.clone();
            pose.frames.iter_mut().for_each(|frame| *frame = root * *frame);
            if let Carriage::InPlace | Carriage::OnRoot(_) = travel {
                for &joint in &idle {
                    let mut line = std::iter::once(joint).chain(skeleton.ancestors(joint));
                    let goes =
                        matches!(travel, Carriage::OnRoot(Some(top)) if line.any(|above| above == top));
                    pose.frames[joint] = if goes { root * target.rest(joint) } else { target.rest(joint) };
                }
            } else {
                holders.iter().for_each(|&node| pose.frames[node] = target.rest(node));
            }
            pose.to_locals(skeleton)
        };
        let frames: Vec<_> = performance.poses.iter().zip(&roots).map(locals).collect();
        let mut clip = Clip::from_frames(name, skeleton, rate, &frames);
        clip.shapes = rig.shape_tracks(&performance.poses, rate);
        Self {
            clip,
            carrier: matches!(travel, Carriage::OnRoot(None)).then(|| lone_track(performance)).flatten(),
            roots,
            extras: extras(rig, performance, target.options.clip.cycle),
            moves_shapes: !performance.mapping.shape_links().is_empty(),
            target: target.clone(),
        }
    }
}

/// The highest bone on the ground that the whole body hangs from.
pub(crate) fn root_joint(Character { rig, model, .. }: &Character) -> Option<usize> {
    let (skeleton, height) = (rig.skeleton(), rig.skeleton().rest_position(rig.pelvis()).y);
    let carries_all = |root: usize| {
        let mut joints = rig.chains().iter().flat_map(|chain| &chain.joints);
        joints.all(|&joint| skeleton.ancestors(joint).any(|above| above == root))
    };
    let is_root = |&joint: &usize| {
        model.is_bone[joint] && skeleton.rest_position(joint).y < ON_THE_GROUND * height && carries_all(joint)
    };
    skeleton.ancestors(rig.pelvis()).filter(is_root).last()
}

/// The joints above the pelvis, and the nodes that are no part of the body. On the clip's own skeleton
/// they copy their tracks, which would undo or double the travel.
fn idle_joints(target: &Target) -> Vec<usize> {
    let (rig, model) = (&target.character.rig, &target.character.model);
    let mut is_loose = vec![false; rig.skeleton().len()];
    for rider in rig.riders() {
        is_loose[rider.joint] = rider.carrier.is_none_or(|carrier| is_loose[carrier]);
    }
    let is_above = |joint: usize| rig.skeleton().ancestors(rig.pelvis()).any(|above| above == joint);
    (0..is_loose.len())
        .filter(|&joint| is_loose[joint] && (!model.is_bone[joint] || is_above(joint)))
        .collect()
}

/// The nodes above and beside the skeleton, such as Blender's `Armature`. Engines import only the tracks of
/// joints, so these stay at rest and the topmost joints travel. One with a rigid mesh of its own must go along.
fn holders(target: &Target) -> Vec<usize> {
    let (rig, model) = (&target.character.rig, &target.character.model);
    let mut stays = vec![false; rig.skeleton().len()];
    for rider in rig.riders() {
        stays[rider.joint] =
            rider.carrier.is_none_or(|carrier| stays[carrier]) && !model.is_bone[rider.joint];
    }
    for instance in model.instances.iter().filter(|instance| instance.skin.is_none()) {
        stays[instance.joint] = false;
    }
    for (index, joint) in rig.skeleton().joints().iter().enumerate() {
        stays[index] &= joint.parent.is_none_or(|parent| stays[parent]);
    }
    (0..stays.len()).filter(|&node| stays[node]).collect()
}

/// The travel as the keys of one node.
fn lone_track(performance: &Performance) -> Option<JointTrack> {
    let skeleton = Skeleton::new(vec![Joint::new("", None, Transform::IDENTITY)]).ok()?;
    let frames: Vec<_> = performance.travel.iter().map(|&step| vec![step.into()]).collect();
    Clip::from_frames("", &skeleton, performance.rate, &frames).tracks.pop()
}

fn extras(rig: &Rig, performance: &Performance, is_cycle: bool) -> Value {
    let Performance { rate, travel, stances, .. } = performance;
    let rounded = |value: f32| (f64::from(value) * 1e4).round() / 1e4;
    let per_second = rate / (travel.len() - 1).max(1) as f32;
    let steps = || travel.windows(2).map(|pair| pair[0].inverse() * pair[1]);
    let contacts = rig.legs().iter().zip(stances).map(|(leg, spans)| {
        let foot = rig.chains()[leg.chain].joints.last().map(|&joint| &rig.skeleton().joints()[joint].name);
        let times: Vec<_> = spans.iter().map(|span| span.map(|frame| rounded(frame as f32 / rate))).collect();
        json!({ "leg": rig.nodes()[leg.node].name, "joint": foot, "stance": times })
    });
    let velocity = steps().map(|step| step.position).sum::<Vec3>() * per_second;
    let turn = steps().map(|step| step.rotation.to_scaled_axis().y).sum::<f32>() * per_second;
    json!({ "legwork": {
        "format": 1,
        "loop": is_cycle,
        "speed": rounded(steps().map(|step| step.position.length()).sum::<f32>() * per_second),
        "velocity": velocity.to_array().map(rounded),
        "turn": rounded(turn.to_degrees()),
        "contacts": contacts.collect::<Vec<_>>(),
    } })
}
