//! Rotations built from directions.

use glam::{Mat3, Quat, Vec3};

/// The shortest turn from one direction to another; none if either has no length.
///
/// Unlike glam's, it does not round small turns to nothing, which would make slow limbs step.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return Quat::IDENTITY };
    let cosine = from.dot(to);
    if cosine < -0.9999 {
        return Quat::from_rotation_arc(from, to);
    }
    Quat::from_vec4(from.cross(to).extend(1.0 + cosine)).normalize()
}

/// The turn that lays one direction on another, and its normal as near the other's as that allows.
pub(crate) fn align(from: (Vec3, Vec3), to: (Vec3, Vec3)) -> Quat {
    let basis = |(along, normal): (Vec3, Vec3)| {
        let along = along.try_normalize()?;
        let third = along.cross(normal).try_normalize()?;
        Some(Quat::from_mat3(&Mat3::from_cols(along, third.cross(along), third)))
    };
    match (basis(from), basis(to)) {
        (Some(from), Some(to)) => (to * from.conjugate()).normalize(),
        _ => arc(from.0, to.0),
    }
}

/// Of the two quaternions that hold `turn`, the one nearer `last`.
pub(crate) fn beside(turn: Quat, last: Quat) -> Quat {
    if turn.dot(last) < 0.0 { -turn } else { turn }
}

/// The value that `share` of the values lie below.
pub(crate) fn percentile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len().saturating_sub(1) as f32 * share).round() as usize).copied()
}

/// The mean of each value and `radius` neighbours on either side. Past its ends the series is turned
/// about its end points, so those points, and any steady movement, stay as they are.
pub(crate) fn smoothed(values: &[Vec3], radius: usize) -> Vec<Vec3> {
    let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
    let radius = radius.min(last);
    let at = |index: isize| match usize::try_from(index) {
        Err(_) => 2.0 * values[0].as_dvec3() - values[index.unsigned_abs()].as_dvec3(),
        Ok(index) if index > last => 2.0 * values[last].as_dvec3() - values[2 * last - index].as_dvec3(),
        Ok(index) => values[index].as_dvec3(),
    };
    let reach = radius as isize;
    let mut sum: glam::DVec3 = (-reach..reach).map(at).sum();
    let mean = |index: isize| {
        sum += at(index + reach);
        let mean = sum / (2 * radius + 1) as f64;
        sum -= at(index - reach);
        mean.as_vec3()
    };
    (0..=last as isize).map(mean).collect()
}

/// How fast a series of points moves at each frame, per second.
pub(crate) fn velocities(points: &[Vec3], rate: f32) -> Vec<Vec3> {
    let velocity = |frame: usize| {
        let (before, after) = (frame.saturating_sub(1), (frame + 1).min(points.len() - 1));
        (points[after] - points[before]) * rate / (after - before).max(1) as f32
    };
    (0..points.len()).map(velocity).collect()
}
