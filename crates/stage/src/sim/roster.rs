//! Who is on a stage: characters, and actors that come and go.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_actor::{
    Actor, Errand, FlightSettings, LimbGoal, Mover, MoverError, MoverKind, Routine, Scratch,
};
use legwork_autorig::Character;
use legwork_gait::GaitSettings;
use legwork_nav::{NavVolume, Spot};
use legwork_posture::Solver;
use legwork_skeleton::Frame;
use legwork_surface::Level;

use super::member::{Outfit, Shown};
use super::script::{Terrain, pacing_gravity, seed_for};
use super::trip::{Briefing, Trip, Way};
use super::{ActorId, Member, Order, Stage};
use crate::error::{Error, Result};
use crate::load::{Assets, Role};

/// An actor that is to be [added](Stage::add).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entrance {
    /// Its name in the outputs, which with the scene's seed also decides its random choices.
    pub name: String,
    /// The name of a character that the stage has.
    pub character: String,
    /// It starts on the nearest ground to this point of the level's space, or in the nearest air.
    pub at: Vec3,
    /// Which way it faces if it has no trip. By default +Z.
    pub heading: Vec3,
    /// By default a gait.
    pub mover: MoverKind,
    /// What it plays, made with its character's [solver](Stage::solver).
    pub routine: Option<Arc<Routine>>,
    /// How far into its loops it begins, from 0 to 1.
    pub phase: f64,
    /// With none it stands, hovers, or goes where its clips take it.
    pub trip: Option<Trip>,
    /// What its limbs look at and reach for.
    pub goals: Vec<LimbGoal>,
    /// If set it is emitted: it stays unseen for this many seconds, and then until there is room at its place.
    pub wait: Option<f32>,
}

impl Entrance {
    /// One that stands on a gait.
    pub fn new(name: impl Into<String>, character: impl Into<String>, at: Vec3) -> Self {
        let (name, character, (routine, phase, trip, goals, wait)) =
            (name.into(), character.into(), Default::default());
        Self {
            name,
            character,
            at,
            heading: Vec3::Z,
            mover: MoverKind::Gait,
            routine,
            phase,
            trip,
            goals,
            wait,
        }
    }
}

/// All that a member is made from, whether a scene or a host asks for it.
pub(super) struct Recruit<'a> {
    pub id: ActorId,
    pub name: String,
    pub role: Arc<Role>,
    pub outfit: Outfit,
    pub nav: Option<Arc<NavVolume>>,
    pub spot: Spot,
    /// Of one with no errand.
    pub turn: Quat,
    pub errand: Option<Errand>,
    pub goals: &'a [LimbGoal],
    pub is_waiting: bool,
}

impl Outfit {
    /// With the settings that suit a scene's gravity.
    pub(super) fn new(character: &str, mover: MoverKind, assets: &Assets) -> Self {
        let (mut gait, mut flight) = (GaitSettings::default(), FlightSettings::default());
        (gait.gravity, flight.gravity) = (pacing_gravity(assets), pacing_gravity(assets));
        let (routine, phase, chased, fleeing, rules, spell) = Default::default();
        let (character, origin) = (character.into(), assets.level.origin().as_vec3());
        Self {
            character,
            mover,
            gait,
            flight,
            routine,
            phase,
            pace: 1.0,
            chased,
            fleeing,
            rules,
            spell,
            origin,
        }
    }
}

impl Recruit<'_> {
    /// `mover` is that of its outfit.
    pub fn enter(self, mover: &Mover, assets: &Assets, scratch: &mut Scratch) -> Result<Member, MoverError> {
        let Self { id, name, role, outfit, nav, spot, turn, errand, goals, is_waiting } = self;
        let (world, seed) = (super::world(&assets.level, &nav), seed_for(assets, "actor", &name));
        let is_sent = errand.is_some();
        let mut actor = match (mover, errand) {
            (Mover::Clips { routine, phase }, None) => {
                Actor::playing(routine.clone(), Frame::new(spot.point, turn), *phase, seed, &world, scratch)
            }
            (_, errand) => {
                let errand = errand.unwrap_or_else(|| Errand::visit(Vec::new(), 0.0));
                Actor::with_mover(mover, errand, spot, seed, &world, scratch)?
            }
        };
        actor.set_gravity(pacing_gravity(assets));
        let is_free = !is_sent && mover.kind() == MoverKind::Clips;
        if !is_sent && !is_free && turn != Quat::IDENTITY {
            actor.teleport(&world, spot.point, turn * Vec3::Z, scratch)?;
        }
        let overlay = outfit.routine.as_ref().filter(|_| mover.kind() != MoverKind::Clips);
        overlay.inspect(|&routine| _ = actor.play(routine.clone(), outfit.phase));
        if !goals.is_empty() {
            actor.goals_mut().extend(goals);
        }
        // So that they show in its first frame.
        if overlay.is_some() || !goals.is_empty() {
            actor.step(&world, 0.0, scratch);
        }
        let (report, mut shown) = (actor.report(), Shown::at_rest(&role, &actor));
        shown.condition[0].is_sent = is_sent;
        let (tempo, outfit, is_steered) = (outfit.pace, Box::new(outfit), !is_free);
        Ok(Member {
            id,
            name,
            role,
            actor,
            outfit,
            nav,
            is_steered,
            is_waiting,
            tempo,
            report,
            ragdoll: None,
            take: None,
            shown,
        })
    }
}

