//! From a clip on its own rig to a motion.

mod contacts;
mod frames;
mod grounding;
mod travel;

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{ChainPart, Clip, Frame, Leg, NodeKind, Pose, Rig, RigChain};

use crate::channel::{FootTrack, Key, Member, Track};
use crate::motion::LooseTrack;
use crate::{Channel, Finding, Motion, MotionError, Title};
use contacts::FootPath;
pub(crate) use contacts::eased as eased_contacts;

/// The sine of the least bend whose plane can be told from noise: 15 degrees.
const TELLING_BEND: f32 = 0.26;
/// In leg lengths: a floor nearer zero than this is not worth a remark.
const NOTABLE_FLOOR: f32 = 0.02;
/// In leg lengths and quaternion components: the noise of a joint that does not move.
const STILL: f32 = 2e-5;

/// Overrides for what conversion would find by itself.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConvertSettings {
    /// Whether the first frame is a calibration pose to leave out.
    pub drop_first_frame: Option<bool>,
    /// The height of the floor in the clip, in the rig's units. With it, hips that never move are left so.
    pub floor: Option<f32>,
    /// The velocity that a clip on the spot stands for, in the rig's units a second. Zero infers none.
    pub in_place_velocity: Option<Vec3>,
    /// Whether to leave out a pause of the legs after a cycle on the spot. By default it is if the clip is named as a gait.
    pub drop_pause: Option<bool>,
}

impl Motion {
    /// Takes `clip`, which animates `rig`'s skeleton, apart into channels, at the clip's own rate.
    pub fn convert(rig: &Rig, clip: &Clip, settings: &ConvertSettings) -> Result<Self, MotionError> {
        if settings.floor.is_some_and(|floor| !floor.is_finite()) {
            return Err(MotionError::Setting("floor"));
        }
        if settings.in_place_velocity.is_some_and(|velocity| !velocity.is_finite()) {
            return Err(MotionError::Setting("in_place_velocity"));
        }
        let (size, rate) = (size_of(rig), clip.rate);
        let mut keyed = frames::keyed(clip)?;
        let mut poses = frames::sample(rig, clip, keyed.clone())?;
        let mut findings = Vec::new();
        if keyed.start > 0 {
            findings.push(Finding::LateStart(keyed.start as f32 / rate));
        }
        if poses.len() > 1
            && settings.drop_first_frame.unwrap_or_else(|| frames::opens_with_inserted_pose(rig, &poses))
        {
            poses.remove(0);
            findings.push(Finding::InsertedPose);
        }

        let rest_hips = hips_centre(rig, |joint| rig.skeleton().rest_position(joint)) / size;
        let hips_in = |pose: &Pose| {
            let centre = hips_centre(rig, |joint| pose.frames[joint].position);
            Frame::new(centre / size, pose.frames[rig.pelvis()].rotation)
        };
        let paths = |poses: &[Pose]| -> (Vec<Frame>, Vec<FootPath>) {
            let feet = rig.legs().iter().map(|leg| foot_path(rig, leg, poses, size));
            (poses.iter().map(hips_in).collect(), feet.collect())
        };
        let (mut hips, mut feet) = paths(&poses);
        let title = Title::of(&clip.name);
        if settings.drop_pause.unwrap_or(settings.in_place_velocity.is_none() && title.names_a_gait_ahead())
            && let Some(count) = travel::before_pause(&title, &hips, &feet, rate)
        {
            keyed.end -= poses.len() - count;
            poses.truncate(count);
            (hips, feet) = paths(&poses);
            findings.push(Finding::Pause((count - 1) as f32 / rate));
        }
        let drift = (settings.in_place_velocity.map(|velocity| velocity.with_y(0.0) / size)).or_else(|| {
            Some(travel::implied_velocity(&title, &hips, &feet, rate)).filter(|&it| it != Vec3::ZERO)
        });
        if settings.floor.is_none()
            && let Some(shifts) = grounding::shifts((rig, &poses, size), &hips, &feet, drift, rate)
        {
            for (pose, shift) in poses.iter_mut().zip(shifts) {
                pose.frames.iter_mut().for_each(|frame| frame.position += shift * size);
            }
            (hips, feet) = paths(&poses);
            findings.push(Finding::FixedHips);
        }
        let drift = drift.unwrap_or_default();
        if drift != Vec3::ZERO {
            findings.push(Finding::InPlace(drift.length()));
        }
        let ground = contacts::find(&feet, &hips, drift, rate, settings.floor.map(|floor| floor / size));
        if ground.floor.abs() > NOTABLE_FLOOR {
            findings.push(Finding::Floor(ground.floor));
        }

        let track = travel::under(&hips, rest_hips, rate, drift != Vec3::ZERO);
        let into_root: Vec<Frame> = (track.iter())
            .map(|root| Frame::new(root.position.with_y(ground.floor), root.rotation).inverse())
            .collect();
        let (solver, mut postures) = (Solver::new(rig), Vec::new());
        for (mut pose, into_root) in poses.into_iter().zip(&into_root) {
            let into_root = Frame::new(into_root.position * size, into_root.rotation);
            pose.frames.iter_mut().for_each(|frame| *frame = into_root * *frame);
            postures.push(solver.capture(&pose, postures.last()));
        }

        let mut foot_tracks = vec![None; rig.nodes().len()];
        for ((leg, path), stance) in rig.legs().iter().zip(&feet).zip(ground.stances) {
            let up_in_foot = |&frame: &usize| {
                (postures[frame].pelvis.rotation * postures[frame].goals[leg.chain].end).conjugate() * Vec3::Y
            };
            foot_tracks[leg.node] = Some(FootTrack {
                direction: leg.foot.direction,
                sole_length: (leg.foot.sole.filter(|_| rig.chains()[leg.chain].ends_at_joint()))
                    .map(|[heel, toe]| heel.distance(toe) / size),
                positions: path
                    .ankle
                    .iter()
                    .zip(&into_root)
                    .map(|(&at, into)| into.transform_point(at))
                    .collect(),
                contacts: stance.contacts,
                sole_normal: stance.flat.iter().map(up_in_foot).sum::<Vec3>().try_normalize(),
                flat: stance.flat,
            });
        }
        let start = track[0];
        let travelled = |(frame, root): (usize, &Frame)| {
            start.inverse() * Frame::new(root.position + drift * (frame as f32 / rate), root.rotation)
        };
        Ok(Self {
            name: clip.name.clone(),
            rate,
            start,
            travel: track.iter().enumerate().map(travelled).collect(),
            hips: hips.iter().zip(&into_root).map(|(&hips, &into)| into * hips).collect(),
            rest_hips,
            channels: channels(rig, &postures, foot_tracks, size),
            loose: loose_tracks(rig, &postures, size),
            shapes: crate::shapes::of_clip(rig, clip, keyed.end - hips.len()..keyed.end)?,
            findings,
            keyed: false,
        })
    }
}

