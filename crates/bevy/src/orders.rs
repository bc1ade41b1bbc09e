//! Components and commands, as orders to the stage.

use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use legwork_actor::Routine;
use legwork_stage::{self as stage, ActorId, Facing, MoverKind, Order, Stage, Trip};

use crate::actor::Casting;
use crate::clips::Library;
use crate::convert::{Origin, from_bevy};
use crate::jobs::{Attempt, Halt, explain};
use crate::sim::{Bakery, Roster};
use crate::{Actor, Legwork, Play, Puppet, Refused, Repeat};

/// A new trip is compared with so many of the latest, to find others that it can share searches with.
const RECENT_PARTIES: usize = 16;

/// Sends an actor somewhere, by a path of its own finding. Changing it sends it anew, and removing it stops it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
pub struct Go {
    /// Where to.
    pub way: Way,
    /// In metres a second. By default its mover's own: a stroll, its clips' speed or a cruise.
    pub speed: Option<f32>,
    /// The steepest ground that it walks on, in radians. By default, all that its mover can.
    pub max_slope: Option<f32>,
    /// The longest leap that it makes, in metres. By default, and at 0, it makes none.
    pub leap: f32,
    /// A direction of the world to face. By default, the way that it goes.
    pub facing: Option<Vec3>,
}

/// Where a [`Go`] leads. Points are in the world.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Way {
    /// Goals in order, each at the nearest point of the level or in the nearest air. It stops on the last.
    Visit(Vec<Vec3>),
    /// One goal after another within this many metres.
    Wander(f32),
    /// After another actor. It stands while that is not on the stage.
    Chase {
        /// Whom.
        actor: Entity,
        /// How far short it stops, in metres. By default, two of its leg lengths from the other's body.
        distance: Option<f32>,
    },
}

impl Go {
    /// At its own speed, facing ahead.
    pub fn new(way: Way) -> Self {
        Self { way, speed: None, max_slope: None, leap: 0.0, facing: None }
    }

    /// To the level's nearest point to `goal`.
    pub fn to(goal: Vec3) -> Self {
        Self::new(Way::Visit(vec![goal]))
    }

    /// To one goal after another within `radius` metres.
    pub fn wander(radius: f32) -> Self {
        Self::new(Way::Wander(radius))
    }

    /// After another actor.
    pub fn chase(actor: Entity) -> Self {
        Self::new(Way::Chase { actor, distance: None })
    }

    /// The same, at this many metres a second.
    pub fn at_speed(self, speed: f32) -> Self {
        Self { speed: Some(speed), ..self }
    }

    fn chased(&self) -> Option<Entity> {
        if let Way::Chase { actor, .. } = self.way { Some(actor) } else { None }
    }

    fn order(&self, origin: Origin, chased: Option<ActorId>) -> Order {
        let mut trip = Trip::new(match (&self.way, chased) {
            (Way::Visit(goals), _) => {
                stage::Way::Visit(goals.iter().map(|&it| origin.in_level(it)).collect())
            }
            (&Way::Wander(radius), _) => stage::Way::Wander(radius),
            (&Way::Chase { distance, .. }, Some(actor)) => stage::Way::Chase { actor, distance },
            (Way::Chase { .. }, None) => return Order::Stop,
        });
        (trip.speed, trip.max_slope, trip.leap) = (self.speed, self.max_slope, self.leap);
        trip.facing = facing(self.facing);
        Order::Go(trip)
    }
}

/// Steers an actor by a wanted velocity, as a player does. It comes before a [`Go`], which goes on once it is removed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Steer {
    /// In the world, in metres a second. It is laid along the ground: a climber that is steered into a wall goes up it.
    pub velocity: Vec3,
    /// The steepest ground that it walks on, in radians; with one, it stops at walls and ledges. By default 45° for a
    /// body whose legs are under it, and none for one that sprawls.
    pub max_slope: Option<f32>,
    /// A direction of the world to face. By default, the way that it goes.
    pub facing: Option<Vec3>,
}

impl Steer {
    fn order(&self) -> Order {
        let mut trip = Trip::new(stage::Way::Steer(from_bevy(self.velocity)));
        (trip.max_slope, trip.facing) = (self.max_slope, facing(self.facing));
        Order::Go(trip)
    }
}

fn facing(way: Option<Vec3>) -> Facing {
    way.map_or(Facing::Ahead, |way| Facing::Fixed(from_bevy(way)))
}

