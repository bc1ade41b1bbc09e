//! Takes, baked to one key per frame: layers, pivots and Euler curves have no counterpart in a clip.

use std::sync::Arc;

use legwork_skeleton::{Clip, Curve, Interpolation, ShapeTrack, Transform};

use super::nodes::{Nodes, transform};
use super::shape;
use crate::error::{Result, fail};
use crate::limits::Limit;
use crate::repair::LONGEST_CLIP;
use crate::source::Source;

/// Frames a second for a file that states none that makes sense.
const USUAL_RATE: f64 = 30.0;

/// The moments at which a take is baked.
pub(super) struct Frames {
    start: f64,
    rate: f64,
    count: usize,
}

/// Counts a take's keys towards the limit. `None` for one with no curves, which most exporters add unasked.
pub(super) fn plan(take: &ufbx::AnimStack, scene: &ufbx::Scene, source: &Source) -> Result<Option<Frames>> {
    let Some((start, end)) = span(take) else { return Ok(None) };
    if !(0.0..=LONGEST_CLIP).contains(&(end - start)) {
        fail!("it lasts from {start} s to {end} s, which is over the limit of 24 hours; trim it");
    }
    let rate = scene.settings.frames_per_second;
    let rate = if (1.0..=1000.0).contains(&rate) { rate } else { USUAL_RATE };
    let count = ((end - start) * rate).round() as usize + 1;
    // Baking keys the translation, rotation and scale of every node. ufbx's own root is none.
    source.tally(Limit::Keys, count.saturating_mul(3 * scene.nodes.len().saturating_sub(1)))?;
    Ok(Some(Frames { start, rate, count }))
}

pub(super) fn bake(take: &ufbx::AnimStack, planned: Frames, nodes: &Nodes, source: &Source) -> Result<Clip> {
    let Frames { start, rate, count } = planned;
    let moments = || (0..count).map(|frame| start + frame as f64 / rate);
    let mut frames = Vec::new();
    for (frame, moment) in moments().enumerate() {
        let posed = |node: &&ufbx::Node| transform(&ufbx::evaluate_transform(&take.anim, node, moment));
        let locals: Vec<Transform> = nodes.nodes.iter().map(posed).collect();
        if let Some(joint) = locals.iter().position(|local| !local.is_finite()) {
            fail!("node `{}` is not finite at frame {frame}", nodes.skeleton.joints()[joint].name);
        }
        frames.push(locals);
    }
    let mut clip = Clip::from_frames(&*take.element.name, &nodes.skeleton, rate as f32, &frames);

    let times: Arc<[f32]> = (0..count).map(|frame| (frame as f64 / f64::from(clip.rate)) as f32).collect();
    for (joint, node) in nodes.nodes.iter().enumerate() {
        let mut first = 0;
        for channel in node.mesh.iter().flat_map(|mesh| shape::channels(mesh)) {
            source.reserve(count, 32 + 8 * channel.keyframes.len())?;
            let weights =
                |moment| shape::weights(channel, ufbx::evaluate_blend_weight(&take.anim, channel, moment));
            let rows: Vec<Vec<f32>> = moments().map(weights).collect();
            for (index, rest) in shape::weights(channel, channel.weight).into_iter().enumerate() {
                let keys: Vec<f32> = rows.iter().map(|row| row[index]).collect();
                let moves = keys.iter().any(|&key| key != rest);
                let curve = Curve::new(times.clone(), keys, Interpolation::Linear).filter(|_| moves);
                clip.shapes.extend(curve.map(|weight| ShapeTrack { joint, shape: first + index, weight }));
            }
            first += channel.keyframes.len();
        }
    }
    Ok(clip)
}

/// The take's own range of seconds, or that of its keys if it states none.
fn span(take: &ufbx::AnimStack) -> Option<(f64, f64)> {
    let values = take.layers.iter().flat_map(|layer| &layer.anim_values);
    let curves = values.flat_map(|value| value.curves.iter().flatten());
    let keys = curves.filter_map(|curve| Some((curve.keyframes.first()?.time, curve.keyframes.last()?.time)));
    let keyed = keys.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))?;
    Some(if take.time_begin < take.time_end { (take.time_begin, take.time_end) } else { keyed })
}
