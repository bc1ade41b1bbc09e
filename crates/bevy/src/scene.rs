//! A legwork scene as an asset. It gives the stage, and its level and actors become entities.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use legwork_model::{Instance, Material, Mesh, Model, Primitive};
use legwork_skeleton::{Joint, Skeleton};
use legwork_stage::{ActorId, Error, Part, Stage};

use crate::actor::Casting;
use crate::bodies::glb;
use crate::convert::{Origin, turn_to_bevy};
use crate::figure::Figure;
use crate::host::{SourceHost, outdated};
use crate::jobs::{Halt, Job, explain};
use crate::orders::Given;
use crate::{Actor, Bodies, Legwork, Puppet};

/// Linear RGB, for a level that the scene gives only as triangles.
const STONE: [f32; 3] = [0.45, 0.43, 0.4];

/// A scene file, with every file that it names. [`CurrentScene`] plays it.
#[derive(Asset, TypePath)]
pub struct LegworkScene {
    assets: legwork_stage::Assets,
    path: AssetPath<'static>,
}

/// Insert this resource to play a scene, and remove it to end that. The scene starts again when any of its files
/// changes. Its actors are entities with their `Name`s, and take orders as others do. While it plays, the fixed
/// timestep is that of its `fps`.
#[derive(Resource, Clone, Debug)]
pub struct CurrentScene(pub Handle<LegworkScene>);

#[derive(TypePath)]
pub(crate) struct SceneLoader(AssetServer);

impl FromWorld for SceneLoader {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().clone())
    }
}

impl AssetLoader for SceneLoader {
    type Asset = LegworkScene;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, _: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<LegworkScene> {
        let path = context.path().clone();
        let host = SourceHost::new(&self.0, &path);
        let assets = legwork_stage::Assets::load(path.path(), &host).map_err(|error| explain(&error))?;
        host.watch(context).await;
        Ok(LegworkScene { assets, path })
    }

    /// Any other name is loaded by the type of its handle.
    fn extensions(&self) -> &[&str] {
        &["legwork.toml"]
    }
}

/// On an actor of the scene, which is on the stage before it has an entity.
#[derive(Component)]
pub(crate) struct Scripted {
    pub figure: Arc<Figure>,
}

/// On each entity that ends with the scene.
#[derive(Component)]
pub(crate) struct OfScene;

/// A stage, the GLB of its fixed level, and each of its figures with a GLB and the actors that have it.
type Made = (Stage, Option<Vec<u8>>, Vec<(Arc<Figure>, Vec<u8>, Vec<ActorId>)>);

#[derive(Resource, Default)]
pub(crate) struct Showing {
    /// The scene that plays, or is being made ready.
    scene: Option<AssetId<LegworkScene>>,
    job: Option<Job<Made>>,
    /// The game's own, while the scene's replaces it.
    timestep: Option<Duration>,
    parts: BTreeMap<Part, Entity>,
}

