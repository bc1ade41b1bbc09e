//! Animations, with keys in the form that glTF wants.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use legwork_skeleton::{Clip, Curve, Interpolation, JointTrack, Keyable, Transform};
use serde::Serialize;
use serde_json::Value;

use super::buffer::Buffer;
use super::{GlbWriter, Node};
use crate::error::{Error, Result, entry, fail};
use crate::repair::{frame_times, unit_rotation};

pub(super) struct Animation {
    pub name: String,
    pub extras: Value,
    /// By node and property. A later curve replaces an earlier one.
    samplers: BTreeMap<(usize, &'static str), Sampler>,
    /// The time of the last key.
    end: f32,
    /// The longest clip, without its tracks.
    longest: Clip,
}

#[derive(Serialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: &'static str,
}

#[derive(Serialize)]
pub(super) struct Written {
    name: String,
    samplers: Vec<Sampler>,
    channels: Vec<Channel>,
    #[serde(skip_serializing_if = "Value::is_null")]
    extras: Value,
}

#[derive(Serialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Serialize)]
struct Target {
    node: usize,
    path: &'static str,
}

/// A curve's keys as plain numbers.
struct Keys<'a, const N: usize> {
    times: &'a [f32],
    values: Vec<[f32; N]>,
    interpolation: Interpolation,
}

impl<'a, const N: usize> Keys<'a, N> {
    fn of<T: Keyable + Into<[f32; N]>>(curve: &'a Curve<T>) -> Self {
        let values = curve.values().iter().map(|&value| value.into()).collect();
        Self { times: curve.times(), values, interpolation: curve.interpolation() }
    }
}

