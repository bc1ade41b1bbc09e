//! The worst moments of a comparison, as poses to draw.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3};
use legwork_skeleton::{Frame, Pose, Skeleton};

use super::{Comparison, Offset, Sample, Sampler, joint_labels, length};
use crate::sim::Stage;

/// The most moments that are given: as many as one picture shows well.
const MOST_SHIFTS: usize = 3;

/// One actor at a sampled frame in which a joint is out of place. Pairs are the snapshot's, then the run's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shift {
    /// Who, when, which joint and how far.
    pub caption: String,
    /// Its index among the stage's actors.
    pub actor: usize,
    /// Of the run.
    pub frame: usize,
    /// In the run, in the level's space.
    pub root: Frame,
    /// Both under `root`.
    pub poses: [Pose; 2],
    /// Of the joint that is furthest out, in the level's space.
    pub places: [Vec3; 2],
}

pub(super) fn worst(comparison: &Comparison<'_>, stage: &Stage, sampler: &Sampler) -> Vec<Shift> {
    let (members, origin) = (stage.actors(), stage.assets().level.origin());
    let shift = |offset: &Offset<'_>| {
        let actor = members.iter().position(|member| Some(&member.name) == offset.track.actor.as_ref())?;
        let (member, (root, pose)) = (&members[actor], sampler.moment(actor, offset.sample.frame)?);
        let old = old_pose(offset.sample, member.character().rig.skeleton(), *root, pose, origin);
        let (joint, time) = (&offset.new.joint, offset.sample.frame as f64 / stage.assets().scene.fps);
        let (distance, angle) = (length(offset.distance()), offset.angle().to_degrees());
        let caption =
            format!("{} at {time:.2} s: {joint} moved {distance} and turned {angle:.1} degrees", member.name);
        let places = [offset.old, offset.new].map(|row| (row.position - origin).as_vec3());
        Some(Shift {
            caption,
            actor,
            frame: offset.sample.frame,
            root: *root,
            poses: [old, pose.clone()],
            places,
        })
    };
    let mut seen = BTreeSet::new();
    let drawable = comparison.poses.iter().filter(|offset| offset.old.is_finite() && offset.new.is_finite());
    let moments = drawable.filter(|offset| seen.insert((&offset.track.actor, offset.sample.frame)));
    moments.filter_map(shift).take(MOST_SHIFTS).collect()
}

/// The sample as a pose under `root`. A joint that it lacks rides on its parent as it does `now`.
fn old_pose(sample: &Sample, skeleton: &Skeleton, root: Frame, now: &Pose, origin: DVec3) -> Pose {
    let usable = sample.rows.iter().filter(|row| row.is_finite() && row.rotation.length() > 0.5);
    let (rows, mut old): (BTreeMap<_, _>, _) = (usable.map(|row| (&row.joint, row)).collect(), now.clone());
    for (index, label) in joint_labels(skeleton).iter().enumerate() {
        old.frames[index] = match (rows.get(label), skeleton.joints()[index].parent) {
            (Some(row), _) => {
                root.inverse()
                    * Frame::new((row.position - origin).as_vec3(), row.rotation.normalize().as_quat())
            }
            (None, Some(parent)) => old.frames[parent] * now.frames[parent].inverse() * now.frames[index],
            (None, None) => now.frames[index],
        };
    }
    old
}
