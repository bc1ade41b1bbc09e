//! Actors that only play clips have their feet pinned and their arms cleared together, one in each SIMD lane. Each
//! gets the bits that it would alone.

use legwork_footing::Ground;
use legwork_surface::{Level, Surface};

use super::Actor;
use crate::{Player, Scratch};

impl Actor {
    /// Lets its next step leave its pins and clearance to [`Actor::settle`], if nothing in that step will build on
    /// them. Its posture is unfinished in between.
    #[doc(hidden)]
    #[inline]
    pub fn defer(&mut self, level: &Level) {
        let only_plays = self.navigator.is_none()
            && self.landing.is_none()
            && self.before_routine.is_none()
            && self.edits.is_none()
            && self.movement.is_steady()
            && self.revision == level.revision();
        if only_plays && let Some(player) = self.movement.mover.player_mut() {
            player.defer();
        }
    }

    /// Finishes the steps that were [deferred](Self::defer). Neighbours with one routine go together.
    #[doc(hidden)]
    pub fn settle<'a>(actors: impl Iterator<Item = &'a mut Self>, level: &Level, scratch: &mut Scratch) {
        let players = actors.filter_map(|actor| actor.movement.mover.player_mut());
        Player::settle(players, Ground::Surface(level), scratch);
    }
}
