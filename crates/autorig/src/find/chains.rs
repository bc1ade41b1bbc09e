//! What arms and legs share: bends, twist joints and roll bones.

use glam::{Affine3A, Vec3};
use legwork_skeleton::{Chain, RollBone, Skeleton};

use super::body::{Body, degrees};

/// A joint bent less than this at rest, in degrees, lies inside a bone.
const IN_LINE: f32 = 2.5;
/// A joint that a clip bends by more than this, in degrees, is no twist joint.
const BENDS_IN_CLIP: f32 = 12.0;
/// A rest bend below this, in degrees, may be an accident of modelling.
const TELLING_BEND: f32 = 12.0;
/// How far beside a bone its roll bone may lie, as a share of the bone's length.
const BESIDE: f32 = 0.1;

/// A body in character axes, with what its clips show.
pub(super) struct Evidence<'a> {
    pub body: &'a Body,
    pub skeleton: &'a Skeleton,
    /// Model-space matrices of poses from its clips.
    pub poses: &'a [Vec<Affine3A>],
}

impl Evidence<'_> {
    /// Whether the middle of three joints only twists, as far as the rest pose and the clips show.
    pub fn is_in_line(&self, joints: [usize; 3]) -> bool {
        let bend = |[a, b, c]: [Vec3; 3]| degrees(b - a, c - b);
        let [a, b, c] = joints.map(|joint| self.body.at[joint]);
        self.body.coincide(a, b)
            || self.body.coincide(b, c)
            || (bend([a, b, c]) < IN_LINE && !self.bends_in_clips(joints))
    }

    pub fn bends_in_clips(&self, joints: [usize; 3]) -> bool {
        self.poses.iter().any(|pose| {
            let [a, b, c] = joints.map(|joint| pose[joint].translation);
            degrees((b - a).into(), (c - b).into()) > BENDS_IN_CLIP
        })
    }

    /// Sets the bend plane of a chain too straight to show it: from the clips, or else so that its
    /// first joint folds `towards` a direction.
    pub fn set_bend_plane(&self, chain: &mut Chain, towards: Option<Vec3>) {
        let moved: Vec<usize> =
            chain.joints.iter().copied().filter(|j| !chain.excluded.contains(j)).collect();
        let [first, second, third, ..] = moved[..] else { return };
        let [a, b, c] = [first, second, third].map(|joint| self.body.at[joint]);
        if degrees(b - a, c - b) > TELLING_BEND {
            return;
        }
        let rest = self.skeleton.rest_matrices()[first];
        let seen = self.poses.iter().filter_map(|pose| {
            let back = rest * pose[first].inverse();
            let [b, c] = [second, third].map(|joint| back.transform_point3(pose[joint].translation.into()));
            let normal = (b - a).normalize_or_zero().cross((c - b).normalize_or_zero());
            (degrees(b - a, c - b) > 2.0 * TELLING_BEND).then_some(normal)
        });
        let expected = seen.sum::<Vec3>().try_normalize().or_else(|| towards?.cross(c - a).try_normalize());
        let shows_it =
            |normal: &Vec3| degrees(b - a, c - b) > IN_LINE && degrees((b - a).cross(c - b), *normal) < 30.0;
        chain.bend_normal = expected.filter(|normal| !shows_it(normal));
    }

    /// How far along the bone between two joints a side branch lies, if it is a roll bone beside it.
    pub fn along_bone(&self, branch: usize, from: usize, to: usize) -> Option<f32> {
        let body = self.body;
        let bone = body.at[to] - body.at[from];
        let share = |joint: usize| {
            let offset = body.at[joint] - body.at[from];
            let share = offset.dot(bone) / bone.length_squared();
            let near = offset.distance(bone * share) < BESIDE * bone.length();
            (near && (-0.05..=1.02).contains(&share)).then(|| share.clamp(0.0, 1.0))
        };
        body.below(branch).into_iter().all(|joint| share(joint).is_some()).then(|| share(branch)).flatten()
    }

    /// Makes roll bones of the joints inside and beside the bones of a limb's extension.
    pub fn add_rolls(&self, chain: &mut Chain) {
        let moved: Vec<usize> =
            (0..chain.joints.len()).filter(|&i| !chain.excluded.contains(&chain.joints[i])).collect();
        for (bone, ends) in moved.windows(2).enumerate() {
            let (from, to) = (chain.joints[ends[0]], chain.joints[ends[1]]);
            let inside = &chain.joints[ends[0] + 1..ends[1]];
            let beside = chain.joints[ends[0]..ends[1]].iter().flat_map(|&joint| &self.body.children[joint]);
            let beside =
                beside.filter(|&&c| !chain.joints.contains(&c) && self.along_bone(c, from, to).is_some());
            let line = self.body.at[to] - self.body.at[from];
            for joint in inside.iter().copied().chain(beside.flat_map(|&branch| self.body.below(branch))) {
                let share = (self.body.at[joint] - self.body.at[from]).dot(line) / line.length_squared();
                // The first bone's skin stays with the body; a later bone's turns with the hand or foot.
                let weight = if bone == 0 { share.clamp(0.0, 1.0) - 1.0 } else { share.clamp(0.0, 1.0) };
                let doubles = inside.contains(&joint) && !(0.01..0.99).contains(&share);
                if weight.is_finite() && !doubles {
                    chain.rolls.push(RollBone::new(joint, from, (weight * 100.0).round() / 100.0));
                }
            }
        }
    }

    /// The distance along a path to each of its joints.
    pub fn arcs(&self, path: &[usize]) -> Vec<f32> {
        let mut arc = 0.0;
        let steps = path.windows(2).map(|bone| {
            arc += self.body.at[bone[0]].distance(self.body.at[bone[1]]);
            arc
        });
        std::iter::once(0.0).chain(steps).collect()
    }

    /// A chain down a path to the tip of its last bone.
    pub fn to_tip(&self, path: &[usize]) -> Chain {
        let mut chain = Chain::new(path.to_vec());
        chain.tip = path
            .last()
            .and_then(|&last| self.body.tip(last).filter(|_| path.len() == 1 || !self.body.is_marker(last)));
        chain
    }
}
