//! Animations, with their keys and interpolation as the file has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Clip, Curve, Interpolation, JointTrack, Keyable, ShapeTrack};

use super::accessor::Data;
use super::nodes::{Nodes, ROTATION_ROUNDING};
use super::schema::{Animation, Channel};
use crate::error::{Error, Result, entry, fail};
use crate::repair::{LONGEST_CLIP, bridged, unit_rotation};

/// Frames a second tried, in order, for keys too sparse to show their own rate.
const USUAL_RATES: [f64; 6] = [30.0, 24.0, 25.0, 60.0, 50.0, 120.0];
/// Frames a second at which evenly spaced keys are believed to be frames.
const BELIEVABLE_RATES: std::ops::RangeInclusive<f64> = 9.5..=1001.0;
/// How far a key may lie from a frame, in frames: times are often rounded to milliseconds.
const OFF_FRAME: f64 = 0.07;

pub(super) fn read(
    animation: &Animation,
    index: usize,
    nodes: &Nodes,
    model: &Model,
    data: &Data,
) -> Result<Clip> {
    let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("animation_{index}"));
    let mut reader = Reader {
        name: &name,
        data,
        times: BTreeMap::new(),
        tracks: BTreeMap::new(),
        shapes: BTreeMap::new(),
    };
    for (index, channel) in animation.channels.iter().enumerate() {
        reader
            .channel(channel, animation, nodes, model)
            .map_err(|error| error.within(format!("channel {index}")))?;
    }
    let lists: Vec<&[f32]> = reader.times.values().map(|times| &times[..]).collect();
    let duration = lists.iter().filter_map(|times| times.last()).fold(0.0, |longest, &end| end.max(longest));
    let mut clip = Clip::new(&name, duration, rate(&lists, duration.into()) as f32);
    clip.tracks = reader.tracks.into_values().collect();
    clip.shapes = reader.shapes.into_values().collect();
    Ok(clip)
}

struct Reader<'a> {
    name: &'a str,
    data: &'a Data<'a>,
    /// By accessor.
    times: BTreeMap<usize, Arc<[f32]>>,
    tracks: BTreeMap<usize, JointTrack>,
    shapes: BTreeMap<(usize, usize), ShapeTrack>,
}

