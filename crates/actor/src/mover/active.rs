//! The mover that has a body now, with whatever clips play above it.

mod carried;

use std::sync::Arc;

use glam::Vec3;
use legwork_crowd::Presence;
use legwork_footing::Ground;
use legwork_gait::{FootState, Place, Refusal, Walker};
use legwork_motion::Playhead;
use legwork_nav::{Agent, Spot};
use legwork_posture::{Posture, Solver, prefetch};
use legwork_skeleton::Frame;
use legwork_surface::{Patch, Surface};

use super::clips::Steered;
use super::flight::Flier;
use super::matched::Matched;
use super::{Abilities, Circumstances, Corridor, Leap, Mover, MoverError, MoverKind, clips, flight, gait};
use crate::crowd::Outline;
use crate::foot::feet;
use crate::overlay::Overlay;
use crate::riding::Carrier;
use crate::{Player, Routine, Scratch, World};

/// The share of its clearance that a flier keeps from others: its wings may pass over theirs.
const WING_ROOM: f32 = 0.8;

/// What a mover starts from, when it takes a body over from another.
pub(crate) struct Handover<'a> {
    pub root: Frame,
    pub posture: &'a Posture,
    pub velocity: Vec3,
    /// Each planted sole is laid flat on its footprint.
    pub feet: Vec<FootState>,
    pub is_airborne: bool,
    /// The length of the last frame.
    pub dt: f32,
}

#[derive(Clone, Debug)]
enum Engine {
    /// With the `max_slope` of its own settings, for an errand that sets none.
    Gait(Box<Walker>, Option<f32>),
    Clips(Box<Player>),
    Moves(Box<Matched>),
    Flight(Box<Flier>),
}

#[derive(Clone, Debug)]
pub(crate) struct Active {
    engine: Engine,
    /// Never with clips, which play on the whole body.
    overlay: Option<Box<Overlay>>,
    /// It has the body in place of the engine, which stands where it will end.
    leap: Option<Box<Leap>>,
    /// What it stands on, if that can move.
    carrier: Option<Box<Carrier>>,
    /// In metres a second: over its ground, and that of its ground.
    pub velocity: Vec3,
    pub drift: Vec3,
}

impl Active {
    fn of(engine: Engine) -> Self {
        Self { engine, overlay: None, leap: None, carrier: None, velocity: Vec3::ZERO, drift: Vec3::ZERO }
    }

