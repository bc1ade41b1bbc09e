//! What a mover knows of ground that moves under it.

use glam::Vec3;
use legwork_nav::Spot;
use legwork_skeleton::Frame;

use super::{Active, Engine};
use crate::World;
use crate::mover::clips;
use crate::riding::Carrier;

/// In leg lengths: how far from its root the ground that carries a body is looked for.
const CARRYING: f32 = 0.5;

impl Active {
    pub fn is_carried(&self) -> bool {
        self.carrier.is_some()
    }

    /// Gives the velocity with which its ground takes it along in this step. Its feet see to that, but for clips that
    /// go their own way.
    pub(super) fn ride(&mut self, is_steered: bool, world: &World, dt: f32) -> Vec3 {
        let moved = self.carrier.as_mut().map(|carrier| carrier.follow(world.level));
        // Ground that has just gone leaves it its speed.
        let Some(by) = moved.unwrap_or(Some(Frame::IDENTITY)) else { return Vec3::ZERO };
        let root = self.root();
        if dt > 0.0 {
            self.drift = (by.transform_point(root.position) - root.position) / dt;
        }
        if let Engine::Clips(player) = &mut self.engine
            && by != Frame::IDENTITY
            && !(is_steered && player.takes_steps())
        {
            let root = by * root;
            player.set_root(clips::root_at(root.position, root.rotation * Vec3::Z));
        }
        self.drift
    }

    pub(super) fn note_carrier(&mut self, world: &World) {
        let (root, size) = (self.root(), self.solver().rig().leg_length().unwrap_or(1.0));
        let spot = Spot::new(root.position, root.rotation * Vec3::Y);
        match (Carrier::under(world.level, spot, CARRYING * size), &mut self.carrier) {
            (Some(carrier), Some(known)) => **known = carrier,
            (carrier, known) => *known = carrier.map(Box::new),
        }
    }
}
