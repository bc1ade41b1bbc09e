//! The ballistic mover: a crouch, a push, a free fall and a landing.
//!
//! It lies over a mover on the ground, which is stood where the leap will end. That gives the footholds to reach
//! for, and takes any order meanwhile. The hips follow a few keys, whose spans in the air are exact parabolas.

mod course;
mod fall;
mod figure;
mod legs;
mod stand;

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use legwork_nav::Spot;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::Surface;

use super::keys::{Key, sample};
use crate::riding::Carrier;
pub(super) use figure::length;
use figure::{Figure, Gesture, centre};
use stand::Stand;

// Lengths are in leg lengths, times in beats, and speeds in leg lengths a beat.
/// The time of the rise from a landing.
const RISE: f32 = 1.7;
/// The share of that rise after which the next mover has the body, so that it sets off as it straightens.
const HANDING_BACK: f32 = 0.55;
/// In radians: how far the front of a body is ahead of its hips, in the middle of a half roll.
const TWIST: f32 = 0.9;
/// How far its ground may move before it is lost.
const STRAYING: f32 = 0.5;
/// Ground that has moved by less than this has not, and a place that is this far off its ground is over nothing.
const STILL: (f32, f32) = (2e-3, 0.1);
/// How far ahead it looks for what has come into its way, and how often for ground while there is none.
const LOOK_AHEAD: f32 = 0.5;

/// What a leap needs to know of its actor.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances {
    /// In metres a second squared.
    pub gravity: f32,
    pub max_slope: Option<f32>,
    pub is_steered: bool,
}

/// What a leap has found of the level since its last step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prospect {
    AsPlanned,
    /// Its landing is on something that moves, and is now here.
    Moved(Spot),
    /// It has nowhere to stand or to land, or something is in its way.
    Lost,
}

#[derive(Clone, Debug)]
pub(crate) struct Leap {
    figure: Figure,
    /// In metres a second squared, and the root of its size over that.
    gravity: f32,
    beat: f32,
    /// Of the hips, and of all above them.
    keys: Vec<Key>,
    gestures: Vec<(f32, Gesture)>,
    /// In seconds from its start: now, when the hips begin to fall freely, when they stop, and when each foot lifts.
    time: f32,
    launch: f32,
    touch: f32,
    lifts: Vec<f32>,
    /// How far each foot has been moved to keep it out of the level.
    dodges: Vec<Vec3>,
    /// Its turn in the air, as a scaled axis, and the times between which it is made.
    spin: Vec3,
    turning: [f32; 2],
    start: Stand,
    /// `None` with nothing below.
    end: Option<Stand>,
    spot: Option<Spot>,
    /// What it has landed on, if that moves, and how far that has taken it since.
    carrier: Option<Carrier>,
    carried: Frame,
    lost: Vec<usize>,
    /// Where the hips are in the space of its root.
    centre: Vec3,
    pub posture: Posture,
}

impl Leap {
    fn at(&self, time: f32) -> Key {
        sample(&self.keys, time)
    }

    fn gesture_at(&self, time: f32) -> Gesture {
        let span = self.gestures.array_windows().find(|[_, to]| time < to.0);
        span.map_or(self.gestures[self.gestures.len() - 1].1, |[from, to]| {
            from.1.lerp(to.1, ramp(from.0, to.0, time))
        })
    }

    /// The share of its turn that it has made.
    fn turned(&self, time: f32) -> f32 {
        ramp(self.turning[0], self.turning[1], time)
    }

    fn hips_at(&self, time: f32) -> Frame {
        let turn = Quat::from_scaled_axis(self.spin * self.turned(time)) * self.start.hips.rotation;
        Frame::new(self.at(time).position, turn.normalize())
    }

    /// The hips with their pitch.
    fn body_at(&self, time: f32) -> Frame {
        self.hips_at(time) * Frame::new(Vec3::ZERO, Quat::from_rotation_x(self.gesture_at(time).pitch))
    }

    /// Before any moving part has carried it.
    fn own_root(&self) -> Frame {
        self.hips_at(self.time) * Frame::new(-self.over_root(), Quat::IDENTITY)
    }

    /// Where its hips are in the space of its root, which stays on the ground while its feet do.
    fn over_root(&self) -> Vec3 {
        let height =
            |stand: &Stand, time: f32| (self.at(time).position - stand.root.position).dot(stand.up());
        let leaving = height(&self.start, self.time.min(self.launch));
        let arriving = self.end.as_ref().map_or(leaving, |end| height(end, self.time.max(self.touch)));
        self.centre.with_y(leaving + (arriving - leaving) * ramp(self.launch, self.touch, self.time))
    }

    /// The share of the rise from its landing that is done.
    fn risen(&self) -> f32 {
        let end = self.keys[self.keys.len() - 1].time;
        ramp(end - RISE * self.beat, end - HANDING_BACK * RISE * self.beat, self.time)
    }

