//! Something that moves, and that others chase.

use std::sync::{PoisonError, RwLock};

use glam::Vec3;
use legwork_nav::{Agent, Beacon, Spot};

use crate::Crowd;

/// The share of the stopping distance that it moves before the shared search is made again.
const SLACK: f32 = 0.5;
/// The area that a chaser takes up in a ring, over pi times the square of the room that it likes.
const PACKING: f32 = 1.5;
/// Chasers within this many times the ring's radius count as being at it.
const APPROACH: f32 = 1.6;
/// A ring whose mean bearing is shorter than this, and two members' shares, is even enough.
const EVEN: f32 = 0.12;

/// What any number of actors [chase](crate::Errand::chase), with one search among them all.
#[derive(Debug)]
pub struct Target {
    pub(crate) beacon: Beacon,
    pub(crate) distance: f32,
    slack: f32,
    sighting: RwLock<Sighting>,
}

/// What chasers know of their target in one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub spot: Spot,
    /// Where it was when the beacon last moved.
    pub beacon: Vec3,
    /// The distance from it within which chasers count as being at the ring.
    pub approach: f32,
    /// Towards the side of the ring that has too many, by a length of up to 1.
    pub crowded: Vec3,
}

impl Target {
    /// It starts at `spot`. Its chasers are about the size of `agent`, and stop `distance` metres short of it.
    pub fn new(spot: Spot, agent: Agent, distance: f32) -> Self {
        let sighting = Sighting { spot, beacon: spot.point, approach: distance, crowded: Vec3::ZERO };
        let slack = (SLACK * distance).max(agent.stride);
        Self { beacon: Beacon::new(agent, spot), distance, slack, sighting: RwLock::new(sighting) }
    }

    /// Says where it is now. Call it between frames, so that every chaser sees the same. Given the crowd that
    /// its chasers are in, they spread out round it.
    pub fn move_to(&self, spot: Spot, crowd: Option<&Crowd>) {
        let mut sighting = self.sighting.write().unwrap_or_else(PoisonError::into_inner);
        sighting.spot = spot;
        if spot.point.distance(sighting.beacon) > self.slack {
            sighting.beacon = spot.point;
            self.beacon.move_to(spot);
        }
        let Some(Crowd { neighbours, .. }) = crowd else { return };
        let (mut bearings, mut count, mut area) = (Vec3::ZERO, 0.0, self.distance * self.distance);
        neighbours.each_near(spot.point, sighting.approach, |index, _| {
            if let Some(chaser) = neighbours.get(index).filter(|other| other.party == self.party()) {
                bearings +=
                    (chaser.centre() - spot.point).reject_from_normalized(spot.normal).normalize_or_zero();
                (count, area) = (count + 1.0, area + PACKING * chaser.radius * chaser.radius);
            }
        });
        let (side, sum) = bearings.normalize_and_length();
        sighting.crowded = side * ((sum - 2.0) / f32::max(count, 1.0) - EVEN).max(0.0);
        sighting.approach = APPROACH * area.sqrt();
    }

    pub(crate) fn sighting(&self) -> Sighting {
        *self.sighting.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// That of its chasers. It is only ever compared, so where it lies in memory changes no result.
    pub(crate) fn party(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }
}
