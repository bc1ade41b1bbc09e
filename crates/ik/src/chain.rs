//! A chain of any number of bones, checked once and solved many times.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use crate::Outcome;
use crate::chain_batch::turn_bones;
use crate::kernel::{Axes, ReachTable, Recipe, RestShape, bone_directions};

/// The sine of the least angle that shows which way a chain folds: about 2 degrees.
const LEAST_TELLING_BEND: f32 = 0.035;

/// How a chain is bent to its goal's distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The law of cosines. The default for two bones, and for them only.
    TwoBone,
    /// All joints open or close together, each its own way, so arcs stay arcs and zigzags stay
    /// zigzags. The default for other chains.
    Planar,
    /// Forward and backward reaching. Like CCD, it can jam a joint shut and fall short when folded deeply.
    Fabrik,
    /// Cyclic coordinate descent.
    Ccd,
}

/// Why a chain cannot be set up that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChainError {
    /// Holds the number of points.
    #[error("a chain needs at least 2 points, and has {0}")]
    TooFewPoints(usize),
    /// Holds the point's index.
    #[error("point {0} of the chain is not finite, or too far from the one before")]
    NotFinite(usize),
    /// The pole shows no side.
    #[error("the pole must be finite and lie off the line from the chain's first point to its last")]
    PoleOnLine,
    /// Holds the number of bones.
    #[error("the two-bone method needs 2 bones, and the chain has {0}")]
    NotTwoBones(usize),
    /// Holds the point's index.
    #[error("point {0} cannot be limited: no two bones meet there")]
    NoSuchJoint(usize),
    /// Holds the point's index.
    #[error("the limit of point {0} is an empty range")]
    EmptyLimit(usize),
}

/// A row of bones at rest, and how to bend it. Its first point never moves.
#[derive(Clone, Debug)]
pub struct Chain {
    points: Vec<Vec3>,
    directions: Vec<Vec3>,
    /// As it was given: `rest` has it made square to the chain.
    pub(crate) bend_normal: Vec3,
    pub(crate) rest: RestShape,
    /// Whatever changes how the chain bends drops it.
    pub(crate) table: Option<ReachTable>,
}

/// The unit bend normal nearest to `hint` for a chain that spans `reach`. Where they lie along one line, or one is
/// zero, it is some normal square to the other.
pub fn bend_normal(reach: Vec3, hint: Vec3) -> Vec3 {
    Axes::<f32>::new(reach.into(), hint.into()).normal.into()
}

impl Chain {
    /// A chain that rests at `points`. It folds the way its first bent joint does; give a straight
    /// chain a pole, or it picks a side.
    pub fn new(points: &[Vec3]) -> Result<Self, ChainError> {
        if points.len() < 2 {
            return Err(ChainError::TooFewPoints(points.len()));
        }
        let is_sound = |index: usize| points[index].distance(points[index.saturating_sub(1)]).is_finite();
        if let Some(index) = (0..points.len()).find(|&index| !is_sound(index)) {
            return Err(ChainError::NotFinite(index));
        }
        let bones: Vec<Vec3> =
            points.windows(2).filter_map(|ends| (ends[1] - ends[0]).try_normalize()).collect();
        let normal = (bones.windows(2).map(|pair| pair[0].cross(pair[1])))
            .find(|normal| normal.length() > LEAST_TELLING_BEND)
            .map_or(Vec3::X, Vec3::normalize);
        Ok(Self {
            points: points.to_vec(),
            directions: bone_directions(points),
            bend_normal: normal,
            rest: RestShape::new(points, normal, Recipe::new(points.len() - 1)),
            table: None,
        })
    }

    /// Makes a straight chain fold with its joints towards the point `pole`, as seen at rest. The side
    /// turns with the chain, so a goal may pass through the pole. A bent chain keeps its own bends.
    pub fn with_pole(self, pole: Vec3) -> Result<Self, ChainError> {
        let normal = (pole - self.points[0]).normalize_or_zero().cross(self.rest.axes().along.into());
        if normal.length() < LEAST_TELLING_BEND {
            return Err(ChainError::PoleOnLine);
        }
        Ok(self.with_bend_normal(normal.normalize()))
    }

    /// As [`with_pole`](Self::with_pole), by the unit normal that the chain folds about at rest. Given one along
    /// the line from its first point to its last, it picks a side.
    #[must_use]
    pub fn with_bend_normal(self, bend_normal: Vec3) -> Self {
        let rest = RestShape::new(&self.points, bend_normal, self.rest.recipe);
        Self { bend_normal, rest, table: None, ..self }
    }

