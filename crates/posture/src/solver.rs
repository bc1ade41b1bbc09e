//! The solver's public face.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use legwork_ik::Chain;
use legwork_ik::lanes::{Rotation, Vector, dispatch};
use legwork_skeleton::{Frame, Pose, Rig};

use crate::matrices::{Matrices, RestAxes};
use crate::place::{Actors, Frames, Placed, Shape, Visitor};
use crate::plan::{ChainPlan, Plan};
use crate::{Goal, LegParts, Posture, Scratch, batch};

/// Turns postures into poses of one rig. It keeps no history, so actors and threads can share it.
///
/// A part of a [`Goal`] that is not finite is ignored.
///
/// # Panics
/// Its methods panic on a posture, chain index or slice that does not fit the rig.
#[derive(Clone, Debug)]
pub struct Solver {
    rig: Rig,
    pub(crate) plan: Plan,
    reach_ranges: Vec<(f32, f32)>,
    rest_axes: RestAxes,
}

impl Solver {
    /// Prepares to solve `rig`.
    pub fn new(rig: &Rig) -> Self {
        let plan = Plan::new(rig);
        let range = |chain: &ChainPlan| {
            chain.ik.as_ref().map_or((0.0, 0.0), |ik| {
                let (least, greatest) = ik.reach_range().into_inner();
                (least / chain.length, (greatest / chain.length).min(1.0))
            })
        };
        let rest_axes = RestAxes::new(rig.skeleton());
        Self { rig: rig.clone(), rest_axes, reach_ranges: plan.chains.iter().map(range).collect(), plan }
    }

    /// The rig it solves.
    #[inline]
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Overwrites `pose`, in the actor's space. Allocates nothing once `pose` has its size.
    pub fn solve(&self, posture: &Posture, pose: &mut Pose) {
        self.plan.assert_fits(posture);
        pose.frames.resize(self.plan.joint_count, Frame::IDENTITY);
        pose.shape_weights.clone_from(&posture.shape_weights);
        Actors::new(&self.plan, 0.0, [posture]).place_all(pose.frames.as_mut_slice());
    }

    /// As [`solve`](Self::solve) for the joints of the legs' own chains. The rest of `pose` is of no use afterwards.
    #[doc(hidden)]
    pub fn solve_legs(&self, posture: &Posture, pose: &mut Pose) {
        self.plan.assert_fits(posture);
        pose.frames.resize(self.plan.joint_count, Frame::IDENTITY);
        self.place_chains(posture, &self.plan.legs, &mut pose.frames);
    }

    /// Gives `pose` the bits that [`solve`](Self::solve) would, if only these `chains` have changed since it was solved.
    /// They are in order, and include all that they carry.
    #[doc(hidden)]
    pub fn solve_again(&self, posture: &Posture, chains: &[usize], pose: &mut Pose) {
        self.place_chains(posture, chains, &mut pose.frames);
        Actors::new(&self.plan, 0.0, [posture]).place_riders(pose.frames.as_mut_slice());
    }

    fn place_chains(&self, posture: &Posture, chains: &[usize], frames: &mut [Frame]) {
        let actor = Actors::new(&self.plan, 0.0, [posture]);
        for chain in chains.iter().map(|&chain| &self.plan.chains[chain]) {
            actor.place_chain(chain, actor.root(chain, frames), frames);
        }
    }

    #[doc(hidden)]
    pub fn leg_parts(&self) -> &LegParts {
        &self.plan.leg_parts
    }

