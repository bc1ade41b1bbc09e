//! The snapshot's poses, drawn over the run's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use glam::DVec3;
use legwork_preview::{Change, Moment, Studio, Take};
use legwork_skeleton::{Frame, Pose, Skeleton};

use crate::load::Assets;
use crate::simulate::Member;
use crate::snapshot::{Comparison, Observer, Offset, Sample, joint_labels, length};

/// The most moments in one picture.
const MOST_ROWS: usize = 3;

/// A file name for each scene's picture: its own, numbered if an earlier scene has it too.
pub(super) fn names(scenes: &[PathBuf]) -> Vec<PathBuf> {
    let mut taken = BTreeSet::new();
    let name = |scene: &PathBuf| {
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        let mut names = (1..)
            .map(|number| if number == 1 { format!("{stem}.png") } else { format!("{stem}-{number}.png") });
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default().into()
    };
    scenes.iter().map(name).collect()
}

/// The worst moments, if any joint of a written actor is out of place.
pub(super) fn png(
    comparison: &Comparison<'_>,
    assets: &Assets,
    members: &[Member<'_>],
    observer: &Observer,
) -> Option<Vec<u8>> {
    let change = |offset: &Offset<'_>| {
        let index = members.iter().position(|member| Some(&member.name) == offset.track.actor.as_ref())?;
        let (member, (root, pose)) = (&members[index], observer.moment(index, offset.sample.frame)?);
        let (model, rig) = (&member.role.character.model, &member.role.character.rig);
        let old = old_pose(offset.sample, rig.skeleton(), *root, pose, assets.level.origin());
        let [old, new] = [old, pose.clone()].map(|pose| {
            let root = *root;
            Take::new(&member.name, model, rig, 1, move |_| Moment::new(root, pose.clone()))
        });
        let (joint, time) = (&offset.new.joint, offset.sample.frame as f64 / assets.scene.fps);
        let (distance, angle) = (length(offset.distance()), offset.angle().to_degrees());
        let caption =
            format!("{} at {time:.2} s: {joint} moved {distance} and turned {angle:.1} degrees", member.name);
        let places = [offset.old, offset.new].map(|row| (row.position - assets.level.origin()).as_vec3());
        Some(Change::new(caption, old, new, places))
    };
    let mut seen = BTreeSet::new();
    let drawable = comparison.poses.iter().filter(|offset| offset.old.is_finite() && offset.new.is_finite());
    let moments = drawable.filter(|offset| seen.insert((&offset.track.actor, offset.sample.frame)));
    let changes: Vec<_> = moments.filter_map(change).take(MOST_ROWS).collect();
    let level = assets.level.triangles().map(|(corners, _)| corners);
    (!changes.is_empty()).then(|| Studio::new(level).changes(&changes).to_png())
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
