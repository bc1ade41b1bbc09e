//! The next sharp bend of a path. Steering tells of one only as it is reached, and people slow and lean a step before.

use glam::{Quat, Vec3};
use legwork_nav::Waypoint;
use legwork_skeleton::easing::ramp;

use super::Corridor;
use crate::drive::{Bend, angle};

/// In radians: pursuit rounds a gentler bend with no help.
const SHARP: f32 = 0.45;
/// In leg lengths: the stretch after a bend that gives the way on, so that several small ones count as one.
const CHORD: f32 = 1.2;
/// In seconds: how far ahead one is looked for.
const SIGHT: f32 = 1.5;
/// In leg lengths: about how far before a bend the navigator's steering turns.
const LEAD: f32 = 0.5;
/// In seconds: how long before that a body with room begins to turn, and in radians the most that it does so by.
const EARLY: (f32, f32) = (0.4, 0.7);
/// In radians: between these a bend becomes a turn about, which may go to either side.
const ABOUT: (f32, f32) = (2.0, 2.7);
/// The share of its speed that a body gives up for each radian. Captured corners of 90 degrees lose about 40%.
const SLOWING: f32 = 0.26;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    /// Along the path, in metres.
    pub distance: f32,
    /// In radians about +Y.
    bend: f32,
    onwards: Vec3,
    /// Whether it is at a goal, where the path ends.
    is_goal: bool,
}

impl Corner {
    /// For a body of this `size` whose root is at `from`.
    pub fn find(corridor: &Corridor, mut from: Vec3, size: f32) -> Option<Self> {
        let steering = &corridor.steering;
        let (range, mut distance) = (LEAD * size + SIGHT * steering.velocity.length(), 0.0);
        for (index, pair) in corridor.ahead.windows(2).enumerate().filter(|_| steering.facing.is_none()) {
            let [before, at] = [0, 1].map(|end| pair[end].position);
            distance += (at - std::mem::replace(&mut from, at)).with_y(0.0).length();
            if distance > range {
                break;
            }
            let (later, way) = (&corridor.ahead[index + 2..], |point: &Waypoint| point.position - at);
            let chord =
                later.iter().map(way).find(|way| way.length() > CHORD * size).or(later.last().map(way));
            let onwards = chord.or(corridor.exit.filter(|_| steering.remaining.is_none()))?;
            let bend = angle(at - before, onwards);
            if bend.abs() > SHARP {
                return Some(Self { distance, bend, onwards, is_goal: later.is_empty() });
            }
        }
        None
    }

    /// How sure it is of the side that it will turn to, from 0 to 1.
    fn certainty(&self) -> f32 {
        ramp(ABOUT.1, ABOUT.0, self.bend.abs())
    }

    /// Turns a velocity part of the way round a goal. Else it would overshoot the path on from there, and weave back.
    pub fn round(&self, velocity: Vec3, size: f32) -> Vec3 {
        let nearness = ramp(LEAD * size + EARLY.0 * velocity.length(), LEAD * size, self.distance);
        let turn = (0.5 * self.bend).clamp(-EARLY.1, EARLY.1) * nearness * self.certainty();
        if self.is_goal { Quat::from_rotation_y(turn) * velocity } else { velocity }
    }

    /// How far a body has to go before it turns about at a goal, in metres; `None` at any other bend.
    pub fn until_turn_about(&self, size: f32) -> Option<f32> {
        (self.is_goal && self.bend.abs() > ABOUT.0).then(|| (self.distance - LEAD * size).max(0.0))
    }

    /// What is left of it for a body that is steered at `velocity`.
    pub fn left(&self, velocity: Vec3, size: f32) -> Bend {
        let turn = angle(velocity, self.onwards).clamp(self.bend.min(0.0), self.bend.max(0.0));
        Bend {
            distance: (self.distance - LEAD * size).max(0.0),
            turn,
            doubt: 1.0 - self.certainty(),
            slowing: SLOWING * self.bend.abs(),
        }
    }
}