    pub fn root(&self) -> Frame {
        self.carried * self.own_root()
    }

    /// Where its root would be if it stood up, while its feet are down.
    pub fn standing_root(&self) -> Frame {
        self.carried * self.end.as_ref().filter(|_| self.has_landed()).unwrap_or(&self.start).root
    }

    /// The centre of its hips.
    pub fn hips(&self) -> Frame {
        self.carried * self.hips_at(self.time)
    }

    /// Where it will land, or has.
    pub fn spot(&self) -> Option<Spot> {
        self.spot
            .map(|it| Spot::new(self.carried.transform_point(it.point), self.carried.rotation * it.normal))
    }

    /// The seconds since it began, and those until it lands.
    pub fn times(&self) -> (f32, f32) {
        (self.time, self.touch - self.time)
    }

    /// Whether it began with a crouch, and so was planned.
    pub fn is_jump(&self) -> bool {
        self.launch > 0.0
    }

    /// Whether it has yet to push off, and so can still think better of it.
    pub fn is_crouching(&self) -> bool {
        self.is_jump() && self.time < self.keys[1].time
    }

    /// Whether it is past stopping, and has yet to land.
    pub fn is_committed(&self) -> bool {
        !self.is_crouching() && !self.has_landed()
    }

    pub fn is_airborne(&self) -> bool {
        (self.launch..self.touch).contains(&self.time)
    }

    pub fn has_landed(&self) -> bool {
        self.time >= self.touch
    }

    /// Whether the mover on the ground should have the body back.
    pub fn is_over(&self) -> bool {
        let risen = self.keys[self.keys.len() - 1].time;
        self.end.is_some() && self.time >= risen - (1.0 - HANDING_BACK) * RISE * self.beat
    }

    /// Looks whether the level is still as it was when the leap was aimed. `dt` is the coming step.
    pub fn prospect(&self, surface: &dyn Surface, dt: f32) -> Prospect {
        let (size, look) = (self.figure.size, LOOK_AHEAD * self.beat);
        let Some(spot) = self.spot() else {
            let is_due = (self.time / look).floor() != ((self.time + dt) / look).floor();
            let is_falling = self.time < self.keys[self.keys.len() - 1].time + look;
            let ground =
                || surface.cast(self.at(self.time).position, self.at(self.time + 2.0 * look + dt).position);
            return if is_due && is_falling && ground().is_some() {
                Prospect::Lost
            } else {
                Prospect::AsPlanned
            };
        };
        // From just over it, since ground that rises may have passed it.
        let over = spot.point + spot.normal * (STRAYING * size);
        let ground = surface.cast(over, spot.point - spot.normal * (STRAYING * size));
        let Some(hit) = ground.or_else(|| surface.nearest(spot.point, STILL.1 * size)) else {
            return Prospect::Lost;
        };
        if !self.is_airborne() {
            return Prospect::AsPlanned;
        }
        let until = (self.time + look.max(dt)).min(self.touch);
        if surface.cast(self.at(self.time).position, self.at(until).position).is_some() {
            return Prospect::Lost;
        }
        let has_moved =
            surface.placement(hit.part).is_some() && hit.point.distance(spot.point) > STILL.0 * size;
        if has_moved { Prospect::Moved(Spot::new(hit.point, hit.normal)) } else { Prospect::AsPlanned }
    }

    /// Of its hips.
    pub fn velocity(&self) -> Vec3 {
        self.carried.rotation * self.at(self.time).velocity
    }

    /// Runs on by `dt` seconds.
    pub(super) fn step(&mut self, solver: &Solver, surface: &dyn Surface, dt: f32) {
        self.time += dt;
        if let Some(by) = self.carrier.as_mut().and_then(|carrier| carrier.follow(surface)) {
            self.carried = by * self.carried;
        } else if let Some(spot) = self.spot().filter(|_| self.has_landed()) {
            self.carrier = Carrier::under(surface, spot, STRAYING * self.figure.size);
        }
        self.posture.clone_from(&self.start.posture);
        if let Some(end) = &self.end {
            self.posture.blend(&end.posture, ramp(self.launch, self.touch, self.time));
        }
        let roll = self.spin.dot(self.start.forward()) / PI * (1.0 - self.figure.sprawl);
        // The front leads the turn, so it is ahead early and has finished when the hips have not.
        let lead = ramp(self.turning[0] - 0.3 * self.beat, self.turning[1], self.time).min(ramp(
            0.0,
            0.5 * self.beat,
            self.time,
        ));
        let twist = TWIST * roll * libm::sinf(PI * lead).max(0.0) * f32::from(lead < 1.0);
        self.figure.pose(solver, self.gesture_at(self.time), twist, &mut self.posture);
        self.posture.pelvis.position += self.over_root() - centre(solver, &self.posture);
        self.pose_legs(solver, surface, twist, dt);
    }
}
