//! A body under construction: its joints, rig nodes and meshes, kept in step.

use glam::Vec3;
use legwork_model::{Instance, Material, Mesh, Model, Skin};
use legwork_skeleton::{Foot, Joint, LimbKind, Node, NodeKind, Rig, RigDraft, Skeleton, Transform};

use super::palette::Palette;
use super::plan::{BodyPlan, BuildError, Form};
use super::sculpt::{Knot, Sculpt, round, smooth};
use super::stance::LegLine;
use crate::Character;

/// A joint that parts can hang from, and the rig node it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    pub joint: usize,
    pub node: usize,
}

pub(super) struct Workshop<'a> {
    pub plan: &'a BodyPlan,
    pub palette: Palette,
    pub draft: RigDraft,
    /// Hide and shell.
    pub skin: Sculpt,
    /// Eyes, noses and fangs.
    pub gloss: Sculpt,
    joints: Vec<Joint>,
    places: Vec<Vec3>,
}

impl<'a> Workshop<'a> {
    pub fn new(plan: &'a BodyPlan) -> Self {
        let (skin, gloss, draft) = Default::default();
        Self { plan, palette: Palette::of(plan), draft, skin, gloss, joints: Vec::new(), places: Vec::new() }
    }

    pub fn place_of(&self, joint: usize) -> Vec3 {
        self.places[joint]
    }

    pub fn joint(&mut self, name: impl Into<String>, parent: Option<usize>, at: Vec3) -> usize {
        let offset = at - parent.map_or(Vec3::ZERO, |parent| self.places[parent]);
        self.joints.push(Joint::new(name, parent, Transform::from_translation(offset)));
        self.places.push(at);
        self.joints.len() - 1
    }

    /// Joints `name_1`, `name_2` and so on, each the child of the one before.
    fn row(&mut self, name: &str, mut parent: usize, points: &[Vec3]) -> Vec<usize> {
        let add = |(index, &at): (usize, &Vec3)| {
            parent = self.joint(format!("{name}_{}", index + 1), Some(parent), at);
            parent
        };
        points.iter().enumerate().map(add).collect()
    }

