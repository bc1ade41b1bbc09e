//! From an entity with a glTF scene to an actor on the stage.

use std::sync::Arc;

use bevy::asset::AssetPath;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::world_serialization::{WorldAsset, WorldInstance, WorldInstanceReady, WorldInstanceSpawner};
use legwork_autorig::{Character, Hints};
use legwork_stage::files::load_character;
use legwork_stage::{Entrance, Error, MoverKind, Template};

use crate::clips::Library;
use crate::convert::{Origin, from_bevy};
use crate::figure::{Figure, node_names};
use crate::host::{LogHost, SourceHost, absence, outdated};
use crate::jobs::{Attempt, Halt, Job, Store};
use crate::orders::{Given, mover_for};
use crate::puppet::Hierarchy;
use crate::scene::Scripted;
use crate::{Clips, Go, Legwork, Moves, Play, Puppet, Refused, Steer};

/// An entity's scales may differ by this share between axes.
const EVEN: f32 = 1e-3;
/// The most that enter in a step. Each looks for a place and a way, so a whole crowd at once would be a hitch.
const MOST_ENTERING: usize = 32;

/// Makes an actor of the glTF scene in the entity's `WorldAssetRoot`. Its rig is found from the file, it starts on the
/// level's nearest surface, and from then on the plugin writes its `Transform` and those of its joints. Writing its
/// `Transform` yourself teleports it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Casting, Given)]
pub struct Actor {
    /// Resizes the model to legs of this many metres. By default it has the size that Bevy would draw it at.
    pub leg_length: Option<f32>,
    /// A rig file, in the model's asset source, for a rig that is not found well by itself.
    pub rig: Option<AssetPath<'static>>,
    /// By default clips if it [plays](Play) some that walk or has nowhere to go, or else its [`Moves`], a gait, or with no
    /// legs flight.
    #[reflect(ignore)]
    pub mover: Option<MoverKind>,
}

impl Actor {
    /// One that is resized to legs of this many metres.
    pub fn with_leg_length(metres: f32) -> Self {
        Self { leg_length: Some(metres), ..default() }
    }
}

/// How far an entity has got with becoming an actor.
#[derive(Component, Default)]
pub(crate) struct Casting {
    /// False at first, and after any change to what it is made from.
    pub is_done: bool,
    /// It tries again in every step, and each cause is told once.
    refusal: Option<String>,
}

type RigKey = (AssetId<WorldAsset>, Option<AssetPath<'static>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct FigureKey {
    rig: RigKey,
    /// The bits of a leg length, or else of a scale.
    size: (bool, u32),
    moves: Vec<AssetId<Clips>>,
}

/// Each model is rigged once, and fitted once for each size and set of moves.
#[derive(Resource, Default)]
pub(crate) struct Figures {
    rigged: Store<RigKey, (Arc<Character>, Arc<[Name]>)>,
    fitted: Store<FigureKey, Arc<Figure>>,
}

/// A scene has new entities when it is first spawned, and when its file has changed.
pub(crate) fn note_instance(ready: On<WorldInstanceReady>, mut actors: Query<&mut Casting>) {
    if let Ok(mut casting) = actors.get_mut(ready.entity) {
        casting.is_done = false;
    }
}

pub(crate) fn dismiss(removal: On<Remove, Actor>, mut commands: Commands) {
    commands.entity(removal.entity).try_remove::<(Puppet, Casting, Given, Scripted)>();
}

