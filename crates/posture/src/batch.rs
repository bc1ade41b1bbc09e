//! Several actors at a time, one in each SIMD lane.

use legwork_ik::lanes::{Kernel, Lane, Rotation, SimdLevel, Vector, WIDEST};
use legwork_skeleton::{Frame, Pose};

use crate::Posture;
use crate::place::{Actors, Frames, Placed};
use crate::plan::Plan;

/// Working memory for [`Solver::solve_batch`](crate::Solver::solve_batch). Keep one per thread; it serves
/// any rig, and stops allocating once it has met the largest.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// The frames that other joints are placed from: a position and a rotation, each number for every lane.
    frames: Vec<[[f32; WIDEST]; 7]>,
    level: SimdLevel,
}

impl Scratch {
    /// Working memory for batches that use these instructions, and not the processor's best. The bits are the same.
    pub fn with_level(level: SimdLevel) -> Self {
        Self { frames: Vec::new(), level }
    }
}

pub(crate) fn solve<'a>(
    plan: &Plan,
    scratch: &mut Scratch,
    jobs: impl Iterator<Item = (&'a Posture, &'a mut Pose)>,
) {
    if scratch.frames.len() < plan.joint_count {
        scratch.frames.resize(plan.joint_count, Default::default());
    }
    let mut jobs = jobs.peekable();
    while let Some(&(first, _)) = jobs.peek() {
        // Spare lanes solve the first actor again, and are written nowhere.
        let mut postures = [first; WIDEST];
        let mut poses: [&mut [Frame]; WIDEST] = Default::default();
        for (lane, (posture, pose)) in jobs.by_ref().take(WIDEST).enumerate() {
            plan.assert_fits(posture);
            pose.frames.resize(plan.joint_count, Frame::IDENTITY);
            pose.shape_weights.clone_from(&posture.shape_weights);
            (postures[lane], poses[lane]) = (posture, &mut pose.frames);
        }
        run(Batch { plan, scratch, postures, poses });
    }
}

/// Not generic, so that the kernel is compiled here once and not in every caller.
#[inline(never)]
fn run(batch: Batch) {
    batch.scratch.level.run(batch);
}

struct Batch<'a> {
    plan: &'a Plan,
    scratch: &'a mut Scratch,
    postures: [&'a Posture; WIDEST],
    poses: [&'a mut [Frame]; WIDEST],
}

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, zero: L) {
        for _ in 0..WIDEST / L::WIDTH {
            if !self.poses[0].is_empty() {
                Actors::new(self.plan, zero, self.postures).place_all(&mut self);
            }
            self.postures.rotate_left(L::WIDTH);
            self.poses.rotate_left(L::WIDTH);
        }
    }
}

impl<L: Lane> Frames<L> for Batch<'_> {
    #[inline(always)]
    fn get(&self, zero: L, joint: usize) -> Placed<L> {
        let [x, y, z, i, j, k, w] = &self.scratch.frames[joint];
        Placed {
            position: Vector::new(zero.load(x), zero.load(y), zero.load(z)),
            rotation: Rotation {
                xyz: Vector::new(zero.load(i), zero.load(j), zero.load(k)),
                w: zero.load(w),
            },
        }
    }

    #[inline(always)]
    fn set(&mut self, joint: usize, Placed { position, rotation }: Placed<L>) {
        if self.plan.is_read[joint] {
            let Rotation { xyz, w } = rotation;
            let numbers = [position.x, position.y, position.z, xyz.x, xyz.y, xyz.z, w];
            for (number, row) in numbers.iter().zip(&mut self.scratch.frames[joint]) {
                number.store(row);
            }
        }
        let mut positions = [glam::Vec3::ZERO; WIDEST];
        position.scatter(|lane, position| positions[lane] = position);
        rotation.scatter(|lane, rotation| {
            if let Some(frame) = self.poses[lane].get_mut(joint) {
                *frame = Frame::new(positions[lane], rotation);
            }
        });
    }
}
