//! The stage as a resource, and its step.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use legwork_stage::{ActorId, Baked, Detail, Event, Member, MoverKind, Stage, Template};

use crate::convert::Origin;
use crate::host;
use crate::jobs::{Attempt, Halt, Job};
use crate::level::Parts;
use crate::{Arrived, Blocked, Footfall, Happened, Puppet, Refused};

/// The one stage that all actors share. Components and commands change it, and so does [`Self::set_detail`].
#[derive(Resource)]
pub struct Legwork {
    pub(crate) stage: Option<Stage>,
    /// Whether a scene gives the stage, or will once it has loaded.
    pub(crate) has_scene: bool,
    pub(crate) parts: Parts,
    pub(crate) bakery: Bakery,
    pub(crate) roster: Roster,
    interpolates: bool,
}

impl Legwork {
    pub(crate) fn new(interpolates: bool) -> Self {
        let (stage, has_scene, parts, bakery, roster) = default();
        Self { stage, has_scene, parts, bakery, roster, interpolates }
    }

    /// There is none until the level has loaded and an actor needs it. Its vectors are those of legwork's glam.
    pub fn stage(&self) -> Option<&Stage> {
        self.stage.as_ref()
    }

    /// An entity's status, rig, path and planted feet, once it is on the stage.
    pub fn actor(&self, entity: Entity) -> Option<&Member> {
        self.stage.as_ref()?.actor(self.roster.id(entity)?)
    }

    /// The entity of an actor of the stage.
    pub fn entity(&self, id: ActorId) -> Option<Entity> {
        self.roster.entities.get(&id).copied()
    }

    /// Steps actors less often the further they are beyond `near` metres from these places in the world, and at most
    /// `budget` of them in a step: see [`Stage::set_detail`]. Call it in every frame, since it does nothing until there
    /// is a stage. An infinite `near` with no budget gives all their full detail back.
    pub fn set_detail(
        &mut self,
        viewpoints: &[Vec3],
        near: f32,
        budget: Option<u32>,
    ) -> legwork_stage::Result<()> {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let origin = Origin::of(stage);
        let mut detail = Detail::new(viewpoints.iter().map(|&point| origin.in_level(point)), near);
        detail.budget = budget;
        stage.set_detail(Some(detail))
    }

    /// Drops the stage, and all that only held for it.
    pub(crate) fn close(&mut self) {
        *self = Self { has_scene: self.has_scene, ..Self::new(self.interpolates) };
    }

    /// How far from the step before the last to the last actors are drawn.
    pub(crate) fn share(&self, time: &Time<Fixed>) -> f32 {
        if self.interpolates { time.overstep_fraction().min(1.0) } else { 1.0 }
    }
}

/// Which entity is which actor.
#[derive(Default)]
pub(crate) struct Roster {
    ids: EntityHashMap<ActorId>,
    entities: BTreeMap<ActorId, Entity>,
    /// How many have ever entered.
    pub entrances: u64,
}

impl Roster {
    pub fn id(&self, entity: Entity) -> Option<ActorId> {
        self.ids.get(&entity).copied()
    }

    pub fn insert(&mut self, entity: Entity, id: ActorId) {
        self.ids.insert(entity, id);
        self.entities.insert(id, entity);
        self.entrances += 1;
    }

    /// Takes an entity's actor off the stage, if it has one.
    pub fn remove(&mut self, entity: Entity, stage: &mut Stage) {
        if let Some(id) = self.ids.remove(&entity) {
            self.entities.remove(&id);
            _ = stage.remove(id);
        }
    }
}

/// Bakes nav volumes off the frame. It makes one at a time, because the next body may well be served by that.
#[derive(Default)]
pub(crate) struct Bakery {
    job: Option<Job<Baked>>,
    /// The leg length of the bake in hand, and those of bakes that have failed.
    size: f32,
    failures: Vec<(f32, String)>,
}

impl Bakery {
    /// Succeeds once the stage has the volume that a body needs for this mover.
    pub fn provide(&mut self, stage: &mut Stage, template: &Template, mover: MoverKind) -> Attempt<()> {
        match Job::take(&mut self.job) {
            Ok(baked) => stage.add_bake(baked),
            Err(Halt::Refused(cause)) => self.failures.push((self.size, cause)),
            Err(Halt::Waiting) => {}
        }
        let Some(bake) = stage.missing_bake(template, mover) else { return Ok(()) };
        if let Some((_, cause)) = self.failures.iter().find(|failure| failure.0 == bake.leg_length()) {
            return Err(Halt::Refused(cause.clone()));
        }
        if self.job.is_none() {
            (self.size, self.job) = (bake.leg_length(), Some(Job::start(|| bake.run())));
        }
        Err(Halt::Waiting)
    }

    /// A level that has lost a part may be small enough now.
    pub fn forget_failures(&mut self) {
        self.failures.clear();
    }
}

pub(crate) fn remove_member(removal: On<Remove, crate::Actor>, mut legwork: ResMut<Legwork>) {
    if let Legwork { stage: Some(stage), roster, .. } = &mut *legwork {
        roster.remove(removal.entity, stage);
    }
}

#[derive(SystemParam)]
pub(crate) struct Outbox<'w> {
    footfalls: MessageWriter<'w, Footfall>,
    arrivals: MessageWriter<'w, Arrived>,
    blockages: MessageWriter<'w, Blocked>,
    refusals: MessageWriter<'w, Refused>,
    others: MessageWriter<'w, Happened>,
}

pub(crate) fn step(
    mut legwork: ResMut<Legwork>,
    time: Res<Time<Fixed>>,
    mut puppets: Query<&mut Puppet>,
    mut outbox: Outbox,
) {
    let Legwork { stage: Some(stage), has_scene, roster, .. } = &mut *legwork else { return };
    if *has_scene {
        // A `Duration` cannot hold a thirtieth of a second, and the scene's digest needs its very step.
        stage.step();
    } else {
        stage.step_by(time.timestep().as_secs_f32());
    }
    stage.take_notices().into_iter().for_each(host::log);
    let (stage, origin) = (&*stage, Origin::of(stage));
    puppets.par_iter_mut().for_each(|mut puppet| {
        if let Some(member) = stage.actor(puppet.id()) {
            puppet.capture(member, origin);
        }
    });
    for (id, event) in stage.events() {
        let Some((&actor, member)) = roster.entities.get(&id).zip(stage.actor(id)) else { continue };
        match event {
            Event::Footfall(leg) => {
                let at = |foot| Footfall { actor, leg, position: origin.in_world(foot) };
                outbox.footfalls.write_batch(member.foot(leg).map(at));
            }
            Event::Arrived => _ = outbox.arrivals.write(Arrived { actor }),
            Event::Blocked(cause) => _ = outbox.blockages.write(Blocked { actor, cause }),
            // The stage has a notice of it, which has been logged.
            Event::Refused(cause) => _ = outbox.refusals.write(Refused { entity: actor, cause }),
            event => _ = outbox.others.write(Happened { actor, event }),
        }
    }
}
