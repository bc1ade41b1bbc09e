//! Keeps a [`Clearing`] under a player, which spares it its probes of open ground.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_surface::{Clearing, Level, Surface};

/// In leg lengths: how far it goes before it looks again, and the radius that then still holds the probes of its feet.
const TRAVEL: f32 = 2.0;
const RADIUS: f32 = TRAVEL + 1.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Lookout {
    pub clearing: Clearing,
    /// Where it last looked from, and the level's revision then.
    seen: Option<(Vec3, u64)>,
}

impl Lookout {
    /// For a body at `root` with legs of this length. It must be the same level each time.
    #[inline]
    pub fn keep_up(&mut self, level: &Level, root: Frame, size: f32) {
        let is_current = |(place, revision): (Vec3, u64)| {
            revision == level.revision()
                && place.distance_squared(root.position) <= TRAVEL * size * TRAVEL * size
        };
        if !self.seen.is_some_and(is_current) {
            let reach = root.rotation * Vec3::Y * size;
            let probe = (root.position + reach, root.position - reach);
            self.clearing = Clearing::find(level, probe, RADIUS * size).unwrap_or_default();
            self.seen = Some((root.position, level.revision()));
        }
    }
}
