//! What an author may choose about a walk.

use std::sync::Arc;

use crate::{Body, Gait, GaitStyle};

/// How a body walks. Whatever is `None` follows from the rig.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GaitSettings {
    /// How it carries itself. The other settings override or scale parts of this. A crowd shares one.
    pub style: Option<Arc<GaitStyle>>,
    /// The order of the footfalls.
    pub gait: Gait,
    /// For each leg, the share of a cycle by which its step is delayed. Replaces the order of `gait`.
    pub offsets: Option<Vec<f32>>,
    /// The share of a cycle for which a foot is down, from 0.2 to 0.95.
    pub duty: Option<f32>,
    /// The most that the body travels in one cycle, in leg lengths. Reach may cap it.
    pub stride: Option<f32>,
    /// How high a foot rises on open ground, in leg lengths.
    pub lift: Option<f32>,
    /// The height of the hips, in leg lengths.
    pub ride_height: Option<f32>,
    /// The greatest seeded change to each leg's offset, as a share of a cycle, from 0 to 0.25.
    pub personality: f32,
    /// Scales the rise and fall of the body with its steps; 0 turns it off.
    pub bob: f32,
    /// Scales the sideways shift and roll of the body with its steps; 0 turns it off.
    pub sway: f32,
    /// Scales the tilt of the body into its acceleration; 0 turns it off.
    pub lean: f32,
    /// In metres a second squared. With leg length it sets the pace of every movement.
    pub gravity: f32,
    /// The steepest ground it stands on, in radians from level. `None` climbs anything.
    pub max_slope: Option<f32>,
}

impl Default for GaitSettings {
    fn default() -> Self {
        Self {
            style: None,
            gait: Gait::Auto,
            offsets: None,
            duty: None,
            stride: None,
            lift: None,
            ride_height: None,
            personality: 0.02,
            bob: 1.0,
            sway: 1.0,
            lean: 1.0,
            gravity: 9.81,
            max_slope: None,
        }
    }
}

/// Why a body cannot walk as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GaitError {
    /// Holds the number of legs.
    #[error("a walker needs at least 2 legs, and this rig has {0}")]
    TooFewLegs(usize),
    /// A leg is unfit to walk on.
    #[error("leg `{leg}` {problem}")]
    Leg {
        /// Its name.
        leg: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// `offsets` does not match the legs.
    #[error("the gait has {offsets} offsets, but the body has {legs} legs")]
    OffsetCount {
        /// How many were given.
        offsets: usize,
        /// How many are needed.
        legs: usize,
    },
    /// The gait is for another number of legs.
    #[error("the {gait:?} gait needs two legs on each side, and this body has {legs} legs")]
    NotQuadruped {
        /// The gait asked for.
        gait: Gait,
        /// The number of legs.
        legs: usize,
    },
    /// A number is out of range.
    #[error("`{name}` is {value}, but must be from {least} to {greatest}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// What it was set to.
        value: f32,
        /// The least it may be.
        least: f32,
        /// The most it may be.
        greatest: f32,
    },
    /// What a style was to be measured from is no walk.
    #[error("a style is measured from a walk or a run, and this does not travel by a whole cycle of steps")]
    NoSteps,
    /// A place is not finite or has no normal.
    #[error("the place to stand on is not finite, or its normal has no direction")]
    BadPlace,
    /// Holds the index that was asked for.
    #[error("the body has no leg {0}")]
    NoSuchLeg(usize),
    /// Only two legs are left.
    #[error("a walker keeps at least 2 legs")]
    NoLegToSpare,
}

impl GaitError {
    pub(crate) fn check_range(name: &'static str, value: f32, least: f32, greatest: f32) -> Result<(), Self> {
        (least..=greatest).contains(&value).then_some(()).ok_or(Self::OutOfRange {
            name,
            value,
            least,
            greatest,
        })
    }
}

impl GaitSettings {
    pub(crate) fn style_for<'a>(&'a self, body: &'a Body) -> &'a GaitStyle {
        self.style.as_deref().unwrap_or(&body.style)
    }

    pub(crate) fn check(&self, body: &Body) -> Result<(), GaitError> {
        let legs = body.legs.len();
        if let Some(offsets) = self.offsets.as_ref().filter(|offsets| offsets.len() != legs) {
            return Err(GaitError::OffsetCount { offsets: offsets.len(), legs });
        }
        let ranges = [
            ("duty", self.duty, 0.2, 0.95),
            ("stride", self.stride, 0.05, 10.0),
            ("lift", self.lift, 0.0, 1.0),
            ("ride_height", self.ride_height, 0.05, body.tallest()),
            ("personality", Some(self.personality), 0.0, 0.25),
            ("bob", Some(self.bob), 0.0, 10.0),
            ("sway", Some(self.sway), 0.0, 10.0),
            ("lean", Some(self.lean), 0.0, 10.0),
            ("gravity", Some(self.gravity), 1e-4, 1e5),
            ("max_slope", self.max_slope, 0.0, std::f32::consts::PI),
        ];
        let offsets = self.offsets.iter().flatten().map(|&offset| ("offsets", Some(offset), -1.0, 1.0));
        for (name, value, least, greatest) in ranges.into_iter().chain(offsets) {
            value.map_or(Ok(()), |value| GaitError::check_range(name, value, least, greatest))?;
        }
        self.style.as_deref().map_or(Ok(()), GaitStyle::check)
    }
}
