//! Errands that are more than a list of goals: a guide to follow first, times to keep, and a quarry to chase.

use glam::Vec3;
use legwork_gait::{Steering, Walker};
use legwork_nav::{Outcome, Spot};
use legwork_surface::Surface;

use super::{PASSING, Pilot, beat_of, spot_of};
use crate::quarry::Sighting;
use crate::{Blockage, Scratch, Status, World};

/// How near counts as passing a guide's point, or any goal on the way in a crush, in leg lengths.
const LOOSE_PASSING: f32 = 1.6;
/// A guide's point is left out if the way to it is this many times the straight line: it lies behind something.
const ROUNDABOUT: f32 = 3.0;
/// Slower than this, in leg lengths a beat, one that is as good as on a timed goal stands and waits.
const DAWDLING: f32 = 0.08;
/// The fastest that one who is late hurries, in leg lengths a beat: about a trot.
const HURRYING: f32 = 0.7;
/// Within this many leg lengths of the ring round its quarry, a chaser steers by sight. It goes back to a
/// path at twice that.
const BY_SIGHT: f32 = 2.0;
/// The beats for which it keeps to paths, once its legs have refused the straight way.
const BLINDNESS: f32 = 40.0;
/// How hard it makes for the emptier side of a ring, and the least and most of that, against making for the ring.
const ENCIRCLING: f32 = 5.0;
const SLOWEST_ROUND: f32 = 0.25;
const FASTEST_ROUND: f32 = 1.8;
/// This near to its stopping distance, in leg lengths, it stands.
const LEEWAY: f32 = 0.3;
/// It plans again once its quarry has moved this share of the way that is left.
const STALE: f32 = 0.25;
/// The cosine of 25 degrees, within which it does not trouble to turn to its quarry.
const FACING: f32 = 0.9;

/// How a chase is going.
#[derive(Clone, Debug, Default)]
pub(super) struct Chase {
    /// Where the quarry was when the path was planned; `None` when there is no path to it.
    planned_for: Option<Vec3>,
    is_by_sight: bool,
    /// By the pilot's clock.
    blind_until: f64,
}

impl Pilot {
    /// Plans to the next point of the guide that it can reach. False if there is none.
    pub(super) fn plan_along_guide(&mut self, world: &World, from: Spot, scratch: &mut Scratch) -> bool {
        let Self { agent, exclusions, path, .. } = self;
        while let Some(&to) = self.errand.guide.get(self.guided) {
            let outcome = world.nav.plan(world.level, agent, from, to, exclusions, &mut scratch.search, path);
            let longest = ROUNDABOUT * (from.point.distance(to.point) + agent.width);
            if outcome == Outcome::Complete && (self.guided == 0 || path.length() < longest) {
                return true;
            }
            self.guided += 1;
        }
        false
    }

    /// Plans to the quarry, or as near to it as there is a way. False if it chases nothing.
    pub(super) fn plan_chase(&mut self, world: &World, from: Spot, scratch: &mut Scratch) -> bool {
        let Self { agent, exclusions, path, .. } = self;
        let Some(quarry) = &self.errand.quarry else { return false };
        let (level, search) = (world.level, &mut scratch.search);
        world.nav.plan_to_beacon(level, agent, from, &quarry.beacon, exclusions, search, path);
        self.chase.planned_for = Some(quarry.sighting().beacon);
        true
    }

    pub(super) fn is_guided(&self) -> bool {
        self.guided < self.errand.guide.len()
    }

    /// Whether it is time to go on to the next goal, with `remaining` metres left to this one.
    pub(super) fn is_passing(&self, walker: &Walker, remaining: f32) -> bool {
        let reach = if self.is_guided() || self.company.is_jostled() { LOOSE_PASSING } else { PASSING };
        let is_due = self.errand.times.get(self.goal).is_none_or(|&time| self.clock >= f64::from(time));
        let has_given_up = self.errand.wander.is_some() && self.company.is_held(walker);
        let has_next = self.is_guided() || (!self.is_last_goal() && self.errand.quarry.is_none());
        has_next && is_due && (has_given_up || remaining < reach * walker.body().leg_length())
    }

    /// Sets the speed that reaches a timed goal on time. False while it should stand.
    pub(super) fn keep_time(&mut self, walker: &Walker, dt: f32) -> bool {
        self.clock += f64::from(dt);
        let Some(&time) = self.errand.times.get(self.goal) else { return true };
        let (left, beat, size) = (time - self.clock as f32, beat_of(walker), walker.body().leg_length());
        let needed = self.remaining.abs() / left.max(beat);
        // So near the time, what is needed is mostly noise.
        self.errand.speed =
            if left > beat { needed } else { self.errand.speed.max(needed.min(HURRYING * size / beat)) };
        left <= 0.0 || self.remaining > PASSING * size || needed > DAWDLING * size / beat
    }

