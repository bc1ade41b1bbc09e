//! Brings vertex data into the state that a `Model` promises, and says what that took.

use glam::{Quat, Vec3, Vec4};
use legwork_model::Primitive;
use legwork_skeleton::{Clip, Curve, Interpolation, Keyable};

use crate::error::{Result, fail};
use crate::source::Source;

/// How far from 1 a sum of weights may be and still count as rounding: four 8-bit steps.
const WEIGHT_ROUNDING: f32 = 4.0 / 255.0;

/// The vertices of one mesh that needed each kind of repair.
#[derive(Default)]
pub(crate) struct Repairs {
    invalid: usize,
    unnormalised: usize,
    unweighted: usize,
    normals: usize,
    attributes: usize,
}

impl Repairs {
    /// Leaves each weighted joint once, strongest first and summing to 1. A vertex with no weight follows `fallback`.
    pub fn weights(&mut self, pairs: &mut Vec<(u16, f32)>, fallback: u16) {
        self.invalid += usize::from(pairs.iter().any(|&(_, weight)| !weight.is_finite() || weight < 0.0));
        pairs.retain(|&(_, weight)| weight.is_finite() && weight > 0.0);
        pairs.sort_by_key(|&(joint, _)| joint);
        pairs.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0.0 };
            same
        });
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = pairs.iter().map(|&(_, weight)| weight).sum();
        if !total.is_normal() {
            self.unweighted += 1;
            *pairs = vec![(fallback, 1.0)];
            return;
        }
        self.unnormalised += usize::from((total - 1.0).abs() > WEIGHT_ROUNDING);
        pairs.iter_mut().for_each(|(_, weight)| *weight /= total);
        pairs.retain(|&(_, weight)| weight > 0.0);
    }

    /// How many faults of weights it has mended that were more than rounding.
    pub fn faulty_weights(&self) -> usize {
        self.invalid + self.unnormalised + self.unweighted
    }

    /// Checks a primitive, makes its normals unit and its other vertex data finite.
    pub fn primitive(&mut self, primitive: &mut Primitive) -> Result<()> {
        check(primitive)?;
        if primitive.normals.iter().any(|normal| normal.try_normalize().is_none()) {
            let smooth = smooth_normals(primitive);
            for (normal, smooth) in primitive.normals.iter_mut().zip(smooth) {
                if normal.try_normalize().is_none() {
                    *normal = smooth;
                    self.normals += 1;
                }
            }
        }
        primitive.normals.iter_mut().for_each(|normal| *normal = normal.normalize());
        let shapes = primitive.shapes.iter_mut();
        let offsets = shapes.flat_map(|shape| shape.positions.iter_mut().chain(&mut shape.normals));
        let values = (offsets.flat_map(|offset| offset.as_mut()))
            .chain(primitive.uvs.iter_mut().flat_map(|uv| uv.as_mut()))
            .chain(primitive.more_uvs.iter_mut().flatten().flat_map(|uv| uv.as_mut()))
            .chain(primitive.tangents.as_flattened_mut())
            .chain(primitive.colours.as_flattened_mut());
        for value in values.filter(|value| !value.is_finite()) {
            *value = 0.0;
            self.attributes += 1;
        }
        Ok(())
    }

    pub fn report(self, mesh: &str, source: &Source) {
        for (count, repair) in [
            (self.invalid, "vertices had negative or non-finite weights, which are dropped"),
            (self.unnormalised, "vertices had weights that did not sum to 1, which are rescaled"),
            (self.unweighted, "vertices had no weight, and now follow one joint"),
            (self.normals, "normals had no direction, and are taken from their triangles"),
            (self.attributes, "texture, colour or blend-shape values were not finite, and are now 0"),
        ] {
            if count > 0 {
                source.warn(format_args!("{mesh}: {count} {repair}"));
            }
        }
    }
}

