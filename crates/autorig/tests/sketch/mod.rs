//! Small skeletons for tests, written as rows of joints in model space.
#![allow(dead_code)]

use glam::{Affine3A, Vec3};
use legwork_autorig::{Character, Hints, find_rig};
use legwork_model::{Influences, Instance, Mesh, Model, Primitive, Skin};
use legwork_skeleton::{Joint, Node, Skeleton, Transform};

#[derive(Clone, Default)]
pub struct Sketch {
    joints: Vec<(String, Option<usize>, Vec3)>,
}

impl Sketch {
    /// Adds a row under `parent`, or as a root if that is empty. With `*` in its names it is added
    /// twice, as `l` and mirrored as `r`. A name with `end` in it is no bone.
    pub fn row(mut self, parent: &str, row: &[(&str, [f32; 3])]) -> Self {
        let sides = if row[0].0.contains('*') { &[("l", 1.0), ("r", -1.0)][..] } else { &[("", 1.0)] };
        for &(side, sign) in sides {
            let mut above = self.joints.iter().position(|joint| joint.0 == parent.replace('*', side));
            for &(name, [x, y, z]) in row {
                self.joints.push((name.replace('*', side), above, Vec3::new(x * sign, y, z)));
                above = Some(self.joints.len() - 1);
            }
        }
        self
    }

    pub fn torso() -> Self {
        let spine = [("spine", [0.0, 1.1, 0.0]), ("chest", [0.0, 1.3, 0.0]), ("neck", [0.0, 1.5, 0.0])];
        Self::default()
            .row("", &[("root", [0.0; 3]), ("hips", [0.0, 0.95, 0.0])])
            .row("hips", &spine)
            .row("neck", &[("head", [0.0, 1.6, 0.02]), ("head_end", [0.0, 1.8, 0.02])])
    }

    pub fn with_arms(self) -> Self {
        let arm = [
            ("collar_*", [0.03, 1.45, 0.0]),
            ("arm_*", [0.18, 1.45, 0.0]),
            ("forearm_*", [0.48, 1.45, 0.0]),
            ("hand_*", [0.74, 1.45, 0.0]),
        ];
        self.row("chest", &arm).with_fingers()
    }

    pub fn with_fingers(self) -> Self {
        self.row("hand_*", &[("index_*", [0.83, 1.45, 0.02]), ("index_end_*", [0.92, 1.45, 0.02])])
            .row("hand_*", &[("ring_*", [0.83, 1.45, -0.02]), ("ring_end_*", [0.92, 1.45, -0.02])])
            .row("hand_*", &[("thumb_*", [0.77, 1.44, 0.03]), ("thumb_end_*", [0.82, 1.43, 0.08])])
    }

    pub fn with_legs(self) -> Self {
        let leg = [("thigh_*", [0.1, 0.92, 0.0]), ("shin_*", [0.1, 0.5, 0.0]), ("foot_*", [0.1, 0.08, 0.0])];
        self.row("hips", &leg).with_toes()
    }

    pub fn with_toes(self) -> Self {
        self.row("foot_*", &[("toe_*", [0.1, 0.02, 0.13]), ("toe_end_*", [0.1, 0.02, 0.2])])
    }

    pub fn human() -> Self {
        Self::torso().with_arms().with_legs()
    }

    /// A dog but for its front legs.
    pub fn hindquarters() -> Self {
        let hind = [
            ("thigh_*", [0.1, 0.55, -0.3]),
            ("shin_*", [0.1, 0.36, -0.22]),
            ("hock_*", [0.1, 0.19, -0.36]),
            ("paw_*", [0.1, 0.03, -0.33]),
            ("paw_end_*", [0.1, 0.0, -0.27]),
        ];

        Self::default()
            .row("", &[("hips", [0.0, 0.58, -0.3]), ("spine", [0.0, 0.6, 0.0]), ("chest", [0.0, 0.58, 0.27])])
            .row("chest", &[("neck", [0.0, 0.65, 0.38]), ("skull", [0.0, 0.78, 0.48])])
            .row("skull", &[("jaw", [0.0, 0.73, 0.5]), ("jaw_end", [0.0, 0.7, 0.65])])
            .row("skull", &[("ear_*", [0.05, 0.84, 0.46]), ("ear_end_*", [0.08, 0.95, 0.45])])
            .row(
                "hips",
                &[("rump", [0.0, 0.58, -0.38]), ("brush", [0.0, 0.3, -0.5]), ("brush_end", [0.0, 0.0, -0.6])],
            )
            .row("hips", &hind)
    }

    pub fn dog() -> Self {
        let front = [
            ("arm_*", [0.1, 0.5, 0.3]),
            ("forearm_*", [0.1, 0.3, 0.24]),
            ("hand_*", [0.1, 0.05, 0.28]),
            ("hand_end_*", [0.1, 0.0, 0.35]),
        ];
        Self::hindquarters().row("chest", &front)
    }

