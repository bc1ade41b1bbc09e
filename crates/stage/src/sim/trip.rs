//! Where actors are sent, and how that becomes an errand for each of them.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Errand, Facing, Guide, Mover, MoverKind, Outline, Target, World};
use legwork_nav::{Agent, Spot};
use legwork_skeleton::Frame;

use super::ActorId;
use super::flee::Fleeing;
use super::order::not_finite;
use crate::error::{Error, Result};
use crate::load::Role;

/// From this many members, one search from their goal costs less than one for each.
const WORTH_SHARING: usize = 16;
/// How far a chaser with no distance stops from its target's body, in its own leg lengths.
const STANDING_OFF: f32 = 2.0;

/// The multiple of its usual speed at which one flees that is given none.
const FRIGHT: f32 = 2.0;

/// Where a [`Trip`] leads. Points are in the level's space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Way {
    /// Goals in order, each at the nearest point of the level or in the nearest air. It stops on the last.
    Visit(Vec<Vec3>),
    /// Goals, each with the seconds from now in which it is due. It goes round only those who stand.
    Route(Vec<(Vec3, f32)>),
    /// One goal after another within this many metres.
    Wander(f32),
    /// After another actor. If that is removed, it stops.
    Chase {
        /// Whom.
        actor: ActorId,
        /// How far short it stops, in metres. By default, two of its leg lengths from the other's body.
        distance: Option<f32>,
    },
    /// Away from another actor, and again whenever that comes near. It has arrived while it is far enough off.
    Flee {
        /// Whom.
        actor: ActorId,
        /// How far, in metres. By default, six times both their leg lengths.
        distance: Option<f32>,
    },
    /// At this velocity and with no path, as a player's character goes. It is laid along the ground, so that a sprawling
    /// body which is steered into a wall goes up it. One whose legs are under it stops at walls and ledges, as does any
    /// with a `max_slope`. Give it again whenever it changes. It has no end to arrive at.
    Steer(Vec3),
}

/// Where an actor goes, and how.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// Where to.
    pub way: Way,
    /// The points of a curve to follow first, or none.
    pub guide: Vec<Vec3>,
    /// Across the guide's lanes at its first and its last point, in metres.
    pub guide_widths: [f32; 2],
    /// In metres a second. By default its mover's own: a stroll, its clips' speed or a cruise.
    pub speed: Option<f32>,
    /// The steepest ground that it walks on, in radians. By default, all that its mover can.
    pub max_slope: Option<f32>,
    /// The longest leap that it makes, in metres. By default, and at 0, it makes none.
    pub leap: f32,
    /// Which way it faces on the way.
    pub facing: Facing,
    /// Whether it makes way for others. If not, they still make way for it.
    pub avoids: bool,
}

impl Trip {
    /// At its own speed, facing ahead, and making way for others.
    pub fn new(way: Way) -> Self {
        let (guide, guide_widths, speed, max_slope, leap, facing) = Default::default();
        Self { way, guide, guide_widths, speed, max_slope, leap, facing, avoids: true }
    }

    fn is_finite(&self) -> bool {
        let way = match &self.way {
            Way::Visit(goals) => goals.iter().all(|goal| goal.is_finite()),
            Way::Route(stops) => stops.iter().all(|(goal, time)| goal.is_finite() && time.is_finite()),
            Way::Wander(radius) => radius.is_finite(),
            Way::Steer(velocity) => velocity.length().is_finite(),
            Way::Chase { distance, .. } | Way::Flee { distance, .. } => distance.is_none_or(f32::is_finite),
        };
        let facing = match self.facing {
            Facing::Fixed(way) => way.is_finite(),
            Facing::Sidle(angle) => angle.is_finite(),
            _ => true,
        };
        let mut numbers =
            self.guide_widths.into_iter().chain(self.speed).chain(self.max_slope).chain([self.leap]);
        way && facing && numbers.all(f32::is_finite) && self.guide.iter().all(|point| point.is_finite())
    }

