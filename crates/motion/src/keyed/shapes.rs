//! Blend shapes keyed by hand.

use std::collections::BTreeSet;

use glam::Vec3;
use legwork_toml::{Faults, Located};
use schemars::JsonSchema;
use serde::Deserialize;

use super::curve::Curve;
use super::{TIME, check_order, keyed_twice};
use crate::ShapeChannel;
use crate::text::WEIGHT;

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "[[shape]]")]
pub(super) struct WrittenShape {
    name: Located<String>,
    #[serde(default)]
    group: String,
    keys: Vec<WrittenWeight>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "a shape's `keys`")]
struct WrittenWeight {
    #[schemars(transform = TIME)]
    time: Located<f32>,
    #[serde(default)]
    #[schemars(transform = WEIGHT)]
    weight: f32,
}

impl WrittenShape {
    pub fn times(&self) -> impl Iterator<Item = &Located<f32>> {
        self.keys.iter().map(|key| &key.time)
    }
}

/// One checked curve for each shape.
pub(super) fn curves(written: &[WrittenShape], faults: &mut Faults) -> Vec<Curve> {
    let mut seen = BTreeSet::new();
    let curve = |shape: &WrittenShape| {
        if !seen.insert((shape.name.value.clone(), shape.group.clone())) {
            faults.add(keyed_twice(&shape.name));
        }
        check_order(&shape.name, shape.times(), faults);
        let mut curve = Curve::default();
        shape.keys.iter().for_each(|key| curve.push(*key.time, Vec3::splat(key.weight)));
        curve
    };
    written.iter().map(curve).collect()
}

pub(super) fn channels(written: &[WrittenShape], curves: &[Curve], times: &[f32]) -> Vec<ShapeChannel> {
    let channel = |(shape, curve): (&WrittenShape, &Curve)| ShapeChannel {
        group: shape.group.clone(),
        name: shape.name.value.clone(),
        keeps_to_group: !shape.group.is_empty(),
        weights: times.iter().map(|&time| curve.at(time, Vec3::ZERO).x).collect(),
    };
    written.iter().zip(curves).map(channel).collect()
}
