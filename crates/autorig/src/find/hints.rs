//! What an author can tell the search, and how it can fail.

use glam::Vec3;
use legwork_skeleton::{RestPose, RigError, RigFile, RigFileError, RigSetup, SkeletonError};

/// Overrides for [`find_rig`](crate::find_rig). Whatever is `None` comes from the rig file, or is found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hints {
    /// Text in the name of every leg's hip joint, in any case; or their whole names, with commas between them.
    pub hip_key: Option<String>,
    /// Text in the name of every leg's last joint, in any case.
    pub foot_key: Option<String>,
    /// Up, in the model's space.
    pub up: Option<Vec3>,
    /// The way the body faces, in the model's space.
    pub forward: Option<Vec3>,
    /// Metres in one of the model's units. It is guessed for a skeleton with no mesh, and else 1.
    pub unit: Option<f32>,
    /// The pose to rest in.
    pub rest: Option<RestPose>,
    /// Its nodes, if it has any, replace the found ones.
    pub rig_file: Option<RigFile>,
}

impl Hints {
    pub(super) fn setup(&self) -> Result<RigSetup, AutorigError> {
        let mut setup = self.rig_file.as_ref().map(|file| file.setup().clone()).unwrap_or_default();
        setup.hip_key = self.hip_key.clone().or(setup.hip_key);
        setup.foot_key = self.foot_key.clone().or(setup.foot_key);
        setup.up = self.up.or(setup.up);
        setup.forward = self.forward.or(setup.forward);
        setup.unit = self.unit.or(setup.unit);
        setup.rest = self.rest.or(setup.rest);
        match setup.unit {
            Some(unit) if !(unit.is_normal() && unit > 0.0) => Err(AutorigError::Unit(unit)),
            _ => Ok(setup),
        }
    }
}

/// Why a model has no rig.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AutorigError {
    /// The skeleton is empty.
    #[error("the model has no joints")]
    NoJoints,
    /// A hip or foot key is in no name.
    #[error("no joint of the body has `{key}` in its name; its limbs end in joints such as {examples}")]
    KeyMatchesNothing {
        /// The key.
        key: String,
        /// A few names that the body does have.
        examples: String,
    },
    /// The keys match, but not the two ends of any limb.
    #[error(
        "the hip and foot keys name no leg: a joint with the foot key must lie below one with the hip key"
    )]
    KeysMakeNoLeg,
    /// `up` or `forward` has no direction, or they are parallel.
    #[error("`up` and `forward` must be two different directions")]
    Axes,
    /// Holds the unit.
    #[error("the unit must be a positive number of metres, not {0}")]
    Unit(f32),
    /// Holds what the rest pose was to come from.
    #[error("the model has no {0} to take the rest pose from")]
    NoSuchRest(&'static str),
    /// The model is not whole.
    #[error(transparent)]
    Model(#[from] legwork_model::ModelError),
    /// The rig file does not fit the model.
    #[error(transparent)]
    File(#[from] RigFileError),
    /// What was found breaks a rule of rigs.
    #[error(transparent)]
    Rig(#[from] RigError),
    /// The model cannot take the placement.
    #[error(transparent)]
    Skeleton(#[from] SkeletonError),
}