impl Reader<'_> {
    fn channel(
        &mut self,
        channel: &Channel,
        animation: &Animation,
        nodes: &Nodes,
        model: &Model,
    ) -> Result<()> {
        let path = channel.target.path.as_str();
        let known = matches!(path, "translation" | "rotation" | "scale" | "weights");
        let Some(node) = channel.target.node.filter(|_| known) else {
            self.warn("channels that move no node are not played");
            return Ok(());
        };
        let joint = nodes.joint(node)?;
        let keys = entry(&animation.samplers, channel.sampler, "sampler")?;
        let interpolation = match keys.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => fail!("`{other}` is not an interpolation"),
        };
        let times = self.times(keys.input)?;
        if path == "weights" {
            return self.weights(
                joint,
                model,
                &times,
                self.values::<1>(keys.output)?.as_flattened(),
                interpolation,
            );
        }
        let mut track = self.tracks.remove(&joint).unwrap_or(JointTrack { joint, ..JointTrack::default() });
        let name = &model.skeleton.joints()[joint].name;
        if path == "rotation" {
            let values = self.rotations(keys.output, interpolation)?;
            let values = self.whole(name, (&times, interpolation), values, Quat::is_finite)?;
            track.rotation = Some(curve(&times, values, interpolation)?);
        } else {
            let values = self.data.floats::<3>(keys.output)?.into_iter().map(Vec3::from).collect();
            let values = self.whole(name, (&times, interpolation), values, Vec3::is_finite)?;
            let part = if path == "scale" { &mut track.scale } else { &mut track.translation };
            *part = Some(curve(&times, values, interpolation)?);
        }
        self.tracks.insert(joint, track);
        Ok(())
    }

    fn warn(&self, repair: &str) {
        self.data.source.warn(format_args!("animation `{}`: {repair}", self.name));
    }

    fn times(&mut self, accessor: usize) -> Result<Arc<[f32]>> {
        if let Some(times) = self.times.get(&accessor) {
            return Ok(times.clone());
        }
        let times: Arc<[f32]> = self.values::<1>(accessor)?.into_flattened().into();
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            fail!("key {} at {} s comes before key {key} at {} s", key + 1, times[key + 1], times[key]);
        }
        if let Some(time) = times.iter().find(|time| f64::from(time.abs()) > LONGEST_CLIP) {
            fail!("a key at {time} s is over the limit of 24 hours; trim it");
        }
        self.times.insert(accessor, times.clone());
        Ok(times)
    }

    fn values<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>> {
        let values = self.data.floats::<N>(accessor)?;
        match values.as_flattened().iter().position(|value| !value.is_finite()) {
            Some(place) => fail!("element {} of accessor {accessor} is not finite", place / N),
            None => Ok(values),
        }
    }

    /// The keys of `joint`, with any that a capture lost bridged. A spline is no capture, and is refused.
    fn whole<T: Keyable>(
        &self,
        joint: &str,
        (times, interpolation): (&[f32], Interpolation),
        keys: Vec<T>,
        is_finite: fn(T) -> bool,
    ) -> Result<Vec<T>> {
        let Some(lost) = keys.iter().position(|&key| !is_finite(key)) else { return Ok(keys) };
        let is_sampled = interpolation != Interpolation::Cubic && keys.len() == times.len();
        let Some(keys) = is_sampled.then(|| bridged(times, keys, is_finite)).flatten() else {
            fail!("value {lost} of `{joint}` is not finite");
        };
        self.warn(&format!("a key of `{joint}` is not finite; the keys either side fill the gap"));
        Ok(keys)
    }

    fn rotations(&self, accessor: usize, interpolation: Interpolation) -> Result<Vec<Quat>> {
        let mut values: Vec<Quat> =
            self.data.floats::<4>(accessor)?.into_iter().map(Quat::from_array).collect();
        let (first, step) = if interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
        let (mut last, mut repaired) = (Quat::IDENTITY, false);
        for key in values.iter_mut().skip(first).step_by(step).filter(|key| key.is_finite()) {
            repaired |= (key.length() - 1.0).abs() > ROTATION_ROUNDING;
            last = unit_rotation(*key).unwrap_or(last);
            *key = last;
        }
        if repaired {
            self.warn("some rotations were not of unit length");
        }
        Ok(values)
    }

    fn weights(
        &mut self,
        joint: usize,
        model: &Model,
        times: &Arc<[f32]>,
        values: &[f32],
        interpolation: Interpolation,
    ) -> Result<()> {
        let instance = model.instances.binary_search_by_key(&joint, |instance| instance.joint);
        let count = instance.map_or(0, |found| model.meshes[model.instances[found].mesh].shape_names.len());
        if count == 0 && instance.is_ok() {
            self.warn("weights of a node with no blend shapes are left out");
        }
        for shape in 0..count {
            let values = values.iter().copied().skip(shape).step_by(count).collect();
            self.shapes.insert(
                (joint, shape),
                ShapeTrack { joint, shape, weight: curve(times, values, interpolation)? },
            );
        }
        Ok(())
    }
}

fn curve<T: Keyable>(times: &Arc<[f32]>, values: Vec<T>, interpolation: Interpolation) -> Result<Curve<T>> {
    let count = values.len();
    Curve::new(times.clone(), values, interpolation)
        .ok_or_else(|| Error::new(format!("{count} values do not fit {} key times", times.len())))
}

/// glTF stores no frame rate. This finds one that puts every key on a frame, or failing that the last.
fn rate(lists: &[&[f32]], duration: f64) -> f64 {
    let fits = |&rate: &f64| {
        let frames = lists.iter().flat_map(|times| *times).map(|&time| f64::from(time) * rate);
        BELIEVABLE_RATES.contains(&rate)
            && frames.into_iter().all(|frame| (frame - frame.round()).abs() <= OFF_FRAME)
    };
    let ending_on_a_frame = |rate: f64| {
        let exact = (duration * rate).round().max(1.0) / duration;
        // A whole rate is meant if it is within the rounding of an f32 duration.
        if (exact - exact.round()).abs() < exact * 1e-6 { exact.round() } else { exact }
    };
    let steps = || lists.iter().flat_map(|times| times.windows(2)).map(|pair| f64::from(pair[1] - pair[0]));
    let least = steps().filter(|&step| step * BELIEVABLE_RATES.end() >= 1.0).fold(f64::INFINITY, f64::min);
    if !least.is_finite() || duration * BELIEVABLE_RATES.end() < 1.0 {
        return USUAL_RATES[0];
    }
    // One step is too coarse a measure in a long clip, so take the mean of all the shortest.
    let (sum, count) = (steps().filter(|step| (step / least - 1.0).abs() < 0.25))
        .fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    let own = ending_on_a_frame(count / sum);
    let unaligned = || ending_on_a_frame(own.clamp(USUAL_RATES[0], USUAL_RATES[5]));
    std::iter::once(own).chain(USUAL_RATES).find(fits).unwrap_or_else(unaligned)
}