    /// Solves one actor per SIMD lane. Each gets the same bits as from [`solve`](Self::solve), whatever
    /// its batch-mates.
    pub fn solve_batch<'a>(
        &self,
        scratch: &mut Scratch,
        jobs: impl IntoIterator<Item = (&'a Posture, &'a mut Pose)>,
    ) {
        batch::solve(&self.plan, scratch, jobs.into_iter());
    }

    /// Overwrites `matrices` with each joint's [`Pose::matrix`], to within rounding and several times faster.
    pub fn matrices(&self, pose: &Pose, matrices: &mut [Affine3A]) {
        assert_eq!([pose.frames.len(), matrices.len()], [self.plan.joint_count; 2], "one for each joint");
        dispatch(Matrices { rest: &self.rest_axes, frames: &pose.frames, matrices });
    }

    /// Where a chain's first point is in the actor's space. Solves only the chains that carry it.
    #[inline]
    pub fn chain_root(&self, posture: &Posture, chain: usize) -> Vec3 {
        if chain == 0 {
            return posture.pelvis.position;
        }
        let (actor, chain) = (Actors::new(&self.plan, 0.0, [posture]), &self.plan.chains[chain]);
        // Most legs hang from the pelvis, and are asked for many times a frame.
        match chain.mount.carrier {
            None => actor.root(chain, &OneFrame { joint: None, frame: Frame::IDENTITY }).into(),
            Some(_) => self.root_of(&actor, chain).into(),
        }
    }

    fn root_of(&self, actor: &Actors<f32, 1>, chain: &ChainPlan) -> Vector<f32> {
        let mut carrier = OneFrame { joint: chain.mount.carrier, frame: Frame::IDENTITY };
        if carrier.joint.is_some() {
            let parent = &self.plan.chains[chain.parent];
            actor.place_chain(parent, self.root_of(actor, parent), &mut carrier);
        }
        actor.root(chain, &carrier)
    }

    /// Overwrites the start of `points` with where [`solve`](Self::solve) would put each of a chain's points,
    /// as offsets from the first in body space, to within 1e-4 chain lengths. `turns` is the chain's own shape, or `None` for its rest
    /// shape, which is the quickest. Returns the metres from the last point to the goal: infinite if the
    /// goal is not finite.
    #[inline]
    pub fn chain_points(
        &self,
        chain: usize,
        goal: &Goal,
        turns: Option<&[Quat]>,
        points: &mut [Vec3],
    ) -> f32 {
        let chain = &self.plan.chains[chain];
        let points = &mut points[..=chain.bones.len()];
        let reach = goal.reach * chain.length;
        let is_finite = reach.length_squared().is_finite();
        if let (Some(ik), None) = (&chain.ik, turns)
            && goal.weight >= 1.0
            && goal.stretch == 1.0
            && is_finite
        {
            return ik.offsets(reach, goal.bend_normal, points);
        }
        shaped_points(chain, goal, turns, points);
        if is_finite { points[chain.bones.len()].distance(reach) } else { f32::INFINITY }
    }

    /// `None` for a chain of no length. A leg's has a table.
    #[doc(hidden)]
    pub fn ik(&self, chain: usize) -> Option<&Arc<Chain>> {
        self.plan.chains[chain].ik.as_ref()
    }

    /// The least and greatest reach that a chain's rest shape can be given, in chain lengths.
    #[inline]
    pub fn reach_range(&self, chain: usize) -> (f32, f32) {
        self.reach_ranges[chain]
    }
}

#[inline(never)]
fn shaped_points(chain: &ChainPlan, goal: &Goal, turns: Option<&[Quat]>, points: &mut [Vec3]) {
    assert!(turns.is_none_or(|turns| turns.len() >= chain.bones.len()), "one turn per bone");
    points[0] = Vec3::ZERO;
    Shape::new(chain, 0.0, (goal, turns.unwrap_or_default())).visit(&mut Points { points, last: 0 });
}

struct Points<'a> {
    points: &'a mut [Vec3],
    last: usize,
}

impl Visitor<f32> for Points<'_> {
    fn bone(&mut self, _: usize, turn: Rotation<f32>, span: Vector<f32>) {
        self.points[self.last + 1] = self.points[self.last] + Vec3::from(turn.rotate(span));
        self.last += 1;
    }
}

/// Keeps the frame of one joint and drops the others.
struct OneFrame {
    joint: Option<usize>,
    frame: Frame,
}

impl Frames<f32> for OneFrame {
    fn get(&self, zero: f32, _: usize) -> Placed<f32> {
        Placed::gather(zero, |_| self.frame)
    }

    fn set(&mut self, joint: usize, placed: Placed<f32>) {
        if self.joint == Some(joint) {
            self.frame = placed.into();
        }
    }
}
