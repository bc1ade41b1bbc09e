//! Taking interpolated turns back to unit length, several at a time. It is most of the cost of mixing.

use glam::Quat;
use legwork_ik::lanes::{Kernel, Lane, Rotation, Vector, dispatch};

use crate::{Goal, Posture};

impl Posture {
    /// Gives unit length to every turn, end, bend normal and rider. The pelvis is left as it is.
    pub fn normalize(&mut self) {
        dispatch(Normalize(self));
    }
}

struct Normalize<'a>(&'a mut Posture);

impl Kernel for Normalize<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        normalize_turns(zero, &mut self.0.turns, |turn| turn);
        normalize_turns(zero, &mut self.0.goals, |goal| &mut goal.end);
        normalize_turns(zero, &mut self.0.riders, |rider| &mut rider.rotation);
        for goals in self.0.goals.chunks_mut(L::WIDTH) {
            normalize_bends(zero, goals);
        }
    }
}

#[inline(always)]
fn normalize_turns<L: Lane, T: Copy>(zero: L, items: &mut [T], turn_of: impl Fn(&mut T) -> &mut Quat) {
    for items in items.chunks_mut(L::WIDTH) {
        let turn = |lane: usize| *turn_of(&mut { items[lane.min(items.len() - 1)] });
        Rotation::gather(zero, turn).normalize().scatter(|lane, turn| {
            if let Some(item) = items.get_mut(lane) {
                *turn_of(item) = turn;
            }
        });
    }
}

#[inline(always)]
fn normalize_bends<L: Lane>(zero: L, goals: &mut [Goal]) {
    let normal = Vector::gather(zero, |lane| goals[lane.min(goals.len() - 1)].bend_normal);
    normal.normalize_or(normal).scatter(|lane, normal| {
        if let Some(goal) = goals.get_mut(lane) {
            goal.bend_normal = normal;
        }
    });
}
