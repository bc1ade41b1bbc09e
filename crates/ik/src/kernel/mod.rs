//! The solvers over lanes.
//!
//! A solve has two halves. [`Axes`] turn the whole shape onto the goal. [`bend`] then changes only its
//! reach, in *chain space*: the chain starts at the origin, ends on +X, and has +Z as its bend normal, so
//! that the knee of a plain leg lies towards -Y.

mod axes;
mod closing;
mod iterative;
mod limits;
mod planar;
mod reach_table;
mod rest;
mod two_bone;

use std::f32::consts::PI;

use glam::Vec3;

pub use axes::Axes;
pub use reach_table::{ReachTable, Reading};
pub use rest::{RestShape, bone_directions};
pub use two_bone::bend_two;

use crate::Method;
use crate::lanes::{Lane, Rotation, Vector};

/// The miss at which a search stops, in chain lengths: well under what counts as reached.
const TOLERANCE: f32 = 1e-5;

/// Distances this close, in chain lengths, differ by rounding alone. Near full reach a knee magnifies
/// such a difference a thousandfold, so it is ignored.
pub const ROUNDING: f32 = 1e-6;

/// The slack, in chain lengths, under which a shape is too straight to show how it folds: a knee of 15 degrees.
const STRAIGHT_SLACK: f32 = 0.008;

/// The sine of the most that a knee locks backwards, 11 degrees. Bent further, it is meant to fold that way.
const LOCKED_BACK: f32 = 0.19;

/// Enough passes for the planar solver to close in on its least reach. A search stops as soon as it is close.
const DEFAULT_ITERATIONS: u32 = 24;

/// Declares `$name`, a slice of `$count` copies of `$fill`. Up to 128 of them live on the stack.
macro_rules! buffer {
    ($name:ident = [$fill:expr; $count:expr]) => {
        let (fill, count) = ($fill, $count);
        let (mut tiny, mut small, mut medium, mut large, mut huge);
        let $name: &mut [_] = if count <= 4 {
            tiny = [fill; 4];
            &mut tiny[..count]
        } else if count <= 8 {
            small = [fill; 8];
            &mut small[..count]
        } else if count <= 32 {
            medium = [fill; 32];
            &mut medium[..count]
        } else if count <= 128 {
            large = [fill; 128];
            &mut large[..count]
        } else {
            huge = vec![fill; count];
            &mut huge[..]
        };
    };
}
pub(crate) use buffer;

/// How one chain is bent.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub method: Method,
    pub iterations: u32,
    /// The least and greatest angle at the start of each bone.
    limits: Vec<[f32; 2]>,
    is_limited: bool,
}

impl Recipe {
    /// The default for a chain of so many bones.
    pub fn new(bones: usize) -> Self {
        let method = if bones == 2 { Method::TwoBone } else { Method::Planar };
        Self { method, iterations: DEFAULT_ITERATIONS, limits: vec![[-PI, PI]; bones], is_limited: false }
    }

    /// Limits the joint at the start of `bone`.
    pub fn limit(&mut self, bone: usize, least: f32, greatest: f32) {
        self.limits[bone] = [least.clamp(-PI, PI), greatest.clamp(-PI, PI)];
        self.is_limited = true;
    }
}

/// One bone, with room for the solvers' notes.
#[derive(Clone, Copy, Debug)]
pub struct Bone<L> {
    /// Of unit length, even if the bone has none.
    pub direction: Vector<L>,
    pub length: L,
    /// Its lean for the planar solver, and a joint's position for FABRIK.
    note: Vector<L>,
    /// What the planar solver adds to its lean, in Y and Z, as the chain closes.
    tuck: [L; 2],
}

impl<L: Lane> Bone<L> {
    /// The bone that spans `vector`, or one of no length along `fallback`.
    #[inline(always)]
    pub fn new(vector: Vector<L>, fallback: Vector<L>) -> Self {
        Self::along(vector.normalize_or(fallback), vector.length())
    }

    /// A bone from its parts.
    #[inline(always)]
    pub fn along(direction: Vector<L>, length: L) -> Self {
        Self { direction, length, note: direction, tuck: [length; 2] }
    }

    /// From its start to its end.
    #[inline(always)]
    pub fn span(&self) -> Vector<L> {
        self.direction * self.length
    }
}

/// Bends one or more `bones`, in chain space, to end `distance` along X. Returns where they do end.
#[inline(always)]
pub fn bend<L: Lane>(recipe: &Recipe, bones: &mut [Bone<L>], distance: L) -> L {
    bend_after(recipe, bones, distance, None)
}

/// The same for bones that may have had some `passes` of FABRIK.
#[inline(never)]
fn bend_after<L: Lane>(recipe: &Recipe, bones: &mut [Bone<L>], distance: L, passes: Option<u32>) -> L {
    distance.enable(
        #[inline(always)]
        || bend_inline(recipe, bones, distance, passes),
    )
}

#[inline(always)]
fn bend_inline<L: Lane>(recipe: &Recipe, bones: &mut [Bone<L>], distance: L, passes: Option<u32>) -> L {
    // A chain closed into a loop has no direction left to aim by, so a hair's gap is kept.
    let distance = distance.max((total_length(bones) * (5.0 * TOLERANCE)).min(span(bones).x));
    let mut reached = match (&mut *bones, recipe.method) {
        ([only], _) => return only.length,
        ([upper, lower], Method::TwoBone) => {
            let mut pair = [*upper, *lower];
            let reached = bend_two(&mut pair, upper.span().x + lower.span().x, distance);
            [*upper, *lower] = pair;
            reached
        }
        (_, Method::Fabrik | Method::Ccd) => iterative::bend(recipe, bones, distance, passes),
        _ => planar::bend(bones, distance, recipe.iterations),
    };
    if recipe.is_limited {
        reached = limits::enforce(&recipe.limits, bones, distance);
    }
    reached
}

/// From the start of the first of one or more `bones` to the end of the last.
#[inline(always)]
pub fn span<L: Lane>(bones: &[Bone<L>]) -> Vector<L> {
    let mut sum = bones[0].span();
    for bone in &bones[1..] {
        sum = sum + bone.span();
    }
    sum
}

#[inline(always)]
fn total_length<L: Lane>(bones: &[Bone<L>]) -> L {
    let mut sum = bones[0].length;
    for bone in &bones[1..] {
        sum = sum + bone.length;
    }
    sum
}

/// From 1 for a straight shape to 0 for one that shows how it folds.
#[inline(always)]
fn straightness<L: Lane>(reach: L, length: L) -> L {
    ((reach / length - 1.0) * (1.0 / STRAIGHT_SLACK) + 1.0).within(0.0, 1.0)
}

/// Turns `bones` as one, so that they end on +X again. Returns how far along it.
#[inline(always)]
fn aim<L: Lane>(bones: &mut [Bone<L>]) -> L {
    let end = span(bones);
    let along = Vector::splat(end.x, Vec3::X);
    let turn = Rotation::from_arc(end.normalize_or(along), along, Vector::splat(end.x, Vec3::Z));
    for bone in bones {
        bone.direction = turn.rotate(bone.direction);
    }
    end.length()
}