pub(crate) fn note_changes(
    (mut figures, mut library): (ResMut<Figures>, Library),
    (mut models, mut clips): (MessageReader<AssetEvent<WorldAsset>>, MessageReader<AssetEvent<Clips>>),
    mut removed: RemovedComponents<Moves>,
    mut actors: Query<(Ref<Actor>, Option<Ref<Moves>>, Option<&WorldAssetRoot>, &mut Casting)>,
    mut players: Query<(&Play, &mut Given)>,
) {
    let models: Vec<_> = models.read().filter_map(outdated).collect();
    let clips: Vec<_> = clips.read().filter_map(outdated).collect();
    if !(models.is_empty() && clips.is_empty()) {
        figures.rigged.forget(|key| models.contains(&key.0));
        figures
            .fitted
            .forget(|key| models.contains(&key.rig.0) || key.moves.iter().any(|id| clips.contains(id)));
        library.forget(&clips);
        for (play, mut given) in &mut players {
            given.is_played &= !clips.contains(&play.clips.id());
        }
    }
    for (actor, moves, model, mut casting) in &mut actors {
        let has_other_moves = |moves: Ref<Moves>| {
            moves.is_changed() || (!clips.is_empty() && moves.0.iter().any(|it| clips.contains(&it.id())))
        };
        if actor.is_changed()
            || moves.is_some_and(has_other_moves)
            || model.is_some_and(|it| models.contains(&it.id()))
        {
            casting.is_done = false;
        }
    }
    for entity in removed.read() {
        actors.get_mut(entity).into_iter().for_each(|(.., mut casting)| casting.is_done = false);
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Candidate {
    entity: Entity,
    actor: &'static Actor,
    casting: &'static mut Casting,
    given: &'static mut Given,
    name: Option<&'static Name>,
    transform: &'static Transform,
    model: Option<(&'static WorldAssetRoot, Option<&'static WorldInstance>)>,
    moves: Option<&'static Moves>,
    play: Option<&'static Play>,
    is_sent: (Has<Go>, Has<Steer>),
    puppet: Option<&'static Puppet>,
    scripted: Option<&'static Scripted>,
}

#[derive(SystemParam)]
pub(crate) struct Caster<'w, 's> {
    commands: Commands<'w, 's>,
    legwork: ResMut<'w, Legwork>,
    figures: ResMut<'w, Figures>,
    library: Library<'w>,
    server: Res<'w, AssetServer>,
    spawner: Res<'w, WorldInstanceSpawner>,
    hierarchy: Hierarchy<'w, 's>,
    transforms: TransformHelper<'w, 's>,
}

/// Puts each actor on the stage once all that it needs has been made. One that is made anew plays on until then.
pub(crate) fn cast(
    mut caster: Caster,
    mut candidates: Query<Candidate>,
    mut refusals: MessageWriter<Refused>,
) {
    // Those that are spawned together enter in that order, whatever other components they have.
    let mut due: Vec<_> = candidates.iter_mut().filter(|candidate| !candidate.casting.is_done).collect();
    due.sort_by_key(|candidate| candidate.entity.index_u32());
    let mut entered = 0;
    for mut candidate in due {
        if entered == MOST_ENTERING {
            break;
        }
        match caster.cast(&mut candidate) {
            Ok(()) => (*candidate.casting, entered) = (Casting { is_done: true, refusal: None }, entered + 1),
            Err(Halt::Refused(cause)) if candidate.casting.refusal.as_ref() != Some(&cause) => {
                candidate.casting.refusal = Some(cause.clone());
                refusals.write(Refused::logged(candidate.entity, cause));
            }
            Err(_) => {}
        }
    }
}

impl Caster<'_, '_> {
    fn cast(&mut self, it: &mut CandidateItem) -> Attempt<()> {
        let refuse = |cause: &str| Halt::Refused(cause.into());
        let (model, instance) =
            it.model.ok_or_else(|| refuse("an actor needs a `WorldAssetRoot` beside it"))?;
        if !instance.is_some_and(|instance| self.spawner.instance_is_ready(**instance)) {
            return Err(absence(&self.server, model.id()));
        }
        let place =
            self.transforms.compute_global_transform(it.entity).map_err(|it| refuse(&it.to_string()))?;
        let (scale, rotation, at) = place.to_scale_rotation_translation();
        if !(scale.is_finite() && (scale - scale.x).abs().max_element() < EVEN * scale.x) {
            return Err(refuse("an actor's scale must be above zero, and the same on every axis"));
        }
        let figure = match it.scripted {
            Some(scripted) => scripted.figure.clone(),
            None => self.figure(it, model, scale.x)?,
        };
        let nodes = self.hierarchy.find(it.entity, &figure)?;
        let is_same = it.scripted.is_some() || it.puppet.is_some_and(|old| Arc::ptr_eq(&old.figure, &figure));
        let id = match self.legwork.roster.id(it.entity).filter(|_| is_same) {
            Some(id) => id,
            None => self.enter(it, &figure, at, rotation * nodes.turn * Vec3::Z)?,
        };
        // Any move that the game has made meanwhile is still to be obeyed.
        let written = it.puppet.filter(|old| old.id() == id).map_or(*it.transform, |old| old.written);
        Puppet::attach(&mut self.commands, (it.entity, written, scale.x), (id, figure, nodes));
        Ok(())
    }

    fn figure(&mut self, it: &CandidateItem, model: &WorldAssetRoot, scale: f32) -> Attempt<Arc<Figure>> {
        let no_file = || Halt::Refused("an actor's scene must be loaded from a glTF file".into());
        let (path, rig) = (self.server.get_path(model.id()).ok_or_else(no_file)?, &it.actor.rig);
        let rig_key = (model.id(), rig.clone());
        let (character, names) = self.figures.rigged.get(rig_key.clone(), || {
            let (host, path, rig) =
                (SourceHost::new(&self.server, &path), path.path().to_owned(), rig.clone());
            Job::start(move || {
                let character =
                    load_character(&path, rig.as_ref().map(AssetPath::path), Hints::default(), &host)?;
                character.doubts.iter().for_each(|doubt| warn!("{}: {doubt}", path.display()));
                let names = node_names(&character);
                Ok((Arc::new(character), names))
            })
        })?;
        let handles = it.moves.map_or(&[][..], |moves| &moves.0);
        let files = handles.iter().map(|clips| self.library.file(clips)).collect::<Attempt<Vec<_>>>()?;
        let (leg_length, scale) = (it.actor.leg_length, rounded(scale));
        let size = (leg_length.is_some(), leg_length.unwrap_or(scale).to_bits());
        let key = FigureKey { rig: rig_key, size, moves: handles.iter().map(Handle::id).collect() };
        self.figures.fitted.get(key, || {
            Job::start(move || {
                let mut character = Arc::unwrap_or_clone(character);
                let no_legs = || Error::new("no legs were found in this model, so it has no `leg_length`");
                let factor = match leg_length {
                    Some(wanted) => wanted / character.rig.leg_length().ok_or_else(no_legs)?,
                    // Rigging guesses at a file's unit, but Bevy takes it for a metre.
                    None => scale / character.placement.scale,
                };
                if factor != 1.0 {
                    character.scale(factor).map_err(Error::new)?;
                }
                let (unit, files) =
                    (character.placement.scale, Vec::from_iter(files.iter().map(|file| &**file)));
                Ok(Arc::new(Figure::new(Template::new(character, &files, &LogHost)?, unit, names)))
            })
        })
    }

    fn enter(
        &mut self,
        it: &mut CandidateItem,
        figure: &Arc<Figure>,
        at: Vec3,
        heading: Vec3,
    ) -> Attempt<legwork_stage::ActorId> {
        // A clip that cannot be played is refused as an order, and keeps nobody off the stage.
        let routine = match it.play.map(|play| self.library.routine(figure, play)).transpose() {
            Err(Halt::Refused(_)) => None,
            routine => routine?,
        };
        let Legwork { stage: Some(stage), parts, bakery, roster, .. } = &mut *self.legwork else {
            return Err(Halt::Waiting);
        };
        if !parts.are_ready() {
            return Err(Halt::Waiting);
        }
        let (usual, is_sent) = (figure.template.usual_mover(), it.is_sent != (false, false));
        let mover = mover_for(it.actor, routine.as_deref(), is_sent).unwrap_or(usual);
        if is_sent || mover != MoverKind::Clips {
            bakery.provide(stage, &figure.template, mover)?;
        }
        // The stage groups actors by this name, and a later figure of the same name replaces this one.
        let character = format!("{:?} {} {:?}", it.model.map(|model| model.0.id()), figure.unit, it.moves);
        stage.set_template(&character, figure.template.clone());
        // A name decides an actor's random choices, so no two may share one.
        let name = format!("{}.{}", it.name.map_or("actor", Name::as_str), roster.entrances);
        let mut entrance = Entrance::new(name, character, Origin::of(stage).in_level(at));
        (entrance.heading, entrance.mover, entrance.routine) = (from_bevy(heading), mover, routine.clone());
        entrance.phase = it.play.map_or(0.0, |play| play.phase.into());
        let id = stage.add(entrance)?;
        roster.remove(it.entity, stage);
        roster.insert(it.entity, id);
        it.given.start(usual, mover, routine);
        Ok(id)
    }
}

/// To three digits, so that scales which differ only by rounding share a figure.
fn rounded(scale: f32) -> f32 {
    format!("{scale:.2e}").parse().unwrap_or(scale)
}
