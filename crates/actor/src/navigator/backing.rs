//! Going backwards: out of a passage too narrow to turn in, and out of a place where it is wedged.

use glam::Vec3;
use legwork_gait::Steering;
use legwork_surface::{Level, Surface};

use super::Navigator;
use super::avoidance::SIDESTEP;
use super::walls::GROUND;
use crate::hull::Hull;
use crate::mover::Abilities;
use crate::{Scratch, World};

/// The cosine from its heading beyond which the way lies behind it.
const BEHIND: f32 = -0.35;
/// The cosine within which the way is so nearly ahead that one who backs stops doing so.
const AHEAD: f32 = 0.7;
/// In sizes: the radius of the tightest circle that a long body walks, with a little to spare.
const TURNING_RADIUS: f32 = 1.3;
/// In sizes: how far one that is wedged goes back, if nothing holds it.
const RETREAT: f32 = 1.0;

impl Navigator {
    /// Has a rigid body that is too long to turn where it is go backwards, until there is room.
    pub(super) fn back_out(&self, world: &World, me: &Abilities, steering: &mut Steering) {
        let is_rigid = |hull: &&Hull| hull.is_long() && me.air().is_none() && !me.is_long();
        let Some(hull) = self.hull().filter(is_rigid) else { return };
        let way = steering.velocity.normalize_or_zero();
        if steering.facing.is_some() || way.dot(me.forward()) > BEHIND {
            return;
        }
        let (side, sweep) = (me.up().cross(way), hull.sweep());
        let room = |from: Vec3| {
            let to = |side: Vec3| world.level.cast(from, from + side * (2.0 * sweep));
            [side, -side].map(|side| to(side).map_or(2.0 * sweep, |hit| hit.distance)).iter().sum::<f32>()
        };
        // All of it must be out, since its nose comes last.
        if hull.balls().iter().any(|&(centre, _)| room(me.root.transform_point(centre)) < 2.0 * sweep) {
            steering.facing = Some(-way);
            steering.velocity *= SIDESTEP;
        }
    }

    /// Has a body that bends turn about on the side where there is room for that, and go back until there is one.
    pub(super) fn turn_about(&mut self, world: &World, me: &Abilities, steering: &mut Steering) {
        let (way, speed) = steering.velocity.normalize_and_length();
        if !me.is_long() || steering.backs || speed == 0.0 {
            return;
        }
        // Its path may bend away at the mouth of a passage, while its head is still inside.
        let least = if self.about_turn == Some(0) { AHEAD } else { BEHIND };
        if way.dot(me.forward()) > least {
            self.about_turn = None;
            return;
        }
        let left = me.up().cross(me.forward());
        let nearer = if left.dot(way) < 0.0 { -1 } else { 1 };
        // It keeps to the side that it has chosen, or it would dither there.
        let side = self.about_turn.filter(|&side| side != 0).or_else(|| {
            [nearer, -nearer]
                .into_iter()
                .find(|&side| self.can_circle(world.level, me, left * f32::from(side)))
        });
        self.about_turn = Some(side.unwrap_or(0));
        match side {
            None => (steering.backs, steering.velocity) = (true, steering.velocity * SIDESTEP),
            Some(side) if side != nearer => steering.velocity = left * (f32::from(side) * speed),
            Some(_) => {}
        }
    }

    /// Whether its lead could walk half a circle to one side.
    fn can_circle(&self, level: &Level, me: &Abilities, side: Vec3) -> bool {
        let (radius, forward, up) = (TURNING_RADIUS * me.size, me.forward(), me.up());
        let centre = me.lead.position + side * radius;
        let is_clear = |from, to| level.cast(from, to).is_none_or(|hit| hit.normal.dot(up) > GROUND);
        let has_ground = |over: Vec3| {
            let depth = me.height + self.step.unwrap_or(0.0);
            self.agent.max_slope.is_none() || level.cast(over, over - up * depth).is_some()
        };
        let ways = [forward, (forward + side).normalize(), side];
        is_clear(me.lead.position, centre)
            && ways.into_iter().all(|way| {
                is_clear(centre, centre + way * (radius + 0.5 * self.agent.width))
                    && has_ground(centre + way * radius)
            })
    }

    /// After a refusal, one that has been refused here before first goes back the way that it came. No plan helps a
    /// body that is caught where the bake has no place for it.
    pub(super) fn think_of_retreat(&mut self, me: &Abilities) {
        if self.is_penned(me) && me.air().is_none() && !self.avoidance.is_jostled() && self.errand.speed > 0.0
        {
            let seconds = RETREAT * me.size / (SIDESTEP * self.errand.speed);
            self.headway.retreat = Some(seconds);
        }
    }

    /// The steering of a retreat, while one lasts. It plans again at the end.
    pub(super) fn retreat(
        &mut self,
        world: &World,
        me: &Abilities,
        dt: f32,
        scratch: &mut Scratch,
    ) -> Option<Steering> {
        let seconds = self.headway.retreat.as_mut()?;
        *seconds -= dt;
        let way = me.along(self.headway.before - me.lead.position).try_normalize();
        let Some(way) = way.filter(|_| *seconds > 0.0) else {
            if self.avoidance.may_search() {
                self.headway.retreat = None;
                self.plan(world, me, scratch);
            }
            return Some(Steering::default());
        };
        let mut steering = Steering::along(way * (SIDESTEP * self.errand.speed));
        (steering.facing, steering.ground, steering.backs) = (Some(me.forward()), Some(me.up()), true);
        Some(steering)
    }
}