    pub fn moved(mut self, by: impl Fn(Vec3) -> Vec3) -> Self {
        self.joints.iter_mut().for_each(|joint| joint.2 = by(joint.2));
        self
    }

    pub fn bare(&self) -> Model {
        let joints = self.joints.iter().map(|(name, parent, at)| {
            let offset = *at - parent.map_or(Vec3::ZERO, |parent| self.joints[parent].2);
            Joint::new(name, *parent, Transform::from_translation(offset))
        });
        let mut model = Model::new(Skeleton::new(joints.collect()).unwrap());
        model.is_bone = self.joints.iter().map(|joint| !joint.0.contains("end")).collect();
        model
    }

    /// With points of skin around every bone but `root` and those with `control` in their names.
    pub fn skinned(&self) -> Model {
        let mut model = self.bare();
        let mut primitive = Primitive::default();
        for (index, (name, _, at)) in self.joints.iter().enumerate() {
            if !model.is_bone[index] || name == "root" || name.contains("control") {
                continue;
            }
            let next = self.joints.iter().find(|joint| joint.1 == Some(index)).map_or(*at, |joint| joint.2);
            for centre in [*at, at.lerp(next, 0.5), next] {
                for offset in Vec3::AXES.into_iter().flat_map(|axis| [axis * 0.02, axis * -0.02]) {
                    primitive.positions.push(centre + offset);
                    primitive
                        .influences
                        .push(Influences { joints: [index as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
                }
            }
        }
        let inverse_binds = self.joints.iter().map(|joint| Affine3A::from_translation(-joint.2)).collect();
        model.skins.push(Skin::new((0..self.joints.len()).collect(), inverse_binds));
        model.meshes.push(Mesh::new("skin", vec![primitive]).into());
        model.instances.push(Instance::new(0, 0, Some(0)));
        model
    }
}

pub fn found(model: Model) -> Character {
    find_rig(model, &Hints::default()).unwrap()
}

pub fn edited(mut model: Model, mut edit: impl FnMut(usize, &mut Joint)) -> Model {
    let mut joints = model.skeleton.joints().to_vec();
    joints.iter_mut().enumerate().for_each(|(index, joint)| edit(index, joint));
    model.skeleton = Skeleton::new(joints).unwrap();
    model
}

pub fn numbered(model: Model) -> Model {
    edited(model, |index, joint| joint.name = index.to_string())
}

pub fn node<'a>(character: &'a Character, name: &str) -> &'a Node {
    let nodes = character.rig.nodes();
    let all = || nodes.iter().map(|node| &node.name).collect::<Vec<_>>();
    nodes.iter().find(|node| node.name == name).unwrap_or_else(|| panic!("no {name} among {:?}", all()))
}

pub fn names(character: &Character, joints: &[usize]) -> String {
    let joints = joints.iter().map(|&joint| character.rig.skeleton().joints()[joint].name.as_str());
    joints.collect::<Vec<_>>().join(">")
}

/// A node's joints, as `auxiliary|extension`.
pub fn row(character: &Character, name: &str) -> String {
    let node = node(character, name);
    format!("{}|{}", names(character, &node.auxiliary.joints), names(character, &node.extension.joints))
}

pub fn position(character: &Character, name: &str) -> Vec3 {
    character.rig.skeleton().rest_position(character.rig.skeleton().named(name).next().unwrap())
}

/// Every joint's position at a time of the first clip.
pub fn played(model: &Model, time: f32) -> Vec<Vec3> {
    let (mut locals, mut matrices) = (Vec::new(), Vec::new());
    model.clips[0].sample(&model.skeleton, time, &mut locals);
    model.skeleton.model_matrices(&locals, &mut matrices);
    matrices.iter().map(|matrix| matrix.translation.into()).collect()
}

pub fn count(character: &Character, kind: &str) -> usize {
    character.rig.nodes().iter().filter(|node| node.kind.name() == kind).count()
}

/// With each of `names` replaced, wherever it stands in a joint's name.
pub fn renamed(model: Model, names: &[(&str, &str)]) -> Model {
    edited(model, |_, joint| names.iter().for_each(|(old, new)| joint.name = joint.name.replace(old, new)))
}

/// With more vertices, wholly on one joint.
pub fn padded(mut model: Model, joint: &str, points: impl IntoIterator<Item = Vec3>) -> Model {
    let slot = model.skeleton.named(joint).next().unwrap() as u16;
    let primitive = &mut std::sync::Arc::make_mut(&mut model.meshes[0]).primitives[0];
    for point in points {
        primitive.positions.push(point);
        primitive.influences.push(Influences { joints: [slot, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
    }
    model
}
