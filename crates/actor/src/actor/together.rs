//! Stepping a batch of actors. Their state is asked of memory before it is needed, and their steps are ended together:
//! pins and clearance with one actor in each SIMD lane, and then edits. Each gets the bits that it would alone.

use legwork_footing::Ground;
use legwork_posture::prefetch;
use legwork_skeleton::Pose;
use legwork_surface::{Level, Surface};

use super::Actor;
use crate::{Player, Scratch};

/// When the edits of a step are seen to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    AtOnce,
    /// Not in the next step, but with other actors'.
    Later,
    /// That step has been taken.
    Owed {
        leaps: bool,
        took_time: bool,
    },
    /// It has been settled, and its posture was solved on the way.
    Solved,
}

#[doc(hidden)]
impl Actor {
    /// Asks for what it points to.
    #[inline]
    pub fn prefetch(&self) {
        self.movement.mover.prefetch();
        self.navigator.as_deref().inspect(|&navigator| prefetch(navigator));
        self.edits.as_deref().inspect(|&edits| prefetch(edits));
        prefetch(&*self.contacts);
    }

    /// Asks for what that points to in turn. It is for just before the actor ahead of it steps.
    pub fn prefetch_rest(&self) {
        self.movement.mover.prefetch_rest();
        self.navigator.as_ref().inspect(|navigator| navigator.prefetch());
        self.edits.as_ref().inspect(|edits| edits.prefetch());
    }

    /// Lets its next step leave its end to [`Actor::settle`]. Its posture is unfinished in between.
    #[inline]
    pub fn defer(&mut self, level: &Level) {
        self.ending = Ending::Later;
        // Otherwise something in that step may build on the pins and the clearance.
        let is_steady = self.landing.is_none()
            && self.before_routine.is_none()
            && self.movement.is_steady()
            && self.revision == level.revision();
        if is_steady && let Some(player) = self.movement.mover.player_mut() {
            player.defer(level);
        }
    }

    /// Finishes the steps that were [deferred](Self::defer). Neighbours with one routine go together. The pose of one who
    /// has stepped may be [solved](Self::is_solved) on the way, or spoilt.
    pub fn settle<T>(
        owners: &mut [T],
        parts_of: impl Fn(&mut T) -> (&mut Self, &mut Pose),
        level: &Level,
        scratch: &mut Scratch,
    ) {
        let players = owners.iter_mut().map(&parts_of);
        let players = players.filter_map(|(actor, pose)| Some((actor.movement.mover.player_mut()?, pose)));
        Player::settle(players, Ground::Surface(level), scratch);
        for (actor, pose) in owners.iter_mut().map(parts_of) {
            if let Ending::Owed { leaps, took_time } = std::mem::replace(&mut actor.ending, Ending::AtOnce) {
                let is_solved = actor.movement.is_steady()
                    && actor.movement.mover.player_mut().is_some_and(|player| player.is_solved());
                let pose = if is_solved { pose } else { &mut scratch.pose };
                actor.end_step(level, leaps, if took_time { actor.dt } else { 0.0 }, (pose, is_solved));
                if is_solved && actor.edits.as_ref().is_none_or(|edits| edits.posture().is_none()) {
                    actor.ending = Ending::Solved;
                }
            }
        }
    }

    /// Just after it is [settled](Self::settle): whether the pose that it came with is now that of its posture.
    #[inline]
    pub fn is_solved(&self) -> bool {
        matches!(self.ending, Ending::Solved)
    }
}
