//! Joint limits, applied after any method.

use glam::Vec3;

use super::{Bone, TOLERANCE, aim, span, total_length};
use crate::lanes::{Lane, Mask, Rotation, Vector, atan2};

/// How often each joint gets to make up for the others. One that is free to do so needs one pass.
const MAKE_UP_PASSES: usize = 6;

/// In radians: a joint this close to straight has no side yet, and takes the one with more room.
const UNDECIDED: f32 = 1e-3;

/// Brings each joint within its limits, and has the others make up the distance where they can. Returns
/// how far along X the bones end.
#[inline(always)]
pub(super) fn enforce<L: Lane>(limits: &[[f32; 2]], bones: &mut [Bone<L>], distance: L) -> L {
    let zero = distance.splat(0.0);
    let length = total_length(bones);
    let distance = distance.min(length);
    let normal = Vector::splat(zero, Vec3::Z);
    let mut was_held = zero.above(0.0);
    for pass in 0..=MAKE_UP_PASSES {
        let makes_up = was_held & (span(bones).length() - distance).abs().greater(length * TOLERANCE);
        if pass > 0 && !makes_up.any() {
            break;
        }
        for (joint, &[least, greatest]) in limits.iter().enumerate().skip(1) {
            let (upper, lower) = bones.split_at_mut(joint);
            let angle = angle_about_z(upper[joint - 1].direction, lower[0].direction);
            let (wanted, turns) = if pass == 0 {
                let is_outside = angle.below(least) | angle.above(greatest);
                was_held = was_held | is_outside;
                (angle, is_outside)
            } else {
                (angle + turn_for(span(upper), span(lower), distance, least + greatest), makes_up)
            };
            let turn = Rotation::from_axis_angle(normal, wanted.within(least, greatest) - angle);
            for bone in lower {
                bone.direction = Vector::select(turns, turn.rotate(bone.direction), bone.direction);
            }
        }
    }
    aim(bones)
}

#[inline(always)]
fn angle_about_z<L: Lane>(from: Vector<L>, to: Vector<L>) -> L {
    atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y)
}

/// The turn of `lower` about Z that makes `upper + lower` as long as `distance`, or as nearly as it can.
#[inline(always)]
fn turn_for<L: Lane>(upper: Vector<L>, lower: Vector<L>, distance: L, roomier_side: f32) -> L {
    let flat_upper = upper.x * upper.x + upper.y * upper.y;
    let flat_lower = lower.x * lower.x + lower.y * lower.y;
    let height = upper.z + lower.z;
    let product = flat_upper.sqrt() * flat_lower.sqrt() * 2.0;
    let cos = ((distance * distance - height * height - flat_upper - flat_lower) / product).within(-1.0, 1.0);
    let size = atan2(((-cos + 1.0) * (cos + 1.0)).sqrt(), cos);
    let now = angle_about_z(upper, lower);
    let wanted = L::select(now.below(-UNDECIDED.copysign(roomier_side)), -size, size);
    L::select(product.above(0.0), wanted - now, now.splat(0.0))
}