    /// The steering of a chaser that is not following a path just now.
    pub(super) fn pursue(
        &mut self,
        world: &World,
        walker: &Walker,
        scratch: &mut Scratch,
    ) -> Option<Steering> {
        let quarry = self.errand.quarry.as_ref().filter(|_| !self.is_guided())?;
        let (Sighting { spot, beacon, approach, crowded }, distance) = (quarry.sighting(), quarry.distance);
        let (size, root) = (walker.body().leg_length(), walker.root());
        let (up, gap) = (root.rotation * Vec3::Y, root.position.distance(spot.point));
        let (beyond, eye) = (gap - distance, walker.carriage().position);
        let sight = if self.clock < self.chase.blind_until { distance } else { approach.max(distance) };
        let is_near = gap < sight + if self.chase.is_by_sight { 2.0 * BY_SIGHT } else { BY_SIGHT } * size
            && (beyond < LEEWAY * size || up.dot(spot.normal) > FACING);
        self.chase.is_by_sight =
            is_near && world.level.cast(eye, spot.point + spot.normal * 0.5 * size).is_none();
        if self.chase.is_by_sight {
            (self.chase.planned_for, self.remaining) = (None, beyond.max(0.0));
            self.status = if beyond < 2.0 * LEEWAY * size { Status::Arrived } else { Status::Moving };
            let way =
                (spot.point - root.position).reject_from_normalized(up).normalize_or(root.rotation * Vec3::Z);
            let round = Some(way_round(way, up, crowded)).filter(|&round| {
                round != Vec3::ZERO
                    && world.level.cast(eye, eye + round.normalize() * self.agent.width).is_none()
            });
            return Some(self.close_on(walker, way, beyond, round.unwrap_or_default()));
        }
        let is_stale =
            self.chase.planned_for.is_none_or(|place| place.distance(beacon) > STALE * self.remaining);
        if is_stale && self.company.may_search() {
            self.setbacks = 0;
            self.company.start_afresh();
            self.plan(world, spot_of(walker), scratch);
        }
        let has_path = self.chase.planned_for.is_some();
        if has_path && !is_stale && self.remaining < PASSING * size && self.status == Status::Moving {
            self.status = Status::Blocked(Blockage::OutOfReach);
        }
        (!has_path).then(Steering::default)
    }

    /// Whether a refusal is settled by not going by sight for a while: something lies in between.
    pub(super) fn loses_sight(&mut self, walker: &Walker) -> bool {
        if self.chase.is_by_sight {
            self.chase.blind_until = self.clock + f64::from(BLINDNESS * beat_of(walker));
        }
        self.chase.is_by_sight
    }

    /// Walks up to the stopping distance or backs off to it, and `round` at that share of its speed.
    fn close_on(&self, walker: &Walker, way: Vec3, beyond: f32, round: Vec3) -> Steering {
        let (speed, is_long) = (self.errand.speed, walker.body().lead() > 0.0);
        let leeway = LEEWAY * walker.body().leg_length();
        let urge = if beyond.abs() < leeway { 0.0 } else { beyond / (2.0 * beat_of(walker)) };
        let velocity = way * urge.clamp(if is_long { 0.0 } else { -speed }, speed) + round * speed;
        let mut steering = Steering::along(velocity.clamp_length_max(speed));
        let is_askew = way.dot(walker.carriage().rotation * Vec3::Z) < FACING;
        let must_face =
            round.length() < 1.0 && (urge < 0.0 || (urge == 0.0 && (is_askew || round != Vec3::ZERO)));
        steering.facing = (must_face && !is_long).then_some(way);
        steering
    }
}

/// Sideways to `way`, away from the `crowded` side of a ring, by how much it is needed.
fn way_round(way: Vec3, up: Vec3, crowded: Vec3) -> Vec3 {
    let (side, excess) = crowded.normalize_and_length();
    let across = up.cross(way);
    let need = ENCIRCLING * excess * (1.0 - way.dot(side)).min(1.0);
    if need > SLOWEST_ROUND {
        across * -need.min(FASTEST_ROUND).copysign(across.dot(side))
    } else {
        Vec3::ZERO
    }
}
