//! Meshes as the level. Each is a loose part of the stage's level, so that any of them may move or go.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::math::{Affine3A, Mat3A};
use bevy::mesh::PrimitiveTopology;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceSpawner};
use legwork_stage::{Error, Part, PartSettings, Shape, Stage};
use legwork_surface::LevelBuilder;

use crate::convert::{Origin, from_bevy, turn_from_bevy};
use crate::host::{Pool, absence, outdated};
use crate::jobs::{Attempt, Halt, Job, explain};
use crate::{Actor, Legwork, Refused};

/// A change of scale below this share is the rounding of a turn.
const SAME_STRETCH: f32 = 1e-4;
/// The steps for which a new actor waits for new parts to be baked: two seconds by default. Parts that never stop
/// moving would keep it waiting for ever.
const PATIENCE: u32 = 128;

/// Makes the meshes of an entity and of its descendants part of the level, such as all those of a glTF scene.
/// Actors and skinned meshes are left out. Spawning, moving, scaling or despawning any of them changes the level.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Level {
    /// Whether feet may stand on it. A part with no grip is still in the way. Default true.
    pub grip: bool,
    /// What a metre over it counts for when a path is planned; above zero. Default 1.
    pub cost: f32,
}

impl Default for Level {
    fn default() -> Self {
        Self { grip: true, cost: 1.0 }
    }
}

/// One mesh of the level, as the world has it.
#[derive(Clone, Copy)]
struct Piece {
    mesh: AssetId<Mesh>,
    place: Affine3A,
    level: Level,
}

impl Piece {
    /// The rigid part of its place, which is all that a part may change.
    fn turn(&self) -> Quat {
        let axes = self.place.matrix3;
        let x = axes.x_axis.normalize_or(Vec3A::X);
        let y = axes.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
        Quat::from_mat3a(&Mat3A::from_cols(x, y, x.cross(y))).normalize()
    }

    /// The rest: any scale, shear or mirror, which goes into its shape.
    fn stretch(&self) -> Mat3A {
        Mat3A::from_quat(self.turn().inverse()) * self.place.matrix3
    }

    fn placement(&self, origin: Origin) -> glam::Affine3A {
        let at = origin.in_level(self.place.translation.into());
        glam::Affine3A::from_rotation_translation(turn_from_bevy(self.turn()), at)
    }

    fn settings(&self) -> PartSettings {
        let mut settings = PartSettings::default();
        (settings.grip, settings.cost) = (self.level.grip, self.level.cost);
        settings
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        let is_as_stretched = || {
            let (own, others) = (self.stretch(), other.stretch());
            (0..3)
                .all(|axis| own.col(axis).distance(others.col(axis)) <= SAME_STRETCH * own.col(axis).length())
        };
        // By bits, so that a NaN is refused only once.
        let bits = |axes: Mat3A| axes.to_cols_array().map(f32::to_bits);
        let what = |it: &Self| (it.mesh, it.level.grip, it.level.cost.to_bits());
        what(self) == what(other)
            && (bits(self.place.matrix3) == bits(other.place.matrix3) || is_as_stretched())
    }

    fn shape(&self, mesh: &Mesh) -> Result<Shape, Error> {
        let unread = |_| {
            Error::new("the level's mesh has no positions in the main world")
                .with_help("give it `RenderAssetUsages::MAIN_WORLD` too")
        };
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(unread)?.as_float3();
        let positions =
            positions.ok_or_else(|| Error::new("the level's mesh must have positions of three f32"))?;
        let indices: Vec<u32> = match mesh.try_indices_option().map_err(unread)? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
            PrimitiveTopology::TriangleStrip => {
                let wound =
                    |(at, &[a, b, c]): (usize, &[u32; 3])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] };
                indices.array_windows().enumerate().map(wound).collect()
            }
            _ => Vec::new(),
        };
        let stretch = self.stretch();
        let vertices: Vec<_> =
            positions.iter().map(|&point| from_bevy(stretch * Vec3::from(point))).collect();
        // A mirror turns a solid inside out, and a body is only pushed out of one that is wound outwards.
        let is_mirrored = stretch.determinant() < 0.0;
        let triangles =
            triangles.into_iter().map(|[a, b, c]| if is_mirrored { [b, a, c] } else { [a, b, c] });
        Shape::mesh(&vertices, &triangles.collect::<Vec<_>>()).map_err(Error::new)
    }
}

