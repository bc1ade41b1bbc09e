//! From an actor's last two steps to the transforms of its entity and its joints.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::mesh::morph::MorphWeights;
use bevy::prelude::*;
use legwork_stage::{ActorId, Member};

use crate::Legwork;
use crate::convert::{Origin, to_bevy, turn_to_bevy};
use crate::figure::Figure;
use crate::jobs::{Attempt, Halt};

/// The plugin adds this to an [`Actor`](crate::Actor) once it drives its joints. Until then the model stays at rest.
#[derive(Component)]
pub struct Puppet {
    id: ActorId,
    pub(crate) figure: Arc<Figure>,
    nodes: Nodes,
    /// The step before the last, and the last.
    steps: [Snapshot; 2],
    /// What it last wrote to its entity. Anything else there is the game's wish to move it.
    pub(crate) written: Transform,
}

#[derive(Clone, Default)]
struct Snapshot {
    root: Isometry3d,
    joints: Vec<Isometry3d>,
    /// How far each blend shape is from its rest, or none.
    shapes: Vec<f32>,
}

/// On the entity of a joint.
#[derive(Component)]
pub(crate) struct Joint {
    actor: Entity,
    index: usize,
}

/// On the entity of a mesh with blend shapes: the index of its group in the rig, and that of its first shape.
#[derive(Component)]
pub(crate) struct Shapes {
    group: usize,
    first: usize,
}

/// The entities of a glTF scene that stand for a figure.
pub(crate) struct Nodes {
    /// The one that Bevy puts above the file's own, and its turn, by which Bevy may make the model face -Z.
    top: Entity,
    pub turn: Quat,
    /// `None` for a node of another scene of the file.
    joints: Vec<Option<Entity>>,
}

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    nodes: Query<'w, 's, (&'static Name, &'static Transform), Without<Mesh3d>>,
}

impl Hierarchy<'_, '_> {
    /// Goes down both trees together, so that equal names in different places do no harm.
    pub fn find(&self, actor: Entity, figure: &Figure) -> Attempt<Nodes> {
        let children = |entity| self.children.get(entity).into_iter().flatten().copied();
        let under = |top: Entity| {
            let mut joints: Vec<Option<Entity>> = Vec::new();
            for (joint, name) in figure.skeleton().joints().iter().zip(&*figure.names) {
                let is_it = |child: &Entity| {
                    self.nodes.get(*child).is_ok_and(|node| node.0 == name) && !joints.contains(&Some(*child))
                };
                let parent = joint.parent.map_or(Some(top), |parent| joints[parent]);
                joints.push(parent.and_then(|parent| children(parent).find(is_it)));
            }
            joints[figure.template.character().rig.pelvis()]?;
            Some(Nodes { top, turn: self.nodes.get(top).ok()?.1.rotation, joints })
        };
        let cause = "the body that was found in its file is not among the nodes of its glTF scene";
        // A file that legwork has written may have one more node above the model's own.
        let mut tops = children(actor).chain(children(actor).flat_map(children));
        tops.find_map(under).ok_or_else(|| Halt::Refused(cause.into()))
    }
}

impl Puppet {
    /// Takes a scene's nodes over. `scale` is the one that the actor's entity has in the world.
    pub(crate) fn attach(
        commands: &mut Commands,
        (actor, written, scale): (Entity, Transform, f32),
        (id, figure, nodes): (ActorId, Arc<Figure>, Nodes),
    ) {
        let top = Transform::from_rotation(nodes.turn).with_scale(Vec3::splat(figure.unit / scale));
        commands.entity(nodes.top).try_insert(top);
        for (index, (joint, entity)) in figure.skeleton().joints().iter().zip(&nodes.joints).enumerate() {
            let rest = Transform {
                translation: to_bevy(joint.rest.translation) / figure.unit,
                rotation: turn_to_bevy(joint.rest.rotation),
                scale: to_bevy(joint.rest.scale),
            };
            entity.inspect(|&entity| _ = commands.entity(entity).try_insert((Joint { actor, index }, rest)));
        }
        let mut first = 0;
        for (group, shapes) in figure.template.character().rig.shape_groups().iter().enumerate() {
            nodes.joints[shapes.joint]
                .inspect(|&mesh| _ = commands.entity(mesh).try_insert(Shapes { group, first }));
            first += shapes.shapes.len();
        }
        commands.entity(actor).try_insert(Self { id, figure, nodes, steps: default(), written });
    }

