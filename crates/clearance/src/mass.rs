//! Groups of shapes that a limb leaves in one direction.

use std::cmp::Reverse;
use std::ops::Range;

use glam::Vec3;
use legwork_ik::lanes::WIDEST;
use legwork_skeleton::{Pose, Rig};

use crate::rows::Vectors;
use crate::shape::{Shape, back};

/// All that limbs stay out of.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// Heads first: the trunk has the last word, as hands are buried in it most often.
    pub masses: Vec<Mass>,
    /// Those of one mass after another. A head alone would leave most of a row empty.
    pub shapes: Vec<Shape>,
    pub boxes: Vec<Boxes>,
}

/// A head, or the trunk with its legs.
#[derive(Clone, Debug)]
pub(crate) struct Mass {
    /// Among the body's.
    pub shapes: Range<usize>,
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

impl Body {
    pub fn gather(rig: &Rig, mut shapes: Vec<Shape>) -> Self {
        shapes.sort_by_key(|shape| Reverse(shape.head));
        let mut end = 0;
        let mass = |shapes: &[Shape]| {
            let largest = shapes.iter().max_by(|a, b| a.radius.total_cmp(&b.radius))?;
            let (joint, top) = back(rig);
            let middle = match largest.head {
                Some(_) => Middle::Point { joint: largest.joint, offset: largest.centre },
                None => Middle::Back {
                    pelvis: rig.pelvis(),
                    joint,
                    offset: top - rig.skeleton().rest_position(joint),
                },
            };
            end += shapes.len();
            Some(Mass { shapes: end - shapes.len()..end, middle })
        };
        let masses = shapes.chunk_by(|a, b| a.head == b.head).filter_map(mass).collect();
        Self { masses, boxes: shapes.chunks(WIDEST).map(Boxes::round).collect(), shapes }
    }
}

impl Mass {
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