/// The faults of a primitive that cannot be repaired.
pub(crate) fn check(primitive: &Primitive) -> Result<()> {
    let count = primitive.positions.len();
    if let Some(vertex) = primitive.positions.iter().position(|position| !position.is_finite()) {
        fail!("the position of vertex {vertex} is not finite");
    }
    if let Some(corner) = primitive.triangles.as_flattened().iter().find(|&&corner| corner as usize >= count)
    {
        fail!("a triangle uses vertex {corner}, but there are only {count}");
    }
    let lists = [
        ("normals", primitive.normals.len()),
        ("texture coordinates", primitive.uvs.len()),
        ("tangents", primitive.tangents.len()),
        ("colours", primitive.colours.len()),
        ("sets of weights", primitive.influences.len()),
    ];
    let shapes = primitive.shapes.iter().flat_map(|shape| [shape.positions.len(), shape.normals.len()]);
    let uvs = primitive.more_uvs.iter().map(|set| ("texture coordinates", set.len()));
    let weights = primitive.more_influences.iter().map(|set| ("sets of weights", set.len()));
    for (kind, length) in lists
        .into_iter()
        .chain(uvs)
        .chain(weights)
        .chain(shapes.map(|length| ("blend-shape offsets", length)))
    {
        if length != 0 && length != count {
            fail!("there are {length} {kind} for {count} vertices");
        }
    }
    Ok(())
}

fn smooth_normals(primitive: &Primitive) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; primitive.positions.len()];
    for corners in &primitive.triangles {
        let [a, b, c] = corners.map(|corner| primitive.positions[corner as usize]);
        corners.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// `rotation` at unit length, with the same bits if it already is; `None` if it has no direction.
pub(crate) fn unit_rotation(rotation: Quat) -> Option<Quat> {
    if (rotation.length_squared() - 1.0).abs() <= 4.0 * f32::EPSILON {
        return Some(rotation);
    }
    Vec4::from(rotation).try_normalize().map(Quat::from_vec4)
}

/// `keys`, with each that is not whole taken from the way between its whole neighbours. Rotations are bridged
/// as rotations, since their angles may wrap or flip in the gap. `None` if no key is whole.
pub(crate) fn bridged<T: Keyable>(times: &[f32], keys: Vec<T>, is_whole: fn(T) -> bool) -> Option<Vec<T>> {
    if keys.iter().all(|&key| is_whole(key)) {
        return Some(keys);
    }
    let timed = || times.iter().copied().zip(keys.iter().copied());
    let (known, values): (Vec<f32>, Vec<T>) = timed().filter(|&(_, key)| is_whole(key)).unzip();
    let curve = Curve::new(known.into(), values, Interpolation::Linear)?;
    Some(timed().map(|(time, key)| if is_whole(key) { key } else { curve.sample(time) }).collect())
}

/// The name of a node, which is `node_INDEX` if the file gives none.
pub(crate) fn node_name(name: &str, index: usize) -> String {
    if name.is_empty() { format!("node_{index}") } else { name.to_owned() }
}

/// The longest clip, in seconds. Beyond a day, f32 times cannot tell frames apart.
pub(crate) const LONGEST_CLIP: f64 = 86_400.0;

/// Exactly `count` finite weights.
pub(crate) fn rest_weights(given: &[f32], count: usize) -> Vec<f32> {
    (0..count)
        .map(|shape| given.get(shape).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0))
        .collect()
}

/// The most frames that are sampled from one clip: over nine hours at 120 a second.
const MOST_FRAMES: usize = 1 << 22;

/// The time of each frame of a clip, evenly spaced from 0 to exactly its duration.
pub(crate) fn frame_times(clip: &Clip) -> Result<Vec<f32>> {
    let is_sound = clip.duration >= 0.0 && clip.rate > 0.0 && clip.rate.is_finite();
    if !is_sound || clip.frame_count() > MOST_FRAMES {
        fail!("a clip of {} s at {} frames a second is out of range", clip.duration, clip.rate);
    }
    let steps = (clip.frame_count() - 1).max(usize::from(clip.duration > 0.0));
    let time = |frame: usize| f64::from(clip.duration) * frame as f64 / steps.max(1) as f64;
    Ok((0..=steps).map(|frame| time(frame) as f32).collect())
}
