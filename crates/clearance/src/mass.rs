//! Groups of shapes that a limb leaves in one direction.

use std::collections::BTreeMap;

use glam::Vec3;
use legwork_ik::lanes::WIDEST;
use legwork_skeleton::{Pose, Rig};

use crate::rows::Vectors;
use crate::shape::{Shape, back};

/// A head, or the trunk with its legs.
#[derive(Clone, Debug)]
pub(crate) struct Mass {
    pub shapes: Vec<Shape>,
    pub boxes: Vec<Boxes>,
    middle: Middle,
}

/// Those round a row of shapes.
#[derive(Clone, Debug)]
pub(crate) struct Boxes {
    pub joints: [usize; WIDEST],
    pub centres: Vectors,
    /// Half their sides. A spare one's are far below zero, so that nothing is near it.
    pub extents: Vectors,
}

impl Boxes {
    fn round(shapes: &[Shape]) -> Self {
        Self {
            joints: std::array::from_fn(|lane| shapes.get(lane).unwrap_or(&shapes[0]).joint),
            centres: Vectors::new(|lane| shapes.get(lane).map_or(Vec3::ZERO, |shape| shape.centre)),
            extents: Vectors::new(|lane| shapes.get(lane).map_or(Vec3::NEG_INFINITY, |shape| shape.extent)),
        }
    }
}

/// Offsets are from a joint at rest.
#[derive(Clone, Debug)]
enum Middle {
    Point {
        joint: usize,
        offset: Vec3,
    },
    /// The line from the pelvis through this point, which runs on between the legs.
    Back {
        pelvis: usize,
        joint: usize,
        offset: Vec3,
    },
}

impl Mass {
    /// Heads first: the trunk has the last word, as hands are buried in it most often.
    pub fn gather(rig: &Rig, shapes: Vec<Shape>) -> Vec<Self> {
        let mut groups: BTreeMap<Option<usize>, Vec<Shape>> = BTreeMap::new();
        shapes.into_iter().for_each(|shape| groups.entry(shape.head).or_default().push(shape));
        let mass = |(head, shapes): (Option<usize>, Vec<Shape>)| {
            let largest = shapes.iter().max_by(|a, b| a.radius.total_cmp(&b.radius))?;
            let (joint, top) = back(rig);
            let middle = match head {
                Some(_) => Middle::Point { joint: largest.joint, offset: largest.centre },
                None => Middle::Back {
                    pelvis: rig.pelvis(),
                    joint,
                    offset: top - rig.skeleton().rest_position(joint),
                },
            };
            Some(Self { boxes: shapes.chunks(WIDEST).map(Boxes::round).collect(), shapes, middle })
        };
        groups.into_iter().rev().filter_map(mass).collect()
    }

    /// What was up for the chest at rest. `None` for a head, which an arm may leave upwards.
    pub fn up(&self, pose: &Pose) -> Option<Vec3> {
        match self.middle {
            Middle::Point { .. } => None,
            Middle::Back { joint, .. } => Some(pose.frames[joint].rotation * Vec3::Y),
        }
    }

    /// The way out for a limb whose skin is about `place`, in metres: from the middle towards the limb,
    /// and towards its own shoulder, so that a limb in the very middle leaves on its own side.
    pub fn away(&self, pose: &Pose, shoulder: Vec3, place: Vec3) -> Vec3 {
        match self.middle {
            Middle::Point { joint, offset } => {
                place + shoulder - 2.0 * pose.frames[joint].transform_point(offset)
            }
            Middle::Back { pelvis, joint, offset } => {
                let base = pose.frames[pelvis].position;
                let along = (pose.frames[joint].transform_point(offset) - base).normalize_or_zero();
                let away = place + shoulder - 2.0 * base;
                away - along * away.dot(along)
            }
        }
    }
}
