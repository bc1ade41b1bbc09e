//! What is compared (Clavet 2016): the coming second of the path, then the hips' velocity and the feet. All is in
//! leg lengths, so that it serves every body. The weights are fixed and not fitted to the set's variance, which in
//! a small set would make much of differences that nobody sees.

use glam::Vec3;
use legwork_skeleton::Frame;

use crate::take::Take;

/// In seconds: when the path is read.
pub(crate) const HORIZONS: [f32; 3] = [0.3, 0.6, 1.0];
/// The numbers for the path, which come first: a velocity and a facing at each horizon.
pub(crate) const PATH: usize = 4 * HORIZONS.len();
/// The most legs that are compared. Those of a longer body only repeat them.
const MOST_LEGS: usize = 8;
/// Where those for the feet begin, after the hips' velocity and how the arms are carried.
const FEET: usize = PATH + 4;
pub(crate) const MOST_FEATURES: usize = FEET + 6 * MOST_LEGS;

/// In leg lengths a second. Speeds well above this are compared by their ratio, since that is what a warp changes.
const SLOW: f32 = 0.8;
/// The weight of the velocity up to each horizon. The first counts most, for what it is out by is warped at once: a
/// run must not take a walk's corner at twice the pace.
const WAY: [f32; HORIZONS.len()] = [2.2, 1.4, 0.8];
/// The weight of a facing, against that of a ratio of speeds.
const FACING: f32 = 0.4;
/// In seconds: the velocities of the hips and of a foot count as the distance that they cover in this time.
const HIPS_TIME: f32 = 0.1;
const FOOT_TIME: f32 = 0.04;
/// The weight of how high the arms are carried. It keeps a runner running through a slow corner.
const ARMS: f32 = 1.0;
/// The weight of each of two feet. More feet share the same in all.
const FOOT: f32 = 0.5;

pub(crate) type Features = [f32; MOST_FEATURES];
/// Where a root is at each horizon, as seen from where it is now.
pub(crate) type Path = [Frame; HORIZONS.len()];

pub(crate) fn width(legs: usize) -> usize {
    FEET + 6 * legs.min(MOST_LEGS)
}

/// The mean velocity up to each horizon from the one before, in the body's own space meanwhile. A turn then shows in
/// the facings alone. Were it in these too, slow steps would be nearer than fast ones to any turn that a set lacks.
pub(crate) fn velocities(path: &Path) -> [Vec3; HORIZONS.len()] {
    std::array::from_fn(|at| {
        let (from, time) = at.checked_sub(1).map_or((Frame::IDENTITY, 0.0), |at| (path[at], HORIZONS[at]));
        let facing = from.rotation.lerp(path[at].rotation, 0.5);
        facing.conjugate() * (path[at].position - from.position) / (HORIZONS[at] - time)
    })
}

/// What a point is multiplied by.
pub(crate) fn side(is_mirrored: bool) -> Vec3 {
    Vec3::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0)
}

pub(crate) fn write_path(path: &Path, velocities: [Vec3; 3], is_mirrored: bool, features: &mut Features) {
    for (((root, velocity), weight), row) in path.iter().zip(velocities).zip(WAY).zip(features.chunks_mut(4))
    {
        let way = velocity.with_y(0.0) * side(is_mirrored);
        let way = way.normalize_or_zero() * (weight * libm::log1pf(way.length() / SLOW));
        let facing = root.rotation * Vec3::Z * side(is_mirrored) * FACING;
        row.copy_from_slice(&[way.x, way.z, facing.x, facing.z]);
    }
}

pub(crate) fn write_pose(take: &Take, time: f32, is_mirrored: bool, features: &mut Features) {
    let (side, velocity, legs) = (side(is_mirrored), take.velocity(time), take.leg_count().min(MOST_LEGS));
    let [_, sway] = take.movement(time, |frame| take.motion.hips()[frame].position);
    ((velocity + sway) * side * HIPS_TIME).write_to_slice(&mut features[PATH..]);
    features[PATH + 3] = take.arms(time) * ARMS;
    let weight = FOOT * (2.0 / legs as f32).sqrt();
    for (leg, row) in features[FEET..].chunks_mut(6).take(legs).enumerate() {
        let leg = take.leg(leg * take.leg_count() / legs, is_mirrored);
        let [place, swing] = take.movement(time, |frame| leg.ankles()[frame]);
        ((place - Vec3::Y * leg.rest()[1].y) * side * weight).write_to_slice(row);
        ((velocity + swing) * side * (FOOT_TIME * weight)).write_to_slice(&mut row[3..]);
    }
}

/// The pose of a body that stands still, with its feet on the floor at their mean places in `rows`.
pub(crate) fn standing(rows: &[Features]) -> Features {
    std::array::from_fn(|at| match at.checked_sub(FEET).map(|at| at % 6) {
        Some(0 | 2) => rows.iter().map(|row| row[at]).sum::<f32>() / rows.len() as f32,
        _ => 0.0,
    })
}
