//! Clips as a mover, whether a routine plays them or a matcher chooses among them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_gait::{Refusal, RefusalReason};
use legwork_nav::Agent;
use legwork_posture::Solver;
use legwork_skeleton::Frame;
use legwork_surface::{Patch, Surface};

use super::gait::{BRAKING, PRECISION, highest_step};
use super::{Abilities, Corridor, Handling, MoverError};
use crate::drive::wall_ahead;
use crate::hull::Hull;
use crate::{Player, Scratch};

/// In radians: the steepest ground that clips are walked on, for the body stays upright.
pub(crate) const STEEPEST: f32 = std::f32::consts::FRAC_PI_4;
/// Clips are taken to be paced for Earth's gravity, in metres a second squared.
const GRAVITY: f32 = 9.81;
/// In leg lengths: the height at which the path is followed. It is below the hips, so that stairs fit under it.
const HEIGHT: f32 = 0.6;
/// In leg lengths: how far ahead a body with no path feels for a wall or a drop, beyond the room to stop.
const FEELER: f32 = 0.5;
/// In leg lengths: how near a wall must be for it to turn along that.
const WALL_RANGE: f32 = 0.45;
/// Held by a wall to under this share of the speed that it is asked for, it refuses.
const WALLED: f32 = 0.5;
/// In seconds: about half the time in which clips stop.
const STOPPING: f32 = 0.4;
/// In leg lengths: how far under a root its ground is looked for.
const GROUND_RANGE: f32 = 0.7;

/// An upright body that a drive moves.
pub(super) trait Steered {
    fn solver(&self) -> &Arc<Solver>;
    fn root(&self) -> Frame;
    fn patch(&self) -> Option<&Patch>;
    /// In metres a second.
    fn speed(&self) -> f32;
    fn steer_within(&mut self, surface: &dyn Surface, corridor: &Corridor, dt: f32, scratch: &mut Scratch);
}

impl Steered for Player {
    fn solver(&self) -> &Arc<Solver> {
        self.routine().mix.solver()
    }

    fn root(&self) -> Frame {
        self.root()
    }

    fn patch(&self) -> Option<&Patch> {
        self.patch()
    }

    fn speed(&self) -> f32 {
        self.speed()
    }

    fn steer_within(&mut self, surface: &dyn Surface, corridor: &Corridor, dt: f32, scratch: &mut Scratch) {
        self.steer_within(surface, corridor, dt, scratch);
    }
}

fn size(solver: &Solver) -> f32 {
    solver.rig().leg_length().unwrap_or(1.0)
}

pub(super) fn agent(solver: &Solver, max_slope: Option<f32>) -> Agent {
    let size = size(solver);
    let mut agent = Agent::for_leg_length(size);
    (agent.least, agent.preferred, agent.width) = (0.4 * size, HEIGHT * size, 0.6 * size);
    agent.max_slope = Some(max_slope.map_or(STEEPEST, |slope| slope.min(STEEPEST)));
    let rig = solver.rig();
    Hull::of(rig).inspect(|hull| hull.fit(&mut agent, 0.0));
    (agent.step, agent.length) = (Some(highest_step(rig)), super::leap::length(rig));
    agent
}

/// An upright root at `point`.
pub(super) fn root_at(point: Vec3, heading: Vec3) -> Frame {
    Frame::new(point, Quat::from_rotation_y(libm::atan2f(heading.x, heading.z)))
}

/// The upright root on the ground under one that another mover has.
pub(super) fn root_under(surface: &dyn Surface, from: Frame, solver: &Solver) -> Result<Frame, MoverError> {
    if (from.rotation * Vec3::Y).y < libm::cosf(STEEPEST) {
        return Err(MoverError::TooSteep);
    }
    let reach = Vec3::Y * (GROUND_RANGE * solver.rig().leg_length().unwrap_or(0.0));
    let ground = surface.cast(from.position + reach, from.position - reach);
    Ok(root_at(ground.map_or(from.position, |hit| hit.point), from.rotation * Vec3::Z))
}

/// Of a body whose clips go at `usual_speed`, if it heeds steering.
pub(super) fn abilities(
    player: &impl Steered,
    (usual_speed, is_steerable): (f32, bool),
    velocity: Vec3,
) -> Abilities<'_> {
    let (size, root) = (size(player.solver()), player.root());
    Abilities {
        size,
        beat: (size / GRAVITY).sqrt(),
        usual_speed,
        braking: BRAKING * GRAVITY,
        precision: PRECISION,
        handling: Handling::Forwards,
        lead: Frame::new(root.position + Vec3::Y * (HEIGHT * size), root.rotation),
        root,
        height: HEIGHT * size,
        velocity,
        is_steerable,
        patch: player.patch(),
    }
}

pub(super) fn step(
    player: &mut impl Steered,
    surface: &dyn Surface,
    corridor: &Corridor,
    dt: f32,
    scratch: &mut Scratch,
) -> Option<Refusal> {
    let (mut steering, asked) = (corridor.steering, corridor.steering.velocity);
    // A path keeps it on its ground. Without one it has to look where it goes, as a gait always does.
    let refusal = corridor.ahead.is_empty().then(|| refusal(player, surface, asked)).flatten();
    if refusal.is_some() {
        steering.velocity = Vec3::ZERO;
    } else if !corridor.is_in_the_open {
        steering.velocity = along_walls(player, surface, asked);
    }
    player.steer_within(surface, &Corridor { steering, ..*corridor }, dt, scratch);
    let is_walled = steering.velocity.length().max(player.speed()) < WALLED * asked.length();
    let wall = player.root().position
        + (asked.normalize_or_zero() * FEELER + Vec3::Y * HEIGHT) * size(player.solver());
    refusal.or(is_walled.then(|| Refusal::new(wall, RefusalReason::NoRoom)))
}

/// The part of a velocity that does not lead into a wall just ahead, as when it cuts a corner or is jostled.
fn along_walls(player: &impl Steered, surface: &dyn Surface, velocity: Vec3) -> Vec3 {
    let size = size(player.solver());
    let surface = &Patch::if_current(player.patch(), surface);
    let wall = wall_ahead(surface, player.root().position, velocity, (WALL_RANGE * size, size));
    wall.map_or(velocity, |wall| velocity.reject_from(wall.normal.with_y(0.0)))
}

fn refusal(player: &impl Steered, surface: &dyn Surface, velocity: Vec3) -> Option<Refusal> {
    let size = size(player.solver());
    let from = player.root().position + Vec3::Y * (HEIGHT * size);
    let ahead = from + velocity.with_y(0.0).try_normalize()? * (FEELER * size + STOPPING * player.speed());
    if surface.cast(from, ahead).is_some() {
        return Some(Refusal::new(ahead, RefusalReason::NoRoom));
    }
    let ground = surface.cast(ahead, ahead - Vec3::Y * (2.0 * HEIGHT * size));
    ground.is_none_or(|hit| !surface.grips(hit.part)).then(|| Refusal::new(ahead, RefusalReason::NoFoothold))
}
