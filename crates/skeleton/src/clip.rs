//! Keyed animation of joints, as files store it.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::{Skeleton, Transform};

/// How a [`Curve`] gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Straight, or along the shorter arc.
    Linear,
    /// Hermite: each key has three values, which are tangent in, value and tangent out.
    Cubic,
}

mod sealed {
    pub trait Blend: Copy {
        /// Part of the way to `other`.
        fn between(self, other: Self, share: f32) -> Self;
        /// The sum of four weighted values.
        fn weighted(terms: [(Self, f32); 4]) -> Self;
    }
}

/// A value that a [`Curve`] can hold: `f32`, `Vec3` or `Quat`. It cannot be implemented outside this crate.
pub trait Keyable: Copy + sealed::Blend {}

impl Keyable for f32 {}
impl Keyable for Vec3 {}
impl Keyable for Quat {}

impl sealed::Blend for f32 {
    fn between(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    fn weighted(terms: [(Self, f32); 4]) -> Self {
        terms.iter().map(|(value, weight)| value * weight).sum()
    }
}

impl sealed::Blend for Vec3 {
    fn between(self, other: Self, share: f32) -> Self {
        self.lerp(other, share)
    }

    fn weighted(terms: [(Self, f32); 4]) -> Self {
        terms.iter().map(|&(value, weight)| value * weight).sum()
    }
}

impl sealed::Blend for Quat {
    fn between(self, other: Self, share: f32) -> Self {
        self.slerp(other, share)
    }

    fn weighted(terms: [(Self, f32); 4]) -> Self {
        let sum: Vec4 = terms.iter().map(|&(value, weight)| Vec4::from(value) * weight).sum();
        sum.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}

/// One value over time. It holds its first key before the start and its last after the end.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    times: Arc<[f32]>,
    values: Vec<T>,
    interpolation: Interpolation,
}

impl<T: Keyable> Curve<T> {
    /// `None` unless there is a key, the times are finite and never fall, and each has its values.
    pub fn new(times: Arc<[f32]>, values: Vec<T>, interpolation: Interpolation) -> Option<Self> {
        let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let ordered = times.iter().all(|time| time.is_finite()) && times.is_sorted();
        (ordered && !times.is_empty() && values.len() == times.len() * per_key).then_some(Self {
            times,
            values,
            interpolation,
        })
    }

    /// The time of each key, in seconds. Curves may share them.
    pub fn times(&self) -> &Arc<[f32]> {
        &self.times
    }

    /// One value per key, or three for [`Interpolation::Cubic`].
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values, to edit in place.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// How it gets from key to key.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The value at `time`.
    pub fn sample(&self, time: f32) -> T {
        let cubic = self.interpolation == Interpolation::Cubic;
        let value = |key: usize| self.values[if cubic { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let s = (time - self.times[next - 1]) / span;
        if !cubic {
            return value(next - 1).between(value(next), s);
        }
        let rest = 1.0 - s;
        T::weighted([
            (value(next - 1), (1.0 + 2.0 * s) * rest * rest),
            (self.values[3 * next - 1], span * s * rest * rest),
            (value(next), s * s * (3.0 - 2.0 * s)),
            (self.values[3 * next], -span * s * s * rest),
        ])
    }
}

/// The curves of one joint. A part with no curve stays at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JointTrack {
    /// Its index in the skeleton.
    pub joint: usize,
    /// Replaces the rest translation.
    pub translation: Option<Curve<Vec3>>,
    /// Replaces the rest rotation.
    pub rotation: Option<Curve<Quat>>,
    /// Replaces the rest scale.
    pub scale: Option<Curve<Vec3>>,
}

/// The weight of one blend shape over time.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeTrack {
    /// The joint that holds the mesh.
    pub joint: usize,
    /// The shape's index in that mesh.
    pub shape: usize,
    /// 0 is off and 1 is fully on.
    pub weight: Curve<f32>,
}

/// An animation of one skeleton's joints, from time 0 to `duration`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// The name of the take.
    pub name: String,
    /// The time of the last frame, in seconds.
    pub duration: f32,
    /// The frames a second it was made at.
    pub rate: f32,
    /// At most one per joint.
    pub tracks: Vec<JointTrack>,
    /// At most one per blend shape.
    pub shapes: Vec<ShapeTrack>,
}