/// A piece that the stage has been given.
struct Known {
    /// As its shape was made, and where it was last put.
    piece: Piece,
    place: Affine3A,
    /// `None` if it was refused.
    part: Option<Part>,
    triangles: usize,
}

impl Known {
    fn new(
        entity: Entity,
        piece: Piece,
        outcome: Result<(Part, usize), Error>,
        refusals: &mut Vec<Refused>,
    ) -> Self {
        let added = outcome.map_err(|error| refusals.push(Refused::logged(entity, explain(&error)))).ok();
        let (part, triangles) = added.unzip();
        Self { piece, place: piece.place, part, triangles: triangles.unwrap_or(0) }
    }
}

/// What the stage has of the world's meshes.
#[derive(Default)]
pub(crate) struct Parts {
    known: BTreeMap<Entity, Known>,
    opening: Option<Job<Opened>>,
    is_loading: bool,
    /// The steps that are left of [`PATIENCE`].
    settling: u32,
}

type Opened = (Stage, BTreeMap<Entity, Known>, Vec<Refused>);

impl Parts {
    /// Whether an actor that enters now would find the ground that it was meant for.
    pub fn are_ready(&self) -> bool {
        !self.is_loading && self.settling == 0
    }

    pub fn ids(&self) -> impl Iterator<Item = Part> {
        self.known.values().filter_map(|known| known.part)
    }
}