    pub fn pelvis(&mut self, at: Vec3) -> Mount {
        let joint = self.joint("pelvis", None, at);
        Mount { joint, node: self.draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![joint])) }
    }

    /// A spine with a joint at each of `points`; nothing if there are none.
    pub fn spine(&mut self, name: &str, base: Mount, points: &[Vec3]) -> Vec<Mount> {
        if points.is_empty() {
            return Vec::new();
        }
        let joints = self.row(name, base.joint, points);
        let node = self.draft.add(Node::new(name, NodeKind::Spine, Some(base.node), joints.clone()));
        joints.into_iter().map(|joint| Mount { joint, node }).collect()
    }

    /// The `head` limb, with a neck if one is given. Returns its joints.
    pub fn head(&mut self, base: Mount, neck: Option<Vec3>, at: Vec3) -> Vec<usize> {
        let neck = neck.map(|neck| self.joint("neck", Some(base.joint), neck));
        let head = self.joint("head", Some(neck.unwrap_or(base.joint)), at);
        let joints: Vec<usize> = neck.into_iter().chain([head]).collect();
        self.draft.add(Node::new("head", NodeKind::Limb(LimbKind::Head), Some(base.node), joints.clone()));
        joints
    }

    /// A leg, with one joint per bone. With a `sole`, its last bone is a flat foot.
    pub fn leg(&mut self, base: Mount, line: &LegLine, sole: Option<[Vec3; 2]>) -> Vec<usize> {
        let joints = self.row(&line.name, base.joint, &line.points[..line.points.len() - 1]);
        let mut node = Node::new(&line.name, NodeKind::Limb(LimbKind::Leg), Some(base.node), joints.clone());
        node.side = line.side;
        node.extension.tip = sole.is_none().then_some(line.tip());
        let outwards = (line.tip() - line.hip()).with_y(0.0).normalize_or(Vec3::Z);
        node.foot = Some(match sole {
            Some([heel, toe]) => Foot::flat(line.tip(), heel, toe),
            None => Foot::pointed(line.tip(), outwards),
        });
        self.draft.add(node);
        joints
    }

    /// The `tail` limb along a curve through `knots`, if the plan has one. Returns its joints and points.
    pub fn tail(&mut self, base: Mount, knots: &[Knot]) -> Option<(Vec<usize>, Vec<Vec3>)> {
        let bones = Some(self.plan.tail_bones()).filter(|&bones| bones > 0)?;
        let points: Vec<Vec3> =
            smooth(knots, bones).iter().step_by(knots.len() - 1).map(|knot| knot.at).collect();
        let joints = self.row("tail", base.joint, &points[..bones]);
        let mut node = Node::new("tail", NodeKind::Limb(LimbKind::Tail), Some(base.node), joints.clone());
        node.extension.tip = Some(points[bones]);
        self.draft.add(node);
        Some((joints, points))
    }

    /// A glossy black eye looking along `gaze`, with a white round it if `ringed`.
    pub fn eye(&mut self, joint: usize, at: Vec3, radius: f32, gaze: Vec3, ringed: bool) {
        let Palette { black, pale, .. } = self.palette;
        if ringed {
            self.gloss.ball(at, radius, pale, 10).on(joint);
            self.gloss.ball(at + gaze.normalize() * radius * 0.48, radius * 0.66, black, 8).on(joint);
        } else {
            self.gloss.ball(at, radius, black, 8).on(joint);
        }
    }

    /// A curved, tapering feeler, fang or toe from `colours[0]` at its root to `colours[1]`.
    pub fn horn(&mut self, joint: usize, points: &[Vec3], radii: [f32; 2], colours: [Vec3; 2]) {
        self.skin.tube(&tapering(points, radii, colours), Vec3::X, 6).on(joint);
    }

    /// A [horn](Self::horn) that goes ahead of the body, and so is kept clear of the level with it.
    pub fn mouthpart(&mut self, joint: usize, points: &[Vec3], radii: [f32; 2], colours: [Vec3; 2]) {
        self.skin.tube(&tapering(points, radii, colours), Vec3::X, 6).trunk().on(joint);
    }

    pub fn finish(mut self) -> Result<Character, BuildError> {
        let invalid = |error: &dyn std::error::Error| BuildError::Invalid(error.to_string());
        let bones = self.joints.len();
        let holder = self.joint("skin", None, Vec3::ZERO);
        let skeleton = Skeleton::new(self.joints).map_err(|error| invalid(&error))?;
        let mut model = Model::new(skeleton.clone());
        model.is_bone[holder] = false;
        let inverse_binds = skeleton.rest_matrices()[..bones].iter().map(|rest| rest.inverse()).collect();
        model.skins.push(Skin::new((0..bones).collect(), inverse_binds));
        self.draft.trunk = self.skin.trunk;

        let is_soft = matches!(self.plan.form(), Form::Dog | Form::Bird | Form::Humanoid);
        let parts = [("skin", self.skin, if is_soft { 0.8 } else { 0.45 }), ("gloss", self.gloss, 0.2)];
        let mut primitives = Vec::new();
        for (name, Sculpt { mut primitive, .. }, roughness) in parts {
            let mut material = Material::plain(name, [1.0; 3]);
            material.roughness = roughness;
            primitive.material = Some(model.materials.len());
            model.materials.push(material);
            primitives.push(primitive);
        }
        model.meshes.push(Mesh::new("skin", primitives).into());
        model.instances.push(Instance::new(holder, 0, Some(0)));

        model.scale(self.plan.leg_length).map_err(|error| invalid(&error))?;
        let rig = Rig::new(skeleton, self.draft).and_then(|rig| rig.scaled(self.plan.leg_length));
        Ok(Character::new(model, rig.map_err(|error| invalid(&error))?))
    }
}

/// The signs of x on the left and right, as factors that mirror a point.
pub(super) const SIDES: [Vec3; 2] = [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)];

fn tapering(points: &[Vec3], radii: [f32; 2], colours: [Vec3; 2]) -> Vec<Knot> {
    let knot = |(index, &at): (usize, &Vec3)| {
        let share = index as f32 / (points.len() - 1) as f32;
        round(at, radii[0] + (radii[1] - radii[0]) * share, colours[0].lerp(colours[1], share * share))
    };
    smooth(&points.iter().enumerate().map(knot).collect::<Vec<_>>(), 2)
}
