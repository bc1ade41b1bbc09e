//! A rest shape, put into chain space once.

use glam::Vec3;

use super::iterative::Ladder;
use super::{Axes, Bone, Recipe, bend_after, bend_inline, buffer, total_length};
use crate::Method;
use crate::lanes::Vector;

/// A bone shorter than this, in chain lengths, has a direction that is only rounding.
const NO_LENGTH: f32 = 1e-5;

/// How many distances the search for the range of reach tries.
const RANGE_SAMPLES: u32 = 64;

/// The direction of each bone between `points`. One of no length takes a neighbour's, and so turns with it.
pub fn bone_directions(points: &[Vec3]) -> Vec<Vec3> {
    let spans: Vec<Vec3> = points.windows(2).map(|ends| ends[1] - ends[0]).collect();
    let least = spans.iter().map(|span| span.length()).sum::<f32>() * NO_LENGTH;
    let direction = |bone: usize| {
        let mut outwards_then_inwards = spans[bone..].iter().chain(spans[..bone].iter().rev());
        outwards_then_inwards
            .find(|span| span.length() > least)
            .map_or(Vec3::Y, |span| span.normalize_or(Vec3::Y))
    };
    (0..spans.len()).map(direction).collect()
}

/// One or more bones at rest, and how to bend them.
#[derive(Clone, Debug)]
pub struct RestShape {
    pub recipe: Recipe,
    axes: Axes<f32>,
    bones: Vec<Bone<f32>>,
    ladder: Ladder,
}

impl RestShape {
    /// The shape through two or more `points`.
    pub fn new(points: &[Vec3], normal: Vec3, recipe: Recipe) -> Self {
        let axes = Axes::new((points[points.len() - 1] - points[0]).into(), normal.into());
        let bone = |(ends, direction): (&[Vec3], Vec3)| {
            Bone::along(axes.inward(direction.into()), ends[0].distance(ends[1]))
        };
        let bones: Vec<_> = points.windows(2).zip(bone_directions(points)).map(bone).collect();
        let is_fabrik = recipe.method == Method::Fabrik && bones.len() > 1;
        Self { ladder: if is_fabrik { Ladder::new(&bones) } else { Ladder::default() }, recipe, axes, bones }
    }

    pub fn axes(&self) -> Axes<f32> {
        self.axes
    }

    /// In chain space.
    pub fn bones(&self) -> &[Bone<f32>] {
        &self.bones
    }

    pub fn length(&self) -> f32 {
        total_length(&self.bones)
    }

    /// Overwrites `points` with offsets from the first, for a finite `reach`. Returns the goal's distance
    /// less the distance reached, and the bend normal.
    pub fn place(&self, reach: Vec3, normal: Vec3, points: &mut [Vec3]) -> (f32, Vec3) {
        let distance = Vector::from(reach).length();
        let rung = self.ladder.rung(&self.recipe, distance, self.length());
        let (start, passes) = (rung.map_or(&self.bones[..], |rung| rung.0), rung.map(|rung| rung.1));
        // Most legs that are not solved outright have three bones. With their number known, they stay in registers.
        // The passes wait for the bones and not for the axes, so the bones are fetched first.
        if let Ok(mut bones) = <[_; 3]>::try_from(start) {
            let aimed = Axes::aimed(self.axes, reach.into(), normal.into());
            let reached = bend_inline(&self.recipe, &mut bones, distance, passes);
            lay(&bones, aimed, points);
            return (distance - reached, aimed.normal.into());
        }
        let aimed = Axes::aimed(self.axes, reach.into(), normal.into());
        buffer!(bones = [start[0]; start.len()]);
        bones.copy_from_slice(start);
        let reached = bend_after(&self.recipe, bones, distance, passes);
        lay(bones, aimed, points);
        (distance - reached, aimed.normal.into())
    }

    /// The least and greatest distance it reaches.
    pub fn reach_range(&self) -> (f32, f32) {
        let mut points = vec![Vec3::ZERO; self.bones.len() + 1];
        let reached = |sample: u32| {
            let distance = self.length() * sample as f32 / RANGE_SAMPLES as f32;
            distance - self.place(Vec3::X * distance, Vec3::Z, &mut points).0
        };
        (0..=RANGE_SAMPLES).map(reached).fold((f32::MAX, 0.0), |(low, high), at| (low.min(at), high.max(at)))
    }
}

/// Takes bent `bones` out of chain space, as offsets from the first point.
#[inline(always)]
fn lay(bones: &[Bone<f32>], aimed: Axes<f32>, points: &mut [Vec3]) {
    let mut end = Vector::from(Vec3::ZERO);
    points[0] = Vec3::ZERO;
    for (point, bone) in points[1..].iter_mut().zip(bones) {
        end = end + bone.span();
        *point = aimed.outward(end).into();
    }
}