/// The mean length from hip to ankle; for a body with no legs, its longest chain.
pub(crate) fn size_of(rig: &Rig) -> f32 {
    let legs: f32 = rig.legs().iter().map(|leg| rig.chains()[leg.chain].length).sum();
    let longest = rig.chains().iter().map(|chain| chain.length).fold(0.0, f32::max);
    [legs / rig.legs().len().max(1) as f32, longest].into_iter().find(|&size| size > 0.0).unwrap_or(1.0)
}

/// The mean place of the hips; for a body with no legs, the pelvis.
pub(crate) fn hips_centre(rig: &Rig, position: impl Fn(usize) -> Vec3) -> Vec3 {
    if rig.legs().is_empty() {
        return position(rig.pelvis());
    }
    let hips = rig.legs().iter().map(|leg| position(rig.chains()[leg.chain].joints[0]));
    hips.sum::<Vec3>() / rig.legs().len() as f32
}

/// For each rider, its name and how many earlier riders share it.
pub(crate) fn rider_names(rig: &Rig) -> Vec<(&str, usize)> {
    let mut seen = std::collections::BTreeMap::new();
    let named = rig.riders().iter().map(|rider| {
        let name = rig.skeleton().joints()[rider.joint].name.as_str();
        (name, *seen.entry(name).and_modify(|count| *count += 1).or_insert(0))
    });
    named.collect()
}

/// Where a point that rests at `rest` is carried by a chain's last joint.
fn carried(chain: &RigChain, pose: &Pose, rest: Vec3) -> Vec3 {
    let last = chain.joints.len() - 1;
    pose.frames[chain.joints[last]].transform_point(rest - chain.points[last])
}

fn end_of(chain: &RigChain, pose: &Pose) -> Vec3 {
    carried(chain, pose, chain.end())
}

