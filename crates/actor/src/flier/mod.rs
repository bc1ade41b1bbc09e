//! One character in the air.

mod airframe;
mod attitude;
mod course;

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_nav::{AirError, Flight};
use legwork_posture::Posture;
use legwork_skeleton::Frame;

pub use airframe::Airframe;
use attitude::Attitude;
use course::Course;

use crate::{Errand, Scratch, Status, World};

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

/// Why a body cannot fly as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FlightError {
    /// Holds the name of the setting.
    #[error("`{0}` must be finite and above zero")]
    NotPositive(&'static str),
    /// Holds the clearance, in metres.
    #[error("there is no air near the start that is {0:.2} m from every surface")]
    NoRoom(f32),
    /// The clearance does not suit the level.
    #[error(transparent)]
    Air(#[from] AirError),
}

/// A character on an errand through the air.
///
/// Its centre never leaves its planned [`Flight`], so it keeps its clearance at any speed and
/// time step. It slows for turns that its agility cannot take, and hovers when it has arrived or is blocked.
///
/// ```
/// use std::sync::Arc;
///
/// use glam::{DVec3, Vec3};
/// use legwork_actor::{Airframe, Errand, Flier, Scratch, Status, World};
/// use legwork_nav::{BakeSettings, NavVolume};
/// use legwork_surface::{LevelBuilder, PartSettings};
///
/// let mut level = LevelBuilder::new();
/// level.add_box(DVec3::ZERO, DVec3::splat(4.0), PartSettings::default());
/// let level = level.build()?;
/// let beetle = legwork_autorig::build_body(&Default::default())?;
/// let frame = Arc::new(Airframe::new(&legwork_posture::Solver::new(&beetle.rig)));
/// let nav = NavVolume::bake(&level, &BakeSettings::default())?;
/// let world = World::new(&level, &nav);
///
/// let (errand, start) = (Errand::visit(vec![Vec3::Z * 6.0], 3.0), Vec3::Z * -6.0);
/// let mut scratch = Scratch::default();
/// let mut flier = Flier::new(frame, &Default::default(), errand, start, 1, &world, &mut scratch)?;
/// for _ in 0..600 {
///     flier.step(&world, 1.0 / 60.0, &mut scratch);
/// }
/// assert_eq!(flier.status(), Status::Arrived);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flier {
    frame: Arc<Airframe>,
    course: Course,
    attitude: Attitude,
    posture: Posture,
}

impl Flier {
    /// Puts a body in the air nearest `start`, facing the way it will set off. A wanderer keeps within its
    /// radius of the start; the seed decides where it goes, and when its wings beat.
    pub fn new(
        frame: Arc<Airframe>,
        settings: &FlightSettings,
        errand: Errand,
        start: Vec3,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, FlightError> {
        let FlightSettings { gravity, agility, clearance } = *settings;
        for (name, value) in [("gravity", gravity), ("agility", agility), ("speed", errand.speed)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(FlightError::NotPositive(name));
            }
        }
        let level = world.level;
        let air = world.nav.airspace(level, clearance.unwrap_or(frame.radius()))?;
        let start = air.snap(level, start).ok_or(FlightError::NoRoom(air.clearance()))?;
        let mut random = fastrand::Rng::with_seed(seed);
        let mut course = Course::new(air, errand, start, agility * gravity, random.fork());
        course.plan_ahead(level, 0.0, scratch);
        let attitude = Attitude::new(&frame, gravity, course.heading, random.f32());
        let mut posture = frame.rest().clone();
        frame.pose(&attitude, &mut posture);
        Ok(Self { frame, course, attitude, posture })
    }

    /// Runs on by `dt` seconds, in the world that it was made in.
    pub fn step(&mut self, world: &World, dt: f32, scratch: &mut Scratch) {
        if !(dt > 0.0 && dt.is_finite()) {
            return;
        }
        let before = self.velocity();
        self.course.plan_ahead(world.level, dt, scratch);
        self.course.advance(self.attitude.readiness(self.course.heading), dt);
        self.attitude.follow(self.course.heading, self.course.speed, (self.velocity() - before) / dt, dt);
        self.frame.pose(&self.attitude, &mut self.posture);
    }

    /// Changes the speed of its errand, in metres a second. At zero it stops and hovers.
    pub fn set_speed(&mut self, speed: f32) {
        self.course.errand.set_speed(speed);
    }

    /// The centre of its hips, without the bob of its wingbeats.
    pub fn position(&self) -> Vec3 {
        self.course.position
    }

    /// In metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.course.heading * self.course.speed
    }

    /// The character's origin in the level.
    pub fn root(&self) -> Frame {
        Frame::new(self.position(), self.attitude.rotation())
            * Frame::new(-self.frame.centre(), Quat::IDENTITY)
    }

    /// The posture, in the space of [`Flier::root`].
    pub fn posture(&self) -> &Posture {
        &self.posture
    }

    /// How its errand is going.
    pub fn status(&self) -> Status {
        self.course.status
    }

    /// What it has planned, from the stretch that it is on.
    pub fn flight(&self) -> &Flight {
        &self.course.flight
    }
}