impl Stage {
    /// Makes a character available to [`Self::add`], at the size that it has.
    ///
    /// # Errors
    /// If the name is taken, or its legs are not from 0.001 to 1000 m long.
    pub fn add_character(&mut self, name: &str, character: Character) -> Result<()> {
        if self.assets.roles.contains_key(name) {
            return Err(Error::new(format_args!("there is already a character named `{name}`")));
        }
        let walks = !character.rig.legs().is_empty();
        self.assets.roles.insert(name.into(), Arc::new(Role::new(character, walks)?));
        Ok(())
    }

    /// The solver of a character, which a routine for it is made with.
    pub fn solver(&self, character: &str) -> Option<&Arc<Solver>> {
        self.assets.roles.get(character).map(|role| &role.solver)
    }

    /// Adds an actor after all the others, which shows from the next step. The first of a size that needs a
    /// nav volume bakes it, on the calling thread.
    ///
    /// # Errors
    /// If the stage has no such character, or it cannot have that mover or trip, or there is no place for it.
    pub fn add(&mut self, entrance: Entrance) -> Result<ActorId> {
        let Entrance { name, character, at, heading, mover, routine, phase, trip, goals, wait } = entrance;
        let role = self.assets.roles.get(&character).cloned().ok_or_else(|| {
            Error::new(format_args!("there is no character named `{character}`"))
                .with_choices(&character, self.assets.roles.keys().map(String::as_str))
        })?;
        if !(at.is_finite() && heading.is_finite() && phase.is_finite() && wait.is_none_or(f32::is_finite)) {
            return Err(super::order::not_finite());
        }
        routine.iter().try_for_each(|routine| role.check_routine(routine))?;
        let mut outfit = Outfit { routine, phase, ..Outfit::new(&character, mover, &self.assets) };
        let (mover, only_plays) = (outfit.to_mover(&role)?, mover == MoverKind::Clips && trip.is_none());
        let nav = (!only_plays).then(|| self.bakes.obtain(&self.assets, &role, mover.kind())).transpose()?;
        let spot = place(at, (&role, &mover), trip.as_ref(), &self.assets.level, nav.as_deref())?;

        let world = super::world(&self.assets.level, &nav);
        let brief = |trip: &Trip| {
            if let Way::Flee { actor, .. } = trip.way {
                self.index_of(actor)?;
            }
            let chased = if let Way::Chase { actor, .. } = trip.way { self.actor(actor) } else { None };
            let chased = chased.map(|chased| (&*chased.role, chased.spot()));
            Briefing::new(trip, (&role, &mover), &[spot.point], chased, &world)
        };
        let briefing = trip.as_ref().map(brief).transpose()?;
        let errand = briefing.as_ref().map(|briefing| briefing.errand(0, 1.0, &world));
        outfit.chased = briefing.as_ref().and_then(Briefing::chased);
        outfit.fleeing = briefing.as_ref().and_then(|briefing| briefing.fleeing(1.0, &world));
        let (id, turn) = (ActorId(self.next_id), Quat::from_rotation_y(libm::atan2f(heading.x, heading.z)));
        let (goals, is_waiting) = (&goals[..], wait.is_some());
        let recruit = Recruit { id, name, role, outfit, nav, spot, turn, errand, goals, is_waiting };
        let member = recruit.enter(&mover, &self.assets, &mut self.workers.bench().stepping);
        self.members.push(member.map_err(Error::new)?);
        self.next_id += 1;
        briefing.inspect(|briefing| self.direction.take_in(briefing));
        self.queue(wait.map(|wait| (self.clock + f64::from(wait), id, spot)).into_iter().collect());
        Ok(id)
    }

    /// Takes an actor off the stage. Those after it move up one place in [`Self::actors`], and any that chase it stop.
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn remove(&mut self, id: ActorId) -> Result<()> {
        let mut member = self.members.remove(self.index_of(id)?);
        self.ragdolls.iter_mut().for_each(|ragdolls| ragdolls.free(&mut member));
        member.shown.digest.feed(&mut self.retired);
        if self.direction.forget(id) {
            let chasers = self.members.iter().filter(|other| other.outfit.chased == Some(id));
            self.order_all(&chasers.map(Member::id).collect::<Vec<_>>(), &Order::Stop);
        }
        Ok(())
    }

    /// The actor with this id, unless it has been removed.
    pub fn actor(&self, id: ActorId) -> Option<&Member> {
        super::find(&self.members, id).map(|index| &self.members[index])
    }

    /// The id of the first actor with this name.
    pub fn find(&self, name: &str) -> Option<ActorId> {
        self.members.iter().find(|member| member.name == name).map(Member::id)
    }

    pub(super) fn index_of(&self, id: ActorId) -> Result<usize> {
        super::find(&self.members, id).ok_or_else(|| Error::new("the stage has no such actor"))
    }
}

/// The nearest place to `at` that a body can start from. With no `nav` it only plays.
pub(super) fn place(
    at: Vec3,
    (role, mover): (&Role, &Mover),
    trip: Option<&Trip>,
    level: &Level,
    nav: Option<&NavVolume>,
) -> Result<Spot> {
    match nav {
        None => Ok(Spot::new(Terrain::of(level, role).nearest(at), Vec3::Y)),
        // It finds the nearest air by itself.
        Some(_) if mover.kind() == MoverKind::Flight => Ok(Spot::new(at, Vec3::Y)),
        Some(nav) => nav
            .snap(level, &Trip::agent(trip, mover), at)
            .ok_or_else(|| Error::new(MoverError::NowhereToStand)),
    }
}