    /// What the stage knows it by.
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// The entity of a joint, by its index in the rig's skeleton.
    pub fn joint(&self, index: usize) -> Option<Entity> {
        *self.nodes.joints.get(index)?
    }

    /// The entity of a leg's last joint, by the leg's index in the rig.
    pub fn foot(&self, leg: usize) -> Option<Entity> {
        let rig = &self.figure.template.character().rig;
        self.joint(*rig.chains()[rig.legs().get(leg)?.chain].joints.last()?)
    }

    /// Whether the game has written its entity's transform. It goes by bits, so that a NaN is refused only once.
    pub(crate) fn is_moved(&self, transform: &Transform) -> bool {
        let bits = |it: &Transform| {
            let vectors = [it.translation, it.scale].map(|vector| vector.to_array().map(f32::to_bits));
            (vectors, it.rotation.to_array().map(f32::to_bits))
        };
        bits(transform) != bits(&self.written)
    }

    /// The way that the model faces when its entity has this rotation.
    pub(crate) fn heading(&self, rotation: Quat) -> Vec3 {
        rotation * self.nodes.turn * Vec3::Z
    }

    pub(crate) fn capture(&mut self, member: &Member, origin: Origin) {
        self.steps.swap(0, 1);
        let ([before, now], root) = (&mut self.steps, member.root());
        now.root = Isometry3d::new(origin.in_world(root.position), turn_to_bevy(root.rotation));
        self.figure.locals(member.pose(), &mut now.joints);
        now.shapes.clone_from(&member.pose().shape_weights);
        if member.has_jumped() || before.joints.is_empty() {
            before.clone_from(now);
        }
    }
}

fn between(from: Isometry3d, to: Isometry3d, share: f32) -> (Vec3, Quat) {
    (from.translation.lerp(to.translation, share).into(), from.rotation.lerp(to.rotation, share))
}

pub(crate) fn place_actors(
    legwork: Res<Legwork>,
    time: Res<Time<Fixed>>,
    mut actors: Query<(&mut Puppet, &mut Transform, Option<&ChildOf>)>,
    parents: Query<&GlobalTransform>,
) {
    let share = legwork.share(&time);
    for (mut puppet, mut transform, parent) in &mut actors {
        // One that the game has moved stays there until the next step teleports it.
        if puppet.is_moved(&transform) || puppet.steps[1].joints.is_empty() {
            continue;
        }
        let (mut translation, turn) = between(puppet.steps[0].root, puppet.steps[1].root, share);
        let mut rotation = turn * puppet.nodes.turn.inverse();
        if let Some(parent) = parent.and_then(|parent| parents.get(parent.parent()).ok()) {
            translation = parent.affine().inverse().transform_point3(translation);
            rotation = parent.rotation().inverse() * rotation;
        }
        puppet.written = Transform { translation, rotation, ..*transform };
        transform.set_if_neq(puppet.written);
    }
}

pub(crate) fn pose_joints(
    legwork: Res<Legwork>,
    time: Res<Time<Fixed>>,
    puppets: Query<&Puppet>,
    mut joints: Query<(&Joint, &mut Transform)>,
) {
    let share = legwork.share(&time);
    joints.par_iter_mut().for_each(|(&Joint { actor, index }, mut transform)| {
        if let Ok(Puppet { steps: [before, now], .. }) = puppets.get(actor)
            && let Some((&from, &to)) = before.joints.get(index).zip(now.joints.get(index))
        {
            let transform = &mut *transform;
            (transform.translation, transform.rotation) = between(from, to, share);
        }
    });
}

pub(crate) fn pose_shapes(
    legwork: Res<Legwork>,
    time: Res<Time<Fixed>>,
    puppets: Query<&Puppet>,
    mut meshes: Query<(&Joint, &Shapes, &mut MorphWeights)>,
) {
    let share = legwork.share(&time);
    for (joint, &Shapes { group, first }, mut weights) in &mut meshes {
        let Ok(puppet) = puppets.get(joint.actor) else { continue };
        let Some(group) = puppet.figure.template.character().rig.shape_groups().get(group) else { continue };
        for (index, shape) in group.shapes.iter().enumerate() {
            let [from, to] =
                puppet.steps.each_ref().map(|it| it.shapes.get(first + index).copied().unwrap_or(0.0));
            // A shape that no clip moves is left to the game.
            if let Some(weight) = weights.weights_mut().get_mut(index).filter(|_| from != 0.0 || to != 0.0) {
                *weight = shape.rest + if to == 0.0 { 0.0 } else { from.lerp(to, share) };
            }
        }
    }
}
