//! The weights of blend shapes over time.

use legwork_skeleton::{Clip, Rig};

use crate::{Motion, MotionError};

/// Weights beyond these are typing errors, or in percent.
pub(crate) const WEIGHTS: std::ops::RangeInclusive<f32> = -10.0..=10.0;
/// A weight that stays this near its rest was keyed by an exporter, and not by an animator.
const STILL: f32 = 1e-4;

/// The animation of one blend shape.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ShapeChannel {
    pub(crate) group: String,
    pub(crate) name: String,
    /// Whether it drives no shape outside a group of its own name.
    pub(crate) keeps_to_group: bool,
    pub(crate) weights: Vec<f32>,
}

impl ShapeChannel {
    /// The name of the group it was taken from. Empty if it was keyed for any group.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// The name of the shape.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One per frame: 0 is off and 1 is fully on.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }
}

impl Motion {
    /// Each blend shape that it moves from its rest.
    pub fn shapes(&self) -> &[ShapeChannel] {
        &self.shapes
    }

    /// The same motion with the blend shapes of `other` too, which replace any of the same name: a face
    /// on a walk. Both start together, and `other` holds its last frame.
    #[must_use]
    pub fn with_shapes_of(&self, other: &Self) -> Self {
        let mut motion = self.clone();
        motion.shapes.retain(|own| other.shapes.iter().all(|shape| shape.name != own.name));
        for shape in &other.shapes {
            let weight = |frame: usize| {
                let time = frame as f64 * f64::from(other.rate) / f64::from(self.rate);
                let [from, to] =
                    [time, time + 1.0].map(|at| shape.weights[(at as usize).min(shape.weights.len() - 1)]);
                from + (to - from) * time.fract() as f32
            };
            let weights = (0..self.frame_count()).map(weight).collect();
            motion.shapes.push(ShapeChannel { weights, ..shape.clone() });
        }
        motion
    }
}

/// The shapes that `clip` moves in `frames`.
pub(crate) fn of_clip(
    rig: &Rig,
    clip: &Clip,
    frames: std::ops::Range<usize>,
) -> Result<Vec<ShapeChannel>, MotionError> {
    let mut channels = Vec::new();
    for track in &clip.shapes {
        let group = rig.shape_groups().iter().find(|group| group.joint == track.joint);
        let Some((group, shape)) = group.and_then(|group| Some((group, group.shapes.get(track.shape)?)))
        else {
            continue;
        };
        let at = |frame: usize| track.weight.sample((frame as f64 / f64::from(clip.rate)) as f32);
        let weights: Vec<f32> = frames.clone().map(at).collect();
        if let Some(bad) = weights.iter().position(|weight| !WEIGHTS.contains(weight)) {
            return Err(MotionError::Weight { shape: shape.name.clone(), frame: frames.start + bad });
        }
        if weights.iter().any(|weight| (weight - shape.rest).abs() > STILL) {
            // Importers number the shapes that have no name, and numbers mean nothing on another mesh.
            let keeps_to_group =
                shape.name.strip_prefix("shape_").is_some_and(|rest| rest.parse::<u32>().is_ok());
            let (group, name) = (group.name.clone(), shape.name.clone());
            channels.push(ShapeChannel { group, name, keeps_to_group, weights });
        }
    }
    Ok(channels)
}
