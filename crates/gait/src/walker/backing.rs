//! A long body goes backwards along its own trail, so that its tail goes only where its head has been.

use glam::Vec3;

use super::State;
use crate::Steering;
use crate::context::Context;

/// How far back along the trail its lead heads, in leg lengths.
const LOOK_BACK: f32 = 0.25;
/// Past the end of the trail, the level must be this clear behind its tail, in leg lengths.
const TAIL_ROOM: f32 = 0.4;

impl State {
    /// What a long body makes of its steering. It stands before it goes the other way.
    pub(super) fn along_trail(&mut self, context: Context, steering: Steering) -> Steering {
        let wants_back = steering.backs && context.body.trunk.bends();
        if self.speed == 0.0 {
            self.is_backing = wants_back;
        }
        if !(self.is_backing || wants_back) {
            return steering;
        }
        let goes_on = self.is_backing && wants_back && self.lengthen_trail(context);
        let velocity = if goes_on { steering.velocity } else { Vec3::ZERO };
        if !self.is_backing {
            return Steering { velocity, ..steering };
        }
        let behind = self.trail.at(self.carriage, context.length(LOOK_BACK));
        let way = (behind.position - self.carriage.position).normalize_or_zero();
        Steering {
            velocity: way * velocity.length(),
            facing: goes_on.then(|| behind.forward()),
            ground: Some(behind.up()),
            ..steering
        }
    }

    /// Sees that there is trail for its tail to back onto. False if the level leaves none.
    fn lengthen_trail(&mut self, context: Context) -> bool {
        let Some((end, spacing)) = self.trail.short_end() else { return true };
        let felt = (self.ground, self.height);
        let further = self.glide(context, end, -spacing, Some(end.up()));
        let beyond = further.transform_point(Vec3::NEG_Z * context.length(TAIL_ROOM));
        let has_room = self.ground.distance.is_some() && context.surface.cast(end.position, beyond).is_none();
        (self.ground, self.height) = felt;
        if has_room {
            self.trail.lengthen(further);
        }
        has_room
    }
}
