//! The cost of an actor for each frame, beside that of Bevy's own animation of the same model and walk.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::animation::AnimationPlugin;
use bevy::app::TaskPoolOptions;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::world_serialization::WorldSerializationPlugin;
use legwork_bevy::prelude::*;
use legwork_formats::{Disk, GlbWriter};
use legwork_stage::retarget::{Options, retarget};

const SIDE: usize = 16;
const ACTORS: usize = SIDE * SIDE;
/// In metres.
const SPACING: f32 = 2.5;
/// The rows take turns, so many times and for so many frames each. The quickest turn is the least disturbed.
const ROUNDS: usize = 12;
const FRAMES: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Empty,
    Bevy,
    Play,
    Gait,
}

/// A built person with a walk of its own, which has been retargeted to it.
fn person() -> Result<Vec<u8>> {
    let (mut plan, mut writer) = (BodyPlan::default(), GlbWriter::new());
    (plan.legs, plan.arms) = (2, 2);
    writer.add_model(&legwork_autorig::build_body(&plan)?.model, None);
    let body = Path::new(env!("CARGO_TARGET_TMPDIR")).join("person.glb");
    std::fs::write(&body, writer.finish()?)?;
    let clip = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenes/motions/walk.bvh");
    Ok(retarget(clip, body, &Options::default(), &Disk)?.0.to_bytes("person.glb")?)
}

/// An app whose actors have all begun, with how long that took and its longest frame from when their models were there.
fn app(row: Row, files: &Dir) -> (App, Duration, Duration) {
    let (mut app, root) = (App::new(), files.clone());
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins(
            MinimalPlugins.set(TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) }),
        )
        .add_plugins((AssetPlugin { watch_for_changes_override: Some(false), ..default() }, TransformPlugin))
        .add_plugins((WorldSerializationPlugin, MeshPlugin, ImagePlugin::default(), GltfPlugin::default()))
        .add_plugins((AnimationPlugin, LegworkPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.cleanup();

    let (world, count) = (app.world_mut(), if row == Row::Empty { 0 } else { ACTORS });
    let server = world.resource::<AssetServer>().clone();
    let floor = world.resource_mut::<Assets<Mesh>>().add(Cuboid::new(60.0, 0.2, 60.0));
    world.spawn((Mesh3d(floor), Transform::from_xyz(0.0, -0.1, 0.0), Level::default()));
    let (graph, walk) = AnimationGraph::from_clip(server.load("person.glb#Animation0"));
    let graph = AnimationGraphHandle(world.resource_mut::<Assets<AnimationGraph>>().add(graph));
    let spawn = |index: usize| {
        let [x, z] = [index % SIDE, index / SIDE].map(|at| (at as f32 - SIDE as f32 / 2.0) * SPACING);
        world.spawn((WorldAssetRoot(server.load("person.glb#Scene0")), Transform::from_xyz(x, 0.0, z))).id()
    };
    let actors: Vec<_> = (0..count).map(spawn).collect();
    let mut players = world.query::<(Entity, &mut AnimationPlayer)>();
    while players.iter(app.world()).count() < count {
        app.update();
    }

    let (world, phase) = (app.world_mut(), |index: usize| index as f32 / ACTORS as f32);
    let players: Vec<_> = players.iter(world).map(|(entity, _)| entity).collect();
    for (index, (actor, player)) in actors.into_iter().zip(players).enumerate() {
        let play = || Play { phase: phase(index), ..Play::new(server.load("person.glb")) };
        match row {
            Row::Play => _ = world.entity_mut(actor).insert((Actor::default(), play())),
            Row::Gait => _ = world.entity_mut(actor).insert((Actor::default(), Go::wander(5.0))),
            _ => {
                let mut player = world.entity_mut(player);
                player.insert(graph.clone());
                player.get_mut::<AnimationPlayer>().unwrap().play(walk).repeat().seek_to(phase(index));
            }
        }
    }
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    let mut waiting = world.query_filtered::<(), (With<Actor>, Without<Puppet>)>();
    while waiting.iter(app.world()).count() > 0 {
        std::thread::sleep(Duration::from_millis(10));
        longest = longest.max(frames(&mut app, 1));
    }
    (app, start.elapsed(), longest)
}

/// The mean of so many.
fn frames(app: &mut App, count: u32) -> Duration {
    let start = Instant::now();
    (0..count).for_each(|_| app.update());
    start.elapsed() / count
}

fn main() -> Result {
    let files = Dir::default();
    files.insert_asset(Path::new("person.glb"), person()?);
    let mut apps = [Row::Empty, Row::Bevy, Row::Play, Row::Gait].map(|row| app(row, &files));
    let mut best = [Duration::MAX; 4];
    // The first second is spent setting off.
    apps.iter_mut().for_each(|(app, ..)| _ = frames(app, 64));
    for _ in 0..ROUNDS {
        for ((app, ..), best) in apps.iter_mut().zip(&mut best) {
            *best = frames(app, FRAMES).min(*best);
        }
    }
    let stage = apps[3].0.world().resource::<Legwork>().stage().unwrap();
    println!("{ACTORS} actors of {} joints", stage.actors()[0].pose().frames.len());
    let cost = |row: usize| best[row].saturating_sub(best[0]).as_secs_f64() * 1e6 / ACTORS as f64;
    for (row, name) in [(1, "Bevy's AnimationPlayer"), (2, "Play"), (3, "Go::wander")] {
        println!("{name:24} {:6.1} µs an actor and frame, {:.2} of Bevy's", cost(row), cost(row) / cost(1));
    }
    println!("rigging and baking took {:.0?}, with no frame over {:.0?}", apps[3].1, apps[3].2);
    Ok(())
}
