//! Bodies, floors and measures that the tests share.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use legwork_autorig::{BodyPlan, Character, build_body};
use legwork_ragdoll::{BodyParts, Physicalize, Physics, Placed, RagdollId};
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{Level, LevelBuilder, PartSettings};

pub const FRAME: f32 = 1.0 / 60.0;
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

pub struct Body {
    pub character: Character,
    pub parts: Arc<BodyParts>,
    pub leg: f32,
}

/// Its top is at y = 0, and the edge between its two triangles runs under the origin.
pub fn floor() -> Level {
    let mut builder = LevelBuilder::new();
    builder.add_box(DVec3::new(0.0, -0.5, 0.0), DVec3::new(400.0, 1.0, 400.0), PartSettings::default());
    builder.build().unwrap()
}

pub fn lifted(height: f32) -> Frame {
    Frame::new(Vec3::Y * height, Quat::IDENTITY)
}

/// The furthest that any joint is from its place in the other pose.
pub fn gap(a: &Pose, b: &Pose) -> f32 {
    a.frames.iter().zip(&b.frames).map(|(a, b)| a.position.distance(b.position)).fold(0.0, f32::max)
}

impl Body {
    pub fn new(character: Character) -> Self {
        let parts = Arc::new(BodyParts::fit(&character.rig, &character.model));
        Self { leg: character.rig.leg_length().unwrap(), character, parts }
    }

    pub fn built(legs: usize, arms: usize, leg_length: f32) -> Self {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.arms, plan.leg_length) = (legs, arms, leg_length);
        Self::new(build_body(&plan).unwrap())
    }

    pub fn rest(&self) -> Pose {
        Pose::rest(self.character.rig.skeleton())
    }

    pub fn node(&self, name: &str) -> usize {
        self.character.rig.node_named(name).unwrap()
    }

    /// Adds it at rest.
    pub fn add(&self, physics: &mut Physics, root: Frame, order: &Physicalize) -> RagdollId {
        physics.add(self.parts.clone(), order, [Placed::new(root, &self.rest()); 2], FRAME).unwrap()
    }

    /// In the level's space.
    pub fn pose(&self, physics: &Physics, id: RagdollId) -> Pose {
        let mut pose = self.rest();
        physics.write(id, Frame::IDENTITY, &mut pose);
        pose
    }

    pub fn pelvis(&self, pose: &Pose) -> Vec3 {
        pose.frames[self.character.rig.pelvis()].position
    }

    /// The widest gap at a joint, in leg lengths.
    pub fn parting(&self, pose: &Pose) -> f32 {
        let (skeleton, parts) = (self.character.rig.skeleton(), self.parts.parts());
        let gaps = parts.iter().filter_map(|part| {
            let (joint, parent) = (part.joint(), parts[part.parent()?].joint());
            let offset = skeleton.rest_position(joint) - skeleton.rest_position(parent);
            Some(pose.frames[parent].transform_point(offset).distance(pose.frames[joint].position))
        });
        gaps.fold(0.0, f32::max) / self.leg
    }

    /// In degrees.
    pub fn beyond_limits(&self, pose: &Pose) -> f32 {
        let excesses = self.parts.parts().iter().map(|part| self.parts.beyond_limits(part, pose));
        excesses.fold(0.0, f32::max).to_degrees()
    }

    /// How far the lowest point of the skin is below y = 0, in leg lengths.
    pub fn sunk(&self, pose: &Pose) -> f32 {
        let model = &self.character.model;
        let matrices: Vec<_> =
            (0..pose.frames.len()).map(|joint| pose.matrix(&model.skeleton, joint)).collect();
        let skin = model.posed(&matrices);
        skin.iter().flat_map(|part| &part.positions).map(|point| -point.y).fold(f32::MIN, f32::max) / self.leg
    }
}