impl Clip {
    /// A clip in which nothing moves yet.
    pub fn new(name: impl Into<String>, duration: f32, rate: f32) -> Self {
        Self { name: name.into(), duration, rate, tracks: Vec::new(), shapes: Vec::new() }
    }

    /// A clip with linear keys from `frames`, each holding one transform per joint. Whatever never
    /// leaves its rest gets no curve.
    pub fn from_frames(
        name: impl Into<String>,
        skeleton: &Skeleton,
        rate: f32,
        frames: &[Vec<Transform>],
    ) -> Self {
        let times: Arc<[f32]> =
            (0..frames.len()).map(|frame| (frame as f64 / f64::from(rate)) as f32).collect();
        let mut clip = Self::new(name, times.last().copied().unwrap_or(0.0), rate);
        for (index, joint) in skeleton.joints().iter().enumerate() {
            let rest = joint.rest;
            let posed = || frames.iter().map(|frame| frame.get(index).unwrap_or(&rest));
            let mut last = rest.rotation;
            let rotations = posed().map(|local| {
                // Readers that blend components need neighbouring keys on the same side.
                last = if local.rotation.dot(last) < 0.0 { -local.rotation } else { local.rotation };
                last
            });
            let rotation = moving(&times, rotations.collect(), |key| key.abs_diff_eq(rest.rotation, STILL));
            let near = |rest: Vec3| move |key: Vec3| key.abs_diff_eq(rest, STILL * rest.length());
            let translation =
                moving(&times, posed().map(|local| local.translation).collect(), near(rest.translation));
            let scale = moving(&times, posed().map(|local| local.scale).collect(), near(rest.scale));
            if translation.is_some() || rotation.is_some() || scale.is_some() {
                clip.tracks.push(JointTrack { joint: index, translation, rotation, scale });
            }
        }
        clip
    }

    /// The number of frames at the clip's own rate, the first and last included.
    pub fn frame_count(&self) -> usize {
        ((self.duration * self.rate).round() as usize).saturating_add(1)
    }

    /// Replaces `locals` with each joint's transform at `time`.
    pub fn sample(&self, skeleton: &Skeleton, time: f32, locals: &mut Vec<Transform>) {
        locals.clear();
        locals.extend(skeleton.joints().iter().map(|joint| joint.rest));
        for track in &self.tracks {
            let Some(local) = locals.get_mut(track.joint) else { continue };
            *local = Transform {
                translation: track.translation.as_ref().map_or(local.translation, |curve| curve.sample(time)),
                rotation: track.rotation.as_ref().map_or(local.rotation, |curve| curve.sample(time)),
                scale: track.scale.as_ref().map_or(local.scale, |curve| curve.sample(time)),
            };
        }
    }
}

/// The relative change below which a value counts as resting: the noise of a few f32 products.
const STILL: f32 = 1e-5;

fn moving<T: Keyable>(times: &Arc<[f32]>, values: Vec<T>, rests: impl Fn(T) -> bool) -> Option<Curve<T>> {
    if values.iter().all(|&value| rests(value)) {
        return None;
    }
    Curve::new(times.clone(), values, Interpolation::Linear)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cubic_keys_with_zero_tangents_pass_halfway_at_half_time() {
        let zero = Quat::from_vec4(Vec4::ZERO);
        let values = vec![zero, Quat::IDENTITY, zero, zero, Quat::from_rotation_y(90f32.to_radians()), zero];
        let curve = Curve::new([0.0, 1.0].into(), values, Interpolation::Cubic).unwrap();
        assert!(curve.sample(0.5).abs_diff_eq(Quat::from_xyzw(0.0, 0.3827, 0.0, 0.9239), 1e-4));
    }

    #[test]
    fn linear_keys_take_the_short_way_to_a_negated_rotation() {
        let values = vec![Quat::IDENTITY, -Quat::from_rotation_y(20f32.to_radians())];
        let curve = Curve::new([0.0, 1.0].into(), values, Interpolation::Linear).unwrap();
        assert!(curve.sample(0.5).dot(Quat::from_rotation_y(10f32.to_radians())).abs() > 0.999_999);
    }

    #[test]
    fn falling_times_and_missing_values_make_no_curve() {
        assert_eq!(Curve::new([1.0, 0.0].into(), vec![0.0, 1.0], Interpolation::Linear), None);
        assert_eq!(Curve::new([0.0, 1.0].into(), vec![0.0, 1.0], Interpolation::Cubic), None);
    }
}
