//! Any number of bones, bent by one number.
//!
//! A bone's *lean* is the tangent of half its angle from the line to the goal. Multiplying every lean by
//! one *fold* straightens the chain at 0, leaves it alone at 1 and closes it beyond. Each bone keeps its
//! side of the line, so arcs, zigzags and kinks out of the plane all keep their character, and no
//! trigonometry is needed. The search is for the fold that gives the goal's distance.
//!
//! Closing by leans alone would shut the sharpest joint first, even if it is only a toe. So as a chain
//! closes, the leans' growth gives way to a *tuck*, in which every joint bends further its own way, and
//! those in the middle of the chain most.

use super::{Bone, LOCKED_BACK, ROUNDING, TOLERANCE, aim, span, straightness, total_length};
use crate::lanes::{Lane, Mask, Vector};

/// The lean that a straight chain's ends gain per unit of fold. Large enough to outweigh a locked knee.
const STRAIGHT_CURL: f32 = 0.5;

/// How soon the tuck takes over: it has half the work once the fold is this much above 1.
const HANDOVER: f32 = 0.5;

/// The difference of leans, about 9 degrees, at which a joint takes half of its full part in the tuck.
const TELLING_BEND: f32 = 0.08;

/// The lean of a bone that points straight back, which would be infinite.
const GREATEST_LEAN: f32 = 1e3;

/// The reach, in chain lengths, above which a chain that lengthens as it folds is only passing through
/// straight. Below it, it has passed its least reach.
const NEARLY_STRAIGHT: f32 = 0.98;

/// The most that one pass multiplies the fold by, so that it cannot leap over the least reach.
const GREATEST_GROWTH: f32 = 1.5;

/// The chain at one fold.
struct Trial<L> {
    reach: L,
    /// The reach times its rate of change with the fold.
    rate: L,
    /// The least product of neighbours' leans. At -1 they lie flat against each other.
    tightest: L,
}

/// Bends `bones` to end `distance` along X. Returns where they do end.
#[inline(never)]
pub(super) fn bend<L: Lane>(bones: &mut [Bone<L>], distance: L, passes: u32) -> L {
    distance.enable(
        #[inline(always)]
        || search(bones, distance, passes),
    )
}

#[inline(always)]
fn search<L: Lane>(bones: &mut [Bone<L>], distance: L, passes: u32) -> L {
    let reach = span(bones).x;
    let (zero, one) = (reach.splat(0.0), reach.splat(1.0));
    let length = total_length(bones);
    let distance = distance.min(length);
    let (own, wanted) = (closure(reach, length), closure(distance, length));
    let (curl, tightest) = note_leans(bones, reach, length, own);
    // A shape that starts out folded through itself cannot be kept from it.
    let shut = L::select(tightest.above(-1.0), -one, zero.splat(f32::NEG_INFINITY));

    let closes = distance.less(reach);
    let closed = (wanted - own) / (own + curl.abs() * 0.5) + 1.0;
    let guess = L::select(closes, closed, wanted / own).floored(0.0);
    let moves = (distance - reach).abs().greater(length * ROUNDING);
    let mut fold = L::select(moves & guess.finite(), guess, one);
    let (mut low, mut high) = (L::select(closes, one, zero), L::select(closes, zero.splat(f32::MAX), one));
    let mut searching = moves;
    for _ in 0..passes.max(1) {
        let trial = try_fold(bones, curl, fold);
        let has_turned = !trial.rate.below(0.0) & trial.reach.less(length * NEARLY_STRAIGHT);
        let is_spent = closes & (has_turned | trial.tightest.less(shut));
        let is_past = is_spent | trial.reach.less(distance);
        (low, high) = (L::select(is_past, low, fold), L::select(is_past, fold, high));
        let misses = is_spent | (trial.reach - distance).abs().greater(length * TOLERANCE);
        searching = searching & misses & (high - low).greater(fold * TOLERANCE);
        if !searching.any() {
            break;
        }
        // Newton's method on the closure, and halving wherever that leaves the bracket.
        let (found, sum) = (closure(trial.reach, length), length + trial.reach);
        let newton = fold + (found - wanted) * found * (sum / length) * sum * (trial.reach / trial.rate);
        let is_sound = !is_spent & newton.greater(low) & newton.less(high);
        let next = L::select(is_sound, newton, (low + high) * 0.5).min(fold.floored(1.0) * GREATEST_GROWTH);
        fold = L::select(searching, next, fold);
    }
    aim(bones)
}

