//! What the examples share: a window, light, blocks to build a level of, and a way to take a picture.

use std::time::Duration;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::system::SystemParam;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use legwork_bevy::prelude::*;

/// With the arguments `FILE.png SECONDS`, it saves a picture that long after the actors have entered, and ends.
pub fn app() -> App {
    let mut app = App::new();
    let window = Window { title: "legwork".into(), resolution: (960, 540).into(), ..default() };
    let plugins =
        DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(AssetPlugin {
            file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes").into(),
            ..default()
        });
    app.add_plugins((plugins, LegworkPlugin::default(), LegworkGizmoPlugin))
        .insert_resource(ClearColor(Color::srgb(0.12, 0.14, 0.18)))
        .insert_resource(GlobalAmbientLight { brightness: 350.0, ..default() })
        .add_systems(Update, toggle_gizmos);
    if let [_, file, seconds] = &std::env::args().collect::<Vec<_>>()[..] {
        let picture = Picture { file: file.clone(), left: seconds.parse().expect("a number of seconds") };
        // Long frames, because a software renderer draws few.
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)))
            .insert_resource(picture)
            .add_systems(Update, take_picture);
    }
    app
}

#[derive(Resource)]
struct Picture {
    file: String,
    left: f32,
}

fn take_picture(
    mut commands: Commands,
    mut picture: ResMut<Picture>,
    time: Res<Time>,
    waiting: Query<(), (With<Actor>, Without<Puppet>)>,
) {
    picture.left -= if waiting.is_empty() { time.delta_secs() } else { 0.0 };
    if picture.left < 0.0 {
        picture.left = f32::INFINITY;
        let end =
            |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(picture.file.clone())).observe(end);
    }
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    if keys.just_pressed(KeyCode::KeyG) {
        store.config_mut::<LegworkGizmos>().0.enabled ^= true;
    }
}

#[derive(SystemParam)]
pub struct Set<'w, 's> {
    pub commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Set<'_, '_> {
    /// A camera and the sun.
    pub fn look(&mut self, from: Vec3, at: Vec3) {
        let eye = Transform::from_translation(from).looking_at(at, Vec3::Y);
        // The default tonemapper needs lookup tables that these few features leave out.
        self.commands.spawn((Camera3d::default(), Tonemapping::SomewhatBoringDisplayTransform, eye));
        self.commands.spawn((
            DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 25.0, ..default() }.build(),
            Transform::from_xyz(2.0, 5.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    }

    /// A box that is part of the level.
    pub fn block(&mut self, centre: [f32; 3], size: [f32; 3], colour: Color) -> EntityCommands<'_> {
        let material = StandardMaterial { base_color: colour, perceptual_roughness: 0.9, ..default() };
        let (mesh, material) =
            (self.meshes.add(Cuboid::from_size(size.into())), self.materials.add(material));
        let at = Transform::from_translation(centre.into());
        self.commands.spawn((Mesh3d(mesh), MeshMaterial3d(material), at, Level::default()))
    }
}

pub const FLOOR: Color = Color::srgb(0.55, 0.54, 0.5);
pub const WALL: Color = Color::srgb(0.5, 0.55, 0.62);
