//! A model together with its rig.

use legwork_model::Model;
use legwork_skeleton::{Frame, Rig, RigError, RigFile, RigFileError, RigSetup};

use crate::Hints;

/// A model that rests in character space, and the rig of its skeleton.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// Its skeleton is the rig's.
    pub model: Model,
    /// What the model's joints mean.
    pub rig: Rig,
    /// Guesses that an author should check, one sentence each.
    pub doubts: Vec<String>,
    /// If another reading of the model was almost as likely, the hints that choose it.
    pub rival: Option<Hints>,
    /// How the model was brought here from its file.
    pub placement: Placement,
    /// How its file was read, with everything that was found filled in.
    pub setup: RigSetup,
}

/// The way from a file's space into character space: scaled, then turned and moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Metres in one of the loaded model's units.
    pub scale: f32,
    /// Applied after the scale.
    pub frame: Frame,
}

impl Default for Placement {
    fn default() -> Self {
        Self { scale: 1.0, frame: Frame::IDENTITY }
    }
}

impl Character {
    /// Joins a model that already rests in character space to the rig of its skeleton.
    pub fn new(model: Model, rig: Rig) -> Self {
        Self {
            model,
            rig,
            doubts: Vec::new(),
            rival: None,
            placement: Placement::default(),
            setup: RigSetup::default(),
        }
    }

    /// The rig as an editable file, which [`find_rig`](crate::find_rig) turns back into this rig.
    pub fn rig_file(&self) -> Result<RigFile, RigFileError> {
        RigFile::describe(&self.rig, self.setup.clone(), self.placement.frame.rotation, self.placement.scale)
    }

    /// Multiplies every distance in the model, its clips and the rig by `factor`. On an error
    /// nothing changes.
    pub fn scale(&mut self, factor: f32) -> Result<(), RigError> {
        self.rig = self.rig.scaled(factor)?;
        self.model.scale(factor).map_err(|_| RigError::Scale(factor.to_string()))?;
        self.placement.scale *= factor;
        self.placement.frame.position *= factor;
        Ok(())
    }

    /// From the ground to the top of the resting skin, or of the rig if there is no mesh, in metres.
    pub fn height(&self) -> f32 {
        let parts = self.model.posed(self.model.skeleton.rest_matrices());
        let skin = parts.iter().flat_map(|part| &part.positions).map(|point| point.y).reduce(f32::max);
        let bones = self.rig.chains().iter().flat_map(|chain| &chain.points).map(|point| point.y);
        let skeleton = &self.model.skeleton;
        // A file's cameras and lights are nodes too.
        let on_body = |&joint: &usize| skeleton.ancestors(joint).any(|above| above == self.rig.pelvis());
        let joints = (0..skeleton.len()).filter(on_body).map(|joint| skeleton.rest_position(joint).y);
        skin.unwrap_or_else(|| bones.chain(joints).fold(0.0, f32::max))
    }
}
