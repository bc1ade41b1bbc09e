//! Flight as a mover: a point mass whose acceleration is bounded, and which can always stop short of the level.

mod airframe;
mod attitude;
mod perch;

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_gait::{Fence, Refusal, RefusalReason};
use legwork_nav::{Agent, Airspace, NavVolume};
use legwork_posture::Posture;
use legwork_skeleton::{Frame, LimbKind, Remainder};
use legwork_surface::{Level, Surface};

pub use airframe::Airframe;
use attitude::Attitude;
use perch::Manoeuvre;

use super::{Abilities, Corridor, Handling, Handover, MoverError};
use crate::World;

/// The limbs that flight moves, besides the legs.
pub(super) const LIMBS: [LimbKind; 2] = [LimbKind::Wing, LimbKind::Tail];
/// Speed squared over gravity times the body's radius, for a flier that is given no speed. It can then turn
/// within a few radii.
const CRUISING_FROUDE: f32 = 1.2;
/// The shares of its acceleration that it plans to brake and to turn with, so that both at once stay in bounds.
const BRAKING: f32 = 0.5;
const TURNING: f32 = 0.7;
/// In clearances: the height over a surface that it likes.
const ROOMY: f32 = 1.3;
/// In clearances: how near to the level it lets itself come. The rest is for rounding.
const NEAREST: f32 = 1.002;
/// In clearances: how near counts as on the last goal. Nothing holds it back from the very point.
const PRECISION: f32 = 5e-4;
/// In clearances: the longest chord of a curve, and how far from a goal on the way it may pass.
const CHORD: f32 = 0.5;
const CORNER_CUT: f32 = 0.75;
/// The share of its speed with which it moves away from a surface that it is sliding along.
const SHYNESS: f32 = 0.15;
/// Held to under this share of the speed that it is asked for by the level, it refuses.
const HELD: f32 = 0.02;

/// How a body flies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlightSettings {
    /// In metres a second squared. It sets how far the body banks, and with its size the pace of its wings.
    pub gravity: f32,
    /// The most that it accelerates in any direction, in g.
    pub agility: f32,
    /// The least distance from its centre to the level, in metres. By default its [`Airframe::radius`]. The air
    /// is divided once for each clearance, so give fliers of about one size the same.
    pub clearance: Option<f32>,
}

impl Default for FlightSettings {
    fn default() -> Self {
        Self { gravity: 9.81, agility: 0.7, clearance: None }
    }
}

pub(super) fn agent(clearance: f32) -> Agent {
    let mut agent = Agent::for_leg_length(clearance);
    (agent.preferred, agent.greatest, agent.width) = (ROOMY * clearance, ROOMY * clearance, 2.0 * clearance);
    agent
}

#[derive(Clone, Debug)]
pub(crate) struct Flier {
    pub airframe: Arc<Airframe>,
    air: Arc<Airspace>,
    /// Both in metres a second squared; the second is the most that it accelerates.
    gravity: f32,
    acceleration: f32,
    /// The centre of its hips, without the bob of its wingbeats.
    pub position: Vec3,
    remainder: Remainder,
    rotation: Quat,
    pub velocity: Vec3,
    attitude: Attitude,
    /// While it takes off or lands.
    manoeuvre: Option<Box<Manoeuvre>>,
    pub posture: Posture,
}