    /// A mover at rest on `spot`, or in the air nearest to it. `max_slope` is the errand's.
    pub fn new(
        mover: &Mover,
        (spot, max_slope): (Spot, Option<f32>),
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, MoverError> {
        let engine = match mover {
            Mover::Gait { body, settings } => {
                let (own, mut settings) = (settings.max_slope, settings.clone());
                settings.max_slope = max_slope.or(own);
                let place = Place::new(spot.point, spot.normal, Vec3::Z);
                Engine::Gait(Box::new(Walker::new(body.clone(), &settings, world.level, place, seed)?), own)
            }
            Mover::Clips { .. } | Mover::Moves { .. } if !spot.point.is_finite() => {
                return Err(MoverError::NowhereToStand);
            }
            Mover::Clips { routine, phase } => {
                let (root, ground) = (clips::root_at(spot.point, Vec3::Z), Ground::Surface(world.level));
                Engine::Clips(Box::new(Player::new(routine.clone(), root, *phase, ground, scratch)))
            }
            Mover::Moves { repertoire } => Engine::Moves(Box::new(Matched::new(
                repertoire.clone(),
                clips::root_at(spot.point, Vec3::Z),
                seed,
            ))),
            Mover::Flight { airframe, settings } => {
                Engine::Flight(Box::new(Flier::new(airframe.clone(), settings, spot.point, seed, world)?))
            }
        };
        Ok(Self::of(engine))
    }

    pub fn playing(player: Player) -> Self {
        Self::of(Engine::Clips(Box::new(player)))
    }

    /// Puts it at rest on `spot`, or in the air nearest to it. `is_steered` tells whether it is on an errand.
    pub fn stand(
        &mut self,
        (spot, heading): (Spot, Vec3),
        is_steered: bool,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        match &mut self.engine {
            Engine::Gait(walker, _) => {
                walker.teleport(world.level, Place::new(spot.point, spot.normal, heading))?
            }
            Engine::Clips(player) => player.stand(clips::root_at(spot.point, heading)),
            Engine::Moves(matched) => matched.stand(clips::root_at(spot.point, heading)),
            Engine::Flight(flier) => flier.hover_at(world.level, spot.point, heading)?,
        }
        (self.velocity, self.drift, self.leap, self.carrier) = Default::default();
        self.overlay.iter_mut().for_each(|overlay| overlay.rest());
        self.step(world, is_steered.then(Corridor::default).as_ref(), 0.0, scratch);
        Ok(())
    }

    /// Goes on from where another mover has the body.
    pub fn take_over(
        &mut self,
        from: &Handover,
        is_steered: bool,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        let level = world.level;
        match &mut self.engine {
            Engine::Gait(walker, _) => walker.resume(level, from.root, from.velocity, &from.feet, from.dt)?,
            Engine::Clips(player) => {
                let root = clips::root_under(level, from.root, player.solver())?;
                player.resume(level, root, is_steered.then_some((from.velocity, &from.feet)), scratch);
            }
            Engine::Moves(matched) => {
                let root = clips::root_under(level, from.root, matched.solver())?;
                matched.resume(level, root, from.velocity, &from.feet);
            }
            Engine::Flight(flier) => flier.take_over(level, from)?,
        }
        (self.velocity, self.leap, self.carrier) = (from.velocity, None, None);
        self.step(world, is_steered.then(Corridor::default).as_ref(), 0.0, scratch);
        Ok(())
    }

    /// Lets a leap have the body, which has been aimed for this mover.
    pub fn begin_leap(&mut self, leap: Leap, world: &World, scratch: &mut Scratch) {
        (self.velocity, self.drift, self.carrier) = (leap.velocity(), Vec3::ZERO, None);
        self.leap = Some(Box::new(leap));
        self.step(world, None, 0.0, scratch);
    }

    /// Moves the landing of its leap to a spot nearby.
    pub fn aim_leap(&mut self, spot: Spot, own: Circumstances, world: &World, scratch: &mut Scratch) {
        if let Some(mut leap) = self.leap.take() {
            // With no such spot it lands where it would have.
            _ = leap.aim(self, spot, own, world, scratch);
            self.begin_leap(*leap, world, scratch);
        }
    }

    /// The engine must then be stood, or take the body over.
    pub fn end_leap(&mut self) -> Option<Box<Leap>> {
        self.leap.take()
    }

    pub fn leap(&self) -> Option<&Leap> {
        self.leap.as_deref()
    }

    /// Keeps what outlasts a change of mover: the place in a routine, and on a gait the legs that are lost.
    pub fn inherit(&mut self, before: &Self, lost_legs: &[usize]) {
        let playing = before.playing_now();
        match (&mut self.engine, playing) {
            (Engine::Clips(player), Some((routine, playhead))) if Arc::ptr_eq(routine, player.routine()) => {
                player.playhead_mut().clone_from(playhead);
            }
            (Engine::Clips(_), _) | (_, None) => {}
            (_, Some((routine, playhead))) => _ = self.play(routine.clone(), playhead.clone()),
        }
        if let Engine::Gait(walker, _) = &mut self.engine {
            lost_legs.iter().for_each(|&leg| _ = walker.lose_leg(leg));
        }
    }

    /// Runs on by `dt` seconds, and tells if it could not go as it was steered. With no corridor it has no errand.
    pub fn step(
        &mut self,
        world: &World,
        corridor: Option<&Corridor>,
        dt: f32,
        scratch: &mut Scratch,
    ) -> Option<Refusal> {
        if let Some(mut leap) = self.leap.take() {
            leap.step(self.solver(), world.level, dt);
            self.overlay.iter_mut().for_each(|overlay| overlay.step(&leap.posture, true, dt, scratch));
            (self.velocity, self.leap) = (leap.velocity(), Some(leap));
            return None;
        }
        let (start, can_ride) = (self.root().position, world.level.revision() > 0 && self.flier().is_none());
        let drift = if can_ride { self.ride(corridor.is_some(), world, dt) } else { Vec3::ZERO };
        let steered = || corridor.copied().unwrap_or_default();
        let (velocity, refusal) = match &mut self.engine {
            Engine::Gait(walker, _) => {
                let (steering, fences) = (gait::steering(walker, &steered()), steered().fences);
                let outcome = walker.step_within(world.level, &steering, fences, dt);
                (outcome.unwrap_or_default(), outcome.err())
            }
            Engine::Clips(player) => {
                let refusal =
                    corridor.and_then(|it| clips::step(&mut **player, world.level, it, dt, scratch));
                if corridor.is_none() {
                    player.step(Ground::Surface(world.level), dt, scratch);
                }
                ((player.root().position - start) / dt - drift, refusal)
            }
            Engine::Moves(matched) => {
                let refusal = clips::step(&mut **matched, world.level, &steered(), dt, scratch);
                ((matched.root().position - start) / dt - drift, refusal)
            }
            Engine::Flight(flier) => {
                let refusal = flier.step(world.level, &steered(), dt);
                (flier.velocity, refusal)
            }
        };
        if dt > 0.0 {
            self.velocity = velocity;
        }
        if can_ride {
            self.note_carrier(world);
        }
        match (&mut self.overlay, &self.engine) {
            (Some(overlay), Engine::Gait(walker, _)) => {
                overlay.step(
                    walker.posture(),
                    walker.feet().next().is_some_and(|foot| foot.planted),
                    dt,
                    scratch,
                );
            }
            (Some(overlay), Engine::Moves(matched)) => {
                let is_planted =
                    feet(matched.solver()).next().is_some_and(|foot| foot.is_planted(&matched.posture));
                overlay.step(&matched.posture, is_planted, dt, scratch);
            }
            // Legs that fly take no steps, so a walk dies down as it does over legs that stand.
            (Some(overlay), Engine::Flight(flier)) => overlay.step(&flier.posture, true, dt, scratch),
            _ => {}
        }
        refusal
    }

    /// Plays a routine from a place in it: as the mover, or on what the mover leaves free.
    pub fn play(&mut self, routine: Arc<Routine>, playhead: Playhead) -> &mut Playhead {
        let overlay = match &mut self.engine {
            Engine::Clips(player) => return player.replace_routine(routine, playhead),
            Engine::Gait(walker, _) => Overlay::new(routine, playhead, walker.posture(), &[]),
            Engine::Moves(matched) => Overlay::new(routine, playhead, &matched.posture, &[]),
            Engine::Flight(flier) => Overlay::new(routine, playhead, &flier.posture, &flight::LIMBS),
        };
        &mut self.overlay.insert(Box::new(overlay)).playhead
    }

    fn playing_now(&self) -> Option<(&Arc<Routine>, &Playhead)> {
        match &self.engine {
            Engine::Clips(player) => Some((player.routine(), player.playhead())),
            _ => self.overlay.as_ref().map(|overlay| (&overlay.routine, &overlay.playhead)),
        }
    }

    pub fn playhead_mut(&mut self) -> Option<&mut Playhead> {
        match &mut self.engine {
            Engine::Clips(player) => Some(player.playhead_mut()),
            _ => self.overlay.as_mut().map(|overlay| &mut overlay.playhead),
        }
    }

    /// Keeps a gait's feet to an errand's `max_slope`. Other movers leave that to the path.
    pub fn set_max_slope(&mut self, max_slope: Option<f32>) -> Result<(), MoverError> {
        match &mut self.engine {
            Engine::Gait(walker, own) => Ok(gait::set_max_slope(walker, max_slope.or(*own))?),
            _ => Ok(()),
        }
    }

    pub fn agent(&self, max_slope: Option<f32>) -> Agent {
        match &self.engine {
            Engine::Gait(walker, _) => gait::agent(walker.body(), max_slope),
            Engine::Clips(_) | Engine::Moves(_) => clips::agent(self.solver(), max_slope),
            Engine::Flight(flier) => flight::agent(flier.clearance()),
        }
    }

    pub fn abilities(&self) -> Abilities<'_> {
        let own = match &self.engine {
            Engine::Gait(walker, _) => gait::abilities(walker, self.velocity),
            Engine::Clips(player) => {
                let walk = player.cadence().map(|cadence| (cadence.velocity.length(), cadence.share > 0.0));
                clips::abilities(&**player, walk.unwrap_or_default(), self.velocity)
            }
            Engine::Moves(matched) => {
                clips::abilities(&**matched, (matched.usual_speed(), true), self.velocity)
            }
            Engine::Flight(flier) => flier.abilities(),
        };
        self.leap().map_or(own, |leap| Abilities {
            lead: leap.hips(),
            root: leap.root(),
            is_steerable: false,
            ..own
        })
    }