/// Orders that happen once, such as to let go, to go limp or to get up.
pub trait OrderCommands {
    /// Gives an actor any order of the stage, in the next step in which it is on it. If it cannot obey, there is a
    /// [`Refused`] message.
    fn order(&mut self, order: Order) -> &mut Self;
}

impl OrderCommands for EntityCommands<'_> {
    fn order(&mut self, order: Order) -> &mut Self {
        self.queue_silenced(|mut entity: EntityWorldMut| match entity.get_mut::<Given>() {
            Some(mut given) => given.queue.push(order),
            None => {
                let refusal = Refused::logged(entity.id(), "only an `Actor` takes orders".into());
                entity.world_scope(|world| _ = world.write_message(refusal));
            }
        })
    }
}

/// What the stage has been told of an actor's components, and the commands that wait.
#[derive(Component, Default)]
pub(crate) struct Given {
    queue: Vec<Order>,
    /// The mover that it has when no component asks for one, and the one that it was last given.
    movers: Option<(MoverKind, MoverKind)>,
    routine: Option<Arc<Routine>>,
    /// Whether that is its `Play` as the component and the file now are.
    pub is_played: bool,
    /// Why not. It tries again in every step, since the file may be mended, and each cause is told once.
    refusal: Option<String>,
    trip: Sent,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Sent {
    #[default]
    Nowhere,
    /// It has a `Go` or a `Steer` that has changed since.
    Outdated,
    /// With whom it chases.
    Gone(Option<ActorId>),
    Steered,
}

impl Given {
    /// Notes how an actor has entered.
    pub fn start(&mut self, usual: MoverKind, mover: MoverKind, routine: Option<Arc<Routine>>) {
        *self = Self {
            queue: std::mem::take(&mut self.queue),
            movers: Some((usual, mover)),
            routine,
            ..default()
        };
    }
}

/// The mover that an actor's components ask for, if any.
pub(crate) fn mover_for(actor: &Actor, routine: Option<&Routine>, is_sent: bool) -> Option<MoverKind> {
    actor.mover.or(routine.filter(|routine| !is_sent || routine.mix.walks()).map(|_| MoverKind::Clips))
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Subject {
    entity: Entity,
    actor: &'static Actor,
    puppet: &'static mut Puppet,
    given: &'static mut Given,
    casting: &'static mut Casting,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    go: Option<Ref<'static, Go>>,
    steer: Option<Ref<'static, Steer>>,
    play: Option<Ref<'static, Play>>,
}

/// One step's orders.
struct Director<'a> {
    stage: &'a mut Stage,
    bakery: &'a mut Bakery,
    roster: &'a Roster,
    /// Those that are sent on one trip go together, and so share their searches.
    parties: Vec<(Go, Vec<ActorId>)>,
    refusals: Vec<(ActorId, String)>,
}

pub(crate) fn give_orders(
    mut legwork: ResMut<Legwork>,
    mut library: Library,
    mut subjects: Query<Subject>,
    parents: Query<&GlobalTransform>,
    mut refusals: MessageWriter<Refused>,
) {
    let Legwork { stage: Some(stage), bakery, roster, .. } = &mut *legwork else { return };
    let mut director = Director { stage, bakery, roster, parties: Vec::new(), refusals: Vec::new() };
    for mut it in &mut subjects {
        director.follow_transform(&mut it, &parents);
        director.play(&mut it, &mut library);
        // Each of these may wait for a bake, and those after it then wait too.
        _ = director.send(&mut it).and_then(|()| director.obey_commands(&mut it));
    }
    let Director { stage, parties, refusals: mut refused, .. } = director;
    for (go, ids) in parties {
        let order = go.order(Origin::of(stage), go.chased().and_then(|it| roster.id(it)));
        refused.extend(stage.order_all(&ids, &order).into_iter().map(|(id, error)| (id, explain(&error))));
    }
    refusals.write_batch(
        refused.into_iter().filter_map(|(id, it)| Some(Refused::logged(legwork.entity(id)?, it))),
    );
}

impl Director<'_> {
    fn order(&mut self, it: &SubjectItem, order: Order) {
        let id = it.puppet.id();
        self.refusals.extend(self.stage.order(id, order).err().map(|error| (id, explain(&error))));
    }