#[derive(SystemParam)]
pub(crate) struct Theatre<'w, 's> {
    commands: Commands<'w, 's>,
    legwork: ResMut<'w, Legwork>,
    showing: ResMut<'w, Showing>,
    time: ResMut<'w, Time<Fixed>>,
    bodies: Bodies<'w>,
    own: Query<'w, 's, Entity, With<OfScene>>,
    guests: Query<'w, 's, (Entity, &'static mut Casting), Without<OfScene>>,
}

pub(crate) fn change_scene(
    mut theatre: Theatre,
    current: Option<Res<CurrentScene>>,
    (scenes, server): (Res<Assets<LegworkScene>>, Res<AssetServer>),
    mut events: MessageReader<AssetEvent<LegworkScene>>,
) {
    if current.is_some() != theatre.legwork.has_scene {
        theatre.clear();
        theatre.legwork.has_scene = current.is_some();
        (theatre.showing.scene, theatre.showing.job) = (None, None);
    }
    let Some(current) = current else { return events.clear() };
    let edits = events.read().filter_map(outdated).filter(|&id| id == current.0.id()).count();
    if edits > 0 || current.is_changed() {
        theatre.showing.scene = None;
    }
    if let Some(scene) = scenes.get(&current.0).filter(|_| theatre.showing.scene.is_none()) {
        let (assets, host) = (scene.assets.clone(), SourceHost::new(&server, &scene.path));
        theatre.showing.scene = Some(current.0.id());
        theatre.showing.job = Some(Job::start(move || make(assets, &host)));
    }
    // Whatever played before goes on until the new scene is ready, and for good if that has a fault.
    match Job::take(&mut theatre.showing.job) {
        Ok(made) => theatre.begin(made),
        Err(Halt::Refused(cause)) => error!("{cause}"),
        Err(Halt::Waiting) => {}
    }
}

fn make(assets: legwork_stage::Assets, host: &SourceHost) -> Result<Made, Error> {
    let stage = Stage::new(assets, host)?;
    host.pool.open();
    let mut figures: Vec<(Arc<Figure>, Vec<u8>, Vec<ActorId>)> = Vec::new();
    for member in stage.actors() {
        let character = member.character();
        match figures.iter_mut().find(|(figure, ..)| Arc::ptr_eq(figure.template.character(), character)) {
            Some((.., ids)) => ids.push(member.id()),
            None => {
                let names =
                    character.rig.skeleton().joints().iter().map(|joint| Name::new(joint.name.clone()));
                let figure = Figure::new(member.template(), 1.0, names.collect());
                figures.push((Arc::new(figure), glb(&character.model)?, vec![member.id()]));
            }
        }
    }
    let level = stone(stage.level().fixed_triangles().map(|(corners, _)| corners))?;
    Ok((stage, level, figures))
}

/// A GLB of some triangles, if there are any. It has no normals, so Bevy shades each face flat.
fn stone(triangles: impl Iterator<Item = [glam::Vec3; 3]>) -> Result<Option<Vec<u8>>, Error> {
    let positions: Vec<_> = triangles.flatten().collect();
    if positions.is_empty() {
        return Ok(None);
    }
    let triangles = (0..positions.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();
    let (mut primitive, mut material) =
        (Primitive::new(positions, triangles), Material::plain("level", STONE));
    (primitive.material, material.double_sided) = (Some(0), true);
    let joint = Joint::new("level", None, legwork_skeleton::Transform::IDENTITY);
    let mut model = Model::new(Skeleton::new(vec![joint]).map_err(Error::new)?);
    model.materials.push(material);
    model.meshes.push(Arc::new(Mesh::new("level", vec![primitive])));
    model.instances.push(Instance::new(0, 0, None));
    glb(&model).map(Some)
}

impl Theatre<'_, '_> {
    /// Drops the stage and the scene's entities. The game's own actors enter the next stage where they are.
    fn clear(&mut self) {
        self.legwork.close();
        self.showing.parts.clear();
        self.showing.timestep.take().inspect(|&timestep| self.time.set_timestep(timestep));
        self.own.iter().for_each(|entity| self.commands.entity(entity).try_despawn());
        for (entity, mut casting) in &mut self.guests {
            casting.is_done = false;
            self.commands.entity(entity).try_remove::<Puppet>();
        }
    }

    fn begin(&mut self, (stage, level, figures): Made) {
        self.clear();
        self.showing.timestep = Some(self.time.timestep());
        self.time.set_timestep_hz(stage.assets().scene().fps);
        let origin = Origin::of(&stage);
        if let Some(level) = level {
            let at = Transform::from_translation(origin.in_world(glam::Vec3::ZERO));
            self.commands.spawn((OfScene, Name::new("level"), self.bodies.embed(level), at));
        }
        for (figure, glb, ids) in figures {
            let model = self.bodies.embed(glb);
            for member in ids.into_iter().filter_map(|id| stage.actor(id)) {
                let (name, scripted) =
                    (Name::new(member.name().to_owned()), Scripted { figure: figure.clone() });
                let (at, mut given) = (origin.in_world(member.root().position), Given::default());
                given.start(member.mover(), member.mover(), None);
                let actor = (Actor::default(), scripted, given, Transform::from_translation(at));
                let entity =
                    self.commands.spawn((OfScene, Unseen, Visibility::Hidden, name, model.clone(), actor));
                self.legwork.roster.insert(entity.id(), member.id());
            }
        }
        self.legwork.stage = Some(stage);
    }
}

/// On an actor of the scene until it has a pose and has been emitted.
#[derive(Component)]
pub(crate) struct Unseen;

/// Shows the scene's actors as they appear, and its loose parts as they come, move and go.
pub(crate) fn show_parts(
    mut commands: Commands,
    (legwork, mut showing, mut bodies): (Res<Legwork>, ResMut<Showing>, Bodies),
    unseen: Query<Entity, (With<Unseen>, With<Puppet>)>,
    mut places: Query<&mut Transform>,
) {
    let Some(stage) = legwork.stage().filter(|_| legwork.has_scene) else { return };
    for entity in unseen.iter().filter(|&entity| legwork.actor(entity).is_some_and(|it| it.is_present())) {
        commands.entity(entity).try_remove::<Unseen>().try_insert(Visibility::Inherited);
    }
    for (_, entity) in showing.parts.extract_if(.., |&part, _| stage.level().loose_part(part).is_none()) {
        commands.entity(entity).try_despawn();
    }
    let (origin, of_game) = (Origin::of(stage), std::collections::BTreeSet::from_iter(legwork.parts.ids()));
    for loose in stage.level().loose_parts().filter(|loose| !of_game.contains(&loose.part())) {
        let (_, turn, at) = loose.placement().to_scale_rotation_translation();
        let place = Transform::from_translation(origin.in_world(at)).with_rotation(turn_to_bevy(turn));
        let entity = *showing.parts.entry(loose.part()).or_insert_with(|| {
            let mut entity = commands.spawn((OfScene, Name::new("part"), place));
            if let Ok(Some(glb)) = stone(loose.shape().triangles().iter().copied()) {
                entity.insert(bodies.embed(glb));
            }
            entity.id()
        });
        places.get_mut(entity).into_iter().for_each(|mut shown| _ = shown.set_if_neq(place));
    }
}
