//! A character at one size, and how its poses become the transforms of a glTF scene's nodes.

use std::sync::Arc;

use bevy::prelude::*;
use legwork_autorig::Character;
use legwork_skeleton::{Pose, Skeleton};
use legwork_stage::Template;

use crate::convert::{to_bevy, turn_to_bevy};

/// Scales that differ by less than this share are one scale, as exporters round them.
const EVEN: f32 = 1e-4;

/// What all the actors of one model and size share.
pub(crate) struct Figure {
    pub template: Template,
    /// Metres in one unit of the glTF file.
    pub unit: f32,
    /// The name that Bevy gives the node of each joint.
    pub names: Arc<[Name]>,
    /// `None` if some joint scales its children unevenly.
    rests: Option<Box<[Rest]>>,
}

/// A joint at rest, in the space of the whole body.
struct Rest {
    parent: Option<usize>,
    turn: Quat,
    /// Of its children, in metres for each unit of their translations.
    scale: f32,
}

impl Figure {
    pub fn new(template: Template, unit: f32, names: Arc<[Name]>) -> Self {
        let rests = rests(template.character().rig.skeleton(), unit);
        Self { template, unit, names, rests }
    }

    pub fn skeleton(&self) -> &Skeleton {
        self.template.character().rig.skeleton()
    }

    /// Each joint in its parent's space, in the file's units.
    pub fn locals(&self, pose: &Pose, locals: &mut Vec<Isometry3d>) {
        locals.clear();
        let Some(rests) = &self.rests else {
            // Several times the work, since it goes by matrices.
            let general = pose.to_locals(self.skeleton()).into_iter();
            return locals.extend(
                general.map(|it| {
                    Isometry3d::new(to_bevy(it.translation) / self.unit, turn_to_bevy(it.rotation))
                }),
            );
        };
        let posed = |joint: usize| {
            let frame = pose.frames[joint];
            (Vec3A::from(to_bevy(frame.position)), turn_to_bevy(frame.rotation) * rests[joint].turn)
        };
        locals.extend(rests.iter().enumerate().map(|(joint, rest)| {
            let (position, turn) = posed(joint);
            let Some(parent) = rest.parent else { return Isometry3d::new(position / self.unit, turn) };
            let (base, above) = posed(parent);
            let back = above.conjugate();
            Isometry3d::new(back * (position - base) / rests[parent].scale, back * turn)
        }));
    }
}

fn rests(skeleton: &Skeleton, unit: f32) -> Option<Box<[Rest]>> {
    let (joints, mut rests) = (skeleton.joints(), Vec::<Rest>::new());
    for joint in joints {
        let is_even = |scale: glam::Vec3| (scale - scale.x).abs().max_element() < EVEN * scale.x.abs();
        if joint.parent.is_some_and(|parent| !is_even(joints[parent].rest.scale)) {
            return None;
        }
        let (turn, scale) =
            joint.parent.map_or((Quat::IDENTITY, unit), |at| (rests[at].turn, rests[at].scale));
        let turn = (turn * turn_to_bevy(joint.rest.rotation)).normalize();
        rests.push(Rest { parent: joint.parent, turn, scale: scale * joint.rest.scale.x });
    }
    Some(rests.into())
}

/// The names of a character's joints, as Bevy's loader has them. The two differ for a node that the file leaves unnamed.
pub(crate) fn node_names(character: &Character) -> Arc<[Name]> {
    #[derive(serde::Deserialize, Default)]
    struct File {
        nodes: Vec<Node>,
    }
    #[derive(serde::Deserialize)]
    struct Node {
        name: Option<String>,
    }
    let document = character.model.document.as_deref();
    let file: File = document.and_then(|it| serde_json::from_slice(&it.json).ok()).unwrap_or_default();
    let name = |(index, joint): (usize, &legwork_skeleton::Joint)| {
        let node =
            document.and_then(|it| it.nodes.get(index)).and_then(|&at| Some((at, file.nodes.get(at)?)));
        let named = |(at, node): (usize, &Node)| node.name.clone().unwrap_or_else(|| format!("GltfNode{at}"));
        Name::new(node.map_or_else(|| joint.name.clone(), named))
    };
    character.rig.skeleton().joints().iter().enumerate().map(name).collect()
}