    /// How others see a body of this outline.
    pub fn presence(&self, outline: &Outline) -> Presence {
        let mut presence = outline.at(self.root(), self.velocity);
        if let Some(leap) = self.leap().filter(|leap| !leap.has_landed()) {
            // It cannot swerve, so it claims all the way to where it will land.
            let end = leap.spot().map_or(presence.centre(), |spot| spot.point + spot.normal * presence.core);
            presence.radius = presence.extent();
            (presence.axis, presence.velocity) = ([presence.centre(), end], Vec3::ZERO);
            presence.up = leap.spot().map_or(presence.up, |spot| spot.normal);
        }
        match &self.engine {
            _ if self.leap.is_some() => {}
            // A long body trails along its path, and not straight behind its head.
            Engine::Gait(walker, _) if walker.body().lead() > 0.0 => {
                presence.axis[1] = 2.0 * walker.position() - presence.axis[0];
            }
            Engine::Flight(flier) => {
                // It is met from any side, and tilts as it flies, so it is a ball round all its trunk.
                let diagonal = [presence.axis[0] + presence.up * presence.stature, presence.axis[1]];
                presence.axis = [diagonal[0].midpoint(diagonal[1]); 2];
                presence.core += 0.5 * diagonal[0].distance(diagonal[1]);
                (presence.up, presence.stature) = (Vec3::Y, 0.0);
                presence.radius = presence.radius.max(presence.core).max(WING_ROOM * flier.clearance());
            }
            _ => {}
        }
        presence
    }

