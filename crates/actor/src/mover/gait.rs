//! A gait as a mover.

use glam::Vec3;
use legwork_gait::{Body, GaitError, Steering, Walker};
use legwork_nav::Agent;
use legwork_skeleton::{Frame, Rig};

use super::corner::Corner;
use super::{Abilities, Corridor, Handling};
use crate::hull::Hull;

/// Speed squared over gravity times leg length, for a walker that is given no speed: an unhurried walk, well
/// below the 0.35 at which animals start to trot.
const STROLLING_FROUDE: f32 = 0.08;
/// The braking before the last goal, in g: about that of a person who is in no hurry.
pub(super) const BRAKING: f32 = 0.12;
/// The braking before a turn about, in g, and how far past that it would stop, in leg lengths, so that it never quite does.
const TURN_BRAKING: f32 = 0.14;
const RUN_OUT: f32 = 0.2;
/// How near counts as on the last goal, in leg lengths. Less would take another step.
pub(super) const PRECISION: f32 = 0.05;
/// In leg lengths: the highest step for two legs, and for more, which need not lift the body on one alone.
const STEPS: (f32, f32) = (0.42, 0.62);
/// In leg lengths: the height at which an upright body follows its path, and the share of that which it needs all round.
const KNEES: f32 = 0.45;
const CRAMPED: f32 = 0.88;

pub(crate) fn agent(body: &Body, max_slope: Option<f32>) -> Agent {
    let mut agent = Agent::for_leg_length(body.leg_length());
    (agent.preferred, agent.least) = (body.ride_height() - below_hips(body), body.least_height());
    agent.greatest = agent.greatest.max(body.ride_height() * 1.2);
    agent.width = body.width().max(0.6 * body.leg_length());
    agent.max_slope = max_slope;
    if let Some(hull) = Hull::of(body.solver().rig()).filter(|_| below_hips(body) > 0.0) {
        hull.fit(&mut agent, body.ride_height() - body.least_height());
    }
    agent.least = agent.least.min(agent.preferred * if below_hips(body) > 0.0 { CRAMPED } else { 1.0 });
    agent.step = Some(highest_step(body.solver().rig()));
    agent.length = super::leap::length(body.solver().rig());
    agent
}

/// How far under its hips a body follows its path, in metres. A ball round an upright body's hips would not fit
/// where the body does.
fn below_hips(body: &Body) -> f32 {
    let is_tall = body.is_upright() && body.lead() == 0.0;
    if is_tall { (body.ride_height() - KNEES * body.leg_length()).max(0.0) } else { 0.0 }
}

/// In metres.
pub(super) fn highest_step(rig: &Rig) -> f32 {
    rig.leg_length().unwrap_or(0.0) * if rig.legs().len() > 2 { STEPS.1 } else { STEPS.0 }
}

pub(super) fn abilities(walker: &Walker, velocity: Vec3) -> Abilities<'_> {
    let (body, gravity, carriage) = (walker.body(), walker.settings().gravity, walker.carriage());
    Abilities {
        size: body.leg_length(),
        beat: (body.leg_length() / gravity).sqrt(),
        usual_speed: (STROLLING_FROUDE * gravity * body.leg_length()).sqrt(),
        braking: BRAKING * gravity,
        precision: PRECISION,
        handling: if body.lead() > 0.0 { Handling::Long(walker.position()) } else { Handling::Agile },
        lead: Frame::new(carriage.position - carriage.up() * below_hips(body), carriage.rotation),
        root: walker.root(),
        height: body.ride_height() - below_hips(body),
        velocity,
        is_steerable: true,
        patch: Some(walker.patch()),
    }
}

/// The corridor's steering, slowed for a goal at which an upright body turns about. Told of that only as it passed,
/// it would have a foot out ahead for a full stride.
pub(super) fn steering(walker: &Walker, corridor: &Corridor) -> Steering {
    let (body, mut steering) = (walker.body(), corridor.steering);
    let may_turn = corridor.exit.is_some() && steering.remaining.is_none() && below_hips(body) > 0.0;
    let corner = may_turn.then(|| Corner::find(corridor, walker.position(), body.leg_length())).flatten();
    if let Some(left) = corner.and_then(|corner| corner.until_turn_about(body.leg_length())) {
        let left = left + RUN_OUT * body.leg_length();
        let speed = (2.0 * TURN_BRAKING * walker.settings().gravity * left).sqrt();
        (steering.velocity, steering.remaining) = (steering.velocity.clamp_length_max(speed), Some(left));
    }
    steering
}

pub(super) fn set_max_slope(walker: &mut Walker, max_slope: Option<f32>) -> Result<(), GaitError> {
    if max_slope == walker.settings().max_slope {
        return Ok(());
    }
    let mut settings = walker.settings().clone();
    settings.max_slope = max_slope;
    walker.set_settings(&settings)
}
