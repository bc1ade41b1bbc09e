//! A chain that is already posed, bent the rest of the way to a goal: one character in each lane.

use glam::Vec3;

use crate::Chain;
use crate::kernel::{Axes, Bone, ROUNDING, Reading, bend, buffer, span};
use crate::lanes::{Lane, Mask, Rotation, Vector, WIDEST};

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

    /// [`offsets`](Self::offsets) for a `chain` in each lane, from their tables alone. Tells where those cover the goal.
    /// Its direction and its bend normal must be of unit length, and square to each other.
    ///
    /// # Panics
    /// If a chain has no table, or `points` is not as long as its own.
    #[doc(hidden)]
    #[inline(always)]
    pub fn offsets_lanes<'a, L: Lane>(
        chain: impl Fn(usize) -> &'a Self,
        goal: Reach<L>,
        points: &mut [Vector<L>],
    ) -> L::Mask {
        let mut tables = [chain(0).table.as_ref().expect("each chain has a table"); WIDEST];
        for (lane, table) in tables[..L::WIDTH].iter_mut().enumerate() {
            *table = chain(lane).table.as_ref().expect("each chain has a table");
        }
        let reading = Reading::new(goal.distance, points.len() - 1, |lane| tables[lane]);
        let aimed = Axes {
            along: goal.direction,
            across: goal.bend_normal.cross(goal.direction),
            normal: goal.bend_normal,
        };
        points[0] = Vector::splat(goal.distance, Vec3::ZERO);
        for (bone, point) in points[1..].iter_mut().enumerate() {
            *point = aimed.outward(reading.end(bone));
        }
        reading.is_covered
    }
}

/// Out of line, so that it is compiled once whatever becomes of the turns.
#[inline(never)]
fn reach<L: Lane>(chain: &Chain, posed: &impl PosedChain<L>, weight: L, turns: &mut [Rotation<L>]) {
    weight.enable(
        #[inline(always)]
        || {
            let goal = posed.reach();
            let tabled = look_up(chain, posed, (goal.distance, weight));
            if !tabled.as_ref().is_some_and(|reading| reading.is_covered.all()) {
                bend_posed(chain, posed, (goal, weight), turns);
            }
            if let Some(reading) = tabled {
                read_turns(chain, &reading, goal, turns);
            }
        },
    );
}

/// Covers the lanes that go all the way from the rest shape, as the legs of a gait do. `None` if there are none.
#[inline(always)]
fn look_up<'a, L: Lane>(
    chain: &'a Chain,
    posed: &impl PosedChain<L>,
    (distance, weight): (L, L),
) -> Option<Reading<'a, L>> {
    let (table, mut rests) =
        (chain.table.as_ref().filter(|table| table.gives_turns)?, !weight.below(1.0) & weight.above(0.0));
    for (bone, ends) in chain.points().windows(2).enumerate() {
        let changed = posed.span(bone) - Vector::splat(weight, ends[1] - ends[0]);
        rests = rests
            & (posed.turn(bone).xyz.length_squared() + changed.length_squared()).below(f32::MIN_POSITIVE);
        if !rests.any() {
            return None;
        }
    }
    // One that is at its goal already keeps its shape exactly.
    let moves = (distance - table.resting).abs().above(table.length * ROUNDING);
    Some(Reading::new(distance, chain.directions().len(), |_| table).only(rests & moves))
}

/// Overwrites the turns of the lanes that a reading covers.
#[inline(always)]
fn read_turns<L: Lane>(chain: &Chain, reading: &Reading<L>, goal: Reach<L>, turns: &mut [Rotation<L>]) {
    let own = Axes::splat(goal.distance, chain.rest.axes());
    let aimed = Axes::aimed(own, goal.direction, goal.bend_normal);
    let (whole, mut start) = (own.turn_to(aimed), Vector::splat(goal.distance, Vec3::ZERO));
    for (index, (turn, bone)) in turns.iter_mut().zip(chain.rest.bones()).enumerate() {
        let (before, end) = (Vector::splat(goal.distance, bone.direction.into()), reading.end(index));
        let solved = aimed.arc(before, (end - start) * goal.distance.splat(bone.length.recip())) * whole;
        // On the side of no turn, as a bent chain's would be.
        let solved =
            Rotation::select(solved.w.below(0.0), Rotation { xyz: -solved.xyz, w: -solved.w }, solved);
        (*turn, start) = (Rotation::select(reading.is_covered, solved, *turn), end);
    }
}

#[inline(always)]
fn bend_posed<L: Lane>(
    chain: &Chain,
    posed: &impl PosedChain<L>,
    (goal, weight): (Reach<L>, L),
    turns: &mut [Rotation<L>],
) {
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