    /// What it has cached of the level.
    pub fn patch(&self) -> Option<&Patch> {
        match &self.engine {
            Engine::Gait(walker, _) => Some(walker.patch()),
            Engine::Clips(player) => player.patch(),
            Engine::Moves(matched) => matched.patch(),
            Engine::Flight(_) => None,
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        match &self.engine {
            Engine::Gait(walker, _) => prefetch(&**walker),
            Engine::Clips(player) => prefetch(&**player),
            Engine::Moves(matched) => prefetch(&**matched),
            Engine::Flight(flier) => prefetch(&**flier),
        }
    }

    pub fn prefetch_rest(&self) {
        match &self.engine {
            Engine::Gait(walker, _) => walker.prefetch(),
            Engine::Clips(player) => player.prefetch(),
            Engine::Moves(matched) => matched.prefetch(),
            Engine::Flight(flier) => flier.posture.prefetch(),
        }
    }

    pub fn kind(&self) -> MoverKind {
        match self.engine {
            Engine::Gait(..) => MoverKind::Gait,
            Engine::Clips(_) => MoverKind::Clips,
            Engine::Moves(_) => MoverKind::Moves,
            Engine::Flight(_) => MoverKind::Flight,
        }
    }

    /// The gait that has the body now.
    pub fn walker(&self) -> Option<&Walker> {
        self.next_walker().filter(|_| self.leap.is_none())
    }

    /// The same, or the one that a leap will give it back to.
    pub fn next_walker(&self) -> Option<&Walker> {
        if let Engine::Gait(walker, _) = &self.engine { Some(walker) } else { None }
    }

    pub fn walker_mut(&mut self) -> Option<&mut Walker> {
        if let Engine::Gait(walker, _) = &mut self.engine { Some(walker) } else { None }
    }

    /// The clips that have the body now.
    #[inline]
    pub fn player_mut(&mut self) -> Option<&mut Player> {
        if let (Engine::Clips(player), None) = (&mut self.engine, &self.leap) { Some(player) } else { None }
    }

    pub fn flier(&self) -> Option<&Flier> {
        if let Engine::Flight(flier) = &self.engine { Some(flier) } else { None }
    }

    pub fn flier_mut(&mut self) -> Option<&mut Flier> {
        if let Engine::Flight(flier) = &mut self.engine { Some(flier) } else { None }
    }

    pub fn solver(&self) -> &Arc<Solver> {
        match &self.engine {
            Engine::Gait(walker, _) => walker.body().solver(),
            Engine::Clips(player) => player.solver(),
            Engine::Moves(matched) => matched.solver(),
            Engine::Flight(flier) => flier.airframe.solver(),
        }
    }

    pub fn root(&self) -> Frame {
        if let Some(leap) = &self.leap {
            return leap.root();
        }
        match &self.engine {
            Engine::Gait(walker, _) => walker.root(),
            Engine::Clips(player) => player.root(),
            Engine::Moves(matched) => matched.root(),
            Engine::Flight(flier) => flier.root(),
        }
    }

    pub fn posture(&self) -> &Posture {
        if let (Some(leap), None) = (&self.leap, &self.overlay) {
            return &leap.posture;
        }
        match (&self.overlay, &self.engine) {
            (Some(overlay), _) => &overlay.posture,
            (_, Engine::Gait(walker, _)) => walker.posture(),
            (_, Engine::Clips(player)) => player.posture(),
            (_, Engine::Moves(matched)) => &matched.posture,
            (_, Engine::Flight(flier)) => &flier.posture,
        }
    }
}
