//! What a mover may not touch, whatever it is steered to: walls, and the trunks of others.

use glam::Vec3;
use legwork_gait::Fence;

use super::walls::MOST_WALLS;
use super::{Among, Navigator};
use crate::World;
use crate::mover::{Abilities, Handling};

/// The time in which a gap may close, in beats. Less would stop a body with a jolt, and more would hold it back
/// from things that it only passes.
pub(super) const CLOSING: f32 = 0.45;
/// In sizes: the gap that is left between two trunks, for their sway.
const SWAY: f32 = 0.015;
/// The share of a long trunk's length that is added to that. Its ends swing, which its velocity does not tell.
const SWING: f32 = 0.1;
/// The share of another's retreat that it counts on.
const TRUST: f32 = 0.8;
/// In sizes a beat: the fastest that it is moved out of what it is in.
const FASTEST_ESCAPE: f32 = 0.12;
/// With eight neighbours.
const MOST_FENCES: usize = MOST_WALLS + 8;

/// Those of one frame.
#[derive(Default)]
pub(super) struct Fences {
    all: [Fence; MOST_FENCES],
    count: usize,
    /// Whether nothing is within reach of its arms, nor therefore of its trunk.
    pub is_in_the_open: bool,
}

impl Fences {
    pub fn as_slice(&self) -> &[Fence] {
        &self.all[..self.count]
    }

    fn push(&mut self, me: &Abilities, point: Vec3, towards: Vec3, speed: f32) {
        if let Some(slot) = self.all.get_mut(self.count) {
            // Clips take no steps for a move that they were not steered to.
            let escape = if matches!(me.handling, Handling::Forwards) { 0.0 } else { FASTEST_ESCAPE };
            *slot = Fence::new(point, towards, speed.max(-escape * me.size / me.beat));
            self.count += 1;
        }
    }
}

impl Navigator {
    pub(super) fn fences(&mut self, world: &World, me: &Abilities, among: Among, dt: f32) -> Fences {
        let (mut fences, time) = (Fences::default(), (CLOSING * me.beat).max(dt));
        // One that has arrived takes a moment to stop.
        let heeds = self.gives_way() || (self.errand.avoids && me.velocity != Vec3::ZERO);
        if let Some((crowd, index)) = among.filter(|_| heeds) {
            let length =
                crowd.neighbours.get(index).map_or(0.0, |own| (own.axis[0] - own.axis[1]).dot(me.forward()));
            let margin = SWAY * me.size + SWING * length.abs();
            for contact in self.avoidance.avoider.contacts(&crowd.neighbours, index) {
                // The other half of the gap is the other's.
                let speed = 0.5 * (contact.gap - margin) / time + TRUST * contact.retreat.max(0.0);
                fences.push(me, contact.point, contact.towards, speed);
            }
        }
        if me.air().is_some() || me.is_long() {
            self.is_near_level = false;
        } else if me.velocity != Vec3::ZERO || self.next.is_some() {
            self.feel(&me.around(world.level), me, dt);
            fences.is_in_the_open = self.is_in_the_open();
            for wall in self.felt.iter().flat_map(|felt| &felt.walls) {
                let point = me.root.transform_point(wall.point);
                fences.push(me, point, wall.towards, (wall.limit - point).dot(wall.towards) / time);
            }
        }
        fences
    }
}
