//! What actors share.

use legwork_nav::{NavVolume, Search};
use legwork_surface::Level;

/// A level and its bake. Both change only between frames, so any number of threads may share them.
#[derive(Clone, Copy, Debug)]
pub struct World<'a> {
    pub(crate) level: &'a Level,
    pub(crate) nav: Option<&'a NavVolume>,
}

impl<'a> World<'a> {
    /// The bake of another level is refused: no way can then be planned, as if there were none.
    pub fn new(level: &'a Level, nav: &'a NavVolume) -> Self {
        Self { level, nav: nav.serves(level).then_some(nav) }
    }

    /// A level in which no way can be planned, for actors that go where their clips take them. Where it has no
    /// ground they keep their height, so it may be empty.
    pub fn unbaked(level: &'a Level) -> Self {
        Self { level, nav: None }
    }
}

/// Memory that steps reuse. Keep one per thread; it carries nothing from one actor to the next.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) search: Search,
    pub(crate) mixing: legwork_motion::MixScratch,
    /// A playhead that runs ahead of a player's own, and its posture.
    pub(crate) future: Option<(legwork_motion::Playhead, legwork_posture::Posture)>,
    /// A spare one for matching, and the values of its channels.
    pub(crate) posture: Option<legwork_posture::Posture>,
    pub(crate) channels: Vec<glam::Vec4>,
    pub(crate) pose: legwork_skeleton::Pose,
    pub(crate) clearing: legwork_clearance::Scratch,
}