/// The lean at which two equal bones have this reach. It is nearly proportional to any chain's fold.
#[inline(always)]
fn closure<L: Lane>(reach: L, length: L) -> L {
    ((length - reach) / (length + reach) - ROUNDING * 0.5).floored(0.0).sqrt()
}

/// Notes each bone's tuck, its lean in Y and Z, and in X its lean in an even arc. Returns how much of that
/// arc a unit of closing adds, and [`Trial::tightest`].
#[inline(always)]
fn note_leans<L: Lane>(bones: &mut [Bone<L>], reach: L, length: L, closure: L) -> (L, L) {
    let zero = reach.splat(0.0);
    let per_length = length.floored(f32::MIN_POSITIVE).recip();
    let (mut passed, mut shared, mut arc_square, mut tightest) = (zero, zero, zero, zero);
    let mut before = Vector::new(zero, zero, zero);
    let (mut tuck, mut mean_tuck, mut tuck_square) = (before, before, zero);
    for bone in &mut *bones {
        let Vector { x, y, z } = bone.direction;
        let square = Vector::new(x + 1.0, y, z).length_squared();
        let points_back = square.below(4.0 / (GREATEST_LEAN * GREATEST_LEAN));
        let factor = L::select(points_back, zero, zero.splat(2.0) / square);
        let lean =
            Vector::new(zero, L::select(points_back, zero.splat(GREATEST_LEAN), y * factor), z * factor);
        tightest = tightest.min(before.dot(lean));

        let (bend, share) = (lean - before, bone.length * per_length);
        tuck = tuck + bend * (passed * (-passed + 1.0) / (bend.length() + TELLING_BEND));
        mean_tuck = mean_tuck + tuck * share;
        tuck_square = tuck_square + tuck.length_squared() * share;

        let arc = passed * 2.0 + share - 1.0;
        shared = shared + share * arc * lean.y;
        arc_square = arc_square + share * arc * arc;
        (bone.note, bone.tuck) = (Vector { x: arc, ..lean }, [tuck.y, tuck.z]);
        (passed, before) = (passed + share, lean);
    }
    // As large as the leans it takes over from, so that the closure keeps pace with the fold.
    let size = closure / (tuck_square - mean_tuck.length_squared()).floored(1e-10).sqrt();
    for bone in bones {
        bone.tuck = [(bone.tuck[0] - mean_tuck.y) * size, (bone.tuck[1] - mean_tuck.z) * size];
    }
    // For two equal bones, `shared / arc_square` is half the angle between them.
    let is_reversed = shared.less(arc_square * (-LOCKED_BACK * 0.5));
    let curl = straightness(reach, length) * STRAIGHT_CURL;
    (L::select(is_reversed, -curl, curl), tightest)
}

/// Points the bones as `fold` has them.
#[inline(always)]
fn try_fold<L: Lane>(bones: &mut [Bone<L>], curl: L, fold: L) -> Trial<L> {
    let zero = fold.splat(0.0);
    let closing = (fold - 1.0).floored(0.0);
    let kept = (closing * (1.0 / HANDOVER) + 1.0).recip();
    let (tucked, tuck_rate) = (closing - closing * kept, -(kept * kept) + 1.0);
    let (leaned, lean_rate) = (fold - tucked, kept * kept);
    let (curled, curl_rate) = (curl * closing, L::select(fold.above(1.0), curl, zero));
    let mut end = Vector::new(zero, zero, zero);
    let mut end_rate = end;
    let (mut last_y, mut last_z, mut tightest) = (zero, zero, zero);
    for bone in bones {
        let (Vector { x: arc, y: lean_y, z: lean_z }, [tuck_y, tuck_z]) = (bone.note, bone.tuck);
        let (y, z) = (lean_y * leaned + tuck_y * tucked + arc * curled, lean_z * leaned + tuck_z * tucked);
        let y_rate = lean_y * lean_rate + tuck_y * tuck_rate + arc * curl_rate;
        let z_rate = lean_z * lean_rate + tuck_z * tuck_rate;
        let factor = zero.splat(2.0) / (y * y + z * z + 1.0);
        let shrink = (y * y_rate + z * z_rate) * factor;
        bone.direction = Vector::new(factor - 1.0, y * factor, z * factor);
        end = end + bone.span();
        let turning = Vector::new(-shrink, y_rate - y * shrink, z_rate - z * shrink);
        end_rate = end_rate + turning * (factor * bone.length);
        tightest = tightest.min(last_y * y + last_z * z);
        (last_y, last_z) = (y, z);
    }
    Trial { reach: end.length(), rate: end.dot(end_rate), tightest }
}