    /// What a nav volume needs to know of a mover on a trip, or on none.
    pub(super) fn agent(trip: Option<&Self>, mover: &Mover) -> Agent {
        let mut errand = Errand::visit(Vec::new(), 0.0);
        errand.max_slope = trip.and_then(|trip| trip.max_slope);
        mover.agent(&errand)
    }
}

/// A trip, made ready for a party of actors that are alike.
pub(super) struct Briefing {
    errand: Errand,
    has_speed: bool,
    pub has_end: bool,
    /// With a lane for each of the party.
    guide: Option<(Guide, Vec<f32>)>,
    /// Whom it flees, and how far.
    pub threat: Option<(ActorId, Option<f32>)>,
    pub target: Option<(Arc<Target>, ActorId)>,
}

impl Briefing {
    /// `role` and `mover` are those of a typical member, and `chased` is what it chases, with where that is.
    pub fn new(
        trip: &Trip,
        (role, mover): (&Role, &Mover),
        starts: &[Vec3],
        chased: Option<(&Role, Spot)>,
        world: &World,
    ) -> Result<Self> {
        if !trip.is_finite() {
            return Err(not_finite());
        }
        let (speed, mut target) = (trip.speed.unwrap_or(0.0), None);
        let agent = Trip::agent(Some(trip), mover);
        let mut errand = match &trip.way {
            Way::Visit(goals) => Errand::visit(goals.clone(), speed),
            Way::Route(stops) => Errand::timed(stops.iter().copied()),
            Way::Wander(radius) => Errand::wander(*radius, speed),
            // The stage gives it goals as it needs them.
            Way::Flee { .. } => Errand::visit(Vec::new(), speed),
            Way::Steer(velocity) => Errand::steer(*velocity),
            Way::Chase { actor, distance } => {
                let (other, spot) = chased.ok_or_else(|| Error::new("there is nobody to chase"))?;
                let body = Outline::of(&other.character.rig).at(Frame::IDENTITY, Vec3::ZERO);
                let usual =
                    body.radius + 0.5 * body.axis[0].distance(body.axis[1]) + STANDING_OFF * role.leg_length;
                let shared = Arc::new(Target::new(spot, agent, distance.unwrap_or(usual)));
                Errand::chase(target.insert((shared, *actor)).0.clone(), speed)
            }
        };
        (errand.max_slope, errand.leap, errand.facing) = (trip.max_slope, trip.leap, trip.facing);
        errand.avoids &= trip.avoids;
        if starts.len() >= WORTH_SHARING {
            errand.share_searches(agent);
        }
        let guide = (!trip.guide.is_empty()).then(|| {
            let guide = match mover.kind() {
                MoverKind::Flight => Guide::in_air(&trip.guide, trip.guide_widths, agent),
                _ => Guide::on_ground(&trip.guide, trip.guide_widths, agent, world),
            };
            let lanes = guide.lanes(starts);
            (guide, lanes)
        });
        let has_end = !matches!(trip.way, Way::Steer(_));
        let threat =
            if let Way::Flee { actor, distance } = trip.way { Some((actor, distance)) } else { None };
        Ok(Self { errand, threat, has_speed: trip.speed.is_some() || !has_end, has_end, guide, target })
    }

    pub fn chased(&self) -> Option<ActorId> {
        self.target.as_ref().map(|target| target.1)
    }

    pub fn fleeing(&self, pace: f32, world: &World) -> Option<Box<Fleeing>> {
        self.threat
            .map(|(actor, distance)| Box::new(Fleeing::new(actor, distance, self.errand(0, pace, world))))
    }

    /// For the member at `place` in the party, whose speeds are multiplied by `pace`.
    pub fn errand(&self, place: usize, pace: f32, world: &World) -> Errand {
        let mut errand = self.errand.clone();
        errand.speed *= pace;
        errand.pace = (!self.has_speed).then_some(if self.threat.is_some() { FRIGHT * pace } else { pace });
        if let Some((guide, lanes)) = &self.guide {
            errand.guide = guide.lane(lanes[place], world);
        }
        errand
    }
}
