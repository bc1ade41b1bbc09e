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
    /// Where spare lanes are written, which is quicker than asking of each joint whether to.
    spare: Vec<Frame>,
    level: SimdLevel,
}

impl Scratch {
    /// Working memory for batches that use these instructions, and not the processor's best. The bits are the same.
    pub fn with_level(level: SimdLevel) -> Self {
        Self { level, ..Self::default() }
    }
}

pub(crate) fn solve<'a>(
    plan: &Plan,
    scratch: &mut Scratch,
    jobs: impl Iterator<Item = (&'a Posture, &'a mut Pose)>,
) {
    if scratch.frames.len() < plan.joint_count {
        scratch.frames.resize(plan.joint_count, Default::default());
        scratch.spare.resize(WIDEST * plan.joint_count, Frame::IDENTITY);
    }
    let mut jobs = jobs.peekable();
    while let Some(&(first, _)) = jobs.peek() {
        // Spare lanes solve the first actor again.
        let mut postures = [first; WIDEST];
        let mut poses: [&mut [Frame]; WIDEST] = Default::default();
        poses
            .iter_mut()
            .zip(scratch.spare.chunks_mut(plan.joint_count))
            .for_each(|(pose, spare)| *pose = spare);
        let mut count = 0;
        for (lane, (posture, pose)) in jobs.by_ref().take(WIDEST).enumerate() {
            plan.assert_fits(posture);
            pose.frames.resize(plan.joint_count, Frame::IDENTITY);
            pose.shape_weights.clone_from(&posture.shape_weights);
            (postures[lane], poses[lane]) = (posture, &mut pose.frames);
            count += 1;
        }
        run(scratch.level, Batch { plan, frames: &mut scratch.frames, postures, poses, count });
    }
}

/// Not generic, so that the kernel is compiled here once and not in every caller.
#[inline(never)]
fn run(level: SimdLevel, batch: Batch) {
    level.run(batch);
}

struct Batch<'a> {
    plan: &'a Plan,
    frames: &'a mut [[[f32; WIDEST]; 7]],
    postures: [&'a Posture; WIDEST],
    poses: [&'a mut [Frame]; WIDEST],
    /// How many of those are not spare.
    count: usize,
}

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, zero: L) {
        for _ in 0..self.count.div_ceil(L::WIDTH) {
            Actors::new(self.plan, zero, self.postures).place_all(&mut self);
            if L::WIDTH < WIDEST {
                self.postures.rotate_left(L::WIDTH);
                self.poses.rotate_left(L::WIDTH);
            }
        }
    }
}

impl<L: Lane> Frames<L> for Batch<'_> {
    #[inline(always)]
    fn get(&self, zero: L, joint: usize) -> Placed<L> {
        let [x, y, z, i, j, k, w] = &self.frames[joint];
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
            for (number, row) in numbers.iter().zip(&mut self.frames[joint]) {
                number.store(row);
            }
        }
        // All bounds are checked first. With a branch between them, the stores would be made number by number.
        let [a, b, c, d, e, f, g, h] = &mut self.poses;
        let frames = [
            &mut a[joint],
            &mut b[joint],
            &mut c[joint],
            &mut d[joint],
            &mut e[joint],
            &mut f[joint],
            &mut g[joint],
            &mut h[joint],
        ];
        rotation.scatter(|lane, rotation| frames[lane].rotation = rotation);
        position.scatter(|lane, position| frames[lane].position = position);
    }
}