#[derive(SystemParam)]
pub(crate) struct Survey<'w, 's> {
    roots: Query<'w, 's, (Entity, &'static Level), Without<Actor>>,
    nodes: Query<
        'w,
        's,
        (&'static Transform, Option<&'static Mesh3d>, Option<&'static Children>, Has<Level>),
        (Without<Actor>, Without<SkinnedMesh>),
    >,
    instances: Query<'w, 's, (&'static WorldAssetRoot, Option<&'static WorldInstance>)>,
    transforms: TransformHelper<'w, 's>,
    spawner: Res<'w, WorldInstanceSpawner>,
    meshes: Res<'w, Assets<Mesh>>,
    server: Res<'w, AssetServer>,
}

impl Survey<'_, '_> {
    /// Every piece whose mesh is there, and whether more are to come. Global transforms would be a frame old.
    fn pieces(&self) -> (BTreeMap<Entity, Piece>, bool) {
        let (mut pieces, mut is_loading, mut waiting) = (Vec::new(), false, Vec::new());
        for (root, &level) in &self.roots {
            waiting
                .extend(self.transforms.compute_global_transform(root).map(|place| (root, place.affine())));
            while let Some((entity, place)) = waiting.pop() {
                let Ok((_, mesh, children, _)) = self.nodes.get(entity) else { continue };
                match mesh.map(|mesh| mesh.id()) {
                    Some(mesh) if self.meshes.contains(mesh) => {
                        pieces.push((entity, Piece { mesh, place, level }))
                    }
                    Some(mesh) => is_loading |= self.server.load_state(mesh).is_loading(),
                    None => {}
                }
                if let Ok((scene, instance)) = self.instances.get(entity) {
                    is_loading |= !instance
                        .is_some_and(|instance| self.spawner.instance_is_ready(**instance))
                        && absence(&self.server, scene.id()) == Halt::Waiting;
                }
                for &child in children.into_iter().flatten() {
                    // One with a `Level` of its own is a root.
                    if let Ok((transform, _, _, false)) = self.nodes.get(child) {
                        waiting.push((child, place * transform.compute_affine()));
                    }
                }
            }
        }
        (pieces.into_iter().collect(), is_loading)
    }

    fn shape(&self, piece: &Piece) -> Result<Shape, Error> {
        piece.shape(self.meshes.get(piece.mesh).ok_or_else(|| Error::new("the level's mesh is gone"))?)
    }

    /// Makes a stage of all the pieces, off the frame.
    fn open(&self, pieces: BTreeMap<Entity, Piece>) -> Job<Opened> {
        let shapes: Vec<_> = pieces.into_iter().map(|(entity, it)| (entity, it, self.shape(&it))).collect();
        Job::start(move || {
            let mut level = LevelBuilder::new().build().map_err(Error::new)?;
            let (mut known, mut refusals) = (BTreeMap::new(), Vec::new());
            for (entity, piece, shape) in shapes {
                let outcome = shape.and_then(|shape| {
                    let part = level.add(&shape, piece.placement(Origin::default()), piece.settings());
                    Ok((part.map_err(Error::new)?, shape.triangles().len()))
                });
                known.insert(entity, Known::new(entity, piece, outcome, &mut refusals));
            }
            let pool = Arc::new(Pool::default());
            pool.open();
            Ok((Stage::on_level(Arc::new(level), Some(pool))?, known, refusals))
        })
    }
}

/// Opens the stage when the first actor needs it, and from then on keeps its level up with the world.
pub(crate) fn follow_level(
    mut legwork: ResMut<Legwork>,
    survey: Survey,
    actors: Query<(), With<Actor>>,
    mut changes: MessageReader<AssetEvent<Mesh>>,
    mut edited: Local<HashSet<AssetId<Mesh>>>,
    mut refusals: MessageWriter<Refused>,
) {
    edited.extend(changes.read().filter_map(outdated));
    if legwork.stage.is_none() && legwork.parts.opening.is_none() {
        edited.clear();
        if !legwork.has_scene
            && !actors.is_empty()
            && let (pieces, false) = survey.pieces()
        {
            legwork.parts.opening = Some(survey.open(pieces));
        }
        return;
    }
    let opened: Attempt<Opened> = Job::take(&mut legwork.parts.opening);
    if let Ok((stage, known, refused)) = opened {
        (legwork.stage, legwork.parts.known) = (Some(stage), known);
        refusals.write_batch(refused);
    }
    let Legwork { stage: Some(stage), parts, bakery, has_scene, .. } = &mut *legwork else { return };
    let (origin, mut refused, pieces);
    (origin, refused, (pieces, parts.is_loading)) = (Origin::of(stage), Vec::new(), survey.pieces());

    parts.known.retain(|entity, known| {
        let piece = pieces.get(entity).filter(|piece| !edited.contains(&piece.mesh));
        // One that cannot be moved is added anew, which tells why.
        let stays = piece.filter(|piece| piece.has_shape_of(&known.piece)).is_some_and(|piece| {
            let has_moved = std::mem::replace(&mut known.place, piece.place) != piece.place;
            !has_moved || known.part.is_none_or(|part| stage.move_part(part, piece.placement(origin)).is_ok())
        });
        if let Some(part) = known.part.filter(|_| !stays) {
            _ = stage.remove_part(part);
            bakery.forget_failures();
        }
        stays
    });
    edited.clear();

    let new = pieces.into_iter().filter(|(entity, _)| !parts.known.contains_key(entity));
    let new: Vec<_> = new.map(|(entity, piece)| (entity, piece, survey.shape(&piece))).collect();
    let added: usize = new.iter().flat_map(|(.., shape)| shape).map(|shape| shape.triangles().len()).sum();
    let is_another_level = || added > parts.known.values().map(|known| known.triangles).sum();
    if !*has_scene && stage.actors().is_empty() && is_another_level() {
        // Baking it whole is much quicker than a little in each step.
        return legwork.close();
    }
    for (entity, piece, shape) in new {
        let outcome = shape.and_then(|shape| {
            Ok((stage.add_part(&shape, piece.placement(origin), piece.settings())?, shape.triangles().len()))
        });
        parts.known.insert(entity, Known::new(entity, piece, outcome, &mut refused));
    }
    parts.settling = match parts.settling {
        0 if added > 0 => PATIENCE,
        left if left == 0 || stage.is_baked() => 0,
        left => left - 1,
    };
    refusals.write_batch(refused);
}
