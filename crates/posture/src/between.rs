//! A pose part of the way between two solved ones, one joint in each SIMD lane.

use glam::FloatExt;
use legwork_ik::lanes::{Kernel, Lane, Rotation, Vector, WIDEST, dispatch};
use legwork_skeleton::{Frame, Pose};

use crate::place::Placed;

/// Overwrites `pose` with the one that is `share` of the way between two, each given with its root, and returns the
/// root of that. Joints go straight through the world, so one that is at the same place in both stays there.
///
/// # Panics
/// If the two have different numbers of joints.
pub fn pose_between(from: (Frame, &Pose), to: (Frame, &Pose), share: f32, pose: &mut Pose) -> Frame {
    assert_eq!(from.1.frames.len(), to.1.frames.len(), "the poses are of two skeletons");
    let root = from.0.lerp(to.0, share);
    // Places are subtracted before they are turned, which is exact however far out they lie.
    let inward = root.rotation.conjugate();
    let seen = |(own, pose): (Frame, _)| {
        (Frame::new(inward * (own.position - root.position), inward * own.rotation), pose)
    };
    pose.frames.resize(to.1.frames.len(), Frame::IDENTITY);
    dispatch(Between { ends: [seen(from), seen(to)], share, frames: &mut pose.frames });

    let [before, after] = [from, to].map(|end| &end.1.shape_weights);
    let weight = |weights: &[f32], shape: usize| weights.get(shape).copied().unwrap_or(0.0);
    let shapes = 0..before.len().max(after.len());
    pose.shape_weights.clear();
    pose.shape_weights.extend(shapes.map(|shape| weight(before, shape).lerp(weight(after, shape), share)));
    root
}

struct Between<'a> {
    /// Each with its root as seen from the new one.
    ends: [(Frame, &'a Pose); 2],
    share: f32,
    frames: &'a mut [Frame],
}

impl Kernel for Between<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        let share = zero.splat(self.share);
        for (number, frames) in self.frames.chunks_mut(L::WIDTH).enumerate() {
            let from = carried(zero, self.ends[0], number * L::WIDTH);
            let to = carried(zero, self.ends[1], number * L::WIDTH);
            let mut positions = [glam::Vec3::ZERO; WIDEST];
            (from.position + (to.position - from.position) * share).scatter(|lane, it| positions[lane] = it);
            from.rotation.lerp(to.rotation, share).scatter(|lane, rotation| {
                if let Some(frame) = frames.get_mut(lane) {
                    *frame = Frame::new(positions[lane], rotation);
                }
            });
        }
    }
}

/// The joints from `first` on, taken out of their root's space. The last stands in for any that are lacking.
#[inline(always)]
fn carried<L: Lane>(zero: L, (root, pose): (Frame, &Pose), first: usize) -> Placed<L> {
    let joints = &pose.frames[first..];
    let own = Placed::gather(zero, |lane| joints[lane.min(joints.len() - 1)]);
    let turn = Rotation::splat(zero, root.rotation);
    Placed {
        position: Vector::splat(zero, root.position) + turn.rotate(own.position),
        rotation: turn * own.rotation,
    }
}
