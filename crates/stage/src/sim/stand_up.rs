//! Where each kind of actor gets up after a fall.

use glam::Vec3;
use legwork_actor::Scratch;
use legwork_skeleton::Frame;
use legwork_surface::Surface;

use super::Performer;

/// In leg lengths: how far below its pelvis a player looks for ground.
const DEEPEST_GROUND: f32 = 1000.0;

impl Performer {
    /// Moves it to where its `pelvis` lies. A flier stays, as does one with nowhere to stand, and so rises to
    /// where it fell from.
    pub(super) fn stand_up(&mut self, pelvis: Frame, leg_length: f32, scratch: &mut Scratch) {
        // From its belly it gets up towards its head, and from its back towards its feet.
        let (forward, up) = (pelvis.rotation * Vec3::Z, pelvis.rotation * Vec3::Y);
        let heading = (forward - up * forward.y).with_y(0.0).normalize_or(Vec3::Z);
        match self {
            Self::Walker(walking) => {
                _ = walking.actor.teleport(&walking.site.world(), pelvis.position, heading, scratch);
            }
            Self::Player(player, level) => {
                let depth = Vec3::NEG_Y * DEEPEST_GROUND * leg_length;
                let ground = match level {
                    Some(level) => level.cast(pelvis.position, pelvis.position + depth).map(|hit| hit.point),
                    None => Some(pelvis.position.with_y(0.0)),
                };
                if let Some(ground) = ground {
                    player.teleport(Frame::new(ground, player.root().rotation));
                }
            }
            Self::Traveller(travelling) => {
                _ = travelling.traveller.teleport(
                    &travelling.site.world(),
                    pelvis.position,
                    heading,
                    scratch,
                );
            }
            Self::Flier(_) => {}
        }
    }
}
