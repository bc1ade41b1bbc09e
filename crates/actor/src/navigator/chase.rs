//! Chasing a target: along a path until it is in sight, and then straight to a ring round it.

use glam::Vec3;
use legwork_gait::Steering;
use legwork_surface::Surface;

use super::{Navigator, PASSING};
use crate::mover::Abilities;
use crate::target::Sighting;
use crate::{Blockage, Scratch, Status, World};

/// Within this many sizes of the ring, a chaser steers by sight. It goes back to a path at twice that.
const BY_SIGHT: f32 = 2.0;
/// The beats for which it keeps to paths, once its mover has refused the straight way.
const BLINDNESS: f32 = 40.0;
/// How hard it makes for the emptier side of a ring, and the least and most of that, against making for the ring.
const ENCIRCLING: f32 = 5.0;
const SLOWEST_ROUND: f32 = 0.25;
const FASTEST_ROUND: f32 = 1.8;
/// This near to its stopping distance, in sizes, it stands.
const LEEWAY: f32 = 0.3;
/// It plans again once its target has moved this share of the way that is left.
const STALE: f32 = 0.25;
/// The cosine of 25 degrees, within which it does not trouble to turn to its target.
const FACING: f32 = 0.9;

/// How a chase is going.
#[derive(Clone, Debug, Default)]
pub(super) struct Chase {
    /// Where the target was when the path was planned; `None` when there is no path to it.
    pub planned_for: Option<Vec3>,
    is_by_sight: bool,
    /// By the navigator's clock.
    blind_until: f64,
}

impl Sighting {
    /// Where a chaser's lead would be, if it were where the target is.
    pub(super) fn seen_by(&self, me: &Abilities) -> Vec3 {
        self.spot.point + self.spot.normal * me.height
    }
}

impl Navigator {
    /// The steering of a chaser that is not following a path just now.
    pub(super) fn pursue(
        &mut self,
        world: &World,
        me: &Abilities,
        scratch: &mut Scratch,
    ) -> Option<Steering> {
        let target = self.errand.target.as_ref().filter(|_| !self.is_guided())?;
        let (sighting, distance) = (target.sighting(), target.distance);
        let (size, up, eye) = (me.size, me.up(), me.lead.position);
        let to_target = match me.air() {
            Some(_) => sighting.seen_by(me) - eye,
            None => sighting.spot.point - (eye - up * me.height),
        };
        let beyond = to_target.length() - distance;
        let ring =
            if self.clock < self.chase.blind_until { 0.0 } else { (sighting.approach - distance).max(0.0) };
        let sight = ring + if self.chase.is_by_sight { 2.0 * BY_SIGHT } else { BY_SIGHT } * size;
        // Round an edge, or once the straight way has been refused, only a path leads there.
        let is_open = self.clock >= self.chase.blind_until
            && (me.air().is_some() || up.dot(sighting.spot.normal) > FACING);
        let is_near = beyond < sight && (is_open || beyond < LEEWAY * size);
        let seen = sighting.spot.point + sighting.spot.normal * 0.5 * size;
        self.chase.is_by_sight = is_near && world.level.cast(eye, seen).is_none();
        if self.chase.is_by_sight {
            (self.chase.planned_for, self.remaining) = (None, beyond.max(0.0));
            self.status = if beyond < 2.0 * LEEWAY * size { Status::Arrived } else { Status::Moving };
            let way = me.along(to_target).normalize_or(me.forward());
            let round = Some(way_round(way, up, sighting.crowded)).filter(|&round| {
                round != Vec3::ZERO
                    && world.level.cast(eye, eye + round.normalize() * self.agent.width).is_none()
            });
            return Some(self.close_on(me, way, beyond, round.unwrap_or_default()));
        }
        let is_stale = self
            .chase
            .planned_for
            .is_none_or(|place| place.distance(sighting.beacon) > STALE * self.remaining);
        if is_stale && self.avoidance.may_search() {
            self.setbacks = 0;
            self.avoidance.start_afresh();
            self.plan(world, me, scratch);
        }
        let has_path = self.chase.planned_for.is_some();
        if has_path
            && !is_stale
            && self.vault.is_none()
            && self.remaining < PASSING * size
            && self.status == Status::Moving
        {
            self.status = Status::Blocked(Blockage::OutOfReach);
        }
        (!has_path).then(Steering::default)
    }

    /// Whether a refusal is settled by not going by sight for a while: something lies in between.
    pub(super) fn loses_sight(&mut self, me: &Abilities) -> bool {
        if self.chase.is_by_sight {
            self.chase.blind_until = self.clock + f64::from(BLINDNESS * me.beat);
        }
        self.chase.is_by_sight
    }

    /// Goes up to the stopping distance or backs off to it, and `round` at that share of its speed.
    fn close_on(&self, me: &Abilities, way: Vec3, beyond: f32, round: Vec3) -> Steering {
        let speed = self.errand.speed;
        let urge = if beyond.abs() < LEEWAY * me.size { 0.0 } else { beyond / (2.0 * me.beat) };
        let velocity = way * urge.clamp(if me.is_long() { 0.0 } else { -speed }, speed) + round * speed;
        let mut steering = Steering::along(velocity.clamp_length_max(speed));
        let is_askew =
            way.reject_from_normalized(me.up()).normalize_or(me.forward()).dot(me.forward()) < FACING;
        let must_face =
            round.length() < 1.0 && (urge < 0.0 || (urge == 0.0 && (is_askew || round != Vec3::ZERO)));
        steering.facing = (must_face && !me.is_long()).then_some(way);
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