    /// Waits for the nav volume of a mover, which the stage would otherwise bake within the frame. False if there can be none.
    fn provide(&mut self, it: &SubjectItem, mover: MoverKind) -> Attempt<bool> {
        match self.bakery.provide(self.stage, &it.puppet.figure.template, mover) {
            Err(Halt::Refused(cause)) => {
                self.refusals.push((it.puppet.id(), cause));
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    fn follow_transform(&mut self, it: &mut SubjectItem, parents: &Query<&GlobalTransform>) {
        let (now, before) = (*it.transform, it.puppet.written);
        if !it.puppet.is_moved(&now) {
            return;
        }
        it.puppet.written = now;
        it.casting.is_done &= now.scale == before.scale;
        if (now.translation, now.rotation) != (before.translation, before.rotation) {
            let parent = it.parent.and_then(|parent| parents.get(parent.parent()).ok());
            let place = parent.map_or(now, |parent| parent.mul_transform(now).compute_transform());
            let (point, heading) =
                (Origin::of(self.stage).in_level(place.translation), it.puppet.heading(place.rotation));
            self.order(it, Order::Teleport { point, heading: Some(from_bevy(heading)) });
        }
    }

    fn play(&mut self, it: &mut SubjectItem, library: &mut Library) {
        let Some(play) = &it.play else {
            if it.given.routine.is_some() {
                (it.given.routine, it.given.is_played) = (None, false);
                self.order(it, Order::Play(it.puppet.figure.template.silence()));
            }
            return;
        };
        // A take that was played once starts again when it is asked for again.
        let restarts =
            play.is_changed() && std::mem::take(&mut it.given.is_played) && play.repeat == Repeat::Never;
        if it.given.is_played {
            return;
        }
        match library.routine(&it.puppet.figure, play) {
            Err(Halt::Waiting) => return,
            Err(Halt::Refused(cause)) => {
                if it.given.refusal.replace(cause.clone()).as_ref() != Some(&cause) {
                    self.refusals.push((it.puppet.id(), cause));
                }
                return;
            }
            Ok(routine)
                if !restarts && it.given.routine.as_ref().is_some_and(|old| Arc::ptr_eq(old, &routine)) => {}
            Ok(routine) => {
                it.given.routine = Some(routine.clone());
                self.order(it, Order::Play(routine));
            }
        }
        (it.given.is_played, it.given.refusal) = (true, None);
    }

    fn send(&mut self, it: &mut SubjectItem) -> Attempt<()> {
        if it.steer.as_ref().map(Ref::is_changed).or(it.go.as_ref().map(Ref::is_changed)) == Some(true) {
            it.given.trip = Sent::Outdated;
        }
        let wanted = match (&it.steer, &it.go) {
            (Some(_), _) => Sent::Steered,
            (None, Some(go)) => Sent::Gone(go.chased().and_then(|chased| self.roster.id(chased))),
            (None, None) => Sent::Nowhere,
        };
        let Some((usual, last)) = it.given.movers else { return Ok(()) };
        let mover =
            mover_for(it.actor, it.given.routine.as_deref(), wanted != Sent::Nowhere).unwrap_or(usual);
        if mover != last {
            if self.provide(it, mover)? {
                self.order(it, Order::Mover(mover));
            }
            it.given.movers = Some((usual, mover));
        }
        if wanted == it.given.trip {
            return Ok(());
        }
        let is_possible = wanted == Sent::Nowhere || self.provide(it, mover)?;
        it.given.trip = wanted;
        match (&it.steer, &it.go) {
            _ if !is_possible => {}
            (Some(steer), _) => self.order(it, steer.order()),
            (None, Some(go)) => {
                match self.parties.iter_mut().rev().take(RECENT_PARTIES).find(|party| party.0 == **go) {
                    Some((_, ids)) => ids.push(it.puppet.id()),
                    None => self.parties.push((Go::clone(go), vec![it.puppet.id()])),
                }
            }
            (None, None) => self.order(it, Order::Release),
        }
        Ok(())
    }

    fn obey_commands(&mut self, it: &mut SubjectItem) -> Attempt<()> {
        // A command that came with a new `Go`, such as a speed, must follow it.
        let id = it.puppet.id();
        if self.parties.iter().rev().take(RECENT_PARTIES).any(|party| party.1.last() == Some(&id)) {
            return Ok(());
        }
        while let Some(order) = it.given.queue.first() {
            let mover = match order {
                Order::Mover(mover) => Some(*mover),
                Order::Go(_) => self.stage.actor(id).map(|member| member.mover()),
                _ => None,
            };
            let is_possible = mover.map_or(Ok(true), |mover| self.provide(it, mover))?;
            let order = it.given.queue.remove(0);
            if is_possible {
                self.order(it, order);
            }
        }
        Ok(())
    }
}
