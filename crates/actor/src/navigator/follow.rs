//! Following a path by pure pursuit (Coulter 1992), and stopping on its end.

use glam::Vec3;
use legwork_crowd::Aim;
use legwork_gait::Steering;
use legwork_nav::Waypoint;
use legwork_surface::Surface;

use super::{Navigator, PASSING};
use crate::World;
use crate::mover::{Abilities, Handling};

/// How far along the path it heads for: in sizes, or in beats of travel if that is more, but no more than so far.
const LOOK_AHEAD: f32 = 0.65;
const LOOK_AHEAD_BEATS: f32 = 1.2;
const FURTHEST_LOOK: f32 = 3.0;
/// Multiplies that for a mover that turns slowly, and would otherwise weave.
const SLOW_TO_TURN: f32 = 1.4;
/// Multiplies it for an upright body that has been refused here, or has made no progress for so many beats: the corner
/// that it cuts may be what holds it.
const CAREFUL: (f32, f32) = (0.6, 6.0);
/// How far a flier looks, which turns at once: further would cut the corners that keep its clearance.
const LOOK_AHEAD_IN_AIR: f32 = 0.3;
/// In its precisions: having passed its goal, this far to one side is no reason to turn round.
const NEAR_MISS: f32 = 4.0;
/// How far it looks among others, in sizes, if the line there is this share of the path's length.
const LANE: f32 = 5.0;
const STRAIGHT: f32 = 0.985;
/// In sizes: how far ahead a gait looks for a roof to duck under.
const ROOF_AHEAD: f32 = 1.3;
/// In sizes: a target that is nearer than this, as seen from above, is inside its turning circle.
const UNDERFOOT: f32 = 0.36;
/// Two faces whose normals have a cosine below this fold back on each other.
const FOLD: f32 = -0.1;

impl Navigator {
    fn look_ahead(&self, me: &Abilities, dt: f32) -> f32 {
        let on_ground = || {
            let travel = self.errand.speed * LOOK_AHEAD_BEATS * me.beat;
            let is_held = self.headway.refusal.is_some() || self.best.1 > CAREFUL.1 * me.beat;
            let care =
                if is_held && self.upright_step(me).is_some() && !me.is_long() { CAREFUL.0 } else { 1.0 };
            care * travel.clamp(LOOK_AHEAD * me.size, FURTHEST_LOOK * me.size)
        };
        match me.handling {
            Handling::Agile => on_ground(),
            Handling::Forwards | Handling::Long(_) => SLOW_TO_TURN * on_ground(),
            // Off its path it must close in gently enough to straighten out in time.
            Handling::Airborne(_) => {
                let time = (self.astray / me.braking).sqrt().max(1.5 * dt);
                (LOOK_AHEAD_IN_AIR * me.size).max(me.velocity.length() * time)
            }
        }
    }

    pub(super) fn aim(&mut self, me: &Abilities, dt: f32) -> Option<Aim> {
        let look_ahead = self.look_ahead(me, dt);
        let aim =
            self.follower.aim(self.path.points(), |point| point.position, me.lead.position, look_ahead)?;
        (self.remaining, self.astray) = (aim.remaining, aim.astray);
        Some(aim)
    }

    /// Among others it heads far along a straight stretch, and so keeps to the lane that it has found. Were all
    /// drawn back to their lines, a stream would use only the middle of a street.
    pub(super) fn keep_lane(&self, world: &World, me: &Abilities, aim: &mut Aim) {
        if !self.avoidance.is_jostled() || me.air().is_some() || me.is_long() {
            return;
        }
        let look = |sizes: f32| {
            let mut follower = self.follower;
            follower.aim(self.path(), |point| point.position, me.lead.position, sizes * me.size)
        };
        let (Some(here), Some(far)) = (look(0.0), look(LANE)) else { return };
        let stretch = far.target - here.target;
        let is_straight = me.along(stretch).length() > STRAIGHT * LANE * me.size;
        if is_straight && world.level.cast(me.lead.position, far.target).is_none() {
            aim.target = far.target;
        }
    }

