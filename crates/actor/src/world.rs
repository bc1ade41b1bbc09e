//! What actors share.

use legwork_nav::{NavVolume, Search};
use legwork_surface::Level;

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
