//! Between Bevy's glam and legwork's, which are different versions, and between the world and the level's space.

use bevy::prelude::*;
use legwork_stage::Stage;

pub(crate) fn from_bevy(vector: Vec3) -> glam::Vec3 {
    glam::Vec3::from_array(vector.to_array())
}

pub(crate) fn to_bevy(vector: glam::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

pub(crate) fn turn_from_bevy(turn: Quat) -> glam::Quat {
    glam::Quat::from_array(turn.to_array())
}

pub(crate) fn turn_to_bevy(turn: glam::Quat) -> Quat {
    Quat::from_array(turn.to_array())
}

/// Where the level's space has its zero in the world. Only a scene that lies far away puts it elsewhere.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin(Vec3);

impl Origin {
    pub fn of(stage: &Stage) -> Self {
        Self(to_bevy(stage.level().origin().as_vec3()))
    }

    pub fn in_level(self, point: Vec3) -> glam::Vec3 {
        from_bevy(point - self.0)
    }

    pub fn in_world(self, point: glam::Vec3) -> Vec3 {
        to_bevy(point) + self.0
    }
}
