//! The numbers a body is built from, and their limits.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// The most legs that fit round one rigid body with their feet well apart.
const MOST_LEGS_ON_A_SHORT_BODY: usize = 9;

/// What to build. The default is a spider with legs a metre long.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPlan {
    /// From 2 to 64. Two or four stand upright under the body; any other number sprawls.
    pub legs: usize,
    /// The bones of each leg from hip to contact point, from 2 to 6. A flat foot counts as one.
    pub bones: usize,
    /// From hip to contact point along the bones, from 0.001 to 1000 metres.
    pub leg_length: f32,
    /// From 0 to 8, on an upright torso with a head: a humanoid on two legs, a centaur on more.
    pub arms: usize,
    /// The bones of the tail, from 0 to 32. By default only dogs and birds have one.
    pub tail: Option<usize>,
    /// The rigid pieces of the trunk, pelvis included, from 1 to 64. By default a body of ten or more
    /// legs has one per pair, a dog or humanoid four, and any other one.
    pub segments: Option<usize>,
    /// Multiplies the length of an upright torso, or of a dog's or bird's back. From 0.5 to 2.
    pub torso_length: f32,
    /// Multiplies the length of the arms. From 0.5 to 2.
    pub arm_length: f32,
    /// Multiplies the thickness of body and limbs. From 0.5 to 2.
    pub girth: f32,
    /// Whether each forearm has two bones that spread the wrist's twist.
    pub roll_bones: bool,
    /// The main colour as sRGB red, green and blue from 0 to 1. By default each kind has its own.
    pub colour: Option<[f32; 3]>,
}

impl Default for BodyPlan {
    fn default() -> Self {
        Self {
            legs: 8,
            bones: 3,
            leg_length: 1.0,
            arms: 0,
            tail: None,
            segments: None,
            torso_length: 1.0,
            arm_length: 1.0,
            girth: 1.0,
            roll_bones: false,
            colour: None,
        }
    }
}

/// Why a plan cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A number is outside its range.
    #[error("`{setting}` is {value}, but must be from {least} to {greatest}")]
    OutOfRange {
        /// The name of the field of [`BodyPlan`].
        setting: &'static str,
        /// What it was given.
        value: String,
        /// The least it may be.
        least: String,
        /// The most it may be.
        greatest: String,
    },
    /// The parts did not make a valid rig, which no plan within the ranges causes.
    #[error("the built body is not valid: {0}")]
    Invalid(String),
}

/// The kind of creature that a plan's numbers call for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Humanoid,
    Bird,
    Dog,
    Crab,
    Ant,
    Spider,
    Centipede,
}

impl BodyPlan {
    pub(super) fn check(&self) -> Result<(), BuildError> {
        within("legs", self.legs, 2..=64)?;
        within("bones", self.bones, 2..=6)?;
        within("leg_length", self.leg_length, 0.001..=1000.0)?;
        within("arms", self.arms, 0..=8)?;
        within("tail", self.tail_bones(), 0..=32)?;
        within("segments", self.segment_count(), 1..=64)?;
        within("torso_length", self.torso_length, 0.5..=2.0)?;
        within("arm_length", self.arm_length, 0.5..=2.0)?;
        within("girth", self.girth, 0.5..=2.0)?;
        self.colour.into_iter().flatten().try_for_each(|channel| within("colour", channel, 0.0..=1.0))
    }

    pub(super) fn form(&self) -> Form {
        let is_long = self.legs > MOST_LEGS_ON_A_SHORT_BODY || self.segments.is_some_and(|count| count > 1);
        match self.legs {
            2 if self.arms > 0 => Form::Humanoid,
            2 => Form::Bird,
            4 => Form::Dog,
            _ if is_long => Form::Centipede,
            6 => Form::Ant,
            8 => Form::Spider,
            _ => Form::Crab,
        }
    }

    pub(super) fn tail_bones(&self) -> usize {
        self.tail.unwrap_or(if matches!(self.form(), Form::Dog | Form::Bird) { 4 } else { 0 })
    }

    pub(super) fn segment_count(&self) -> usize {
        self.segments.unwrap_or(match self.form() {
            Form::Centipede => self.legs / 2,
            Form::Dog | Form::Humanoid => 4,
            _ => 1,
        })
    }
}

fn within<T: PartialOrd + Display>(
    setting: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), BuildError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, greatest) = (range.start().to_string(), range.end().to_string());
    Err(BuildError::OutOfRange { setting, value: value.to_string(), least, greatest })
}