fn foot_path(rig: &Rig, leg: &Leg, poses: &[Pose], size: f32) -> FootPath {
    let chain = &rig.chains()[leg.chain];
    let toes = rig.chains().iter().filter(|toe| rig.nodes()[toe.node].parent == Some(leg.node));
    let ahead = |point: &Vec3| point.dot(leg.foot.direction);
    let ball = leg.foot.sole.map(|[_, front]| {
        toes.map(|toe| toe.points[0]).max_by(|a, b| ahead(a).total_cmp(&ahead(b))).unwrap_or(front)
    });
    let path = |rest: Vec3| poses.iter().map(|pose| carried(chain, pose, rest) / size).collect();
    FootPath {
        ankle: path(chain.end()),
        ball: ball.map(path),
        rest_height: chain.end().y / size,
        ball_height: ball.map_or(0.0, |ball| ball.y / size),
    }
}

fn channels(rig: &Rig, postures: &[Posture], mut feet: Vec<Option<FootTrack>>, size: f32) -> Vec<Channel> {
    let nodes = rig.nodes();
    let member = |node: usize| {
        let track = |part| rig.chain_of(node, part).map(|chain| track(rig, chain, postures, size));
        Some(Member {
            name: nodes[node].name.clone(),
            side: nodes[node].side,
            auxiliary: track(ChainPart::Auxiliary),
            extension: track(ChainPart::Extension)?,
        })
    };
    let is_effector = |node: &usize| nodes[*node].kind == NodeKind::Effector;
    let (effectors, owners): (Vec<usize>, Vec<usize>) = (0..nodes.len()).partition(is_effector);
    let channel = |&node: &usize| {
        let own = effectors.iter().filter(|&&effector| nodes[effector].parent == Some(node));
        Some(Channel {
            kind: nodes[node].kind,
            parent: owners.iter().position(|&owner| Some(owner) == nodes[node].parent),
            limb: member(node)?,
            effectors: own.filter_map(|&effector| member(effector)).collect(),
            foot: feet[node].take(),
        })
    };
    owners.iter().filter_map(channel).collect()
}

fn track(rig: &Rig, index: usize, postures: &[Posture], size: f32) -> Track {
    let chain = &rig.chains()[index];
    let key = |posture: &Posture| {
        let goal = posture.goals[index];
        Key { reach: goal.reach, end: goal.end, stretch: goal.stretch, shift: goal.shift / size, weight: 1.0 }
    };
    let turns: Vec<Quat> =
        postures.iter().flat_map(|posture| &posture.turns[chain.bones.clone()]).copied().collect();
    let slide =
        |posture: &Posture, bone: usize| posture.slides.get(bone).map_or(Vec3::ZERO, |slide| slide / size);
    let slides =
        || postures.iter().flat_map(|posture| chain.bones.clone().map(move |bone| slide(posture, bone)));
    Track {
        slides: if slides().any(|slide| slide.length() > STILL) { slides().collect() } else { Vec::new() },
        points: chain.points.iter().map(|&point| point / size).collect(),
        ends_at_joint: chain.ends_at_joint(),
        hinge: observed_hinge(chain, &turns)
            .filter(|_| rig.settings(chain).bend_normal.is_none())
            .unwrap_or(chain.bend_normal),
        keys: postures.iter().map(key).collect(),
        turns,
    }
}

/// The axis that a knee or elbow is seen to fold about. A straight rest pose can only guess it, and
/// captured skeletons often hinge tens of degrees off that guess. A plane that the rig states outranks it.
fn observed_hinge(chain: &RigChain, turns: &[Quat]) -> Option<Vec3> {
    let &[root, middle, end] = chain.points.as_slice() else { return None };
    let (upper, lower) = ((middle - root).try_normalize()?, (end - middle).try_normalize()?);
    let folds = turns.chunks(2).map(|pair| upper.cross(pair[0].conjugate() * (pair[1] * lower)));
    folds.filter(|fold| fold.length() > TELLING_BEND).sum::<Vec3>().try_normalize()
}

fn loose_tracks(rig: &Rig, postures: &[Posture], size: f32) -> Vec<LooseTrack> {
    let moves = |key: &Frame| key.position.length() > STILL || key.rotation.xyz().length() > STILL;
    let track = |(index, (name, namesakes)): (usize, (&str, usize))| {
        let own = postures.iter().map(|posture| posture.riders.get(index).copied().unwrap_or_default());
        let keys: Vec<Frame> = own.map(|key| Frame::new(key.position / size, key.rotation)).collect();
        let rest = rig.skeleton().rest_position(rig.riders()[index].joint) / size;
        keys.iter().any(moves).then(|| LooseTrack { name: name.to_owned(), namesakes, rest, keys })
    };
    rider_names(rig).into_iter().enumerate().filter_map(track).collect()
}