impl Animation {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            extras: Value::Null,
            samplers: BTreeMap::new(),
            end: 0.0,
            longest: Clip::new("", 0.0, 1.0),
        }
    }

    pub fn add_clip(
        &mut self,
        clip: &Clip,
        node_of: &[usize],
        nodes: &[Node],
        buffer: &mut Buffer,
    ) -> Result<()> {
        if !clip.duration.is_finite() {
            fail!("its duration is not finite");
        }
        if clip.duration > self.longest.duration {
            self.longest = Clip::new("", clip.duration, clip.rate);
        }
        for track in &clip.tracks {
            self.add_track(*entry(node_of, track.joint, "joint")?, track, nodes, buffer)?;
        }
        let mut by_node: BTreeMap<usize, Vec<Option<&Curve<f32>>>> = BTreeMap::new();
        for track in &clip.shapes {
            let node = *entry(node_of, track.joint, "joint")?;
            let count = entry(nodes, node, "node")?.shape_weights.len();
            // A mesh with no triangles is not written, and nor are its weights.
            if nodes[node].mesh.is_some() {
                entry(&nodes[node].shape_weights, track.shape, "blend shape")?;
                by_node.entry(node).or_insert_with(|| vec![None; count])[track.shape] = Some(&track.weight);
            }
        }
        for (node, curves) in by_node {
            let added = self.add_weights(node, &curves, &nodes[node].shape_weights, clip, buffer);
            added.map_err(|error| error.within(format!("the weights of `{}`", nodes[node].name)))?;
        }
        Ok(())
    }

    pub fn add_track(
        &mut self,
        node: usize,
        track: &JointTrack,
        nodes: &[Node],
        buffer: &mut Buffer,
    ) -> Result<()> {
        let name = &entry(nodes, node, "node")?.name;
        let named = |path: &'static str| move |error: Error| error.within(format!("the {path} of `{name}`"));
        for (path, curve) in [("translation", &track.translation), ("scale", &track.scale)] {
            if let Some(curve) = curve {
                self.add(node, path, Keys::of(curve), buffer).map_err(named(path))?;
            }
        }
        if let Some(curve) = &track.rotation {
            rotations(curve)
                .and_then(|keys| self.add(node, "rotation", keys, buffer))
                .map_err(named("rotation"))?;
        }
        Ok(())
    }

    /// glTF keys all the shapes of a mesh together, so curves that differ in their times are resampled.
    fn add_weights(
        &mut self,
        node: usize,
        curves: &[Option<&Curve<f32>>],
        rests: &[f32],
        clip: &Clip,
        buffer: &mut Buffer,
    ) -> Result<()> {
        let given = || curves.iter().flatten();
        let Some(first) = given().next() else { return Ok(()) };
        let (interpolation, pairs) = (first.interpolation(), || curves.iter().zip(rests));
        if given().all(|curve| curve.times() == first.times() && curve.interpolation() == interpolation) {
            let values = (0..first.values().len()).flat_map(|key| {
                let is_tangent = interpolation == Interpolation::Cubic && key % 3 != 1;
                pairs().map(move |(curve, &rest)| {
                    [curve.map_or(if is_tangent { 0.0 } else { rest }, |curve| curve.values()[key])]
                })
            });
            return self.add(
                node,
                "weights",
                Keys { times: first.times(), values: values.collect(), interpolation },
                buffer,
            );
        }
        let mut times: Vec<f32> = given().flat_map(|curve| curve.times().iter().copied()).collect();
        if given().any(|curve| curve.interpolation() != Interpolation::Linear) {
            times.extend(frame_times(clip)?);
        }
        times.sort_by(f32::total_cmp);
        times.dedup();
        let at =
            |&time: &f32| pairs().map(move |(curve, &rest)| [curve.map_or(rest, |curve| curve.sample(time))]);
        let values = times.iter().flat_map(at).collect();
        self.add(
            node,
            "weights",
            Keys { times: &times, values, interpolation: Interpolation::Linear },
            buffer,
        )
    }

    fn add<const N: usize>(
        &mut self,
        node: usize,
        path: &'static str,
        keys: Keys<N>,
        buffer: &mut Buffer,
    ) -> Result<()> {
        let third = keys.values.len() / 3;
        let (interpolation, values) = match keys.interpolation {
            Interpolation::Step => ("STEP", &keys.values[..]),
            // A spline needs two keys.
            Interpolation::Cubic if keys.times.len() == 1 => ("LINEAR", &keys.values[third..2 * third]),
            Interpolation::Cubic => ("CUBICSPLINE", &keys.values[..]),
            _ => ("LINEAR", &keys.values[..]),
        };
        // Times must rise strictly from 0. Equal ones, which make a jump, are parted by the least step.
        let mut earliest = 0.0;
        let rising = keys.times.iter().map(|&time| {
            let time = if time > earliest { time } else { earliest };
            earliest = time.next_up().max(f32::MIN_POSITIVE);
            self.end = self.end.max(time);
            [time]
        });
        let input = buffer.times(&rising.collect::<Vec<_>>())?;
        self.samplers.insert((node, path), Sampler { input, output: buffer.keys(values)?, interpolation });
        Ok(())
    }

    pub fn finish(mut self, writer: &mut GlbWriter) -> Result<Written> {
        // An animation lasts until its last key and needs a channel, so something is keyed as standing still.
        if self.samplers.is_empty() || self.end < self.longest.duration {
            let is_free = |&node: &usize| {
                writer.nodes[node].skin.is_none() && !self.samplers.contains_key(&(node, "translation"))
            };
            let free = (0..writer.nodes.len()).find(is_free);
            let node = free.unwrap_or_else(|| writer.add_group("clock", None, Transform::IDENTITY));
            let times = frame_times(&self.longest)?;
            let values = vec![writer.nodes[node].translation.unwrap_or(Vec3::ZERO.into()); times.len()];
            let keys = Keys { times: &times, values, interpolation: Interpolation::Linear };
            self.add(node, "translation", keys, &mut writer.buffer)?;
        }
        let targets = self.samplers.keys().map(|&(node, path)| Target { node, path });
        let channels = targets.enumerate().map(|(sampler, target)| Channel { sampler, target }).collect();
        Ok(Written {
            name: self.name,
            samplers: self.samplers.into_values().collect(),
            channels,
            extras: self.extras,
        })
    }
}

/// Of unit length, and for readers that blend components, each linear key on the side of the last.
fn rotations(curve: &Curve<Quat>) -> Result<Keys<'_, 4>> {
    let mut keys = Keys::of(curve);
    let is_cubic = keys.interpolation == Interpolation::Cubic;
    let (first, step) = if is_cubic { (1, 3) } else { (0, 1) };
    let mut last = Quat::from_array(keys.values[first]);
    for (value, time) in keys.values.iter_mut().skip(first).step_by(step).zip(keys.times) {
        let Some(unit) = unit_rotation(Quat::from_array(*value)) else {
            fail!("the key at {time} s is no rotation")
        };
        last = if !is_cubic && unit.dot(last) < 0.0 { -unit } else { unit };
        *value = last.into();
    }
    Ok(keys)
}
