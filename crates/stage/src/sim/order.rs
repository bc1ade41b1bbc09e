//! What an actor on a stage can be told.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Facing, FlightSettings, MoverKind, Routine};
use legwork_gait::GaitSettings;
use legwork_ragdoll::Physicalize;

use super::member::Member;
use super::ragdoll::Ragdolls;
use super::trip::{Briefing, Trip, Way};
use super::{ActorId, Stage};
use crate::error::{Error, Result};

/// Any order works with any mover, in any frame. Points are in the level's space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Order {
    /// Sends it somewhere else, without breaking its stride.
    Go(Trip),
    /// Changes the speed of its trip, in metres a second. At zero it waits.
    Speed(f32),
    /// Changes which way it faces. One with no trip stops, and turns on the spot.
    Face(Facing),
    /// Ends its trip: it stands or hovers as soon as it can.
    Stop,
    /// Takes its trip away. Clips then go where they take it, and any other mover stops.
    Release,
    /// Puts it at once on the nearest surface, or in the nearest air, and beside anyone who is there. One that is
    /// limp is whole again.
    Teleport {
        /// Where to.
        point: Vec3,
        /// By default, the way that it faces now.
        heading: Option<Vec3>,
    },
    /// Lets go of a wall or a ceiling: it falls, rights itself, lands, and goes on with its trip. Nothing happens
    /// to one that rests on the ground.
    LetGo,
    /// Gives its body to another mover, with no pop. Flight begins with a take-off, and ends with a landing.
    Mover(MoverKind),
    /// Plays other layers: on the whole body if clips move it, and otherwise on what its mover leaves free.
    /// The routine's mix is made with its [solver](Member::solver).
    Play(Arc<Routine>),
    /// How it steps, now or when it is next on a gait.
    Gait(GaitSettings),
    /// How it flies, now or when it next takes off.
    Flight(FlightSettings),
    /// Folds a leg away for good, by its index among the rig's legs. It must be on a gait.
    LoseLeg(usize),
    /// Lets physics take its body or some limbs, after one more step, which gives their speed. What is limp
    /// already stays so.
    GoLimp(Physicalize),
    /// Blends all that is limp back over this many seconds. One that has fallen gets up where it lies.
    GetUp(f32),
}

impl Stage {
    /// Gives an order, which shows from the next step. The first that needs a nav volume for a size of
    /// body bakes it, on the calling thread.
    ///
    /// # Errors
    /// If there is no such actor, or it cannot obey. It is then as it was.
    pub fn order(&mut self, id: ActorId, order: Order) -> Result<()> {
        self.order_all(&[id], &order).pop().map_or(Ok(()), |(_, refusal)| Err(refusal))
    }

    /// Gives many actors one order, and lists those that refuse it. Actors of one character and mover that are
    /// sent together share their searches, take a lane each of a guide, and spread out round whom they chase.
    pub fn order_all(&mut self, ids: &[ActorId], order: &Order) -> Vec<(ActorId, Error)> {
        let (mut refusals, mut indices) = (Vec::new(), Vec::new());
        for &id in ids {
            match self.index_of(id).and_then(|index| self.equip(index, order).map(|()| index)) {
                Ok(index) => indices.push(index),
                Err(refusal) => refusals.push((id, refusal)),
            }
        }
        if let &Order::Teleport { point, heading } = order {
            let mut arrivals = self.arrivals(&indices);
            for index in indices {
                let outcome = self.teleport(index, (point, heading), &mut arrivals);
                refusals.extend(outcome.err().map(|refusal| (self.members[index].id, refusal)));
            }
            return refusals;
        }
        while let Some(&first) = indices.first() {
            let party: Vec<usize>;
            (party, indices) =
                indices.iter().partition(|&&index| self.members[index].goes_with(&self.members[first]));
            let briefing = if let Order::Go(trip) = order { Some(self.brief(&party, trip)) } else { None };
            for (place, index) in party.into_iter().enumerate() {
                let outcome = match &briefing {
                    Some(Ok(briefing)) => self.send(index, briefing, place),
                    Some(Err(refusal)) => Err(Error::new(refusal)),
                    None => self.obey(index, order),
                };
                refusals.extend(outcome.err().map(|refusal| (self.members[index].id, refusal)));
            }
        }
        refusals
    }

    /// Sees that a member has the nav volume that an order needs.
    fn equip(&mut self, index: usize, order: &Order) -> Result<()> {
        let member = &mut self.members[index];
        if !member.takes_orders() {
            return Err(Error::new("it keeps the poses of the scene's `base`, and takes no orders"));
        }
        let mover = match order {
            Order::Mover(mover) if *mover == member.outfit.mover => return Ok(()),
            Order::Go(_) | Order::Mover(MoverKind::Flight) if member.nav.is_none() => member.outfit.mover,
            // A bake for flight alone may be too coarse for legs.
            Order::Mover(mover) if *mover != MoverKind::Flight => *mover,
            _ => return Ok(()),
        };
        member.nav = Some(self.bakes.obtain(&self.assets, &member.role, mover)?);
        Ok(())
    }

