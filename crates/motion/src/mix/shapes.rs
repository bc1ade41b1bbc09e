//! The blend shapes of masked layers.

use legwork_skeleton::Rig;

use super::Layer;
use super::playhead::Cursor;

/// Each shape that some of a tier's layers move, with those layers. A shape is shared out among its own
/// layers only, so a blink beside a smile halves neither.
#[derive(Clone, Debug)]
pub(super) struct ShapeMask {
    count: usize,
    moved: Vec<(usize, Vec<usize>)>,
}

impl ShapeMask {
    pub fn new(rig: &Rig, layers: &[Layer]) -> Self {
        let movers = |shape: usize| {
            let moves = |&index: &usize| {
                let Layer { replay, shapes, .. } = &layers[index];
                replay.driven_shapes.contains(&shape)
                    && shapes.as_ref().is_none_or(|only| only.contains(&shape))
            };
            let movers: Vec<usize> = (0..layers.len()).filter(moves).collect();
            (!movers.is_empty()).then_some((shape, movers))
        };
        let count = rig.shapes().count();
        Self { count, moved: (0..count).filter_map(movers).collect() }
    }

    /// Lays the tier's `layers`, at their `cursors`, over `weights`.
    pub fn overlay(&self, layers: &[Layer], cursors: &[Cursor], weights: &mut Vec<f32>) {
        for (shape, movers) in &self.moved {
            weights.resize(self.count, 0.0);
            let whole = movers.iter().map(|&index| cursors[index].weight).sum::<f32>().max(1.0);
            let beneath = weights[*shape];
            for (layer, cursor) in movers.iter().map(|&index| (&layers[index], cursors[index])) {
                let own = layer.replay.shape_weight(cursor.time, layer.wrap, *shape);
                weights[*shape] += (own - beneath) * cursor.strength / whole;
            }
        }
    }
}
