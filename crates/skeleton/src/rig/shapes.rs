//! Blend shapes, as a rig knows them: by name, and without their geometry.

use std::sync::Arc;

use super::{Rig, RigError};
use crate::{Curve, Interpolation, Pose, ShapeTrack, Skeleton};

/// The blend shapes of one mesh. Like a limb, it has a name to be masked and mapped by.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeGroup {
    /// Unique among the rig's groups.
    pub name: String,
    /// The joint that holds the mesh.
    pub joint: usize,
    /// In the mesh's order.
    pub shapes: Vec<BlendShape>,
}

impl ShapeGroup {
    /// A group from its parts.
    pub fn new(name: impl Into<String>, joint: usize, shapes: Vec<BlendShape>) -> Self {
        Self { name: name.into(), joint, shapes }
    }
}

/// One shape of a [`ShapeGroup`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlendShape {
    /// What motions know it by.
    pub name: String,
    /// Its weight when nothing drives it.
    pub rest: f32,
}

impl BlendShape {
    /// A shape from its parts.
    pub fn new(name: impl Into<String>, rest: f32) -> Self {
        Self { name: name.into(), rest }
    }
}

impl Rig {
    /// The groups of blend shapes.
    pub fn shape_groups(&self) -> &[ShapeGroup] {
        &self.draft.shape_groups
    }

    /// Every blend shape, group after group. [`Pose::shape_weights`] is in this order.
    pub fn shapes(&self) -> impl Iterator<Item = (&ShapeGroup, &BlendShape)> {
        self.shape_groups().iter().flat_map(|group| group.shapes.iter().map(move |shape| (group, shape)))
    }

    /// The weight in `pose` of one shape of the mesh on `joint`; `None` if the rig has no such shape.
    pub fn shape_weight(&self, pose: &Pose, joint: usize, shape: usize) -> Option<f32> {
        let place = self.shape_groups().iter().position(|group| group.joint == joint)?;
        let first: usize = self.shape_groups()[..place].iter().map(|group| group.shapes.len()).sum();
        let rest = self.shape_groups()[place].shapes.get(shape)?.rest;
        Some(rest + pose.shape_weights.get(first + shape).unwrap_or(&0.0))
    }

    /// Linear keys for each shape that leaves its rest in `poses`, which are `rate` to the second.
    pub fn shape_tracks(&self, poses: &[Pose], rate: f32) -> Vec<ShapeTrack> {
        let times: Arc<[f32]> =
            (0..poses.len()).map(|frame| (frame as f64 / f64::from(rate)) as f32).collect();
        let groups = self.shape_groups().iter();
        let shapes = groups.flat_map(|group| (0..group.shapes.len()).map(move |shape| (group, shape)));
        let track = |(index, (group, shape)): (usize, (&ShapeGroup, usize))| {
            let changes = || poses.iter().map(|pose| pose.shape_weights.get(index).copied().unwrap_or(0.0));
            changes().find(|&change| change != 0.0)?;
            let keys = changes().map(|change| group.shapes[shape].rest + change).collect();
            let weight = Curve::new(times.clone(), keys, Interpolation::Linear)?;
            Some(ShapeTrack { joint: group.joint, shape, weight })
        };
        shapes.enumerate().filter_map(track).collect()
    }
}

pub(super) fn check(skeleton: &Skeleton, groups: &[ShapeGroup]) -> Result<(), RigError> {
    for (index, group) in groups.iter().enumerate() {
        let problem = if group.joint >= skeleton.len() {
            "is on a joint that the skeleton lacks"
        } else if groups[..index].iter().any(|other| other.name == group.name) {
            "shares its name with another group"
        } else if groups[..index].iter().any(|other| other.joint == group.joint) {
            "shares its mesh with another group"
        } else if group.shapes.iter().any(|shape| !shape.rest.is_finite()) {
            "has a rest weight that is not finite"
        } else {
            continue;
        };
        return Err(RigError::ShapeGroup { group: group.name.clone(), problem });
    }
    Ok(())
}
