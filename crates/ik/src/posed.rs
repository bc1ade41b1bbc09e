//! A chain that is already posed, bent the rest of the way to a goal: one character in each lane.

use glam::Vec3;

use crate::Chain;
use crate::kernel::{Axes, Bone, bend, buffer, span};
use crate::lanes::{Lane, Rotation, Vector};

/// A [`Chain`] as an animation has posed it in each lane. Mark the methods `#[inline(always)]`.
pub trait PosedChain<L> {
    /// From a bone's start to its end, before its turn: as at rest, unless it stretches or slides.
    fn span(&self, bone: usize) -> Vector<L>;

    /// A bone's turn from rest, in the space of the points and not relative to the bone before.
    fn turn(&self, bone: usize) -> Rotation<L>;

    /// Where the chain should end.
    fn reach(&self) -> Reach<L>;
}

/// A goal for each lane, as seen from the chain's first point.
#[derive(Clone, Copy, Debug)]
pub struct Reach<L> {
    /// Towards the goal, of any length. At zero the chain keeps its direction.
    pub direction: Vector<L>,
    /// In the units of the points. Where it is not finite, the pose is kept.
    pub distance: L,
    /// What to bend about. At zero, or along `direction`, the pose's own plane takes the least turn.
    pub bend_normal: Vector<L>,
}

impl Chain {
    /// Bends `posed` to its goal, starting from that pose and not from rest, and hands `solved` each bone's index and
    /// new turn, in order. `weight` goes from 0, which keeps the pose, to 1. No lane's result depends on another's.
    /// Mark `solved` `#[inline(always)]`.
    #[inline(always)]
    pub fn solve_lanes<L: Lane>(
        &self,
        posed: &impl PosedChain<L>,
        weight: L,
        mut solved: impl FnMut(usize, Rotation<L>),
    ) {
        buffer!(turns = [Rotation::identity(weight); self.directions().len()]);
        reach(self, posed, weight, turns);
        for (bone, &turn) in turns.iter().enumerate() {
            solved(bone, turn);
        }
    }
}

/// Out of line, so that it is compiled once whatever becomes of the turns.
#[inline(never)]
fn reach<L: Lane>(chain: &Chain, posed: &impl PosedChain<L>, weight: L, turns: &mut [Rotation<L>]) {
    weight.enable(
        #[inline(always)]
        || reach_inline(chain, posed, weight, turns),
    );
}

#[inline(always)]
fn reach_inline<L: Lane>(chain: &Chain, posed: &impl PosedChain<L>, weight: L, turns: &mut [Rotation<L>]) {
    let (zero, directions) = (weight.splat(0.0), chain.directions());
    let along = Vector::splat(zero, Vec3::X);
    buffer!(bones = [Bone::along(along, zero); directions.len()]);
    buffer!(before = [along; directions.len()]);
    for (index, (bone, &direction)) in bones.iter_mut().zip(directions).enumerate() {
        *bone = Bone::new(posed.span(index), Vector::splat(zero, direction));
        turns[index] = posed.turn(index);
        bone.direction = turns[index].rotate(bone.direction);
    }
    // Into the chain space of the pose, whose bend normal the first bone carries.
    let own = Axes::new(span(bones), turns[0].rotate(Vector::splat(zero, chain.bend_normal)));
    for (bone, before) in bones.iter_mut().zip(&mut *before) {
        bone.direction = own.inward(bone.direction);
        *before = bone.direction;
    }

    let goal = posed.reach();
    let aimed = Axes::aimed(own, goal.direction, goal.bend_normal);
    let reaches = weight.above(0.0) & goal.distance.finite();
    // Lanes that keep their shape are given a goal it meets already, so that they prolong no search.
    let distance = L::select(reaches, goal.distance, span(bones).x);
    bend(&chain.rest.recipe, bones, distance);

    // Each bone takes the turn of the whole chain, and then its own part in the bend.
    let whole = own.turn_to(aimed);
    let weight = weight.within(0.0, 1.0);
    for ((turn, before), bone) in turns.iter_mut().zip(before).zip(bones) {
        let solved = turn.lerp(aimed.arc(*before, bone.direction) * whole * *turn, weight);
        *turn = Rotation::select(reaches, solved, *turn);
    }
}
