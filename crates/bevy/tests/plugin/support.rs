//! An app whose assets are in memory, and whose clock the test moves.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::world_serialization::WorldSerializationPlugin;
use legwork_bevy::prelude::*;
use legwork_bevy::stage::Member;
use legwork_formats::GlbWriter;
use legwork_model::Model;

/// Bevy's own fixed rate, in steps a second.
pub const RATE: usize = 64;
/// Only a test that has failed waits so long for other threads.
const PATIENCE: Duration = Duration::from_secs(120);

type Notify = Box<dyn Fn(PathBuf) + Send + Sync>;

struct Watcher;

impl AssetWatcher for Watcher {}

#[derive(Resource)]
struct Log<M: Message>(Vec<M>);

fn record<M: Message + Clone>(app: &mut App) {
    let keep = |mut new: MessageReader<M>, mut log: ResMut<Log<M>>| log.0.extend(new.read().cloned());
    app.insert_resource(Log::<M>(Vec::new())).add_systems(Last, keep);
}

pub struct Game {
    pub app: App,
    files: Dir,
    notify: Arc<OnceLock<Notify>>,
}

impl Game {
    /// Each update is one fixed step. It has `spider.glb` and `person.glb`, with legs of a metre.
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(more: impl FnOnce(&mut App)) -> Self {
        let (mut app, files, notify) = (App::new(), Dir::default(), Arc::<OnceLock<Notify>>::default());
        let (root, slot) = (files.clone(), notify.clone());
        let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        let source = source.with_watcher(move |sender| {
            _ = slot
                .set(Box::new(move |path| sender.try_send(AssetSourceEvent::ModifiedAsset(path)).unwrap()));
            Some(Box::new(Watcher))
        });
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((
                MinimalPlugins,
                AssetPlugin { watch_for_changes_override: Some(true), ..default() },
            ))
            .add_plugins((TransformPlugin, WorldSerializationPlugin, MeshPlugin, ImagePlugin::default()))
            .add_plugins((GltfPlugin::default(), LegworkPlugin::default()))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        #[cfg(feature = "demo")]
        app.init_asset::<AnimationClip>();
        [record::<Footfall>, record::<Arrived>, record::<Blocked>, record::<Refused>]
            .iter()
            .for_each(|it| it(&mut app));
        record::<legwork_bevy::Happened>(&mut app);
        more(&mut app);
        app.finish();
        app.cleanup();
        let game = Self { app, files, notify };
        game.put("spider.glb", glb(&body(8, 0)));
        game.put("person.glb", glb(&body(2, 2)));
        game
    }

    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert_asset(Path::new(path), bytes.into());
    }

    /// Changes a file, as an editor would under Bevy's file watcher.
    pub fn edit(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.put(path, bytes);
        self.notify.get().unwrap()(path.into());
    }

    pub fn load<A: Asset>(&self, path: &str) -> Handle<A> {
        self.app.world().resource::<AssetServer>().load(path.to_owned())
    }

    pub fn model(&self, file: &str) -> WorldAssetRoot {
        WorldAssetRoot(self.load(&format!("{file}#Scene0")))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn order(&mut self, actor: Entity, order: Order) {
        self.app.world_mut().commands().entity(actor).order(order);
        self.app.world_mut().flush();
    }

    pub fn block(&mut self, centre: [f32; 3], size: [f32; 3]) -> Entity {
        let mesh = self.app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::from_size(size.into()));
        self.spawn((Mesh3d(mesh), Transform::from_translation(centre.into()), Level::default()))
    }

    pub fn floor(&mut self) -> Entity {
        self.block([0.0, -0.1, 0.0], [10.0, 0.2, 10.0])
    }

    /// Spawns an actor of a file, and waits until it is on the stage.
    pub fn enter(&mut self, file: &str, more: impl Bundle) -> Entity {
        let actor = self.spawn((self.model(file), Actor::default()));
        self.entity(actor).insert(more);
        self.until(|game| game.has_entered(actor) || !game.said::<Refused>().is_empty());
        assert_eq!(self.said::<Refused>(), []);
        actor
    }

    pub fn has_entered(&self, actor: Entity) -> bool {
        self.app.world().get::<Puppet>(actor).is_some()
    }

    /// Updates until something that other threads make is there.
    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "it never came; refused: {:?}", self.said::<Refused>());
            std::thread::sleep(Duration::from_millis(5));
            self.app.update();
        }
    }

    pub fn play(&mut self, seconds: f32) {
        (0..(seconds * RATE as f32) as usize).for_each(|_| self.app.update());
    }

    /// Plays until the actor arrives, for at most so many seconds.
    #[track_caller]
    pub fn arrive(&mut self, actor: Entity, seconds: usize) {
        let before = self.said::<Arrived>().len();
        let has_arrived = (0..seconds * RATE).any(|_| {
            self.app.update();
            self.said::<Arrived>()[before..].iter().any(|it| it.actor == actor)
        });
        assert!(has_arrived, "it is {} at {}", self.member(actor).status(), self.at(actor));
    }

    pub fn said<M: Message>(&self) -> &[M] {
        &self.app.world().resource::<Log<M>>().0
    }

    pub fn legwork(&self) -> &Legwork {
        self.app.world().resource()
    }

    pub fn member(&self, actor: Entity) -> &Member {
        self.legwork().actor(actor).unwrap()
    }

    pub fn global(&self, entity: Entity) -> GlobalTransform {
        *self.app.world().get(entity).unwrap()
    }

    pub fn at(&self, entity: Entity) -> Vec3 {
        self.global(entity).translation()
    }

    pub fn puppet(&self, actor: Entity) -> &Puppet {
        self.app.world().get(actor).unwrap()
    }

    /// Where Bevy has the point of a leg's sole that stands on a foothold.
    pub fn sole(&self, actor: Entity, leg: usize) -> Vec3 {
        let character = self.member(actor).character();
        let (rig, foot) = (&character.rig, self.puppet(actor).foot(leg).unwrap());
        let joint = *rig.chains()[rig.legs()[leg].chain].joints.last().unwrap();
        let own =
            rig.skeleton().rest_matrices()[joint].inverse().transform_point3(rig.legs()[leg].foot.contact);
        self.global(foot).transform_point(vector(own) / character.placement.scale)
    }

    /// The furthest that Bevy has any joint from where the stage had it a step ago, in metres. It plays that step.
    pub fn misfit(&mut self, actor: Entity) -> f32 {
        let member = self.member(actor);
        let frames = member.pose().frames.iter();
        let wanted: Vec<_> = frames.map(|&frame| vector((member.root() * frame).position)).collect();
        self.app.update();
        let drawn = |(joint, &wanted)| Some(self.at(self.puppet(actor).joint(joint)?).distance(wanted));
        wanted.iter().enumerate().filter_map(drawn).reduce(f32::max).unwrap()
    }
}

pub fn vector(vector: glam::Vec3) -> Vec3 {
    vector.to_array().into()
}

pub fn body(legs: usize, arms: usize) -> Model {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms) = (legs, arms);
    legwork_autorig::build_body(&plan).unwrap().model
}

pub fn glb(model: &Model) -> Vec<u8> {
    let mut writer = GlbWriter::new();
    writer.add_model(model, None);
    writer.finish().unwrap()
}

/// A file of the repository's `scenes` folder.
pub fn sample(path: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenes").join(path)).unwrap()
}