impl Flier {
    /// It has no place until it is given one. The seed decides when its wings beat.
    pub(super) fn new(
        airframe: Arc<Airframe>,
        settings: &FlightSettings,
        position: Vec3,
        seed: u64,
        world: &World,
    ) -> Result<Self, MoverError> {
        let FlightSettings { gravity, agility, clearance } = *settings;
        for (name, value) in [("gravity", gravity), ("agility", agility)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(MoverError::NotPositive(name));
            }
        }
        let nav = world.nav.ok_or(MoverError::Unbaked)?;
        let attitude = Attitude::new(&airframe, gravity, fastrand::Rng::with_seed(seed).f32());
        Ok(Self {
            air: nav.airspace(world.level, clearance.unwrap_or(airframe.radius()))?,
            gravity,
            acceleration: agility * gravity,
            position,
            remainder: Remainder::default(),
            rotation: attitude.rotation(),
            velocity: Vec3::ZERO,
            attitude,
            manoeuvre: None,
            posture: Posture::rest(airframe.solver().rig()),
            airframe,
        })
    }

    pub fn clearance(&self) -> f32 {
        self.air.clearance()
    }

    /// A volume that was cloned to be updated has another airspace than the one that it was given.
    pub fn keep_up(&mut self, nav: &NavVolume, level: &Level) {
        if let Ok(air) = nav.airspace(level, self.clearance()) {
            self.air = air;
        }
    }

    pub fn root(&self) -> Frame {
        Frame::new(self.position, self.rotation) * Frame::new(-self.airframe.centre(), Quat::IDENTITY)
    }

    pub(super) fn abilities(&self) -> Abilities<'_> {
        // During a take-off, paths start where that will end.
        let position = self.manoeuvre.as_ref().map_or(self.position, |manoeuvre| manoeuvre.in_the_air());
        Abilities {
            size: self.clearance(),
            beat: (self.clearance() / self.gravity).sqrt(),
            usual_speed: (CRUISING_FROUDE * self.gravity * self.airframe.radius()).sqrt(),
            braking: BRAKING * self.acceleration,
            precision: PRECISION,
            handling: Handling::Airborne(&self.air),
            lead: Frame::new(position, self.attitude.heading()),
            root: self.root(),
            height: ROOMY * self.clearance(),
            velocity: self.velocity,
            is_steerable: self.manoeuvre.is_none(),
            patch: None,
        }
    }

    pub(super) fn hover_at(&mut self, level: &Level, point: Vec3, heading: Vec3) -> Result<(), MoverError> {
        self.position = self.air.snap(level, point).ok_or(MoverError::NoRoom(self.clearance()))?;
        self.attitude.hover(heading);
        (self.velocity, self.manoeuvre) = (Vec3::ZERO, None);
        Ok(())
    }

    /// Goes on with another flier's flight if it has the room, and otherwise takes off.
    pub(super) fn take_over(&mut self, level: &Level, from: &Handover) -> Result<(), MoverError> {
        let hips = self.airframe.hips(from.root, from.posture);
        (self.position, self.velocity) = (hips.position, from.velocity);
        // From a wall it turns its back to that.
        self.attitude.hover(from.root.rotation * Vec3::Z + (from.root.rotation * Vec3::Y).with_y(0.0));
        if !from.is_airborne || self.obstacle(level, self.position, self.velocity, 0.0).is_some() {
            self.manoeuvre = Some(Box::new(Manoeuvre::take_off(self, level, hips, from)?));
        }
        Ok(())
    }

    /// Comes down from where it is into a body that stands with this root and posture.
    pub fn touch_down(&mut self, root: Frame, posture: &Posture) {
        self.manoeuvre = Some(Box::new(Manoeuvre::landing(self, root, posture)));
    }

    pub fn has_touched_down(&self) -> bool {
        self.manoeuvre.as_ref().is_some_and(|manoeuvre| manoeuvre.has_landed())
    }

    pub(super) fn step(&mut self, level: &Level, corridor: &Corridor, dt: f32) -> Option<Refusal> {
        let (before, mut refusal) = (self.velocity, None);
        if let Some(manoeuvre) = &mut self.manoeuvre {
            (self.position, self.velocity) = manoeuvre.advance(dt);
            self.attitude.follow(Vec3::ZERO, None, Vec3::ZERO, dt);
        } else if dt > 0.0 {
            let wanted = self.wanted(corridor, dt);
            refusal = self.accelerate(level, (wanted, corridor.fences), dt);
            self.position = self.remainder.add(self.position, self.velocity * dt);
            let facing = corridor.steering.facing.or(self.heading_for(corridor.steering.velocity));
            self.attitude.follow(self.velocity, facing, (self.velocity - before) / dt, dt);
        }
        self.rotation = self.attitude.rotation();
        self.airframe.pose(&self.attitude, &mut self.posture);
        if let Some(mut manoeuvre) = self.manoeuvre.take() {
            self.rotation = manoeuvre.rotation(self.rotation);
            manoeuvre.pose_legs(self.airframe.solver(), self.root(), &mut self.posture);
            self.manoeuvre = Some(manoeuvre).filter(|manoeuvre| !manoeuvre.has_taken_off());
        }
        refusal
    }

    /// The way that it is asked to go, if it should turn its nose there first and not follow its velocity.
    fn heading_for(&self, asked: Vec3) -> Option<Vec3> {
        let is_under_way =
            self.velocity.dot(asked) > 0.1 * asked.length_squared().min(self.acceleration * self.clearance());
        asked.try_normalize().filter(|_| !is_under_way)
    }

    /// The steering, slowed in time for each turn ahead and for a stop.
    fn wanted(&self, corridor: &Corridor, dt: f32) -> Vec3 {
        let Corridor { steering, ahead, exit, .. } = *corridor;
        let (way, mut speed) = steering.velocity.normalize_and_length();
        if !speed.is_normal() {
            return Vec3::ZERO;
        }
        if steering.facing.is_none() {
            speed *= self.attitude.readiness(way);
        }
        let (braking, change) = (BRAKING * self.acceleration, BRAKING * self.acceleration * dt);
        let turning_speed = |radius: f32| (TURNING * self.acceleration * radius).sqrt();
        // Braking starts after this step's travel. A creep carries it through a turn of no radius.
        let approach = |limit: f32, distance: f32| {
            ((change * change + limit * limit + 2.0 * braking * distance).sqrt() - change)
                .max(limit)
                .max(change)
        };
        let mut distance = ahead.get(1).map_or(0.0, |next| next.position.distance(self.position));
        for corner in ahead.windows(3) {
            if distance > speed * speed / (2.0 * braking) + speed * dt {
                break;
            }
            let [before, after] = [0, 1].map(|at| corner[at + 1].position - corner[at].position);
            let chord = before.length().min(after.length()).min(CHORD * self.clearance());
            speed = speed.min(approach(turning_speed(chord / before.angle_between(after)), distance));
            distance += after.length();
        }
        match (steering.remaining, ahead) {
            (Some(left), _) => speed = speed.min(approach(0.0, left)).min(left / dt),
            (None, [.., before, end]) => {
                // An unknown turn onto the next path is taken to be a right angle.
                let cosine =
                    exit.map_or(0.0, |exit| exit.dot((end.position - before.position).normalize_or_zero()));
                let half = (0.5 + 0.5 * cosine).max(0.0).sqrt();
                let radius = CORNER_CUT * self.clearance() * half / (1.0 - half).max(f32::EPSILON);
                speed = speed.min(approach(turning_speed(radius), distance));
            }
            _ => {}
        }
        way * speed
    }

    /// Takes as much of `wanted` as leaves it able to stop. Braking along its line always does, since that line
    /// was found clear in the step before.
    fn accelerate(&mut self, level: &Level, (wanted, fences): (Vec3, &[Fence]), dt: f32) -> Option<Refusal> {
        let towards = |wanted: Vec3| {
            let velocity = self.velocity.move_towards(wanted, self.acceleration * dt);
            // With no up, a fence holds it from any side.
            Fence::hold(fences, (self.position, Vec3::ZERO, 1.0), (velocity, 0.0)).0
        };
        let brakes = wanted == Vec3::ZERO && fences.is_empty();
        let Some(away) = self.obstacle(level, self.position, towards(wanted), dt).filter(|_| !brakes) else {
            self.velocity = towards(wanted);
            return None;
        };
        let slid = (wanted.reject_from_normalized(away) + away * (SHYNESS * wanted.length()))
            .clamp_length_max(wanted.length());
        let clear = [slid, 0.5 * slid, 0.1 * slid].map(towards);
        let velocity =
            clear.into_iter().find(|&velocity| self.obstacle(level, self.position, velocity, dt).is_none());
        let braked = self.velocity.move_towards(Vec3::ZERO, self.acceleration * dt);
        self.velocity = velocity.unwrap_or(Fence::slow(fences, braked));
        let place = self.position + wanted.normalize_or_zero() * self.clearance();
        (self.velocity.dot(wanted) < HELD * wanted.length_squared()
            && self.velocity.length() < SHYNESS * wanted.length())
        .then(|| Refusal::new(place, RefusalReason::NoRoom))
    }

    /// The way out from whatever it would come too near, if it flew on for `dt` and then braked.
    fn obstacle(&self, level: &Level, from: Vec3, velocity: Vec3, dt: f32) -> Option<Vec3> {
        let stop = from + velocity * (dt + velocity.length() / (2.0 * self.acceleration));
        let hit = level.nearest_to_segment(from, stop, NEAREST * self.clearance())?;
        let along = (hit.point - from).dot(stop - from) / from.distance_squared(stop).max(f32::MIN_POSITIVE);
        // One that rounding has left a hair too near may still go away.
        let is_leaving = along <= 0.0 && hit.distance >= self.clearance();
        (!is_leaving).then(|| (from.lerp(stop, along.clamp(0.0, 1.0)) - hit.point).normalize_or(hit.normal))
    }
}
