//! What actors share.

use legwork_nav::{Agent, NavVolume, Search, Spot};
use legwork_surface::Level;

use crate::{Blockage, Status};

/// The goals a wanderer tries before it gives up.
const MOST_PICKS: usize = 6;

/// A level and its bake. Neither changes while actors walk it, so any number of threads may share them.
#[derive(Clone, Copy, Debug)]
pub struct World<'a> {
    pub(crate) level: &'a Level,
    pub(crate) nav: &'a NavVolume,
}

impl<'a> World<'a> {
    /// `nav` must be a bake of `level`.
    pub fn new(level: &'a Level, nav: &'a NavVolume) -> Self {
        Self { level, nav }
    }

    /// Picks a wanderer's goals until `leads_to` has planned a way to one.
    pub(crate) fn wander(
        &self,
        agent: &Agent,
        from: Spot,
        radius: f32,
        random: &mut fastrand::Rng,
        leads_to: impl FnMut(Spot) -> bool,
    ) -> Status {
        let mut picks =
            (0..MOST_PICKS).filter_map(|_| self.nav.pick(self.level, agent, from, radius, random.u64(..)));
        if picks.any(leads_to) { Status::Moving } else { Status::Blocked(Blockage::NowhereToGo) }
    }
}

/// Memory that steps reuse. Keep one per thread; it carries nothing from one actor to the next.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) search: Search,
    pub(crate) mixing: legwork_motion::MixScratch,
    /// A playhead that runs ahead of a player's own, and its posture.
    pub(crate) future: Option<(legwork_motion::Playhead, legwork_posture::Posture)>,
    pub(crate) pose: legwork_skeleton::Pose,
    pub(crate) clearing: legwork_clearance::Scratch,
}
