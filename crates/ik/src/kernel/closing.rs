//! Takes a chain to any distance that its bones' lengths allow, where other methods jam.
//!
//! The middle bone, and those before and after it laid straight, are three sides that close into a triangle, or
//! else fold as short as the chain can be. Turning every bone steadily to its side passes through each distance
//! on the way, so halving finds the goal's, however the chain began.

use glam::Vec3;

use super::{Bone, TOLERANCE, aim, span, total_length};
use crate::lanes::{Lane, Mask, Rotation, Vector};

/// In chain lengths: a lean to either side of less than this is rounding.
const FLAT: f32 = 1e-3;

/// Bends `bones`, which end `reached` along X, to end at `distance` or as near as can be. Returns where they do.
#[inline(never)]
pub(super) fn bend<L: Lane>(bones: &mut [Bone<L>], reached: L, distance: L, passes: u32) -> L {
    distance.enable(
        #[inline(always)]
        || search(bones, reached, distance, passes),
    )
}

#[inline(always)]
fn search<L: Lane>(bones: &mut [Bone<L>], reached: L, distance: L, passes: u32) -> L {
    let (zero, length) = (distance.splat(0.0), total_length(bones));
    let is_jammed = (reached - distance).abs().greater(length * (2.0 * TOLERANCE));
    // One pass of halving is only a guess, and may be worse than what there is.
    if passes < 2 || !is_jammed.any() {
        return reached;
    }
    let closes = distance.less(reached);
    let (along, aside) = note_sides(bones, length, closes);
    let normal = aside.cross(along);
    let (mut low, mut high, mut share, mut searching) = (zero, zero + 1.0, zero + 0.5, is_jammed);
    for _ in 0..passes {
        for bone in &mut *bones {
            let turn = Rotation::from_arc(bone.note, along * bone.tuck[0] + aside * bone.tuck[1], normal);
            bone.direction = Rotation::identity(zero).lerp(turn, share).rotate(bone.note).normalize_or(along);
        }
        let miss = span(bones).length() - distance;
        searching = searching & miss.abs().greater(length * TOLERANCE);
        if !searching.any() {
            break;
        }
        let is_past = L::select(closes, miss, -miss).below(0.0);
        (low, high) = (L::select(is_past, low, share), L::select(is_past, share, high));
        share = L::select(searching, (low + high) * 0.5, share);
    }
    let closer = aim(bones);
    let gains = is_jammed & (closer - distance).abs().less((reached - distance).abs());
    for bone in bones {
        bone.direction = Vector::select(gains, bone.direction, bone.note);
    }
    L::select(gains, closer, reached)
}

/// Notes each bone's direction, and in its tuck the one that it has in the triangle, or in a straight chain unless
/// it `closes`. Returns the axes of those: along the middle bone, and square to it.
#[inline(always)]
fn note_sides<L: Lane>(bones: &mut [Bone<L>], length: L, closes: L::Mask) -> (Vector<L>, Vector<L>) {
    let (zero, one, half) = (length.splat(0.0), length.splat(1.0), length * 0.5);
    let none = Vector::splat(zero, Vec3::ZERO);
    let (mut passed, mut before, mut after) = (zero, zero, zero);
    let (mut along, mut apart) = (Vector::splat(zero, Vec3::X), none);
    for bone in &mut *bones {
        let (is_before, is_after) = ((passed + bone.length).less(half), passed.at_least(half));
        let side = L::select(is_before, one, L::select(is_after, -one, zero));
        before = before + L::select(is_before, bone.length, zero);
        after = after + L::select(is_after, bone.length, zero);
        along = Vector::select(is_before | is_after, along, bone.direction);
        apart = apart + bone.span() * side;
        (bone.note, bone.tuck[1]) = (bone.direction, side);
        passed = passed + bone.length;
    }
    // The law of cosines, with the lengths as shares of the whole.
    let per_length = length.floored(f32::MIN_POSITIVE).recip();
    let (before, after) = (before * per_length, after * per_length);
    let middle = one - before - after;
    for bone in bones {
        let side = bone.tuck[1];
        let (own, other) =
            (L::select(side.above(0.0), before, after), L::select(side.above(0.0), after, before));
        let cosine = (other * other - own * own - middle * middle) / (own * middle * 2.0).floored(1e-12);
        let cosine = L::select(closes & side.abs().above(0.0), cosine.within(-1.0, 1.0), one);
        bone.tuck = [cosine, ((one - cosine) * (one + cosine)).sqrt() * side];
    }
    // The triangle opens to the side that the chain leans to already; a flat one folds about its bend normal.
    let folded = along.cross(Vector::splat(zero, Vec3::Z)).normalize_or(Vector::splat(zero, Vec3::NEG_Y));
    let aside =
        along.cross((apart * per_length + folded * zero.splat(FLAT)).cross(along)).normalize_or(folded);
    (along, aside)
}
