//! Keeps a swinging foot from brushing the one beside it, when the body turns as its clip does not.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use crate::foot::Foot;
use crate::foothold::about_y;

/// In leg lengths: the room between the middles of two passing feet, about the width of one.
const BERTH: f32 = 0.11;
/// In leg lengths: feet are abreast while one is no further ahead than the first, and well clear from the second.
const ABREAST: (f32, f32) = (0.3, 0.8);

/// The foot across the body from `feet[leg]`, if it has one.
pub(crate) fn opposite(feet: &[Foot], leg: usize) -> Option<usize> {
    let mirrored = feet[leg].rest.with_x(-feet[leg].rest.x);
    let across = (0..feet.len()).filter(|&other| feet[other].rest.x * mirrored.x > 0.0);
    across.min_by(|&a, &b| feet[a].rest.distance(mirrored).total_cmp(&feet[b].rest.distance(mirrored)))
}

/// How far the first of two feet must move aside to pass the second. They are at `prints` in the world, under
/// a body at `root`, and at `own` in the clip. A clip that passes them closer is left to.
pub(crate) fn sidestep(feet: [&Foot; 2], prints: [Frame; 2], own: [Frame; 2], root: Frame) -> Vec3 {
    let outwards = Vec3::X * feet[0].rest.x.signum();
    let wanted = gap(feet, own, outwards).min(BERTH * feet[0].length);
    let outwards = about_y(root.rotation, outwards);
    let ahead = (prints[0].position - prints[1].position).dot(root.forward()) / feet[0].length;
    outwards * (wanted - gap(feet, prints, outwards)).max(0.0) * ramp(ABREAST.1, ABREAST.0, ahead.abs())
}

/// How far all of the first foot lies beyond all of the second, along `outwards`.
fn gap(feet: [&Foot; 2], prints: [Frame; 2], outwards: Vec3) -> f32 {
    let ((a, b), (c, d)) = (ends(feet[0], prints[0], outwards), ends(feet[1], prints[1], outwards));
    a.min(b) - c.max(d)
}

/// How far along `outwards` the heel and the front of a foot lie.
#[inline(always)]
fn ends(foot: &Foot, print: Frame, outwards: Vec3) -> (f32, f32) {
    let ([heel, front], own) = (foot.ends(), about_y(print.rotation.conjugate(), outwards));
    let middle = print.position.dot(outwards);
    (middle + heel.dot(own), middle + front.dot(own))
}
