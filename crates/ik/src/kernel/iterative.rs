//! FABRIK and CCD.

use glam::Vec3;

use super::{Bone, Recipe, TOLERANCE, aim, buffer, closing, planar, span, total_length};
use crate::Method;
use crate::lanes::{Lane, Mask, Rotation, Vector};

/// The reach, in chain lengths, that a chain is folded to before the first pass: enough to show every
/// joint which way to go.
const SEED_REACH: f32 = 0.8;

/// The most that one pass shortens a chain by, in chain lengths. Sent straight to a goal deep inside the
/// chain, both methods find very different shapes for goals that are close together.
const STEP: f32 = 0.08;

/// The share of its ideal turn that CCD gives a joint, so that the last one does not do all the work.
const CCD_DAMPING: f32 = 0.5;

/// Bends `bones` to end `distance` along X. Returns where they do end.
///
/// Both methods stall on a straight chain and crawl near one. So they start from the planar solver's first
/// guess, which carries the rest pose's pole, and that solver takes up what their last pass leaves.
/// Folded deeply they can also jam a joint shut, which `closing` undoes.
///
/// Bones from a [`Ladder`] come with the number of `passes` that they have had.
#[inline(always)]
pub(super) fn bend<L: Lane>(recipe: &Recipe, bones: &mut [Bone<L>], distance: L, passes: Option<u32>) -> L {
    let length = total_length(bones);
    let distance = distance.min(length);
    if passes.is_none() {
        planar::bend(bones, distance.max(seed_reach(bones)), 1);
    }
    for _ in passes.unwrap_or(0)..recipe.iterations.max(1) {
        // Only the distance counts: turning the whole chain, at the end, takes up the rest.
        let end = span(bones);
        let misses = (end.length() - distance).abs().greater(length * TOLERANCE);
        if !misses.any() {
            break;
        }
        let goal = goal_of(end, distance, length);
        if recipe.method == Method::Fabrik {
            fabrik_pass(bones, goal, misses);
        } else {
            ccd_pass(bones, goal, misses);
        }
    }
    let reached = aim(bones);
    let misses = (reached - distance).abs().greater(length * TOLERANCE);
    if !misses.any() {
        return reached;
    }
    buffer!(finished = [bones[0]; bones.len()]);
    finished.copy_from_slice(bones);
    let closer = planar::bend(finished, distance, recipe.iterations);
    for (bone, finished) in bones.iter_mut().zip(finished) {
        bone.direction = Vector::select(misses, finished.direction, bone.direction);
    }
    closing::bend(bones, L::select(misses, closer, reached), distance, recipe.iterations)
}

#[inline(always)]
fn seed_reach<L: Lane>(bones: &[Bone<L>]) -> L {
    span(bones).x.min(total_length(bones) * SEED_REACH)
}

/// What the next pass reaches for, from this `end`.
#[inline(always)]
fn goal_of<L: Lane>(end: Vector<L>, distance: L, length: L) -> Vector<L> {
    end.normalize_or(Vector::splat(length, Vec3::X)) * distance.max(end.length() - length * STEP)
}

/// The shapes that FABRIK passes through on its way in from one rest shape. They are the same for every goal further
/// in, so a chain that is solved alone starts from the last of them before its goal, and comes to the same bits.
#[derive(Clone, Debug, Default)]
pub(super) struct Ladder {
    /// Each with the furthest goal that leads through it. The first has had no pass, and each other one more.
    rungs: Vec<(f32, Vec<Bone<f32>>)>,
}

impl Ladder {
    pub fn new(rest: &[Bone<f32>]) -> Self {
        let (mut bones, length, mut furthest) = (rest.to_vec(), total_length(rest), seed_reach(rest));
        planar::bend(&mut bones, furthest, 1);
        let mut rungs = Vec::new();
        while furthest > length * STEP && (rungs.len() as f32) < STEP.recip() {
            rungs.push((furthest, bones.clone()));
            let end = span(&bones);
            furthest = furthest.min(end.length() - length * STEP);
            fabrik_pass(&mut bones, goal_of(end, 0.0, length), true);
        }
        Self { rungs }
    }

    /// The bones to start from, and the passes that they have had.
    #[inline]
    pub fn rung(&self, recipe: &Recipe, distance: f32, length: f32) -> Option<(&[Bone<f32>], u32)> {
        // Nearer than that, a chain's distance is first limited by its rest shape.
        let applies = recipe.method == Method::Fabrik && distance > length * STEP;
        // They only come nearer, so counting finds the last. Unlike a search, it has no branch to guess wrongly.
        let passed = applies.then(|| self.rungs.iter().filter(|rung| distance <= rung.0).count())?;
        let passes = (passed.checked_sub(1)? as u32).min(recipe.iterations.max(1));
        Some((&self.rungs[passes as usize].1, passes))
    }
}

#[inline(always)]
fn fabrik_pass<L: Lane>(bones: &mut [Bone<L>], goal: Vector<L>, moves: L::Mask) {
    let (mut start, mut end) = (span(bones), goal);
    for bone in bones[1..].iter_mut().rev() {
        start = start - bone.span();
        bone.note = end;
        end = end - (end - start).normalize_or(bone.direction) * bone.length;
    }
    bones[0].note = end;
    let mut start = Vector::splat(goal.x, Vec3::ZERO);
    for bone in bones {
        let direction = (bone.note - start).normalize_or(bone.direction);
        bone.direction = Vector::select_usually(moves & bone.length.above(0.0), direction, bone.direction);
        start = start + bone.span();
    }
}

#[inline(always)]
fn ccd_pass<L: Lane>(bones: &mut [Bone<L>], goal: Vector<L>, moves: L::Mask) {
    let (along, normal) = (Vector::splat(goal.x, Vec3::X), Vector::splat(goal.x, Vec3::Z));
    let mut pivot = span(bones);
    for joint in (0..bones.len()).rev() {
        pivot = pivot - bones[joint].span();
        let to_goal = (goal - pivot).normalize_or(along);
        let turn = Rotation::from_arc(span(&bones[joint..]).normalize_or(to_goal), to_goal, normal);
        let turn = Rotation::identity(goal.x).lerp(turn, goal.x.splat(CCD_DAMPING));
        for bone in &mut bones[joint..] {
            let direction = turn.rotate(bone.direction).normalize_or(along);
            bone.direction = Vector::select(moves, direction, bone.direction);
        }
    }
}
