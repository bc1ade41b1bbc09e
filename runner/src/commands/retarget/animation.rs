//! A performance as joint keys, with its travel where the user wants it.

use glam::Vec3;
use legwork_skeleton::{Clip, Frame, Joint, JointTrack, Pose, Rig, Skeleton, Transform};
use serde_json::{Value, json};

use super::target::{Performance, Target};

/// The share of the pelvis's height under which a joint above it is a root on the ground, and no hip.
const ON_THE_GROUND: f32 = 0.25;

/// Where a clip's travel goes.
#[derive(Clone, Copy)]
pub(super) enum Travel {
    /// The whole skeleton retraces the clip from where it began.
    AsRecorded,
    /// The whole skeleton stays where the clip began.
    AtStart,
    /// The character stays at the origin.
    InPlace,
    /// One joint travels from the origin. Without one, a node above the model does.
    OnRoot(Option<usize>),
}

/// What is written of one clip.
pub(super) struct Animation {
    pub clip: Clip,
    /// The movement of the node above the model, if the travel is there.
    pub carrier: Option<JointTrack>,
    /// What a game needs to know of it.
    pub extras: Value,
}

impl Animation {
    pub fn new(
        name: &str,
        target: &Target,
        performance: &Performance,
        travel: Travel,
        is_cycle: bool,
    ) -> Self {
        let (rig, rate) = (&target.character.rig, performance.rate);
        let (skeleton, idle) = (rig.skeleton(), idle_joints(target));
        let locals = |(pose, &step): (&Pose, &Frame)| {
            let root = match travel {
                Travel::AsRecorded => performance.start * step,
                Travel::AtStart => performance.start,
                Travel::InPlace | Travel::OnRoot(None) => Frame::IDENTITY,
                Travel::OnRoot(Some(_)) => step,
            };
            let mut pose = pose.clone();
            pose.frames.iter_mut().for_each(|frame| *frame = root * *frame);
            if let Travel::InPlace | Travel::OnRoot(_) = travel {
                for &joint in &idle {
                    let mut line = std::iter::once(joint).chain(skeleton.ancestors(joint));
                    let goes = matches!(travel, Travel::OnRoot(Some(top)) if line.any(|above| above == top));
                    pose.frames[joint] = if goes { root * target.rest(joint) } else { target.rest(joint) };
                }
            }
            pose.to_locals(skeleton)
        };
        let frames: Vec<_> = performance.poses.iter().zip(&performance.travel).map(locals).collect();
        let mut clip = Clip::from_frames(name, skeleton, rate, &frames);
        clip.shapes = rig.shape_tracks(&performance.poses, rate);
        Self {
            clip,
            carrier: matches!(travel, Travel::OnRoot(None)).then(|| lone_track(performance)).flatten(),
            extras: extras(rig, performance, is_cycle),
        }
    }
}

/// The highest bone on the ground that the whole body hangs from.
pub(super) fn root_joint(target: &Target) -> Option<usize> {
    let (rig, model) = (&target.character.rig, &target.character.model);
    let (skeleton, height) = (rig.skeleton(), target.rest(rig.pelvis()).position.y);
    let carries_all = |root: usize| {
        let mut joints = rig.chains().iter().flat_map(|chain| &chain.joints);
        joints.all(|&joint| skeleton.ancestors(joint).any(|above| above == root))
    };
    let is_root = |&joint: &usize| {
        model.is_bone[joint] && target.rest(joint).position.y < ON_THE_GROUND * height && carries_all(joint)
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