    /// Chooses how it is bent.
    pub fn with_method(mut self, method: Method) -> Result<Self, ChainError> {
        if method == Method::TwoBone && self.points.len() != 3 {
            return Err(ChainError::NotTwoBones(self.points.len() - 1));
        }
        self.rest.recipe.method = method;
        let bend_normal = self.bend_normal;
        Ok(self.with_bend_normal(bend_normal))
    }

    /// Sets the most passes that a method other than two-bone makes. It always makes one.
    #[must_use]
    pub fn with_iterations(mut self, iterations: u32) -> Self {
        self.rest.recipe.iterations = iterations;
        Self { table: None, ..self }
    }

    /// Keeps the angle between the bones that meet at `point` within `radians`. Zero is straight, and a
    /// turn about the bend normal is positive.
    pub fn with_limit(mut self, point: usize, radians: RangeInclusive<f32>) -> Result<Self, ChainError> {
        if !(1..self.points.len() - 1).contains(&point) {
            return Err(ChainError::NoSuchJoint(point));
        }
        if radians.is_empty() {
            return Err(ChainError::EmptyLimit(point));
        }
        self.rest.recipe.limit(point, *radians.start(), *radians.end());
        Ok(Self { table: None, ..self })
    }

    /// Solves it beforehand for every distance, which makes [`offsets`](Self::offsets) quicker, and
    /// [`solve_lanes`](Self::solve_lanes) from its rest shape. Call it after the other settings, which each drop the table.
    #[must_use]
    pub fn with_table(self) -> Self {
        Self { table: Some(ReachTable::new(&self.rest)), ..self }
    }

    /// Where it rests.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The unit direction of each bone at rest. One of no length takes a neighbour's, and so turns with it.
    #[inline]
    pub fn directions(&self) -> &[Vec3] {
        &self.directions
    }

    /// The sum of its bones' lengths.
    pub fn length(&self) -> f32 {
        self.rest.length()
    }

    /// The distances from its first point that it can reach. This searches, so keep the answer.
    pub fn reach_range(&self) -> RangeInclusive<f32> {
        let (least, greatest) = self.rest.reach_range();
        least..=greatest
    }

    /// Overwrites `points` with the chain reaching for `goal`. The bend plane takes the least turn from
    /// rest, which swings quickly only when the goal passes right behind the chain. A goal that is not
    /// finite leaves `points` as they were.
    ///
    /// # Panics
    /// If `points` is not as long as the chain's own.
    pub fn solve(&self, goal: Vec3, points: &mut [Vec3]) -> Outcome {
        self.solve_in_plane(goal, Vec3::ZERO, points)
    }

    /// As [`solve`](Self::solve), bending about `bend_normal`, which is made square to the line to the
    /// goal. A normal that is zero, not finite or along that line is ignored.
    ///
    /// # Panics
    /// If `points` is not as long as the chain's own.
    pub fn solve_in_plane(&self, goal: Vec3, bend_normal: Vec3, points: &mut [Vec3]) -> Outcome {
        assert_eq!(points.len(), self.points.len(), "one point per point of the chain");
        let root = self.points[0];
        if !goal.distance(root).is_finite() {
            let normal = bend_normal.normalize_or(self.rest.axes().normal.into());
            return Outcome::new(f32::INFINITY, self.length(), normal);
        }
        let (gap, normal) = self.rest.place(goal - root, bend_normal, points);
        points.iter_mut().for_each(|point| *point += root);
        Outcome::new(gap, self.length(), normal)
    }

    /// As [`solve_in_plane`](Self::solve_in_plane), for a planner that tries many goals: `reach`, which must be finite,
    /// and `points` are offsets from the first point. With [a table](Self::with_table) they are within 1e-4 chain
    /// lengths of a solve. Returns the distance from the last point to the goal.
    ///
    /// # Panics
    /// If `points` is not as long as the chain's own.
    #[inline]
    pub fn offsets(&self, reach: Vec3, bend_normal: Vec3, points: &mut [Vec3]) -> f32 {
        assert_eq!(points.len(), self.points.len(), "one point per point of the chain");
        if self.table.as_ref().is_some_and(|table| table.place(reach, bend_normal, points)) {
            return 0.0;
        }
        self.rest.place(reach, bend_normal, points).0.abs()
    }

    /// Overwrites `turns` with each bone's turn from rest, in the space of the points and not relative to
    /// the bone before. `bend_normal`, from the solve's [`Outcome`], decides the twist.
    ///
    /// # Panics
    /// If `points` is not as long as the chain's own, or `turns` is not one shorter.
    pub fn rotations(&self, points: &[Vec3], bend_normal: Vec3, turns: &mut [Quat]) {
        assert_eq!(points.len(), self.points.len(), "one point per point of the chain");
        assert_eq!(turns.len(), points.len() - 1, "one turn per bone");
        turn_bones(&self.rest, points, bend_normal.into(), turns);
    }
}
