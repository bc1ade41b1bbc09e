//! Blend shapes. An FBX channel may pass through in-between shapes; each becomes a shape of its own.

use glam::Vec3;

use super::vector;

/// The channels of a mesh, in the order of their shapes.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The last shape takes the channel's name, and an in-between adds the percentage it is reached at.
pub(super) fn names(channel: &ufbx::BlendChannel) -> impl Iterator<Item = String> {
    let name = &channel.element.name;
    channel.keyframes.iter().enumerate().map(move |(index, key)| match index + 1 == channel.keyframes.len() {
        true => name.to_string(),
        false => format!("{name}_{:.0}", key.target_weight * 100.0),
    })
}

/// The weight of each of a channel's shapes when the channel stands at `value`.
pub(super) fn weights(channel: &ufbx::BlendChannel, value: f64) -> Vec<f32> {
    let mut stops: Vec<(f64, Option<usize>)> = vec![(0.0, None)];
    stops.extend(channel.keyframes.iter().enumerate().map(|(index, key)| (key.target_weight, Some(index))));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    // Beyond the outermost stops, the nearest span carries on.
    let spans = || stops.windows(2).filter(|span| span[0].0 < span[1].0);
    if let Some(&[from, to]) = spans().find(|span| value <= span[1].0).or(spans().next_back()) {
        let share = ((value - from.0) / (to.0 - from.0)) as f32;
        for (shape, weight) in [(from.1, 1.0 - share), (to.1, share)] {
            shape.into_iter().filter(|_| weight.is_finite()).for_each(|shape| weights[shape] = weight);
        }
    }
    weights
}

/// One offset for each of a mesh's `vertices` control points.
pub(super) fn offsets(shape: &ufbx::BlendShape, vertices: usize) -> Vec<Vec3> {
    let mut offsets = vec![Vec3::ZERO; vertices];
    for (index, (&vertex, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
        if let Some(sum) = offsets.get_mut(vertex as usize) {
            *sum += (vector(offset) * shape.offset_weights.get(index).unwrap_or(&1.0)).as_vec3();
        }
    }
    offsets
}
