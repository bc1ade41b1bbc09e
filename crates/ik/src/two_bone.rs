//! Two bones straight to rotations, one limb at a time or in batches.

use glam::{Quat, Vec3};

use crate::Outcome;
use crate::kernel::{Axes, Bone, bend_two};
use crate::lanes::{Kernel, Lane, Mask, Rotation, Vector, dispatch};

/// A limb of two bones as it is posed now, and where it should end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoBone {
    /// The hip, knee and ankle, or their like. They must be finite.
    pub points: [Vec3; 3],
    /// The middle joint's axis in that pose. It tells a straight limb which way to fold.
    pub hinge: Vec3,
    /// Where the last point should be.
    pub goal: Vec3,
    /// Where the hinge should point. At zero, the default, it takes the least turn.
    pub bend_normal: Vec3,
}

/// How to turn the bones of a [`TwoBone`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TwoBoneSolution {
    /// For each bone, the turn to apply after its present rotation in the space of the points.
    pub turns: [Quat; 2],
    /// How close that comes.
    pub outcome: Outcome,
}

impl TwoBone {
    /// A limb from its parts.
    pub fn new(points: [Vec3; 3], hinge: Vec3, goal: Vec3) -> Self {
        Self { points, hinge, goal, bend_normal: Vec3::ZERO }
    }

    /// Solves one limb.
    pub fn solve(&self) -> TwoBoneSolution {
        let mut solution = [TwoBoneSolution::default()];
        Batch { limbs: std::slice::from_ref(self), solutions: &mut solution }.run(0.0);
        solution[0]
    }

    /// Solves several limbs at a time with SIMD, to the same bits as [`solve`](Self::solve).
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn solve_batch(limbs: &[Self], solutions: &mut [TwoBoneSolution]) {
        assert_eq!(limbs.len(), solutions.len(), "one solution per limb");
        dispatch(Batch { limbs, solutions });
    }
}

struct Batch<'a> {
    limbs: &'a [TwoBone],
    solutions: &'a mut [TwoBoneSolution],
}

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        for (limbs, solutions) in self.limbs.chunks(L::WIDTH).zip(self.solutions.chunks_mut(L::WIDTH)) {
            let limb = |lane: usize| &limbs[lane.min(limbs.len() - 1)];
            let root = Vector::gather(zero, |lane| limb(lane).points[0]);
            let middle = Vector::gather(zero, |lane| limb(lane).points[1]);
            let end = Vector::gather(zero, |lane| limb(lane).points[2]);
            let reach = Vector::gather(zero, |lane| limb(lane).goal) - root;
            let own = Axes::new(end - root, Vector::gather(zero, |lane| limb(lane).hinge));
            let mut whole = Rotation::from_arc(own.along, reach.normalize_or(own.along), own.normal);
            let normal = Vector::gather(zero, |lane| limb(lane).bend_normal);
            let twists = normal.length_squared().above(0.0);
            if twists.any() {
                whole = Rotation::select(twists, own.turn_to(Axes::aimed(own, reach, normal)), whole);
            }

            let along = Vector::splat(zero, Vec3::X);
            let before =
                [Bone::new(own.inward(middle - root), along), Bone::new(own.inward(end - middle), along)];
            let mut after = before;
            let distance = reach.length();
            let gap = distance - bend_two(&mut after, (end - root).length(), distance);

            let has_goal = distance.finite();
            for bone in 0..2 {
                let bend = own.arc(before[bone].direction, after[bone].direction);
                Rotation::select(has_goal, whole * bend, Rotation::identity(zero)).scatter(|lane, turn| {
                    if let Some(solution) = solutions.get_mut(lane) {
                        solution.turns[bone] = turn;
                    }
                });
            }
            let gap = L::select(has_goal, gap, zero.splat(f32::INFINITY));
            let (length, normal) = (before[0].length + before[1].length, whole.rotate(own.normal));
            for (lane, solution) in solutions.iter_mut().enumerate() {
                solution.outcome = Outcome::new(gap.lane(lane), length.lane(lane), normal.lane(lane));
            }
        }
    }
}
