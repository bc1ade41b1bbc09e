//! One chain solved for many goals, one in each SIMD lane.

use glam::{Quat, Vec3};

use crate::kernel::{Axes, Bone, RestShape, bend, buffer};
use crate::lanes::{Kernel, Lane, Rotation, Twice, Vector, dispatch};
use crate::{Chain, Outcome};

impl Chain {
    /// [`solve`](Self::solve) for each of `goals`, to the same bits and several times faster. `points` holds
    /// the chain's points for one goal after another.
    ///
    /// # Panics
    /// If there is not one outcome and one chain of points per goal.
    pub fn solve_batch(&self, goals: &[Vec3], points: &mut [Vec3], outcomes: &mut [Outcome]) {
        assert_eq!(outcomes.len(), goals.len(), "one outcome per goal");
        assert_eq!(points.len(), goals.len() * self.points().len(), "one chain of points per goal");
        dispatch(Reaching { chain: self, goals, points, outcomes });
    }

    /// [`rotations`](Self::rotations) for all that [`solve_batch`](Self::solve_batch) wrote, to the same bits.
    ///
    /// # Panics
    /// If there is not one chain of points and one of turns per outcome.
    pub fn rotations_batch(&self, points: &[Vec3], outcomes: &[Outcome], turns: &mut [Quat]) {
        assert_eq!(points.len(), outcomes.len() * self.points().len(), "one chain of points per outcome");
        assert_eq!(turns.len(), points.len() - outcomes.len(), "one turn per bone");
        dispatch(Turning { rest: &self.rest, points, outcomes, turns });
    }
}

#[inline(always)]
fn axes_of<L: Lane>(zero: L, rest: &RestShape) -> Axes<L> {
    let Axes { along, across, normal } = rest.axes();
    Axes {
        along: Vector::splat(zero, along.into()),
        across: Vector::splat(zero, across.into()),
        normal: Vector::splat(zero, normal.into()),
    }
}

struct Reaching<'a> {
    chain: &'a Chain,
    goals: &'a [Vec3],
    points: &'a mut [Vec3],
    outcomes: &'a mut [Outcome],
}

impl Kernel for Reaching<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        // Each pass of a search is a row of square roots that wait for each other.
        self.reach(Twice(zero, zero));
    }
}

impl Reaching<'_> {
    #[inline(always)]
    fn reach<L: Lane>(self, zero: L) {
        let Self { chain, goals, points, outcomes } = self;
        let (rest, root, count) = (&chain.rest, chain.points()[0], chain.points().len());
        let (own, length, nothing) = (axes_of(zero, rest), rest.length(), Vector::splat(zero, Vec3::ZERO));
        buffer!(bones = [Bone::along(nothing, zero); count - 1]);
        let results = points.chunks_mut(L::WIDTH * count).zip(outcomes.chunks_mut(L::WIDTH));
        for (goals, (points, outcomes)) in goals.chunks(L::WIDTH).zip(results) {
            let reach = Vector::gather(zero, |lane| goals[lane.min(goals.len() - 1)] - root);
            let (aimed, distance) = (Axes::aimed(own, reach, nothing), reach.length());
            for (bone, rest) in bones.iter_mut().zip(rest.bones()) {
                *bone = Bone::along(Vector::splat(zero, rest.direction.into()), zero.splat(rest.length));
            }
            let gap = distance - bend(&rest.recipe, bones, L::select(distance.finite(), distance, zero));
            let mut end = nothing;
            for (index, bone) in bones.iter().enumerate() {
                end = end + bone.span();
                aimed.outward(end).scatter(|lane, point| {
                    if lane < goals.len() && distance.lane(lane).is_finite() {
                        points[lane * count + index + 1] = point + root;
                    }
                });
            }
            for (lane, (outcome, points)) in outcomes.iter_mut().zip(points.chunks_mut(count)).enumerate() {
                *outcome = if distance.lane(lane).is_finite() {
                    points[0] = Vec3::ZERO + root;
                    Outcome::new(gap.lane(lane), length, aimed.normal.lane(lane))
                } else {
                    chain.solve(goals[lane], points)
                };
            }
        }
    }
}

struct Turning<'a> {
    rest: &'a RestShape,
    points: &'a [Vec3],
    outcomes: &'a [Outcome],
    turns: &'a mut [Quat],
}

impl Kernel for Turning<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        let bones = self.rest.bones().len();
        let chains = self.points.chunks(L::WIDTH * (bones + 1)).zip(self.turns.chunks_mut(L::WIDTH * bones));
        for (outcomes, (points, turns)) in self.outcomes.chunks(L::WIDTH).zip(chains) {
            let normal = Vector::gather(zero, |lane| outcomes[lane.min(outcomes.len() - 1)].bend_normal);
            turn_bones(self.rest, points, normal, turns);
        }
    }
}

/// The turns of up to one chain per lane. Spare lanes repeat the last chain, and are written nowhere.
#[inline(always)]
pub(crate) fn turn_bones<L: Lane>(rest: &RestShape, points: &[Vec3], normal: Vector<L>, turns: &mut [Quat]) {
    let (zero, bones) = (normal.x.splat(0.0), rest.bones().len());
    let span = |lane: usize, from: usize, to: usize| {
        let first = (lane * (bones + 1)).min(points.len() - bones - 1);
        points[first + to] - points[first + from]
    };
    let own = axes_of(zero, rest);
    let posed = Axes::aimed(own, Vector::gather(zero, |lane| span(lane, 0, bones)), normal);
    let whole = own.turn_to(posed);
    for (index, bone) in rest.bones().iter().enumerate() {
        let carried = posed.outward(Vector::splat(zero, bone.direction.into()));
        let direction = Vector::gather(zero, |lane| span(lane, index, index + 1)).normalize_or(carried);
        (Rotation::from_arc(carried, direction, posed.normal) * whole).scatter(|lane, turn| {
            if let Some(slot) = turns.get_mut(lane * bones + index) {
                *slot = turn;
            }
        });
    }
}