    fn brief(&mut self, party: &[usize], trip: &Trip) -> Result<Briefing> {
        let chased = match trip.way {
            Way::Chase { actor, .. } => {
                let chased = &self.members[self.index_of(actor)?];
                Some((&*chased.role, chased.spot()))
            }
            Way::Flee { actor, .. } => self.index_of(actor).map(|_| None)?,
            _ => None,
        };
        let starts: Vec<Vec3> = party.iter().map(|&index| self.members[index].actor.position()).collect();
        let Member { role, outfit, nav, .. } = &self.members[party[party.len() / 2]];
        let world = super::world(&self.assets.level, nav);
        let briefing = Briefing::new(trip, (role, &outfit.to_mover(role)?), &starts, chased, &world)?;
        self.direction.take_in(&briefing);
        Ok(briefing)
    }

    fn send(&mut self, index: usize, briefing: &Briefing, place: usize) -> Result<()> {
        let member = &mut self.members[index];
        if briefing.chased() == Some(member.id) {
            return Err(Error::new("an actor cannot chase itself"));
        }
        let world = super::world(&self.assets.level, &member.nav);
        let fleeing = briefing.fleeing(member.outfit.pace, &world);
        if fleeing.as_ref().is_some_and(|fleeing| fleeing.threat() == member.id) {
            return Err(Error::new("an actor cannot flee itself"));
        }
        let errand = briefing.errand(place, member.outfit.pace, &world);
        member.actor.send(errand, &world, &mut self.workers.bench().stepping).map_err(Error::new)?;
        (member.outfit.chased, member.outfit.fleeing) = (briefing.chased(), fleeing);
        member.set_out(briefing.has_end);
        Ok(())
    }

    fn obey(&mut self, index: usize, order: &Order) -> Result<()> {
        let (member, scratch) = (&mut self.members[index], &mut self.workers.bench().stepping);
        let nav = member.nav.clone();
        let (world, actor) = (super::world(&self.assets.level, &nav), &mut member.actor);
        match order {
            // These are for a whole party.
            Order::Go(_) | Order::Teleport { .. } => {}
            Order::Speed(speed) if !(speed.is_finite() && *speed >= 0.0) => {
                return Err(Error::new("a speed must be finite, and not below zero"));
            }
            Order::Speed(speed) => {
                let speed = speed * member.outfit.pace;
                actor.set_speed(speed);
                member
                    .outfit
                    .fleeing
                    .iter_mut()
                    .for_each(|it| (it.manner.speed, it.manner.pace) = (speed, None));
            }
            Order::Face(Facing::Fixed(way)) if !way.is_finite() => return Err(not_finite()),
            Order::Face(Facing::Sidle(angle)) if !angle.is_finite() => return Err(not_finite()),
            Order::Face(facing) => {
                if !std::mem::replace(&mut member.is_steered, true) {
                    actor.stop(&world, scratch);
                }
                actor.set_facing(*facing);
                member.outfit.fleeing.iter_mut().for_each(|it| it.manner.facing = *facing);
            }
            Order::Stop => {
                actor.stop(&world, scratch);
                (member.is_steered, member.outfit.chased, member.outfit.fleeing) = (true, None, None);
            }
            Order::Release => {
                actor.release(&world, scratch);
                (member.is_steered, member.outfit.chased, member.outfit.fleeing) = (false, None, None);
            }
            Order::LetGo => actor.let_go(&world, scratch).map_err(Error::new)?,
            Order::Mover(mover) if *mover == member.outfit.mover => {}
            Order::Mover(mover) => member.refit(&world, scratch, |outfit| outfit.mover = *mover)?,
            Order::Play(routine) => {
                member.role.check_routine(routine)?;
                actor.play(routine.clone(), member.outfit.phase);
                member.outfit.routine = Some(routine.clone());
            }
            Order::Gait(settings) => {
                if let Some(walker) = actor.walker_mut() {
                    let mut settings = settings.clone();
                    // Its trip's limit outlasts its gait.
                    settings.max_slope = walker.settings().max_slope.or(settings.max_slope);
                    walker.set_settings(&settings).map_err(Error::new)?;
                }
                member.outfit.gait.clone_from(settings);
            }
            Order::Flight(new)
                if member.outfit.mover == MoverKind::Flight && *new != member.outfit.flight =>
            {
                member.refit(&world, scratch, |outfit| outfit.flight.clone_from(new))?;
            }
            Order::Flight(settings) => member.outfit.flight.clone_from(settings),
            Order::LoseLeg(leg) => {
                let walker = actor.walker_mut().ok_or_else(|| Error::new("only a gait can spare a leg"))?;
                walker.lose_leg(*leg).map_err(Error::new)?;
            }
            Order::GoLimp(how) => {
                let ragdolls = match &mut self.ragdolls {
                    Some(ragdolls) => ragdolls,
                    none => none.insert(Ragdolls::new(&self.assets)?),
                };
                ragdolls.take(member, how)?;
            }
            Order::GetUp(seconds) if !(seconds.is_finite() && *seconds > 0.0) => {
                return Err(Error::new("the time to get up must be finite, and above zero"));
            }
            Order::GetUp(seconds) => {
                if let Some(ragdolls) = &mut self.ragdolls {
                    ragdolls.raise(member, *seconds, &world, scratch)?;
                }
            }
        }
        Ok(())
    }
}

pub(super) fn not_finite() -> Error {
    Error::new("the order holds a number that is not finite")
}
