//! Splits getting somewhere from what the pelvis does on the way. Distances are in leg lengths.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use super::contacts::FootPath;
use crate::Title;
use crate::math::{percentile, smoothed, velocities};

/// In seconds, each way: half a stride, so that sway stays with the pelvis.
const SMOOTHING: f32 = 0.5;
/// Hips that stay this near their mean place go nowhere.
const ON_THE_SPOT: f32 = 0.35;
/// The share of a foot's whole lift below which it is taken to be on the ground.
const LOW_SHARE: f32 = 0.2;
/// A foot that never comes this near the lowest of the others is held in the air, and tells nothing of travel.
const HELD_ALOFT: f32 = 0.25;
/// In leg lengths a second: low feet that slide slower than this only shuffle.
const LEAST_IMPLIED_SPEED: f32 = 0.12;
/// The share of low feet that must slide the same way for that to be travel.
const LEAST_AGREEMENT: f32 = 0.65;
/// A foot that goes less far than this from front to back only marks time.
const SHORTEST_STEP: f32 = 0.25;
/// A held key moves less than this, and no captured foot comes back so near.
const HELD: f32 = 1e-3;
/// Near upside down a pelvis faces no way, and the last heading holds. About 20 degrees from it.
const LEAST_UPRIGHT: f32 = 0.17;

fn mean_place(hips: &[Frame]) -> Vec3 {
    let sum: glam::DVec3 = hips.iter().map(|hips| hips.position.as_dvec3()).sum();
    (sum / hips.len() as f64).as_vec3().with_y(0.0)
}

fn stays_on_the_spot(hips: &[Frame]) -> bool {
    let mean = mean_place(hips);
    hips.iter().all(|hips| hips.position.with_y(0.0).distance(mean) < ON_THE_SPOT)
}

/// The velocity at which the ground would have to pass under a clip that runs on the spot; zero for
/// a clip that travels or stands.
pub(super) fn implied_velocity(title: &Title, hips: &[Frame], feet: &[FootPath], rate: f32) -> Vec3 {
    if !stays_on_the_spot(hips) {
        return Vec3::ZERO;
    }
    // A keyed foot may drag its toes through its swing, and then only the ankles tell.
    let by_balls = ground_velocity(feet, rate, |foot| foot.ball.as_ref().unwrap_or(&foot.ankle));
    let velocity = by_balls.or_else(|| ground_velocity(feet, rate, |foot| &foot.ankle));
    // A cartoon's feet can be lowest as they swing, or as low one way as the other. Its name then says which half of
    // the cycle bears the weight.
    let goes_by_name = match velocity {
        Some(velocity) => velocity.z < -velocity.x.abs() && title.names_only_a_gait(),
        None => title.names_a_gait_ahead() && feet.iter().all(swings_to_and_fro),
    };
    if !goes_by_name {
        return velocity.unwrap_or_default();
    }
    let slides = feet.iter().flat_map(|foot| velocities(&foot.ankle, rate)).map(|slide| -slide.z);
    Vec3::Z * percentile(slides.filter(|&speed| speed > 0.0), 0.5).unwrap_or(0.0)
}

fn swings_to_and_fro(foot: &FootPath) -> bool {
    let ahead = || foot.ankle.iter().map(|ankle| ankle.z);
    ahead().fold(f32::MIN, f32::max) - ahead().fold(f32::MAX, f32::min) > SHORTEST_STEP
}

/// How many frames make the cycle of a gait on the spot whose legs then hold the pose that they began in; `None` for
/// any other clip. A stray key on another bone draws a cycle out so, and the pause hides that it is a walk.
pub(super) fn before_pause(title: &Title, hips: &[Frame], feet: &[FootPath], rate: f32) -> Option<usize> {
    let has_left = |&frame: &usize| feet.iter().any(|foot| foot.ankle[frame].distance(foot.ankle[0]) > HELD);
    let count = Some((0..hips.len()).rfind(has_left)? + 2).filter(|count| count + 1 < hips.len())?;
    let feet = Vec::from_iter(feet.iter().map(|foot| FootPath {
        ankle: foot.ankle[..count].to_vec(),
        ball: foot.ball.as_ref().map(|ball| ball[..count].to_vec()),
        ..*foot
    }));
    (implied_velocity(title, &hips[..count], &feet, rate) != Vec3::ZERO).then_some(count)
}

/// Against that of one point of each foot while it is low, if those agree.
fn ground_velocity(feet: &[FootPath], rate: f32, point: fn(&FootPath) -> &Vec<Vec3>) -> Option<Vec3> {
    let mut slides = Vec::new();
    let lowest =
        |foot: &FootPath| foot.ankle.iter().map(|at| at.y - foot.rest_height).fold(f32::MAX, f32::min);
    let floor = feet.iter().map(lowest).fold(f32::MAX, f32::min);
    for foot in feet.iter().filter(|foot| lowest(foot) < floor + HELD_ALOFT) {
        let path = point(foot);
        let heights = || path.iter().map(|point| point.y);
        let (least, most) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        let low = |(point, _): &(&Vec3, Vec3)| point.y <= least + LOW_SHARE * (most - least);
        slides.extend(path.iter().zip(velocities(path, rate)).filter(low).map(|(_, slide)| slide));
    }
    let median = |axis: usize| percentile(slides.iter().map(|slide| slide[axis]), 0.5).unwrap_or(0.0);
    let slide = Vec3::new(median(0), 0.0, median(2));
    let agreeing = slides.iter().filter(|other| other.dot(slide) > 0.3 * slide.length_squared()).count();
    let steady = agreeing as f32 >= LEAST_AGREEMENT * slides.len() as f32;
    (steady && slide.length() > LEAST_IMPLIED_SPEED).then_some(-slide)
}

/// For each frame, an upright frame on y = 0 that glides along under the hips. The hips sit the same
/// way in it at both ends of a cycle, so a loop has no seam.
pub(super) fn under(hips: &[Frame], rest_hips: Vec3, rate: f32, in_place: bool) -> Vec<Frame> {
    // The heading rides in y, so that one pass smooths all three.
    let mut heading = 0.0;
    let placed = |hips: &Frame| {
        let turn = hips.rotation;
        if libm::hypotf(turn.y, turn.w) > LEAST_UPRIGHT {
            heading += (2.0 * libm::atan2f(turn.y, turn.w) - heading + PI).rem_euclid(TAU) - PI;
        }
        hips.position.with_y(heading)
    };
    let raw: Vec<Vec3> = hips.iter().map(placed).collect();
    let closed = raw[0].distance(raw[raw.len() - 1]) < 0.1 * ON_THE_SPOT;
    let path = if in_place || (closed && stays_on_the_spot(hips)) {
        vec![raw[0]; raw.len()]
    } else {
        let radius = (SMOOTHING * rate) as usize;
        smoothed(&smoothed(&raw, radius), radius / 2)
    };
    // The ends are held to the first and last frames, whatever part of a sway those catch.
    let bias = raw.iter().zip(&path).map(|(raw, smooth)| raw.y - smooth.y).sum::<f32>() / raw.len() as f32;
    let frame = |place: &Vec3| {
        let rotation = Quat::from_rotation_y(place.y + bias);
        Frame::new((*place - rotation * rest_hips).with_y(0.0), rotation)
    };
    path.iter().map(frame).collect()
}