    /// Where a path doubles back, or winds up over itself, its target can be right by an upright body, which would
    /// circle that for ever. It then heads for the first point that is clear of it.
    fn clear_target(&self, me: &Abilities, aim: &Aim, dt: f32) -> Vec3 {
        let is_clear = |point: &Vec3| me.along(point - me.lead.position).length() > UNDERFOOT * me.size;
        if self.upright_step(me).is_none()
            || aim.remaining <= self.look_ahead(me, dt)
            || is_clear(&aim.target)
        {
            return aim.target;
        }
        self.path()[aim.next..].iter().map(|point| point.position).find(is_clear).unwrap_or(aim.target)
    }

    pub(super) fn head_for(&mut self, me: &Abilities, aim: &Aim, dt: f32) -> Steering {
        let (up, forward) = (me.up(), me.forward());
        // Under an overhang the path doubles back overhead, and it must first go on to where that begins.
        let climbs = me.air().is_none() && self.upright_step(me).is_none();
        let is_round_a_fold = |&index: &usize| climbs && self.path()[index].up.dot(up) < FOLD;
        let fold = (aim.next..aim.ahead.to).find(is_round_a_fold).map(|index| self.path()[index].position);
        let way = me.along(fold.unwrap_or_else(|| self.clear_target(me, aim, dt)) - me.lead.position);
        let mut steering = Steering::along(way.normalize_or(forward) * self.errand.speed);
        self.next = Some(aim.next);
        let [from, to] = [aim.ahead.from, aim.ahead.to].map(|index| self.path()[index].up);
        // A low wall may be over by the look-ahead point, so the steepest change on the way there counts.
        let on_the_way = (aim.next..aim.ahead.to).map(|index| self.path()[index].up);
        let ahead = from.lerp(to, aim.ahead.share).normalize_or(up);
        steering.ground = on_the_way.chain([ahead]).min_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
        if me.air().is_none() && self.agent.max_slope.is_none() {
            let mut follower = self.follower;
            let far =
                follower.aim(self.path(), |point| point.position, me.lead.position, ROOF_AHEAD * me.size);
            steering.onward = far.map(|far| far.target);
        }
        if !self.is_last_goal() {
            return steering;
        }
        let is_near =
            aim.remaining < (PASSING * me.size).min(self.look_ahead(me, dt)) && self.is_on_last_ground(me);
        if me.is_long() {
            self.closing_in = is_near.then_some(f32::MAX);
            return steering;
        }
        let left = if is_near { way.length() } else { aim.remaining };
        let leeway = me.precision * me.size * if aim.remaining == 0.0 { NEAR_MISS } else { 1.0 };
        if is_near && left < leeway && !self.would_overshoot(me, dt) {
            self.arrive(me);
            return Steering::default();
        }
        steering.velocity = steering.velocity.clamp_length_max(braking_speed(me, left));
        steering.remaining = Some(left);
        steering.facing = (is_near && way.dot(forward) > 0.0).then_some(forward);
        steering
    }

    /// Whether it stands on the face that its path ends on, and not under or opposite that.
    pub(super) fn is_on_last_ground(&self, me: &Abilities) -> bool {
        let is_on = |end: &Waypoint| {
            end.up.dot(me.up()) > FOLD
                && (end.position - me.lead.position).dot(me.up()).abs() < PASSING * me.size
        };
        me.air().is_some() || self.path().last().is_some_and(is_on)
    }

    /// Whether a flier is only passing through its goal. Legs stop within a step.
    fn would_overshoot(&self, me: &Abilities, dt: f32) -> bool {
        me.air().is_some() && me.velocity.length() > 2.0 * me.braking * dt
    }

    /// Walks a long body straight on until its centre is as near to the last goal as it will get.
    pub(super) fn close_in(&mut self, me: &Abilities, last_gap: f32) -> Steering {
        let centre = if let Handling::Long(centre) = me.handling { centre } else { me.lead.position };
        let gap = self.path().last().map_or(0.0, |end| end.position.distance(centre));
        if gap < 2.0 * me.precision * me.size || gap > last_gap + 0.4 * me.precision * me.size {
            self.arrive(me);
            return Steering::default();
        }
        self.closing_in = Some(gap.min(last_gap));
        Steering::along(me.forward() * self.errand.speed.min(braking_speed(me, gap)))
    }
}

/// The speed from which it stops in `distance`.
fn braking_speed(me: &Abilities, distance: f32) -> f32 {
    (2.0 * me.braking * (distance - 0.5 * me.precision * me.size).max(0.0)).sqrt()
}
